/* The module, and the order of work in the sense phase. */
#include "sense/sense_state.h"

enum {
    AGENTS_PER_SENSE_JOB = 256,
    AGENTS_PER_COOLING_JOB = 1024,
    PREFETCH_GROUP = 4,
    LINK_LINES_PREFETCHED = 11
};

/* In metres: many agents take their looks by squares of this width. */
#define LOOK_ORDER_CELL 20.0f

static bool turn_before(const void *a, const void *b) {
    return ((const LookTurn *)a)->due < ((const LookTurn *)b)->due;
}

/* Lists the eyes that want to look, those that have waited longest first. False if out of memory. */
static bool list_turns(pk_world *world) {
    Senses *senses = world->senses;
    if (!ARRAY_RESERVE(&world->allocator, senses->turns, 2 * (size_t)senses->counts.sensors)) return false;
    LookTurn *turns = senses->turns.at;
    uint32_t count = 0;
    for (uint32_t i = 0; i < senses->woken.count; i++) {
        const uint32_t agent_index = senses->woken.at[i];
        for (HeapRef ref = senses->perceivers.at[agent_index].sensors; ref; ref = pki_sensor_at(world, ref)->next) {
            const Sensor *sensor = pki_sensor_at(world, ref);
            if (pki_sensor_def(world, sensor)->sense == PK_SENSE_VISION && pki_sensor_due(world, agent_index, sensor))
                turns[count++] = (LookTurn){sensor->next_look, agent_index, ref};
        }
    }
    pki_sort(turns, turns + count, count, sizeof *turns, turn_before);
    senses->turns.count = count;
    return true;
}

/* Sharing stops at the first look that does not fit, so that cheap looks never starve a costly one. */
static bool share_ray_budget(pk_world *world) {
    Senses *senses = world->senses;
    if (senses->ray_budget == PK_NO_RAY_BUDGET) return true;
    if (!list_turns(world)) return false;
    uint32_t left = senses->ray_budget;
    for (uint32_t i = 0; i < senses->turns.count && left; i++) {
        Sensor *sensor = pki_sensor_at(world, senses->turns.at[i].sensor);
        uint32_t needed = pki_vision_rays_needed(pki_main_job(world), senses->turns.at[i].agent_index, sensor);
        if (needed > left && left < senses->ray_budget) break;
        sensor->allowance = pki_min_u32(needed, left);
        left -= sensor->allowance;
    }
    return true;
}

static void run_sensor(JobContext *job, uint32_t agent_index, Sensor *sensor) {
    const pk_world *world = job->world;
    pk_sense sense = pki_sensor_def(world, sensor)->sense;
    bool due = pki_sensor_due(world, agent_index, sensor);
    if (sense == PK_SENSE_HEARING) {
        pki_hearing_catch_one_offs(job, agent_index, sensor);
        if (due) pki_hearing_listen(job, agent_index, sensor);
    } else if (sense == PK_SENSE_TOUCH) {
        if (due) pki_touch_feel(job, agent_index, sensor);
    } else if (due && !pki_vision_look(job, agent_index, sensor)) {
        return;
    }
    if (due) pki_sensor_survey(world, sensor);
    job->work.looks += due;
    pki_sensor_pass_turn(world, agent_index, sensor, due);
}

/* The count of prefetches is fixed, since the end of a loop over the true number of links would be mispredicted. */
PKI_INLINE void prefetch_links(const Sensor *sensor) {
    const char *links = (const char *)pki_sensor_links(sensor);
    const uint32_t size = (sensor->link_count + 1u) * (uint32_t)sizeof(Link);
    PKI_UNROLLED
    for (uint32_t line = 0; line < LINK_LINES_PREFETCHED; line++) PKI_PREFETCH(links + pki_min_u32(64 * line, size));
}

/* A sensor's memory has usually left the cache between looks. This starts to load the sensors of the next group of
 * `agent_indices`, and for the group after that what says where those are. In a group, the waits for the addresses of
 * their pages overlap. */
static void prefetch_sensors(const pk_world *world, const uint32_t *agent_indices, uint32_t count) {
    for (uint32_t i = 2 * PREFETCH_GROUP; i < pki_min_u32(3 * PREFETCH_GROUP, count); i++) {
        const Perceiver *perceiver = &world->senses->perceivers.at[agent_indices[i]];
        const Agent *agent = &world->agents.at[agent_indices[i]];
        PKI_PREFETCH(&perceiver->sensors);
        PKI_PREFETCH(agent);
        PKI_PREFETCH(&world->senses->wake.at[agent_indices[i]]);
        PKI_PREFETCH(&perceiver->has_made_signals);
        PKI_PREFETCH(&agent->importance);
    }
    for (uint32_t i = PREFETCH_GROUP; i < pki_min_u32(2 * PREFETCH_GROUP, count); i++) {
        const Sensor *sensor = pki_first_sensor(world, agent_indices[i]);
        PKI_PREFETCH(sensor);
        PKI_PREFETCH(&sensor->looked_at);
        PKI_PREFETCH(sensor + 1);
    }
}

