/* A sweep runs a scenario for each seed at each point, a point being one value from each varied number. */
#ifndef CLI_SWEEP_H
#define CLI_SWEEP_H

#include "common/buffer.h"
#include "common/scenario.h"

#define SWEEP_MAX_AXES 8
#define SWEEP_MAX_POINTS 10000
#define SWEEP_MAX_RUNS 2000000
#define SWEEP_MAX_SHARDS 100000
/* Lines in one panel of a plot. */
#define SWEEP_MAX_SERIES 10

/* A number of the scenario, and the values that it takes. */
typedef struct Axis {
    char *path;
    double *values;
    uint32_t count;
} Axis;

typedef struct Outcome {
    uint64_t hash;
    double detected_at; /* NaN if nobody detected an enemy */
    char *winner;       /* or null */
    uint32_t met;       /* expectations */
} Outcome;

/* Starts zeroed. Run r is of point r / seed_count; the last axis changes fastest. */
typedef struct Sweep {
    char *title;
    char fingerprint[17]; /* of all that decides the outcomes, so that only shards of one sweep are merged */
    Axis axes[SWEEP_MAX_AXES];
    uint32_t axis_count, seed_count, expectation_count;
    uint64_t first_seed;
    uint32_t shard, shard_count; /* from 0 */
    Outcome *outcomes;
} Sweep;

typedef struct SweepSettings {
    double seconds; /* NaN for the scenario's duration */
    pk_awareness detection;
    uint32_t threads;
    /* If set, this steps each run's sandbox until the time `end`, on any thread, and no outcomes are gathered. */
    pk_status (*play)(void *user, uint32_t run, pk_sandbox *sandbox, double end, pk_error *error);
    void *user;
} SweepSettings;

/* sweep_plan.c */
/* From "PATH=FROM:TO:STEP" or "PATH=A,B,C". */
pk_status sweep_add_axis(Sweep *sweep, const char *text, pk_error *error);
/* Checks the size, and makes room for the outcomes. */
pk_status sweep_lay_out(Sweep *sweep, pk_error *error);
void sweep_free(Sweep *sweep);
uint32_t sweep_point_count(const Sweep *sweep);
uint32_t sweep_run_count(const Sweep *sweep);
double sweep_value(const Sweep *sweep, uint32_t point, uint32_t axis);
/* Writes a point's values into the assets. A path that leads to no number becomes one of their problems. */
pk_status sweep_apply(const Sweep *sweep, uint32_t point, pk_assets *assets);

/* sweep_run.c: fills the outcomes of the sweep's shard, or prints why not. */
bool sweep_run(Sweep *sweep, const Scenario *scenario, const SweepSettings *settings);

/* sweep_shards.c */
void sweep_write_shard(const Sweep *sweep, Buffer *out);
/* Fills a zeroed sweep from the files, which must be all its shards, once each. */
pk_status sweep_merge(Sweep *sweep, const char *const *paths, uint32_t count, pk_error *error);

/* With its 95% confidence interval. NaN where there are too few runs to say. */
typedef struct Estimate {
    double value, low, high;
} Estimate;

/* One kind of outcome, at each point. */
typedef struct Column {
    Buffer label, key;
    bool is_share; /* of the runs, from 0 to 1; else a mean in seconds */
    Estimate *at;
} Column;

typedef struct Summary {
    Column *columns;
    uint32_t count;
    bool seeds_matter;
} Summary;

/* sweep_summary.c */
Summary sweep_summarise(const Sweep *sweep);
void summary_free(Summary *summary);

/* sweep_tables.c */
void sweep_write_table(const Sweep *sweep, const Summary *summary, Buffer *out);
void sweep_write_csv(const Sweep *sweep, const Summary *summary, Buffer *out);
void sweep_write_runs_csv(const Sweep *sweep, Buffer *out);

/* sweep_plot.c */
pk_status sweep_check_plot(const Sweep *sweep, const char *path, pk_error *error);
pk_status sweep_plot(const Sweep *sweep, const Summary *summary, const char *path, pk_error *error);

#endif
