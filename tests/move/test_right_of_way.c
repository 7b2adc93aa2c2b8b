/* Right of way: priorities, dead ends, passages, and bodies that will not move. */
#include "host.h"
#include "move/steering.h"

#define LOAFERS "trees: {loaf: [wait: 1000]}\ntypes: {loafer: {tree: loaf}}\n"

static WayState way_of(const pk_world *world, pk_agent_id agent) {
    return (WayState)world->movers->all.at[pki_agent_index(world, agent)].way.state;
}

static void class_decides_before_distance_however_long_the_walk(void **state) {
    (void)state;
    for (int rank = WAY_CLASS_IDLE; rank < WAY_CLASS_DRIVEN; rank++) {
        uint8_t way_class = (uint8_t)rank;
        WayPriority low = {0, way_class}, high = {3 * PK_MAX_COORDINATE, (uint8_t)(way_class + 1), 7};
        assert_true(pki_priority_beats(high, low));
        assert_false(pki_priority_beats(low, high));
        assert_true(pki_priority_beats(low, (WayPriority){0.001f, way_class}));
        assert_false(pki_priority_beats(low, low));
    }
}

/* A room, with a dead end one body wide that runs along z = 2.5 and turns down at x = 14.5. */
static const Block dead_end[] = {{6, 0, 14, 2}, {6, 3, 8, 3}, {15, 2, 5, 4}, {0}};

static void two_who_meet_in_a_dead_end_change_places(void **state) {
    (void)state;
    for (int round = 0; round < 4 * HOST_WAYS; round++) {
        Host host = host_way(round % HOST_WAYS);
        pk_world *world = host_room(NULL, &host, stage_room(20, 6, dead_end, ""), "");
        pk_agent_id inner = host_spawn(&host, world, NULL, 14.5f, 3 + 0.12f * (float)round);
        pk_agent_id outer = host_spawn(&host, world, NULL, 7 + 0.3f * (float)round, 2.5f);
        stage_order(world, inner, 1, 1);
        stage_order(world, outer, 14.5f, 5.5f);
        host_run_to(&host, world, inner, 1, 1, 40);
        host_run_to(&host, world, outer, 14.5f, 5.5f, 45);
        host_close(&host, world);
    }
}

static void an_idle_agent_comes_out_of_a_dead_end_to_let_another_in(void **state) {
    (void)state;
    for (int round = 0; round < 8; round++) {
        Host host = host_way(round % 2);
        pk_world *world = host_room(NULL, &host, stage_room(20, 6, dead_end, ""), LOAFERS);
        pk_agent_id idle = host_spawn(&host, world, "loafer", 8 + 0.7f * (float)round, 2.5f);
        pk_agent_id walker = host_spawn(&host, world, NULL, 2, 2.5f);
        stage_order(world, walker, 14.5f, 5.5f);
        host_run_to(&host, world, walker, 14.5f, 5.5f, 40);
        assert_true(test_pose(world, idle).position.x < 6);
        host_close(&host, world);
    }
}

static void two_who_cannot_change_places_come_to_rest_and_say_so(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(20, 1, NULL, ""));
    pk_agent_id trapped = stage_spawn(world, NULL, 16, 0.5f), walker = stage_spawn(world, NULL, 1, 0.5f);
    Watch watch = {0};
    stage_order(world, trapped, 16, 0.5f);
    stage_order(world, walker, 19.2f, 0.5f);
    stage_run(world, &watch, 28);
    watch.walked = 0;
    stage_run(world, &watch, 15);
    assert_near(watch.walked, 0, 0.05);
    assert_at(world, trapped, 16, 0.5f, 0.05);
    assert_at(world, walker, 15, 0.5f, 0.25);
    assert_true(stage_movement(world, walker).flags & PK_MOVEMENT_STUCK);
    assert_ok(pk_agent_remove(world, trapped));
    stage_settle(world, &watch, 2);
    assert_at(world, walker, 19.2f, 0.5f, 0.03);
    pk_world_destroy(world);
}

/* A stream that never ends comes through a door for one. */
static void nobody_queues_for_ever(void **state) {
    (void)state;
    static const Block walls[] = {{15, 0, 3, 5}, {15, 6, 3, 5}, {0}};
    pk_world *world = stage_world(NULL, stage_room(33, 11, walls, ""));
    pk_agent_id stream[24], lone = stage_spawn(world, NULL, 32, 1);
    Watch watch = {.dt = 1.0 / 30};
    for (int i = 0; i < 24; i++) {
        stream[i] = stage_spawn(world, NULL, 14 - 0.5f * (float)i, 5 + (float)(i % 2));
        stage_order(world, stream[i], 27, 5.5f);
    }
    stage_order(world, lone, 1, 1);
    bool queued = false;
    while (stage_movement(world, lone).status != PK_MOVE_ARRIVED) {
        stage_step(world, &watch);
        assert_true(pk_world_get_time(world) < 45);
        queued |= way_of(world, lone) == WAY_QUEUEING;
        for (int i = 0; i < 24; i++)
            if (test_pose(world, stream[i]).position.x > 25) test_place(world, stream[i], 3, 4 + (float)(i % 4));
    }
    assert_true(queued);
    pk_world_destroy(world);
}

