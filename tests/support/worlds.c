#include "support/worlds.h"

#include "base/hash.h"
#include "picket/text.h"

void test_world_ok(const pk_world *world, pk_status status, const char *file, int line) {
    if (status == PK_OK) return;
    print_error("%s: %s\n", pk_status_text(status), pk_world_get_error(world));
    _fail(file, line);
}

static const char *problem_lines(const pk_assets *assets) {
    static char lines[32768];
    size_t used = 0;
    lines[0] = 0;
    pk_problem problem;
    for (uint32_t i = 0; used < sizeof lines && pk_assets_get_problem(assets, i, &problem, sizeof problem) == PK_OK;
         i++)
        used += (size_t)snprintf(lines + used, sizeof lines - used, "%s\n", problem.text);
    return lines;
}

pk_assets *test_assets(const char *yaml) {
    /* The version goes last, so that line numbers are those of the text given. */
    char *text = malloc(strlen(yaml) + 16);
    sprintf(text, "%s%s", yaml, strstr(yaml, "picket:") ? "" : "\npicket: 1\n");
    pk_assets *assets = pk_assets_create(NULL);
    pk_text_parse(assets, "test.yaml", text, strlen(text));
    free(text);
    return assets;
}

void test_set_assets(pk_world *world, const char *yaml) {
    pk_assets *assets = test_assets(yaml);
    pk_status status = pk_world_set_assets(world, assets);
    if (status != PK_OK) print_error("%s", problem_lines(assets));
    pk_assets_destroy(assets);
    assert_world_ok(world, status);
}

const char *test_problems(pk_world *world, const char *yaml) {
    pk_assets *assets = test_assets(yaml);
    pk_status status = pk_world_set_assets(world, assets);
    const char *lines = problem_lines(assets);
    pk_assets_destroy(assets);
    if (status == PK_OK) fail_msg("these assets were accepted:\n%s", yaml);
    return lines;
}

pk_world *test_world(const pk_world_def *def, const char *yaml) {
    pk_world *world;
    pk_error error;
    if (pk_world_create(def, &world, &error) != PK_OK) fail_msg("%s", error.message);
    if (yaml) test_set_assets(world, yaml);
    return world;
}

pk_agent_id test_spawn(pk_world *world, const char *type, const char *team, float x, float z, float facing) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = type;
    def.team = team;
    def.position = (pk_vec3){x, 0, z};
    def.facing = facing;
    pk_agent_id agent;
    assert_world_ok(world, pk_agent_create(world, &def, &agent));
    return agent;
}

pk_pose test_pose(const pk_world *world, pk_agent_id agent) {
    pk_pose pose;
    assert_world_ok(world, pk_agent_get_pose(world, agent, &pose, sizeof pose));
    return pose;
}

void test_place(pk_world *world, pk_agent_id agent, float x, float z) {
    pk_pose pose = test_pose(world, agent);
    pose.position = (pk_vec3){x, pose.position.y, z};
    assert_world_ok(world, pk_agent_set_pose(world, agent, &pose, sizeof pose));
}

void test_run_until(pk_world *world, double time) {
    while (pk_world_get_time(world) < time - 1e-9) assert_world_ok(world, pk_world_step(world, TEST_DT));
}

typedef pk_status (*CopyOutFn)(const pk_world *, void *, size_t, size_t *);

static void *copy_out(const pk_world *world, CopyOutFn copy, size_t *size) {
    assert_int_equal(copy(world, NULL, 0, size), PK_ERROR_CAPACITY);
    void *bytes = malloc(*size);
    assert_world_ok(world, copy(world, bytes, *size, size));
    return bytes;
}

void *test_save(const pk_world *world, size_t *size) {
    return copy_out(world, pk_world_save, size);
}

enum {
    SHUFFLED_WORKERS = 3
};

static void run_shuffled(void *seed, pk_job_fn run, void *data, uint32_t job_count) {
    uint32_t *order = malloc(job_count * sizeof *order);
    for (uint32_t i = 0; i < job_count; i++) {
        uint32_t other = test_random_below(seed, i + 1);
        order[i] = i == other ? i : order[other];
        order[other] = i;
    }
    for (uint32_t i = 0; i < job_count; i++) run(data, order[i], test_random_below(seed, SHUFFLED_WORKERS));
    free(order);
}

