@tool
class_name PicketMethods
extends RefCounted
## Offers the game's script methods to one world's brains, as actions and inputs, and calls them.

## Words of expressions and trees that the core's manifest does not list.
const KEYWORDS: PackedStringArray = [
	"self", "target", "point", "ward", "none", "low", "medium", "high", "when", "name", "either"
]

static var _built_in: Dictionary[String, String] = {}

var core: PicketCore
var errors := PicketErrorWatch.new()
## The tasks that [method free_tasks] has yet to free.
var stopped: Array[PicketTask] = []

var _agents: Dictionary[int, PicketAgentPart]
var _scripts: Dictionary[Script, Dictionary] = {}
var _unregistered: Array[PicketSignature] = []
var _registered: Dictionary[String, PicketSignature] = {}
var _tasks: Dictionary[int, PicketTask] = {}
var _last_task := 0


## Picket's own names, each with "action", "input" (one that is a score as it stands) or "keyword".
## Scripts cannot take them: a method that happened to be called `face` would break the stock brains.
static func built_in() -> Dictionary[String, String]:
	if _built_in:
		return _built_in
	var blank := PicketCore.new()
	blank.open(false, 1.0, 1, [])
	var manifest: Dictionary = blank.get_manifest()
	for keyword: String in manifest.keywords + Array(KEYWORDS):
		_built_in[keyword] = "keyword"
	for action: Dictionary in manifest.actions:
		for argument: Dictionary in action.get("args", []).slice(1):
			_built_in.get_or_add(argument.name, "keyword")
		_built_in[action.name] = "action"
	for input: Dictionary in manifest.inputs:
		var is_score: bool = input.get("type", "number") in ["number", "bool"]
		if is_score and input.get("parameters", []) in [[], ["agent"]]:
			_built_in[input.name] = "input"
		_built_in.get_or_add(input.name, "keyword")
	return _built_in


## A body stands for its agent.
static func to_core(value: Variant) -> Variant:
	if typeof(value) != TYPE_OBJECT:
		return value
	return PicketAgent.of(value) if is_instance_valid(value) and value is Node else null


func _init(world_core: PicketCore, agents: Dictionary[int, PicketAgentPart]) -> void:
	core = world_core
	_agents = agents


func declare(script: Script) -> void:
	if script and script not in _scripts:
		_scripts[script] = PicketSignature.all_of(script)
		_unregistered.append_array(_scripts[script].values())


## Registers what has been declared, but for names that the assets use.
func register(taken: Array) -> void:
	for signature in _unregistered:
		var key := signature.name.to_lower()
		if key in _registered or key in built_in() or signature.name in taken:
			continue
		_registered[key] = signature
		if not signature.is_variable:
			core.register_action(signature.name, signature.fields())
		if signature.result != PicketSignature.Type.NONE:
			core.register_input(signature.name, signature.fields(), signature.result)
	_unregistered.clear()


func read_input(name: String, agent_id: int, values: Array) -> Variant:
	var key := name.to_lower()
	var is_variable := _registered[key].is_variable
	var whose: Variant = values[0] if is_variable else agent_id
	var owner := _owner_of(key, _agents.get(whose) if whose else null)
	if not owner:
		return null
	var signature: PicketSignature = _scripts[owner.get_script()][key]
	if signature.is_variable:
		return owner.get(signature.name)
	var before := errors.count
	var value: Variant = owner.callv(signature.name, signature.arguments(values, _agents))
	return to_core(value) if errors.count == before else null


## Null unless the agent has such a method.
func make_task(name: String, part: PicketAgentPart, args: Array) -> PicketTask:
	var key := name.to_lower()
	var owner := _owner_of(key, part) if key in _registered else null
	if not owner:
		return null
	var signature: PicketSignature = _scripts[owner.get_script()][key]
	var task := PicketTask.new()
	task.agent = part.node
	task._methods = self
	task._owner = owner
	task._method = Callable(owner, signature.name)
	task._args = ([task] if signature.takes_task else []) + args
	return task


func start_action(name: String, agent_id: int, values: Array) -> int:
	var part: PicketAgentPart = _agents.get(agent_id)
	var task := make_task(name, part, [])
	if not task:
		if part and part.is_present():
			push_warning("%s has no method '%s', so that action fails." % [part.body.name, name])
		return 0
	task._args += _scripts[task._owner.get_script()][name.to_lower()].arguments(values, _agents)
	_last_task += 1
	_tasks[_last_task] = task
	return _last_task


func tick_action(number: int) -> int:
	return _tasks[number]._advance() if number in _tasks else Picket.Result.FAILURE


func stop_action(number: int, reason: int) -> void:
	var task: PicketTask = _tasks.get(number)
	if _tasks.erase(number):
		task._stop(reason)


## Aborts one agent's actions, or with null everyone's. The core's nodes fail at their next tick.
func abort(agent: PicketAgent) -> void:
	for number: int in _tasks.keys():
		if number in _tasks and (not agent or _tasks[number].agent == agent):
			stop_action(number, Picket.Result.ABORT)


## Freeing a task drops the methods that await it. Tasks are not reference-counted, because Godot
## never releases the variables of a method that is not resumed.
func free_tasks(all: bool) -> void:
	var waiting: Array[PicketTask] = []
	for task in stopped:
		if all or not task._may_resume():
			task.free()
		else:
			waiting.append(task)
	stopped = waiting


func _owner_of(key: String, part: PicketAgentPart) -> Node:
	if not part or not part.is_present():
		return null
	for node in PicketAgentPart.scripted_nodes(part.body):
		if node.get_script() in _scripts and key in _scripts[node.get_script()]:
			return node
	return null
