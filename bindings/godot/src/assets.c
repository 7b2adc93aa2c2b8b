/* Asset files, and the definitions that the nodes make, which cross as Dictionaries of the same shape. */
#include "convert.h"

#include "picket/text.h"

#include <string.h>

/* A StringName is a piece of YAML, such as "move_to: threat.position". A String is plain text. */
static pk_item to_item(Call *call, pk_assets *assets, const Variant *value, uint32_t depth) {
    GDExtensionVariantType type = variant_type(value);
    if (type == VARIANT_TYPE(NIL) || depth > PK_MAX_ITEM_DEPTH) return pk_item_null(assets);
    if (type == VARIANT_TYPE(INT) || type == VARIANT_TYPE(FLOAT))
        return pk_item_number(assets, variant_to_float(value));
    if (type == VARIANT_TYPE(VECTOR2) || type == VARIANT_TYPE(VECTOR3)) {
        const pk_vec3 point = to_point(call->core, value);
        return pk_item_position(assets, &point);
    }
    if (type < VARIANT_TYPE(DICTIONARY)) {
        const char *text = to_text(call, value);
        if (type != VARIANT_TYPE(STRING_NAME) || !text) return pk_item_text(assets, text ? text : "");
        return pk_text_parse_item(assets, text, text, strlen(text));
    }
    const bool is_map = type == VARIANT_TYPE(DICTIONARY);
    pk_item container = is_map ? pk_item_map(assets) : pk_item_list(assets, NULL, 0);
    Variant elements = is_map ? variant_call(value, "keys", NULL, 0) : variant_copy(value);
    for (uint32_t i = 0, count = variant_count(&elements); i < count; i++) {
        Variant element = variant_at(&elements, i);
        if (is_map) {
            Variant entry = variant_find(value, &element);
            pk_item_put(assets, container, to_text(call, &element), to_item(call, assets, &entry, depth + 1));
            variant_free(&entry);
        } else {
            pk_item_append(assets, container, to_item(call, assets, &element, depth + 1));
        }
        variant_free(&element);
    }
    variant_free(&elements);
    return container;
}

static Variant from_item(const pk_assets *assets, pk_item item) {
    const pk_item_kind kind = pk_item_get_kind(assets, item);
    if (kind == PK_ITEM_TEXT) return variant_text(pk_item_get_text(assets, item));
    if (kind != PK_ITEM_LIST && kind != PK_ITEM_MAP) return (Variant){0};
    const uint32_t count = pk_item_count(assets, item);
    Variant container = kind == PK_ITEM_MAP ? variant_dictionary() : variant_array(VARIANT_TYPE(ARRAY), count);
    for (uint32_t i = 0; i < count; i++) {
        Variant value = from_item(assets, pk_item_at(assets, item, i));
        if (kind == PK_ITEM_MAP)
            variant_put(&container, pk_item_get_text(assets, pk_item_key_at(assets, item, i)), value);
        else
            variant_set_at(&container, i, value);
    }
    return container;
}

static bool supply_file(void *user, const char *path, const void **data, size_t *size) {
    Call *call = user;
    Variant file = call_hook(call->core, HOOK_READ_FILE, (Variant[]){variant_text(path)}, 1);
    const bool found = variant_type(&file) == VARIANT_TYPE(PACKED_BYTE_ARRAY);
    const void *bytes = variant_to_bytes(&file, size);
    *data = memcpy(SCRATCH(call, char, *size), bytes, *size);
    variant_free(&file);
    return found;
}

static void load_files(Call *call, pk_assets *assets, const Variant *paths) {
    pk_files *files = pk_files_create(supply_file, call);
    for (uint32_t i = 0, count = variant_count(paths); i < count; i++) {
        Variant path = variant_at(paths, i);
        pk_text_load_from(assets, to_text(call, &path), files);
        variant_free(&path);
    }
    pk_files_destroy(files);
}

static Variant list_problems(const pk_assets *assets, uint32_t count,
                             pk_status (*get)(const pk_assets *, uint32_t, pk_problem *, uint32_t)) {
    Variant texts = variant_array(VARIANT_TYPE(PACKED_STRING_ARRAY), count);
    for (uint32_t i = 0; i < count; i++) {
        pk_problem problem;
        if (get(assets, i, &problem, sizeof problem) == PK_OK) variant_set_at(&texts, i, variant_text(problem.text));
    }
    return texts;
}

