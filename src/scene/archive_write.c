/* Saving. Each entry of the walk is either encoded at once, or copied as it lies in memory and encoded later. */
#include "scene/archive_private.h"

#include "base/budget.h"
#include "picket/save.h"

enum {
    KNOWN_ENTRY_BITS = 10,
    LONGEST_ENTRY_HEAD = 16, /* bytes: a tag, a length, a layout's number and a count */
    VARINT_OVERRUN = 8,      /* bytes that store_long_varint may touch past the varint's end */
    CHECKSUM_BYTES_A_UNIT = 4
};

/* A table, prepared for encoding. It needs nothing of the table, which a reload may free while a copy is held. */
typedef struct SaveLayout {
    const pk_table *table;
    uint32_t first_row, row_count; /* in the saver's `rows`, whose offsets count from `start` */
    uint32_t start, end;           /* of the part of a record that its fields cover */
    uint32_t stride;
    size_t most_bytes; /* of one encoded record */
} SaveLayout;

#define LAYOUT_OF_GROUP_START PKI_NONE
#define LAYOUT_OF_GROUP_END (PKI_NONE - 1)

/* A list of records, or the start or the end of a group. */
typedef struct EntryHead {
    uint32_t tag, layout, count;
} EntryHead;

/* The tag and the layout that go with a name and a table, which spares hashing the name for every agent. */
typedef struct KnownEntry {
    const char *name;
    const pk_table *table; /* null for a group */
    uint32_t tag, layout;
} KnownEntry;

struct Saver {
    Archive base;
    ArchiveWalkFn walk;
    Writer *out;
    ARRAY(uint32_t) open; /* where the body of each unfinished group starts */

    Names texts;
    ARRAY(pk_name) text_of_name; /* by the world's name; zero until it is first saved */
    Writer text_bytes;           /* as the trailer lists them */

    uint32_t generation; /* of the definitions that the layouts and the known entries are for */
    ARRAY(SaveLayout) layouts;
    ARRAY(ElementRow) rows;
    Writer layout_bytes;
    KnownEntry known[1 << KNOWN_ENTRY_BITS];
    uint32_t known_count;

    bool holds;
    Writer held; /* each entry's head, and then its records */
    size_t held_encoded;
};

static void saver_lacks_memory(Saver *saver) {
    saver->out->failed = true;
    pki_archive_fail_memory(&saver->base);
}

/* Where `size` more bytes can go; null if out of memory. */
PKI_INLINE uint8_t *saver_room(Saver *saver, Writer *writer, size_t size) {
    if (ARRAY_RESERVE(writer->allocator, writer->bytes, writer->bytes.count + size))
        return writer->bytes.at + writer->bytes.count;
    saver_lacks_memory(saver);
    return NULL;
}

static pk_name saved_text(Saver *saver, const char *text) {
    uint32_t count = saver->texts.entries.count;
    pk_name number = pki_names_intern(&saver->texts, text);
    if (number == PKI_NONE) saver_lacks_memory(saver);
    if (saver->texts.entries.count != count) pki_write_text(&saver->text_bytes, text);
    return number;
}

static pk_name saved_name(Saver *saver, pk_name name) {
    const pk_world *world = saver->base.world;
    if (name - 1 >= world->names.entries.count) return 0;
    if (name >= saver->text_of_name.count &&
        !ARRAY_RESIZE(&world->allocator, saver->text_of_name, (size_t)world->names.entries.count + 1)) {
        saver_lacks_memory(saver);
        return 0;
    }
    pk_name *number = &saver->text_of_name.at[name];
    if (!*number) *number = saved_text(saver, pki_text(world, name));
    return *number;
}

/* Neighbouring fields of one type become one row. */
static void add_layout_row(Saver *saver, SaveLayout *layout, ElementRow row) {
    uint32_t size = pki_type_size(row.type);
    layout->end = pki_max_u32(layout->end, row.offset + row.count * size);
    layout->most_bytes += (size_t)row.count * (size + 2);
    row.offset -= layout->start;
    ElementRow *last = layout->row_count ? &saver->rows.at[saver->rows.count - 1] : NULL;
    if (last && last->type == row.type && last->offset + last->count * size == row.offset)
        last->count += row.count;
    else if (ARRAY_PUSH(&saver->base.world->allocator, saver->rows, row))
        layout->row_count++;
    else
        saver_lacks_memory(saver);
}

