/* What each built-in node does, and the control of a brain. */
#include "decide/stage.h"

#define LONG(name) "{act: " #name ", ticks: 999}"

static void a_sequence_moves_on_within_the_step(void **state) {
    stage_play(*state, "[act: a, {act: b, ticks: 2}, act: c]", "");
    assert_steps(*state, 3, "a+ a. b+|b. c+ c.|a+ a. b+");
    stage_replace(*state, "[{act: a, fails: true}, act: b]", "");
    assert_steps(*state, 2, "a+ a!|a+ a!");
}

static void a_fallback_stops_at_the_first_success(void **state) {
    stage_play(*state, "{fallback: [{act: a, fails: true, ticks: 2}, act: b, act: c]}", "");
    assert_steps(*state, 2, "a+|a! b+ b.");
}

static void a_selector_aborts_the_old_branch_before_it_starts_the_new(void **state) {
    stage_play(*state, "{selector: [{when: b.x > 0, do: " LONG(flee) "}, do: [act: a, " LONG(b) "]]}", "");
    assert_steps(*state, 2, "a+ a. b+|");
    stage_set(*state, "b.x", 1);
    assert_steps(*state, 1, "b~ flee+");
    stage_set(*state, "b.x", 0);
    assert_steps(*state, 1, "flee~ a+ a. b+");
}

static void a_selector_does_not_fall_through(void **state) {
    stage_play(*state, "{selector: [{when: true, do: {act: a, fails: true}}, do: {act: b}]}", "");
    assert_steps(*state, 1, "a+ a!");
    stage_replace(*state, "{fallback: [selector: [{when: b.x == 0, do: " LONG(a) "}], act: failed]}", "");
    assert_steps(*state, 1, "a+");
    stage_set(*state, "b.x", 1);
    assert_steps(*state, 1, "a~ failed+ failed.");
}

static void a_parallel_aborts_the_rest_when_it_ends(void **state) {
    stage_play(*state, "[parallel: [{act: a, ticks: 2}, act: b, {act: c, ticks: 3}], act: d]", "");
    assert_steps(*state, 3, "a+ b+ b. c+|a.|c. d+ d.");
    stage_replace(*state, "{parallel: [" LONG(a) ", {act: b, ticks: 2, fails: true}, " LONG(c) "]}", "");
    assert_steps(*state, 2, "a+ b+ c+|b! a~ c~");
    stage_replace(*state, "[{parallel: [" LONG(a) ", {act: b, ticks: 2}], until: Any}, act: d]", "");
    assert_steps(*state, 2, "a+ b+|b. a~ d+ d.");
}

static void an_if_is_tested_once(void **state) {
    stage_play(*state, "[{if: b.x > 0, then: {act: a}, else: {act: b, ticks: 2}}, {if: false, then: fail}, act: c]",
               "");
    assert_steps(*state, 1, "b+");
    stage_set(*state, "b.x", 1);
    assert_steps(*state, 2, "b. c+ c.|a+ a. c+ c.");
}

static void loops_count_their_rounds(void **state) {
    stage_play(*state, "[{repeat: 2, do: {act: a, ticks: 2}}, {repeat: 0, do: {act: b}}, act: c]", "");
    assert_steps(*state, 3, "a+|a. a+|a. c+ c.");
    stage_replace(*state, "{fallback: [{retry: 2, do: {act: a, ticks: 2, fails: true}}, act: c]}", "");
    assert_steps(*state, 3, "a+|a! a+|a! c+ c.");
    stage_replace(*state, "[{retry: 5, do: {act: a}}, {repeat: 5, do: {act: b, fails: true}}, act: c]", "");
    assert_steps(*state, 1, "a+ a. b+ b!");
}

static void a_loop_that_took_no_time_goes_round_on_the_next_step(void **state) {
    stage_play(*state, "[{while: b.n < 2, do: [set: {b.n: b.n + 1}, act: a]}, " LONG(b) "]", "");
    assert_steps(*state, 3, "a+ a.|a+ a.|b+");
    stage_replace(*state, "{repeat: forever, do: {while: true, do: {act: a}}}", "");
    assert_steps(*state, 2, "a+ a.|a+ a.");
}

