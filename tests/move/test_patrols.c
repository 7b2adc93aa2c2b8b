/* Patrols: where they join their route, and how they resume. Each holds whoever finds the paths and moves the body. */
#include "host.h"

static const Block spur[] = {{7, 0, 1, 8}, {0}};

/* The guard patrols unless `b.halt` is set. */
static pk_world *patrol_world(pk_world_def *def, Host *host, const char *route) {
    char cast[512];
    snprintf(cast, sizeof cast,
             "boards: {b: {keys: {halt: false}}}\n"
             "trees: {duty: {selector: [{when: b.halt, do: wait_forever}, {do: {patrol: %s}}]}}\n"
             "types: {guard: {tree: duty}}\n",
             route);
    return host_room(def, host, stage_room(30, 10, spur, ""), cast);
}

static void set_halt(pk_world *world, pk_agent_id guard, bool halt) {
    assert_world_ok(world, pk_agent_set_value(world, guard, "b.halt", &(pk_value){PK_TYPE_BOOL, .number = halt}));
}

static void assert_heads_for(Host *host, pk_world *world, pk_agent_id guard, float x, float z) {
    host_run(host, world, 0.4);
    pk_movement movement = stage_movement(world, guard);
    assert_int_equal(movement.status, PK_MOVE_WALKING);
    assert_near(stage_distance(movement.goal, (pk_vec3){x, 0, z}), 0, 0);
}

/* Interrupts the patrol, and leads the guard to a place before it resumes. */
static void lead_away(Host *host, pk_world *world, pk_agent_id guard, float x, float z) {
    set_halt(world, guard, true);
    host_run(host, world, 0.2);
    stage_order(world, guard, x, z);
    host_run_to(host, world, guard, x, z, pk_world_get_time(world) + 15);
    set_halt(world, guard, false);
}

static void joins_at_the_point_that_is_nearest_on_foot(void **state) {
    (void)state;
    for (int way = 0; way < HOST_WAYS; way++) {
        Host host = host_way(way);
        pk_world *world = patrol_world(NULL, &host, "[[8.5, 1], [20, 1], [1, 5], [9, 3]]");
        assert_heads_for(&host, world, host_spawn(&host, world, "guard", 6.5f, 1), 1, 5);
        host_close(&host, world);
    }
}

static void resumes_the_leg_that_it_was_on_even_round_a_wall(void **state) {
    (void)state;
    for (int way = 0; way < HOST_WAYS; way++) {
        Host host = host_way(way);
        pk_world *world = patrol_world(NULL, &host, "[[6, 1], [9, 1]]");
        pk_agent_id guard = host_spawn(&host, world, "guard", 6, 1);
        host_run(&host, world, 1.5);
        lead_away(&host, world, guard, 5, 5.5f);
        assert_heads_for(&host, world, guard, 9, 1);
        host_close(&host, world);
    }
}

static void resumes_in_its_direction_on_a_route_that_goes_out_and_back(void **state) {
    (void)state;
    for (int way = 0; way < HOST_WAYS; way++) {
        Host host = host_way(way);
        pk_world *world = patrol_world(NULL, &host, "[[10, 5], [16, 5], [22, 5], [28, 5], [22, 5], [16, 5]]");
        pk_agent_id guard = host_spawn(&host, world, "guard", 10, 5);
        host_run_to(&host, world, guard, 25, 5, 7);
        lead_away(&host, world, guard, 18, 5.5f);
        assert_heads_for(&host, world, guard, 22, 5);
        host_run_to(&host, world, guard, 28, 5, pk_world_get_time(world) + 4);
        host_run_to(&host, world, guard, 13, 5, pk_world_get_time(world) + 6);
        lead_away(&host, world, guard, 20.5f, 5.5f);
        assert_heads_for(&host, world, guard, 16, 5);
        host_run_to(&host, world, guard, 10, 5, pk_world_get_time(world) + 4);
        host_close(&host, world);
    }
}

static void one_that_was_led_far_away_joins_at_the_nearest_point(void **state) {
    (void)state;
    Host host = {0};
    pk_world *world = patrol_world(NULL, &host, "[[10, 1], [16, 1], [28, 1], [28, 4]]");
    pk_agent_id guard = host_spawn(&host, world, "guard", 10, 1);
    host_run(&host, world, 1);
    lead_away(&host, world, guard, 29, 9);
    assert_heads_for(&host, world, guard, 28, 4);
    host_close(&host, world);
}

static void two_guards_share_one_line_in_both_directions(void **state) {
    (void)state;
    Host host = {0};
    pk_world *world = patrol_world(NULL, &host, "[[10, 5], [22, 5]]");
    pk_agent_id one = host_spawn(&host, world, "guard", 10, 5);
    host_spawn(&host, world, "guard", 22, 5);
    for (int leg = 1; leg <= 8; leg++) host_run_to(&host, world, one, leg % 2 ? 22 : 10, 5, 4.3 * leg);
    host_close(&host, world);
}

static void joining_keeps_to_the_path_budget(void **state) {
    (void)state;
    Host host = {0};
    pk_world *world = patrol_world(NULL, &host, "[[8.5, 1], [8.5, 2], [8.5, 3], [8.5, 4], [9, 7]]");
    pk_agent_id guards[30];
    for (int i = 0; i < 30; i++)
        guards[i] = host_spawn(&host, world, "guard", 1 + (float)(i % 6), 1 + 0.15f * (float)i);
    assert_ok(pk_world_set_path_budget(world, 500));
    uint32_t searches = 0;
    for (int step = 0; step < 60; step++) {
        pk_stats stats;
        host_run(&host, world, TEST_DT);
        assert_ok(pk_world_get_stats(world, &stats, sizeof stats));
        assert_in_range(stats.path_searches, 0, 20);
        searches += stats.path_searches;
    }
    assert_true(searches > 100);
    for (int i = 0; i < 30; i++) assert_near(stage_movement(world, guards[i]).goal.z, 7, 0);
    host_close(&host, world);
}

static pk_world *make_interrupted(pk_world_def *def, void *host) {
    pk_world *world = patrol_world(def, host, "[[8.5, 1], [20, 1], [1, 5], [9, 3]]");
    host_spawn(host, world, "guard", 6.5f, 1);
    return world;
}

static void interrupt_now_and_then(pk_world *world, void *host) {
    pk_agent_info guard;
    assert_ok(pk_world_get_agents(world, &guard, 1, sizeof guard, NULL));
    set_halt(world, guard.id, pk_world_get_step_count(world) % 70 > 60);
    host_turn(world, host);
}

static void saves_in_the_middle_of_joining_change_nothing(void **state) {
    (void)state;
    for (int way = 0; way < HOST_WAYS; way += 4) {
        Host host = host_way(way);
        test_repeats(&(TestScene){make_interrupted, interrupt_now_and_then, &host, 400});
        pk_world_destroy(host.engine);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joins_at_the_point_that_is_nearest_on_foot),
        cmocka_unit_test(resumes_the_leg_that_it_was_on_even_round_a_wall),
        cmocka_unit_test(resumes_in_its_direction_on_a_route_that_goes_out_and_back),
        cmocka_unit_test(one_that_was_led_far_away_joins_at_the_nearest_point),
        cmocka_unit_test(two_guards_share_one_line_in_both_directions),
        cmocka_unit_test(joining_keeps_to_the_path_budget),
        cmocka_unit_test(saves_in_the_middle_of_joining_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
