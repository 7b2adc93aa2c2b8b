/* The module, and its phase of the step. */
#include "decide/brain_archive.h"
#include "decide/brains.h"
#include "decide/commands.h"
#include "decide/targets.h"
#include "decide/think.h"

enum {
    BRAINS_A_JOB = 256
};

bool pki_decide_scans_allies(const pk_world *world) {
    return world->decide->ally_scanners != 0;
}

void pki_decide_step(pk_world *world) {
    Decide *decide = world->decide;
    pki_commands_tidy(decide);
    if (decide->ally_scanners) pki_targets_prepare(world);
    if (decide->pass_counts[PASS_PARALLEL])
        pki_run_parallel(world, decide->cursors.count, BRAINS_A_JOB, pki_think, &(BrainPass){PASS_PARALLEL});
    if (decide->pass_counts[PASS_SERIAL])
        pki_think(pki_main_job(world), 0, decide->cursors.count, &(BrainPass){PASS_SERIAL});
    decide->allies_are_fresh = false;
    pki_commit(world);
    pki_brains_apply_pending(world);
    decide->last_dt = world->dt;
}

static bool decide_create(pk_world *world) {
    Decide *decide = world->decide = pki_alloc(&world->allocator, 1, sizeof *decide);
    return decide && STATE_COLUMN(world, decide->cursors) && STATE_COLUMN(world, decide->controls) &&
           STATE_HEAP(world, decide->blocks) && STATE_ARRAY(world, decide->pending) &&
           STATE_FIXED(world, decide->last_dt) && STATE_FIXED(world, decide->pass_counts) &&
           STATE_FIXED(world, decide->ally_scanners) && STATE_FIXED(world, decide->long_lists) &&
           pki_targets_create(world);
}

static void decide_destroy(pk_world *world) {
    Decide *decide = world->decide;
    if (!decide) return;
    pki_grid_free(&decide->allies, &world->allocator);
    ARRAY_FREE(&world->allocator, decide->memos);
    ARRAY_FREE(&world->allocator, decide->commands);
    ARRAY_FREE(&world->allocator, decide->command_args);
    ARRAY_FREE(&world->allocator, decide->orphans);
    pki_free(&world->allocator, decide);
}

static pk_status decide_spawn(pk_world *world, uint32_t index) {
    world->decide->controls.at[index].own_interval = -1;
    uint32_t tree = world->defs->decide->types[world->agents.at[index].type].tree;
    return pki_brain_install(world, index, tree) ? PK_OK : pki_fail_memory(world);
}

static void decide_remove(pk_world *world, uint32_t index) {
    pki_brain_abort(world, index);
    pki_brain_drop_pending(world->decide, pki_agent_id(world, index));
    pki_brain_install(world, index, PKI_NONE);
}

static void decide_restored(pk_world *world) {
    /* A snapshot does not hold the memos. */
    for (uint32_t i = 0; i < world->decide->cursors.count; i++)
        world->decide->cursors.at[i].flags &= (uint8_t)~BRAIN_SETTLED;
    pki_orphans_stop(world);
    pki_brains_apply_pending(world);
    if (!world->same_run) pki_commands_reissue(world);
}

const Module pki_decide_module = {.name = "decide",
                                  .sections = &pki_decide_sections,
                                  .type_keys = &pki_brain_type_keys,
                                  .create = decide_create,
                                  .destroy = decide_destroy,
                                  .compile = pki_decide_compile,
                                  .spawn = decide_spawn,
                                  .remove = decide_remove,
                                  .archive = pki_brains_archive,
                                  .before_reload = pki_brains_before_reload,
                                  .restored = decide_restored};
