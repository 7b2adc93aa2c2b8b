/* Which cells of a Tiled map are walls. Tiled has no one convention: some maps give walls a layer, some mark the tiles
 * with a property, and some draw collision shapes on the tiles. */
#include "tiled.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_TILESETS = 4096,
    MAX_WALL_NAMES = 64,
    LISTING_SIZE = 150
};

/* A layer made for collisions says all. One named for walls may be mere decoration, so properties count beside it. */
static const char *const collision_layers[] = {"collision", "collisions", "collider", "colliders", "collides",
                                               "blocked",   "blocking",   "solid",    "solids",    "collidable"};
static const char *const wall_layers[] = {"wall", "walls", "obstacle", "obstacles"};
static const char *const wall_properties[] = {"collides", "collide",  "collision", "collidable", "solid",
                                              "blocked",  "blocking", "wall",      "obstacle",   "impassable"};
static const char *const floor_properties[] = {"walkable", "passable"};

typedef struct Tile {
    uint32_t id;
    const json_t *json;
} Tile;

typedef struct Walls {
    TiledMap *map;
    json_t *tilesets; /* keeps those from other files alive */
    LIST(Tile) tiles; /* those that a tileset says anything about */
    LIST(uint32_t) ids;
} Walls;

/* Keywords in any letter case, with or without the spaces and underscores, and with or without the word "layer". */
static bool same_name(const char *text, const char *name) {
    for (;; text++, name++) {
        text += strspn(text, " _-");
        name += strspn(name, " _-");
        if (!*name) return !*text || strcasecmp(text, "layer") == 0;
        if (strncasecmp(text, name, 1) != 0) return false;
    }
}

static bool is_true(const json_t *value) {
    const char *text = json_string_value(value);
    if (!text) return json_is_true(value) || json_number_value(value) != 0;
    return strcasecmp(text, "false") != 0 && strcasecmp(text, "no") != 0 && strcmp(text, "0") != 0;
}

/* Null if there is none. Before Tiled 1.2, JSON had a map of properties, not a list. */
static const json_t *find_property(const json_t *holder, const char *name) {
    json_t *properties = json_object_get(holder, "properties"), *value;
    const char *key;
    json_object_foreach(properties, key, value) {
        if (same_name(key, name)) return value;
    }
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const json_t *property = json_array_get(properties, i);
        if (same_name(pki_tiled_text(property, "name"), name)) return json_object_get(property, "value");
    }
    return NULL;
}

static bool has_property(const json_t *holder, const char *name, bool wanted) {
    const json_t *value = find_property(holder, name);
    return value && is_true(value) == wanted;
}

static pk_status add_tile(Walls *walls, const json_t *tile, double id) {
    if (!(id >= 1 && id <= UINT32_MAX)) {
        return pki_tiled_fail(walls->map, NULL, PK_ERROR_FORMAT, "a tileset has a firstgid or a tile id out of range");
    }
    return LIST_PUSH(walls->tiles, (Tile){(uint32_t)id, tile}) ? PK_OK : pki_bake_no_memory(walls->map->error);
}

static pk_status add_tileset(Walls *walls, json_t *tileset, double first_id) {
    const json_t *tiles = json_object_get(tileset, "tiles");
    pk_status status = PK_OK;
    for (size_t i = 0; status == PK_OK && i < json_array_size(tiles); i++) {
        const json_t *tile = json_array_get(tiles, i);
        status = add_tile(walls, tile, first_id + pki_tiled_number(tile, "id", 0));
    }
    const char *id;
    json_t *properties;
    json_object_foreach(json_object_get(tileset, "tileproperties"), id, properties) {
        json_t *tile = json_pack("{sO}", "properties", properties);
        if (json_array_append_new(walls->tilesets, tile) != 0) return pki_bake_no_memory(walls->map->error);
        if (status == PK_OK) status = add_tile(walls, tile, first_id + (double)strtoul(id, NULL, 10));
    }
    return status;
}

/* Only when tiles matter, so that a map with a layer of walls loads without its tilesets. */
static pk_status load_tilesets(Walls *walls) {
    if (walls->tilesets) return PK_OK;
    TiledMap *map = walls->map;
    const json_t *tilesets = json_object_get(map->json, "tilesets");
    if (json_array_size(tilesets) > MAX_TILESETS) {
        return pki_tiled_fail(map, NULL, PK_ERROR_LIMIT, "more tilesets than the limit of %d", MAX_TILESETS);
    }
    walls->tilesets = json_array();
    for (size_t i = 0; i < json_array_size(tilesets); i++) {
        json_t *entry = json_array_get(tilesets, i), *tileset = entry;
        const char *source = pki_tiled_text(entry, "source");
        pk_status status = *source ? pki_tiled_load(map, source, &tileset) : PK_OK;
        if (status != PK_OK) return status;
        if (*source && json_array_append_new(walls->tilesets, tileset) != 0) return pki_bake_no_memory(map->error);
        status = add_tileset(walls, tileset, pki_tiled_number(entry, "firstgid", 1));
        if (status != PK_OK) return status;
    }
    return walls->tilesets ? PK_OK : pki_bake_no_memory(map->error);
}

