/* Hashing the state. It sees a field as the same words that a save does, so it covers exactly what a save holds. */
#include "scene/archive_private.h"

#include "base/hash.h"

enum {
    FINGERPRINT_AGENTS = 1024
};

typedef struct Hasher {
    Archive base;
    uint64_t hash;
} Hasher;

static void hash_in(Archive *archive, uint64_t word) {
    ((Hasher *)archive)->hash = pki_hash_word(((Hasher *)archive)->hash, word);
}

static bool hash_enter(Archive *archive, const char *name, Entering entering) {
    hash_in(archive, entering == ENTER_AGENT ? 1 : pki_hash_text(name));
    return true;
}

static void hash_leave(Archive *archive) {
    hash_in(archive, 2);
}

static uint64_t hash_row(const Names *names, uint64_t hash, ElementRow row, const uint8_t *record) {
    for (const uint8_t *at = record + row.offset;; at += row.type == PK_TYPE_FLOAT ? 4 : pki_type_size(row.type)) {
        uint64_t word = pki_element_word(row.type, at);
        if (row.type == PK_TYPE_NAME || row.type == PK_TYPE_ROUTE)
            word = word - 1 < names->entries.count ? names->entries.at[word - 1].hash : 0;
        hash = pki_hash_word(hash, word);
        if (!--row.count) return hash;
    }
}

static bool hash_records(Archive *archive, const char *name, const RecordSpan *span) {
    const pk_table *table = span->table;
    uint64_t hash = pki_hash_word(((Hasher *)archive)->hash, pki_hash_text(name) + *span->count);
    for (size_t index = 0; index < *span->count; index++)
        for (uint32_t f = 0; f < table->field_count; f++)
            hash = hash_row(&archive->world->names, hash, pki_element_row(&table->fields[f]),
                            (const uint8_t *)span->first + index * table->size);
    ((Hasher *)archive)->hash = hash;
    return true;
}

static uint64_t hash_walk(const pk_world *world, ArchiveWalkFn walk, uint32_t agents_skipped) {
    static const ArchiveKind kind = {false, hash_enter, hash_leave, hash_records, .hashing = true};
    Hasher hasher = {.base = {.kind = &kind, .world = (pk_world *)world, .agents_skipped = agents_skipped}};
    walk(hasher.base.world, &hasher.base);
    return pki_mix(hasher.hash);
}

uint64_t pki_archive_hash(const pk_world *world, ArchiveWalkFn walk) {
    return hash_walk(world, walk, 0);
}

uint64_t pki_archive_fingerprint(const pk_world *world, ArchiveWalkFn walk) {
    return hash_walk(world, walk, world->agents.count / FINGERPRINT_AGENTS);
}
