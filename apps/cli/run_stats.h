/* The statistics of a run's steps, summed up. */
#ifndef CLI_RUN_STATS_H
#define CLI_RUN_STATS_H

#include "common/json_values.h"
#include "picket/world.h"

#define STATS_MEASURES 17

/* Starts zeroed. */
typedef struct RunStats {
    uint64_t steps, state_bytes;
    double sum[STATS_MEASURES], most[STATS_MEASURES];
} RunStats;

/* After each step. */
void run_stats_add(RunStats *stats, const pk_world *world);
void run_stats_write_table(const RunStats *stats, Buffer *out);
json_t *run_stats_to_json(const RunStats *stats);

#endif
