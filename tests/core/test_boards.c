#include "support/worlds.h"

typedef struct Kit {
    int32_t rounds;
    float charge;
    pk_vec3 cache;
    bool jammed;
    uint8_t grenades;
} Kit;

static const pk_field kit_fields[] = {PK_FIELD_WITH(Kit, rounds, INT32, "30", 0, "In the magazine."),
                                      PK_FIELD(Kit, charge, FLOAT),
                                      PK_FIELD_WITH(Kit, cache, POSITION, "[1, 2, 3]", 0, NULL),
                                      PK_FIELD(Kit, jammed, BOOL), PK_FIELD(Kit, grenades, UINT8)};
static const pk_table kit_table = PK_TABLE(Kit, kit_fields);

static pk_world *world_with_kit(const pk_world_def *def, const char *yaml) {
    pk_world *world = test_world(def, NULL);
    assert_ok(pk_world_register_board(world, &(pk_board_def){sizeof(pk_board_def), PK_SCOPE_AGENT, "kit", &kit_table}));
    test_set_assets(world, yaml);
    return world;
}

static double number_of(const pk_world *world, pk_agent_id agent, const char *name) {
    double number;
    assert_world_ok(world, pk_agent_get_number(world, agent, name, &number));
    return number;
}

static void a_board_is_the_hosts_struct_in_its_axes(void **state) {
    (void)state;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    pk_axes_init(&def.axes, PK_AXES_UNREAL);
    pk_world *world =
        world_with_kit(&def, "types: {heavy: {set: {kit.rounds: 200}}, elite: {base: heavy, set: {kit.charge: 0.5}}}");
    pk_agent_id plain = test_spawn(world, NULL, NULL, 0, 0, 0), elite = test_spawn(world, "elite", NULL, 0, 0, 0);
    Kit *kit;
    assert_ok(pk_agent_get_board(world, plain, "kit", (void **)&kit));
    assert_int_equal(kit->rounds, 30);
    assert_true(kit->cache.x == -300 && kit->cache.y == 100 && kit->cache.z == 200);
    kit->rounds = 12;
    assert_near(number_of(world, plain, "Kit.Rounds"), 12, 0);
    assert_near(number_of(world, elite, "kit.rounds") + number_of(world, elite, "kit.charge"), 200.5, 0);
    assert_ok(pk_agent_set_number(world, plain, "kit.grenades", 1000));
    assert_int_equal(kit->grenades, 255);
    pk_world_destroy(world);
}

static void scopes_decide_who_shares(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "boards: {own: {keys: {n: 1}}, crew: {scope: squad, keys: {n: 2}},\n"
                                       "         all: {scope: World, keys: {n: 3}}}");
    pk_agent_id a = test_spawn(world, NULL, NULL, 0, 0, 0), b = test_spawn(world, NULL, NULL, 2, 0, 0);
    assert_ok(pk_agent_set_number(world, a, "own.n", 10));
    assert_ok(pk_agent_set_number(world, (pk_agent_id){0}, "all.n", 30));
    assert_near(number_of(world, b, "own.n"), 1, 0);
    assert_near(number_of(world, b, "all.n"), 30, 0);
    assert_int_equal(pk_agent_set_number(world, a, "crew.n", 1), PK_ERROR_STATE);
    assert_contains(pk_world_get_error(world), "belongs to a squad");
    pk_value_info entries[4];
    uint32_t count;
    assert_ok(pk_agent_get_values(world, a, entries, 4, sizeof *entries, &count));
    assert_int_equal(count, 2);
    assert_string_equal(entries[1].board, "all");
    assert_near(entries[0].value.number, 10, 0);

    assert_ok(pk_agent_remove(world, a));
    assert_near(number_of(world, test_spawn(world, NULL, NULL, 0, 0, 0), "own.n"), 1, 0);
    pk_world_destroy(world);
}

