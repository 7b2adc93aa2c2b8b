extends CharacterBody2D
## A guard whose brain is a set of actions, made in the inspector from these methods.

## From 0 to 1. It rises while he is up, and falls while he rests.
var tiredness := 0.0


func rest(task: PicketTask) -> void:
	while tiredness > 0.0:
		await task.wait(0.1)
		tiredness -= 0.04


func _physics_process(delta: float) -> void:
	tiredness = minf(tiredness + delta / 30.0, 1.0)


func _on_target_spotted(target: Node) -> void:
	print("%s: I see you, %s" % [name, target.name])
