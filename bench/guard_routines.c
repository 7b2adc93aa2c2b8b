#include "guard_routines.h"

#include <stdlib.h>

enum {
    EXPECTED_ACTIONS = 494792
};

const int32_t guard_routines[GUARD_BRANCHES][LONGEST_ROUTINE + 1] = {{1, 30, 10}, {10, 1, 10}, {30, 10}, {1, 30, 10}};

typedef struct Machine {
    uint32_t state; /* one more than the branch; zero between two runs */
    uint32_t action;
    int32_t remaining;
} Machine;

static void tick_machine(Machine *machine, uint32_t mood, uint32_t *finished) {
    uint32_t branch = mood < GUARD_BRANCHES ? mood : GUARD_BRANCHES - 1;
    if (machine->state != branch + 1) *machine = (Machine){branch + 1, 0, *guard_routines[branch]};
    while (--machine->remaining == 0) {
        ++*finished;
        machine->remaining = guard_routines[branch][++machine->action];
        if (!machine->remaining) machine->state = 0;
    }
}

static uint32_t run_machines(double *seconds) {
    Machine *machines = bench_alloc(GUARDS, sizeof *machines);
    uint32_t finished = 0;
    double start = bench_cpu_seconds();
    for (uint32_t step = 0; step < GUARD_STEPS; step++)
        for (uint32_t i = 0; i < GUARDS; i++) tick_machine(&machines[i], guard_mood(i, step), &finished);
    *seconds = bench_cpu_seconds() - start;
    free(machines);
    return finished;
}

bool guards_spawn(pk_world *world, pk_agent_id *ids) {
    bool sound = true;
    pk_agent_def agent;
    pk_agent_def_init(&agent, sizeof agent);
    agent.type = "guard";
    for (pk_agent_id id; sound && agent.user < GUARDS; agent.user++) {
        uint32_t row = (uint32_t)agent.user / 100, column = (uint32_t)agent.user % 100;
        agent.position = (pk_vec3){(float)column * 2, 0, (float)row * 2};
        sound = pk_agent_create(world, &agent, ids ? &ids[agent.user] : &id) == PK_OK;
    }
    return sound;
}

void guards_compare(Bench *bench, RunGuardsFn run_trees) {
    double ours[GUARD_ROUNDS], reference[GUARD_ROUNDS];
    pk_tree_info tree = {0};
    uint32_t actions = 0;
    for (int round = 0; round < GUARD_ROUNDS; round++) {
        uint32_t by_machines = run_machines(&reference[round]);
        actions = run_trees(bench, &ours[round], &tree);
        if (!bench_check(bench, actions == EXPECTED_ACTIONS && by_machines == EXPECTED_ACTIONS,
                         "the trees finished %u actions and the state machines %u, not %d", actions, by_machines,
                         EXPECTED_ACTIONS))
            return;
    }
    double tick = bench_median(ours, GUARD_ROUNDS) * 1e9 / GUARDS / GUARD_STEPS;
    double reference_tick = bench_median(reference, GUARD_ROUNDS) * 1e9 / GUARDS / GUARD_STEPS;
    bench_report(bench, "ratio", tick / reference_tick, "");
    bench_report(bench, "tick", tick, "ns");
    bench_report(bench, "state_machine_tick", reference_tick, "ns");
    bench_report(bench, "state_an_agent", tree.state_bytes, "bytes");
    bench_report(bench, "actions_done", actions, "");
}
