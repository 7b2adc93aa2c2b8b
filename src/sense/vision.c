/* Looking: choosing the signals to test, and casting their rays. */
#include "query/sight.h"
#include "sense/sense_state.h"

enum {
    /* One look casts rays at this many signals that have no link, or more if its `max_links` is large. */
    MOST_NEWCOMERS = 128,
    BATCH_RAYS = 128,
    LINK_HINTS = 1024
};

/* The rays of many looks are cast together, which costs less for each ray. */
typedef struct SightBatch {
    Stimulus stimuli[BATCH_RAYS];
    struct SightTask {
        Sensor *sensor;
        uint32_t agent_index;
        uint32_t place; /* of its link when the look began, or NO_LINK */
        float light_height;
    } tasks[BATCH_RAYS];
    pk_ray rays[BATCH_RAYS];
    uint8_t clear[BATCH_RAYS];
    uint32_t count, ray_count;
    uint16_t link_hints[LINK_HINTS]; /* zero between looks */
} SightBatch;

static uint32_t most_tested(uint32_t max_links) {
    return pki_max_u32(MOST_SIGNALS_TESTED, 4 * max_links);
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
           ARRAY_RESERVE(allocator, scratch->spare, links + near);
}

PKI_INLINE void block_put(ViewBlock *block, uint32_t index, Vec3 position) {
    block->x[index] = position.x;
    block->y[index] = position.y;
    block->z[index] = position.z;
}

static float since_last_look(const pk_world *world, const Sensor *sensor) {
    return sensor->looked_at < 0 ? 0 : (float)pki_seconds(world->clock.now - sensor->looked_at);
}

/* Field by field, since copying a struct that was just written stalls the processor. */
PKI_INLINE void sight_begin(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Source *source,
                            Candidate candidate, Stimulus *out) {
    out->agent = pki_agent_id(world, agent_index);
    out->signal = candidate.signal;
    out->user = source->user;
    out->time = world->clock.now;
    out->position = source->position;
    out->sensor = sensor->name;
    out->tag = source->def->tag;
    out->motion = pki_min(v3_length(source->velocity), 1);
    out->light = source->light;
    out->haze = 0;
    out->cones = candidate.cones;
    out->sense = PK_SENSE_VISION;
    out->rays = (uint8_t)source->def->height_count;
    out->clear = 0;
}

Stimulus pki_sight_begin(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Source *source,
                         Candidate candidate) {
    Stimulus stimulus = {0};
    sight_begin(world, agent_index, sensor, source, candidate, &stimulus);
    return stimulus;
}

float pki_sight_haze(const pk_world *world, const pk_ray *rays, const uint8_t *clear, uint32_t count) {
    float lost = 0, counted = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (clear && !clear[i]) continue;
        lost += 1 - pki_query_clarity(world, &rays[i]);
        counted++;
    }
    return counted > 0 ? lost / counted : 0;
}

/* A link is usually still at the place that its task noted. It has moved if the same look has made or freed another. */
PKI_INLINE Link *link_of_task(const struct SightTask *task, uint64_t signal) {
    if (task->place == NO_LINK) return NULL;
    Link *links = pki_sensor_links(task->sensor);
    bool stayed = task->place < task->sensor->link_count && links[task->place].signal == signal;
    return stayed ? &links[task->place] : pki_link_find(task->sensor, signal);
}

