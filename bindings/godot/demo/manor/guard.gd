extends CharacterBody3D
## Shows what a guard says. The watchmen's brain also calls `challenge`.

@onready var _speech: Label3D = $Speech
@onready var _silence: Timer = $Silence


## Closes in on an intruder. If the brain aborts it, the last line is never said.
func challenge(task: PicketTask, where: Vector3) -> bool:
	_say("Halt!")
	if not await task.run(&"move_to", [where, 1.5]):
		return false
	await task.wait(0.5)
	_say("State your business.")
	await task.wait(2.0)
	return true


func _on_target_spotted(target: Node) -> void:
	print("%s: I see you, %s" % [name, target.name])
	_say("I see you!")


func _say(line: String) -> void:
	_speech.text = line
	_silence.start()


func _on_silence_timeout() -> void:
	_speech.text = ""
