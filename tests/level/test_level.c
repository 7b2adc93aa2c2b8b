#include "support/stage.h"

static const char rooms[] = "level:\n"
                            "  ambient_light: 0.1\n"
                            "  grid: |\n"
                            "    #########\n"
                            "    #...#...#\n"
                            "    #.=.....#\n"
                            "    #...#...#\n"
                            "    #########\n"
                            "  doors: [{name: gate, from: [4.5, 2], to: [4.5, 3]}]\n"
                            "  lights: [{name: lamp, at: [6.5, 2.5], radius: 4}]\n";

static bool sees(const TestStage *stage, float x, float z, float to_x, float to_z, float height) {
    return test_stage_sees(stage, (pk_vec3){x, height, z}, (pk_vec3){to_x, height, to_z});
}

static float light_at(const TestStage *stage, float x, float z) {
    float light = -1;
    assert_ok(pk_world_get_light(stage->world, &(pk_vec3){x, 0, z}, 1.2f, &light));
    return light;
}

static void walls_block_up_to_their_height(void **state) {
    (void)state;
    TestStage stage = test_stage(rooms);
    assert_false(sees(&stage, 1.5f, 1.5f, 7.5f, 1.5f, 1.6f));
    assert_true(sees(&stage, 1.5f, 1.5f, 7.5f, 1.5f, 3.1f));
    assert_false(sees(&stage, 1.5f, 2.5f, 3.5f, 2.5f, 0.8f));
    assert_true(sees(&stage, 1.5f, 2.5f, 3.5f, 2.5f, 1.2f));
    assert_true(sees(&stage, 1, 1.5f, 4, 1.5f, 1.6f));
    test_stage_close(&stage);

    stage = test_stage("level: {grid: \".#\\n#.\", agent_radius: 0}");
    assert_false(sees(&stage, 0.5f, 0.5f, 1.5f, 1.5f, 1));
    test_stage_close(&stage);
}

/* Where a ray enters a box that reaches down for ever; 2 if it does not. */
static double enter_box(pk_ray ray, const double low[3], const double high[3]) {
    const double from[3] = {ray.from.x, ray.from.y, ray.from.z}, to[3] = {ray.to.x, ray.to.y, ray.to.z};
    double enter = 0, leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        double a = (low[axis] - from[axis]) / (to[axis] - from[axis]);
        double b = (high[axis] - from[axis]) / (to[axis] - from[axis]);
        enter = fmax(enter, fmin(a, b));
        leave = fmin(leave, fmax(a, b));
    }
    return enter <= leave ? enter : 2;
}

static void rays_through_random_grids_equal_brute_force(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 20; round++) {
        char grid[13 * 9 + 1] = "";
        for (int i = 0; i < 13 * 9; i++) grid[i] = i % 13 == 12 ? '\n' : "#=........"[test_random_below(&seed, 10)];
        pk_level_def def;
        pk_level_def_init(&def, sizeof def);
        def.grid = grid;
        def.cell = round % 2 ? 1 : 3.25f;
        pk_level *level;
        assert_ok(pk_level_create(&def, &level, NULL));
        TestStage stage = test_stage_on(level, NULL);
        for (int i = 0; i < 500; i++) {
            float at[6];
            for (int k = 0; k < 6; k++)
                at[k] = k % 3 == 1 ? test_random_between(&seed, 0, 4) : def.cell * test_random_between(&seed, -3, 14);
            pk_ray ray = {{at[0], at[1], at[2]}, {i % 7 ? at[3] : at[0], at[4], i % 11 ? at[5] : at[2]}};
            double first = 2, size = def.cell;
            for (int row = 0; row < 9; row++)
                for (int column = 0; column < 12; column++) {
                    char cell = grid[13 * row + column];
                    const double low[3] = {column * size, -100, row * size};
                    const double high[3] = {low[0] + size, cell == '#' ? 3 : 1, low[2] + size};
                    if (cell != '.') first = fmin(first, enter_box(ray, low, high));
                }
            pk_ray_hit hit;
            assert_ok(pk_world_cast_ray(stage.world, &ray.from, &ray.to, &hit, sizeof hit));
            assert_near(hit.fraction, fmin(first, 1), 1e-6);
            assert_int_equal(test_stage_sees(&stage, ray.from, ray.to), first > 1);
        }
        test_stage_close(&stage);
    }
}

