/* The host's own nodes: dynamic sequences, composites, foreign nodes and commands. */
#include "decide/stage.h"

typedef struct Count {
    int32_t count;
} Count;

static const pk_field count_fields[] = {PK_FIELD_WITH(Count, count, INT32, "2", 0, NULL)};
static const pk_table count_table = PK_TABLE(Count, count_fields);

static void note_stop(pk_context *context, pk_result reason) {
    stage_write(context->user, "end", reason == PK_SUCCESS ? "." : reason == PK_FAILURE ? "!" : "~");
}

static void add_node(Stage *stage, pk_node_kind kind, const char *name, pk_update_fn update) {
    pk_node_def def;
    pk_node_def_init(&def, sizeof def);
    def.kind = kind;
    def.name = name;
    def.update = update;
    def.stop = note_stop;
    def.user = stage;
    def.args = def.state = &count_table;
    def.channel_count = 2;
    assert_world_ok(stage->world, pk_world_register_node(stage->world, &def));
}

static pk_value name_of(const pk_context *context, const char *text) {
    return pk_value_name(pk_name_intern(context->world, text));
}

/* A new world with the same save, in which `prepare` registers the host's nodes. */
static void carry_over(Stage *stage, void (*prepare)(Stage *), const char *tree) {
    size_t size;
    void *save = test_save(stage->world, &size);
    pk_world_destroy(stage->world);
    *stage->log = 0;
    stage->world = test_world(NULL, NULL);
    stage_register(stage->world, stage);
    prepare(stage);
    stage_play(stage, tree, "");
    assert_world_ok(stage->world, pk_world_load(stage->world, save, size));
    free(save);
}

static pk_result burst(pk_context *context) {
    Count *shot = context->state;
    PK_BEGIN(context);
    for (shot->count = 0; shot->count < ((const Count *)context->args)->count; shot->count++)
        PK_DO(firing, "act", name_of(context, "shot"), pk_value_number(2));
    PK_END();
}

static pk_result attack(pk_context *context) {
    PK_BEGIN(context);
    PK_WAIT(aiming, 0.2);
    PK_DO(shooting, "burst", pk_value_number(3));
    PK_TRY(reloading, "act", name_of(context, "jam"), pk_value_none(), pk_value_bool(true));
    stage_write(context->user, pk_sequence_succeeded(context) ? "loaded" : "jammed", "");
    PK_NEXT_TICK(breathing);
    PK_DO(clearing, "act", name_of(context, "clear"), pk_value_none(), pk_value_bool(true));
    stage_write(context->user, "unreachable", "");
    PK_END();
}

static void add_attack(Stage *stage) {
    add_node(stage, PK_NODE_DYNAMIC_SEQUENCE, "burst", burst);
    add_node(stage, PK_NODE_DYNAMIC_SEQUENCE, "attack", attack);
}

static void a_dynamic_sequence_loops_nests_and_fails_with_its_child(void **state) {
    add_attack(*state);
    stage_play(*state, "attack", "");
    assert_steps(*state, 7, "||shot+|shot. shot+|shot. shot+|shot. end. jam+ jam! jammed|clear+ clear! end!");
}

static void an_abort_cleans_up_from_the_innermost_frame(void **state) {
    Stage *stage = *state;
    add_attack(stage);
    stage_play(stage, "attack", "");
    stage_run(stage, 4);
    pk_frame_info frames[4];
    uint32_t count;
    assert_ok(pk_agent_get_frames(stage->world, stage->agent, frames, 4, sizeof *frames, &count));
    assert_int_equal(count, 3);
    assert_string_equal(frames[0].label, "shooting");
    assert_int_equal(((const Count *)frames[1].state)->count, 1);
    assert_ok(pk_agent_stop_brain(stage->world, stage->agent));
    assert_string_equal(stage->log, "shot~ end~ end~");
}

static void locals_and_labels_survive_a_save(void **state) {
    add_attack(*state);
    stage_play(*state, "attack", "");
    stage_run(*state, 4);
    carry_over(*state, add_attack, "attack");
    assert_steps(*state, 2, "shot. shot+|shot. end. jam+ jam! jammed");
}

