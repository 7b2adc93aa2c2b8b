#include "bake/imports.h"

#include <assimp/cexport.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <unistd.h>

typedef struct Obj {
    char text[16384];
} Obj;

static void add_text(Obj *obj, const char *text) {
    size_t length = strlen(obj->text);
    snprintf(obj->text + length, sizeof obj->text - length, "%s", text);
}

/* A box whose top rises by `rise` towards +x. */
static void add_block(Obj *obj, pk_vec3 low, pk_vec3 high, float rise) {
    for (int i = 0; i < 8; i++) {
        char line[128];
        snprintf(line, sizeof line, "v %g %g %g\n", i & 1 ? high.x : low.x, i & 2 ? high.y + rise * (i & 1) : low.y,
                 i & 4 ? high.z : low.z);
        add_text(obj, line);
    }
    add_text(obj, "f -6 -2 -1 -5\nf -8 -7 -3 -4\nf -8 -4 -2 -6\nf -7 -5 -1 -3\nf -8 -6 -5 -7\nf -4 -3 -1 -2\n");
}

/* A yard with a pillar, and a ramp up to a deck that has room to walk under it. */
static Obj yard(void) {
    Obj obj = {""};
    add_block(&obj, (pk_vec3){0, -0.2f, 0}, (pk_vec3){20, 0, 10}, 0);
    add_block(&obj, (pk_vec3){4, 0, 6}, (pk_vec3){5, 3, 7}, 0);
    add_block(&obj, (pk_vec3){6, -0.1f, 0}, (pk_vec3){14, 0, 3}, 3);
    add_block(&obj, (pk_vec3){14, 2.8f, 0}, (pk_vec3){20, 3, 10}, 0);
    return obj;
}

static float walk(const TestStage *stage, pk_vec3 from, pk_vec3 to) {
    float length;
    assert_ok(pk_path_length(stage->world, &from, &to, &length));
    return length;
}

static float climb_to_deck(const char *path, const char *keys) {
    TestStage stage = test_stage_on(import_level(path, keys, NULL), NULL);
    float length = walk(&stage, (pk_vec3){1, 0, 1.5f}, (pk_vec3){17, 3, 1.5f});
    test_stage_close(&stage);
    return length;
}

static void a_mesh_gives_sight_floors_and_places(void **state) {
    (void)state;
    TestStage stage = test_stage_on(import_level(put_text("yard.obj", yard().text), "", NULL), NULL);
    assert_false(test_stage_sees(&stage, (pk_vec3){1, 1.6f, 6.5f}, (pk_vec3){9, 1.6f, 6.5f}));
    assert_true(test_stage_sees(&stage, (pk_vec3){1, 1.6f, 8}, (pk_vec3){19, 1.6f, 8}));
    assert_false(test_stage_sees(&stage, (pk_vec3){17, 1.6f, 8}, (pk_vec3){17, 4.6f, 8}));
    assert_near(walk(&stage, (pk_vec3){1, 0, 8.5f}, (pk_vec3){17, 0, 8.5f}), 16, 1e-3);
    assert_true(walk(&stage, (pk_vec3){17, 0, 8.5f}, (pk_vec3){17, 3, 8.5f}) > 20);
    pk_vec3 floor;
    assert_ok(pk_level_get_floor(stage.level, &(pk_vec3){17, NAN, 8}, &floor));
    assert_near(floor.y, 0, 0.06);
    assert_ok(pk_level_get_floor(stage.level, &(pk_vec3){10, 2, 1.5f}, &floor));
    assert_near(floor.y, 1.5, 0.1);
    pk_error error;
    assert_ok(pk_level_check_position(stage.level, &(pk_vec3){3.9f, 0, 6.5f}, &error));
    assert_int_equal(pk_level_check_position(stage.level, &(pk_vec3){4.5f, 0, 6.5f}, &error), PK_ERROR_ARGUMENT);
    assert_contains(error.message, "inside a wall");
    assert_int_equal(pk_level_check_position(stage.level, &(pk_vec3){40, 0, 6}, &error), PK_ERROR_ARGUMENT);
    assert_contains(error.message, "off the level");
    test_stage_close(&stage);
}

