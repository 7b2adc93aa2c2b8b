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

struct JobContexts {
    JobContext main;
    ARRAY(JobContext) jobs;
    ARRAY(uint64_t) landing; /* the main job context's effects while they run, since they may queue more */
    bool committing;
};

bool pki_jobs_create(pk_world *world) {
    struct JobContexts *job_contexts = world->job_contexts = pki_alloc(&world->allocator, 1, sizeof *job_contexts);
    if (!job_contexts) return false;
    job_contexts->main.world = world;
    return ARRAY_RESERVE(&world->allocator, job_contexts->main.effects, LANE_WORDS_AHEAD) &&
           ARRAY_RESERVE(&world->allocator, job_contexts->landing, LANE_WORDS_AHEAD);
}

void pki_jobs_destroy(pk_world *world) {
    struct JobContexts *job_contexts = world->job_contexts;
    if (!job_contexts) return;
    for (uint32_t i = 0; i < job_contexts->jobs.count; i++)
        ARRAY_FREE(&world->allocator, job_contexts->jobs.at[i].effects);
    ARRAY_FREE(&world->allocator, job_contexts->jobs);
    ARRAY_FREE(&world->allocator, job_contexts->main.effects);
    ARRAY_FREE(&world->allocator, job_contexts->landing);
    pki_free(&world->allocator, job_contexts);
}

JobContext *pki_main_job(const pk_world *world) {
    return &world->job_contexts->main;
}

bool pki_defer(JobContext *job, EffectFn effect, const void *payload, size_t size) {
    pk_world *world = job->world;
    if (world->moment == MOMENT_IDLE) {
        pki_serial_begin(world);
        effect(world, payload);
        pki_serial_end(world, MOMENT_IDLE);
        return true;
    }
    EffectHeader header = {effect, (size + 7) / 8};
    size_t end = job->effects.count + EFFECT_HEADER_WORDS + header.words;
    if (!ARRAY_RESERVE(&world->allocator, job->effects, end)) {
        job->lost_memory = true;
        return false;
    }
    uint64_t *at = job->effects.at + job->effects.count;
    memcpy(at, &header, sizeof header);
    if (size) memcpy(at + EFFECT_HEADER_WORDS, payload, size);
    job->effects.count = (uint32_t)end;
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

static void collect_job_work(pk_world *world, JobContext *job) {
    pk_stats *total = &world->stats;
    const pk_stats *work = &job->work;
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
    job->work = (pk_stats){0};
    world->lost_memory |= job->lost_memory;
    job->lost_memory = false;
}

void pki_commit(pk_world *world) {
    struct JobContexts *job_contexts = world->job_contexts;
    if (job_contexts->committing) return;
    job_contexts->committing = true;
    while (job_contexts->main.effects.count) {
        Array queued = job_contexts->main.effects.raw;
        job_contexts->main.effects.raw = job_contexts->landing.raw;
        job_contexts->landing.raw = queued;
        run_effects(world, job_contexts->landing.at, job_contexts->landing.count);
        job_contexts->landing.count = 0;
    }
    collect_job_work(world, &job_contexts->main);
    job_contexts->committing = false;
}

Moment pki_serial_begin(pk_world *world) {
    Moment before = world->moment;
    world->moment = MOMENT_CALLBACK;
    return before;
}

void pki_serial_end(pk_world *world, Moment before) {
    if (before == MOMENT_IDLE && world->job_contexts->main.effects.count) pki_commit(world);
    world->moment = before;
}

typedef struct JobBatch {
    JobContext *job_contexts;
    RangeFn run;
    void *data;
    uint32_t count, grain, worker_count;
} JobBatch;

static void run_batch_job(const JobBatch *batch, JobContext *job, uint32_t number) {
    uint32_t begin = number * batch->grain;
    batch->run(job, begin, begin + pki_min_u32(batch->grain, batch->count - begin), batch->data);
}

static void run_hosted_job(void *data, uint32_t number, uint32_t worker) {
    const JobBatch *batch = data;
    JobContext *job = &batch->job_contexts[number];
    job->worker = worker % batch->worker_count;
    run_batch_job(batch, job, number);
}

static bool provide_job_contexts(pk_world *world, uint32_t count) {
    struct JobContexts *job_contexts = world->job_contexts;
    while (job_contexts->jobs.count < count) {
        if (!ARRAY_PUSH(&world->allocator, job_contexts->jobs, (JobContext){.world = world})) return false;
        JobContext *job = &job_contexts->jobs.at[job_contexts->jobs.count - 1];
        if (!ARRAY_RESERVE(&world->allocator, job->effects, LANE_WORDS_AHEAD)) return false;
    }
    return true;
}

void pki_run_parallel(pk_world *world, uint32_t count, uint32_t grain, RangeFn run, void *data) {
    if (!count) return;
    if (world->def.max_job_size) grain = pki_min_u32(grain, world->def.max_job_size);
    uint32_t jobs = (count - 1) / grain + 1;
    /* On one thread the jobs run in order, so one job context gives the same order of effects as many. */
    bool hosted = world->def.job_runner && jobs > 1;
    uint32_t context_count = hosted ? jobs : 1;
    if (!provide_job_contexts(world, context_count)) {
        world->lost_memory = true;
        return;
    }
    JobBatch batch = {world->job_contexts->jobs.at, run, data, count, grain, world->def.worker_count};
    Moment before = world->moment;
    world->moment = MOMENT_PARALLEL;
    batch.job_contexts->worker = 0;
    batch.job_contexts->in_order = !hosted;
    if (hosted) world->def.job_runner(world->def.job_runner_user, run_hosted_job, &batch, jobs);
    for (uint32_t number = 0; !hosted && number < jobs; number++) run_batch_job(&batch, batch.job_contexts, number);

    world->moment = MOMENT_CALLBACK;
    world->stats.jobs += jobs;
    for (JobContext *job = batch.job_contexts; job < batch.job_contexts + context_count; job++) {
        run_effects(world, job->effects.at, job->effects.count);
        job->effects.count = 0;
        collect_job_work(world, job);
    }
    pki_commit(world);
    world->moment = before;
}
