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

static pk_status find_host_path(pk_world *world, const pk_vec3 *from, const pk_vec3 *to, NavPath *path) {
    Vec3 start, goal;
    PKI_TRY(check_nav_place(world, from, "the start", &start));
    PKI_TRY(check_nav_place(world, to, "the goal", &goal));
    Nav nav = pki_level_nav(pki_main_lane(world));
    NavPoint end = pki_nav_nearest(&nav, goal);
    pki_nav_find_path(&nav, pki_nav_nearest(&nav, start), end, path);
    if (path->result == PK_ANSWER_FOUND && nav.mesh && !pki_nav_stands_for(end.at, goal, world->level->agent_radius))
        path->result = PK_ANSWER_PARTIAL;
    return check_nav_scratch(world, &nav);
}

pk_status pk_path_find(pk_world *world, const pk_vec3 *from, const pk_vec3 *to, pk_path *out, uint32_t size,
                       pk_path_point *points, uint32_t capacity, uint32_t stride) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, out, "the place for the path"));
    if (capacity) PKI_TRY(pki_check_pointer(world, points, "the place for the points"));
    NavPath path;
    PKI_TRY(find_host_path(world, from, to, &path));
    const pk_path found = {path.result, path.length, path.count, path.work};
    pki_record_out(out, size, 0, &found, sizeof found);
    for (uint32_t i = 0; i < pki_min_u32(path.count, capacity); i++) {
        uint32_t connection = path.connections[i];
        const pk_path_point point = {pki_to_host(world, path.points[i]),
                                     connection == PKI_NONE ? -1 : (int32_t)connection};
        pki_record_out(points, stride, i, &point, sizeof point);
    }
    return PK_OK;
}

pk_status pk_path_length(pk_world *world, const pk_vec3 *from, const pk_vec3 *to, float *length) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, length, "the place for the length"));
    NavPath path;
    PKI_TRY(find_host_path(world, from, to, &path));
    *length = path.result == PK_ANSWER_FOUND ? path.length : INFINITY;
    return PK_OK;
}

pk_status pk_navmesh_nearest(pk_world *world, const pk_vec3 *point, const pk_vec3 *from, pk_vec3 *out) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, out, "the place for the point"));
    Vec3 wanted, start;
    PKI_TRY(check_nav_place(world, point, "the point", &wanted));
    PKI_TRY(check_nav_place(world, from ? from : point, "the start", &start));
    Nav nav = pki_level_nav(pki_main_lane(world));
    NavPoint nearest = pki_nav_nearest(&nav, start);
    if (from) nearest = pki_nav_nearest_from(&nav, nearest, wanted);
    *out = pki_to_host(world, nearest.at);
    return check_nav_scratch(world, &nav);
}

pk_status pk_navmesh_walk_ray(pk_world *world, const pk_vec3 *from, const pk_vec3 *to, pk_walk *out, uint32_t size) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, out, "the place for the walk"));
    Vec3 start, goal;
    PKI_TRY(check_nav_place(world, from, "the start", &start));
    PKI_TRY(check_nav_place(world, to, "the goal", &goal));
    Nav nav = pki_level_nav(pki_main_lane(world));
    NavPoint foothold = pki_nav_nearest(&nav, start);
    NavHit hit;
    bool clear = pki_nav_walk_ray(&nav, foothold, v3_plan(goal), &hit);
    const pk_walk walk = {clear ? PK_ANSWER_CLEAR : PK_ANSWER_BLOCKED, v3_plan_distance(foothold.at, hit.end.at),
                          pki_to_host(world, hit.end.at), pki_to_host(world, v2_at_height(hit.normal, 0))};
    pki_record_out(out, size, 0, &walk, sizeof walk);
    return PK_OK;
}

pk_status pk_navmesh_random_point(pk_world *world, const pk_vec3 *from, uint64_t *seed, pk_vec3 *out) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, seed, "the seed"));
    PKI_TRY(pki_check_pointer(world, out, "the place for the point"));
    Nav nav = pki_level_nav(pki_main_lane(world));
    if (!nav.mesh) return pki_fail(world, PK_ERROR_STATE, "the world has no navmesh to take a point from");
    Vec3 start = {0, 0, 0};
    if (from) PKI_TRY(check_nav_place(world, from, "the start", &start));
    uint32_t polygon = from ? pki_nav_nearest(&nav, start).polygon : PKI_NONE;
    *out = pki_to_host(world, pki_nav_random_point(&nav, polygon, seed).at);
    return PK_OK;
}
