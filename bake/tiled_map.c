/* A Tiled map's layers and extent, and the order in which the rest is read. */
#include "tiled.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* In tiles. It is empty while `left` is above `right`. */
typedef struct Extent {
    double left, top, right, bottom;
} Extent;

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
    const json_t *infinite = json_object_get(map->json, "infinite");
    map->infinite = json_is_true(infinite) || pki_tiled_number(map->json, "infinite", 0) == 1 ||
                    strcasecmp(pki_tiled_text(map->json, "infinite"), "true") == 0;
    if (fmin(map->tile_width, map->tile_height) >= 1 && map->tile_width + map->tile_height <= PK_MAX_COORDINATE)
        return PK_OK;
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

static void enclose(Extent *extent, double left, double top, double right, double bottom) {
    *extent = (Extent){fmin(extent->left, floor(left)), fmin(extent->top, floor(top)), fmax(extent->right, ceil(right)),
                       fmax(extent->bottom, ceil(bottom))};
}

static void enclose_chunks(const TiledMap *map, const TiledLayer *layer, Extent *extent) {
    const json_t *chunks = json_object_get(layer->json, "chunks");
    for (size_t i = 0; i < json_array_size(chunks); i++) {
        const json_t *chunk = json_array_get(chunks, i);
        double x = pki_tiled_number(chunk, "x", 0) + layer->x / map->tile_width;
        double y = pki_tiled_number(chunk, "y", 0) + layer->y / map->tile_height;
        enclose(extent, x, y, x + pki_tiled_number(chunk, "width", 0), y + pki_tiled_number(chunk, "height", 0));
    }
}

/* An object beyond the tiles gets a margin, so that an agent can stand at it or walk round it. */
static pk_status enclose_objects(TiledMap *map, const TiledLayer *layer, const Extent *tiles, Extent *extent) {
    const double margin = 2;
    const json_t *objects = json_object_get(layer->json, "objects");
    TiledOutline outline = {0};
    pk_status status = PK_OK;
    for (size_t i = 0; status == PK_OK && i < json_array_size(objects); i++) {
        status = pki_tiled_outline_on_layer(map, layer, json_array_get(objects, i), &outline);
        for (uint32_t k = 0; status == PK_OK && k < outline.corners.count; k++) {
            double x = outline.corners.at[k].x, y = outline.corners.at[k].y * map->tile_width / map->tile_height;
            enclose(extent, x < tiles->left - 1e-6 ? x - margin : tiles->left,
                    y < tiles->top - 1e-6 ? y - margin : tiles->top,
                    x > tiles->right + 1e-6 ? x + margin : tiles->right,
                    y > tiles->bottom + 1e-6 ? y + margin : tiles->bottom);
        }
    }
    free(outline.corners.at);
    return status;
}

/* An infinite map reaches as far as its chunks and objects do, and to the origin if the limit allows. */
static pk_status measure(TiledMap *map, Extent *extent) {
    Extent tiles = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (uint32_t i = 0; i < map->layers.count; i++) enclose_chunks(map, &map->layers.at[i], &tiles);
    if (tiles.left > tiles.right) {
        tiles = (Extent){0, 0, floor(pki_tiled_number(map->json, "width", 0)),
                         floor(pki_tiled_number(map->json, "height", 0))};
    } else if (fmax(tiles.right, tiles.bottom) <= PK_MAX_GRID_SIDE) {
        enclose(&tiles, 0, 0, tiles.right, tiles.bottom);
    }
    *extent = tiles;
    for (uint32_t i = 0; map->infinite && i < map->layers.count; i++)
        BAKE_TRY(enclose_objects(map, &map->layers.at[i], &tiles, extent));
    return PK_OK;
}

static pk_status create_plan(TiledMap *map) {
    Extent extent;
    BAKE_TRY(measure(map, &extent));
    double columns = extent.right - extent.left, rows = extent.bottom - extent.top;
    if (!(columns >= 1 && rows >= 1)) {
        return pki_tiled_fail(map, map->json, PK_ERROR_FORMAT, "the map needs a width and a height above 0");
    }
    if (columns > PK_MAX_GRID_SIDE || rows > PK_MAX_GRID_SIDE) {
        return pki_tiled_fail(map, map->json, PK_ERROR_LIMIT, "%g by %g tiles is past the limit of %d a side", columns,
                              rows, PK_MAX_GRID_SIDE);
    }
    if (fmax(fabs(extent.left), fabs(extent.top)) > PK_MAX_COORDINATE) {
        return pki_tiled_fail(map, map->json, PK_ERROR_LIMIT, "the map lies past the limit of %d tiles from the origin",
                              PK_MAX_COORDINATE);
    }
    bool created = pki_plan_create(map->plan, extent.left, extent.top, (uint32_t)columns, (uint32_t)rows,
                                   map->tile_height / map->tile_width);
    return created ? PK_OK : pki_bake_no_memory(map->error);
}

pk_status pki_tiled_read(const char *name, const char *text, size_t size, const TiledOptions *options, FloorPlan *plan,
                         pk_error *error) {
    TiledMap map = {.name = name, .options = options, .error = error, .plan = plan};
    pk_status status = pki_tiled_parse(name, text, size, &map.json, error);
    if (status == PK_OK) status = check_kind(&map);
    if (status == PK_OK) status = list_layers(&map, map.json, -1);
    if (status == PK_OK) status = pki_tiled_load_tilesets(&map);
    if (status == PK_OK) status = create_plan(&map);
    if (status == PK_OK) status = pki_tiled_draw_walls(&map);
    if (status == PK_OK) status = pki_tiled_define_objects(&map);
    pki_tiled_free_tilesets(&map);
    free(map.layers.at);
    json_decref(map.json);
    return status;
}
