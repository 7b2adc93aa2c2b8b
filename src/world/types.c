/* Types of agent: their bases, the keys that every agent has, and the check of all their keys. */
#include "world/world_private.h"

#include "data/boards.h"

enum {
    MOST_TYPE_BASES = 32
};

/* A type has one brain, so setting `tree` or `utility` hides both of its base's. */
static bool hides_base_key(const pk_assets *assets, pk_item own, const char *key) {
    if (pki_same_keyword(key, "tree") || pki_same_keyword(key, "utility"))
        return pk_item_get(assets, own, "tree") || pk_item_get(assets, own, "utility");
    return pk_item_get(assets, own, key) != 0;
}

/* Returns a new map with the entries of `own`, plus those of `base` that it does not override. */
static pk_item inherit_keys(pk_assets *assets, pk_item base, pk_item own, bool is_type) {
    uint32_t line, column;
    const char *file = pk_item_get_place(assets, own, &line, &column);
    pk_item merged = pk_item_set_place(assets, pk_item_map(assets), file, line, column);
    for (uint32_t i = 0; i < pk_item_count(assets, base); i++) {
        pk_item key = pk_item_key_at(assets, base, i);
        if (!hides_base_key(assets, own, pk_item_get_text(assets, key)))
            pk_item_put_item(assets, merged, key, pk_item_at(assets, base, i));
    }
    for (uint32_t i = 0; i < pk_item_count(assets, own); i++) {
        pk_item key = pk_item_key_at(assets, own, i), value = pk_item_at(assets, own, i);
        pk_item inherited = is_type && value == pk_item_get(assets, own, "set") ? pk_item_get(assets, base, "set") : 0;
        if (pk_item_get_kind(assets, inherited) == PK_ITEM_MAP && pk_item_get_kind(assets, value) == PK_ITEM_MAP)
            value = inherit_keys(assets, inherited, value, false);
        pk_item_put_item(assets, merged, key, value);
    }
    return merged;
}

static pk_item with_bases(pk_assets *assets, pk_item section, pk_item own, uint32_t depth) {
    if (pk_item_get_kind(assets, own) != PK_ITEM_MAP) return 0;
    pk_item base_name = pk_item_get(assets, own, "base");
    pk_item base = pk_item_find(assets, section, pk_item_get_text(assets, base_name));
    if (base && depth == MOST_TYPE_BASES) {
        pk_assets_report(assets, base_name, "the bases of this type go in a circle, or are more than %d deep",
                         MOST_TYPE_BASES);
        return own;
    }
    base = with_bases(assets, section, base, depth + 1);
    return base ? inherit_keys(assets, base, own, true) : own;
}

/* A type's keys are the modules' and the host's properties. */
static void check_type_keys(Compiler *compiler, pk_item section) {
    pk_assets *assets = compiler->assets;
    const Registry *registry = compiler->world->registry;
    const pk_schema *schemas[MODULE_COUNT + 2];
    uint32_t schema_count = 0, property_count = 0;
    while ((schemas[schema_count] = pk_schema_get(PK_SCHEMA_TYPE, schema_count))) schema_count++;
    const char **properties = ARENA_NEW(compiler->arena, const char *, registry->all.count);
    if (!properties) return;
    for (uint32_t i = 0; i < registry->all.count; i++)
        if (pki_declaration_is_stored(registry->all.at[i])) properties[property_count++] = registry->all.at[i]->name;
    for (uint32_t i = 0; i < pk_item_count(assets, section); i++) {
        pk_item item = pk_item_at(assets, section, i), key = pk_item_key_at(assets, section, i);
        if (!*pk_item_get_text(assets, key)) pk_assets_report(assets, key, "a type needs a name");
        if (pk_item_read_key(assets, item, &(pk_key){pk_item_get_text(assets, key), PK_KEY_MAP}, &item))
            pki_item_check_keys(assets, item, "type", schemas, schema_count, properties, property_count);
    }
}

void pki_types_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    Definitions *defs = compiler->defs;
    pk_item section = pki_compile_section(compiler, "types");
    check_type_keys(compiler, section);
    uint32_t count = pk_item_count(assets, section) + 1;
    defs->types = ARENA_NEW(compiler->arena, Type, count);
    if (!defs->types) return;
    defs->type_count = count;
    for (uint32_t i = 0; i < count; i++) {
        Type *type = &defs->types[i];
        if (i) {
            type->name = pki_compile_name(compiler, pk_item_get_text(assets, pk_item_key_at(assets, section, i - 1)));
            /* Skip a type with very many keys: they were already reported as unknown, and merging them takes quadratic
             * time. */
            if (pk_assets_problem_count(assets) < PK_MAX_PROBLEMS)
                type->item = with_bases(assets, section, pk_item_at(assets, section, i - 1), 0);
        }
        TypeKeys keys = {0};
        pki_item_read_part(assets, type->item, &pki_type_schema, &keys);
        type->speed = keys.speed;
        type->radius = keys.radius;
        type->crouch_height = keys.crouch_height;
        defs->named_count = pki_max_u32(defs->named_count, type->name + 1);
    }
    defs->type_by_name = ARENA_NEW(compiler->arena, uint32_t, defs->named_count);
    if (!defs->type_by_name) return;
    memset(defs->type_by_name, 0xff, defs->named_count * sizeof *defs->type_by_name);
    for (uint32_t i = 0; i < count; i++) defs->type_by_name[defs->types[i].name] = i;
}

static pk_agent_type_def default_type_def(void) {
    return (pk_agent_type_def){.speed = NAN, .radius = NAN};
}

void pk_agent_type_def_init(pk_agent_type_def *def, uint32_t size) {
    const pk_agent_type_def defaults = default_type_def();
    pki_def_init(def, size, &defaults, sizeof defaults);
}

pk_item pk_assets_add_type(pk_assets *assets, const char *name, const pk_agent_type_def *def) {
    pk_agent_type_def ours = default_type_def();
    pk_error error;
    if (pki_def_read(&ours, sizeof ours, def, "pk_agent_type_def", &error) != PK_OK)
        return pki_assets_fail(assets, &error);
    pk_item type = pk_item_map(assets);
    if (ours.base) pk_item_put(assets, type, "base", pk_item_text(assets, ours.base));
    if (ours.tree) pk_item_put(assets, type, "tree", pk_item_text(assets, ours.tree));
    if (ours.utility) pk_item_put(assets, type, "utility", pk_item_text(assets, ours.utility));
    if (!isnan(ours.speed)) pk_item_put(assets, type, "speed", pki_item_float(assets, ours.speed));
    if (!isnan(ours.radius)) pk_item_put(assets, type, "radius", pki_item_float(assets, ours.radius));
    pk_item sensors = ours.sensor_count ? pk_item_list(assets, NULL, 0) : 0;
    for (uint32_t i = 0; sensors && i < ours.sensor_count; i++)
        sensors = pk_item_append(assets, sensors, pk_item_text(assets, ours.sensors ? ours.sensors[i] : NULL));
    if (sensors) pk_item_put(assets, type, "sensors", sensors);
    return pk_assets_define(assets, "types", name, type) == PK_OK ? type : 0;
}
