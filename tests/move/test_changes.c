/* Walkers on a level that changes: connections taken in turn, areas, and obstacles that land on agents and paths. */
#include "host.h"

static const Block divider[] = {{9, 0, 3, 10}, {0}};

static const char *jump_room(int capacity) {
    char more[256];
    snprintf(more, sizeof more, "  connections: [{name: jump, from: [8, 5], to: [13, 5], capacity: %d}]\n", capacity);
    return stage_room(21, 10, divider, more);
}

static bool is_crossing(const pk_world *world, pk_agent_id agent) {
    return stage_movement(world, agent).flags & PK_MOVEMENT_CONNECTION;
}

static void a_connection_carries_no_more_than_its_capacity_and_nobody_lands_on_anybody(void **state) {
    (void)state;
    for (int capacity = 1; capacity <= 3; capacity++) {
        pk_world *world = stage_world(NULL, jump_room(capacity));
        pk_agent_id agents[10];
        bool crossed[10] = {0};
        Watch watch = {0};
        for (int i = 0; i < 10; i++) {
            agents[i] = stage_spawn(world, NULL, i % 2 ? 17 : 4, 0.5f + (float)i);
            stage_order(world, agents[i], i % 2 ? 1 : 20, 0.5f + (float)i);
        }
        int most = 0;
        while (watch.connection_events < 10 || pk_world_get_time(world) < 30) {
            assert_true(pk_world_get_time(world) < 31);
            stage_step(world, &watch);
            int crossing = 0;
            for (int i = 0; i < 10; i++) {
                bool lands = crossed[i] && !is_crossing(world, agents[i]);
                crossing += crossed[i] = is_crossing(world, agents[i]);
                for (int other = 0; lands && other < 10; other++)
                    if (other != i && !is_crossing(world, agents[other]))
                        assert_true(stage_distance(test_pose(world, agents[i]).position,
                                                   test_pose(world, agents[other]).position) > 0.7f);
            }
            if (crossing > most) most = crossing;
        }
        assert_int_equal(most, capacity);
        for (int i = 0; i < 10; i++) assert_at(world, agents[i], i % 2 ? 1 : 20, 0.5f + (float)i, 0.03);
        pk_world_destroy(world);
    }
}

static void a_jump_lands_beside_a_body_on_its_far_end(void **state) {
    (void)state;
    for (int way = 0; way < 2; way++) {
        Host host = host_way(way);
        pk_world *world = host_room(NULL, &host, jump_room(1), "");
        pk_agent_id jumper = host_spawn(&host, world, NULL, 6, 5), post = host_spawn(&host, world, NULL, 13, 5);
        stage_order(world, jumper, 18, 2);
        while (!is_crossing(world, jumper) && pk_world_get_time(world) < 1) host_run(&host, world, TEST_DT);
        assert_near(stage_distance(stage_movement(world, jumper).corner, test_pose(world, post).position), 0.82, 0.02);
        host_run_to(&host, world, jumper, 18, 2, 5);
        host_close(&host, world);
    }
}

/* The far end is a ledge with room for one, at the end of a passage. */
static void a_jumper_waits_for_a_ledge_and_has_an_idle_agent_leave_it(void **state) {
    (void)state;
    static const Block walls[] = {{9, 0, 3, 10}, {12, 0, 4, 5}, {12, 6, 4, 4}, {0}};
    static const char more[] = "  connections: [{from: [8, 5.5], to: [12.4, 5.5]}]\ntrees: {loaf: "
                               "wait_forever}\ntypes: {loafer: {tree: loaf}}\n";
    for (int yields = 0; yields < 2; yields++) {
        pk_world *world = stage_world(NULL, stage_room(21, 10, walls, more));
        pk_agent_id jumper = stage_spawn(world, NULL, 5, 5.5f), others[2];
        Watch watch = {0};
        for (int i = 0; i < 2; i++)
            others[i] = stage_spawn(world, yields ? "loafer" : NULL, 12.5f + 0.9f * (float)i, 5.5f);
        stage_order(world, jumper, 19, 1);
        if (!yields) {
            stage_run(world, &watch, 12);
            assert_int_equal(watch.connection_events, 0);
            assert_int_equal(watch.stuck_events, 1);
            for (int i = 0; i < 2; i++) assert_ok(pk_agent_remove(world, others[i]));
        }
        stage_settle(world, &watch, 10);
        assert_at(world, jumper, 19, 1, 0.03);
        pk_world_destroy(world);
    }
}

static void a_connection_that_is_switched_off_is_given_up_and_taken_when_it_is_back(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, jump_room(1));
    pk_agent_id agent = stage_spawn(world, NULL, 2, 5);
    Watch watch = {0};
    stage_order(world, agent, 18, 5);
    stage_run(world, &watch, 1.8);
    assert_ok(pk_connection_set_on(world, 0, false));
    stage_settle(world, &watch, 2);
    assert_int_equal(stage_movement(world, agent).status, PK_MOVE_FAILED);
    assert_int_equal(watch.connection_events, 0);
    assert_ok(pk_connection_set_on(world, 0, true));
    stage_run(world, &watch, 4);
    assert_at(world, agent, 18, 5, 1e-3);
    pk_world_destroy(world);
}

