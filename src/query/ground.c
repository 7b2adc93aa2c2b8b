/* Choosing the back end, and the questions that need none. */
#include "level/level_state.h"
#include "query/ground_back_ends.h"
#include "query/query_state.h"

Ground pki_ground(Lane *lane, uint32_t agent) {
    const pk_world *world = lane->world;
    if (!pki_level_answers(world, PK_QUERY_PATH)) return (Ground){&pki_host_ground, lane, agent, false};
    bool has_navmesh = world->level && world->level->navmesh;
    return (Ground){has_navmesh ? &pki_navmesh_ground : &pki_plane_ground, lane, agent, has_navmesh};
}

bool pki_ground_knows_all_walls(const Ground *ground) {
    return ground->back_end != &pki_host_ground;
}

bool pki_ground_stands_for(const Ground *ground, Vec3 walkable, Vec3 goal) {
    const pk_level *level = ground->lane->world->level;
    return pki_nav_stands_for(walkable, goal, level ? level->agent_radius : 0);
}

uint32_t pki_ground_version(const pk_world *world) {
    return world->level_state->facts.door_version;
}

const char *pki_ground_connection_name(const Ground *ground, uint32_t connection) {
    return ground->is_mapped ? ground->lane->world->level->connections[connection].name : NULL;
}

bool pki_ground_holds(const Ground *ground, NavPoint point) {
    Nav nav = pki_level_nav(ground->lane);
    return nav.mesh && pki_nav_holds(&nav, point);
}

bool pki_ground_has_connection(const Ground *ground, uint32_t connection) {
    if (!pki_ground_knows_all_walls(ground)) return true;
    return ground->is_mapped && connection < ground->lane->world->level->connection_count;
}
