@tool
@icon("../icons/lamp_2d.svg")
class_name PicketLamp2D
extends PicketNode2D
## A light that makes agents easier to see, where the world's ambient light is low.
##
## It shows and hides its [Light2D] children. Moving it rebuilds the level, so keep it still.

@export var on := true:
	set(value):
		on = value
		_part.changed()
## Its light falls to nothing at this distance.
@export_range(0.0, 500.0, 0.1, "or_greater", "suffix:px") var radius := 192.0:
	set(value):
		radius = value
		_part.changed()
## Its light at its center. 1 is fully lit.
@export_range(0.0, 4.0, 0.01, "or_greater") var intensity := 1.0:
	set(value):
		intensity = value
		_part.changed()


func _init() -> void:
	_part = PicketLampPart.new(self, true)
	set_notify_transform(true)