static uint32_t saved_layout(Saver *saver, const pk_table *table) {
    for (uint32_t i = saver->layouts.count; i--;)
        if (saver->layouts.at[i].table == table) return i;
    SaveLayout layout = {table, saver->rows.count, .start = table->field_count ? UINT32_MAX : 0, .stride = table->size};
    const pk_field *fields = table->fields;
    for (uint32_t f = 0; f < table->field_count; f++) layout.start = pki_min_u32(layout.start, fields[f].offset);
    pki_write_varint(&saver->layout_bytes, table->field_count);
    for (uint32_t f = 0; f < table->field_count; f++) {
        add_layout_row(saver, &layout, pki_element_row(&fields[f]));
        pki_write_varint(&saver->layout_bytes, saved_text(saver, fields[f].name));
        pki_write_varint(&saver->layout_bytes, fields[f].type);
        pki_write_varint(&saver->layout_bytes, pki_max_u32(fields[f].count, 1));
    }
    if (!ARRAY_PUSH(&saver->base.world->allocator, saver->layouts, layout)) saver_lacks_memory(saver);
    return saver->layouts.count - 1;
}

static void forget_known_entries(Saver *saver) {
    memset(saver->known, 0, sizeof saver->known);
    saver->known_count = 0;
}

/* The place that holds this entry, or the empty one where it belongs. */
PKI_INLINE KnownEntry *known_entry(Saver *saver, const char *name, const pk_table *table) {
    uint32_t at = (uint32_t)((uintptr_t)name + (uintptr_t)table) * 0x9e3779b1u >> (32 - KNOWN_ENTRY_BITS);
    while (saver->known[at].name && (saver->known[at].name != name || saver->known[at].table != table))
        at = (at + 1) % PK_COUNT(saver->known);
    return &saver->known[at];
}

/* Null if out of memory. */
static const KnownEntry *learn_entry(Saver *saver, const char *name, const pk_table *table) {
    uint32_t tag = saved_text(saver, name) << 1 | (table != NULL);
    uint32_t layout = table ? saved_layout(saver, table) : LAYOUT_OF_GROUP_START;
    if (saver->out->failed) return NULL;
    if (saver->known_count == PK_COUNT(saver->known) / 2) forget_known_entries(saver);
    KnownEntry *entry = known_entry(saver, name, table);
    *entry = (KnownEntry){name, table, tag, layout};
    saver->known_count++;
    return entry;
}

/* As pki_store_varint, without a branch for each byte. Times and hashes are mostly long. */
PKI_INLINE uint8_t *store_long_varint(uint8_t *at, uint64_t value) {
    if (value < 128) return pki_store_varint(at, value);
    const uint64_t tops = 0x8080808080808080u;
    uint64_t groups = (value & 0xfffffff) | (value >> 28 & 0xfffffff) << 32;
    groups = (groups & 0x00003fff00003fffu) | (groups & 0x0fffc0000fffc000u) << 2;
    groups = (groups & 0x007f007f007f007fu) | (groups & 0x3f803f803f803f80u) << 1;
    if (value >> 56) {
        pki_store_le(at, groups | tops, 8);
        pki_store_le(at + 8, value >> 56 | value >> 63 << 8, 2);
        return at + 9 + (value >> 63);
    }
    /* A byte is marked as continued if any above it is not zero. */
    uint64_t continued = ((groups + ~tops) & tops) >> 8;
    continued |= continued >> 8;
    continued |= continued >> 16;
    continued |= continued >> 32;
    pki_store_le(at, groups | continued, 8);
    return at + 1 + pki_lowest_bit(~continued & tops) / 8;
}

/* `type` and `size` are constants where this is inlined, which leaves a plain loop for each type. */
PKI_INLINE uint8_t *encode_row(Saver *saver, uint8_t *at, const uint8_t *from, uint32_t count, pk_type type,
                               size_t size) {
    do {
        uint64_t word = pki_element_word(type, from);
        if (type == PK_TYPE_BOOL || type == PK_TYPE_FLOAT || type == PK_TYPE_NUMBER) {
            pki_store_le(at, word, size);
            at += size;
        } else if (type == PK_TYPE_NAME) {
            at = pki_store_varint(at, word ? saved_name(saver, (pk_name)word) : 0);
        } else if (type == PK_TYPE_AGENT) {
            at = pki_store_varint(pki_store_varint(at, word >> 32), (uint32_t)word);
        } else {
            at = size == 8 ? store_long_varint(at, word) : pki_store_varint(at, word);
        }
        from += size;
    } while (--count);
    return at;
}

