/* State machines, aborts that take time, cooldowns that reset, and keys that are made absent. */
#include "decide/stage.h"

#define SLOW_SIT "{finally: {act: rise, ticks: 3}, do: {act: sit, ticks: 99}}"
#define SIT_UNTIL_X "{selector: [{when: b.x > 0, do: {act: run, ticks: 99}}, {do: " SLOW_SIT "}]}"

static void send_event(const Stage *stage, const char *event) {
    assert_world_ok(stage->world, pk_agent_send_event(stage->world, stage->agent, event));
}

static pk_brain_mode mode_of(const Stage *stage) {
    pk_brain_info brain;
    assert_ok(pk_agent_get_brain(stage->world, stage->agent, &brain, sizeof brain));
    return brain.mode;
}

static void a_state_without_a_way_out_ends_the_machine(void **state) {
    stage_play(*state,
               "{fallback: [{states: {a: {do: {act: a, ticks: 2}, transitions: [{on: success, to: b}]}, b: {do: {act: "
               "b, fails: true}}}}, {act: after, ticks: 9}]}",
               "");
    assert_steps(*state, 2, "a+|a. b+ b! after+");
}

static void states_that_take_no_time_run_one_a_tick(void **state) {
    stage_play(*state,
               "{states: {a: {do: {act: a}, transitions: [{when: true, to: b}]}, b: {do: {act: b}, transitions: [{on: "
               "success, to: a}]}}}",
               "");
    assert_steps(*state, 3, "a+ a.|b+ b.|a+ a.");
}

static void shared_transitions_come_first_and_skip_their_own_state(void **state) {
    Stage *stage = *state;
    stage_play(stage,
               "{start: b, transitions: [{when: b.x > 0, to: dead}], states: {dead: {do: {act: dead, ticks: 99}}, b: "
               "{do: {act: b, ticks: 99}, transitions: [{when: b.x > 0, to: b}]}}}",
               "");
    assert_steps(stage, 1, "b+");
    stage_set(stage, "b.x", 1);
    assert_steps(stage, 3, "b~ dead+||");
    pk_state_info info;
    assert_ok(pk_agent_get_states(stage->world, stage->agent, &info, 1, sizeof info, NULL));
    assert_string_equal(info.name, "dead");
    assert_string_equal(info.cause, "when: b.x > 0");
    assert_near(info.since, STAGE_DT, 1e-9);
}

static void events_are_taken_in_order_and_outlast_a_wind_down(void **state) {
    Stage *stage = *state;
    stage_play(stage,
               "{states: {calm: {do: " SLOW_SIT ", transitions: [{on: alarm, to: flee}]}, flee: {do: {act: run, ticks: "
               "99}, transitions: [{on: clear, to: calm}]}}}",
               "");
    send_event(stage, "clear");
    assert_steps(stage, 1, "sit+");
    send_event(stage, "alarm");
    send_event(stage, "nobody wants this");
    send_event(stage, "clear");
    assert_steps(stage, 5, "sit~ rise+||rise. run+|run~ sit+|");
}

static void a_full_inbox_drops_the_newest_with_a_warning(void **state) {
    Stage *stage = *state;
    stage_play(stage, "{states: {a: {do: wait_forever, transitions: [{on: x, to: a}, {on: y, to: a}]}}}", "");
    for (int i = 0; i < 100; i++) send_event(stage, "x");
    for (int i = 1; i < PK_MAX_WAITING_EVENTS; i++) send_event(stage, i % 2 ? "y" : "x");
    assert_int_equal(stage_count_events(stage, PK_EVENT_WARNING, NULL), 0);
    send_event(stage, "y");
    assert_int_equal(stage_count_events(stage, PK_EVENT_WARNING, NULL), 1);
}

static void a_selector_chooses_again_after_a_slow_abort(void **state) {
    stage_play(*state, SIT_UNTIL_X, "");
    stage_run(*state, 1);
    stage_set(*state, "b.x", 1);
    assert_steps(*state, 1, "sit~ rise+");
    stage_set(*state, "b.x", 0);
    assert_steps(*state, 2, "|rise. sit+");
}

