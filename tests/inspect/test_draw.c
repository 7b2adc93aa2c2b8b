#include "support/stage.h"

typedef struct Items {
    pk_draw_item at[4096];
    uint32_t count;
} Items;

static const char scene[] =
    "level:\n"
    "  agent_radius: 0\n"
    "  grid: |\n"
    "    ##########\n"
    "    #....#...#\n"
    "    #.#..#.=.#\n"
    "    #....#.=.#\n"
    "    #........#\n"
    "    ##########\n"
    "  doors: [{name: gate, from: [5.5, 4], to: [5.5, 5], muffle: 0}]\n"
    "  lights: [{name: lamp, at: [7.5, 4.5], radius: 9}]\n"
    "  connections: [{from: [1.5, 1.5], to: [1.5, 4.5], one_way: true, cost: 50}]\n"
    "sensors:\n"
    "  eyes: {sense: vision, interval: 0, cones: [{fov: 200, range: 4, awareness: high, color: '#10203040'},\n"
    "                                {fov: 30, range: 2, awareness: low, draw: false}]}\n"
    "  ears: {sense: hearing, interval: 0}\n"
    "types: {guard: {sensors: [eyes, ears]}}\n";

static const Items *draw(pk_world *world, pk_draw_layers layers, pk_agent_id agent) {
    static Items items;
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = layers;
    def.agent = agent;
    assert_world_ok(world, pk_world_draw(world, &def, items.at, PK_COUNT(items.at), sizeof *items.at, &items.count));
    assert_in_range(items.count, 0, PK_COUNT(items.at));
    for (uint32_t i = 0; i < items.count; i++) assert_true(items.at[i].layer & layers && items.at[i].text);
    return &items;
}

static const Items *draw_all(pk_world *world, pk_draw_layers layers) {
    return draw(world, layers, (pk_agent_id){0});
}

static double turn(pk_vec3 a, pk_vec3 b, pk_vec3 c) {
    return ((double)b.x - a.x) * ((double)c.z - a.z) - ((double)b.z - a.z) * ((double)c.x - a.x);
}

/* The area of the triangles, or the length of the lines, that have this index. */
static double total(const Items *items, pk_draw_kind kind, uint32_t index) {
    double sum = 0;
    for (const pk_draw_item *item = items->at; item < items->at + items->count; item++) {
        const pk_vec3 *p = item->points;
        if (item->kind != kind || item->index != index) continue;
        sum += kind == PK_DRAW_LINE ? hypotf(p[1].x - p[0].x, p[1].z - p[0].z) : fabs(turn(p[0], p[1], p[2])) / 2;
    }
    return sum;
}

static bool covers(const Items *items, pk_vec3 point) {
    for (const pk_draw_item *item = items->at; item < items->at + items->count; item++) {
        const pk_vec3 *p = item->points;
        if (item->kind == PK_DRAW_TRIANGLE && turn(p[0], p[1], point) > 0 && turn(p[1], p[2], point) > 0 &&
            turn(p[2], p[0], point) > 0)
            return true;
    }
    return false;
}

static void a_cone_covers_what_its_eye_sees(void **state) {
    (void)state;
    TestStage stage = test_stage(scene);
    test_spawn(stage.world, "guard", "red", 3.7f, 3.6f, 0);
    const Items *items = draw_all(stage.world, PK_DRAW_CONES);
    assert_int_equal(items->at[0].color, 0x10203040);
    uint64_t seed = 1;
    int seen = 0, wrong = 0;
    for (int i = 0; i < 20000; i++) {
        pk_vec3 at = {test_random_between(&seed, 0, 8), 1.6f, 0};
        at.z = test_random_between(&seed, 0, 6);
        float bearing = pk_math_facing(&(pk_vec3){at.x - 3.7f, 0, at.z - 3.6f});
        bool in_sight = hypotf(at.x - 3.7f, at.z - 3.6f) < 4 && (bearing < 100 || bearing > 260) &&
                        test_stage_sees(&stage, (pk_vec3){3.7f, 1.6f, 3.6f}, at);
        seen += in_sight;
        wrong += in_sight != covers(items, at);
    }
    assert_true(seen > 3000);
    assert_in_range(wrong, 0, seen / 200);
    test_stage_close(&stage);
}

