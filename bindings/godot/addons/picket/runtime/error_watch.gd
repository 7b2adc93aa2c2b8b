@tool
class_name PicketErrorWatch
extends Logger
## Counts errors. GDScript has no exceptions: a method that hits an error just returns, so this is
## the only way to tell that from success.

## Errors logged on the main thread so far.
var count := 0

var _frame := -1
var _functions := PackedStringArray()


## Whether this frame's latest error came from within the method. It says so once.
func take_error_in(method: String) -> bool:
	if _frame != Engine.get_process_frames() or method not in _functions:
		return false
	forget()
	return true


func forget() -> void:
	_functions.clear()


func _log_error(
	_function: String,
	_file: String,
	_line: int,
	_code: String,
	_rationale: String,
	_editor_notify: bool,
	error_type: int,
	backtraces: Array[ScriptBacktrace]
) -> void:
	if error_type == ERROR_TYPE_WARNING or OS.get_thread_caller_id() != OS.get_main_thread_id():
		return
	count += 1
	_frame = Engine.get_process_frames()
	forget()
	for backtrace in backtraces:
		for i in backtrace.get_frame_count():
			_functions.append(backtrace.get_frame_function(i))
