#include "support/full_game.h"

typedef struct Rounds {
    int32_t rounds;
} Rounds;

static const pk_field rounds_fields[] = {PK_FIELD(Rounds, rounds, INT32)};
static const pk_table rounds_table = PK_TABLE(Rounds, rounds_fields);

static void let_meddle(const Meddler *meddler, pk_world *world, pk_agent_id agent) {
    if (meddler) meddler->meddle(meddler->user, world, agent);
}

/* A loaded counter may hold anything, so it must not be raised past the goal. */
static bool count_up_to(pk_context *context, int32_t goal) {
    Rounds *done = context->state;
    return done->rounds >= goal || ++done->rounds == goal;
}

static pk_result work(pk_context *context) {
    let_meddle(context->user, context->world, context->agent);
    return count_up_to(context, ((const Rounds *)context->args)->rounds) ? PK_SUCCESS : PK_RUNNING;
}

static void stop(pk_context *context, pk_result reason) {
    (void)reason;
    let_meddle(context->user, context->world, context->agent);
}

static pk_result salute(pk_context *context) {
    PK_BEGIN(context);
    PK_WAIT(raising, 0.2);
    PK_TRY(waving, "wave", pk_value_number(1));
    PK_END();
}

static pk_result drill(pk_context *context) {
    PK_BEGIN(context);
    while (!count_up_to(context, 9)) {
        PK_DO(working, "work", pk_value_number(2));
        let_meddle(context->user, context->world, context->agent);
        PK_DO(saluting, "salute");
    }
    PK_END();
}

static pk_result twice(pk_context *context) {
    pk_result result = pk_child_tick(context, 0);
    return result != PK_SUCCESS || count_up_to(context, 2) ? result : PK_RUNNING;
}

static pk_result together(pk_context *context) {
    for (uint32_t i = 0; i < pk_child_count(context); i++) pk_child_tick(context, i);
    return count_up_to(context, 20) ? PK_SUCCESS : PK_RUNNING;
}

static pk_result puppet(pk_context *context) {
    if (pk_child_is_running(context, 0))
        pk_child_tick(context, 0);
    else
        pk_child_start(context, 0, "salute", NULL, 0);
    return PK_RUNNING;
}

static bool lucky(pk_context *context) {
    let_meddle(context->user, context->world, context->agent);
    return pk_context_random(context) < 0.3;
}

static uint32_t everyone(pk_context *context, pk_agent_id *out, uint32_t capacity) {
    pk_pose poses[6];
    uint32_t count = 0, listed = 0;
    pk_world_get_poses(context->world, poses, PK_COUNT(poses), sizeof *poses, &count);
    for (; listed < count && listed < capacity && listed < PK_COUNT(poses); listed++) out[listed] = poses[listed].agent;
    let_meddle(context->user, context->world, context->agent);
    return listed;
}

static void on_link(void *meddler, pk_world *world, const pk_link *link) {
    let_meddle(meddler, world, link->agent);
}

static void single_file(void *unused, pk_offset *out, uint32_t count) {
    (void)unused;
    for (uint32_t i = 0; i < count; i++) out[i] = (pk_offset){0, -1 - (float)i};
}

static pk_status declare_nodes(void *meddler, pk_world *world) {
    static const struct {
        const char *name;
        pk_node_kind kind;
        pk_update_fn update;
    } nodes[] = {{"salute", PK_NODE_DYNAMIC_SEQUENCE, salute},
                 {"drill", PK_NODE_DYNAMIC_SEQUENCE, drill},
                 {"twice", PK_NODE_DECORATOR, twice},
                 {"together", PK_NODE_COMPOSITE, together},
                 {"puppet", PK_NODE_FOREIGN, puppet}};
    pk_status status = PK_OK;
    for (uint32_t i = 0; i < PK_COUNT(nodes) && status == PK_OK; i++) {
        pk_node_def def;
        pk_node_def_init(&def, sizeof def);
        def.name = nodes[i].name;
        def.kind = nodes[i].kind;
        def.update = nodes[i].update;
        def.stop = stop;
        def.state = &rounds_table;
        def.user = meddler;
        status = pk_world_register_node(world, &def);
    }
    return status;
}

static pk_status declare_actions(void *meddler, pk_world *world) {
    pk_action_def def;
    pk_action_def_init(&def, sizeof def);
    def.name = "wave";
    def.args = &rounds_table;
    pk_status status = pk_world_register_action(world, &def);
    def.name = "work";
    def.update = work;
    def.stop = stop;
    def.state = &rounds_table;
    def.user = meddler;
    return status == PK_OK ? pk_world_register_action(world, &def) : status;
}

pk_status full_game_declare(void *meddler, pk_world *world) {
    pk_input_def input;
    pk_input_def_init(&input, sizeof input);
    input.name = "lucky";
    input.predicate = lucky;
    pk_targets_def targets;
    pk_targets_def_init(&targets, sizeof targets);
    targets.name = "everyone";
    targets.list = everyone;
    input.user = targets.user = meddler;
    pk_status status = declare_actions(meddler, world);
    if (status == PK_OK) status = declare_nodes(meddler, world);
    if (status == PK_OK) status = pk_world_register_input(world, &input);
    if (status == PK_OK) status = pk_world_register_targets(world, &targets);
    if (status == PK_OK) status = pk_world_register_handler(world, "on_link", on_link, meddler);
    if (status == PK_OK) status = pk_world_register_formation(world, "file", single_file, NULL);
    return status;
}

pk_status full_game_start(pk_assets *assets, const pk_level *level, const pk_world_def *def, Meddler *meddler,
                          pk_sandbox **out, pk_error *error) {
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    if (def) world = *def;
    world.level = level;
    pk_sandbox_def sandbox;
    pk_sandbox_def_init(&sandbox, sizeof sandbox);
    sandbox.world = &world;
    sandbox.declare = full_game_declare;
    sandbox.user = meddler;
    return pk_sandbox_create(&sandbox, assets, out, error);
}

void full_game_serve(pk_world *world) {
    /* Every other step, so that some are always open. */
    if (pk_world_get_step_count(world) % 2) return;
    pk_command command;
    while (pk_world_poll_commands(world, &command, 1, sizeof command))
        pk_world_finish_command(world, command.ticket, PK_SUCCESS);
    pk_query query;
    while (pk_world_poll_queries(world, &query, 1, sizeof query)) {
        pk_vec3 way[] = {query.from, query.to};
        pk_answer answer = {
            query.ticket, query.kind == PK_QUERY_RAY ? PK_ANSWER_CLEAR : PK_ANSWER_FOUND, 1, query.to, PK_COUNT(way),
            way};
        pk_world_answer(world, &answer, 1, sizeof answer);
    }
}
