@tool
class_name PicketSquadPart
extends PicketPart
## A squad, whose members are the agents under its node.

var _formation := ""


func _init(owner: Node, in_2d: bool) -> void:
	super(owner, in_2d, "squad")
	stage = Stage.SQUAD


func notify(what: int) -> void:
	super(what)
	if what == Node.NOTIFICATION_READY and not Engine.is_editor_hint():
		_spawn_members()


func watch(formation: PicketFormation) -> void:
	if formation and not formation.changed.is_connected(changed):
		formation.changed.connect(changed)
	changed()


## The agents under the node, but for the leader and those of other squads.
func member_nodes(under: Node = node) -> Array[PicketAgent]:
	var found: Array[PicketAgent] = []
	for child in under.get_children():
		if child is PicketAgent and child != node.leader:
			found.append(child)
		elif child is not PicketSquad3D and child is not PicketSquad2D:
			found.append_array(member_nodes(child))
	return found


## Where members stand on open ground, in the node's own space.
func slots(count: int) -> Array:
	var formation: PicketFormation = node.formation if node.formation else PicketFormation.new()
	var all := []
	for slot in formation.get_slots(count):
		var pixels := Vector2(slot.y, slot.x) * Picket.units_per_meter(true)
		all.append(pixels as Variant if is_2d else Vector3(slot.x, 0.0, -slot.y))
	return all


func define(into: PicketSimulation) -> void:
	var formation: PicketFormation = node.formation if node.formation else PicketFormation.new()
	_formation = into.definitions.share("formations", "formation", formation.to_definition())


func apply() -> bool:
	var core := simulation.core
	var leader: int = node.leader.id if is_instance_valid(node.leader) else 0
	var members := member_nodes().filter(func(agent: PicketAgent) -> bool: return agent.id != 0)
	if not simulation.definitions.is_compiled("formations", _formation):
		return false
	if not id and not _create(leader, members):
		return false
	if is_new(&"formation", _formation):
		core.set_formation(id, _formation)
	if is_new(&"leader", leader) and leader:
		core.set_leader(id, leader)
	var present := _agent_ids()
	for agent in present:
		var known := simulation.agent_node(agent)
		if known and agent != leader and known not in members:
			core.leave_squad(id, agent)
	for agent: PicketAgent in members:
		if agent.id not in present:
			core.join_squad(id, agent.id)
	var points: Array = node.route._part.points() if is_instance_valid(node.route) else []
	if is_new(&"route", points):
		order(&"squad_patrol" if points else &"squad_hold", [points])
	return true


func order(method: StringName, args: Array) -> void:
	if ready_core():
		simulation.core.callv(method, [id] + args)


func track(target: Node, distance: float) -> void:
	var agent := PicketAgent.of(target) if target else null
	if ready_core():
		order(&"squad_track", [agent.id if agent else 0, distance])


func leader_now() -> PicketAgent:
	return simulation.agent_node(ready_core().get_squad_leader(id)) if ready_core() else null


func members_now() -> Array[PicketAgent]:
	var found: Array[PicketAgent] = []
	for member: Dictionary in ready_core().get_members(id) if ready_core() else []:
		if simulation.agent_node(member.agent):
			found.append(simulation.agent_node(member.agent))
	return found


func warnings() -> PackedStringArray:
	if node.member_count > 0 and not node.member_scene:
		return ["Give it a Member Scene to spawn, or set Member Count to 0."]
	if not node.member_count and not member_nodes():
		return ["It has no members. Put bodies with agents under it, or give it a Member Scene."]
	return []


func _agent_ids() -> Array[int]:
	var ids: Array[int] = [simulation.core.get_squad_leader(id)]
	for member: Dictionary in simulation.core.get_members(id):
		ids.append(member.agent)
	return ids


func _create(leader: int, members: Array) -> bool:
	var def := {
		name = node.name,
		leader = leader,
		team = "" if leader else members[0]._part.team() if members else "npc",
		formation = _formation,
		position = node.global_position,
		facing = Picket.facing_of(node),
	}
	set_id(simulation.core.create_squad(def))
	_applied = {&"formation": _formation, &"leader": leader, &"route": []}
	return id != 0


func _spawn_members() -> void:
	var places := slots(node.member_count) if node.member_scene else []
	for i in places.size():
		var member: Node = node.member_scene.instantiate()
		member.name = "%s%d" % [member.name, i + 1]
		member.set(&"position", member.get(&"position") + places[i])
		node.add_child(member)
