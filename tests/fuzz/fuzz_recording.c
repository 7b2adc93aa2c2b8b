/* Recordings, with the checksums of their chunks mended. If the first byte is odd, the input's blocks are plain and are
 * compressed here, so that changes reach the notes; if it is even, they go to the decompressor as they are. */
#include "fuzz.h"

#include "common/explain.h"
#include "support/compress.h"

typedef enum Blocks {
    BLOCKS_KEPT,
    BLOCKS_COMPRESSD,
    BLOCKS_EXPANDED
} Blocks;

static void add_chunk(Buffer *out, uint8_t kind, Reader body) {
    size_t size = pki_reader_left(&body);
    uint8_t header[CHUNK_HEADER_SIZE] = {kind};
    pki_store_le(header + 1, size, 4);
    pki_store_le(header + 5, pki_hash_bytes(body.at, size), 8);
    pki_store_le(header + 13, pki_chunk_header_check(header), 3);
    buffer_add_bytes(out, header, sizeof header);
    buffer_add_bytes(out, body.at, size);
}

static void rewrite_chunks(Bytes recording, Blocks blocks, Buffer *out) {
    const size_t opening = ENVELOPE_SIZE + sizeof(pk_axes), start = out->size;
    buffer_add_bytes(out, recording.at, recording.size < opening ? recording.size : opening);
    if (recording.size < opening) return;
    mend_envelope((uint8_t *)out->text + start, opening);
    pk_allocator allocator = pki_allocator_or_default(NULL);
    static Compressor compressor;
    pki_compressor_init(&compressor, &allocator);
    Writer body = {.allocator = &allocator};
    Reader rest = {recording.at + opening, recording.at + recording.size, false};
    for (const uint8_t *header; (header = pki_read_bytes(&rest, CHUNK_HEADER_SIZE));) {
        size_t stated = pki_load_le(header + 1, 4), left = pki_reader_left(&rest), size = stated < left ? stated : left;
        const uint8_t *bytes = pki_read_bytes(&rest, size);
        body.bytes.count = 0;
        if (header[0] != CHUNK_BLOCK || blocks == BLOCKS_KEPT)
            pki_write_bytes(&body, bytes, size);
        else if (blocks == BLOCKS_COMPRESSD)
            test_compress(&compressor, (Reader){bytes, rest.at, false}, &body);
        else
            REQUIRE(pki_decompress(&compressor, (Reader){bytes, rest.at, false}, &body));
        if (header[0] == CHUNK_LEVEL) mend_envelope(body.bytes.at, size);
        if (header[0] == CHUNK_SETUP && size) mend_envelope(body.bytes.at + 1, size - 1);
        add_chunk(out, header[0], pki_reader_of(&body));
    }
    ARRAY_FREE(&allocator, body.bytes);
    pki_compressor_free(&compressor);
}

static bool collect(void *buffer, const void *bytes, size_t size) {
    buffer_add_bytes(buffer, bytes, size);
    return true;
}

static void add_recordings_of(pk_sandbox *sandbox, SeedFn add) {
    Buffer recording = {0};
    pk_recorder_def def;
    pk_recorder_def_init(&def, sizeof def);
    def.sink = collect;
    def.user = &recording;
    def.interval = 1;
    pk_recorder *recorder;
    REQUIRE(pk_recorder_create(pk_sandbox_get_world(sandbox), &def, &recorder, NULL) == PK_OK);
    step_and_tour(sandbox, 20);
    pk_recorder_destroy(recorder);
    pk_sandbox_destroy(sandbox);
    for (uint8_t plain = 0; plain < 2; plain++) {
        Buffer seed = {0};
        buffer_add_bytes(&seed, &plain, 1);
        rewrite_chunks(bytes_of_buffer(&recording), plain ? BLOCKS_EXPANDED : BLOCKS_KEPT, &seed);
        add(bytes_of_buffer(&seed));
        buffer_free(&seed);
    }
    buffer_free(&recording);
}

static void make_seeds(SeedFn add) {
    add_recordings_of(start_full_game(false), add);
    /* With little besides its notes. */
    pk_level *level;
    pk_assets *assets = open_scenario(
        bytes_of_text("{picket: 1, step_rate: 10, boards: {m: {keys: {n: 0}}}, sensors: {ears: {sense: hearing}},"
                      "agents: [{name: a, sensors: [ears], tree: [{set: {m.n: m.n + 1}}, {move_to: '[m.n, 1]'}]},"
                      "{name: b, at: [3, 3], tree: [{make_sound: 9}, {log: hm}, {wait: 0.5}]}],"
                      "timeline: [{t: 1.5, agent: b, remove: true}]}"),
        &level);
    pk_sandbox *sandbox;
    REQUIRE(pk_sandbox_create(NULL, assets, &sandbox, NULL) == PK_OK);
    add_recordings_of(sandbox, add);
    pk_assets_destroy(assets);
}

static void look_through(pk_recording *recording) {
    pk_recording_info info;
    REQUIRE(pk_recording_get_info(recording, &info, sizeof info) == PK_OK);
    pk_event events[64];
    uint32_t count;
    REQUIRE(pk_recording_get_events(recording, info.start, info.end, UINT64_MAX, (pk_agent_id){0}, events,
                                    PK_COUNT(events), sizeof *events, &count) == PK_OK);
    for (uint32_t i = 0; i < count && i < PK_COUNT(events); i++) tour_event(&events[i]);
    pk_recorded_agent agents[3];
    REQUIRE(pk_recording_get_agents(recording, agents, PK_COUNT(agents), sizeof *agents, &count) == PK_OK);
    static const double shares[PK_COUNT(agents)] = {0.9, 0.3, 1};
    Explanation why = {0};
    for (uint32_t i = 0; i < PK_COUNT(agents); i++) {
        double time = info.start + shares[i] * (info.end - info.start);
        pk_world *world;
        if (pk_recording_seek(recording, time, &world, NULL) != PK_OK) continue;
        if (!i) tour_world(world);
        if (i < count) explain_recorded(recording, time, agents[i].id, (pk_agent_id){0}, &why, NULL);
    }
    explanation_free(&why);
}

static bool run(Bytes input) {
    uint8_t choice = take_byte(&input);
    Buffer bytes = {0};
    buffer_add(&bytes, "");
    rewrite_chunks(input, choice & 1 ? BLOCKS_COMPRESSD : BLOCKS_KEPT, &bytes);
    pk_recording_def def;
    pk_recording_def_init(&def, sizeof def);
    def.allocator = fuzz_allocator;
    def.file_axes = choice >> 1 & 1;
    pk_recording *recording;
    REQUIRE(pk_recording_create(&def, &recording, NULL) == PK_OK);
    size_t cut = bytes.size * choice / 256;
    pk_recording_append(recording, bytes.text, cut, NULL);
    bool taken = pk_recording_append(recording, bytes.text + cut, bytes.size - cut, NULL) == PK_OK;
    buffer_free(&bytes);
    look_through(recording);
    pk_recording_destroy(recording);
    return taken;
}

const FuzzTarget fuzz_recording = {"recording", make_seeds, run};
