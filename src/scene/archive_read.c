/* Loading: finding entries by name, and matching saved fields to today's. The bytes may be anything. */
#include "scene/archive_private.h"

#include <stdio.h>

typedef struct SavedField {
    const char *name;
    pk_type type;
    uint32_t count;
    const pk_field *match; /* in its layout's `matched`; null if it is gone */
} SavedField;

typedef struct SavedLayout {
    SavedField *fields;
    uint32_t field_count;
    const pk_table *matched;
} SavedLayout;

typedef struct OpenGroup {
    const uint8_t *begin, *next, *end;
} OpenGroup;

typedef struct Loader {
    Archive base;
    Arena arena;
    const uint8_t *body;
    uint8_t *taken; /* a bit for each byte of the body at which an entry that was read starts */
    const char **texts;
    pk_name *names; /* each text in the world, once it is needed */
    uint32_t text_count;
    SavedLayout *layouts;
    uint32_t layout_count;
    ARRAY(OpenGroup) groups;
} Loader;

static uint32_t read_text_number(Loader *loader, Reader *reader) {
    uint64_t number = pki_read_varint(reader);
    if (number <= loader->text_count) return (uint32_t)number;
    reader->failed = true;
    return 0;
}

static bool read_save_trailer(Loader *loader, Reader *reader) {
    loader->text_count = pki_read_count(reader, 1);
    loader->texts = ARENA_NEW(&loader->arena, const char *, loader->text_count + 1);
    loader->names = ARENA_NEW(&loader->arena, pk_name, loader->text_count + 1);
    if (loader->arena.failed) return false;
    for (uint32_t i = 0; i <= loader->text_count; i++) loader->texts[i] = i ? pki_read_text(reader) : "";
    loader->layout_count = pki_read_count(reader, 1);
    loader->layouts = ARENA_NEW(&loader->arena, SavedLayout, loader->layout_count);
    for (uint32_t i = 0; i < loader->layout_count && !loader->arena.failed; i++) {
        SavedLayout *layout = &loader->layouts[i];
        layout->field_count = pki_read_count(reader, 3);
        layout->fields = ARENA_NEW(&loader->arena, SavedField, layout->field_count);
        for (uint32_t f = 0; layout->fields && f < layout->field_count; f++) {
            SavedField *field = &layout->fields[f];
            field->name = loader->texts[read_text_number(loader, reader)];
            field->type = (pk_type)pki_read_varint(reader);
            field->count = (uint32_t)pki_read_varint(reader);
            if (!pki_type_size(field->type) || !field->count) return false;
        }
    }
    return !reader->failed && !loader->arena.failed;
}

/* Searches `from` for an entry of that name that has not been read yet. */
static bool take_entry(Loader *loader, Reader from, const char *name, bool records, Reader *body) {
    while (from.at < from.end) {
        size_t offset = (size_t)(from.at - loader->body);
        uint64_t tag = pki_read_varint(&from), length = pki_read_varint(&from);
        const uint8_t *bytes = pki_read_bytes(&from, length);
        if (!pki_archive_check(&loader->base, !from.failed && tag >> 1 <= loader->text_count, "an entry")) return false;
        if ((tag & 1) != records || loader->taken[offset / 8] >> offset % 8 & 1 ||
            strcmp(loader->texts[tag >> 1], name) != 0)
            continue;
        loader->taken[offset / 8] |= 1 << offset % 8;
        loader->groups.at[loader->groups.count - 1].next = from.at;
        *body = (Reader){bytes, from.at, false};
        return true;
    }
    return false;
}

/* Entries are mostly read in the order written, so the search starts after the last one found. */
static bool find_entry(Loader *loader, const char *name, bool records, Reader *body) {
    OpenGroup group = loader->groups.at[loader->groups.count - 1];
    return take_entry(loader, (Reader){group.next, group.end, false}, name, records, body) ||
           take_entry(loader, (Reader){group.begin, group.next, false}, name, records, body);
}

