/* Compiling assets into definitions, and swapping them under a running world. */
#include "world/world_private.h"

#include "decide/decide.h"
#include "world/manifest.h"

static const pk_key world_section_keys[] = {
    {"types", PK_KEY_NAMED, .description = "Kinds of agent.", .nested = &pki_type_schema},
    {"relations", PK_KEY_LIST, .description = "Teams that are not hostile to one another.",
     .nested = &pki_relation_schema},
    {"manifest", PK_KEY_MAP, .description = "What a game registers, so that the tools can stand in for it.",
     .nested = &pki_manifest_schema},
};
static const pk_schema world_sections = PK_SCHEMA("file", world_section_keys);

/* The text loader, the level's reader and the sandbox read these. */
static const char *const others_sections[] = {"picket",   "include",   "description", "level",  "game",
                                              "seed",     "step_rate", "duration",    "agents", "squads",
                                              "timeline", "expect",    "stand_ins"};

const pk_schema *pk_schema_get(pk_schema_part part, uint32_t index) {
    if (part == PK_SCHEMA_NODE) return pki_node_schema_at(index);
    if (part > PK_SCHEMA_TYPE) return NULL;
    if (!index) return part == PK_SCHEMA_TYPE ? &pki_type_schema : &world_sections;
    for (uint32_t i = 0; i < MODULE_COUNT; i++) {
        const pk_schema *schema = part == PK_SCHEMA_TYPE ? pki_modules[i]->type_keys : pki_modules[i]->sections;
        if (schema && !--index) return schema;
    }
    return NULL;
}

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

pk_status pki_check_assets(pk_world *world, const pk_assets *assets) {
    if (pk_assets_status(assets) == PK_OK) return PK_OK;
    pk_problem first = {.text = "out of memory"};
    pk_assets_get_problem(assets, 0, &first, sizeof first);
    uint32_t count = pk_assets_problem_count(assets);
    if (count <= 1) return pki_fail(world, pk_assets_status(assets), "%s", first.text);
    return pki_fail(world, pk_assets_status(assets), "%.440s (and %u more, listed in the assets)", first.text,
                    count - 1);
}

static pk_status compile_into(pk_world *world, pk_assets *assets, Definitions *defs) {
    pk_error error;
    if (pki_assets_check_shape(assets, &world->allocator, &error) != PK_OK) {
        pki_assets_fail(assets, &error);
        return pki_check_assets(world, assets);
    }
    /* Copied before compiling, which leaves items of its own behind. */
    defs->source = pk_assets_copy(assets, &world->allocator);
    if (!defs->source) return pki_fail_memory(world);
    Compiler compiler = {world, assets, defs, &defs->arena};
    check_sections(assets);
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

pk_status pk_world_set_assets(pk_world *world, pk_assets *assets) {
    PKI_TRY(pki_check_idle(world, __func__));
    PKI_TRY(pki_check_pointer(world, assets, "assets"));
    Definitions *old = world->defs, *next = NULL;
    PKI_TRY(pki_definitions_compile(world, assets, &next));
    pk_status status = pki_state_reload(world, next);
    pki_definitions_free(world, status == PK_OK ? old : next);
    if (status != PK_OK) return status;
    world->generation++;
    world->stale_definitions = false;
    return PK_OK;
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
