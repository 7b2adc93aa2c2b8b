/* Recordings that grow, are cut, are damaged or are forged, and the codecs under them. */
#include "tapes.h"

#include "inspect/delta.h"
#include "support/compress.h"

static void it_can_be_read_while_it_grows(void **state) {
    (void)state;
    Bytes bytes = {0};
    Yard yard = yard_create(NULL);
    pk_recorder_def def = recorder_def(&bytes, 0.1);
    pk_recorder *recorder = start_recorder(yard.world, &def);
    pk_recording *recording = open_bytes(&bytes);
    uint64_t seed = 9;
    for (size_t taken = bytes.size, step = 1; step <= 300; step++) {
        yard_step(&yard);
        if (step % 70 == 0) assert_ok(pk_recorder_flush(recorder, NULL));
        for (size_t piece; taken < bytes.size; taken += piece) {
            piece = 1 + test_random_below(&seed, (uint32_t)(bytes.size - taken));
            assert_ok(pk_recording_append(recording, bytes.at + taken, piece, NULL));
        }
        double now = pk_world_get_time(yard.world);
        assert_near(recording_info(recording).end, now, 0.25);
        pk_world *latest = seek_to(recording, now);
        if (step % 70 == 0) assert_int_equal(yard_hash(latest), pk_world_hash(yard.world));
    }
    assert_false(recording_info(recording).complete);
    pk_recording_destroy(recording);
    pk_recorder_destroy(recorder);
    yard_destroy(&yard);
    free(bytes.at);
}

static void it_opens_up_to_any_cut(void **state) {
    (void)state;
    Bytes bytes = record_yard(2, 0.1);
    double reached = 0;
    for (size_t size = 0; size < bytes.size; size += size < 80 ? 1 : 37) {
        pk_recording *recording = open_bytes(&(Bytes){bytes.at, size});
        pk_recording_info info = recording_info(recording);
        pk_world *world;
        assert_false(info.complete);
        assert_true(info.end >= reached);
        reached = info.end;
        assert_int_equal(pk_recording_seek(recording, 2, &world, NULL), info.moment_count ? PK_OK : PK_ERROR_STATE);
        pk_recording_destroy(recording);
    }
    assert_true(reached >= 1.75);
    free(bytes.at);
}

static void zeros_that_a_crash_left_are_a_cut(void **state) {
    (void)state;
    Bytes bytes = record_yard(2, 0.1);
    for (size_t kept = bytes.size - 40; kept > bytes.size - 1500; kept--) {
        memset(bytes.at + kept, 0, bytes.size - kept);
        pk_recording *recording = open_bytes(&bytes);
        assert_false(recording_info(recording).complete);
        assert_true(recording_info(recording).end >= 1);
        pk_recording_destroy(recording);
    }
    free(bytes.at);
}

static const char *refusal(const void *bytes, size_t size, pk_status expected) {
    static pk_error error;
    pk_recording *recording;
    assert_ok(pk_recording_create(NULL, &recording, NULL));
    assert_int_equal(pk_recording_append(recording, bytes, size, &error), expected);
    assert_int_equal(pk_recording_append(recording, "more", 4, NULL), expected);
    pk_recording_destroy(recording);
    return error.message;
}

static void damage_is_refused_by_cause(void **state) {
    (void)state;
    Bytes bytes = record_yard(1, 0.25);
    assert_contains(refusal("picket: 1\n", 10, PK_ERROR_FORMAT), "not a Picket recording");
    assert_contains(refusal("PICKETsv and so on", 18, PK_ERROR_FORMAT), "is a save, not a recording");
    bytes.at[8]++;
    assert_contains(refusal(bytes.at, bytes.size, PK_ERROR_VERSION), "version 3, newer");
    bytes.at[8]--;
    for (size_t at = 12; at < bytes.size; at++) {
        bytes.at[at] ^= 1 << at % 8;
        assert_contains(refusal(bytes.at, bytes.size, PK_ERROR_FORMAT), "corrupted");
        bytes.at[at] ^= 1 << at % 8;
    }
    assert_true(keep_bytes(&bytes, "PICKETrc", 8));
    assert_contains(refusal(bytes.at, bytes.size, PK_ERROR_FORMAT), "after 1.00 s: other bytes follow its end");
    free(bytes.at);
}

static void what_came_before_damage_can_be_read(void **state) {
    (void)state;
    Bytes bytes = record_yard(3, 0.25);
    bytes.at[bytes.size - 30] ^= 1;
    pk_recording *recording;
    assert_ok(pk_recording_create(NULL, &recording, NULL));
    assert_int_equal(pk_recording_append(recording, bytes.at, bytes.size, NULL), PK_ERROR_FORMAT);
    assert_true(pk_door_is_open(seek_to(recording, 2.5), 0));
    pk_recording_destroy(recording);
    free(bytes.at);
}

