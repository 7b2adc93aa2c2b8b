/* Random trees, results and interruptions give the trace of the plain interpreter. */
#include "decide/model.h"

#include "scene/scene.h"

typedef struct Match {
    Model model;
    Trace trace, node_trace, command_trace;
    uint64_t tickets[MODEL_NODES]; /* of the open commands */
    int open[4000];                /* starts less stops, for each leaf */
    pk_world *world;
    pk_agent_id agent;
    pk_brain_mode mode;
    bool traced, stops; /* `stops`: the abort that the host waits for ends in a stop */
    long calls, slow_aborts;
} Match;

typedef struct LeafArgs {
    int32_t number;
} LeafArgs;

static Match *match_of(const pk_context *context) {
    return pk_world_get_user(context->world);
}

static int32_t leaf_number(const pk_context *context) {
    return ((const LeafArgs *)context->args)->number;
}

static pk_result start_leaf(pk_context *context) {
    assert_int_equal(match_of(context)->open[leaf_number(context)]++, 0);
    return trace_leaf(&match_of(context)->trace, TRACE_START, leaf_number(context), context->step);
}

static pk_result update_leaf(pk_context *context) {
    return trace_leaf(&match_of(context)->trace, TRACE_UPDATE, leaf_number(context), context->step);
}

static void stop_node(pk_context *context, pk_result reason) {
    trace_add(&match_of(context)->trace, TRACE_STOP, leaf_number(context), reason);
}

static void stop_leaf(pk_context *context, pk_result reason) {
    assert_int_equal(--match_of(context)->open[leaf_number(context)], 0);
    stop_node(context, reason);
}

static pk_result run_script(pk_context *context) {
    PK_BEGIN(context);
    PK_TRY(first, "leaf", pk_value_number(leaf_number(context) + 1000));
    PK_WAIT(between, pk_sequence_succeeded(context) ? 0 : 0.25);
    PK_DO(last, "leaf", pk_value_number(leaf_number(context) + 3000));
    PK_END();
}

static pk_result run_together(pk_context *context) {
    for (uint32_t i = 1; i < pk_child_count(context); i++) pk_child_tick(context, i);
    return pk_child_tick(context, 0);
}

static bool ask_predicate(pk_context *context) {
    return trace_test(&match_of(context)->trace, ((const char *)context->user)[1] - '0', context->step);
}

static void read_flag(pk_context *context, const pk_value *args, pk_value *result) {
    result->number = trace_test(&match_of(context)->trace, (int)args->number, context->step);
}

static void read_score(pk_context *context, const pk_value *args, pk_value *result) {
    result->number = trace_score(&match_of(context)->trace, (int)args->number, context->step);
}

static void note_node(void *user, const pk_event *event) {
    if (event->kind == PK_EVENT_RESET) fail_msg("%s: %s", event->name, event->text);
    if (event->kind == PK_EVENT_NODE) trace_add(user, TRACE_NODE, (int)event->detail, (pk_result)event->to);
}

static void register_host(pk_world *world) {
    static const pk_field fields[] = {PK_FIELD(LeafArgs, number, INT32)};
    static const pk_table args = PK_TABLE(LeafArgs, fields);
    static const pk_type number = PK_TYPE_NUMBER;
    static char names[MODEL_PREDICATES][3] = {"p0", "p1", "p2", "p3"};
    assert_ok(pk_world_register_action(world, &(pk_action_def){sizeof(pk_action_def), 0, "leaf", NULL, start_leaf,
                                                               update_leaf, stop_leaf, .args = &args}));
    assert_ok(pk_world_register_action(
        world, &(pk_action_def){sizeof(pk_action_def), PK_WINDS_DOWN, "command", .args = &args}));
    pk_node_def node = {
        sizeof node,  0, PK_NODE_DYNAMIC_SEQUENCE, 64, .name = "script", .update = run_script, .stop = stop_node,
        .args = &args};
    assert_ok(pk_world_register_node(world, &node));
    node.kind = PK_NODE_COMPOSITE;
    node.name = "together";
    node.update = run_together;
    assert_ok(pk_world_register_node(world, &node));
    for (int i = 0; i < MODEL_PREDICATES; i++)
        assert_ok(pk_world_register_input(
            world, &(pk_input_def){sizeof(pk_input_def), 0, names[i], NULL, ask_predicate, .user = names[i]}));
    pk_input_def input = {sizeof input, 0, "flag", .read = read_flag, .parameters = &number, 1, PK_TYPE_BOOL};
    assert_ok(pk_world_register_input(world, &input));
    input = (pk_input_def){sizeof input, 0, "score", .read = read_score, .parameters = &number, 1, PK_TYPE_NUMBER};
    assert_ok(pk_world_register_input(world, &input));
}

