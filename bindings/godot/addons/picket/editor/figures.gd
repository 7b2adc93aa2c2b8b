@tool
class_name PicketFigures
extends RefCounted
## What the editor draws for a node, and the handles that can be dragged, for both 3D and 2D.
##
## All is flat and in the node's own space. In 3D, a point (x, y) stands for (x, 0, y).

const COLOR := Color(0.3, 0.9, 0.7, 0.2)
const LAMP_COLOR := Color(1.0, 0.9, 0.4, 0.06)
const DEGREES_PER_SEGMENT := 6.0


class Figure:
	var points: PackedVector2Array
	var color: Color
	## Whether to fill it, as a fan from its first point.
	var filled := true
	## In 3D, the heights of its base and its top.
	var bottom := 0.0
	var top := 0.0

	func _init(outline: PackedVector2Array, tint: Color = COLOR) -> void:
		points = outline
		color = tint


class Handle:
	var object: Object
	var property: StringName
	var position: Vector2
	## Gives the property's value for the point to which the handle is dragged.
	var value_at: Callable

	func _init(of: Object, name: StringName, at: Vector2, value: Callable) -> void:
		object = of
		property = name
		position = at
		value_at = value


static func of(node: Node) -> Array[Figure]:
	var part: PicketPart = PicketPart.of(node)
	var meter := Picket.units_per_meter(part.is_2d)
	var figures: Array[Figure] = []
	match part.kind:
		"sensor":
			for cone in _cones_of(node):
				var middle := _forward(part) + cone.offset
				figures.append(Figure.new(_fan(cone.distance * meter, middle, cone.fov), cone.color))
		"signal":
			var heard: bool = part.node.sense == Picket.Sense.HEARING
			figures.append(Figure.new(_ring(part.node.sound_range if heard else 0.3 * meter)))
			figures[0].filled = not heard
		"lamp":
			figures.append(Figure.new(_ring(part.node.radius), LAMP_COLOR))
		"door":
			figures.append(Figure.new(_box(Vector2(part.node.width, 0.1 * meter))))
			figures[0].top = 0.0 if part.is_2d else part.node.height
		"obstacle", "area":
			figures.append(_shape_of(part))
		"spot":
			figures.append(Figure.new(_ring(0.4 * meter)))
			figures.append(Figure.new(_fan(0.8 * meter, _forward(part), 30.0)))
		"squad":
			figures.append(Figure.new(_fan(0.8 * meter, _forward(part), 30.0)))
			var count: int = part.node.member_count + part.call(&"member_nodes").size()
			for slot: Variant in part.call(&"slots", count):
				figures.append(Figure.new(_ring(0.4 * meter, _flat(slot))))
	return figures


static func handles_of(node: Node) -> Array[Handle]:
	var part: PicketPart = PicketPart.of(node)
	var length := func(point: Vector2) -> float: return snappedf(point.length(), 0.01)
	var handles: Array[Handle] = []
	match part.kind:
		"sensor":
			for cone in _cones_of(node):
				handles.append_array(_handles_of_cone(cone, part))
		"signal":
			if part.node.sense == Picket.Sense.HEARING:
				handles.append(Handle.new(node, &"sound_range", Vector2(part.node.sound_range, 0), length))
		"lamp":
			handles.append(Handle.new(node, &"radius", Vector2(part.node.radius, 0), length))
		"door":
			var width := func(point: Vector2) -> float: return snappedf(2.0 * absf(point.x), 0.01)
			handles.append(Handle.new(node, &"width", Vector2(part.node.width / 2.0, 0), width))
		"obstacle", "area":
			var size: Variant = part.node.size
			var resize := func(point: Vector2) -> Variant:
				var sides := (point.abs() * 2.0).snappedf(0.01).maxf(0.01)
				return sides as Variant if part.is_2d else Vector3(sides.x, size.y, sides.y)
			handles.append(Handle.new(node, &"size", _flat(size) / 2.0, resize))
	return handles


## How far above a 3D node its figures lie: a sensor's are at its body's feet.
static func height_of(node: Node3D) -> float:
	var part: PicketPart = PicketPart.of(node)
	var agent: PicketAgent = part.find_agent() if part.kind == "sensor" else null
	if not agent or agent.get_parent() is not Node3D:
		return 0.0
	var body: Node3D = agent.get_parent()
	return body.global_position.y - PicketAgentPart.feet_of(body) - node.global_position.y


static func _handles_of_cone(cone: PicketCone, part: PicketPart) -> Array[Handle]:
	var meter := Picket.units_per_meter(part.is_2d)
	var tip := Vector2.from_angle(deg_to_rad(_forward(part) + cone.offset)) * cone.distance * meter
	var edge := tip.rotated(deg_to_rad(cone.fov / 2.0))
	var distance := func(point: Vector2) -> float: return snappedf(point.length() / meter, 0.01)
	var fov := func(point: Vector2) -> float: return roundf(2.0 * absf(rad_to_deg(tip.angle_to(point))))
	return [Handle.new(cone, &"distance", tip, distance), Handle.new(cone, &"fov", edge, fov)]


static func _cones_of(sensor: Variant) -> Array[PicketCone]:
	var cones: Array[PicketCone] = []
	for cone: PicketCone in sensor.cones if sensor.sense == Picket.Sense.VISION else []:
		if cone and cone.draw:
			cones.append(cone)
	return cones


static func _shape_of(part: PicketPart) -> Figure:
	var size: Variant = part.node.size
	var is_box: bool = part.node.shape == Picket.Shape.BOX
	var figure := Figure.new(_box(_flat(size)) if is_box else _ring(size.x / 2.0))
	if not part.is_2d:
		figure.top = size.y / 2.0
		figure.bottom = -figure.top
	return figure


static func _flat(point: Variant) -> Vector2:
	return point if point is Vector2 else Vector2(point.x, point.z)


static func _forward(part: PicketPart) -> float:
	return 0.0 if part.is_2d else -90.0


static func _arc(radius: float, from: float, degrees: float) -> PackedVector2Array:
	var points := PackedVector2Array()
	var segments := maxi(1, ceili(degrees / DEGREES_PER_SEGMENT))
	for i in segments + 1:
		points.append(Vector2.from_angle(deg_to_rad(from + degrees * i / segments)) * radius)
	return points


static func _ring(radius: float, center: Vector2 = Vector2.ZERO) -> PackedVector2Array:
	return Transform2D(0.0, center) * _arc(radius, 0.0, 360.0)


static func _fan(radius: float, middle: float, degrees: float) -> PackedVector2Array:
	var apex := PackedVector2Array([Vector2.ZERO])
	return apex + _arc(radius, middle - degrees / 2.0, degrees) + apex


static func _box(size: Vector2) -> PackedVector2Array:
	var half := size / 2.0
	return [-half, Vector2(half.x, -half.y), half, Vector2(-half.x, half.y), -half]
