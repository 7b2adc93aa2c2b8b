/* Shapes, rosters, and what is refused. */
#include "field.h"

static void check_offsets(const char *formation, const pk_offset *expected, uint32_t count) {
    char yaml[256];
    snprintf(yaml, sizeof yaml, "formations: {f: %s}", formation);
    pk_world *world = test_world(NULL, yaml);
    pk_offset offsets[16];
    assert_world_ok(world, pk_formation_get_offsets(world, "f", offsets, count));
    for (uint32_t i = 0; i < count; i++) {
        assert_near(offsets[i].right, expected[i].right, 1e-4);
        assert_near(offsets[i].forward, expected[i].forward, 1e-4);
    }
    pk_world_destroy(world);
}

#define assert_offsets(formation, ...)                                                                                 \
    check_offsets(formation, (pk_offset[]){__VA_ARGS__}, PK_COUNT(((pk_offset[]){__VA_ARGS__})))

static void each_shape_has_its_slots(void **state) {
    (void)state;
    assert_offsets("{shape: line, per_row: 3, row_spacing: 1.5, column_spacing: 2, offset: [1, -2]}", {-1, -2}, {1, -2},
                   {3, -2}, {0, -3.5f}, {2, -3.5f});
    assert_offsets("{shape: circle, per_ring: 2, radius: 2, ring_spacing: 1, angle: 90, ring_angle: 90}", {2, 0},
                   {-2, 0}, {0, -3}, {0, 3});
    assert_offsets("{shape: Wedge, column_spacing: 1}", {-1, -2}, {1, -2}, {-2, -4}, {2, -4});
    assert_offsets("{shape: column, row_spacing: 1}", {0, -1}, {0, -2});
    assert_offsets("{shape: echelon_left}", {-2, -2}, {-4, -4});
    assert_offsets("{shape: echelon_right}", {2, -2}, {4, -4});
    assert_offsets("{slots: [[1, 1], [-1, -3]]}", {1, 1}, {-1, -3}, {0, -5}, {0, -7});
}

static void diagonal(void *user, pk_offset *out, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) out[i] = (pk_offset){*(float *)user * (float)(i + 1), (float)(i + 1)};
}

static void a_rule_in_c_places_a_roster(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, NULL);
    float slant = 2;
    assert_ok(pk_world_register_formation(world, "diagonal", diagonal, &slant));
    pk_assets *assets = test_assets("types: {scout: {}, bearer: {}}");
    pk_formation_def formation;
    pk_formation_def_init(&formation, sizeof formation);
    formation.shape = PK_SHAPE_RULE;
    formation.rule = "diagonal";
    assert_true(pk_assets_add_formation(assets, "slant", &formation));
    assert_world_ok(world, pk_world_set_assets(world, assets));
    pk_assets_destroy(assets);

    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    def.name = "band";
    def.formation = "slant";
    def.roster = (pk_roster_entry[]){{"scout", 2}, {"bearer", 1}};
    def.roster_count = 2;
    pk_squad_id squad;
    assert_world_ok(world, pk_squad_create(world, &def, &squad));
    pk_agent_info agents[4];
    assert_ok(pk_world_get_agents(world, agents, 4, sizeof *agents, NULL));
    assert_true(agents[0].is_virtual);
    assert_string_equal(agents[0].name, "band.leader");
    assert_string_equal(agents[3].name, "band.3");
    assert_string_equal(agents[3].type, "bearer");
    assert_string_equal(agents[3].team, agents[0].team);
    assert_near(field_distance(agents[3].position, (pk_vec3){6, 0, -3}), 0, 1e-4);

    def.roster = (pk_roster_entry[]){{"scout", 1}, {"barer", 1}};
    assert_int_equal(pk_squad_create(world, &def, NULL), PK_ERROR_NOT_FOUND);
    assert_contains(pk_world_get_error(world), "bearer");
    def.roster = (pk_roster_entry[]){{"scout", 1}, {"bearer", SIZE_MAX}};
    assert_int_equal(pk_squad_create(world, &def, NULL), PK_ERROR_LIMIT);

    assert_ok(pk_squad_remove(world, squad));
    uint32_t count;
    assert_ok(pk_world_get_agents(world, NULL, 0, 0, &count));
    assert_int_equal(count, 3);
    assert_int_equal(pk_squad_hold(world, squad), PK_ERROR_STALE_ID);
    pk_world_destroy(world);
}

static void a_ring_turns_with_its_leader_unless_told_not_to(void **state) {
    (void)state;
    for (int turns = 0; turns < 2; turns++) {
        field_open("types: {t: {}}\nformations: {f: {shape: circle, turn_with_leader: %s}}\n"
                   "squads: [{name: s, at: [10, 10], facing: 90, formation: f, members: {t: 5}}]",
                   turns ? "true" : "false");
        assert_stands_at("s.1", turns ? 12.5f : 10, turns ? 10 : 7.5f);
    }
}

