@tool
@abstract class_name PicketWorld
extends Node
## Runs Picket for a scene. Add a [PicketWorld3D] or a [PicketWorld2D].
##
## Picket's other nodes find it by themselves, wherever they are in the tree. It steps once in each
## physics frame, after the game's own scripts.

## The brains have been compiled: at the start, for a new kind of agent, or after a file was saved.
## With errors, the brains that ran before go on.
signal brains_compiled(errors: PackedStringArray)
## Every event of the library, as the C API describes it, after the nodes' own signals.
signal event_raised(event: Dictionary)

const GROUP := &"_picket_worlds"
## Seconds between looks at the brain files, while a debug build runs.
const RELOAD_INTERVAL := 0.5
## The most bodies that one ray passes through.
const MOST_SKIPPED_BODIES := 16
const RAY_FOR_SHOT := 2  # and those after it, such as cover

## Brain files that every agent can use. An agent can also bring its own.
@export var brains: Array[PicketBrain] = []:
	set(value):
		brains = value
		if _simulation:
			_simulation.definitions.is_stale = true
## Scripts whose methods the brains use, for bodies that are not in the scene at the start.
@export var scripts: Array[Script] = []
## The light where no lamp reaches. Below 1, agents see badly in the dark.
@export_range(0.0, 1.0) var ambient_light := 1.0:
	set(value):
		ambient_light = value
		if _simulation:
			_simulation.core.set_ambient_light(value)
## Seeds the agents' random choices.
@export var random_seed := 1
## The physics layers that block sight. Agents' bodies never do.
@export_flags_3d_physics var sight_mask := 1
## The physics layers that stop a shot, and so give cover.
@export_flags_3d_physics var cover_mask := 1
## Regions and links on these layers make the level.
@export_flags_3d_navigation var navigation_layers := 1
## Whether agents emit [signal PicketAgent.action_started] and [signal PicketAgent.action_ended].
@export var action_signals := false:
	set(value):
		action_signals = value
		if _simulation:
			_simulation.core.report_actions(value)

@export_group("Debug")
## What is drawn over the running game.
@export_flags(
	"Navmesh:1",
	"Lamps:2",
	"Cones:4",
	"Doors:16",
	"Sounds:64",
	"Paths:128",
	"Slots:256",
	"Duties:512",
	"Links:1024",
	"Agents:2048"
)
var debug_draw := 0
## If set, a debug build records to this file, which [code]picket studio[/code] can follow live.
@export var record_to := ""

var _is_2d := false
var _simulation: PicketSimulation
var _view: Node
var _polled_at := 0.0
var _warned := PackedStringArray()
var _editor_problems := PackedStringArray()


## The world that a node belongs to, or null. Of several, it is the nearest in the tree.
static func find(node: Node, is_2d: bool) -> PicketWorld:
	var best: PicketWorld = null
	var best_depth := -1
	for member in node.get_tree().get_nodes_in_group(GROUP):
		var world := member as PicketWorld
		if not world or world._is_2d != is_2d or world._space_of(world) != world._space_of(node):
			continue
		var parent := world.get_parent()
		var depth := parent.get_path().get_name_count() if parent.is_ancestor_of(node) else 0
		if depth > best_depth:
			best = world
			best_depth = depth
	return best


## Seconds for which the world has run.
func get_time() -> float:
	return _open().core.get_time()


## Teams are hostile to one another until this says otherwise. It holds both ways.
func set_relation(team: String, other: String, relation: Picket.Relation) -> void:
	_open().core.set_relation(team, other, relation)


## Sets a key of a board whose scope is the world, such as [code]"base.alarm"[/code].
func set_value(key: String, value: Variant) -> void:
	_open().flush()
	_simulation.core.set_value(0, key, PicketMethods.to_core(value))


## Null if the value is absent. An agent comes as its body.
func get_value(key: String) -> Variant:
	_open().flush()
	var value: Variant = _simulation.core.get_value(0, key)[0]
	return _simulation.body_of(value) if value is int else value


## All that the agents know and are doing, where their bodies are, and the state of doors and lamps.
## Not from a method that a brain is running.
func save_state() -> PackedByteArray:
	return _open().save() if _is_idle("save_state") else PackedByteArray()


## Loads what [method save_state] gave. Nodes are matched by their paths, so first add those that
## the game had spawned. On failure nothing changes. Not from a method that a brain is running.
func load_state(bytes: PackedByteArray) -> Error:
	return _open().restore(bytes) if _is_idle("load_state") else ERR_BUSY


## Records every step to a file, until [method stop_recording] or the world's end.
func start_recording(path: String) -> Error:
	return _open().start_recording(path) if _is_idle("start_recording") else ERR_BUSY


func stop_recording() -> void:
	if _is_idle("stop_recording"):
		_simulation.stop_recording()


## Reads the brain files again before the next step. A debug build does so whenever one is saved.
func reload_brains() -> void:
	_open().definitions.forget_files()
	_simulation.retry()
	for agent: PicketAgentPart in _simulation.agents.values():
		agent.changed()


func _init() -> void:
	process_physics_priority = 100


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			add_to_group(GROUP)
			if not Engine.is_editor_hint():
				_start()
		NOTIFICATION_READY:
			set_physics_process(true)
			if record_to and OS.is_debug_build() and not Engine.is_editor_hint():
				start_recording.call_deferred(record_to)
		NOTIFICATION_PHYSICS_PROCESS:
			if not Engine.is_editor_hint():
				_step(get_physics_process_delta_time())
		NOTIFICATION_EXIT_TREE:
			if not Engine.is_editor_hint():
				_follow_scene(false)
		NOTIFICATION_PREDELETE:
			if _simulation:
				_close()


