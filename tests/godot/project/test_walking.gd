extends Stage
## Levels, bodies, routes, doors, obstacles and areas.

## Across the level at z = 0, with a gap from x = -1.5 to 1.5.
const WALLS_WITH_GAP: Array[Rect2] = [Rect2(-10, -0.25, 8.5, 0.5), Rect2(1.5, -0.25, 8.5, 0.5)]


func test_bodies_walk_round_a_wall() -> void:
	add_world()
	add_level([Rect2(-4, -0.25, 8, 0.5)])
	var plain: Variant = add_walker(-1, 3)
	var character: Variant = add_walker(1, 3, "CharacterBody")
	agent(plain).move_to(at(-1, -3))
	agent(character).move_to(at(1, -3))
	await run(1.0)
	check(plan(plain).x < -2.0 and plan(character).x > 2.0, "each heads for its end of the wall")
	check(character.velocity.length() > meters(2.5), "the character body has the velocity")
	check(not agent(plain).is_navigation_finished(), "it is under way")
	await run(4.0)
	near(plain, -1, -3)
	near(character, 1, -3)
	check(agent(plain).is_navigation_finished(), "it has arrived")
	if not is_2d:
		check(absf(plain.position.y) < 0.01, "a plain body stands on the floor, not on Godot's navmesh")
		check(character.is_on_floor(), "the character body is on the floor")


func test_a_body_faces_the_way_it_walks_and_keeps_its_scale() -> void:
	add_world()
	var body: Variant = add_walker(0, 0)
	body.scale *= 2.0
	agent(body).max_speed = meters(1.0)
	agent(body).move_to(at(-9, 0))
	await run(2.0)
	near(body, -2, 0, 0.1)
	check(absf(wrapf(Picket.facing_of(body) + 90.0, -180.0, 180.0)) < 0.1, "it looks along -X")
	var rotation: float = body.rotation if is_2d else body.rotation.y
	check(absf(angle_difference(agent(body).get_facing(), rotation)) < 0.01, "get_facing agrees")
	check(absf(body.scale.x - 2.0) < 0.001, "its scale is kept")
	body.position = at(5, 5)
	agent(body).stop_moving()
	await run(0.5)
	near(body, 5, 5)


func test_a_collider_stops_a_character_body() -> void:
	add_world()
	add_level()
	add_box(Rect2(-10, -0.25, 20, 0.5))
	var body: Variant = add_walker(0, 3, "CharacterBody")
	var stuck := record(agent(body).stuck)
	agent(body).move_to(at(0, -3))
	await run(6.0)
	check(plan(body).y > 0.6, "it stays on its side")
	check(not stuck.is_empty(), "it says that it is stuck")


func test_a_slow_character_gets_over_a_kerb() -> void:
	add_world()
	add_level()
	if not is_2d:
		add_box(Rect2(-10, -10, 20, 10), region, 0.0, 0.25)
		region.bake_navigation_mesh(false)
	var body: Variant = add_walker(0, 2, "CharacterBody")
	agent(body).max_speed = meters(1.0)
	agent(body).move_to(at(0, -2, 0.25))
	await run(5.0)
	near(body, 0, -2)


func test_a_script_can_apply_the_velocity() -> void:
	add_world()
	var body: Variant = add_body(0, 0)
	agent(body).move_to(at(3, 0))
	await run(0.5)
	near(body, 0, 0, 0.0)
	for i in 120:
		body.position += agent(body).get_desired_velocity() / 60.0
		await get_tree().process_frame
	near(body, 3, 0)


func test_a_guard_walks_its_route_and_follows_edits() -> void:
	add_level()
	var route: Variant = add_route([Vector2(0, 0), Vector2(4, 0)])
	var guard: Variant = add_body(0, 0, {type = "guard", route = route})
	add_world()
	var furthest := Vector2.ZERO
	for i in 20:
		await run(0.5)
		furthest = furthest.max(plan(guard))
	check(furthest.distance_to(Vector2(4, 0)) < 0.4, "it got as far as %s" % furthest)
	route.position = at(0, 6)
	await run(12.0)
	check(absf(plan(guard).y - 6.0) < 0.4, "it walks the moved route")


func test_a_character_climbs_to_an_upper_storey_of_csg() -> void:
	if is_2d:
		check(PicketAgentPart.feet_of(add_walker(0, 0, "CharacterBody")) == 0.0, "2D has one storey")
		return
	add_world()
	add_level()
	make("CSGBox", {size = Vector3(6, 0.2, 6), position = Vector3(-3, 2.9, 0), use_collision = true}, region)
	var ramp := PackedVector2Array([Vector2(0, 0), Vector2(0, 3), Vector2(7, 0)])
	make("CSGPolygon", {polygon = ramp, depth = 4.0, position = Vector3(0, 0, 2), use_collision = true}, region)
	await run(0.1)
	region.bake_navigation_mesh(false)
	errors.clear()  # Godot advises against baking CSG in a running game
	var body: Variant = add_walker(-3, 0, "CharacterBody")
	for height: float in [3.0, 0.0]:
		agent(body).move_to(Vector3(-3, height, 0))
		await run(11.0)
		check(body.position.distance_to(Vector3(-3, height + 1.0, 0)) < 0.3, "it is at %s" % body.position)


