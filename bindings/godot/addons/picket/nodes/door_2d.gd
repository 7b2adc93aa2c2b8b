@tool
@icon("../icons/door_2d.svg")
class_name PicketDoor2D
extends PicketNode2D
## A doorway, along the node's X axis. Closed, it stops paths and light and muffles sound.
##
## Bake the navmesh with the doorway empty. Keep this node still, and move only the door's leaf.

## [param by] is null unless an agent did it.
signal opened(by: PicketAgent)
signal closed(by: PicketAgent)

@export var open := false:
	set(value):
		open = value
		_part.changed()
## A lock stops agents, but not [member open].
@export var locked := false:
	set(value):
		locked = value
		_part.changed()
## The types of agent that open it even while it is locked.
@export var keys := PackedStringArray():
	set(value):
		keys = value
		_part.changed()
## The body that blocks sight and the player. It is hidden and disabled while the door is open.
## Leave it empty to animate the door from the signals.
@export var leaf: Node2D:
	set(value):
		leaf = value
		_part.changed()
@export_range(0.0, 200.0, 0.1, "or_greater", "suffix:px") var width := 64.0:
	set(value):
		width = value
		_part.changed()
## How long an agent takes to open it.
@export_range(0.0, 5.0, 0.01, "or_greater", "suffix:s") var open_time := 0.5:
	set(value):
		open_time = value
		_part.changed()
## It closes itself after this long, once nobody is in it. With 0 it stays open.
@export_range(0.0, 30.0, 0.1, "or_greater", "suffix:s") var closes_after := 0.0:
	set(value):
		closes_after = value
		_part.changed()


func _init() -> void:
	_part = PicketDoorPart.new(self, true)
	set_notify_transform(true)