static void a_timeout_waits_for_what_is_uninterruptible(void **state) {
    stage_play(*state,
               "{fallback: [{timeout: 0.1, do: [{uninterruptible: {act: swing, ticks: 4}}, {act: never}]}, {act: late, "
               "ticks: 9}]}",
               "");
    assert_steps(*state, 4, "swing+|||swing. late+");
}

static void the_hosts_changes_wait_unless_it_asks_not_to(void **state) {
    Stage *stage = *state;
    stage_play(stage, SLOW_SIT, "  other: {act: other, ticks: 99}");
    stage_run(stage, 1);
    assert_ok(pk_agent_set_tree(stage->world, stage->agent, "other"));
    assert_steps(stage, 4, "sit~ rise+||rise.|other+");
    assert_ok(pk_agent_set_tree(stage->world, stage->agent, "main"));
    assert_steps(stage, 1, "other~ sit+");
    assert_ok(pk_agent_stop_brain(stage->world, stage->agent));
    assert_steps(stage, 2, "sit~ rise+|");
    assert_int_equal(mode_of(stage), PK_BRAIN_RUNNING);
    assert_ok(pk_agent_stop_brain_now(stage->world, stage->agent));
    assert_int_equal(mode_of(stage), PK_BRAIN_STOPPED);
    assert_steps(stage, 1, "rise~");
}

static void a_removed_agent_leaves_no_change_waiting(void **state) {
    Stage *stage = *state;
    stage_play(stage, SLOW_SIT, "");
    stage_run(stage, 1);
    assert_ok(pk_agent_stop_brain(stage->world, stage->agent));
    assert_ok(pk_agent_remove(stage->world, stage->agent));
    static char snapshot[1 << 16];
    size_t size;
    uint64_t hash = pk_world_hash(stage->world);
    assert_ok(pk_world_snapshot(stage->world, snapshot, sizeof snapshot, &size));
    assert_ok(pk_world_restore(stage->world, snapshot, size));
    assert_int_equal(pk_world_hash(stage->world), hash);
}

static void a_removal_or_an_edit_gives_the_clean_up_one_tick(void **state) {
    Stage *stage = *state;
    stage_play(stage, SLOW_SIT, "");
    stage_run(stage, 1);
    stage_play(stage, "{finally: {act: tidy}, do: {act: other, ticks: 9}}", "");
    assert_steps(stage, 1, "sit~ rise+ rise~ other+");
    assert_ok(pk_agent_remove(stage->world, stage->agent));
    assert_steps(stage, 1, "other~ tidy+ tidy.");
}

static void a_swap_that_waits_is_made_when_an_edit_ends_the_wait(void **state) {
    Stage *stage = *state;
    stage_play(stage, SLOW_SIT, "  other: {act: other, ticks: 99}");
    stage_run(stage, 1);
    assert_ok(pk_agent_set_tree(stage->world, stage->agent, "other"));
    assert_steps(stage, 1, "sit~ rise+");
    stage_play(stage, "{act: edited, ticks: 99}", "  other: {act: other, ticks: 99}");
    assert_steps(stage, 1, "rise~ other+");
}

static void a_state_outlasts_an_edit_of_the_others(void **state) {
    Stage *stage = *state;
    stage_play(stage, "{states: {a: {do: {act: a}, transitions: [{on: success, to: b}]}, b: {do: {act: b, ticks: 3}}}}",
               "");
    assert_steps(stage, 2, "a+ a.|b+");
    stage_play(
        stage,
        "{states: {c: {do: {act: c, ticks: 9}}, b: {do: {act: b, ticks: 3}, transitions: [{on: success, to: c}]}}}",
        "");
    assert_steps(stage, 2, "|b. c+");
}

static pk_result run_dance(pk_context *context) {
    PK_BEGIN(context);
    PK_DO(dancing, "animate");
    PK_END();
}

