#include "query/sound.h"

#include "level/level_state.h"
#include "query/query_state.h"
#include "sound/sound_field.h"

/* A sound made on the floor starts this many metres above it. */
#define SOUND_LIFT 0.5f
/* A sound this near to the floor's height is on the floor: a navmesh only roughly follows the ground. */
#define SOUND_ON_FLOOR 0.3f
/* The same lift where only the host knows the floor, and so every sound gets it. */
#define SOUND_BLIND_LIFT 0.1f

enum {
    /* For up to this many listeners, a search aimed at each costs less than one that goes every way. */
    SOUND_MOST_AIMED = 8
};

typedef struct SoundCache {
    SoundField kept[KEPT_SPREADS];
    bool is_current[KEPT_SPREADS]; /* it was started in the level as it is now */
    uint32_t replacements, door_version;
    SoundField by_worker[];
} SoundCache;

static bool level_has_walls(const pk_level *level) {
    return level && (level->navmesh || level->triangle_count);
}

SoundModel pki_query_sound_model(const pk_world *world) {
    if (level_has_walls(world->level) || pki_level_answers(world, PK_QUERY_RAY)) return SOUND_SPREADS;
    return pki_level_answers(world, PK_QUERY_PATH) ? SOUND_IS_HALVED : SOUND_FOLLOWS_PATH;
}

float pki_query_sound_lift(const pk_world *world, Vec3 position, bool is_body) {
    if (is_body) return SOUND_LIFT;
    float height = position.y - pki_level_floor(world->level, position).y;
    if (fabsf(height) <= SOUND_ON_FLOOR) return SOUND_LIFT - height;
    return level_has_walls(world->level) ? 0 : SOUND_BLIND_LIFT;
}

static bool sound_ray_is_clear(const void *world, Vec3 from, Vec3 to) {
    return pki_ray_clear(world, from, to);
}

static SoundSpace sound_space(const pk_world *world) {
    static const Air no_air = {0};
    const pk_level *level = world->level;
    return (SoundSpace){level ? &level->air : &no_air, level ? level->doors : NULL, world->level_state->door_open.at,
                        sound_ray_is_clear, world};
}

bool pki_query_sound_prepare(const pk_world *world) {
    const pk_allocator *allocator = &world->allocator;
    SoundCache *cache = world->queries->sound;
    if (!cache)
        cache = world->queries->sound =
            pki_alloc(allocator, 1, sizeof *cache + world->def.worker_count * sizeof(SoundField));
    if (!cache) return false;
    const uint32_t door_version = world->level_state->facts.door_version;
    if (cache->replacements != world->replacements || cache->door_version != door_version)
        memset(cache->is_current, 0, sizeof cache->is_current);
    cache->replacements = world->replacements;
    cache->door_version = door_version;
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
    pki_free(&world->allocator, cache);
}

Spread pki_query_sound_spread(Lane *lane, Vec3 source, uint32_t keep, uint32_t listeners) {
    SoundCache *cache = lane->world->queries->sound;
    const bool is_kept = keep != PKI_NONE;
    Spread spread = {lane, is_kept ? &cache->kept[keep] : &cache->by_worker[lane->worker], source,
                     is_kept || listeners > SOUND_MOST_AIMED};
    SoundField *field = spread.field;
    field->search_work = field->way_work = 0;
    if (is_kept && cache->is_current[keep] && !field->lost_memory && v3_equal(pki_air_vector(field->source), source))
        return spread;
    const SoundSpace space = sound_space(lane->world);
    if (spread.is_shared) pki_field_start(field, &lane->world->allocator, &space, source, NULL);
    if (is_kept) cache->is_current[keep] = true;
    lane->work.sound_searches++;
    return spread;
}

bool pki_query_sound_way(const Spread *spread, Vec3 ear, float range, HeardWay *out) {
    const pk_world *world = spread->lane->world;
    const SoundSpace space = sound_space(world);
    SoundWay way;
    if (!spread->is_shared) pki_field_start(spread->field, &world->allocator, &space, spread->source, &ear);
    bool found = pki_field_way(spread->field, &world->allocator, &space, ear, range, &way);
    spread->lane->lost_memory |= spread->field->lost_memory;
    if (!found) return false;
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

uint32_t pki_query_sound_work(const Spread *spread, bool with_search) {
    return spread->field->way_work + (with_search ? spread->field->search_work : 0);
}
