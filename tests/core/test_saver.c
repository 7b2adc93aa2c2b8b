/* The saver's prepared layouts against a plain encoding, and saves that are written in parts. */
#include "support/worlds.h"

#include "base/fields.h"
#include "base/hash.h"
#include "world/world_private.h"

enum {
    FIELDS = 12,
    RECORDS = 40
};

static const char *const field_names[FIELDS] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};

/* Fields of any type and count, with gaps, and not always in the order in which they lie. */
static pk_table random_table(pk_field fields[FIELDS], uint64_t *seed) {
    static const pk_type types[] = {PK_TYPE_BOOL,  PK_TYPE_UINT8,  PK_TYPE_UINT16,  PK_TYPE_INT32,
                                    PK_TYPE_INT64, PK_TYPE_UINT32, PK_TYPE_UINT64,  PK_TYPE_FLOAT,
                                    PK_TYPE_AGENT, PK_TYPE_NUMBER, PK_TYPE_POSITION};
    uint32_t end = 8 * test_random_below(seed, 3);
    for (uint32_t i = 0; i < FIELDS; i++) {
        pk_type type =
            i && test_random_below(seed, 2) ? fields[i - 1].type : types[test_random_below(seed, PK_COUNT(types))];
        uint32_t size = pki_type_size(type),
                 offset = (end + size - 1) / size * size + size * !test_random_below(seed, 4);
        fields[i] =
            (pk_field){.name = field_names[i], .type = type, .offset = offset, .count = 1 + test_random_below(seed, 3)};
        end = offset + size * fields[i].count;
    }
    uint32_t other = test_random_below(seed, FIELDS);
    pk_field first = fields[0];
    fields[0] = fields[other];
    fields[other] = first;
    return (pk_table){"Things", fields, FIELDS, sizeof(pk_field), (end + 15) / 8 * 8};
}

/* Gives an element a value of any length, and appends what a save must hold for it. */
static void fill_element(uint8_t *element, pk_type type, Writer *plain, uint64_t *seed) {
    uint64_t bits = pki_random_next(seed) >> test_random_below(seed, 64);
    bits = test_random_below(seed, 4) ? bits : ~bits;
    float real = test_random_between(seed, -100, 100);
    if (type == PK_TYPE_BOOL) bits &= 1;
    pki_store_le(element, bits, pki_min_u32(pki_type_size(type), 8));
    switch (type) {
    case PK_TYPE_FLOAT: pki_write_float(plain, *(float *)element = real); break;
    case PK_TYPE_NUMBER: pki_write_double(plain, *(double *)element = real); break;
    case PK_TYPE_POSITION: pki_write_vec3(plain, *(pk_vec3 *)element = (pk_vec3){real, 1, -real}); break;
    case PK_TYPE_INT32: pki_write_varint(plain, (uint32_t)((int32_t)bits < 0 ? ~(bits << 1) : bits << 1)); break;
    case PK_TYPE_INT64: pki_write_varint(plain, (int64_t)bits < 0 ? ~(bits << 1) : bits << 1); break;
    case PK_TYPE_AGENT:
        pki_write_varint(plain, bits >> 32);
        pki_write_varint(plain, (uint32_t)bits);
        break;
    default: pki_write_varint(plain, pki_load_le(element, pki_type_size(type)));
    }
}

static bool holds_bytes(const Writer *save, const Writer *part) {
    for (size_t at = 0; at + part->bytes.count <= save->bytes.count; at++)
        if (!memcmp(save->bytes.at + at, part->bytes.at, part->bytes.count)) return true;
    return false;
}

static void finish_in_parts(Saver *saver, uint64_t *seed) {
    uint32_t parts = 1;
    while (!pki_saver_continue(saver, &(size_t){1 + test_random_below(seed, 200)})) parts++;
    assert_true(parts > 1);
}

