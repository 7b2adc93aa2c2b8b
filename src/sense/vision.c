/* Looking: choosing the signals to test, and casting their rays. */
#include "query/sight.h"
#include "sense/view.h"

enum {
    /* One look casts rays at this many signals that have no link, or more if its `max_links` is large. */
    MOST_NEWCOMERS = 128,
    NO_LINK = UINT16_MAX
};

/* A signal that a look tests. */
typedef struct Sighting {
    const Emitter *emitter;
    uint64_t signal;
    uint32_t cones; /* a bit for each that holds it */
    uint16_t place; /* where its link is expected among the sensor's, or NO_LINK */
    uint16_t rays;  /* once it is aimed at */
} Sighting;

typedef struct Look {
    JobContext *job;
    SenseScratch *scratch;
    uint32_t agent_index;
    Sensor *sensor;
    const SensorDef *def;
    View view;
    Sighting *sightings; /* first one for each link, in order and perhaps in no cone; then the newcomers */
    uint32_t count, linked;
    float elapsed; /* since the look before */
} Look;

static uint32_t most_tested(uint32_t max_links) {
    return pki_max_u32(MOST_SIGNALS_TESTED, 4 * max_links);
}

static uint32_t most_newcomers(uint32_t max_links) {
    return pki_max_u32(MOST_NEWCOMERS, 2 * max_links);
}

bool pki_vision_reserve(pk_world *world, SenseScratch *scratch) {
    const pk_allocator *allocator = &world->allocator;
    const uint32_t links = world->defs->senses->most_links, near = most_tested(links) + LOUDEST_KEPT + INDEX_LIST_SPARE;
    const uint32_t sightings = links + most_newcomers(links);
    return ARRAY_RESERVE(allocator, scratch->near, near) && ARRAY_RESERVE(allocator, scratch->candidates, near) &&
           ARRAY_RESERVE(allocator, scratch->spare, near) && ARRAY_RESERVE(allocator, scratch->cones, near) &&
           ARRAY_RESERVE(allocator, scratch->sightings, sightings) &&
           ARRAY_RESERVE(allocator, scratch->spare_sightings, sightings);
}

Stimulus pki_sight_begin(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Source *source,
                         uint64_t signal, uint32_t cones) {
    return (Stimulus){.agent = pki_agent_id(world, agent_index),
                      .signal = signal,
                      .user = source->user,
                      .time = world->clock.now,
                      .position = source->position,
                      .sensor = sensor->name,
                      .tag = source->def->tag,
                      .motion = pki_min(v3_length(source->velocity), 1),
                      .light = source->light,
                      .cones = cones,
                      .sense = PK_SENSE_VISION,
                      .rays = (uint8_t)source->def->height_count};
}

float pki_sight_haze(const pk_world *world, const pk_ray *rays, uint32_t clear) {
    float lost = 0, counted = 0;
    for (; clear; clear &= clear - 1) {
        lost += 1 - pki_query_clarity(world, &rays[pki_lowest_bit(clear)]);
        counted++;
    }
    return counted > 0 ? lost / counted : 0;
}

/* Gathering. */

PKI_INLINE uint16_t *near_hint(SenseScratch *scratch, uint64_t signal) {
    return &scratch->near_hints[(uint32_t)(signal >> 32) * 0x9e3779b9u >> (32 - NEAR_HINT_BITS)];
}

static bool sees_such(const Look *look, uint64_t signal, Source *source) {
    const pk_world *world = look->job->world;
    return pki_signal_resolve(world, signal, source) && source->def && source->enabled &&
           pki_detects(world, look->agent_index, look->def, source);
}

/* Lists the emitters that are near enough to displace a link of the priority `bar`. Unless it says that this is only a
 * sample, they include all that are in any cone. */
static IndexFinds search_around(const Look *look, SensePriority bar, uint32_t *near) {
    const pk_world *world = look->job->world;
    const Sensor *sensor = look->sensor;
    const SignalIndex *index = &world->senses->seen;
    const float reach = look->view.set.range * sensor->range_scale;
    if (!sensor->enabled || !(reach > 0)) return (IndexFinds){0};
    const PlanBox bounds = pki_view_bounds(&look->view);
    IndexSearch search = {v3_plan(look->view.position),
                          reach,
                          most_tested(sensor->capacity),
                          sensor->looks,
                          world->agents.at[look->agent_index].team,
                          look->def->detects,
                          &bounds};
    /* A shorter reach may miss those that have links, which costs more than it saves except in a crowd. */
    const float winning_reach = bar && index->team_count ? pki_priority_reach(bar, look->view.set.level) : INFINITY;
    if (winning_reach >= reach) return pki_index_search(world, index, &search, near);
    search.reach = winning_reach;
    search.wanted = NULL;
    return (IndexFinds){winning_reach > 0 ? pki_index_search(world, index, &search, near).count : 0, true};
}

