/* The objects of a Tiled map: their shapes, as walls or as named points and routes. */
#include "tiled.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    ELLIPSE_SIDES = 32,
    MAX_TEMPLATES = 4096,
    NAME_SIZE = 128
};

static pk_status apply_template(TiledMap *map, json_t *templates, json_t *object) {
    const char *source = pki_tiled_text(object, "template");
    if (!*source) return PK_OK;
    json_t *template = json_object_get(templates, source);
    if (!template) {
        if (json_object_size(templates) == MAX_TEMPLATES) {
            return pki_tiled_fail(map, object, PK_ERROR_LIMIT, "more templates than the limit of %d", MAX_TEMPLATES);
        }
        pk_status status = pki_tiled_load(map, source, &template);
        if (status != PK_OK) return status;
        if (json_object_set_new(templates, source, template) != 0) return pki_bake_no_memory(map->error);
    }
    json_t *model = json_object_get(template, "object");
    if (!model) model = json_array_get(json_object_get(template, "objects"), 0);
    /* Its tile is numbered by the template's own tileset, so only that it has one carries over. */
    if (json_object_get(model, "gid")) json_object_set_new(model, "gid", json_integer(0));
    static const char *const keys[] = {"name", "width", "height", "rotation", "gid", "ellipse", "polygon", "polyline"};
    for (uint32_t i = 0; i < PK_COUNT(keys); i++) {
        json_t *value = json_object_get(model, keys[i]);
        if (!value || json_object_get(object, keys[i])) continue;
        if (json_object_set(object, keys[i], value) != 0) return pki_bake_no_memory(map->error);
    }
    return PK_OK;
}

pk_status pki_tiled_apply_templates(TiledMap *map) {
    json_t *templates = json_object();
    pk_status status = templates ? PK_OK : pki_bake_no_memory(map->error);
    for (uint32_t i = 0; i < map->layers.count; i++) {
        const json_t *objects = json_object_get(map->layers.at[i].json, "objects");
        for (size_t k = 0; status == PK_OK && k < json_array_size(objects); k++) {
            status = apply_template(map, templates, json_array_get(objects, k));
        }
    }
    json_decref(templates);
    return status;
}

/* Null for an object that is a box, an ellipse or a point. */
static const json_t *corners_of(const json_t *object) {
    const json_t *polyline = json_object_get(object, "polyline");
    return polyline ? polyline : json_object_get(object, "polygon");
}

/* NaN if the next word is not a number. */
static double next_number(const char **text) {
    char word[40] = "";
    size_t length = strcspn(*text, ", \t\r\n");
    if (length < sizeof word) memcpy(word, *text, length);
    *text += length + strspn(*text + length, ", \t\r\n");
    double number;
    return pk_number_parse(word, &number) ? number : NAN;
}

static bool list_corners(const json_t *corners, TiledShape *shape) {
    bool done = true;
    for (size_t i = 0; done && i < json_array_size(corners); i++) {
        const json_t *corner = json_array_get(corners, i);
        done = LIST_PUSH(*shape, (TiledPoint){pki_tiled_number(corner, "x", NAN), pki_tiled_number(corner, "y", NAN)});
    }
    const char *text = json_is_string(corners) ? json_string_value(corners) : "";
    for (text += strspn(text, " \t\r\n"); done && *text;) {
        double x = next_number(&text), y = next_number(&text);
        done = LIST_PUSH(*shape, (TiledPoint){x, y});
    }
    return done;
}

static bool list_outline(const json_t *object, TiledShape *shape) {
    if (!LIST_RESERVE(*shape, ELLIPSE_SIDES)) return false;
    double width = pki_tiled_number(object, "width", 0), height = pki_tiled_number(object, "height", 0);
    double top = json_object_get(object, "gid") ? -height : 0; /* a tile stands on its position */
    bool ellipse = json_is_true(json_object_get(object, "ellipse"));
    for (int i = 0; i < (ellipse ? ELLIPSE_SIDES : 4); i++) {
        double angle = 2 * M_PI * i / ELLIPSE_SIDES;
        double x = ellipse ? (1 + cos(angle)) / 2 : i == 1 || i == 2, y = ellipse ? (1 + sin(angle)) / 2 : i >= 2;
        shape->at[shape->count++] = (TiledPoint){x * width, top + y * height};
    }
    return true;
}

static pk_status get_shape(TiledMap *map, const TiledLayer *layer, const json_t *object, TiledShape *shape) {
    const json_t *corners = corners_of(object);
    if (!(corners ? list_corners(corners, shape) : list_outline(object, shape))) return pki_bake_no_memory(map->error);
    double x = layer->x + pki_tiled_number(object, "x", 0), y = layer->y + pki_tiled_number(object, "y", 0);
    double angle = pki_tiled_number(object, "rotation", 0) * M_PI / 180, cosine = cos(angle), sine = sin(angle);
    bool valid = shape->count > 0;
    for (uint32_t i = 0; i < shape->count; i++) {
        TiledPoint p = shape->at[i];
        shape->at[i] = (TiledPoint){(x + p.x * cosine - p.y * sine) / map->tile_width - map->left,
                                    (y + p.x * sine + p.y * cosine) / map->tile_height - map->top};
        valid &= fabs(shape->at[i].x) <= PK_MAX_COORDINATE && fabs(shape->at[i].y) <= PK_MAX_COORDINATE;
    }
    if (valid) return pki_tiled_spend(map, object, shape->count);
    return pki_tiled_fail(map, object, PK_ERROR_FORMAT, "object '%.60s' has a coordinate that is not a number in range",
                          pki_tiled_text(object, "name"));
}

