/* Making navmeshes from awkward faces, packing them, and running out of memory. */
#include "plan.h"

/* A ground floor, a ramp that rises away from it, a landing, and an upper floor that comes back over the ground. */
static const Vec3 storeys[] = {{0, 0, 0},  {10, 0, 0}, {10, 0, 2}, {10, 0, 4}, {0, 0, 4}, {16, 3, 0},
                               {16, 3, 2}, {18, 3, 0}, {18, 3, 4}, {16, 3, 4}, {0, 3, 2}, {0, 3, 4}};
static const uint32_t storey_indices[] = {0, 1, 2, 3, 4, 1, 5, 6, 2, 5, 7, 8, 9, 6, 10, 6, 9, 11};
static const uint32_t storey_sizes[] = {5, 4, 5, 4};
static const NavFaces storey_faces = {storeys, storey_indices, storey_sizes, PK_COUNT(storeys), 4};

static float length_between(const Nav *nav, Vec3 from, Vec3 to) {
    return nav_path_length(nav, pki_nav_nearest(nav, from), pki_nav_nearest(nav, to));
}

static void floors_above_one_another_stay_apart(void **state) {
    (void)state;
    const NavDoor upstairs = {{5, 3, 2}, {5, 3, 4}, 0};
    Nav nav = nav_of_faces(&storey_faces, &(NavFeatures){.doors = &upstairs, .door_count = 1});
    assert_near(pki_nav_nearest(&nav, (Vec3){2, 2.4f, 3}).at.y, 0, 0);
    assert_near(pki_nav_nearest(&nav, (Vec3){2, 2.8f, 3}).at.y, 3, 0);
    assert_near(pki_nav_nearest(&nav, (Vec3){2, NAN, 3}).at.y, 0, 0);
    assert_near(pki_nav_nearest(&nav, (Vec3){13, 0, 1}).at.y, 1.5, 1e-6);
    const Vec3 below = {2, 0, 3}, above = {2, 3, 3};
    assert_near(length_between(&nav, below, above), hypot(8, 1) + 6 + hypot(14, 1), 1e-4);
    const bool open = false;
    nav.door_open = &open;
    assert_true(isinf(length_between(&nav, below, above)));
    assert_near(length_between(&nav, below, (Vec3){8, 0, 3}), 6, 1e-6);
    nav_free(&nav);
}

static void a_ladder_joins_floors(void **state) {
    (void)state;
    const NavConnection ladder = {{1, 0, 3}, {1, 3, 3}, 0, true};
    Nav nav = nav_of_faces(&storey_faces, &(NavFeatures){.connections = &ladder, .connection_count = 1});
    assert_near(length_between(&nav, (Vec3){2, 0, 3}, (Vec3){2, 3, 3}), 5, 1e-5);
    assert_near(length_between(&nav, (Vec3){1, 3, 3}, (Vec3){1, 0, 3}), 3, 1e-5);
    nav_free(&nav);
}

static void untidy_triangles_are_mended(void **state) {
    (void)state;
    const Vec3 vertices[] = {
        {0, 0, 0}, {4, 0, 0}, {4, 0, 4}, {0, 0, 0}, {0, 0, 4}, {4.0003f, 0, 4}, /* unwelded, wound both ways */
        {4, 0, 4}, {4, 0, 0}, {0, 0, 0},                                        /* a duplicate */
        {1, 0, 1}, {2, 0, 2}, {3, 0, 3}, {1, 0, 1}, {1, 0, 1}, {1, 0, 1},       /* no area */
        {0, 0, 0}, {4, 0, 0}, {4, 3, 0},                                        /* upright */
        {4, 0, 1}, {8, 0, 2}, {4, 0, 3},                                        /* a T-junction */
    };
    uint32_t indices[PK_COUNT(vertices)];
    for (uint32_t i = 0; i < PK_COUNT(indices); i++) indices[i] = i;
    Nav nav = nav_of_faces(&(NavFaces){vertices, indices, NULL, PK_COUNT(vertices), PK_COUNT(vertices) / 3}, NULL);
    assert_near(nav_path(&nav, 0.5f, 2, 7, 2).length, 6.5, 1e-6);
    assert_int_equal(pki_nav_polygon_count(nav.mesh), 5);
    nav_free(&nav);
}

enum {
    TERRAIN_SIDE = 24
};

