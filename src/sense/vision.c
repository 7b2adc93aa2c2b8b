/* Looking: cones, rays, visibility and recognition. */
#include "base/hash.h"
#include "level/level_state.h"
#include "sense/sense_state.h"

enum {
    /* What bounds one look in a crowd, unless the sensor's `max_links` asks for more. The rest wait for later looks. */
    MOST_TESTED = 1024,
    MOST_NEWCOMERS = 128,
    BATCH_RAYS = 128
};

/* Rays are cast for many looks at once, which is cheaper a ray. */
typedef struct SightBatch {
    Stimulus stimuli[BATCH_RAYS];
    struct SightTask {
        Sensor *sensor;
        uint32_t slot;
        float light_height;
    } tasks[BATCH_RAYS];
    Ray rays[BATCH_RAYS];
    uint8_t clear[BATCH_RAYS];
    uint32_t count, ray_count;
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

/* Angles are compared by their cosines, times the length: no trigonometry, no division and no branch. */
PKI_INLINE Candidate view_test(const View *view, Vec3 position) {
    Vec3 way = v3_sub(position, view->position);
    /* As it would be for a sensor that faced 0. */
    Vec2 turned = {v2_cross(view->forward, v3_plan(way)), -v2_dot(view->forward, v3_plan(way))};
    float plan_squared = way.x * way.x + way.z * way.z;
    float plan = sqrtf(plan_squared), distance = sqrtf(plan_squared + way.y * way.y);
    float along_pitch = plan * view->cos_pitch + way.y * view->sin_pitch;
    Candidate found = {0};
    for (uint32_t i = 0; i < view->set.count; i++) {
        const Cone *cone = &view->set.cones[i];
        uint32_t inside = (uint32_t)(distance < cone->def.range * view->range_scale) &
                          (uint32_t)(v2_dot(turned, cone->axis) >= cone->cos_half_fov * plan) &
                          (uint32_t)(along_pitch >= cone->cos_half_vertical_fov * distance);
        found.cones |= inside << i;
        found.level = pki_max_u32(found.level, inside * cone->def.awareness);
    }
    return found;
}

Candidate pki_view_test(const View *view, Vec3 position) {
    return view_test(view, position);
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

Stimulus pki_sight_begin(const pk_world *world, uint32_t slot, const Sensor *sensor, const Source *source,
                         Candidate candidate) {
    return (Stimulus){.agent = pki_agent_id(world, slot),
                      .signal = candidate.signal,
                      .user = source->user,
                      .time = world->clock.now,
                      .position = source->position,
                      .sensor = sensor->name,
                      .tag = source->def->tag,
                      .elapsed = since_last_look(world, sensor),
                      .motion = pki_min(v3_length(source->velocity), 1),
                      .light = source->light,
                      .cones = candidate.cones,
                      .sense = PK_SENSE_VISION,
                      .rays = (uint8_t)source->def->height_count};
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

bool pki_vision_conclude(Lane *lane, uint32_t slot, Sensor *sensor, const Stimulus *stimulus) {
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

    Link *link = pki_link_find(sensor, stimulus->signal);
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
    link->in_view = (uint8_t)in_view;
    link->sensed = (uint8_t)level_recognised(&set, sensor, seeing, link->progress);
    if (link->sensed) pki_link_sense(lane, slot, sensor, link, stimulus, link->sensed, stimulus->time);
    return true;
}

void pki_vision_flush(Lane *lane) {
    const pk_world *world = lane->world;
    SightBatch *batch = world->senses->scratch[lane->worker].batch;
    if (!batch->count) return;
    bool own_rays = pki_level_answers(world, PK_QUERY_RAY), own_light = pki_level_answers(world, PK_QUERY_LIGHT);
    if (own_rays) pki_rays_clear(world, batch->rays, batch->ray_count, batch->clear);
    lane->work.rays += batch->ray_count;

    const uint8_t *clear = batch->clear;
    for (uint32_t i = 0; i < batch->count; i++) {
        Stimulus *stimulus = &batch->stimuli[i];
        const struct SightTask *task = &batch->tasks[i];
        for (uint32_t ray = 0; own_rays && ray < stimulus->rays; ray++) stimulus->clear += *clear++ != 0;
        bool wants_light = stimulus->light < 0 && (stimulus->clear || !own_rays);
        if (wants_light && own_light) stimulus->light = pki_light_at(world, stimulus->position, task->light_height);
        if (own_rays && (own_light || !wants_light))
            pki_vision_conclude(lane, task->slot, task->sensor, stimulus);
        else
            pki_probe_sight(lane, stimulus);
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
    View view;
    Candidate *candidates; /* first one for each link, in order and perhaps in no cone; then the newcomers */
    uint32_t count, linked;
    uint32_t rays, most_heights;
} Look;

static bool sees_such(const Look *look, uint64_t signal, Source *source) {
    const pk_world *world = look->lane->world;
    return pki_signal_resolve(world, signal, source) && source->enabled &&
           pki_detects(world, look->slot, pki_sensor_def(world, look->sensor)->detects, source);
}

static void look_add(Look *look, Candidate candidate, const Source *source) {
    look->candidates[look->count++] = candidate;
    if (!candidate.cones) return;
    look->rays += source->def->height_count;
    look->most_heights = pki_max_u32(look->most_heights, source->def->height_count);
}

static void gather_linked(Look *look) {
    const Link *links = pki_sensor_links(look->sensor);
    for (uint32_t i = 0; i < look->sensor->link_count; i++) {
        Source source;
        Candidate candidate = {0};
        if (look->sensor->enabled && sees_such(look, links[i].signal, &source))
            candidate = view_test(&look->view, source.position);
        candidate.signal = links[i].signal;
        look_add(look, candidate, &source);
    }
    look->linked = look->count;
}

static bool candidate_before(const void *a, const void *b) {
    const Candidate *first = a, *second = b;
    return first->level != second->level ? first->level > second->level : first->signal < second->signal;
}

static void gather_newcomers(Look *look, SenseScratch *scratch) {
    const pk_world *world = look->lane->world;
    const Sensor *sensor = look->sensor;
    const SignalIndex *seen = &world->senses->seen;
    pk_awareness bar = pki_max_u32(pki_link_bar(sensor), PK_AWARENESS_LOW);
    if (!sensor->enabled || bar > look->view.set.level) return;

    IndexSearch search = {v3_plan(look->view.position), look->view.set.range * sensor->range_scale,
                          most_tested(sensor->capacity), sensor->looks};
    uint32_t *near = scratch->near.at, near_count = pki_index_search(seen, &search, near), kept = 0;
    pk_name team = world->agents.at[look->slot].team;
    if (team && pki_sensor_def(world, sensor)->detects == PK_DETECTS_OTHERS) {
        for (uint32_t i = 0; i < near_count; i++) {
            near[kept] = near[i];
            kept += seen->emitters.at[near[i]].team != team;
        }
        near_count = kept;
    }
    look->lane->work.candidates += near_count;

    uint32_t end = look->linked + most_newcomers(sensor->capacity);
    uint32_t next = near_count ? (uint32_t)(pki_mix(sensor->looks) >> 32) % near_count : 0;
    for (uint32_t tested = 0; tested < near_count && look->count < end; tested++) {
        const Emitter *emitter = &seen->emitters.at[near[next]];
        next = next + 1 == near_count ? 0 : next + 1;
        Candidate candidate = view_test(&look->view, emitter->position);
        candidate.signal = emitter->key;
        Source source;
        if (candidate.level >= bar && !pki_link_find(sensor, emitter->key) && sees_such(look, emitter->key, &source))
            look_add(look, candidate, &source);
    }
    uint32_t newcomers = look->count - look->linked;
    if (newcomers > 1)
        pki_sort(look->candidates + look->linked, scratch->spare.at, newcomers, sizeof(Candidate), candidate_before);
}

static Look look_gather(Lane *lane, uint32_t slot, const Sensor *sensor) {
    SenseScratch *scratch = &lane->world->senses->scratch[lane->worker];
    Look look = {lane, slot, sensor, pki_view(lane->world, slot, sensor), scratch->candidates.at};
    gather_linked(&look);
    gather_newcomers(&look, scratch);
    return look;
}

uint32_t pki_vision_rays_needed(Lane *lane, uint32_t slot, const Sensor *sensor) {
    uint32_t tested = lane->work.candidates, rays = look_gather(lane, slot, sensor).rays;
    lane->work.candidates = tested;
    return rays;
}

static void queue_rays(const Look *look, Sensor *sensor, Vec3 eye, Candidate candidate) {
    const pk_world *world = look->lane->world;
    SightBatch *batch = world->senses->scratch[look->lane->worker].batch;
    Source source;
    pki_signal_resolve(world, candidate.signal, &source);
    if (batch->ray_count + source.def->height_count > BATCH_RAYS) pki_vision_flush(look->lane);
    if (!pki_cones_need_light(&look->view.set, candidate.cones)) source.light = 1;
    batch->stimuli[batch->count] = pki_sight_begin(world, look->slot, sensor, &source, candidate);
    batch->tasks[batch->count++] = (struct SightTask){sensor, look->slot, pki_sight_light_height(&source)};
    for (uint32_t i = 0; i < source.def->height_count; i++)
        batch->rays[batch->ray_count++] = (Ray){eye, pki_sight_target(&source, i)};
}

/* Misses the links that are in no cone, and keeps only the candidates that need rays. */
static void drop_those_outside(Look *look, Sensor *sensor) {
    float elapsed = since_last_look(look->lane->world, sensor);
    for (uint32_t i = look->linked; i--;)
        if (!look->candidates[i].cones) pki_link_miss(sensor, pki_sensor_links(sensor) + i, elapsed);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < look->count; i++)
        if (look->candidates[i].cones) look->candidates[kept++] = look->candidates[i];
    look->count = kept;
}

static bool signal_before(const void *a, const void *b) {
    return ((const Candidate *)a)->signal < ((const Candidate *)b)->signal;
}

bool pki_vision_look(Lane *lane, uint32_t slot, Sensor *sensor) {
    const Senses *senses = lane->world->senses;
    uint32_t allowance = senses->ray_budget == PK_NO_RAY_BUDGET ? PK_NO_RAY_BUDGET : sensor->allowance;
    sensor->allowance = 0;
    Look look = look_gather(lane, slot, sensor);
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
