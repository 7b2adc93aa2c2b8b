#include "tactics/place_points.h"

#include "query/ground.h"
#include "tactics/spots.h"

/* Up to this `max_walk`, exploring all walks at once is cheaper than a path to each point. */
#define LONGEST_FLOOD 40.0f
/* A point that is moved up to a wall leaves at most this gap. */
#define WALL_GAP 0.3f
#define WALL_PROBE_STEP 0.25f

enum {
    MOST_PATH_CORNERS = 16,
    SPOTS_PER_WORK = 16,
    /* Sideways, a shadow is sampled in steps of a quarter of the body's radius. */
    SHADOW_STEPS = 9,
    SHADOW_BODY_STEPS = 3,
    MOST_SHADOW_SHIFT = 5
};

/* One generator, ready to give its points. */
typedef struct PointSource {
    const Generator *generator;
    Vec3 centre;
    Vec3 listed[MOST_GENERATED_SPOTS]; /* the spots, or a path's corners from its end backwards */
    uint32_t listed_count;
} PointSource;

uint32_t pki_place_point_total(const PlaceQuery *query) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < query->generator_count; i++) total += query->generators[i].count;
    return total;
}

/* An answer holds only a path's last corner, so each corner is found from the path to the one after it. */
static void list_path_corners(PlaceRun *run, Vec3 start, PointSource *source) {
    Vec3 end;
    if (!pki_inquire_ground(run->inquiry, source->centre, source->centre, &end)) return;
    source->listed[source->listed_count++] = end;
    for (float length = 0; length < source->generator->range && source->listed_count < MOST_PATH_CORNERS;) {
        Vec3 corner;
        if (isinf(pki_inquire_walk(run->inquiry, start, end, &corner)) || v3_plan_distance(corner, end) < 0.01f) return;
        length += v3_plan_distance(corner, end);
        source->listed[source->listed_count++] = end = corner;
    }
}

/* The nearest spots with the tag that nobody else is using. */
static void list_free_spots(PlaceRun *run, PointSource *source) {
    uint32_t count;
    const Spot *spots = pki_spots(run->context.public.world, &count);
    run->inquiry->work += count / SPOTS_PER_WORK;
    for (uint32_t i = 0; i < count; i++) {
        const Spot *spot = &spots[i];
        if (spot->tag != source->generator->tag || spot->removed) continue;
        float distance = v3_distance(spot->position, source->centre);
        bool is_free = !spot->user.bits || spot->user.bits == run->context.public.agent.bits;
        if (!is_free || distance > source->generator->range) continue;
        uint32_t rank = source->listed_count;
        for (; rank && v3_distance(source->listed[rank - 1], source->centre) > distance; rank--)
            if (rank < MOST_GENERATED_SPOTS) source->listed[rank] = source->listed[rank - 1];
        if (rank < MOST_GENERATED_SPOTS) source->listed[rank] = spot->position;
        source->listed_count = pki_min_u32(source->listed_count + 1, MOST_GENERATED_SPOTS);
    }
}

static bool point_along_path(const PointSource *source, float distance, Vec3 *at) {
    for (uint32_t i = 1; i < source->listed_count; i++) {
        float length = v3_plan_distance(source->listed[i - 1], source->listed[i]);
        if (distance <= length) {
            *at = v3_lerp(source->listed[i - 1], source->listed[i], distance / length);
            return true;
        }
        distance -= length;
    }
    return false;
}

/* The grid is the world's and not the agent's, so that a second search can find the same point again. */
static bool point_on_grid(const PointSource *source, uint32_t index, Vec3 *at) {
    float range = source->generator->range, spacing = source->generator->spacing;
    uint32_t across = (uint32_t)(2 * (range / spacing)) + 1, column = index % across, row = index / across;
    float left = ceilf((source->centre.x - range) / spacing - 0.5f) + 0.5f;
    float top = ceilf((source->centre.z - range) / spacing - 0.5f) + 0.5f;
    *at = (Vec3){(left + (float)column) * spacing, source->centre.y, (top + (float)row) * spacing};
    return v3_plan_distance(*at, source->centre) <= range;
}

static bool generated_point(const PointSource *source, uint32_t index, Vec3 *at) {
    const Generator *generator = source->generator;
    switch (generator->shape) {
    case GENERATOR_RING: {
        Vec2 way = pki_direction(360 * (float)index / (float)generator->count);
        *at = v3_add(source->centre, v2_at_height(v2_scale(way, generator->range), 0));
        return true;
    }
    case GENERATOR_PATH: return point_along_path(source, (float)index * generator->spacing, at);
    case GENERATOR_SPOTS:
        *at = source->listed[index < source->listed_count ? index : 0];
        return index < source->listed_count;
    default: return point_on_grid(source, index, at);
    }
}

static bool is_sheltered(PlaceRun *run, Vec3 at, float reach) {
    return pki_place_sheltered(run, at, reach) == FINDING_YES;
}

/* How many steps to the right put the whole body in the shadow that it is partly in: the fewest that leave a margin, or
 * else the fewest. Zero if the shadow is too narrow. */
