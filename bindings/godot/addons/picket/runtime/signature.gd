@tool
class_name PicketSignature
extends RefCounted
## A script's method or variable, described as Picket needs it.

enum Type { NONE, BOOL, NUMBER, POSITION, AGENT, LINK, NAME }

const MOST_PARAMETERS := 8
const FIELD_OPTIONAL := 2
const TYPES: Dictionary[int, Type] = {
	TYPE_BOOL: Type.BOOL,
	TYPE_INT: Type.NUMBER,
	TYPE_FLOAT: Type.NUMBER,
	TYPE_VECTOR2: Type.POSITION,
	TYPE_VECTOR3: Type.POSITION,
	TYPE_OBJECT: Type.AGENT,
	TYPE_STRING: Type.NAME,
	TYPE_STRING_NAME: Type.NAME,
}

var name: String
var is_variable := false
var takes_task := false
## What it gives as an input, or NONE if it cannot be one.
var result := Type.NONE
## As [method Script.get_script_method_list] gives them, without the task.
var parameters: Array = []
var defaults: Array = []


## The public methods and variables of a game's script whose types Picket has, by lower-case name.
static func all_of(script: Script) -> Dictionary[String, PicketSignature]:
	var all: Dictionary[String, PicketSignature] = {}
	var ours := script
	while ours and not ours.get_global_name().begins_with("Picket"):
		ours = ours.get_base_script()
	var found: Array[PicketSignature] = []
	found.append_array(script.get_script_method_list().map(_of_method))
	found.append_array(script.get_script_property_list().map(_of_variable))
	for one in found:
		if one and one.name.is_valid_unicode_identifier() and not one.name.begins_with("_"):
			all[one.name.to_lower()] = one
	if ours:
		for member in ours.get_script_method_list() + ours.get_script_property_list():
			all.erase(String(member.name).to_lower())
	return all


static func _of_method(method: Dictionary) -> PicketSignature:
	var made := PicketSignature.new()
	made.name = method.name
	made.parameters = method.args.duplicate()
	made.defaults = method.default_args
	made.takes_task = made.parameters and made.parameters[0]["class_name"] == &"PicketTask"
	if made.takes_task:
		made.parameters.pop_front()
	else:
		made.result = TYPES.get(method["return"].type, Type.NONE)
	var typed := made.parameters.all(func(one: Dictionary) -> bool: return one.type in TYPES)
	return made if typed and made.parameters.size() <= MOST_PARAMETERS else null


static func _of_variable(variable: Dictionary) -> PicketSignature:
	if not variable.usage & PROPERTY_USAGE_SCRIPT_VARIABLE or variable.type == TYPE_OBJECT:
		return null
	var made := PicketSignature.new()
	made.name = variable.name
	made.is_variable = true
	made.result = TYPES.get(variable.type, Type.NONE)
	return made if made.result != Type.NONE else null


## The parameters as the core registers them. A variable has one: whose it is.
func fields() -> Array[Dictionary]:
	if is_variable:
		return [{name = "agent", type = Type.AGENT}]
	var all: Array[Dictionary] = []
	for i in parameters.size():
		var field := {name = parameters[i].name, type = TYPES[parameters[i].type]}
		if _default_index(i) >= 0 and field.type == Type.BOOL:
			field.initial = str(defaults[_default_index(i)] == true)
		elif _default_index(i) >= 0:
			field.flags = FIELD_OPTIONAL
		all.append(field)
	return all


## Turns the core's values into the method's arguments.
func arguments(values: Array, agents: Dictionary[int, PicketAgentPart]) -> Array:
	var args := []
	for i in mini(values.size(), parameters.size()):
		var value: Variant = values[i]
		if value is int:
			var part: PicketAgentPart = agents.get(value)
			var wants_agent := String(parameters[i]["class_name"]).begins_with("PicketAgent")
			value = null if not part else part.node if wants_agent else part.body
		if value == null and _default_index(i) >= 0:
			value = defaults[_default_index(i)]
		elif parameters[i].type != TYPE_OBJECT:
			value = type_convert(value if value != null else "", parameters[i].type)
		args.append(value)
	return args


func _default_index(parameter: int) -> int:
	return parameter - parameters.size() + defaults.size()
