/* Avoidance: bodies that meet. */
#include "stage.h"

#define MOST_OVERLAP 0.16f

static void assert_all_arrived(const pk_world *world, const pk_agent_id *agents, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) assert_int_equal(stage_movement(world, agents[i]).status, PK_MOVE_ARRIVED);
}

static void assert_comes_to_rest(pk_world *world, Watch *watch) {
    stage_run(world, watch, 6);
    watch->walked = 0;
    stage_run(world, watch, 2);
    assert_near(watch->walked, 0, 0);
}

/* Two blocks of `each`, five deep, change places through a gap in a wall that is `length` thick. */
static void swap_sides(int gap, int length, uint32_t each, double rate, const char *types, double limit) {
    const Block walls[] = {{15, 0, length, 7}, {15, 7 + gap, length, 10 - gap}, {0}};
    pk_world *world = stage_world(NULL, stage_room(30 + length, 17, walls, types));
    pk_agent_id agents[100] = {0};
    pk_vec3 goals[100];
    Watch watch = {.dt = 1 / rate};
    for (uint32_t i = 0; i < 2 * each; i++) {
        uint32_t row = i / 2 / 5;
        float left = 3 + (float)(i / 2 % 5) * 1.2f, right = (float)(30 + length) - left;
        goals[i] = (pk_vec3){i % 2 ? left : right, 0, 3 + (float)row * 1.2f};
        agents[i] = stage_spawn(world, "walker", i % 2 ? right : left, goals[i].z);
        stage_order(world, agents[i], goals[i].x, goals[i].z);
    }
    stage_settle(world, &watch, limit);
    assert_comes_to_rest(world, &watch);
    assert_all_arrived(world, agents, 2 * each);
    for (uint32_t i = 0; i < 2 * each; i++) assert_at(world, agents[i], goals[i].x, goals[i].z, 0.03);
    assert_near(watch.overlap, 0, MOST_OVERLAP);
    pk_world_destroy(world);
}

static void two_groups_of_fifty_swap_sides_through_a_gap(void **state) {
    (void)state;
    swap_sides(3, 1, 50, 60, "types: {walker: {}}", 45);
    swap_sides(3, 1, 50, 10, "types: {walker: {}}", 50);
    swap_sides(3, 1, 50, 30, "types: {walker: {speed: 6}}", 45);
    swap_sides(3, 1, 50, 30, "types: {walker: {speed: 1.5}}", 70);
    swap_sides(3, 1, 50, 30, "types: {walker: {acceleration: 8, turn_rate: 360}}", 55);
}

static void groups_take_turns_at_a_door_for_one(void **state) {
    (void)state;
    swap_sides(1, 1, 10, 60, "types: {walker: {}}", 24);
    swap_sides(2, 1, 25, 30, "types: {walker: {}}", 36);
}

static void a_long_lane_carries_traffic_both_ways(void **state) {
    (void)state;
    swap_sides(2, 10, 20, 30, "types: {walker: {}}", 30);
    swap_sides(1, 10, 18, 30, "types: {walker: {}}", 38);
}

static void two_pass_head_on_in_a_corridor(void **state) {
    (void)state;
    const double rates[] = {10, 30, 60, 144};
    const float lines[] = {1, 0.4f, 0.7f, 1.6f};
    for (uint32_t i = 0; i < 16; i++) {
        pk_world *world = stage_world(NULL, stage_room(20, 2, NULL, ""));
        float z = lines[i / 4];
        pk_agent_id agents[] = {stage_spawn(world, NULL, 1, z), stage_spawn(world, NULL, 19, z)};
        Watch watch = {.dt = 1 / rates[i % 4]};
        stage_order(world, agents[0], 19, z);
        stage_order(world, agents[1], 1, z);
        assert_near(stage_settle(world, &watch, 12), 6, 0.4);
        assert_all_arrived(world, agents, 2);
        assert_near(watch.overlap, 0, MOST_OVERLAP);
        pk_world_destroy(world);
    }
}

static void two_files_pass_in_a_corridor(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(40, 2, NULL, ""));
    pk_agent_id agents[12];
    Watch watch = {0};
    for (uint32_t i = 0; i < 12; i++) {
        float x = i < 6 ? 1 + 1.5f * (float)i : 22.5f + 1.5f * (float)i;
        agents[i] = stage_spawn(world, NULL, x, 1);
        stage_order(world, agents[i], i < 6 ? x + 30.5f : x - 30.5f, 1);
    }
    stage_settle(world, &watch, 20);
    assert_all_arrived(world, agents, 12);
    assert_near(watch.overlap, 0, MOST_OVERLAP);
    pk_world_destroy(world);
}

