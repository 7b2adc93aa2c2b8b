/* The nodes and inputs of movement. */
#include "stage.h"

/* A wall with a way round it at the bottom, and a closet at the right with no way in. */
static const Block walls[] = {{5, 0, 1, 7}, {11, 0, 1, 10}, {0}};

static pk_world *world_with_tree(pk_world_def *def, const char *tree, const char *keys) {
    char more[1024];
    snprintf(more, sizeof more,
             "boards: {plan: {scope: agent, keys: {goal: [0, 0, 0], found: 0}}}\n"
             "trees: {brain: [{fallback: [[%s, {log: success}], {log: failure}]}, wait_forever]}\n"
             "types: {npc: {tree: brain%s}}\n",
             tree, keys);
    return stage_world(def, stage_room(14, 10, walls, more));
}

/* Steps until the tree ends, and tells how. */
static const char *run_tree(pk_world *world, double limit) {
    while (pk_world_get_time(world) < limit) {
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        for (pk_event event; pk_world_poll_events(world, &event, 1, sizeof event);)
            if (event.kind == PK_EVENT_LOG) return event.text;
    }
    return "running";
}

static void set_goal(pk_world *world, pk_agent_id agent, float x, float z) {
    assert_world_ok(world, pk_agent_set_value(world, agent, "plan.goal", &(pk_value){PK_TYPE_POSITION, {x, 0, z}}));
}

static void move_to_succeeds_within_its_distance(void **state) {
    (void)state;
    pk_world *world = world_with_tree(NULL, "{move_to: [9, 1], within: 2, speed: 6}", "");
    pk_agent_id agent = stage_spawn(world, "npc", 1, 1);
    assert_string_equal(run_tree(world, 3), "success");
    assert_near(stage_distance(test_pose(world, agent).position, (pk_vec3){9, 0, 1}), 1.95, 0.051);
    pk_world_destroy(world);
}

static void move_to_fails_at_the_end_of_a_partial_path(void **state) {
    (void)state;
    pk_world *world = world_with_tree(NULL, "{move_to: [13, 5]}", "");
    pk_agent_id agent = stage_spawn(world, "npc", 7, 5);
    assert_string_equal(run_tree(world, 3), "failure");
    assert_at(world, agent, 10.6f, 5, 0.02);
    pk_world_destroy(world);
}

static void move_to_allows_for_a_body_on_its_goal(void **state) {
    (void)state;
    pk_world *world = world_with_tree(NULL, "{move_to: [2, 8]}", "");
    pk_agent_id agent = stage_spawn(world, "npc", 2, 1);
    stage_spawn(world, NULL, 2, 8);
    assert_string_equal(run_tree(world, 3), "success");
    assert_at(world, agent, 2, 7.125f, 0.04);
    test_run_until(world, 4);
    assert_at(world, agent, 2, 7.125f, 0.04);
    pk_world_destroy(world);
}

static void move_to_follows_its_position(void **state) {
    (void)state;
    pk_world *world = world_with_tree(NULL, "{move_to: plan.goal}", "");
    pk_agent_id agent = stage_spawn(world, "npc", 2, 1);
    set_goal(world, agent, 2, 9);
    assert_string_equal(run_tree(world, 1), "running");
    set_goal(world, agent, 9, 1);
    assert_string_equal(run_tree(world, 7), "success");
    assert_at(world, agent, 9, 1, 0.101);
    pk_world_destroy(world);
}

static void an_aborted_move_to_stops_the_body(void **state) {
    (void)state;
    pk_world *world = world_with_tree(NULL, "{timeout: 1, do: {move_to: [2, 9]}}", "");
    pk_agent_id agent = stage_spawn(world, "npc", 2, 1);
    assert_string_equal(run_tree(world, 2), "failure");
    test_run_until(world, 3);
    assert_at(world, agent, 2, 4, 1e-3);
    assert_int_equal(stage_movement(world, agent).status, PK_MOVE_IDLE);
    pk_world_destroy(world);
}

static void face_is_instant_unless_there_is_a_turn_rate(void **state) {
    (void)state;
    const char *const nodes[] = {"{face: 90}", "{face: [4, 1]}", "{face: 45 + 45}", "{face: plan.goal}"};
    for (uint32_t i = 0; i < 2 * PK_COUNT(nodes); i++) {
        pk_world *world = world_with_tree(NULL, nodes[i / 2], i % 2 ? ", turn_rate: 90" : "");
        pk_agent_id agent = stage_spawn(world, "npc", 2, 1);
        set_goal(world, agent, 9, 1);
        assert_string_equal(run_tree(world, 2), "success");
        assert_near(pk_world_get_time(world), i % 2 + TEST_DT, i % 2 ? 1.1 * TEST_DT : 1e-9);
        assert_near(test_pose(world, agent).facing, 90, 1e-3);
        pk_world_destroy(world);
    }
}

static void patrol_goes_round_from_the_nearest_point_and_skips_what_it_cannot_reach(void **state) {
    (void)state;
    static const pk_vec3 visits[] = {{9, 0, 8}, {10.6f, 0, 5}, {9, 0, 1}, {7, 0, 1}, {9, 0, 8}, {10.6f, 0, 5}};
    pk_world *world = world_with_tree(NULL, "{patrol: [[9, 1], [7, 1], [9, 8], [13, 5]]}", "");
    pk_agent_id agent = stage_spawn(world, "npc", 8, 9);
    uint32_t next = 0;
    while (next < PK_COUNT(visits) && pk_world_get_time(world) < 9) {
        assert_string_equal(run_tree(world, pk_world_get_time(world) + TEST_DT / 2), "running");
        next += stage_distance(test_pose(world, agent).position, visits[next]) < 0.11f;
    }
    assert_int_equal(next, PK_COUNT(visits));
    pk_world_destroy(world);
}

