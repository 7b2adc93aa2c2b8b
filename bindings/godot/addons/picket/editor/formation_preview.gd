@tool
extends Control
## A formation from above, with forward up, and its slots numbered in the order that they are filled.

const MEMBERS := 8
const BODY_RADIUS := 0.4

var _formation: PicketFormation


func _init(formation: PicketFormation) -> void:
	_formation = formation
	_formation.changed.connect(queue_redraw)
	custom_minimum_size.y = 170.0 * EditorInterface.get_editor_scale()


func _draw() -> void:
	var slots := Transform2D.FLIP_Y * _formation.get_slots(MEMBERS)
	var bounds := Rect2()
	for slot in slots:
		bounds = bounds.expand(slot)
	bounds = bounds.grow(1.0)
	var meter := minf(size.x / bounds.size.x, size.y / bounds.size.y)
	var leader := size / 2.0 - bounds.get_center() * meter
	var radius := maxf(BODY_RADIUS * meter, 7.0)
	draw_rect(Rect2(Vector2.ZERO, size), get_theme_color(&"dark_color_2", &"Editor"))
	var arrow := PackedVector2Array([Vector2(0.0, -1.3), Vector2(1.0, 1.0), Vector2(-1.0, 1.0)])
	var placed := Transform2D(0.0, Vector2.ONE * radius, 0.0, leader) * arrow
	draw_colored_polygon(placed, get_theme_color(&"accent_color", &"Editor"))
	for i in slots.size():
		var at := leader + slots[i] * meter
		draw_circle(at, radius, Color(PicketFigures.COLOR, 1.0), true, -1.0, true)
		var corner := at + Vector2(-radius, radius / 2.0)
		var font := get_theme_default_font()
		var align := HORIZONTAL_ALIGNMENT_CENTER
		draw_string(font, corner, str(i + 1), align, 2.0 * radius, int(radius * 1.4), Color.BLACK)