static void a_closed_door_blocks_with_its_ends(void **state) {
    (void)state;
    TestStage stage = test_stage("level: {doors: [{name: gate, from: [0, 0], to: [0, 2]}]}");
    uint32_t gate;
    assert_ok(pk_door_find(stage.world, "gate", &gate));
    for (int z = -1; z <= 3; z++) assert_int_equal(sees(&stage, -1, (float)z, 1, (float)z, 1), z < 0 || z > 2);
    pk_ray_hit hit;
    assert_ok(pk_world_cast_ray(stage.world, &(pk_vec3){-1, 1, 1}, &(pk_vec3){3, 1, 1}, &hit, sizeof hit));
    assert_int_equal(hit.door, gate);
    assert_near(hit.fraction, 0.25, 1e-6);
    assert_ok(pk_door_set_open(stage.world, gate, true));
    assert_true(sees(&stage, -1, 1, 1, 1, 1));
    assert_int_equal(pk_door_find(stage.world, "gaet", &gate), PK_ERROR_NOT_FOUND);
    assert_contains(pk_world_get_error(stage.world), "did you mean 'gate'");
    assert_int_equal(pk_door_set_open(stage.world, 1, true), PK_ERROR_ARGUMENT);
    test_stage_close(&stage);
}

static void lamps_fade_cast_shadows_and_switch(void **state) {
    (void)state;
    TestStage stage = test_stage(rooms);
    assert_near(light_at(&stage, 6.5f, 2.5f), 1, 0);
    assert_near(light_at(&stage, 5.5f, 2.5f), 0.85, 1e-6);
    assert_near(light_at(&stage, 3.5f, 2.5f), 0.1, 1e-6);
    assert_ok(pk_door_set_open(stage.world, 0, true));
    assert_near(light_at(&stage, 3.5f, 2.5f), 0.35, 1e-6);
    assert_near(light_at(&stage, 3.9f, 1.1f), 0.1, 1e-6);
    assert_ok(pk_light_set_on(stage.world, 0, false));
    assert_ok(pk_world_set_ambient_light(stage.world, 0.25f));
    assert_near(light_at(&stage, 5.5f, 2.5f), 0.25, 0);
    assert_int_equal(pk_world_set_ambient_light(stage.world, NAN), PK_ERROR_ARGUMENT);
    test_stage_close(&stage);
}

static pk_world *make_rooms(pk_world_def *def, void *level) {
    def->level = level;
    return test_world(def, rooms);
}

static void flick_switches(pk_world *world, void *level) {
    (void)level;
    uint64_t step = pk_world_get_step_count(world);
    if (step % 5 == 2) assert_ok(pk_door_set_open(world, 0, !pk_door_is_open(world, 0)));
    if (step % 7 == 3) assert_ok(pk_light_set_on(world, 0, !pk_light_is_on(world, 0)));
}

static void doors_and_lamps_are_saved_by_name(void **state) {
    (void)state;
    TestStage stage = test_stage(rooms);
    test_repeats(&(TestScene){make_rooms, flick_switches, stage.level, 40});
    assert_ok(pk_door_set_open(stage.world, 0, true));
    size_t size;
    void *save = test_save(stage.world, &size);
    TestStage patched =
        test_stage("level: {doors: [{from: [0, 0], to: [0, 2]}, {name: gate, from: [1, 0], to: [1, 2]}]}");
    assert_world_ok(patched.world, pk_world_load(patched.world, save, size));
    assert_false(pk_door_is_open(patched.world, 0));
    assert_true(pk_door_is_open(patched.world, 1));
    free(save);
    test_stage_close(&patched);
    test_stage_close(&stage);
}

static void an_agent_in_a_wall_is_refused(void **state) {
    (void)state;
    TestStage stage = test_stage(rooms);
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.name = "guard";
    def.position = (pk_vec3){4.5f, 0, 1.5f};
    pk_agent_id agent;
    assert_int_equal(pk_agent_create(stage.world, &def, &agent), PK_ERROR_ARGUMENT);
    assert_string_equal(pk_world_get_error(stage.world), "agent 'guard' at [4.5, 0, 1.5] is inside a wall");
    def.host_moves = 1;
    assert_ok(pk_agent_create(stage.world, &def, &agent));
    pk_error error;
    assert_ok(pk_level_check_position(stage.level, &(pk_vec3){1, 0, 1}, &error));
    assert_int_equal(pk_level_check_position(stage.level, &(pk_vec3){20, 0, 1}, &error), PK_ERROR_ARGUMENT);
    assert_contains(error.message, "off the level");
    test_stage_close(&stage);
}