static void append_chunk(Bytes *bytes, uint8_t kind, Reader body) {
    uint8_t header[CHUNK_HEADER_SIZE] = {kind};
    pki_store_le(header + 1, pki_reader_left(&body), 4);
    pki_store_le(header + 5, pki_hash_bytes(body.at, pki_reader_left(&body)), 8);
    pki_store_le(header + 13, pki_chunk_header_check(header), 3);
    assert_true(keep_bytes(bytes, header, sizeof header));
    if (body.at != body.end) assert_true(keep_bytes(bytes, body.at, pki_reader_left(&body)));
}

/* A copy with right checksums, a chunk of a later release, and with a seed some wrong notes. */
static Bytes forge(const Bytes *bytes, uint64_t *seed) {
    static Compressor compressor;
    pk_allocator allocator = pki_allocator_or_default(NULL);
    Writer plain = {.allocator = &allocator}, compressed = plain;
    pki_compressor_init(&compressor, &allocator);
    Bytes forged = {0};
    size_t at = ENVELOPE_SIZE + 16;
    assert_true(keep_bytes(&forged, bytes->at, at));
    append_chunk(&forged, 200, (Reader){bytes->at, bytes->at + 9, false});
    for (size_t size; at < bytes->size; at += CHUNK_HEADER_SIZE + size) {
        size = (size_t)pki_load_le(bytes->at + at + 1, 4);
        Reader body = {bytes->at + at + CHUNK_HEADER_SIZE, bytes->at + at + CHUNK_HEADER_SIZE + size, false};
        if (seed && bytes->at[at] == CHUNK_BLOCK && !test_random_below(seed, 3)) {
            assert_true(pki_decompress(&compressor, body, &plain));
            plain.bytes.at[test_random_below(seed, plain.bytes.count)] = (uint8_t)test_random_below(seed, 256);
            test_compress(&compressor, pki_reader_of(&plain), &compressed);
            body = pki_reader_of(&compressed);
        }
        append_chunk(&forged, bytes->at[at], body);
    }
    pki_compressor_free(&compressor);
    ARRAY_FREE(&allocator, plain.bytes);
    ARRAY_FREE(&allocator, compressed.bytes);
    return forged;
}

static void chunks_of_later_releases_are_skipped(void **state) {
    (void)state;
    Bytes bytes = record_yard(1, 0.25), later = forge(&bytes, NULL);
    pk_recording *recording = open_bytes(&later);
    assert_true(recording_info(recording).complete);
    assert_near(pk_world_get_time(seek_to(recording, 1)), 1, 1e-9);
    pk_recording_destroy(recording);
    free(bytes.at);
    free(later.at);
}

/* Returns the first failure. */
static pk_status read_everything(const Bytes *bytes, const pk_recording_def *def) {
    static pk_event events[256];
    pk_recorded_agent agents[16];
    pk_recording *recording;
    pk_status status = pk_recording_create(def, &recording, NULL);
    if (status != PK_OK) return status;
    status = pk_recording_append(recording, bytes->at, bytes->size / 2, NULL);
    if (status == PK_OK)
        status = pk_recording_append(recording, bytes->at + bytes->size / 2, bytes->size - bytes->size / 2, NULL);
    assert_ok(pk_recording_get_events(recording, 0, INFINITY, ALL_KINDS, (pk_agent_id){0}, events, 256, sizeof *events,
                                      NULL));
    assert_ok(pk_recording_get_agents(recording, agents, 16, sizeof *agents, NULL));
    for (int tenths = 23; tenths > 0; tenths -= 4) {
        pk_world *world;
        pk_status sought = pk_recording_seek(recording, tenths / 10.0, &world, NULL);
        if (status == PK_OK) status = sought;
    }
    pk_recording_destroy(recording);
    return status;
}

static void wrong_notes_under_right_checksums_do_no_harm(void **state) {
    (void)state;
    Bytes bytes = record_yard(2.5, 0.4);
    uint32_t refused = 0;
    uint64_t seed = 11;
    for (uint32_t round = 0; round < 600; round++) {
        Bytes forged = forge(&bytes, &seed);
        pk_status status = read_everything(&forged, NULL);
        assert_true(status == PK_OK || status == PK_ERROR_FORMAT || status == PK_ERROR_VERSION);
        refused += status != PK_OK;
        free(forged.at);
    }
    assert_true(refused > 200);
    free(bytes.at);
}

static void each_failed_allocation_of_the_reader_is_reported(void **state) {
    (void)state;
    Bytes bytes = record_yard(2.5, 0.4);
    for (TestMemory memory = {.calls = 1, .fail_at = 0}; memory.calls >= memory.fail_at;) {
        memory = (TestMemory){.fail_at = memory.fail_at + 1};
        pk_recording_def def;
        pk_recording_def_init(&def, sizeof def);
        def.allocator = test_allocator(&memory);
        pk_status status = read_everything(&bytes, &def);
        if (status != PK_OK) assert_int_equal(status, PK_ERROR_MEMORY);
        assert_int_equal(memory.blocks, 0);
    }
    free(bytes.at);
}

