/* Each part of movement, taken over by the host. */
#include "host.h"

static const Block spur[] = {{7, 0, 1, 7}, {0}};
static const char cast[] = "sensors: {eyes: {sense: vision, cones: [{fov: 360, range: 30, awareness: high}]}}\n"
                           "types: {guard: {sensors: [eyes]}}\n";

static pk_world *host_world(pk_world_def *def, Host *host) {
    return host_room(def, host, stage_room(15, 10, spur, ""), cast);
}

typedef struct Outcome {
    double seen_at, arrived_at;
    float off_the_floor;
} Outcome;

/* A guard walks round the wall, where it sees somebody, and meets that one head-on. */
static pk_world *make_meeting(pk_world_def *def, void *host) {
    pk_world *world = host_world(def, host);
    stage_order(world, host_spawn(host, world, "guard", 2, 1), 13, 1);
    stage_order(world, host_spawn(host, world, NULL, 13, 1), 2, 1);
    return world;
}

static Outcome play_meeting(Host *host) {
    pk_world *world = make_meeting(NULL, host);
    Outcome outcome = {0};
    while (outcome.arrived_at == 0) {
        host_run(host, world, TEST_DT);
        assert_true(pk_world_get_time(world) < 12);
        for (pk_event event; pk_world_poll_events(world, &event, 1, sizeof event);) {
            if (event.kind == PK_EVENT_AWARENESS && outcome.seen_at == 0) outcome.seen_at = event.time;
            assert_int_not_equal(event.kind, PK_EVENT_STUCK);
        }
        pk_movement movements[2];
        uint32_t count, arrived = 0;
        assert_ok(pk_world_get_movements(world, movements, 2, sizeof *movements, &count));
        for (uint32_t i = 0; i < count; i++) {
            pk_vec3 at = test_pose(world, movements[i].agent).position, floor;
            assert_ok(pk_navmesh_nearest(host->engine, &at, NULL, &floor));
            outcome.off_the_floor = fmaxf(outcome.off_the_floor, stage_distance(at, floor));
            arrived += movements[i].status == PK_MOVE_ARRIVED && stage_distance(at, movements[i].goal) < 0.3f;
        }
        if (arrived == 2) outcome.arrived_at = pk_world_get_time(world);
    }
    host_close(host, world);
    return outcome;
}

static void each_part_is_the_hosts_or_ours_whatever_the_others_are(void **state) {
    (void)state;
    Outcome ours = play_meeting(&(Host){0});
    assert_true(ours.seen_at > 1 && ours.seen_at < 3);
    for (uint32_t mix = 1; mix < 3 * 3 * 3 * 3; mix++) {
        Host host = {mix % 3, mix / 3 % 3, mix / 9 % 3, mix / 27 > 0, mix / 27 == 2 ? 0.8f : 0};
        Outcome theirs = play_meeting(&host);
        assert_near(theirs.seen_at, ours.seen_at, 0.35);
        assert_near(theirs.arrived_at, ours.arrived_at, 1);
        assert_near(theirs.off_the_floor, 0, host.nearest == PK_ANSWERER_TICKET ? 0.2 : 0.01);
        assert_int_equal(host.asked[PK_QUERY_RAY] > 0, host.rays != PK_ANSWERER_LEVEL);
        assert_int_equal(host.asked[PK_QUERY_PATH] > 0, host.paths != PK_ANSWERER_LEVEL);
        if (host.paths && !host.moves) assert_int_equal(host.asked[PK_QUERY_NEAREST] > 0, host.nearest != 0);
    }
}

static void a_hosts_path_is_followed_round_its_corners_not_across_them(void **state) {
    (void)state;
    Host host = {.paths = PK_ANSWERER_CALLBACK, .moves = true};
    pk_world *world = host_world(NULL, &host);
    pk_agent_id agent = host_spawn(&host, world, NULL, 6.6f, 1);
    stage_order(world, agent, 8.4f, 1);
    host_run(&host, world, (2 * 6.4 + 1.8) / 3 + 0.1);
    assert_at(world, agent, 8.4f, 1, 0.05);
    host_close(&host, world);
}

static void open_tickets_survive_saves(void **state) {
    (void)state;
    for (uint32_t mix = 0; mix < 4; mix++) {
        pk_answerer answerer = mix % 2 ? PK_ANSWERER_TICKET : PK_ANSWERER_CALLBACK;
        Host host = {answerer, answerer, answerer, mix / 2};
        test_repeats(&(TestScene){make_meeting, host_turn, &host, 400});
        pk_world_destroy(host.engine);
    }
}

static void a_late_path_for_an_old_order_is_not_followed(void **state) {
    (void)state;
    Host host = {.paths = PK_ANSWERER_TICKET};
    pk_world *world = host_world(NULL, &host);
    pk_agent_id agent = host_spawn(&host, world, NULL, 2, 1);
    stage_order(world, agent, 13, 1);
    test_run_until(world, 0.5);
    assert_int_equal(stage_movement(world, agent).status, PK_MOVE_PLANNING);
    assert_ok(pk_agent_stop(world, agent));
    host_run(&host, world, 0.5);
    assert_int_equal(host.asked[PK_QUERY_PATH], 1);
    assert_at(world, agent, 2, 1, 0);

    stage_order(world, agent, 13, 1);
    test_run_until(world, 1.5);
    stage_order(world, agent, 1, 9);
    host_run(&host, world, 3.2);
    assert_at(world, agent, 1, 9, 1e-4);
    host_close(&host, world);
}