static pk_result attack_with_more_code(pk_context *context) {
    PK_BEGIN(context);
    PK_WAIT(added, 9);
    PK_DO(shooting, "burst");
    stage_write(context->user, "patched", "");
    PK_END();
}

static void add_patched_attack(Stage *stage) {
    add_node(stage, PK_NODE_DYNAMIC_SEQUENCE, "burst", burst);
    add_node(stage, PK_NODE_DYNAMIC_SEQUENCE, "attack", attack_with_more_code);
}

static void edited_code_resumes_at_its_label(void **state) {
    add_attack(*state);
    stage_play(*state, "attack", "");
    stage_run(*state, 5);
    carry_over(*state, add_patched_attack, "attack");
    assert_steps(*state, 1, "shot. end. patched end.");
}

static void a_label_that_is_gone_restarts_the_sequence(void **state) {
    add_attack(*state);
    stage_play(*state, "attack", "");
    stage_run(*state, 2);
    carry_over(*state, add_patched_attack, "attack");
    assert_steps(*state, 1, "end~");
    assert_int_equal(stage_count_events(*state, PK_EVENT_RESET, NULL), 1);
}

static void add_stand_ins(Stage *stage) {
    add_node(stage, PK_NODE_DYNAMIC_SEQUENCE, "burst", NULL);
    add_node(stage, PK_NODE_DYNAMIC_SEQUENCE, "attack", NULL);
}

static void stand_ins_show_the_frames_of_a_save(void **state) {
    Stage *stage = *state;
    add_attack(stage);
    stage_play(stage, "attack", "");
    stage_run(stage, 4);
    carry_over(stage, add_stand_ins, "attack");
    pk_brain_info brain;
    assert_ok(pk_agent_get_brain(stage->world, stage->agent, &brain, sizeof brain));
    assert_string_equal(brain.action, "shot");
}

static pk_result spin(pk_context *context) {
    PK_BEGIN(context);
    for (;;) {
        ++*(double *)pk_context_get_board(context, "b");
        PK_WAIT(no_time, 0);
    }
    PK_END();
}

static void endless_instant_children_yield_and_are_reported(void **state) {
    add_node(*state, PK_NODE_DYNAMIC_SEQUENCE, "spin", spin);
    stage_play(*state, "spin", "");
    stage_run(*state, 1);
    pk_event event;
    assert_int_equal(stage_count_events(*state, PK_EVENT_WARNING, &event), 1);
    assert_string_equal(event.name, "spin");
    stage_run(*state, 1);
    assert_int_equal(stage_count_events(*state, PK_EVENT_WARNING, NULL), 0);
    assert_near(stage_get(*state, "b.x"), 2 * PK_MAX_INSTANT_CHILDREN + 1, 0);
}

static pk_result make_mistake(pk_context *context) {
    int32_t which = ((const Count *)context->args)->count;
    PK_BEGIN(context);
    if (which == 0) PK_DO(unknown, "no_such_action");
    if (which == 1) PK_DO(mistyped, "act", pk_value_number(1));
    if (which == 2) PK_DO(missing, "act");
    if (which == 3) PK_DO(bottomless, "mistake", pk_value_number(3));
    PK_END();
}

static void a_child_that_cannot_run_fails_with_a_warning(void **state) {
    static const char *const causes[] = {"'no_such_action'", "'name'", "'name'", "stack_size"};
    add_node(*state, PK_NODE_DYNAMIC_SEQUENCE, "mistake", make_mistake);
    for (uint32_t i = 0; i < PK_COUNT(causes); i++) {
        char tree[32];
        snprintf(tree, sizeof tree, "{mistake: %u}", i);
        stage_replace(*state, tree, "");
        assert_contains(stage_run(*state, 1), "end!");
        pk_event event;
        assert_int_equal(stage_count_events(*state, PK_EVENT_WARNING, &event), 1);
        assert_contains(event.text, causes[i]);
    }
}

