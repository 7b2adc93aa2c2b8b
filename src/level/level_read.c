/* Reads the `level` section of the assets. */
#include "level/level.h"

#include "base/document.h"
#include "scene/scene.h"

enum {
    LEVEL_MAX_IMPORTED_KEYS = 64
};

#define LEVEL_FAR .max = PK_MAX_COORDINATE

static const pk_key level_door_keys[] = {
    PK_KEY(pk_door_def, name, TEXT, NULL, "What the timeline, the game and saves call it."),
    PK_KEY(pk_door_def, from, POSITION, NULL, "One end of its foot.", .flags = PK_KEY_REQUIRED),
    PK_KEY(pk_door_def, to, POSITION, NULL, "The other end of its foot.", .flags = PK_KEY_REQUIRED),
    PK_KEY(pk_door_def, open, BOOL, "false", "Whether it starts open. Closed, it blocks sight, bullets and paths."),
    PK_KEY(pk_door_def, height, FLOAT, NULL, "By default, the level's wall_height.", .min = 0.001, LEVEL_FAR),
    PK_KEY(pk_door_def, muffle, FLOAT, "5", "The distance that it adds to a sound's way while closed.", LEVEL_FAR),
};
static const pk_schema level_door_schema = PK_SCHEMA("door", level_door_keys);

static const pk_key level_light_keys[] = {
    PK_KEY(pk_light_def, name, TEXT, NULL, "What the timeline, the game and saves call it."),
    PK_KEY(pk_light_def, at, POSITION, NULL, "Where it is. Walls and closed doors cast shadows from there.",
           .flags = PK_KEY_REQUIRED),
    PK_KEY(pk_light_def, radius, FLOAT, "6", "The distance at which its light has fallen to nothing.", LEVEL_FAR),
    PK_KEY(pk_light_def, intensity, FLOAT, "1", "Its light at its centre; 1 is fully lit.", LEVEL_FAR),
    PK_KEY(pk_light_def, on, BOOL, "true", "Whether it starts switched on."),
};
static const pk_schema level_light_schema = PK_SCHEMA("light", level_light_keys);

static const pk_key level_connection_keys[] = {
    PK_KEY(pk_connection_def, name, TEXT, NULL, "What the game is told when an agent takes it."),
    PK_KEY(pk_connection_def, from, POSITION, NULL, "Where it starts.", .flags = PK_KEY_REQUIRED),
    PK_KEY(pk_connection_def, to, POSITION, NULL, "Where it ends.", .flags = PK_KEY_REQUIRED),
    PK_KEY(pk_connection_def, one_way, BOOL, "false", "Whether it can only be taken from its start, like a drop."),
    PK_KEY(pk_connection_def, cost, FLOAT, "0", "The walk that it counts as; never less than its length.", LEVEL_FAR),
};
static const pk_schema level_connection_schema = PK_SCHEMA("connection", level_connection_keys);

typedef struct LevelSection {
    const char *grid;
    float cell, wall_height, agent_radius, ambient_light;
    pk_item doors, lights, connections;
} LevelSection;

static const pk_key level_section_keys[] = {
    PK_KEY(LevelSection, grid, TEXT, NULL, "Rows of '.' (floor), '#' (wall) and '=' (a wall 1 high)."),
    PK_KEY(LevelSection, cell, FLOAT, "1", "The side of a cell of a grid or a tile map.", .min = 0.001, LEVEL_FAR),
    PK_KEY(LevelSection, wall_height, FLOAT, "3", "Of a grid's walls, a navmesh's borders and doors.", .min = 0.001,
           LEVEL_FAR),
    PK_KEY(LevelSection, agent_radius, FLOAT, "0.4", "How far paths keep from walls; 0 keeps the geometry exact.",
           LEVEL_FAR),
    PK_KEY(LevelSection, ambient_light, FLOAT, "1", "The light where no lamp reaches.", .max = 1),
    PK_KEY(LevelSection, doors, LIST, NULL, "Vertical sheets that open and close.", .nested = &level_door_schema),
    PK_KEY(LevelSection, lights, LIST, NULL, "Lamps.", .nested = &level_light_schema),
    PK_KEY(LevelSection, connections, LIST, NULL, "Ways that are not walks: ladders, jumps.",
           .nested = &level_connection_schema),
};
static const pk_schema level_section_schema = PK_SCHEMA("level", level_section_keys);

const pk_schema *pk_level_get_schema(void) {
    return &level_section_schema;
}

static void level_read_section(pk_assets *assets, pk_item map, const pk_schema *imported, LevelSection *section) {
    const char *others[LEVEL_MAX_IMPORTED_KEYS] = {"file", "navmesh"};
    uint32_t other_count = imported ? pki_min_u32(imported->key_count, LEVEL_MAX_IMPORTED_KEYS) : 2;
    for (uint32_t i = 0; i < other_count; i++) {
        if (imported) {
            others[i] = ((const pk_key *)((const char *)imported->keys + (size_t)i * imported->key_stride))->name;
        } else if (pk_item_get(assets, map, others[i])) {
            pk_assets_report(assets, pk_item_get(assets, map, others[i]),
                             "the core opens no files: load this level with libpicket-bake, or from a pack");
        }
    }
    pk_item grid = pk_item_get(assets, map, "grid");
    if (pk_item_get_kind(assets, grid) == PK_ITEM_NULL)
        pk_assets_report(assets, grid, "write 'grid: |' above the rows, or YAML takes each '#' for a comment");
    pk_item_read(assets, map, &level_section_schema, section, others, other_count);
    if (section->grid && imported && pk_item_get(assets, map, "file"))
        pk_assets_report(assets, pk_item_get(assets, map, "file"), "a level has either a 'grid' or a 'file', not both");
}

