@tool
@icon("../icons/sensor_3d.svg")
class_name PicketSensor3D
extends PicketNode3D
## Eyes, ears or another sense for the agent of the body that it is under.
##
## It replaces the sensors of that sense which the agent's type has. Rotate it to turn the eyes
## apart from the body.

## What it believes of something rose or fell by a level.
signal awareness_changed(link: PicketLink)

## One that is off senses nothing, and its awareness cools down.
@export var enabled := true:
	set(value):
		enabled = value
		_part.changed()
@export_enum("Vision:0", "Hearing:1", "Touch:3", "Damage:4") var sense := 0:
	set(value):
		sense = value
		_part.call(&"redefine")
		notify_property_list_changed()
## Where cones overlap, the highest awareness counts.
@export var cones: Array[PicketCone] = []:
	set(value):
		cones = value
		_part.call(&"watch", cones)
## Multiplies the range of the sounds that it hears.
@export_range(0.0, 4.0, 0.01, "or_greater") var acuity := 1.0:
	set(value):
		acuity = value
		_part.call(&"redefine")
## Above the body's feet.
@export_range(0.0, 3.0, 0.01, "or_greater", "suffix:m") var eye_height := 1.6:
	set(value):
		eye_height = value
		_part.call(&"redefine")
## The time that its awareness takes to fall from high to none.
@export_range(0.0, 30.0, 0.1, "or_greater", "suffix:s") var cooldown := 6.0:
	set(value):
		cooldown = value
		_part.call(&"redefine")
## The time between its looks.
@export_range(0.0, 1.0, 0.01, "or_greater", "suffix:s") var interval := 0.1:
	set(value):
		interval = value
		_part.call(&"redefine")
## Whom it notices.
@export_enum("Other Teams", "Allies", "All") var detects := 0:
	set(value):
		detects = value
		_part.call(&"redefine")


func _init() -> void:
	_part = PicketSensorPart.new(self, false)
	set_notify_local_transform(true)


func _validate_property(property: Dictionary) -> void:
	var needs: Variant = {"cones": Picket.Sense.VISION, "acuity": Picket.Sense.HEARING}
	if needs.get(property.name, sense) != sense:
		property.usage &= ~PROPERTY_USAGE_EDITOR