static void a_thick_wall_has_no_room_inside(void **state) {
    (void)state;
    Obj obj = yard();
    add_block(&obj, (pk_vec3){7, 0, 5}, (pk_vec3){11, 3, 9}, 0);
    pk_level *level = import_level(put_text("thick.obj", obj.text), "", NULL);
    pk_error error = {0};
    pk_level_check_position(level, &(pk_vec3){9, 0, 7}, &error);
    assert_contains(error.message, "inside a wall");
    assert_ok(pk_level_check_position(level, &(pk_vec3){9, 3, 7}, &error));
    TestStage stage = test_stage_on(level, NULL);
    pk_vec3 nearest;
    assert_ok(pk_navmesh_nearest(stage.world, &(pk_vec3){9, 0, 7}, NULL, &nearest));
    assert_true(hypotf(hypotf(nearest.x - 9, nearest.z - 7), nearest.y) > 2);
    test_stage_close(&stage);

    char yaml[PK_MAX_PATH + 32];
    snprintf(yaml, sizeof yaml, "level: {file: '%s'}", test_scratch_path("thick.obj"));
    pk_assets *assets = test_assets(yaml);
    pk_bake_def def;
    pk_bake_def_init(&def, sizeof def);
    pk_axes_init(&def.axes, PK_AXES_UNITY);
    assert_ok(pk_bake_level(assets, &def, &level));
    assert_int_equal(pk_level_check_position(level, &(pk_vec3){9, 0, -7}, NULL), PK_ERROR_ARGUMENT);
    assert_ok(pk_level_check_position(level, &(pk_vec3){9, 3, -7}, NULL));
    pk_level_destroy(level);
    pk_assets_destroy(assets);

    /* A room that is a plain box has the same faces, but no floor outside. */
    obj = (Obj){""};
    add_block(&obj, (pk_vec3){7, 0, 5}, (pk_vec3){11, 3, 9}, 0);
    add_text(&obj, "f -8 -4 -3 -7\n");
    level = import_level(put_text("room.obj", obj.text), "", NULL);
    assert_ok(pk_level_check_position(level, &(pk_vec3){9, 0, 7}, &error));
    pk_level_destroy(level);
}

static void the_agents_measures_decide_where_it_walks(void **state) {
    (void)state;
    const char *path = put_text("yard.obj", yard().text);
    assert_near(climb_to_deck(path, ""), 16, 1e-3);
    assert_true(isinf(climb_to_deck(path, "agent_slope: 10")));
    assert_true(isinf(climb_to_deck(path, "agent_radius: 1.6")));
    TestStage stage = test_stage_on(import_level(path, "agent_height: 3", NULL), NULL);
    assert_true(walk(&stage, (pk_vec3){1, 0, 8.5f}, (pk_vec3){17, 0, 8.5f}) > 17);
    test_stage_close(&stage);

    Obj kerb = {""};
    add_block(&kerb, (pk_vec3){0, 2, 0}, (pk_vec3){10, 2.6f, 3}, 0);
    add_block(&kerb, (pk_vec3){10, 2, 0}, (pk_vec3){20, 3, 3}, 0);
    path = put_text("kerb.obj", kerb.text);
    assert_near(climb_to_deck(path, ""), 16, 1e-3);
    assert_true(isinf(climb_to_deck(path, "agent_step: 0.25")));
}

static void degenerate_and_duplicate_triangles_are_tolerated(void **state) {
    (void)state;
    Obj obj = yard();
    add_text(&obj, yard().text);
    add_text(&obj, "v 0 0 0\nv 1 0 1\nv 2 0 2\nf -1 -2 -3\nf -1 -1 -1\nf -1 -2 -2\nl -1 -2\np -1\n");
    assert_near(climb_to_deck(put_text("untidy.obj", obj.text), ""), 16, 1e-3);
}

/* The yard, doubled in size and moved by its node. */
static const char *export_yard(const char *format, const char *name) {
    const struct aiScene *scene = aiImportFile(put_text("yard.obj", yard().text), aiProcess_Triangulate);
    assert_non_null(scene);
    scene->mRootNode->mChildren[0]->mTransformation =
        (struct aiMatrix4x4){2, 0, 0, 100, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1};
    const char *path = test_scratch_path(name);
    assert_int_equal(aiExportScene(scene, format, path, 0), aiReturn_SUCCESS);
    aiReleaseImport(scene);
    return path;
}

static pk_level_info info_of(const char *path, const char *keys) {
    pk_level *level = import_level(path, keys, NULL);
    pk_level_info info;
    assert_ok(pk_level_get_info(level, &info, sizeof info));
    pk_level_destroy(level);
    return info;
}

