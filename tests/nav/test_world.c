/* The navmesh through the public API, and searches that last several steps. */
#include "query/query.h"
#include "support/worlds.h"

static const char rooms[] = "level:\n"
                            "  agent_radius: 0\n"
                            "  grid: |\n"
                            "    ....#....#.\n"
                            "    ....#....#.\n"
                            "    .........#.\n"
                            "  doors: [{name: gate, from: [4.5, 2], to: [4.5, 3], open: true}]\n"
                            "  connections: [{from: [8.5, 1], to: [10.5, 1], one_way: true, cost: 4}]\n";

typedef struct Rooms {
    pk_level *level;
    pk_world *world;
} Rooms;

static Rooms open_rooms(const pk_axes *axes) {
    Rooms opened;
    pk_assets *assets = test_assets(rooms);
    assert_ok(pk_level_read(assets, NULL, NULL, &opened.level, NULL));
    pk_assets_destroy(assets);
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = opened.level;
    if (axes) def.axes = *axes;
    opened.world = test_world(&def, NULL);
    return opened;
}

static void close_rooms(Rooms opened) {
    pk_world_destroy(opened.world);
    pk_level_destroy(opened.level);
}

static void paths_follow_doors_and_name_connections(void **state) {
    (void)state;
    Rooms opened = open_rooms(NULL);
    pk_world *world = opened.world;
    const pk_vec3 from = {1, NAN, 2}, to = {10.5f, 0, 2};
    pk_path path;
    pk_path_point points[4] = {[3].connection = 77};
    assert_world_ok(world, pk_path_find(world, &from, &to, &path, sizeof path, points, 3, sizeof *points));
    assert_int_equal(path.result, PK_ANSWER_FOUND);
    assert_int_equal(path.point_count, 5);
    assert_near(path.length, 4 + hypot(3.5, 1) + 4 + 1, 1e-5);
    assert_true(points[1].connection == -1 && points[2].connection == 0 && points[3].connection == 77);
    float length;
    assert_ok(pk_path_length(world, &to, &from, &length));
    assert_true(isinf(length));
    assert_ok(pk_door_set_open(world, 0, false));
    assert_ok(pk_path_find(world, &from, &to, &path, sizeof path, NULL, 0, 0));
    assert_int_equal(path.result, PK_ANSWER_PARTIAL);
    assert_near(path.length, 3.5, 3e-3);
    assert_int_equal(path.door, 0);
    close_rooms(opened);
}

static void nearest_points_and_walk_rays(void **state) {
    (void)state;
    Rooms opened = open_rooms(NULL);
    const pk_vec3 from = {3, 0, 0.5f}, in_wall = {4.8f, 0, 0.5f};
    pk_vec3 nearest;
    assert_ok(pk_navmesh_nearest(opened.world, &in_wall, NULL, &nearest));
    assert_near(nearest.x, 5, 1e-5);
    assert_ok(pk_navmesh_nearest(opened.world, &in_wall, &from, &nearest));
    assert_near(nearest.x, 4, 1e-5);
    pk_walk walk;
    assert_ok(pk_navmesh_walk_ray(opened.world, &from, &in_wall, &walk, sizeof walk));
    assert_int_equal(walk.result, PK_ANSWER_BLOCKED);
    assert_near(walk.length, 1, 1e-5);
    assert_near(walk.normal.x, -1, 1e-6);
    close_rooms(opened);
}

static void positions_are_the_hosts_and_lengths_are_metres(void **state) {
    (void)state;
    pk_axes axes;
    pk_axes_init(&axes, PK_AXES_UNREAL);
    Rooms opened = open_rooms(&axes);
    const pk_vec3 from = {-50, 100, 0}, to = {-50, 300, 0};
    pk_path path;
    pk_path_point points[2];
    assert_ok(pk_path_find(opened.world, &from, &to, &path, sizeof path, points, 2, sizeof *points));
    assert_int_equal(path.result, PK_ANSWER_FOUND);
    assert_near(path.length, 2, 1e-5);
    assert_near(points[1].position.y, 300, 1e-3);
    close_rooms(opened);
}

static void random_points_are_even_and_reachable(void **state) {
    (void)state;
    Rooms opened = open_rooms(NULL);
    assert_ok(pk_door_set_open(opened.world, 0, false));
    uint64_t seed = 0;
    int beyond_the_jump = 0;
    for (int i = 0; i < 3100; i++) {
        pk_vec3 point;
        assert_ok(pk_navmesh_random_point(opened.world, &(pk_vec3){6, 0, 1}, &seed, &point));
        assert_true(point.x >= 4.5f);
        beyond_the_jump += point.x >= 10;
    }
    /* 3 of 15.5 square metres. */
    assert_near(beyond_the_jump, 600, 70);
    close_rooms(opened);
}