/* Tests the range and bearing of each emitter that is near, and leaves a hint of its place. */
static void test_near(const Look *look, uint32_t count) {
    const Emitter *emitters = look->job->world->senses->seen.emitters.at;
    SenseScratch *scratch = look->scratch;
    uint32_t *near = scratch->near.at, *cones = scratch->cones.at;
    /* The spare lanes repeat the last. So does the place after the last, which stands for any that is not near. */
    b4_store(near + count, b4_splat(near[count - 1]));
    for (uint32_t first = 0; first < count; first += 4) {
        const Emitter *four[4] = {&emitters[near[first]], &emitters[near[first + 1]], &emitters[near[first + 2]],
                                  &emitters[near[first + 3]]};
        Floats4 columns[4];
        f4_load_columns(four[0], four[1], four[2], four[3], columns);
        b4_store(cones + first, pki_view_test_four(&look->view, columns[0], columns[1], columns[2]));
        /* Backwards, so that the last emitter's own hint overwrites those of the spare lanes. */
        PKI_UNROLLED
        for (uint32_t lane = 4; lane--;) *near_hint(scratch, four[lane]->key) = (uint16_t)(first + lane);
    }
    b4_store(cones + count, b4_splat(0));
}

/* Gives each link a sighting, and takes its cones from the list, so that only newcomers are left there. */
static void sight_linked(const Look *look, uint32_t count) {
    static const Emitter nothing;
    const Emitter *emitters = count ? look->job->world->senses->seen.emitters.at : &nothing;
    const Link *links = pki_sensor_links(look->sensor);
    SenseScratch *scratch = look->scratch;
    uint32_t *near = scratch->near.at, *cones = scratch->cones.at;
    Sighting *sightings = look->sightings;
    if (!count) *near = *cones = 0;
    for (uint32_t i = 0, linked = look->linked; i < linked; i++) {
        const uint64_t signal = links[i].signal;
        /* A hint may be left from any earlier look. No branch depends on it, since no predictor would guess it. */
        const uint32_t hint = pki_min_u32(*near_hint(scratch, signal), count);
        const Emitter *emitter = &emitters[near[hint]];
        const uint32_t own = cones[hint] & (0u - (emitter->key == signal));
        cones[hint] ^= own;
        sightings[i] = (Sighting){emitter, signal, own, (uint16_t)i};
    }
}

/* In a crowd the search may have missed some signals that have links, so they are all tested afresh. */
static void sight_linked_afresh(Look *look) {
    static const Emitter not_indexed = {.aim = NOT_PLAIN};
    for (uint32_t i = 0; i < look->linked; i++) {
        Source source;
        Sighting *sighting = &look->sightings[i];
        if (sighting->cones || !sees_such(look, sighting->signal, &source)) continue;
        sighting->emitter = &not_indexed;
        sighting->cones = pki_view_test_source(&look->view, &source);
    }
}

/* The emitter alone does not show whether the sensor detects such a signal, or whether it is too high or low. */
PKI_INLINE bool needs_source(const Look *look, const Emitter *emitter) {
    return emitter->aim < 0 || look->view.limits_elevation;
}

/* Of a signal's cones, those that are left after both tests. */
static uint32_t test_source(const Look *look, uint64_t signal, uint32_t cones, Source *source) {
    if (!sees_such(look, signal, source)) return 0;
    return look->view.limits_elevation ? pki_view_test_elevation(&look->view, source, cones) : cones;
}

/* Where two signals share a hint, one that has a link may be taken for a newcomer. This puts that right. */
static bool return_to_link(const Look *look, const Emitter *emitter, uint32_t cones) {
    const Link *link = pki_link_find(look->sensor, emitter->key);
    if (!link) return false;
    Sighting *sighting = &look->sightings[link - pki_sensor_links(look->sensor)];
    sighting->emitter = emitter;
    sighting->cones = cones;
    return true;
}

