/* Reading a recording chunk by chunk. The bytes are untrusted, and may end at any point. */
#include "inspect/recording_private.h"

enum {
    LONGEST_OPENING = 4096
};

static const pk_recording_def default_recording_def = {0};

void pk_recording_def_init(pk_recording_def *def, uint32_t size) {
    pki_def_init(def, size, &default_recording_def, sizeof default_recording_def);
}

bool pk_recording_detect(const void *bytes, size_t size) {
    return pki_envelope_detect(bytes, size, ENVELOPE_RECORDING);
}

pk_status pk_recording_create(const pk_recording_def *def, pk_recording **out, pk_error *error) {
    if (!out) return pk_error_set(error, PK_ERROR_ARGUMENT, "out is null");
    *out = NULL;
    pk_recording_def ours = default_recording_def;
    if (def) PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_recording_def", error));
    pk_allocator allocator = pki_allocator_or_default(&ours.allocator);
    pk_recording *recording = pki_alloc(&allocator, 1, sizeof *recording);
    if (!recording) return pki_out_of_memory(error);
    recording->allocator = recording->arena.allocator = recording->names.arena.allocator = allocator;
    recording->file_axes = ours.file_axes != 0;
    pk_axes_init(&recording->game_axes, PK_AXES_GLTF);
    recording->shown_axes = recording->game_axes;
    Writer empty = {.allocator = &recording->allocator};
    recording->pending = recording->event_notes = recording->plain = empty;
    recording->plain_block = PKI_NONE;
    recording->playback =
        (Playback){.setup = PKI_NONE, .decoded = PKI_NONE, .loaded = PKI_NONE, .save = empty, .spare = empty};
    pki_compressor_init(&recording->compressor, &recording->allocator);
    *out = recording;
    return PK_OK;
}

void pk_recording_destroy(pk_recording *recording) {
    if (!recording) return;
    pk_allocator allocator = recording->allocator;
    pki_playback_free(&recording->playback, &allocator);
    for (uint32_t i = 0; i < recording->ids.count; i++) ARRAY_FREE(&allocator, recording->ids.at[i].events);
    Array *arrays[] = {&recording->pending.bytes.raw, &recording->event_notes.bytes.raw,
                       &recording->plain.bytes.raw,   &recording->setups.raw,
                       &recording->blocks.raw,        &recording->keys.raw,
                       &recording->frames.raw,        &recording->moments.raw,
                       &recording->events.raw,        &recording->texts.raw,
                       &recording->agents.raw,        &recording->ids.raw};
    for (uint32_t i = 0; i < PK_COUNT(arrays); i++) pki_array_free(&allocator, arrays[i]);
    pki_compressor_free(&recording->compressor);
    pki_names_free(&recording->names);
    pki_arena_free(&recording->arena);
    pki_free(&allocator, recording);
}

static pk_status fail_as_corrupted(pk_recording *recording, const char *cause) {
    uint32_t moments = recording->moments.count;
    unsigned long long at = recording->parsed;
    if (!moments)
        return pk_error_set(&recording->failure, PK_ERROR_FORMAT, "the recording is corrupted at byte %llu: %s", at,
                            cause);
    return pk_error_set(&recording->failure, PK_ERROR_FORMAT,
                        "the recording is corrupted at byte %llu, after %.2f s: %s", at,
                        pki_seconds(recording->moments.at[moments - 1].time), cause);
}

/* Moves `bytes` past the envelope, unless more of it is to come. */
static pk_status take_opening(pk_recording *recording, Reader *bytes) {
    size_t size = pki_reader_left(bytes);
    if (!memcmp(bytes->at, "PICKETrc", size < 8 ? size : 8)) {
        if (size < ENVELOPE_SIZE) return PK_OK;
        uint64_t length = pki_load_le(bytes->at + 12, 8);
        bool readable = pki_load_le(bytes->at + 8, 4) <= PK_RECORDING_VERSION;
        if (readable && length > LONGEST_OPENING) return fail_as_corrupted(recording, "its header is not valid");
        if (readable && length > size - ENVELOPE_SIZE) return PK_OK;
    }
    Reader body;
    PKI_TRY(pki_envelope_open(bytes->at, size, ENVELOPE_RECORDING, PK_RECORDING_VERSION, &body, &recording->failure));
    pk_axes axes;
    axes.right = (pk_axis)pki_read_fixed(&body, 4);
    axes.up = (pk_axis)pki_read_fixed(&body, 4);
    axes.forward = (pk_axis)pki_read_fixed(&body, 4);
    axes.units_per_metre = pki_read_float(&body);
    if (pki_axes_prepare(&axes, &recording->from_game, NULL) != PK_OK)
        return fail_as_corrupted(recording, "its axes are not valid");
    recording->game_axes = axes;
    if (!recording->file_axes) recording->shown_axes = axes;
    recording->opened = true;
    bytes->at = body.end;
    return PK_OK;
}

