extends Stage
## Sensors, signals and lamps.


func test_a_stock_guard_spots_and_chases() -> void:
	add_world()
	add_level()
	var guard: Variant = add_body(0, 0, {type = "guard"}, "CharacterBody")
	add_eyes(guard)
	add_body(0, -2, {type = "guard"}, "CharacterBody")
	var player: Variant = add_body(0, -9, {}, "CharacterBody")
	var spotted := record(agent(guard).target_spotted)
	var lines := record(agent(guard).said)
	await run(6.0)
	equal(spotted, [player], "those spotted")
	check(not lines.is_empty(), "it speaks")
	near(guard, 0, -9, 3.0)
	near(player, 0, -9, 0.0)


func test_colliders_block_sight_by_their_layers() -> void:
	add_world()
	var watcher: Variant = add_body(0, 0, {team = "watch"})
	var eyes: Variant = add_eyes(watcher)
	var levels := record(eyes.awareness_changed)
	var lost := record(agent(watcher).target_lost)
	var thief: Variant = add_body(0, -6)
	var pane: Variant = add_box(Rect2(-2, -3, 4, 0.2))
	await run(0.5)
	check(not sees(watcher), "a wall hides the thief")
	pane.collision_layer = 2
	await run(0.5)
	check(sees(watcher), "glass does not")
	equal(agent(watcher).get_threat().target, thief, "the threat")
	equal(plan(agent(watcher).get_threat().position), Vector2(0, -6), "its place")
	world.sight_mask = 3
	await run(1.5)
	equal(levels.map(func(link: PicketLink) -> int: return link.awareness), [3, 2, 1, 0], "the levels")
	equal(lost, [thief], "those lost")


func test_a_sensor_can_be_turned_edited_and_removed() -> void:
	add_world()
	var watcher: Variant = add_body(0, 0, {team = "watch"})
	add_body(6, 0)
	await run(0.1)
	var id: int = agent(watcher).id
	var eyes: Variant = add_eyes(watcher)
	var steps: Array[Array] = [
		[func() -> void: pass, false, "it looks the other way"],
		[func() -> void: face(eyes, 180.0 if is_2d else 90.0), true, "the eyes are turned"],
		[func() -> void: eyes.cones[0].distance = 5.0, false, "the cone is short"],
		[func() -> void: eyes.cones[0].distance = 7.0, true, "the cone is long"],
		[func() -> void: eyes.enabled = false, false, "it is off"],
		[func() -> void: eyes.enabled = true, true, "it is on"],
		[func() -> void: eyes.detects = 1, false, "it looks for allies"],
		[func() -> void: eyes.detects = 2, true, "it looks for all"],
		[func() -> void: eyes.free(), false, "it is gone"],
	]
	for step in steps:
		step[0].call()
		await run(1.0)
		equal(sees(watcher), step[1], "seeing when " + step[2])
	equal(agent(watcher).id, id, "the agent")


func test_teams_relations_and_disguises() -> void:
	add_world()
	var watcher: Variant = add_body(0, 0, {team = "watch"})
	add_eyes(watcher)
	var spotted := record(agent(watcher).target_spotted)
	var stranger: Variant = add_body(0, -5, {team = "guests"})
	add_body(1, -5, {disguise = "watch"})
	world.set_relation("watch", "guests", Picket.Relation.NEUTRAL)
	await run(0.5)
	check(spotted.is_empty() and not sees(watcher), "neither is a threat")
	agent(stranger).team = "thieves"
	agent(watcher).forget()
	await run(0.5)
	equal(spotted, [stranger], "those spotted")


func test_a_signal_is_seen_on_its_own_collider() -> void:
	add_world()
	var watcher: Variant = add_body(0, 0)
	add_eyes(watcher)
	var spotted := record(agent(watcher).target_spotted)
	var chest: Variant = add_box(Rect2(-0.5, -5, 1, 1), self, 0.0, 2.5)
	var loot: Variant = make("PicketSignal", {tag = "loot"}, chest)
	add_body(0, -8, {team = "thieves"})
	await run(0.5)
	equal(spotted, [loot], "those spotted")
	equal(agent(watcher).get_threat().tag, "loot", "the tag")
	chest.position += at(2, 0)
	await run(0.5)
	equal(spotted.size(), 2, "those spotted once the chest has moved")
	loot.free()
	await run(0.1)
	equal(agent(watcher).get_links().size(), 1, "the links left")


