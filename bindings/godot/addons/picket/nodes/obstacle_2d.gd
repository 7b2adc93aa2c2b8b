@tool
@icon("../icons/obstacle_2d.svg")
class_name PicketObstacle2D
extends PicketNode2D
## Something that agents walk round and that casts a shadow, such as a crate. It can move freely.
##
## Leave it out of the baked navmesh. Only a collider blocks sight, so put it under a physics body.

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
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var size := Vector2(32.0, 32.0):
	set(value):
		size = value
		_part.changed()


func _init() -> void:
	_part = PicketShapePart.new(self, true, "obstacle")
	set_notify_transform(true)
