#include "picket/text.h"
#include "support/worlds.h"

typedef struct Burst {
    double rounds;
    pk_vec3 at;
} Burst;

static bool always(pk_context *context) {
    (void)context;
    return true;
}

static void read_one(pk_context *context, const pk_value *args, pk_value *result) {
    (void)context, (void)args;
    result->number = 1;
}

static pk_result succeed(pk_context *context) {
    (void)context;
    return PK_SUCCESS;
}

static void in_a_row(void *user, pk_offset *out, uint32_t count) {
    (void)user;
    for (uint32_t i = 0; i < count; i++) out[i] = (pk_offset){(float)i, 0};
}

static pk_world *game_world(void) {
    static const pk_field fields[] = {
        PK_FIELD_WITH(Burst, rounds, NUMBER, "3", 0, "How many: \"a few\"."),
        PK_FIELD_WITH(Burst, at, POSITION, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL, NULL)};
    static const pk_table burst = PK_TABLE(Burst, fields);
    pk_world *world = test_world(NULL, NULL);
    assert_ok(pk_world_register_property(
        world, &(pk_property_def){sizeof(pk_property_def), PK_TYPE_INT32, "ammo", "Rounds left.", "30"}));
    assert_ok(pk_world_register_input(world, &(pk_input_def){sizeof(pk_input_def), 0, "in_danger", NULL, always}));
    const pk_type parameters[] = {PK_TYPE_POSITION, PK_TYPE_NUMBER};
    for (uint32_t count = 1; count <= 2; count++)
        assert_ok(pk_world_register_input(world, &(pk_input_def){sizeof(pk_input_def), 0, "heat", .read = read_one,
                                                                 .parameters = parameters, count, PK_TYPE_NUMBER}));
    assert_ok(pk_world_register_action(
        world, &(pk_action_def){sizeof(pk_action_def), 0, "fire", "Shoots.", succeed, .args = &burst, &burst}));
    pk_node_def node;
    pk_node_def_init(&node, sizeof node);
    node.kind = PK_NODE_DECORATOR;
    node.name = "quietly";
    node.update = succeed;
    assert_ok(pk_world_register_node(world, &node));
    assert_ok(pk_world_register_board(world, &(pk_board_def){sizeof(pk_board_def), PK_SCOPE_WORLD, "orders", &burst}));
    assert_ok(pk_world_register_handler(world, "bark", NULL, NULL));
    assert_ok(pk_world_register_targets(world, &(pk_targets_def){sizeof(pk_targets_def), 0, "crates"}));
    assert_ok(pk_world_register_formation(world, "row", in_a_row, NULL));
    return world;
}

static void write_manifest(const pk_world *world, bool built_in, char *text, size_t capacity) {
    pk_assets *assets = pk_assets_create(NULL);
    assert_ok(pk_world_export_manifest(world, assets, built_in));
    pk_item root =
        pk_item_put(assets, pk_item_map(assets), "manifest", pk_item_get(assets, pk_assets_root(assets), "manifest"));
    assert_ok(pk_text_write(assets, root, text, capacity, &(size_t){0}));
    pk_assets_destroy(assets);
}

static pk_world *stand_in_world(const char *manifest) {
    pk_world *world = test_world(NULL, NULL);
    pk_assets *assets = test_assets(manifest);
    assert_world_ok(world, pk_world_import_manifest(world, assets));
    assert_world_ok(world, pk_world_import_manifest(world, assets));
    pk_assets_destroy(assets);
    return world;
}

static void stand_ins_declare_what_the_game_did(void **state) {
    (void)state;
    static char exported[1 << 16], again[1 << 16];
    pk_world *game = game_world();
    for (int built_in = 0; built_in < 2; built_in++) {
        write_manifest(game, built_in, exported, sizeof exported);
        assert_int_equal(strstr(exported, "move_to") != NULL, built_in);
        pk_world *tool = stand_in_world(exported);
        write_manifest(tool, built_in, again, sizeof again);
        assert_string_equal(again, exported);
        pk_world_destroy(tool);
    }
    pk_world_destroy(game);
}

static void the_games_trees_run_on_stand_ins(void **state) {
    (void)state;
    static char exported[1 << 16];
    pk_world *game = game_world();
    write_manifest(game, false, exported, sizeof exported);
    pk_world *tool = stand_in_world(exported);
    assert_contains(test_problems(tool, "trees: {t: {fire: 1, att: [0, 0]}}"), "did you mean 'at'");
    test_set_assets(tool, "sensors: {ears: {sense: hearing, handler: bark}}\n"
                          "formations: {abreast: {shape: rule, rule: row}}\n"
                          "utility: {loot: {actions: [{name: open, for_each: crates, do: fire}]}}\n"
                          "trees: {t: [{wait_until: in_danger and ammo == 30}, {quietly: {fire: orders.rounds}}]}\n"
                          "types: {soldier: {tree: t}}\n");
    pk_agent_id soldier = test_spawn(tool, "soldier", NULL, 0, 0, 0);
    pk_command command;
    test_run_until(tool, 1);
    assert_int_equal(pk_world_poll_commands(tool, &command, 1, sizeof command), 0);
    assert_ok(pk_agent_set_number(tool, soldier, "in_danger", 1));
    assert_ok(pk_world_step(tool, TEST_DT));
    assert_int_equal(pk_world_poll_commands(tool, &command, 1, sizeof command), 1);
    assert_near(((const Burst *)command.args)->rounds, 3, 0);
    pk_world_destroy(tool);
    pk_world_destroy(game);
}

static void a_bad_manifest_is_refused_with_the_place(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, NULL);
    pk_assets *assets = test_assets("manifest:\n"
                                    "  inputs: [{name: two words}, {name: heat, type: numbr}]\n"
                                    "  actions: [{name: fire}, {name: fire}]\n");
    assert_int_equal(pk_world_import_manifest(world, assets), PK_ERROR_ASSETS);
    const char *const causes[] = {"cannot be registered", "did you mean 'number'", "registered already"};
    assert_int_equal(pk_assets_problem_count(assets), PK_COUNT(causes));
    for (uint32_t i = 0; i < PK_COUNT(causes); i++) {
        pk_problem problem;
        assert_ok(pk_assets_get_problem(assets, i, &problem, sizeof problem));
        assert_contains(problem.text, "test.yaml:");
        assert_contains(problem.text, causes[i]);
    }
    pk_assets_destroy(assets);
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(stand_ins_declare_what_the_game_did),
                                       cmocka_unit_test(the_games_trees_run_on_stand_ins),
                                       cmocka_unit_test(a_bad_manifest_is_refused_with_the_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
