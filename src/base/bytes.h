/* Portable little-endian bytes, and the checksummed envelope that saves, packs and recordings share. */
#ifndef PKI_BASE_BYTES_H
#define PKI_BASE_BYTES_H

#include "base/memory.h"

PKI_INLINE uint64_t pki_load_le(const uint8_t *at, size_t size) {
    uint64_t value = 0;
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    if (size) memcpy(&value, at, size);
#else
    for (size_t i = 0; i < size; i++) value |= (uint64_t)at[i] << 8 * i;
#endif
    return value;
}

PKI_INLINE void pki_store_le(uint8_t *at, uint64_t value, size_t size) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    if (size) memcpy(at, &value, size);
#else
    for (size_t i = 0; i < size; i++) at[i] = (uint8_t)(value >> 8 * i);
#endif
}

/* Returns the address after the varint, which takes at most ten bytes. */
PKI_INLINE uint8_t *pki_store_varint(uint8_t *at, uint64_t value) {
    for (; value >= 128; value >>= 7) *at++ = (uint8_t)(value | 128);
    *at = (uint8_t)value;
    return at + 1;
}

/* A failure sticks, so a writer is checked once, at the end. */
typedef struct Writer {
    const pk_allocator *allocator;
    ARRAY(uint8_t) bytes;
    bool failed;
} Writer;

void pki_write_bytes(Writer *writer, const void *data, size_t size);
void pki_write_fixed(Writer *writer, uint64_t value, size_t size);
void pki_write_varint(Writer *writer, uint64_t value);
void pki_write_float(Writer *writer, float value);
void pki_write_double(Writer *writer, double value);
void pki_write_vec3(Writer *writer, pk_vec3 value);
/* Null is written as the empty text. */
void pki_write_text(Writer *writer, const char *text);

/* Reading past the end sets `failed` and gives zeros and empty texts. */
typedef struct Reader {
    const uint8_t *at, *end;
    bool failed;
} Reader;

/* Null if there are fewer left. */
const uint8_t *pki_read_bytes(Reader *reader, uint64_t size);
uint64_t pki_read_fixed(Reader *reader, size_t size);
uint64_t pki_read_varint(Reader *reader);
/* Reads a count of items that each take at least `least_size` bytes. A count that the remaining bytes cannot hold
 * fails, so a corrupt one cannot cause a large allocation. */
uint32_t pki_read_count(Reader *reader, size_t least_size);
float pki_read_float(Reader *reader);
double pki_read_double(Reader *reader);
pk_vec3 pki_read_vec3(Reader *reader);
/* Points into the reader's bytes. */
const char *pki_read_text(Reader *reader);

/* "PICKET", two letters for the kind, a u32 version, the body's u64 length and u64 hash, then the body. */
typedef enum EnvelopeKind {
    ENVELOPE_SAVE,
    ENVELOPE_PACK,
    ENVELOPE_RECORDING
} EnvelopeKind;

enum {
    ENVELOPE_SIZE = 28
};

/* Returns where it starts, for pki_envelope_end. */
size_t pki_envelope_begin(Writer *writer, EnvelopeKind kind, uint32_t version);
void pki_envelope_end(Writer *writer, size_t start);
/* Whether the bytes start with that kind's eight letters. */
bool pki_envelope_detect(const void *data, size_t size, EnvelopeKind kind);
/* Refuses foreign, truncated, corrupted and newer data, each by its cause. Bytes may follow the body. */
pk_status pki_envelope_open(const void *data, size_t size, EnvelopeKind kind, uint32_t newest_version, Reader *body,
                            pk_error *error);

#endif
