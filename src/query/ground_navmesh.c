/* The ground of the level's navmesh, or of an open plane with something on it. */
#include "base/lanes.h"
#include "navmesh/nav_triangles.h"
#include "query/ground_back_ends.h"
#include "query/ground_steps.h"
#include "query/ground_view.h"

static void note_lost_memory(const Ground *ground, const NavView *view) {
    ground->job->lost_memory |= pki_nav_scratch_failed(view->nav.scratch);
}

static NavPoint navmesh_nearest(const Ground *ground, Vec3 point) {
    const NavView view = pki_ground_view(ground);
    NavPoint nearest = pki_view_nearest_free(&view, pki_nav_nearest(&view.nav, point));
    note_lost_memory(ground, &view);
    return nearest;
}

static NavPoint navmesh_nearest_from(const Ground *ground, NavPoint from, Vec3 to) {
    const NavView view = pki_ground_view(ground);
    NavPoint nearest = pki_view_nearest_from(&view, from, to);
    note_lost_memory(ground, &view);
    return nearest;
}

/* As pki_view_is_bare. Every walker asks in every step, and making the view would cost more than the walk. */
PKI_INLINE bool ground_is_bare(const Ground *ground) {
    const pk_world *world = ground->job->world;
    const NavOverlay *overlay = &world->level_state->overlay;
    if (!world->level || overlay->obstacles.present | overlay->doors.present) return false;
    return ground->agent == PKI_NONE ||
           pki_level_clearance(world->level, world->agents.at[ground->agent].radius) == world->level->agent_radius;
}

static PKI_NOINLINE bool navmesh_view_walk_ray(const Ground *ground, NavPoint from, Vec2 to, NavHit *hit) {
    const NavView view = pki_ground_view(ground);
    return pki_view_walk_ray(&view, from, to, hit);
}

static bool navmesh_walk_ray(const Ground *ground, NavPoint from, Vec2 to, NavHit *hit) {
    if (!ground_is_bare(ground)) return navmesh_view_walk_ray(ground, from, to, hit);
    const Nav nav = pki_level_nav(ground->job);
    return pki_nav_walk_ray(&nav, from, to, hit);
}

static PKI_NOINLINE NavPoint navmesh_view_slide(const Ground *ground, NavPoint from, Vec2 to) {
    const NavView view = pki_ground_view(ground);
    return pki_view_slide(&view, from, to);
}

static NavPoint navmesh_slide(const Ground *ground, NavPoint from, Vec2 to) {
    if (!ground_is_bare(ground)) return navmesh_view_slide(ground, from, to);
    const Nav nav = pki_level_nav(ground->job);
    return pki_nav_slide(&nav, from, to);
}

static PathProgress navmesh_find_path(const Ground *ground, const PathQuery *query, NavPath *path) {
    NavView view = pki_ground_view(ground);
    if (query->resumes) view.nav.scratch = ground->job->world->level_state->bound.resumed_scratch;
    view.bodies = query->bodies;
    view.body_count = query->body_count;
    bool done =
        pki_view_advance_path(&view, query->from, pki_nav_nearest(&view.nav, query->goal), query->most_work, path);
    return pki_nav_scratch_failed(view.nav.scratch) ? PATH_NO_MEMORY : done ? PATH_DONE : PATH_PAUSED;
}

static pk_answer_result navmesh_reach(const Ground *ground, Vec3 goal, float *length) {
    const NavView view = pki_ground_view(ground), planning = pki_view_for_planning(&view);
    NavPoint from = pki_nav_nearest(&view.nav, ground->job->world->agents.at[ground->agent].position);
    if (!view.nav.mesh) goal.y = from.at.y;
    NavPoint to = pki_view_nearest_free(&planning, pki_nav_nearest(&view.nav, goal));
    bool reaches = pki_view_stands_for(&view, to.at, goal) && pki_view_connected(&view, from, to);
    if (reaches && length) {
        NavPath path;
        pki_view_advance_path(&view, from, to, UINT32_MAX, &path);
        reaches = path.result == PK_ANSWER_FOUND;
        *length = path.length;
    }
    note_lost_memory(ground, &view);
    return reaches ? PK_ANSWER_FOUND : PK_ANSWER_NONE;
}

const GroundBackEnd pki_navmesh_ground = {navmesh_nearest, navmesh_nearest_from, navmesh_walk_ray,
                                          navmesh_slide,   navmesh_find_path,    navmesh_reach};

bool pki_ground_locate(const Ground *ground, Vec3 point, NavPoint *out) {
    Nav nav = pki_level_nav(ground->job);
    return pki_nav_locate(&nav, point, out);
}

bool pki_ground_is_free(const Ground *ground, NavPoint point) {
    const NavView view = pki_ground_view(ground);
    return pki_view_is_bare(&view) || pki_view_is_free(&view, point);
}