/* Null if out of memory. `defaults` is a record of `size` bytes. */
static void *level_read_list(pk_assets *assets, pk_item list, const pk_schema *schema, const void *defaults,
                             size_t size, Arena *arena) {
    uint32_t count = pk_item_count(assets, list);
    char *records = pki_arena_alloc(arena, count + 1, size);
    for (uint32_t i = 0; records && i < count; i++) {
        memcpy(records + i * size, defaults, size);
        pk_item_read(assets, pk_item_at(assets, list, i), schema, records + i * size, NULL, 0);
    }
    return records;
}

static void level_read_features(pk_assets *assets, const LevelSection *section, Arena *arena, pk_level_def *def) {
    pk_door_def door;
    pk_light_def light;
    pk_connection_def connection;
    pk_door_def_init(&door, sizeof door);
    pk_light_def_init(&light, sizeof light);
    pk_connection_def_init(&connection, sizeof connection);
    def->doors = level_read_list(assets, section->doors, &level_door_schema, &door, sizeof door, arena);
    def->lights = level_read_list(assets, section->lights, &level_light_schema, &light, sizeof light, arena);
    def->connections =
        level_read_list(assets, section->connections, &level_connection_schema, &connection, sizeof connection, arena);
    def->door_count = pk_item_count(assets, section->doors);
    def->light_count = pk_item_count(assets, section->lights);
    def->connection_count = pk_item_count(assets, section->connections);
    def->door_stride = def->light_stride = def->connection_stride = 0;
}

static void level_read_settings(pk_assets *assets, pk_item map, const LevelSection *section, pk_level_def *def) {
    if (section->grid) def->grid = section->grid;
    if (pk_item_get(assets, map, "cell")) def->cell = section->cell;
    if (pk_item_get(assets, map, "wall_height")) def->wall_height = section->wall_height;
    if (pk_item_get(assets, map, "agent_radius")) def->agent_radius = section->agent_radius;
    if (pk_item_get(assets, map, "ambient_light")) def->ambient_light = section->ambient_light;
}

static pk_item level_blamed_item(const pk_assets *assets, pk_item map, const LevelOrder *order) {
    pk_item item = order->blamed_key ? pk_item_get(assets, map, order->blamed_key) : 0;
    if (item && order->blamed_index != PKI_NONE) return pk_item_at(assets, item, order->blamed_index);
    if (!item) item = pk_item_get(assets, map, "file");
    return item ? item : map;
}

static pk_status level_read_map(pk_assets *assets, pk_item map, const pk_schema *imported, pk_level_def *def,
                                Arena *scratch, pk_level **out) {
    uint32_t reports = pki_assets_report_count(assets);
    LevelSection section = {0};
    level_read_section(assets, map, imported, &section);
    level_read_settings(assets, map, &section, def);
    level_read_features(assets, &section, scratch, def);
    if (scratch->failed) return PK_ERROR_MEMORY;

    pk_error cause;
    if (pki_assets_report_count(assets) != reports) {
        /* The grid's mistakes are listed with the others. */
        if (section.grid && pki_cells_parse(&(Cells){0}, section.grid, scratch, &cause) != PK_OK && !scratch->failed)
            pk_assets_report(assets, pk_item_get(assets, map, "grid"), "%s", cause.message);
        return PK_ERROR_ASSETS;
    }
    LevelOrder order = {.features_are_internal = true};
    pk_status status = pki_level_make(def, &order, out, &cause);
    if (status == PK_OK || status == PK_ERROR_MEMORY) return status;
    pk_assets_report(assets, level_blamed_item(assets, map, &order), "%s", cause.message);
    return PK_ERROR_ASSETS;
}

pk_status pk_level_read(pk_assets *assets, const pk_level_def *base, const pk_schema *imported, pk_level **out,
                        pk_error *error) {
    if (out) *out = NULL;
    if (!assets || !out)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "the assets or the place for the level are null");
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    if (base) PKI_TRY(pki_def_read(&def, sizeof def, base, "pk_level_def", error));
    pk_item map = pk_item_get(assets, pk_assets_root(assets), "level");
    if (!map) return PK_OK;

    Arena scratch = {.allocator = pki_allocator_or_default(&def.allocator)};
    pk_status status = level_read_map(assets, map, imported, &def, &scratch, out);
    pki_arena_free(&scratch);
    if (status != PK_ERROR_ASSETS) return status == PK_OK ? PK_OK : pki_out_of_memory(error);
    pk_problem first = {.text = "the level has problems"};
    pk_assets_get_problem(assets, 0, &first, sizeof first);
    return pk_error_set(error, status, "%s", first.text);
}
