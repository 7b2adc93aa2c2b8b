/* The guard of tree.c as a file would have it, with expressions over a board and `wait`s, beside the same state
 * machine. The game's writes to the board are timed too. */
#include "guard_routines.h"

#include "picket/text.h"

#include <stdlib.h>
#include <string.h>

/* An action of N ticks ends on the last of them, so it is a wait of N - 1 steps. */
static const char guard_yaml[] =
    "picket: 1\n"
    "boards: {mind: {keys: {fear: 0, health: 100, enemy_near: false, noise: 0}}}\n"
    "types: {guard: {tree: guard}}\n"
    "trees:\n"
    "  guard:\n"
    "    selector:\n"
    "      - {when: mind.fear > 0.5 or mind.health < 20, do: [wait: 0, wait: 29 / 60, wait: 9 / 60]}\n"
    "      - {when: mind.enemy_near and mind.health >= 50, do: [wait: 9 / 60, wait: 0, wait: 9 / 60]}\n"
    "      - {when: mind.noise > 0.25, do: [wait: 29 / 60, wait: 9 / 60]}\n"
    "      - {when: not mind.enemy_near, do: [wait: 0, wait: 29 / 60, wait: 9 / 60]}\n";

/* Writes the keys that a change of mood changes. `old` is past the last mood at the start. */
static bool change_mood(pk_world *world, pk_agent_id agent, uint32_t old, uint32_t mood) {
    static const char *const keys[] = {"mind.fear", "mind.enemy_near", "mind.noise"};
    return (old >= PK_COUNT(keys) || pk_agent_set_number(world, agent, keys[old], 0) == PK_OK) &&
           (mood >= PK_COUNT(keys) || pk_agent_set_number(world, agent, keys[mood], 1) == PK_OK);
}

/* Moods change every MOOD_STEPS, so the same guards change together, and the game visits only those. */
static bool change_moods(pk_world *world, const pk_agent_id *guards, uint32_t step) {
    bool sound = true;
    uint32_t first = 0;
    while (step && (step + 7 * first) % MOOD_STEPS) first++;
    for (uint32_t i = first; i < GUARDS; i += step ? MOOD_STEPS : 1)
        sound &= change_mood(world, guards[i], step ? guard_mood(i, step - 1) : 8, guard_mood(i, step));
    return sound;
}

static void count_wait(void *finished, const pk_event *event) {
    *(uint32_t *)finished += event->kind == PK_EVENT_ACTION && event->to == PK_SUCCESS;
}

/* With `finished`, it counts the waits that end. Returns the hash of the final state. */
static uint64_t run_world(Bench *bench, double *seconds, pk_tree_info *tree, uint32_t *finished) {
    pk_agent_id *guards = bench_alloc(GUARDS, sizeof *guards);
    pk_assets *assets = pk_assets_create(NULL);
    pk_world *world = NULL;
    bool sound = pk_world_create(NULL, &world, NULL) == PK_OK &&
                 pk_text_parse(assets, "guard.yaml", guard_yaml, strlen(guard_yaml)) == PK_OK &&
                 pk_world_set_assets(world, assets) == PK_OK && guards_spawn(world, guards) &&
                 (!finished || pk_world_set_trace(world, count_wait, finished) == PK_OK);
    double start = bench_cpu_seconds();
    for (uint32_t step = 0; sound && step < GUARD_STEPS; step++)
        sound = change_moods(world, guards, step) && pk_world_step(world, 1.0 / 60) == PK_OK;
    *seconds = bench_cpu_seconds() - start;
    if (bench_check(bench, sound, "%s", pk_world_get_error(world)))
        pk_world_get_trees(world, tree, 1, sizeof *tree, NULL);
    uint64_t hash = pk_world_hash(world);
    pk_world_destroy(world);
    pk_assets_destroy(assets);
    free(guards);
    return hash;
}

/* Counting needs events, which would be timed. So one untimed run counts, and each timed run must end as that did. */
static uint32_t run_yaml_trees(Bench *bench, double *seconds, pk_tree_info *tree) {
    static uint32_t finished;
    static uint64_t counted_hash;
    if (!finished) counted_hash = run_world(bench, seconds, tree, &finished);
    return run_world(bench, seconds, tree, NULL) == counted_hash ? finished : 0;
}

BENCH_WORKLOAD(tree_yaml) {
    guards_compare(bench, run_yaml_trees);
}
