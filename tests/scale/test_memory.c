/* What a large world asks of its allocator. */
#include "scenes.h"

enum {
    SETTLING_STEPS = 600,
    STEADY_STEPS = 300
};

static void expect_steady_steps(pk_world_def *def) {
    TestMemory memory = {0};
    pk_level *yard = yard_create();
    def->level = yard;
    def->allocator = test_allocator(&memory);
    pk_sandbox *sandbox = battle_create(def, false);
    for (int step = 0; step < SETTLING_STEPS; step++) assert_ok(pk_sandbox_step(sandbox, NULL));
    long calls = memory.calls;
    pk_stats work = {0};
    for (int step = 0; step < STEADY_STEPS; step++) {
        assert_ok(pk_sandbox_step(sandbox, NULL));
        add_work(&work, pk_sandbox_get_world(sandbox));
    }
    assert_int_equal(memory.calls, calls);
    assert_true(work.rays > 0 && work.sound_searches > 0 && work.path_searches > 0 && work.movers > 0);
    pk_sandbox_destroy(sandbox);
    pk_level_destroy(yard);
    assert_int_equal(memory.blocks, 0);
}

static void a_steady_battle_allocates_nothing(void **state) {
    (void)state;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    expect_steady_steps(&def);
}

static void nor_does_it_with_a_job_runner(void **state) {
    (void)state;
    uint64_t seed = 1;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    test_shuffle_jobs(&def, &seed);
    expect_steady_steps(&def);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_battle_allocates_nothing),
        cmocka_unit_test(nor_does_it_with_a_job_runner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
