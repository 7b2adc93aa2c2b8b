/* The rules of paths, on levels small enough to work out by hand. */
#include "plan.h"

static const char two_rooms[] = "....#....\n"
                                "....#....\n"
                                ".........\n"
                                "....#....\n";
static const NavDoor doorway = {{4.5f, 0, 2}, {4.5f, 0, 3}, 5};

static void a_path_touches_corners(void **state) {
    (void)state;
    Nav nav = nav_of_rows(two_rooms, 0, NULL);
    NavPath path = nav_path(&nav, 1, 0, 8, 0);
    assert_int_equal(path.count, 4);
    assert_true(v3_equal(path.points[1], (Vec3){4, 0, 2}) && v3_equal(path.points[2], (Vec3){5, 0, 2}));
    assert_near(path.length, 2 * sqrt(13) + 1, 1e-5);
    assert_near(nav_path(&nav, 1, 1, 1, 1).length, 0, 0);
    nav_free(&nav);
}

static void no_path_squeezes_between_diagonal_walls(void **state) {
    (void)state;
    Nav nav = nav_of_rows(".#\n#.\n", 0, NULL);
    NavPath path = nav_path(&nav, 0.5f, 0.5f, 1.5f, 1.5f);
    assert_int_equal(path.result, PK_ANSWER_PARTIAL);
    assert_near(path.length, sqrt(0.5), 1e-4);
    /* The pinch itself counts as part of the lower right cell. */
    assert_int_equal(nav_path(&nav, 1, 1, 1.5f, 1.5f).result, PK_ANSWER_FOUND);
    assert_int_equal(nav_path(&nav, 1, 1, 0.5f, 0.5f).result, PK_ANSWER_PARTIAL);
    nav_free(&nav);
    nav = nav_of_rows("....\n..#.\n.#..\n....\n", 0, NULL);
    assert_near(nav_path(&nav, 1.5f, 1.5f, 2.5f, 2.5f).length, 2 + sqrt(2), 1e-5);
    nav_free(&nav);
}

static void a_gap_must_be_wider_than_the_agent(void **state) {
    (void)state;
    for (int wide = 0; wide < 2; wide++) {
        Nav nav = nav_of_rows(two_rooms, wide ? 0.5f : 0.4f, NULL);
        assert_int_equal(nav_path(&nav, 1, 1, 8, 1).result, wide ? PK_ANSWER_PARTIAL : PK_ANSWER_FOUND);
        nav_free(&nav);
    }
}

static void a_closed_door_blocks_with_its_ends(void **state) {
    (void)state;
    Nav nav = nav_of_rows(two_rooms, 0, &(NavFeatures){.doors = &doorway, .door_count = 1});
    bool open = false;
    nav.door_open = &open;
    NavPath path = nav_path(&nav, 1, 2, 8, 2);
    assert_int_equal(path.result, PK_ANSWER_PARTIAL);
    assert_near(path.length, 3.5, 1e-3);
    NavHit hit;
    assert_false(pki_nav_walk_ray(&nav, nav_at(&nav, 1, 2.5f), (Vec2){8, 2.5f}, &hit));
    assert_int_equal(hit.door, 0);
    assert_near(hit.normal.x, -1, 1e-6);
    open = true;
    assert_near(nav_path(&nav, 1, 2, 8, 2).length, 7, 1e-6);
    nav_free(&nav);
}

static void a_path_doubles_back_round_a_door(void **state) {
    (void)state;
    const NavDoor doors[] = {{{1, 0, 1}, {2.5f, 0, 1}, 0}, {{1, 0, 1}, {1, 0, 4}, 0}};
    const bool open[] = {false, false};
    Nav nav = nav_of_rows("....\n....\n....\n....\n", 0, &(NavFeatures){.doors = doors, .door_count = 2});
    nav.door_open = open;
    assert_near(nav_path(&nav, 2, 1, 0, 1).length, 3, 1e-4);
    nav_free(&nav);
}

static void connections_have_a_direction_and_a_least_cost(void **state) {
    (void)state;
    const NavConnection jump = {{3, 0, 0.5f}, {6, 0, 0.5f}, 1, false};
    Nav nav = nav_of_rows(two_rooms, 0, &(NavFeatures){.connections = &jump, .connection_count = 1});
    NavPath path = nav_path(&nav, 2, 0.5f, 7, 0.5f);
    assert_near(path.length, 5, 1e-5);
    assert_int_equal(path.connections[1], 0);
    assert_near(nav_path(&nav, 7, 0.5f, 2, 0.5f).length, 6, 1e-5);
    nav_free(&nav);
}