static void a_navmesh_alone_has_walls_at_its_borders_in_any_axes(void **state) {
    (void)state;
    const pk_vec3 corners[] = {{0, 0, 50}, {400, 0, 50}, {400, 300, 50}, {0, 300, 50}};
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    pk_axes_init(&def.axes, PK_AXES_UNREAL);
    def.navmesh_vertices = corners;
    def.navmesh_vertex_count = 4;
    def.polygons = (const uint32_t[]){0, 1, 2, 3};
    def.polygon_sizes = (const uint32_t[]){4};
    def.polygon_count = 1;
    pk_world_def world_def;
    pk_world_def_init(&world_def, sizeof world_def);
    TestStage stage;
    assert_ok(pk_level_create(&def, &stage.level, NULL));
    world_def.axes = def.axes;
    world_def.level = stage.level;
    stage.world = test_world(&world_def, NULL);
    assert_true(test_stage_sees(&stage, (pk_vec3){10, 10, 200}, (pk_vec3){390, 290, 200}));
    assert_false(test_stage_sees(&stage, (pk_vec3){10, 10, 200}, (pk_vec3){410, 10, 200}));
    assert_true(test_stage_sees(&stage, (pk_vec3){10, 10, 360}, (pk_vec3){410, 10, 360}));
    pk_vec3 floor;
    assert_ok(pk_level_get_floor(stage.level, &(pk_vec3){100, 100, NAN}, &floor));
    assert_near(floor.z, 50, 1e-4);
    test_stage_close(&stage);
}

static void mistakes_name_their_place_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"level: {grid: \"..\\n.x\"}", "'x' in row 2, column 2"},
        {"level: {grid: \"..\\n.\"}", "row 2 of the grid has 1 cells, but the first has 2"},
        {"level:\n  grid:\n    ###\n    #.#\n", "write 'grid: |' above the rows"},
        {"level:\n  grid: >\n    ...\n    ...\n", "only 'grid: |' keeps the rows apart"},
        {"level: {grid: ' '}", "the grid is empty"},
        {"level: {grid: '##'}", "no floor with room"},
        {"level: {grid: .., cell: 900000}", "more than 1000000 across"},
        {"level: {cell: -1}", "cell"},
        {"level: {ambient_lite: 1}", "did you mean 'ambient_light'"},
        {"level: {file: a.obj}", "the core opens no files"},
        {"level: {doors: [{from: [1, 1], to: [1, 1]}]}", "door 1: it has no width"},
        {"level: {doors: [{from: [1, 1]}]}", "'to'"},
        {"level: {lights: [{name: a, at: [0, 0]}, {name: a, at: [1, 1]}]}", "light 2: an earlier one is named 'a'"},
        {"level: {lights: [{at: [1e9, 0]}]}", "1000000"},
    };
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        pk_assets *assets = test_assets(cases[i][0]);
        pk_level *level;
        pk_error error = {0};
        pk_status status = pk_level_read(assets, NULL, NULL, &level, &error);
        assert_contains(error.message, cases[i][1]);
        assert_contains(error.message, "test.yaml:");
        assert_int_equal(status, PK_ERROR_ASSETS);
        assert_null(level);
        pk_assets_destroy(assets);
    }
}

static void assert_refused(const pk_level_def *def, pk_status status, const char *cause) {
    pk_level *level;
    pk_error error;
    assert_int_equal(pk_level_create(def, &level, &error), status);
    assert_contains(error.message, cause);
}

static void bad_geometry_is_refused(void **state) {
    (void)state;
    pk_vec3 vertices[3] = {{0, 0, 0}, {1, 0, 0}, {0, NAN, 1}};
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.vertices = vertices;
    def.vertex_count = 3;
    def.triangle_count = 1;
    assert_refused(&def, PK_ERROR_ARGUMENT, "vertex 2 is not a number");
    vertices[2].y = 0;
    def.triangle_count = 2;
    assert_refused(&def, PK_ERROR_ARGUMENT, "triangle 1 uses vertex 3");
    def.triangle_count = PK_MAX_TRIANGLES + 1;
    assert_refused(&def, PK_ERROR_LIMIT, "the limit is 16000000");
    char row[PK_MAX_GRID_SIDE + 2] = "";
    def.grid = memset(row, '.', PK_MAX_GRID_SIDE + 1);
    assert_refused(&def, PK_ERROR_LIMIT, "more than 8192 columns");
}

