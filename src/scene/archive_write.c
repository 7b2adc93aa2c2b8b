/* Hashing and saving. Both see a field as the same words, so the hash covers exactly what a save holds. */
#include "scene/archive_private.h"

#include "base/hash.h"
#include "picket/save.h"

/* Targets differ in the NaN that an operation gives, so all are one NaN here. */
static uint64_t float_bits_at(const uint8_t *at) {
    uint32_t bits;
    memcpy(&bits, at, sizeof bits);
    return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc00000 : bits;
}

/* One element of any type but a position. Signed integers are zigzagged, so that small ones stay short. */
PKI_INLINE uint64_t element_word(pk_type type, const uint8_t *at) {
    uint64_t wide;
    uint32_t word;
    uint16_t half;
    switch (type) {
    case PK_TYPE_BOOL: return *at != 0;
    case PK_TYPE_UINT8: return *at;
    case PK_TYPE_UINT16: memcpy(&half, at, sizeof half); return half;
    case PK_TYPE_FLOAT: return float_bits_at(at);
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

typedef void (*ElementFn)(Archive *archive, pk_type type, uint64_t word);

PKI_INLINE void each_element(Archive *archive, const RecordSpan *span, ElementFn take) {
    const pk_table *table = span->table;
    for (uint32_t index = 0; index < *span->count; index++)
        for (uint32_t f = 0; f < table->field_count; f++) {
            const pk_field *field = &table->fields[f];
            const uint8_t *at = (const uint8_t *)span->first + (size_t)index * table->size + field->offset;
            bool position = field->type == PK_TYPE_POSITION;
            pk_type type = position ? PK_TYPE_FLOAT : field->type;
            uint32_t left = pki_max_u32(field->count, 1) * (position ? 3 : 1);
            for (;; at += position ? sizeof(float) : pki_type_size(type)) {
                take(archive, type, element_word(type, at));
                if (!--left) break;
            }
        }
}

typedef struct Hasher {
    Archive base;
    uint64_t hash;
} Hasher;

static void hash_element(Archive *archive, pk_type type, uint64_t word) {
    const Names *names = &archive->world->names;
    if (type == PK_TYPE_NAME || type == PK_TYPE_ROUTE)
        word = word - 1 < names->entries.count ? names->entries.at[word - 1].hash : 0;
    ((Hasher *)archive)->hash = pki_hash_word(((Hasher *)archive)->hash, word);
}

static bool hash_enter(Archive *archive, const char *name, Entering entering) {
    hash_element(archive, PK_TYPE_UINT64, entering == ENTER_AGENT ? 1 : pki_hash_text(name));
    return true;
}

static void hash_leave(Archive *archive) {
    hash_element(archive, PK_TYPE_UINT64, 2);
}

static bool hash_records(Archive *archive, const char *name, const RecordSpan *span) {
    hash_element(archive, PK_TYPE_UINT64, pki_hash_text(name) + *span->count);
    each_element(archive, span, hash_element);
    return true;
}

uint64_t pki_archive_hash(const pk_world *world, ArchiveWalkFn walk) {
    static const ArchiveKind kind = {false, hash_enter, hash_leave, hash_records, .hashing = true};
    Hasher hasher = {.base = {.kind = &kind, .world = (pk_world *)world}};
    walk(hasher.base.world, &hasher.base);
    return pki_mix(hasher.hash);
}

enum {
    RECENT_TEXTS = 256,
    LONGEST_ELEMENT = 10 /* bytes */
};

typedef struct Saver {
    Archive base;
    Writer *out;
    SaveMemory memory;
    uint8_t *at;                  /* where the next element goes, in room that was made for its whole record */
    pk_name recent[RECENT_TEXTS]; /* a cache from a text's address to its number, which saves hashing the text for each
                                     agent */
} Saver;

static pk_name saved_text(Saver *saver, const char *text) {
    pk_name *guess = &saver->recent[(uint32_t)((uintptr_t)text * 0x9e3779b1u) >> 24];
    if (!strcmp(pki_names_text(&saver->memory.texts, *guess), text)) return *guess;
    *guess = pki_names_intern(&saver->memory.texts, text);
    if (*guess == PKI_NONE) saver->out->failed = true;
    return *guess;
}

PKI_INLINE void save_element(Archive *archive, pk_type type, uint64_t word) {
    Saver *saver = (Saver *)archive;
    uint8_t *at = saver->at;
    switch (type) {
    case PK_TYPE_FLOAT:
        pki_store_le(at, word, 4);
        at += 4;
        break;
    case PK_TYPE_NUMBER:
        pki_store_le(at, word, 8);
        at += 8;
        break;
    case PK_TYPE_NAME:
    case PK_TYPE_ROUTE:
        at = pki_store_varint(at, word ? saved_text(saver, pki_text(archive->world, (pk_name)word)) : 0);
        break;
    case PK_TYPE_AGENT:
    case PK_TYPE_LINK: at = pki_store_varint(pki_store_varint(at, word >> 32), (uint32_t)word); break;
    default: at = pki_store_varint(at, word);
    }
    saver->at = at;
}

/* Reserves room for that many elements, and points `at` to it. */
static bool make_element_room(Saver *saver, size_t elements) {
    Writer *out = saver->out;
    out->failed =
        out->failed || !ARRAY_RESERVE(out->allocator, out->bytes, out->bytes.count + elements * LONGEST_ELEMENT);
    if (out->failed)
        pki_archive_fail_memory(&saver->base);
    else
        saver->at = out->bytes.at + out->bytes.count;
    return !out->failed;
}

static void keep_elements(Saver *saver) {
    saver->out->bytes.count = (uint32_t)(saver->at - saver->out->bytes.at);
}

static bool begin_entry(Saver *saver, const char *name, bool records) {
    uint64_t tag = (uint64_t)saved_text(saver, name) << 1 | records;
    if (!make_element_room(saver, 2)) return false;
    saver->at = pki_store_varint(pki_store_varint(saver->at, tag), 0);
    keep_elements(saver);
    if (ARRAY_PUSH(saver->out->allocator, saver->memory.open, saver->out->bytes.count)) return true;
    pki_archive_fail_memory(&saver->base);
    return false;
}

static bool save_enter(Archive *archive, const char *name, Entering entering) {
    (void)entering;
    return begin_entry((Saver *)archive, name, false);
}

/* One byte was reserved for the entry's length. If the length needs more, the body is shifted to make room. */
static void save_leave(Archive *archive) {
    Saver *saver = (Saver *)archive;
    Writer *out = saver->out;
    uint32_t start = saver->memory.open.at[--saver->memory.open.count], length = out->bytes.count - start, extra = 0;
    for (uint32_t rest = length >> 7; rest; rest >>= 7) extra++;
    if (extra) pki_write_fixed(out, 0, extra);
    if (out->failed) {
        pki_archive_fail_memory(archive);
        return;
    }
    uint8_t *at = out->bytes.at + start - 1;
    if (extra) memmove(at + 1 + extra, at + 1, length);
    pki_store_varint(at, length);
}

static uint32_t saved_layout(Saver *saver, const pk_table *table) {
    for (uint32_t i = saver->memory.layouts.count; i--;)
        if (saver->memory.layouts.at[i] == table) return i;
    if (!ARRAY_PUSH(saver->out->allocator, saver->memory.layouts, table)) saver->out->failed = true;
    for (uint32_t i = 0; i < table->field_count; i++) saved_text(saver, table->fields[i].name);
    return saver->memory.layouts.count - 1;
}

static bool save_records(Archive *archive, const char *name, const RecordSpan *span) {
    Saver *saver = (Saver *)archive;
    if (!begin_entry(saver, name, true)) return false;
    const pk_table *table = span->table;
    uint32_t layout = saved_layout(saver, table), one = 1;
    if (!make_element_room(saver, 2)) return false;
    saver->at = pki_store_varint(pki_store_varint(saver->at, layout), *span->count);
    keep_elements(saver);
    /* A position takes the room of two elements. */
    size_t elements = 0;
    for (uint32_t f = 0; *span->count && f < table->field_count; f++)
        elements += 2 * (size_t)pki_max_u32(table->fields[f].count, 1);
    for (uint32_t i = 0; i < *span->count; i++) {
        if (!make_element_room(saver, elements)) return false;
        each_element(archive, &(RecordSpan){table, (uint8_t *)span->first + (size_t)i * table->size, &one},
                     save_element);
        keep_elements(saver);
    }
    save_leave(archive);
    return true;
}

static void write_save_trailer(Saver *saver) {
    Writer *out = saver->out;
    pki_write_varint(out, saver->memory.texts.entries.count);
    for (uint32_t i = 0; i < saver->memory.texts.entries.count; i++)
        pki_write_text(out, saver->memory.texts.entries.at[i].text);
    pki_write_varint(out, saver->memory.layouts.count);
    for (uint32_t i = 0; i < saver->memory.layouts.count; i++) {
        const pk_table *table = saver->memory.layouts.at[i];
        pki_write_varint(out, table->field_count);
        for (uint32_t f = 0; f < table->field_count; f++) {
            pki_write_varint(out, pki_names_find(&saver->memory.texts, table->fields[f].name));
            pki_write_varint(out, table->fields[f].type);
            pki_write_varint(out, pki_max_u32(table->fields[f].count, 1));
        }
    }
}

void pki_archive_save_with(const pk_world *world, ArchiveWalkFn walk, bool reloading, SaveMemory *memory,
                           Writer *writer) {
    static const ArchiveKind kind = {false, save_enter, save_leave, save_records};
    Saver saver = {.base = {&kind, (pk_world *)world, reloading}, .out = writer, .memory = *memory};
    saver.memory.layouts.count = saver.memory.open.count = 0;
    size_t envelope = pki_envelope_begin(writer, ENVELOPE_SAVE, PK_SAVE_VERSION), body = writer->bytes.count;
    pki_write_fixed(writer, 0, 4);
    walk(saver.base.world, &saver.base);
    writer->failed |= pki_archive_failed(&saver.base);
    if (!writer->failed) pki_store_le(writer->bytes.at + body, writer->bytes.count - body, 4);
    write_save_trailer(&saver);
    pki_envelope_end(writer, envelope);
    *memory = saver.memory;
}

void pki_save_memory_free(SaveMemory *memory) {
    pk_allocator allocator = memory->texts.arena.allocator;
    pki_names_free(&memory->texts);
    ARRAY_FREE(&allocator, memory->layouts);
    ARRAY_FREE(&allocator, memory->open);
}

void pki_archive_save(const pk_world *world, ArchiveWalkFn walk, bool reloading, Writer *writer) {
    SaveMemory memory = {.texts.arena.allocator = *writer->allocator};
    pki_archive_save_with(world, walk, reloading, &memory, writer);
    pki_save_memory_free(&memory);
}
