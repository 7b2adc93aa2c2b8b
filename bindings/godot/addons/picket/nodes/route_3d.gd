@tool
@icon("../icons/route_3d.svg")
class_name PicketRoute3D
extends Path3D
## A patrol route: the points of its curve, walked round and round by the shortest paths.
##
## A brain file can use it by the node's name.

var _part: PicketRoutePart


func _init() -> void:
	_part = PicketRoutePart.new(self, false)
	set_notify_transform(true)
	curve_changed.connect(_part.changed)


func _notification(what: int) -> void:
	_part.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	return _part.warnings()
