#include "query/sound.h"

#include "base/hash.h"
#include "level/level_state.h"
#include "query/query_state.h"
#include "sound/sound_field.h"

/* A sound made on the floor starts this many metres above it. */
#define SOUND_LIFT 0.5f
/* A sound this near to the floor's height is on the floor: a navmesh only roughly follows the ground. */
#define SOUND_ON_FLOOR 0.3f
/* The same lift where only the host knows the floor, and so every sound gets it. */
#define SOUND_BLIND_LIFT 0.1f

/* An obstacle reaches this far below its base, so that no sound passes under one on uneven ground. */
#define SOUND_OBSTACLE_SKIRT 0.25f

enum {
    /* For up to this many listeners, a search aimed at each costs less than one that goes every way. */
    SOUND_MOST_AIMED = 8
};

typedef struct SoundCache {
    SoundField kept[KEPT_SPREADS];
    bool is_current[KEPT_SPREADS]; /* it was started in the level as it is now */
    /* What all this was last brought up to date with. */
    uint32_t replacements, exchanges, edition, door_version;
    uint64_t obstacles; /* a hash of those at rest; zero if there are none */
    bool is_prepared, had_moving_shapes;

    Air plane; /* the air of a world that has no level */
    Air cut;   /* the level's air less the obstacles at rest, if there are any */
    SoundField by_worker[];
} SoundCache;

static bool level_has_walls(const pk_level *level) {
    return level && (level->navmesh || level->triangle_count);
}

SoundModel pki_query_sound_model(const pk_world *world) {
    const bool has_air = !world->level || !world->level->without_sound;
    if (has_air && (level_has_walls(world->level) || pki_level_answers(world, PK_QUERY_RAY))) return SOUND_SPREADS;
    return pki_level_answers(world, PK_QUERY_PATH) ? SOUND_IS_HALVED : SOUND_FOLLOWS_PATH;
}

float pki_query_sound_lift(const pk_world *world, Vec3 position, bool is_body) {
    if (is_body) return SOUND_LIFT;
    float height = position.y - pki_level_floor(world->level, position).y;
    if (fabsf(height) <= SOUND_ON_FLOOR) return SOUND_LIFT - height;
    return level_has_walls(world->level) ? 0 : SOUND_BLIND_LIFT;
}

/* The next obstacle of a scan that is at rest, or null. One that is moving stops no sound, since the air would have to
 * be cut anew at every step. */
static const Prism *next_resting_obstacle(const LevelState *state, PrismScan *scan) {
    for (uint32_t index; (index = pki_prisms_next(scan)) != PKI_NONE;)
        if (!(state->shapes[SHAPE_OBSTACLE].at[index].flags & SHAPE_MOVING))
            return &state->overlay.obstacles.prisms.at[index];
    return NULL;
}

static PrismScan scan_all_obstacles(const LevelState *state) {
    const float far = 4 * PK_MAX_COORDINATE;
    return pki_prisms_scan(&state->overlay.obstacles, (PlanBox){{-far, -far}, {far, far}});
}

static bool sound_ray_is_clear(const void *user, Vec3 from, Vec3 to) {
    const pk_world *world = user;
    const Ray ray = {from, to};
    if (!pki_ray_passes_level(world, &ray)) return false;
    PrismScan scan = pki_prisms_scan(&world->level_state->overlay.obstacles, pki_box_of(v3_plan(from), v3_plan(to)));
    ConvexSpan span;
    for (const Prism *prism; (prism = next_resting_obstacle(world->level_state, &scan));)
        for (uint32_t part = 0; part < prism->part_count; part++)
            if (pki_prism_clip(prism, part, &ray, &span)) return false;
    return true;
}

static const Air *uncut_air(const pk_world *world) {
    return world->level ? &world->level->air : &world->queries->sound->plane;
}