/* Ticks all its children, and succeeds when `count` of them have. */
static pk_result quorum(pk_context *context) {
    Count *successes = context->state;
    for (uint32_t i = 0; i < pk_child_count(context); i++) successes->count += pk_child_tick(context, i) == PK_SUCCESS;
    return successes->count - 2 >= ((const Count *)context->args)->count ? PK_SUCCESS : PK_RUNNING;
}

static void a_composite_of_the_host_stops_its_children_first(void **state) {
    add_node(*state, PK_NODE_COMPOSITE, "quorum", quorum);
    add_node(*state, PK_NODE_DECORATOR, "again", quorum);
    stage_play(*state, "{quorum: 1, do: [{act: a, ticks: 9}, again: {act: b}]}", "");
    assert_steps(*state, 2, "a+ b+ b.|b+ b. end. a~ end.");
}

static void a_stand_in_composite_runs_its_children_in_turn(void **state) {
    add_node(*state, PK_NODE_COMPOSITE, "each", NULL);
    stage_play(*state, "{each: [act: a, {act: b, ticks: 2}, act: c]}", "");
    assert_steps(*state, 2, "a+ a. b+|b. c+ c. end.");
}

static pk_result run_foreign(pk_context *context) {
    if (pk_child_is_running(context, 1)) return pk_child_tick(context, 1);
    return pk_child_start(context, 1, "act", (pk_value[]){name_of(context, "far"), pk_value_number(3)}, 2);
}

static void add_foreign(Stage *stage) {
    add_node(stage, PK_NODE_FOREIGN, "foreign", run_foreign);
}

static void a_foreign_node_outlasts_a_reload_but_restarts_on_a_load(void **state) {
    add_foreign(*state);
    stage_play(*state, "foreign", "");
    assert_steps(*state, 1, "far+");
    stage_play(*state, "foreign", "");
    assert_steps(*state, 3, "|far. end.|far+");
    carry_over(*state, add_foreign, "foreign");
    assert_int_equal(stage_count_events(*state, PK_EVENT_RESET, NULL), 1);
    assert_steps(*state, 3, "far+||far. end.");
}

static void add_saved_foreign(Stage *stage) {
    pk_node_def def;
    pk_node_def_init(&def, sizeof def);
    def.kind = PK_NODE_FOREIGN;
    def.flags = PK_SAVED_BY_HOST;
    def.name = "foreign";
    def.update = run_foreign;
    def.channel_count = 2;
    assert_world_ok(stage->world, pk_world_register_node(stage->world, &def));
}

static void a_foreign_node_that_the_host_saves_keeps_its_channels(void **state) {
    add_saved_foreign(*state);
    stage_play(*state, "foreign", "");
    assert_steps(*state, 1, "far+");
    carry_over(*state, add_saved_foreign, "foreign");
    assert_int_equal(stage_count_events(*state, PK_EVENT_RESET, NULL), 0);
    assert_steps(*state, 3, "|far.|far+");
}

static void add_command(Stage *stage) {
    static const pk_field fields[] = {PK_FIELD_WITH(Count, count, INT32, NULL, PK_FIELD_LIVE, NULL)};
    static const pk_table args = PK_TABLE(Count, fields);
    assert_ok(
        pk_world_register_action(stage->world, &(pk_action_def){sizeof(pk_action_def), 0, "wave", .args = &args}));
}

static pk_command next_command(Stage *stage, pk_command_kind kind) {
    pk_command command;
    assert_int_equal(pk_world_poll_commands(stage->world, &command, 1, sizeof command), 1);
    assert_int_equal(command.kind, kind);
    assert_int_equal(command.agent.bits, stage->agent.bits);
    return command;
}

static void a_command_starts_follows_its_argument_and_ends_by_ticket(void **state) {
    Stage *stage = *state;
    add_command(stage);
    stage_play(stage, "{fallback: [wave: b.x + 4, {act: failed, ticks: 9}]}", "");
    stage_run(stage, 2);
    pk_command start = next_command(stage, PK_COMMAND_START);
    assert_string_equal(start.action, "wave");
    assert_int_equal(((const Count *)start.args)->count, 4);
    stage_set(stage, "b.x", 1);
    stage_run(stage, 2);
    assert_int_equal(((const Count *)next_command(stage, PK_COMMAND_UPDATE).args)->count, 5);
    assert_ok(pk_world_finish_command(stage->world, start.ticket, PK_FAILURE));
    assert_steps(stage, 1, "failed+");
    assert_int_equal(pk_world_poll_commands(stage->world, &start, 1, sizeof start), 0);
}