static bool push_group(Loader *loader, Reader body) {
    if (ARRAY_PUSH(&loader->arena.allocator, loader->groups, (OpenGroup){body.at, body.at, body.end})) return true;
    pki_archive_fail_memory(&loader->base);
    return false;
}

static bool load_enter(Archive *archive, const char *name, Entering entering) {
    Loader *loader = (Loader *)archive;
    Reader body = {loader->body, loader->body, false};
    if (!find_entry(loader, name, false, &body)) {
        if (entering == ENTER_IF_PRESENT) return false;
        /* A group that the save lacks reads as empty. Remember that a group has no more agents, or it would be searched
         * again for each agent. */
        OpenGroup *group = &loader->groups.at[loader->groups.count - 1];
        if (entering == ENTER_AGENT &&
            !pki_archive_check(archive, group->end - group->begin < 4096, "the list of agents"))
            return false;
    }
    return push_group(loader, body);
}

static void load_leave(Archive *archive) {
    ((Loader *)archive)->groups.count--;
}

static bool types_convert(pk_type saved, pk_type wanted) {
    return pki_value_type(saved) == pki_value_type(wanted);
}

static void match_layout(Loader *loader, SavedLayout *layout, const pk_table *table, const char *name) {
    if (layout->matched == table) return;
    bool is_hosts = !table->field_count || table->fields[0].flags & FIELD_UNCHECKED;
    for (SavedField *field = layout->fields; field < layout->fields + layout->field_count; field++) {
        field->match = pki_table_find(table, field->name);
        bool gone = !field->match;
        if (!gone && !types_convert(field->type, field->match->type)) field->match = NULL;
        if (field->match || !is_hosts || layout->matched) continue;
        char what[200];
        snprintf(what, sizeof what, "%s.%s", name, field->name);
        pki_archive_report(&loader->base, PKI_NONE, what, gone ? "the key is gone" : "the key has another type now");
    }
    layout->matched = table;
}

static pk_name world_name(Loader *loader, uint32_t text) {
    if (text && !loader->names[text]) {
        loader->names[text] = pki_names_intern(&loader->base.world->names, loader->texts[text]);
        if (loader->names[text] == PKI_NONE) pki_archive_fail_memory(&loader->base);
    }
    return loader->names[text];
}

/* One element, as it would lie in memory. */
typedef union LoadedElement {
    uint8_t byte;
    uint16_t half;
    uint32_t word;
    uint64_t wide;
    int64_t time;
    float single;
    double number;
    Vec3 position;
} LoadedElement;

static LoadedElement read_element(Loader *loader, Reader *reader, pk_type type) {
    switch (type) {
    case PK_TYPE_FLOAT: return (LoadedElement){.single = pki_read_float(reader)};
    case PK_TYPE_NUMBER: return (LoadedElement){.number = pki_read_double(reader)};
    case PK_TYPE_POSITION: return (LoadedElement){.position = pki_read_vec3(reader)};
    case PK_TYPE_NAME:
    case PK_TYPE_ROUTE: return (LoadedElement){.word = world_name(loader, read_text_number(loader, reader))};
    default: break;
    }
    uint64_t word = pki_read_varint(reader);
    if (type == PK_TYPE_AGENT || type == PK_TYPE_LINK) word = word << 32 | (uint32_t)pki_read_varint(reader);
    if (pki_type_is_signed(type)) word = word >> 1 ^ (0 - (word & 1));
    switch (pki_type_size(type)) {
    case 1: return (LoadedElement){.byte = (uint8_t)(type == PK_TYPE_BOOL ? word != 0 : word)};
    case 2: return (LoadedElement){.half = (uint16_t)word};
    case 4: return (LoadedElement){.word = (uint32_t)word};
    default: return (LoadedElement){.wide = word};
    }
}

