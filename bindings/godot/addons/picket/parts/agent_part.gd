@tool
class_name PicketAgentPart
extends PicketPart
## An agent: its type, which is made from the node and its sensors, and its body.

## How the core treats the body. The same values as in bodies.c.
enum Body { SCRIPTED, PLACED, SLID }

## How far ahead a blocked body looks for the top of a step, in meters.
const STEP_REACH := 0.3
## Seconds between the built-in guard's decisions. Its senses bring it news no more often.
const GUARD_THINK_INTERVAL := 0.1

## The agent's parent. Untyped, since it may have been freed.
var body: Variant
var sensors: Array[PicketSensorPart] = []
## The signals for which [signal PicketAgent.target_spotted] has been emitted.
var spotted: Array[int] = []

var _type := ""
var _type_speed := 0.0
var _body_index := -1
var _squad: PicketSquadPart
var _paused_brain := false
var _was_held := false


## The nodes whose methods a brain can call: the body and its children.
static func scripted_nodes(of_body: Node) -> Array[Node]:
	var nodes: Array[Node] = [of_body]
	nodes.append_array(of_body.get_children())
	return nodes.filter(func(one: Node) -> bool: return one.get_script() != null)


## How far a body's colliders reach below its origin.
static func feet_of(of_body: Node) -> float:
	if of_body is not CollisionObject3D:
		return 0.0
	var lowest := INF
	for child in of_body.get_children():
		if child is CollisionShape3D and child.shape and not child.disabled:
			var box: AABB = child.global_transform * child.shape.get_debug_mesh().get_aabb()
			lowest = minf(lowest, box.position.y)
	return of_body.global_position.y - lowest if lowest < INF else 0.0


func _init(owner: Node, in_2d: bool) -> void:
	super(owner, in_2d, "agent")
	stage = Stage.AGENT
	saved_properties = ["team", "max_speed", "disguise", "importance"]


func notify(what: int) -> void:
	if what == Node.NOTIFICATION_ENTER_TREE:
		body = node.get_parent()
	super(what)
	if what in [Node.NOTIFICATION_PAUSED, Node.NOTIFICATION_UNPAUSED] and simulation and _is_held() != _was_held:
		changed()


func has_body() -> bool:
	return body is Node2D if is_2d else body is Node3D


func on_entering() -> void:
	for part in _attached_parts():
		part.changed()


# Its scripts may be about to be freed, so this is their last chance to clean up.
func on_leaving() -> void:
	simulation.methods.abort(node)
	_drop_body()


func _drop_body() -> void:
	simulation.core.drop_body(_body_index)
	_body_index = -1


func define(into: PicketSimulation) -> void:
	var agent: PicketAgent = node
	var definitions := into.definitions
	if not has_body():
		return
	definitions.add_file(agent.brain.resource_path if agent.brain else "")
	if agent.type == "guard" and agent.type not in definitions.in_files("types"):
		definitions.add_file(PicketDefinitions.STOCK_GUARD)
	for scripted in scripted_nodes(body):
		into.methods.declare(scripted.get_script())
	var own := _own_keys(definitions)
	_type = agent.type
	if own:
		if agent.type:
			own.base = agent.type
		_type = definitions.share("types", agent.type if agent.type else "agent", own)


func apply() -> bool:
	var core := simulation.core
	if not has_body() or not _is_type_ready():
		return false
	var motion := _motion()
	if is_new(&"placed", motion == Body.PLACED) and id:
		remove_from_core()
	if not id and not _create(motion):
		return false
	if is_new(&"type", _type):
		simulation.retyped.append({agent = id, type = _type})
	if is_new(&"team", team()):
		core.set_team(id, team())
	if is_new(&"speed", node.max_speed):
		core.set_speed(id, node.max_speed if node.max_speed > 0.0 else _type_speed)
	if is_new(&"disguise", node.disguise):
		core.set_disguise(id, node.disguise)
	if is_new(&"importance", node.importance):
		core.set_importance(id, node.importance)
	set_collider(body)
	_apply_route()
	_apply_body(motion)
	_apply_pause()
	for part in _attached_parts():
		part.changed()
	_note_squad()
	return true


## A navmesh leads over steps and kerbs, which move_and_slide takes for walls. This lifts a blocked character body to
## the height of a floor just ahead.
func step_up(velocity: Vector3, height: float) -> void:
	var character: CharacterBody3D = body
	var up := Vector3.UP * height
	var ahead := velocity.slide(Vector3.UP).normalized() * STEP_REACH
	var from := character.global_transform
	if height <= 0.0 or character.test_move(from, up) or character.test_move(from.translated(up), ahead):
		return
	var landing := KinematicCollision3D.new()
	if not character.test_move(from.translated(up + ahead), -up, landing):
		return
	var is_loose := landing.get_collider() is CharacterBody3D or landing.get_collider() is RigidBody3D
	if not is_loose and landing.get_angle() <= character.floor_max_angle:
		character.global_position.y += height + landing.get_travel().y
		character.velocity.y = 0.0


func lets_ray_pass(_to: Variant) -> bool:
	return true


func team() -> String:
	return node.team if node.team else "npc" if _thinks() else "player"


func set_id(new_id: int) -> void:
	simulation.agents.erase(id)
	super(new_id)
	if id:
		simulation.agents[id] = self


func remove_from_core() -> void:
	_drop_body()
	super()


func forget_world() -> void:
	super()
	sensors.clear()
	spotted.clear()
	_squad = null
	_body_index = -1
	_paused_brain = false


func save() -> Dictionary:
	return super().merged({spotted = spotted, paused_brain = _paused_brain})