static void a_late_answer_to_a_cancelled_command_is_ignored(void **state) {
    Stage *stage = *state;
    add_command(stage);
    stage_play(stage, "[wave: 1, act: done]", "");
    stage_run(stage, 1);
    uint64_t first = next_command(stage, PK_COMMAND_START).ticket;
    assert_ok(pk_agent_restart_brain(stage->world, stage->agent));
    stage_run(stage, 1);
    assert_int_equal(next_command(stage, PK_COMMAND_CANCEL).ticket, first);
    uint64_t second = next_command(stage, PK_COMMAND_START).ticket;
    assert_ok(pk_world_finish_command(stage->world, first, PK_SUCCESS));
    assert_ok(pk_world_finish_command(stage->world, UINT64_MAX, PK_SUCCESS));
    assert_steps(stage, 2, "|");
    assert_ok(pk_world_finish_command(stage->world, second, PK_SUCCESS));
    assert_steps(stage, 1, "done+ done.");
}

static void only_a_load_that_succeeds_issues_open_commands_again(void **state) {
    Stage *stage = *state;
    add_command(stage);
    stage_play(stage, "[wave: 7, act: done]", "");
    stage_run(stage, 1);
    pk_command first = next_command(stage, PK_COMMAND_START), none;
    stage_play(stage, "[wave: 7, act: done]", "");
    assert_int_equal(pk_world_poll_commands(stage->world, &none, 1, sizeof none), 0);
    carry_over(stage, add_command, "[wave: 7, act: done]");
    pk_command again = next_command(stage, PK_COMMAND_START);
    assert_true(again.reissued && again.ticket == first.ticket && ((const Count *)again.args)->count == 7);
    assert_ok(pk_world_finish_command(stage->world, again.ticket, PK_SUCCESS));
    assert_steps(stage, 1, "done+ done.");
}

static pk_result stutter(pk_context *context) {
    if (!pk_child_is_running(context, 0)) return pk_child_tick(context, 0);
    pk_child_abort(context, 0);
    return PK_RUNNING;
}

static void a_decorator_of_the_host_can_abort_its_child(void **state) {
    add_node(*state, PK_NODE_DECORATOR, "stutter", stutter);
    stage_play(*state, "{stutter: {act: a, ticks: 9}}", "");
    assert_steps(*state, 3, "a+|a~|a+");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_dynamic_sequence_loops_nests_and_fails_with_its_child),
        STAGE_TEST(an_abort_cleans_up_from_the_innermost_frame),
        STAGE_TEST(locals_and_labels_survive_a_save),
        STAGE_TEST(edited_code_resumes_at_its_label),
        STAGE_TEST(a_label_that_is_gone_restarts_the_sequence),
        STAGE_TEST(stand_ins_show_the_frames_of_a_save),
        STAGE_TEST(endless_instant_children_yield_and_are_reported),
        STAGE_TEST(a_child_that_cannot_run_fails_with_a_warning),
        STAGE_TEST(a_composite_of_the_host_stops_its_children_first),
        STAGE_TEST(a_stand_in_composite_runs_its_children_in_turn),
        STAGE_TEST(a_foreign_node_outlasts_a_reload_but_restarts_on_a_load),
        STAGE_TEST(a_foreign_node_that_the_host_saves_keeps_its_channels),
        STAGE_TEST(a_command_starts_follows_its_argument_and_ends_by_ticket),
        STAGE_TEST(a_late_answer_to_a_cancelled_command_is_ignored),
        STAGE_TEST(only_a_load_that_succeeds_issues_open_commands_again),
        STAGE_TEST(a_decorator_of_the_host_can_abort_its_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
