@tool
class_name PicketSensorPart
extends PicketPart
## A sensor, which is part of its agent's type.

## What the assets and events call it.
var name := ""

var _agent: WeakRef
var _local_change: int
var _definition := {}
var _defined_cones := []


func _init(owner: Node, in_2d: bool) -> void:
	super(owner, in_2d, "sensor")
	saved_properties = ["enabled"]
	_local_change = Node3D.NOTIFICATION_LOCAL_TRANSFORM_CHANGED
	if is_2d:
		_local_change = CanvasItem.NOTIFICATION_LOCAL_TRANSFORM_CHANGED


func notify(what: int) -> void:
	super(what)
	if what == _local_change:
		changed()


func on_entering() -> void:
	var agent := find_agent()
	_agent = weakref(agent._part) if agent else null
	redefine()


func on_leaving() -> void:
	redefine()


## Call it when a property has changed that is part of the type.
func redefine() -> void:
	_definition = {}
	if _agent and _agent.get_ref() and _agent.get_ref().simulation:
		_agent.get_ref().changed()
	changed()


## Follows the edits of the node's cones.
func watch(cones: Array[PicketCone]) -> void:
	for cone in cones:
		if cone and not cone.changed.is_connected(changed):
			cone.changed.connect(changed)
	changed()


func sense() -> String:
	return Picket.word(Picket.Sense, node.sense)


## Defines it under a name that is not among [param used], and gives that.
func share(definitions: PicketDefinitions, used: Array) -> String:
	if not _definition or Engine.is_editor_hint():
		_definition = _describe()
	name = definitions.share("sensors", String(node.name).to_snake_case(), _definition)
	while name in used:
		name = definitions.share("sensors", name + "_again", _definition)
	return name


func apply() -> bool:
	var agent := find_agent()
	if not agent or not agent.id or self not in agent._part.sensors:
		return true
	_agent = weakref(agent._part)
	if is_new(&"whose", [agent.id, name, _defined_cones]):
		_applied.merge({&"cones": _defined_cones, &"enabled": true, &"aim": Vector2.ZERO}, true)
	if not simulation.definitions.is_compiled("sensors", name):
		return false
	var settings := {}
	if is_new(&"enabled", node.enabled):
		settings.enabled = node.enabled
	var aim := _aim(agent._part.body)
	if is_new(&"aim", aim):
		settings.merge({yaw = aim.x, pitch = aim.y})
	if settings:
		simulation.core.set_sensor(agent.id, name, settings)
	# Changing only this agent's cones is cheap enough to animate, which a new type would not be.
	if node.sense == Picket.Sense.VISION and is_new(&"cones", _cones(&"to_record")):
		simulation.core.set_cones(agent.id, name, _applied[&"cones"])
	return true


func warnings() -> PackedStringArray:
	if not find_agent():
		return ["A sensor belongs to a body. Put it under a node that has a Picket agent as a child."]
	if node.sense == Picket.Sense.VISION and not _cones(&"to_record"):
		return ["It has no cones, so it sees nothing."]
	return []


func _cones(method: StringName) -> Array:
	var cones: Array = node.cones.filter(func(cone: PicketCone) -> bool: return cone != null)
	return cones.map(func(cone: PicketCone) -> Dictionary: return cone.call(method))


func _describe() -> Dictionary:
	var keys := {sense = sense(), cooldown = node.cooldown, interval = node.interval}
	keys.detects = ["others", "allies", "all"][node.detects]
	if not is_2d:
		keys.eye_height = node.eye_height
	if node.sense == Picket.Sense.HEARING:
		keys.acuity = node.acuity
	if node.sense == Picket.Sense.VISION:
		_defined_cones = _cones(&"to_record")
		# The core wants a cone, and one that has no range sees nothing.
		var blind := [{fov = 0, range = 0, awareness = "low"}]
		keys.cones = _cones(&"to_definition") if _defined_cones else blind
	return keys


# Its yaw and pitch, in degrees from the body's.
func _aim(body: Node) -> Vector2:
	var yaw := wrapf(Picket.facing_of(node) - Picket.facing_of(body), -180.0, 180.0)
	var pitch := 0.0 if is_2d else rad_to_deg(asin(-node.global_basis.z.normalized().y))
	return Vector2(yaw, pitch).snappedf(0.01)
