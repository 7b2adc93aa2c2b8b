/* The squads' part of a step: duties and slots before the brains decide, and the walking after. */
#include "squad/squad_step.h"

#include "squad/duties.h"
#include "squad/layout.h"
#include "squad/squad_movement.h"
#include "tactics/cover.h"

static void tactics_role_changed(pk_world *world, uint32_t agent) {
    const Member *member = pki_member_of(world, agent);
    pki_move_stop(pki_main_lane(world), agent, MOVE_OWNER_SQUAD);
    pki_move_set_leads(world, agent, member && member->slot == PKI_NONE);
    pki_move_set_gives_way(world, agent, member && member->slot != PKI_NONE);
}

static bool tactics_create(pk_world *world) {
    world->squads->role_changed = tactics_role_changed;
    return true;
}

const Module pki_tactics_module = {.name = "tactics", .create = tactics_create};

/* The questions of all squads go to the host together, a round at a time. */
static void tactics_lay_out(pk_world *world) {
    const Squads *squads = world->squads;
    for (bool asked = true; asked;) {
        asked = false;
        for (uint32_t i = 0; i < squads->all.count; i++) {
            Squad *squad = &squads->all.at[i];
            if (!squad->count || squad->answers.open) continue;
            pki_layout_continue(world, squad);
            asked |= squad->answers.open != 0;
        }
        if (asked) pki_queries_flush(world);
    }
}

void pki_tactics_step(pk_world *world) {
    for (uint32_t i = 0; i < world->squads->all.count; i++) {
        Squad *squad = &world->squads->all.at[i];
        if (!squad->count) continue;
        pki_duties_assign(world, squad);
        pki_course_update(world, squad);
    }
    tactics_lay_out(world);
}

void pki_tactics_after_decide(pk_world *world) {
    pki_cover_search(world);
    for (uint32_t i = 0; i < world->squads->all.count; i++)
        if (world->squads->all.at[i].count) pki_march(world, &world->squads->all.at[i]);
}
