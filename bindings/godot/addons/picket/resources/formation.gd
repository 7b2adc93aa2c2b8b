@tool
class_name PicketFormation
extends Resource
## Where a squad's members stand. Its lengths are in meters, in 2D too.

enum Shape { LINE, CIRCLE, WEDGE, COLUMN, ECHELON_LEFT, ECHELON_RIGHT, SLOTS }

## The properties that each shape uses.
const KEYS: Dictionary[Shape, Array] = {
	Shape.LINE: ["per_row", "row_spacing", "column_spacing"],
	Shape.CIRCLE: ["per_ring", "radius", "ring_spacing", "angle"],
	Shape.WEDGE: ["row_spacing", "column_spacing"],
	Shape.COLUMN: ["row_spacing"],
	Shape.ECHELON_LEFT: ["row_spacing", "column_spacing"],
	Shape.ECHELON_RIGHT: ["row_spacing", "column_spacing"],
	Shape.SLOTS: ["slots"],
}

@export var shape := Shape.LINE:
	set(value):
		shape = value
		emit_changed()
		notify_property_list_changed()
@export_range(1, 16, 1, "or_greater") var per_row := 3:
	set(value):
		per_row = value
		emit_changed()
@export_range(0.1, 10.0, 0.01, "or_greater", "suffix:m") var row_spacing := 2.0:
	set(value):
		row_spacing = value
		emit_changed()
@export_range(0.1, 10.0, 0.01, "or_greater", "suffix:m") var column_spacing := 2.0:
	set(value):
		column_spacing = value
		emit_changed()
@export_range(1, 16, 1, "or_greater") var per_ring := 5:
	set(value):
		per_ring = value
		emit_changed()
## Of the first ring.
@export_range(0.1, 10.0, 0.01, "or_greater", "suffix:m") var radius := 2.5:
	set(value):
		radius = value
		emit_changed()
@export_range(0.1, 10.0, 0.01, "or_greater", "suffix:m") var ring_spacing := 2.5:
	set(value):
		ring_spacing = value
		emit_changed()
## Where the first ring starts, clockwise from forward.
@export_range(-180.0, 180.0, 0.1, "degrees") var angle := 0.0:
	set(value):
		angle = value
		emit_changed()
## Each is (right, forward). Further members file behind them.
@export var slots := PackedVector2Array([Vector2(0.0, -2.0)]):
	set(value):
		slots = value
		emit_changed()
## Moves the whole formation by (right, forward).
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var offset := Vector2.ZERO:
	set(value):
		offset = value
		emit_changed()
@export var turn_with_leader := true:
	set(value):
		turn_with_leader = value
		emit_changed()


## Where that many members stand on open ground, each as (right, forward) from the leader.
func get_slots(count: int) -> PackedVector2Array:
	var core := PicketCore.new()
	core.open(false, 1.0, 1, [])
	var errors: PackedStringArray = core.set_assets([], {formations = {it = to_definition()}}).errors
	return PackedVector2Array() if errors else core.get_slots("it", count)


## As an asset file would hold it.
func to_definition() -> Dictionary:
	var keys := {shape = Picket.word(Shape, shape), offset = [offset.x, offset.y]}
	keys.turn_with_leader = turn_with_leader
	for key: String in KEYS[shape]:
		keys[key] = get(key)
	if shape == Shape.SLOTS:
		keys.slots = Array(slots).map(func(slot: Vector2) -> Array: return [slot.x, slot.y])
	return keys


func _validate_property(property: Dictionary) -> void:
	var of_a_shape := KEYS.values().any(func(keys: Array) -> bool: return property.name in keys)
	if of_a_shape and property.name not in KEYS[shape]:
		property.usage &= ~PROPERTY_USAGE_EDITOR
