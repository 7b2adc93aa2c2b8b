/* The host's own lists of records, kept as part of the world's state. */
#include "world/world_private.h"

#include "base/fields.h"
#include "picket/save.h"

typedef struct RecordList {
    struct RecordList *next;
    pk_table table;
    Array records;
} RecordList;

struct HostRecords {
    Arena arena;
    RecordList *first;
};

static bool create_records(pk_world *world) {
    world->host_records = pki_alloc(&world->allocator, 1, sizeof *world->host_records);
    if (world->host_records) world->host_records->arena.allocator = world->allocator;
    return world->host_records != NULL;
}

static void destroy_records(pk_world *world) {
    if (world->host_records) pki_arena_free(&world->host_records->arena);
    pki_free(&world->allocator, world->host_records);
}

/* An empty list is left out, so that registering one changes neither a hash nor a save. */
static void archive_records(pk_world *world, Archive *archive) {
    for (RecordList *list = world->host_records->first; list; list = list->next)
        if (list->records.count || pki_archive_loading(archive))
            pki_archive_array(archive, list->table.name, &list->table, &list->records);
}

const Module pki_records_module = {
    .name = "records", .create = create_records, .destroy = destroy_records, .archive = archive_records};

/* Returns the pointer that leads to the list of this name, or the null pointer at the end of the chain. */
static RecordList **record_list_link(const pk_world *world, const char *name) {
    RecordList **link = &world->host_records->first;
    while (*link && strcmp((*link)->table.name, name) != 0) link = &(*link)->next;
    return link;
}

pk_status pk_world_register_records(pk_world *world, const pk_table *table) {
    PKI_TRY(pki_check_idle(world, __func__));
    PKI_TRY(pki_check_pointer(world, table, "the table"));
    if (!table->name || !*table->name || !table->field_count)
        return pki_fail(world, PK_ERROR_ARGUMENT, "a table of records needs a name and at least one field");
    RecordList **link = record_list_link(world, table->name);
    if (*link) return pki_fail(world, PK_ERROR_ARGUMENT, "the records '%s' are registered already", table->name);
    RecordList *list = ARENA_NEW(&world->host_records->arena, RecordList, 1);
    if (!list) return pki_fail_memory(world);
    PKI_TRY(pki_table_copy(&world->host_records->arena, table, &list->table, &world->error));
    if (!pki_state_add(world, &list->records, table->size, false)) return pki_fail_memory(world);
    *link = list;
    return PK_OK;
}

static pk_status find_record_list(const pk_world *world, const char *name, RecordList **out) {
    PKI_TRY(pki_check_pointer(world, name, "the name"));
    *out = *record_list_link(world, name);
    if (*out) return PK_OK;
    Nearest nearest = {.wrong = name};
    for (const RecordList *list = world->host_records->first; list; list = list->next)
        pki_nearest_offer(&nearest, list->table.name);
    return pki_fail_unknown(world, "records", &nearest);
}

pk_status pk_world_get_records(pk_world *world, const char *name, void **records, uint32_t *count) {
    RecordList *list;
    PKI_TRY(find_record_list(world, name, &list));
    if (records) *records = list->records.at;
    if (count) *count = list->records.count;
    return PK_OK;
}

pk_status pk_world_resize_records(pk_world *world, const char *name, uint32_t count, void **records) {
    RecordList *list;
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(find_record_list(world, name, &list));
    if (!pki_array_resize(&world->allocator, &list->records, count, list->table.size)) return pki_fail_memory(world);
    if (records) *records = list->records.at;
    return PK_OK;
}
