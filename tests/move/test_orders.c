/* One agent and its orders: paths, gait, doors and connections. */
#include "stage.h"

/* A wall from the top, with the way round it at the bottom. */
static const Block spur[] = {{5, 0, 1, 7}, {0}};
static const Block divider[] = {{5, 0, 1, 10}, {0}};

static pk_move_status status_of(const pk_world *world, pk_agent_id agent) {
    return stage_movement(world, agent).status;
}

static void walks_straight_at_its_speed_and_faces_that_way(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "");
    pk_agent_id agent = stage_spawn(world, NULL, 0, 0);
    Watch watch = {0};
    stage_order(world, agent, 6, 0);
    stage_run(world, &watch, 1);
    assert_at(world, agent, 3, 0, 1e-4);
    assert_near(test_pose(world, agent).velocity.x, 3, 1e-4);
    assert_near(test_pose(world, agent).facing, 90, 1e-3);
    assert_near(stage_movement(world, agent).remaining, 3, 1e-4);
    assert_near(stage_settle(world, &watch, 2), 1, TEST_DT + 1e-6);
    assert_int_equal(status_of(world, agent), PK_MOVE_ARRIVED);
    stage_run(world, &watch, 0.1);
    assert_at(world, agent, 6, 0, 0);
    assert_near(test_pose(world, agent).velocity.x, 0, 0);
    pk_world_destroy(world);
}

static void takes_the_shortest_way_at_any_step_rate(void **state) {
    (void)state;
    const double rates[] = {10, 30, 60, 144}, shortest = 2 * hypot(3, 5) + 1;
    for (uint32_t i = 0; i < PK_COUNT(rates); i++) {
        pk_world *world = stage_world(NULL, stage_room(11, 10, spur, "  agent_radius: 0\n"));
        pk_agent_id agent = stage_spawn(world, NULL, 2, 2);
        Watch watch = {.dt = 1 / rates[i]};
        stage_order(world, agent, 9, 2);
        assert_near(stage_settle(world, &watch, 10), shortest / 3 + watch.dt / 2, watch.dt / 2 + 1e-4);
        assert_at(world, agent, 9, 2, 1e-5);
        pk_world_destroy(world);
    }
}

static void never_squeezes_between_cells_that_meet_at_a_corner(void **state) {
    (void)state;
    static const Block walls[] = {{2, 0, 2, 2}, {0, 2, 2, 2}, {0}};
    pk_world *world = stage_world(NULL, stage_room(4, 4, walls, "  agent_radius: 0\n"));
    pk_agent_id agent = stage_spawn(world, NULL, 1, 1);
    Watch watch = {0};
    stage_order(world, agent, 3, 3);
    stage_settle(world, &watch, 3);
    assert_int_equal(status_of(world, agent), PK_MOVE_FAILED);
    assert_ok(pk_agent_drive(world, agent, &(pk_vec3){2, 0, 2}));
    stage_run(world, &watch, 1);
    assert_at(world, agent, 2, 2, 0.02);
    pk_world_destroy(world);
}

static void fails_at_the_end_of_a_partial_path(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(11, 10, divider, ""));
    pk_agent_id agent = stage_spawn(world, NULL, 1, 5);
    Watch watch = {0};
    stage_order(world, agent, 9, 5);
    stage_run(world, &watch, 0.5);
    assert_int_equal(status_of(world, agent), PK_MOVE_WALKING);
    assert_true(stage_movement(world, agent).flags & PK_MOVEMENT_PARTIAL);
    stage_settle(world, &watch, 2);
    assert_int_equal(status_of(world, agent), PK_MOVE_FAILED);
    assert_at(world, agent, 4.6f, 5, 0.02);
    pk_world_destroy(world);
}

