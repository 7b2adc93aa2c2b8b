/* Rays and light in a world's level. */
#include "level/changing.h"

/* Shadow rays keep this far from a lamp and from the ground, so that neither is hidden by what it rests on. */
#define SHADOW_CLEARANCE 0.05f

enum {
    SIGHT_BATCH = 64
};

/* Each of these three zeroes `clear[i]` if ray i is blocked. */

PKI_INLINE void block_by_walls(const pk_level *level, const Ray *rays, uint32_t count, uint8_t *clear) {
    if (level && level->cells_block_sight)
        pki_cells_test(&level->cells, rays, count, clear);
    else if (level)
        pki_bvh_block(&level->walls, NULL, rays, count, clear);
}

PKI_INLINE void block_by_doors(const pk_world *world, const Ray *rays, uint32_t count, uint8_t *clear) {
    const LevelState *state = world->level_state;
    if (world->level && state->facts.closed_doors)
        pki_bvh_block(&world->level->door_sheets, state->door_open.at, rays, count, clear);
}

PKI_INLINE void block_by_obstacles(const pk_world *world, const Ray *rays, uint32_t count, uint8_t *clear) {
    for (uint32_t i = 0; world->level_state->overlay.obstacles.present && i < count; i++)
        clear[i] = clear[i] && !pki_obstacles_block(world, &rays[i]);
}

bool pki_ray_passes_level(const pk_world *world, const Ray *ray) {
    uint8_t clear = 1;
    block_by_walls(world->level, ray, 1, &clear);
    block_by_doors(world, ray, 1, &clear);
    return clear;
}

void pki_rays_clear(const pk_world *world, const Ray *rays, uint32_t count, uint8_t *clear) {
    if (!count) return;
    *clear = 1;
    if (count > 1) memset(clear, 1, count);
    block_by_walls(world->level, rays, count, clear);
    block_by_doors(world, rays, count, clear);
    block_by_obstacles(world, rays, count, clear);
}

/* The rays that pass the walls and the doors, as a set. */
PKI_INLINE uint32_t fan_passes_level(const pk_world *world, const Ray *rays, uint32_t count) {
    const pk_level *level = world->level;
    FanVerdict verdict = {0, UINT32_MAX >> (MOST_FAN_RAYS - count)};
    const uint32_t all = verdict.undecided;
    if (level && level->wall_sheets.columns.count)
        verdict = pki_sheets_test_fan(&level->wall_sheets, &level->walls, rays, count);
    if (!verdict.undecided && !world->level_state->facts.closed_doors) return all & ~verdict.blocked;

    uint8_t clear[MOST_FAN_RAYS];
    for (uint32_t i = 0; i < count; i++) clear[i] = !(verdict.blocked >> i & 1);
    for (uint64_t left = verdict.undecided; left;) {
        const uint32_t first = pki_lowest_bit(left), run = pki_lowest_bit(~(left >> first));
        block_by_walls(level, rays + first, run, clear + first);
        left = left >> (first + run) << (first + run);
    }
    block_by_doors(world, rays, count, clear);
    uint32_t bits = 0;
    for (uint32_t i = count; i--;) bits = 2 * bits + clear[i];
    return bits;
}

uint32_t pki_fan_clear(const pk_world *world, const Ray *rays, uint32_t count) {
    const uint32_t open = fan_passes_level(world, rays, count);
    return world->level_state->overlay.obstacles.present ? pki_obstacles_test_fan(world, rays, open) : open;
}

bool pki_ray_clear(const pk_world *world, Vec3 from, Vec3 to) {
    uint8_t clear;
    pki_rays_clear(world, &(Ray){from, to}, 1, &clear);
    return clear;
}

pk_ray_hit pki_ray_cast(const pk_world *world, Vec3 from, Vec3 to) {
    pk_ray_hit hit = {.door = -1, .fraction = 1, .point = to};
    const Ray ray = {from, to};
    double fraction = world->level ? pki_level_cast(world->level, &ray) : 2;
    hit.blocked = fraction <= 1;
    if (!hit.blocked) fraction = 1;
    const LevelState *state = world->level_state;
    uint32_t triangle = world->level && state->facts.closed_doors
                            ? pki_bvh_cast(&world->level->door_sheets, state->door_open.at, &ray, &fraction)
                            : PKI_NONE;
    if (triangle != PKI_NONE) hit = (pk_ray_hit){.blocked = 1, .door = (int32_t)(triangle / 2)};
    uint32_t obstacle = pki_obstacles_cast(world, &ray, &fraction);
    if (obstacle != PKI_NONE) hit = (pk_ray_hit){1, -1, .obstacle = pki_obstacle_id(state, obstacle)};
    if (!hit.blocked) return hit;
    hit.fraction = (float)fraction;
    hit.point = v3_lerp(from, to, hit.fraction);
    return hit;
}