void test_shuffle_jobs(pk_world_def *def, uint64_t *seed) {
    def->job_runner = run_shuffled;
    def->job_runner_user = seed;
    def->worker_count = SHUFFLED_WORKERS;
}

typedef enum Disturbance {
    UNDISTURBED,
    SAVED_AND_LOADED,
    ROLLED_BACK,
    RELOADED,
    SMALL_JOBS, /* one for each agent, in order: what the shuffled run is compared with */
    SHUFFLED_JOBS,
    DISTURBANCE_COUNT
} Disturbance;

typedef struct StepDigest {
    uint64_t state, events;
} StepDigest;

static uint64_t drain_events(pk_world *world) {
    uint64_t hash = 0;
    for (pk_event event; pk_world_poll_events(world, &event, 1, sizeof event);) {
        /* A name's number may differ between worlds. */
        if (event.kind == PK_EVENT_BOARD && event.detail >= PK_TYPE_NAME) event.subject = 0;
        hash = pki_hash_word(hash, pki_hash_bytes(&event, offsetof(pk_event, name)));
        hash = pki_hash_word(pki_hash_word(hash, pki_hash_text(event.name)), pki_hash_text(event.text));
    }
    return hash;
}

void test_run_polling(pk_world *world, double time) {
    while (pk_world_get_time(world) < time - 1e-9) {
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        drain_events(world);
    }
}

static pk_world *make_scene(const TestScene *scene, uint32_t max_job_size, uint64_t *shuffle_seed) {
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.max_job_size = max_job_size;
    if (shuffle_seed) test_shuffle_jobs(&def, shuffle_seed);
    pk_world *world = scene->make(&def, scene->user);
    for (pk_event_kind kind = 0; kind < 64; kind++)
        if (pk_event_kind_text(kind)) assert_ok(pk_world_enable_event(world, kind, true));
    drain_events(world);
    return world;
}

static StepDigest take_step(const TestScene *scene, pk_world *world) {
    if (scene->drive) scene->drive(world, scene->user);
    assert_world_ok(world, pk_world_step(world, TEST_DT));
    uint64_t events = drain_events(world);
    return (StepDigest){pk_world_hash(world), events};
}

static pk_world *disturb(const TestScene *scene, pk_world *world, Disturbance disturbance) {
    size_t size;
    void *bytes = NULL;
    if (disturbance == SAVED_AND_LOADED) {
        bytes = test_save(world, &size);
        pk_world_destroy(world);
        world = make_scene(scene, 0, NULL);
        assert_world_ok(world, pk_world_load(world, bytes, size));
    } else if (disturbance == ROLLED_BACK) {
        bytes = copy_out(world, pk_world_snapshot, &size);
        for (int i = 0; i < 4; i++) take_step(scene, world);
        assert_world_ok(world, pk_world_restore(world, bytes, size));
    } else if (disturbance == RELOADED) {
        pk_assets *same = pk_assets_copy(pk_world_get_assets(world), NULL);
        assert_world_ok(world, pk_world_set_assets(world, same));
        pk_assets_destroy(same);
    }
    free(bytes);
    return world;
}

void test_repeats(const TestScene *scene) {
    static const char *const names[] = {"", "saves and loads", "rollbacks", "live reloads", "", "shuffled jobs"};
    StepDigest *plain = malloc(scene->steps * sizeof *plain);
    uint64_t seed = 7;
    for (Disturbance disturbance = UNDISTURBED; disturbance < DISTURBANCE_COUNT; disturbance++) {
        pk_world *world = make_scene(scene, disturbance >= SMALL_JOBS, disturbance == SHUFFLED_JOBS ? &seed : NULL);
        for (uint32_t step = 0, next = 0, last = 0; step < scene->steps; step++) {
            if (step == next) {
                world = disturb(scene, world, disturbance);
                last = step;
                next += 1 + test_random_below(&seed, 2 + scene->steps / 24);
            }
            StepDigest digest = take_step(scene, world);
            if (disturbance == UNDISTURBED || disturbance == SMALL_JOBS) plain[step] = digest;
            if (digest.state != plain[step].state || digest.events != plain[step].events)
                fail_msg("with %s (the last before step %u), the %s of step %u", names[disturbance], last,
                         digest.state != plain[step].state ? "hash differs at the end" : "events differ", step);
        }
        pk_world_destroy(world);
    }
    free(plain);
}