/* Two finely meshed hills, one over the other, each with a hole in a different place. */
static NavFaces stacked_terrain(void) {
    enum {
        POINTS = (TERRAIN_SIDE + 1) * (TERRAIN_SIDE + 1)
    };
    static Vec3 vertices[2 * POINTS];
    static uint32_t indices[2 * POINTS * 6];
    uint32_t count = 0;
    for (uint32_t i = 0; i < 2 * POINTS; i++) {
        uint32_t storey = i / POINTS, x = i % POINTS % (TERRAIN_SIDE + 1), z = i % POINTS / (TERRAIN_SIDE + 1);
        float hill = (float)(x * (TERRAIN_SIDE - x) * z * (TERRAIN_SIDE - z)) / 2000;
        vertices[i] = (Vec3){(float)x, hill + 3 * (float)storey, (float)z};
        if (x == TERRAIN_SIDE || z == TERRAIN_SIDE || (x / 4 == 2 && z / 4 == 1 + 3 * storey)) continue;
        const uint32_t below = i + TERRAIN_SIDE + 1, square[] = {i, i + 1, below, i + 1, below + 1, below};
        memcpy(indices + count, square, sizeof square);
        count += 6;
    }
    return (NavFaces){vertices, indices, NULL, 2 * POINTS, count / 3};
}

static void vertices_that_only_give_height_cost_a_path_nothing(void **state) {
    (void)state;
    const NavFaces faces = stacked_terrain();
    Nav nav = nav_of_faces(&faces, NULL);
    NavPoint from = pki_nav_nearest(&nav, (Vec3){4, 0, 6}), to = pki_nav_nearest(&nav, (Vec3){16, 0, 6});
    NavPath path;
    pki_nav_find_path(&nav, from, to, &path);
    assert_near(path.length, 4 + 2 * sqrt(20), 1e-5);
    assert_true(v3_equal(path.points[path.count - 1], to.at) && path.end_polygon == to.polygon);
    assert_true(path.work < 60);
    assert_near(length_between(&nav, (Vec3){4, 20, 6}, (Vec3){16, 20, 6}), 12, 1e-5);
    nav_free(&nav);
}

static void expect_refusal(const NavFaces *faces, const char *cause) {
    NavMesh *mesh;
    pk_error error;
    assert_int_not_equal(pki_nav_from_faces(NULL, faces, NULL, &mesh, &error), PK_OK);
    assert_contains(error.message, cause);
}

static void bad_faces_are_refused_by_cause(void **state) {
    (void)state;
    const Vec3 vertices[] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {NAN, 0, 0}};
    const uint32_t indices[] = {0, 1, 2}, too_many = 5000;
    expect_refusal(&(NavFaces){vertices, indices, NULL, 3, 0}, "no faces");
    expect_refusal(&(NavFaces){vertices, indices, NULL, 3, 1}, "none of its faces has an area");
    expect_refusal(&(NavFaces){vertices, indices, NULL, 4, 1}, "vertex 3 of the navmesh is not a number");
    expect_refusal(&(NavFaces){vertices, indices, NULL, 2, 1}, "uses vertex 2");
    expect_refusal(&(NavFaces){vertices, indices, &too_many, 3, 1}, "5000 sides");
}

/* Triangles that overlap and cross at random have no right answer, but every question must get one. */
static void a_heap_of_triangles_is_safe(void **state) {
    (void)state;
    for (uint64_t round = 0; round < plan_rounds(300); round++) {
        uint64_t seed = round + 1;
        Vec3 vertices[14];
        uint32_t indices[90];
        for (uint32_t i = 0; i < PK_COUNT(vertices); i++)
            vertices[i] = (Vec3){(float)test_random_below(&seed, 6), (float)test_random_below(&seed, 3),
                                 (float)test_random_below(&seed, 6) + test_random_between(&seed, 0, 0.003f)};
        for (uint32_t i = 0; i < PK_COUNT(indices); i++) indices[i] = test_random_below(&seed, PK_COUNT(vertices));
        const NavDoor door = {vertices[0], vertices[1], 1};
        const NavConnection jump = {vertices[2], vertices[3], 0, round % 2};
        const bool open = false;
        Nav nav = nav_of_faces(&(NavFaces){vertices, indices, NULL, PK_COUNT(vertices), PK_COUNT(indices) / 3},
                               &(NavFeatures){&door, &jump, 1, 1});
        nav.door_open = &open;
        for (int i = 0; i < 10; i++) {
            NavPoint from = pki_nav_random_point(&nav, PKI_NONE, &seed), to = pki_nav_nearest(&nav, vertices[i]);
            NavPath path;
            pki_nav_find_path(&nav, from, to, &path);
            assert_int_not_equal(path.result, PK_ANSWER_NONE);
            assert_true(pki_nav_holds(&nav, pki_nav_slide(&nav, from, v3_plan(to.at))));
            const NavReached *reached;
            pki_nav_flood(&nav, to, 30, &reached);
        }
        nav_free(&nav);
    }
}