static void records_of_any_table_are_encoded_as_plainly(void **state) {
    (void)state;
    pk_allocator allocator = pki_allocator_or_default(NULL);
    Writer plain = {.allocator = &allocator}, save = plain;
    for (uint64_t round = 0, seed = 1; round < 100; round++) {
        pk_field fields[FIELDS];
        pk_table table = random_table(fields, &seed);
        pk_world *world = test_world(NULL, NULL);
        uint8_t *records;
        assert_world_ok(world, pk_world_register_records(world, &table));
        assert_ok(pk_world_resize_records(world, table.name, RECORDS, (void **)&records));
        plain.bytes.count = 0;
        for (size_t i = 0; i < RECORDS; i++)
            for (const pk_field *field = fields; field < fields + FIELDS; field++)
                for (size_t k = 0; k < field->count; k++)
                    fill_element(records + i * table.size + field->offset + k * pki_type_size(field->type), field->type,
                                 &plain, &seed);
        Saver *saver = pki_world_saver(world);
        pki_saver_write(saver, &save);
        assert_true(holds_bytes(&save, &plain));
        pki_saver_hold(saver, &save);
        memset(records, 0, (size_t)RECORDS * table.size);
        finish_in_parts(saver, &seed);
        assert_true(holds_bytes(&save, &plain));
        pki_saver_destroy(saver);
        pk_world_destroy(world);
    }
    ARRAY_FREE(&allocator, plain.bytes);
    ARRAY_FREE(&allocator, save.bytes);
}

static void a_held_save_outlasts_steps_and_reloads(void **state) {
    (void)state;
    static const char *const assets[] = {
        "boards: {mind: {keys: {fear: 1, mood: calm}}}\ntypes: {idler: {tree: [{wait: 0.1}, {move_to: [9, 9]}]}}",
        "boards: {mind: {keys: {mood: wary, hunger: 2, fear: 3}}}\ntypes: {idler: {tree: [{move_to: [0, 9]}]}}"};
    pk_world *world = test_world(NULL, assets[0]);
    for (int i = 0; i < 30; i++) test_spawn(world, "idler", i % 2 ? "red" : "blue", (float)i, 0, 0);
    Writer whole = {.allocator = &world->allocator}, in_parts = whole;
    Saver *saver = pki_world_saver(world);
    for (uint64_t round = 0, seed = 1; round < 6; round++) {
        uint64_t hash = pk_world_hash(world);
        pki_saver_write(saver, &whole);
        pki_saver_hold(saver, &in_parts);
        test_run_until(world, pk_world_get_time(world) + 0.15);
        test_set_assets(world, assets[(round + 1) % 2]);
        finish_in_parts(saver, &seed);
        assert_int_equal(in_parts.bytes.count, whole.bytes.count);
        assert_memory_equal(in_parts.bytes.at, whole.bytes.at, whole.bytes.count);

        pk_world *loaded = test_world(NULL, assets[round % 2]);
        assert_world_ok(loaded, pk_world_load(loaded, in_parts.bytes.at, in_parts.bytes.count));
        assert_int_equal(pk_world_hash(loaded), hash);
        pk_world_destroy(loaded);
    }
    pki_saver_destroy(saver);
    ARRAY_FREE(&world->allocator, whole.bytes);
    ARRAY_FREE(&world->allocator, in_parts.bytes);
    pk_world_destroy(world);
}

static void a_large_worlds_fingerprint_covers_every_body(void **state) {
    (void)state;
    pk_world *world = test_world(NULL, NULL);
    pk_agent_id agents[3000];
    for (uint32_t i = 0; i < PK_COUNT(agents); i++) {
        agents[i] = test_spawn(world, NULL, NULL, (float)i, 0, 0);
        if (i == 999) assert_int_equal(pki_world_fingerprint(world), pk_world_hash(world));
    }
    for (uint32_t i = 1500; i < 1505; i++) {
        uint64_t before = pki_world_fingerprint(world);
        test_place(world, agents[i], (float)i, 1);
        assert_int_not_equal(pki_world_fingerprint(world), before);
    }
    pk_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_of_any_table_are_encoded_as_plainly),
        cmocka_unit_test(a_held_save_outlasts_steps_and_reloads),
        cmocka_unit_test(a_large_worlds_fingerprint_covers_every_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
