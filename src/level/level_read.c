/* Reads the `level` section of the assets. */
#include "level/shape_defs.h"

#include "base/document.h"
#include "scene/scene.h"

enum {
    LEVEL_MAX_IMPORTED_KEYS = 64
};

#define LEVEL_FAR .max = PK_MAX_COORDINATE

/* Each is a def, and the list of types that it names, which is read afterwards. */
typedef struct WrittenDoor {
    pk_door_def def;
    pk_item keys;
} WrittenDoor;

typedef struct WrittenConnection {
    pk_connection_def def;
    pk_item types;
} WrittenConnection;

static const pk_key level_door_keys[] = {
    PK_KEY(pk_door_def, name, TEXT, NULL, "What the timeline, the game and saves call it."),
    PK_KEY(pk_door_def, from, POSITION, NULL, "One end of its foot.", .flags = PK_KEY_REQUIRED),
    PK_KEY(pk_door_def, to, POSITION, NULL, "The other end of its foot.", .flags = PK_KEY_REQUIRED),
    PK_KEY(pk_door_def, open, BOOL, "false", "Whether it starts open. Closed, it blocks sight, bullets and paths."),
    PK_KEY(pk_door_def, height, FLOAT, NULL, "By default, the level's wall_height.", .min = 0.001, LEVEL_FAR),
    PK_KEY(pk_door_def, muffle, FLOAT, "5", "The distance that it adds to a sound's way while closed.", LEVEL_FAR),
    PK_KEY(pk_door_def, locked, BOOL, "false", "Whether it starts locked. Then only the types in `keys` open it."),
    PK_KEY(WrittenDoor, keys, LIST, NULL, "The types that may open it while it is locked, if they open doors at all."),
    PK_KEY(pk_door_def, open_time, FLOAT, "0.5", "Seconds that an agent takes to open it.", .max = PK_MAX_SECONDS),
    PK_KEY(pk_door_def, closes_after, FLOAT, NULL, "Seconds after opening at which it closes, once nobody is in it.",
           .max = PK_MAX_SECONDS, .flags = PK_KEY_ABOVE_MIN),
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
    PK_KEY(pk_connection_def, on, BOOL, "true", "Whether it starts switched on."),
    PK_KEY(pk_connection_def, capacity, INT, "1", "How many may be on it at once; 0 for any number.", .max = 1000000),
    PK_KEY(WrittenConnection, types, LIST, NULL, "The types that may take it. By default, all."),
};
static const pk_schema level_connection_schema = PK_SCHEMA("connection", level_connection_keys);

typedef struct WrittenShape {
    pk_area_def def;
    float size[2];
    pk_item outline;
} WrittenShape;

enum {
    LEVEL_AREA_ONLY_KEYS = 4
};

static const pk_key level_shape_keys[] = {
    PK_KEY(pk_area_def, name, TEXT, NULL, "What the timeline, the game and saves call it."),
    PK_KEY(pk_area_def, at, POSITION, NULL, "The middle of its base. A box and a cylinder need it."),
    PK_KEY(WrittenShape, size, PAIR, NULL, "Makes it a box: [width, depth].", .min = 0.001, LEVEL_FAR),
    PK_KEY(pk_area_def, radius, FLOAT, NULL, "Makes it a cylinder.", .min = 0.001, LEVEL_FAR),
    PK_KEY(WrittenShape, outline, LIST, NULL, "Makes it a prism: up to 32 positions, in order round its base."),
    PK_KEY(pk_area_def, facing, FLOAT, "0", "Degrees that it is turned about its middle.", .min = -1e6, .max = 1e6),
    PK_KEY(pk_area_def, height, FLOAT, NULL, "By default, the level's wall_height.", .min = 0.001, LEVEL_FAR),
    PK_KEY(pk_area_def, on, BOOL, "true", "Whether it starts switched on."),
    PK_KEY(pk_area_def, tag, TEXT, NULL, "What a type's `area_costs` call it. By default, its name."),
    PK_KEY(pk_area_def, cost, FLOAT, "1", "What a metre counts as in planning.", .min = 1, .max = PK_MAX_AREA_COST),
    PK_KEY(pk_area_def, speed, FLOAT, "1", "Multiplies the speed of whoever is inside.", .min = 0.01,
           .max = AREA_MOST_SPEED),
    PK_KEY(pk_area_def, opacity, FLOAT, "0", "The share of visibility that a ray loses in each metre inside.",
           .max = 1),
};
static const pk_schema level_obstacle_schema = {"obstacle", level_shape_keys,
                                                PK_COUNT(level_shape_keys) - LEVEL_AREA_ONLY_KEYS, sizeof(pk_key)};
static const pk_schema level_area_schema = PK_SCHEMA("area", level_shape_keys);

typedef struct LevelSection {
    const char *grid;
    float cell, wall_height, agent_radius, ambient_light;
    pk_item doors, lights, connections, obstacles, areas;
} LevelSection;