PKI_INLINE uint8_t *encode_record(Saver *saver, uint8_t *at, const SaveLayout *layout, const uint8_t *record) {
    for (uint32_t i = layout->first_row, end = i + layout->row_count; i < end; i++) {
        const ElementRow row = saver->rows.at[i];
        const uint8_t *from = record + row.offset;
        switch (row.type) {
        case PK_TYPE_BOOL: at = encode_row(saver, at, from, row.count, PK_TYPE_BOOL, 1); break;
        case PK_TYPE_UINT8: at = encode_row(saver, at, from, row.count, PK_TYPE_UINT8, 1); break;
        case PK_TYPE_UINT16: at = encode_row(saver, at, from, row.count, PK_TYPE_UINT16, 2); break;
        case PK_TYPE_INT32: at = encode_row(saver, at, from, row.count, PK_TYPE_INT32, 4); break;
        case PK_TYPE_UINT32: at = encode_row(saver, at, from, row.count, PK_TYPE_UINT32, 4); break;
        case PK_TYPE_FLOAT: at = encode_row(saver, at, from, row.count, PK_TYPE_FLOAT, 4); break;
        case PK_TYPE_NAME:
        case PK_TYPE_ROUTE: at = encode_row(saver, at, from, row.count, PK_TYPE_NAME, 4); break;
        case PK_TYPE_AGENT:
        case PK_TYPE_LINK: at = encode_row(saver, at, from, row.count, PK_TYPE_AGENT, 8); break;
        case PK_TYPE_INT64: at = encode_row(saver, at, from, row.count, PK_TYPE_INT64, 8); break;
        case PK_TYPE_NUMBER: at = encode_row(saver, at, from, row.count, PK_TYPE_NUMBER, 8); break;
        default: at = encode_row(saver, at, from, row.count, PK_TYPE_UINT64, 8);
        }
    }
    return at;
}

/* One byte was left for the length of the body that starts at `start`. If it needs more, the body moves up. */
PKI_INLINE void end_entry(Saver *saver, uint32_t start) {
    Writer *out = saver->out;
    uint32_t length = out->bytes.count - start, extra = 0;
    for (uint32_t rest = length >> 7; rest; rest >>= 7) extra++;
    if (extra) {
        if (!saver_room(saver, out, extra)) return;
        memmove(out->bytes.at + start + extra, out->bytes.at + start, length);
        out->bytes.count += extra;
    }
    pki_store_varint(out->bytes.at + start - 1, length);
}

/* `records` points to the layout's `start` in the first record. */
static void encode_entry(Saver *saver, EntryHead head, const uint8_t *records) {
    Writer *out = saver->out;
    if (head.layout == LAYOUT_OF_GROUP_END) {
        end_entry(saver, saver->open.at[--saver->open.count]);
        return;
    }
    uint8_t *at = saver_room(saver, out, LONGEST_ENTRY_HEAD);
    if (!at) return;
    at = pki_store_varint(at, head.tag) + 1;
    uint32_t start = (uint32_t)(at - out->bytes.at);
    if (head.layout == LAYOUT_OF_GROUP_START) {
        out->bytes.count = start;
        if (!ARRAY_PUSH(out->allocator, saver->open, start)) saver_lacks_memory(saver);
        return;
    }
    out->bytes.count = (uint32_t)(pki_store_varint(pki_store_varint(at, head.layout), head.count) - out->bytes.at);
    const SaveLayout layout = saver->layouts.at[head.layout];
    for (size_t i = 0; i < head.count && layout.row_count; i++) {
        at = saver_room(saver, out, layout.most_bytes + VARINT_OVERRUN);
        if (!at) return;
        out->bytes.count = (uint32_t)(encode_record(saver, at, &layout, records + i * layout.stride) - out->bytes.at);
    }
    end_entry(saver, start);
}

/* The bytes from the first field of an entry's first record to the last field of its last. */
PKI_INLINE size_t held_record_bytes(const Saver *saver, EntryHead head) {
    if (!head.count) return 0;
    const SaveLayout *layout = &saver->layouts.at[head.layout];
    return (size_t)(head.count - 1) * layout->stride + (layout->end - layout->start);
}

PKI_INLINE void hold_entry(Saver *saver, EntryHead head, const uint8_t *records) {
    size_t size = held_record_bytes(saver, head);
    uint8_t *at = saver_room(saver, &saver->held, sizeof head + size);
    if (!at) return;
    saver->held.bytes.count += (uint32_t)(sizeof head + size);
    memcpy(at, &head, sizeof head);
    if (size) memcpy(at + sizeof head, records, size);
}

PKI_INLINE void take_saved_entry(Saver *saver, EntryHead head, const uint8_t *records) {
    if (saver->holds)
        hold_entry(saver, head, records);
    else
        encode_entry(saver, head, records);
}