static void a_follower_keeps_pace_and_a_new_goal_keeps_the_velocity(void **state) {
    (void)state;
    for (int way = 0; way < HOST_WAYS; way++) {
        Host host = host_way(way);
        pk_world *world = host_room(NULL, &host, stage_room(30, 10, spur, ""), "types: {slow: {speed: 2}}");
        pk_agent_id follower = host_spawn(&host, world, NULL, 9, 2), friend = host_spawn(&host, world, "slow", 12, 2);
        pk_move_def def;
        pk_move_def_init(&def, sizeof def);
        def.within = 1;
        stage_order(world, friend, 29, 2);
        for (int step = 0; step < 420; step++) {
            pk_vec3 goal = step < 360 ? test_pose(world, friend).position : (pk_vec3){1, 0, 1};
            assert_ok(pk_agent_move_to(world, follower, &goal, &def));
            host_run(&host, world, TEST_DT);
            float speed = stage_distance(stage_movement(world, follower).velocity, (pk_vec3){0});
            if (step > 180 && step < 360) assert_near(speed, 2, 0.4);
            if (step >= 360) assert_true(speed > 0.5f);
        }
        host_close(&host, world);
    }
}

static void within_runs_along_the_hosts_path(void **state) {
    (void)state;
    for (int way = 0; way < HOST_WAYS; way++) {
        Host host = host_way(way);
        pk_world *world = host_world(NULL, &host);
        pk_agent_id agent = host_spawn(&host, world, NULL, 6.6f, 1);
        pk_move_def def;
        pk_move_def_init(&def, sizeof def);
        def.within = 10;
        assert_ok(pk_agent_move_to(world, agent, &(pk_vec3){8.4f, 0, 1}, &def));
        host_run(&host, world, 3);
        assert_int_equal(stage_movement(world, agent).status, PK_MOVE_ARRIVED);
        assert_at(world, agent, 6.6f, 1 + 2 * 6.4f + 1.8f - 10, 0.15);
        host_close(&host, world);
    }
}

static void a_path_that_the_host_cannot_give_yet_is_asked_for_again(void **state) {
    (void)state;
    Host host = {.paths = PK_ANSWERER_CALLBACK, .ignorant = true};
    pk_world *world = host_world(NULL, &host);
    pk_agent_id agent = host_spawn(&host, world, NULL, 2, 1);
    stage_order(world, agent, 13, 1);
    host_run(&host, world, 0.5);
    assert_int_equal(stage_movement(world, agent).status, PK_MOVE_PLANNING);
    assert_in_range(host.asked[PK_QUERY_PATH], 2, 30);
    host.ignorant = false;
    host_run(&host, world, 6.5);
    assert_at(world, agent, 13, 1, 1e-4);
    host_close(&host, world);
}

static void a_body_that_the_host_does_not_move_stays_and_is_reported(void **state) {
    (void)state;
    Host host = {.moves = true};
    pk_world *world = host_world(NULL, &host);
    pk_agent_id agent = host_spawn(&host, world, NULL, 2, 1);
    Watch watch = {0};
    stage_order(world, agent, 2, 9);
    stage_run(world, &watch, 4);
    assert_at(world, agent, 2, 1, 0);
    assert_near(stage_movement(world, agent).velocity.z, 3, 1e-4);
    assert_int_equal(watch.stuck_events, 1);
    host_close(&host, world);
}

static void a_host_that_moves_the_body_carries_it_over_a_connection(void **state) {
    (void)state;
    static const Block divider[] = {{7, 0, 1, 10}, {0}};
    pk_world *world = stage_world(NULL, stage_room(15, 10, divider, "  connections: [{from: [6, 5], to: [9, 5]}]\n"));
    pk_agent_id agent = host_spawn(&(Host){.moves = true}, world, NULL, 2, 1);
    Watch watch = {0};
    stage_order(world, agent, 13, 1);
    while (stage_movement(world, agent).status != PK_MOVE_ARRIVED && pk_world_get_time(world) < 6) {
        stage_step(world, &watch);
        pk_movement movement = stage_movement(world, agent);
        pk_vec3 at = test_pose(world, agent).position;
        if (movement.flags & PK_MOVEMENT_CONNECTION)
            test_place(world, agent, movement.corner.x, movement.corner.z);
        else
            test_place(world, agent, at.x + movement.velocity.x / 60, at.z + movement.velocity.z / 60);
    }
    assert_at(world, agent, 13, 1, 0.05);
    assert_int_equal(watch.connection_events, 1);
    assert_near(pk_world_get_time(world), 2 * hypot(4, 4) / 3, 0.2);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_is_the_hosts_or_ours_whatever_the_others_are),
        cmocka_unit_test(a_hosts_path_is_followed_round_its_corners_not_across_them),
        cmocka_unit_test(open_tickets_survive_saves),
        cmocka_unit_test(a_late_path_for_an_old_order_is_not_followed),
        cmocka_unit_test(a_follower_keeps_pace_and_a_new_goal_keeps_the_velocity),
        cmocka_unit_test(within_runs_along_the_hosts_path),
        cmocka_unit_test(a_path_that_the_host_cannot_give_yet_is_asked_for_again),
        cmocka_unit_test(a_body_that_the_host_does_not_move_stays_and_is_reported),
        cmocka_unit_test(a_host_that_moves_the_body_carries_it_over_a_connection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
