/* Work that may run in parallel, and the order in which its effects land.
 *
 * A job covers a fixed range of items, whatever the number of threads. It writes its own agents' state directly, and
 * puts everything else in its job context: events, queries, and calls to make later. Job contexts are committed in job
 * order. */
#ifndef PKI_SCENE_JOBS_H
#define PKI_SCENE_JOBS_H

#include "scene/scene.h"

typedef struct JobContext {
    pk_world *world;
    uint32_t worker; /* below def.worker_count: the index of scratch memory that this job alone is using */
    bool lost_memory;
    bool in_order; /* its jobs run one after another on the stepping thread */
    pk_stats work; /* counters, added to the world's on commit */
    ARRAY(uint64_t) effects;
    uint8_t apart[64]; /* keeps two threads' job contexts off one cache line */
} JobContext;

typedef void (*RangeFn)(JobContext *job, uint32_t begin, uint32_t end, void *data);

/* Runs `run` over `count` items, `grain` to a job, through the job hook, then commits. `grain` must not depend on the
 * worker count. Call it from a phase, never from a job or an effect. */
void pki_run_parallel(pk_world *world, uint32_t count, uint32_t grain, RangeFn run, void *data);

/* The job context of the stepping thread, for serial work and public calls. */
JobContext *pki_main_job(const pk_world *world);

/* Brackets serial work that may call the host: what its callbacks defer lands at the end. They nest, and only the
 * outermost end commits. Every phase of a step is already inside one. */
Moment pki_serial_begin(pk_world *world);
void pki_serial_end(pk_world *world, Moment before);
/* Commits the main job context now, in the middle of a phase. Agents may be removed by it. */
void pki_commit(pk_world *world);

/* An effect runs on the stepping thread, after every job of its batch, at a point where no tree is running, so it may
 * change any state and call the host. Agents may have been removed since it was queued: carry ids, not indices. */
typedef void (*EffectFn)(pk_world *world, const void *payload);
/* Copies `size` bytes, which stay aligned to 8. At a safe point (MOMENT_IDLE) the effect runs at once. False if out
 * of memory, which the step also reports. */
bool pki_defer(JobContext *job, EffectFn effect, const void *payload, size_t size);

PKI_INLINE bool pki_wants(const pk_world *world, pk_event_kind kind) {
    return world->wanted_events >> kind & 1;
}

/* Does nothing unless its kind is wanted; test pki_wants first on hot paths. `position` is in internal space. The
 * time and any user value left zero are filled in. `name` and `text` are null, literals, or interned (pki_text). */
void pki_emit(JobContext *job, const pk_event *event);

#endif