static void patrol_pauses_and_fails_if_it_can_reach_nothing(void **state) {
    (void)state;
    pk_world *world = world_with_tree(NULL, "{patrol: [[2, 1], [2, 7]], pause: 1}", "");
    pk_agent_id agent = stage_spawn(world, "npc", 2, 1);
    test_run_until(world, 2);
    assert_at(world, agent, 2, 4, 0.06);
    test_run_until(world, 3.9);
    assert_at(world, agent, 2, 7, 0.101);
    pk_world_destroy(world);

    world = world_with_tree(NULL, "{patrol: [[13, 1], [13, 7]]}", "");
    stage_spawn(world, "npc", 9, 1);
    assert_string_equal(run_tree(world, 6), "failure");
    pk_world_destroy(world);
}

static void an_idle_agent_with_a_brain_makes_way(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(11, 7, (const Block[]){{5, 0, 1, 3}, {5, 4, 1, 3}, {0}},
                                                   "trees: {idle: wait_forever}\ntypes: {npc: {tree: idle}}\n"));
    pk_agent_id walker = stage_spawn(world, NULL, 1, 3.5f);
    Watch watch = {0};
    stage_spawn(world, "npc", 5.5f, 3.5f);
    stage_order(world, walker, 10, 3.5f);
    stage_settle(world, &watch, 6);
    assert_int_equal(watch.stuck_events, 0);
    pk_world_destroy(world);
}

static void a_crowd_of_trees_with_one_goal_all_get_there(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "trees: {go: [{move_to: [20, 4]}, wait_forever]}\ntypes: {npc: {tree: go}}\n");
    Watch watch = {0};
    for (int row = 0; row < 8; row++)
        for (int column = 0; column < 8; column++) stage_spawn(world, "npc", (float)column, (float)row);
    stage_run(world, &watch, 1);
    stage_settle(world, &watch, 14);
    stage_run(world, &watch, 1);
    watch.walked = 0;
    stage_run(world, &watch, 1);
    assert_near(watch.walked, 0, 0);
    pk_world_destroy(world);
}

static void inputs_tell_of_paths(void **state) {
    (void)state;
    pk_world *world = world_with_tree(NULL,
                                      "{check: 'reachable([9, 1]) and not reachable([13, 1]) and not stuck'},"
                                      "{check: 'not exists(path_length([13, 1])) and path_left == 0'},"
                                      "{set: {plan.found: 'path_length([9, 1])'}}",
                                      "");
    pk_agent_id agent = stage_spawn(world, "npc", 2, 1);
    double length;
    assert_string_equal(run_tree(world, 1), "success");
    assert_ok(pk_agent_get_number(world, agent, "plan.found", &length));
    assert_near(length, 2 * hypot(2.6, 6.4) + 1.8, 0.3);
    pk_world_destroy(world);
}

static pk_world *make_rounds(pk_world_def *def, void *user) {
    (void)user;
    pk_world *world = world_with_tree(def, "{face: 170}, {move_to: [3, 8]}, {patrol: [[2, 2], [9, 2]], pause: 0.3}",
                                      ", turn_rate: 400, acceleration: 20, speed: 6");
    for (int i = 0; i < 6; i++) stage_spawn(world, "npc", 1, 1 + (float)i);
    return world;
}

static void saves_and_shuffled_jobs_change_nothing(void **state) {
    (void)state;
    test_repeats(&(TestScene){make_rounds, NULL, NULL, 500});
}

static void crouch_and_stand_change_the_posture(void **state) {
    (void)state;
    const char *const nodes[] = {"crouch", "[crouch, stand]"};
    for (uint32_t i = 0; i < PK_COUNT(nodes); i++) {
        pk_world *world = world_with_tree(NULL, nodes[i], "");
        pk_agent_id agent = stage_spawn(world, "npc", 2, 1);
        assert_string_equal(run_tree(world, 1), "success");
        pk_agent_info info;
        assert_ok(pk_agent_get_info(world, agent, &info, sizeof info));
        assert_int_equal(info.crouched, i == 0);
        pk_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(move_to_succeeds_within_its_distance),
        cmocka_unit_test(move_to_fails_at_the_end_of_a_partial_path),
        cmocka_unit_test(move_to_allows_for_a_body_on_its_goal),
        cmocka_unit_test(move_to_follows_its_position),
        cmocka_unit_test(an_aborted_move_to_stops_the_body),
        cmocka_unit_test(face_is_instant_unless_there_is_a_turn_rate),
        cmocka_unit_test(patrol_goes_round_from_the_nearest_point_and_skips_what_it_cannot_reach),
        cmocka_unit_test(patrol_pauses_and_fails_if_it_can_reach_nothing),
        cmocka_unit_test(an_idle_agent_with_a_brain_makes_way),
        cmocka_unit_test(a_crowd_of_trees_with_one_goal_all_get_there),
        cmocka_unit_test(inputs_tell_of_paths),
        cmocka_unit_test(saves_and_shuffled_jobs_change_nothing),
        cmocka_unit_test(crouch_and_stand_change_the_posture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