/* Lists the newcomers that are in some cone and could get a link, and returns how many. */
static uint32_t weigh_newcomers(const Look *look, SensePriority bar, uint32_t near_count, Candidate *out) {
    const pk_world *world = look->job->world;
    SenseScratch *scratch = look->scratch;
    TeamMemo memo = {world->agents.at[look->agent_index].team, PKI_NONE};
    uint32_t count = 0;
    for (uint32_t first = 0; first < near_count; first += 64) {
        uint64_t left = 0;
        for (uint32_t i = 0; i < pki_min_u32(near_count - first, 64); i += 4)
            left |= (uint64_t)(15 ^ b4_signs(b4_equal(b4_load(scratch->cones.at + first + i), b4_splat(0)))) << i;
        for (; left; left &= left - 1) {
            const uint32_t i = first + pki_lowest_bit(left);
            const Emitter *emitter = &world->senses->seen.emitters.at[scratch->near.at[i]];
            uint32_t cones = scratch->cones.at[i];
            if (PKI_UNLIKELY(*near_hint(scratch, emitter->key) != i) && return_to_link(look, emitter, cones)) continue;
            bool is_hostile = pki_team_hostile(world, &memo, emitter->team);
            if (PKI_UNLIKELY(needs_source(look, emitter))) {
                Source source;
                cones = test_source(look, emitter->key, cones, &source);
                is_hostile = cones && pki_source_hostile(world, look->agent_index, look->def, &source);
            }
            const Vec3 way = v3_sub(emitter->position, look->view.position);
            const SensePriority priority =
                pki_priority(is_hostile, pki_cones_level(&look->view.set, cones), true, v3_dot(way, way));
            out[count] = (Candidate){emitter->key, cones, scratch->near.at[i], priority};
            const bool is_other = pki_signal_owner(emitter->key) != look->agent_index;
            const bool would_win = pki_priority_displaces(priority, bar, true);
            count += (cones != 0) & is_other & would_win;
        }
    }
    return count;
}

static void gather_sightings(Look *look) {
    const pk_world *world = look->job->world;
    const Sensor *sensor = look->sensor;
    SenseScratch *scratch = look->scratch;
    const uint32_t linked = look->linked = sensor->link_count;
    const SensePriority bar = pki_link_bar(world, look->agent_index, sensor);
    const IndexFinds finds = search_around(look, bar, scratch->near.at);
    look->job->work.candidates += finds.count;
    if (finds.count) test_near(look, finds.count);
    sight_linked(look, finds.count);
    Candidate *newcomers = scratch->candidates.at;
    uint32_t count = weigh_newcomers(look, bar, finds.count, newcomers);
    if (finds.is_sample) sight_linked_afresh(look);
    /* If there is a link for each, their order is of no account. */
    if (linked + count > sensor->capacity)
        count =
            pki_candidates_choose(newcomers, count, most_newcomers(sensor->capacity), sensor->looks, scratch->spare.at);
    for (uint32_t i = 0; i < count; i++)
        look->sightings[linked + i] = (Sighting){&world->senses->seen.emitters.at[newcomers[i].emitter],
                                                 newcomers[i].signal, newcomers[i].cones, NO_LINK};
    look->count = linked + count;
}

/* Member by member, since compilers clear a struct of this size with a slow string instruction. */
static void look_gather(Look *look, JobContext *job, uint32_t agent_index, Sensor *sensor) {
    const pk_world *world = job->world;
    look->job = job;
    look->scratch = &world->senses->scratch[job->worker];
    look->agent_index = agent_index;
    look->sensor = sensor;
    look->def = pki_sensor_def(world, sensor);
    pki_view_prepare(&look->view, world, agent_index, sensor);
    look->sightings = look->scratch->sightings.at;
    look->elapsed = sensor->looked_at < 0 ? 0 : (float)pki_seconds(world->clock.now - sensor->looked_at);
    gather_sightings(look);
}

static PKI_NOINLINE uint32_t aim_at_source(const Look *look, Sighting *sighting, pk_ray *rays) {
    const Vec3 eye = pki_view_eye(&look->view);
    Source source;
    if (sighting->cones) sighting->cones = test_source(look, sighting->signal, sighting->cones, &source);
    if (!sighting->cones) return 0;
    for (uint32_t i = 0; i < source.def->height_count; i++) rays[i] = (pk_ray){eye, pki_sight_target(&source, i)};
    return source.def->height_count;
}

/* Writes a sighting's rays, and returns how many: none if it is in no cone. There is room for PK_MAX_HEIGHTS. */
PKI_INLINE uint32_t aim(const Look *look, Sighting *sighting, Vec3 eye, pk_ray *rays) {
    const Emitter *emitter = sighting->emitter;
    *rays = (pk_ray){eye, v3_raise(emitter->position, emitter->aim)};
    const uint32_t count =
        PKI_UNLIKELY(needs_source(look, emitter)) ? aim_at_source(look, sighting, rays) : sighting->cones != 0;
    sighting->rays = (uint16_t)count;
    return count;
}

