/* Following a path: keeping pace, keeping the velocity, slowing down, and what counts as near enough. */
#include "stage.h"

static const Block spur[] = {{5, 0, 1, 7}, {0}};

static void order_within(pk_world *world, pk_agent_id agent, pk_vec3 goal, float within) {
    pk_move_def def;
    pk_move_def_init(&def, sizeof def);
    def.within = within;
    assert_world_ok(world, pk_agent_move_to(world, agent, &goal, &def));
}

/* A friend walks at 2 m/s and stops after 6 s. The follower is told where he is every `period` steps. */
static void follow_a_friend(const char *type, uint64_t period, float within) {
    pk_world *world =
        stage_world(NULL, "types: {light: {speed: 4}, heavy: {speed: 4, acceleration: 6}, friend: {speed: 2}}");
    pk_agent_id follower = stage_spawn(world, type, 0, 0), friend = stage_spawn(world, "friend", 5, 0);
    Watch watch = {0};
    uint32_t arrivals = 0;
    stage_order(world, friend, 17, 0);
    while (pk_world_get_time(world) < 8) {
        if (pk_world_get_step_count(world) % period == 0)
            order_within(world, follower, test_pose(world, friend).position, within);
        stage_step(world, &watch);
        if (pk_world_get_time(world) < 4 || pk_world_get_time(world) > 5.9) continue;
        assert_near(stage_speed(world, follower), 2, 0.25);
        arrivals += stage_movement(world, follower).status == PK_MOVE_ARRIVED;
    }
    assert_true(arrivals > 0);
    assert_near(stage_speed(world, follower), 0, 0);
    assert_at(world, follower, 17 - 0.8f - within, 0, 0.45);
    assert_near(watch.overlap, 0, 0.16);
    pk_world_destroy(world);
}

static void a_follower_matches_the_speed_of_a_moving_goal(void **state) {
    (void)state;
    follow_a_friend("light", 1, 1.5f);
    follow_a_friend("light", 1, 0.3f);
    follow_a_friend("light", 6, 1.5f);
    follow_a_friend("heavy", 1, 1.5f);
}

static void a_new_goal_that_waits_for_its_path_keeps_the_velocity(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(30, 10, spur, ""));
    pk_agent_id others[8], agent;
    Watch watch = {0};
    for (int i = 0; i < 8; i++) others[i] = stage_spawn(world, NULL, 1, 1 + (float)i);
    agent = stage_spawn(world, NULL, 10, 2);
    stage_order(world, agent, 28, 2);
    stage_run(world, &watch, 1);
    assert_ok(pk_world_set_path_budget(world, 20));
    for (int i = 0; i < 6; i++) stage_order(world, others[i], 8, 1 + (float)i);
    stage_step(world, &watch);
    stage_order(world, agent, 3, 1);
    uint32_t waits = 0;
    for (int step = 0; step < 90; step++) {
        stage_step(world, &watch);
        waits += stage_movement(world, agent).status == PK_MOVE_PLANNING;
        assert_near(stage_speed(world, agent), 3, 1e-3);
    }
    assert_in_range(waits, 3, 60);
    pk_world_destroy(world);
}

static void deceleration_slows_into_a_stop_and_leaves_the_start_alone(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "types: {t: {speed: 4, deceleration: 4}}");
    pk_agent_id agent = stage_spawn(world, "t", 0, 0);
    Watch watch = {0};
    order_within(world, agent, (pk_vec3){12, 0, 0}, 2);
    float speed = 4;
    while (stage_movement(world, agent).status == PK_MOVE_WALKING) {
        stage_step(world, &watch);
        assert_near(stage_speed(world, agent), speed, 4 * TEST_DT + 1e-3);
        speed = stage_speed(world, agent);
    }
    assert_true(speed < 0.25f);
    assert_near(pk_world_get_time(world), 3, 0.1); /* 8 m at full speed, and a second of braking */
    assert_at(world, agent, 10, 0, 0.01);
    pk_world_destroy(world);
}

