/* Saving. Each entry of the walk is either encoded at once, or copied as it lies in memory and encoded later. */
#include "scene/archive_private.h"

#include "base/budget.h"
#include "picket/save.h"

enum {
    KNOWN_ENTRY_BITS = 10,
    LONGEST_ENTRY_HEAD = 16, /* bytes: a tag, a length, a layout's number and a count */
    VARINT_OVERRUN = 8,      /* bytes that store_long_varint may touch past the varint's end */
    CHECKSUM_BYTES_A_UNIT = 4,
    PREPARED_PARTS = 32
};

/* The part of a record that its fields cover, and the distance to the next record, in bytes. */
typedef struct RecordExtent {
    uint32_t start, size, stride;
} RecordExtent;

/* A table, prepared for encoding. It needs nothing of the table, which a reload may free while a copy is held. */
typedef struct SaveLayout {
    const pk_table *table;
    uint32_t first_row, row_count; /* in the saver's `rows`, whose offsets count from the extent's start */
    RecordExtent extent;
    size_t most_bytes; /* of one encoded record */
} SaveLayout;

/* The tag of a list of records is odd, and that of a group's start is even. */
#define TAG_OF_GROUP_END (UINT32_MAX - 1)

typedef struct RecordsHead {
    uint32_t tag, layout, count;
} RecordsHead;

