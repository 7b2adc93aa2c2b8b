@tool
class_name PicketSignalPart
extends PicketPart
## Something to be seen or heard, which goes with the agent above it or stands alone.



func _init(owner: Node, in_2d: bool) -> void:
	super(owner, in_2d, "signal")
	saved_properties = ["enabled"]


func apply() -> bool:
	var agent := find_agent()
	var core := simulation.core
	if agent and not agent.id:
		return true
	node.set_notify_transform(agent == null)
	set_collider(null if agent else node.get_parent())
	var def := {
		sense = node.sense,
		agent = agent.id if agent else 0,
		tag = node.tag,
		team = node.team,
		range = node.sound_range,
		range_per_speed = node.range_per_speed,
		attenuated = node.attenuated,
	}
	if not is_2d:
		def.height = node.height
	if is_new(&"def", def) or not id:
		remove_from_core()
		var place: Variant = node.global_position
		set_id(core.create_signal(def.merged({position = place})))
		_applied.merge({&"enabled": true, &"motion": [place, place * 0.0]}, true)
	if id and is_new(&"enabled", node.enabled):
		core.enable_signal(id, node.enabled)
	if id and not agent:
		_move()
	return id != 0


## A chest does not hide itself, but it does hide what is behind it.
func lets_ray_pass(to: Variant) -> bool:
	var gap: Variant = to - node.global_position
	return (gap.length() if is_2d else Vector2(gap.x, gap.z).length()) < 0.01 * Picket.units_per_meter(is_2d)


func play() -> void:
	var agent := find_agent()
	if not simulation:
		return
	simulation.flush()
	var def := {
		agent = agent.id if agent else 0,
		position = node.global_position,
		range = node.sound_range,
		tag = node.tag,
		attenuated = node.attenuated,
	}
	simulation.core.make_sound(def)


func warnings() -> PackedStringArray:
	if node.sense == Picket.Sense.HEARING and node.sound_range + node.range_per_speed <= 0.0:
		return ["Nobody can hear it: give it a Sound Range or a Range Per Speed."]
	return []


# One that has moved is applied once more, to bring it to rest.
func _move() -> void:
	var place: Variant = node.global_position
	var step: Variant = place - _applied[&"motion"][0]
	var velocity: Variant = step * float(Engine.physics_ticks_per_second)
	if is_new(&"motion", [place, velocity]):
		simulation.core.move_signal(id, place, velocity)
		changed.call_deferred()
