@tool
class_name PicketLevel
extends RefCounted
## Makes Picket's level from a scene's navigation regions and links, and its doors and lamps.

var doors: Array[PicketPart] = []
var lamps: Array[PicketPart] = []
## The [NavigationLink3D] or [NavigationLink2D] nodes, by the names that the core has for them.
var links: Dictionary[String, Node] = {}
## Whether the navigation nodes have to be looked at again.
var is_stale := true

var _world: PicketWorld
var _core: PicketCore
var _regions := []  # what the geometry was made from
var _geometry := PicketGeometry.new()
var _built := []
var _link_nodes := []
var _links_enabled: Array[bool] = []
var _gathered_at := -1  # the physics frame, until the geometry has been gathered a second time


func _init(world: PicketWorld, core: PicketCore) -> void:
	_world = world
	_core = core


## Tile maps and scripts may add colliders a frame late, so a new level is checked once more.
func is_due() -> bool:
	return is_stale or (_gathered_at >= 0 and Engine.get_physics_frames() > _gathered_at + 1)


func step_height() -> float:
	return _geometry.step_height


## Gives whether the level was replaced.
func update() -> bool:
	if is_due():
		_look_at_scene()
	var describe := func(part: PicketPart) -> Dictionary: return part.call(&"describe")
	var parts := [doors.map(describe), lamps.map(describe), links.keys().map(_describe_link)]
	var replaced := [_geometry] + parts != _built
	if replaced:
		_built = [_geometry] + parts
		var def := {
			vertices = _geometry.solids,
			navmesh_vertices = _geometry.vertices,
			agent_radius = _geometry.agent_radius,
		}
		var polygons := _geometry.polygons
		replaced = _core.set_level(def, polygons, _geometry.sizes, parts[0], parts[1], parts[2])
	if replaced:
		for list: Array[PicketPart] in [doors, lamps]:
			for i in list.size():
				list[i].set(&"index", i)
	_link_nodes = links.values()
	_links_enabled.assign(_link_nodes.map(func(link: Variant) -> bool: return link.enabled))
	for i in _link_nodes.size():
		_core.set_link(i, _links_enabled[i])
	return replaced


## Links have no signal for this, and the navigation map tells of it some frames late.
func follow_link_switches() -> void:
	for i in _link_nodes.size():
		if _link_nodes[i].enabled != _links_enabled[i]:
			_links_enabled[i] = not _links_enabled[i]
			_core.set_link(i, _links_enabled[i])


func _look_at_scene() -> void:
	var regions := _world._find_navigation("NavigationRegion")
	regions = regions.filter(func(region: Node) -> bool: return region.get(&"enabled"))
	var described := regions.map(PicketGeometry.describe_region)
	if described != _regions or not is_stale:
		var geometry := PicketGeometry.new()
		geometry.gather(regions, _world.sight_mask)
		if described != _regions or geometry.solids != _geometry.solids:
			_geometry = geometry
		_gathered_at = Engine.get_physics_frames() if described != _regions else -1
		_regions = described
	is_stale = false
	links.clear()
	for link: Node in _world._find_navigation("NavigationLink") if regions else []:
		links[_world._simulation.key_of(link)] = link


func _describe_link(name: String) -> Dictionary:
	var link: Variant = links[name]
	var from: Variant = link.get_global_start_position()
	var to: Variant = link.get_global_end_position()
	var cost: float = link.enter_cost + link.travel_cost * from.distance_to(to)
	return {name = name, from = from, to = to, cost = cost, one_way = not link.bidirectional}
