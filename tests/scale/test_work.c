/* The work of a step, by its counts: bounded in the bad cases, and less for agents that wait or matter little. */
#include "scenes.h"

enum {
    THRONG = 5000,
    STEPS_A_LOOK = 6,
    /* The limits that docs/senses.md gives, with the eight loudest and a sensor's own links. */
    MOST_TESTED_BY_A_LOOK = 1024 + 8,
    MOST_RAYS_OF_A_LOOK = 128 + 16,
    MOST_TESTED_BY_A_LISTENER = 256 + 8,
    MOST_FOLLOWED_BY_A_LISTENER = 32 + 16 + 8
};

static const char KINDS[] = "sensors:\n"
                            "  eyes: {cones: [{fov: 120, range: 20, awareness: high, delay: 0.2}]}\n"
                            "  ears: {sense: hearing}\n"
                            "types:\n"
                            "  watcher: {sensors: [eyes], tree: {wait_until: time < 0}}\n"
                            "  listener: {sensors: [ears]}\n"
                            "  sleeper: {tree: [{wait: 1}, {log: awake}, wait_forever]}\n";

typedef struct Throng {
    pk_level *yard;
    pk_world *world;
    pk_agent_id agents[THRONG];
} Throng;

static int open_throng(void **state) {
    Throng *throng = *state = calloc(1, sizeof *throng);
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = throng->yard = yard_create();
    throng->world = test_world(&def, KINDS);
    return 0;
}

static int close_throng(void **state) {
    Throng *throng = *state;
    pk_world_destroy(throng->world);
    pk_level_destroy(throng->yard);
    free(throng);
    return 0;
}

/* They are drawn towards the middle of one bay by `spread`, from 0 to 1. */
static void spawn_throng(Throng *throng, const char *type, uint32_t count, float spread) {
    uint64_t seed = 3;
    for (uint32_t i = 0; i < count; i++) {
        pk_vec3 at = yard_place(&seed);
        throng->agents[i] = test_spawn(throng->world, type, i % 2 ? "red" : "blue", 51 + (at.x - 51) * spread,
                                       51 + (at.z - 51) * spread, test_random_between(&seed, 0, 360));
    }
}

static pk_stats work_of(Throng *throng, int steps) {
    pk_stats work = {0};
    for (int step = 0; step < steps; step++) {
        assert_world_ok(throng->world, pk_world_step(throng->world, TEST_DT));
        add_work(&work, throng->world);
    }
    return work;
}

static void a_throng_in_one_room_costs_each_look_a_bounded_amount(void **state) {
    Throng *throng = *state;
    spawn_throng(throng, "watcher", THRONG, 0.06f);
    for (int step = 0; step < 2 * STEPS_A_LOOK; step++) {
        pk_stats work = work_of(throng, 1);
        assert_in_range(work.looks, 1, THRONG / STEPS_A_LOOK * 11 / 10);
        assert_in_range(work.candidates, 1, work.looks * MOST_TESTED_BY_A_LOOK);
        assert_in_range(work.rays, 1, work.looks * MOST_RAYS_OF_A_LOOK);
    }
}

static void orders_to_an_unreachable_point_keep_to_the_path_budget(void **state) {
    Throng *throng = *state;
    spawn_throng(throng, NULL, THRONG, 1);
    for (uint32_t i = 0; i < THRONG; i++)
        assert_ok(pk_agent_move_to(throng->world, throng->agents[i], &YARD_VAULT, NULL));
    uint32_t budget = pk_world_get_path_budget(throng->world), searches = 0;
    for (int step = 0; step < 40; step++) {
        pk_stats work = work_of(throng, 1);
        assert_in_range(work.path_work, 0, 2 * budget);
        searches += work.path_searches;
    }
    assert_true(searches > 200);
    pk_movement first;
    assert_ok(pk_agent_get_movement(throng->world, throng->agents[0], &first, sizeof first));
    assert_true(first.flags & PK_MOVEMENT_PARTIAL);
}

static void a_throng_that_all_shout_costs_each_listener_a_bounded_amount(void **state) {
    Throng *throng = *state;
    spawn_throng(throng, "listener", THRONG, 1);
    pk_sound_def shout;
    pk_sound_def_init(&shout, sizeof shout);
    shout.range = 30;
    for (uint32_t i = 0; i < THRONG; i++) {
        shout.agent = throng->agents[i];
        assert_ok(pk_world_make_sound(throng->world, &shout, NULL));
    }
    pk_stats work = work_of(throng, STEPS_A_LOOK + 1);
    assert_in_range(work.candidates, 1, THRONG * MOST_TESTED_BY_A_LISTENER);
    assert_in_range(work.rays, 1, THRONG * MOST_FOLLOWED_BY_A_LISTENER);
    assert_in_range(work.sound_searches, 0, THRONG);
    for (uint32_t i = 0; i < THRONG; i += 50) {
        pk_link threat;
        assert_ok(pk_agent_get_threat(throng->world, throng->agents[i], &threat, sizeof threat));
        assert_true(threat.awareness > PK_AWARENESS_NONE);
    }
}

static void agents_that_only_wait_cost_no_work(void **state) {
    Throng *throng = *state;
    spawn_throng(throng, "sleeper", THRONG, 1);
    assert_int_equal(work_of(throng, 1).ticks, THRONG);
    pk_stats asleep = work_of(throng, 59);
    assert_int_equal(asleep.ticks + asleep.movers + asleep.looks, 0);
    assert_int_equal(work_of(throng, 1).ticks, THRONG);
    assert_int_equal(work_of(throng, 60).ticks, 0);
}

static void importance_scales_sensing_and_thinking_evenly(void **state) {
    const uint32_t count = 1200;
    Throng *throng = *state;
    spawn_throng(throng, "watcher", count, 1);
    pk_stats full = work_of(throng, 60);
    assert_int_equal(full.ticks, 60 * count);
    for (uint32_t i = 0; i < count; i++) assert_ok(pk_agent_set_importance(throng->world, throng->agents[i], 0.2f));
    work_of(throng, 1);
    pk_stats fifth = {0};
    for (int step = 0; step < 60; step++) {
        pk_stats work = work_of(throng, 1);
        assert_in_range(work.ticks, count / 7, count / 4);
        assert_in_range(work.looks, 1, count / STEPS_A_LOOK / 3);
        add_work(&fifth, throng->world);
    }
    assert_near((double)fifth.ticks / full.ticks, 0.2, 0.01);
    assert_near((double)fifth.looks / full.looks, 0.2, 0.01);
    assert_near((double)fifth.rays / full.rays, 0.2, 0.08);
}

#define THRONG_TEST(test) cmocka_unit_test_setup_teardown(test, open_throng, close_throng)

int main(void) {
    const struct CMUnitTest tests[] = {
        THRONG_TEST(a_throng_in_one_room_costs_each_look_a_bounded_amount),
        THRONG_TEST(orders_to_an_unreachable_point_keep_to_the_path_budget),
        THRONG_TEST(a_throng_that_all_shout_costs_each_listener_a_bounded_amount),
        THRONG_TEST(agents_that_only_wait_cost_no_work),
        THRONG_TEST(importance_scales_sensing_and_thinking_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
