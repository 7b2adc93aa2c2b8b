@tool
@icon("../icons/agent_2d.svg")
class_name PicketAgent2D
extends PicketAgent
## Makes its parent, a [Node2D], a character. The body looks along its +X axis.

## A round for its brain to walk.
@export var route: PicketRoute2D:
	set(value):
		route = value
		_part.changed()


func _init() -> void:
	_part = PicketAgentPart.new(self, true)


## Walks there, round walls and other agents. An order from its brain replaces this one.
func move_to(goal: Vector2, within: float = 0.0) -> void:
	_ask(&"move_to", [goal, within])


## The velocity that it has.
func get_velocity() -> Vector2:
	return _ask(&"get_agent", [], {}).get("velocity", Vector2.ZERO)


## The velocity that it chose in the last step, to follow its path and avoid others.
func get_desired_velocity() -> Vector2:
	return _ask(&"get_movement", [], {}).get("velocity", Vector2.ZERO)


## Tells it of a threat at a place, as an alarm would. [param about] is a body, or null.
func tell(at: Vector2, about: Node = null) -> void:
	_ask(&"tell", [{position = at, target = _id_of(about)}])


## Tells its damage sensors of a blow that travelled in [param direction].
func report_hit(direction: Vector2, attacker: Node = null) -> void:
	_ask(&"report_hit", [{direction = direction, attacker = _id_of(attacker)}])