/* A wall with doorways at z = 1.5, 5.5 and 14.5. */
static const Block doorways[] = {{8, 0, 1, 1}, {8, 2, 1, 3}, {8, 6, 1, 8}, {8, 15, 1, 1}, {0}};

static pk_world *make_blockade(pk_world_def *def, void *host) {
    pk_world *world = host_room(def, host, stage_room(17, 16, doorways, ""), "");
    stage_order(world, host_spawn(host, world, NULL, 2, 1.5f), 15, 1.5f);
    host_spawn(host, world, NULL, 8.5f, 1.5f);
    host_spawn(host, world, NULL, 8.5f, 5.5f);
    return world;
}

static pk_agent_id agent_at(const pk_world *world, uint32_t index) {
    return pki_agent_id(world, index);
}

static void plans_round_one_blocked_doorway_after_another(void **state) {
    (void)state;
    for (int way = 0; way < HOST_WAYS; way++) {
        Host host = host_way(way);
        pk_world *world = make_blockade(NULL, &host);
        host_run_to(&host, world, agent_at(world, 0), 15, 1.5f, way < 2 ? 18 : 35);
        assert_at(world, agent_at(world, 1), 8.5f, 1.5f, 0);
        assert_at(world, agent_at(world, 2), 8.5f, 5.5f, 0);
        host_close(&host, world);
    }
}

static void with_no_way_round_it_waits_reports_once_and_goes_on(void **state) {
    (void)state;
    for (int way = 0; way < HOST_WAYS; way++) {
        Host host = host_way(way);
        pk_world *world =
            host_room(NULL, &host, stage_room(17, 5, (const Block[]){{8, 0, 1, 2}, {8, 3, 1, 2}, {0}}, ""), "");
        pk_agent_id walker = host_spawn(&host, world, NULL, 2, 2.5f), post = host_spawn(&host, world, NULL, 8.5f, 2.5f);
        stage_order(world, walker, 15, 2.5f);
        host_run(&host, world, 14.5);
        uint32_t reports = 0;
        for (pk_event event; pk_world_poll_events(world, &event, 1, sizeof event);)
            reports += event.kind == PK_EVENT_STUCK;
        assert_int_equal(reports, 1);
        assert_int_equal(stage_movement(world, walker).status, PK_MOVE_WALKING);
        assert_at(world, walker, 7.7f, 2.5f, 0.9);
        test_place(world, post, 1, 1);
        host_run_to(&host, world, walker, 15, 2.5f, way < 2 ? 17.7 : 19);
        host_close(&host, world);
    }
}

static void a_file_behind_a_blocked_agent_goes_round_too(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, stage_room(17, 16, doorways, ""));
    pk_agent_id agents[6];
    Watch watch = {0};
    stage_spawn(world, NULL, 8.5f, 1.5f);
    for (int i = 0; i < 6; i++) {
        agents[i] = stage_spawn(world, NULL, 1 + (float)i, 1.5f);
        stage_order(world, agents[i], 10.5f + (float)i, 1);
    }
    stage_settle(world, &watch, 20);
    stage_run(world, &watch, 3);
    for (int i = 0; i < 6; i++) assert_at(world, agents[i], 10.5f + (float)i, 1, 0.03);
    pk_world_destroy(world);
}

static pk_world *make_two_streams(pk_world_def *def, void *user) {
    (void)user;
    pk_world *world = stage_world(def, stage_room(17, 16, doorways, ""));
    for (int i = 0; i < 12; i++) {
        float z = 10 + 0.45f * (float)i;
        stage_order(world, stage_spawn(world, NULL, i % 2 ? 5 : 12, z), i % 2 ? 14 : 3, z);
    }
    return world;
}

static void saves_in_the_middle_of_a_detour_or_a_queue_change_nothing(void **state) {
    (void)state;
    test_repeats(&(TestScene){make_two_streams, NULL, NULL, 400});
    for (int way = 0; way < HOST_WAYS; way += 4) {
        Host host = host_way(way);
        test_repeats(&(TestScene){make_blockade, host_turn, &host, 700});
        pk_world_destroy(host.engine);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(class_decides_before_distance_however_long_the_walk),
        cmocka_unit_test(two_who_meet_in_a_dead_end_change_places),
        cmocka_unit_test(an_idle_agent_comes_out_of_a_dead_end_to_let_another_in),
        cmocka_unit_test(two_who_cannot_change_places_come_to_rest_and_say_so),
        cmocka_unit_test(nobody_queues_for_ever),
        cmocka_unit_test(plans_round_one_blocked_doorway_after_another),
        cmocka_unit_test(with_no_way_round_it_waits_reports_once_and_goes_on),
        cmocka_unit_test(a_file_behind_a_blocked_agent_goes_round_too),
        cmocka_unit_test(saves_in_the_middle_of_a_detour_or_a_queue_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