static void decorators_map_results_and_pass_running_through(void **state) {
    stage_play(*state,
               "[invert: {act: a, ticks: 2, fails: true}, succeed: {act: b, fails: true}, "
               "fallback: [fail: {act: c}, invert: succeed, act: d]]",
               "");
    assert_steps(*state, 2, "a+|a! b+ b! c+ c. d+ d.");
}

static void waits_end_when_their_time_or_condition_comes(void **state) {
    stage_play(*state, "[wait: 0, wait: 0.15, act: a, wait: 0.2, wait_until: true, act: b, wait_forever]", "");
    assert_steps(*state, 7, "||a+ a.||b+ b.||");
    stage_replace(*state, "[wait_until: b.x > 0, act: a, wait_while: b.x > 0, act: b, check: false, act: c]", "");
    assert_steps(*state, 2, "|");
    stage_set(*state, "b.x", 1);
    assert_steps(*state, 2, "a+ a.|");
    stage_set(*state, "b.x", 0);
    assert_steps(*state, 1, "b+ b.");
}

static void a_wait_lasts_as_long_at_any_step_rate(void **state) {
    Stage *stage = *state;
    static const int rates[] = {10, 30, 60, 144};
    for (uint32_t i = 0; i < PK_COUNT(rates); i++) {
        stage_replace(stage, "[wait: 1, act: a]", "");
        int steps = 0;
        for (; !*stage->log; steps++) assert_ok(pk_world_step(stage->world, 1.0 / rates[i]));
        assert_int_equal(steps, rates[i] + 1);
    }
}

static void a_timeout_is_tested_before_its_child(void **state) {
    stage_play(*state, "{fallback: [{timeout: 0.2, do: {act: a, ticks: 3}}, act: late]}", "");
    assert_steps(*state, 3, "a+||a~ late+ late.");
    stage_replace(*state, "{fallback: [{timeout: 0.2, do: {wait: 5}}, act: late]}", "");
    assert_steps(*state, 3, "||late+ late.");
}

static void a_cooldown_runs_on_world_time_however_its_child_ended(void **state) {
    Stage *stage = *state;
    stage_play(stage, "{cooldown: 0.3, do: {act: a, ticks: 2, fails: true}}", "");
    assert_steps(stage, 5, "a+|a!|||a+");
    assert_ok(pk_agent_restart_brain(stage->world, stage->agent));
    assert_steps(stage, 4, "a~|||a+");
    assert_ok(pk_agent_stop_brain(stage->world, stage->agent));
    assert_steps(stage, 3, "a~||");
    assert_ok(pk_agent_resume_brain(stage->world, stage->agent));
    assert_steps(stage, 1, "a+");
}

static void random_runs_one_child_of_all(void **state) {
    stage_play(*state, "{random: [set: {b.x: b.x + 1}, set: {b.y: b.y + 1}, set: {b.z: b.z + 1}]}", "");
    stage_run(*state, 900);
    assert_near(stage_get(*state, "b.x") + stage_get(*state, "b.y") + stage_get(*state, "b.z"), 900, 0);
    assert_near(stage_get(*state, "b.x"), 300, 60);
    assert_near(stage_get(*state, "b.z"), 300, 60);
}

static void a_pause_holds_waits_and_timeouts(void **state) {
    Stage *stage = *state;
    stage_play(stage, "{timeout: 0.5, do: [wait: 0.3, " LONG(a) "]}", "");
    assert_steps(stage, 2, "|");
    assert_ok(pk_agent_pause_brain(stage->world, stage->agent));
    assert_steps(stage, 9, "||||||||");
    assert_ok(pk_agent_resume_brain(stage->world, stage->agent));
    assert_steps(stage, 4, "|a+||a~");
}

static void swapping_removing_and_destroying_stop_what_runs(void **state) {
    Stage *stage = *state;
    stage_play(stage, LONG(a), "  other: {parallel: [" LONG(b) ", " LONG(c) "]}");
    assert_steps(stage, 1, "a+");
    assert_int_equal(pk_agent_set_tree(stage->world, stage->agent, "othr"), PK_ERROR_NOT_FOUND);
    assert_contains(pk_world_get_error(stage->world), "did you mean 'other'");
    assert_ok(pk_agent_set_tree(stage->world, stage->agent, "other"));
    assert_steps(stage, 1, "a~ b+ c+");
    assert_ok(pk_agent_remove(stage->world, stage->agent));
    assert_steps(stage, 1, "b~ c~");
    assert_int_equal(pk_agent_pause_brain(stage->world, stage->agent), PK_ERROR_STALE_ID);
    test_spawn(stage->world, "t", NULL, 0, 0, 0);
    assert_steps(stage, 1, "a+");
    pk_world_destroy(stage->world);
    stage->world = NULL;
    assert_string_equal(stage->log, "a~");
}

