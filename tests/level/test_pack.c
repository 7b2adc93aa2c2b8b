#include "support/stage.h"

#include "base/hash.h"

enum {
    HEADER_SIZE = 28,
    VERSION_AT = 8,
    CHECKSUM_AT = 20
};

static const char scenario[] = "level:\n"
                               "  cell: 1.5\n"
                               "  grid: |\n"
                               "    ...#...\n"
                               "    .=.....\n"
                               "    ...#...\n"
                               "  doors: [{name: gate, from: [5, 1.5], to: [5, 3], muffle: 2}]\n"
                               "  lights: [{at: [1, 1], on: false}]\n"
                               "  connections: [{name: hatch, from: [3.5, 0.5], to: [7, 0.5], cost: 20}]\n"
                               "types: {walker: {speed: 2}}\n";

typedef struct Pack {
    uint8_t bytes[16384];
    size_t size;
} Pack;

static Pack pack_of(const pk_assets *assets, const pk_level *level) {
    Pack pack;
    assert_ok(pk_pack_write(assets, level, NULL, pack.bytes, sizeof pack.bytes, &pack.size, NULL));
    return pack;
}

static Pack pack_yaml(const char *yaml) {
    pk_assets *assets = test_assets(yaml);
    pk_level *level = test_stage_level(yaml);
    Pack pack = pack_of(assets, level);
    pk_level_destroy(level);
    pk_assets_destroy(assets);
    return pack;
}

static void a_pack_reads_back_as_it_was(void **state) {
    (void)state;
    Pack pack = pack_yaml(scenario);
    assert_true(pk_pack_detect(pack.bytes, pack.size));
    pk_assets *assets;
    pk_level *level;
    assert_ok(pk_pack_read(pack.bytes, pack.size, NULL, NULL, &assets, &level, NULL));
    Pack again = pack_of(assets, level);
    assert_int_equal(again.size, pack.size);
    assert_memory_equal(again.bytes, pack.bytes, pack.size);

    TestStage stages[2] = {test_stage(scenario), test_stage_on(level, NULL)};
    assert_ok(pk_world_set_assets(stages[1].world, assets));
    for (int i = 0; i < 2; i++) {
        float length;
        pk_vec3 goal = {9.5f, 0, 4};
        assert_ok(pk_path_length(stages[i].world, &(pk_vec3){3.5f, 0, 0.5f}, &(pk_vec3){7, 0, 0.5f}, &length));
        assert_near(length, 20, 1e-4);
        assert_ok(pk_door_set_open(stages[i].world, 0, true));
        assert_ok(pk_agent_move_to(stages[i].world, test_spawn(stages[i].world, "walker", NULL, 1, 1, 0), &goal, NULL));
        test_run_until(stages[i].world, 3);
    }
    assert_true(pk_world_hash(stages[0].world) == pk_world_hash(stages[1].world));
    for (int i = 0; i < 2; i++) test_stage_close(&stages[i]);
    pk_assets_destroy(assets);

    pack = pack_yaml("seed: 2");
    assert_ok(pk_pack_read(pack.bytes, pack.size, NULL, NULL, &assets, &level, NULL));
    assert_null(level);
    size_t size;
    assert_int_equal(pk_pack_write(assets, NULL, NULL, NULL, 0, &size, NULL), PK_ERROR_CAPACITY);
    assert_int_equal(size, pack.size);
    pk_assets_destroy(assets);
}

static void assert_refused(const void *bytes, size_t size, pk_status status, const char *cause) {
    pk_assets *assets;
    pk_level *level;
    pk_error error;
    assert_int_equal(pk_pack_read(bytes, size, NULL, NULL, &assets, &level, &error), status);
    assert_contains(error.message, cause);
    assert_true(!assets && !level);
}

static void damage_is_refused_by_cause(void **state) {
    (void)state;
    Pack pack = pack_yaml(scenario);
    assert_refused(pack.bytes, 0, PK_ERROR_FORMAT, "the pack is empty");
    for (size_t size = 1; size < pack.size; size++) assert_refused(pack.bytes, size, PK_ERROR_FORMAT, "truncated");
    for (size_t at = CHECKSUM_AT; at < pack.size; at++) {
        pack.bytes[at] ^= 0x10;
        assert_refused(pack.bytes, pack.size, PK_ERROR_FORMAT, "checksum");
        pack.bytes[at] ^= 0x10;
    }
    assert_refused(scenario, sizeof scenario, PK_ERROR_FORMAT, "this is not a Picket pack");
    pack.bytes[VERSION_AT]++;
    assert_refused(pack.bytes, pack.size, PK_ERROR_VERSION, "newer");

    pk_world *world = test_world(NULL, NULL);
    size_t size;
    void *save = test_save(world, &size);
    assert_refused(save, size, PK_ERROR_FORMAT, "this is a save, not a pack");
    free(save);
    pk_world_destroy(world);
}

static void damage_under_a_good_checksum_is_refused_or_harmless(void **state) {
    (void)state;
    const Pack whole = pack_yaml(scenario);
    uint64_t seed = 1;
    uint32_t refused = 0;
    for (size_t at = HEADER_SIZE; at < whole.size; at++) {
        Pack pack = whole;
        pack.bytes[at] ^= (uint8_t)(1 + test_random_below(&seed, 255));
        uint64_t checksum = pki_hash_bytes(pack.bytes + HEADER_SIZE, pack.size - HEADER_SIZE);
        for (int i = 0; i < 8; i++) pack.bytes[CHECKSUM_AT + i] = (uint8_t)(checksum >> 8 * i);
        pk_assets *assets;
        pk_level *level;
        pk_status status = pk_pack_read(pack.bytes, pack.size, NULL, NULL, &assets, &level, NULL);
        assert_true(status == PK_OK || status == PK_ERROR_FORMAT);
        refused += status != PK_OK;
        if (status != PK_OK) continue;
        TestStage stage = test_stage_on(level, NULL);
        float length;
        assert_ok(pk_path_length(stage.world, &(pk_vec3){1, 0, 1}, &(pk_vec3){9.5f, 0, 4}, &length));
        test_stage_close(&stage);
        pk_assets_destroy(assets);
    }
    assert_true(refused > 100);
}

static void each_failed_allocation_is_an_error(void **state) {
    (void)state;
    Pack pack = pack_yaml(scenario);
    for (long fail_at = 1;; fail_at++) {
        TestMemory memory = {.fail_at = fail_at};
        pk_allocator allocator = test_allocator(&memory);
        pk_assets *assets;
        pk_level *level;
        pk_status status = pk_pack_read(pack.bytes, pack.size, NULL, &allocator, &assets, &level, NULL);
        Pack again;
        if (status == PK_OK)
            status = pk_pack_write(assets, level, &allocator, again.bytes, sizeof again.bytes, &again.size, NULL);
        pk_level_destroy(level);
        pk_assets_destroy(assets);
        assert_int_equal(memory.blocks, 0);
        assert_int_equal(status, memory.calls < fail_at ? PK_OK : PK_ERROR_MEMORY);
        if (status == PK_OK) break;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pack_reads_back_as_it_was),
        cmocka_unit_test(damage_is_refused_by_cause),
        cmocka_unit_test(damage_under_a_good_checksum_is_refused_or_harmless),
        cmocka_unit_test(each_failed_allocation_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