static bool choose_layers(TiledMap *map, const char *name) {
    bool found = false;
    for (uint32_t i = 0; i < map->layers.count; i++) {
        TiledLayer *layer = &map->layers.at[i];
        if (!same_name(pki_tiled_text(layer->json, "name"), name) && !has_property(layer->json, name, true)) continue;
        layer->is_wall = found = true;
    }
    return found;
}

/* By a property or by their class. Room for every tile has been reserved. */
static bool choose_tiles(Walls *walls, const char *name, bool wanted) {
    uint32_t before = walls->ids.count;
    for (uint32_t i = 0; i < walls->tiles.count; i++) {
        Tile *tile = &walls->tiles.at[i];
        bool of_class =
            same_name(pki_tiled_text(tile->json, "type"), name) || same_name(pki_tiled_text(tile->json, "class"), name);
        if (has_property(tile->json, name, wanted) || (wanted && of_class))
            walls->ids.at[walls->ids.count++] = tile->id;
    }
    return walls->ids.count > before;
}

static pk_status prepare_tiles(Walls *walls, uint32_t choices) {
    pk_status status = load_tilesets(walls);
    if (status != PK_OK || LIST_RESERVE(walls->ids, (size_t)choices * walls->tiles.count)) return status;
    return pki_bake_no_memory(walls->map->error);
}

/* Adds ", 'name'" unless it is there, and ends with "..." when full. */
static void list_name(char listing[LISTING_SIZE], const char *name) {
    char quoted[48];
    size_t length = strlen(listing), added = (size_t)snprintf(quoted, sizeof quoted, "'%.40s'", name);
    if (!*name || strstr(listing, quoted) || (length && listing[length - 1] == '.')) return;
    snprintf(listing + length, LISTING_SIZE - length, "%s%s", length ? ", " : "",
             length + added + 8 < LISTING_SIZE ? quoted : "...");
}

static pk_status refuse(const Walls *walls, const char *name) {
    const TiledMap *map = walls->map;
    char layers[LISTING_SIZE] = "", properties[LISTING_SIZE] = "", cause[128];
    for (uint32_t i = 0; i < map->layers.count; i++) list_name(layers, pki_tiled_text(map->layers.at[i].json, "name"));
    for (uint32_t i = 0; i < walls->tiles.count; i++) {
        json_t *all = json_object_get(walls->tiles.at[i].json, "properties"), *value;
        const char *key;
        json_object_foreach(all, key, value) list_name(properties, key);
        for (size_t k = 0; k < json_array_size(all); k++) {
            list_name(properties, pki_tiled_text(json_array_get(all, k), "name"));
        }
    }
    snprintf(cause, sizeof cause, "no layer is named '%.40s', and no tile has that property set", name ? name : "");
    return pki_tiled_fail(map, NULL, PK_ERROR_NOT_FOUND, "%s. Layers: %s. Tile properties: %s",
                          name ? cause : "no walls found: set `walls` to a layer or a tile property, or to [] for none",
                          *layers ? layers : "none", *properties ? properties : "none");
}

static pk_status choose_named(Walls *walls, const char *name) {
    if (*name && choose_layers(walls->map, name)) return PK_OK;
    pk_status status = prepare_tiles(walls, 1);
    return status != PK_OK || (*name && choose_tiles(walls, name, true)) ? status : refuse(walls, name);
}

static pk_status choose_usual(Walls *walls) {
    bool found = false;
    for (uint32_t i = 0; i < PK_COUNT(collision_layers); i++) found |= choose_layers(walls->map, collision_layers[i]);
    if (found) return PK_OK;
    pk_status status = prepare_tiles(walls, PK_COUNT(wall_properties) + PK_COUNT(floor_properties));
    if (status != PK_OK) return status;
    for (uint32_t i = 0; i < PK_COUNT(wall_layers); i++) found |= choose_layers(walls->map, wall_layers[i]);
    for (uint32_t i = 0; i < PK_COUNT(wall_properties); i++) found |= choose_tiles(walls, wall_properties[i], true);
    for (uint32_t i = 0; i < PK_COUNT(floor_properties); i++) found |= choose_tiles(walls, floor_properties[i], false);
    for (uint32_t i = 0; !found && i < walls->tiles.count; i++) {
        const json_t *tile = walls->tiles.at[i].json, *shapes = json_object_get(tile, "objectgroup");
        if (!shapes) shapes = json_array_get(json_object_get(tile, "layers"), 0);
        if (json_array_size(json_object_get(shapes, "objects")))
            walls->ids.at[walls->ids.count++] = walls->tiles.at[i].id;
    }
    return found || walls->ids.count ? PK_OK : refuse(walls, NULL);
}

