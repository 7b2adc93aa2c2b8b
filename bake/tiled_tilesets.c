/* The tilesets and the templates of a Tiled map, and the tile that an id stands for. */
#include "tiled.h"

#include <string.h>

enum {
    MAX_TILESETS = 4096,
    MAX_TEMPLATES = 4096
};

static pk_status resolve(const TiledMap *map, const char *file, const char *source, char path[PK_MAX_PATH]) {
    if (pk_files_resolve(file, source, path) == PK_OK) return PK_OK;
    return pki_tiled_fail(map, NULL, PK_ERROR_LIMIT, "the path '%.80s...' is too long", source);
}

static pk_status load_file(const TiledMap *map, const char *path, json_t **out) {
    char *text;
    size_t size;
    pk_error cause;
    *out = NULL;
    pk_status status = pk_files_read_text(map->options->files, path, PK_MAX_TILED_SIZE, &text, &size, &cause);
    if (status != PK_OK) return pki_tiled_fail(map, NULL, status, "%s", cause.message);
    status = pki_tiled_parse(path, text, size, out, map->error);
    pk_files_release(text);
    return status;
}

/* Zero if there is none. Some tools write an id with its top bit set as a negative number. */
static uint32_t id_of(const json_t *object, const char *key) {
    double id = pki_tiled_number(object, key, 0);
    return id >= INT32_MIN && id <= UINT32_MAX ? (uint32_t)(int64_t)id : 0;
}

static int compare_ids(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}

static int compare_entries(const void *a, const void *b) {
    return compare_ids(((const TilesetEntry *)a)->id, ((const TilesetEntry *)b)->id);
}

static int compare_ranges(const void *a, const void *b) {
    return compare_ids(((const TilesetRange *)a)->first_id, ((const TilesetRange *)b)->first_id);
}

/* Before Tiled 1.2, JSON had maps from ids: `tileproperties` for properties, and `tiles` for the rest. This moves the
 * first into the second. */
static bool merge_old_properties(json_t *tileset) {
    const char *id;
    json_t *properties;
    json_object_foreach(json_object_get(tileset, "tileproperties"), id, properties) {
        if (json_array_size(json_object_get(tileset, "tiles"))) {
            json_t *entry = json_pack("{sssO}", "id", id, "properties", properties);
            if (json_array_append_new(json_object_get(tileset, "tiles"), entry)) return false;
            continue;
        }
        if (!json_is_object(json_object_get(tileset, "tiles")) && json_object_set_new(tileset, "tiles", json_object()))
            return false;
        json_t *tiles = json_object_get(tileset, "tiles");
        if (!json_is_object(json_object_get(tiles, id)) && json_object_set_new(tiles, id, json_object())) return false;
        if (json_object_set(json_object_get(tiles, id), "properties", properties)) return false;
    }
    return true;
}

static pk_status add_entry(TiledMap *map, Tileset *tileset, double id, json_t *json) {
    if (!(id >= 0 && id <= TILED_ID_MASK)) {
        return pki_tiled_fail(map, NULL, PK_ERROR_FORMAT, "a tileset has a tile id out of range");
    }
    return LIST_PUSH(tileset->entries, (TilesetEntry){(uint32_t)id, json}) ? PK_OK : pki_bake_no_memory(map->error);
}

static pk_status list_entries(TiledMap *map, Tileset *tileset) {
    if (!merge_old_properties(tileset->json)) return pki_bake_no_memory(map->error);
    json_t *tiles = json_object_get(tileset->json, "tiles"), *entry;
    const char *id;
    json_object_foreach(tiles, id, entry) BAKE_TRY(add_entry(map, tileset, (double)strtoll(id, NULL, 10), entry));
    for (size_t i = 0; i < json_array_size(tiles); i++) {
        entry = json_array_get(tiles, i);
        BAKE_TRY(add_entry(map, tileset, pki_tiled_number(entry, "id", 0), entry));
    }
    if (tileset->entries.count) {
        qsort(tileset->entries.at, tileset->entries.count, sizeof *tileset->entries.at, compare_entries);
    }
    return PK_OK;
}

/* `reference` is a tileset, or names one's file relative to `file`. A file is loaded once. If it cannot be, that is
 * only noted, since a map whose walls are a layer may do without it. */
