/* Interned texts. They never move and are never freed before their table. */
#ifndef PKI_BASE_NAMES_H
#define PKI_BASE_NAMES_H

#include "base/memory.h"

typedef struct NameEntry {
    const char *text;
    uint64_t hash;
} NameEntry;

/* All zero but `arena.allocator` is empty. A name's number depends on the order of interning, so it must never decide
 * a result: compare names for equality only. */
typedef struct Names {
    Arena arena;
    ARRAY(NameEntry) entries; /* of name 1 onwards */
    ARRAY(pk_name) buckets;
} Names;

/* Null and the empty text are zero. PKI_NONE if out of memory. */
pk_name pki_names_intern(Names *names, const char *text);
/* PKI_NONE if it was never interned. */
pk_name pki_names_find(const Names *names, const char *text);
void pki_names_free(Names *names);

PKI_INLINE const char *pki_names_text(const Names *names, pk_name name) {
    return name - 1 < names->entries.count ? names->entries.at[name - 1].text : "";
}

#endif