static void a_goal_beside_a_wall_is_reached_and_one_inside_it_is_not(void **state) {
    (void)state;
    static const Block thick[] = {{5, 0, 4, 10}, {0}};
    pk_world *world = stage_world(NULL, stage_room(11, 10, thick, ""));
    pk_agent_id agent = stage_spawn(world, NULL, 1, 5);
    Watch watch = {0};
    stage_order(world, agent, 4.9f, 5);
    stage_settle(world, &watch, 2);
    assert_int_equal(status_of(world, agent), PK_MOVE_ARRIVED);
    stage_order(world, agent, 6.5f, 2);
    stage_settle(world, &watch, 2);
    assert_int_equal(status_of(world, agent), PK_MOVE_FAILED);
    pk_world_destroy(world);
}

static void follows_a_path_of_more_corners_than_it_keeps(void **state) {
    (void)state;
    Block walls[21] = {0};
    for (int i = 0; i < 20; i++) walls[i] = (Block){2 + 3 * i, i % 2 * 2, 1, 3};
    pk_world *world = stage_world(NULL, stage_room(63, 5, walls, ""));
    pk_agent_id agent = stage_spawn(world, NULL, 1, 1);
    Watch watch = {0};
    pk_path path;
    assert_ok(pk_path_find(world, &(pk_vec3){1, 0, 1}, &(pk_vec3){62, 0, 4}, &path, sizeof path, NULL, 0, 0));
    assert_true(path.point_count > PK_MAX_CORNERS + 2);
    stage_order(world, agent, 62, 4);
    stage_step(world, &watch);
    assert_near(stage_movement(world, agent).remaining, path.length - 3 * TEST_DT, 0.01);
    assert_near(stage_settle(world, &watch, 60), path.length / 3, 0.1);
    assert_at(world, agent, 62, 4, 1e-4);
    pk_world_destroy(world);
}

static void speeds_up_and_stops_within_its_acceleration(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "types: {heavy: {speed: 4, acceleration: 2}}");
    pk_agent_id agent = stage_spawn(world, "heavy", 0, 0);
    Watch watch = {0};
    stage_order(world, agent, 16, 0);
    for (float speed = 0; status_of(world, agent) == PK_MOVE_WALKING && pk_world_get_time(world) < 10;) {
        stage_step(world, &watch);
        pk_pose pose = test_pose(world, agent);
        assert_near(pose.velocity.x, speed, 2 * TEST_DT + 1e-3);
        assert_true(pose.position.x <= 16);
        speed = pose.velocity.x;
    }
    assert_near(pk_world_get_time(world), 6, 0.1); /* two seconds each of speeding up, cruising and braking */
    stage_run(world, &watch, 1);
    assert_at(world, agent, 16, 0, 1e-4);
    pk_world_destroy(world);
}

static void a_heavy_agent_gets_round_corners(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(11, 10, spur, "types: {heavy: {speed: 6, acceleration: 4}}"));
    pk_agent_id agent = stage_spawn(world, "heavy", 2, 1);
    Watch watch = {0};
    stage_order(world, agent, 8, 1);
    stage_settle(world, &watch, 8);
    assert_at(world, agent, 8, 1, 0.03);
    assert_true(watch.walked < 19);
    pk_world_destroy(world);
}

static void turns_at_its_rate_by_the_shorter_way(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "types: {slow: {turn_rate: 90}}");
    pk_agent_id slow = stage_spawn(world, "slow", 0, 0), quick = stage_spawn(world, NULL, 9, 9);
    Watch watch = {0};
    assert_ok(pk_agent_face(world, slow, 270));
    assert_ok(pk_agent_face(world, quick, -90));
    assert_near(test_pose(world, quick).facing, 270, 0);
    stage_run(world, &watch, 0.5);
    assert_near(test_pose(world, slow).facing, 315, 0.01);
    stage_order(world, slow, 30, 0);
    stage_run(world, &watch, 1);
    assert_near(test_pose(world, slow).facing, 270, 0);
    assert_ok(pk_agent_face_ahead(world, slow));
    stage_run(world, &watch, 2.1);
    assert_near(test_pose(world, slow).facing, 90, 1e-3);
    pk_world_destroy(world);
}

