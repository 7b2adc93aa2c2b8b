@tool
class_name PicketGeometry
extends RefCounted
## The navmesh of some navigation regions, and the static colliders that it was baked from, which
## cast the lamps' shadows and stop sounds. Points are in meters and in 3D, for a 2D scene too.

## The height of walls in 2D, in meters.
const WALL_HEIGHT := 3.0
## Godot bakes a navmesh up to this many cells above the floor.
const FLOAT_CELLS := 3.0
const PARSED_GROUP := &"_picket_parsed"

var vertices := PackedVector3Array()
## The corners of each polygon in turn, and how many each has.
var polygons := PackedInt32Array()
var sizes := PackedInt32Array()
## Three points for each triangle.
var solids := PackedVector3Array()
## In the scene's units.
var agent_radius := 0.0
## The highest step that the navmesh may lead over. The bake rounds heights to cells.
var step_height := 0.0

var _seen: Dictionary[int, bool] = {}
var _cells: Dictionary[Vector3i, PackedInt32Array] = {}


## What tells whether a region has changed.
static func describe_region(region: Node) -> Array:
	var mesh: Variant = _mesh_of(region)
	return [region.get(&"global_transform"), mesh.get_vertices(), mesh.polygons] if mesh else []


static func _mesh_of(region: Node) -> Resource:
	return region.get(&"navigation_polygon" if region is Node2D else &"navigation_mesh")


func gather(regions: Array[Node], mask: int) -> void:
	regions = regions.filter(func(region: Node) -> bool: return _mesh_of(region) != null)
	for region in regions:
		if region is NavigationRegion3D:
			_add_solids_3d(region, mask)
		else:
			_add_solids_2d(region, mask)
	var floors := TriangleMesh.new()
	if solids and regions[0] is Node3D:
		floors.create_from_faces(solids)
	for region in regions:
		var radius: float = _mesh_of(region).get(&"agent_radius")
		agent_radius = radius if region == regions[0] else minf(radius, agent_radius)
		var map: RID = region.call(&"get_navigation_map")
		if region is NavigationRegion3D:
			var mesh: NavigationMesh = _mesh_of(region)
			step_height = maxf(step_height, mesh.agent_max_climb + mesh.cell_height)
			var margin := NavigationServer3D.map_get_edge_connection_margin(map)
			_add_navmesh(_mesh_of(region), _points_3d(region, floors), margin)
		else:
			var margin := NavigationServer2D.map_get_edge_connection_margin(map)
			var points := _lift(region.global_transform * _mesh_of(region).get_vertices())
			_add_navmesh(_mesh_of(region), points, margin / Picket.units_per_meter(true))


# Picket's floors are where feet are, so each vertex is lowered onto the collider beneath it.
func _points_3d(region: NavigationRegion3D, floors: TriangleMesh) -> PackedVector3Array:
	var points := region.global_transform * region.navigation_mesh.get_vertices()
	var cell := Vector3.UP * region.navigation_mesh.cell_height
	for i in points.size() if solids else 0:
		var hit := floors.intersect_segment(points[i] + cell, points[i] - FLOAT_CELLS * cell)
		if hit:
			points[i].y = hit.position.y
	return points


func _add_navmesh(mesh: Variant, points: PackedVector3Array, margin: float) -> void:
	var first := vertices.size()
	var indices := PackedInt32Array()
	for point in points:
		indices.append(_weld(point, maxf(margin, 0.001), first))
	for i: int in mesh.get_polygon_count():
		var corners: PackedInt32Array = mesh.get_polygon(i)
		sizes.append(corners.size())
		for corner in corners:
			polygons.append(indices[corner])


# Godot joins the edges of two regions that are within a margin. Picket joins those that coincide.
func _weld(point: Vector3, margin: float, own_from: int) -> int:
	var cell := Vector3i((point / margin).floor())
	for i in 27 if own_from else 0:
		@warning_ignore("integer_division")
		var near := cell + Vector3i(i % 3, i / 3 % 3, i / 9) - Vector3i.ONE
		for other: int in _cells.get(near, PackedInt32Array()):
			if other < own_from and vertices[other].distance_to(point) <= margin:
				return other
	_cells.get_or_add(cell, PackedInt32Array()).append(vertices.size())
	vertices.append(point)
	return vertices.size() - 1


# Godot's parser would read a CSG shape back from the graphics card, so it gets only the rest.
func _add_solids_3d(region: NavigationRegion3D, mask: int) -> void:
	var parsed: Array[Node] = []
	for node in _sources_of(region):
		if node is not CSGShape3D:
			parsed.append(node)
			node.add_to_group(PARSED_GROUP)
		elif node.is_root_shape() and node.use_collision and node.collision_layer & mask:
			solids.append_array(node.global_transform * node.bake_collision_shape().get_faces())
	var settings := NavigationMesh.new()
	settings.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	settings.geometry_collision_mask = mask
	settings.geometry_source_geometry_mode = NavigationMesh.SOURCE_GEOMETRY_GROUPS_EXPLICIT
	settings.geometry_source_group_name = PARSED_GROUP
	var source := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(settings, source, region)
	for node in parsed:
		node.remove_from_group(PARSED_GROUP)
	var points := region.global_transform * source.get_vertices().to_byte_array().to_vector3_array()
	for index in source.get_indices():
		solids.append(points[index])


# The nodes that the region is baked from, but for those of an earlier region.
func _sources_of(region: NavigationRegion3D) -> Array[Node]:
	var mesh := region.navigation_mesh
	var roots: Array[Node] = [region]
	if mesh.geometry_source_geometry_mode != NavigationMesh.SOURCE_GEOMETRY_ROOT_NODE_CHILDREN:
		roots = region.get_tree().get_nodes_in_group(mesh.geometry_source_group_name)
	var found := roots.duplicate()
	if mesh.geometry_source_geometry_mode != NavigationMesh.SOURCE_GEOMETRY_GROUPS_EXPLICIT:
		for root in roots:
			found.append_array(root.find_children("*", "Node3D", true, false))
	var fresh: Array[Node] = []
	for node: Node in found:
		if node.get_instance_id() not in _seen:
			_seen[node.get_instance_id()] = true
			fresh.append(node)
	return fresh


func _add_solids_2d(region: NavigationRegion2D, mask: int) -> void:
	var baked := region.navigation_polygon
	var settings := NavigationPolygon.new()
	settings.parsed_geometry_type = NavigationPolygon.PARSED_GEOMETRY_STATIC_COLLIDERS
	settings.parsed_collision_mask = mask
	settings.source_geometry_mode = baked.source_geometry_mode
	settings.source_geometry_group_name = baked.source_geometry_group_name
	var source := NavigationMeshSourceGeometryData2D.new()
	NavigationServer2D.parse_source_geometry_data(settings, source, region)
	var up := Vector3.UP * WALL_HEIGHT
	for outline in source.get_obstruction_outlines():
		var foot := _lift(region.global_transform * outline)
		for i in foot.size():
			var a := foot[i - 1]
			var b := foot[i]
			solids.append_array([a, b, b + up, a, b + up, a + up])


func _lift(pixels: PackedVector2Array) -> PackedVector3Array:
	var points := PackedVector3Array()
	var scale := Picket.units_per_meter(true)
	for pixel in pixels:
		points.append(Vector3(pixel.x, 0.0, pixel.y) / scale)
	return points