static void look_job(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    pk_world *world = job->world;
    const uint32_t *woken = data;
    const bool has_noise = world->senses->one_offs.input.count != 0;
    for (uint32_t i = begin; i < end; i++) {
        if (i % PREFETCH_GROUP == 0) prefetch_sensors(world, woken + i, world->senses->woken.count - i);
        /* The next job's links may be changing on another thread. */
        if (i + 1 < end) prefetch_links(pki_first_sensor(world, woken[i + 1]));
        EACH_SENSOR(world, woken[i], sensor) {
            if (has_noise || sensor->next_look <= world->clock.now) run_sensor(job, woken[i], sensor);
        }
        pki_perceiver_sum_up(world, woken[i]);
    }
}

/* Lists, in id order, the agents that are awake, or after a sound all that have sensors. False if out of memory. */
static bool list_woken(pk_world *world) {
    Senses *senses = world->senses;
    const uint32_t agent_count = senses->counts.sensors ? world->agents.count : 0;
    if (!ARRAY_RESERVE(&world->allocator, senses->woken, agent_count)) return false;
    const Time until = senses->one_offs.input.count ? TIME_NEVER : world->clock.now;
    uint32_t *woken = senses->woken.at, count = 0;
    for (uint32_t agent_index = 0; agent_index < agent_count; agent_index++) {
        woken[count] = agent_index;
        count += pki_awake(senses, agent_index, until);
    }
    senses->woken.count = count;
    return true;
}

/* Neighbours read the same signals and the same part of the level, so a large world takes their looks together. Returns
 * the woken agents in the order of their looks, or null if out of memory. */
static uint32_t *order_looks(pk_world *world) {
    Senses *senses = world->senses;
    Grid *grid = &senses->woken_by_place;
    if (world->agents.count < AGENTS_BEYOND_THE_CACHE) return senses->woken.at;
    if (!pki_grid_reserve(grid, &world->allocator, senses->woken.count)) return NULL;
    for (uint32_t i = 0; i < senses->woken.count; i++) {
        const Vec3 position = world->agents.at[senses->woken.at[i]].position;
        grid->input.at[i] = (GridPoint){position.x, position.z, senses->woken.at[i]};
    }
    grid->input.count = senses->woken.count;
    return pki_grid_build(grid, &world->allocator, LOOK_ORDER_CELL) ? grid->item.at : NULL;
}

static void cooling_job(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    (void)data;
    pk_world *world = job->world;
    for (uint32_t agent_index = begin; agent_index < end; agent_index++) {
        if (!pki_awake(world->senses, agent_index, world->clock.now)) continue;
        pki_links_cool(job, agent_index);
        pki_perceiver_sum_up(world, agent_index);
    }
}

static bool anyone_awake(const pk_world *world) {
    for (uint32_t agent_index = 0; world->senses->counts.sensors && agent_index < world->agents.count; agent_index++)
        if (pki_awake(world->senses, agent_index, world->clock.now)) return true;
    return false;
}

static bool reserve_sense_scratch(pk_world *world) {
    for (uint32_t worker = 0; worker < world->def.worker_count; worker++)
        if (!pki_vision_reserve(world, &world->senses->scratch[worker])) return false;
    return true;
}

/* False if out of memory, and then the looks wait for the next step. */
static bool look_and_listen(pk_world *world) {
    Senses *senses = world->senses;
    if (!pki_sounds_index(world) || !list_woken(world)) return false;
    const uint32_t count = senses->woken.count;
    uint32_t *order = count ? order_looks(world) : NULL;
    if (count &&
        (!order || !reserve_sense_scratch(world) || !pki_signals_index(world, PK_SENSE_VISION, &senses->seen) ||
         !pki_signals_index(world, PK_SENSE_HEARING, &senses->lasting) || !share_ray_budget(world)))
        return false;
    pki_sounds_mark_spread(world);
    if (!count) return true;
    const uint32_t jobs = (world->agents.count - 1) / AGENTS_PER_SENSE_JOB + 1;
    pki_run_parallel(world, count, (count - 1) / jobs + 1, look_job, order);
    pki_queries_flush(world);
    return true;
}

