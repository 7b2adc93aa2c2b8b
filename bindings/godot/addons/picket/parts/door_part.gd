@tool
class_name PicketDoorPart
extends PicketFixturePart
## A doorway, and the leaf that fills it while it is closed.

# Whether the leaf and the signals last showed it open. Null at first.
var _shown_open: Variant


func _init(owner: Node, in_2d: bool) -> void:
	super(owner, in_2d, "door")
	saved_properties = ["open", "locked"]


func describe() -> Dictionary:
	var half: Variant = (Vector2.RIGHT if is_2d else Vector3.RIGHT) * node.width / 2.0
	var def := {
		from = node.to_global(-half),
		to = node.to_global(half),
		keys = node.keys.duplicate(),
		open_time = node.open_time,
		closes_after = node.closes_after,
	}
	if not is_2d:
		def.height = node.height
	return super().merged(def)


func apply() -> bool:
	if _shown_open != null and _shown_open != node.open:
		_announce.call_deferred(node.open, null)
	_show_leaf()
	return index >= 0 and simulation.core.set_door(index, node.open, node.locked)


## The core says that it was opened or closed, which may be the echo of [method apply].
func moved(open: bool, by: PicketAgent) -> void:
	if open != _shown_open and open == simulation.core.is_door_open(index):
		node.open = open
		_show_leaf()
		_announce(open, by)


func warnings() -> PackedStringArray:
	var ancestor: Node = node.leaf
	while ancestor and ancestor is not NavigationRegion3D and ancestor is not NavigationRegion2D:
		ancestor = ancestor.get_parent()
	if ancestor:
		return ["Its leaf is under a navigation region, and would be baked in as a wall."]
	return []


func _announce(open: bool, by: Variant) -> void:
	if is_present():
		node.emit_signal(&"opened" if open else &"closed", by)


# A physics body whose processing is disabled leaves the physics world. A CSG shape does not.
func _show_leaf() -> void:
	var leaf: Variant = node.leaf
	_shown_open = node.open
	if not is_instance_valid(leaf):
		return
	leaf.visible = not node.open
	leaf.process_mode = Node.PROCESS_MODE_DISABLED if node.open else Node.PROCESS_MODE_INHERIT
	if leaf is CSGShape3D and leaf.use_collision == node.open:
		leaf.use_collision = not node.open
