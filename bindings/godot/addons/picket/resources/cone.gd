@tool
class_name PicketCone
extends Resource
## A field of view. Its range is in meters, in 2D too.

## The level that it gives.
@export_enum("Low:1", "Medium:2", "High:3") var awareness := 3:
	set(value):
		awareness = value
		emit_changed()
## Its width, seen from above.
@export_range(0.0, 360.0, 0.1, "degrees") var fov := 90.0:
	set(value):
		fov = value
		emit_changed()
@export_range(0.0, 50.0, 0.01, "or_greater", "suffix:m") var distance := 10.0:
	set(value):
		distance = value
		emit_changed()
## Clockwise from the way that the sensor looks. 180 looks behind.
@export_range(-180.0, 180.0, 0.1, "degrees") var offset := 0.0:
	set(value):
		offset = value
		emit_changed()
## How long something must be in full sight to be recognised.
@export_range(0.0, 5.0, 0.01, "or_greater", "suffix:s") var delay := 0.3:
	set(value):
		delay = value
		emit_changed()
@export_range(0.0, 360.0, 0.1, "degrees") var vertical_fov := 180.0:
	set(value):
		vertical_fov = value
		emit_changed()
## 0 sees in the dark, and 1 sees only what is lit.
@export_range(0.0, 1.0) var needs_light := 1.0:
	set(value):
		needs_light = value
		emit_changed()
## 0 sees what stands still, and 1 only what moves.
@export_range(0.0, 1.0) var needs_motion := 0.0:
	set(value):
		needs_motion = value
		emit_changed()
## In the editor, in debug drawing and in the studio.
@export var color := Color(1.0, 0.2, 0.2, 0.25):
	set(value):
		color = value
		emit_changed()
@export var draw := true:
	set(value):
		draw = value
		emit_changed()


## As the core takes it for a running sensor.
func to_record() -> Dictionary:
	var keys := {awareness = awareness, range = distance, color = color.to_rgba32(), draw = draw}
	for key: String in ["fov", "offset", "delay", "vertical_fov", "needs_light", "needs_motion"]:
		keys[key] = get(key)
	return keys


## As an asset file would hold it.
func to_definition() -> Dictionary:
	var words := {awareness = Picket.word(Picket.Awareness, awareness), color = "#" + color.to_html()}
	return to_record().merged(words, true)
