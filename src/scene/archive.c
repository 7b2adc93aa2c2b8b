/* The calls with which modules describe their state. Each passes on to the hasher, the saver or the loader. */
#include "scene/archive_private.h"

static const pk_field position_field = {.name = "position", .type = PK_TYPE_POSITION, .count = 1};
const pk_table pki_position_table = {"Position", &position_field, 1, sizeof position_field, sizeof(Vec3), 0};

bool pki_archive_loading(const Archive *archive) {
    return archive->kind->loading;
}

bool pki_archive_hashing(const Archive *archive) {
    return archive->kind->hashing;
}

bool pki_archive_reloading(const Archive *archive) {
    return archive->reloading;
}

bool pki_archive_failed(const Archive *archive) {
    return archive->status != PK_OK;
}

bool pki_archive_enter(Archive *archive, const char *name) {
    return !pki_archive_failed(archive) && archive->kind->enter(archive, name, ENTER_IF_PRESENT);
}

void pki_archive_leave(Archive *archive) {
    if (!pki_archive_failed(archive)) archive->kind->leave(archive);
}

static bool archive_span(Archive *archive, const char *name, const RecordSpan *span) {
    bool found = !pki_archive_failed(archive) && archive->kind->records(archive, name, span);
    /* A save that has failed must not look like a missing record, which callers answer by resetting their state. */
    if (!pki_archive_loading(archive)) return true;
    if (!found) *span->count = 0;
    return found;
}

bool pki_archive_record(Archive *archive, const char *name, const pk_table *table, void *record) {
    uint32_t count = 1;
    return archive_span(archive, name, &(RecordSpan){table, record, &count, 1, NULL, true}) && count;
}

bool pki_archive_list(Archive *archive, const char *name, const pk_table *table, void *records, uint32_t *count,
                      uint32_t capacity) {
    return archive_span(archive, name, &(RecordSpan){table, records, count, capacity, NULL, false});
}

bool pki_archive_array(Archive *archive, const char *name, const pk_table *table, Array *array) {
    return archive_span(archive, name, &(RecordSpan){table, array->at, &array->count, UINT32_MAX, array, false});
}

void pki_archive_section(Archive *archive, const char *name, ArchiveWalkFn walk) {
    if (pki_archive_failed(archive) || !archive->kind->enter(archive, name, ENTER_SECTION)) return;
    walk(archive->world, archive);
    pki_archive_leave(archive);
}

void pki_archive_agents(Archive *archive, AgentArchiveFn visit) {
    pk_world *world = archive->world;
    uint32_t stride = 1 + archive->agents_skipped;
    for (uint32_t index = 0; index < world->agents.count && !pki_archive_failed(archive); index += stride) {
        if (!pki_agent_alive(&world->agents.at[index]) || !archive->kind->enter(archive, "agent", ENTER_AGENT))
            continue;
        visit(world, archive, index);
        pki_archive_leave(archive);
    }
}

bool pki_archive_check(Archive *archive, bool holds, const char *what) {
    if (!holds && pki_archive_loading(archive) && !pki_archive_failed(archive))
        archive->status = pki_fail(archive->world, PK_ERROR_FORMAT, "the save is corrupted: %s is not valid", what);
    return holds;
}

void pki_archive_fail_memory(Archive *archive) {
    if (!pki_archive_failed(archive)) archive->status = pki_fail_memory(archive->world);
}

void pki_archive_report(Archive *archive, uint32_t index, const char *what, const char *why) {
    if (!pki_archive_loading(archive) || pki_archive_failed(archive)) return;
    pk_world *world = archive->world;
    pk_name name = pki_names_intern(&world->names, what), text = pki_names_intern(&world->names, why);
    pk_event event = {.kind = PK_EVENT_RESET,
                      .agent = pki_agent_id(world, index),
                      .name = pki_text(world, name),
                      .text = pki_text(world, text)};
    if (name == PKI_NONE || text == PKI_NONE || !ARRAY_PUSH(&world->allocator, archive->reports, event))
        pki_archive_fail_memory(archive);
}
