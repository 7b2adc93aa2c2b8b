/* Looking: cones, rays, visibility and recognition. */
#include "base/hash.h"
#include "query/sight.h"
#include "sense/sense_state.h"

enum {
    /* What bounds one look in a crowd, unless the sensor's `max_links` asks for more. The rest wait for later looks. */
    MOST_TESTED = 1024,
    MOST_NEWCOMERS = 128,
    BATCH_RAYS = 128,
    BLOCK_SIZE = 8,
    MOST_EMITTERS_PREFETCHED = 32,
    LINK_HINTS = 1024
};

/* Rays are cast for many looks at once, which is cheaper a ray. */
typedef struct SightBatch {
    Stimulus stimuli[BATCH_RAYS];
    struct SightTask {
        Sensor *sensor;
        uint32_t slot;
        uint32_t place; /* as its candidate's */
        float light_height;
    } tasks[BATCH_RAYS];
    pk_ray rays[BATCH_RAYS];
    uint8_t clear[BATCH_RAYS];
    uint32_t count, ray_count;
    uint16_t link_hints[LINK_HINTS]; /* zero between looks */
} SightBatch;

static uint32_t most_tested(uint32_t max_links) {
    return pki_max_u32(MOST_TESTED, 4 * max_links);
}

static uint32_t most_newcomers(uint32_t max_links) {
    return pki_max_u32(MOST_NEWCOMERS, 2 * max_links);
}

bool pki_vision_reserve(pk_world *world, SenseScratch *scratch) {
    const pk_allocator *allocator = &world->allocator;
    uint32_t links = world->defs->senses->most_links, near = most_tested(links) + LOUDEST_KEPT + 1;
    if (!scratch->batch) scratch->batch = pki_alloc(allocator, 1, sizeof *scratch->batch);
    return scratch->batch && ARRAY_RESERVE(allocator, scratch->near, near) &&
           ARRAY_RESERVE(allocator, scratch->candidates, links + near) &&
           ARRAY_RESERVE(allocator, scratch->spare, links + most_newcomers(links));
}

View pki_view(const pk_world *world, uint32_t slot, const Sensor *sensor) {
    const Agent *agent = &world->agents.at[slot];
    Vec2 tilt = sensor->pitch == 0 ? (Vec2){0, -1} : pki_direction(sensor->pitch);
    Vec2 forward = pki_direction(agent->facing + sensor->yaw);
    return (View){pki_sensor_cones(world, sensor), agent->position, forward, -tilt.z, tilt.x, sensor->range_scale};
}

/* Positions that are tested together, in loops that compilers turn into vector code. */
typedef struct SightBlock {
    float x[BLOCK_SIZE], y[BLOCK_SIZE], z[BLOCK_SIZE];
    uint32_t cones[BLOCK_SIZE];
    int32_t levels[BLOCK_SIZE];
} SightBlock;

PKI_INLINE void block_put(SightBlock *block, uint32_t index, Vec3 position) {
    block->x[index] = position.x;
    block->y[index] = position.y;
    block->z[index] = position.z;
}

/* Angles are compared by their cosines, times the length: no trigonometry, no division and no branch. */
static void block_test(SightBlock *restrict block, const View *restrict view) {
    float right[BLOCK_SIZE], back[BLOCK_SIZE], plan[BLOCK_SIZE], distance[BLOCK_SIZE], along_pitch[BLOCK_SIZE];
    for (int n = 0; n < BLOCK_SIZE; n++) {
        float x = block->x[n] - view->position.x, y = block->y[n] - view->position.y,
              z = block->z[n] - view->position.z;
        /* As it would be for a sensor that faced 0. */
        right[n] = view->forward.x * z - view->forward.z * x;
        back[n] = -(view->forward.x * x + view->forward.z * z);
        plan[n] = sqrtf(x * x + z * z);
        distance[n] = sqrtf(x * x + z * z + y * y);
        along_pitch[n] = plan[n] * view->cos_pitch + y * view->sin_pitch;
        block->cones[n] = 0;
        block->levels[n] = 0;
    }
    for (uint32_t i = 0; i < view->set.count; i++) {
        const Cone *cone = &view->set.cones[i];
        const float range = cone->def.range * view->range_scale, wide = cone->cos_half_fov;
        const float high = cone->cos_half_vertical_fov;
        const Vec2 axis = cone->axis;
        const uint32_t bit = 1u << i, level = cone->def.awareness;
        for (int n = 0; n < BLOCK_SIZE; n++) {
            uint32_t inside = 0u - ((uint32_t)(distance[n] < range) &
                                    (uint32_t)(right[n] * axis.x + back[n] * axis.z >= wide * plan[n]) &
                                    (uint32_t)(along_pitch[n] >= high * distance[n]));
            int32_t given = (int32_t)(inside & level);
            block->cones[n] |= inside & bit;
            block->levels[n] = given > block->levels[n] ? given : block->levels[n];
        }
    }
}

