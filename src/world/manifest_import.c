/* Reading a manifest, and registering a stand-in for each of its entries. */
#include "world/manifest.h"

#include "picket/nodes.h"
#include "picket/senses.h"
#include "picket/squads.h"
#include "picket/utility.h"
#include "world/world_private.h"

#define MANIFEST_FIELD_TYPES VALUE_TYPE_WORDS "|float|int32|uint32|uint16|uint8|int64|uint64"

/* Any entry, or a field of one. Types are counted from PK_TYPE_BOOL. */
typedef struct ManifestEntry {
    const char *name, *description, *initial, *section;
    uint32_t built_in, type, live, optional, kind, named_by_argument, winds_down, scope;
    int32_t count, stack_size, channels;
    pk_item parameters, args, state, keys;
} ManifestEntry;

#define ENTRY_NAME_KEYS                                                                                                \
    PK_KEY(ManifestEntry, name, TEXT, NULL, "What assets call it.", .flags = PK_KEY_REQUIRED),                         \
        PK_KEY(ManifestEntry, description, TEXT, NULL, "For the studio's lists.")
#define ENTRY_KEYS ENTRY_NAME_KEYS, PK_KEY(ManifestEntry, built_in, BOOL, "false", "Picket's own, listed for editors.")
#define ENTRY_STORAGE_KEYS                                                                                             \
    PK_KEY(ManifestEntry, type, WORD, "number", "What it holds.", .words = MANIFEST_FIELD_TYPES),                      \
        PK_KEY(ManifestEntry, initial, TEXT, NULL, "An expression for its default.")

static const pk_key manifest_field_keys[] = {
    ENTRY_NAME_KEYS,
    ENTRY_STORAGE_KEYS,
    PK_KEY(ManifestEntry, section, TEXT, NULL, "For a name: the section that must define it."),
    PK_KEY(ManifestEntry, count, INT, "1", "Above 1 for an array.", .min = 1, .max = PK_MAX_RECORD_SIZE),
    PK_KEY(ManifestEntry, live, BOOL, "false", "An argument that is evaluated again before each update."),
    PK_KEY(ManifestEntry, optional, BOOL, "false", "An argument that may be left out."),
};
static const pk_schema manifest_field_schema = PK_SCHEMA("field", manifest_field_keys);

static const pk_key manifest_property_keys[] = {ENTRY_KEYS, ENTRY_STORAGE_KEYS};
static const pk_key manifest_input_keys[] = {
    ENTRY_KEYS,
    PK_KEY(ManifestEntry, type, WORD, "number", "What it gives.", .words = VALUE_TYPE_WORDS),
    PK_KEY(ManifestEntry, parameters, LIST, NULL, "The type of each."),
};
static const pk_key manifest_action_keys[] = {
    ENTRY_KEYS,
    PK_KEY(ManifestEntry, kind, WORD, "action", "What kind of node it is.", .words = MANIFEST_NODE_KINDS),
    PK_KEY(ManifestEntry, args, LIST, NULL, "Its arguments, in order.", .nested = &manifest_field_schema),
    PK_KEY(ManifestEntry, state, LIST, NULL, "What it keeps for each agent.", .nested = &manifest_field_schema),
    PK_KEY(ManifestEntry, named_by_argument, BOOL, "false", "Events call it by its first argument."),
    PK_KEY(ManifestEntry, winds_down, BOOL, "false", "A command whose cancelling the tree waits for."),
    PK_KEY(ManifestEntry, stack_size, INT, "512", "Bytes for nested children.", .max = PK_MAX_STACK_SIZE),
    PK_KEY(ManifestEntry, channels, INT, "1", "Of a foreign node.", .max = PK_MAX_CHANNELS),
};
static const pk_key manifest_board_keys[] = {
    ENTRY_KEYS,
    PK_KEY(ManifestEntry, scope, WORD, "agent", "Who shares one copy.", .words = BOARD_SCOPE_WORDS),
    PK_KEY(ManifestEntry, keys, LIST, NULL, "The members of the game's struct.", .nested = &manifest_field_schema),
};
static const pk_key manifest_name_keys[] = {ENTRY_KEYS};

static const pk_schema manifest_property_schema = PK_SCHEMA("declared property", manifest_property_keys),
                       manifest_input_schema = PK_SCHEMA("declared input", manifest_input_keys),
                       manifest_action_schema = PK_SCHEMA("declared action", manifest_action_keys),
                       manifest_board_schema = PK_SCHEMA("declared board", manifest_board_keys),
                       manifest_name_schema = PK_SCHEMA("declared name", manifest_name_keys);

