/* Public levels: their published shortest lengths, and agreement between methods where none are published. */
#include "level/level.h"
#include "picket/bake.h"
#include "plan.h"
#include "support/worlds.h"

static void check_map(const char *key, const char *file, const char *queries, uint32_t expected_count) {
    char name[64], yaml[PK_MAX_PATH + 64];
    snprintf(name, sizeof name, "paths/%s", file);
    snprintf(yaml, sizeof yaml, "level: {%s: '%s', agent_radius: 0}", key, test_data_path(name));
    pk_assets *assets = test_assets(yaml);
    pk_level *level;
    assert_ok(pk_bake_level(assets, NULL, &level));
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    pk_world *world = test_world(&def, NULL);
    snprintf(name, sizeof name, "paths/%s", queries);
    char *text = test_read_file(test_data_path(name), NULL), *at = strchr(text, '\n');
    uint32_t count = 0;
    for (; at[strspn(at, "\r\n")]; count++) {
        float numbers[5], length;
        for (int i = 0; i < 5; i++) numbers[i] = strtof(at, &at);
        const pk_vec3 from = {numbers[0], 0, numbers[1]}, to = {numbers[2], 0, numbers[3]};
        assert_world_ok(world, pk_path_length(world, &from, &to, &length));
        if (!(fabsf(length - numbers[4]) <= numbers[4] * 1e-3f))
            fail_msg("%s, line %u: %g, but %g is published", queries, count + 2, length, numbers[4]);
    }
    assert_int_equal(count, expected_count);
    free(text);
    pk_world_destroy(world);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
}

static void arena(void **state) {
    (void)state;
    check_map("file", "arena.map", "arena.tsv", 160);
}

static void aurora(void **state) {
    (void)state;
    check_map("file", "Aurora.map", "Aurora.tsv", 2990);
}

static void iron_harvest(void **state) {
    (void)state;
    check_map("navmesh", "iron-harvest.obj", "iron-harvest.tsv", 2000);
}

/* Labels, floods and walks all have to cope with ramps, several floors and a baker's slivers. */
static void check_baked(const char *file) {
    char yaml[PK_MAX_PATH + 64];
    snprintf(yaml, sizeof yaml, "level: {file: '%s'}", test_data_path(file));
    pk_assets *assets = test_assets(yaml);
    pk_level *level;
    assert_ok(pk_bake_level(assets, NULL, &level));
    const Nav nav = {level->navmesh, NULL, pki_nav_scratch_create(NULL, level->navmesh)};
    const Nav flooded = {nav.mesh, NULL, pki_nav_scratch_create(NULL, nav.mesh)};
    uint64_t seed = 1;
    for (uint32_t round = 0; round < plan_rounds(20); round++) {
        NavPoint from = pki_nav_random_point(&nav, PKI_NONE, &seed);
        const NavReached *reached;
        pki_nav_flood(&flooded, from, 1e5f, &reached);
        for (int i = 0; i < 50; i++) {
            NavPoint to = pki_nav_random_point(&nav, from.polygon, &seed);
            assert_near(nav_path_length(&nav, from, to), pki_nav_flood_distance(&flooded, to), 2e-3);
        }
    }
    pki_nav_scratch_destroy(nav.scratch);
    pki_nav_scratch_destroy(flooded.scratch);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
}

static void baked_levels(void **state) {
    (void)state;
    check_baked("levels/nav_test.obj");
    check_baked("levels/dungeon.obj");
    if (plan_rounds(1) > 1) check_baked("levels/undulating.obj");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(arena), cmocka_unit_test(aurora),
                                       cmocka_unit_test(iron_harvest), cmocka_unit_test(baked_levels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