static bool covers(const TiledShape *shape, double x, double y) {
    bool inside = false;
    for (uint32_t i = 0; i < shape->count; i++) {
        TiledPoint a = shape->at[i], b = shape->at[(i + 1) % shape->count];
        if ((a.y > y) != (b.y > y) && x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x)) inside = !inside;
    }
    return inside;
}

static void draw_cell(TiledMap *map, double x, double y) {
    if (x >= 0 && x < map->columns && y >= 0 && y < map->rows)
        map->grid[(size_t)y * (map->columns + 1) + (size_t)x] = '#';
}

static pk_status draw_line(TiledMap *map, const json_t *object, TiledPoint from, TiledPoint to) {
    int steps = (int)(4 * hypot(to.x - from.x, to.y - from.y)) + 1;
    pk_status status = pki_tiled_spend(map, object, steps);
    for (int i = 0; status == PK_OK && i < steps; i++) {
        double share = (i + 0.5) / steps;
        draw_cell(map, from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share);
    }
    return status;
}

static pk_status fill_shape(TiledMap *map, const json_t *object, const TiledShape *shape) {
    TiledPoint low = shape->at[0], high = low;
    for (uint32_t i = 0; i < shape->count; i++) {
        low = (TiledPoint){fmin(low.x, shape->at[i].x), fmin(low.y, shape->at[i].y)};
        high = (TiledPoint){fmax(high.x, shape->at[i].x), fmax(high.y, shape->at[i].y)};
    }
    /* A shape thinner than a tile may miss every cell's centre, and must still be a wall. */
    TiledPoint middle = {(low.x + high.x) / 2, (low.y + high.y) / 2};
    if (high.x == low.x && high.y == low.y) return PK_OK;
    if (high.x - low.x < 1)
        return draw_line(map, object, (TiledPoint){middle.x, low.y}, (TiledPoint){middle.x, high.y});
    if (high.y - low.y < 1)
        return draw_line(map, object, (TiledPoint){low.x, middle.y}, (TiledPoint){high.x, middle.y});

    int left = (int)fmax(low.x, 0), right = (int)fmin(fmax(ceil(high.x), left), map->columns);
    int top = (int)fmax(low.y, 0), bottom = (int)fmin(fmax(ceil(high.y), top), map->rows);
    if (right <= left || bottom <= top) return PK_OK;
    pk_status status = pki_tiled_spend(map, object, (double)(right - left) * (bottom - top) * shape->count / 4);
    for (int y = top; status == PK_OK && y < bottom; y++) {
        for (int x = left; x < right; x++) {
            if (covers(shape, x + 0.5, y + 0.5)) draw_cell(map, x, y);
        }
    }
    return status;
}

pk_status pki_tiled_draw_object(TiledMap *map, const TiledLayer *layer, const json_t *object) {
    TiledShape shape = {0};
    pk_status status = get_shape(map, layer, object, &shape);
    bool open = json_object_get(object, "polyline") != NULL;
    if (status == PK_OK && !open) status = fill_shape(map, object, &shape);
    for (uint32_t i = 1; status == PK_OK && open && i < shape.count; i++) {
        status = draw_line(map, object, shape.at[i - 1], shape.at[i]);
    }
    free(shape.at);
    return status;
}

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

static pk_item position_item(const TiledOptions *options, TiledPoint point) {
    pk_item x = pk_item_number(options->assets, round(point.x * options->cell * 1e4) / 1e4 + 0.0);
    pk_item z = pk_item_number(options->assets, round(point.y * options->cell * 1e4) / 1e4 + 0.0);
    return placed(options, pk_item_list(options->assets, (pk_item[]){x, z}, 2));
}

static pk_item shape_item(const TiledOptions *options, const TiledShape *shape, bool route) {
    pk_item list = route ? placed(options, pk_item_list(options->assets, NULL, 0)) : 0;
    TiledPoint centre = {0};
    for (uint32_t i = 0; i < shape->count; i++) {
        if (route && !pk_item_append(options->assets, list, position_item(options, shape->at[i]))) return 0;
        centre = (TiledPoint){centre.x + shape->at[i].x / shape->count, centre.y + shape->at[i].y / shape->count};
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
    TiledShape shape = {0};
    pk_status status = get_shape(map, layer, object, &shape);
    bool route = corners_of(object) != NULL;
    pk_item item = status == PK_OK ? shape_item(map->options, &shape, route) : 0;
    free(shape.at);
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
