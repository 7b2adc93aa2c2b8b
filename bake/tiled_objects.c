/* The objects of a Tiled map: those with names become points and routes. */
#include "tiled.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    NAME_SIZE = 128
};

static bool is_name_byte(char c) {
    return (c & 0x80) || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/* "Spawn Point" becomes Spawn_Point, and "2nd gate" _2nd_gate. Empty if it has no letter or digit. */
static void make_identifier(const char *text, char out[NAME_SIZE]) {
    size_t length = 0;
    bool gap = false;
    /* A character is never cut in two: only its later bytes may use the last of the room. */
    for (; *text && length < NAME_SIZE - ((*text & 0xC0) == 0x80 ? 16U : 24U); text++) {
        if (is_name_byte(*text)) {
            if (length ? gap : *text >= '0' && *text <= '9') out[length++] = '_';
            out[length++] = *text;
        }
        gap = !is_name_byte(*text);
    }
    out[length] = 0;
}

/* The second object of a name is NAME_2. `uses` counts them. */
static bool make_unique(json_t *uses, char name[NAME_SIZE]) {
    json_t *count = json_object_get(uses, name);
    size_t length = strlen(name);
    while (json_object_get(uses, name)) {
        json_integer_set(count, json_integer_value(count) + 1);
        snprintf(name + length, NAME_SIZE - length, "_%d", (int)json_integer_value(count));
    }
    return json_object_set_new(uses, name, json_integer(1)) == 0;
}

static pk_item placed(const TiledOptions *options, pk_item item) {
    uint32_t line = 0, column = 0;
    const char *file = pk_item_get_place(options->assets, options->place, &line, &column);
    return file ? pk_item_set_place(options->assets, item, file, line, column) : item;
}

static pk_item position_item(const TiledOptions *options, PlanPoint point) {
    pk_item x = pk_item_number(options->assets, round(point.x * options->cell * 1e4) / 1e4 + 0.0);
    pk_item z = pk_item_number(options->assets, round(point.y * options->cell * 1e4) / 1e4 + 0.0);
    return placed(options, pk_item_list(options->assets, (pk_item[]){x, z}, 2));
}

/* A route through the corners, or the point in their middle. */
static pk_item outline_item(const TiledOptions *options, const TiledOutline *outline, bool route) {
    pk_item list = route ? placed(options, pk_item_list(options->assets, NULL, 0)) : 0;
    PlanPoint centre = {0};
    uint32_t count = outline->corners.count;
    for (const PlanPoint *corner = outline->corners.at; corner < outline->corners.at + count; corner++) {
        if (route && !pk_item_append(options->assets, list, position_item(options, *corner))) return 0;
        centre = (PlanPoint){centre.x + corner->x / count, centre.y + corner->y / count};
    }
    return route ? list : position_item(options, centre);
}

static bool is_defined(const pk_assets *assets, const char *section, const char *name) {
    return pk_item_find(assets, pk_item_get(assets, pk_assets_root(assets), section), name) != 0;
}

static pk_status define_object(TiledMap *map, const TiledLayer *layer, const json_t *object, json_t *uses) {
    pk_assets *assets = map->options->assets;
    char name[NAME_SIZE];
    make_identifier(pki_tiled_text(object, "name"), name);
    if (!*name) return PK_OK;
    if (!make_unique(uses, name)) return pki_bake_no_memory(map->error);
    if (is_defined(assets, "points", name) || is_defined(assets, "routes", name)) return PK_OK;
    TiledOutline outline = {0};
    pk_status status = pki_tiled_outline_on_layer(map, layer, object, &outline);
    bool route = json_object_get(object, "polyline") || json_object_get(object, "polygon");
    pk_item item = status == PK_OK ? outline_item(map->options, &outline, route) : 0;
    free(outline.corners.at);
    if (status != PK_OK) return status;
    if (!item) return pki_tiled_fail(map, object, PK_ERROR_LIMIT, "the assets have no room for object '%s'", name);
    /* Should the user's section not be a map, compiling the assets says so. */
    pk_assets_define(assets, route ? "routes" : "points", name, item);
    return PK_OK;
}

pk_status pki_tiled_define_objects(TiledMap *map) {
    json_t *uses = json_object();
    pk_status status = uses ? PK_OK : pki_bake_no_memory(map->error);
    for (uint32_t i = 0; i < map->layers.count; i++) {
        const TiledLayer *layer = &map->layers.at[i];
        const json_t *objects = layer->is_wall ? NULL : json_object_get(layer->json, "objects");
        for (size_t k = 0; status == PK_OK && k < json_array_size(objects); k++) {
            status = define_object(map, layer, json_array_get(objects, k), uses);
        }
    }
    json_decref(uses);
    return status;
}
