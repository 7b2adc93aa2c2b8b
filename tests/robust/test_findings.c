/* The right results where fuzzing, random calls and large jobs once found wrong ones. */
#include "picket/bake.h"
#include "picket/sandbox.h"
#include "squad/squads.h"
#include "support/worlds.h"

static void a_fast_body_stops_at_the_limit_of_coordinates(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "types: {}");
    pk_agent_id agent = test_spawn(world, NULL, NULL, 0, 0, 0);
    assert_ok(pk_agent_drive(world, agent, &(pk_vec3){9000, 0, -9000}));
    assert_ok(pk_world_step(world, PK_MAX_DT));
    pk_pose pose = test_pose(world, agent);
    assert_true(pose.position.x == PK_MAX_COORDINATE && pose.position.z == -PK_MAX_COORDINATE);
    size_t size;
    void *save = test_save(world, &size);
    assert_world_ok(world, pk_world_load(world, save, size));
    free(save);
    pk_world_destroy(world);
}

static void a_save_with_an_unknown_fit_is_refused(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "types: {}");
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    def.roster = &(pk_roster_entry){NULL, 1};
    def.roster_count = 1;
    pk_squad_id squad;
    assert_ok(pk_squad_create(world, &def, &squad));
    pki_squad_slots(world, pki_squad_find(world, squad))->fit = PK_SLOT_CROWDED + 1;
    size_t size;
    void *save = test_save(world, &size);
    assert_int_equal(pk_world_load(world, save, size), PK_ERROR_FORMAT);
    free(save);
    pk_world_destroy(world);
}

#define HALL "level: {grid: \"########\\n#......#\\n#......#\\n########\\n\"}\ntypes: {a: {}, b: {}}\n"

static void an_agent_in_a_wall_can_change_its_type(void **state) {
    (void)state;
    pk_assets *before = test_assets(HALL "agents: [{name: x, type: a, at: [2, 2]}]");
    pk_assets *after = test_assets(HALL "agents: [{name: x, type: b, at: [2, 2]}]");
    pk_world_def world_def;
    pk_world_def_init(&world_def, sizeof world_def);
    pk_level *level;
    assert_ok(pk_bake_level(before, NULL, &level));
    world_def.level = level;
    pk_sandbox *sandbox;
    assert_ok(
        pk_sandbox_create(&(pk_sandbox_def){sizeof(pk_sandbox_def), .world = &world_def}, before, &sandbox, NULL));
    pk_world *world = pk_sandbox_get_world(sandbox);
    test_place(world, pk_sandbox_find_agent(sandbox, "x"), 3, 0.5f);
    assert_world_ok(world, pk_sandbox_reload(sandbox, after, NULL));
    pk_pose pose = test_pose(world, pk_sandbox_find_agent(sandbox, "x"));
    assert_near(pose.position.x, 3, 0.01);
    assert_near(pose.position.z, 1.4, 0.01);
    pk_sandbox_destroy(sandbox);
    pk_level_destroy(level);
    pk_assets_destroy(after);
    pk_assets_destroy(before);
}

static void each_of_many_doors_on_open_floor_blocks_a_walk(void **state) {
    (void)state;
    enum {
        SIDE = 30
    };
    static pk_door_def doors[SIDE * SIDE];
    for (uint32_t i = 0; i < PK_COUNT(doors); i++) {
        uint32_t row = i / SIDE;
        pk_door_def_init(&doors[i], sizeof *doors);
        doors[i].from = doors[i].to = (pk_vec3){(float)(i % SIDE * 2 + 1), 0, (float)(row * 2 + 1)};
        doors[i].to.x++;
    }
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.navmesh_vertices = (const pk_vec3[]){{0, 0, 0}, {70, 0, 0}, {70, 0, 70}, {0, 0, 70}};
    def.navmesh_vertex_count = 4;
    def.polygons = (const uint32_t[]){0, 1, 2, 0, 2, 3};
    def.polygon_count = 2;
    def.doors = doors;
    def.door_count = PK_COUNT(doors);
    pk_level *level;
    assert_ok(pk_level_create(&def, &level, NULL));
    pk_world_def world_def;
    pk_world_def_init(&world_def, sizeof world_def);
    world_def.level = level;
    pk_world *world = test_world(&world_def, "types: {}");
    for (uint32_t i = 0; i < PK_COUNT(doors); i++) {
        pk_vec3 from = {doors[i].from.x + 0.5f, 0, doors[i].from.z - 0.9f}, to = {from.x, 0, from.z + 1.8f};
        for (int open = 0; open < 2; open++) {
            pk_walk walk;
            assert_ok(pk_door_set_open(world, i, open));
            assert_ok(pk_navmesh_walk_ray(world, &from, &to, &walk, sizeof walk));
            assert_int_equal(walk.result, open ? PK_ANSWER_CLEAR : PK_ANSWER_BLOCKED);
        }
    }
    pk_world_destroy(world);
    pk_level_destroy(level);
}

