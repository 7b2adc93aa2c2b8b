/* Where a level's floor is, and where a body can stand. */
#include "level/level.h"

#include "navmesh/nav_query.h"
#include "navmesh/nav_triangles.h"

/* A body is probed this far above its feet: clear of steps, and under any lintel. */
#define PLACE_WAIST 0.9f
/* How far a baked navmesh may stop short of a wall, beyond the agent's radius. */
#define PLACE_SLACK 0.6f

enum {
    PLACE_SAMPLES = 12
};

double pki_level_cast(const pk_level *level, const Ray *ray) {
    if (level->cells_block_sight) return pki_cells_cast(&level->cells, ray);
    double fraction = 1;
    return pki_bvh_cast(&level->walls, NULL, ray, &fraction) == PKI_NONE ? 2 : fraction;
}

/* The height of the first triangle on the way straight up or down to `limit`; NaN if there is none. */
static float place_first_surface(const pk_level *level, Vec3 from, float limit) {
    if (!level->triangle_count) return NAN;
    double fraction = pki_level_cast(level, &(Ray){from, {from.x, limit, from.z}});
    return fraction <= 1 ? (float)(from.y + ((double)limit - from.y) * fraction) : NAN;
}

Vec3 pki_level_floor(const pk_level *level, Vec3 point) {
    if (!level || level->cells_block_sight || !(level->navmesh || level->triangle_count))
        return (Vec3){point.x, 0, point.z};
    Nav nav = {.mesh = level->navmesh};
    NavPoint found;
    if (nav.mesh && pki_nav_locate(&nav, point, &found))
        return (Vec3){point.x, pki_nav_nearest(&nav, point).at.y, point.z};
    Vec3 from = {point.x, isnan(point.y) ? level->low.y - 1 : point.y, point.z};
    float height = place_first_surface(level, v3_raise(from, NAV_FLOOR_SLACK), pki_min(level->low.y, from.y) - 1);
    if (isnan(height)) height = place_first_surface(level, from, pki_max(level->high.y, from.y) + 1);
    if (isnan(height)) height = nav.mesh ? pki_nav_nearest(&nav, point).at.y : 0;
    return (Vec3){point.x, height, point.z};
}

static const char *place_refused_by_grid(const Cells *cells, Vec3 position) {
    double x = position.x / (double)cells->size, z = position.z / (double)cells->size;
    if (x < 0 || z < 0 || x > cells->columns || z > cells->rows) return "off the level";
    /* On a line between cells, either will do. */
    for (int32_t row = (int32_t)ceil(z) - 1; row <= z; row++) {
        for (int32_t column = (int32_t)ceil(x) - 1; column <= x; column++) {
            if ((uint32_t)column >= cells->columns || (uint32_t)row >= cells->rows) continue;
            uint32_t kind = pki_cell_kind(cells, column, row);
            if (kind == CELL_FLOOR || position.y >= pki_cell_height(cells, kind)) return NULL;
        }
    }
    return "inside a wall";
}

/* A triangle mesh does not say what is solid. A position counts as inside a wall if rays in all directions hit
 * something, and no walkable floor lies along them. */
static bool place_is_shut_in(const pk_level *level, const Nav *nav, Vec3 position) {
    float across = v3_distance(level->low, level->high) + 1;
    Vec3 waist = v3_raise(position, PLACE_WAIST);
    for (int turn = 0; turn < 16; turn++) {
        Vec2 way = v2_scale(pki_direction(22.5f * (float)turn + 1), across);
        Ray ray = {waist, v3_add(waist, v2_at_height(way, 0))};
        double fraction = pki_level_cast(level, &ray);
        if (fraction > 1) return false;
        NavPoint found;
        Vec3 halfway = v3_lerp(ray.from, ray.to, (float)fraction / 2);
        if (pki_nav_locate(nav, halfway, &found) && found.at.y < halfway.y) return false;
    }
    return true;
}

/* Whether the first triangle on the way is seen from behind. `hit` is where it is met. */
static bool place_meets_back(const pk_level *level, Vec3 from, Vec3 way, Vec3 *hit) {
    double fraction = 1;
    uint32_t index = pki_bvh_cast(&level->walls, NULL, &(Ray){from, v3_add(from, way)}, &fraction);
    if (index == PKI_NONE) return false;
    Triangle triangle = pki_level_triangle(level, index);
    const Vec3 *corners = triangle.corners;
    *hit = v3_add(from, v3_scale(way, (float)fraction));
    return v3_dot(v3_cross(v3_sub(corners[1], corners[0]), v3_sub(corners[2], corners[0])), way) > 0;
}