static pk_command next_command(pk_world *world, pk_command_kind kind) {
    pk_command command;
    assert_int_equal(pk_world_poll_commands(world, &command, 1, sizeof command), 1);
    assert_int_equal(command.kind, kind);
    return command;
}

static void a_yielded_command_winds_down_across_a_load(void **state) {
    Stage *stage = *state;
    pk_world *world = stage->world;
    assert_ok(pk_world_register_action(world, &(pk_action_def){sizeof(pk_action_def), PK_WINDS_DOWN, "animate"}));
    pk_node_def dance = {sizeof dance, PK_WINDS_DOWN,   PK_NODE_DYNAMIC_SEQUENCE,
                         64,           .name = "dance", .update = run_dance};
    assert_int_equal(pk_world_register_node(world, &dance), PK_ERROR_ARGUMENT);
    dance.flags = 0;
    assert_ok(pk_world_register_node(world, &dance));
    stage_play(stage, "{selector: [{when: b.x > 0, do: {act: run, ticks: 99}}, {do: dance}]}", "");
    stage_run(stage, 1);
    uint64_t ticket = next_command(world, PK_COMMAND_START).ticket;
    stage_set(stage, "b.x", 1);
    assert_steps(stage, 3, "||");
    assert_int_equal(next_command(world, PK_COMMAND_CANCEL).ticket, ticket);
    assert_int_equal(pk_world_poll_commands(world, &(pk_command){0}, 1, sizeof(pk_command)), 0);
    size_t size;
    void *save = test_save(world, &size);
    assert_world_ok(world, pk_world_load(world, save, size));
    free(save);
    assert_true(next_command(world, PK_COMMAND_START).reissued && next_command(world, PK_COMMAND_CANCEL).reissued);
    assert_ok(pk_world_finish_command(world, ticket, PK_SUCCESS));
    assert_steps(stage, 1, "run+");
}

static pk_result switch_on_x(pk_context *context) {
    uint32_t wanted = *(const double *)pk_context_get_board(context, "b") > 0;
    pk_child_abort(context, !wanted);
    return pk_child_tick(context, wanted);
}

static void a_composite_of_the_hosts_waits_too(void **state) {
    Stage *stage = *state;
    assert_ok(pk_world_register_node(stage->world, &(pk_node_def){sizeof(pk_node_def), 0, PK_NODE_COMPOSITE,
                                                                  .name = "switch", .update = switch_on_x}));
    stage_play(stage, "{switch: [" SLOW_SIT ", {act: run, ticks: 99}]}", "");
    stage_run(stage, 1);
    stage_set(stage, "b.x", 1);
    assert_steps(stage, 3, "sit~ rise+||rise. run+");
}

static void a_cooldown_resets_only_when_another_branch_is_taken(void **state) {
    Stage *stage = *state;
    stage_play(
        stage,
        "{selector: [{when: b.x > 0, do: {act: other}}, {do: {cooldown: 60, reset_on_leave: true, do: {act: shout}}}]}",
        "");
    assert_steps(stage, 3, "shout+ shout.||");
    stage_set(stage, "b.x", 1);
    assert_steps(stage, 1, "other+ other.");
    stage_set(stage, "b.x", 0);
    assert_steps(stage, 2, "shout+ shout.|");
}

static void null_makes_a_key_absent(void **state) {
    Stage *stage = *state;
    stage_play(stage,
               "[{check: exists(m.n) and exists(m.p) and exists(m.s)}, {set: {m.n: null, m.p: null, m.s: null}}, "
               "{check: not (exists(m.n) or exists(m.p) or exists(m.s))}, {check: 'either(m.n, 7) == 7'}, {act: done}]",
               "boards: {m: {keys: {n: 3, p: [1, 2], s: word}}}");
    assert_steps(stage, 1, "done+ done.");
}

