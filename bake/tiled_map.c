/* A Tiled map's layers and extent, and the order in which the rest is read. */
#include "tiled.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static pk_status check_kind(TiledMap *map) {
    const char *orientation = pki_tiled_text(map->json, "orientation"), *type = pki_tiled_text(map->json, "type");
    if (*type && strcasecmp(type, "map") != 0) {
        return pki_tiled_fail(map, NULL, PK_ERROR_FORMAT, "not a Tiled map: it holds a '%.40s'", type);
    }
    if (*orientation && strcasecmp(orientation, "orthogonal") != 0) {
        return pki_tiled_fail(map, map->json, PK_ERROR_FORMAT, "this map is %s%.40s, and only orthogonal maps are read",
                              strcasecmp(orientation, "staggered") == 0 ? "isometric and " : "", orientation);
    }
    map->tile_width = pki_tiled_number(map->json, "tilewidth", 0);
    map->tile_height = pki_tiled_number(map->json, "tileheight", 0);
    if (map->tile_width >= 1 && map->tile_height >= 1) return PK_OK;
    return pki_tiled_fail(map, map->json, PK_ERROR_FORMAT, "not a Tiled map: it needs a tilewidth and a tileheight");
}

static pk_status list_layers(TiledMap *map, const json_t *holder, int32_t parent) {
    const json_t *layers = json_object_get(holder, "layers");
    for (size_t i = 0; i < json_array_size(layers); i++) {
        TiledLayer layer = parent < 0 ? (TiledLayer){0} : map->layers.at[parent];
        layer.json = json_array_get(layers, i);
        layer.parent = parent;
        layer.x += pki_tiled_number(layer.json, "offsetx", 0);
        layer.y += pki_tiled_number(layer.json, "offsety", 0);
        if (!isfinite(layer.x + layer.y)) {
            return pki_tiled_fail(map, layer.json, PK_ERROR_FORMAT, "a layer's offset is not a number");
        }
        if (!LIST_PUSH(map->layers, layer)) return pki_bake_no_memory(map->error);
        pk_status status = list_layers(map, layer.json, (int32_t)map->layers.count - 1);
        if (status != PK_OK) return status;
    }
    return PK_OK;
}

/* An infinite map is as large as its chunks. */
static pk_status measure(TiledMap *map) {
    double right = -INFINITY, bottom = -INFINITY;
    for (uint32_t i = 0; i < map->layers.count; i++) {
        const json_t *chunks = json_object_get(map->layers.at[i].json, "chunks");
        for (size_t k = 0; k < json_array_size(chunks); k++) {
            const json_t *chunk = json_array_get(chunks, k);
            double x = pki_tiled_number(chunk, "x", 0), y = pki_tiled_number(chunk, "y", 0);
            map->left = fmin(map->left, floor(x));
            map->top = fmin(map->top, floor(y));
            right = fmax(right, x + pki_tiled_number(chunk, "width", 0));
            bottom = fmax(bottom, y + pki_tiled_number(chunk, "height", 0));
        }
    }
    double columns = isinf(right) ? pki_tiled_number(map->json, "width", 0) : right - map->left;
    double rows = isinf(bottom) ? pki_tiled_number(map->json, "height", 0) : bottom - map->top;
    if (!(columns >= 1 && rows >= 1)) {
        return pki_tiled_fail(map, map->json, PK_ERROR_FORMAT, "the map needs a width and a height above 0");
    }
    if (columns > PK_MAX_GRID_SIDE || rows > PK_MAX_GRID_SIDE) {
        return pki_tiled_fail(map, map->json, PK_ERROR_LIMIT, "%g by %g tiles is past the limit of %d a side", columns,
                              rows, PK_MAX_GRID_SIDE);
    }
    map->columns = (uint32_t)columns;
    map->rows = (uint32_t)rows;
    map->grid = pki_grid_text_create(map->columns, map->rows);
    return map->grid ? PK_OK : pki_bake_no_memory(map->error);
}

pk_status pki_tiled_read(const char *name, const char *text, size_t size, const TiledOptions *options, char **grid,
                         pk_error *error) {
    TiledMap map = {.name = name, .options = options, .error = error};
    pk_status status = pki_tiled_parse(name, text, size, &map.json, error);
    if (status == PK_OK) status = check_kind(&map);
    if (status == PK_OK) status = list_layers(&map, map.json, -1);
    if (status == PK_OK) status = measure(&map);
    if (status == PK_OK) status = pki_tiled_apply_templates(&map);
    if (status == PK_OK) status = pki_tiled_draw_walls(&map);
    if (status == PK_OK) status = pki_tiled_define_objects(&map);
    *grid = status == PK_OK ? map.grid : NULL;
    if (status != PK_OK) free(map.grid);
    free(map.layers.at);
    json_decref(map.json);
    return status;
}