static void a_ring_crosses_to_the_far_side(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "types: {small: {radius: 0.25}, large: {radius: 0.8, speed: 2}}");
    const char *const types[] = {NULL, "small", NULL, "large"};
    pk_agent_id agents[40];
    Watch watch = {0};
    for (uint32_t i = 0; i < 40; i++) {
        pk_vec3 way = pk_math_direction(9.0f * (float)i);
        agents[i] = stage_spawn(world, types[i % 4], 12 * way.x, 12 * way.z);
        stage_order(world, agents[i], -12 * way.x, -12 * way.z);
    }
    stage_settle(world, &watch, 30);
    assert_all_arrived(world, agents, 40);
    assert_comes_to_rest(world, &watch);
    assert_near(watch.overlap, 0, MOST_OVERLAP);
    pk_world_destroy(world);
}

static void a_crowd_with_one_goal_gathers_and_stands_still(void **state) {
    (void)state;
    static const Block spur[] = {{12, 0, 1, 12}, {0}};
    pk_world *world = stage_world(NULL, stage_room(25, 15, spur, ""));
    pk_agent_id agents[40];
    Watch watch = {0};
    for (uint32_t i = 0; i < 40; i++) {
        uint32_t row = i / 8;
        agents[i] = stage_spawn(world, NULL, 1 + (float)(i % 8), 1 + (float)row);
        stage_order(world, agents[i], 19, 5);
    }
    stage_settle(world, &watch, 30);
    assert_all_arrived(world, agents, 40);
    assert_comes_to_rest(world, &watch);
    for (uint32_t i = 0; i < 40; i++) assert_at(world, agents[i], 19, 5, 7);
    assert_near(watch.overlap, 0, MOST_OVERLAP);
    pk_world_destroy(world);
}

static void a_body_with_no_brain_and_no_order_is_never_moved(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "");
    pk_agent_id posts[3], walker = stage_spawn(world, NULL, 0, 0), player = stage_spawn(world, NULL, 5, 6);
    Watch watch = {0};
    for (int i = 0; i < 3; i++) posts[i] = stage_spawn(world, NULL, 5, (float)(i - 1));
    stage_order(world, walker, 10, 0);
    assert_ok(pk_agent_drive(world, player, &(pk_vec3){0, 0, -1}));
    stage_settle(world, &watch, 6);
    stage_run(world, &watch, 3);
    assert_at(world, walker, 10, 0, 1e-4);
    for (int i = 0; i < 3; i++) assert_at(world, posts[i], 5, (float)(i - 1), 0);
    assert_near(watch.overlap, 0, 0.02);
    pk_world_destroy(world);
}

static void stops_beside_a_body_on_its_goal_and_goes_on_when_that_leaves(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "");
    pk_agent_id post = stage_spawn(world, NULL, 5, 0), walker = stage_spawn(world, NULL, 0, 0);
    Watch watch = {0};
    stage_order(world, walker, 5, 0);
    stage_settle(world, &watch, 3);
    assert_all_arrived(world, &walker, 1);
    assert_at(world, walker, 4.2f, 0, 0.06);
    test_place(world, post, 20, 20);
    stage_run(world, &watch, 2);
    assert_at(world, walker, 5, 0, 1e-4);
    pk_world_destroy(world);
}

static void one_who_has_arrived_makes_way_and_goes_back(void **state) {
    (void)state;
    static const Block walls[] = {{5, 0, 1, 3}, {5, 4, 1, 3}, {0}};
    pk_world *world = stage_world(NULL, stage_room(11, 7, walls, ""));
    pk_agent_id porter = stage_spawn(world, NULL, 5.5f, 3.5f), walker = stage_spawn(world, NULL, 1, 3.5f);
    Watch watch = {0};
    stage_order(world, porter, 5.5f, 3.5f);
    stage_order(world, walker, 10, 3.5f);
    stage_settle(world, &watch, 8);
    assert_comes_to_rest(world, &watch);
    assert_at(world, walker, 10, 3.5f, 0.03);
    assert_at(world, porter, 5.5f, 3.5f, 0.03);
    pk_world_destroy(world);
}

#define LOAFERS "trees: {loaf: [wait: 1000]}\ntypes: {loafer: {tree: loaf}}\n"

