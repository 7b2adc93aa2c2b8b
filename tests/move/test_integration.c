/* Integration and facing: what an animator is given. */
#include "stage.h"

#define RAMP "level: {file: '" PICKET_SOURCE_DIR "/tests/move/scenes/ramp.obj'}"

static float distance_in_space(pk_vec3 a, pk_vec3 b) {
    return hypotf(stage_distance(a, b), a.y - b.y);
}

static float turn_between(float from, float to) {
    return remainderf(to - from, 360);
}

static void speed_is_along_the_ground_and_the_velocity_says_so(void **state) {
    (void)state;
    for (int driven = 0; driven < 2; driven++) {
        pk_world *world = stage_world(NULL, RAMP);
        pk_agent_id agent = stage_spawn(world, NULL, 1, 3);
        Watch watch = {0};
        assert_ok(driven ? pk_agent_drive(world, agent, &(pk_vec3){3, 0, 0})
                         : pk_agent_move_to(world, agent, &(pk_vec3){18, 8, 3}, NULL));
        stage_run(world, &watch, 2);
        for (int step = 0; step < 120; step++) {
            pk_vec3 before = test_pose(world, agent).position;
            stage_step(world, &watch);
            pk_pose pose = test_pose(world, agent);
            assert_true(pose.position.y > before.y);
            assert_near(distance_in_space(before, pose.position) / TEST_DT, 3, 0.1);
            assert_near(pose.velocity.x, (pose.position.x - before.x) / TEST_DT, 0.01);
            assert_near(stage_movement(world, agent).velocity.x, pose.velocity.x, 0);
        }
        pk_world_destroy(world);
    }
}

static void a_patrol_keeps_its_speed_through_its_points(void **state) {
    (void)state;
    static const Block spur[] = {{5, 0, 1, 7}, {0}};
    pk_world *world = stage_world(
        NULL, stage_room(11, 10, spur,
                         "trees: {round: {patrol: [[1, 1], [9, 1], [9, 9], [1, 9]]}}\ntypes: {npc: {tree: round}}"));
    pk_agent_id agent = stage_spawn(world, "npc", 1, 3);
    Watch watch = {0};
    while (pk_world_get_time(world) < 20) {
        float facing = test_pose(world, agent).facing;
        stage_step(world, &watch);
        assert_near(stage_speed(world, agent), 3, 1e-3);
        assert_near(turn_between(facing, test_pose(world, agent).facing), 0, 720 * TEST_DT + 1e-3);
    }
    pk_world_destroy(world);
}

static void look_at_strafes_and_the_agent_then_faces_ahead_again(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "trees: {go: [{move_to: [12, 9], look_at: [6, 4]}, {move_to: [12, 20]}, "
                                        "wait_forever]}\ntypes: {npc: {tree: go}}");
    const pk_agent_id agents[] = {stage_spawn(world, "npc", 0, 9), stage_spawn(world, NULL, 0, -1)};
    pk_move_def def;
    pk_move_def_init(&def, sizeof def);
    def.has_look_at = true;
    def.look_at = (pk_vec3){6, 0, 4};
    assert_ok(pk_agent_move_to(world, agents[1], &(pk_vec3){12, 0, -1}, &def));
    for (int tenth = 3; tenth < 39; tenth++) {
        test_run_until(world, tenth / 10.0);
        for (int i = 0; i < 2; i++) {
            pk_pose pose = test_pose(world, agents[i]);
            float bearing = atan2f(6 - pose.position.x, pose.position.z - 4) * 57.29578f;
            assert_near(turn_between(pose.facing, bearing), 0, 0.1);
            assert_near(pose.velocity.x, 3, 1e-4);
        }
    }
    test_run_until(world, 5);
    assert_near(test_pose(world, agents[0]).facing, 180, 1);
    def.look_at.x = NAN;
    assert_int_equal(pk_agent_move_to(world, agents[1], &(pk_vec3){0}, &def), PK_ERROR_ARGUMENT);
    assert_contains(pk_world_get_error(world), "look_at");
    pk_world_destroy(world);
}

/* Counts a reversal when a turn of over 45 degrees one way is followed by such a turn the other way. */
typedef struct Swings {
    float facing, turned; /* `turned` is since the furthest point of the last swing */
    int sense;
    double reversed_at[2];
} Swings;

/* True if that makes three reversals in a second. */
static bool swings_add(Swings *swings, float facing, double time) {
    swings->turned += turn_between(swings->facing, facing);
    swings->facing = facing;
    if (swings->turned * (float)swings->sense > 0) swings->turned = 0;
    if (fabsf(swings->turned) <= 45) return false;
    bool reverses = swings->sense != 0,
         third = reverses && swings->reversed_at[0] > 0 && time - swings->reversed_at[0] <= 1;
    swings->sense = swings->turned > 0 ? 1 : -1;
    swings->turned = 0;
    if (reverses) {
        swings->reversed_at[0] = swings->reversed_at[1];
        swings->reversed_at[1] = time;
    }
    return third;
}

