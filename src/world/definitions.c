/* Compiling assets into definitions, and swapping them under a running world. */
#include "world/world_private.h"

#include "decide/decide.h"
#include "level/level_state.h"
#include "world/manifest.h"

/* The text loader, the level's reader and the sandbox read these. */
static const char *const others_sections[] = {"picket",   "include",   "description", "level",       "game",
                                              "seed",     "step_rate", "duration",    "agents",      "squads",
                                              "timeline", "expect",    "stand_ins",   "leave_bodies"};

static void check_sections(pk_assets *assets) {
    const pk_schema *schemas[MODULE_COUNT + 2];
    uint32_t count = 0;
    pk_item root = pk_assets_root(assets);
    for (; (schemas[count] = pk_schema_get(PK_SCHEMA_FILE, count)); count++)
        for (uint32_t i = 0; i < schemas[count]->key_count; i++) {
            const pk_key *key = &schemas[count]->keys[i];
            pk_item section = pk_item_get(assets, root, key->name);
            if (section && key->kind >= PK_KEY_LIST) pk_item_read_key(assets, section, key, &section);
        }
    pki_item_check_keys(assets, root, "file", schemas, count, others_sections, PK_COUNT(others_sections));
}

void pki_definitions_free(pk_world *world, Definitions *defs) {
    if (!defs) return;
    pk_assets_destroy(defs->source);
    pki_arena_free(&defs->arena);
    pki_free(&world->allocator, defs);
}

static pk_status compile_into(pk_world *world, pk_assets *assets, Definitions *defs) {
    pk_error error;
    if (pki_assets_check_shape(assets, &world->allocator, &error) != PK_OK) {
        pki_assets_fail(assets, &error);
        return pki_check_assets(world, assets);
    }
    /* Copy the assets before compiling, because compiling adds items to them. */
    defs->source = pk_assets_copy(assets, &world->allocator);
    if (!defs->source) return pki_fail_memory(world);
    Compiler compiler = {world, assets, defs, &defs->arena};
    check_sections(assets);
    if (!pki_requirements_are_met(&compiler)) return pki_check_assets(world, assets);
    pki_relations_compile(&compiler);
    pki_types_compile(&compiler);
    for (uint32_t i = 0; i < MODULE_COUNT && !defs->arena.failed; i++)
        if (pki_modules[i]->compile) pki_modules[i]->compile(&compiler);
    if (defs->arena.failed) return pki_fail_memory(world);
    return pki_check_assets(world, assets);
}

pk_status pki_definitions_compile(pk_world *world, pk_assets *assets, Definitions **out) {
    Definitions *defs = pki_alloc(&world->allocator, 1, sizeof *defs);
    if (!defs) return pki_fail_memory(world);
    defs->arena.allocator = world->allocator;
    pk_status status = compile_into(world, assets, defs);
    if (status == PK_OK)
        *out = defs;
    else
        pki_definitions_free(world, defs);
    return status;
}

/* Owns `next` from here on, whether or not it succeeds. */
static pk_status adopt_definitions(pk_world *world, Definitions *next, LevelBinding *level) {
    Definitions *old = world->defs;
    pk_status status = pki_state_reload(world, next, level);
    pki_definitions_free(world, status == PK_OK ? old : next);
    if (status != PK_OK) return status;
    world->generation++;
    world->stale_definitions = false;
    return PK_OK;
}

pk_status pk_world_set_assets(pk_world *world, pk_assets *assets) {
    PKI_TRY(pki_check_idle(world, __func__));
    PKI_TRY(pki_check_pointer(world, assets, "assets"));
    Definitions *next = NULL;
    PKI_TRY(pki_definitions_compile(world, assets, &next));
    return adopt_definitions(world, next, NULL);
}

/* Positions written as [x, z], and types' keys, depend on the level. */
static pk_status compile_for_level(pk_world *world, const pk_level *level, Definitions **out) {
    const pk_level *present = world->level;
    pk_assets *copy = pk_assets_copy(world->defs->source, &world->allocator);
    world->level = level;
    pk_status status = copy ? pki_definitions_compile(world, copy, out) : pki_fail_memory(world);
    world->level = present;
    pk_assets_destroy(copy);
    return status;
}

static float own_ambient_light(const pk_level *level) {
    return level ? level->ambient_light : 1;
}

pk_status pk_world_set_level(pk_world *world, const pk_level *level) {
    PKI_TRY(pki_check_idle(world, __func__));
    if (level == world->level) return PK_OK;
    float *light = &world->level_state->facts.ambient_light;
    bool light_is_the_levels = *light == own_ambient_light(world->level);
    LevelBinding binding;
    Definitions *next = NULL;
    pk_status status =
        pki_level_prepare(world, level, &binding) ? compile_for_level(world, level, &next) : pki_fail_memory(world);
    if (status == PK_OK) status = adopt_definitions(world, next, &binding);
    pki_level_release(world, &binding);
    if (status == PK_OK && light_is_the_levels) *light = own_ambient_light(level);
    return status;
}

pk_status pki_definitions_recompile(pk_world *world) {
    pk_assets *copy = pk_assets_copy(world->defs->source, &world->allocator);
    pk_status status = copy ? pk_world_set_assets(world, copy) : pki_fail_memory(world);
    pk_assets_destroy(copy);
    return status;
}

const pk_assets *pk_world_get_assets(const pk_world *world) {
    return world ? world->defs->source : NULL;
}
