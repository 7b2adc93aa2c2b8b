/* The keys of a type that say which doors, connections and areas it may use, and at what cost. */
#include "level/changing.h"

typedef struct WalkerKeys {
    uint32_t opens_doors;
    pk_item area_costs;
} WalkerKeys;

static const pk_key walker_type_keys[] = {
    PK_KEY(WalkerKeys, opens_doors, BOOL, "false", "Whether it plans through closed doors, and opens them on its way."),
    PK_KEY(WalkerKeys, area_costs, MAP, NULL, "What a metre counts as for it in the areas with each tag; 1 or more."),
};
const pk_schema pki_walker_type_schema = PK_SCHEMA("type", walker_type_keys);

static uint64_t keys_of_type(Compiler *compiler, uint32_t type) {
    const pk_level *level = compiler->world->level;
    const Definitions *defs = compiler->defs;
    uint64_t keys = 0;
    if (!level || !level->key_names.entries.count) return keys;
    /* The count ends a circle of bases, which has been reported. */
    for (uint32_t depth = 0; type && type != PKI_NONE && depth < 64; depth++) {
        uint32_t key = pki_names_find(&level->key_names, pki_text(compiler->world, defs->types[type].name)) - 1;
        if (key < PK_MAX_KEY_TYPES) keys |= (uint64_t)1 << key;
        const char *base =
            pk_item_get_text(compiler->assets, pk_item_get(compiler->assets, defs->types[type].item, "base"));
        type = pki_type_find(defs, pki_compile_name(compiler, base));
    }
    return keys;
}

static void compile_area_costs(Compiler *compiler, pk_item map, WalkerType *walker) {
    pk_assets *assets = compiler->assets;
    uint32_t count = pk_item_count(assets, map);
    AreaCost *costs = count ? ARENA_NEW(compiler->arena, AreaCost, count) : NULL;
    if (!costs) return;
    for (uint32_t i = 0; i < count; i++) {
        const char *tag = pk_item_get_text(assets, pk_item_key_at(assets, map, i));
        costs[i] = (AreaCost){pki_compile_name(compiler, tag), 1};
        const pk_key key = {.name = tag, .kind = PK_KEY_FLOAT, .min = 1, .max = PK_MAX_AREA_COST};
        pk_item_read_key(assets, pk_item_at(assets, map, i), &key, &costs[i].cost);
    }
    walker->costs = costs;
    walker->cost_count = count;
}

static void list_priced_tags(Compiler *compiler, LevelDefs *defs) {
    bool *listed = ARENA_NEW(compiler->arena, bool, compiler->world->names.entries.count + 1);
    size_t most = 1;
    for (uint32_t type = 0; type < compiler->defs->type_count; type++) most += defs->walkers[type].cost_count;
    defs->priced = ARENA_NEW(compiler->arena, pk_name, most);
    for (uint32_t type = 0; listed && defs->priced && type < compiler->defs->type_count; type++) {
        for (uint32_t i = 0; i < defs->walkers[type].cost_count; i++) {
            pk_name tag = defs->walkers[type].costs[i].tag;
            if (!listed[tag]) defs->priced[defs->priced_count++] = tag;
            listed[tag] = true;
        }
    }
}

void pki_walker_types_compile(Compiler *compiler) {
    LevelDefs *defs = compiler->defs->level = ARENA_NEW(compiler->arena, LevelDefs, 1);
    if (defs) defs->walkers = ARENA_NEW(compiler->arena, WalkerType, compiler->defs->type_count);
    if (!defs || !defs->walkers) return;
    for (uint32_t type = 0; type < compiler->defs->type_count; type++) {
        WalkerKeys keys = {0};
        pki_item_read_part(compiler->assets, compiler->defs->types[type].item, &pki_walker_type_schema, &keys);
        defs->walkers[type] = (WalkerType){.keys = keys_of_type(compiler, type), .opens_doors = keys.opens_doors != 0};
        compile_area_costs(compiler, keys.area_costs, &defs->walkers[type]);
    }
    list_priced_tags(compiler, defs);
}
