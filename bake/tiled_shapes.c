/* Where Tiled draws an object or a tile, as an outline on the floor plan. */
#include "tiled.h"

#include <math.h>
#include <string.h>

enum {
    QUARTER_SIDES = 8 /* of a quarter of an ellipse */
};

static PlanPoint apply(const TiledFrame *frame, PlanPoint p) {
    const double *x = frame->rows[0], *y = frame->rows[1];
    return (PlanPoint){x[0] * p.x + x[1] * p.y + x[2], y[0] * p.x + y[1] * p.y + y[2]};
}

/* The frame that applies `inner` and then `outer`. */
static TiledFrame combine(const TiledFrame *outer, TiledFrame inner) {
    TiledFrame result = {{{0, 0, outer->rows[0][2]}, {0, 0, outer->rows[1][2]}}};
    for (int i = 0; i < 6; i++) {
        const double *row = outer->rows[i / 3];
        result.rows[i / 3][i % 3] += row[0] * inner.rows[0][i % 3] + row[1] * inner.rows[1][i % 3];
    }
    return result;
}

/* An object turns clockwise about its position. */
static TiledFrame object_frame(const TiledFrame *outer, const json_t *object) {
    double angle = pki_tiled_number(object, "rotation", 0) * M_PI / 180;
    return combine(outer, (TiledFrame){{{cos(angle), -sin(angle), pki_tiled_number(object, "x", 0)},
                                        {sin(angle), cos(angle), pki_tiled_number(object, "y", 0)}}});
}

TiledFrame pki_tiled_layer_frame(const TiledLayer *layer) {
    return (TiledFrame){{{1, 0, layer->x}, {0, 1, layer->y}}};
}

/* A tile may use a part of its own image, the whole of it, or a cell of its tileset's image. */
static double image_side(TiledTile tile, const char *part_key, const char *image_key, const char *tileset_key,
                         double absent) {
    double side = pki_tiled_number(tile.entry, part_key, 0);
    if (side == 0) side = pki_tiled_number(tile.entry, image_key, 0);
    if (side == 0) side = pki_tiled_number(tile.tileset, tileset_key, 0);
    return side == 0 ? absent : side;
}

PlanPoint pki_tiled_image_size(const TiledMap *map, TiledTile tile) {
    return (PlanPoint){image_side(tile, "width", "imagewidth", "tilewidth", map->tile_width),
                       image_side(tile, "height", "imageheight", "tileheight", map->tile_height)};
}

/* For an image that is drawn into a box of `size` with its top left at `corner`. Tiled scales the image about the
 * middle of the box, flips it there, and then moves it by the tileset's offset. */
static TiledFrame image_frame(const TiledMap *map, TiledTile tile, PlanPoint corner, PlanPoint size) {
    PlanPoint image = pki_tiled_image_size(map, tile), scale = {size.x / image.x, size.y / image.y};
    if (strcmp(pki_tiled_text(tile.tileset, "fillmode"), "preserve-aspect-fit") == 0) {
        scale.x = scale.y = fmin(scale.x, scale.y);
    }
    const json_t *offset = json_object_get(tile.tileset, "tileoffset");
    PlanPoint middle = {corner.x + size.x / 2 + pki_tiled_number(offset, "x", 0) * scale.x,
                        corner.y + size.y / 2 + pki_tiled_number(offset, "y", 0) * scale.y};
    double x_sign = tile.flips & TILED_FLIP_X ? -1 : 1, y_sign = tile.flips & TILED_FLIP_Y ? -1 : 1;
    TiledFrame flipped = {{{x_sign, 0, middle.x}, {0, y_sign, middle.y}}};
    if (tile.flips & TILED_FLIP_DIAGONAL) {
        /* Width and height change places, and the bottom left corner stays where it was. */
        double shift = (size.y - size.x) / 2;
        flipped = (TiledFrame){{{0, x_sign, middle.x + shift}, {y_sign, 0, middle.y + shift}}};
    }
    return combine(&flipped,
                   (TiledFrame){{{scale.x, 0, -scale.x * image.x / 2}, {0, scale.y, -scale.y * image.y / 2}}});
}

/* A tile stands on the bottom left corner of its cell. */
TiledFrame pki_tiled_cell_frame(const TiledMap *map, TiledTile tile) {
    bool fits_cell = strcmp(pki_tiled_text(tile.tileset, "tilerendersize"), "grid") == 0;
    PlanPoint size = fits_cell ? (PlanPoint){map->tile_width, map->tile_height} : pki_tiled_image_size(map, tile);
    return image_frame(map, tile, (PlanPoint){0, map->tile_height - size.y}, size);
}

/* The point of a tile object's box that is at its position, as shares of its width and height. */
static PlanPoint anchor_of(const json_t *tileset) {
    static const char *const names[] = {"topleft", "top",        "topright", "left",       "center",
                                        "right",   "bottomleft", "bottom",   "bottomright"};
    for (uint32_t i = 0; i < PK_COUNT(names); i++) {
        uint32_t column = i % 3, row = i / 3;
        if (strcmp(pki_tiled_text(tileset, "objectalignment"), names[i]) == 0)
            return (PlanPoint){column / 2.0, row / 2.0};
    }
    return (PlanPoint){0, 1};
}