static void corner_speed_slows_for_sharp_corners_only(void **state) {
    (void)state;
    static const Block block[] = {{0, 2, 10, 10}, {0}};
    const pk_vec3 goals[] = {{10.4f, 0, 11}, {19, 0, 2.5f}};
    const float slowest[] = {1, 4};
    for (int i = 0; i < 2; i++) {
        pk_world *world = stage_world(NULL, stage_room(20, 12, block, "types: {t: {speed: 4, corner_speed: 1}}"));
        pk_agent_id agent = stage_spawn(world, "t", 1, 1.6f);
        Watch watch = {0};
        float least = 4;
        stage_order(world, agent, goals[i].x, goals[i].z);
        while (stage_movement(world, agent).status != PK_MOVE_ARRIVED && pk_world_get_time(world) < 8) {
            stage_step(world, &watch);
            least = fminf(least, stage_speed(world, agent));
        }
        assert_at(world, agent, goals[i].x, goals[i].z, 1e-4);
        assert_near(least, slowest[i], 0.25);
        pk_world_destroy(world);
    }
}

static void within_is_the_length_of_path_that_is_left(void **state) {
    (void)state;
    const pk_vec3 goal = {6.5f, 0, 1};
    for (int within = 1; within <= 12; within++) {
        pk_world *world = stage_world(NULL, stage_room(11, 10, spur, ""));
        pk_agent_id agent = stage_spawn(world, NULL, 4.5f, 1);
        Watch watch = {0};
        order_within(world, agent, goal, (float)within);
        stage_settle(world, &watch, 6);
        float left;
        pk_vec3 at = test_pose(world, agent).position;
        assert_ok(pk_path_length(world, &at, &goal, &left));
        assert_near(left, within - 0.025, 0.026);
        assert_int_equal(stage_movement(world, agent).status, PK_MOVE_ARRIVED);
        pk_world_destroy(world);
    }
}

static void within_has_one_default_in_c_and_in_files(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "trees: {go: [{move_to: [5, 9]}, wait_forever]}\ntypes: {npc: {tree: go}}");
    pk_agent_id by_file = stage_spawn(world, "npc", 0, 9), by_call = stage_spawn(world, NULL, 0, 0);
    assert_ok(pk_agent_move_to(world, by_call, &(pk_vec3){5, 0, 0}, NULL));
    test_run_until(world, 3);
    assert_at(world, by_call, 4.925f, 0, 0.026);
    assert_near(test_pose(world, by_call).position.x, test_pose(world, by_file).position.x, 1e-5);
    pk_world_destroy(world);
}

static void a_new_goal_clears_the_stuck_flag_and_a_creeping_one_does_not(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(20, 1, NULL, ""));
    pk_agent_id agent = stage_spawn(world, NULL, 1, 0.5f);
    Watch watch = {0};
    stage_spawn(world, NULL, 5, 0.5f);
    while (pk_world_get_time(world) < 6) {
        stage_order(world, agent, 9 + (float)pk_world_get_time(world), 0.5f);
        stage_step(world, &watch);
    }
    assert_true(stage_movement(world, agent).flags & PK_MOVEMENT_STUCK);
    assert_int_equal(watch.stuck_events, 1);
    stage_order(world, agent, 7, 0.5f);
    assert_false(stage_movement(world, agent).flags & PK_MOVEMENT_STUCK);
    stage_run(world, &watch, 2.9);
    assert_int_equal(watch.stuck_events, 1);
    stage_run(world, &watch, 0.2);
    assert_int_equal(watch.stuck_events, 2);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_follower_matches_the_speed_of_a_moving_goal),
        cmocka_unit_test(a_new_goal_that_waits_for_its_path_keeps_the_velocity),
        cmocka_unit_test(deceleration_slows_into_a_stop_and_leaves_the_start_alone),
        cmocka_unit_test(corner_speed_slows_for_sharp_corners_only),
        cmocka_unit_test(within_is_the_length_of_path_that_is_left),
        cmocka_unit_test(within_has_one_default_in_c_and_in_files),
        cmocka_unit_test(a_new_goal_clears_the_stuck_flag_and_a_creeping_one_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