static SoundSpace sound_space(const pk_world *world) {
    const SoundCache *cache = world->queries->sound;
    return (SoundSpace){cache->obstacles ? &cache->cut : uncut_air(world), world->level ? world->level->doors : NULL,
                        world->level_state->door_open.at, sound_ray_is_clear, world};
}

static uint64_t hash_resting_obstacles(const LevelState *state) {
    uint64_t hash = 0;
    PrismScan scan = scan_all_obstacles(state);
    for (const Prism *prism; (prism = next_resting_obstacle(state, &scan));) {
        const float heights[] = {prism->bottom, prism->top};
        const uint32_t sides = prism->part_count ? prism->part_ends[prism->part_count - 1] : 0;
        hash = pki_hash_word(hash, pki_hash_bytes(heights, sizeof heights));
        hash = pki_hash_word(hash, pki_hash_bytes(prism->sides.at, sides * sizeof *prism->sides.at)) | 1;
    }
    return hash;
}

/* Always cuts from the level's own air, in the order of the obstacles, so that the result does not depend on history.
 */
static bool cut_resting_obstacles(const pk_world *world, Air *air) {
    if (!pki_air_copy(air, &world->allocator, uncut_air(world))) return false;
    PrismScan scan = scan_all_obstacles(world->level_state);
    for (const Prism *prism; (prism = next_resting_obstacle(world->level_state, &scan));) {
        for (uint32_t part = 0; part < prism->part_count; part++) {
            const Convex convex = pki_prism_part(prism, part);
            Vec2 outline[OUTLINE_MOST_CORNERS * OUTLINE_SIDES_EACH];
            for (uint32_t i = 0; i < convex.count; i++) outline[i] = convex.sides[i].start;
            const AirPrism solid = {outline, convex.count, prism->bottom - SOUND_OBSTACLE_SKIRT, prism->top};
            if (!pki_air_cut(air, &world->allocator, &solid, PKI_NONE)) return false;
        }
    }
    return true;
}

/* False if out of memory, and then the next call starts afresh. */
static bool sound_follow_level(const pk_world *world, SoundCache *cache) {
    const LevelState *state = world->level_state;
    const bool is_other_level = !cache->is_prepared || cache->exchanges != state->exchanges;
    const bool is_other_state = is_other_level || cache->replacements != world->replacements;
    cache->is_prepared = false;
    if (is_other_level) {
        pki_air_free(&cache->cut, &world->allocator);
        pki_air_free(&cache->plane, &world->allocator);
        if (!world->level && !pki_air_from_plane(&cache->plane, &world->allocator, LEVEL_USUAL_WALL_HEIGHT))
            return false;
    }
    /* An obstacle can come to rest without a new edition. */
    const bool may_differ = is_other_state || cache->edition != state->edition || cache->had_moving_shapes;
    const uint64_t obstacles = may_differ ? hash_resting_obstacles(state) : cache->obstacles;
    if (obstacles && (is_other_level || obstacles != cache->obstacles) && !cut_resting_obstacles(world, &cache->cut))
        return false;
    if (is_other_state || obstacles != cache->obstacles || cache->door_version != state->facts.door_version)
        memset(cache->is_current, 0, sizeof cache->is_current);
    cache->replacements = world->replacements;
    cache->exchanges = state->exchanges;
    cache->edition = state->edition;
    cache->door_version = state->facts.door_version;
    cache->obstacles = obstacles;
    cache->had_moving_shapes = state->facts.moving_shapes != 0;
    return cache->is_prepared = true;
}

bool pki_query_sound_prepare(const pk_world *world) {
    const pk_allocator *allocator = &world->allocator;
    SoundCache *cache = world->queries->sound;
    if (!cache)
        cache = world->queries->sound =
            pki_alloc(allocator, 1, sizeof *cache + world->def.worker_count * sizeof(SoundField));
    if (!cache || !sound_follow_level(world, cache)) return false;
    /* Any worker may get the next job, and none should have to allocate for it. */
    for (uint32_t worker = 0; worker < world->def.worker_count; worker++)
        if (!pki_field_reserve(&cache->by_worker[worker], allocator, sound_space(world).air)) return false;
    return true;
}

