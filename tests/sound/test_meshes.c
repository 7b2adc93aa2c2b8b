/* Sound in real levels: wherever one can walk, sound gets there too, by a way that is not much longer. */
#include "level/level_state.h"
#include "picket/bake.h"
#include "query/sound.h"
#include "support/worlds.h"

static Vec3 random_floor(const pk_level *level, uint64_t *seed) {
    Vec3 corners[3];
    pki_nav_polygon_corners(level->navmesh, test_random_below(seed, pki_nav_polygon_count(level->navmesh)), corners);
    return v3_scale(v3_add(corners[0], v3_add(corners[1], corners[2])), 1.0f / 3);
}

static void compare_with_walks(const char *file) {
    char yaml[1024];
    snprintf(yaml, sizeof yaml, "level: {file: \"%s\"}\n", test_data_path(file));
    pk_assets *assets = test_assets(yaml);
    pk_level *level = NULL;
    assert_ok(pk_bake_level(assets, NULL, &level));
    pk_assets_destroy(assets);
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    pk_world *world = test_world(&def, NULL);
    assert_true(pki_query_sound_prepare(world));
    JobContext *job = pki_main_job(world);
    uint64_t seed = 1;
    for (int pairs = 0; pairs < 150;) {
        const Query query = {
            .kind = PK_QUERY_PATH, .from = random_floor(level, &seed), .to = random_floor(level, &seed)};
        Answer walk;
        if (v3_distance(query.from, query.to) > 12) continue;
        assert_true(pki_ask(job, &query, &walk));
        if (walk.result != PK_ANSWER_FOUND || walk.value > 20) continue;
        pairs++;
        /* The walk is measured in plan, and sound starts and ends above it. */
        const float most = 1.15f * walk.value + fabsf(query.from.y - query.to.y) + 2.5f;
        Spread spread = pki_query_sound_spread(job, v3_raise(query.from, 0.5f), 1);
        HeardWay way;
        assert_true(pki_query_sound_way(&spread, v3_raise(query.to, 1.6f), most, &way));
        assert_true(way.length <= most);
    }
    pk_world_destroy(world);
    pk_level_destroy(level);
}

static void in_a_dungeon(void **state) {
    (void)state;
    compare_with_walks("levels/dungeon.obj");
}

static void among_ramps_and_stairs(void **state) {
    (void)state;
    compare_with_walks("levels/nav_test.obj");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_a_dungeon), cmocka_unit_test(among_ramps_and_stairs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
