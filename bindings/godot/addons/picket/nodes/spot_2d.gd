@tool
@icon("../icons/spot_2d.svg")
class_name PicketSpot2D
extends PicketNode2D
## A place that one agent at a time can use, such as a bench: a smart object.

## An agent has reserved it, and is on its way.
signal claimed(by: PicketAgent)
signal released(by: PicketAgent)

@export var enabled := true:
	set(value):
		enabled = value
		_part.changed()
## What a brain's [code]use[/code] node asks for.
@export var tag := "":
	set(value):
		tag = value
		_part.changed()
## Whether its user turns the way that the node looks.
@export var sets_facing := true:
	set(value):
		sets_facing = value
		_part.changed()


func _init() -> void:
	_part = PicketSpotPart.new(self, true)
	set_notify_transform(true)


## Who has claimed it, or null.
func get_user() -> PicketAgent:
	return _part.call(&"user")
