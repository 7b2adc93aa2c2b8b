/* The guard that `tree` and `tree_yaml` run, and the hand-written state machine that both are compared with. */
#ifndef BENCH_GUARD_ROUTINES_H
#define BENCH_GUARD_ROUTINES_H

#include "bench.h"

enum {
    GUARDS = 10000,
    GUARD_STEPS = 600,
    GUARD_ROUNDS = 9,
    GUARD_BRANCHES = 4,
    LONGEST_ROUTINE = 3,
    MOOD_STEPS = 120 /* that a mood lasts */
};

/* How many ticks each action of each branch lasts; zero ends a branch. */
extern const int32_t guard_routines[GUARD_BRANCHES][LONGEST_ROUTINE + 1];

/* From 0 to 7. Each of the first three has a branch of its own, and the rest share the last. */
static inline uint32_t guard_mood(uint32_t agent, uint32_t step) {
    return ((step + 7 * agent) / MOOD_STEPS + agent) % 8;
}

/* Spawns the guards as the type "guard", with their numbers as user values. `ids` may be null. */
bool guards_spawn(pk_world *world, pk_agent_id *ids);
/* One timed run of the trees. Returns how many actions they finished, and describes their tree. */
typedef uint32_t (*RunGuardsFn)(Bench *bench, double *seconds, pk_tree_info *tree);
/* Runs the trees and the state machines in turn, checks that they agree, and reports. */
void guards_compare(Bench *bench, RunGuardsFn run_trees);

#endif
