extends SceneTree
## Runs each test_ method of each test_ script, in 3D and in 2D. Arguments after -- pick some by name.


class Errors:
	extends Logger
	var texts: Array[String] = []

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		rationale: String,
		_notify: bool,
		_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		texts.append(code + rationale)


var _errors := Errors.new()
var _passed := 0
var _failed := 0


func _initialize() -> void:
	OS.add_logger(_errors)
	await process_frame
	for file in DirAccess.get_files_at("res://"):
		if file.begins_with("test_") and file.ends_with(".gd"):
			await _run_script(load(file))
	print("%d passed, %d failed" % [_passed, _failed + _errors.texts.size()])
	OS.remove_logger(_errors)
	quit(1 if _failed or _errors.texts or not _passed else 0)


func _run_script(script: GDScript) -> void:
	var wanted := Array(OS.get_cmdline_user_args())
	for method in script.get_script_method_list():
		for is_2d: bool in [false, true] if method.name.begins_with("test_") else []:
			var file := script.resource_path.get_file().get_basename()
			var title := "%s.%s in %s" % [file, method.name, "2D" if is_2d else "3D"]
			if not wanted or wanted.any(func(part: String) -> bool: return part in title):
				await _run_test(script.new(), method.name, is_2d, title)


func _run_test(stage: Stage, method: String, is_2d: bool, title: String) -> void:
	var failures := _errors.texts.duplicate()
	_errors.texts.clear()
	stage.is_2d = is_2d
	stage.errors = _errors.texts
	stage.name = "Stage"
	root.add_child(stage)
	await stage.call(method)
	failures.append_array(stage.failures)
	paused = false
	stage.queue_free()
	await process_frame
	await process_frame
	failures.append_array(_errors.texts.map(func(text: String) -> String: return "unexpected: " + text))
	_errors.texts.clear()
	if failures:
		_failed += 1
		print("FAILED %s\n  %s" % [title, "\n  ".join(failures.slice(0, 5))])
	else:
		_passed += 1