static void compare_traces(Trace *ours, Trace *plain) {
    for (uint32_t i = 0; i < ours->count || i < plain->count; i++)
        if (i >= ours->count || i >= plain->count || ours->entries[i] != plain->entries[i])
            fail_msg("seed %llu: entry %u is %d, not %d", (unsigned long long)ours->seed, i,
                     i < ours->count ? (int)ours->entries[i] : -1, i < plain->count ? (int)plain->entries[i] : -1);
    ours->count = plain->count = 0;
}

static void take_commands(Match *match) {
    for (pk_command command; pk_world_poll_commands(match->world, &command, 1, sizeof command);) {
        int at = 0;
        if (command.kind == PK_COMMAND_UPDATE) fail_msg("no argument is live");
        if (command.kind == PK_COMMAND_START)
            at = ((const LeafArgs *)command.args)->number;
        else
            while (match->tickets[at] != command.ticket) assert_true(++at < MODEL_NODES);
        match->tickets[at] = command.ticket;
        if (!command.reissued) trace_add(&match->command_trace, TRACE_COMMAND, at, command.kind);
    }
}

static void answer_commands(Match *match) {
    Model *model = &match->model;
    for (int at = 0; at < model->count; at++) {
        ModelNode *node = &model->nodes[at];
        if (node->kind != MODEL_COMMAND || !node->running || node->answer) continue;
        node->answer = trace_answer(&model->trace, at, (uint64_t)model->step);
        if (node->answer) assert_ok(pk_world_finish_command(match->world, match->tickets[at], node->answer));
    }
}

static void compare_claims(const Match *match) {
    pk_token_info token = {0};
    pk_spot_info spots[MODEL_SPOTS];
    uint32_t count;
    assert_ok(pk_world_get_tokens(match->world, &token, 1, sizeof token, &count));
    assert_int_equal(count, match->model.token_uses > 0);
    assert_int_equal(token.held, match->model.token_held);
    assert_ok(pk_world_get_spots(match->world, spots, MODEL_SPOTS, sizeof *spots, &count));
    assert_int_equal((spots[0].user.bits != 0) + (spots[1].user.bits != 0), match->model.spots_taken);
}

static void compare(Match *match) {
    match->calls += match->trace.count;
    compare_traces(&match->trace, &match->model.trace);
    take_commands(match);
    compare_traces(&match->command_trace, &match->model.command_trace);
    compare_claims(match);
    if (match->traced) compare_traces(&match->node_trace, &match->model.node_trace);
    match->model.node_trace.count = 0;
    pk_node_state states[MODEL_NODES];
    uint32_t count = 0;
    pk_agent_get_node_states(match->world, match->agent, states, MODEL_NODES, sizeof *states, &count);
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(states[i].activity == PK_NODE_RUNNING, match->model.nodes[i].running);
}

static void save_and_load(pk_world *world) {
    static char save[65536];
    size_t size;
    uint64_t hash = pk_world_hash(world);
    assert_world_ok(world, pk_world_save(world, save, sizeof save, &size));
    assert_world_ok(world, pk_world_load(world, save, size));
    assert_int_equal(pk_world_hash(world), hash);
}

static void set_mode(Match *match, pk_brain_mode mode) {
    match->mode = mode;
    match->model.paused = mode == PK_BRAIN_PAUSED;
    if (mode == PK_BRAIN_STOPPED) match->model.inbox_count = 0;
}

