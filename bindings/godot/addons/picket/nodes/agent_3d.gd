@tool
@icon("../icons/agent_3d.svg")
class_name PicketAgent3D
extends PicketAgent
## Makes its parent, a [Node3D], a character. The body looks along its -Z axis.

## A round for its brain to walk.
@export var route: PicketRoute3D:
	set(value):
		route = value
		_part.changed()


func _init() -> void:
	_part = PicketAgentPart.new(self, false)


## Walks there, round walls and other agents. An order from its brain replaces this one.
func move_to(goal: Vector3, within: float = 0.0) -> void:
	_ask(&"move_to", [goal, within])


## The velocity that it has.
func get_velocity() -> Vector3:
	return _ask(&"get_agent", [], {}).get("velocity", Vector3.ZERO)


## The velocity that it chose in the last step, to follow its path and avoid others.
func get_desired_velocity() -> Vector3:
	return _ask(&"get_movement", [], {}).get("velocity", Vector3.ZERO)


## Tells it of a threat at a place, as an alarm would. [param about] is a body, or null.
func tell(at: Vector3, about: Node = null) -> void:
	_ask(&"tell", [{position = at, target = _id_of(about)}])


## Tells its damage sensors of a blow that travelled in [param direction].
func report_hit(direction: Vector3, attacker: Node = null) -> void:
	_ask(&"report_hit", [{direction = direction, attacker = _id_of(attacker)}])
