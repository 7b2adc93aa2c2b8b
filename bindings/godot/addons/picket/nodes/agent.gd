@tool
@abstract class_name PicketAgent
extends Node
## Makes its parent, the body, a character that can be sensed, and that can sense, think and walk.
## Add a [PicketAgent3D] or a [PicketAgent2D].
##
## With no [member type] and no [member action_set] it is only sensed, which suits a player.

## It has recognised an enemy, or a signal node, by sight.
signal target_spotted(target: Node)
## It has lost sight of what it had spotted, and its awareness has cooled to none.
signal target_lost(target: Node)
## What it believes of something rose or fell by a level, through any sense.
signal awareness_changed(link: PicketLink)
## Its brain has a line to say.
signal said(text: String)
## A set of actions has started another of them.
signal action_chosen(action: String, target: Node)
## Emitted only if [member PicketWorld.action_signals] is on.
signal action_started(action: String)
## Emitted only if [member PicketWorld.action_signals] is on.
signal action_ended(action: String, result: Picket.Result)
## A state machine of its brain has entered a state.
signal state_entered(state: String)
## Its squad has given it someone to help, or with null has released it.
signal duty_changed(duty: String, ward: Node)
## It starts across a navigation link.
signal link_entered(link: Node)
## It has made no headway for a while.
signal stuck

enum Motion {
	## [constant PICKET] if it has a brain or follows a squad, and otherwise [constant SCRIPT].
	AUTOMATIC,
	## Picket moves the body: a character body by move_and_slide, and any other along the navmesh.
	PICKET,
	## Your script moves the body. [code]get_desired_velocity()[/code] says how its brain would.
	SCRIPT,
}

const MOVE_PLANNING := 1
const MOVE_WALKING := 2

## What kind of character it is: "guard", which is built in, or a type of a brain file.
@export var type := "":
	set(value):
		type = value
		_part.changed()
## A YAML file that defines types, trees and more.
@export var brain: PicketBrain:
	set(value):
		brain = value
		_part.changed()
		notify_property_list_changed()
## A brain that is made in the inspector. It replaces the type's.
@export var action_set: PicketActionSet:
	set(value):
		action_set = value
		_part.changed()
## Agents of different teams are enemies. If empty, it is "npc" with a brain and "player" without.
@export var team := "":
	set(value):
		team = value
		_part.changed()

@export_group("Movement")
## Who moves the body.
@export var motion := Motion.AUTOMATIC:
	set(value):
		motion = value
		_part.changed()
## Whether the body's rotation is the way that the agent faces. See also [method set_facing].
@export var rotates_body := true:
	set(value):
		rotates_body = value
		_part.changed()
## 0 leaves it to the type.
@export_range(0.0, 20.0, 0.01, "or_greater", "suffix:m/s") var max_speed := 0.0:
	set(value):
		max_speed = value
		_part.changed()
## 0 leaves it to the type.
@export_range(0.0, 2.0, 0.01, "or_greater", "suffix:m") var radius := 0.0:
	set(value):
		radius = value
		_part.changed()
## 0 leaves it to the type.
@export_range(0.0, 1080.0, 1.0, "or_greater", "suffix:°/s") var turn_rate := 0.0:
	set(value):
		turn_rate = value
		_part.changed()
## Whether it opens closed doors on its way, even if its type does not.
@export var opens_doors := false:
	set(value):
		opens_doors = value
		_part.changed()

@export_group("Advanced")
## The key of its boards that gets its route.
@export var route_key := "guard.route"
## A team that others take it for.
@export var disguise := "":
	set(value):
		disguise = value
		_part.changed()
## It senses and thinks this share as often. Lower it for agents that are far from the player.
@export_range(0.01, 1.0) var importance := 1.0:
	set(value):
		importance = value
		_part.changed()

## The library's id for it, or 0 until it has joined a world.
var id: int:
	get:
		return _part.id

var _part: PicketAgentPart


## The agent of a body, or null. Given an agent, it gives that.
static func of(node: Node) -> PicketAgent:
	if node is PicketAgent:
		return node
	for child in node.get_children():
		if child is PicketAgent:
			return child
	return null


