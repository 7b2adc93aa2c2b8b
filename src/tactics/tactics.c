/* The module: it ties each kind of task to the code that serves it. */
#include "tactics/tactics.h"

#include "squad/squads.h"
#include "tactics/place_run.h"
#include "tactics/searcher.h"
#include "tactics/sneak.h"

enum {
    DEFAULT_TACTICS_BUDGET = 10000
};

static bool tactics_create(pk_world *world) {
    Tactics *tactics = world->tactics = pki_alloc(&world->allocator, 1, sizeof *tactics);
    if (!tactics) return false;
    tactics->settings.budget = DEFAULT_TACTICS_BUDGET;
    world->squads->archive_claims = pki_claims_archive;
    return pki_tasks_declare(world, TASK_CLAIM, sizeof(PlaceTask)) &&
           pki_tasks_declare(world, TASK_FINDING, sizeof(PlaceTask)) &&
           pki_tasks_declare(world, TASK_SEARCH, sizeof(Searcher)) &&
           pki_tasks_declare(world, TASK_SNEAK, sizeof(Sneak)) && STATE_COLUMN(world, tactics->numbers) &&
           STATE_HEAP(world, tactics->heap) && pki_state_add(world, &tactics->hunts.raw, sizeof(Hunt), false) &&
           STATE_FIXED(world, tactics->settings);
}

static void tactics_destroy(pk_world *world) {
    Tactics *tactics = world->tactics;
    if (!tactics) return;
    ARRAY_FREE(&world->allocator, tactics->queue);
    ARRAY_FREE(&world->allocator, tactics->occupants);
    pki_free(&world->allocator, tactics);
}

static void tactics_remove(pk_world *world, uint32_t agent) {
    pki_place_task_remove(world, TASK_CLAIM, agent);
    pki_place_task_remove(world, TASK_FINDING, agent);
    pki_searcher_remove(world, agent);
    pki_sneak_remove(world, agent);
}

static void tactics_archive(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {PK_FIELD(struct TacticsSettings, hunts_begun, UINT64),
                                      PK_FIELD(struct TacticsSettings, budget, UINT32)};
    static const pk_table table = PK_TABLE(struct TacticsSettings, fields);
    if (!pki_archive_record(archive, "settings", &table, &world->tactics->settings))
        world->tactics->settings.hunts_begun = 0;
    pki_findings_archive(world, archive);
    pki_hunts_archive(world, archive);
    pki_searchers_archive(world, archive);
    pki_sneaks_archive(world, archive);
}

static const pk_key tactics_section_keys[] = {
    {.name = "places",
     .kind = PK_KEY_NAMED,
     .description = "Queries for `find_place` and `take_place`.",
     .nested = &pki_place_schema},
    {.name = "cover", .kind = PK_KEY_NAMED, .description = "Queries for `take_cover`.", .nested = &pki_cover_schema},
};
static const pk_schema tactics_sections = PK_SCHEMA("tactics", tactics_section_keys);

const Module pki_tactics_module = {.name = "tactics",
                                   .sections = &tactics_sections,
                                   .asker = ASKER_TACTICS,
                                   .create = tactics_create,
                                   .destroy = tactics_destroy,
                                   .compile = pki_place_queries_compile,
                                   .remove = tactics_remove,
                                   .archive = tactics_archive,
                                   .answer = pki_tasks_answer};

/* Searchers get twice the budget, since they go on looking for as long as they search. */
void pki_tactics_step(pk_world *world) {
    uint32_t budget = pki_min_u32(world->tactics->settings.budget, UINT32_MAX / 2);
    if (!budget) budget = UINT32_MAX / 2;
    pki_tasks_serve(world, TASK_CLAIM, TASK_FINDING, pki_place_task_serve, budget);
    pki_tasks_serve(world, TASK_SNEAK, TASK_SNEAK, pki_sneak_serve, budget);
    pki_hunts_sweep(world);
    pki_tasks_serve(world, TASK_SEARCH, TASK_SEARCH, pki_searcher_serve, 2 * budget);
}