func test_sounds_go_round_walls() -> void:
	add_world()
	add_level([Rect2(-6, -0.25, 12, 0.5)])
	var listener: Variant = add_body(0, 2, {team = "watch"})
	make("PicketSensor", {sense = Picket.Sense.HEARING, cooldown = 0.3}, listener)
	var heard := record(agent(listener).awareness_changed)
	world.call(&"make_sound", at(0, -2), meters(8.0), "bottle")
	await run(0.5)
	check(heard.is_empty(), "the way round is too long")
	world.call(&"make_sound", at(0, -2), meters(20.0), "bottle")
	await run(1.0)
	check(heard.size() > 0 and heard[0].tag == "bottle", "a louder one is heard")
	var thief: Variant = add_body(3, 2)
	var feet: Variant = make("PicketSignal", {sense = 1, sound_range = 0.0, range_per_speed = 3.0}, thief)
	await run(0.5)
	check(agent(listener).get_threat() == null, "standing still is silent")
	for i in 30:
		thief.position += at(0, 0.04)
		await get_tree().process_frame
	check(agent(listener).get_threat() and agent(listener).get_threat().target == thief, "footsteps are heard")
	await run(1.0)
	feet.sound_range = meters(9.0)
	feet.enabled = false
	await run(0.5)
	check(agent(listener).get_threat() == null, "a signal that is off is silent")
	feet.play()
	await run(0.15)
	check(agent(listener).get_threat() != null, "but it can be played")


func test_hits_and_being_told() -> void:
	add_world()
	var body: Variant = add_body(0, 0, {team = "watch"})
	var thief: Variant = add_body(5, 5)
	make("PicketSensor", {sense = Picket.Sense.DAMAGE}, body)
	agent(body).report_hit(at(1, 0), thief)
	equal(agent(body).get_threat().sense, Picket.Sense.DAMAGE, "the sense")
	check(plan(agent(body).get_threat().position).x < 0.0, "it looks back along the blow")
	agent(body).forget()
	agent(body).tell(at(2, 3), thief)
	equal(plan(agent(body).get_threat().position), Vector2(2, 3), "the place told")


func test_lamps_light_and_cast_shadows() -> void:
	add_world({ambient_light = 0.0})
	add_level([Rect2(2, -8, 0.5, 6)])
	var watcher: Variant = add_body(0, 0, {team = "watch"})
	add_eyes(watcher)
	add_body(0, -5)
	await run(0.5)
	check(not sees(watcher), "it is dark")
	var lamp: Variant = make("PicketLamp", {position = at(1, -5, 2)})
	var bulb: Variant = make("PointLight" if is_2d else "OmniLight", {}, lamp)
	await run(0.5)
	check(sees(watcher), "the lamp is on")
	equal(world.call(&"get_light", at(3.5, -5)), 0.0, "the light behind the wall")
	lamp.on = false
	await run(1.0)
	check(not sees(watcher) and not bulb.visible, "the lamp is off")
	lamp.on = true
	lamp.position = at(4, -5, 2)
	check(world.call(&"get_light", at(3.5, -5)) > 0.5, "the lamp has been moved")
	lamp.free()
	equal(world.call(&"get_light", at(3.5, -5)), 0.0, "the light with no lamp")


func test_a_torch_lights_what_is_near() -> void:
	add_world({ambient_light = 0.0})
	var file := brain("types: {bearer: {light: {radius: 8, on: false}}}")
	var watcher: Variant = add_body(0, 0, {brain = file, type = "bearer"})
	add_eyes(watcher)
	add_body(0, -3)
	await run(0.5)
	check(not sees(watcher), "it is dark")
	agent(watcher).set_torch(true)
	await run(0.5)
	check(agent(watcher).is_torch_on() and sees(watcher), "the torch shows the thief")


func test_smoke_dims_sight() -> void:
	add_world()
	var watcher: Variant = add_body(0, 0, {team = "watch"})
	add_eyes(watcher)
	add_body(0, -8)
	var smoke: Variant = make("PicketArea", {size = at(4, 4, 4), position = at(0, -4, 2), opacity = 0.9})
	await run(0.5)
	check(not sees(watcher), "smoke hides the thief")
	smoke.opacity = 0.0
	await run(0.5)
	check(sees(watcher), "it has cleared")