static pk_result swap_own_tree(pk_context *context) {
    assert_ok(pk_agent_set_tree(context->world, context->agent, "other"));
    return PK_SUCCESS;
}

static pk_result remove_own_agent(pk_context *context) {
    assert_ok(pk_agent_remove(context->world, context->agent));
    return PK_SUCCESS;
}

static void what_a_callback_changes_waits_for_a_safe_point(void **state) {
    Stage *stage = *state;
    assert_ok(pk_world_register_action(stage->world,
                                       &(pk_action_def){sizeof(pk_action_def), 0, "swap", .start = swap_own_tree}));
    assert_ok(pk_world_register_action(stage->world,
                                       &(pk_action_def){sizeof(pk_action_def), 0, "die", .start = remove_own_agent}));
    stage_play(stage, "[swap, " LONG(a) "]", "  other: [die, " LONG(b) "]");
    assert_steps(stage, 3, "a+ a~|b+ b~|");
    assert_false(pk_agent_exists(stage->world, stage->agent));
}

static pk_result add_up_time(pk_context *context) {
    double *board = pk_context_get_board(context, "b");
    board[0] += context->dt;
    board[1]++;
    return PK_RUNNING;
}

static void a_think_interval_spreads_agents_and_loses_no_time(void **state) {
    Stage *stage = *state;
    assert_ok(pk_world_register_action(stage->world,
                                       &(pk_action_def){sizeof(pk_action_def), 0, "add", .update = add_up_time}));
    test_set_assets(stage->world, "types: {t: {tree: [add], think_interval: 0.5}}");
    for (int i = 0; i < 200; i++) stage->agent = test_spawn(stage->world, "t", NULL, (float)i, 0, 0);
    stage_run(stage, 101);
    assert_near(stage_get(stage, "b.y"), 21, 1);
    assert_near(stage_get(stage, "b.x"), 9.9, 0.3);
    pk_stats stats;
    assert_ok(pk_world_get_stats(stage->world, &stats, sizeof stats));
    assert_in_range(stats.ticks, 20, 60);
    assert_ok(pk_agent_set_think_interval(stage->world, stage->agent, 0));
    stage_set(stage, "b.y", 0);
    stage_run(stage, 10);
    assert_near(stage_get(stage, "b.y"), 10, 0);
    assert_near(stage_get(stage, "b.x"), 11.1, 1e-6);
}

static void boards_outlast_the_root_and_are_shared_by_scope(void **state) {
    Stage *stage = *state;
    stage_play(stage, "{set: {b.n: b.n + 1, all.sum: all.sum + b.n}}",
               "boards: {all: {scope: world, keys: {sum: 100}}}");
    test_spawn(stage->world, "t", NULL, 5, 0, 0);
    stage_run(stage, 3);
    assert_near(stage_get(stage, "b.n"), 3, 0);
    assert_near(stage_get(stage, "all.sum"), 112, 0);
}

static void an_absent_value_fails_its_node_and_falsifies_a_predicate(void **state) {
    stage_play(*state,
               "{fallback: [wait: 'distance(self, threat)', {act: a, ticks: 'distance(self, threat)'}, "
               "check: 'distance(self, threat) >= 0', set: {b.x: 'distance(self, threat)'}, act: b]}",
               "");
    assert_steps(*state, 1, "b+ b.");
}

static void subtrees_take_arguments_and_defaults(void **state) {
    Stage *stage = *state;
    stage_play(
        stage, "[{tree: twice, what: a}, {tree: twice, what: b, wait: b.x + 2}]",
        "  twice: {parameters: {what: name, wait: 1}, do: [{tree: once, what: what}, {act: what, ticks: wait}]}\n"
        "  once: {parameters: {what: {type: name, initial: c}}, do: {act: what}}");
    assert_steps(stage, 2, "a+ a. a+ a. b+ b. b+|b.");
    assert_int_equal(pk_agent_set_tree(stage->world, stage->agent, "twice"), PK_ERROR_ARGUMENT);
    assert_ok(pk_agent_set_tree(stage->world, stage->agent, "once"));
    assert_steps(stage, 1, "c+ c.");
}

