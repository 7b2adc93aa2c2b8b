/* A bake keeps to the agent's measures, wherever the geometry lies among the voxels. */
#include "bake/imports.h"

enum {
    MAX_VERTICES = 16384,
    STEP_ROUNDS = 56,
    STAIR_ROUNDS = 12,
    DOOR_ROUNDS = 36,
    CORRIDOR_ROUNDS = 8
};

/* A scene is built along x, and then turned about the origin and moved. */
typedef struct Scene {
    pk_vec3 vertices[MAX_VERTICES];
    uint32_t count;
    float angle, tilt; /* `tilt` is the rise of the whole scene in a metre of x */
    pk_vec3 offset;
    pk_navmesh_def def;
} Scene;

static Scene scene;

static pk_vec3 placed(float x, float y, float z) {
    float c = cosf(scene.angle), s = sinf(scene.angle);
    return (pk_vec3){scene.offset.x + c * x - s * z, scene.offset.y + y + scene.tilt * x,
                     scene.offset.z + s * x + c * z};
}

static void add_triangle(pk_vec3 a, pk_vec3 b, pk_vec3 c) {
    assert_true(scene.count + 3 <= MAX_VERTICES);
    scene.vertices[scene.count++] = a;
    scene.vertices[scene.count++] = b;
    scene.vertices[scene.count++] = c;
}

static void add_quad(pk_vec3 a, pk_vec3 b, pk_vec3 c, pk_vec3 d) {
    add_triangle(a, b, c);
    add_triangle(a, c, d);
}

/* A strip across the scene, from one x and height to another. */
static void add_strip(float x0, float y0, float x1, float y1, float half_width) {
    add_quad(placed(x0, y0, -half_width), placed(x0, y0, half_width), placed(x1, y1, half_width),
             placed(x1, y1, -half_width));
}