/* The tag and the layout that go with a name and a table, which spares hashing the name for every agent. */
typedef struct KnownEntry {
    const char *name;
    const pk_table *table; /* null for a group */
    uint32_t tag, layout;
    RecordExtent extent;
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

    Writer held;                       /* the tags of groups, and each RecordsHead followed by its records */
    size_t held_encoded, held_touched; /* bytes */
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
    row.offset -= layout->extent.start;
    layout->extent.size = pki_max_u32(layout->extent.size, row.offset + row.count * size);
    layout->most_bytes += (size_t)row.count * (size + 2);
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
    const pk_field *fields = table->fields;
    uint32_t start = table->size;
    for (uint32_t f = 0; f < table->field_count; f++) start = pki_min_u32(start, fields[f].offset);
    SaveLayout layout = {table, saver->rows.count, .extent = {start, 0, table->size}};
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
static PKI_NOINLINE const KnownEntry *learn_entry(Saver *saver, const char *name, const pk_table *table) {
    KnownEntry entry = {name, table, saved_text(saver, name) << 1 | (table != NULL)};
    if (table) entry.layout = saved_layout(saver, table);
    if (saver->out->failed) return NULL;
    if (table) entry.extent = saver->layouts.at[entry.layout].extent;
    if (saver->known_count == PK_COUNT(saver->known) / 2) forget_known_entries(saver);
    saver->known_count++;
    return memcpy(known_entry(saver, name, table), &entry, sizeof entry);
}

PKI_INLINE const KnownEntry *entry_for(Saver *saver, const char *name, const pk_table *table) {
    const KnownEntry *entry = known_entry(saver, name, table);
    return PKI_UNLIKELY(!entry->name) ? learn_entry(saver, name, table) : entry;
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

static void encode_group_tag(Saver *saver, uint32_t tag) {
    Writer *out = saver->out;
    if (tag == TAG_OF_GROUP_END) {
        end_entry(saver, saver->open.at[--saver->open.count]);
        return;
    }
    uint8_t *at = saver_room(saver, out, LONGEST_ENTRY_HEAD);
    if (!at) return;
    out->bytes.count = (uint32_t)(pki_store_varint(at, tag) + 1 - out->bytes.at);
    if (!ARRAY_PUSH(out->allocator, saver->open, out->bytes.count)) saver_lacks_memory(saver);
}

/* `records` points to the start of the first one's extent. */
static void encode_records(Saver *saver, RecordsHead head, const uint8_t *records) {
    Writer *out = saver->out;
    uint8_t *at = saver_room(saver, out, LONGEST_ENTRY_HEAD);
    if (!at) return;
    at = pki_store_varint(at, head.tag) + 1;
    uint32_t start = (uint32_t)(at - out->bytes.at);
    out->bytes.count = (uint32_t)(pki_store_varint(pki_store_varint(at, head.layout), head.count) - out->bytes.at);
    const SaveLayout layout = saver->layouts.at[head.layout];
    for (size_t i = 0; i < head.count && layout.row_count; i++) {
        at = saver_room(saver, out, layout.most_bytes + VARINT_OVERRUN);
        if (!at) return;
        at = encode_record(saver, at, &layout, records + i * layout.extent.stride);
        out->bytes.count = (uint32_t)(at - out->bytes.at);
    }
    end_entry(saver, start);
}

static bool save_enter(Archive *archive, const char *name, Entering entering) {
    (void)entering;
    Saver *saver = (Saver *)archive;
    const KnownEntry *entry = entry_for(saver, name, NULL);
    if (entry) encode_group_tag(saver, entry->tag);
    return !saver->out->failed;
}

static void save_leave(Archive *archive) {
    encode_group_tag((Saver *)archive, TAG_OF_GROUP_END);
}

static bool save_records(Archive *archive, const char *name, const RecordSpan *span) {
    const KnownEntry *entry = entry_for((Saver *)archive, name, span->table);
    if (!entry) return false;
    const uint8_t *records = *span->count ? (uint8_t *)span->first + entry->extent.start : NULL;
    encode_records((Saver *)archive, (RecordsHead){entry->tag, entry->layout, *span->count}, records);
    return true;
}

/* Holding is all that a recorded step must wait for. So the three hooks below keep their rare cases in functions that
 * they call last, and have no registers to save. */

static PKI_NOINLINE bool hold_tag_in_new_room(Saver *saver, uint32_t tag) {
    pki_write_bytes(&saver->held, &tag, sizeof tag);
    if (saver->held.failed) saver_lacks_memory(saver);
    return !saver->held.failed;
}

PKI_INLINE bool hold_tag(Saver *saver, uint32_t tag) {
    Array *held = &saver->held.bytes.raw;
    uint32_t count = held->count;
    if (PKI_UNLIKELY(held->capacity - count < sizeof tag)) return hold_tag_in_new_room(saver, tag);
    held->count = count + sizeof tag;
    memcpy((uint8_t *)held->at + count, &tag, sizeof tag);
    return true;
}

static PKI_NOINLINE bool hold_new_group(Saver *saver, const char *name) {
    const KnownEntry *entry = learn_entry(saver, name, NULL);
    return entry && hold_tag(saver, entry->tag);
}

static bool hold_enter(Archive *archive, const char *name, Entering entering) {
    (void)entering;
    const KnownEntry *entry = known_entry((Saver *)archive, name, NULL);
    return entry->name ? hold_tag((Saver *)archive, entry->tag) : hold_new_group((Saver *)archive, name);
}

static void hold_leave(Archive *archive) {
    hold_tag((Saver *)archive, TAG_OF_GROUP_END);
}

/* From the first field of the first record to the last field of the last. */
PKI_INLINE size_t held_record_bytes(RecordExtent extent, uint32_t count) {
    return count ? (size_t)(count - 1) * extent.stride + extent.size : 0;
}

/* There is room for them. */
PKI_INLINE bool copy_held_records(Saver *saver, const KnownEntry *entry, const RecordSpan *span, size_t size) {
    const RecordsHead head = {entry->tag, entry->layout, *span->count};
    uint8_t *at = saver->held.bytes.at + saver->held.bytes.count;
    saver->held.bytes.count += (uint32_t)(sizeof head + size);
    memcpy(at, &head, sizeof head);
    if (size) memcpy(at + sizeof head, (uint8_t *)span->first + entry->extent.start, size);
    return true;
}

static PKI_NOINLINE bool hold_new_records(Saver *saver, const char *name, const RecordSpan *span) {
    const KnownEntry *entry = entry_for(saver, name, span->table);
    size_t size = entry ? held_record_bytes(entry->extent, *span->count) : 0;
    return entry && saver_room(saver, &saver->held, sizeof(RecordsHead) + size) &&
           copy_held_records(saver, entry, span, size);
}

static bool hold_records(Archive *archive, const char *name, const RecordSpan *span) {
    Saver *saver = (Saver *)archive;
    const KnownEntry *entry = known_entry(saver, name, span->table);
    size_t size = held_record_bytes(entry->extent, *span->count);
    if (PKI_UNLIKELY(!entry->name || saver->held.bytes.capacity - saver->held.bytes.count < sizeof(RecordsHead) + size))
        return hold_new_records(saver, name, span);
    return copy_held_records(saver, entry, span, size);
}

/* Returns how many bytes the entry takes. */
static size_t encode_held_entry(Saver *saver, const uint8_t *entry) {
    RecordsHead head;
    memcpy(&head.tag, entry, sizeof head.tag);
    if (!(head.tag & 1)) {
        encode_group_tag(saver, head.tag);
        return sizeof head.tag;
    }
    memcpy(&head, entry, sizeof head);
    encode_records(saver, head, entry + sizeof head);
    return sizeof head + held_record_bytes(saver->layouts.at[head.layout].extent, head.count);
}

Saver *pki_saver_create(const pk_world *world, ArchiveWalkFn walk, bool reloading) {
    Saver *saver = pki_alloc(&world->allocator, 1, sizeof *saver);
    if (!saver) return NULL;
    saver->base = (Archive){NULL, (pk_world *)world, reloading};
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

static void walk_for_save(Saver *saver, Writer *out, const ArchiveKind *kind) {
    if (saver->generation != saver->base.world->generation) {
        saver->generation = saver->base.world->generation;
        saver->layouts.count = saver->rows.count = saver->layout_bytes.bytes.count = 0;
        forget_known_entries(saver);
    }
    saver->out = out;
    saver->base.kind = kind;
    saver->held_encoded = saver->open.count = saver->held.bytes.count = 0;
    if (!out->failed) saver->walk(saver->base.world, &saver->base);
    out->failed |= pki_archive_failed(&saver->base);
}

static void begin_save(Writer *out) {
    out->bytes.count = 0;
    pki_envelope_begin(out, ENVELOPE_SAVE, PK_SAVE_VERSION);
    pki_write_fixed(out, 0, 4);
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
    static const ArchiveKind kind = {false, save_enter, save_leave, save_records};
    begin_save(out);
    walk_for_save(saver, out, &kind);
    end_save(saver);
}

/* The copy grows as agents get busy, but seldom past the state's size. Fresh memory costs more to touch than the copy
 * costs to make, since the system maps it page by page. */
bool pki_saver_prepare(Saver *saver, size_t state_size) {
    if (saver->held_touched >= state_size) return true;
    if (!ARRAY_RESERVE(saver->held.allocator, saver->held.bytes, state_size)) return false;
    size_t left = state_size - saver->held_touched, part = state_size / PREPARED_PARTS + 1;
    if (part > left) part = left;
    memset(saver->held.bytes.at + saver->held_touched, 0, part);
    saver->held_touched += part;
    return true;
}

size_t pki_saver_hold(Saver *saver, Writer *out) {
    static const ArchiveKind kind = {false, hold_enter, hold_leave, hold_records};
    walk_for_save(saver, out, &kind);
    if (saver->held_touched < saver->held.bytes.count) saver->held_touched = saver->held.bytes.count;
    return saver->held.bytes.count;
}

/* A save is mostly smaller than its copy. A buffer with less room than that is replaced, since growing would move it.
 */
static void begin_held_save(Saver *saver) {
    Writer *out = saver->out;
    size_t size = saver->held.bytes.count;
    if (out->bytes.capacity < size) {
        ARRAY_FREE(out->allocator, out->bytes);
        saver_room(saver, out, size + size / 4);
    }
    begin_save(out);
}

bool pki_saver_continue(Saver *saver, size_t *budget) {
    size_t first = saver->held_encoded, at = first, end = saver->held.bytes.count;
    if (!first) begin_held_save(saver);
    while (at < end && at - first < *budget && !saver->out->failed)
        at += encode_held_entry(saver, saver->held.bytes.at + at);
    saver->held_encoded = at;
    /* The checksum is made in one go, so it waits for a new budget unless this one covers it. */
    size_t checksum = saver->out->bytes.count / CHECKSUM_BYTES_A_UNIT;
    bool may_end = pki_spend(budget, at - first) && (at == first || *budget >= checksum);
    if (!may_end && !saver->out->failed) return false;
    end_save(saver);
    pki_spend(budget, checksum);
    return true;
}