static void expect_same_paths(const Plan *plan, const NavMesh *copy, uint64_t *seed) {
    Nav other = {copy, plan->door_open, pki_nav_scratch_create(NULL, copy)};
    for (int i = 0; i < 10; i++) {
        NavPoint from = plan_random_point(plan, seed), to = plan_random_point(plan, seed);
        NavPath path, again;
        pki_nav_find_path(&other, pki_nav_nearest(&other, from.at), pki_nav_nearest(&other, to.at), &again);
        pki_nav_find_path(&plan->nav, pki_nav_nearest(&plan->nav, from.at), pki_nav_nearest(&plan->nav, to.at), &path);
        assert_int_equal(again.work, path.work);
        assert_int_equal(again.count, path.count);
        assert_memory_equal(again.points, path.points, path.count * sizeof(Vec3));
    }
    nav_free(&other);
}

static pk_status unpack(const pk_allocator *allocator, const Writer *writer, size_t size, NavMesh **mesh) {
    return pki_nav_read(allocator, &(Reader){writer->bytes.at, writer->bytes.at + size, false}, mesh, NULL);
}

static void a_packed_mesh_gives_the_same_bits(void **state) {
    (void)state;
    const pk_allocator allocator = pki_allocator_or_default(NULL);
    for (uint64_t round = 0; round < plan_rounds(150); round++) {
        uint64_t seed = round + 1;
        Plan plan;
        plan_make(&plan, (PlanKind)(round % PLAN_KINDS), PLAN_DOORS, PLAN_CONNECTIONS, &seed);
        Writer writer = {.allocator = &allocator};
        pki_nav_write(plan.mesh, &writer);
        NavMesh *copy;
        assert_ok(unpack(NULL, &writer, writer.bytes.count, &copy));
        assert_ok(pki_path_build_tables(copy, NULL));
        expect_same_paths(&plan, copy, &seed);
        assert_int_equal(unpack(NULL, &writer, test_random_below(&seed, writer.bytes.count), &copy), PK_ERROR_FORMAT);
        writer.bytes.at[test_random_below(&seed, writer.bytes.count)] ^= (uint8_t)(1 << round % 8);
        pk_status status = unpack(NULL, &writer, writer.bytes.count, &copy);
        assert_true(status == PK_OK || status == PK_ERROR_FORMAT);
        pki_nav_destroy(copy);
        ARRAY_FREE(&allocator, writer.bytes);
        plan_free(&plan);
    }
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    const NavDoor door = {{5, 3, 2}, {5, 3, 4}, 0};
    const NavConnection ladder = {{1, 0, 3}, {1, 3, 3}, 0, true};
    const NavFeatures features = {&door, &ladder, 1, 1};
    const uint8_t blocked[] = {0, 0, 0, 0, 1, 0, 0, 0, 0};
    const NavGrid grid = {blocked, 3, 3, 2, 0.4f, {0, 0, 0}};
    const NavFaces faces[] = {storey_faces, stacked_terrain()};
    for (int source = 0; source < 3; source++) {
        for (TestMemory memory = {.fail_at = 1};; memory = (TestMemory){.fail_at = memory.fail_at + 1}) {
            const pk_allocator allocator = test_allocator(&memory);
            NavMesh *mesh;
            pk_status status = source == 2 ? pki_nav_from_grid(&allocator, &grid, &features, &mesh, NULL)
                                           : pki_nav_from_faces(&allocator, &faces[source], &features, &mesh, NULL);
            if (status == PK_OK) status = pki_path_build_tables(mesh, NULL);
            assert_int_equal(status, memory.calls < memory.fail_at ? PK_OK : PK_ERROR_MEMORY);
            pki_nav_destroy(mesh);
            assert_int_equal(memory.blocks, 0);
            if (status == PK_OK) break;
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floors_above_one_another_stay_apart),
        cmocka_unit_test(a_ladder_joins_floors),
        cmocka_unit_test(untidy_triangles_are_mended),
        cmocka_unit_test(vertices_that_only_give_height_cost_a_path_nothing),
        cmocka_unit_test(bad_faces_are_refused_by_cause),
        cmocka_unit_test(a_heap_of_triangles_is_safe),
        cmocka_unit_test(a_packed_mesh_gives_the_same_bits),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