static void events_stop_children_before_parents(void **state) {
    Stage *stage = *state;
    stage_play(stage, "{timeout: 0.1, do: [log: hello, " LONG(a) "]}", "");
    assert_ok(pk_world_enable_event(stage->world, PK_EVENT_NODE, true));
    stage_run(stage, 1);
    pk_event event;
    assert_int_equal(stage_count_events(stage, PK_EVENT_LOG, &event), 1);
    assert_string_equal(event.text, "hello");
    stage_run(stage, 1);
    while (pk_world_poll_events(stage->world, &event, 1, sizeof event))
        stage_write(stage, event.name, event.to == PK_ABORT && event.from == 0 ? "~" : "!");
    assert_string_equal(stage->log, "act~ sequence~ timeout!");
}

static void inspection_shows_the_shape_the_states_and_the_last_abort(void **state) {
    Stage *stage = *state;
    stage_play(stage, "{selector: [{when: b.x > 0, do: {wait: 2}}, do: {cooldown: 5, do: " LONG(a) "}]}", "");
    stage_run(stage, 1);
    stage_set(stage, "b.x", 1);
    stage_run(stage, 5);
    pk_brain_info brain;
    assert_ok(pk_agent_get_brain(stage->world, stage->agent, &brain, sizeof brain));
    assert_string_equal(brain.action, "wait");
    assert_true(brain.node == 1 && brain.aborted_node == 3 && brain.aborted_by == 0 && brain.aborted_for == 1);
    assert_near(brain.aborted_at, 0.1, 1e-9);
    pk_node_info nodes[4];
    pk_node_state states[4];
    uint32_t count;
    assert_ok(pk_tree_get_nodes(stage->world, (uint32_t)brain.tree, nodes, 4, sizeof *nodes, &count));
    assert_int_equal(count, 4);
    assert_string_equal(nodes[1].predicate, "b.x > 0");
    assert_string_equal(nodes[3].label, "a");
    assert_true(nodes[3].parent == 2 && nodes[3].depth == 2 && nodes[3].line == 3);
    assert_ok(pk_agent_get_node_states(stage->world, stage->agent, states, 4, sizeof *states, &count));
    assert_true(states[1].activity == PK_NODE_RUNNING && states[2].activity == PK_NODE_COOLING && !states[3].activity);
    assert_near(states[1].left, 1.5, 1e-9);
    assert_near(states[2].left, 4.5, 1e-9);
    assert_int_equal(pk_tree_get_nodes(stage->world, 9, NULL, 0, 0, &count), PK_ERROR_NOT_FOUND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_sequence_moves_on_within_the_step),
        STAGE_TEST(a_fallback_stops_at_the_first_success),
        STAGE_TEST(a_selector_aborts_the_old_branch_before_it_starts_the_new),
        STAGE_TEST(a_selector_does_not_fall_through),
        STAGE_TEST(a_parallel_aborts_the_rest_when_it_ends),
        STAGE_TEST(an_if_is_tested_once),
        STAGE_TEST(loops_count_their_rounds),
        STAGE_TEST(a_loop_that_took_no_time_goes_round_on_the_next_step),
        STAGE_TEST(decorators_map_results_and_pass_running_through),
        STAGE_TEST(waits_end_when_their_time_or_condition_comes),
        STAGE_TEST(a_wait_lasts_as_long_at_any_step_rate),
        STAGE_TEST(a_timeout_is_tested_before_its_child),
        STAGE_TEST(a_cooldown_runs_on_world_time_however_its_child_ended),
        STAGE_TEST(random_runs_one_child_of_all),
        STAGE_TEST(a_pause_holds_waits_and_timeouts),
        STAGE_TEST(swapping_removing_and_destroying_stop_what_runs),
        STAGE_TEST(what_a_callback_changes_waits_for_a_safe_point),
        STAGE_TEST(a_think_interval_spreads_agents_and_loses_no_time),
        STAGE_TEST(boards_outlast_the_root_and_are_shared_by_scope),
        STAGE_TEST(an_absent_value_fails_its_node_and_falsifies_a_predicate),
        STAGE_TEST(subtrees_take_arguments_and_defaults),
        STAGE_TEST(events_stop_children_before_parents),
        STAGE_TEST(inspection_shows_the_shape_the_states_and_the_last_abort),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