static pk_status add_tileset(TiledMap *map, const char *file, json_t *reference, uint32_t *index) {
    const char *source = pki_tiled_text(reference, "source");
    char path[PK_MAX_PATH];
    BAKE_TRY(resolve(map, file, source, path));
    const json_t *known = *source ? json_object_get(map->tileset_files, path) : NULL;
    *index = known ? (uint32_t)json_integer_value(known) : map->tilesets.count;
    if (known) return PK_OK;
    if (!LIST_PUSH(map->tilesets, (Tileset){0})) return pki_bake_no_memory(map->error);
    Tileset *tileset = &map->tilesets.at[*index];
    if (!*source) {
        tileset->json = json_incref(reference);
    } else if (json_object_set_new_nocheck(map->tileset_files, path, json_integer(*index))) {
        return pki_bake_no_memory(map->error);
    } else if (load_file(map, path, &tileset->json) != PK_OK && map->unread_tileset.status == PK_OK) {
        map->unread_tileset = *map->error;
    }
    if (json_is_object(tileset->json) &&
        json_object_set_new(tileset->json, "@path", json_string_nocheck(*source ? path : file))) {
        return pki_bake_no_memory(map->error);
    }
    return list_entries(map, tileset);
}

static pk_status add_map_tilesets(TiledMap *map) {
    const json_t *references = json_object_get(map->json, "tilesets");
    if (json_array_size(references) > MAX_TILESETS) {
        return pki_tiled_fail(map, NULL, PK_ERROR_LIMIT, "more tilesets than the limit of %d", MAX_TILESETS);
    }
    for (size_t i = 0; i < json_array_size(references); i++) {
        json_t *reference = json_array_get(references, i);
        double first_id = pki_tiled_number(reference, "firstgid", 1);
        if (!(first_id >= 1 && first_id <= TILED_ID_MASK)) {
            return pki_tiled_fail(map, reference, PK_ERROR_FORMAT, "a tileset has a firstgid out of range");
        }
        TilesetRange range = {(uint32_t)first_id};
        BAKE_TRY(add_tileset(map, map->name, reference, &range.tileset));
        if (!LIST_PUSH(map->ranges, range)) return pki_bake_no_memory(map->error);
    }
    if (map->ranges.count) qsort(map->ranges.at, map->ranges.count, sizeof *map->ranges.at, compare_ranges);
    return PK_OK;
}

/* JSON has one `single` where our XML has a list. */
static json_t *first_of(const json_t *holder, const char *single, const char *list) {
    json_t *value = json_object_get(holder, single);
    return value ? value : json_array_get(json_object_get(holder, list), 0);
}

/* A template's tile is numbered by the template's own tileset, so its object notes which that is. */
static pk_status keep_template(TiledMap *map, const char *path, const json_t *template) {
    json_t *model = first_of(template, "object", "objects"), *reference = first_of(template, "tileset", "tilesets");
    if (!json_is_object(model))
        return pki_tiled_fail(map, NULL, PK_ERROR_FORMAT, "the template %.200s has no object", path);
    uint32_t tileset = UINT32_MAX;
    if (reference) BAKE_TRY(add_tileset(map, path, reference, &tileset));
    json_t *range = json_pack("[II]", (json_int_t)(reference ? id_of(reference, "firstgid") : 1), (json_int_t)tileset);
    bool failed = json_object_set_new(model, "@range", range) || json_object_set_nocheck(map->templates, path, model);
    return failed ? pki_bake_no_memory(map->error) : PK_OK;
}

static pk_status find_template(TiledMap *map, const char *file, const json_t *object, json_t **model) {
    char path[PK_MAX_PATH];
    BAKE_TRY(resolve(map, file, pki_tiled_text(object, "template"), path));
    *model = json_object_get(map->templates, path);
    if (*model) return PK_OK;
    if (json_object_size(map->templates) == MAX_TEMPLATES) {
        return pki_tiled_fail(map, object, PK_ERROR_LIMIT, "more templates than the limit of %d", MAX_TEMPLATES);
    }
    json_t *template;
    pk_status status = load_file(map, path, &template);
    if (status == PK_OK) status = keep_template(map, path, template);
    json_decref(template);
    *model = json_object_get(map->templates, path);
    return status;
}

static bool has_any(const json_t *object, const char *const *keys, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (json_object_get(object, keys[i])) return true;
    }
    return false;
}