Candidate pki_view_test(const View *view, Vec3 position) {
    SightBlock block = {0};
    block_put(&block, 0, position);
    block_test(&block, view);
    return (Candidate){0, block.cones[0], (uint16_t)block.levels[0], NO_LINK};
}

Vec3 pki_sight_target(const Source *source, uint32_t height) {
    return v3_raise(source->position, pki_min(source->def->heights[height], source->ceiling));
}

float pki_sight_light_height(const Source *source) {
    float top = 0;
    for (uint32_t i = 0; i < source->def->height_count; i++) top = pki_max(top, source->def->heights[i]);
    return pki_min(top, source->ceiling);
}

static float since_last_look(const pk_world *world, const Sensor *sensor) {
    return sensor->looked_at < 0 ? 0 : (float)pki_seconds(world->clock.now - sensor->looked_at);
}

/* Field by field, since copying a struct that was just written stalls the processor. */
PKI_INLINE void sight_begin(const pk_world *world, uint32_t slot, const Sensor *sensor, const Source *source,
                            Candidate candidate, Stimulus *out) {
    out->agent = pki_agent_id(world, slot);
    out->signal = candidate.signal;
    out->user = source->user;
    out->time = world->clock.now;
    out->position = source->position;
    out->sensor = sensor->name;
    out->tag = source->def->tag;
    out->motion = pki_min(v3_length(source->velocity), 1);
    out->light = source->light;
    out->cones = candidate.cones;
    out->sense = PK_SENSE_VISION;
    out->rays = (uint8_t)source->def->height_count;
    out->clear = 0;
}

Stimulus pki_sight_begin(const pk_world *world, uint32_t slot, const Sensor *sensor, const Source *source,
                         Candidate candidate) {
    Stimulus stimulus = {0};
    sight_begin(world, slot, sensor, source, candidate, &stimulus);
    return stimulus;
}

float pki_cone_visibility(const Cone *cone, const Stimulus *stimulus) {
    float exposure = (float)stimulus->clear / (float)stimulus->rays;
    return exposure * (1 - cone->def.needs_light * (1 - stimulus->light)) *
           (1 - cone->def.needs_motion * (1 - stimulus->motion));
}

/* These two allow for rounding, so that a value that meets its mark on paper meets it here. */

bool pki_cone_sees(const Cone *cone, const Stimulus *stimulus, float threshold) {
    return stimulus->clear && pki_cone_visibility(cone, stimulus) + 1e-6f >= threshold;
}

bool pki_cone_recognises(const Cone *cone, const Sensor *sensor, float progress) {
    return progress >= cone->def.delay * sensor->delay_scale * 0.9999f;
}

static pk_awareness level_recognised(const ConeSet *set, const Sensor *sensor, uint32_t seeing, float progress) {
    pk_awareness level = PK_AWARENESS_NONE;
    for (; seeing; seeing &= seeing - 1) {
        const Cone *cone = &set->cones[pki_lowest_bit(seeing)];
        if (pki_cone_recognises(cone, sensor, progress)) level = pki_max_u32(level, cone->def.awareness);
    }
    return level;
}

/* `link` is the signal's, or null if it has none. */
PKI_INLINE bool conclude_sight(Lane *lane, uint32_t slot, Sensor *sensor, Link *link, const Stimulus *stimulus) {
    ConeSet set = pki_sensor_cones(lane->world, sensor);
    float threshold = pki_sensor_def(lane->world, sensor)->threshold, best = 0;
    uint32_t seeing = 0;
    pk_awareness in_view = PK_AWARENESS_NONE;
    for (uint32_t cones = stimulus->clear ? stimulus->cones : 0; cones; cones &= cones - 1) {
        uint32_t i = pki_lowest_bit(cones);
        if (i >= set.count || !pki_cone_sees(&set.cones[i], stimulus, threshold)) continue;
        seeing |= 1u << i;
        best = pki_max(best, pki_cone_visibility(&set.cones[i], stimulus));
        in_view = pki_max_u32(in_view, set.cones[i].def.awareness);
    }

    if (link && stimulus->time < link->sensed_at) return seeing != 0; /* a later look was answered first */
    if (!seeing) {
        if (link) pki_link_miss(sensor, link, stimulus->elapsed);
        return false;
    }
    if (!link)
        link =
            pki_link_admit(lane, slot, sensor, stimulus, in_view, level_recognised(&set, sensor, seeing, 0) == in_view);
    if (!link) return true;
    float gained = link->in_view ? best * stimulus->elapsed : 0;
    link->progress = pki_min(link->progress + gained, set.delay * sensor->delay_scale);
    link->in_view = in_view;
    link->sensed = level_recognised(&set, sensor, seeing, link->progress);
    if (link->sensed) pki_link_sense(lane, slot, sensor, link, stimulus, link->sensed, stimulus->time);
    return true;
}

