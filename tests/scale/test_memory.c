/* What a large world asks of its allocator. */
#include "scenes.h"

enum {
    SETTLING_STEPS = 300,
    STEADY_STEPS = 300,
    MOST_GROWTHS = 12
};

static long allocations_of_steps(pk_sandbox *sandbox, const TestMemory *memory, int steps) {
    long calls = memory->calls;
    pk_stats work = {0};
    for (int step = 0; step < steps; step++) {
        assert_ok(pk_sandbox_step(sandbox, NULL));
        add_work(&work, pk_sandbox_get_world(sandbox));
    }
    assert_true(work.rays > 0 && work.sound_searches > 0 && work.path_searches > 0 && work.movers > 0);
    return memory->calls - calls;
}

/* A battle now and then grows busier than it has ever been, and a queue grows with it. Going through the same steps
 * again shows that nothing else allocates. */
static void expect_steady_steps(bool shuffled) {
    TestMemory memory = {0};
    uint64_t seed = 1;
    pk_level *yard = yard_create();
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    if (shuffled) test_shuffle_jobs(&def, &seed);
    def.level = yard;
    def.allocator = test_allocator(&memory);
    pk_sandbox *sandbox = battle_create(&def, false);
    allocations_of_steps(sandbox, &memory, SETTLING_STEPS);
    size_t size;
    pk_world_snapshot(pk_sandbox_get_world(sandbox), NULL, 0, &size);
    void *snapshot = malloc(size);
    assert_ok(pk_world_snapshot(pk_sandbox_get_world(sandbox), snapshot, size, &size));
    for (int again = 0; again < 2; again++) {
        assert_ok(pk_sandbox_restore(sandbox, snapshot, size, NULL));
        seed = 1;
        assert_in_range(allocations_of_steps(sandbox, &memory, STEADY_STEPS), 0, again ? 0 : MOST_GROWTHS);
    }
    free(snapshot);
    pk_sandbox_destroy(sandbox);
    pk_level_destroy(yard);
    assert_int_equal(memory.blocks, 0);
}

static void a_steady_battle_allocates_nothing(void **state) {
    (void)state;
    expect_steady_steps(false);
}

static void nor_does_it_with_a_job_runner(void **state) {
    (void)state;
    expect_steady_steps(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_battle_allocates_nothing),
        cmocka_unit_test(nor_does_it_with_a_job_runner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
