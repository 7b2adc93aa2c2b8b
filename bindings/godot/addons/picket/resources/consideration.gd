@tool
class_name PicketConsideration
extends Resource
## One reason for or against a [PicketAction]: an input, put through a curve.

## A method or a variable of the body's scripts, or any expression, such as
## [code]distance(self, threat)[/code]. While it is absent, the action cannot be chosen.
@export var input := "":
	set(value):
		input = value
		resource_name = value
## From the input, over the curve's domain, to a score from 0 to 1. Without one, the input is the
## score.
@export var curve: Curve


## As an asset file would hold it. Picket's cubic keys are the same curve as Godot's.
func to_definition() -> Dictionary:
	if not curve or not curve.point_count:
		return {input = input}
	var keys := []
	for i in curve.point_count:
		var point := curve.get_point_position(i)
		keys.append([point.x, point.y, curve.get_point_left_tangent(i), curve.get_point_right_tangent(i)])
	return {input = input, curve = {keys = keys}}


func _validate_property(property: Dictionary) -> void:
	if property.name == "input" and Engine.is_editor_hint():
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(PicketChoices.inputs())