static void the_nearest_point_from_somewhere_stays_on_that_side(void **state) {
    (void)state;
    Nav nav = nav_of_rows(two_rooms, 0, NULL);
    const Vec3 in_wall = {4.9f, 0, 0.2f};
    assert_near(pki_nav_nearest(&nav, in_wall).at.x, 5, 1e-5);
    assert_near(pki_nav_nearest_from(&nav, nav_at(&nav, 3, 0.2f), in_wall).at.x, 4, 1e-5);
    nav_free(&nav);
}

/* Too many corners for labels, and a sealed cell at (1, 1). */
static Nav nav_of_rubble(void) {
    enum {
        SIDE = 160
    };
    char *rows = calloc(SIDE * (SIDE + 1) + 1, 1), *next = rows;
    uint64_t seed = 5;
    for (int z = 0; z < SIDE; z++) {
        for (int x = 0; x < SIDE; x++) {
            bool wall = test_random_below(&seed, 5) == 0 && (x + z) % 32 > 1;
            *next++ = (x < 3 && z < 3 ? x != 1 || z != 1 : wall) ? '#' : '.';
        }
        *next++ = '\n';
    }
    static const NavDoor door = {{70, 0, 90}, {90, 0, 70}, 0};
    Nav nav = nav_of_rows(rows, 0, &(NavFeatures){.doors = &door, .door_count = 1});
    free(rows);
    return nav;
}

static void an_unreachable_goal_is_cheap(void **state) {
    (void)state;
    Nav nav = nav_of_rubble();
    NavPath path = nav_path(&nav, 4.5f, 4.5f, 1.5f, 1.5f);
    assert_int_equal(path.result, PK_ANSWER_PARTIAL);
    assert_true(path.work < pki_nav_polygon_count(nav.mesh) / 20);
    nav_free(&nav);
}

static void a_search_in_slices_equals_one_that_starts_afresh(void **state) {
    (void)state;
    Nav nav = nav_of_rubble();
    bool open = true;
    nav.door_open = &open;
    Nav fresh = {nav.mesh, &open, pki_nav_scratch_create(NULL, nav.mesh)};
    NavPoint from = nav_at(&nav, 16.5f, 16.5f), to = nav_at(&nav, 144.5f, 144.5f);
    NavPath sliced, whole;
    uint32_t slices = 0;
    for (uint32_t work = 100;; work += work / 4) {
        open = ++slices < 8;
        pki_nav_find_path(&fresh, from, from, &whole);
        bool done = pki_nav_advance_path(&nav, from, to, work, &sliced);
        assert_int_equal(pki_nav_advance_path(&fresh, from, to, work, &whole), done);
        assert_int_equal(sliced.work, whole.work);
        if (done) break;
    }
    assert_true(slices > 10);
    pki_nav_find_path(&fresh, from, to, &whole);
    assert_int_equal(whole.result, PK_ANSWER_FOUND);
    assert_int_equal(sliced.count, whole.count);
    assert_memory_equal(sliced.points, whole.points, whole.count * sizeof(Vec3));
    pki_nav_scratch_destroy(fresh.scratch);
    nav_free(&nav);
}

/* A flood goes by no landmarks, and the reference checks floods. */
static void landmarks_lose_no_shortest_path(void **state) {
    (void)state;
    Nav nav = nav_of_rubble();
    bool open = false;
    nav.door_open = &open;
    Nav flooded = {nav.mesh, &open, pki_nav_scratch_create(NULL, nav.mesh)};
    uint64_t seed = 1;
    for (uint32_t round = 0; round < plan_rounds(5); round++) {
        NavPoint from = pki_nav_random_point(&nav, PKI_NONE, &seed);
        const NavReached *reached;
        pki_nav_flood(&flooded, from, 1000, &reached);
        for (int i = 0; i < 40; i++) {
            NavPoint to = pki_nav_random_point(&nav, from.polygon, &seed);
            assert_near(nav_path_length(&nav, from, to), pki_nav_flood_distance(&flooded, to), 2e-3);
        }
    }
    pki_nav_scratch_destroy(flooded.scratch);
    nav_free(&nav);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_touches_corners),
        cmocka_unit_test(no_path_squeezes_between_diagonal_walls),
        cmocka_unit_test(a_gap_must_be_wider_than_the_agent),
        cmocka_unit_test(a_closed_door_blocks_with_its_ends),
        cmocka_unit_test(a_path_doubles_back_round_a_door),
        cmocka_unit_test(connections_have_a_direction_and_a_least_cost),
        cmocka_unit_test(the_nearest_point_from_somewhere_stays_on_that_side),
        cmocka_unit_test(an_unreachable_goal_is_cheap),
        cmocka_unit_test(a_search_in_slices_equals_one_that_starts_afresh),
        cmocka_unit_test(landmarks_lose_no_shortest_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
