extends Node
## A body's script, with methods for brains to call.

signal bell_rang(times: int)

var health := 100.0
var steps: Array = []


func note(what: String, times: int = 1, loud: bool = true) -> void:
	steps.append([what, times, loud])


func greet(whom: Node, where: PicketAgent) -> void:
	steps.append([whom, where])


func refuse() -> bool:
	return false


func doubled(number: float) -> float:
	return 2.0 * number


func errand(task: PicketTask) -> bool:
	task.aborted.connect(func() -> void: steps.append("aborted"))
	steps.append("set out")
	var goal: Variant = Vector2(96.0, 0.0) as Variant if is_class("Node2D") else Vector3(3.0, 0.0, 0.0)
	steps.append(await task.run(&"move_to", [goal]))
	steps.append(await task.run(&"refuse"))
	steps.append(await task.until(bell_rang))
	await task.wait(0.5)
	await task.tick()
	steps.append("back")
	return true


func dawdle(task: PicketTask) -> void:
	await get_tree().create_timer(0.3).timeout
	steps.append(task.is_aborted)
	await task.tick()
	steps.append("went on")


func stumble() -> void:
	steps.append(steps[99])


func stumble_later(task: PicketTask) -> void:
	await task.wait(0.1)
	steps.append(steps[99])


func stumble_outside() -> void:
	await get_tree().create_timer(0.1).timeout
	steps.append(steps[99])


func bad_input() -> bool:
	return steps[99]


func vanish(task: PicketTask) -> void:
	queue_free()
	await task.wait(1.0)
	steps.append("still here")


func free_others() -> void:
	for other in get_parent().get_children():
		if other != self and PicketAgent.of(other):
			other.free()


## Has a built-in action's name.
func face() -> void:
	steps.append("face")
