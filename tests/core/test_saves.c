#include "support/worlds.h"

static const char assets_text[] = "boards: {memory: {keys: {count: 0, mood: calm}}}\ntypes: {runner: {speed: 5}}";

typedef struct Crate {
    pk_vec3 at;
    int32_t coins;
} Crate;

static const pk_field crate_fields[] = {PK_FIELD(Crate, at, POSITION), PK_FIELD(Crate, coins, INT32)};
static const pk_table crate_table = PK_TABLE(Crate, crate_fields);

static pk_world *busy_world(pk_agent_id *runner) {
    pk_world *world = test_world(NULL, assets_text);
    assert_ok(pk_world_register_records(world, &crate_table));
    Crate *crates;
    assert_ok(pk_world_resize_records(world, "Crate", 2, (void **)&crates));
    crates[1] = (Crate){{1, 2, 3}, 40};
    assert_ok(pk_agent_remove(world, test_spawn(world, NULL, "blue", 5, 5, 0)));
    *runner = test_spawn(world, "runner", "red", 0, 0, 0);
    pk_value mood = {PK_TYPE_NAME, .id = pk_name_intern(world, "wary")};
    assert_ok(pk_agent_set_value(world, *runner, "memory.mood", &mood));
    test_run_until(world, 0.5);
    return world;
}

static void a_save_outlives_layouts_and_name_numbers(void **state) {
    (void)state;
    pk_agent_id runner;
    pk_world *world = busy_world(&runner), *patched = test_world(NULL, NULL);
    size_t size;
    void *save = test_save(world, &size);

    typedef struct NewCrate {
        double weight, coins;
    } NewCrate;
    const pk_field fields[] = {PK_FIELD(NewCrate, weight, NUMBER), PK_FIELD(NewCrate, coins, NUMBER)};
    assert_ok(pk_world_register_records(patched, &(pk_table){"Crate", fields, 2, sizeof *fields, sizeof(NewCrate)}));
    pk_name_intern(patched, "something else first");
    test_set_assets(patched, assets_text);
    assert_world_ok(patched, pk_world_load(patched, save, size));

    NewCrate *crates;
    uint32_t count;
    pk_value mood;
    assert_ok(pk_world_get_records(patched, "Crate", (void **)&crates, &count));
    assert_true(count == 2 && crates[1].coins == 40 && crates[1].weight == 0);
    assert_ok(pk_agent_get_value(patched, runner, "memory.mood", &mood));
    assert_string_equal(pk_name_get_text(patched, (pk_name)mood.id), "wary");
    assert_near(pk_world_get_time(patched), 0.5, 0);
    assert_int_equal(test_spawn(patched, NULL, NULL, 1, 1, 0).bits, test_spawn(world, NULL, NULL, 1, 1, 0).bits);
    free(save);
    pk_world_destroy(world);
    pk_world_destroy(patched);
}

static void a_lost_type_is_reported(void **state) {
    (void)state;
    pk_agent_id runner;
    pk_world *world = busy_world(&runner);
    test_set_assets(world, "");
    pk_event event;
    assert_int_equal(pk_world_poll_events(world, &event, 1, sizeof event), 1);
    assert_true(event.kind == PK_EVENT_RESET && event.agent.bits == runner.bits && pk_agent_exists(world, runner));
    pk_world_destroy(world);
}

static void damage_is_refused_and_changes_nothing(void **state) {
    (void)state;
    pk_agent_id runner;
    pk_world *world = busy_world(&runner);
    size_t size;
    uint8_t *save = test_save(world, &size);
    test_run_until(world, 1);
    uint64_t hash = pk_world_hash(world);
    for (size_t cut = 0; cut < size; cut++) assert_int_equal(pk_world_load(world, save, cut), PK_ERROR_FORMAT);
    assert_contains(pk_world_get_error(world), "truncated");
    int newer = 0;
    for (size_t at = 0; at < size; at++) {
        save[at] ^= 2;
        pk_status status = pk_world_load(world, save, size);
        newer += status == PK_ERROR_VERSION;
        assert_true(status == PK_ERROR_FORMAT || status == PK_ERROR_VERSION);
        save[at] ^= 2;
        if (at == size / 2) assert_contains(pk_world_get_error(world), "corrupted");
    }
    assert_true(newer > 0);
    assert_int_equal(pk_world_hash(world), hash);
    assert_ok(pk_world_load(world, save, size));
    assert_int_not_equal(pk_world_hash(world), hash);
    free(save);
    pk_world_destroy(world);
}

static void a_snapshot_fits_only_its_own_world(void **state) {
    (void)state;
    pk_agent_id runner;
    pk_world *world = busy_world(&runner), *other = busy_world(&runner);
    static uint8_t snapshot[1 << 16];
    size_t size;
    uint64_t hash = pk_world_hash(world);
    assert_int_equal(pk_world_snapshot(world, snapshot, 8, &size), PK_ERROR_CAPACITY);
    assert_ok(pk_world_snapshot(world, snapshot, sizeof snapshot, &size));
    assert_ok(pk_agent_remove(world, runner));
    for (int i = 0; i < 100; i++) test_spawn(world, "runner", NULL, (float)i, 0, 0);
    assert_int_equal(pk_world_restore(other, snapshot, size), PK_ERROR_FORMAT);
    assert_int_equal(pk_world_restore(world, snapshot, size - 1), PK_ERROR_FORMAT);
    assert_ok(pk_world_restore(world, snapshot, size));
    assert_true(pk_world_hash(world) == hash && pk_agent_exists(world, runner));
    test_set_assets(world, assets_text);
    assert_int_equal(pk_world_restore(world, snapshot, size), PK_ERROR_STATE);
    pk_world_destroy(world);
    pk_world_destroy(other);
}

/* Gives the first block, which is the world, the same address each time. */
static void *reuse_first_block(void *taken, void *block, size_t size) {
    static max_align_t first[1024];
    if (block == first || (!block && size && size <= sizeof first && !*(bool *)taken)) {
        *(bool *)taken = size > 0;
        return size ? first : NULL;
    }
    if (size) return realloc(block, size);
    free(block);
    return NULL;
}

static void a_later_world_at_the_same_address_refuses_a_snapshot(void **state) {
    (void)state;
    static uint8_t snapshot[1 << 16], own[1 << 16];
    bool taken = false;
    size_t size, own_size;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = (pk_allocator){reuse_first_block, &taken};
    pk_world *world = test_world(&def, "");
    uintptr_t address = (uintptr_t)world;
    test_spawn(world, NULL, "red", 1, 1, 0);
    assert_ok(pk_world_snapshot(world, snapshot, sizeof snapshot, &size));
    pk_world_destroy(world);

    world = test_world(&def, "");
    assert_int_equal((uintptr_t)world, address);
    test_spawn(world, NULL, "blue", 1, 1, 0);
    assert_int_equal(pk_world_restore(world, snapshot, size), PK_ERROR_FORMAT);
    assert_ok(pk_world_snapshot(world, own, sizeof own, &own_size));
    assert_int_equal(pk_world_restore(world, snapshot, size), PK_ERROR_FORMAT);
    assert_ok(pk_world_restore(world, own, own_size));
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_outlives_layouts_and_name_numbers), cmocka_unit_test(a_lost_type_is_reported),
        cmocka_unit_test(damage_is_refused_and_changes_nothing), cmocka_unit_test(a_snapshot_fits_only_its_own_world),
        cmocka_unit_test(a_later_world_at_the_same_address_refuses_a_snapshot)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
