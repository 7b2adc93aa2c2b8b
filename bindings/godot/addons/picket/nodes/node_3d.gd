@tool
@abstract class_name PicketNode3D
extends Node3D
## The base of Picket's nodes that have a place in a 3D scene.

var _part: PicketPart


func _notification(what: int) -> void:
	_part.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	return _part.warnings()
