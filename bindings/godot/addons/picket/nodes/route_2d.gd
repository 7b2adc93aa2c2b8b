@tool
@icon("../icons/route_2d.svg")
class_name PicketRoute2D
extends Path2D
## A patrol route: the points of its curve, walked round and round by the shortest paths.
##
## A brain file can use it by the node's name. After changing its curve from a script, call
## [method refresh].

var _part: PicketRoutePart


func _init() -> void:
	_part = PicketRoutePart.new(self, true)
	set_notify_transform(true)


func refresh() -> void:
	_part.changed()


func _notification(what: int) -> void:
	_part.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	return _part.warnings()
