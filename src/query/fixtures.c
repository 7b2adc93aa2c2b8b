#include "query/fixtures.h"

#include "level/changing.h"

/* A door is looked at this far above its foot. */
#define DOOR_LOOK_HEIGHT 1.2f

uint32_t pki_fixture_count(const pk_world *world) {
    return world->level ? world->level->door_count + world->level->light_count : 0;
}

Vec3 pki_fixture_position(const pk_world *world, uint32_t fixture) {
    const pk_level *level = world->level;
    if (fixture >= level->door_count) return level->lights[fixture - level->door_count].at;
    return v3_raise(v3_lerp(level->doors[fixture].from, level->doors[fixture].to, 0.5f), DOOR_LOOK_HEIGHT);
}

bool pki_fixture_is_disturbed(const pk_world *world, uint32_t agent, uint32_t fixture) {
    const pk_level *level = world->level;
    const LevelState *state = world->level_state;
    uint32_t lamp = fixture - level->door_count;
    if (fixture >= level->door_count) return !state->light_on.at[lamp] && level->lights[lamp].on;
    if (!state->door_open.at[fixture] || level->doors[fixture].open) return false;
    const DoorOpener *opener = &state->door_openers.at[fixture];
    pk_name team = world->agents.at[agent].team;
    return !opener->is_agent ||
           (opener->team != team && pki_team_relation(world, team, opener->team) != PK_RELATION_FRIENDLY);
}

bool pki_fixture_restore(JobContext *job, uint32_t agent, uint32_t fixture) {
    const pk_world *world = job->world;
    if (fixture >= world->level->door_count)
        pki_light_switch_later(job, fixture - world->level->door_count, true);
    else if (pki_doorway_is_taken(world, fixture))
        return false;
    else
        pki_door_move_later(job, fixture, false, pki_agent_id(world, agent));
    return true;
}
