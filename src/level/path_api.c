/* The public questions about a world's navmesh. */
#include "picket/paths.h"

#include "level/level_state.h"

/* As pki_check_vector, but a height of NaN stays, and means the lowest floor. */
static pk_status check_nav_place(const pk_world *world, const pk_vec3 *host, const char *what, Vec3 *out) {
    if (host) {
        *out = pki_from_host(world, *host);
        if (isnan(out->y) && v3_in_bounds((Vec3){out->x, 0, out->z})) return PK_OK;
    }
    return pki_check_vector(world, host, what, out);
}

static pk_status check_nav_scratch(const pk_world *world, const Nav *nav) {
    return pki_nav_scratch_failed(nav->scratch) ? pki_fail_memory(world) : PK_OK;
}

/* For a walker of the level's own radius, with no keys. */
static NavView plain_view(pk_world *world) {
    return pki_level_view(pki_main_job(world), 0, 0);
}

void pki_level_find_path(const NavView *view, Vec3 from, Vec3 to, NavPath *path) {
    pki_view_advance_path(view, pki_nav_nearest(&view->nav, from), pki_nav_nearest(&view->nav, to), UINT32_MAX, path);
    if (path->result == PK_ANSWER_FOUND && !pki_view_stands_for(view, path->points[path->count - 1], to))
        path->result = PK_ANSWER_PARTIAL;
}

static pk_status find_host_path(pk_world *world, const NavView *view, const pk_vec3 *from, const pk_vec3 *to,
                                NavPath *path) {
    Vec3 start, goal;
    PKI_TRY(check_nav_place(world, from, "the start", &start));
    PKI_TRY(check_nav_place(world, to, "the goal", &goal));
    pki_level_find_path(view, start, goal, path);
    return check_nav_scratch(world, &view->nav);
}

static pk_path describe_path(const pk_world *world, const NavView *view, const NavPath *path) {
    uint32_t door = PKI_NONE, obstacle = PKI_NONE;
    if (path->result == PK_ANSWER_PARTIAL)
        pki_view_touching(view, (NavPoint){path->points[path->count - 1], path->end_polygon}, &door, &obstacle);
    return (pk_path){path->result,
                     path->length,
                     path->count,
                     path->work,
                     pki_obstacle_id(world->level_state, obstacle),
                     door == PKI_NONE ? -1 : (int32_t)door};
}

static pk_status give_host_path(pk_world *world, const NavView *view, const pk_vec3 *from, const pk_vec3 *to,
                                pk_path *out, uint32_t size, Listing *points) {
    PKI_TRY(pki_check_pointer(world, out, "the place for the path"));
    if (points->capacity) PKI_TRY(pki_check_pointer(world, points->out, "the place for the points"));
    NavPath path;
    PKI_TRY(find_host_path(world, view, from, to, &path));
    const pk_path found = describe_path(world, view, &path);
    pki_record_out(out, size, 0, &found, sizeof found);
    for (uint32_t i = 0; i < pki_min_u32(path.count, points->capacity); i++) {
        uint32_t connection = path.connections[i];
        const pk_path_point point = {pki_to_host(world, path.points[i]),
                                     connection == PKI_NONE ? -1 : (int32_t)connection};
        pki_listing_add(points, &point, sizeof point);
    }
    return PK_OK;
}

pk_status pk_path_find(pk_world *world, const pk_vec3 *from, const pk_vec3 *to, pk_path *out, uint32_t size,
                       pk_path_point *points, uint32_t capacity, uint32_t stride) {
    PKI_TRY(pki_check_serial(world));
    const NavView view = plain_view(world);
    return give_host_path(world, &view, from, to, out, size, &(Listing){points, capacity, stride, 0});
}

