@tool
class_name PicketDefinitions
extends RefCounted
## One world's assets: its brain files, with the definitions that nodes make laid over them.

## The made-up file that includes all the others, so that each is read once.
const ROOT := "scene"
const STOCK_GUARD := "stock:guard"

## Whether [method compile] has something new to do.
var is_stale := false
## What the latest [method compile] found, each with its file and line.
var errors := PackedStringArray()
var warnings := PackedStringArray()
var compile_count := 0

var _core: PicketCore
var _paths: Array[String] = []
var _outline := {}
var _files: Dictionary[String, String] = {}  # the checksum of each that was read
var _made := {types = {}, sensors = {}, routes = {}, formations = {}, spots = {}}
var _compiled := _made.duplicate(true)


func _init(core: PicketCore) -> void:
	_core = core


func add_file(path: String) -> void:
	if path and path not in _paths:
		_paths.insert(0 if path == STOCK_GUARD else _paths.size(), path)
		forget_files()


func has_stock_guard() -> bool:
	return STOCK_GUARD in _paths


func read_file(path: String) -> Variant:
	if path == ROOT:
		return JSON.stringify({picket = 1, include = _paths}).to_utf8_buffer()
	path = path.simplify_path()
	_files[path] = _checksum(path)
	return FileAccess.get_file_as_bytes(path) if _files[path] else null


## Whether a file has been edited. Times of modification count whole seconds, and would miss some.
func files_changed() -> bool:
	return _files.keys().any(func(path: String) -> bool: return _checksum(path) != _files[path])


func forget_files() -> void:
	_outline = {}
	is_stale = true


## What the files define in a section, by name.
func in_files(section: String) -> Dictionary:
	if not _outline:
		_outline = _core.outline_files([ROOT])
	return _outline[section]


## The names that expressions already use.
func taken_names() -> Array:
	var names := in_files("boards").keys() + in_files("points").keys() + in_files("routes").keys()
	return names + _made.routes.keys()


## The sensors that a type of the files has or inherits, each with its sense.
func sensors_of(type: String) -> Dictionary[String, String]:
	var types := in_files("types")
	for depth in types.size():
		if type not in types or types[type].sensors is Array:
			break
		type = str(types[type].base)
	var senses: Dictionary[String, String] = {}
	if type in types and types[type].sensors is Array:
		for sensor: Variant in types[type].sensors:
			var sense: Variant = in_files("sensors").get(sensor, {}).get("sense")
			senses[str(sensor)] = str(sense).to_lower() if sense else "vision"
	return senses


## Defines or replaces a name.
func put(section: String, name: String, definition: Variant) -> void:
	if _made[section].get(name) != definition:
		_made[section][name] = definition
		is_stale = true


## Defines something that equal nodes share, and gives its name. A sensor has the name wanted if
## that is free, so that brains can use it. Other names depend only on the content, and so mean the
## same in every save.
func share(section: String, wanted: String, definition: Dictionary) -> String:
	var name := wanted
	var is_taken: bool = _made[section].get(name, definition) != definition
	if section != "sensors" or is_taken or name in in_files(section):
		name = "%s_%08x" % [wanted, var_to_str(definition).hash()]
	put(section, name, definition)
	return name


func is_compiled(section: String, name: String) -> bool:
	return name in _compiled[section] or (name in in_files(section) and not errors)


## What a save needs, since it names types that may have been made by nodes as they were then.
func for_save() -> Dictionary:
	return {types = _compiled.types, sensors = _compiled.sensors, formations = _compiled.formations}


func adopt(saved: Dictionary) -> void:
	for section: String in for_save():
		for name: String in saved.get(section, {}):
			if name not in _made[section]:
				put(section, name, saved[section][name])


## On failure the world keeps what it had, and what nodes have defined since is dropped.
func compile() -> bool:
	is_stale = false
	compile_count += 1
	var sections := _made.duplicate()
	sections.spots = _made.spots.values()
	var found: Dictionary = _core.set_assets([ROOT], sections)
	errors = found.errors
	warnings = found.warnings
	if errors:
		_made = _compiled.duplicate(true)
	else:
		_compiled = _made.duplicate(true)
	return errors.is_empty()


func _checksum(path: String) -> String:
	return FileAccess.get_md5(path) if FileAccess.file_exists(path) else ""
