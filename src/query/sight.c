#include "query/sight.h"

#include "level/changing.h"
#include "query/query_state.h"
#include "query/torches.h"

bool pki_query_rays(const pk_world *world, const pk_ray *rays, uint32_t count, uint8_t *clear) {
    if (!pki_level_answers(world, PK_QUERY_RAY)) return false;
    pki_rays_clear(world, rays, count, clear);
    return true;
}

bool pki_query_fan(const pk_world *world, const pk_ray *rays, uint32_t count, uint32_t *clear) {
    if (!pki_level_answers(world, PK_QUERY_RAY)) return false;
    *clear = count ? pki_fan_clear(world, rays, count) : 0;
    return true;
}

bool pki_query_cast(const pk_world *world, Vec3 from, Vec3 to, pk_ray_hit *hit) {
    if (!pki_level_answers(world, PK_QUERY_RAY)) return false;
    *hit = pki_ray_cast(world, from, to);
    return true;
}

bool pki_query_light(const pk_world *world, Vec3 position, float height, float *light) {
    if (!pki_level_answers(world, PK_QUERY_LIGHT)) return false;
    *light = pki_light_with_torches(world, position, height);
    return true;
}

bool pki_query_has_areas(const pk_world *world) {
    return world->level_state->overlay.areas.present != 0;
}

float pki_query_clarity(const pk_world *world, const pk_ray *ray) {
    return pki_ray_clarity(world, ray->from, ray->to);
}

bool pki_query_all_lit(const pk_world *world) {
    return world->level_state->facts.ambient_light >= 1 && pki_level_answers(world, PK_QUERY_LIGHT);
}
