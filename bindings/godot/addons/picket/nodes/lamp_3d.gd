@tool
@icon("../icons/lamp_3d.svg")
class_name PicketLamp3D
extends PicketNode3D
## A light that makes agents easier to see, where the world's ambient light is low.
##
## It shows and hides its [Light3D] children. Moving it rebuilds the level, so keep it still.

@export var on := true:
	set(value):
		on = value
		_part.changed()
## Its light falls to nothing at this distance.
@export_range(0.0, 20.0, 0.01, "or_greater", "suffix:m") var radius := 6.0:
	set(value):
		radius = value
		_part.changed()
## Its light at its center. 1 is fully lit.
@export_range(0.0, 4.0, 0.01, "or_greater") var intensity := 1.0:
	set(value):
		intensity = value
		_part.changed()


func _init() -> void:
	_part = PicketLampPart.new(self, false)
	set_notify_transform(true)