static void a_driven_agent_slides_along_walls(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(11, 10, divider, ""));
    pk_agent_id agent = stage_spawn(world, NULL, 4, 1);
    Watch watch = {0};
    assert_ok(pk_agent_drive(world, agent, &(pk_vec3){5, 0, 5}));
    stage_run(world, &watch, 1);
    assert_at(world, agent, 4.6f, 6, 0.02);
    assert_ok(pk_agent_stop(world, agent));
    stage_run(world, &watch, 1);
    assert_at(world, agent, 4.6f, 6, 0.02);
    pk_world_destroy(world);
}

static const Block two_ways[] = {{5, 0, 1, 1}, {5, 3, 1, 5}, {0}};
static const char gate[] = "  doors: [{name: gate, from: [5.5, 1], to: [5.5, 3], open: true}]\n";

static void plans_again_when_a_door_cuts_its_path(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(11, 10, two_ways, gate));
    pk_agent_id agent = stage_spawn(world, NULL, 1, 2);
    Watch watch = {0};
    stage_order(world, agent, 9, 2);
    stage_run(world, &watch, 0.5);
    assert_near(stage_movement(world, agent).remaining, 6.5, 0.01);
    assert_ok(pk_door_set_open(world, 0, false));
    stage_step(world, &watch);
    assert_true(stage_movement(world, agent).remaining > 13);
    stage_settle(world, &watch, 6);
    assert_at(world, agent, 9, 2, 1e-4);
    pk_world_destroy(world);
}

static void waits_at_a_closed_door_and_goes_on_when_it_opens(void **state) {
    (void)state;
    static const Block one_way[] = {{5, 0, 1, 1}, {5, 3, 1, 7}, {0}};
    pk_world *world = stage_world(NULL, stage_room(11, 10, one_way, gate));
    pk_agent_id agent = stage_spawn(world, NULL, 1, 2);
    Watch watch = {0};
    assert_ok(pk_door_set_open(world, 0, false));
    stage_order(world, agent, 9, 2);
    stage_settle(world, &watch, 3);
    assert_int_equal(status_of(world, agent), PK_MOVE_FAILED);
    assert_at(world, agent, 5.1f, 2, 0.06);
    for (int again = 0; again < 10; again++) {
        stage_order(world, agent, 9, 2);
        stage_settle(world, &watch, 1);
    }
    assert_at(world, agent, 5.1f, 2, 0.06);
    assert_ok(pk_door_set_open(world, 0, true));
    stage_run(world, &watch, 2);
    assert_int_equal(status_of(world, agent), PK_MOVE_ARRIVED);
    assert_at(world, agent, 9, 2, 1e-4);
    pk_world_destroy(world);
}

static const char drop[] = "  connections: [{name: drop, from: [4, 5], to: [7, 5], one_way: true}]\n";

static void takes_a_connection_one_way_and_tells_the_host(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(11, 10, divider, drop));
    pk_agent_id agent = stage_spawn(world, NULL, 1, 1);
    Watch watch = {0};
    stage_order(world, agent, 10, 9);
    assert_near(stage_settle(world, &watch, 6), 13.0 / 3, 0.05);
    assert_at(world, agent, 10, 9, 1e-4);
    assert_int_equal(watch.connection_events, 1);
    assert_string_equal(watch.connection.name, "drop");
    assert_near(watch.connection.position.x, 7, 1e-4);
    stage_order(world, agent, 1, 1);
    stage_settle(world, &watch, 6);
    assert_int_equal(status_of(world, agent), PK_MOVE_FAILED);
    assert_int_equal(watch.connection_events, 1);
    pk_world_destroy(world);
}

static void takes_several_connections_in_a_row(void **state) {
    (void)state;
    static const Block walls[] = {{3, 0, 1, 4}, {7, 0, 1, 4}, {11, 0, 1, 4}, {0}};
    pk_world *world =
        stage_world(NULL, stage_room(15, 4, walls,
                                     "  connections: [{from: [2, 2], to: [5, 2]}, {from: [5, 2], to: [9, 2]},"
                                     " {from: [10, 2], to: [13, 2]}]\n"));
    pk_agent_id agent = stage_spawn(world, NULL, 2, 2);
    Watch watch = {0};
    stage_order(world, agent, 13, 2);
    assert_near(stage_settle(world, &watch, 6), 11.0 / 3, 0.15);
    assert_at(world, agent, 13, 2, 1e-4);
    assert_int_equal(watch.connection_events, 3);
    pk_world_destroy(world);
}