/* The passage is one body wide. It runs along z = 1.5, and turns at x = 8.5 into the room. */
static void one_who_is_pushed_into_a_bend_steps_out(void **state) {
    (void)state;
    static const Block walls[] = {{0, 0, 12, 1}, {0, 2, 8, 4}, {9, 1, 3, 5}, {0}};
    for (int round = 0; round < 20; round++) {
        pk_world *world = stage_world(NULL, stage_room(12, 12, walls, LOAFERS));
        float x = 4 + 0.2f * (float)round;
        pk_agent_id blocker = stage_spawn(world, "loafer", x, 1.4f), walker = stage_spawn(world, NULL, 1, 1.6f);
        Watch watch = {0};
        if (round % 2) stage_order(world, blocker, x, 1.4f);
        stage_order(world, walker, 2, 10);
        stage_settle(world, &watch, 30);
        assert_comes_to_rest(world, &watch);
        assert_at(world, walker, 2, 10, 0.03);
        if (round % 2) assert_at(world, blocker, x, 1.4f, 0.03);
        assert_near(watch.overlap, 0, MOST_OVERLAP);
        pk_world_destroy(world);
    }
}

static void a_long_file_is_pushed_out_of_a_passage(void **state) {
    (void)state;
    static const Block walls[] = {{0, 0, 30, 5}, {0, 6, 30, 5}, {0}};
    pk_world *world = stage_world(NULL, stage_room(40, 11, walls, LOAFERS));
    pk_agent_id walker = stage_spawn(world, NULL, 1, 5.5f);
    Watch watch = {0};
    for (int i = 0; i < 20; i++) stage_spawn(world, "loafer", 3 + (float)i, 5.5f);
    stage_order(world, walker, 38, 1);
    stage_settle(world, &watch, 30);
    assert_at(world, walker, 38, 1, 0.03);
    pk_world_destroy(world);
}

static void one_who_is_blocked_for_good_is_reported_once(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(10, 1, NULL, ""));
    pk_agent_id post = stage_spawn(world, NULL, 5, 0.5f), walker = stage_spawn(world, NULL, 1, 0.5f);
    Watch watch = {0};
    stage_order(world, walker, 9, 0.5f);
    stage_run(world, &watch, 10);
    assert_int_equal(watch.stuck_events, 1);
    assert_true(stage_movement(world, walker).flags & PK_MOVEMENT_STUCK);
    assert_comes_to_rest(world, &watch);
    assert_ok(pk_agent_remove(world, post));
    stage_settle(world, &watch, 3);
    assert_at(world, walker, 9, 0.5f, 0.03);
    pk_world_destroy(world);
}

static void bodies_on_one_spot_part_when_they_walk(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "");
    pk_agent_id agents[20];
    Watch watch = {0};
    for (uint32_t i = 0; i < 20; i++) {
        agents[i] = stage_spawn(world, NULL, 0, 0);
        stage_order(world, agents[i], 20, (float)i - 10);
    }
    stage_run(world, &watch, 3);
    watch.overlap = 0;
    stage_settle(world, &watch, 20);
    assert_all_arrived(world, agents, 20);
    assert_near(watch.overlap, 0, MOST_OVERLAP);
    pk_world_destroy(world);
}

static void a_crowd_takes_a_connection_both_ways(void **state) {
    (void)state;
    static const Block divider[] = {{10, 0, 1, 12}, {0}};
    pk_world *world = stage_world(NULL, stage_room(21, 12, divider, "  connections: [{from: [9, 6], to: [12, 6]}]\n"));
    pk_agent_id agents[16];
    Watch watch = {0};
    for (uint32_t i = 0; i < 16; i++) {
        float z = 1 + 1.3f * (float)(i % 8);
        agents[i] = stage_spawn(world, NULL, i < 8 ? 2 : 19, z);
        stage_order(world, agents[i], i < 8 ? 18 : 3, z);
    }
    stage_settle(world, &watch, 40);
    assert_all_arrived(world, agents, 16);
    assert_int_equal(watch.connection_events, 16);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_groups_of_fifty_swap_sides_through_a_gap),
        cmocka_unit_test(groups_take_turns_at_a_door_for_one),
        cmocka_unit_test(a_long_lane_carries_traffic_both_ways),
        cmocka_unit_test(two_pass_head_on_in_a_corridor),
        cmocka_unit_test(two_files_pass_in_a_corridor),
        cmocka_unit_test(a_ring_crosses_to_the_far_side),
        cmocka_unit_test(a_crowd_with_one_goal_gathers_and_stands_still),
        cmocka_unit_test(a_body_with_no_brain_and_no_order_is_never_moved),
        cmocka_unit_test(stops_beside_a_body_on_its_goal_and_goes_on_when_that_leaves),
        cmocka_unit_test(one_who_has_arrived_makes_way_and_goes_back),
        cmocka_unit_test(one_who_is_pushed_into_a_bend_steps_out),
        cmocka_unit_test(a_long_file_is_pushed_out_of_a_passage),
        cmocka_unit_test(one_who_is_blocked_for_good_is_reported_once),
        cmocka_unit_test(bodies_on_one_spot_part_when_they_walk),
        cmocka_unit_test(a_crowd_takes_a_connection_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
