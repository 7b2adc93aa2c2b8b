@tool
class_name PicketShapePart
extends PicketPart
## An obstacle or an area: an upright box or cylinder, centered on its node.


func _init(owner: Node, in_2d: bool, of_kind: String) -> void:
	super(owner, in_2d, of_kind)
	saved_properties = ["enabled"]
	if kind == "area":
		saved_properties.append_array(["cost", "speed_scale", "opacity"])


func apply() -> bool:
	var core := simulation.core
	var scale: Variant = node.global_scale if is_2d else node.global_basis.get_scale()
	var size: Variant = (node.size * scale.abs()).snappedf(0.001)
	var at: Variant = node.global_position
	# In 2D a shape's width lies along the X axis, which is the node's forward.
	var facing := Picket.facing_of(node) - (90.0 if is_2d else 0.0)
	var def := {radius = size.x / 2.0}
	if node.shape == Picket.Shape.BOX:
		def = {width = size.x, depth = size.y if is_2d else size.z}
	if not is_2d:
		def.height = size.y
		at.y -= size.y / 2.0
	if kind == "area":
		def.tag = node.tag
	if is_new(&"def", def) or not id:
		remove_from_core()
		set_id(core.call("create_" + kind, def.merged({at = at, facing = facing})))
		_applied = {&"def": def, &"place": [at, facing]}
	if id and is_new(&"place", [at, facing]):
		core.call("place_" + kind, id, at, facing)
	var settings := Array(saved_properties).map(func(key: String) -> Variant: return node.get(key))
	if id and is_new(&"settings", settings):
		core.callv("set_" + kind, [id] + settings)
	return id != 0


func warnings() -> PackedStringArray:
	if node.size[node.size.min_axis_index()] <= 0.0:
		return ["Every side of its Size must be above zero."]
	if kind == "area" and node.cost == 1.0 and node.speed_scale == 1.0 and node.opacity == 0.0:
		return [] if node.tag else ["It has no effect. Give it a Cost, a Speed Scale or an Opacity."]
	return []