func test_a_link_joins_two_regions() -> void:
	add_world()
	add_level([], Rect2(-10, -3, 8, 6))
	add_level([], Rect2(2, -3, 8, 6))
	var link: Variant = make("NavigationLink", {start_position = at(-3, 0), end_position = at(3, 0), enabled = false})
	for kind: String in ["Node", "CharacterBody"]:
		var body: Variant = add_walker(-6, 0, kind)
		var taken := record(agent(body).link_entered)
		link.enabled = false
		await run(0.2)
		agent(body).move_to(at(6, 0))
		await run(3.0)
		check(plan(body).x < -2.0, "a disabled link is not taken")
		link.enabled = true
		await run(0.2)
		agent(body).move_to(at(6, 0))
		await run(5.0)
		near(body, 6, 0)
		equal(taken, [link], "the links taken")
		body.free()


func test_regions_that_nearly_touch_are_joined_and_can_leave() -> void:
	add_world()
	for left: float in [-4.0, 0.01]:
		region = make("NavigationRegion")
		var mesh: Variant = NavigationPolygon.new() as Resource if is_2d else NavigationMesh.new()
		mesh.vertices = [at(left, -2), at(left + 4, -2), at(left + 4, 2), at(left, 2)]
		mesh.add_polygon([0, 1, 2, 3])
		region.set(&"navigation_polygon" if is_2d else &"navigation_mesh", mesh)
	var body: Variant = add_walker(-3, 0)
	agent(body).move_to(at(3, 0))
	await run(3.0)
	near(body, 3, 0)
	region.free()
	await run(0.5)
	check(plan(body).x <= 0.01, "it is moved to the floor that is left")


func test_doors_stop_paths_and_are_opened_by_agents() -> void:
	add_world()
	add_level(WALLS_WITH_GAP)
	var leaf: Variant = add_box(Rect2(-1.5, -0.1, 3, 0.2))
	var door: Variant = make("PicketDoor", {width = meters(3.0), leaf = leaf, locked = true, closes_after = 1.5})
	var opened := record(door.opened)
	var closed := record(door.closed)
	var body: Variant = add_walker(0, 3, "CharacterBody")
	agent(body).opens_doors = true
	agent(body).move_to(at(0, -3))
	await run(3.0)
	check(plan(body).y > 0.0 and not door.open, "a locked door stops it")
	door.locked = false
	agent(body).move_to(at(0, -3))
	await run(1.2)
	check(door.open and not leaf.visible, "it has opened the door")
	await run(4.0)
	near(body, 0, -3)
	check(not door.open and leaf.visible, "the door has closed itself")
	door.open = true
	await run(0.1)
	equal(opened, [agent(body), null], "those who opened it")
	equal(closed.size(), 1, "the closings")


func test_a_key_opens_a_locked_door_and_a_door_can_leave() -> void:
	add_world()
	world.brains = [brain("types: {warden: {opens_doors: true}, cook: {}}")]
	add_level(WALLS_WITH_GAP)
	var door: Variant = make("PicketDoor", {width = meters(3.0), locked = true, keys = ["warden"], closes_after = 0.1})
	var warden: Variant = add_body(0, 2, {type = "warden", radius = meters(0.3)})
	agent(warden).move_to(at(3, -3))
	await run(4.0)
	near(warden, 3, -3)
	var cook: Variant = add_body(0, 3, {type = "cook"})
	agent(cook).move_to(at(0, -3))
	await run(3.0)
	check(plan(cook).y > 0.0, "the cook has no key")
	door.free()
	agent(cook).move_to(at(0, -3))
	await run(3.0)
	near(cook, 0, -3)


func test_an_obstacle_blocks_until_it_moves_or_is_switched_off() -> void:
	add_world()
	add_level(WALLS_WITH_GAP)
	var crate: Variant = make("PicketObstacle", {size = at(3, 1, 1), position = at(0, 0, 0.5)})
	var body: Variant = add_walker(0, 3)
	var changes: Array[Callable] = [
		func() -> void: crate.position = at(6, 6, 0.5),
		func() -> void: crate.enabled = false,
		func() -> void: crate.size = at(0.2, 0.2, 1),
		func() -> void: crate.free(),
	]
	for change in changes:
		crate.position = at(0, 0, 0.5)
		crate.enabled = true
		crate.size = at(3, 1, 1)
		body.position = at(0, 3)
		agent(body).move_to(at(0, -3))
		await run(2.0)
		check(plan(body).y > 0.5, "the crate is in the way")
		change.call()
		agent(body).move_to(at(0, -3))
		await run(3.0)
		near(body, 0, -3)