bool pki_vision_conclude(Lane *lane, uint32_t slot, Sensor *sensor, const Stimulus *stimulus) {
    return conclude_sight(lane, slot, sensor, pki_link_find(sensor, stimulus->signal), stimulus);
}

/* A link is where its look left it, unless an earlier conclusion of that look has made or freed another. */
PKI_INLINE Link *link_of_task(const struct SightTask *task, uint64_t signal) {
    if (task->place == NO_LINK) return NULL;
    Link *links = pki_sensor_links(task->sensor);
    bool stayed = task->place < task->sensor->link_count && links[task->place].signal == signal;
    return stayed ? &links[task->place] : pki_link_find(task->sensor, signal);
}

void pki_vision_flush(Lane *lane) {
    const pk_world *world = lane->world;
    SightBatch *batch = world->senses->scratch[lane->worker].batch;
    if (!batch->count) return;
    bool has_rays = pki_query_rays(world, batch->rays, batch->ray_count, batch->clear);
    lane->work.rays += batch->ray_count;

    const uint8_t *clear = batch->clear;
    for (uint32_t i = 0; i < batch->count; i++) {
        Stimulus *stimulus = &batch->stimuli[i];
        const struct SightTask *task = &batch->tasks[i];
        for (uint32_t ray = 0; has_rays && ray < stimulus->rays; ray++) stimulus->clear += *clear++ != 0;
        bool wants_light = stimulus->light < 0 && (stimulus->clear || !has_rays);
        bool has_light = !wants_light || pki_query_light(world, stimulus->position, task->light_height, &stimulus->light);
        if (!has_rays || !has_light)
            pki_pending_add(lane, stimulus);
        else if (stimulus->clear || task->place != NO_LINK)
            conclude_sight(lane, task->slot, task->sensor, link_of_task(task, stimulus->signal), stimulus);
    }
    batch->count = batch->ray_count = 0;
}

bool pki_cones_need_light(const ConeSet *set, uint32_t cones) {
    for (; cones; cones &= cones - 1)
        if (set->cones[pki_lowest_bit(cones)].def.needs_light > 0) return true;
    return false;
}

/* One look, while its candidates are gathered. */
typedef struct Look {
    Lane *lane;
    uint32_t slot;
    const Sensor *sensor;
    pk_detects detects;
    View view;
    Candidate *candidates; /* first one for each link, in order and perhaps in no cone; then the newcomers */
    uint32_t count, linked;
    uint32_t rays, most_heights;
    pk_awareness bar; /* the least level that can win a link */
    float elapsed;
    bool all_lit;         /* by the level's ambient light */
    uint16_t *link_hints; /* by link_hint_of: one more than the place of some link that has it, or zero */
} Look;

PKI_INLINE uint32_t link_hint_of(uint64_t signal) {
    return pki_signal_owner(signal) % LINK_HINTS;
}

PKI_INLINE bool look_has_link(const Look *look, uint64_t signal) {
    uint32_t hint = look->link_hints[link_hint_of(signal)];
    return hint && (look->candidates[hint - 1].signal == signal || pki_link_find(look->sensor, signal));
}

PKI_INLINE bool sees_such(const Look *look, uint64_t signal, Source *source) {
    const pk_world *world = look->lane->world;
    return pki_signal_resolve(world, signal, source) && source->def && source->enabled &&
           pki_detects(world, look->slot, look->detects, source);
}

PKI_INLINE void look_add(Look *look, Candidate candidate, uint32_t heights) {
    look->candidates[look->count++] = candidate;
    heights &= 0u - (candidate.cones != 0);
    look->rays += heights;
    look->most_heights = pki_max_u32(look->most_heights, heights);
}

