/* Crowds on real levels. */
#include "bake/imports.h"

enum {
    WALKERS = 50
};

#define WALK_DT (1.0 / 20)
/* Goals keep this far from one another, so that those who have arrived block nobody's. */
#define ELBOW_ROOM 1.0f

static float plan_distance(pk_vec3 a, pk_vec3 b) {
    return hypotf(a.x - b.x, a.z - b.z);
}

static bool is_apart(pk_vec3 point, const pk_vec3 *others, int count) {
    for (int i = 0; i < count; i++)
        if (plan_distance(point, others[i]) < ELBOW_ROOM && fabsf(point.y - others[i].y) < 2) return false;
    return true;
}

/* Returns the longest path's length. */
static float choose_trips(pk_world *world, uint64_t seed, pk_vec3 *starts, pk_vec3 *goals) {
    float longest = 0;
    for (int count = 0, tries = 0; count < WALKERS; tries++) {
        assert_true(tries < 100 * WALKERS);
        assert_ok(pk_navmesh_random_point(world, NULL, &seed, &starts[count]));
        assert_ok(pk_navmesh_random_point(world, &starts[count], &seed, &goals[count]));
        if (!is_apart(starts[count], starts, count) || !is_apart(goals[count], goals, count)) continue;
        float length;
        assert_ok(pk_path_length(world, &starts[count], &goals[count], &length));
        assert_true(isfinite(length));
        longest = fmaxf(longest, length);
        count++;
    }
    return longest;
}

static void assert_on_navmesh(pk_world *world, pk_vec3 at) {
    pk_vec3 nearest;
    assert_ok(pk_navmesh_nearest(world, &at, NULL, &nearest));
    if (plan_distance(at, nearest) > 0.005f || fabsf(at.y - nearest.y) > 0.1f)
        fail_msg("[%g, %g, %g] is off the navmesh, which is at [%g, %g, %g]", at.x, at.y, at.z, nearest.x, nearest.y,
                 nearest.z);
}

static void walk_crowd(pk_level *level, uint64_t seed) {
    TestStage stage = test_stage_on(level, NULL);
    pk_world *world = stage.world;
    pk_vec3 starts[WALKERS], goals[WALKERS];
    pk_agent_id agents[WALKERS];
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    double deadline = 30 + choose_trips(world, seed, starts, goals) / 1.5;
    for (int i = 0; i < WALKERS; i++) {
        def.position = starts[i];
        assert_world_ok(world, pk_agent_create(world, &def, &agents[i]));
        assert_world_ok(world, pk_agent_move_to(world, agents[i], &goals[i], NULL));
    }
    for (int walking = WALKERS; walking;) {
        assert_world_ok(world, pk_world_step(world, WALK_DT));
        for (int i = 0; i < WALKERS; i++) {
            if (!agents[i].bits) continue;
            pk_vec3 at = test_pose(world, agents[i]).position;
            assert_on_navmesh(world, at);
            pk_movement movement;
            assert_ok(pk_agent_get_movement(world, agents[i], &movement, sizeof movement));
            if (movement.status == PK_MOVE_FAILED || pk_world_get_time(world) > deadline)
                fail_msg("walker %d is %s at [%g, %g, %g], short of [%g, %g, %g]", i,
                         pk_move_status_text(movement.status), at.x, at.y, at.z, goals[i].x, goals[i].y, goals[i].z);
            if (movement.status != PK_MOVE_ARRIVED) continue;
            assert_true(plan_distance(at, goals[i]) < ELBOW_ROOM && fabsf(at.y - goals[i].y) < 1.5f);
            agents[i].bits = 0;
            walking--;
        }
    }
    test_stage_close(&stage);
}

static void everyone_arrives(void **file) {
    walk_crowd(import_level(test_data_path(*file), "", NULL), 1);
}

static void everyone_arrives_on_a_ready_navmesh(void **state) {
    (void)state;
    char keys[PK_MAX_PATH + 16];
    snprintf(keys, sizeof keys, "navmesh: '%s'", test_data_path("levels/dive-navmesh.glb"));
    walk_crowd(import_level(test_data_path("levels/dive.glb"), keys, NULL), 1);
}

/* These levels have blocks that are tilted or sunk in slopes, with floor inside them. */
static void a_body_may_stand_anywhere_on_the_navmesh(void **state) {
    (void)state;
    static const char *const files[] = {"levels/nav_test.obj", "levels/undulating.obj"};
    for (uint32_t i = 0; i < PK_COUNT(files); i++) {
        TestStage stage = test_stage_on(import_level(test_data_path(files[i]), "", NULL), NULL);
        uint64_t seed = 1;
        for (int tries = 0; tries < 10000; tries++) {
            pk_vec3 point;
            pk_error error;
            assert_ok(pk_navmesh_random_point(stage.world, NULL, &seed, &point));
            if (pk_level_check_position(stage.level, &point, &error) != PK_OK) fail_msg("%s", error.message);
        }
        test_stage_close(&stage);
    }
}

#define WALK(file)                                                                                                     \
    { file, everyone_arrives, NULL, NULL, file }

int main(void) {
    const struct CMUnitTest tests[] = {
        WALK("levels/dungeon.obj"),
        WALK("levels/nav_test.obj"),
        WALK("levels/undulating.obj"),
        WALK("levels/dive.glb"),
        WALK("tiled/tuxemon-town.tmx"),
        WALK("tiled/tuxemon-town.json"),
        WALK("tiled/manaworld/maps/009-1.tmx"),
        WALK("tiled/manaworld/maps/009-1.2008-gzip.tmx"),
        cmocka_unit_test(everyone_arrives_on_a_ready_navmesh),
        cmocka_unit_test(a_body_may_stand_anywhere_on_the_navmesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
