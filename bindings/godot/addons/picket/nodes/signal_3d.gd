@tool
@icon("../icons/signal_3d.svg")
class_name PicketSignal3D
extends PicketNode3D
## Something that agents can see or hear: a dropped key, a radio, footsteps.
##
## Under an agent's body it belongs to that agent. Agents are visible without one.

## Whether it can be sensed. [method play] works either way.
@export var enabled := true:
	set(value):
		enabled = value
		_part.changed()
## A signal of hearing is a sound that lasts.
@export_enum("Vision", "Hearing") var sense := 0:
	set(value):
		sense = value
		_part.changed()
		notify_property_list_changed()
## A word by which brains and scripts tell it from others.
@export var tag := "":
	set(value):
		tag = value
		_part.changed()
## Whose it is, if it has no agent. If empty, it is a threat to all.
@export var team := "":
	set(value):
		team = value
		_part.changed()
## How far above the node the eyes look for it.
@export_range(0.0, 3.0, 0.01, "or_greater", "suffix:m") var height := 0.5:
	set(value):
		height = value
		_part.changed()
## How far the sound carries.
@export_range(0.0, 50.0, 0.01, "or_greater", "suffix:m") var sound_range := 10.0:
	set(value):
		sound_range = value
		_part.changed()
## Adds the distance that it moves in this time to the range, which makes footsteps.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:s") var range_per_speed := 0.0:
	set(value):
		range_per_speed = value
		_part.changed()
## Whether the sound has to go round walls.
@export var attenuated := true:
	set(value):
		attenuated = value
		_part.changed()


func _init() -> void:
	_part = PicketSignalPart.new(self, false)


## Makes its sound once.
func play() -> void:
	_part.call(&"play")


func _validate_property(property: Dictionary) -> void:
	var of_sound: bool = property.name in ["sound_range", "range_per_speed", "attenuated"]
	if of_sound and sense == Picket.Sense.VISION:
		property.usage &= ~PROPERTY_USAGE_EDITOR
