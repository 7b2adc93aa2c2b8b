/* The module, and the squads' part of a step: duties and slots before the brains decide, and the walking after. */
#include "squad/squad_step.h"

#include "squad/duties.h"
#include "squad/layout.h"
#include "squad/squad_movement.h"

/* The work of one step. The share for each member is twice what squads need that all march over open ground. */
enum {
    LAYOUT_BUDGET = 20000,
    LAYOUT_BUDGET_PER_MEMBER = 2
};

static bool create_squads(pk_world *world) {
    Squads *squads = world->squads = pki_alloc(&world->allocator, 1, sizeof *squads);
    return squads && STATE_ARRAY(world, squads->all) && STATE_COLUMN(world, squads->places) &&
           STATE_HEAP(world, squads->heap) && STATE_FIXED(world, squads->census);
}

static void destroy_squads(pk_world *world) {
    Squads *squads = world->squads;
    if (!squads) return;
    ARRAY_FREE(&world->allocator, squads->offsets);
    ARRAY_FREE(&world->allocator, squads->placements);
    ARRAY_FREE(&world->allocator, squads->words);
    pki_free(&world->allocator, squads);
}

static void compile_squads(Compiler *compiler) {
    compiler->defs->squads = ARENA_NEW(compiler->arena, SquadDefs, 1);
    if (!compiler->defs->squads) return;
    pki_formations_compile(compiler);
    pki_duties_compile(compiler);
}

/* Format 1 also asked for cover under this asker, with no subject. */
static void squads_take_answer(pk_world *world, const Query *query, const Answer *answer) {
    Squad *squad = pki_squad_find(world, (pk_squad_id){query->subject});
    if (squad) pki_cache_take(world, &squad->answers, query, answer);
}

static const pk_key squad_section_keys[] = {
    {.name = "formations",
     .kind = PK_KEY_NAMED,
     .description = "Where the members of a squad stand.",
     .nested = &pki_formation_schema},
    {.name = "duties",
     .kind = PK_KEY_NAMED,
     .description = "Who helps whom within a squad.",
     .nested = &pki_duty_schema},
};
static const pk_schema squad_sections = PK_SCHEMA("squads", squad_section_keys);

const Module pki_squads_module = {.name = "squads",
                                  .sections = &squad_sections,
                                  .asker = ASKER_SQUADS,
                                  .create = create_squads,
                                  .destroy = destroy_squads,
                                  .compile = compile_squads,
                                  .remove = pki_squad_drop,
                                  .archive = pki_squads_archive,
                                  .answer = squads_take_answer};

/* Serves the layouts that have begun, in turn, from where the last step's budget ran out. The questions of all squads
 * go to the host together, a round at a time. */
static void lay_out_squads(pk_world *world, uint32_t budget) {
    Squads *squads = world->squads;
    for (bool asked = true, again = false; asked && budget; again = true) {
        asked = false;
        for (uint32_t i = 0, first = squads->census.next_layout; i < squads->all.count && budget; i++) {
            uint32_t index = (first + i) % squads->all.count;
            Squad *squad = &squads->all.at[index];
            if (!squad->count || !squad->layout.rounds || squad->answers.open) continue;
            if (again && squad->layout.progress.stage) continue; /* it has had its share */
            budget -= pki_min_u32(pki_layout_continue(world, squad, budget), budget);
            if (!budget) squads->census.next_layout = index + 1;
            asked |= squad->answers.open != 0;
        }
        if (asked) pki_queries_flush(world);
    }
}

void pki_squads_plan(pk_world *world) {
    uint32_t budget = LAYOUT_BUDGET;
    for (uint32_t i = 0; i < world->squads->all.count; i++) {
        Squad *squad = &world->squads->all.at[i];
        if (!squad->count) continue;
        budget += squad->count * LAYOUT_BUDGET_PER_MEMBER;
        pki_duties_assign(world, squad);
        pki_anchor_update(world, squad);
    }
    lay_out_squads(world, budget);
}

void pki_squads_move(pk_world *world) {
    for (uint32_t i = 0; i < world->squads->all.count; i++)
        if (world->squads->all.at[i].count) pki_follow_formation(world, &world->squads->all.at[i]);
}