static void a_misspelt_duty_is_refused(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "duties: {heal: {need: 1}}\ntrees: {t: {check: \"exists(ward_for('heal'))\"}}");
    assert_contains(test_problems(world, "duties: {heal: {need: 1}}\ntrees: {t: {check: \"need_for('hael') > 0\"}}"),
                    "'duties' does not define 'hael'; did you mean 'heal'?");
    pk_assets *other = pk_assets_create(NULL);
    pk_expression *expression;
    assert_ok(pk_expression_create(world, other, pk_item_text(other, "ward_for('heal')"), PK_TYPE_NONE, &expression));
    pk_expression_destroy(expression);
    pk_assets_destroy(other);
    pk_world_destroy(world);
}

static void merging_leaves_a_shared_section_alone(void **state) {
    (void)state;
    pk_assets *assets = pk_assets_create(NULL);
    pk_item root = pk_assets_root(assets), shared = 0;
    for (uint32_t i = 1; i <= 6; i++) {
        pk_item list = pk_item_list(assets, (pk_item[]){pk_item_number(assets, i)}, 1);
        assert_ok(pk_assets_merge(assets, pk_item_put(assets, pk_item_map(assets), "agents", list)));
        assert_int_equal(pk_item_count(assets, list), 1);
        assert_int_equal(pk_item_count(assets, pk_item_get(assets, root, "agents")), i);
        if (i == 3) pk_item_list(assets, (pk_item[]){shared = pk_item_get(assets, root, "agents")}, 1);
    }
    assert_int_equal(pk_item_count(assets, shared), 3);
    pk_assets_destroy(assets);
}

/* Only the helper that a plain search picks sees a need, so the ward is helped only if the squad asks that one. */
static void a_large_squad_asks_the_nearest_able_helper(void **state) {
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        pk_world *world = test_world(NULL, "boards: {own: {keys: {keen: 0, able: true}}}\n"
                                           "types: {helper: {speed: 0, radius: 0}, patient: {speed: 0, radius: 0}}\n"
                                           "duties: {aid: {helpers: helper, wards: patient, need: own.keen,"
                                           " able: own.able}}");
        pk_squad_def def;
        pk_squad_def_init(&def, sizeof def);
        def.leader = test_spawn(world, "patient", "blue", 3, 4, 0);
        pk_squad_id squad;
        assert_ok(pk_squad_create(world, &def, &squad));
        pk_agent_id expected = {0};
        float nearest = INFINITY;
        for (uint32_t i = 0; i < 40; i++) {
            /* Whole numbers, for ties. */
            float x = (float)test_random_below(&seed, round % 2 ? 9 : 14), z = (float)test_random_below(&seed, 11);
            pk_agent_id helper = test_spawn(world, "helper", "blue", x, z, 0);
            bool able = !i || test_random_below(&seed, 3);
            assert_ok(pk_squad_join(world, squad, helper));
            assert_ok(pk_agent_set_number(world, helper, "own.able", able));
            float squared = (x - 3) * (x - 3) + (z - 4) * (z - 4);
            if (!able || squared >= nearest) continue;
            nearest = squared;
            expected = helper;
        }
        assert_ok(pk_agent_set_number(world, expected, "own.keen", 1));
        assert_ok(pk_world_step(world, TEST_DT));
        pk_duty_info duty;
        uint32_t count;
        assert_ok(pk_squad_get_duties(world, squad, &duty, 1, sizeof duty, &count));
        assert_int_equal(count, 1);
        assert_int_equal(duty.helper.bits, expected.bits);
        pk_world_destroy(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_body_stops_at_the_limit_of_coordinates),
        cmocka_unit_test(a_save_with_an_unknown_fit_is_refused),
        cmocka_unit_test(an_agent_in_a_wall_can_change_its_type),
        cmocka_unit_test(each_of_many_doors_on_open_floor_blocks_a_walk),
        cmocka_unit_test(a_misspelt_duty_is_refused),
        cmocka_unit_test(merging_leaves_a_shared_section_alone),
        cmocka_unit_test(a_large_squad_asks_the_nearest_able_helper),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
