extends Stage
## Brains, and the methods that they call.

const Actor := preload("actor.gd")


func actor(tree: String, more: String = "") -> Variant:
	if not world:
		add_world()
	var file := brain("types: {actor: {tree: %s}}\n%s" % [tree, more])
	return add_body(0, 0, {brain = file, type = "actor", script = Actor})


func test_methods_get_arguments_and_defaults() -> void:
	var body: Variant = actor(
		"[note: a, {note: b, times: doubled(2), loud: false}, {greet: self, where: self}, face: 90, wait_forever]"
	)
	await run(0.2)
	equal(body.steps, [["a", 1, true], ["b", 4, false], [body, agent(body)]], "the calls")


func test_a_brain_can_think_less_often() -> void:
	var body: Variant = actor("[note: a]")
	agent(body).set_think_interval(0.25)
	await run(2.0)
	check(absi(body.steps.size() - 8) <= 1, "it thought %d times" % body.steps.size())


func test_a_variable_is_an_input() -> void:
	var body: Variant = actor("[wait_until: self.health < 50, note: hurt, wait_forever]")
	await run(0.2)
	equal(body.steps, [], "the calls")
	body.health = 10.0
	await run(0.1)
	equal(body.steps.size(), 1, "the calls when hurt")


func test_a_sequence_awaits_actions_signals_and_time() -> void:
	var body: Variant = actor("[errand, log: done, wait_forever]")
	var said := record(agent(body).said)
	await run(2.0)
	near(body, 3, 0)
	equal(body.steps, ["set out", true, false], "the steps before the bell")
	equal(agent(body).get_action(), "errand", "the action")
	body.bell_rang.emit(3)
	await run(0.4)
	equal(body.steps.back(), 3, "the step during the wait")
	await run(0.3)
	equal(body.steps.back(), "back", "the last step")
	equal(said, ["done"], "what follows it")


func test_an_aborted_sequence_never_goes_on() -> void:
	var body: Variant = actor(
		"[{succeed: {timeout: 0.3, do: errand}}, {succeed: {timeout: 0.1, do: dawdle}}, wait_forever]"
	)
	await run(2.0)
	equal(body.steps, ["set out", "aborted", true], "the steps")
	check(plan(body).x < 1.2, "its walk has stopped")


func test_an_error_fails_that_node_only() -> void:
	var failing := "stumble, stumble_later, stumble_outside, check: bad_input, refuse"
	var body: Variant = actor("[fallback: [%s, note: rescued], wait_forever]" % failing)
	await run(1.0)
	equal(body.steps, [["rescued", 1, true]], "the calls")
	equal(errors.size(), 4, "the errors")
	expect_error("99")


func test_nodes_can_be_freed_in_mid_action() -> void:
	var body: Variant = actor("[errand]")
	var steps: Array = body.steps
	await run(0.3)
	body.free()
	await run(2.0)
	equal(steps, ["set out", "aborted"], "the steps of a freed body")
	body = add_body(0, 0, {type = "actor", script = Actor})
	steps = body.steps
	await run(0.3)
	world.free()
	equal(steps, ["set out", "aborted"], "the steps in a freed world")
	await run(0.1)


func test_an_action_can_free_bodies() -> void:
	var killer: Variant = actor("[wait: 0.2, free_others, vanish]", "trees: {busy: errand}")
	var victim: Variant = add_body(2, 2, {type = "actor", script = Actor})
	agent(victim).set_tree("busy")
	var steps: Array = [killer.steps, victim.steps]
	await run(2.0)
	equal(steps, [[], ["set out", "aborted"]], "the steps")
	check(not is_instance_valid(killer) and not is_instance_valid(victim), "both are gone")


