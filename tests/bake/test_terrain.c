/* Baking hills: the navmesh lies on the ground, and has no cracks between its tiles. */
#include "bake/imports.h"

enum {
    SIDE = 80, /* in metres, which is more than three tiles */
    WAVES = 3,
    PROBES = 3000
};

/* Waves that together are never too steep, with a few holes, so that the floor has outlines to trace. */
static const char *put_hills(uint64_t seed, bool holes[SIDE][SIDE]) {
    const char *path = test_scratch_path("hills.obj");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    float along_x[WAVES], along_z[WAVES];
    for (int i = 0; i < WAVES; i++) {
        along_x[i] = test_random_between(&seed, 0.05f, 0.3f);
        along_z[i] = test_random_between(&seed, -0.3f, 0.3f);
    }
    for (int z = 0; z <= SIDE; z++) {
        for (int x = 0; x <= SIDE; x++) {
            float y = 0;
            for (int i = 0; i < WAVES; i++)
                y += 0.25f * sinf(along_x[i] * (float)x + along_z[i] * (float)z) / hypotf(along_x[i], along_z[i]);
            fprintf(file, "v %d %.3f %d\n", x, y, z);
        }
    }
    for (int z = 0; z < SIDE; z++) {
        for (int x = 0; x < SIDE; x++) {
            int first = z * (SIDE + 1) + x + 1;
            holes[z][x] = test_random_below(&seed, 200) == 0;
            if (!holes[z][x]) fprintf(file, "f %d %d %d %d\n", first, first + SIDE + 1, first + SIDE + 2, first + 1);
        }
    }
    fclose(file);
    return path;
}

static void assert_lies_on_the_ground(TestStage *stage) {
    uint64_t seed = 1;
    for (int i = 0; i < PROBES; i++) {
        pk_vec3 at;
        assert_ok(pk_navmesh_random_point(stage->world, NULL, &seed, &at));
        if (test_stage_sees(stage, (pk_vec3){at.x, at.y + 0.35f, at.z}, (pk_vec3){at.x, at.y - 0.35f, at.z}))
            fail_msg("there is no ground at [%g, %g, %g]", at.x, at.y, at.z);
    }
}

static bool is_clear_of_holes(bool holes[SIDE][SIDE], pk_vec3 at) {
    for (int z = (int)at.z - 2; z <= (int)at.z + 2; z++)
        for (int x = (int)at.x - 2; x <= (int)at.x + 2; x++)
            if (x < 0 || z < 0 || x >= SIDE || z >= SIDE || holes[z][x]) return false;
    return true;
}

static void assert_only_holes_stop_a_walk(TestStage *stage, bool holes[SIDE][SIDE]) {
    uint64_t seed = 1;
    for (int i = 0; i < PROBES; i++) {
        pk_vec3 from, to;
        pk_walk walk;
        assert_ok(pk_navmesh_random_point(stage->world, NULL, &seed, &from));
        assert_ok(pk_navmesh_random_point(stage->world, NULL, &seed, &to));
        assert_ok(pk_navmesh_walk_ray(stage->world, &from, &to, &walk, sizeof walk));
        if (walk.result == PK_ANSWER_BLOCKED && is_clear_of_holes(holes, walk.end))
            fail_msg("a walk stops in the open, at [%g, %g, %g]", walk.end.x, walk.end.y, walk.end.z);
    }
}

static void random_hills_bake_whole(void **state) {
    (void)state;
    static bool holes[SIDE][SIDE];
    for (uint64_t seed = 1; seed <= 4; seed++) {
        TestStage stage = test_stage_on(import_level(put_hills(seed, holes), "", NULL), NULL);
        assert_lies_on_the_ground(&stage);
        assert_only_holes_stop_a_walk(&stage, holes);
        test_stage_close(&stage);
    }
}

static void steep_hills_from_a_file_are_followed(void **state) {
    (void)state;
    TestStage stage = test_stage_on(import_level(test_data_path("levels/undulating.obj"), "", NULL), NULL);
    assert_lies_on_the_ground(&stage);
    test_stage_close(&stage);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_hills_bake_whole),
        cmocka_unit_test(steep_hills_from_a_file_are_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