typedef struct ManifestLists {
    pk_item properties, inputs, actions, boards, handlers, targets, formations;
} ManifestLists;

static const pk_key manifest_keys[] = {
    PK_KEY(ManifestLists, properties, LIST, NULL, "Values that the game keeps for each agent.",
           .nested = &manifest_property_schema),
    PK_KEY(ManifestLists, inputs, LIST, NULL, "Values that it computes.", .nested = &manifest_input_schema),
    PK_KEY(ManifestLists, actions, LIST, NULL, "Its actions and other nodes.", .nested = &manifest_action_schema),
    PK_KEY(ManifestLists, boards, LIST, NULL, "Boards that are its structs.", .nested = &manifest_board_schema),
    PK_KEY(ManifestLists, handlers, LIST, NULL, "Sensors' handlers.", .nested = &manifest_name_schema),
    PK_KEY(ManifestLists, targets, LIST, NULL, "Lists for `for_each`.", .nested = &manifest_name_schema),
    PK_KEY(ManifestLists, formations, LIST, NULL, "Formation rules.", .nested = &manifest_name_schema),
};
const pk_schema pki_manifest_schema = PK_SCHEMA("manifest", manifest_keys);
const DeclarationKind pki_manifest_kinds[MANIFEST_LISTS] = {
    DECLARATION_PROPERTY, DECLARATION_INPUT,   DECLARATION_NODE,     DECLARATION_BOARD,
    DECLARATION_HANDLER,  DECLARATION_TARGETS, DECLARATION_FORMATION};

typedef struct ManifestReader {
    pk_world *world;
    pk_assets *assets;
    Arena tables;
    uint32_t declared_before; /* what the host has already registered; manifest entries with those names are skipped */
} ManifestReader;

/* Align every field to 8 bytes. Only Picket reads a stand-in's struct, so it need not match the game's layout. */
static pk_table read_manifest_table(ManifestReader *reader, const char *name, pk_item list) {
    uint32_t count = pk_item_count(reader->assets, list);
    pk_field *fields = ARENA_NEW(&reader->tables, pk_field, count);
    pk_table table = {name, fields, 0, sizeof *fields};
    for (uint32_t i = 0; fields && i < count && table.size <= PK_MAX_RECORD_SIZE; i++) {
        ManifestEntry entry = {0};
        if (!pk_item_read(reader->assets, pk_item_at(reader->assets, list, i), &manifest_field_schema, &entry, NULL, 0))
            continue;
        pk_type type = PK_TYPE_BOOL + entry.type;
        uint32_t flags = (entry.live ? PK_FIELD_LIVE : 0) | (entry.optional ? PK_FIELD_OPTIONAL : 0);
        fields[table.field_count++] = (pk_field){
            entry.name, type, table.size, entry.initial, entry.description, entry.section, (uint32_t)entry.count,
            flags};
        table.size += (pki_type_size(type) * (uint32_t)entry.count + 7) / 8 * 8;
    }
    return table;
}

static bool host_declared(const ManifestReader *reader, DeclarationKind kind, const char *name) {
    bool stored = kind == DECLARATION_PROPERTY || kind == DECLARATION_INPUT;
    for (uint32_t i = 0; i < reader->declared_before; i++) {
        const Declaration *other = reader->world->registry->all.at[i];
        if (!(other->flags & DECLARED_BUILT_IN) && pki_same_keyword(other->name, name) &&
            (other->kind == kind || (stored && pki_declaration_is_stored(other))))
            return true;
    }
    return false;
}

static void read_no_value(pk_context *context, const pk_value *args, pk_value *result) {
    (void)context;
    (void)args;
    result->type = PK_TYPE_NONE;
}

static pk_status stand_in_for_input(ManifestReader *reader, const ManifestEntry *entry) {
    static const pk_key parameter_key = {"parameter", PK_KEY_WORD, .words = VALUE_TYPE_WORDS};
    pk_type parameters[PK_MAX_PARAMETERS];
    pk_input_def def = {sizeof def, PK_THREAD_SAFE, entry->name, entry->description};
    def.type = PK_TYPE_BOOL + entry->type;
    def.parameters = parameters;
    def.parameter_count = pk_item_count(reader->assets, entry->parameters);
    for (uint32_t i = 0; i < pki_min_u32(def.parameter_count, PK_MAX_PARAMETERS); i++) {
        parameters[i] = 0;
        pk_item_read_key(reader->assets, pk_item_at(reader->assets, entry->parameters, i), &parameter_key,
                         &parameters[i]);
        parameters[i] += PK_TYPE_BOOL;
    }
    /* Only one value is stored for a name, so overloads of an input after the first always read as absent. */
    const Declaration *namesake = pki_declaration_find(reader->world, DECLARATION_INPUT, entry->name);
    if (namesake && !(namesake->flags & DECLARED_BUILT_IN)) def.read = read_no_value;
    return pk_world_register_input(reader->world, &def);
}

