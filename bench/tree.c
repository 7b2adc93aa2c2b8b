/* A guard's tree with C predicates and actions, beside the same guard as a hand-written state machine. */
#include "bench.h"

#include <stdlib.h>

enum {
    AGENTS = 10000,
    STEPS = 600,
    ROUNDS = 9,
    BRANCHES = 4,
    LONGEST_BRANCH = 3,
    EXPECTED_ACTIONS = 494792
};

/* How many ticks each action of each branch lasts; zero ends a branch. */
static const int32_t routines[BRANCHES][LONGEST_BRANCH + 1] = {{1, 30, 10}, {10, 1, 10}, {30, 10}, {1, 30, 10}};

static uint32_t mood_of(uint32_t agent, uint32_t step) {
    return ((step + 7 * agent) / 120 + agent) % 8;
}

typedef struct Machine {
    uint32_t state; /* one more than the branch; zero between two runs */
    uint32_t action;
    int32_t remaining;
} Machine;

static void tick_machine(Machine *machine, uint32_t mood, uint32_t *finished) {
    uint32_t branch = mood < BRANCHES ? mood : BRANCHES - 1;
    if (machine->state != branch + 1) *machine = (Machine){branch + 1, 0, *routines[branch]};
    while (--machine->remaining == 0) {
        ++*finished;
        machine->remaining = routines[branch][++machine->action];
        if (!machine->remaining) machine->state = 0;
    }
}

static uint32_t run_machines(double *seconds) {
    Machine *machines = bench_alloc(AGENTS, sizeof *machines);
    uint32_t finished = 0;
    double start = bench_cpu_seconds();
    for (uint32_t step = 0; step < STEPS; step++)
        for (uint32_t i = 0; i < AGENTS; i++) tick_machine(&machines[i], mood_of(i, step), &finished);
    *seconds = bench_cpu_seconds() - start;
    free(machines);
    return finished;
}

static uint32_t agent_mood(const pk_context *context) {
    return mood_of((uint32_t)context->agent_user, (uint32_t)context->step);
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
    pk_item actions[LONGEST_BRANCH];
    uint32_t count = 0;
    for (; routine[count]; count++)
        actions[count] = pk_item_put(assets, pk_item_map(assets), "work", pk_item_number(assets, routine[count]));
    return pk_node_group(assets, "sequence", actions, count);
}

static bool set_up_guards(pk_world *world, uint32_t *finished) {
    static const pk_field fields[] = {PK_FIELD(Ticks, ticks, INT32)};
    static const pk_table table = PK_TABLE(Ticks, fields);
    static const char *const names[BRANCHES] = {"afraid", "angry", "curious", NULL};
    static const pk_predicate_fn predicates[BRANCHES] = {is_afraid, is_angry, is_curious, NULL};
    pk_action_def action;
    pk_action_def_init(&action, sizeof action);
    action.name = "work";
    action.start = start_work;
    action.update = update_work;
    action.user = finished;
    action.args = action.state = &table;
    bool sound = pk_world_register_action(world, &action) == PK_OK;

    pk_assets *assets = pk_assets_create(NULL);
    pk_item branches[BRANCHES];
    for (uint32_t i = 0; i < BRANCHES; i++) {
        pk_input_def input;
        pk_input_def_init(&input, sizeof input);
        input.name = names[i];
        input.predicate = predicates[i];
        if (input.name) sound &= pk_world_register_input(world, &input) == PK_OK;
        branches[i] = pk_node_when(assets, names[i], build_routine(assets, routines[i]));
    }
    pk_assets_define(assets, "trees", "guard", pk_node_group(assets, "selector", branches, BRANCHES));
    pk_agent_type_def type;
    pk_agent_type_def_init(&type, sizeof type);
    type.tree = "guard";
    pk_assets_add_type(assets, "guard", &type);
    sound = sound && pk_world_set_assets(world, assets) == PK_OK;
    pk_assets_destroy(assets);

    pk_agent_def agent;
    pk_agent_def_init(&agent, sizeof agent);
    agent.type = "guard";
    for (pk_agent_id id; sound && agent.user < AGENTS; agent.user++) {
        uint32_t row = (uint32_t)agent.user / 100, column = (uint32_t)agent.user % 100;
        agent.position = (pk_vec3){(float)column * 2, 0, (float)row * 2};
        sound = pk_agent_create(world, &agent, &id) == PK_OK;
    }
    return sound;
}

/* Times whole steps of the world. */
static uint32_t run_trees(Bench *bench, double *seconds, pk_tree_info *tree) {
    uint32_t finished = 0;
    pk_world *world = NULL;
    bool sound = pk_world_create(NULL, &world, NULL) == PK_OK && set_up_guards(world, &finished);
    double start = bench_cpu_seconds();
    for (uint32_t step = 0; sound && step < STEPS; step++) sound = pk_world_step(world, 1.0 / 60) == PK_OK;
    *seconds = bench_cpu_seconds() - start;
    if (bench_check(bench, sound, "%s", pk_world_get_error(world)))
        pk_world_get_trees(world, tree, 1, sizeof *tree, NULL);
    pk_world_destroy(world);
    return finished;
}

BENCH_WORKLOAD(tree) {
    double ours[ROUNDS], reference[ROUNDS];
    pk_tree_info tree = {0};
    uint32_t actions = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t by_machines = run_machines(&reference[round]);
        actions = run_trees(bench, &ours[round], &tree);
        if (!bench_check(bench, actions == EXPECTED_ACTIONS && by_machines == EXPECTED_ACTIONS,
                         "the trees finished %u actions and the state machines %u, not %d", actions, by_machines,
                         EXPECTED_ACTIONS))
            return;
    }
    double tick = bench_median(ours, ROUNDS) * 1e9 / AGENTS / STEPS;
    double reference_tick = bench_median(reference, ROUNDS) * 1e9 / AGENTS / STEPS;
    bench_report(bench, "ratio", tick / reference_tick, "");
    bench_report(bench, "tick", tick, "ns");
    bench_report(bench, "state_machine_tick", reference_tick, "ns");
    bench_report(bench, "state_an_agent", tree.state_bytes, "bytes");
    bench_report(bench, "actions_done", actions, "");
}