static void gather_linked(Look *look) {
    const Link *links = pki_sensor_links(look->sensor);
    SightBlock block;
    for (uint32_t n = 0; n < BLOCK_SIZE; n++) block_put(&block, n, look->view.position);
    for (uint32_t first = 0; first < look->sensor->link_count; first += BLOCK_SIZE) {
        uint32_t count = pki_min_u32(look->sensor->link_count - first, BLOCK_SIZE), heights[BLOCK_SIZE] = {0};
        for (uint32_t n = 0; n < count && look->sensor->enabled; n++) {
            Source source;
            if (!sees_such(look, links[first + n].signal, &source)) continue;
            block_put(&block, n, source.position);
            heights[n] = source.def->height_count;
        }
        block_test(&block, &look->view);
        for (uint32_t n = 0; n < count; n++) {
            uint64_t signal = links[first + n].signal;
            look->link_hints[link_hint_of(signal)] = (uint16_t)(first + n + 1);
            look_add(look, (Candidate){signal, heights[n] ? block.cones[n] : 0, (uint16_t)block.levels[n]}, heights[n]);
        }
    }
    look->linked = look->count;
}

/* Adds those of up to a block of emitters that are in a cone of at least the bar, and have no link yet. */
static void gather_block(Look *look, const uint32_t *near, uint32_t count) {
    const Emitter *emitters = look->lane->world->senses->seen.emitters.at;
    SightBlock block;
    for (uint32_t n = 0; n < BLOCK_SIZE; n++) block_put(&block, n, emitters[near[pki_min_u32(n, count - 1)]].position);
    block_test(&block, &look->view);
    uint32_t wanted = 0;
    for (uint32_t n = 0; n < BLOCK_SIZE; n++) wanted |= (uint32_t)(block.levels[n] >= (int32_t)look->bar) << n;
    for (wanted &= (1u << count) - 1; wanted; wanted &= wanted - 1) {
        uint32_t n = pki_lowest_bit(wanted);
        uint64_t signal = emitters[near[n]].key;
        Source source;
        if (!look_has_link(look, signal) && sees_such(look, signal, &source))
            look_add(look, (Candidate){signal, block.cones[n], (uint16_t)block.levels[n], NO_LINK},
                     source.def->height_count);
    }
}

static bool candidate_before(const void *a, const void *b) {
    const Candidate *first = a, *second = b;
    return (first->level > second->level) | ((first->level == second->level) & (first->signal < second->signal));
}

/* There are usually a few, and those find their places faster by counting. */
static void sort_newcomers(Candidate *newcomers, uint32_t count, Candidate *spare) {
    if (count < 2) return;
    if (count > 2 * BLOCK_SIZE) {
        pki_sort(newcomers, spare, count, sizeof *newcomers, candidate_before);
        return;
    }
    memcpy(spare, newcomers, count * sizeof *spare);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = 0;
        for (uint32_t other = 0; other < count; other++) place += candidate_before(&spare[other], &spare[i]);
        newcomers[place] = spare[i];
    }
}

/* Lists the emitters in range, unless none could win a link. They load while the linked ones are tested. */
static uint32_t search_around(Look *look, uint32_t *near) {
    const Sensor *sensor = look->sensor;
    const SignalIndex *seen = &look->lane->world->senses->seen;
    look->bar = pki_max_u32(pki_link_bar(sensor), PK_AWARENESS_LOW);
    if (!sensor->enabled || look->bar > look->view.set.level) return 0;

    IndexSearch search = {v3_plan(look->view.position), look->view.set.range * sensor->range_scale,
                          most_tested(sensor->capacity), sensor->looks};
    uint32_t count = pki_index_search(seen, &search, near);
    for (uint32_t i = 0; i < pki_min_u32(count, MOST_EMITTERS_PREFETCHED); i++)
        PKI_PREFETCH(&seen->emitters.at[near[i]].team);
    return count;
}

static void gather_newcomers(Look *look, SenseScratch *scratch, uint32_t near_count) {
    const pk_world *world = look->lane->world;
    const Sensor *sensor = look->sensor;
    const SignalIndex *seen = &world->senses->seen;
    uint32_t *near = scratch->near.at, kept = 0;
    pk_name team = world->agents.at[look->slot].team;
    if (team && look->detects == PK_DETECTS_OTHERS) {
        for (uint32_t i = 0; i < near_count; i++) {
            near[kept] = near[i];
            kept += seen->emitters.at[near[i]].team != team;
        }
        near_count = kept;
    }
    look->lane->work.candidates += near_count;

    /* A crowd is entered at a different place each time, since the look may be full before it is through. */
    uint32_t most = most_newcomers(sensor->capacity), blocks = (near_count + BLOCK_SIZE - 1) / BLOCK_SIZE;
    uint32_t next = near_count > most - BLOCK_SIZE ? (uint32_t)(pki_mix(sensor->looks) >> 32) % blocks : 0;
    for (uint32_t tested = 0; tested < blocks && look->count + BLOCK_SIZE <= look->linked + most; tested++) {
        gather_block(look, near + (size_t)next * BLOCK_SIZE, pki_min_u32(near_count - next * BLOCK_SIZE, BLOCK_SIZE));
        next = next + 1 == blocks ? 0 : next + 1;
    }
    sort_newcomers(look->candidates + look->linked, look->count - look->linked, scratch->spare.at);
}