static int shift_into_shadow(PlaceRun *run, Vec3 at, Vec3 step, float reach) {
    uint32_t shadow = 0;
    for (int i = -SHADOW_STEPS; i <= SHADOW_STEPS; i++)
        shadow |= (uint32_t)is_sheltered(run, v3_add(at, v3_scale(step, (float)i)), reach) << (i + SHADOW_STEPS);
    for (int half = SHADOW_BODY_STEPS + 1; half >= SHADOW_BODY_STEPS; half--)
        for (int i = 1; i <= 2 * MOST_SHADOW_SHIFT; i++) {
            int shift = i % 2 ? (i + 1) / 2 : -i / 2;
            uint32_t body = ((1u << (2 * half + 1)) - 1) << (SHADOW_STEPS + shift - half);
            if ((shadow & body) == body) return shift;
        }
    return 0;
}

/* A grid alone misses the narrow shadow of a pillar, and lies up to a spacing short of any wall. So a point that is
 * near something between it and the threat is moved sideways into that shadow, and then up to what casts it. */
static Vec3 fit_to_cover(PlaceRun *run, Vec3 at, float spacing) {
    float radius = run->body->radius, reach = radius + pki_min(spacing, 1);
    Vec2 forward = pki_place_threat_direction(run, at);
    Vec3 step = v2_at_height(v2_scale(v2_right(forward), radius / 4), 0), fitted = at, ground;
    int sheltered = 0;
    for (int side = -1; side <= 1; side++)
        sheltered += is_sheltered(run, v3_add(at, v3_scale(step, (float)(side * SHADOW_BODY_STEPS))), reach);
    if (!sheltered || run->inquiry->awaited) return at;
    if (sheltered < 3) {
        int shift = shift_into_shadow(run, at, step, reach);
        if (!shift || run->inquiry->awaited) return at;
        fitted = v3_add(at, v3_scale(step, (float)shift));
    }
    float wall = radius + WALL_PROBE_STEP;
    while (wall < reach && !is_sheltered(run, fitted, wall)) wall += WALL_PROBE_STEP;
    float advance = pki_min(wall, reach) - radius - WALL_GAP;
    if (advance > 0) fitted = v3_add(fitted, v2_at_height(v2_scale(forward, advance), 0));
    if (v3_equal(fitted, at) || run->inquiry->awaited || !pki_inquire_ground(run->inquiry, fitted, fitted, &ground))
        return at;
    return v3_distance(ground, fitted) <= WALL_GAP ? ground : at;
}

/* False if no walkable ground is near enough. */
static bool place_on_ground(PlaceRun *run, const Generator *generator, Vec3 *at) {
    Vec3 ground;
    if (!v3_in_bounds(*at) || !pki_inquire_ground(run->inquiry, *at, *at, &ground)) return false;
    if (generator->shape != GENERATOR_SPOTS && v3_plan_distance(ground, *at) >= generator->spacing / 2) return false;
    *at = generator->shape == GENERATOR_COVER ? fit_to_cover(run, ground, generator->spacing) : ground;
    return true;
}

/* A flood takes no off-mesh connection. Cover is not sought across one; for other queries a path then decides. */
static void find_walks_by_flood(PlaceRun *run, PlacePoint *points, uint32_t count) {
    const PlaceTask *place = run->place;
    const pk_world *world = run->context.public.world;
    Ground ground = pki_ground(run->context.job, run->context.index);
    if (!ground.is_mapped || !pki_query_is_instant(world, PK_QUERY_PATH) || !(place->max_walk <= LONGEST_FLOOD)) return;
    pki_ground_flood(&ground, pki_ground_nearest(&ground, place->origin), place->max_walk);
    run->inquiry->work += (uint32_t)pki_max(2 * place->max_walk * place->max_walk, 0) + 4 * count;
    for (PlacePoint *point = points; point < points + count; point++) {
        float walk = pki_ground_flood_distance(&ground, pki_ground_nearest(&ground, point->at));
        if (isfinite(walk) || run->query->is_cover) point->walk = walk;
    }
}

uint32_t pki_place_generate(PlaceRun *run, uint32_t begin, uint32_t end, PlacePoint *out) {
    const PlaceTask *place = run->place;
    Inquiry *inquiry = run->inquiry;
    uint32_t count = 0;
    for (uint32_t number = 0, first = 0; number < run->query->generator_count; number++) {
        const Generator *generator = &run->query->generators[number];
        uint32_t from = pki_max_u32(first, begin), to = pki_min_u32(first + generator->count, end), base = first;
        first += generator->count;
        if (from >= to || place->absent >> number & 1) continue;
        PointSource source = {generator, place->centres[number]};
        inquiry->awaited = false;
        if (generator->shape == GENERATOR_SPOTS) list_free_spots(run, &source);
        if (generator->shape == GENERATOR_PATH) list_path_corners(run, place->starts[number], &source);
        if (inquiry->awaited) {
            out[count++] = (PlacePoint){.at = source.centre, .index = from, .awaited = true};
            continue;
        }
        for (uint32_t index = from; index < to; index++) {
            PlacePoint point = {.walk = -1, .index = index};
            inquiry->awaited = false;
            bool found =
                generated_point(&source, index - base, &point.at) && place_on_ground(run, generator, &point.at);
            point.awaited = inquiry->awaited;
            if (found || point.awaited) out[count++] = point;
        }
    }
    if (count) find_walks_by_flood(run, out, count);
    return count;
}
