/* A small thread pool, for hosts that have no job system of their own. Link libpicket-threads. */
#ifndef PICKET_THREADS_H
#define PICKET_THREADS_H

#include "picket/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pk_threads pk_threads;

/* How many threads this process can run at once, at most PK_MAX_WORKERS. */
PK_API uint32_t pk_threads_available(void);
/* `count`, from 1 to PK_MAX_WORKERS, includes the thread that steps the world. The others sleep between steps. */
PK_API pk_status pk_threads_create(uint32_t count, pk_threads **out, pk_error *error);
/* After the worlds that use it. */
PK_API void pk_threads_destroy(pk_threads *threads);
/* Sets the def's job runner and worker count. Worlds may share a pool if only one of them steps at a time. */
PK_API void pk_threads_attach(pk_threads *threads, pk_world_def *def);
/* The job runner itself, a pk_job_runner_fn whose user is the pool. A job must not call it. */
PK_API void pk_threads_run(void *threads, pk_job_fn run, void *data, uint32_t job_count);

#ifdef __cplusplus
}
#endif
#endif