static void flags_and_switches_hide_cones(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, scene);
    pk_agent_id guard = test_spawn(world, "guard", "red", 0, 0, 0), other = test_spawn(world, "guard", "red", 9, 0, 0);
    const Items *items = draw(world, PK_DRAW_CONES, guard);
    assert_near(total(items, PK_DRAW_TRIANGLE, 0), M_PI * 16 * 200 / 360, 0.05);
    assert_near(total(items, PK_DRAW_TRIANGLE, 1), 0, 0);
    pk_sensor_settings settings;
    assert_ok(pk_sensor_get_settings(world, guard, "eyes", &settings, sizeof settings));
    settings.draw = 0;
    assert_ok(pk_sensor_set_settings(world, guard, "eyes", &settings, sizeof settings));
    assert_int_equal(draw(world, PK_DRAW_CONES, guard)->count, 0);
    assert_true(draw_all(world, PK_DRAW_CONES)->at[0].agent.bits == other.bits);
    pk_world_destroy(world);
}

static void the_level_is_drawn_as_it_stands(void **state) {
    (void)state;
    TestStage stage = test_stage(scene);
    const Items *items = draw_all(stage.world, PK_DRAW_WALLS);
    assert_near(total(items, PK_DRAW_TRIANGLE, 0), 32, 0);
    assert_near(total(items, PK_DRAW_TRIANGLE, 1), 2, 0);
    assert_near(total(items, PK_DRAW_LINE, 0), 32 + 24 + 6 + 4, 0);
    assert_near(total(items, PK_DRAW_LINE, 1), 6, 0);
    assert_near(total(draw_all(stage.world, PK_DRAW_NAVMESH), PK_DRAW_TRIANGLE, 0), 26, 1e-4);
    assert_int_equal(draw_all(stage.world, PK_DRAW_CONNECTIONS)->count, 3);

    uint32_t closed = draw_all(stage.world, PK_DRAW_DOORS)->at[0].color;
    assert_string_equal(items->at[1].text, "gate");
    assert_false(covers(draw_all(stage.world, PK_DRAW_LIGHTS), (pk_vec3){3, 0, 4.61f}));
    assert_ok(pk_door_set_open(stage.world, 0, true));
    assert_int_not_equal(draw_all(stage.world, PK_DRAW_DOORS)->at[0].color, closed);
    assert_true(covers(draw_all(stage.world, PK_DRAW_LIGHTS), (pk_vec3){3, 0, 4.61f}));
    assert_ok(pk_light_set_on(stage.world, 0, false));
    assert_near(total(draw_all(stage.world, PK_DRAW_LIGHTS), PK_DRAW_TRIANGLE, 0), 0, 0);
    test_stage_close(&stage);
}

static void a_meshs_walls_are_outlined_in_the_hosts_axes(void **state) {
    (void)state;
    const pk_vec3 vertices[] = {{100, 0, 0},   {100, 400, 0}, {100, 400, 300}, {100, 0, 0},  {100, 400, 300},
                                {100, 0, 300}, {0, 0, 0},     {900, 0, 0},     {0, 900, 100}};
    pk_level_def level;
    pk_level_def_init(&level, sizeof level);
    pk_axes_init(&level.axes, PK_AXES_UNREAL);
    level.vertices = vertices;
    level.vertex_count = 9;
    level.triangle_count = 3;
    TestStage stage;
    assert_ok(pk_level_create(&level, &stage.level, NULL));
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.axes = level.axes;
    def.level = stage.level;
    stage.world = test_world(&def, NULL);
    const Items *items = draw_all(stage.world, PK_DRAW_WALLS);
    assert_int_equal(items->count, 2);
    const pk_vec3 *first = items->at[0].points, *second = items->at[1].points;
    assert_near(fabsf(first[0].y - first[1].y) + fabsf(second[0].y - second[1].y), 400, 1e-3);
    assert_near(first[0].x, 100, 1e-3);

    pk_vec3 corners[9];
    uint32_t count;
    assert_ok(pk_world_get_level_corners(stage.world, corners, 9, sizeof *corners, &count));
    assert_int_equal(count, 9);
    pk_vec3 sum = {0};
    for (uint32_t i = 0; i < count; i++)
        sum = (pk_vec3){sum.x + corners[i].x, sum.y + corners[i].y, sum.z + corners[i].z};
    assert_near(sum.x, 1500, 1e-2);
    assert_near(sum.y, 2100, 1e-2);
    assert_near(sum.z, 1000, 1e-2);
    test_stage_close(&stage);
}

