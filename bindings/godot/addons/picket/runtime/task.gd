@tool
class_name PicketTask
extends Object
## One run of a script's method as an action. A method whose first parameter is a [PicketTask] can
## [code]await[/code] its functions.
##
## [codeblock]
## func raise_alarm(task: PicketTask, bell: Vector3) -> bool:
##     if not await task.run(&"move_to", [bell]):
##         return false
##     await task.wait(1.0)
##     return true
## [/codeblock]
## When the brain aborts the action, whatever it awaits here is stopped, and never returns. The
## task is freed once its method can run no more, so do not keep it.

## The action was aborted: by its brain, by a load, or because its agent left the tree.
signal aborted
signal _resumed(value: Variant)

enum Wait { ENGINE, START, CHILD, INNER, TICK, SIGNAL, SIGNALLED }

## The most steps of a sequence in one tick, so that an endless loop cannot hang the game.
const MOST_STEPS := 256

var agent: PicketAgent
var is_aborted := false

var _methods: PicketMethods
var _owner: Node
var _method: Callable
var _args: Array
var _result := Picket.Result.RUNNING
var _wait := Wait.ENGINE
var _child: StringName
var _child_args: Array
var _inner: PicketTask
var _signal_value: Variant
var _is_ticking := false
var _has_returned := false


## Runs an action, built in or of a script, with its arguments in order. Gives whether it succeeded.
func run(action: StringName, args: Array = []) -> Signal:
	_child = action
	_child_args = args
	return _await(Wait.START)


## Waits in the world's time, which stands still while the game or the brain is paused.
func wait(seconds: float) -> Signal:
	return run(&"wait", [seconds])


## Waits for the brain's next tick.
func tick() -> Signal:
	return _await(Wait.TICK)


## Waits for a signal, and goes on at the brain's next tick. Gives the signal's first argument.
func until(event: Signal) -> Signal:
	if not event.is_connected(_on_signal):
		event.connect(_on_signal, CONNECT_ONE_SHOT)
	return _await(Wait.SIGNAL)


func _await(what: Wait) -> Signal:
	_wait = what
	return _resumed


func _on_signal(...args: Array) -> void:
	if _wait == Wait.SIGNAL:
		_signal_value = args[0] if args else null
		_wait = Wait.SIGNALLED


# Awaiting the method here would make a cycle of references that an abort could not break.
func _call() -> void:
	var method: Callable = _method
	var args: Array = _args
	_method = Callable()
	_args = []
	var returned: Variant = method.callv(args)
	if returned is Object and returned.is_class("GDScriptFunctionState"):
		returned.connect(&"completed", _finish.bind(method.get_method()))
	else:
		_finish(returned, method.get_method())


func _finish(returned: Variant, method: String) -> void:
	_has_returned = true
	var failed: bool = returned is bool and not returned
	# After a plain `await`, the method ends outside any tick.
	failed = failed or (not _is_ticking and _methods.errors.take_error_in(method))
	if _result == Picket.Result.RUNNING:
		_result = Picket.Result.FAILURE if failed else Picket.Result.SUCCESS


func _enter_script(how: Callable) -> void:
	var errors := _methods.errors.count
	_wait = Wait.ENGINE
	_is_ticking = true
	how.call()
	_is_ticking = false
	if _methods.errors.count != errors:
		_methods.errors.forget()
		_result = Picket.Result.FAILURE


func _resume(value: Variant) -> void:
	_enter_script(func() -> void: _resumed.emit(value))


func _follow(what: Wait, result: int) -> void:
	_wait = what
	if result == Picket.Result.RUNNING:
		return
	_stop_inner(result)
	_resume(result == Picket.Result.SUCCESS)


# Another script's action runs within this one, and takes its turn at the core's one channel.
func _start_child() -> void:
	_inner = _methods.make_task(_child, agent._part, _child_args)
	if _inner:
		_follow(Wait.INNER, _inner._advance())
	else:
		var args := _child_args.map(PicketMethods.to_core)
		_follow(Wait.CHILD, _methods.core.start_child(_child, args))


func _stop_inner(reason: int) -> void:
	if _inner:
		_inner._stop(reason)
	_inner = null


func _advance() -> Picket.Result:
	if not is_instance_valid(_owner):
		return Picket.Result.FAILURE
	if not _method.is_null():
		_enter_script(_call)
	elif _wait == Wait.TICK:
		_resume(true)
	elif _wait == Wait.SIGNALLED:
		_resume(_signal_value)
	elif _wait == Wait.CHILD:
		_follow(Wait.CHILD, _methods.core.tick_child())
	elif _wait == Wait.INNER:
		_follow(Wait.INNER, _inner._advance())
	for step in MOST_STEPS:
		if _wait != Wait.START or _result != Picket.Result.RUNNING:
			break
		_start_child()
	return _result


func _stop(reason: int) -> void:
	is_aborted = reason == Picket.Result.ABORT or not _has_returned
	_stop_inner(Picket.Result.ABORT)
	if _result == Picket.Result.RUNNING:
		_result = Picket.Result.FAILURE
	_methods.stopped.append(self)
	if is_aborted:
		aborted.emit()


# Whether its method is waiting for one of the engine's signals, and so will run again.
func _may_resume() -> bool:
	return _wait == Wait.ENGINE and not _has_returned and is_instance_valid(_owner)
