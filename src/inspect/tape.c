#include "inspect/tape.h"

static void fill_chunk_header(uint8_t header[CHUNK_HEADER_SIZE], ChunkKind kind, Reader body) {
    size_t size = pki_reader_left(&body);
    header[0] = (uint8_t)kind;
    pki_store_le(header + 1, size, 4);
    pki_store_le(header + 5, pki_hash_bytes(body.at, size), 8);
    pki_store_le(header + 13, pki_chunk_header_check(header), 3);
}

static bool pour_bytes(pk_sink_fn sink, void *user, Reader bytes) {
    return !pki_reader_left(&bytes) || sink(user, bytes.at, pki_reader_left(&bytes));
}

static bool pour_chunk(pk_sink_fn sink, void *user, ChunkKind kind, Reader body) {
    uint8_t header[CHUNK_HEADER_SIZE];
    fill_chunk_header(header, kind, body);
    return sink(user, header, sizeof header) && pour_bytes(sink, user, body);
}

static bool append_to_writer(void *writer, const void *bytes, size_t size) {
    pki_write_bytes(writer, bytes, size);
    return !((Writer *)writer)->failed;
}

/* To the sink if `store` is null. A store gets all of the chunk or none. */
static void put_chunk(Tape *tape, Writer *store, ChunkKind kind, Reader body) {
    if (tape->status != PK_OK) return;
    size_t size = CHUNK_HEADER_SIZE + pki_reader_left(&body);
    if (size > CHUNK_MOST_BYTES)
        tape->status = PK_ERROR_LIMIT;
    else if (!store)
        tape->status = pour_chunk(tape->sink, tape->user, kind, body) ? PK_OK : PK_ERROR_IO;
    else if (!ARRAY_RESERVE(store->allocator, store->bytes, store->bytes.count + size))
        tape->status = PK_ERROR_MEMORY;
    else
        pour_chunk(append_to_writer, store, kind, body);
}

void pki_tape_open(Tape *tape, const pk_axes *axes, Reader level) {
    Writer *opening = &tape->opening;
    size_t start = pki_envelope_begin(opening, ENVELOPE_RECORDING, PK_RECORDING_VERSION);
    pki_write_fixed(opening, (uint32_t)axes->right, 4);
    pki_write_fixed(opening, (uint32_t)axes->up, 4);
    pki_write_fixed(opening, (uint32_t)axes->forward, 4);
    pki_write_float(opening, axes->units_per_metre);
    pki_envelope_end(opening, start);
    if (opening->failed)
        tape->status = PK_ERROR_MEMORY;
    else if (tape->sink && !pour_bytes(tape->sink, tape->user, pki_reader_of(opening)))
        tape->status = PK_ERROR_IO;
    if (pki_reader_left(&level)) put_chunk(tape, tape->sink ? NULL : opening, CHUNK_LEVEL, level);
}

void pki_tape_begin_segment(Tape *tape, Time start, Reader setup) {
    if (tape->status != PK_OK) return;
    TapeSegment *segment = NULL;
    if (!tape->sink) {
        Writer empty = {.allocator = tape->opening.allocator};
        if (tape->live == tape->segments.count &&
            !ARRAY_PUSH(empty.allocator, tape->segments, (TapeSegment){0, empty, empty})) {
            tape->status = PK_ERROR_MEMORY;
            return;
        }
        segment = &tape->segments.at[tape->live++];
        segment->start = start;
        segment->setup.bytes.count = segment->blocks.bytes.count = 0;
    }
    if (pki_reader_left(&setup)) put_chunk(tape, segment ? &segment->setup : NULL, CHUNK_SETUP, setup);
}

static void drop_oldest_segment(Tape *tape) {
    TapeSegment *segments = tape->segments.at, oldest = segments[0];
    if (!segments[1].setup.bytes.count) {
        oldest.setup = segments[1].setup;
        segments[1].setup = segments[0].setup;
    }
    memmove(segments, segments + 1, --tape->live * sizeof *segments);
    segments[tape->live] = oldest;
}

void pki_tape_add_block(Tape *tape, Reader block, Time now) {
    if (tape->status != PK_OK) return;
    put_chunk(tape, tape->sink ? NULL : &tape->segments.at[tape->live - 1].blocks, CHUNK_BLOCK, block);
    if (tape->status != PK_OK) return;
    uint64_t held = 0;
    for (uint32_t i = 0; i < tape->live; i++) held += tape->segments.at[i].blocks.bytes.count;
    while (tape->live > 1 && (held > tape->ring_bytes || now - tape->segments.at[1].start >= tape->ring_time)) {
        held -= tape->segments.at[0].blocks.bytes.count;
        drop_oldest_segment(tape);
    }
}

bool pki_tape_segment_is_full(const Tape *tape) {
    uint64_t size = tape->live ? tape->segments.at[tape->live - 1].blocks.bytes.count : 0;
    return size > tape->ring_bytes / 4 || size > CHUNK_MOST_BYTES;
}

void pki_tape_end(Tape *tape) {
    if (tape->sink) put_chunk(tape, NULL, CHUNK_END, (Reader){0});
}

bool pki_tape_dump(const Tape *tape, pk_sink_fn sink, void *user) {
    bool taken = pour_bytes(sink, user, pki_reader_of(&tape->opening));
    for (uint32_t i = 0; taken && i < tape->live; i++)
        taken = pour_bytes(sink, user, pki_reader_of(&tape->segments.at[i].setup)) &&
                pour_bytes(sink, user, pki_reader_of(&tape->segments.at[i].blocks));
    return taken && pour_chunk(sink, user, CHUNK_END, (Reader){0});
}

void pki_tape_free(Tape *tape) {
    const pk_allocator *allocator = tape->opening.allocator;
    for (uint32_t i = 0; i < tape->segments.count; i++) {
        ARRAY_FREE(allocator, tape->segments.at[i].setup.bytes);
        ARRAY_FREE(allocator, tape->segments.at[i].blocks.bytes);
    }
    ARRAY_FREE(allocator, tape->segments);
    ARRAY_FREE(allocator, tape->opening.bytes);
}
