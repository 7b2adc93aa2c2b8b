/* A guard's tree with C predicates and actions, beside the same guard as a hand-written state machine. */
#include "guard_routines.h"

static uint32_t agent_mood(const pk_context *context) {
    return guard_mood((uint32_t)context->agent_user, (uint32_t)context->step);
}

static bool is_afraid(pk_context *context) {
    return agent_mood(context) == 0;
}

static bool is_angry(pk_context *context) {
    return agent_mood(context) == 1;
}

static bool is_curious(pk_context *context) {
    return agent_mood(context) == 2;
}

typedef struct Ticks {
    int32_t ticks;
} Ticks;

static pk_result update_work(pk_context *context) {
    if (--((Ticks *)context->state)->ticks > 0) return PK_RUNNING;
    ++*(uint32_t *)context->user;
    return PK_SUCCESS;
}

static pk_result start_work(pk_context *context) {
    *(Ticks *)context->state = *(const Ticks *)context->args;
    return update_work(context);
}

static pk_item build_routine(pk_assets *assets, const int32_t *routine) {
    pk_item actions[LONGEST_ROUTINE];
    uint32_t count = 0;
    for (; routine[count]; count++)
        actions[count] = pk_item_put(assets, pk_item_map(assets), "work", pk_item_number(assets, routine[count]));
    return pk_node_group(assets, "sequence", actions, count);
}

static bool set_up_guards(pk_world *world, uint32_t *finished) {
    static const pk_field fields[] = {PK_FIELD(Ticks, ticks, INT32)};
    static const pk_table table = PK_TABLE(Ticks, fields);
    static const char *const names[GUARD_BRANCHES] = {"afraid", "angry", "curious", NULL};
    static const pk_predicate_fn predicates[GUARD_BRANCHES] = {is_afraid, is_angry, is_curious, NULL};
    pk_action_def action;
    pk_action_def_init(&action, sizeof action);
    action.name = "work";
    action.start = start_work;
    action.update = update_work;
    action.user = finished;
    action.args = action.state = &table;
    bool sound = pk_world_register_action(world, &action) == PK_OK;

    pk_assets *assets = pk_assets_create(NULL);
    pk_item branches[GUARD_BRANCHES];
    for (uint32_t i = 0; i < GUARD_BRANCHES; i++) {
        pk_input_def input;
        pk_input_def_init(&input, sizeof input);
        input.name = names[i];
        input.predicate = predicates[i];
        if (input.name) sound &= pk_world_register_input(world, &input) == PK_OK;
        branches[i] = pk_node_when(assets, names[i], build_routine(assets, guard_routines[i]));
    }
    pk_assets_define(assets, "trees", "guard", pk_node_group(assets, "selector", branches, GUARD_BRANCHES));
    pk_agent_type_def type;
    pk_agent_type_def_init(&type, sizeof type);
    type.tree = "guard";
    pk_assets_add_type(assets, "guard", &type);
    sound = sound && pk_world_set_assets(world, assets) == PK_OK;
    pk_assets_destroy(assets);
    return sound && guards_spawn(world, NULL);
}

/* Times whole steps of the world. */
static uint32_t run_trees(Bench *bench, double *seconds, pk_tree_info *tree) {
    uint32_t finished = 0;
    pk_world *world = NULL;
    bool sound = pk_world_create(NULL, &world, NULL) == PK_OK && set_up_guards(world, &finished);
    double start = bench_cpu_seconds();
    for (uint32_t step = 0; sound && step < GUARD_STEPS; step++) sound = pk_world_step(world, 1.0 / 60) == PK_OK;
    *seconds = bench_cpu_seconds() - start;
    if (bench_check(bench, sound, "%s", pk_world_get_error(world)))
        pk_world_get_trees(world, tree, 1, sizeof *tree, NULL);
    pk_world_destroy(world);
    return finished;
}

BENCH_WORKLOAD(tree) {
    guards_compare(bench, run_trees);
}