static void sounds_beliefs_paths_and_slots_are_drawn(void **state) {
    (void)state;
    TestStage stage = test_stage(scene);
    pk_world *world = stage.world;
    pk_agent_id guard = test_spawn(world, "guard", "red", 4, 1, 0),
                player = test_spawn(world, NULL, "blue", 6.5f, 1, 0);
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    sound.agent = player;
    sound.range = 30;
    assert_ok(pk_world_make_sound(world, &sound, NULL));
    pk_squad_def squad;
    pk_squad_def_init(&squad, sizeof squad);
    squad.position = (pk_vec3){3.5f, 0, 2};
    squad.team = "red";
    squad.roster = &(pk_roster_entry){NULL, 2};
    squad.roster_count = 1;
    pk_squad_id id;
    assert_world_ok(world, pk_squad_create(world, &squad, &id));
    assert_ok(pk_agent_move_to(world, guard, &(pk_vec3){1.5f, 0, 1}, NULL));
    test_run_until(world, 2 * TEST_DT);

    uint64_t hash = pk_world_hash(world);
    assert_near(total(draw_all(world, PK_DRAW_SOUNDS), PK_DRAW_LINE, 1), hypot(1, 3) + 1 + hypot(0.5, 3), 0.1);
    const Items *items = draw(world, PK_DRAW_LINKS, guard);
    assert_int_equal(items->at[0].index, PK_AWARENESS_HIGH);
    assert_near(items->at[0].points[1].x, 6.5, 0);
    assert_near(draw(world, PK_DRAW_PATHS, guard)->at[0].points[1].x, 1.5, 1e-4);
    assert_true(total(draw_all(world, PK_DRAW_SLOTS), PK_DRAW_LINE, 1) > 3);

    uint32_t count = draw_all(world, PK_DRAW_DYNAMIC)->count, listed;
    assert_ok(pk_world_draw(world, NULL, NULL, 0, sizeof(pk_draw_item), &listed));
    assert_int_equal(listed, count);
    assert_true(pk_world_hash(world) == hash);
    test_stage_close(&stage);
}

static void misuse_and_failed_allocations_are_errors(void **state) {
    (void)state;
    TestMemory memory = {0};
    pk_world_def world_def;
    pk_world_def_init(&world_def, sizeof world_def);
    world_def.allocator = test_allocator(&memory);
    pk_world *world = test_world(&world_def, scene);
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.agent = test_spawn(world, "guard", "red", 0, 0, 0);
    uint32_t count;
    for (long later = 1;; later++) {
        memory.fail_at = memory.calls + later;
        pk_status status = pk_world_draw(world, &def, NULL, 0, 0, &count);
        assert_int_equal(status, memory.calls < memory.fail_at ? PK_OK : PK_ERROR_MEMORY);
        if (status == PK_OK) break;
    }
    memory.fail_at = 0;
    assert_int_equal(pk_world_draw(world, &def, NULL, 1, sizeof(pk_draw_item), &count), PK_ERROR_ARGUMENT);
    assert_ok(pk_agent_remove(world, def.agent));
    assert_int_equal(pk_world_draw(world, &def, NULL, 0, 0, &count), PK_ERROR_STALE_ID);
    def.tolerance = 0;
    assert_int_equal(pk_world_draw(world, &def, NULL, 0, 0, &count), PK_ERROR_ARGUMENT);
    pk_world_destroy(world);
    assert_int_equal(memory.blocks, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cone_covers_what_its_eye_sees),
        cmocka_unit_test(flags_and_switches_hide_cones),
        cmocka_unit_test(the_level_is_drawn_as_it_stands),
        cmocka_unit_test(a_meshs_walls_are_outlined_in_the_hosts_axes),
        cmocka_unit_test(sounds_beliefs_paths_and_slots_are_drawn),
        cmocka_unit_test(misuse_and_failed_allocations_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