static bool element_is_sane(const LoadedElement *element, pk_type type) {
    switch (type) {
    case PK_TYPE_FLOAT: return isfinite(element->single);
    case PK_TYPE_NUMBER: return isfinite(element->number);
    /* Allow a margin: an eye or a formation's slot can lie slightly outside the bounds for the host's positions. */
    case PK_TYPE_POSITION: return v3_in_bounds(v3_scale(element->position, 1.0f / 16));
    case PK_TYPE_INT64: return element->time >= -TIME_NEVER && element->time <= TIME_NEVER;
    default: return true;
    }
}

static void load_field(Loader *loader, Reader *reader, const SavedField *saved, uint8_t *record) {
    const pk_field *field = saved->match;
    for (uint32_t i = 0; i < saved->count && !reader->failed; i++) {
        LoadedElement element = read_element(loader, reader, saved->type);
        if (!field || i >= pki_max_u32(field->count, 1)) continue;
        if (field->type != saved->type) {
            pk_value value;
            pki_field_get(&(pk_field){.type = saved->type}, &element, &value);
            pki_field_set(&(pk_field){.type = field->type}, &element, &value);
        }
        if (!(field->flags & FIELD_UNCHECKED) && !element_is_sane(&element, field->type))
            pki_archive_check(&loader->base, false, field->name);
        uint32_t size = pki_type_size(field->type);
        memcpy(record + field->offset + i * size, &element, size);
    }
}

static bool load_records(Archive *archive, const char *name, const RecordSpan *span) {
    Loader *loader = (Loader *)archive;
    Reader reader;
    if (!find_entry(loader, name, true, &reader)) return false;
    uint64_t number = pki_read_varint(&reader), count = pki_read_varint(&reader);
    if (!pki_archive_check(archive, number < loader->layout_count, name)) return false;
    SavedLayout *layout = &loader->layouts[number];
    uint64_t most = layout->field_count ? (uint64_t)(reader.end - reader.at) / layout->field_count : 1;
    if (!pki_archive_check(archive, count <= most, name)) return false;
    match_layout(loader, layout, span->table, name);

    size_t size = span->table->size;
    if (count > span->capacity) count = span->capacity;
    if (span->array && !pki_array_reserve(&loader->arena.allocator, span->array, (size_t)count, size)) {
        pki_archive_fail_memory(archive);
        return false;
    }
    uint8_t *first = span->array ? span->array->at : span->first;
    for (size_t i = 0; i < count && size; i++) {
        if (!span->keep) memset(first + i * size, 0, size);
        for (uint32_t f = 0; f < layout->field_count; f++)
            load_field(loader, &reader, &layout->fields[f], first + i * size);
    }
    *span->count = (uint32_t)count;
    return pki_archive_check(archive, !reader.failed, name) && !pki_archive_failed(archive);
}

pk_status pki_archive_load(pk_world *world, ArchiveWalkFn walk, bool reloading, Reader body) {
    static const ArchiveKind kind = {true, load_enter, load_leave, load_records};
    Loader loader = {.base = {&kind, world, reloading}, .arena = {.allocator = world->allocator}, .body = body.at};
    size_t size = (size_t)(body.end - body.at), trailer = (size_t)pki_read_fixed(&body, 4);
    loader.taken = pki_arena_alloc(&loader.arena, size / 8 + 1, 1);
    bool readable = trailer >= 4 && trailer <= size &&
                    read_save_trailer(&loader, &(Reader){loader.body + trailer, body.end, false});
    if (loader.arena.failed)
        pki_archive_fail_memory(&loader.base);
    else if (pki_archive_check(&loader.base, readable, "its list of names") &&
             push_group(&loader, (Reader){body.at, loader.body + trailer, false}))
        walk(world, &loader.base);

    for (uint32_t i = 0; i < loader.base.reports.count && !pki_archive_failed(&loader.base); i++)
        pki_emit(pki_main_job(world), &loader.base.reports.at[i]);
    ARRAY_FREE(&world->allocator, loader.base.reports);
    ARRAY_FREE(&world->allocator, loader.groups);
    pki_arena_free(&loader.arena);
    return loader.base.status;
}