## Sets a key of a board, such as [code]"memory.alarm"[/code]. A body stands for its agent.
func set_value(key: String, value: Variant) -> void:
	_ask(&"set_value", [key, PicketMethods.to_core(value)])


## Null if the value is absent. An agent comes as its body.
func get_value(key: String) -> Variant:
	var value: Variant = _ask(&"get_value", [key], [null])[0]
	return _part.simulation.body_of(value) if value is int else value


## What it believes of its most pressing enemy, or null.
func get_threat() -> PicketLink:
	var record: Dictionary = _ask(&"get_threat", [], {})
	return PicketEvents.make_link(_part.simulation, record) if record.get("signal") else null


## All that it senses or remembers, with what it is still recognising.
func get_links() -> Array[PicketLink]:
	var links: Array[PicketLink] = []
	for record: Dictionary in _ask(&"get_links", [], []):
		links.append(PicketEvents.make_link(_part.simulation, record))
	return links


## Ends all its links. What is still there is noticed afresh.
func forget() -> void:
	_ask(&"forget")
	_part.spotted.clear()


## Makes a sound where it stands, which carries that far in the scene's units.
func make_sound(sound_range: float, tag: String = "") -> void:
	if _part.ready_core():
		_part.simulation.core.make_sound({agent = id, range = sound_range, tag = tag})


## Crouching lowers its eyes, and lets low walls hide it.
func set_crouching(crouching: bool) -> void:
	_ask(&"set_crouched", [crouching])


func is_crouching() -> bool:
	return _ask(&"get_agent", [], {}).get("crouched", false)


## Switches the lamp that it carries, which is its type's [code]light[/code].
func set_torch(on: bool) -> void:
	_ask(&"switch_torch", [on])


func is_torch_on() -> bool:
	return _ask(&"is_torch_on", [], false)


## The name of the action that its brain is running, or an empty text.
func get_action() -> String:
	return _ask(&"get_brain", [], {}).get("action", "")


## Fires the transitions of its state machines that wait for this event.
func send_event(event: String) -> void:
	_ask(&"send_event", [event])


## Seconds between its brain's ticks, in place of its type's. It walks smoothly either way.
func set_think_interval(seconds: float) -> void:
	_ask(&"set_think_interval", [seconds])


## Aborts what runs, and runs another tree of the brain files.
func set_tree(tree: String) -> void:
	_ask(&"set_tree", [tree])


## Aborts what runs, until [method restart_brain].
func stop_brain() -> void:
	_ask(&"stop_brain")


## Aborts what runs, and starts from the top. Its boards are kept.
func restart_brain() -> void:
	_ask(&"restart_brain")


func stop_moving() -> void:
	_ask(&"stop_moving")


## Whether it has no walk under way: it has arrived, found no way, or been given none.
func is_navigation_finished() -> bool:
	return _ask(&"get_movement", [], {}).get("status") not in [MOVE_PLANNING, MOVE_WALKING]


## The way that it faces, in radians, as the body's rotation (about Y, in 3D) would be.
func get_facing() -> float:
	var facing: float = deg_to_rad(_ask(&"get_agent", [], {}).get("facing", 0.0))
	return wrapf(facing - PI / 2.0 if _part.is_2d else -facing, -PI, PI)


## For a body that does not rotate. See [member rotates_body].
func set_facing(radians: float) -> void:
	_ask(&"set_facing", [rad_to_deg(radians + PI / 2.0 if _part.is_2d else -radians)])


func _notification(what: int) -> void:
	_part.notify(what)


func _validate_property(property: Dictionary) -> void:
	if property.name == "type" and Engine.is_editor_hint():
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(PicketChoices.types(self))
	if _part.is_2d and property.name in ["max_speed", "radius"]:
		property.hint_string = "0,500,0.1,or_greater,suffix:px" + ("/s" if property.name != "radius" else "")


func _get_configuration_warnings() -> PackedStringArray:
	return _part.warnings()


func _ask(method: StringName, args: Array = [], otherwise: Variant = null) -> Variant:
	var core := _part.ready_core()
	if core:
		return core.callv(method, [id] + args)
	if otherwise == null:
		push_error("%s is in no Picket world yet, so it cannot %s." % [name, method])
	return otherwise


func _id_of(other: Node) -> int:
	return PicketAgent.of(other).id if other and PicketAgent.of(other) else 0
