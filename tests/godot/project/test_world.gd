extends Stage
## The world's life, saves, drawing, recordings, and warnings on nodes.

const Actor := preload("actor.gd")


## One node of each kind. Gives the guard.
func add_everything() -> Variant:
	add_level([Rect2(-10, -0.25, 8.5, 0.5), Rect2(1.5, -0.25, 8.5, 0.5)])
	make("PicketDoor", {width = meters(3.0)})
	make("PicketLamp", {position = at(4, 4, 2)})
	make("PicketObstacle", {position = at(-6, 6, 0.5)})
	make("PicketArea", {position = at(6, -6, 1), cost = 3.0})
	make("PicketSpot", {position = at(7, 7), tag = "bench"})
	make("PicketSignal", {position = at(-8, -8), team = "npc"})
	add_body(0, 2, {team = "npc"}, "Node", make("PicketSquad", {position = at(-5, -7)}))
	var route: Variant = add_route([Vector2(-3, 4), Vector2(5, 4), Vector2(5, 8)])
	var guard: Variant = add_body(0, 4, {type = "guard", route = route})
	add_eyes(guard)
	return guard


func hash_now() -> int:
	return world._simulation.core.get_hash()


func test_a_pause_stops_the_world() -> void:
	add_world()
	var body: Variant = add_walker(0, 0)
	agent(body).move_to(at(9, 0))
	await run(1.0)
	var before := [plan(body), world.get_time()]
	get_tree().paused = true
	await run(1.0)
	equal([plan(body), world.get_time()], before, "its place and the time")
	get_tree().paused = false
	body.process_mode = PROCESS_MODE_DISABLED
	await run(1.0)
	near(body, before[0].x, 0, 0.0)
	body.process_mode = PROCESS_MODE_INHERIT
	await run(3.0)
	near(body, 9, 0)


func test_a_reparented_body_keeps_its_state() -> void:
	add_world()
	var body: Variant = add_walker(0, 0)
	agent(body).move_to(at(6, 0))
	await run(0.5)
	var id: int = agent(body).id
	body.reparent(make("Node", {position = at(3, 3)}))
	await run(2.0)
	near(body, 6, 0)
	equal(agent(body).id, id, "the id")
	body.get_parent().remove_child(body)
	await run(0.1)
	equal(agent(body).id, 0, "the id out of the tree")
	add_child(body)
	agent(body).move_to(at(0, 0))
	await run(3.0)
	near(body, 0, 0)


func test_a_duplicate_is_an_agent_of_its_own() -> void:
	add_world()
	var original: Variant = add_walker(0, 0)
	add_eyes(original)
	await run(0.1)
	var copy: Variant = original.duplicate()
	copy.position = at(0, 4)
	agent(copy).team = "others"
	add_child(copy)
	agent(copy).move_to(at(0, 2))
	await run(1.5)
	near(copy, 0, 2)
	near(original, 0, 0)
	check(sees(copy) and not sees(original), "each has eyes of its own")


func test_a_world_outlives_a_change_of_scene() -> void:
	add_world()
	await run(0.1)
	var empty: int = world._simulation.core.get_agents().size()
	for round_number in 2:
		var guard: Variant = add_everything()
		await run(1.5)
		check(plan(guard).distance_to(Vector2(0, 4)) > 1.0, "the guard patrols")
		for child in get_children():
			if child != world:
				child.queue_free()
		await run(0.1)
		equal(world._simulation.core.get_agents().size(), empty, "the agents left")
		equal(world._simulation.parts.size(), 0, "the parts left")


func test_nodes_outlive_their_world() -> void:
	var guard: Variant = add_everything()
	add_world()
	await run(0.5)
	var old := world
	add_world()
	old.queue_free()
	await run(0.1)
	var before := plan(guard)
	await run(1.5)
	check(plan(guard).distance_to(before) > 0.5, "the guard patrols in the new world")


func test_a_load_repeats_the_same_steps() -> void:
	add_world({ambient_light = 0.8})
	var guard: Variant = add_everything()
	add_body(8, 8)
	await run(2.0)
	var saved := world.save_state()
	var place := plan(guard)
	var hash_saved := hash_now()
	await run(3.0)
	var wanted := [hash_now(), plan(guard)]
	$PicketDoor.open = true
	$PicketLamp.on = false
	$PicketObstacle.enabled = false
	world.ambient_light = 0.1
	await run(1.0)
	equal(world.load_state(saved), OK, "the result")
	near(guard, place.x, place.y, 0.001)
	equal(hash_now(), hash_saved, "the hash after the load")
	check(not $PicketDoor.open and $PicketLamp.on and $PicketObstacle.enabled, "the nodes are as they were")
	await run(3.0)
	equal([hash_now(), plan(guard)], wanted, "the hash and the guard's place")


