/* Hashing, saving, loading and reloading: four uses of one walk over the state. */
#include "world/world_private.h"

#include "level/level_state.h"
#include "picket/save.h"
#include "query/ground_changes.h"

static void archive_scene(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {PK_FIELD(struct Clock, now, INT64), PK_FIELD(struct Clock, step, UINT64),
                                      PK_FIELD(struct Clock, seed, UINT64), PK_FIELD(struct Clock, spawned, UINT64)};
    static const pk_table table = PK_TABLE(struct Clock, fields);
    bool found = pki_archive_record(archive, "clock", &table, &world->clock);
    pki_archive_check(archive, found && world->clock.now >= 0, "the clock");
    pki_teams_archive(world, archive);
    pki_queries_archive(world, archive);
    pki_agents_archive(world, archive);
}

static void archive_world(pk_world *world, Archive *archive) {
    if (pki_archive_loading(archive))
        for (uint32_t i = 0; i < world->state_parts.count; i++)
            if (world->state_parts.at[i].item_size) ((Array *)world->state_parts.at[i].address)->count = 0;
    pki_archive_section(archive, "scene", archive_scene);
    for (uint32_t i = 0; i < world->module_count; i++)
        if (world->modules[i]->archive)
            pki_archive_section(archive, world->modules[i]->name, world->modules[i]->archive);
}

uint64_t pk_world_hash(const pk_world *world) {
    return pki_check_idle(world, __func__) == PK_OK ? pki_archive_hash(world, archive_world) : 0;
}

uint64_t pki_world_fingerprint(const pk_world *world) {
    return pki_archive_fingerprint(world, archive_world);
}

Saver *pki_world_saver(const pk_world *world) {
    return pki_saver_create(world, archive_world, false);
}

/* The caller frees the bytes. */
static Writer save_world(const pk_world *world, bool reloading) {
    Saver *saver = pki_saver_create(world, archive_world, reloading);
    Writer writer = {.allocator = &world->allocator, .failed = !saver};
    if (saver) pki_saver_write(saver, &writer);
    pki_saver_destroy(saver);
    return writer;
}

pk_status pk_world_save(const pk_world *world, void *buffer, size_t capacity, size_t *size) {
    PKI_TRY(pki_check_idle(world, __func__));
    Writer writer = save_world(world, false);
    pk_error *error = &((pk_world *)world)->error;
    pk_status status = writer.failed
                           ? pki_fail_memory(world)
                           : pki_bytes_out(writer.bytes.at, writer.bytes.count, buffer, capacity, size, error);
    ARRAY_FREE(&world->allocator, writer.bytes);
    return status;
}

/* Loads under `defs`, and in `level` if that is not null, or leaves all as it was. */
static pk_status load_or_undo(pk_world *world, Definitions *defs, LevelBinding *level, const void *save, size_t size,
                              bool reloading) {
    Reader body;
    PKI_TRY(pki_envelope_open(save, size, ENVELOPE_SAVE, PK_SAVE_VERSION, &body, &world->error));
    uint8_t *undo = pki_alloc(&world->allocator, pki_state_copy_size(world), 1);
    if (!undo) return pki_fail_memory(world);
    pki_state_copy_write(world, undo);
    Definitions *old = world->defs;
    world->defs = defs;
    if (level) pki_level_exchange(world, level);
    pk_status status = pki_archive_load(world, archive_world, reloading, body);
    if (status != PK_OK) {
        world->defs = old;
        if (level) pki_level_exchange(world, level);
        pki_state_copy_read(world, undo);
    }
    pki_free(&world->allocator, undo);
    world->same_run = reloading || status != PK_OK;
    pki_state_restored(world);
    world->same_run = false;
    if (status == PK_OK) pki_ground_fit_agents(world);
    return status;
}

pk_status pk_world_load(pk_world *world, const void *save, size_t size) {
    PKI_TRY(pki_check_idle(world, __func__));
    PKI_TRY(pki_refresh_definitions(world));
    PKI_TRY(load_or_undo(world, world->defs, NULL, save, size, false));
    pki_queries_reissue(world);
    return PK_OK;
}

pk_status pki_state_reload(pk_world *world, Definitions *next, LevelBinding *level) {
    Moment before = pki_serial_begin(world);
    for (uint32_t i = 0; i < world->module_count; i++)
        if (world->modules[i]->before_reload) world->modules[i]->before_reload(world, next);
    pki_serial_end(world, before);

    Writer writer = save_world(world, true);
    pk_status status = writer.failed ? pki_fail_memory(world)
                                     : load_or_undo(world, next, level, writer.bytes.at, writer.bytes.count, true);
    ARRAY_FREE(&world->allocator, writer.bytes);
    return status;
}
