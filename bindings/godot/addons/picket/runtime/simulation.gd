@tool
class_name PicketSimulation
extends RefCounted
## Keeps one core in step with a scene. Nodes come, go and change at any time, even during a step,
## so each change is only noted, and [method flush] makes them all together.

const SAVE_FORMAT := "Picket for Godot 1"

var world: PicketWorld
var core := PicketCore.new()
var agents: Dictionary[int, PicketAgentPart] = {}
var methods := PicketMethods.new(core, agents)
var definitions := PicketDefinitions.new(core)
var level: PicketLevel
## Every node's part, as a set.
var parts: Dictionary[PicketPart, bool] = {}
## The parts that the core has given an id, by [code][kind, id][/code].
var by_id: Dictionary[Array, PicketPart] = {}
## The agents and signals that have a collider, by its instance id.
var colliders: Dictionary[int, PicketPart] = {}
## The route that has each name, and the instance ids of those that have just changed.
var routes: Dictionary[String, PicketPart] = {}
var moved_routes: Dictionary[int, bool] = {}
## Whether the core is running, so that nothing can be created, saved or loaded.
var is_busy := false
## The agents whose type [method flush] has to change, as the core takes them.
var retyped: Array[Dictionary] = []

var _changed: Dictionary[PicketPart, bool] = {}
var _left: Dictionary[PicketPart, bool] = {}
var _refused: Dictionary[PicketPart, bool] = {}
var _recording: FileAccess


func _init(owner: PicketWorld, is_2d: bool) -> void:
	world = owner
	level = PicketLevel.new(world, core)
	var hooks := [
		definitions.read_file,
		world._is_clear,
		methods.read_input,
		methods.start_action,
		methods.tick_action,
		methods.stop_action,
		_write_recording,
		_on_blocked,
	]
	core.open(is_2d, Picket.units_per_meter(is_2d), world.random_seed, hooks)


func close() -> void:
	is_busy = true
	stop_recording()
	methods.abort(null)
	methods.free_tasks(true)
	for part in parts:
		part.forget_world()
	for list: Variant in [parts, by_id, agents, colliders, routes, _left, _changed, _refused]:
		list.clear()
	level.doors.clear()
	level.lamps.clear()


func enter(part: PicketPart) -> void:
	parts[part] = true
	_left.erase(part)
	note_change(part)


## A node that is back before the next step, as after a [method Node.reparent], keeps its state.
func leave(part: PicketPart) -> void:
	_left[part] = true
	_changed.erase(part)
	if _refused.erase(part):
		retry()


## Takes a part out at once.
func drop(part: PicketPart) -> void:
	for list: Dictionary in [_left, _changed, _refused]:
		list.erase(part)
	if parts.erase(part):
		part.destroy()


func note_change(part: PicketPart) -> void:
	if part in parts and part not in _left:
		_changed[part] = true


## What saves and the level call a node: its path from the world's parent.
func key_of(node: Node) -> String:
	return String(world.get_parent().get_path_to(node))


## Whether a ray to a point passes through a collider: an agent's body, or that of the signal there.
func is_seen_through(collider: int, to: Variant) -> bool:
	var part: PicketPart = colliders.get(collider)
	return part != null and part.is_present() and part.call(&"lets_ray_pass", to)


## Null for an agent that has no node, or whose node has left the tree.
func agent_node(id: int) -> PicketAgent:
	return agents[id].node if id in agents and agents[id].is_present() else null


func body_of(id: int) -> Node:
	return agents[id].body if agent_node(id) else null


func find_part(kind: String, id: int) -> PicketPart:
	var part: PicketPart = by_id.get([kind, id])
	return part if part and part.is_present() else null


## Tries again whatever the core has refused.
func retry() -> void:
	for part in _refused:
		note_change(part)
	_refused.clear()


## Lets the parts define what they need, and compiles that with the brains.
func define(changed: Array) -> void:
	for brain in world.brains:
		definitions.add_file(brain.resource_path if brain else "")
	for script in world.scripts:
		methods.declare(script)
	for stage in PicketPart.Stage.size():
		for part: PicketPart in changed:
			if part.stage == stage:
				part.define(self)
	methods.register(definitions.taken_names())
	if definitions.is_stale and not definitions.compile():
		for part: PicketPart in changed:
			_refused[part] = true