static pk_status keep_chunk(pk_recording *recording, uint32_t kind, const uint8_t *body, size_t size) {
    recording->complete = kind == CHUNK_END;
    if (kind != CHUNK_LEVEL && kind != CHUNK_SETUP && kind != CHUNK_BLOCK) return PK_OK;
    if (!size || (kind == CHUNK_LEVEL && recording->setups.count)) return PK_ERROR_FORMAT;
    const uint8_t *copy = pki_arena_copy(&recording->arena, body, size, 1);
    if (!copy) return PK_ERROR_MEMORY;
    Reader kept = {copy, copy + size, false};
    if (kind == CHUNK_LEVEL) {
        recording->level = kept;
        return PK_OK;
    }
    if (kind == CHUNK_SETUP)
        return ARRAY_PUSH(&recording->allocator, recording->setups, kept) ? PK_OK : PK_ERROR_MEMORY;
    if (!ARRAY_PUSH(&recording->allocator, recording->blocks, kept)) return PK_ERROR_MEMORY;
    PKI_TRY(pki_recording_decompress(recording, recording->blocks.count - 1));
    return pki_recording_index_block(recording);
}

/* A file system may leave zeros where a crash stopped it from writing. They start at some byte, and run to the end. */
static bool ends_in_zeros(const Reader *bytes, const uint8_t *from) {
    if (bytes->end - from < CHUNK_HEADER_SIZE) return false;
    while (from < bytes->end && !*from) from++;
    return from == bytes->end;
}

/* Moves `bytes` past the chunk, unless more of it is to come. */
static pk_status take_chunk(pk_recording *recording, Reader *bytes) {
    const uint8_t *header = bytes->at, *body = header;
    if (recording->complete) return fail_as_corrupted(recording, "other bytes follow its end");
    if (pki_reader_left(bytes) < CHUNK_HEADER_SIZE) return PK_OK;
    body += CHUNK_HEADER_SIZE;
    size_t size = (size_t)pki_load_le(header + 1, 4);
    if (pki_load_le(header + 13, 3) != pki_chunk_header_check(header) || size > CHUNK_MOST_BYTES) {
        if (ends_in_zeros(bytes, header) || ends_in_zeros(bytes, body - 1)) return PK_OK;
        return fail_as_corrupted(recording, "the checksum of a chunk's header does not match");
    }
    if (size > (size_t)(bytes->end - body)) return PK_OK;
    if (pki_hash_bytes(body, size) != pki_load_le(header + 5, 8)) {
        if (ends_in_zeros(bytes, body + size - 1) || ends_in_zeros(bytes, body + size - CHUNK_HEADER_SIZE))
            return PK_OK;
        return fail_as_corrupted(recording, "the checksum of a chunk does not match");
    }
    pk_status status = keep_chunk(recording, header[0], body, size);
    if (status == PK_ERROR_MEMORY) return pki_out_of_memory(&recording->failure);
    if (status != PK_OK) return fail_as_corrupted(recording, "what a chunk holds is not valid");
    bytes->at = body + size;
    return PK_OK;
}

static pk_status take_whole_parts(pk_recording *recording, Reader *bytes) {
    while (bytes->at < bytes->end) {
        const uint8_t *before = bytes->at;
        PKI_TRY(recording->opened ? take_chunk(recording, bytes) : take_opening(recording, bytes));
        if (bytes->at == before) break;
        recording->parsed += (uint64_t)(bytes->at - before);
    }
    return PK_OK;
}

static pk_status take_recording_bytes(pk_recording *recording, const uint8_t *bytes, size_t size) {
    Writer *pending = &recording->pending;
    Reader rest = {bytes, bytes + size, false};
    bool joined = pending->bytes.count != 0;
    if (joined) {
        pki_write_bytes(pending, bytes, size);
        rest = pki_reader_of(pending);
    }
    if (!pending->failed) PKI_TRY(take_whole_parts(recording, &rest));
    size_t left = pki_reader_left(&rest);
    if (!joined)
        pki_write_bytes(pending, rest.at, left);
    else if (left < pending->bytes.count)
        memmove(pending->bytes.at, rest.at, pending->bytes.count = (uint32_t)left);
    return pending->failed ? pki_out_of_memory(&recording->failure) : PK_OK;
}

pk_status pk_recording_append(pk_recording *recording, const void *bytes, size_t size, pk_error *error) {
    if (!recording || (!bytes && size))
        return pk_error_set(error, PK_ERROR_ARGUMENT, "the recording or the bytes are null");
    if (size && recording->failure.status == PK_OK) {
        recording->bytes += size;
        take_recording_bytes(recording, bytes, size);
    }
    if (error && recording->failure.status != PK_OK) *error = recording->failure;
    return recording->failure.status;
}
