@tool
@abstract class_name PicketNode2D
extends Node2D
## The base of Picket's nodes that have a place in a 2D scene.

var _part: PicketPart


func _notification(what: int) -> void:
	_part.notify(what)


func _get_configuration_warnings() -> PackedStringArray:
	return _part.warnings()


func _draw() -> void:
	for figure: PicketFigures.Figure in PicketFigures.of(self) if Engine.is_editor_hint() else []:
		draw_polyline(figure.points, Color(figure.color, 1.0))
		for i: int in range(1, figure.points.size() - 1) if figure.filled else []:
			var corners := PackedVector2Array([figure.points[0], figure.points[i], figure.points[i + 1]])
			draw_primitive(corners, [figure.color], [])