static void an_area_multiplies_any_speed(void **state) {
    (void)state;
    pk_world *world =
        stage_world(NULL, stage_room(20, 6, NULL, "  areas: [{at: [10, 3], size: [8, 8], speed: 0.5}]\n"));
    const pk_agent_id agents[] = {stage_spawn(world, NULL, 5, 1), stage_spawn(world, NULL, 5, 3),
                                  stage_spawn(world, NULL, 5, 5)};
    const float speeds[] = {3, 4, 2};
    pk_move_def def;
    pk_move_def_init(&def, sizeof def);
    def.speed = 4;
    stage_order(world, agents[0], 19, 1);
    assert_ok(pk_agent_move_to(world, agents[1], &(pk_vec3){19, 0, 3}, &def));
    assert_ok(pk_agent_drive(world, agents[2], &(pk_vec3){2, 0, 0}));
    test_run_until(world, 0.1);
    for (int i = 0; i < 3; i++) assert_near(stage_speed(world, agents[i]), speeds[i], 1e-4);
    test_run_until(world, 2);
    for (int i = 0; i < 3; i++) assert_near(stage_speed(world, agents[i]), speeds[i] / 2, 1e-4);
    pk_world_destroy(world);
}

static pk_obstacle_id drop_crate(pk_world *world, float x, float z) {
    pk_obstacle_def def;
    pk_obstacle_def_init(&def, sizeof def);
    def.at = (pk_vec3){x, 0, z};
    def.width = def.depth = 2;
    pk_obstacle_id crate;
    assert_world_ok(world, pk_obstacle_create(world, &def, &crate));
    return crate;
}

static void an_agent_steps_out_of_an_obstacle_that_lands_on_it(void **state) {
    (void)state;
    for (int round = 0; round < 8; round++) {
        Host host = host_way(round % 2);
        pk_world *world = round < 6 ? host_room(NULL, &host, stage_room(20, 10, NULL, ""), "") : stage_world(NULL, "");
        if (round >= 6) host = (Host){0};
        pk_agent_id agent = host_spawn(&host, world, NULL, 5, 5);
        bool walks = round / 2 == 1;
        if (round / 2) stage_order(world, agent, walks ? 18 : 5, 5);
        host_run(&host, world, TEST_DT);
        drop_crate(world, 5.3f, 5);
        for (int step = 0; step < 30; step++) {
            pk_vec3 before = test_pose(world, agent).position;
            host_run(&host, world, TEST_DT);
            assert_true(host.moves || stage_distance(before, test_pose(world, agent).position) < 3 * TEST_DT + 1e-4);
        }
        pk_vec3 at = test_pose(world, agent).position;
        assert_true(fmaxf(fabsf(at.x - 5.3f), fabsf(at.z - 5)) > (host.moves ? 1.15f : 1.39f));
        if (walks) host_run_to(&host, world, agent, 18, 5, 7);
        host_close(&host, world);
    }
}

static void only_paths_that_a_change_concerns_are_searched_again(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(30, 20, NULL, ""));
    pk_agent_id cut = stage_spawn(world, NULL, 1, 3), apart = stage_spawn(world, NULL, 1, 17);
    stage_order(world, cut, 28, 3);
    stage_order(world, apart, 28, 17);
    test_run_until(world, 0.5);
    pk_obstacle_id crate = drop_crate(world, 15, 3);
    for (int change = 0; change < 2; change++) {
        if (change) assert_ok(pk_obstacle_remove(world, crate));
        pk_stats stats;
        assert_ok(pk_world_step(world, TEST_DT));
        assert_ok(pk_world_get_stats(world, &stats, sizeof stats));
        assert_int_equal(stats.path_searches, !change);
        pk_movement movement = stage_movement(world, cut);
        assert_int_equal(movement.corner.x == 28, change);
    }
    pk_world_destroy(world);
}

static pk_world *make_jumpers(pk_world_def *def, void *user) {
    (void)user;
    pk_world *world = stage_world(def, jump_room(2));
    for (int i = 0; i < 6; i++)
        stage_order(world, stage_spawn(world, NULL, i % 2 ? 15 : 5, 2 + (float)i), i % 2 ? 1 : 20, 2 + (float)i);
    return world;
}

static void drop_crates(pk_world *world, void *user) {
    (void)user;
    if (pk_world_get_step_count(world) == 10) drop_crate(world, 5, 3);
    if (pk_world_get_step_count(world) == 120) drop_crate(world, 14, 5);
}

static void saves_in_a_queue_or_inside_an_obstacle_change_nothing(void **state) {
    (void)state;
    test_repeats(&(TestScene){make_jumpers, drop_crates, NULL, 400});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_connection_carries_no_more_than_its_capacity_and_nobody_lands_on_anybody),
        cmocka_unit_test(a_jump_lands_beside_a_body_on_its_far_end),
        cmocka_unit_test(a_jumper_waits_for_a_ledge_and_has_an_idle_agent_leave_it),
        cmocka_unit_test(a_connection_that_is_switched_off_is_given_up_and_taken_when_it_is_back),
        cmocka_unit_test(an_area_multiplies_any_speed),
        cmocka_unit_test(an_agent_steps_out_of_an_obstacle_that_lands_on_it),
        cmocka_unit_test(only_paths_that_a_change_concerns_are_searched_again),
        cmocka_unit_test(saves_in_a_queue_or_inside_an_obstacle_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
