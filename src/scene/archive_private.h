/* The three kinds of archive, and the bytes of a save.
 *
 * A save's body is a u32 offset of its trailer, the entries, and the trailer. An entry is a varint (its name's number
 * times two, plus one for records), a varint length, and then either more entries, or a varint layout number, a varint
 * count and the records. The trailer lists the texts, then the layouts: each field's name, type and count. Integers,
 * names and the two halves of ids are varints, and floats are IEEE little-endian. */
#ifndef PKI_SCENE_ARCHIVE_PRIVATE_H
#define PKI_SCENE_ARCHIVE_PRIVATE_H

#include "base/fields.h"
#include "scene/scene_private.h"

/* Where records come from or go to: `array` if they may grow, else `first` with room for `capacity`. */
typedef struct RecordSpan {
    const pk_table *table;
    void *first;
    uint32_t *count;
    uint32_t capacity;
    Array *array;
    bool keep; /* what the save lacks keeps its value */
} RecordSpan;

/* A load enters a section or an agent's group even if the save lacks it, and then finds it empty. */
typedef enum Entering {
    ENTER_IF_PRESENT,
    ENTER_SECTION,
    ENTER_AGENT
} Entering;

typedef struct ArchiveKind {
    bool loading;
    bool (*enter)(Archive *archive, const char *name, Entering entering);
    void (*leave)(Archive *archive);
    bool (*records)(Archive *archive, const char *name, const RecordSpan *span);
    bool hashing;
} ArchiveKind;

struct Archive {
    const ArchiveKind *kind;
    pk_world *world;
    bool reloading;
    uint32_t agents_skipped; /* after each that is visited; only a fingerprint skips any */
    pk_status status;
    ARRAY(pk_event) reports;
};

PKI_INLINE bool pki_type_is_signed(pk_type type) {
    return type == PK_TYPE_INT32 || type == PK_TYPE_INT64;
}

/* Targets differ in the NaN that an operation gives, so all are one NaN here. */
PKI_INLINE uint64_t pki_float_word(const uint8_t *at) {
    uint32_t bits;
    memcpy(&bits, at, sizeof bits);
    return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc00000 : bits;
}

/* One element of any type but a position, as both the hash and a save see it. Signed integers are zigzagged, so that
 * small ones stay short. */
PKI_INLINE uint64_t pki_element_word(pk_type type, const uint8_t *at) {
    uint64_t wide;
    uint32_t word;
    uint16_t half;
    switch (type) {
    case PK_TYPE_BOOL: return *at != 0;
    case PK_TYPE_UINT8: return *at;
    case PK_TYPE_UINT16: memcpy(&half, at, sizeof half); return half;
    case PK_TYPE_FLOAT: return pki_float_word(at);
    case PK_TYPE_INT32: memcpy(&word, at, sizeof word); return word << 1 ^ (0 - (word >> 31));
    case PK_TYPE_UINT32:
    case PK_TYPE_NAME:
    case PK_TYPE_ROUTE: memcpy(&word, at, sizeof word); return word;
    case PK_TYPE_INT64: memcpy(&wide, at, sizeof wide); return wide << 1 ^ (0 - (wide >> 63));
    case PK_TYPE_NUMBER:
        memcpy(&wide, at, sizeof wide);
        return wide << 1 > UINT64_C(0x7ff) << 53 ? UINT64_C(0x7ff8) << 48 : wide;
    default: memcpy(&wide, at, sizeof wide); return wide;
    }
}

/* A field as a row of elements, in which a position counts as three floats. */
typedef struct ElementRow {
    pk_type type;
    uint32_t offset, count;
} ElementRow;

PKI_INLINE ElementRow pki_element_row(const pk_field *field) {
    bool position = field->type == PK_TYPE_POSITION;
    return (ElementRow){position ? PK_TYPE_FLOAT : field->type, field->offset,
                        pki_max_u32(field->count, 1) * (position ? 3 : 1)};
}

#endif
