/* Creating and destroying a world. */
#include "world/world_private.h"

static const pk_world_def default_world_def = {
    .worker_count = 1, .seed = 1, .axes = {PK_AXIS_X, PK_AXIS_Y, -PK_AXIS_Z, 1}};

void pk_world_def_init(pk_world_def *def, uint32_t size) {
    pki_def_init(def, size, &default_world_def, sizeof default_world_def);
}

static bool create_world_parts(pk_world *world) {
    if (!STATE_FIXED(world, world->clock) || !STATE_FIXED(world, world->census) || !STATE_ARRAY(world, world->agents) ||
        !STATE_HEAP(world, world->agent_names) || !STATE_ARRAY(world, world->relations) || !pki_jobs_create(world) ||
        !pki_events_create(world))
        return false;
    while (world->module_count < MODULE_COUNT) {
        const Module *module = world->modules[world->module_count++];
        if (module->create && !module->create(world)) return false;
    }
    pk_assets *nothing = pk_assets_create(&world->allocator);
    bool compiled = nothing && pki_definitions_compile(world, nothing, &world->defs) == PK_OK;
    pk_assets_destroy(nothing);
    world->stale_definitions = false;
    return compiled;
}

pk_status pk_world_create(const pk_world_def *def, pk_world **out, pk_error *error) {
    if (!out) return pk_error_set(error, PK_ERROR_ARGUMENT, "out is null");
    *out = NULL;
    pk_world_def ours = default_world_def;
    Axes axes;
    if (def) PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_world_def", error));
    PKI_TRY(pki_axes_prepare(&ours.axes, &axes, error));
    if (ours.worker_count < 1 || ours.worker_count > PK_MAX_WORKERS)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "worker_count is %u; it must be from 1 to %d", ours.worker_count,
                            PK_MAX_WORKERS);

    pk_allocator allocator = pki_allocator_or_default(&ours.allocator);
    pk_world *world = pki_alloc(&allocator, 1, sizeof *world);
    if (!world) return pki_out_of_memory(error);
    world->allocator = world->names.arena.allocator = allocator;
    world->def = ours;
    world->axes = axes;
    world->level = ours.level;
    world->clock.seed = ours.seed;
    world->modules = pki_modules;
    world->recompile = pki_definitions_recompile;
    if (!create_world_parts(world)) {
        pk_world_destroy(world);
        return pki_out_of_memory(error);
    }
    *out = world;
    return PK_OK;
}

/* Aborts every tree, so that the host's stop callbacks run. Other modules call no host code, so they are just freed. */
static void abort_all_trees(pk_world *world) {
    const Module *trees = world->modules[MODULE_COUNT - 1];
    world->wanted_events = 0;
    world->moment = MOMENT_CALLBACK;
    for (uint32_t index = 0; index < world->agents.count && trees->remove; index++)
        if (pki_agent_alive(&world->agents.at[index])) trees->remove(world, index);
}

void pk_world_destroy(pk_world *world) {
    if (pki_check_idle(world, __func__) != PK_OK) return;
    if (world->observer) world->observer->before_destroy(world->observer);
    abort_all_trees(world);
    pk_allocator allocator = world->allocator;
    /* The arrays lie inside the modules' structs, so they go first. */
    for (uint32_t i = 0; i < world->state_parts.count; i++)
        if (world->state_parts.at[i].item_size) pki_array_free(&allocator, world->state_parts.at[i].address);
    for (uint32_t i = world->module_count; i--;)
        if (world->modules[i]->destroy) world->modules[i]->destroy(world);
    pki_definitions_free(world, world->defs);
    pki_events_destroy(world);
    pki_jobs_destroy(world);
    pki_names_free(&world->names);
    ARRAY_FREE(&allocator, world->state_parts);
    pki_free(&allocator, world);
}

const char *pk_world_get_error(const pk_world *world) {
    return world ? world->error.message : "the world is null";
}

void *pk_world_get_user(const pk_world *world) {
    return world ? world->def.user : NULL;
}

const pk_level *pk_world_get_level(const pk_world *world) {
    return world ? world->level : NULL;
}