static pk_status stand_in_for_node(ManifestReader *reader, const ManifestEntry *entry) {
    pk_table args = read_manifest_table(reader, entry->name, entry->args);
    pk_table state = read_manifest_table(reader, entry->name, entry->state);
    uint32_t flags = (entry->named_by_argument ? PK_NAMED_BY_ARGUMENT : 0) | (entry->winds_down ? PK_WINDS_DOWN : 0);
    if (!entry->kind)
        return pk_world_register_action(reader->world,
                                        &(pk_action_def){sizeof(pk_action_def), flags, entry->name, entry->description,
                                                         .args = &args, .state = &state});
    return pk_world_register_node(reader->world,
                                  &(pk_node_def){sizeof(pk_node_def), flags, entry->kind, (uint32_t)entry->stack_size,
                                                 (uint32_t)entry->channels, 0, entry->name, entry->description,
                                                 .args = &args, .state = &state});
}

static void single_file_rule(void *user, pk_offset *out, uint32_t count) {
    (void)user;
    for (uint32_t i = 0; i < count; i++) out[i] = (pk_offset){0, -2.0f * (float)(i + 1)};
}

static pk_status register_stand_in(ManifestReader *reader, DeclarationKind kind, const ManifestEntry *entry) {
    pk_world *world = reader->world;
    const char *name = entry->name;
    switch (kind) {
    case DECLARATION_PROPERTY:
        return pk_world_register_property(world, &(pk_property_def){sizeof(pk_property_def), PK_TYPE_BOOL + entry->type,
                                                                    name, entry->description, entry->initial});
    case DECLARATION_INPUT: return stand_in_for_input(reader, entry);
    case DECLARATION_NODE: return stand_in_for_node(reader, entry);
    case DECLARATION_BOARD: {
        pk_table keys = read_manifest_table(reader, name, entry->keys);
        return pk_world_register_board(world, &(pk_board_def){sizeof(pk_board_def), entry->scope, name, &keys});
    }
    case DECLARATION_HANDLER: return pk_world_register_handler(world, name, NULL, NULL);
    case DECLARATION_TARGETS:
        return pk_world_register_targets(world, &(pk_targets_def){sizeof(pk_targets_def), 0, name, entry->description});
    default: return pk_world_register_formation(world, name, single_file_rule, NULL);
    }
}

static pk_status import_manifest_list(ManifestReader *reader, uint32_t key_index, pk_item list) {
    pk_assets *assets = reader->assets;
    DeclarationKind kind = pki_manifest_kinds[key_index];
    for (uint32_t i = 0; i < pk_item_count(assets, list); i++) {
        pk_item item = pk_item_at(assets, list, i);
        ManifestEntry entry = {0};
        if (!pk_item_read(assets, item, manifest_keys[key_index].nested, &entry, NULL, 0) || entry.built_in ||
            host_declared(reader, kind, entry.name))
            continue;
        pk_status status = register_stand_in(reader, kind, &entry);
        if (status == PK_ERROR_MEMORY || reader->tables.failed) return pki_fail_memory(reader->world);
        if (status != PK_OK) pk_assets_report(assets, item, "%s", reader->world->error.message);
        if (reader->world->registry->all.count == PK_MAX_DECLARATIONS && status != PK_OK) break;
    }
    return PK_OK;
}

pk_status pk_world_import_manifest(pk_world *world, pk_assets *assets) {
    PKI_TRY(pki_check_idle(world, __func__));
    PKI_TRY(pki_check_pointer(world, assets, "assets"));
    pk_item lists[PK_COUNT(manifest_keys)] = {0};
    pk_item_read(assets, pk_item_get(assets, pk_assets_root(assets), "manifest"), &pki_manifest_schema, lists, NULL, 0);
    ManifestReader reader = {world, assets, {world->allocator}, world->registry->all.count};
    pk_status status = PK_OK;
    for (uint32_t i = 0; i < PK_COUNT(lists) && status == PK_OK; i++)
        status = import_manifest_list(&reader, i, lists[i]);
    pki_arena_free(&reader.tables);
    return status != PK_OK ? status : pki_check_assets(world, assets);
}
