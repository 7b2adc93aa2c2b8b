/* Gathers the format's keys from the core, the level importer, the sandbox and a manifest. */
#include "common/schema.h"

#include "picket/bake.h"
#include "picket/manifest.h"
#include "picket/sandbox.h"

#include <stdlib.h>
#include <string.h>

static const pk_schema level_stand_in = {.name = "level"};

/* The text loader reads these, which is why no library has a table of them. */
static const pk_key opening_keys[] = {
    {"picket", PK_KEY_INT, .description = "The version of the format. An included file may leave it out.",
     .min = PK_FORMAT_VERSION, .max = PK_FORMAT_VERSION, .flags = PK_KEY_REQUIRED},
    {"include", PK_KEY_ANY, .description = "Files to read first: paths from this file's folder, or stock:NAME."},
    {"description", PK_KEY_TEXT, .description = "What the file is for."},
    {"level", PK_KEY_MAP, .description = "Walls, floors, doors and lamps. Absent: an open plane.",
     .nested = &level_stand_in},
    {"game", PK_KEY_ANY, .description = "The game's own data, which Picket keeps and does not read."},
};

static KeyTable *add_table(KeyTables *tables, const char *name) {
    tables->at = resize_or_exit(tables->at, tables->count + 1, sizeof *tables->at);
    tables->at[tables->count] = (KeyTable){.name = name};
    return &tables->at[tables->count++];
}

static void add_key(KeyTable *table, pk_key key) {
    for (uint32_t i = 0; i < table->count; i++)
        if (!strcmp(table->keys[i].name, key.name)) return;
    table->keys = resize_or_exit(table->keys, table->count + 1, sizeof key);
    table->keys[table->count++] = key;
}

static void add_keys(KeyTable *table, const pk_schema *schema) {
    for (uint32_t i = 0; i < schema->key_count; i++) add_key(table, schema->keys[i]);
}

static void add_part(KeyTable *table, pk_schema_part part) {
    for (uint32_t i = 0; pk_schema_get(part, i); i++) add_keys(table, pk_schema_get(part, i));
}

const char *format_text(const Format *format, pk_item entry, const char *key, const char *otherwise) {
    const char *text = pk_item_get_text(format->assets, pk_item_get(format->assets, entry, key));
    return text ? text : otherwise;
}

pk_item format_list(const Format *format, const char *name) {
    return pk_item_get(format->assets, format->manifest, name);
}

static pk_key key_of_entry(const Format *format, pk_item entry) {
    const char *section = format_text(format, entry, "section", NULL);
    return (pk_key){.name = format_text(format, entry, "name", ""),
                    .kind = section ? PK_KEY_NAME : PK_KEY_EXPRESSION,
                    .initial = format_text(format, entry, "initial", NULL),
                    .description = format_text(format, entry, "description", ""),
                    .words = section};
}

/* A game's inputs are stored for each agent in the sandbox, so a type can set them as it sets properties. */
static void add_stored_values(const Format *format, KeyTable *table) {
    pk_item properties = format_list(format, "properties"), inputs = format_list(format, "inputs");
    for (uint32_t i = 0; i < pk_item_count(format->assets, properties); i++)
        add_key(table, key_of_entry(format, pk_item_at(format->assets, properties, i)));
    for (uint32_t i = 0; format->complete && i < pk_item_count(format->assets, inputs); i++) {
        pk_item input = pk_item_at(format->assets, inputs, i);
        if (!pk_item_get(format->assets, input, "built_in")) add_key(table, key_of_entry(format, input));
    }
}

static void add_map(Format *format, const pk_schema *schema);

static void add_nested_maps(Format *format, KeyTable table) {
    for (uint32_t i = 0; i < table.count; i++)
        if (table.keys[i].nested) add_map(format, table.keys[i].nested);
}

