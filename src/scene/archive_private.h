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
    pk_status status;
    ARRAY(pk_event) reports;
};

PKI_INLINE bool pki_type_is_signed(pk_type type) {
    return type == PK_TYPE_INT32 || type == PK_TYPE_INT64;
}

#endif