static void mistakes_are_refused_with_their_place(void **state) {
    static const char *const cases[][2] = {
        {"trees:\n  a: {states: {calm: {do: fail}}, start: clam}", "2:42: unknown state 'clam'; did you mean 'calm'?"},
        {"trees:\n  a: {states: {s: {do: fail, transitions: [{on: x, to: t}]}}}", "2:56: unknown state 't'"},
        {"trees:\n  a: {states: {s: {do: fail, transitions: [{to: s}]}}}", "2:44: a transition needs 'when' or 'on'"},
        {"trees:\n  a: {states: {s: {do: fail, transitions: [{when: 1, to: s}]}}}", "must be true or false"},
        {"trees:\n  a: {states: {s: {transitions: []}}}", "needs 'do'"},
        {"trees:\n  a: {states: [fail]}", "2:15: 'states' needs a map"},
        {"trees:\n  a: {finally: fail}", "2:6: this 'finally' needs 'do'"},
        {"trees:\n  a: {finally: , do: fail}", "'finally' needs a node"},
        {"trees:\n  a: uninterruptible", "'uninterruptible' needs a node"},
        {"trees:\n  a: {set: {b.x: null}}", "2:13: 'b.x' cannot be absent"},
        {"tokens: {attack: {}}\ntrees: {a: {with: atack, do: fail}}",
         "2:19: unknown token 'atack'; did you mean 'attack'?"},
        {"spots: [{tag: bench}]\ntrees: {a: {use: bnech, do: fail}}",
         "2:18: unknown spot 'bnech'; did you mean 'bench'?"},
        {"trees: {a: {use: bench, do: fail}}", "1:18: unknown spot 'bench'; list one under 'spots'"},
        {"trees: {a: {bark: hey}}", "1:19: unknown bark 'hey'"},
        {"barks: {hey: {lines: []}}", "1:14: this bark needs at least one line"},
        {"tokens: {attack: {count: 0}}", "1:26: 'count' must be"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++)
        assert_contains(test_problems(((Stage *)*state)->world, cases[i][0]), cases[i][1]);
}

static void a_games_own_node_hides_a_new_built_in(void **state) {
    static const char *const names[] = {"with", "use", "bark", "states", "finally", "uninterruptible"};
    Stage *stage = *state;
    for (uint32_t i = 0; i < PK_COUNT(names); i++) {
        assert_ok(pk_world_register_action(stage->world, &(pk_action_def){sizeof(pk_action_def), 0, names[i]}));
        char tree[40];
        snprintf(tree, sizeof tree, "[%s]", names[i]);
        stage_replace(stage, tree, "");
        stage_run(stage, 1);
        if (i) next_command(stage->world, PK_COMMAND_CANCEL);
        assert_string_equal(next_command(stage->world, PK_COMMAND_START).action, names[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_state_without_a_way_out_ends_the_machine),
        STAGE_TEST(states_that_take_no_time_run_one_a_tick),
        STAGE_TEST(shared_transitions_come_first_and_skip_their_own_state),
        STAGE_TEST(events_are_taken_in_order_and_outlast_a_wind_down),
        STAGE_TEST(a_full_inbox_drops_the_newest_with_a_warning),
        STAGE_TEST(a_selector_chooses_again_after_a_slow_abort),
        STAGE_TEST(a_timeout_waits_for_what_is_uninterruptible),
        STAGE_TEST(the_hosts_changes_wait_unless_it_asks_not_to),
        STAGE_TEST(a_removed_agent_leaves_no_change_waiting),
        STAGE_TEST(a_removal_or_an_edit_gives_the_clean_up_one_tick),
        STAGE_TEST(a_swap_that_waits_is_made_when_an_edit_ends_the_wait),
        STAGE_TEST(a_state_outlasts_an_edit_of_the_others),
        STAGE_TEST(a_yielded_command_winds_down_across_a_load),
        STAGE_TEST(a_composite_of_the_hosts_waits_too),
        STAGE_TEST(a_cooldown_resets_only_when_another_branch_is_taken),
        STAGE_TEST(null_makes_a_key_absent),
        STAGE_TEST(mistakes_are_refused_with_their_place),
        STAGE_TEST(a_games_own_node_hides_a_new_built_in),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