func _validate_property(property: Dictionary) -> void:
	if _is_2d and property.hint == PROPERTY_HINT_LAYERS_3D_PHYSICS:
		property.hint = PROPERTY_HINT_LAYERS_2D_PHYSICS
	if _is_2d and property.hint == PROPERTY_HINT_LAYERS_3D_NAVIGATION:
		property.hint = PROPERTY_HINT_LAYERS_2D_NAVIGATION


func _get_configuration_warnings() -> PackedStringArray:
	var found := _editor_problems.duplicate()
	var regions := _find_navigation("NavigationRegion")
	if not regions:
		found.append("The scene has no navigation region, so agents walk in straight lines.")
	for region in regions:
		var described := PicketGeometry.describe_region(region)
		if not described or not described[1]:
			found.append("The navigation region %s has not been baked." % region.name)
	return found


## The engine's world that a node is in.
@abstract func _space_of(node: Node) -> Resource


## The first collider on a ray, as the physics engine gives it.
@abstract func _cast(from: Variant, to: Variant, mask: int) -> Dictionary


## The editor calls this now and then. It compiles the scene's brains as the game would.
func _check_brains() -> void:
	var trial := PicketSimulation.new(self, _is_2d)
	var parts := _nearest_parts()
	trial.define(parts)
	_editor_problems = trial.definitions.errors + trial.definitions.warnings
	for part: PicketPart in parts if not trial.definitions.errors else []:
		var type: String = part.node.type if part is PicketAgentPart else ""
		if type and type not in trial.definitions.in_files("types"):
			_editor_problems.append("%s: no brain defines the type '%s'." % [part.node.name, type])
	trial.close()
	update_configuration_warnings()


func _open() -> PicketSimulation:
	if not _simulation:
		_simulation = PicketSimulation.new(self, _is_2d)
		_simulation.core.set_ambient_light(ambient_light)
		_simulation.core.report_actions(action_signals)
		_simulation.definitions.is_stale = true
		OS.add_logger(_simulation.methods.errors)
	return _simulation


func _close() -> void:
	var parts := _simulation.parts.keys()
	OS.remove_logger(_simulation.methods.errors)
	_simulation.close()
	for part: PicketPart in parts:
		part.join_later()


func _start() -> void:
	_open().level.is_stale = true
	_follow_scene(true)
	for part: PicketPart in _nearest_parts():
		if part.simulation != _simulation:
			part.join(self)


func _nearest_parts() -> Array:
	var parts := PicketPart.all_in(get_tree())
	return parts.filter(func(part: PicketPart) -> bool: return find(part.node, part.is_2d) == self)


func _follow_scene(follow: bool) -> void:
	var server: Object = NavigationServer2D as Object if _is_2d else NavigationServer3D
	var method := &"connect" if follow else &"disconnect"
	server.call(method, &"map_changed", _on_map_changed)
	get_tree().call(method, &"node_added", _on_node_moved)
	get_tree().call(method, &"node_removed", _on_node_moved)


func _on_map_changed(map: RID) -> void:
	if map == _space_of(self).get(&"navigation_map"):
		_simulation.level.is_stale = true


func _on_node_moved(node: Node) -> void:
	if node.get_class().begins_with("Navigation") and &"navigation_layers" in node:
		_simulation.level.is_stale = _simulation.level.is_stale or &"enabled" in node


func _find_navigation(kind: String) -> Array[Node]:
	var root := get_tree().edited_scene_root if Engine.is_editor_hint() else get_viewport()
	var all := root.find_children("*", kind + ("2D" if _is_2d else "3D"), true, false)
	if root.is_class(kind + ("2D" if _is_2d else "3D")):
		all.append(root)
	return all.filter(
		func(node: Node) -> bool:
			var wanted: int = node.get(&"navigation_layers") & navigation_layers
			return wanted != 0 and node.is_inside_tree() and _space_of(node) == _space_of(self)
	)


func _step(delta: float) -> void:
	_polled_at += delta
	if _polled_at >= RELOAD_INTERVAL and OS.is_debug_build():
		_polled_at = 0.0
		if _simulation.definitions.files_changed():
			reload_brains()
	for event: Dictionary in _simulation.step(delta):
		PicketEvents.dispatch(_simulation, event)
		event_raised.emit(event)
	if debug_draw and not _view:
		var script := "../runtime/debug_view_%s.gd" % ("2d" if _is_2d else "3d")
		var folder: String = (PicketWorld as Script).resource_path.get_base_dir()
		_view = load(folder.path_join(script)).new()
		add_child(_view, false, INTERNAL_MODE_BACK)
	if _view:
		_view.set(&"visible", debug_draw != 0)
	if debug_draw:
		_view.call(&"display", _simulation.core.draw(debug_draw))


func _is_idle(method: String) -> bool:
	if _open().is_busy:
		push_error("%s() cannot run during Picket's step. Use call_deferred()." % method)
	return not _simulation.is_busy


func _report_compile(errors: PackedStringArray, warnings: PackedStringArray) -> void:
	for error in errors:
		push_error(error)
	for warning in warnings:
		if warning not in _warned:
			push_warning(warning)
	_warned = warnings
	brains_compiled.emit(errors)


# A ray that starts inside a shape ignores it, so a body is skipped by going on from just inside it.
func _is_clear(from: Variant, to: Variant, purpose: int) -> bool:
	var mask := cover_mask if purpose >= RAY_FOR_SHOT else sight_mask
	var nudge := 0.01 * Picket.units_per_meter(_is_2d)
	for i in MOST_SKIPPED_BODIES:
		var hit := _cast(from, to, mask)
		if not hit or hit.position.distance_to(to) <= nudge:
			return true
		if not _simulation.is_seen_through(hit.collider_id, to):
			return false
		from = hit.position.move_toward(to, nudge)
	return false