static void a_virtual_leader_is_never_sensed_or_hurt(void **state) {
    (void)state;
    field_open("include: [stock:squad]\nagents: [{name: gun, type: turret, at: [3, 0], team: red}]\n"
               "squads: [{name: s, team: blue, at: [0, 0]}]\ntimeline: [{t: 0.5, agent: s.leader, damage: 1000}]");
    field_run(2);
    assert_int_equal(field_count(PK_EVENT_AWARENESS, NULL, NULL), 0);
    assert_true(pk_agent_exists(field.world, field.info.leader));
}

static void a_roster_in_a_tight_room_gets_distinct_places_inside_it(void **state) {
    (void)state;
    field_open("level:\n  grid: |\n    ###########\n    #....#....#\n    #....#....#\n    #....#....#\n    "
               "#....#....#\n    ###########\n"
               "types: {t: {}}\nformations: {f: {shape: line, per_row: 6, offset: [0, -2]}}\n"
               "squads: [{name: s, at: [3.5, 2.5], formation: f, members: {t: 6}}]");
    for (uint32_t i = 0; i < field.member_count; i++) {
        assert_true(field.members[i].position.x < 5 && field.members[i].in_slot);
        for (uint32_t k = 0; k < i; k++)
            assert_true(field_distance(field.members[i].position, field.members[k].position) > 0.78f);
    }
}

static void mistakes_are_refused_with_their_place(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"formations:\n  f: {shape: line, per_row: 0}", "test.yaml:2:29:", "per_row"},
        {"formations:\n  f: {shape: wegde}", "test.yaml:2:14:", "wedge"},
        {"formations:\n  f: {shape: rule, rule: spiral}", "test.yaml:2:26:", "spiral"},
        {"formations:\n  f: {shape: slots}", "test.yaml:2:6:", "slots"},
        {"types: {healer: {}}\nduties:\n  d: {helpers: heeler, need: 1}", "test.yaml:3:16:", "healer"},
        {"duties:\n  d: {need: ward.helth}", "test.yaml:2:", "health"},
        {"duties:\n  d: {}", "test.yaml:2:6:", "need"},
        {"duties: {heal: {need: 1}}\ntrees:\n  t: {serve: heel}", "test.yaml:3:14:", "heal"},
        {"cover:\n  c: {range: 100, spacing: 0.5}", "test.yaml:2:6:", "4096"},
        {"cover:\n  c: {where: hiden}", "test.yaml:2:14:", "hidden"},
        {"cover:\n  c:\n    considerations: [{input: walk, curve: {keys: [[1, 0], [0, 1]]}}]", "test.yaml:3:", "order"},
        {"types: {healer: {}}\nsquads:\n  - {name: s, members: {heeler: 1}}", "test.yaml:3:25:", "healer"},
    };
    for (size_t i = 0; i < PK_COUNT(cases); i++) {
        const char *problems = field_problems(cases[i][0]);
        assert_contains(problems, cases[i][1]);
        assert_contains(problems, cases[i][2]);
    }
}

static void slots_can_be_given_in_c(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, NULL);
    pk_assets *assets = pk_assets_create(NULL);
    const pk_offset slots[] = {{1, 2}, {-3, -4}};
    pk_formation_def def;
    pk_formation_def_init(&def, sizeof def);
    def.shape = PK_SHAPE_SLOTS;
    def.slots = slots;
    def.slot_count = PK_COUNT(slots);
    assert_true(pk_assets_add_formation(assets, "pair", &def));
    assert_world_ok(world, pk_world_set_assets(world, assets));
    pk_offset offsets[PK_COUNT(slots)];
    assert_ok(pk_formation_get_offsets(world, "pair", offsets, PK_COUNT(offsets)));
    assert_memory_equal(offsets, slots, sizeof slots);
    def.slots = NULL;
    assert_false(pk_assets_add_formation(assets, "none", &def));
    pk_assets_destroy(assets);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shape_has_its_slots),
        cmocka_unit_test(a_rule_in_c_places_a_roster),
        cmocka_unit_test(a_ring_turns_with_its_leader_unless_told_not_to),
        cmocka_unit_test(a_virtual_leader_is_never_sensed_or_hurt),
        cmocka_unit_test(a_roster_in_a_tight_room_gets_distinct_places_inside_it),
        cmocka_unit_test(mistakes_are_refused_with_their_place),
        cmocka_unit_test(slots_can_be_given_in_c),
    };
    return cmocka_run_group_tests(tests, NULL, field_close);
}