static void an_open_plane_and_bad_arguments(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, NULL);
    pk_vec3 from = {0, 0, 0}, to = {3, 0, 4};
    float length;
    uint64_t seed = 0;
    assert_ok(pk_path_length(world, &from, &to, &length));
    assert_near(length, 5, 0);
    assert_int_equal(pk_navmesh_random_point(world, NULL, &seed, &to), PK_ERROR_STATE);
    assert_int_equal(pk_path_length(world, &from, &(pk_vec3){NAN, 0, 0}, &length), PK_ERROR_ARGUMENT);
    assert_contains(pk_world_get_error(world), "the goal");
    assert_int_equal(pk_path_length(world, NULL, &to, &length), PK_ERROR_ARGUMENT);
    assert_int_not_equal(pk_path_length(NULL, &from, &to, &length), PK_OK);
    pk_world_destroy(world);
}

enum {
    FIELD_SIDE = 200
};

/* A field of pillars, with a closed door across nearly all of it, of which the landmarks know nothing. */
static pk_level *pillared_field(void) {
    char *rows = calloc(FIELD_SIDE * (FIELD_SIDE + 1) + 1, 1), *next = rows;
    uint64_t seed = 3;
    for (int z = 0; z < FIELD_SIDE; z++) {
        for (int x = 0; x < FIELD_SIDE; x++) *next++ = x % 2 && z % 2 && test_random_below(&seed, 3) == 0 ? '#' : '.';
        *next++ = '\n';
    }
    pk_door_def door;
    pk_door_def_init(&door, sizeof door);
    door.from = (pk_vec3){100.5f, 0, 0};
    door.to = (pk_vec3){100.5f, 0, FIELD_SIDE - 5};
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.grid = rows;
    def.doors = &door;
    def.door_count = 1;
    pk_level *level;
    assert_ok(pk_level_create(&def, &level, NULL));
    free(rows);
    return level;
}

static pk_world *order_round_the_door(pk_world_def *def, void *level) {
    def->level = level;
    pk_world *world = test_world(def, NULL);
    for (int i = 0; i < 2; i++) {
        pk_agent_id agent = test_spawn(world, NULL, NULL, 90.5f, 2.5f + 2 * (float)i, 0);
        assert_world_ok(world, pk_agent_move_to(world, agent, &(pk_vec3){110.5f, 0, 2.5f}, NULL));
    }
    return world;
}

static void a_long_search_is_spread_over_steps(void **state) {
    (void)state;
    pk_level *level = pillared_field();
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_world *world = order_round_the_door(&def, level);
    pk_path path;
    assert_ok(
        pk_path_find(world, &(pk_vec3){90.5f, 0, 2.5f}, &(pk_vec3){110.5f, 0, 2.5f}, &path, sizeof path, NULL, 0, 0));
    assert_true(path.work > 100000);
    uint32_t steps = 0;
    assert_ok(pk_world_enable_event(world, PK_EVENT_PATH, true));
    for (uint32_t found = 0; found < 2; steps++) {
        pk_stats stats;
        pk_event event;
        assert_world_ok(world, pk_world_step(world, TEST_DT));
        assert_ok(pk_world_get_stats(world, &stats, sizeof stats));
        assert_true(stats.path_work < 90000 && steps < 200);
        while (pk_world_poll_events(world, &event, 1, sizeof event))
            found += event.kind == PK_EVENT_PATH && event.detail == PK_ANSWER_FOUND;
    }
    assert_true(steps > 10);
    pk_world_destroy(world);
    test_repeats(&(TestScene){order_round_the_door, NULL, level, steps + 5});
    pk_level_destroy(level);
}

static void a_query_and_a_path_agree_on_a_goal_off_the_mesh(void **state) {
    (void)state;
    Rooms opened = open_rooms(NULL);
    for (int inside = 0; inside < 2; inside++) {
        Query query = {.kind = PK_QUERY_PATH, .from = {1, 0, 1}, .to = {inside ? 4.2f : 4.05f, 0, 0.5f}};
        Answer answer;
        pk_path path;
        assert_true(pki_ask(pki_main_job(opened.world), &query, &answer));
        assert_ok(pk_path_find(opened.world, &query.from, &query.to, &path, sizeof path, NULL, 0, 0));
        assert_int_equal(answer.result, inside ? PK_ANSWER_PARTIAL : PK_ANSWER_FOUND);
        assert_int_equal(path.result, answer.result);
    }
    close_rooms(opened);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_follow_doors_and_name_connections),
        cmocka_unit_test(nearest_points_and_walk_rays),
        cmocka_unit_test(positions_are_the_hosts_and_lengths_are_metres),
        cmocka_unit_test(random_points_are_even_and_reachable),
        cmocka_unit_test(an_open_plane_and_bad_arguments),
        cmocka_unit_test(a_query_and_a_path_agree_on_a_goal_off_the_mesh),
        cmocka_unit_test(a_long_search_is_spread_over_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