pk_status pk_path_find_for(pk_world *world, const char *type, const pk_vec3 *from, const pk_vec3 *to, pk_path *out,
                           uint32_t size, pk_path_point *points, uint32_t capacity, uint32_t stride) {
    uint32_t index;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_type(world, type, &index));
    const NavView view = pki_level_view(pki_main_job(world), index, world->defs->types[index].radius);
    return give_host_path(world, &view, from, to, out, size, &(Listing){points, capacity, stride, 0});
}

pk_status pk_path_length(pk_world *world, const pk_vec3 *from, const pk_vec3 *to, float *length) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, length, "the place for the length"));
    NavPath path;
    const NavView view = plain_view(world);
    PKI_TRY(find_host_path(world, &view, from, to, &path));
    *length = path.result == PK_ANSWER_FOUND ? path.length : INFINITY;
    return PK_OK;
}

pk_status pk_navmesh_nearest(pk_world *world, const pk_vec3 *point, const pk_vec3 *from, pk_vec3 *out) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, out, "the place for the point"));
    Vec3 wanted, start;
    PKI_TRY(check_nav_place(world, point, "the point", &wanted));
    PKI_TRY(check_nav_place(world, from ? from : point, "the start", &start));
    const NavView view = plain_view(world);
    NavPoint nearest = pki_nav_nearest(&view.nav, start);
    nearest = from ? pki_view_nearest_from(&view, nearest, wanted) : pki_view_nearest_free(&view, nearest);
    *out = pki_to_host(world, nearest.at);
    return check_nav_scratch(world, &view.nav);
}

pk_status pk_navmesh_walk_ray(pk_world *world, const pk_vec3 *from, const pk_vec3 *to, pk_walk *out, uint32_t size) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, out, "the place for the walk"));
    Vec3 start, goal;
    PKI_TRY(check_nav_place(world, from, "the start", &start));
    PKI_TRY(check_nav_place(world, to, "the goal", &goal));
    const NavView view = plain_view(world);
    NavPoint first = pki_nav_nearest(&view.nav, start);
    NavHit hit;
    bool clear = pki_view_walk_ray(&view, first, v3_plan(goal), &hit);
    const pk_walk walk = {clear ? PK_ANSWER_CLEAR : PK_ANSWER_BLOCKED, v3_plan_distance(first.at, hit.end.at),
                          pki_to_host(world, hit.end.at), pki_to_host(world, v2_at_height(hit.normal, 0))};
    pki_record_out(out, size, 0, &walk, sizeof walk);
    return PK_OK;
}

/* Draws again while obstacles cover the point or cut it off. If they leave next to nothing, it takes the free point
 * that is nearest to the last draw. */
static NavPoint draw_free_point(const NavView *view, NavPoint from, uint64_t *seed) {
    NavPoint point = from;
    for (int draw = 0; draw < 64; draw++) {
        point = pki_nav_random_point(&view->nav, from.polygon, seed);
        if (pki_view_is_free(view, point) && (from.polygon == PKI_NONE || pki_view_connected(view, from, point)))
            return point;
    }
    if (from.polygon == PKI_NONE) return pki_view_nearest_free(view, point);
    NavPath path;
    pki_view_advance_path(view, from, point, UINT32_MAX, &path);
    return path.count ? (NavPoint){path.points[path.count - 1], path.end_polygon} : from;
}

pk_status pk_navmesh_random_point(pk_world *world, const pk_vec3 *from, uint64_t *seed, pk_vec3 *out) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, seed, "the seed"));
    PKI_TRY(pki_check_pointer(world, out, "the place for the point"));
    const NavView view = plain_view(world);
    if (!view.nav.mesh) return pki_fail(world, PK_ERROR_STATE, "the world has no navmesh to take a point from");
    NavPoint start = {{0, 0, 0}, PKI_NONE};
    if (from) {
        PKI_TRY(check_nav_place(world, from, "the start", &start.at));
        start = pki_nav_nearest(&view.nav, start.at);
    }
    *out = pki_to_host(world, draw_free_point(&view, start, seed).at);
    return check_nav_scratch(world, &view.nav);
}
