#include "query/ground_changes.h"

#include "level/changing.h"
#include "query/ground_view.h"
#include "query/query_state.h"

/* A walker that is further than this from its floor in another level is put on it. */
#define GROUND_FLOOR_GAP 0.5f

static const pk_level *walked_level(const Ground *ground) {
    return ground->is_mapped ? ground->job->world->level : NULL;
}

const pk_door_def *pki_ground_door(const Ground *ground, uint32_t door) {
    const pk_level *level = walked_level(ground);
    return level && door < level->door_count ? &level->doors[door] : NULL;
}

const pk_connection_def *pki_ground_connection(const Ground *ground, uint32_t connection) {
    const pk_level *level = walked_level(ground);
    return level && connection < level->connection_count ? &level->connections[connection] : NULL;
}

const char *pki_ground_door_name(const Ground *ground, uint32_t door) {
    const pk_world *world = ground->job->world;
    return *world->level->doors[door].name ? pki_text(world, world->level_state->bound.names.at[door]) : "";
}

bool pki_ground_has_closed_doors(const pk_world *world) {
    return world->level_state->facts.closed_doors != 0;
}

bool pki_ground_opens_doors(const Ground *ground) {
    return ground->is_mapped && pki_ground_view(ground).opens_doors;
}

bool pki_ground_may_open(const Ground *ground, uint32_t door) {
    const NavView view = pki_ground_view(ground), planning = pki_view_for_planning(&view);
    return pki_filter_opens(&planning.nav.filter, door);
}

void pki_ground_open_door(const Ground *ground, uint32_t door) {
    pki_door_move_later(ground->job, door, true, pki_agent_id(ground->job->world, ground->agent));
}

bool pki_ground_may_take(const Ground *ground, uint32_t connection) {
    const NavView view = pki_ground_view(ground);
    return pki_filter_takes(&view.nav.filter, connection);
}

bool pki_ground_has_areas(const pk_world *world) {
    return world->level_state->overlay.areas.present != 0;
}

float pki_ground_speed(const pk_world *world, Vec3 position) {
    return pki_area_speed(world, position);
}

bool pki_ground_is_costly(const Ground *ground, Vec3 from, Vec3 to) {
    if (!ground->is_mapped || !pki_ground_has_areas(ground->job->world)) return false;
    const NavView view = pki_ground_view(ground);
    return pki_view_surcharge(&view, from, to) > 0;
}

bool pki_ground_has_changes(const pk_world *world) {
    return world->level_state->changes.count != 0;
}

PathEffect pki_ground_change_effect(const Ground *ground, const PathOutline *path) {
    const NavView view = pki_ground_view(ground);
    return pki_level_change_effect(ground->job->world->level_state, &view, path);
}

void pki_ground_forget_changes(pk_world *world) {
    world->level_state->changes.count = 0;
}

/* False if it can stay where it is. */
static bool move_onto_floor(pk_world *world, uint32_t index, bool heights_count) {
    Agent *agent = &world->agents.at[index];
    const NavView view = pki_level_view(pki_main_job(world), agent->type, agent->radius);
    if (agent->flags & (AGENT_VIRTUAL | AGENT_HOST_MOVES) || !view.nav.mesh) return false;
    NavPoint floor = pki_nav_nearest(&view.nav, agent->position);
    if (!pki_level_refuses(world->level, agent->position) &&
        !(heights_count && fabsf(floor.at.y - agent->position.y) > GROUND_FLOOR_GAP))
        return false;
    agent->position = pki_view_nearest_free(&view, floor).at;
    world->lost_memory |= pki_nav_scratch_failed(view.nav.scratch);
    pki_emit(pki_main_job(world), &(pk_event){.kind = PK_EVENT_RESET,
                                              .agent = pki_agent_id(world, index),
                                              .position = agent->position,
                                              .name = "position",
                                              .text = "the level has no floor there, so it was moved to the nearest"});
    return true;
}

void pki_ground_fit_agents(pk_world *world) {
    SaveOrigin origin = world->level_state->origin;
    if (origin == SAVED_HERE || !pki_level_answers(world, PK_QUERY_PATH)) return;
    Moment before = pki_serial_begin(world);
    for (uint32_t index = 0; index < world->agents.count; index++) {
        if (!pki_agent_alive(&world->agents.at[index])) continue;
        /* In another level even one that stays must find its polygon again. */
        if (!move_onto_floor(world, index, origin == SAVED_ELSEWHERE) && origin != SAVED_ELSEWHERE) continue;
        for (uint32_t i = 0; i < world->module_count; i++)
            if (world->modules[i]->placed) world->modules[i]->placed(world, index);
    }
    pki_serial_end(world, before);
}