static void facing_does_not_follow_a_velocity_that_zigzags(void **state) {
    (void)state;
    for (uint64_t period = 1; period < 30; period++) {
        pk_world *world = stage_world(NULL, "");
        pk_agent_id agent = stage_spawn(world, NULL, 0, 0);
        Swings swings = {0}, of_velocity = {0};
        bool velocity_flips = false;
        for (uint64_t step = 0; step < 240; step++) {
            float side = step / period % 2 ? 1.0f : -1.0f;
            stage_order(world, agent, 100 * side, -30);
            assert_ok(pk_world_step(world, TEST_DT));
            velocity_flips |= swings_add(&of_velocity, 73 * side, pk_world_get_time(world));
            assert_false(swings_add(&swings, test_pose(world, agent).facing, pk_world_get_time(world)));
        }
        assert_true(velocity_flips);
        pk_world_destroy(world);
    }
}

static void a_host_that_keeps_its_own_facing_is_still_advised_the_way_ahead(void **state) {
    (void)state;
    pk_world *world = stage_world(NULL, "");
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.host_moves = true;
    pk_agent_id agent;
    assert_ok(pk_agent_create(world, &def, &agent));
    stage_order(world, agent, 20, 0);
    for (int step = 0; step < 60; step++) {
        assert_ok(pk_world_step(world, TEST_DT));
        if (step > 8) assert_near(stage_movement(world, agent).facing, 90, 1e-3);
        assert_ok(
            pk_agent_set_pose(world, agent, &(pk_pose){.position = {(float)step * 0.05f, 0, 0}}, sizeof(pk_pose)));
    }
    pk_world_destroy(world);
}

/* Four rooms, with doorways 2 m wide. The leader picks a new place every few seconds. */
static void follow_a_wandering_leader(uint64_t seed) {
    static const Block walls[] = {
        {10, 0, 1, 4}, {10, 6, 1, 9}, {10, 17, 1, 4}, {0, 10, 4, 1}, {6, 10, 9, 1}, {17, 10, 4, 1}, {0}};
    pk_world *world =
        stage_world(NULL, stage_room(21, 21, walls, "types: {t: {speed: 4}}\nformations: {f: {shape: wedge}}\n"));
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    def.leader = stage_spawn(world, NULL, 5, 2);
    def.formation = "f";
    def.roster = &(pk_roster_entry){"t", 7};
    def.roster_count = 1;
    pk_squad_id squad;
    assert_world_ok(world, pk_squad_create(world, &def, &squad));
    Swings swings[8] = {0};
    for (double next_order = 0, now = 0; now < 30; now = pk_world_get_time(world)) {
        if (now >= next_order) {
            pk_vec3 goal;
            assert_ok(pk_navmesh_random_point(world, NULL, &seed, &goal));
            stage_order(world, def.leader, goal.x, goal.z);
            next_order = now + test_random_between(&seed, 1, 6);
        }
        assert_ok(pk_world_step(world, 1.0 / 30));
        pk_pose poses[8];
        assert_ok(pk_world_get_poses(world, poses, 8, sizeof *poses, NULL));
        for (int i = 1; i < 8; i++)
            if (swings_add(&swings[i], poses[i].facing, now))
                fail_msg("follower %d swings to and fro at %.2f s", i, now);
    }
    pk_world_destroy(world);
}

static void seven_followers_never_swing_to_and_fro(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 200; seed++) follow_a_wandering_leader(seed);
}

static void a_hosts_body_that_lands_just_short_of_a_corner_gets_round(void **state) {
    (void)state;
    static const Block wall[] = {{2, 0, 1, 4}, {0}};
    for (int shortfall = 0; shortfall < 20; shortfall++) {
        pk_world *world = stage_world(NULL, stage_room(6, 7, wall, "  agent_radius: 0\n"));
        pk_agent_def def;
        pk_agent_def_init(&def, sizeof def);
        def.host_moves = true;
        def.position = (pk_vec3){2, 0, 3 - (float)shortfall * 0.001f};
        pk_agent_id agent;
        assert_world_ok(world, pk_agent_create(world, &def, &agent));
        stage_order(world, agent, 3, 2);
        /* Four metres, at three a second. */
        for (int step = 0; step < 90; step++) {
            assert_ok(pk_world_step(world, TEST_DT));
            pk_pose pose = test_pose(world, agent);
            pose.velocity = stage_movement(world, agent).velocity;
            pose.position.x += pose.velocity.x * (float)TEST_DT;
            pose.position.z += pose.velocity.z * (float)TEST_DT;
            assert_ok(pk_agent_set_pose(world, agent, &pose, sizeof pose));
        }
        assert_at(world, agent, 3, 2, 0.11);
        pk_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speed_is_along_the_ground_and_the_velocity_says_so),
        cmocka_unit_test(a_patrol_keeps_its_speed_through_its_points),
        cmocka_unit_test(look_at_strafes_and_the_agent_then_faces_ahead_again),
        cmocka_unit_test(facing_does_not_follow_a_velocity_that_zigzags),
        cmocka_unit_test(a_host_that_keeps_its_own_facing_is_still_advised_the_way_ahead),
        cmocka_unit_test(seven_followers_never_swing_to_and_fro),
        cmocka_unit_test(a_hosts_body_that_lands_just_short_of_a_corner_gets_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