/* The ray that must be clear for a lamp to light a point. */
static Ray shadow_ray(Vec3 lamp, Vec3 point) {
    float distance = v3_distance(lamp, point);
    return (Ray){distance > SHADOW_CLEARANCE ? v3_lerp(lamp, point, SHADOW_CLEARANCE / distance) : point, point};
}

static float sight_lamp_light(const pk_world *world, uint32_t index, Vec3 position, float height) {
    const pk_light_def *lamp = &world->level->lights[index];
    float distance = v3_distance(lamp->at, position);
    if (!world->level_state->light_on.at[index] || distance >= lamp->radius) return 0;
    Ray ray = shadow_ray(lamp->at, v3_raise(position, pki_max(height, SHADOW_CLEARANCE)));
    return pki_ray_clear(world, ray.from, ray.to) ? lamp->intensity * (1 - distance / lamp->radius) : 0;
}

float pki_light_at(const pk_world *world, Vec3 position, float height) {
    float light = world->level_state->facts.ambient_light;
    if (light >= 1 || !world->level) return light;
    const Grid *grid = &world->level->light_grid;
    Vec2 reach = {world->level->light_reach, world->level->light_reach};
    GridWindow window = pki_grid_window(grid, v2_sub(v3_plan(position), reach), v2_add(v3_plan(position), reach));
    for (uint32_t row = window.first_row; row < window.end_row; row++) {
        uint32_t begin, end;
        pki_grid_row(grid, window, row, &begin, &end);
        for (uint32_t i = begin; i < end && light < 1; i++)
            light += sight_lamp_light(world, grid->item.at[i], position, height);
    }
    return pki_min(light, 1);
}

static pk_status sight_check_ray(const pk_world *world, const pk_vec3 *from, const pk_vec3 *to, const void *out,
                                 Ray *ray) {
    PKI_TRY(pki_check_vector(world, from, "the ray's start", &ray->from));
    PKI_TRY(pki_check_vector(world, to, "the ray's end", &ray->to));
    return pki_check_pointer(world, out, "the place for the result");
}

/* The same checks, without a call. */
PKI_INLINE bool sight_take_ray(const pk_world *world, const pk_vec3 *from, const pk_vec3 *to, Ray *ray) {
    *ray = (Ray){pki_from_host(world, *from), pki_from_host(world, *to)};
    return v3_in_bounds(ray->from) && v3_in_bounds(ray->to);
}

pk_status pk_world_test_ray(const pk_world *world, const pk_vec3 *from, const pk_vec3 *to, bool *clear) {
    Ray ray;
    if (!world || !from || !to || !clear || !sight_take_ray(world, from, to, &ray))
        return sight_check_ray(world, from, to, clear, &ray);
    uint8_t result;
    pki_rays_clear(world, &ray, 1, &result);
    *clear = result;
    return PK_OK;
}

pk_status pk_world_test_rays(const pk_world *world, const pk_ray *rays, uint32_t count, uint8_t *clear) {
    if (!count) return world ? PK_OK : PK_ERROR_ARGUMENT;
    PKI_TRY(pki_check_pointer(world, rays, "the list of rays"));
    PKI_TRY(pki_check_pointer(world, clear, "the place for the results"));
    while (count) {
        Ray batch[SIGHT_BATCH];
        uint32_t size = pki_min_u32(count, SIGHT_BATCH);
        for (uint32_t i = 0; i < size; i++)
            if (!sight_take_ray(world, &rays[i].from, &rays[i].to, &batch[i]))
                return sight_check_ray(world, &rays[i].from, &rays[i].to, clear, &batch[i]);
        pki_rays_clear(world, batch, size, clear);
        rays += size;
        clear += size;
        count -= size;
    }
    return PK_OK;
}

pk_status pk_world_cast_ray(const pk_world *world, const pk_vec3 *from, const pk_vec3 *to, pk_ray_hit *out,
                            uint32_t size) {
    Ray ray;
    PKI_TRY(sight_check_ray(world, from, to, out, &ray));
    pk_ray_hit hit = pki_ray_cast(world, ray.from, ray.to);
    hit.point = pki_to_host(world, hit.point);
    pki_record_out(out, size, 0, &hit, sizeof hit);
    return PK_OK;
}