static void each_failed_allocation_is_an_error(void **state) {
    (void)state;
    pk_assets *assets = test_assets(rooms);
    for (long fail_at = 1;; fail_at++) {
        TestMemory memory = {.fail_at = fail_at};
        pk_level_def def;
        pk_level_def_init(&def, sizeof def);
        def.allocator = test_allocator(&memory);
        pk_level *level;
        pk_status status = pk_level_read(assets, &def, NULL, &level, NULL);
        pk_level_destroy(level);
        assert_int_equal(memory.blocks, 0);
        assert_int_equal(status, memory.calls < fail_at ? PK_OK : PK_ERROR_MEMORY);
        if (status == PK_OK) break;
    }
    pk_assets_destroy(assets);
}

static void open_heights_settle_on_the_floor(void **state) {
    (void)state;
    const pk_vec3 deck[] = {{0, 2, 0}, {8, 2, 0}, {8, 2, 8}, {0, 2, 8}};
    pk_door_def door;
    pk_door_def_init(&door, sizeof door);
    door.from = (pk_vec3){4, NAN, 0};
    door.to = (pk_vec3){4, NAN, 8};
    pk_connection_def jump;
    pk_connection_def_init(&jump, sizeof jump);
    jump.name = "jump";
    jump.from = (pk_vec3){1, NAN, 1};
    jump.to = (pk_vec3){7, NAN, 1};
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.navmesh_vertices = deck;
    def.navmesh_vertex_count = 4;
    def.polygons = (const uint32_t[]){0, 1, 2, 0, 2, 3};
    def.polygon_count = 2;
    def.doors = &door;
    def.connections = &jump;
    def.door_count = def.connection_count = 1;
    pk_level *level;
    assert_ok(pk_level_create(&def, &level, NULL));
    uint32_t count;
    assert_ok(pk_level_get_doors(level, &door, 1, sizeof door, &count));
    assert_ok(pk_level_get_connections(level, &jump, 1, sizeof jump, &count));
    assert_int_equal(count, 1);
    assert_string_equal(jump.name, "jump");
    assert_true(door.from.y == 2 && door.to.y == 2 && jump.from.y == 2 && jump.to.y == 2 && jump.to.x == 7);
    assert_int_equal(pk_level_check_position(level, &(pk_vec3){9, 2, 1}, NULL), PK_ERROR_ARGUMENT);
    pk_level_destroy(level);
}

static void without_a_navmesh_the_floor_is_the_triangle_beneath(void **state) {
    (void)state;
    const pk_vec3 storeys[] = {{0, 1, 0}, {8, 1, 0}, {0, 1, 8}, {0, 5, 0}, {8, 5, 0}, {0, 5, 8}};
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.vertices = storeys;
    def.vertex_count = 6;
    def.triangle_count = 2;
    pk_level *level;
    assert_ok(pk_level_create(&def, &level, NULL));
    const struct {
        pk_vec3 point;
        float floor;
    } cases[] = {{{1, 2, 1}, 1}, {{1, 4, 1}, 1},   {{1, 4.8f, 1}, 5}, {{1, -3, 1}, 1},
                 {{1, 9, 1}, 5}, {{1, NAN, 1}, 1}, {{20, 3, 1}, 0}};
    for (uint32_t i = 0; i < PK_COUNT(cases); i++) {
        pk_vec3 floor;
        assert_ok(pk_level_get_floor(level, &cases[i].point, &floor));
        assert_near(floor.y, cases[i].floor, 1e-4);
    }
    pk_level_destroy(level);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walls_block_up_to_their_height),
        cmocka_unit_test(rays_through_random_grids_equal_brute_force),
        cmocka_unit_test(a_closed_door_blocks_with_its_ends),
        cmocka_unit_test(lamps_fade_cast_shadows_and_switch),
        cmocka_unit_test(doors_and_lamps_are_saved_by_name),
        cmocka_unit_test(an_agent_in_a_wall_is_refused),
        cmocka_unit_test(a_navmesh_alone_has_walls_at_its_borders_in_any_axes),
        cmocka_unit_test(mistakes_name_their_place_and_cause),
        cmocka_unit_test(bad_geometry_is_refused),
        cmocka_unit_test(each_failed_allocation_is_an_error),
        cmocka_unit_test(open_heights_settle_on_the_floor),
        cmocka_unit_test(without_a_navmesh_the_floor_is_the_triangle_beneath),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