static const pk_key level_section_keys[] = {
    PK_KEY(LevelSection, grid, TEXT, NULL, "Rows of '.' (floor), '#' (wall) and '=' (a wall 1 high)."),
    PK_KEY(LevelSection, cell, FLOAT, "1", "The side of a cell of a grid or a tile map.", .min = 0.001, LEVEL_FAR),
    PK_KEY(LevelSection, wall_height, FLOAT, "3", "Of a grid's walls, a navmesh's borders and doors.", .min = 0.001,
           LEVEL_FAR),
    PK_KEY(LevelSection, agent_radius, FLOAT, "0.4",
           "The least that paths keep from walls; 0 keeps the geometry exact.", LEVEL_FAR),
    PK_KEY(LevelSection, ambient_light, FLOAT, "1", "The light where no lamp reaches.", .max = 1),
    PK_KEY(LevelSection, doors, LIST, NULL, "Vertical sheets that open and close.", .nested = &level_door_schema),
    PK_KEY(LevelSection, lights, LIST, NULL, "Lamps.", .nested = &level_light_schema),
    PK_KEY(LevelSection, connections, LIST, NULL, "Ways that are not walks: ladders, jumps.",
           .nested = &level_connection_schema),
    PK_KEY(LevelSection, obstacles, LIST, NULL,
           "Solid shapes that can move: they block walking, sight, bullets and light.",
           .nested = &level_obstacle_schema),
    PK_KEY(LevelSection, areas, LIST, NULL, "Shapes that are not solid: mud, water, smoke.",
           .nested = &level_area_schema),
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

/* A file that holds only a level cannot tell whether a type exists. */
static const char *const *level_read_types(pk_assets *assets, pk_item list, const char *name, Arena *arena,
                                           uint32_t *count) {
    pk_item root = pk_assets_root(assets);
    bool checked = pk_item_get(assets, root, "types") || pk_item_get(assets, root, "agents");
    const pk_key key = {.name = name, .kind = PK_KEY_NAME, .words = checked ? "types" : NULL};
    *count = pk_item_count(assets, list);
    const char **types = *count ? ARENA_NEW(arena, const char *, *count) : NULL;
    for (uint32_t i = 0; types && i < *count; i++)
        pk_item_read_key(assets, pk_item_at(assets, list, i), &key, (void *)&types[i]);
    return types;
}

static void level_read_ways(pk_assets *assets, const LevelSection *section, Arena *arena, pk_level_def *def) {
    WrittenDoor door = {0};
    WrittenConnection way = {0};
    pk_door_def_init(&door.def, sizeof door.def);
    pk_connection_def_init(&way.def, sizeof way.def);
    WrittenDoor *doors = level_read_list(assets, section->doors, &level_door_schema, &door, sizeof door, arena);
    WrittenConnection *ways =
        level_read_list(assets, section->connections, &level_connection_schema, &way, sizeof way, arena);
    if (!doors || !ways) return;
    def->doors = &doors->def;
    def->door_count = pk_item_count(assets, section->doors);
    def->door_stride = sizeof door;
    def->connections = &ways->def;
    def->connection_count = pk_item_count(assets, section->connections);
    def->connection_stride = sizeof way;
    for (uint32_t i = 0; i < def->door_count; i++)
        doors[i].def.keys = level_read_types(assets, doors[i].keys, "keys", arena, &doors[i].def.key_count);
    for (uint32_t i = 0; i < def->connection_count; i++) {
        ways[i].def.types = level_read_types(assets, ways[i].types, "types", arena, &ways[i].def.type_count);
        if (ways[i].types && !ways[i].def.type_count)
            pk_assets_report(assets, ways[i].types,
                             "name a type, leave 'types' out for all, or write 'on: false' for none");
    }
}

static void level_read_shape(pk_assets *assets, pk_item map, Arena *arena, WrittenShape *shape) {
    static const pk_key point = {.name = "outline", .kind = PK_KEY_POSITION};
    pk_item at = pk_item_get(assets, map, "at");
    if (at && shape->outline) pk_assets_report(assets, at, "an outline's positions say where it is, so leave 'at' out");
    if (!at && !pk_item_get(assets, map, "outline") && pk_item_get_kind(assets, map) == PK_ITEM_MAP)
        pk_assets_report(assets, map, "this needs 'at' with a 'size' or a 'radius', or else an 'outline'");
    shape->def.width = shape->size[0];
    shape->def.depth = shape->size[1];
    uint32_t count = shape->def.outline_count = pk_item_count(assets, shape->outline);
    Vec3 *corners = count ? ARENA_NEW(arena, Vec3, count) : NULL;
    for (uint32_t i = 0; corners && i < count; i++)
        pk_item_read_key(assets, pk_item_at(assets, shape->outline, i), &point, &corners[i]);
    shape->def.outline = corners;
}

/* Null if out of memory. */
static WrittenShape *level_read_shapes(pk_assets *assets, pk_item list, const pk_schema *schema, Arena *arena) {
    WrittenShape shape = {0};
    pk_area_def_init(&shape.def, sizeof shape.def);
    WrittenShape *shapes = level_read_list(assets, list, schema, &shape, sizeof shape, arena);
    for (uint32_t i = 0; shapes && i < pk_item_count(assets, list); i++)
        level_read_shape(assets, pk_item_at(assets, list, i), arena, &shapes[i]);
    return shapes;
}

static void level_read_features(pk_assets *assets, const LevelSection *section, Arena *arena, pk_level_def *def) {
    pk_light_def light;
    pk_light_def_init(&light, sizeof light);
    def->lights = level_read_list(assets, section->lights, &level_light_schema, &light, sizeof light, arena);
    def->light_count = pk_item_count(assets, section->lights);
    def->light_stride = def->obstacle_stride = 0;
    level_read_ways(assets, section, arena, def);

    def->obstacle_count = pk_item_count(assets, section->obstacles);
    const WrittenShape *solids = level_read_shapes(assets, section->obstacles, &level_obstacle_schema, arena);
    const WrittenShape *areas = level_read_shapes(assets, section->areas, &level_area_schema, arena);
    pk_obstacle_def *obstacles = ARENA_NEW(arena, pk_obstacle_def, def->obstacle_count + 1);
    if (!solids || !areas || !obstacles) return;
    for (uint32_t i = 0; i < def->obstacle_count; i++) obstacles[i] = pki_obstacle_def_of(&solids[i].def);
    def->obstacles = obstacles;
    def->areas = &areas->def;
    def->area_count = pk_item_count(assets, section->areas);
    def->area_stride = sizeof *areas;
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