static void add_box(pk_vec3 low, pk_vec3 high) {
    static const int faces[6][4] = {{2, 6, 7, 3}, {0, 1, 5, 4}, {0, 4, 6, 2}, {1, 3, 7, 5}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    pk_vec3 c[8];
    for (int i = 0; i < 8; i++) c[i] = placed(i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z);
    for (int i = 0; i < 6; i++) add_quad(c[faces[i][0]], c[faces[i][1]], c[faces[i][2]], c[faces[i][3]]);
}

/* Every fourth scene lies along the voxels. */
static void begin_scene(uint64_t *seed) {
    scene.count = 0;
    scene.tilt = 0;
    scene.angle = test_random_below(seed, 4) ? test_random_between(seed, 0, 6.283f) : 0;
    scene.offset = (pk_vec3){0, test_random_between(seed, -1, 1), 0};
    pk_navmesh_def_init(&scene.def, sizeof scene.def);
}

static TestStage bake_scene(void) {
    pk_mesh navmesh;
    pk_error error;
    if (pk_navmesh_bake(&(pk_mesh){scene.vertices, NULL, scene.count, scene.count / 3}, &scene.def, &navmesh, &error) !=
        PK_OK)
        fail_msg("%s", error.message);
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.agent_radius = 0;
    def.navmesh_vertices = navmesh.vertices;
    def.navmesh_vertex_count = navmesh.vertex_count;
    def.polygons = navmesh.triangles;
    def.polygon_count = navmesh.triangle_count;
    pk_level *level;
    assert_ok(pk_level_create(&def, &level, &error));
    pk_mesh_release(&navmesh);
    return test_stage_on(level, NULL);
}

static void assert_is_floor(const TestStage *stage, pk_vec3 at) {
    pk_vec3 nearest;
    assert_ok(pk_navmesh_nearest(stage->world, &at, NULL, &nearest));
    if (hypotf(nearest.x - at.x, nearest.z - at.z) > 0.01f || fabsf(nearest.y - at.y) > 0.5f)
        fail_msg("there is no floor at [%g, %g, %g]", at.x, at.y, at.z);
}

static bool connects(pk_vec3 from, pk_vec3 to) {
    TestStage stage = bake_scene();
    assert_is_floor(&stage, from);
    assert_is_floor(&stage, to);
    float length;
    assert_ok(pk_path_length(stage.world, &from, &to, &length));
    test_stage_close(&stage);
    return isfinite(length);
}

typedef enum StepKind {
    STEP_RISER,
    STEP_NO_RISER,
    STEP_SUNK_BLOCK,
    STEP_STACKED_BLOCKS,
    STEP_BEVEL,
    STEP_FENCE,
    STEP_CRACK,
    STEP_KINDS
} StepKind;

/* Returns the height of the floor beyond it. */
static float add_step(StepKind kind, float x, float height, float size) {
    bool floor_goes_on = kind == STEP_SUNK_BLOCK || kind == STEP_STACKED_BLOCKS || kind == STEP_FENCE;
    float top = x + (kind == STEP_BEVEL ? height / 3 : kind == STEP_CRACK ? 0.02f : 0);
    add_strip(-size, 0, floor_goes_on ? size : x, 0, size / 2);
    if (kind == STEP_RISER || kind == STEP_BEVEL || kind == STEP_FENCE) add_strip(x, 0, top, height, size / 2);
    if (kind == STEP_SUNK_BLOCK) add_box((pk_vec3){x, -1, -size / 2}, (pk_vec3){size, height, size / 2});
    for (int i = 0; kind == STEP_STACKED_BLOCKS && i < 2; i++)
        add_box((pk_vec3){x, height * (float)i / 2, -size / 2}, (pk_vec3){size, height * (float)(i + 1) / 2, size / 2});
    if (!floor_goes_on) add_strip(top, height, size, height, size / 2);
    return kind == STEP_FENCE ? 0 : height;
}

static void agent_step_holds_for_any_voxel_radius_and_height(void **state) {
    (void)state;
    static const float voxels[] = {NAN, 0.25f, 0.4f}, radii[] = {0, 0.4f, 1.2f}, steps[] = {0.1f, 0.3f, 0.5f};
    for (uint64_t round = 0; round < STEP_ROUNDS; round++) {
        uint64_t seed = round / 2 + 1;
        begin_scene(&seed);
        StepKind kind = (StepKind)(round / 2 % STEP_KINDS);
        scene.def.voxel = voxels[test_random_below(&seed, 3)];
        scene.def.agent_radius = radii[test_random_below(&seed, 3)];
        scene.def.agent_step = steps[test_random_below(&seed, 3)];
        if (kind != STEP_BEVEL && kind != STEP_CRACK && test_random_below(&seed, 2))
            scene.tilt = test_random_between(&seed, -0.5f, 0.5f);
        bool too_high = round % 2;
        float size = 5 + 4 * scene.def.agent_radius;
        float beyond =
            add_step(kind, test_random_between(&seed, 0, 0.4f), scene.def.agent_step + (too_high ? 0.01f : 0), size);
        if (test_random_below(&seed, 4) == 0) add_strip(-size, 5000, size, 5000, size / 2);
        if (connects(placed(-size / 2, 0, 0), placed(size / 2, beyond, 0)) == too_high)
            fail_msg("round %d: step of kind %d, voxel %g, radius %g, agent_step %g, tilt %g, angle %g", (int)round,
                     kind, scene.def.voxel, scene.def.agent_radius, scene.def.agent_step, scene.tilt, scene.angle);
    }
}

static void stairs_and_ramps_are_climbed_in_coarse_voxels(void **state) {
    (void)state;
    for (uint64_t round = 0; round < STAIR_ROUNDS; round++) {
        uint64_t seed = round + 1;
        begin_scene(&seed);
        bool stairs = round % 2;
        scene.def.voxel = test_random_between(&seed, 0.1f, 0.5f);
        scene.def.agent_step = stairs ? 0.18f : 0;
        add_strip(-5, 0, 0, 0, 2.5f);
        for (int tread = 0; tread < 10; tread++) {
            float i = (float)tread;
            if (stairs) add_strip(0.25f * i, 0.18f * i, 0.25f * i, 0.18f * (i + 1), 2.5f);
            add_strip(0.25f * i, 0.18f * (i + stairs), 0.25f * (i + 1), 0.18f * (i + 1), 2.5f);
        }
        add_strip(2.5f, 1.8f, 7.5f, 1.8f, 2.5f);
        if (!connects(placed(-2.5f, 0, 0), placed(5, 1.8f, 0)))
            fail_msg("round %d, voxel %g", (int)round, scene.def.voxel);
    }
}

static void a_doorway_passes_an_agent_only_if_it_fits(void **state) {
    (void)state;
    static const float widths[] = {0.9f, 0.7f, 0.82f, 1.05f}, depths[] = {0, 0.2f, 3};
    for (uint64_t round = 0; round < DOOR_ROUNDS; round++) {
        uint64_t seed = round + 1;
        begin_scene(&seed);
        float width = widths[round % 4], depth = depths[round / 4 % 3], z = test_random_between(&seed, -0.8f, 0);
        /* Large levels get the second size by default. */
        scene.def.voxel = test_random_below(&seed, 3) ? NAN : 0.2f;
        add_strip(-4, 0, 4, 0, 2);
        add_box((pk_vec3){-depth / 2, 0, -2}, (pk_vec3){depth / 2, 3, z});
        add_box((pk_vec3){-depth / 2, 0, z + width}, (pk_vec3){depth / 2, 3, 2});
        add_box((pk_vec3){-depth / 2, 2, z}, (pk_vec3){depth / 2, 3, z + width});
        /* A speck of floor sets the tiles' origin, here so that they meet at the doorway. */
        float corner = test_random_between(&seed, -0.6f, 0.6f) - (isnan(scene.def.voxel) ? 25.6f : 51.2f);
        if (round % 5 == 0)
            add_triangle((pk_vec3){corner, 0, -5}, (pk_vec3){corner, 0, -4.9f}, (pk_vec3){corner + 0.1f, 0, -5});
        if (connects(placed(-2.8f, 0, 0), placed(2.8f, 0, 0)) != (width > 0.8f))
            fail_msg("round %d: width %g, depth %g, voxel %g, angle %g", (int)round, width, depth, scene.def.voxel,
                     scene.angle);
    }
}

static void a_narrow_corridor_is_open_round_corners_and_up_stairs(void **state) {
    (void)state;
    /* In round 134, Recast's first outline is pinched shut at a bend. */
    for (uint64_t round = 130; round < 130 + CORRIDOR_ROUNDS; round++) {
        uint64_t seed = round + 1;
        begin_scene(&seed);
        scene.def.voxel = round % 2 ? NAN : 0.2f;
        add_strip(-5, 0, 5, 0, 2);
        add_box((pk_vec3){-2, 0, -2}, (pk_vec3){2, 4, -1.5f});
        add_box((pk_vec3){-2, 0, -0.6f}, (pk_vec3){-0.9f, 4, 2});
        add_box((pk_vec3){0, 0, -2}, (pk_vec3){2, 4, 0.6f});
        add_box((pk_vec3){-2, 0, 1.5f}, (pk_vec3){2, 4, 2});
        for (int i = 1; i <= 5; i++) add_box((pk_vec3){0.3f * (float)i, 0, -2}, (pk_vec3){5, 0.2f * (float)i, 2});
        if (!connects(placed(-3.5f, 0, 0), placed(3.5f, 1, 0))) fail_msg("round %d, angle %g", (int)round, scene.angle);
    }
}

/* Storeys 3 m apart. The ramps between them go back and forth in two lanes. */
static void build_tower(int storeys, bool ramps) {
    begin_scene(&(uint64_t){1});
    scene.angle = 0;
    scene.def.voxel = 0.4f;
    for (int i = 0; i < storeys; i++) {
        float y = 3 * (float)i;
        add_strip(-4, y, 0, y, 3);
        if (!ramps || i + 1 == storeys) continue;
        add_quad(placed(0, y, -3), placed(0, y, 0), placed(3, y + 1.5f, 0), placed(3, y + 1.5f, -3));
        add_strip(3, y + 1.5f, 6, y + 1.5f, 3);
        add_quad(placed(0, y + 3, 0), placed(0, y + 3, 3), placed(3, y + 1.5f, 3), placed(3, y + 1.5f, 0));
    }
}

static void a_tower_bakes_whole_or_is_refused_by_the_limit(void **state) {
    (void)state;
    build_tower(PK_MAX_STOREYS, true);
    assert_true(connects(placed(-2, 0, 0), placed(-2, 3 * (PK_MAX_STOREYS - 1), 0)));

    build_tower(200, false);
    TestStage stage = bake_scene();
    for (int i = 0; i < 200; i++) assert_is_floor(&stage, placed(-2, 3 * (float)i, 0));
    test_stage_close(&stage);

    build_tower(PK_MAX_STOREYS + 1, true);
    pk_mesh navmesh;
    pk_error error;
    assert_int_equal(
        pk_navmesh_bake(&(pk_mesh){scene.vertices, NULL, scene.count, scene.count / 3}, &scene.def, &navmesh, &error),
        PK_ERROR_LIMIT);
    assert_contains(error.message, "the limit of 63 storeys");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agent_step_holds_for_any_voxel_radius_and_height),
        cmocka_unit_test(stairs_and_ramps_are_climbed_in_coarse_voxels),
        cmocka_unit_test(a_doorway_passes_an_agent_only_if_it_fits),
        cmocka_unit_test(a_narrow_corridor_is_open_round_corners_and_up_stairs),
        cmocka_unit_test(a_tower_bakes_whole_or_is_refused_by_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