/* Copies the keys, unless the object has one of them. False if out of memory. */
static bool inherit(json_t *object, const json_t *model, const char *const *keys, uint32_t count) {
    if (has_any(object, keys, count)) return true;
    for (uint32_t i = 0; i < count; i++) {
        json_t *value = json_object_get(model, keys[i]);
        if (value && json_object_set(object, keys[i], value)) return false;
    }
    return true;
}

/* Properties are not copied: they are looked up through "@template". */
static pk_status apply_templates(TiledMap *map, const char *file, const json_t *objects) {
    static const char *const singles[] = {"name", "width", "height", "rotation"}, *const tile[] = {"gid", "@range"};
    static const char *const shape[] = {"ellipse", "capsule", "point", "polygon", "polyline", "text"};
    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_t *object = json_array_get(objects, i), *model;
        if (!*pki_tiled_text(object, "template")) continue;
        BAKE_TRY(find_template(map, file, object, &model));
        bool done = !json_object_set(object, "@template", model) && inherit(object, model, tile, PK_COUNT(tile)) &&
                    inherit(object, model, shape, PK_COUNT(shape));
        for (uint32_t k = 0; k < PK_COUNT(singles); k++) done = done && inherit(object, model, &singles[k], 1);
        if (!done) return pki_bake_no_memory(map->error);
    }
    return PK_OK;
}

pk_status pki_tiled_load_tilesets(TiledMap *map) {
    map->tileset_files = json_object();
    map->templates = json_object();
    if (!map->tileset_files || !map->templates) return pki_bake_no_memory(map->error);
    BAKE_TRY(add_map_tilesets(map));
    for (uint32_t i = 0; i < map->layers.count; i++) {
        BAKE_TRY(apply_templates(map, map->name, json_object_get(map->layers.at[i].json, "objects")));
    }
    for (uint32_t i = 0; i < map->tilesets.count; i++) {
        const Tileset tileset = map->tilesets.at[i]; /* a copy, since a template may add to the list */
        for (uint32_t k = 0; k < tileset.entries.count; k++) {
            BAKE_TRY(apply_templates(map, pki_tiled_text(tileset.json, "@path"),
                                     pki_tiled_collision_shapes(tileset.entries.at[k].json)));
        }
    }
    return PK_OK;
}

void pki_tiled_free_tilesets(TiledMap *map) {
    for (uint32_t i = 0; i < map->tilesets.count; i++) {
        json_decref(map->tilesets.at[i].json);
        free(map->tilesets.at[i].entries.at);
    }
    free(map->tilesets.at);
    free(map->ranges.at);
    json_decref(map->tileset_files);
    json_decref(map->templates);
}

static TiledTile tile_in(const TiledMap *map, TilesetRange range, uint32_t global_id) {
    TiledTile tile = {.flips = global_id & ~TILED_ID_MASK};
    if (range.tileset >= map->tilesets.count) return tile;
    const Tileset *tileset = &map->tilesets.at[range.tileset];
    tile.tileset = tileset->json;
    if (!tileset->entries.count) return tile;
    TilesetEntry key = {(global_id & TILED_ID_MASK) - range.first_id};
    const TilesetEntry *entry = bsearch(&key, tileset->entries.at, tileset->entries.count, sizeof key, compare_entries);
    tile.entry = entry ? entry->json : NULL;
    return tile;
}

TiledTile pki_tiled_find_tile(const TiledMap *map, uint32_t global_id) {
    uint32_t low = 0, high = map->ranges.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (map->ranges.at[middle].first_id <= (global_id & TILED_ID_MASK)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return tile_in(map, low ? map->ranges.at[low - 1] : (TilesetRange){0, UINT32_MAX}, global_id);
}

bool pki_tiled_object_tile(const TiledMap *map, const json_t *object, TiledTile *out) {
    uint32_t id = id_of(object, "gid");
    const json_t *noted = json_object_get(object, "@range");
    TilesetRange range = {(uint32_t)json_integer_value(json_array_get(noted, 0)),
                          (uint32_t)json_integer_value(json_array_get(noted, 1))};
    *out = noted ? tile_in(map, range, id) : pki_tiled_find_tile(map, id);
    return (id & TILED_ID_MASK) != 0;
}

json_t *pki_tiled_collision_shapes(const json_t *entry) {
    json_t *objects = json_object_get(first_of(entry, "objectgroup", "layers"), "objects");
    return json_array_size(objects) ? objects : NULL;
}
