/* Whatever a host calls, from wherever, the world stays sound: it can be looked at, and its save loads as it was.
 * `robust_random_calls FIRST COUNT` runs other seeds. */
#include "picket/bake.h"
#include "robust/calls.h"
#include "support/tour.h"
#include "support/worlds.h"

static unsigned long first_seed = 1, seed_count = 60;

static void meddle(void *user, pk_world *world, pk_agent_id agent) {
    Caller *caller = user;
    if (!caller->world) return;
    caller->callback_depth++;
    uint32_t choice = test_random_below(&caller->stream, 200);
    if (choice < 40) make_random_call(caller);
    if (choice == 40) pk_agent_remove(world, agent);
    caller->callback_depth--;
}

static void fill_pools(Caller *caller) {
    pk_pose poses[POOL_SIZE];
    pk_squad_info squads[2];
    uint32_t count;
    assert_ok(pk_world_get_poses(caller->world, poses, POOL_SIZE, sizeof *poses, &count));
    for (uint32_t i = 0; i < count && i < POOL_SIZE; i++) caller->agents[i] = poses[i].agent;
    assert_ok(pk_world_get_squads(caller->world, squads, PK_COUNT(squads), sizeof *squads, &count));
    for (uint32_t i = 0; i < count && i < PK_COUNT(squads); i++) caller->squads[i] = squads[i].id;
}

static void check_sound(Caller *caller, pk_sandbox *twin, unsigned long seed) {
    tour_world(caller->world);
    size_t size;
    void *save = test_save(caller->world, &size);
    pk_error error;
    pk_status status = pk_sandbox_load(twin, save, size, &error);
    free(save);
    if (status != PK_OK) fail_msg("seed %lu: %s", seed, error.message);
    tour_world(pk_sandbox_get_world(twin));
}

static void run_seed(unsigned long seed, pk_assets *assets, const pk_level *level) {
    Caller *caller = calloc(1, sizeof *caller);
    caller->stream = seed;
    caller->assets = assets;
    TestMemory memory = {0};
    uint64_t shuffling = seed;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = test_allocator(&memory);
    def.max_job_size = 2;
    if (seed % 2) test_shuffle_jobs(&def, &shuffling);
    Meddler meddler = {meddle, caller};
    pk_sandbox *twin;
    assert_ok(full_game_start(assets, level, &def, NULL, &twin, NULL));
    assert_ok(full_game_start(assets, level, &def, &meddler, &caller->sandbox, NULL));
    caller->world = pk_sandbox_get_world(caller->sandbox);
    for (int round = 0; round < 12; round++) {
        if (round % 4 == 0) fill_pools(caller);
        for (int i = 0; i < 100; i++) make_random_call(caller);
        check_sound(caller, twin, seed);
    }
    assert_true(caller->accepted > 300 && caller->refused > 300);
    caller->world = NULL;
    pk_sandbox_destroy(caller->sandbox);
    pk_recorder_destroy(caller->recorder);
    pk_sandbox_destroy(twin);
    free(caller);
    assert_int_equal(memory.blocks, 0);
}

static void random_calls_leave_the_world_sound(void **state) {
    (void)state;
    pk_assets *assets = pk_assets_create(NULL);
    pk_level *level;
    assert_ok(pk_text_load(assets, FULL_GAME_PATH));
    assert_ok(pk_bake_level(assets, NULL, &level));
    pk_assets *open = pk_assets_copy(assets, NULL);
    pk_item_put(open, pk_assets_root(open), "level", 0);
    pk_item_put(open, pk_assets_root(open), "timeline", 0);
    for (unsigned long seed = first_seed; seed < first_seed + seed_count; seed++)
        run_seed(seed, seed % 5 ? assets : open, seed % 5 ? level : NULL);
    pk_level_destroy(level);
    pk_assets_destroy(open);
    pk_assets_destroy(assets);
}

int main(int argc, char **argv) {
    if (argc > 2) {
        first_seed = strtoul(argv[1], NULL, 10);
        seed_count = strtoul(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_leave_the_world_sound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