static void abort_as_host(Match *match, bool stops, bool at_once) {
    assert_ok((at_once ? pk_agent_stop_brain_now
               : stops ? pk_agent_stop_brain
                       : pk_agent_restart_brain)(match->world, match->agent));
    match->stops = stops;
    match->model.host_waits = !at_once && model_is_slow(&match->model);
    match->slow_aborts += match->model.host_waits;
    if (!match->model.host_waits) model_abort(&match->model, 0, true);
    set_mode(match, stops && !match->model.host_waits ? PK_BRAIN_STOPPED : PK_BRAIN_RUNNING);
}

static void interrupt(Match *match, pk_assets *assets, uint32_t how) {
    pk_world *world = match->world;
    bool stopping = match->model.host_waits && match->stops;
    if (how <= 2) abort_as_host(match, how > 0, how == 2);
    if (how == 3) assert_ok(pk_agent_pause_brain(world, match->agent));
    if (how == 3 && match->mode == PK_BRAIN_RUNNING && !stopping) set_mode(match, PK_BRAIN_PAUSED);
    if (how == 4) assert_world_ok(world, pk_world_set_assets(world, assets));
    if (how >= 5 && how < 15) save_and_load(world);
    if (how >= 15 && how < 35) {
        assert_ok(pk_agent_send_event(world, match->agent, how % 2 ? "e1" : "e0"));
        if (match->mode != PK_BRAIN_STOPPED) model_send_event(&match->model, (int)(how % 2));
    }
    if (how < 50) return;
    assert_ok(pk_agent_resume_brain(world, match->agent));
    match->stops = false;
    set_mode(match, PK_BRAIN_RUNNING);
}

static void step_both(Match *match) {
    Model *model = &match->model;
    answer_commands(match);
    assert_world_ok(match->world, pk_world_step(match->world, 0.125));
    bool waited = model->host_waits;
    if (match->mode == PK_BRAIN_RUNNING) model_think(model);
    if (waited && !model->host_waits && match->stops) set_mode(match, PK_BRAIN_STOPPED);
    model_answer_requests(model);
    model->lag += match->mode == PK_BRAIN_PAUSED;
}

static void play_one_tree(Match *match, uint64_t *seed) {
    Model *model = &match->model;
    model_generate(model, seed);
    match->trace.seed = match->node_trace.seed = match->command_trace.seed = model->trace.seed;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.user = match;
    pk_world *world = match->world = test_world(&def, NULL);
    register_host(world);
    pk_assets *assets = test_assets("tokens: {turn: {}}\nspots: [{tag: seat, at: [0, 0]}, {tag: seat, at: [0, 0]}]");
    model_build(model, assets);
    assert_world_ok(world, pk_world_set_assets(world, assets));
    match->agent = test_spawn(world, NULL, NULL, 0, 0, 0);
    assert_ok(pk_agent_set_tree(world, match->agent, "main"));
    match->mode = PK_BRAIN_RUNNING;
    model->random = world->agents.at->random;
    memset(match->tickets, 0, sizeof match->tickets);
    /* Untraced trees take faster paths. */
    match->traced = !match->traced;
    if (match->traced) assert_ok(pk_world_set_trace(world, note_node, &match->node_trace));
    for (; model->step < 60; model->step++) {
        interrupt(match, assets, test_random_below(seed, 90));
        compare(match);
        step_both(match);
        compare(match);
    }
    assert_ok(pk_agent_remove(world, match->agent));
    model_abort(model, 0, true);
    compare(match);
    assert_int_equal(model->token_uses + model->spots_taken, 0);
    for (uint32_t i = 0; i < PK_COUNT(match->open); i++)
        if (match->open[i]) fail_msg("leaf %u was never stopped", i);
    pk_assets_destroy(assets);
    pk_world_destroy(world);
}

static void random_trees_match_the_plain_interpreter(void **state) {
    (void)state;
    Match *match = calloc(1, sizeof *match);
    uint64_t seed = 1;
    for (int i = 0; i < 1500; i++) play_one_tree(match, &seed);
    assert_true(match->calls > 100000 && match->slow_aborts > 300);
    free(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_trees_match_the_plain_interpreter)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
