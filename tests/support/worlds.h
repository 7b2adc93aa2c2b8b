/* Worlds for tests, and the two checks that every feature gets. */
#ifndef TESTS_SUPPORT_WORLDS_H
#define TESTS_SUPPORT_WORLDS_H

#include "picket/picket.h"
#include "support/test.h"

#define TEST_DT (1.0 / 60)

/* Like assert_ok, but a failure prints the world's message. */
#define assert_world_ok(world, call) test_world_ok(world, call, __FILE__, __LINE__)
void test_world_ok(const pk_world *world, pk_status status, const char *file, int line);

/* Parses YAML, which needs no `picket: 1` line, as the file "test.yaml". The caller destroys it. */
pk_assets *test_assets(const char *yaml);
/* Compiles YAML into the world, failing the test with the problems if there are any. */
void test_set_assets(pk_world *world, const char *yaml);
/* Expects the YAML to be refused, and returns the problems, one a line; valid until the next call. */
const char *test_problems(pk_world *world, const char *yaml);

/* `def` may be null. The YAML may be too, to register things first. */
pk_world *test_world(const pk_world_def *def, const char *yaml);
pk_agent_id test_spawn(pk_world *world, const char *type, const char *team, float x, float z, float facing);
void test_place(pk_world *world, pk_agent_id agent, float x, float z);
pk_pose test_pose(const pk_world *world, pk_agent_id agent);
/* Steps at TEST_DT until the world's time reaches `time`. */
void test_run_until(pk_world *world, double time);
/* The same, and throws each step's events away, so that their queue does not grow. */
void test_run_polling(pk_world *world, double time);

/* The caller frees it. */
void *test_save(const pk_world *world, size_t *size);

/* A job runner that runs the jobs one by one in a random order, on random workers. A world of a few agents has only one
 * job a phase, unless `def->max_job_size` is set. `seed` must outlive the world. */
void test_shuffle_jobs(pk_world_def *def, uint64_t *seed);

typedef struct TestScene {
    /* Creates the world from `def` (setting its level, if any), registers, sets the assets and spawns. */
    pk_world *(*make)(pk_world_def *def, void *user);
    /* The host's part before each step; may be null. It must depend on the world alone, since worlds are swapped. */
    void (*drive)(pk_world *world, void *user);
    void *user;
    uint32_t steps;
} TestScene;

/* Runs the scene plainly, then checks that the hash and the events of every step are the same with shuffled jobs,
 * with the state carried to a new world by a save every few steps, with rollbacks by snapshot, and with live reloads
 * of the same assets. */
void test_repeats(const TestScene *scene);

#endif
