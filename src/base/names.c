#include "base/names.h"

#include "base/hash.h"

/* The bucket that holds the text, or the empty one where it belongs. */
static pk_name *names_bucket(const Names *names, const char *text, uint64_t hash) {
    uint32_t mask = names->buckets.count - 1;
    for (uint32_t i = (uint32_t)hash & mask;; i = (i + 1) & mask) {
        pk_name *bucket = &names->buckets.at[i];
        if (!*bucket) return bucket;
        const NameEntry *entry = &names->entries.at[*bucket - 1];
        if (entry->hash == hash && !strcmp(entry->text, text)) return bucket;
    }
}

pk_name pki_names_find(const Names *names, const char *text) {
    if (!text || !*text) return 0;
    pk_name name = names->buckets.count ? *names_bucket(names, text, pki_hash_text(text)) : 0;
    return name ? name : PKI_NONE;
}

static bool names_make_room(Names *names) {
    if (names->entries.count < names->buckets.count / 2) return true;
    size_t count = names->buckets.count ? 2 * (size_t)names->buckets.count : 64;
    if (!ARRAY_RESIZE(&names->arena.allocator, names->buckets, count)) return false;
    memset(names->buckets.at, 0, count * sizeof *names->buckets.at);
    for (uint32_t i = 0; i < names->entries.count; i++)
        *names_bucket(names, names->entries.at[i].text, names->entries.at[i].hash) = i + 1;
    return true;
}

pk_name pki_names_intern(Names *names, const char *text) {
    pk_name known = pki_names_find(names, text);
    if (known != PKI_NONE || !names_make_room(names)) return known;
    NameEntry entry = {pki_arena_text(&names->arena, text), pki_hash_text(text)};
    if (!entry.text || !ARRAY_PUSH(&names->arena.allocator, names->entries, entry)) return PKI_NONE;
    return *names_bucket(names, text, entry.hash) = names->entries.count;
}

void pki_names_free(Names *names) {
    ARRAY_FREE(&names->arena.allocator, names->entries);
    ARRAY_FREE(&names->arena.allocator, names->buckets);
    pki_arena_free(&names->arena);
}