/* Whether the faces round a point of `region` all look outwards, and another floor goes on outside them. */
static bool place_is_boxed(const pk_level *level, const Nav *nav, Vec3 position, uint32_t region) {
    float across = v3_distance(level->low, level->high) + 1;
    bool stands_on_floor = false;
    for (int turn = 0; turn < 16; turn++) {
        Vec3 way = v2_at_height(pki_direction(22.5f * (float)turn + 1), 0), hit;
        if (!place_meets_back(level, v3_raise(position, PLACE_WAIST), v3_scale(way, across), &hit)) return false;
        Vec3 beyond = v3_add(v3_raise(hit, -PLACE_WAIST), v3_scale(way, level->agent_radius + PLACE_SLACK));
        NavPoint outside;
        if (!pki_nav_locate(nav, beyond, &outside) || fabsf(outside.at.y - beyond.y) > PLACE_WAIST) continue;
        if (nav->mesh->extras.at[outside.polygon].region == region) return false;
        stands_on_floor = true;
    }
    return stands_on_floor;
}

/* One of PLACE_SAMPLES points spread over a region. They lean to each corner in turn, as it may be one triangle. */
static Vec3 place_sample(const NavMesh *mesh, const NavRegion *region, uint32_t sample) {
    uint32_t index = mesh->by_region.at[region->first + (uint32_t)((uint64_t)sample * region->count / PLACE_SAMPLES)];
    const Vec2 *at = mesh->triangles.at[index].at;
    Vec2 opposite = v2_scale(v2_add(at[(sample + 1) % 3], at[(sample + 2) % 3]), 0.5f);
    return pki_nav_settle(mesh, index, v2_add(opposite, v2_scale(v2_sub(at[sample % 3], opposite), 0.75f))).at;
}

/* True if the polygon is on an island of navmesh that baking left inside a large solid block. The whole island gets one
 * answer, because the bake tests only one of its points when it decides whether to keep it. */
static bool place_is_in_block(const pk_level *level, const Nav *nav, uint32_t polygon) {
    uint32_t number = nav->mesh->extras.at[polygon].region;
    const NavRegion *region = &nav->mesh->regions.at[number];
    if (region->first_exit != PKI_NONE) return false;
    Vec3 samples[PLACE_SAMPLES], up = {0, v3_distance(level->low, level->high) + 1, 0}, hit;
    for (uint32_t i = 0; i < PLACE_SAMPLES; i++) {
        samples[i] = place_sample(nav->mesh, region, i);
        if (!place_meets_back(level, v3_raise(samples[i], PLACE_WAIST), up, &hit)) return false;
    }
    /* On a slope, the ground itself hides the block's sides from the lower points. */
    for (uint32_t i = 0; i < PLACE_SAMPLES; i++)
        if (place_is_boxed(level, nav, samples[i], number)) return true;
    return false;
}

static const char *place_refused_by_mesh(const pk_level *level, Vec3 position) {
    Nav nav = {.mesh = level->navmesh};
    NavPoint floor = pki_nav_nearest(&nav, position);
    Vec3 nearest = floor.at, waist = v3_raise(position, PLACE_WAIST);
    float aside = v3_plan_distance(nearest, position);
    if (!level->triangle_count)
        return aside <= level->agent_radius + 0.01f ? NULL : "off the navmesh, whose borders are walls";
    bool sees_floor = pki_level_cast(level, &(Ray){waist, v3_raise(nearest, PLACE_WAIST)}) > 1;
    if (sees_floor && place_is_in_block(level, &nav, floor.polygon)) return "inside a wall";
    if (!sees_floor && place_is_shut_in(level, &nav, position)) return "inside a wall";
    if (aside == 0 || (sees_floor && aside <= level->agent_radius + PLACE_SLACK)) return NULL;
    return isnan(place_first_surface(level, waist, pki_min(level->low.y, waist.y) - 1)) ? "off the level" : NULL;
}

const char *pki_level_refuses(const pk_level *level, Vec3 position) {
    if (level && level->cells.columns) return place_refused_by_grid(&level->cells, position);
    return level && level->navmesh ? place_refused_by_mesh(level, position) : NULL;
}

pk_status pk_level_get_floor(const pk_level *level, const pk_vec3 *point, pk_vec3 *out) {
    if (!point || !out) return PK_ERROR_ARGUMENT;
    Vec3 at = level ? pki_axes_in(&level->axes, *point) : *point;
    if (!v3_in_bounds((Vec3){at.x, isnan(at.y) ? 0 : at.y, at.z})) return PK_ERROR_ARGUMENT;
    at = pki_level_floor(level, at);
    *out = level ? pki_axes_out(&level->axes, at) : at;
    return PK_OK;
}

pk_status pk_level_check_position(const pk_level *level, const pk_vec3 *position, pk_error *error) {
    if (!position) return pk_error_set(error, PK_ERROR_ARGUMENT, "the position is null");
    Vec3 at = level ? pki_axes_in(&level->axes, *position) : *position;
    const char *why = v3_in_bounds(at) ? pki_level_refuses(level, at) : "not a number, or too far from the origin";
    if (!why) return PK_OK;
    return pk_error_set(error, PK_ERROR_ARGUMENT, "[%g, %g, %g] is %s", (double)position->x, (double)position->y,
                        (double)position->z, why);
}
