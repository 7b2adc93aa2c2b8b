/* What a step may cost, and that nothing outside the simulation changes it. */
#include "picket/threads.h"
#include "stage.h"

static pk_stats step_and_count(pk_world *world) {
    pk_stats stats;
    assert_world_ok(world, pk_world_step(world, TEST_DT));
    assert_ok(pk_world_get_stats(world, &stats, sizeof stats));
    return stats;
}

static uint32_t count_with_status(const pk_world *world, const pk_agent_id *agents, uint32_t count,
                                  pk_move_status status) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) found += stage_movement(world, agents[i]).status == status;
    return found;
}

/* A hall of 100 by 70 with pillars, and a closet at the right that has no way in. */
static const Block hall[] = {{100, 0, 1, 70}, {97, 10, 1, 20}, {97, 40, 1, 20}, {0}};

static void fill_hall(pk_world *world, pk_agent_id *agents, uint32_t count, float goal_x) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t column = i / 60;
        agents[i] = stage_spawn(world, NULL, 95 - 1.1f * (float)column, 1 + 1.1f * (float)(i % 60));
        stage_order(world, agents[i], goal_x, 20);
    }
}

static void a_thousand_orders_at_once_share_the_budget(void **state) {
    (void)state;
    static pk_agent_id agents[1000];
    pk_world *world = stage_world(NULL, stage_room(104, 70, hall, ""));
    assert_ok(pk_world_set_path_budget(world, 2000));
    fill_hall(world, agents, 1000, 99);
    uint32_t steps = 0, work = 0, searches = 0;
    for (; count_with_status(world, agents, 1000, PK_MOVE_PLANNING); steps++) {
        pk_stats stats = step_and_count(world);
        assert_in_range(stats.path_work, 1, 3000);
        work += stats.path_work;
        searches += stats.path_searches;
        assert_true(steps < 600);
    }
    assert_true(steps > 5 && searches >= 1000);
    assert_true(work <= 2000 * steps + 1000);
    pk_world_destroy(world);
}

static void five_thousand_ordered_to_an_unreachable_point_stay_bounded(void **state) {
    (void)state;
    static pk_agent_id agents[5000];
    pk_world *world = stage_world(NULL, stage_room(104, 70, hall, ""));
    fill_hall(world, agents, 5000, 102.5f);
    uint32_t searches = 0;
    for (int step = 0; step < 150; step++) {
        pk_stats stats = step_and_count(world);
        assert_true(stats.path_work <= 2 * pk_world_get_path_budget(world));
        searches += stats.path_searches;
    }
    assert_int_equal(count_with_status(world, agents, 5000, PK_MOVE_PLANNING), 0);
    assert_int_equal(count_with_status(world, agents, 5000, PK_MOVE_ARRIVED), 0);
    assert_in_range(searches, 5000, 7500);
    pk_world_destroy(world);
}

static void a_crowd_that_cannot_get_there_all_give_up(void **state) {
    (void)state;
    pk_agent_id agents[120];
    pk_world *world = stage_world(NULL, stage_room(104, 70, hall, ""));
    Watch watch = {.dt = 1.0 / 30};
    fill_hall(world, agents, 120, 102.5f);
    stage_settle(world, &watch, 60);
    assert_int_equal(count_with_status(world, agents, 120, PK_MOVE_FAILED), 120);
    stage_run(world, &watch, 5);
    assert_int_equal(step_and_count(world).movers, 0);
    pk_world_destroy(world);
}

/* A busy yard: a door that opens and shuts, a connection, several gaits, and new orders all the time. */
static pk_world *make_yard(pk_world_def *def, void *count) {
    static const Block walls[] = {{15, 0, 1, 8}, {15, 11, 1, 19}, {20, 18, 3, 3}, {0}};
    static const char *const types[] = {NULL, "heavy", "small"};
    pk_world *world = stage_world(def, stage_room(31, 30, walls,
                                                  "  doors: [{from: [15.5, 8], to: [15.5, 11], open: true}]\n"
                                                  "  connections: [{name: hatch, from: [14, 20], to: [17, 20]}]\n"
                                                  "types:\n"
                                                  "  heavy: {acceleration: 6, turn_rate: 180, radius: 0.45}\n"
                                                  "  small: {speed: 6, radius: 0.3}\n"));
    assert_ok(pk_world_set_path_budget(world, 600));
    for (uint32_t i = 0; i < *(const uint32_t *)count; i++) {
        uint32_t column = i / 25;
        stage_spawn(world, types[i % 3], 13 - (float)column, 2 + (float)(i % 25));
    }
    return world;
}

