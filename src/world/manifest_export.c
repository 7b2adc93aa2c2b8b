/* Writing what is registered as a manifest. Keys that have their default are left out. */
#include "world/manifest.h"

#include "decide/decide.h"

#include <stdio.h>

static void describe_text(pk_assets *assets, pk_item map, const char *key, const char *text) {
    if (text && *text) pk_item_put(assets, map, key, pk_item_text(assets, text));
}

static void describe_flag(pk_assets *assets, pk_item map, const char *key, bool set) {
    describe_text(assets, map, key, set ? "true" : NULL);
}

static void describe_count(pk_assets *assets, pk_item map, const char *key, uint32_t count, uint32_t usual) {
    if (count != usual) pk_item_put(assets, map, key, pk_item_number(assets, count));
}

static void describe_word(pk_assets *assets, pk_item map, const char *key, const char *words, uint32_t index) {
    char word[48];
    if (pki_nth_word(words, index, word)) describe_text(assets, map, key, word);
}

static void describe_table(pk_assets *assets, pk_item owner, const char *key, const pk_table *table) {
    if (!table->field_count) return;
    pk_item list = pk_item_list(assets, NULL, 0);
    for (const pk_field *field = table->fields; field < table->fields + table->field_count; field++) {
        pk_item map = pk_item_map(assets);
        describe_text(assets, map, "name", field->name);
        describe_text(assets, map, "type", pk_type_text(field->type));
        describe_text(assets, map, "initial", field->initial);
        describe_text(assets, map, "section", field->section);
        describe_count(assets, map, "count", field->count, 1);
        describe_flag(assets, map, "live", field->flags & PK_FIELD_LIVE);
        describe_flag(assets, map, "optional", field->flags & PK_FIELD_OPTIONAL);
        describe_text(assets, map, "description", field->description);
        pk_item_append(assets, list, map);
    }
    pk_item_put(assets, owner, key, list);
}

static void describe_input(pk_assets *assets, pk_item map, const Declaration *input) {
    describe_text(assets, map, "type", pk_type_text(input->input.type));
    pk_item parameters[PK_MAX_PARAMETERS];
    for (uint32_t i = 0; i < input->input.parameter_count; i++) {
        pk_type type = input->input.parameters[i];
        parameters[i] = pk_item_text(assets, type == PK_TYPE_NONE ? "any" : pk_type_text(type));
    }
    if (input->input.parameter_count)
        pk_item_put(assets, map, "parameters", pk_item_list(assets, parameters, input->input.parameter_count));
}

static void describe_node(pk_assets *assets, pk_item map, const Declaration *node) {
    if (node->variant) {
        pk_node_def def, usual;
        pk_node_def_init(&usual, sizeof usual);
        pki_node_describe(node, &def);
        describe_word(assets, map, "kind", MANIFEST_NODE_KINDS, def.kind);
        describe_count(assets, map, "stack_size", def.stack_size, usual.stack_size);
        describe_count(assets, map, "channels", def.channel_count, usual.channel_count);
    }
    describe_flag(assets, map, "named_by_argument", node->flags & PK_NAMED_BY_ARGUMENT);
    describe_flag(assets, map, "winds_down", node->flags & PK_WINDS_DOWN);
    describe_table(assets, map, "args", &node->args);
    if (!(node->flags & DECLARED_BUILT_IN)) describe_table(assets, map, "state", &node->state);
}

static pk_item describe_declaration(pk_assets *assets, const Declaration *declaration) {
    pk_item map = pk_item_map(assets);
    describe_text(assets, map, "name", declaration->name);
    describe_text(assets, map, "description", declaration->description);
    describe_flag(assets, map, "built_in", declaration->flags & DECLARED_BUILT_IN);
    switch (declaration->kind) {
    case DECLARATION_PROPERTY:
        describe_text(assets, map, "type", pk_type_text(declaration->property.type));
        describe_text(assets, map, "initial", declaration->property.initial);
        break;
    case DECLARATION_INPUT: describe_input(assets, map, declaration); break;
    case DECLARATION_NODE: describe_node(assets, map, declaration); break;
    case DECLARATION_BOARD:
        describe_word(assets, map, "scope", BOARD_SCOPE_WORDS, declaration->variant);
        describe_table(assets, map, "keys", &declaration->state);
        break;
    default: break;
    }
    return map;
}

pk_status pk_world_export_manifest(const pk_world *world, pk_assets *assets, bool built_in) {
    PKI_TRY(pki_check_pointer(world, assets, "assets"));
    pk_item manifest = pk_item_map(assets);
    for (uint32_t k = 0; k < pki_manifest_schema.key_count; k++) {
        pk_item list = pk_item_list(assets, NULL, 0);
        for (uint32_t i = 0; i < world->registry->all.count; i++) {
            const Declaration *declaration = world->registry->all.at[i];
            if (declaration->kind == pki_manifest_kinds[k] && (built_in || !(declaration->flags & DECLARED_BUILT_IN)))
                pk_item_append(assets, list, describe_declaration(assets, declaration));
        }
        if (pk_item_count(assets, list)) pk_item_put(assets, manifest, pki_manifest_schema.keys[k].name, list);
    }
    pk_item root = pk_assets_root(assets);
    /* If the assets are empty, add the format version so that the result is a complete file. */
    if (!pk_item_count(assets, root)) pk_item_put(assets, root, "picket", pk_item_number(assets, PK_FORMAT_VERSION));
    pk_item_put(assets, root, "manifest", manifest);
    return pk_assets_status(assets) == PK_ERROR_MEMORY ? pki_fail_memory(world) : PK_OK;
}