func restore(saved: Dictionary) -> void:
	super(saved)
	spotted.assign(saved.get("spotted", []))
	_paused_brain = saved.get("paused_brain", false)
	_drop_body()
	if id:
		_apply_body(_motion())


func warnings() -> PackedStringArray:
	var found := PackedStringArray()
	var wanted := "Node2D" if is_2d else "Node3D"
	if not has_body():
		return ["An agent needs a %s as its parent, such as a character body." % wanted]
	if PicketAgent.of(body) != node:
		found.append("Its parent already has an agent. A body can have only one.")
	if (body is RigidBody3D or body is RigidBody2D) and _motion() != Body.SCRIPTED:
		found.append("Picket cannot walk a rigid body. Set Motion to Script, and apply its velocity.")
	if node.brain and not node.type and not node.action_set:
		found.append("Choose one of the brain's types under Type.")
	if node.get(&"route") and not _thinks():
		found.append("It has a route, but no Type whose brain would walk it. Try \"guard\".")
	return found


func _thinks() -> bool:
	return node.type != "" or node.action_set != null


func _motion() -> Body:
	var walks: bool = node.motion == PicketAgent.Motion.PICKET
	if node.motion == PicketAgent.Motion.AUTOMATIC:
		var squad := _find_squad()
		walks = _thinks() or (squad != null and squad.node.leader != node)
	if not walks:
		return Body.SCRIPTED
	return Body.SLID if body is CharacterBody3D or body is CharacterBody2D else Body.PLACED


func _is_type_ready() -> bool:
	var definitions := simulation.definitions
	if not _type or definitions.is_compiled("types", _type):
		return true
	if not definitions.errors:
		push_error("%s: no brain defines the type '%s'." % [node.get_path(), _type])
	return false


func _attached_parts() -> Array[PicketPart]:
	var found: Array[PicketPart] = []
	for child: Node in body.find_children("*", "", true, false) if has_body() else []:
		if child is PicketNode3D or child is PicketNode2D:
			var part := PicketPart.of(child)
			if part and part.kind in ["sensor", "signal"] and part.find_agent() == node:
				found.append(part)
	return found


func _own_keys(definitions: PicketDefinitions) -> Dictionary:
	var agent: PicketAgent = node
	var keys := {}
	if agent.radius > 0.0:
		keys.radius = agent.radius / Picket.units_per_meter(is_2d)
	if agent.turn_rate > 0.0:
		keys.turn_rate = agent.turn_rate
	if agent.type == "guard" and definitions.has_stock_guard():
		keys.think_interval = GUARD_THINK_INTERVAL
	if agent.opens_doors:
		keys.opens_doors = true
	if agent.action_set:
		keys.utility = agent.action_set.to_definition()
	sensors.assign(_attached_parts().filter(func(p: PicketPart) -> bool: return p.kind == "sensor"))
	if not sensors:
		return keys
	# A sensor node takes the place of the type's sensors of the same sense.
	var senses := sensors.map(func(sensor: PicketSensorPart) -> String: return sensor.sense())
	var inherited := definitions.sensors_of(agent.type)
	keys.sensors = inherited.keys().filter(func(n: String) -> bool: return inherited[n] not in senses)
	for sensor in sensors:
		keys.sensors.append(sensor.share(definitions, keys.sensors))
	return keys


func _feet() -> Variant:
	return body.global_position if is_2d else body.global_position + Vector3.DOWN * feet_of(body)


func _create(motion: Body) -> bool:
	var def := {
		name = body.name,
		type = _type,
		team = team(),
		position = _feet(),
		facing = Picket.facing_of(body),
		host_moves = motion != Body.PLACED,
	}
	set_id(simulation.core.create_agent(def))
	if not id:
		return false
	_type_speed = simulation.core.get_agent(id).speed
	_applied = {&"placed": motion == Body.PLACED, &"type": _type, &"team": team(), &"speed": 0.0}
	_applied.merge({&"disguise": "", &"importance": 1.0, &"route": ""})
	return true


func _apply_route() -> void:
	var route: Node = node.get(&"route") if is_instance_valid(node.get(&"route")) else null
	var name: String = route.get(&"_part").name if route else ""
	if name and not simulation.definitions.is_compiled("routes", name):
		name = ""
	if is_new(&"route", name):
		simulation.core.set_value(id, node.route_key, name if name else null)


func _apply_body(motion: Body) -> void:
	var def := {
		agent = id,
		node = body.get_instance_id(),
		motion = motion,
		turns = node.rotates_body,
		falls = body is CharacterBody3D and body.motion_mode == CharacterBody3D.MOTION_MODE_GROUNDED,
		paused = _is_held(),
		feet = feet_of(body),
	}
	if _body_index < 0:
		var known: Dictionary = simulation.core.get_agent(id)
		def.merge({position = known.position, facing = Picket.facing_of(body)})
	_body_index = simulation.core.set_body(_body_index, def)


# Whether its own process mode stops it while its world runs on.
func _is_held() -> bool:
	return not node.can_process() and simulation.world.can_process()


func _apply_pause() -> void:
	_was_held = _is_held()
	if _was_held and simulation.core.get_brain(id).running:
		_paused_brain = simulation.core.pause_brain(id)
	elif not _was_held and _paused_brain:
		simulation.core.resume_brain(id)
		_paused_brain = false


func _find_squad() -> PicketSquadPart:
	var ancestor: Node = body.get_parent()
	while ancestor and ancestor is not PicketSquad3D and ancestor is not PicketSquad2D:
		ancestor = ancestor.get_parent()
	return ancestor.get(&"_part") if ancestor else null


func _note_squad() -> void:
	for squad: PicketSquadPart in [_squad, _find_squad()]:
		if squad:
			squad.changed()
	_squad = _find_squad()
