/* Random trees, results and interruptions give the trace of the plain interpreter. */
#include "decide/model.h"

#include "scene/scene.h"

typedef struct Match {
    Model model;
    Trace trace, node_trace;
    int open[4000]; /* starts less stops, for each leaf */
    pk_world *world;
    pk_agent_id agent;
    pk_brain_mode mode;
    bool traced;
    long calls;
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

static void compare(Match *match) {
    match->calls += match->trace.count;
    compare_traces(&match->trace, &match->model.trace);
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

static void interrupt(Match *match, pk_assets *assets, uint32_t how) {
    pk_world *world = match->world;
    if (how == 0) assert_ok(pk_agent_restart_brain(world, match->agent));
    if (how == 1) assert_ok(pk_agent_stop_brain(world, match->agent));
    if (how <= 1) model_abort(&match->model, 0);
    if (how <= 1) match->mode = how ? PK_BRAIN_STOPPED : PK_BRAIN_RUNNING;
    if (how == 2) assert_ok(pk_agent_pause_brain(world, match->agent));
    if (how == 2 && match->mode == PK_BRAIN_RUNNING) match->mode = PK_BRAIN_PAUSED;
    if (how == 3) save_and_load(world);
    if (how == 4) assert_world_ok(world, pk_world_set_assets(world, assets));
    if (how < 40) return;
    assert_ok(pk_agent_resume_brain(world, match->agent));
    match->mode = PK_BRAIN_RUNNING;
}

static void play_one_tree(Match *match, uint64_t *seed) {
    Model *model = &match->model;
    model_generate(model, seed);
    match->trace.seed = match->node_trace.seed = model->trace.seed;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.user = match;
    pk_world *world = match->world = test_world(&def, NULL);
    register_host(world);
    pk_assets *assets = pk_assets_create(NULL);
    model_build(model, assets);
    assert_world_ok(world, pk_world_set_assets(world, assets));
    match->agent = test_spawn(world, NULL, NULL, 0, 0, 0);
    assert_ok(pk_agent_set_tree(world, match->agent, "main"));
    match->mode = PK_BRAIN_RUNNING;
    model->random = world->agents.at->random;
    /* Untraced trees take faster paths. */
    match->traced = !match->traced;
    if (match->traced) assert_ok(pk_world_set_trace(world, note_node, &match->node_trace));
    for (; model->step < 60; model->step++) {
        interrupt(match, assets, test_random_below(seed, 80));
        assert_world_ok(world, pk_world_step(world, 0.125));
        if (match->mode == PK_BRAIN_RUNNING) model_tick(model, 0);
        model->lag += match->mode == PK_BRAIN_PAUSED;
        compare(match);
    }
    assert_ok(pk_agent_remove(world, match->agent));
    model_abort(model, 0);
    compare(match);
    for (uint32_t i = 0; i < PK_COUNT(match->open); i++)
        if (match->open[i]) fail_msg("leaf %u was never stopped", i);
    pk_assets_destroy(assets);
    pk_world_destroy(world);
}

static void random_trees_match_the_plain_interpreter(void **state) {
    (void)state;
    Match *match = calloc(1, sizeof *match);
    uint64_t seed = 1;
    for (int i = 0; i < 4000; i++) play_one_tree(match, &seed);
    assert_true(match->calls > 500000);
    free(match);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_trees_match_the_plain_interpreter)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
