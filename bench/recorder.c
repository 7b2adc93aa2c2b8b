/* Ten minutes of 200 stock guards on patrol among pillars: what recording costs, and how fast the result is read. The
 * ratio is a step with a recorder over a step without one. */
#include "bench.h"
#include "picket/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GUARDS = 200,
    SIDE = 100,
    BLOCK = 10, /* metres from one pillar to the next */
    STEP_RATE = 60,
    SECONDS = 600,
    ROUNDS = 60,
    SEEKS = 200
};

typedef struct Tape {
    char *bytes;
    size_t size, capacity;
} Tape;

static bool keep_on_tape(void *user, const void *bytes, size_t size) {
    Tape *tape = user;
    if (size > tape->capacity - tape->size) return false;
    memcpy(tape->bytes + tape->size, bytes, size);
    tape->size += size;
    return true;
}

static pk_level *make_pillars(void) {
    static char grid[SIDE * (SIDE + 1) + 1];
    char *cell = grid;
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) *cell++ = row % BLOCK < 2 && column % BLOCK < 3 ? '#' : '.';
        *cell++ = '\n';
    }
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.grid = grid;
    pk_level *level = NULL;
    pk_level_create(&def, &level, NULL);
    return level;
}

static double open_coordinate(uint64_t *seed) {
    return (int)(bench_random(seed) * SIDE / BLOCK) * BLOCK + 4 + bench_random(seed) * 5;
}

/* Each guard has a type, for its own round. One in twenty is of the other team, which keeps the rest busy. */
static pk_world *make_guards(Bench *bench, const pk_level *level) {
    static char yaml[GUARDS * 120];
    uint64_t seed = 1;
    size_t size = (size_t)snprintf(yaml, sizeof yaml, "picket: 1\ninclude: [stock:guard]\ntypes:\n");
    for (int i = 0; i < GUARDS; i++) {
        double points[4];
        for (int k = 0; k < 4; k++) points[k] = open_coordinate(&seed);
        size += (size_t)snprintf(yaml + size, sizeof yaml - size,
                                 "  g%d: {base: guard, set: {guard.route: [[%.1f, %.1f], [%.1f, %.1f]]}}\n", i,
                                 points[0], points[1], points[2], points[3]);
    }
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    pk_world *world = NULL;
    pk_assets *assets = pk_assets_create(NULL);
    pk_text_parse(assets, "guards.yaml", yaml, size);
    pk_status status = pk_world_create(&def, &world, NULL);
    if (status == PK_OK) status = pk_world_set_assets(world, assets);
    pk_assets_destroy(assets);
    for (int i = 0; i < GUARDS && status == PK_OK; i++) {
        char name[16];
        snprintf(name, sizeof name, "g%d", i);
        pk_agent_def agent;
        pk_agent_def_init(&agent, sizeof agent);
        agent.name = agent.type = name;
        agent.team = i % 20 ? "red" : "blue";
        agent.position.x = (float)open_coordinate(&seed);
        agent.position.z = (float)open_coordinate(&seed);
        status = pk_agent_create(world, &agent, NULL);
    }
    if (bench_check(bench, status == PK_OK, "%s", pk_world_get_error(world))) return world;
    pk_world_destroy(world);
    return NULL;
}

static void run_round(void *world) {
    for (int step = 0; step < SECONDS * STEP_RATE / ROUNDS; step++) pk_world_step(world, 1.0 / STEP_RATE);
}

static void measure_recording(Bench *bench, pk_world *plain, pk_world *recorded, Tape *tape) {
    pk_recorder_def def;
    pk_recorder_def_init(&def, sizeof def);
    def.sink = keep_on_tape;
    def.user = tape;
    pk_recorder *recorder;
    pk_error error = {0};
    if (!bench_check(bench, pk_recorder_create(recorded, &def, &recorder, &error) == PK_OK, "%s", error.message))
        return;
    BenchSide sides[] = {{run_round, plain}, {run_round, recorded}};
    bench_alternate(sides, PK_COUNT(sides), ROUNDS);
    bench_check(bench, pk_recorder_finish(recorder, &error) == PK_OK, "%s", error.message);
    bench_check(bench, pk_world_hash(plain) == pk_world_hash(recorded), "recording changed the result");
    pk_recorder_destroy(recorder);
    double microseconds = 1e6 * ROUNDS / (SECONDS * STEP_RATE);
    bench_report(bench, "ratio", sides[1].seconds / sides[0].seconds, "");
    bench_report(bench, "step", sides[0].seconds * microseconds, "us");
    bench_report(bench, "recorder_per_step", (sides[1].seconds - sides[0].seconds) * microseconds, "us");
    bench_report(bench, "size", (double)tape->size / (1 << 20), "MiB");
}

/* Milliseconds for each of SEEKS seeks that lie `stride` seconds apart, round and round the recording. */
static double time_seeks(Bench *bench, pk_recording *recording, double stride) {
    double start = bench_cpu_seconds(), time = SECONDS / 2.0;
    pk_error error = {0};
    for (int i = 0; i < SEEKS; i++) {
        pk_world *world;
        time += time + stride > SECONDS ? stride - SECONDS : stride;
        if (!bench_check(bench, pk_recording_seek(recording, time, &world, &error) == PK_OK, "%s", error.message))
            break;
    }
    return 1e3 * (bench_cpu_seconds() - start) / SEEKS;
}

static void measure_reading(Bench *bench, const Tape *tape) {
    double start = bench_cpu_seconds();
    pk_recording *recording;
    pk_world *world;
    pk_error error = {0};
    bool opened = pk_recording_create(NULL, &recording, &error) == PK_OK &&
                  pk_recording_append(recording, tape->bytes, tape->size, &error) == PK_OK &&
                  pk_recording_seek(recording, SECONDS, &world, &error) == PK_OK;
    if (bench_check(bench, opened, "%s", error.message)) {
        bench_report(bench, "open", 1e3 * (bench_cpu_seconds() - start), "ms");
        bench_report(bench, "seek_far", time_seeks(bench, recording, 137.77), "ms");
        bench_report(bench, "step_forwards", time_seeks(bench, recording, 1.0 / STEP_RATE), "ms");
        bench_report(bench, "step_backwards", time_seeks(bench, recording, -1.0 / STEP_RATE), "ms");
    }
    pk_recording_destroy(recording);
}

BENCH_WORKLOAD(recorder) {
    pk_level *level = make_pillars();
    if (!bench_check(bench, level != NULL, "the level could not be made")) return;
    pk_world *plain = make_guards(bench, level), *recorded = make_guards(bench, level);
    Tape tape = {.capacity = 256 << 20};
    tape.bytes = bench_alloc(tape.capacity, 1);
    if (plain && recorded) {
        measure_recording(bench, plain, recorded, &tape);
        measure_reading(bench, &tape);
    }
    free(tape.bytes);
    pk_world_destroy(plain);
    pk_world_destroy(recorded);
    pk_level_destroy(level);
}
