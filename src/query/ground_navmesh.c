/* The ground of the level's navmesh. */
#include "level/level_state.h"
#include "navmesh/nav_triangles.h"
#include "query/ground_back_ends.h"

static Nav ground_nav(const Ground *ground) {
    return pki_level_nav(ground->lane);
}

static NavPoint navmesh_nearest(const Ground *ground, Vec3 point) {
    Nav nav = ground_nav(ground);
    return pki_nav_nearest(&nav, point);
}

static NavPoint navmesh_nearest_from(const Ground *ground, NavPoint from, Vec3 to) {
    Nav nav = ground_nav(ground);
    return pki_nav_nearest_from(&nav, from, to);
}

static bool navmesh_walk_ray(const Ground *ground, NavPoint from, Vec2 to, NavHit *hit) {
    Nav nav = ground_nav(ground);
    return pki_nav_walk_ray(&nav, from, to, hit);
}

static NavPoint navmesh_slide(const Ground *ground, NavPoint from, Vec2 to) {
    Nav nav = ground_nav(ground);
    return pki_nav_slide(&nav, from, to);
}

static PathProgress navmesh_find_path(const Ground *ground, const PathQuery *query, NavPath *path) {
    Nav nav = ground_nav(ground);
    if (query->resumes) nav.scratch = ground->lane->world->level_state->resumed_scratch;
    bool done = pki_nav_advance_path(&nav, query->from, pki_nav_nearest(&nav, query->goal), query->most_work, path);
    return pki_nav_scratch_failed(nav.scratch) ? PATH_NO_MEMORY : done ? PATH_DONE : PATH_PAUSED;
}

static pk_answer_result navmesh_reach(const Ground *ground, Vec3 goal, float *length) {
    Nav nav = ground_nav(ground);
    NavPoint from = pki_nav_nearest(&nav, ground->lane->world->agents.at[ground->agent].position);
    NavPoint to = pki_nav_nearest(&nav, goal);
    if (!pki_ground_stands_for(ground, to.at, goal)) return PK_ANSWER_NONE;
    if (length) *length = pki_nav_path_length(&nav, from, to);
    return (length ? isfinite(*length) : pki_ground_connected(ground, from, to)) ? PK_ANSWER_FOUND : PK_ANSWER_NONE;
}

const GroundBackEnd pki_navmesh_ground = {navmesh_nearest, navmesh_nearest_from, navmesh_walk_ray, navmesh_slide, navmesh_find_path, navmesh_reach};

bool pki_ground_locate(const Ground *ground, Vec3 point, NavPoint *out) {
    Nav nav = ground_nav(ground);
    return pki_nav_locate(&nav, point, out);
}

bool pki_ground_connected(const Ground *ground, NavPoint from, NavPoint to) {
    Nav nav = ground_nav(ground);
    return pki_nav_connected(&nav, from.polygon, to.polygon);
}

void pki_ground_flood(const Ground *ground, NavPoint from, float range) {
    Nav nav = ground_nav(ground);
    const NavReached *reached;
    pki_nav_flood(&nav, from, range, &reached);
    ground->lane->lost_memory |= pki_nav_scratch_failed(nav.scratch);
}

float pki_ground_flood_distance(const Ground *ground, NavPoint to) {
    Nav nav = ground_nav(ground);
    return pki_nav_flood_distance(&nav, to);
}

void pki_ground_prefetch(const Ground *ground, NavPoint point) {
    const NavTriangle *triangle = &ground->lane->world->level->navmesh->triangles.at[point.polygon];
    PKI_PREFETCH(triangle);
    PKI_PREFETCH(&triangle->door_edges);
}