/* (paths, definitions) -> {errors, warnings}. The definitions are laid over the files. */
static pk_status set_assets(Call *call) {
    pk_assets *assets = pk_assets_create(NULL);
    load_files(call, assets, arg(call, 0));
    pk_assets_merge(assets, to_item(call, assets, arg(call, 1), 0));
    /* What follows a syntax error is missing, and compiling the rest would only add misleading errors. */
    pk_status status = pk_assets_problem_count(assets) ? PK_ERROR_ASSETS : pk_world_set_assets(call->world, assets);
    const uint32_t errors = pk_assets_problem_count(assets);
    call->result = variant_dictionary();
    variant_put(&call->result, "errors", list_problems(assets, errors, pk_assets_get_problem));
    variant_put(&call->result, "warnings",
                list_problems(assets, pk_assets_warning_count(assets), pk_assets_get_warning));
    pk_assets_destroy(assets);
    return errors ? PK_OK : status;
}

static void describe_type(pk_assets *assets, pk_item type, Variant *out) {
    static const char *const keys[] = {"base", "sensors"};
    for (uint32_t i = 0; i < PK_COUNT(keys); i++)
        variant_put(out, keys[i], from_item(assets, pk_item_get(assets, type, keys[i])));
}

static void describe_sensor(pk_assets *assets, pk_item sensor, Variant *out) {
    variant_put(out, "sense", from_item(assets, pk_item_get(assets, sensor, "sense")));
}

static Variant describe_section(pk_assets *assets, const char *name,
                                void (*describe)(pk_assets *, pk_item, Variant *)) {
    Variant all = variant_dictionary();
    const pk_item section = pk_item_get(assets, pk_assets_root(assets), name);
    const uint32_t count = pk_item_get_kind(assets, section) == PK_ITEM_MAP ? pk_item_count(assets, section) : 0;
    for (uint32_t i = 0; i < count; i++) {
        Variant one = variant_dictionary();
        if (describe) describe(assets, pk_item_at(assets, section, i), &one);
        variant_put(&all, pk_item_get_text(assets, pk_item_key_at(assets, section, i)), one);
    }
    return all;
}

/* (paths) -> what the files define, as far as the nodes need to know, by section and name. It reports nothing. */
static pk_status outline_files(Call *call) {
    pk_assets *assets = pk_assets_create(NULL);
    load_files(call, assets, arg(call, 0));
    call->result = variant_dictionary();
    variant_put(&call->result, "types", describe_section(assets, "types", describe_type));
    variant_put(&call->result, "sensors", describe_section(assets, "sensors", describe_sensor));
    variant_put(&call->result, "routes", describe_section(assets, "routes", NULL));
    variant_put(&call->result, "points", describe_section(assets, "points", NULL));
    variant_put(&call->result, "boards", describe_section(assets, "boards", NULL));
    variant_put(&call->result, "formations", describe_section(assets, "formations", NULL));
    pk_assets_destroy(assets);
    return PK_OK;
}

/* -> the manifest, with Picket's own entries, and under "keywords" the kinds of node and their options. */
static pk_status get_manifest(Call *call) {
    pk_assets *assets = pk_assets_create(NULL);
    pk_status status = pk_world_export_manifest(call->world, assets, true);
    const pk_item manifest = pk_item_get(assets, pk_assets_root(assets), "manifest");
    const pk_item keywords = pk_item_list(assets, NULL, 0);
    const pk_schema *schema;
    for (uint32_t i = 0; (schema = pk_schema_get(PK_SCHEMA_NODE, i)); i++)
        for (uint32_t key = 0; key < schema->key_count; key++)
            pk_item_append(assets, keywords, pk_item_text(assets, schema->keys[key].name));
    call->result = from_item(assets, pk_item_put(assets, manifest, "keywords", keywords));
    pk_assets_destroy(assets);
    return status;
}

const Method asset_methods[] = {
    {"set_assets", set_assets}, {"outline_files", outline_files}, {"get_manifest", get_manifest}, {0}};