/* Member by member, since compilers clear a struct of this size with a slow string instruction. */
static void look_gather(Look *look, Lane *lane, uint32_t slot, const Sensor *sensor) {
    const pk_world *world = lane->world;
    SenseScratch *scratch = &world->senses->scratch[lane->worker];
    look->lane = lane;
    look->slot = slot;
    look->sensor = sensor;
    look->detects = pki_sensor_def(world, sensor)->detects;
    look->view = pki_view(world, slot, sensor);
    look->candidates = scratch->candidates.at;
    look->count = look->rays = look->most_heights = 0;
    look->elapsed = since_last_look(world, sensor);
    look->all_lit = pki_query_all_lit(world);
    look->link_hints = scratch->batch->link_hints;
    uint32_t near_count = search_around(look, scratch->near.at);
    gather_linked(look);
    if (near_count) gather_newcomers(look, scratch, near_count);
    for (uint32_t i = 0; i < look->linked; i++) look->link_hints[link_hint_of(look->candidates[i].signal)] = 0;
}

uint32_t pki_vision_rays_needed(Lane *lane, uint32_t slot, const Sensor *sensor) {
    uint32_t tested = lane->work.candidates;
    Look look;
    look_gather(&look, lane, slot, sensor);
    lane->work.candidates = tested;
    return look.rays;
}

static void queue_rays(const Look *look, Sensor *sensor, Vec3 eye, Candidate candidate) {
    const pk_world *world = look->lane->world;
    SightBatch *batch = world->senses->scratch[look->lane->worker].batch;
    Source source;
    if (!pki_signal_resolve(world, candidate.signal, &source) || !source.def) return;
    if (batch->ray_count + source.def->height_count > BATCH_RAYS) pki_vision_flush(look->lane);
    if (look->all_lit ? source.light < 0 : !pki_cones_need_light(&look->view.set, candidate.cones)) source.light = 1;
    sight_begin(world, look->slot, sensor, &source, candidate, &batch->stimuli[batch->count]);
    batch->stimuli[batch->count].elapsed = look->elapsed;
    batch->tasks[batch->count++] =
        (struct SightTask){sensor, look->slot, candidate.place, pki_sight_light_height(&source)};
    for (uint32_t i = 0; i < source.def->height_count; i++)
        batch->rays[batch->ray_count++] = (pk_ray){eye, pki_sight_target(&source, i)};
}

/* Misses the links that are in no cone, and keeps only the candidates that need rays. */
static void drop_those_outside(Look *look, Sensor *sensor) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < look->count; i++) {
        Candidate candidate = look->candidates[i];
        if (i < look->linked) candidate.place = (uint16_t)(i - (look->linked - sensor->link_count));
        if (candidate.cones)
            look->candidates[kept++] = candidate;
        else
            pki_link_miss(sensor, pki_sensor_links(sensor) + candidate.place, look->elapsed);
    }
    look->count = kept;
}

static bool signal_before(const void *a, const void *b) {
    return ((const Candidate *)a)->signal < ((const Candidate *)b)->signal;
}

bool pki_vision_look(Lane *lane, uint32_t slot, Sensor *sensor) {
    const Senses *senses = lane->world->senses;
    uint32_t allowance = senses->ray_budget == PK_NO_RAY_BUDGET ? PK_NO_RAY_BUDGET : sensor->allowance;
    sensor->allowance = 0;
    Look look;
    look_gather(&look, lane, slot, sensor);
    if (look.rays && !allowance) return false;
    drop_those_outside(&look, sensor);

    uint32_t first = 0, served = look.count;
    if (look.rays > allowance) {
        /* It needs more than a whole step's budget, so its signals take turns. */
        pki_sort(look.candidates, senses->scratch[lane->worker].spare.at, look.count, sizeof(Candidate), signal_before);
        served = pki_max_u32(allowance / look.most_heights, 1);
        first = (uint32_t)((uint64_t)sensor->looks * served % look.count);
    }
    Vec3 eye = pki_sensor_eye(lane->world, slot, sensor);
    for (uint32_t i = first; i < first + served; i++)
        queue_rays(&look, sensor, eye, look.candidates[i < look.count ? i : i - look.count]);
    return true;
}