static void bad_access_is_refused_by_cause(void **state) {
    (void)state;
    pk_world *world = world_with_kit(NULL, "");
    pk_agent_id agent = test_spawn(world, NULL, NULL, 0, 0, 0);
    assert_int_equal(pk_agent_set_number(world, agent, "kit.round", 1), PK_ERROR_NOT_FOUND);
    assert_contains(pk_world_get_error(world), "did you mean 'rounds'");
    assert_int_equal(pk_agent_set_number(world, agent, "kitt.rounds", 1), PK_ERROR_NOT_FOUND);
    assert_int_equal(pk_agent_set_number(world, agent, "kit.cache", 1), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_agent_set_number(world, agent, "kit.charge", NAN), PK_ERROR_ARGUMENT);
    assert_int_equal(pk_world_register_board(world, &(pk_board_def){sizeof(pk_board_def), 0, "KIT", &kit_table}),
                     PK_ERROR_ARGUMENT);
    assert_contains(pk_world_get_error(world), "registered already");
    const pk_field overlapping[] = {PK_FIELD(Kit, rounds, NUMBER), PK_FIELD(Kit, charge, FLOAT)};
    const pk_table wrong = PK_TABLE(Kit, overlapping);
    assert_int_equal(pk_world_register_board(world, &(pk_board_def){sizeof(pk_board_def), 0, "wrong", &wrong}),
                     PK_ERROR_ARGUMENT);
    assert_contains(pk_world_get_error(world), "field 'charge' overlaps");
    pk_world_destroy(world);
}

static void bad_definitions_are_listed_together(void **state) {
    (void)state;
    pk_world *world = world_with_kit(NULL, "");
    const char *problems = test_problems(world, "boards:\n"
                                                "  kit: {keys: {a: 1}}\n"
                                                "  b: {scope: galaxy}\n"
                                                "  c: {keys: {empty: , two words: 1}}\n"
                                                "  d: {scope: world, keys: {n: 0}}\n"
                                                "types:\n"
                                                "  t: {set: {d.n: 1, kit.rounds: time}, sped: 3}\n"
                                                "  u: {base: v}\n"
                                                "  v: {base: u, radius: -1}\n"
                                                "tyeps: {}\n");
    const char *const parts[] = {"the name 'kit' is taken",
                                 "galaxy",
                                 "needs a first value",
                                 "'two words' cannot be used",
                                 "only the agent's own",
                                 "needs a fixed value",
                                 "did you mean 'speed'",
                                 "in a circle",
                                 "radius",
                                 "did you mean 'types'"};
    for (uint32_t i = 0; i < PK_COUNT(parts); i++) assert_contains(problems, parts[i]);
    pk_world_destroy(world);
}

static void a_reload_keeps_keys_by_name(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "boards: {memory: {keys: {count: 0, post: 5, old: 1}}}");
    pk_agent_id agent = test_spawn(world, NULL, NULL, 0, 0, 0);
    assert_ok(pk_agent_set_number(world, agent, "memory.count", 9));
    test_set_assets(world, "boards: {first: {keys: {n: 4}}, memory: {keys: {new: 2, post: [1, 0, 1], count: 0}}}");
    assert_near(number_of(world, agent, "memory.count"), 9, 0);
    assert_near(number_of(world, agent, "memory.new") + number_of(world, agent, "first.n"), 6, 0);
    pk_value post;
    assert_ok(pk_agent_get_value(world, agent, "memory.post", &post));
    assert_true(post.type == PK_TYPE_POSITION && post.position.x == 1);

    uint64_t hash = pk_world_hash(world);
    assert_contains(test_problems(world, "boards: {memory: {scope: nowhere}}"), "nowhere");
    assert_int_equal(pk_world_hash(world), hash);
    assert_near(number_of(world, agent, "memory.count"), 9, 0);
    pk_world_destroy(world);
}

static void what_is_registered_late_is_compiled_before_use(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, "boards: {memory: {keys: {count: 7}}}");
    assert_world_ok(world, pk_world_register_board(
                               world, &(pk_board_def){sizeof(pk_board_def), PK_SCOPE_AGENT, "kit", &kit_table}));
    pk_agent_id agent = test_spawn(world, NULL, NULL, 0, 0, 0);
    assert_near(number_of(world, agent, "kit.rounds"), 30, 0);
    assert_near(number_of(world, agent, "memory.count"), 7, 0);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_board_is_the_hosts_struct_in_its_axes),
        cmocka_unit_test(scopes_decide_who_shares),
        cmocka_unit_test(bad_access_is_refused_by_cause),
        cmocka_unit_test(bad_definitions_are_listed_together),
        cmocka_unit_test(a_reload_keeps_keys_by_name),
        cmocka_unit_test(what_is_registered_late_is_compiled_before_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
