/* Many agents on many levels: everybody gets there, and nobody leaves the navmesh. */
#include "stage.h"

enum {
    WALKERS = 50
};

/* Of `count` points that a walk from `home` reaches, no two nearer than a body's width. */
static void scatter(pk_world *world, pk_vec3 home, uint64_t *seed, pk_vec3 *points, uint32_t count) {
    for (uint32_t found = 0, tries = 0; found < count; tries++) {
        assert_true(tries < 100000);
        assert_world_ok(world, pk_navmesh_random_point(world, &home, seed, &points[found]));
        uint32_t other = 0;
        while (other < found && stage_distance(points[other], points[found]) > 1) other++;
        found += other == found;
    }
}

/* A point of the region that most of a few random points lie in. */
static pk_vec3 find_home(pk_world *world, uint64_t *seed) {
    pk_vec3 points[16], home = {0};
    uint32_t most = 0;
    for (uint32_t i = 0; i < PK_COUNT(points); i++) assert_ok(pk_navmesh_random_point(world, NULL, seed, &points[i]));
    for (uint32_t i = 0; i < PK_COUNT(points); i++) {
        uint32_t reached = 0;
        for (uint32_t other = 0; other < PK_COUNT(points); other++) {
            float length;
            assert_ok(pk_path_length(world, &points[i], &points[other], &length));
            reached += isfinite(length) != 0;
        }
        if (reached > most) home = points[i];
        if (reached > most) most = reached;
    }
    return home;
}

static void everybody_arrives(const char *yaml, uint64_t seed, uint32_t count) {
    pk_world *world = stage_world(NULL, yaml);
    pk_vec3 home = find_home(world, &seed), starts[WALKERS], goals[WALKERS];
    pk_agent_id agents[WALKERS];
    Watch watch = {.dt = 1.0 / 30};
    float longest = 0;
    scatter(world, home, &seed, starts, count);
    scatter(world, home, &seed, goals, count);
    for (uint32_t i = 0; i < count; i++) {
        pk_agent_def def;
        pk_agent_def_init(&def, sizeof def);
        def.position = starts[i];
        assert_world_ok(world, pk_agent_create(world, &def, &agents[i]));
        assert_world_ok(world, pk_agent_move_to(world, agents[i], &goals[i], NULL));
        float length;
        assert_ok(pk_path_length(world, &starts[i], &goals[i], &length));
        longest = fmaxf(longest, length);
    }
    stage_settle(world, &watch, longest / 3 + 60);
    for (uint32_t i = 0; i < count; i++) assert_int_equal(stage_movement(world, agents[i]).status, PK_MOVE_ARRIVED);
    assert_near(watch.overlap, 0, 0.25);
    pk_world_destroy(world);
}

static void nobody_sticks_on_the_corners_of_random_rooms(void **state) {
    (void)state;
    for (uint64_t round = 1; round <= 8; round++) {
        uint64_t seed = round;
        Block walls[31] = {0};
        for (int i = 0; i < 30; i++)
            walls[i] = (Block){(int)test_random_below(&seed, 30), (int)test_random_below(&seed, 30),
                               1 + (int)test_random_below(&seed, 4), 1 + (int)test_random_below(&seed, 4)};
        everybody_arrives(stage_room(32, 32, walls, round % 4 ? "" : "  agent_radius: 0\n"), seed, WALKERS);
    }
}

static void everybody_crosses(const char *file, uint64_t seed) {
    char yaml[4200];
    snprintf(yaml, sizeof yaml, "level: {file: '%s'}", test_data_path(file));
    everybody_arrives(yaml, seed, WALKERS);
}

static void fifty_cross_a_level_from_a_file(void **state) {
    everybody_crosses(*state, 1);
}

/* Its lanes are one or two bodies wide, with many bends, and most trips pass through the same one. */
static void crowds_never_jam_in_a_town(void **state) {
    (void)state;
    for (uint64_t seed = 2; seed <= 25; seed++) everybody_crosses("tiled/tuxemon-town.tmx", seed);
}

/* The way round the body leads back behind the corner, and from there the path leads to the corner again. */
static void a_body_just_past_a_corner_turns_nobody_back_for_ever(void **state) {
    (void)state;
    char yaml[4200];
    snprintf(yaml, sizeof yaml, "level: {file: '%s'}", test_data_path("tiled/tuxemon-town.tmx"));
    static const float places[][2] = {{24.8f, 13.1f}, {24.9f, 13.2f}, {25, 13}, {25, 13.2f}};
    for (uint32_t i = 0; i < PK_COUNT(places); i++) {
        pk_world *world = stage_world(NULL, yaml);
        stage_order(world, stage_spawn(world, NULL, 27.6f, 13.4f), 16.6f, 9.4f);
        stage_order(world, stage_spawn(world, NULL, places[i][0], places[i][1]), places[i][0], places[i][1]);
        stage_settle(world, &(Watch){.dt = 1.0 / 30}, 20);
        pk_world_destroy(world);
    }
}

/* clang-format off */
#define ON_LEVEL(file) {file, fifty_cross_a_level_from_a_file, NULL, NULL, file}
/* clang-format on */

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nobody_sticks_on_the_corners_of_random_rooms),
        cmocka_unit_test(crowds_never_jam_in_a_town),
        cmocka_unit_test(a_body_just_past_a_corner_turns_nobody_back_for_ever),
        ON_LEVEL("levels/dungeon.obj"),
        ON_LEVEL("levels/nav_test.obj"),
        ON_LEVEL("levels/undulating.obj"),
        ON_LEVEL("levels/dive.glb"),
        ON_LEVEL("tiled/tuxemon-town.tmx"),
        ON_LEVEL("tiled/tuxemon-town.json"),
        ON_LEVEL("tiled/manaworld/maps/009-1.tmx"),
        ON_LEVEL("tiled/manaworld/maps/009-1.2008-gzip.tmx"),
        ON_LEVEL("paths/den312d.map"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