static void every_format_applies_its_nodes_transforms(void **state) {
    (void)state;
    static const char *const formats[][2] = {{"gltf2", "a.gltf"}, {"glb2", "a.glb"}, {"fbxa", "a.FBX"}};
    for (uint32_t i = 0; i < PK_COUNT(formats); i++) {
        const char *path = export_yard(formats[i][0], formats[i][1]);
        pk_level_info info = info_of(path, "voxel: 0.3");
        assert_int_equal(info.triangle_count, 48);
        assert_near(info.low.x, 100, 1e-3);
        assert_near(info.high.x, 140, 1e-3);
        assert_near(info.high.z, 20, 1e-3);
        assert_near(info_of(path, "voxel: 0.3, scale: 0.5").high.x, 70, 1e-3);
        /* Assimp leaks if an FBX file is cut inside a block, so the cut comes early. */
        assert_int_equal(truncate(path, 30), 0);
        assert_contains(import_problem(path, ""), "mesh");
    }
}

static void scale_and_up_turn_a_file_into_metres(void **state) {
    (void)state;
    const char *path = put_text("z.obj", "v 0 0 100\nv 800 0 100\nv 800 500 100\nv 0 500 100\nf 1 2 3 4\n");
    pk_level_info info = info_of(path, "scale: 0.01, up: Z");
    assert_near(info.high.x, 8, 1e-4);
    assert_near(info.low.z, -5, 1e-4);
    assert_near(info.low.y, 1, 0.05);
    assert_contains(import_problem(path, "scale: 0.01"), "is `up` right?");
    assert_contains(import_problem(path, "scale: 0.001, up: z"), "are `scale` and `up` right?");
}

static void an_fbx_file_states_its_units_and_its_up(void **state) {
    (void)state;
    const char *path = put_text(
        "z.fbx",
        "FBXHeaderExtension: {\n FBXHeaderVersion: 1003\n FBXVersion: 7400\n}\n"
        "GlobalSettings: {\n Version: 1000\n Properties70: {\n"
        "  P: \"UpAxis\", \"int\", \"Integer\", \"\",2\n  P: \"UpAxisSign\", \"int\", \"Integer\", \"\",1\n"
        "  P: \"FrontAxis\", \"int\", \"Integer\", \"\",1\n  P: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1\n"
        "  P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",1\n }\n}\n"
        "Objects: {\n Geometry: 1, \"Geometry::floor\", \"Mesh\" {\n"
        "  Vertices: *12 {\n   a: 0,0,100,800,0,100,800,500,100,0,500,100\n  }\n"
        "  PolygonVertexIndex: *4 {\n   a: 0,1,2,-4\n  }\n  Layer: 0 {\n  }\n }\n"
        " Model: 2, \"Model::floor\", \"Mesh\" {\n  Version: 232\n }\n}\n"
        "Connections: {\n C: \"OO\",2,0\n C: \"OO\",1,2\n}\n");
    pk_level_info info = info_of(path, "");
    assert_near(info.high.x, 8, 1e-4);
    assert_near(info.low.z, -5, 1e-4);
    assert_near(info.low.y, 1, 0.05);
}

static void obj_files_read_however_they_are_saved(void **state) {
    (void)state;
    static const char *const forms[] = {
        "v 0 0 0\nv 0 0 4\nv 6 0 4\nv 6 0 0\nf 1 2 3 4\n",
        "\xEF\xBB\xBFv 0 0 0\r\nv 0 0 4 \r\n\r\n  v\t6 0 4\r\nv 6.0 +0 0e0 # last\r\nf 1 2 3 4",
        "mtllib absent.mtl\nusemtl a\nv 0 0 0 1 1 1\nv 0 0 4\nv 6 0 4\nv 6 0 0\nvn 0 1 0\nf 1//1 2//1 \\\n3//1 4//1\n",
        "v 0 0 0\nv 0 0 4\nv 6 0 4\nv 6 0 0\nf 4 3 2 1\n"};
    for (uint32_t i = 0; i < PK_COUNT(forms); i++) {
        pk_level_info info = info_of(put_text("a.obj", forms[i]), "");
        assert_int_equal(info.triangle_count, 2);
        assert_near(info.high.x, 6, 0);
        assert_near(info.high.z, 4, 0);
    }
}