TiledFrame pki_tiled_tile_object_frame(const TiledMap *map, const TiledLayer *layer, const json_t *object,
                                       TiledTile tile) {
    PlanPoint size = {pki_tiled_number(object, "width", 0), pki_tiled_number(object, "height", 0)};
    PlanPoint image = pki_tiled_image_size(map, tile), anchor = anchor_of(tile.tileset);
    /* Old maps give tile objects no size. */
    if (size.x == 0) size.x = image.x;
    if (size.y == 0) size.y = image.y;
    TiledFrame outer = pki_tiled_layer_frame(layer), frame = object_frame(&outer, object);
    return combine(&frame, image_frame(map, tile, (PlanPoint){-anchor.x * size.x, -anchor.y * size.y}, size));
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

/* JSON has a list of points, and XML a text. */
static bool list_corners(const json_t *corners, TiledOutline *out) {
    bool done = true;
    for (size_t i = 0; done && i < json_array_size(corners); i++) {
        const json_t *corner = json_array_get(corners, i);
        done = LIST_PUSH(out->corners,
                         (PlanPoint){pki_tiled_number(corner, "x", NAN), pki_tiled_number(corner, "y", NAN)});
    }
    const char *text = json_is_string(corners) ? json_string_value(corners) : "";
    for (text += strspn(text, " \t\r\n"); done && *text;) {
        double x = next_number(&text), y = next_number(&text);
        done = LIST_PUSH(out->corners, (PlanPoint){x, y});
    }
    return done;
}

/* A box whose corners are quarters of an ellipse with these radii. That makes rectangles, capsules and ellipses. */
static bool list_box(PlanPoint size, PlanPoint radii, TiledOutline *out) {
    int sides = radii.x == 0 || radii.y == 0 ? 0 : QUARTER_SIDES;
    if (!LIST_RESERVE(out->corners, 4 * (size_t)(sides + 1))) return false;
    if (!sides) radii = (PlanPoint){0, 0};
    for (int quarter = 0; quarter < 4; quarter++) {
        PlanPoint centre = {quarter == 0 || quarter == 3 ? size.x - radii.x : radii.x,
                            quarter < 2 ? size.y - radii.y : radii.y};
        for (int i = 0; i <= sides; i++) {
            double angle = M_PI / 2 * (quarter + (double)i / QUARTER_SIDES);
            out->corners.at[out->corners.count++] =
                (PlanPoint){centre.x + radii.x * cos(angle), centre.y + radii.y * sin(angle)};
        }
    }
    return true;
}

static bool list_outline(const json_t *object, TiledOutline *out) {
    const json_t *polyline = json_object_get(object, "polyline"), *polygon = json_object_get(object, "polygon");
    out->open = polyline != NULL;
    if (polyline || polygon) return list_corners(polyline ? polyline : polygon, out);
    PlanPoint size = {pki_tiled_number(object, "width", 0), pki_tiled_number(object, "height", 0)}, radii = {0, 0};
    if (json_is_true(json_object_get(object, "point")) || (size.x == 0 && size.y == 0)) {
        return LIST_PUSH(out->corners, (PlanPoint){0, 0});
    }
    double shorter = fmin(fabs(size.x), fabs(size.y));
    if (json_is_true(json_object_get(object, "ellipse"))) radii = (PlanPoint){size.x / 2, size.y / 2};
    if (json_is_true(json_object_get(object, "capsule"))) {
        radii = (PlanPoint){copysign(shorter / 2, size.x), copysign(shorter / 2, size.y)};
    }
    return list_box(size, radii, out);
}

/* Both axes are divided by a tile's width, so that the map keeps its proportions. */
static pk_status move_onto_plan(TiledMap *map, const TiledFrame *frame, const json_t *at, TiledOutline *out) {
    bool valid = out->corners.count > 0;
    for (uint32_t i = 0; i < out->corners.count; i++) {
        PlanPoint pixel = apply(frame, out->corners.at[i]),
                  point = {pixel.x / map->tile_width, pixel.y / map->tile_width};
        valid &= fabs(point.x) <= PK_MAX_COORDINATE && fabs(point.y) <= PK_MAX_COORDINATE;
        out->corners.at[i] = point;
    }
    /* A corner is several times as much work as a tile. */
    if (valid) return pki_tiled_spend(map, at, 4.0 * out->corners.count);
    return pki_tiled_fail(
        map, at, PK_ERROR_FORMAT,
        "the object or layer '%.60s' (id %g) has a coordinate or a size that is not a number in range",
        pki_tiled_text(at, "name"), pki_tiled_number(at, "id", 0));
}

pk_status pki_tiled_outline_object(TiledMap *map, const TiledFrame *frame, const json_t *object, TiledOutline *out) {
    out->corners.count = 0;
    if (!list_outline(object, out)) return pki_bake_no_memory(map->error);
    TiledFrame own = object_frame(frame, object);
    return move_onto_plan(map, &own, object, out);
}

pk_status pki_tiled_outline_image(TiledMap *map, const TiledFrame *frame, TiledTile tile, const json_t *at,
                                  TiledOutline *out) {
    out->corners.count = 0;
    out->open = false;
    if (!list_box(pki_tiled_image_size(map, tile), (PlanPoint){0, 0}, out)) return pki_bake_no_memory(map->error);
    return move_onto_plan(map, frame, at, out);
}

pk_status pki_tiled_outline_on_layer(TiledMap *map, const TiledLayer *layer, const json_t *object, TiledOutline *out) {
    TiledTile tile;
    bool is_tile = pki_tiled_object_tile(map, object, &tile);
    TiledFrame frame = is_tile ? pki_tiled_tile_object_frame(map, layer, object, tile) : pki_tiled_layer_frame(layer);
    return is_tile ? pki_tiled_outline_image(map, &frame, tile, object, out)
                   : pki_tiled_outline_object(map, &frame, object, out);
}
