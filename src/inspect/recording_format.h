/* The bytes of a recording. Every later release must read them, so nothing here may change meaning.
 *
 * An envelope, whose body is the game's axes, is followed by chunks. A chunk's header is its kind (a byte), its length
 * (u32), its body's hash (u64) and three bytes of the hash of all those, which tell a damaged length from a cut. Chunks
 * of unknown kinds are skipped. */
#ifndef PKI_INSPECT_RECORDING_FORMAT_H
#define PKI_INSPECT_RECORDING_FORMAT_H

#include "base/bytes.h"
#include "base/hash.h"

typedef enum ChunkKind {
    CHUNK_LEVEL = 1, /* a pack with no assets */
    CHUNK_SETUP, /* a byte with a bit for each kind of query that the host answers, and SETUP_OWN_LEVEL; then a pack */
    CHUNK_BLOCK, /* notes, compressed */
    CHUNK_END
} ChunkKind;

enum {
    CHUNK_HEADER_SIZE = 16,
    CHUNK_MOST_BYTES = 1 << 30
};

/* Each note starts with a byte. One below NOTE_KEY is an event's kind, and the event has the latest moment's time.
 * Numbers are varints, and "sized" bytes follow their count. */
typedef enum NoteKind {
    /* A moment that needs nothing before it but the level and the setup: its time, the world's time, and a sized frame
     * with no base. Texts are numbered afresh, and every living agent is introduced next. */
    NOTE_KEY = 64,
    NOTE_STEP,  /* a moment: the time since the last, and sized corrections of poses */
    NOTE_FRAME, /* a sized frame of the latest moment: a save, as a delta from the frame before */
    NOTE_TEXT,  /* the next text, numbered from 1 */
    NOTE_AGENT  /* its id, user value, name, type and team */
} NoteKind;

PKI_INLINE uint64_t pki_chunk_header_check(const uint8_t *header) {
    return pki_hash_bytes(header, CHUNK_HEADER_SIZE - 3) & 0xffffff;
}

PKI_INLINE void pki_write_signed(Writer *writer, int64_t value) {
    pki_write_varint(writer, (uint64_t)value << 1 ^ (0 - ((uint64_t)value >> 63)));
}

PKI_INLINE int64_t pki_read_signed(Reader *reader) {
    uint64_t word = pki_read_varint(reader);
    return (int64_t)(word >> 1 ^ (0 - (word & 1)));
}

PKI_INLINE void pki_write_id(Writer *writer, uint64_t id) {
    pki_write_varint(writer, id >> 32);
    pki_write_varint(writer, (uint32_t)id);
}

PKI_INLINE uint64_t pki_read_id(Reader *reader) {
    uint64_t index = pki_read_varint(reader);
    return index << 32 | (uint32_t)pki_read_varint(reader);
}

PKI_INLINE void pki_write_sized(Writer *writer, const Writer *part) {
    pki_write_varint(writer, part->bytes.count);
    pki_write_bytes(writer, part->bytes.at, part->bytes.count);
    writer->failed |= part->failed;
}

PKI_INLINE Reader pki_read_sized(Reader *reader) {
    const uint8_t *bytes = pki_read_bytes(reader, pki_read_varint(reader));
    return (Reader){bytes ? bytes : reader->at, reader->at, false};
}

PKI_INLINE size_t pki_reader_left(const Reader *reader) {
    return reader->at == reader->end ? 0 : (size_t)(reader->end - reader->at);
}

PKI_INLINE Reader pki_reader_of(const Writer *writer) {
    const uint8_t *at = writer->bytes.at;
    return (Reader){at, at ? at + writer->bytes.count : at, false};
}

/* The world has been given another level, which is in the setup's pack; if that has none, it is an open plane. */
#define SETUP_OWN_LEVEL 0x80

#endif
