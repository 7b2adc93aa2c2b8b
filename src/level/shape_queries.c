/* Rays through obstacles and areas, and the speed inside areas. */
#include "level/changing.h"

/* A ray that ends, or starts, this near to an obstacle's surface is not blocked by it. */
#define OBSTACLE_END_MARGIN 1e-4f

static PrismScan scan_along_ray(const PrismSet *set, const Ray *ray) {
    return pki_prisms_scan(set, pki_box_of(v3_plan(ray->from), v3_plan(ray->to)));
}

static float ray_end_margin(const Ray *ray) {
    return OBSTACLE_END_MARGIN / pki_max(v3_distance(ray->from, ray->to), OBSTACLE_END_MARGIN);
}

PKI_INLINE bool prism_blocks_ray(const Prism *prism, const Ray *ray) {
    for (uint32_t part = 0; part < prism->part_count; part++) {
        ConvexSpan span;
        if (!pki_prism_clip(prism, part, ray, &span)) continue;
        float margin = ray_end_margin(ray);
        if (span.leave > margin && span.enter < 1 - margin) return true;
    }
    return false;
}

bool pki_obstacles_block(const pk_world *world, const Ray *ray) {
    const PrismSet *set = &world->level_state->overlay.obstacles;
    PrismScan scan = scan_along_ray(set, ray);
    for (uint32_t index; (index = pki_prisms_next(&scan)) != PKI_NONE;)
        if (prism_blocks_ray(&set->prisms.at[index], ray)) return true;
    return false;
}

uint32_t pki_obstacles_test_fan(const pk_world *world, const Ray *rays, uint32_t open) {
    if (!open) return 0;
    const PrismSet *set = &world->level_state->overlay.obstacles;
    const Vec2 eye = v3_plan(rays[pki_lowest_bit(open)].from);
    PlanBox boxes[MOST_FAN_RAYS], all = {eye, eye};
    for (uint32_t left = open; left; left &= left - 1) {
        const uint32_t i = pki_lowest_bit(left);
        boxes[i] = pki_box_of(v3_plan(rays[i].from), v3_plan(rays[i].to));
        all = pki_box_with(pki_box_with(all, boxes[i].low), boxes[i].high);
    }
    PrismScan scan = pki_prisms_scan(set, all);
    for (uint32_t index; open && (index = pki_prisms_next(&scan)) != PKI_NONE;) {
        const Prism *prism = &set->prisms.at[index];
        for (uint32_t left = open; left; left &= left - 1) {
            const uint32_t i = pki_lowest_bit(left);
            if (pki_boxes_meet(prism->box, boxes[i]) && prism_blocks_ray(prism, &rays[i])) open &= ~(1u << i);
        }
    }
    return open;
}

uint32_t pki_obstacles_cast(const pk_world *world, const Ray *ray, double *fraction) {
    const PrismSet *set = &world->level_state->overlay.obstacles;
    PrismScan scan = scan_along_ray(set, ray);
    uint32_t hit = PKI_NONE;
    for (uint32_t index; (index = pki_prisms_next(&scan)) != PKI_NONE;) {
        const Prism *prism = &set->prisms.at[index];
        for (uint32_t part = 0; part < prism->part_count; part++) {
            ConvexSpan span;
            if (!pki_prism_clip(prism, part, ray, &span) || span.enter > *fraction) continue;
            if (span.enter == 0 && span.leave <= ray_end_margin(ray)) continue;
            *fraction = span.enter;
            hit = index;
        }
    }
    return hit;
}

/* The share of a ray that lies in a prism. A ray along the seam between two parts lies in both, and counts once. */
static float share_inside_prism(const Prism *prism, const Ray *ray) {
    float share = 0, first = 1, last = 0;
    for (uint32_t part = 0; part < prism->part_count; part++) {
        ConvexSpan span;
        if (!pki_prism_clip(prism, part, ray, &span)) continue;
        share += span.leave - span.enter;
        first = pki_min(first, span.enter);
        last = pki_max(last, span.leave);
    }
    return pki_min(share, last - first);
}

float pki_ray_clarity(const pk_world *world, Vec3 from, Vec3 to) {
    const LevelState *state = world->level_state;
    const Ray ray = {from, to};
    PrismScan scan = scan_along_ray(&state->overlay.areas, &ray);
    float clarity = 1;
    for (uint32_t index; clarity > 0 && (index = pki_prisms_next(&scan)) != PKI_NONE;) {
        float opacity = state->shapes[SHAPE_AREA].at[index].opacity;
        float share = opacity > 0 ? share_inside_prism(&state->overlay.areas.prisms.at[index], &ray) : 0;
        float length = share * v3_distance(from, to);
        if (length > 0) clarity *= opacity < 1 ? (float)pki_pow(1 - (double)opacity, length) : 0;
    }
    return clarity;
}

float pki_area_speed(const pk_world *world, Vec3 position) {
    const LevelState *state = world->level_state;
    Vec2 at = v3_plan(position);
    PrismScan scan = pki_prisms_scan(&state->overlay.areas, (PlanBox){at, at});
    float lowest = INFINITY;
    for (uint32_t index; (index = pki_prisms_next(&scan)) != PKI_NONE;) {
        const Prism *prism = &state->overlay.areas.prisms.at[index];
        float speed = state->shapes[SHAPE_AREA].at[index].speed;
        if (speed != 1 && pki_prism_touches_floor(prism, position.y) && pki_prism_holds(prism, at))
            lowest = pki_min(lowest, speed);
    }
    return lowest < INFINITY ? lowest : 1;
}
