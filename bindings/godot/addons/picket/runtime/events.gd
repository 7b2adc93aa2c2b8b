@tool
class_name PicketEvents
extends RefCounted
## Turns the core's events into the signals of nodes.


## A handler may free any node, so each is looked up just before its signal.
static func dispatch(simulation: PicketSimulation, event: Dictionary) -> void:
	var agent := simulation.agent_node(event.agent)
	match event.kind:
		"warning":
			push_warning("%s: %s" % [event.name, event.text])
		"reset":
			print_verbose("Picket restarted %s: %s" % [event.name, event.text])
		"door":
			for door in simulation.level.doors:
				if door.get(&"index") == event.detail and door.is_present():
					door.call(&"moved", event.to == 1, agent)
					break
		"spot", "leader":
			var part := simulation.find_part("spot" if event.kind == "spot" else "squad", event.subject)
			var signal_name := "leader_changed"
			if event.kind == "spot":
				signal_name = "claimed" if event.to == 1 else "released"
			if part:
				part.node.emit_signal(signal_name, agent)
		_:
			if agent:
				_dispatch_to_agent(simulation, agent, event)


## From a link as the core lists it.
static func make_link(simulation: PicketSimulation, record: Dictionary) -> PicketLink:
	var link := PicketLink.new()
	link.target = simulation.body_of(record.target)
	var source: PicketPart = null if record.target else simulation.find_part("signal", record["signal"])
	if source:
		link.target = source.node
	for key: String in ["position", "awareness", "sense", "sensed_at", "tag", "progress"]:
		link.set(key, record[key])
	link.previous = record.get("previous", record.awareness)
	return link


static func _dispatch_to_agent(
	simulation: PicketSimulation, agent: PicketAgent, event: Dictionary
) -> void:
	match event.kind:
		"awareness":
			_dispatch_awareness(simulation, agent, event)
		"log":
			agent.said.emit(event.text)
		"choice":
			agent.action_chosen.emit(event.name, simulation.body_of(event.target))
		"duty":
			agent.duty_changed.emit(event.name, simulation.body_of(event.target))
		"transition":
			agent.state_entered.emit(event.name)
		"stuck":
			agent.stuck.emit()
		"connection":
			agent.link_entered.emit(simulation.level.links.get(event.name))
		"action":
			if event.to == Picket.Result.RUNNING:
				agent.action_started.emit(event.name)
			else:
				agent.action_ended.emit(event.name, event.to)


static func _dispatch_awareness(
	simulation: PicketSimulation, agent: PicketAgent, event: Dictionary
) -> void:
	var record := {
		"target": event.target,
		"signal": event.subject,
		"position": event.position,
		"awareness": event.to,
		"previous": event.from,
		"sense": event.detail,
		"sensed_at": event.value,
		"tag": event.text,
		"progress": 1.0,
	}
	var link := make_link(simulation, record)
	var spotted := agent._part.spotted
	var in_view := link.sense == Picket.Sense.VISION and link.target != null
	var found: bool = in_view and event.to == Picket.Awareness.HIGH and event.subject not in spotted
	if found and event.target:
		found = simulation.core.get_relation(event.agent, event.target) == Picket.Relation.HOSTILE
	if found:
		spotted.append(event.subject)
	var lost: bool = link.sense == Picket.Sense.VISION and not event.to and event.subject in spotted
	if lost:
		spotted.erase(event.subject)
	for sensor: PicketSensorPart in agent._part.sensors.duplicate():
		if sensor.name == event.name and sensor.is_present():
			sensor.node.emit_signal(&"awareness_changed", link)
	if is_instance_valid(agent):
		agent.awareness_changed.emit(link)
	if is_instance_valid(agent) and (found or lost):
		var target := link.target if is_instance_valid(link.target) else null
		(agent.target_spotted if found else agent.target_lost).emit(target)