void pki_vision_flush(JobContext *job) {
    const pk_world *world = job->world;
    SightBatch *batch = world->senses->scratch[job->worker].batch;
    if (!batch->count) return;
    bool has_rays = pki_query_rays(world, batch->rays, batch->ray_count, batch->clear);
    job->work.rays += batch->ray_count;

    const bool has_areas = pki_query_has_areas(world);
    for (uint32_t i = 0, first = 0; has_areas && i < batch->count; first += batch->stimuli[i++].rays)
        batch->stimuli[i].haze =
            pki_sight_haze(world, batch->rays + first, has_rays ? batch->clear + first : NULL, batch->stimuli[i].rays);

    const uint8_t *clear = batch->clear;
    for (uint32_t i = 0; i < batch->count; i++) {
        Stimulus *stimulus = &batch->stimuli[i];
        const struct SightTask *task = &batch->tasks[i];
        for (uint32_t ray = 0; has_rays && ray < stimulus->rays; ray++) stimulus->clear += *clear++ != 0;
        bool wants_light = stimulus->light < 0 && (stimulus->clear || !has_rays);
        bool has_light =
            !wants_light || pki_query_light(world, stimulus->position, task->light_height, &stimulus->light);
        if (!has_rays || !has_light)
            pki_pending_add(job, stimulus);
        else if (stimulus->clear || task->place != NO_LINK)
            pki_sight_conclude(job, task->agent_index, task->sensor, link_of_task(task, stimulus->signal), stimulus);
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
    JobContext *job;
    uint32_t agent_index;
    const Sensor *sensor;
    const SensorDef *def;
    View view;
    Candidate *candidates; /* first one for each link, in order and perhaps in no cone; then the newcomers */
    uint32_t count, linked;
    uint32_t rays, most_heights;
    SensePriority bar; /* what a newcomer must displace to get a link; zero if there is room */
    float elapsed;
    bool all_lit;         /* the ambient light is full, so nobody need ask for light */
    uint16_t *link_hints; /* a hash table of the sensor's links: a link's place plus one, or zero */
} Look;

PKI_INLINE uint32_t link_hint_of(uint64_t signal) {
    return pki_signal_owner(signal) % LINK_HINTS;
}

PKI_INLINE bool look_has_link(const Look *look, uint64_t signal) {
    uint32_t hint = look->link_hints[link_hint_of(signal)];
    return hint && (look->candidates[hint - 1].signal == signal || pki_link_find(look->sensor, signal));
}

PKI_INLINE bool sees_such(const Look *look, uint64_t signal, Source *source) {
    const pk_world *world = look->job->world;
    return pki_signal_resolve(world, signal, source) && source->def && source->enabled &&
           pki_detects(world, look->agent_index, look->def, source);
}

PKI_INLINE void look_add(Look *look, Candidate candidate, uint32_t heights) {
    look->candidates[look->count++] = candidate;
    heights &= 0u - (candidate.cones != 0);
    look->rays += heights;
    look->most_heights = pki_max_u32(look->most_heights, heights);
}

PKI_INLINE uint32_t cones_in_elevation(const Look *look, const Source *source, uint32_t cones) {
    if (!PKI_UNLIKELY(look->view.limits_elevation) || !look->view.set.count) return cones;
    /* A copy goes to the call, so that the caller's struct can stay in registers. */
    const Source copy = *source;
    return pki_view_test_elevation(&look->view, &copy, cones);
}

static void gather_linked(Look *look) {
    const Link *links = pki_sensor_links(look->sensor);
    ViewBlock block;
    for (uint32_t n = 0; n < VIEW_BLOCK_SIZE; n++) block_put(&block, n, look->view.position);
    for (uint32_t first = 0; first < look->sensor->link_count; first += VIEW_BLOCK_SIZE) {
        uint32_t count = pki_min_u32(look->sensor->link_count - first, VIEW_BLOCK_SIZE);
        uint32_t heights[VIEW_BLOCK_SIZE] = {0}, possible[VIEW_BLOCK_SIZE] = {0};
        for (uint32_t n = 0; n < count && look->sensor->enabled; n++) {
            Source source;
            if (!sees_such(look, links[first + n].signal, &source)) continue;
            block_put(&block, n, source.position);
            heights[n] = source.def->height_count;
            possible[n] =
                cones_in_elevation(look, &source, UINT32_MAX >> (PK_MAX_CONES - pki_max_u32(look->view.set.count, 1)));
        }
        pki_view_test_block(&look->view, &block);
        for (uint32_t n = 0; n < count; n++) {
            uint64_t signal = links[first + n].signal;
            look->link_hints[link_hint_of(signal)] = (uint16_t)(first + n + 1);
            look_add(look, (Candidate){signal, block.cones[n] & possible[n]}, heights[n]);
        }
    }
    look->linked = look->count;
}

/* Adds the emitters of one block that are in a cone, have no link yet, and could get one. */
static void gather_block(Look *look, const uint32_t *near, uint32_t count) {
    const pk_world *world = look->job->world;
    const Emitter *emitters = world->senses->seen.emitters.at;
    ViewBlock block;
    for (uint32_t n = 0; n < VIEW_BLOCK_SIZE; n++)
        block_put(&block, n, emitters[near[pki_min_u32(n, count - 1)]].position);
    pki_view_test_block(&look->view, &block);
    const int32_t least = look->bar & PRIORITY_HOSTILE ? (int32_t)pki_priority_level(look->bar) : 0;
    uint32_t wanted = 0;
    for (uint32_t n = 0; n < VIEW_BLOCK_SIZE; n++)
        wanted |= (uint32_t)((block.levels[n] >= least) & (block.cones[n] != 0)) << n;
    for (wanted &= (1u << count) - 1; wanted; wanted &= wanted - 1) {
        uint32_t n = pki_lowest_bit(wanted);
        uint64_t signal = emitters[near[n]].key;
        Source source;
        if (look_has_link(look, signal) || !sees_such(look, signal, &source)) continue;
        uint32_t cones = cones_in_elevation(look, &source, block.cones[n]);
        pk_awareness level =
            cones == block.cones[n] ? (pk_awareness)block.levels[n] : pki_cones_level(&look->view.set, cones);
        Vec3 way = v3_sub(source.position, look->view.position);
        SensePriority priority = pki_priority(pki_source_hostile(world, look->agent_index, look->def, &source), level,
                                              true, v3_dot(way, way));
        if (cones && pki_priority_displaces(priority, look->bar, true))
            look_add(look, (Candidate){signal, cones, priority, NO_LINK}, source.def->height_count);
    }
}

/* Lists the emitters that are near enough to win a link. */
static uint32_t search_around(Look *look, uint32_t *near) {
    const pk_world *world = look->job->world;
    const Sensor *sensor = look->sensor;
    float reach = sensor->enabled ? look->view.set.range * sensor->range_scale : 0;
    look->bar = pki_link_bar(world, look->agent_index, sensor);
    if (look->bar) reach = pki_min(reach, pki_priority_reach(look->bar, look->view.set.level));
    if (!(reach > 0)) return 0;
    const IndexSearch search = {v3_plan(look->view.position),
                                reach,
                                most_tested(sensor->capacity),
                                sensor->looks,
                                world->agents.at[look->agent_index].team,
                                look->def->detects};
    return pki_index_search(world, &world->senses->seen, &search, near);
}

static void gather_newcomers(Look *look, SenseScratch *scratch, uint32_t near_count) {
    const uint32_t linked_rays = look->rays;
    look->job->work.candidates += near_count;
    for (uint32_t first = 0; first < near_count; first += VIEW_BLOCK_SIZE)
        gather_block(look, scratch->near.at + first, pki_min_u32(near_count - first, VIEW_BLOCK_SIZE));
    Candidate *newcomers = look->candidates + look->linked;
    const uint32_t found = look->count - look->linked;
    if (look->count <= look->sensor->capacity) return; /* there is a link for each, so their order is of no account */
    const uint32_t kept = pki_candidates_choose(newcomers, found, most_newcomers(look->sensor->capacity),
                                                look->sensor->looks, scratch->spare.at);
    if (kept == found) return;
    /* Count the rays again, for those that were kept. */
    look->count = look->linked;
    look->rays = linked_rays;
    for (uint32_t i = 0; i < kept; i++) {
        Source source;
        if (sees_such(look, newcomers[i].signal, &source)) look_add(look, newcomers[i], source.def->height_count);
    }
}

/* Member by member, since compilers clear a struct of this size with a slow string instruction. */
static void look_gather(Look *look, JobContext *job, uint32_t agent_index, const Sensor *sensor) {
    const pk_world *world = job->world;
    SenseScratch *scratch = &world->senses->scratch[job->worker];
    look->job = job;
    look->agent_index = agent_index;
    look->sensor = sensor;
    look->def = pki_sensor_def(world, sensor);
    look->view = pki_view(world, agent_index, sensor);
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

uint32_t pki_vision_rays_needed(JobContext *job, uint32_t agent_index, const Sensor *sensor) {
    uint32_t tested = job->work.candidates;
    Look look;
    look_gather(&look, job, agent_index, sensor);
    job->work.candidates = tested;
    return look.rays;
}

static void queue_rays(const Look *look, Sensor *sensor, Vec3 eye, Candidate candidate) {
    const pk_world *world = look->job->world;
    SightBatch *batch = world->senses->scratch[look->job->worker].batch;
    Source source;
    if (!pki_signal_resolve(world, candidate.signal, &source) || !source.def) return;
    if (batch->ray_count + source.def->height_count > BATCH_RAYS) pki_vision_flush(look->job);
    if (look->all_lit ? source.light < 0 : !pki_cones_need_light(&look->view.set, candidate.cones)) source.light = 1;
    sight_begin(world, look->agent_index, sensor, &source, candidate, &batch->stimuli[batch->count]);
    batch->stimuli[batch->count].elapsed = look->elapsed;
    batch->tasks[batch->count++] =
        (struct SightTask){sensor, look->agent_index, candidate.place, pki_sight_light_height(&source)};
    for (uint32_t i = 0; i < source.def->height_count; i++)
        batch->rays[batch->ray_count++] = (pk_ray){eye, pki_sight_target(&source, i)};
}

/* Marks the links that are in no cone as out of sight, and keeps only the candidates that need rays. */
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

bool pki_vision_look(JobContext *job, uint32_t agent_index, Sensor *sensor) {
    const Senses *senses = job->world->senses;
    uint32_t allowance = senses->ray_budget == PK_NO_RAY_BUDGET ? PK_NO_RAY_BUDGET : sensor->allowance;
    sensor->allowance = 0;
    Look look;
    look_gather(&look, job, agent_index, sensor);
    if (look.rays && !allowance) return false;
    drop_those_outside(&look, sensor);

    uint32_t first = 0, served = look.count;
    if (look.rays > allowance) {
        /* This look needs more rays than a whole step may cast, so its signals take turns. */
        pki_sort(look.candidates, senses->scratch[job->worker].spare.at, look.count, sizeof(Candidate), signal_before);
        served = pki_max_u32(allowance / look.most_heights, 1);
        first = (uint32_t)((uint64_t)sensor->looks * served % look.count);
    }
    Vec3 eye = pki_sensor_eye(job->world, agent_index, sensor);
    for (uint32_t i = first; i < first + served; i++)
        queue_rays(&look, sensor, eye, look.candidates[i < look.count ? i : i - look.count]);
    return true;
}
