extends Node2D
## Shows what the core draws, in 2D.

const FONT_SIZE := 12

var _drawing := {}


func _init() -> void:
	top_level = true


func display(drawing: Dictionary) -> void:
	_drawing = drawing
	queue_redraw()


func _draw() -> void:
	if not _drawing:
		return
	var triangles: Dictionary = _drawing.triangles
	if triangles.points:
		var item := get_canvas_item()
		RenderingServer.canvas_item_add_triangle_array(item, [], triangles.points, triangles.colors)
	var colors := PackedColorArray()
	for i in range(0, _drawing.lines.colors.size(), 2):
		colors.append(_drawing.lines.colors[i])
	if colors:
		draw_multiline_colors(_drawing.lines.points, colors)
	var labels: Dictionary = _drawing.labels
	for i: int in labels.points.size():
		var at: Vector2 = labels.points[i] + Vector2(FONT_SIZE, -FONT_SIZE)
		draw_string(ThemeDB.fallback_font, at, labels.texts[i], HORIZONTAL_ALIGNMENT_LEFT, -1, FONT_SIZE)