static void bad_meshes_are_refused_by_cause(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"a.obj", "", "the mesh is empty"},
        {"a.obj", "v 0 0 0\n", "the mesh is empty"},
        {"a.obj", "v 0 0 0\nv 1 nan 0\n", "a.obj:2: the coordinate 'nan' is not a finite number"},
        {"a.obj", "v 0,5 0 0\n", "a.obj:1: the coordinate '0,5'"},
        {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 4\n", "a.obj:4: a face uses vertex 4, but there are only 3"},
        {"a.obj", "v 0 0 0\nv 0 0 1\nv 2e6 0 0\nf 1 2 3\n", "1000000"},
        {"a.obj", "v 0 0 0\nv 0 0 9e5\nv 9e5 0 0\nf 1 2 3\n", "set `scale`"},
        {"a.glb", "", "the mesh is empty"},
        {"a.glb", "version https://git-lfs", "Git LFS pointer"},
        {"a.gltf", "{]", "not a readable mesh"},
        {"a.fbx", "not a mesh at all", "not a readable mesh"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++)
        assert_contains(import_problem(put_text(cases[i][0], cases[i][1]), ""), cases[i][2]);
    assert_int_equal(truncate(put_text("a.glb", ""), PK_MAX_MESH_SIZE + 1), 0);
    assert_contains(import_problem(test_scratch_path("a.glb"), ""), "the limit is 268435456");

    pk_mesh mesh = {(const pk_vec3[]){{0, 0, 0}, {0, 0, 9}, {9, NAN, 0}}, (const uint32_t[]){0, 1, 2}, 3, 1}, navmesh;
    pk_error error;
    assert_int_not_equal(pk_navmesh_bake(&mesh, NULL, &navmesh, &error), PK_OK);
    assert_contains(error.message, "NaN");
}

static void too_many_triangles_are_refused_before_they_are_made(void **state) {
    (void)state;
    const char *path = put_text("many.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\n");
    FILE *file = fopen(path, "a");
    for (int corner = 0; corner < PK_MAX_MESH_TRIANGLES + 100000; corner++) fputs(corner % 200 ? " 1" : "\nf 2", file);
    fclose(file);
    assert_contains(import_problem(path, ""), "more triangles than the limit");
}

static void baked_triangles_all_face_up(void **state) {
    (void)state;
    static const char *const files[] = {"levels/nav_test.obj", "levels/undulating.obj"};
    for (uint32_t i = 0; i < PK_COUNT(files); i++) {
        pk_mesh mesh, navmesh;
        assert_ok(pk_mesh_load(test_data_path(files[i]), NULL, &mesh, NULL));
        assert_ok(pk_navmesh_bake(&mesh, NULL, &navmesh, NULL));
        for (const uint32_t *at = navmesh.triangles; at < navmesh.triangles + 3 * navmesh.triangle_count; at += 3) {
            pk_vec3 a = navmesh.vertices[at[0]], b = navmesh.vertices[at[1]], c = navmesh.vertices[at[2]];
            assert_true((double)(b.z - a.z) * (c.x - a.x) > (double)(b.x - a.x) * (c.z - a.z));
        }
        pk_mesh_release(&navmesh);
        pk_mesh_release(&mesh);
    }
}

static bool watch(void *user, float done) {
    float *last = user;
    assert_true(done >= last[0] && done <= 1);
    last[0] = done;
    return done < last[1];
}

static void a_bake_shows_progress_and_can_be_cancelled(void **state) {
    (void)state;
    pk_mesh mesh, navmesh;
    assert_ok(
        pk_mesh_load(put_text("a.obj", "v 0 0 0\nv 0 0 4\nv 200 0 4\nv 200 0 0\nf 1 2 3 4\n"), NULL, &mesh, NULL));
    pk_navmesh_def def;
    pk_navmesh_def_init(&def, sizeof def);
    float last[2] = {0, 2};
    def.progress = watch;
    def.user = last;
    assert_ok(pk_navmesh_bake(&mesh, &def, &navmesh, NULL));
    assert_near(last[0], 1, 0);
    pk_mesh_release(&navmesh);
    last[0] = 0, last[1] = 0.3f;
    assert_int_equal(pk_navmesh_bake(&mesh, &def, &navmesh, NULL), PK_ERROR_STATE);
    assert_true(last[0] < 1);
    pk_mesh_release(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mesh_gives_sight_floors_and_places),
        cmocka_unit_test(a_thick_wall_has_no_room_inside),
        cmocka_unit_test(the_agents_measures_decide_where_it_walks),
        cmocka_unit_test(degenerate_and_duplicate_triangles_are_tolerated),
        cmocka_unit_test(every_format_applies_its_nodes_transforms),
        cmocka_unit_test(scale_and_up_turn_a_file_into_metres),
        cmocka_unit_test(an_fbx_file_states_its_units_and_its_up),
        cmocka_unit_test(obj_files_read_however_they_are_saved),
        cmocka_unit_test(bad_meshes_are_refused_by_cause),
        cmocka_unit_test(too_many_triangles_are_refused_before_they_are_made),
        cmocka_unit_test(baked_triangles_all_face_up),
        cmocka_unit_test(a_bake_shows_progress_and_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
