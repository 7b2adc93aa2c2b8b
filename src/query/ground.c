/* Choosing the back end, and the questions that need none. */
#include "query/ground_back_ends.h"
#include "query/ground_steps.h"
#include "query/ground_view.h"
#include "query/query_state.h"

Ground pki_ground(JobContext *job, uint32_t agent) {
    const pk_world *world = job->world;
    if (!pki_level_answers(world, PK_QUERY_PATH)) return (Ground){&pki_host_ground, job, agent, false};
    const NavOverlay *overlay = &world->level_state->overlay;
    bool is_mapped = (world->level && (world->level->navmesh || world->level->door_count)) ||
                     overlay->obstacles.present || overlay->areas.present;
    return (Ground){is_mapped ? &pki_navmesh_ground : &pki_plane_ground, job, agent, is_mapped};
}

bool pki_ground_knows_all_walls(const Ground *ground) {
    return ground->back_end != &pki_host_ground;
}

bool pki_ground_needs_footing(const Ground *ground) {
    return !ground->is_mapped &&
           !(pki_ground_knows_all_walls(ground) && pki_level_answers(ground->job->world, PK_QUERY_NEAREST));
}

bool pki_ground_stands_for(const Ground *ground, Vec3 walkable, Vec3 goal) {
    const pk_level *level = ground->job->world->level;
    if (!pki_ground_knows_all_walls(ground)) return pki_nav_stands_for(walkable, goal, level ? level->agent_radius : 0);
    const NavView view = pki_ground_view(ground);
    return pki_view_stands_for(&view, walkable, goal);
}

uint32_t pki_ground_version(const pk_world *world) {
    return world->level_state->facts.door_version;
}

const char *pki_ground_connection_name(const Ground *ground, uint32_t connection) {
    const pk_world *world = ground->job->world;
    if (!ground->is_mapped) return NULL;
    const pk_level *level = world->level;
    pk_name name = world->level_state->bound.names.at[level->door_count + level->light_count + connection];
    return *level->connections[connection].name ? pki_text(world, name) : "";
}

bool pki_ground_holds(const Ground *ground, NavPoint point) {
    Nav nav = pki_level_nav(ground->job);
    return nav.mesh ? pki_nav_holds(&nav, point) : point.polygon == 0;
}

bool pki_ground_has_connection(const Ground *ground, uint32_t connection) {
    if (!pki_ground_knows_all_walls(ground)) return true;
    const pk_level *level = ground->job->world->level;
    return level && level->navmesh && connection < level->connection_count;
}