func flush() -> void:
	if is_busy or not world.is_inside_tree():
		return
	if not (_changed or _left or level.is_due() or definitions.is_stale):
		return
	is_busy = true
	for part: PicketPart in _left.keys():
		drop(part)
	var changed := _changed.keys()
	_changed.clear()
	var compiles := definitions.compile_count
	define(changed)
	_note_route_users(changed)
	if definitions.compile_count != compiles:
		world._report_compile(definitions.errors, definitions.warnings)
	var has_fixture := changed.any(func(part: PicketPart) -> bool: return part is PicketFixturePart)
	if (has_fixture or level.is_due()) and level.update():
		changed = changed + level.doors + level.lamps + _refused.keys()
	_apply(changed, PicketPart.Stage.AGENT)
	core.set_types(retyped)
	retyped.clear()
	# A new agent has noted its sensors, its signals and its squad.
	_apply(changed + _changed.keys(), PicketPart.Stage.THING)
	_apply(changed + _changed.keys(), PicketPart.Stage.SQUAD)
	is_busy = false


## Gives the step's events.
func step(delta: float) -> Array:
	flush()
	level.follow_link_switches()
	is_busy = true
	core.step(delta)
	if methods.stopped:
		methods.free_tasks(false)
	is_busy = false
	return core.poll_events()


func save() -> PackedByteArray:
	flush()
	var nodes := {}
	for part in parts:
		nodes[key_of(part.node)] = part.save()
	var state := {
		format = SAVE_FORMAT,
		core = core.save_world(),
		definitions = definitions.for_save(),
		ambient_light = world.ambient_light,
		nodes = nodes,
	}
	return var_to_bytes(state) if state.core else PackedByteArray()


func restore(bytes: PackedByteArray) -> Error:
	var state: Variant = bytes_to_var(bytes) if bytes.size() >= 4 else null
	if not _is_save(state):
		push_error("These bytes are not from PicketWorld.save_state(), or are damaged.")
		return ERR_FILE_UNRECOGNIZED
	flush()
	is_busy = true
	definitions.adopt(state.definitions)
	if definitions.is_stale and not definitions.compile():
		definitions.compile()
	var loaded: bool = core.load_world(state.core)
	if loaded:
		_bind(state.nodes)
		world.ambient_light = state.ambient_light
	is_busy = false
	flush()
	return OK if loaded else ERR_FILE_CORRUPT


func start_recording(path: String) -> Error:
	stop_recording()
	flush()
	_recording = FileAccess.open(path, FileAccess.WRITE)
	if not _recording:
		push_error("Cannot record to %s: %s." % [path, error_string(FileAccess.get_open_error())])
		return FileAccess.get_open_error()
	if not core.start_recording():
		_recording = null
	return OK if _recording else FAILED


func stop_recording() -> void:
	if _recording:
		core.stop_recording()
	_recording = null


func _on_blocked(agent: int, velocity: Vector3) -> void:
	if agent_node(agent):
		agents[agent].step_up(velocity, level.step_height())


func _write_recording(bytes: PackedByteArray) -> bool:
	var written := _recording and _recording.store_buffer(bytes)
	if written:
		_recording.flush()
	return written


func _note_route_users(already: Array) -> void:
	for part: PicketPart in parts.keys() if moved_routes else []:
		var route: Variant = part.node.route if part.stage != PicketPart.Stage.THING and part.is_present() else null
		if is_instance_valid(route) and route.get_instance_id() in moved_routes and part not in already:
			note_change(part)
	moved_routes.clear()


func _apply(changed: Array, stage: PicketPart.Stage) -> void:
	for part: PicketPart in changed:
		if part.stage != stage or part not in parts or part in _left:
			continue
		if part.apply():
			_refused.erase(part)
		else:
			_refused[part] = true


func _is_save(state: Variant) -> bool:
	if state is not Dictionary or str(state.get("format")) != SAVE_FORMAT:
		return false
	var shaped: bool = state.get("definitions") is Dictionary and state.get("nodes") is Dictionary
	shaped = shaped and state.get("core") is PackedByteArray and state.get("ambient_light") is float
	return shaped and state.nodes.values().all(PicketPart.is_saved_part)


# Matches nodes to what was saved by their paths.
func _bind(saved: Dictionary) -> void:
	methods.abort(null)
	agents.clear()
	by_id.clear()
	for part in parts:
		var key := key_of(part.node)
		var matches: bool = key in saved and saved[key].kind == part.kind
		part.restore(saved[key] if matches else {})
		if matches:
			saved.erase(key)
		note_change(part)
	for orphan: Dictionary in saved.values():
		if orphan.id and orphan.kind in PicketPart.KINDS_WITH_IDS:
			core.call("remove_" + orphan.kind, orphan.id)
	core.restore_bodies()