/* The rays that a look needs. `most_heights` gets those of the signal that needs most. */
static uint32_t count_rays(const Look *look, uint32_t *most_heights) {
    uint32_t total = 0;
    *most_heights = 1;
    for (Sighting *sighting = look->sightings; sighting < look->sightings + look->count; sighting++) {
        pk_ray rays[PK_MAX_HEIGHTS];
        total += aim(look, sighting, pki_view_eye(&look->view), rays);
        *most_heights = pki_max_u32(*most_heights, sighting->rays);
    }
    return total;
}

uint32_t pki_vision_rays_needed(JobContext *job, uint32_t agent_index, Sensor *sensor) {
    uint32_t tested = job->work.candidates, most_heights;
    Look look;
    look_gather(&look, job, agent_index, sensor);
    job->work.candidates = tested;
    return count_rays(&look, &most_heights);
}

/* Casting rays, and concluding. */

/* The rays of some sightings, and what they need to be concluded. */
typedef struct Cast {
    pk_ray rays[MOST_FAN_RAYS];
    bool is_answered; /* false if the host will answer later */
    bool all_lit, has_areas;
    Recognition recognition;
} Cast;

/* A link is usually still at the place that its sighting noted. It has moved if the look has made or freed another. */
PKI_INLINE Link *link_of_sighting(const Sensor *sensor, const Sighting *sighting) {
    if (sighting->place == NO_LINK) return NULL;
    Link *link = pki_sensor_links(sensor) + sighting->place;
    return sighting->place < sensor->link_count && link->signal == sighting->signal
               ? link
               : pki_link_find(sensor, sighting->signal);
}

/* Weighs smoke, light and motion, for a sighting whose rays start at `first_ray`. `clear` has a bit for each. */
static PKI_NOINLINE void conclude_in_full(const Look *look, const Sighting *sighting, const Cast *cast,
                                          uint32_t first_ray, uint32_t clear) {
    const pk_world *world = look->job->world;
    Source source;
    if (!pki_signal_resolve(world, sighting->signal, &source) || !source.def) return;
    Stimulus stimulus =
        pki_sight_begin(world, look->agent_index, look->sensor, &source, sighting->signal, sighting->cones);
    stimulus.elapsed = look->elapsed;
    for (uint32_t left = cast->is_answered ? clear : 0; left; left &= left - 1) stimulus.clear++;
    if (cast->all_lit ? stimulus.light < 0 : !(sighting->cones & look->view.set.needing_light)) stimulus.light = 1;
    if (cast->has_areas) stimulus.haze = pki_sight_haze(world, cast->rays + first_ray, clear);
    const bool has_light =
        stimulus.light >= 0 ||
        pki_query_light(world, stimulus.position, pki_sight_light_height(source.def, source.ceiling), &stimulus.light);
    if (cast->is_answered && has_light)
        pki_sight_conclude(look->job, look->agent_index, look->sensor, &look->view.set,
                           link_of_sighting(look->sensor, sighting), &stimulus);
    else
        pki_pending_add(look->job, &stimulus);
}

/* The link has just sensed the sighting, which may raise its awareness or make a report. */
static PKI_NOINLINE void renew_in_full(const Look *look, const Sighting *sighting, Link *link) {
    const pk_world *world = look->job->world;
    Source source;
    if (!pki_signal_resolve(world, sighting->signal, &source) || !source.def) return;
    const Stimulus stimulus =
        pki_sight_begin(world, look->agent_index, look->sensor, &source, sighting->signal, sighting->cones);
    pki_link_sense(look->job, look->agent_index, look->sensor, link, &stimulus, link->sensed, stimulus.time);
}

/* The signal of a link is in plain view: its one ray is clear, and each of its cones has a visibility of 1. */
PKI_INLINE void renew(const Look *look, const Sighting *sighting, const Cast *cast, Link *link, Time now) {
    const pk_awareness level = link->level;
    const pk_awareness sensed =
        pki_link_watch(&look->view.set, &cast->recognition, link, (Seeing){sighting->cones, 1}, look->elapsed);
    if (sensed > level || look->sensor->has_extras) {
        if (!level) link->position = sighting->emitter->position;
        if (sensed) renew_in_full(look, sighting, link);
    } else if (sensed) {
        link->position = sighting->emitter->position;
        link->sensed_at = now;
        if (sensed == level) pki_link_hold(link, now);
    } else if (!level) {
        link->position = sighting->emitter->position;
    }
}

