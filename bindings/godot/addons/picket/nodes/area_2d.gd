@tool
@icon("../icons/area_2d.svg")
class_name PicketArea2D
extends PicketNode2D
## Ground that agents avoid or cross slowly, such as mud, or smoke that dims their sight.

@export var enabled := true:
	set(value):
		enabled = value
		_part.changed()
## A cylinder's diameter is the size along X.
@export var shape := Picket.Shape.BOX:
	set(value):
		shape = value
		_part.changed()
## The shape is centered on the node.
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var size := Vector2(128.0, 128.0):
	set(value):
		size = value
		_part.changed()
## What a step inside counts as, when a path is planned.
@export_range(1.0, 1000.0, 0.1, "exp") var cost := 1.0:
	set(value):
		cost = value
		_part.changed()
## Multiplies the speed of whoever is inside.
@export_range(0.01, 2.0, 0.01, "or_greater") var speed_scale := 1.0:
	set(value):
		speed_scale = value
		_part.changed()
## The share of visibility that is lost in each meter.
@export_range(0.0, 1.0) var opacity := 0.0:
	set(value):
		opacity = value
		_part.changed()
## What a type's [code]area_costs[/code] call it.
@export var tag := "":
	set(value):
		tag = value
		_part.changed()


func _init() -> void:
	_part = PicketShapePart.new(self, true, "area")
	set_notify_transform(true)