static bool save_enter(Archive *archive, const char *name, Entering entering) {
    (void)entering;
    Saver *saver = (Saver *)archive;
    const KnownEntry *entry = known_entry(saver, name, NULL);
    if (!entry->name) entry = learn_entry(saver, name, NULL);
    if (entry) take_saved_entry(saver, (EntryHead){entry->tag, LAYOUT_OF_GROUP_START, 0}, NULL);
    return !saver->out->failed;
}

static void save_leave(Archive *archive) {
    take_saved_entry((Saver *)archive, (EntryHead){0, LAYOUT_OF_GROUP_END, 0}, NULL);
}

static bool save_records(Archive *archive, const char *name, const RecordSpan *span) {
    Saver *saver = (Saver *)archive;
    const KnownEntry *entry = known_entry(saver, name, span->table);
    if (!entry->name) entry = learn_entry(saver, name, span->table);
    if (!entry) return false;
    const uint8_t *records = *span->count ? (uint8_t *)span->first + saver->layouts.at[entry->layout].start : NULL;
    take_saved_entry(saver, (EntryHead){entry->tag, entry->layout, *span->count}, records);
    return true;
}

Saver *pki_saver_create(const pk_world *world, ArchiveWalkFn walk, bool reloading) {
    static const ArchiveKind kind = {false, save_enter, save_leave, save_records};
    Saver *saver = pki_alloc(&world->allocator, 1, sizeof *saver);
    if (!saver) return NULL;
    saver->base = (Archive){&kind, (pk_world *)world, reloading};
    saver->walk = walk;
    saver->generation = world->generation;
    saver->texts.arena.allocator = world->allocator;
    saver->text_bytes = saver->layout_bytes = saver->held = (Writer){.allocator = &saver->texts.arena.allocator};
    return saver;
}

void pki_saver_destroy(Saver *saver) {
    if (!saver) return;
    pk_allocator allocator = saver->texts.arena.allocator;
    Array *arrays[] = {&saver->open.raw,      &saver->text_of_name.raw, &saver->text_bytes.bytes.raw,
                       &saver->layouts.raw,   &saver->rows.raw,         &saver->layout_bytes.bytes.raw,
                       &saver->held.bytes.raw};
    for (uint32_t i = 0; i < PK_COUNT(arrays); i++) pki_array_free(&allocator, arrays[i]);
    pki_names_free(&saver->texts);
    pki_free(&allocator, saver);
}

static void walk_for_save(Saver *saver, Writer *out, bool holds) {
    if (saver->generation != saver->base.world->generation) {
        saver->generation = saver->base.world->generation;
        saver->layouts.count = saver->rows.count = saver->layout_bytes.bytes.count = 0;
        forget_known_entries(saver);
    }
    saver->out = out;
    saver->holds = holds;
    saver->held_encoded = out->bytes.count = saver->open.count = saver->held.bytes.count = 0;
    pki_envelope_begin(out, ENVELOPE_SAVE, PK_SAVE_VERSION);
    pki_write_fixed(out, 0, 4);
    if (!out->failed) saver->walk(saver->base.world, &saver->base);
    out->failed |= pki_archive_failed(&saver->base);
}

static void end_save(Saver *saver) {
    Writer *out = saver->out;
    out->failed |= saver->text_bytes.failed || saver->layout_bytes.failed;
    if (out->failed) return;
    pki_store_le(out->bytes.at + ENVELOPE_SIZE, out->bytes.count - ENVELOPE_SIZE, 4);
    pki_write_varint(out, saver->texts.entries.count);
    pki_write_bytes(out, saver->text_bytes.bytes.at, saver->text_bytes.bytes.count);
    pki_write_varint(out, saver->layouts.count);
    pki_write_bytes(out, saver->layout_bytes.bytes.at, saver->layout_bytes.bytes.count);
    pki_envelope_end(out, 0);
}

void pki_saver_write(Saver *saver, Writer *out) {
    walk_for_save(saver, out, false);
    end_save(saver);
}

size_t pki_saver_hold(Saver *saver, Writer *out) {
    walk_for_save(saver, out, true);
    return saver->held.bytes.count;
}

bool pki_saver_continue(Saver *saver, size_t *budget) {
    size_t first = saver->held_encoded, at = first, end = saver->held.bytes.count;
    while (at < end && at - first < *budget && !saver->out->failed) {
        EntryHead head;
        memcpy(&head, saver->held.bytes.at + at, sizeof head);
        encode_entry(saver, head, saver->held.bytes.at + at + sizeof head);
        at += sizeof head + held_record_bytes(saver, head);
    }
    saver->held_encoded = at;
    if (!pki_spend(budget, at - first) && !saver->out->failed) return false;
    end_save(saver);
    pki_spend(budget, saver->out->bytes.count / CHECKSUM_BYTES_A_UNIT);
    return true;
}