static pk_status choose(Walls *walls) {
    const TiledOptions *options = walls->map->options;
    pk_item_kind kind = pk_item_get_kind(options->assets, options->walls);
    if (kind == PK_ITEM_TEXT) return choose_named(walls, pk_item_get_text(options->assets, options->walls));
    if (kind == PK_ITEM_NONE || kind == PK_ITEM_NULL) return choose_usual(walls);
    uint32_t count = pk_item_count(options->assets, options->walls);
    pk_status status = PK_OK;
    for (uint32_t i = 0; status == PK_OK && i < count; i++) {
        const char *name = pk_item_get_text(options->assets, pk_item_at(options->assets, options->walls, i));
        if (kind == PK_ITEM_MAP || !name || count > MAX_WALL_NAMES) {
            return pk_error_set(walls->map->error, PK_ERROR_ARGUMENT, "`walls` is a name, or a list of at most %d",
                                MAX_WALL_NAMES);
        }
        status = choose_named(walls, name);
    }
    return status;
}

static int compare_ids(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static bool is_wall_tile(const Walls *walls, uint32_t id) {
    return id && walls->ids.count && bsearch(&id, walls->ids.at, walls->ids.count, sizeof id, compare_ids);
}

/* `chunk` is the layer itself in a finite map. */
static pk_status draw_chunk(const Walls *walls, const TiledLayer *layer, const json_t *chunk) {
    TiledMap *map = walls->map;
    double width = pki_tiled_number(chunk, "width", map->columns),
           height = pki_tiled_number(chunk, "height", map->rows);
    double left = pki_tiled_number(chunk, "x", 0) + round(layer->x / map->tile_width) - map->left;
    double top = pki_tiled_number(chunk, "y", 0) + round(layer->y / map->tile_height) - map->top;
    if (!(width >= 1 && width <= PK_MAX_GRID_SIDE && height >= 1 && height <= PK_MAX_GRID_SIDE) || isnan(left + top)) {
        return pki_tiled_fail(map, chunk, PK_ERROR_FORMAT, "layer '%.60s' needs a width and a height from 1 to %d",
                              pki_tiled_text(layer->json, "name"), PK_MAX_GRID_SIDE);
    }
    uint32_t columns = (uint32_t)width, count = columns * (uint32_t)height;
    pk_status status = pki_tiled_spend(map, chunk, count);
    if (status != PK_OK) return status;
    uint32_t *ids = calloc(count, sizeof *ids);
    status = ids ? pki_tiled_decode(map, layer->json, chunk, ids, count) : pki_bake_no_memory(map->error);
    for (uint32_t i = 0; status == PK_OK && i < count; i++) {
        if (!ids[i] || (!layer->is_wall && !is_wall_tile(walls, ids[i]))) continue;
        uint32_t row = i / columns;
        double x = left + i % columns, y = top + row;
        if (x < 0 || x >= map->columns || y < 0 || y >= map->rows) continue;
        map->grid[(size_t)y * (map->columns + 1) + (size_t)x] = '#';
    }
    free(ids);
    return status;
}

static pk_status draw_layer(const Walls *walls, const TiledLayer *layer) {
    const json_t *chunks = json_object_get(layer->json, "chunks"), *objects = json_object_get(layer->json, "objects");
    const json_t *data = json_object_get(layer->json, "data");
    const char *text = json_string_value(data);
    /* An infinite map writes an empty layer as data with no chunks in it. */
    bool infinite = is_true(json_object_get(walls->map->json, "infinite"));
    bool blank = infinite && text && !text[strspn(text, " \t\r\n")];
    pk_status status = data && !chunks && !blank ? draw_chunk(walls, layer, layer->json) : PK_OK;
    for (size_t i = 0; status == PK_OK && i < json_array_size(chunks); i++) {
        status = draw_chunk(walls, layer, json_array_get(chunks, i));
    }
    for (size_t i = 0; status == PK_OK && i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        double id = pki_tiled_number(object, "gid", 0);
        if (layer->is_wall || (id > 0 && id <= UINT32_MAX && is_wall_tile(walls, pki_tiled_id((uint32_t)id)))) {
            status = pki_tiled_draw_object(walls->map, layer, object);
        }
    }
    return status;
}

pk_status pki_tiled_draw_walls(TiledMap *map) {
    Walls walls = {.map = map};
    pk_status status = choose(&walls);
    if (walls.ids.count) qsort(walls.ids.at, walls.ids.count, sizeof *walls.ids.at, compare_ids);
    for (uint32_t i = 0; status == PK_OK && i < map->layers.count; i++) {
        TiledLayer *layer = &map->layers.at[i];
        layer->is_wall |= layer->parent >= 0 && map->layers.at[layer->parent].is_wall;
        if (layer->is_wall || walls.ids.count) status = draw_layer(&walls, layer);
    }
    json_decref(walls.tilesets);
    free(walls.tiles.at);
    free(walls.ids.at);
    return status;
}