/* Most sightings are either hidden, or in plain view and already known. Those need no stimulus. */
PKI_INLINE void conclude(const Look *look, const Sighting *sighting, const Sighting *end, const Cast *cast,
                         uint32_t all_clear) {
    const ConeSet *set = &look->view.set;
    const Time now = look->job->world->clock.now;
    const uint32_t dimmed = !cast->is_answered || cast->has_areas
                                ? UINT32_MAX
                                : set->needing_motion | (cast->all_lit ? 0 : set->needing_light);
    Sensor *sensor = look->sensor;
    for (uint32_t ray = 0; sighting < end; ray += sighting++->rays) {
        const uint32_t clear = (uint32_t)((uint64_t)all_clear >> ray) & ((1u << sighting->rays) - 1);
        Link *link = link_of_sighting(sensor, sighting);
        if (!clear) {
            if (link) pki_link_miss(sensor, link, look->elapsed);
        } else if (link && sighting->emitter->aim >= 0 && !(sighting->cones & dimmed)) {
            renew(look, sighting, cast, link, now);
        } else {
            conclude_in_full(look, sighting, cast, ray, clear);
        }
    }
}

/* A new link, or a rise in awareness, reads its signal's agent. Those load while the rays are cast. */
static void prefetch_agents(const Look *look, const Sighting *first, const Sighting *end) {
    const pk_world *world = look->job->world;
    for (const Sighting *sighting = first; sighting < end; sighting++) {
        const bool has_link = sighting->place < look->sensor->link_count;
        const pk_awareness level = has_link ? pki_sensor_links(look->sensor)[sighting->place].level : 0;
        const uint32_t owner = pki_signal_owner(sighting->signal);
        const bool may_rise =
            (level < pki_cones_level(&look->view.set, sighting->cones)) & (owner < world->agents.count);
        const Agent *agent = &world->agents.at[may_rise ? owner : look->agent_index];
        PKI_PREFETCH(agent);
        PKI_PREFETCH(&agent->user);
    }
}

static void cast_and_conclude(const Look *look, Sighting *next, const Sighting *end) {
    const pk_world *world = look->job->world;
    const Vec3 eye = pki_view_eye(&look->view);
    Cast cast;
    cast.all_lit = pki_query_all_lit(world);
    cast.has_areas = pki_query_has_areas(world);
    pki_recognition(&look->view.set, look->sensor, &cast.recognition);
    while (next < end) {
        const Sighting *first = next;
        pk_ray *ray = cast.rays;
        for (; next < end && ray <= cast.rays + MOST_FAN_RAYS - PK_MAX_HEIGHTS; next++)
            ray += aim(look, next, eye, ray);
        if (world->agents.count >= AGENTS_BEYOND_THE_CACHE) prefetch_agents(look, first, next);
        const uint32_t count = (uint32_t)(ray - cast.rays);
        uint32_t clear = UINT32_MAX; /* until the host says otherwise */
        cast.is_answered = pki_query_fan(world, cast.rays, count, &clear);
        look->job->work.rays += count;
        conclude(look, first, next, &cast, clear);
    }
}

static bool signal_before(const void *a, const void *b) {
    return ((const Sighting *)a)->signal < ((const Sighting *)b)->signal;
}

/* For a look that needs more rays than a whole step may cast: `served` of its signals have their turn. */
static void take_turns(Look *look, uint32_t served) {
    Sighting *sightings = look->sightings;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < look->count; i++) {
        if (sightings[i].rays)
            sightings[kept++] = sightings[i];
        else
            cast_and_conclude(look, sightings + i, sightings + i + 1);
    }
    look->count = kept;
    pki_sort(sightings, look->scratch->spare_sightings.at, look->count, sizeof *sightings, signal_before);
    const uint32_t first = (uint32_t)((uint64_t)look->sensor->looks * served % look->count);
    const uint32_t last = pki_min_u32(first + served, look->count);
    cast_and_conclude(look, sightings + first, sightings + last);
    cast_and_conclude(look, sightings, sightings + (first + served - last));
}

bool pki_vision_look(JobContext *job, uint32_t agent_index, Sensor *sensor) {
    const uint32_t allowance = sensor->allowance;
    sensor->allowance = 0;
    Look look;
    look_gather(&look, job, agent_index, sensor);
    uint32_t most_heights = 1;
    const bool is_over_budget =
        job->world->senses->ray_budget != PK_NO_RAY_BUDGET && count_rays(&look, &most_heights) > allowance;
    if (is_over_budget && !allowance) return false;
    if (is_over_budget)
        take_turns(&look, pki_max_u32(allowance / most_heights, 1));
    else if (look.count)
        cast_and_conclude(&look, look.sightings, look.sightings + look.count);
    return true;
}
