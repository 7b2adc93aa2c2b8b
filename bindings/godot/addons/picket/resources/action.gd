@tool
class_name PicketAction
extends Resource
## One choice of a [PicketActionSet]. Its score is its weight times all its considerations.

## What signals and the studio call it.
@export var name := "":
	set(value):
		name = value
		resource_name = value
@export_range(0.0, 2.0, 0.01, "or_greater") var weight := 1.0
## Scores it once for each of these, who is then [code]target[/code] in its inputs and methods.
@export_custom(PROPERTY_HINT_ENUM_SUGGESTION, "threats,allies,squad_mates") var for_each := ""
@export var considerations: Array[PicketConsideration] = []
## What it does, all at once. Each is a method of the body's scripts or a built-in action, with any
## first argument after a colon: [code]reload[/code], [code]move_to: threat.position[/code].
@export var methods := PackedStringArray()


## As an asset file would hold it. [param index] names one that has no name.
func to_definition(index: int) -> Dictionary:
	var keys := {name = name if name else "action %d" % index, weight = weight, considerations = []}
	if for_each:
		keys.for_each = for_each
	for consideration in considerations:
		if consideration and consideration.input:
			keys.considerations.append(consideration.to_definition())
	var nodes := []
	for method in methods:
		if method.strip_edges():
			nodes.append(StringName(method))  # which the core reads as YAML
	keys.methods = nodes if nodes else ["wait_forever"]
	return keys


func _validate_property(property: Dictionary) -> void:
	if property.name == "methods" and Engine.is_editor_hint():
		var choices := ",".join(PicketChoices.actions())
		property.hint = PROPERTY_HINT_TYPE_STRING
		property.hint_string = "%d/%d:%s" % [TYPE_STRING, PROPERTY_HINT_ENUM_SUGGESTION, choices]