func test_an_obstacle_follows_a_rigid_body() -> void:
	add_world()
	add_level(WALLS_WITH_GAP)
	var crate: Variant = make("RigidBody", {position = at(0, 0, 0.5), gravity_scale = 0.0})
	make("PicketObstacle", {size = at(3, 1, 1)}, crate)
	var body: Variant = add_walker(0, 3)
	agent(body).move_to(at(0, -3))
	await run(2.0)
	check(plan(body).y > 0.5, "the crate is in the way")
	crate.linear_velocity = at(6, 0)
	await run(1.0)
	agent(body).move_to(at(0, -3))
	await run(3.0)
	near(body, 0, -3)


func test_areas_are_avoided_and_slow_walkers() -> void:
	add_world()
	add_level()
	var mud: Variant = make("PicketArea", {size = at(4, 4, 2), cost = 20.0})
	var body: Variant = add_walker(0, 5)
	agent(body).move_to(at(0, -5))
	await run(1.8)
	check(absf(plan(body).x) > 1.9, "it goes round the mud")
	await run(3.0)
	mud.cost = 1.0
	mud.speed_scale = 0.25
	agent(body).move_to(at(0, 5))
	await run(2.0)
	check(absf(agent(body).get_velocity().length() - meters(0.75)) < meters(0.05), "it wades")


func test_a_spot_has_one_user() -> void:
	add_world()
	var bench: Variant = make("PicketSpot", {tag = "bench", position = at(4, 0)})
	face(bench, 180.0)
	var claimed := record(bench.claimed)
	var released := record(bench.released)
	var file := brain("types: {sitter: {tree: {use: bench, do: wait_forever}}}")
	var first: Variant = add_body(0, 0, {brain = file, type = "sitter"})
	var second: Variant = add_body(0, 3, {brain = file, type = "sitter"})
	await run(3.0)
	near(first, 4, 0)
	near(second, 0, 3)
	check(absf(absf(wrapf(Picket.facing_of(first), -180.0, 180.0)) - 180.0) < 1.0, "it faces as the spot does")
	equal(bench.get_user(), agent(first), "the user")
	equal(claimed, [agent(first)], "the claims")
	first.free()
	await run(3.0)
	near(second, 4, 0)
	equal(released.size(), 1, "the releases")


func test_a_squad_spawns_marches_and_outlives_its_leader() -> void:
	add_world()
	add_level()
	var model: Variant = add_body(0, 0)
	agent(model).owner = model
	var scene := PackedScene.new()
	scene.pack(model)
	model.free()
	var formation := PicketFormation.new()
	formation.shape = PicketFormation.Shape.COLUMN
	var squad: Variant = make("PicketSquad", {formation = formation, member_scene = scene, member_count = 3}, null)
	squad.position = at(0, 2)
	face(squad, 0.0)
	add_child(squad)
	equal(squad.get_members().size(), 3, "the members")
	near(squad.get_child(2), 0, 8, 0.01)
	squad.move_to(at(0, -6))
	await run(6.0)
	near(squad.get_child(0), 0, -4, 0.5)
	formation.shape = PicketFormation.Shape.LINE
	await run(4.0)
	var row := squad.get_children().map(func(body: Node) -> float: return plan(body).y) as Array
	check(row.max() - row.min() < 0.5, "they stand in one row")
	var player: Variant = add_body(0, -8)
	squad.leader = agent(player)
	equal(squad.get_leader(), agent(player), "the leader")
	var recruit: Variant = add_body(5, 5, {}, "Node", squad)
	equal(squad.get_members().size(), 4, "the members, with a recruit")
	recruit.reparent(self)
	equal(squad.get_members().size(), 3, "the members, without it")
	var leaders := record(squad.leader_changed)
	await run(0.1)
	player.free()
	await run(0.1)
	equal(leaders.back(), agent(squad.get_child(0)), "the successor")


func test_a_squad_patrols_and_tracks() -> void:
	add_world()
	var squad: Variant = make("PicketSquad", {route = add_route([Vector2(12, 0), Vector2(12, 30)])})
	var member: Variant = add_body(0, 2, {}, "Node", squad)
	await run(5.0)
	check(plan(member).x > 6.0, "it patrols")
	squad.track(add_body(-5, 0), meters(1.0))
	await run(12.0)
	near(member, -5, 0, 4.5)
