@tool
class_name PicketPart
extends RefCounted
## What a node does in its world. A 3D node and its 2D twin share one kind of part, which reads
## their properties by name. The part outlives its node, to remove it from the core.

## The order in which parts define themselves. Agents are applied first.
enum Stage { THING, AGENT, SQUAD }

const GROUP := &"_picket_nodes"
const KINDS_WITH_IDS: PackedStringArray = ["agent", "signal", "obstacle", "area", "spot", "squad"]

## Untyped, since it may have been freed.
var node: Variant
var is_2d: bool
var kind: String
var stage := Stage.THING
## The properties of the node that a save holds.
var saved_properties := PackedStringArray()
## Null until there is a world.
var simulation: PicketSimulation
## The core's id, or 0.
var id := 0

var _applied := {}  # what the core was last given, which is saved with it
var _collider := 0


## Null for other nodes, and in the editor for one whose script is gone or is not a tool script.
static func of(owner: Node) -> PicketPart:
	return owner.get(&"_part") as PicketPart


static func all_in(tree: SceneTree) -> Array[PicketPart]:
	var all: Array[PicketPart] = []
	for member in tree.get_nodes_in_group(GROUP):
		if of(member):
			all.append(of(member))
	return all


static func is_saved_part(saved: Variant) -> bool:
	if saved is not Dictionary or saved.get("kind") is not String:
		return false
	var has_tables: bool = saved.get("properties") is Dictionary and saved.get("applied") is Dictionary
	return has_tables and saved.get("id") is int


func _init(owner: Node, in_2d: bool, of_kind: String) -> void:
	node = owner
	is_2d = in_2d
	kind = of_kind


func notify(what: int) -> void:
	match what:
		Node.NOTIFICATION_ENTER_TREE:
			node.add_to_group(GROUP)
			if not Engine.is_editor_hint():
				join(PicketWorld.find(node, is_2d))
		Node.NOTIFICATION_EXIT_TREE:
			if simulation:
				simulation.leave(self)
				on_leaving()
		Node3D.NOTIFICATION_TRANSFORM_CHANGED:
			changed()


func join(world: PicketWorld) -> void:
	var next := world._open() if world else null
	if simulation and simulation != next:
		simulation.drop(self)
	simulation = next
	if simulation:
		simulation.enter(self)
		on_entering()


## After its world has been freed, it looks for another.
func join_later() -> void:
	if is_present():
		_join_nearest.call_deferred()


## Call it when a property has changed.
func changed() -> void:
	if simulation:
		simulation.note_change(self)
	elif Engine.is_editor_hint() and node.is_inside_tree():
		node.update_configuration_warnings()
		node.propagate_call(&"queue_redraw" if is_2d else &"update_gizmos")


func is_present() -> bool:
	return is_instance_valid(node) and node.is_inside_tree()


## Brings the world up to date, and gives its core. Null if the node is in no world yet.
func ready_core() -> PicketCore:
	if simulation:
		simulation.flush()
	return simulation.core if simulation and id else null


## The agent of the nearest ancestor that has one.
func find_agent() -> PicketAgent:
	var ancestor: Node = node.get_parent()
	while ancestor and not PicketAgent.of(ancestor):
		ancestor = ancestor.get_parent()
	return PicketAgent.of(ancestor) if ancestor else null


func set_id(new_id: int) -> void:
	simulation.by_id.erase([kind, id])
	id = new_id
	if id:
		simulation.by_id[[kind, id]] = self


## Whether a value differs from the last one given under that key. Brains change some of the same
## settings, and must not be overruled by a property that has not changed.
func is_new(key: StringName, value: Variant) -> bool:
	if key in _applied and _applied[key] == value:
		return false
	_applied[key] = value
	return true


## Names the collider that rays may have to pass through. See [method PicketSimulation.is_seen_through].
func set_collider(collider: Node) -> void:
	if simulation.colliders.get(_collider) == self:
		simulation.colliders.erase(_collider)
	_collider = collider.get_instance_id() if collider else 0
	if collider:
		simulation.colliders[_collider] = self


func remove_from_core() -> void:
	if id:
		simulation.core.call("remove_" + kind, id)
	set_id(0)


func on_entering() -> void:
	pass


func on_leaving() -> void:
	pass


## Adds what it needs to the assets. The editor calls it too, to find errors.
func define(_into: PicketSimulation) -> void:
	pass


## Makes the core agree with the node. False if it is to be tried again later.
func apply() -> bool:
	return true


func destroy() -> void:
	remove_from_core()
	set_collider(null)
	forget_world()


func forget_world() -> void:
	simulation = null
	id = 0
	_applied.clear()


func warnings() -> PackedStringArray:
	return []


func save() -> Dictionary:
	var properties := {}
	for property in saved_properties:
		properties[property] = node.get(property)
	return {kind = kind, id = id, properties = properties, applied = _applied}


## With an empty Dictionary, the node is not in the save, and starts afresh.
func restore(saved: Dictionary) -> void:
	id = 0
	set_id(saved.get("id", 0))
	_applied = saved.get("applied", {})
	for property in saved_properties:
		if property in saved.get("properties", {}):
			node.set(property, saved.properties[property])


func _join_nearest() -> void:
	if is_present() and not simulation:
		join(PicketWorld.find(node, is_2d))
