extends SceneTree
## 500 guards patrol among pillars and watch for 4 intruders: Picket's stock guard, and then
## NavigationAgent3D with avoidance and a view cone in GDScript. A frame is timed as a whole.
##
## Both sides look ten times a second, and move in every frame.
## The intruders are neutral, so Picket's guards sense them but go on patrolling, as the others do.
## After --, "Node3D" or "CharacterBody3D" runs only those bodies.

const PlainGuard := preload("plain_guard.gd")
const COLUMNS := 25
const ROWS := 20
const SPACING := 5.0
const WARM_UP_FRAMES := 120
const FRAMES := 600

var _level: NavigationRegion3D
var _intruders: Array[Node3D] = []
var _sightings := 0


func _initialize() -> void:
	await process_frame
	_build_level()
	var kinds := OS.get_cmdline_user_args()
	for kind: String in kinds if kinds else PackedStringArray(["Node3D", "CharacterBody3D"]):
		var picket := await _measure(kind, true)
		var plain := await _measure(kind, false)
		print("%s: Picket costs %.2f of what Godot's own nodes do\n" % [kind, picket / plain])
	quit()


func _build_level() -> void:
	_level = NavigationRegion3D.new()
	root.add_child(_level)
	var size := Vector3(COLUMNS + 4, 0.2, ROWS + 4) * SPACING
	_add_box(Vector3(COLUMNS * SPACING, -1.0, ROWS * SPACING) / 2.0, size)
	for x in range(0, COLUMNS, 2):
		for z in range(0, ROWS, 2):
			_add_box(Vector3(x + 0.5, 0.3, z + 0.5) * SPACING, Vector3(2.0, 3.0, 2.0))
	var mesh := NavigationMesh.new()
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	mesh.region_min_size = 8.0
	_level.navigation_mesh = mesh
	_level.bake_navigation_mesh(false)


func _add_box(at: Vector3, size: Vector3) -> void:
	var box := StaticBody3D.new()
	var collider := CollisionShape3D.new()
	collider.shape = BoxShape3D.new()
	collider.shape.size = size
	box.position = at
	box.add_child(collider)
	_level.add_child(box)


func _make_body(kind: String, at: Vector3) -> Node3D:
	var body: Node3D = ClassDB.instantiate(kind)
	body.position = at
	if body is CharacterBody3D:
		var collider := CollisionShape3D.new()
		collider.shape = CapsuleShape3D.new()
		collider.shape.radius = 0.4
		collider.position.y = 1.0
		body.collision_layer = 2
		body.add_child(collider)
	return body


func _add_picket_guard(scene: Node, body: Node3D, points: PackedVector3Array) -> void:
	var route := PicketRoute3D.new()
	route.name = "Route%d" % scene.get_child_count()
	route.curve = Curve3D.new()
	for point in points:
		route.curve.add_point(point)
	scene.add_child(route)
	var agent := PicketAgent3D.new()
	agent.type = "guard"
	agent.route = route
	agent.awareness_changed.connect(func(_link: PicketLink) -> void: _sightings += 1)
	body.add_child(agent)


func _build_crowd(kind: String, use_picket: bool) -> Array[Node3D]:
	var scene := Node.new()
	scene.name = "Crowd"
	var guards: Array[Node3D] = []
	_intruders = []
	for i in 4:
		_intruders.append(_make_body("Node3D", Vector3(22.5 + 25 * i, 0.0, 17.5 + 20 * i)))
		scene.add_child(_intruders[i])
		if use_picket:
			_intruders[i].add_child(PicketAgent3D.new())
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for i in COLUMNS * ROWS:
		var at := Vector3(i % COLUMNS, 0.0, floorf(float(i) / COLUMNS)) * SPACING
		var points := PackedVector3Array()
		for stop in 3:
			var x := clampf(at.x + random.randi_range(-4, 4) * SPACING, 0.0, COLUMNS * SPACING)
			var z := clampf(at.z + random.randi_range(-4, 4) * SPACING, 0.0, ROWS * SPACING)
			points.append(Vector3(x, 0.0, z))
		var body := _make_body(kind, at)
		if use_picket:
			_add_picket_guard(scene, body, points)
		else:
			body.set_script(PlainGuard)
			body.set(&"route", points)
			body.set(&"intruders", _intruders)
		scene.add_child(body)
		guards.append(body)
	if use_picket:
		var world := PicketWorld3D.new()
		scene.add_child(world)
		world.set_relation("npc", "player", Picket.Relation.NEUTRAL)
	root.add_child(scene)
	return guards


func _measure(kind: String, use_picket: bool) -> float:
	_sightings = 0
	var guards := _build_crowd(kind, use_picket)
	for i in WARM_UP_FRAMES:
		await process_frame
	var times: Array[int] = []
	var walked := 0.0
	for i in FRAMES:
		var before := guards[i % guards.size()].position
		var start := Time.get_ticks_usec()
		await process_frame
		times.append(Time.get_ticks_usec() - start)
		walked += before.distance_to(guards[i % guards.size()].position)
	for guard: Node3D in guards if not use_picket else []:
		_sightings += guard.get(&"sightings")
	root.get_node(^"Crowd").free()
	var mean: float = times.reduce(func(sum: int, time: int) -> int: return sum + time) / 1e3 / FRAMES
	times.sort()
	var figures := [mean, times[FRAMES >> 1] / 1e3, walked * 60.0 / FRAMES, _sightings]
	var title := "Picket" if use_picket else "NavigationAgent3D"
	print(title.rpad(18) + "mean %.2f ms, median %.2f ms; %.2f m/s, %d sightings" % figures)
	return mean
