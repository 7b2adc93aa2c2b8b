@tool
extends EditorNode3DGizmoPlugin
## Draws [PicketFigures] in the 3D view, and lets their handles be dragged.

## Meters by which each figure lies above the last, so that none flickers.
const LIFT := 0.02
const ROUTE_POST := Vector3(0.0, 0.7, 0.0)
const ROUTE_COLOR := Color(0.7, 0.2, 1.0)

var _plugin: EditorPlugin
var _materials: Dictionary[Color, StandardMaterial3D] = {}


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin
	create_handle_material("handles")


func _get_gizmo_name() -> String:
	return "Picket"


func _has_gizmo(node: Node3D) -> bool:
	return (node is PicketNode3D or node is PicketRoute3D) and PicketPart.of(node) != null


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var node := gizmo.get_node_3d()
	if not _has_gizmo(node):
		return
	if node is PicketRoute3D:
		_draw_route(gizmo, node.curve)
		return
	var height := PicketFigures.height_of(node)
	for figure in PicketFigures.of(node):
		height += LIFT
		var lines := _lines_of(figure, height)
		gizmo.add_lines(lines, _material(Color(figure.color, 1.0)))
		gizmo.add_collision_segments(lines)
		if figure.filled:
			gizmo.add_mesh(_mesh_of(figure, height), _material(figure.color))
	var handles := PackedVector3Array()
	for handle in PicketFigures.handles_of(node):
		handles.append(_lift(handle.position, PicketFigures.height_of(node)))
	if handles:
		gizmo.add_handles(handles, get_material("handles", gizmo), [])


func _get_handle_name(gizmo: EditorNode3DGizmo, index: int, _secondary: bool) -> String:
	return _handle(gizmo, index).property.capitalize()


func _get_handle_value(gizmo: EditorNode3DGizmo, index: int, _secondary: bool) -> Variant:
	var handle := _handle(gizmo, index)
	return handle.object.get(handle.property)


func _set_handle(
	gizmo: EditorNode3DGizmo, index: int, _secondary: bool, camera: Camera3D, mouse: Vector2
) -> void:
	var node := gizmo.get_node_3d()
	var inverse := node.global_transform.affine_inverse()
	var origin := inverse * camera.project_ray_origin(mouse)
	var direction := inverse.basis * camera.project_ray_normal(mouse)
	var hit: Variant = Plane(Vector3.UP, PicketFigures.height_of(node)).intersects_ray(origin, direction)
	if hit != null:
		var handle := _handle(gizmo, index)
		handle.object.set(handle.property, handle.value_at.call(Vector2(hit.x, hit.z)))


func _commit_handle(
	gizmo: EditorNode3DGizmo, index: int, _secondary: bool, before: Variant, cancel: bool
) -> void:
	_plugin.call(&"end_drag", _handle(gizmo, index), before, cancel)


# The path's own line lies under the navmesh, and does not close. This one stands on posts.
func _draw_route(gizmo: EditorNode3DGizmo, curve: Curve3D) -> void:
	var lines := PackedVector3Array()
	for i: int in curve.point_count if curve else 0:
		var from := curve.get_point_position(i)
		var to := curve.get_point_position((i + 1) % curve.point_count)
		lines.append_array([from, from + ROUTE_POST, from + ROUTE_POST, to + ROUTE_POST])
	if lines:
		gizmo.add_lines(lines, _material(ROUTE_COLOR))


func _handle(gizmo: EditorNode3DGizmo, index: int) -> PicketFigures.Handle:
	return PicketFigures.handles_of(gizmo.get_node_3d())[index]


func _lift(point: Vector2, height: float) -> Vector3:
	return Vector3(point.x, height, point.y)


func _lines_of(figure: PicketFigures.Figure, height: float) -> PackedVector3Array:
	var lines := PackedVector3Array()
	var bottom := height + figure.bottom
	var top := height + figure.top
	for i in range(1, figure.points.size()):
		var from := figure.points[i - 1]
		var to := figure.points[i]
		lines.append_array([_lift(from, bottom), _lift(to, bottom)])
		if top > bottom:
			lines.append_array([_lift(from, top), _lift(to, top), _lift(to, bottom), _lift(to, top)])
	return lines


func _mesh_of(figure: PicketFigures.Figure, height: float) -> Mesh:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for i in range(2, figure.points.size()):
		for corner: int in [0, i - 1, i]:
			surface.add_vertex(_lift(figure.points[corner], height + figure.bottom))
	return surface.commit()


func _material(color: Color) -> StandardMaterial3D:
	if color not in _materials:
		var material := StandardMaterial3D.new()
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
		material.cull_mode = BaseMaterial3D.CULL_DISABLED
		material.albedo_color = color
		_materials[color] = material
	return _materials[color]
