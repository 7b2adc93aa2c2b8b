@tool
class_name PicketFixturePart
extends PicketPart
## A door or a lamp. These are part of the level, so adding, moving or removing one rebuilds it.
## Opening and switching them costs nothing.

## Its place in the core's level, or -1.
var index := -1


func on_entering() -> void:
	if self not in _list():
		_list().append(self)


func destroy() -> void:
	_list().erase(self)
	simulation.level.is_stale = true
	super()


func forget_world() -> void:
	super()
	index = -1


## What the level holds of it.
func describe() -> Dictionary:
	return {name = simulation.key_of(node)}


func _list() -> Array[PicketPart]:
	return simulation.level.doors if kind == "door" else simulation.level.lamps
