/* A step hands over several short batches in quick succession, so a worker spins for a moment before it sleeps, and
 * the caller works too and never waits for a worker that has claimed nothing. */
#define _GNU_SOURCE
#include "picket/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SPINS_BEFORE_YIELD = 2000, /* some tens of microseconds */
    YIELDS_BEFORE_SLEEP = 1000
};

typedef struct Worker {
    pk_threads *pool;
    pthread_t thread;
    uint32_t index;
    atomic_uint taken; /* from its share of the batch; it may run past the share's end */
    char apart[64];    /* keeps two workers' counts off one cache line */
} Worker;

struct pk_threads {
    /* A job is claimed by counting this down. The batch cannot end while a claimed job is unfinished, so whoever has
     * claimed one may read `run`, `data` and `job_count`. */
    atomic_uint unclaimed;
    atomic_uint unfinished;
    pk_job_fn run;
    void *data;
    uint32_t job_count;

    atomic_uint sleepers;
    atomic_bool closing;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    uint32_t count; /* of running workers, the caller included */
    Worker workers[PK_MAX_WORKERS];
};

static void wait_a_moment(uint32_t waits) {
    if (waits >= SPINS_BEFORE_YIELD) {
        sched_yield();
        return;
    }
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* For one who has claimed a job. Each worker has the same share of every batch, and helps with others' only when that
 * is done, so that an agent's state tends to stay in one core's cache from phase to phase. */
static uint32_t pick_job(pk_threads *pool, uint32_t worker) {
    for (uint32_t owner = worker;; owner = (owner + 1) % pool->count) {
        const uint64_t first = (uint64_t)pool->job_count * owner / pool->count;
        const uint64_t end = (uint64_t)pool->job_count * (owner + 1) / pool->count;
        const uint64_t job = first + atomic_fetch_add(&pool->workers[owner].taken, 1);
        if (job < end) return (uint32_t)job;
    }
}

/* False if there was nothing to claim. */
static bool run_one_job(pk_threads *pool, uint32_t worker) {
    unsigned left = atomic_load_explicit(&pool->unclaimed, memory_order_relaxed);
    while (left && !atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1)) continue;
    if (!left) return false;
    pool->run(pool->data, pick_job(pool, worker), worker);
    atomic_fetch_sub(&pool->unfinished, 1);
    return true;
}

static void sleep_until_needed(pk_threads *pool) {
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(&pool->sleepers, 1);
    if (!atomic_load(&pool->unclaimed) && !atomic_load(&pool->closing)) pthread_cond_wait(&pool->wake, &pool->lock);
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->lock);
}

static void wake_workers(pk_threads *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument) {
    const Worker *worker = argument;
    pk_threads *pool = worker->pool;
    uint32_t waits = 0;
    while (!atomic_load_explicit(&pool->closing, memory_order_relaxed)) {
        if (run_one_job(pool, worker->index)) {
            waits = 0;
        } else if (waits < SPINS_BEFORE_YIELD + YIELDS_BEFORE_SLEEP) {
            wait_a_moment(waits++);
        } else {
            sleep_until_needed(pool);
            waits = 0;
        }
    }
    return NULL;
}

void pk_threads_run(void *threads, pk_job_fn run, void *data, uint32_t job_count) {
    pk_threads *pool = threads;
    if (!run) return;
    if (!pool || pool->count == 1 || job_count <= 1) {
        for (uint32_t job = 0; job < job_count; job++) run(data, job, 0);
        return;
    }
    pool->run = run;
    pool->data = data;
    pool->job_count = job_count;
    for (uint32_t worker = 0; worker < pool->count; worker++) atomic_store(&pool->workers[worker].taken, 0);
    atomic_store(&pool->unfinished, job_count);
    atomic_store(&pool->unclaimed, job_count);
    if (atomic_load(&pool->sleepers)) wake_workers(pool);
    while (run_one_job(pool, 0)) continue;
    for (uint32_t waits = 0; atomic_load(&pool->unfinished); waits += waits < SPINS_BEFORE_YIELD) wait_a_moment(waits);
}

uint32_t pk_threads_available(void) {
    long count = 1;
#if defined(__linux__)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = CPU_COUNT(&allowed);
#elif defined(_WIN32)
    count = pthread_num_processors_np();
#elif defined(_SC_NPROCESSORS_ONLN)
    count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return count < 1 ? 1 : count > PK_MAX_WORKERS ? PK_MAX_WORKERS : (uint32_t)count;
}

pk_status pk_threads_create(uint32_t count, pk_threads **out, pk_error *error) {
    if (!out) return pk_error_set(error, PK_ERROR_ARGUMENT, "pk_threads_create: out is null");
    *out = NULL;
    if (count < 1 || count > PK_MAX_WORKERS)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "the thread count must be from 1 to %d, not %u", PK_MAX_WORKERS,
                            count);
    pk_threads *pool = calloc(1, sizeof *pool);
    if (!pool) return pk_error_set(error, PK_ERROR_MEMORY, "out of memory for a thread pool");
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
    for (pool->count = 1; pool->count < count; pool->count++) {
        Worker *worker = &pool->workers[pool->count];
        *worker = (Worker){.pool = pool, .index = pool->count};
        if (pthread_create(&worker->thread, NULL, work, worker) == 0) continue;
        uint32_t started = pool->count;
        pk_threads_destroy(pool);
        return pk_error_set(error, PK_ERROR_LIMIT, "the system allowed only %u of %u threads", started, count);
    }
    *out = pool;
    return PK_OK;
}

void pk_threads_destroy(pk_threads *threads) {
    if (!threads) return;
    atomic_store(&threads->closing, true);
    wake_workers(threads);
    for (uint32_t i = 1; i < threads->count; i++) pthread_join(threads->workers[i].thread, NULL);
    pthread_cond_destroy(&threads->wake);
    pthread_mutex_destroy(&threads->lock);
    free(threads);
}

void pk_threads_attach(pk_threads *threads, pk_world_def *def) {
    if (!threads || !def) return;
    def->job_runner = pk_threads_run;
    def->job_runner_user = threads;
    def->worker_count = threads->count;
}
