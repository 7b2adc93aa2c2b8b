/* What every module's compilation needs. */
#include "scene/module.h"

pk_name pki_compile_name(Compiler *compiler, const char *text) {
    pk_name name = pki_names_intern(&compiler->world->names, text);
    if (name != PKI_NONE) return name;
    compiler->arena->failed = true;
    return 0;
}

pk_item pki_compile_section(const Compiler *compiler, const char *section) {
    pk_item item = pk_item_get(compiler->assets, pk_assets_root(compiler->assets), section);
    return pk_item_get_kind(compiler->assets, item) == PK_ITEM_MAP ? item : 0;
}

Vec3 pki_compile_position(const Compiler *compiler, Vec3 read) {
    if (!isnan(read.y)) return read;
    const pk_world *world = compiler->world;
    read.y = 0;
    for (uint32_t i = 0; i < world->module_count; i++)
        if (world->modules[i]->floor) return world->modules[i]->floor(world, read);
    return read;
}

uint32_t pki_type_find(const Definitions *defs, pk_name name) {
    if (!name) return 0;
    return name < defs->named_count ? defs->type_by_name[name] : PKI_NONE;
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