func test_boards_and_events() -> void:
	var boards := """boards:
  memory: {keys: {count: 1, calm: true, mood: idle, place: {type: position}, friend: {type: agent}}}
  base: {scope: world, keys: {alarm: 0}}"""
	var asleep := "{do: wait_forever, transitions: [{on: wake, to: awake}]}"
	var awake := "{do: [set: {base.alarm: memory.count + 1}, wait_forever]}"
	var body: Variant = actor("{states: {asleep: %s, awake: %s}}" % [asleep, awake], boards)
	world.action_signals = true
	var states := record(agent(body).state_entered)
	var started := record(agent(body).action_started)
	equal(agent(body).get_value("memory.place"), null, "an absent value")
	var values := {count = 4.0, calm = false, mood = "cross", place = at(1, 2), friend = add_body(3, 3)}
	for key: String in values:
		agent(body).set_value("memory." + key, values[key])
		equal(agent(body).get_value("memory." + key), values[key], key)
	await run(0.1)
	agent(body).send_event("wake")
	await run(0.1)
	equal(states, ["asleep", "awake"], "the states")
	check("wait_forever" in started, "actions are signalled")
	equal(world.get_value("base.alarm"), 5.0, "the world's board")
	agent(body).set_value("memory.cuont", 1)
	expect_error("did you mean 'count'")


func test_an_action_set_follows_its_curve() -> void:
	add_world()
	var curve := Curve.new()
	curve.max_domain = 100.0
	curve.add_point(Vector2(0.0, 1.0))
	curve.add_point(Vector2(100.0, 0.0))
	var hurt := PicketConsideration.new()
	hurt.input = "health"
	hurt.curve = curve
	var actions := PicketActionSet.new()
	actions.margin = 0.0
	for title: String in ["flee", "rest"]:
		actions.actions.append(PicketAction.new())
		actions.actions.back().name = title
	actions.actions[0].considerations.append(hurt)
	actions.actions[0].methods = ["note: fleeing", "move_to: [9, 0]"]
	# On Godot's eased curve and on a straight line, this score is at different healths.
	actions.actions[1].weight = curve.sample(25.0)
	var body: Variant = add_body(0, 0, {action_set = actions, script = Actor})
	var chosen := record(agent(body).action_chosen)
	body.health = 26.0
	await run(0.2)
	equal(chosen, ["rest"], "the choices")
	body.health = 24.0
	await run(1.0)
	equal(chosen, ["rest", "flee"], "the choices when hurt")
	check(body.steps.size() == 1 and plan(body).x > 2.0, "both methods run")


func test_the_inspectors_lists_start_with_the_bodys_own() -> void:
	PicketChoices.agent = weakref(agent(add_body(0, 0, {script = Actor})))
	equal(PicketChoices.actions()[0], "note", "the first action")
	equal(PicketChoices.actions().count("face"), 1, "the entries for a built-in name")
	var inputs := PicketChoices.inputs()
	check("health" in inputs and "threat_count" in inputs, "scores are listed")
	check("note" not in inputs and "clamp" not in inputs, "other things are not")


func test_a_brain_is_reloaded_and_its_errors_give_lines() -> void:
	brain("trees: {talk: [log: one, wait: 0.2]}", "parts/talk.yaml")
	var body: Variant = actor("talk", "include: [parts/talk.yaml]")
	var said := record(agent(body).said)
	await run(0.3)
	equal(said.back(), "one", "the line")
	brain("trees:\n  talk:\n    - lgo: two", "parts/talk.yaml")
	await run(1.0)
	expect_error("res://scratch/parts/talk.yaml:4:7")
	said.clear()
	await run(0.3)
	equal(said.back(), "one", "the line while the file is wrong")
	brain("trees: {talk: [log: two, wait: 0.2]}", "parts/talk.yaml")
	await run(1.0)
	equal(said.back(), "two", "the line after the edit")


func test_an_agent_starts_once_its_brain_is_mended() -> void:
	var body: Variant = actor("[ntoe: a]")
	await run(0.1)
	expect_error("did you mean 'note'")
	equal(agent(body).id, 0, "the id")
	brain("types: {actor: {tree: [note: a, wait_forever]}}")
	await run(1.0)
	equal(body.steps.size(), 1, "the calls")
	add_body(1, 1, {type = "nobody"})
	await run(0.1)
	expect_error("no brain defines the type 'nobody'")