void pki_query_sound_destroy(pk_world *world) {
    SoundCache *cache = world->queries->sound;
    if (!cache) return;
    for (uint32_t i = 0; i < KEPT_SPREADS; i++) pki_field_free(&cache->kept[i], &world->allocator);
    for (uint32_t i = 0; i < world->def.worker_count; i++) pki_field_free(&cache->by_worker[i], &world->allocator);
    pki_air_free(&cache->plane, &world->allocator);
    pki_air_free(&cache->cut, &world->allocator);
    pki_free(&world->allocator, cache);
}

Spread pki_query_sound_spread(JobContext *job, Vec3 source, uint32_t listeners) {
    Spread spread = {job, &job->world->queries->sound->by_worker[job->worker], source, listeners > SOUND_MOST_AIMED,
                     .most_work = UINT32_MAX};
    job->work.sound_searches++;
    if (!spread.is_shared) return spread;
    const SoundSpace space = sound_space(job->world);
    pki_field_start(spread.field, &job->world->allocator, &space, source, NULL);
    return spread;
}

Spread pki_query_sound_resume(JobContext *job, Vec3 source, uint32_t keep, uint32_t searched) {
    SoundCache *cache = job->world->queries->sound;
    SoundField *field = &cache->kept[keep];
    if (!cache->is_current[keep] || field->lost_memory || field->search_work != searched ||
        !v3_equal(pki_air_vector(field->source), source)) {
        const SoundSpace space = sound_space(job->world);
        pki_field_start(field, &job->world->allocator, &space, source, NULL);
        pki_field_advance(field, &job->world->allocator, &space, searched);
        cache->is_current[keep] = true;
        job->work.sound_searches++;
    }
    return (Spread){job, field, source, true, .searched = field->search_work, .most_work = UINT32_MAX};
}

bool pki_query_sound_way(Spread *spread, Vec3 ear, float range, HeardWay *out) {
    const pk_world *world = spread->job->world;
    const SoundSpace space = sound_space(world);
    SoundField *field = spread->field;
    spread->is_paused = spread->work >= spread->most_work;
    if (spread->is_paused) return false;
    if (!spread->is_shared) {
        pki_field_start(field, &world->allocator, &space, spread->source, &ear);
        spread->searched = 0;
    }
    const uint32_t left = pki_min_u32(spread->most_work - spread->work, UINT32_MAX - spread->searched);
    SoundWay way;
    field->way_work = 0;
    const SoundOutcome outcome =
        pki_field_way(field, &world->allocator, &space, ear, range, spread->searched + left, &way);
    spread->work += field->search_work - spread->searched + field->way_work;
    spread->searched = field->search_work;
    spread->is_paused = outcome == SOUND_IS_PAUSED;
    spread->job->lost_memory |= field->lost_memory;
    if (outcome != SOUND_HAS_WAY) return false;
    bool is_straight = v3_equal(way.arrived_from, spread->source);
    *out = (HeardWay){way.length, way.muffle,
                      is_straight ? (Vec3){NAN, 0, 0} : pki_level_floor(world->level, way.arrived_from), way.door};
    if (way.door != PKI_NONE) out->door_middle = v3_lerp(space.doors[way.door].from, space.doors[way.door].to, 0.5f);
    return true;
}

uint32_t pki_query_sound_corners(const Spread *spread, Vec3 *out, uint32_t capacity) {
    const SoundField *field = spread->field;
    uint32_t count = 0;
    for (uint32_t i = 1; i + 1 < field->stops.count && count < capacity; i++)
        if (field->stops.at[i].is_bend) out[count++] = pki_air_vector(field->stops.at[i].point);
    return count;
}