static void add_map(Format *format, const pk_schema *schema) {
    for (uint32_t i = 0; i < format->maps.count; i++)
        if (!strcmp(format->maps.at[i].name, schema->name)) return;
    KeyTable *table = add_table(&format->maps, schema->name);
    add_keys(table, schema);
    if (!strcmp(schema->name, "file")) {
        add_part(table, PK_SCHEMA_FILE);
        add_keys(table, pk_sandbox_get_schema());
    } else if (schema == &level_stand_in) {
        add_keys(table, pk_level_get_schema());
        add_keys(table, pk_bake_get_schema());
    } else if (!strcmp(schema->name, "type")) {
        add_part(table, PK_SCHEMA_TYPE);
        add_stored_values(format, table);
    }
    add_nested_maps(format, *table);
}

static void add_action(Format *format, pk_item action) {
    pk_key kind = key_of_entry(format, action);
    pk_item args = pk_item_get(format->assets, action, "args");
    const char *form = format_text(format, action, "kind", "");
    bool has_children = !strcmp(form, "decorator") || !strcmp(form, "composite");
    kind.words = format_text(format, pk_item_at(format->assets, args, 0), "section", NULL);
    /* Its own key may hold its children, unless that must name a definition. */
    if (has_children && !kind.words) kind.kind = PK_KEY_ANY;
    KeyTable *table = add_table(&format->actions, kind.name);
    add_key(table, kind);
    for (uint32_t i = 0; i < pk_item_count(format->assets, args); i++)
        add_key(table, key_of_entry(format, pk_item_at(format->assets, args, i)));
    if (has_children) add_key(table, (pk_key){"do", PK_KEY_NODE, .description = "What it runs."});
}

/* Only the manifest is compiled, so a mistake elsewhere in the game's file does not take its vocabulary away. */
static pk_status gather_vocabulary(const pk_assets *game, Format *format, pk_error *error) {
    pk_assets *assets = format->assets = game ? pk_assets_copy(game, NULL) : pk_assets_create(NULL);
    if (!assets) return pk_error_set(error, PK_ERROR_MEMORY, "out of memory");
    pk_item root = pk_assets_root(assets), manifest = pk_item_get(assets, root, "manifest");
    for (uint32_t i = pk_item_count(assets, root); i--;)
        if (pk_item_at(assets, root, i) != manifest) pk_item_put_item(assets, root, pk_item_key_at(assets, root, i), 0);
    pk_sandbox *sandbox;
    pk_status status = pk_sandbox_create(NULL, assets, &sandbox, error);
    if (status != PK_OK) return status;
    if (manifest) pk_item_put_item(assets, root, pk_item_key_at(assets, root, 0), 0);
    status = pk_world_export_manifest(pk_sandbox_get_world(sandbox), assets, true);
    format->manifest = pk_item_get(assets, root, "manifest");
    pk_sandbox_destroy(sandbox);
    return status == PK_OK ? status : pk_error_set(error, status, "%s", pk_status_text(status));
}

pk_status format_describe(const pk_assets *game, Format *format, pk_error *error) {
    *format = (Format){.complete = game != NULL};
    pk_status status = gather_vocabulary(game, format, error);
    if (status != PK_OK) return status;
    add_map(format, &(pk_schema)PK_SCHEMA("file", opening_keys));
    const pk_schema *node;
    for (uint32_t i = 0; (node = pk_schema_get(PK_SCHEMA_NODE, i)); i++) {
        KeyTable *table = add_table(&format->nodes, node->name);
        add_keys(table, node);
        add_nested_maps(format, *table);
    }
    pk_item actions = format_list(format, "actions");
    for (uint32_t i = 0; i < pk_item_count(format->assets, actions); i++)
        add_action(format, pk_item_at(format->assets, actions, i));
    return PK_OK;
}

static void free_tables(KeyTables *tables) {
    for (uint32_t i = 0; i < tables->count; i++) free(tables->at[i].keys);
    free(tables->at);
}

void format_free(Format *format) {
    free_tables(&format->maps);
    free_tables(&format->nodes);
    free_tables(&format->actions);
    pk_assets_destroy(format->assets);
    *format = (Format){0};
}