static void fill_with_some_pattern(uint8_t *bytes, uint32_t size, uint64_t *seed) {
    uint32_t alphabet = 1 + test_random_below(seed, 256), repeats = test_random_below(seed, 100),
             period = 1 + test_random_below(seed, 900);
    bool skewed = test_random_below(seed, 2);
    for (uint32_t i = 0; i < size; i++) {
        if (i >= period && test_random_below(seed, 99) < repeats)
            bytes[i] = bytes[i - period];
        else if (skewed)
            bytes[i] = (uint8_t)pki_lowest_bit(test_random_below(seed, 1 << 24) | 1 << 24);
        else
            bytes[i] = (uint8_t)test_random_below(seed, alphabet);
    }
}

static void compressing_round_trips_and_survives_damage(void **state) {
    (void)state;
    static Compressor compressor;
    static uint8_t plain[1 << 16];
    pk_allocator allocator = pki_allocator_or_default(NULL);
    Writer compressed = {.allocator = &allocator}, back = compressed;
    pki_compressor_init(&compressor, &allocator);
    uint64_t seed = 2, before = 0, after = 0;
    for (uint32_t round = 0; round < 600; round++) {
        uint32_t size = test_random_below(&seed, 1u << round % 17);
        fill_with_some_pattern(plain, size, &seed);
        test_compress(&compressor, (Reader){plain, plain + size, false}, &compressed);
        pki_compress_begin(&compressor, (Reader){plain, plain + size, false});
        while (!pki_compress_continue(&compressor, &(size_t){1 + test_random_below(&seed, 9000)}, &back)) continue;
        assert_int_equal(back.bytes.count, compressed.bytes.count);
        assert_memory_equal(back.bytes.at, compressed.bytes.at, back.bytes.count);
        assert_true(pki_decompress(&compressor, pki_reader_of(&compressed), &back));
        assert_int_equal(back.bytes.count, size);
        assert_memory_equal(back.bytes.at, plain, size);
        before += size;
        after += compressed.bytes.count;
        for (int damage = 0; damage < 4; damage++) {
            compressed.bytes.at[test_random_below(&seed, compressed.bytes.count)] =
                (uint8_t)test_random_below(&seed, 256);
            pki_decompress(&compressor, pki_reader_of(&compressed), &back);
            assert_false(back.failed);
        }
    }
    assert_true(after < before * 2 / 3);
    pki_compressor_free(&compressor);
    ARRAY_FREE(&allocator, compressed.bytes);
    ARRAY_FREE(&allocator, back.bytes);
}

static void any_save_is_rebuilt_from_any_other(void **state) {
    (void)state;
    Yard yard = yard_create(NULL);
    Reader saves[24];
    for (uint32_t i = 0; i < PK_COUNT(saves); i++) {
        size_t size;
        yard_run_until(&yard, i * 0.2);
        for (uint32_t more = 0; i > 18 && more < 30; more++)
            test_spawn(yard.world, "guard", NULL, 2 + (float)more / 8, 5.5f, 0);
        saves[i].at = test_save(yard.world, &size);
        saves[i].end = saves[i].at + size;
    }
    pk_allocator allocator = pki_allocator_or_default(NULL);
    Writer scratch = {.allocator = &allocator}, delta = scratch;
    Differ differ = {scratch, scratch};
    uint64_t seed = 3;
    for (uint32_t from = 0; from < PK_COUNT(saves); from++)
        for (uint32_t to = 0; to < PK_COUNT(saves); to++) {
            scratch.bytes.count = delta.bytes.count = 0;
            pki_delta_begin(&differ, saves[from], saves[to]);
            assert_true(pki_delta_continue(&differ, &(size_t){BUDGET_UNLIMITED}, &scratch));
            pki_delta_begin(&differ, saves[from], saves[to]);
            while (!pki_delta_continue(&differ, &(size_t){1 + test_random_below(&seed, 500)}, &delta)) continue;
            assert_int_equal(delta.bytes.count, scratch.bytes.count);
            assert_memory_equal(delta.bytes.at, scratch.bytes.at, delta.bytes.count);
            if (from == to) assert_true(delta.bytes.count < 13);
            Reader sized = pki_reader_of(&delta);
            assert_true(pki_delta_apply(saves[from], pki_read_sized(&sized), &scratch));
            assert_int_equal(scratch.bytes.count, pki_reader_left(&saves[to]));
            assert_memory_equal(scratch.bytes.at, saves[to].at, scratch.bytes.count);
        }
    for (uint32_t i = 0; i < PK_COUNT(saves); i++) free((void *)saves[i].at);
    ARRAY_FREE(&allocator, scratch.bytes);
    ARRAY_FREE(&allocator, delta.bytes);
    pki_differ_free(&differ);
    yard_destroy(&yard);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_can_be_read_while_it_grows),
        cmocka_unit_test(it_opens_up_to_any_cut),
        cmocka_unit_test(zeros_that_a_crash_left_are_a_cut),
        cmocka_unit_test(damage_is_refused_by_cause),
        cmocka_unit_test(what_came_before_damage_can_be_read),
        cmocka_unit_test(chunks_of_later_releases_are_skipped),
        cmocka_unit_test(wrong_notes_under_right_checksums_do_no_harm),
        cmocka_unit_test(each_failed_allocation_of_the_reader_is_reported),
        cmocka_unit_test(compressing_round_trips_and_survives_damage),
        cmocka_unit_test(any_save_is_rebuilt_from_any_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