static void drive_yard(pk_world *world, void *user) {
    (void)user;
    static pk_pose poses[STAGE_MOST_AGENTS];
    uint32_t count;
    uint64_t step = pk_world_get_step_count(world), seed = step;
    assert_ok(pk_world_get_poses(world, poses, PK_COUNT(poses), sizeof *poses, &count));
    if (step % 70 == 69) assert_ok(pk_door_set_open(world, 0, step % 140 != 69));
    for (uint32_t i = 0; i < count; i++) {
        if (step && test_random_below(&seed, 200)) continue;
        pk_vec3 point = {test_random_between(&seed, 1, 30), 0, test_random_between(&seed, 1, 29)};
        switch (test_random_below(&seed, 12)) {
        case 0: assert_ok(pk_agent_stop(world, poses[i].agent)); break;
        case 1: assert_ok(pk_agent_drive(world, poses[i].agent, &(pk_vec3){point.x / 8 - 2, 0, 1})); break;
        case 2: assert_ok(pk_agent_face(world, poses[i].agent, point.x * 12)); break;
        default: stage_order(world, poses[i].agent, point.x, point.z);
        }
    }
}

static void saves_and_shuffled_jobs_change_nothing(void **state) {
    (void)state;
    test_repeats(&(TestScene){make_yard, drive_yard, &(uint32_t){40}, 400});
    test_repeats(&(TestScene){make_yard, drive_yard, &(uint32_t){300}, 60});
}

static void the_number_of_threads_changes_nothing(void **state) {
    (void)state;
    const uint32_t counts[] = {1, 2, 3, 8};
    uint64_t first = 0;
    for (uint32_t i = 0; i < PK_COUNT(counts); i++) {
        pk_threads *threads;
        pk_world_def def;
        pk_world_def_init(&def, sizeof def);
        assert_ok(pk_threads_create(counts[i], &threads, NULL));
        pk_threads_attach(threads, &def);
        pk_world *world = make_yard(&def, &(uint32_t){300});
        for (int step = 0; step < 60; step++) {
            drive_yard(world, NULL);
            step_and_count(world);
        }
        if (i == 0) first = pk_world_hash(world);
        assert_int_equal(pk_world_hash(world), first);
        pk_world_destroy(world);
        pk_threads_destroy(threads);
    }
}

static void a_steady_step_allocates_nothing(void **state) {
    (void)state;
    TestMemory memory = {0};
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = test_allocator(&memory);
    pk_world *world = make_yard(&def, &(uint32_t){100});
    long warm = 0;
    for (int step = 0; step < 900; step++) {
        if (step == 600) warm = memory.calls;
        drive_yard(world, NULL);
        step_and_count(world);
    }
    assert_int_equal(memory.calls, warm);
    pk_world_destroy(world);
    assert_int_equal(memory.blocks, 0);
}

static void a_failed_allocation_only_delays_a_walk(void **state) {
    (void)state;
    static const Block spur[] = {{5, 0, 1, 7}, {0}};
    for (long nth = 1, reached = 1; reached; nth++) {
        TestMemory memory = {0};
        pk_world_def def;
        pk_world_def_init(&def, sizeof def);
        def.allocator = test_allocator(&memory);
        pk_world *world = stage_world(&def, stage_room(11, 10, spur, ""));
        pk_agent_id agent = stage_spawn(world, NULL, 2, 2);
        stage_order(world, agent, 9, 2);
        memory.fail_at = memory.calls + nth;
        int failed = 0;
        for (int step = 0; step < 60; step++) failed += pk_world_step(world, 0.1) == PK_ERROR_MEMORY;
        assert_in_range(failed, 0, 1);
        assert_at(world, agent, 9, 2, 1e-4);
        reached = memory.calls >= memory.fail_at;
        pk_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thousand_orders_at_once_share_the_budget),
        cmocka_unit_test(five_thousand_ordered_to_an_unreachable_point_stay_bounded),
        cmocka_unit_test(a_crowd_that_cannot_get_there_all_give_up),
        cmocka_unit_test(saves_and_shuffled_jobs_change_nothing),
        cmocka_unit_test(the_number_of_threads_changes_nothing),
        cmocka_unit_test(a_steady_step_allocates_nothing),
        cmocka_unit_test(a_failed_allocation_only_delays_a_walk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