static void follows_a_moving_goal_with_few_searches(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(11, 10, spur, ""));
    pk_agent_id agent = stage_spawn(world, NULL, 1, 1);
    Watch watch = {0};
    uint32_t searches = 0;
    for (int step = 0; step <= 420; step++) {
        pk_stats stats;
        stage_order(world, agent, 7 + (float)step / 140, 1);
        stage_step(world, &watch);
        assert_ok(pk_world_get_stats(world, &stats, sizeof stats));
        searches += stats.path_searches;
    }
    assert_at(world, agent, 10, 1, 1e-3);
    assert_in_range(searches, 1, 4);
    pk_world_destroy(world);
}

static void an_agent_that_is_placed_elsewhere_plans_again(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(11, 10, spur, ""));
    pk_agent_id agent = stage_spawn(world, NULL, 8, 8);
    Watch watch = {0};
    stage_order(world, agent, 9, 1);
    stage_run(world, &watch, 0.5);
    test_place(world, agent, 1, 1);
    stage_settle(world, &watch, 8);
    assert_at(world, agent, 9, 1, 1e-4);
    pk_world_destroy(world);
}

static void refuses_bad_orders_by_cause(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "");
    pk_agent_id agent = stage_spawn(world, NULL, 0, 0);
    pk_move_def def;
    pk_move_def_init(&def, sizeof def);
    def.within = -1;
    assert_int_equal(pk_agent_move_to(world, agent, &(pk_vec3){1, 0, 1}, &def), PK_ERROR_ARGUMENT);
    assert_contains(pk_world_get_error(world), "within");
    assert_int_equal(pk_agent_move_to(world, agent, &(pk_vec3){NAN, 0, 1}, NULL), PK_ERROR_ARGUMENT);
    assert_contains(pk_world_get_error(world), "the goal");
    assert_int_equal(pk_agent_drive(world, agent, NULL), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_agent_face(world, agent, INFINITY), PK_ERROR_ARGUMENT);
    assert_int_equal(status_of(world, agent), PK_MOVE_IDLE);
    assert_ok(pk_agent_remove(world, agent));
    assert_int_equal(pk_agent_stop(world, agent), PK_ERROR_STALE_ID);
    assert_int_equal(pk_agent_stop(NULL, agent), PK_ERROR_ARGUMENT);
    assert_contains(test_problems(world, "types: {a: {turn_rate: -1}}"), "turn_rate");
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walks_straight_at_its_speed_and_faces_that_way),
        cmocka_unit_test(takes_the_shortest_way_at_any_step_rate),
        cmocka_unit_test(never_squeezes_between_cells_that_meet_at_a_corner),
        cmocka_unit_test(fails_at_the_end_of_a_partial_path),
        cmocka_unit_test(a_goal_beside_a_wall_is_reached_and_one_inside_it_is_not),
        cmocka_unit_test(follows_a_path_of_more_corners_than_it_keeps),
        cmocka_unit_test(speeds_up_and_stops_within_its_acceleration),
        cmocka_unit_test(a_heavy_agent_gets_round_corners),
        cmocka_unit_test(turns_at_its_rate_by_the_shorter_way),
        cmocka_unit_test(a_driven_agent_slides_along_walls),
        cmocka_unit_test(plans_again_when_a_door_cuts_its_path),
        cmocka_unit_test(waits_at_a_closed_door_and_goes_on_when_it_opens),
        cmocka_unit_test(takes_a_connection_one_way_and_tells_the_host),
        cmocka_unit_test(takes_several_connections_in_a_row),
        cmocka_unit_test(follows_a_moving_goal_with_few_searches),
        cmocka_unit_test(an_agent_that_is_placed_elsewhere_plans_again),
        cmocka_unit_test(refuses_bad_orders_by_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
