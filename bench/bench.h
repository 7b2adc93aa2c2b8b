/* What every workload uses. A workload is a file NAME.c or NAME.cpp with a function BENCH_WORKLOAD(NAME) { ... }. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "picket/picket.h"

#ifdef __cplusplus
#define BENCH_LINKAGE extern "C"
extern "C" {
#else
#define BENCH_LINKAGE
#endif

typedef struct Bench Bench;

#define BENCH_WORKLOAD(name)                                                                                           \
    BENCH_LINKAGE void bench_run_##name(Bench *bench);                                                                 \
    BENCH_LINKAGE void bench_run_##name(Bench *bench)

/* The path of a file of the public test data, valid until the next call. If it is absent the result is null and the
 * workload counts as skipped: just return. */
const char *bench_data_path(Bench *bench, const char *relative);

/* A figure of the result. Every workload reports "ratio". Texts must be literals; `unit` may be empty. */
void bench_report(Bench *bench, const char *name, double value, const char *unit);
/* Returns `holds`. If that is false the message is printed, and the program will exit with 1. */
bool bench_check(Bench *bench, bool holds, const char *format, ...) PK_PRINTF(3, 4);
/* Zeroed; exits if out of memory. The caller frees it. */
void *bench_alloc(size_t count, size_t size);

/* This thread's processor time, which other programs disturb least. */
double bench_cpu_seconds(void);
double bench_wall_seconds(void);

/* Both sort `values`. `share` is from 0 to 1. */
double bench_percentile(double *values, size_t count, double share);
double bench_median(double *values, size_t count);

typedef struct BenchSide {
    void (*run)(void *user); /* one round, timed */
    void *user;
    double seconds; /* set to the median of its rounds, in processor time */
} BenchSide;

/* Runs each side in turn, `rounds` times over. */
void bench_alternate(BenchSide *sides, size_t side_count, size_t rounds);

/* Seeded, from 0 up to 1. */
double bench_random(uint64_t *seed);

#ifdef __cplusplus
}
#endif
#endif