void pki_senses_step(pk_world *world) {
    const Senses *senses = world->senses;
    if (!senses->counts.sensors && !senses->sounds.count && !senses->reports.count && !senses->inbox.count &&
        !senses->detours.count)
        return;
    pki_pending_sweep(world);
    if (!look_and_listen(world)) world->lost_memory = true;
    pki_hearing_deliver(world);
    if (senses->reports.count) {
        if (reserve_sense_scratch(world))
            pki_reports_deliver(world);
        else
            world->lost_memory = true;
    }
    /* Last, so that a link that is renewed in this step does not fall first. */
    if (anyone_awake(world)) pki_run_parallel(world, world->agents.count, AGENTS_PER_COOLING_JOB, cooling_job, NULL);
}

pk_status pk_world_set_ray_budget(pk_world *world, uint32_t rays) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_number(world, rays, 1, PK_NO_RAY_BUDGET, "the ray budget"));
    world->senses->ray_budget = rays;
    return PK_OK;
}

static bool senses_create(pk_world *world) {
    Senses *senses = world->senses = pki_alloc(&world->allocator, 1, sizeof *senses);
    if (!senses) return false;
    senses->ray_budget = PK_NO_RAY_BUDGET;
    senses->sound_budget = PK_DEFAULT_SOUND_BUDGET;
    senses->scratch = pki_alloc(&world->allocator, world->def.worker_count, sizeof *senses->scratch);
    return senses->scratch && STATE_COLUMN(world, senses->perceivers) && STATE_COLUMN(world, senses->wake) &&
           STATE_HEAP(world, senses->heap) && STATE_ARRAY(world, senses->made) && STATE_ARRAY(world, senses->sounds) &&
           STATE_ARRAY(world, senses->pending) && STATE_ARRAY(world, senses->inbox) &&
           STATE_ARRAY(world, senses->detours) && STATE_ARRAY(world, senses->kept_sounds) &&
           STATE_ARRAY(world, senses->reports) && STATE_ARRAY(world, senses->crowded_out) &&
           STATE_FIXED(world, senses->counts);
}

static void senses_destroy(pk_world *world) {
    const pk_allocator *allocator = &world->allocator;
    Senses *senses = world->senses;
    if (!senses) return;
    for (uint32_t worker = 0; senses->scratch && worker < world->def.worker_count; worker++) {
        SenseScratch *scratch = &senses->scratch[worker];
        ARRAY_FREE(allocator, scratch->near);
        ARRAY_FREE(allocator, scratch->candidates);
        ARRAY_FREE(allocator, scratch->spare);
        ARRAY_FREE(allocator, scratch->cones);
        ARRAY_FREE(allocator, scratch->sightings);
        ARRAY_FREE(allocator, scratch->spare_sightings);
    }
    pki_free(allocator, senses->scratch);
    pki_index_free(&senses->seen, allocator);
    pki_index_free(&senses->lasting, allocator);
    pki_index_free(&senses->one_offs, allocator);
    pki_index_free(&senses->due_reports, allocator);
    ARRAY_FREE(allocator, senses->spare_detours);
    ARRAY_FREE(allocator, senses->woken);
    pki_grid_free(&senses->woken_by_place, allocator);
    ARRAY_FREE(allocator, senses->turns);
    ARRAY_FREE(allocator, senses->watchers.buckets);
    ARRAY_FREE(allocator, senses->watchers.entries);
    ARRAY_FREE(allocator, senses->watchers.found);
    pki_free(allocator, senses);
}

static pk_status senses_spawn(pk_world *world, uint32_t agent_index) {
    return pki_sensors_create(world, agent_index) ? PK_OK : pki_fail_memory(world);
}

static void senses_remove(pk_world *world, uint32_t agent_index) {
    pki_sensors_destroy(world, agent_index);
    pki_signals_remove_agent(world, agent_index);
}

static void senses_restored(pk_world *world) {
    Senses *senses = world->senses;
    senses->watchers.valid = false;
    for (uint32_t i = 0; i < senses->crowded_out.count; i++)
        pki_link_announce(pki_main_job(world), &senses->crowded_out.at[i]);
    senses->crowded_out.count = 0;
}

const Module pki_senses_module = {.name = "senses",
                                  .sections = &pki_sense_sections,
                                  .type_keys = &pki_sense_type_keys,
                                  .asker = ASKER_SENSES,
                                  .create = senses_create,
                                  .destroy = senses_destroy,
                                  .compile = pki_senses_compile,
                                  .spawn = senses_spawn,
                                  .remove = senses_remove,
                                  .archive = pki_senses_archive,
                                  .restored = senses_restored,
                                  .answer = pki_pending_answer};
