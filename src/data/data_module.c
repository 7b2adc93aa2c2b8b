/* The module that keeps boards, named points and the registry. */
#include "data/data_private.h"

static bool create_data(pk_world *world) {
    struct Boards *boards = world->boards = pki_alloc(&world->allocator, 1, sizeof *boards);
    if (!boards || !STATE_FIXED(world, boards->squads)) return false;
    for (pk_scope scope = 0; scope < SCOPE_COUNT; scope++)
        if (!STATE_ARRAY(world, boards->values[scope])) return false;
    return pki_registry_create(world) && pki_declare_basic_inputs(world);
}

static void destroy_data(pk_world *world) {
    pki_registry_destroy(world);
    pki_free(&world->allocator, world->boards);
}

static void compile_data(Compiler *compiler) {
    compiler->defs->data = ARENA_NEW(compiler->arena, DataDefs, 1);
    if (!compiler->defs->data) return;
    pki_points_compile(compiler);
    pki_boards_compile(compiler);
}

static const pk_key data_section_keys[] = {
    {"boards", PK_KEY_NAMED, .description = "Typed records that trees read and write.", .nested = &pki_board_schema},
    {"points", PK_KEY_NAMED, .description = "Named positions, usable wherever a position is."},
    {"routes", PK_KEY_NAMED, .description = "Named lists of positions, for patrols."},
};
static const pk_schema data_sections = PK_SCHEMA("file", data_section_keys);

const Module pki_data_module = {.name = "boards",
                                .sections = &data_sections,
                                .type_keys = &pki_data_type_keys,
                                .create = create_data,
                                .destroy = destroy_data,
                                .compile = compile_data,
                                .spawn = pki_boards_spawn,
                                .archive = pki_boards_archive};
