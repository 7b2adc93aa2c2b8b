#include "scene/scene_private.h"

typedef struct EffectHeader {
    EffectFn run;
    size_t words; /* of the payload */
} EffectHeader;

enum {
    EFFECT_HEADER_WORDS = (sizeof(EffectHeader) + 7) / 8,
    /* Reserved in advance, so that a busy step does not allocate. */
    LANE_WORDS_AHEAD = 2048
};

struct Lanes {
    Lane main;
    ARRAY(Lane) jobs;
    ARRAY(uint64_t) landing; /* the main lane's effects while they run, since they may queue more */
    bool committing;
};

bool pki_lanes_create(pk_world *world) {
    struct Lanes *lanes = world->lanes = pki_alloc(&world->allocator, 1, sizeof *lanes);
    if (!lanes) return false;
    lanes->main.world = world;
    return ARRAY_RESERVE(&world->allocator, lanes->main.effects, LANE_WORDS_AHEAD) &&
           ARRAY_RESERVE(&world->allocator, lanes->landing, LANE_WORDS_AHEAD);
}

void pki_lanes_destroy(pk_world *world) {
    struct Lanes *lanes = world->lanes;
    if (!lanes) return;
    for (uint32_t i = 0; i < lanes->jobs.count; i++) ARRAY_FREE(&world->allocator, lanes->jobs.at[i].effects);
    ARRAY_FREE(&world->allocator, lanes->jobs);
    ARRAY_FREE(&world->allocator, lanes->main.effects);
    ARRAY_FREE(&world->allocator, lanes->landing);
    pki_free(&world->allocator, lanes);
}

Lane *pki_main_lane(const pk_world *world) {
    return &world->lanes->main;
}

bool pki_defer(Lane *lane, EffectFn effect, const void *payload, size_t size) {
    pk_world *world = lane->world;
    if (world->moment == MOMENT_IDLE) {
        pki_serial_begin(world);
        effect(world, payload);
        pki_serial_end(world, MOMENT_IDLE);
        return true;
    }
    EffectHeader header = {effect, (size + 7) / 8};
    size_t end = lane->effects.count + EFFECT_HEADER_WORDS + header.words;
    if (!ARRAY_RESERVE(&world->allocator, lane->effects, end)) {
        lane->lost_memory = true;
        return false;
    }
    uint64_t *at = lane->effects.at + lane->effects.count;
    memcpy(at, &header, sizeof header);
    if (size) memcpy(at + EFFECT_HEADER_WORDS, payload, size);
    lane->effects.count = (uint32_t)end;
    return true;
}

static void run_effects(pk_world *world, const uint64_t *words, uint32_t count) {
    for (size_t at = 0; at < count;) {
        EffectHeader header;
        memcpy(&header, words + at, sizeof header);
        header.run(world, words + at + EFFECT_HEADER_WORDS);
        at += EFFECT_HEADER_WORDS + header.words;
    }
}

static void collect_lane_work(pk_world *world, Lane *lane) {
    pk_stats *total = &world->stats;
    const pk_stats *work = &lane->work;
    total->looks += work->looks;
    total->candidates += work->candidates;
    total->rays += work->rays;
    total->sound_searches += work->sound_searches;
    total->ticks += work->ticks;
    total->path_searches += work->path_searches;
    total->path_work += work->path_work;
    total->movers += work->movers;
    total->tactics_work += work->tactics_work;
    total->layout_work += work->layout_work;
    lane->work = (pk_stats){0};
    world->lost_memory |= lane->lost_memory;
    lane->lost_memory = false;
}

void pki_commit(pk_world *world) {
    struct Lanes *lanes = world->lanes;
    if (lanes->committing) return;
    lanes->committing = true;
    while (lanes->main.effects.count) {
        Array queued = lanes->main.effects.raw;
        lanes->main.effects.raw = lanes->landing.raw;
        lanes->landing.raw = queued;
        run_effects(world, lanes->landing.at, lanes->landing.count);
        lanes->landing.count = 0;
    }
    collect_lane_work(world, &lanes->main);
    lanes->committing = false;
}

Moment pki_serial_begin(pk_world *world) {
    Moment before = world->moment;
    world->moment = MOMENT_CALLBACK;
    return before;
}

void pki_serial_end(pk_world *world, Moment before) {
    if (before == MOMENT_IDLE && world->lanes->main.effects.count) pki_commit(world);
    world->moment = before;
}

typedef struct JobBatch {
    Lane *lanes;
    RangeFn run;
    void *data;
    uint32_t count, grain, worker_count;
} JobBatch;

static void run_batch_job(const JobBatch *batch, Lane *lane, uint32_t job) {
    uint32_t begin = job * batch->grain;
    batch->run(lane, begin, begin + pki_min_u32(batch->grain, batch->count - begin), batch->data);
}

static void run_hosted_job(void *data, uint32_t job, uint32_t worker) {
    const JobBatch *batch = data;
    Lane *lane = &batch->lanes[job];
    lane->worker = worker % batch->worker_count;
    run_batch_job(batch, lane, job);
}

static bool provide_lanes(pk_world *world, uint32_t count) {
    struct Lanes *lanes = world->lanes;
    while (lanes->jobs.count < count) {
        if (!ARRAY_PUSH(&world->allocator, lanes->jobs, (Lane){.world = world})) return false;
        Lane *lane = &lanes->jobs.at[lanes->jobs.count - 1];
        if (!ARRAY_RESERVE(&world->allocator, lane->effects, LANE_WORDS_AHEAD)) return false;
    }
    return true;
}

void pki_run_parallel(pk_world *world, uint32_t count, uint32_t grain, RangeFn run, void *data) {
    if (!count) return;
    if (world->def.max_job_size) grain = pki_min_u32(grain, world->def.max_job_size);
    uint32_t jobs = (count - 1) / grain + 1;
    /* On one thread the jobs run in order, so one lane gives the same order of effects as many. */
    bool hosted = world->def.job_runner && jobs > 1;
    uint32_t lane_count = hosted ? jobs : 1;
    if (!provide_lanes(world, lane_count)) {
        world->lost_memory = true;
        return;
    }
    JobBatch batch = {world->lanes->jobs.at, run, data, count, grain, world->def.worker_count};
    Moment before = world->moment;
    world->moment = MOMENT_PARALLEL;
    batch.lanes->worker = 0;
    batch.lanes->in_order = !hosted;
    if (hosted) world->def.job_runner(world->def.job_runner_user, run_hosted_job, &batch, jobs);
    for (uint32_t job = 0; !hosted && job < jobs; job++) run_batch_job(&batch, batch.lanes, job);

    world->moment = MOMENT_CALLBACK;
    world->stats.jobs += jobs;
    for (Lane *lane = batch.lanes; lane < batch.lanes + lane_count; lane++) {
        run_effects(world, lane->effects.at, lane->effects.count);
        lane->effects.count = 0;
        collect_lane_work(world, lane);
    }
    pki_commit(world);
    world->moment = before;
}
