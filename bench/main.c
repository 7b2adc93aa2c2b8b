/* picket-bench [NAME...] [--json]: runs workloads beside their peers, and prints a table or one JSON object each. */
#include "bench.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_FIGURES = 64
};

struct Bench {
    const char *name;
    struct {
        const char *name, *unit;
        double value;
    } figures[MAX_FIGURES];
    size_t figure_count;
    char path[4096];
    const char *missing;
    bool failed;
};

#define WORKLOAD(name) void bench_run_##name(Bench *bench);
#include "workloads.inc"
#undef WORKLOAD

typedef struct Workload {
    const char *name;
    void (*run)(Bench *bench);
} Workload;

static const Workload workloads[] = {
#define WORKLOAD(name) {#name, bench_run_##name},
#include "workloads.inc"
    {NULL, NULL}};

const char *bench_data_path(Bench *bench, const char *relative) {
    const char *folder = getenv("PICKET_TEST_DATA");
    snprintf(bench->path, sizeof bench->path, "%s/%s", folder ? folder : PICKET_SOURCE_DIR "/../shared/data", relative);
    if (access(bench->path, R_OK) == 0) return bench->path;
    bench->missing = relative;
    return NULL;
}

void bench_report(Bench *bench, const char *name, double value, const char *unit) {
    if (!bench_check(bench, bench->figure_count < MAX_FIGURES, "too many figures")) return;
    bench->figures[bench->figure_count].name = name;
    bench->figures[bench->figure_count].unit = unit;
    bench->figures[bench->figure_count++].value = value;
}

bool bench_check(Bench *bench, bool holds, const char *format, ...) {
    if (holds) return true;
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", bench->name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    bench->failed = true;
    return false;
}

void *bench_alloc(size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size);
    if (block) return block;
    fputs("picket-bench: out of memory\n", stderr);
    exit(1);
}

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double bench_cpu_seconds(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double bench_wall_seconds(void) {
    return read_clock(CLOCK_MONOTONIC);
}

static int compare_doubles(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double bench_percentile(double *values, size_t count, double share) {
    if (!count) return NAN;
    qsort(values, count, sizeof *values, compare_doubles);
    return values[lround(share * (double)(count - 1))];
}

double bench_median(double *values, size_t count) {
    return bench_percentile(values, count, 0.5);
}

void bench_alternate(BenchSide *sides, size_t side_count, size_t rounds) {
    double *seconds = bench_alloc(side_count * rounds, sizeof *seconds);
    for (size_t round = 0; round < rounds; round++) {
        for (size_t side = 0; side < side_count; side++) {
            double start = bench_cpu_seconds();
            sides[side].run(sides[side].user);
            seconds[side * rounds + round] = bench_cpu_seconds() - start;
        }
    }
    for (size_t side = 0; side < side_count; side++)
        sides[side].seconds = bench_median(seconds + side * rounds, rounds);
    free(seconds);
}

double bench_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (double)(*seed >> 11) * 0x1p-53;
}

static void print_json(const Bench *bench) {
    printf("{\"name\": \"%s\"", bench->name);
    for (size_t i = 0; i < bench->figure_count; i++) {
        double value = bench->figures[i].value;
        printf(", \"%s\": ", bench->figures[i].name);
        if (isfinite(value))
            printf("%.9g", value);
        else
            fputs("null", stdout);
    }
    printf(", \"%s\": %s}\n", bench->missing ? "skipped" : "correct", bench->failed ? "false" : "true");
}

static void print_rows(const Bench *bench) {
    for (size_t i = 0; i < bench->figure_count; i++) {
        double value = bench->figures[i].value;
        int decimals = value == floor(value) || fabs(value) >= 1000 ? 0 : fabs(value) >= 10 ? 1 : 3;
        printf("%-8s %-34s %12.*f %s\n", i ? "" : bench->name, bench->figures[i].name, decimals, value,
               bench->figures[i].unit);
    }
    if (bench->figure_count) putchar('\n');
}

static bool run_workload(const Workload *workload, bool json) {
    Bench bench = {.name = workload->name};
    workload->run(&bench);
    if (bench.missing)
        fprintf(stderr, "%s: skipped, for lack of %s; set PICKET_TEST_DATA to the data's folder\n", bench.name,
                bench.missing);
    (json ? print_json : print_rows)(&bench);
    fflush(stdout);
    return !bench.failed;
}

static const Workload *find_workload(const char *name) {
    for (const Workload *workload = workloads; workload->name; workload++)
        if (!strcmp(workload->name, name)) return workload;
    return NULL;
}

static int print_usage(FILE *to) {
    fputs("usage: picket-bench [NAME...] [--json]\nworkloads:", to);
    for (const Workload *workload = workloads; workload->name; workload++) fprintf(to, " %s", workload->name);
    fputc('\n', to);
    return to == stderr ? 2 : 0;
}

int main(int argc, char **argv) {
    bool json = false, named = false, correct = true;
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--help")) return print_usage(stdout);
        if (!strcmp(argv[i], "--json")) {
            json = true;
        } else if (find_workload(argv[i])) {
            named = true;
        } else {
            fprintf(stderr, "picket-bench: unknown workload or option '%s'\n", argv[i]);
            return print_usage(stderr);
        }
    }
    for (int i = 1; i < argc; i++)
        if (find_workload(argv[i])) correct &= run_workload(find_workload(argv[i]), json);
    for (const Workload *workload = workloads; !named && workload->name; workload++)
        correct &= run_workload(workload, json);
    return correct ? 0 : 1;
}