bool pki_ground_plan_ray(const Ground *ground, NavPoint from, Vec2 to, NavHit *hit) {
    if (ground_is_bare(ground)) return navmesh_walk_ray(ground, from, to, hit);
    const NavView view = pki_ground_view(ground), planning = pki_view_for_planning(&view);
    return pki_view_walk_ray(&planning, from, to, hit);
}

void pki_ground_flood(const Ground *ground, NavPoint from, float range) {
    const NavView view = pki_ground_view(ground);
    pki_view_flood(&view, from, range);
    note_lost_memory(ground, &view);
}

float pki_ground_flood_distance(const Ground *ground, NavPoint to) {
    const NavView view = pki_ground_view(ground);
    float distance = pki_view_flood_distance(&view, to);
    note_lost_memory(ground, &view);
    return distance;
}

float pki_ground_usual_radius(const Ground *ground) {
    const pk_level *level = ground->job->world->level;
    if (!level || !level->navmesh) return -1;
    return level->agent_radius > 0 ? level->agent_radius : INFINITY;
}

static bool ground_has_prism_near(const Ground *ground, const PrismSet *set, Vec3 point, float range) {
    if (!set->present) return false;
    const pk_world *world = ground->job->world;
    float clearance = pki_level_clearance(world->level, world->agents.at[ground->agent].radius);
    float rounding = 0.02f + (fabsf(point.x) + fabsf(point.z)) * 2e-6f;
    PlanBox here = {v3_plan(point), v3_plan(point)};
    PrismScan scan = pki_prisms_scan(set, pki_box_grown(here, range + CONVEX_CORNER_REACH * clearance + rounding));
    return pki_prisms_next(&scan) != PKI_NONE;
}

bool pki_ground_has_closed_door_near(const Ground *ground, Vec3 point, float range) {
    return ground_has_prism_near(ground, &ground->job->world->level_state->overlay.doors, point, range);
}

bool pki_ground_has_obstacle_near(const Ground *ground, Vec3 point, float range) {
    return ground_has_prism_near(ground, &ground->job->world->level_state->overlay.obstacles, point, range);
}

bool pki_ground_has_obstacles(const Ground *ground) {
    return ground->job->world->level_state->overlay.obstacles.present;
}

/* Which points are on the inner side of the edge from `a` to `b`, by more than rounding could account for. */
PKI_INLINE Bits4 ground_are_inside(const Floats4 a[2], const Floats4 b[2], Floats4 x, Floats4 z) {
    Floats4 plus = f4_mul(f4_sub(b[0], a[0]), f4_sub(z, a[1])), minus = f4_mul(f4_sub(b[1], a[1]), f4_sub(x, a[0]));
    return f4_at_most(f4_mul(f4_abs(plus), f4_splat(1e-6f)), f4_sub(plus, minus));
}

uint32_t pki_ground_holds_steps(const Ground *ground, const NavPoint ends[4]) {
    const NavTriangle *all = ground->job->world->level->navmesh->triangles.at;
    const NavTriangle *a = &all[ends[0].polygon], *b = &all[ends[1].polygon], *c = &all[ends[2].polygon],
                      *d = &all[ends[3].polygon];
    Floats4 end[4], corners[8], heights[4];
    f4_load_columns(&ends[0], &ends[1], &ends[2], &ends[3], end);
    f4_load_columns(&a->at[0], &b->at[0], &c->at[0], &d->at[0], corners);
    f4_load_columns(&a->at[2], &b->at[2], &c->at[2], &d->at[2], corners + 4);
    f4_load_columns(a->height, b->height, c->height, d->height, heights);
    Bits4 inside = b4_and(ground_are_inside(corners, corners + 2, end[0], end[2]),
                          b4_and(ground_are_inside(corners + 2, corners + 4, end[0], end[2]),
                                 ground_are_inside(corners + 4, corners, end[0], end[2])));
    Bits4 level = b4_and(b4_equal(f4_as_bits(heights[0]), f4_as_bits(end[1])),
                         b4_and(f4_equal(heights[1], end[1]), f4_equal(heights[2], end[1])));
    Bits4 doorless = b4_equal(b4_of(a->door_edges, b->door_edges, c->door_edges, d->door_edges), b4_splat(0));
    return b4_signs(b4_and(b4_and(inside, level), doorless));
}

void pki_ground_prefetch(const Ground *ground, uint32_t polygon) {
    const pk_level *level = ground->job->world->level;
    if (!level || !level->navmesh) return;
    const NavTriangle *triangle = &level->navmesh->triangles.at[polygon];
    PKI_PREFETCH(triangle);
    PKI_PREFETCH(&triangle->door_edges);
}