func test_a_save_loads_into_a_rebuilt_and_edited_scene() -> void:
	add_world()
	var guard: Variant = add_everything()
	var thief: Variant = add_body(-2, 8)
	var gone: Variant = add_body(9, 9, {team = "npc"})
	agent(guard).tell(at(-2, 8), thief)
	await run(0.5)
	var saved := world.save_state()
	var place := plan(guard)
	check(gone.name == &"Body3", "nodes are matched by name")
	for child in get_children():
		child.free()
	add_world()
	var newcomer: Variant = add_body(2, -8, {team = "npc"}, "Node", make("Node"))
	guard = add_everything()
	thief = add_body(3, 3)
	agent(guard).radius = meters(0.3)
	equal(world.load_state(saved), OK, "the result")
	near(guard, place.x, place.y, 0.001)
	near(thief, -2, 8, 0.001)
	near(newcomer, 2, -8, 0.001)
	equal(agent(guard).get_threat().target, thief, "the threat")
	equal(world._simulation.core.get_agents().size(), 5, "the agents, with the squad's leader")
	await run(1.0)


func test_a_load_starts_a_sequence_again() -> void:
	add_world()
	var file := brain("types: {actor: {tree: [errand]}}")
	var body: Variant = add_body(0, 0, {brain = file, type = "actor", script = Actor})
	await run(0.3)
	world.load_state(world.save_state())
	await run(0.1)
	equal(body.steps, ["set out", "aborted", "set out"], "the steps")


func test_a_damaged_save_changes_nothing() -> void:
	add_world()
	add_everything()
	await run(0.5)
	var saved := world.save_state()
	await run(0.5)
	var before := hash_now()
	var flipped := saved.duplicate()
	flipped[300] ^= 1
	for bytes: PackedByteArray in [PackedByteArray(), var_to_bytes({}), saved.slice(0, 100), flipped]:
		check(world.load_state(bytes) != OK, "it is refused")
		check(not errors.is_empty(), "it says why")
		errors.clear()
		equal(hash_now(), before, "the hash")


func test_debug_drawing_follows_its_layers() -> void:
	add_world({debug_draw = 4})
	add_everything()
	await run(0.2)
	var view := world.get_child(0, true)
	if is_2d:
		check(view.get(&"_drawing").triangles.points.size() > 0, "the cones are drawn")
	else:
		equal(view.get(&"mesh").get_surface_count(), 2, "the surfaces")
	world.debug_draw = 0
	await run(0.1)
	check(not view.get(&"visible"), "it is hidden")


## run.sh opens these files with the command line.
func test_a_recording_grows_while_the_game_runs() -> void:
	var path := "res://scratch/%s.rec" % ("2d" if is_2d else "3d")
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	add_world({record_to = path})
	var guard: Variant = add_everything()
	guard.name = "Guard"
	await run(1.0)
	var size := FileAccess.get_size(path)
	add_body(plan(guard).x, plan(guard).y + 1.5).name = "Thief"
	await run(2.0)
	check(size > 0 and FileAccess.get_size(path) > size, "the file grows")


func test_nodes_that_are_set_up_wrongly_say_so() -> void:
	add_world()
	var lost := Node.new()
	add_child(lost)
	var other_region: Node = make("NavigationRegion", {navigation_layers = 2})
	var wrong := {
		world: "no navigation region",
		make("PicketAgent", {}, lost): "as its parent",
		make("PicketAgent", {}, add_body(0, 0)): "only one",
		agent(add_body(0, 0, {type = "guard"}, "RigidBody")): "rigid body",
		make("PicketSensor"): "belongs to a body",
		make("PicketSensor", {}, add_body(0, 0)): "no cones",
		make("PicketSignal", {sense = 1, sound_range = 0.0}): "Nobody can hear",
		make("PicketLamp"): "Ambient Light",
		make("PicketDoor", {leaf = add_box(Rect2(0, 0, 1, 1), other_region)}): "baked in",
		make("PicketObstacle", {size = at(0, 0)}): "above zero",
		make("PicketArea"): "no effect",
		make("PicketSpot"): "Tag",
		make("PicketRoute"): "Add points",
		make("PicketSquad"): "no members",
	}
	for node: Node in wrong:
		var warnings := " ".join(node.call(&"_get_configuration_warnings"))
		check(wrong[node] in warnings, "%s says '%s'" % [node.name, warnings])
	for child in get_children():
		child.free()
	add_world({ambient_light = 0.5})
	add_everything()
	for node: Node in get_tree().get_nodes_in_group(PicketPart.GROUP) + [world]:
		equal(node.call(&"_get_configuration_warnings"), PackedStringArray(), "the warnings of " + node.name)


func test_the_editors_check_finds_errors_in_brains() -> void:
	add_world()
	add_body(0, 0, {brain = brain("types:\n  a: {tree: [nite: x]}"), type = "a", script = Actor})
	world._check_brains()
	var warnings := " ".join(world._get_configuration_warnings())
	check("brain.yaml:3:14" in warnings and "'note'" in warnings, "it says: " + warnings)
	world.free()


func test_handles_give_back_the_values_that_placed_them() -> void:
	var eyes: Variant = add_eyes(add_body(0, 0), 7.0)
	eyes.cones[0].offset = 40.0
	var count := 0
	var radio: Node = make("PicketSignal", {sense = Picket.Sense.HEARING})
	for node: Node in [eyes, radio, make("PicketLamp"), make("PicketDoor"), make("PicketArea")]:
		check(not PicketFigures.of(node).is_empty(), "%s has a figure" % node.name)
		for handle in PicketFigures.handles_of(node):
			equal(handle.value_at.call(handle.position), handle.object.get(handle.property), handle.property)
			count += 1
	equal(count, 6, "the handles")
