class_name Stage
extends Node
## What a test builds its scene with. Places and lengths are given in meters, for 3D and 2D alike.

var is_2d := false
var failures: Array[String] = []
## The errors and warnings that have been logged. Any that a test leaves here fail it.
var errors: Array[String] = []
var world: PicketWorld
var region: Variant


func check(holds: bool, what: String) -> void:
	if not holds:
		failures.append(what)


func equal(value: Variant, wanted: Variant, what: String) -> void:
	var same: bool = typeof(value) == typeof(wanted) and value == wanted
	check(same, "%s is %s, not %s" % [what, value, wanted])


func near(node: Variant, x: float, z: float, within: float = 0.3) -> void:
	var at_now := plan(node)
	check(at_now.distance_to(Vector2(x, z)) <= within, "%s is at %s, not (%s, %s)" % [node.name, at_now, x, z])


func expect_error(part: String) -> void:
	var count := errors.size()
	errors.assign(errors.filter(func(text: String) -> bool: return part not in text))
	check(errors.size() < count, "no error says '%s'" % part)


func run(seconds: float) -> void:
	for i in roundi(seconds * 60.0):
		await get_tree().process_frame


## A list that gets the first argument of each emission.
func record(event: Signal) -> Array:
	var heard := []
	event.connect(func(...args: Array) -> void: heard.append(args[0] if args else null))
	return heard


func meters(length: float) -> float:
	return length * Picket.units_per_meter(is_2d)


func at(x: float, z: float, y: float = 0.0) -> Variant:
	return Vector2(meters(x), meters(z)) as Variant if is_2d else Vector3(x, y, z)


func plan(node: Variant) -> Vector2:
	var place: Variant = node.global_position if node is Node else node
	return place / meters(1.0) if is_2d else Vector2(place.x, place.z)


## Turns a node to look that many degrees clockwise from -Z, or from up the screen.
func face(node: Variant, degrees: float) -> void:
	node.rotation = deg_to_rad(degrees - 90.0) as Variant if is_2d else Vector3.DOWN * deg_to_rad(degrees)


## An engine's or Picket's node, by its class without the 3D or 2D.
func make(kind: String, properties: Dictionary = {}, parent: Node = self) -> Variant:
	var made: Variant = null
	var full_name := kind + ("2D" if is_2d else "3D")
	for known in ProjectSettings.get_global_class_list():
		if known["class"] == full_name:
			made = load(known.path).new()
	if not made:
		made = ClassDB.instantiate(full_name)
	made.name = kind
	for key: String in properties:
		made.set(key, properties[key])
	if parent:
		parent.add_child(made, true)
	return made


func add_world(properties: Dictionary = {}) -> void:
	world = make("PicketWorld", properties)


func add_box(area: Rect2, parent: Node = self, bottom: float = 0.0, top: float = 3.0) -> Variant:
	var middle := area.get_center()
	var box: Variant = make("StaticBody", {position = at(middle.x, middle.y, (bottom + top) / 2.0)}, parent)
	var shape: Variant = RectangleShape2D.new() as Resource if is_2d else BoxShape3D.new()
	shape.size = at(area.size.x, area.size.y, top - bottom)
	make("CollisionShape", {shape = shape}, box)
	return box


## A baked region with walls in it.
func add_level(walls: Array[Rect2] = [], floor_area: Rect2 = Rect2(-10, -10, 20, 20)) -> void:
	region = make("NavigationRegion")
	for wall in walls:
		add_box(wall, region)
	if is_2d:
		var outline := PackedVector2Array([Vector2.ZERO, Vector2.RIGHT, Vector2.ONE, Vector2.DOWN])
		var onto := Transform2D(0.0, floor_area.size * meters(1.0), 0.0, floor_area.position * meters(1.0))
		region.navigation_polygon = NavigationPolygon.new()
		region.navigation_polygon.agent_radius = meters(0.5)
		region.navigation_polygon.add_outline(onto * outline)
		region.bake_navigation_polygon(false)
	else:
		add_box(floor_area, region, -1.0, 0.0)
		region.navigation_mesh = NavigationMesh.new()
		region.navigation_mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
		region.bake_navigation_mesh(false)


## Gives the body, whose agent has those properties. A character's origin is at its middle.
func add_body(x: float, z: float, agent: Dictionary = {}, kind: String = "Node", parent: Node = self) -> Variant:
	var body: Variant = make(kind, {name = "Body", position = at(x, z, 0.0 if kind == "Node" else 1.0)}, null)
	face(body, 0.0)
	if kind != "Node":
		var shape: Variant = CircleShape2D.new() as Resource if is_2d else CapsuleShape3D.new()
		shape.radius = meters(0.4)
		make("CollisionShape", {shape = shape}, body)
	if "script" in agent:
		body.set_script(agent.script)
		agent = agent.duplicate()
		agent.erase("script")
	make("PicketAgent", agent, body)
	parent.add_child(body, true)
	return body


## A body with no brain that Picket walks.
func add_walker(x: float, z: float, kind: String = "Node") -> Variant:
	return add_body(x, z, {motion = PicketAgent.Motion.PICKET}, kind)


func add_eyes(body: Node, distance: float = 10.0) -> Variant:
	var cone := PicketCone.new()
	cone.distance = distance
	cone.delay = 0.0
	var eyes: Variant = make("PicketSensor", {name = "Eyes", cooldown = 0.6}, body)
	eyes.cones = Array([cone], TYPE_OBJECT, &"Resource", PicketCone)
	return eyes


func add_route(points: Array[Vector2]) -> Variant:
	var curve: Variant = Curve2D.new() as Resource if is_2d else Curve3D.new()
	for point in points:
		curve.add_point(at(point.x, point.y))
	return make("PicketRoute", {name = "Round", curve = curve})


func agent(body: Node) -> Variant:
	return PicketAgent.of(body)


func sees(body: Node) -> bool:
	return agent(body).get_threat() != null and agent(body).get_threat().awareness == Picket.Awareness.HIGH


## Writes a brain file, or replaces it.
func brain(yaml: String, file: String = "brain.yaml") -> PicketBrain:
	var path := "res://scratch/" + file
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_string("picket: 1\n" + yaml)
	return load(path)
