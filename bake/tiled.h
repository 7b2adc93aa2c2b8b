/* Tiled maps. XML is first turned into the shape of Tiled's JSON, so that one reader serves both. Keys that start with
 * '@' are notes that the reader adds to that JSON. */
#ifndef PKI_BAKE_TILED_H
#define PKI_BAKE_TILED_H

#include <jansson.h>

#include "grid_files.h"

/* A tile's global id carries these in its top bits. */
#define TILED_FLIP_X 0x80000000U
#define TILED_FLIP_Y 0x40000000U
#define TILED_FLIP_DIAGONAL 0x20000000U
#define TILED_ID_MASK 0x0FFFFFFFU

/* A layer or a group, with what it takes from the groups above it. */
typedef struct TiledLayer {
    json_t *json;
    int32_t parent; /* an index among the layers, or -1 */
    double x, y;    /* its offset, in pixels */
    bool is_wall, is_drawn;
} TiledLayer;

/* What a tileset says about one of its tiles. */
typedef struct TilesetEntry {
    uint32_t id;
    json_t *json;
} TilesetEntry;

typedef struct Tileset {
    json_t *json;               /* owned; null if its file could not be read */
    LIST(TilesetEntry) entries; /* by id */
} Tileset;

/* The map's global ids from `first_id` on belong to this tileset. */
typedef struct TilesetRange {
    uint32_t first_id, tileset;
} TilesetRange;

typedef struct TiledMap {
    const char *name;
    const TiledOptions *options;
    pk_error *error;
    json_t *json;
    LIST(TiledLayer) layers; /* each after its group */
    LIST(Tileset) tilesets;
    LIST(TilesetRange) ranges;         /* by first id */
    json_t *tileset_files, *templates; /* by path: an index into `tilesets`, and a template's object */
    pk_error unread_tileset;           /* why the first that could not be read was not; else its status is PK_OK */
    double tile_width, tile_height;
    bool infinite;
    FloorPlan *plan;
    double tiles_read;
} TiledMap;

/* A tile where it is used. Either pointer is null if the map's tilesets do not say. */
typedef struct TiledTile {
    const json_t *tileset;
    json_t *entry;
    uint32_t flips;
} TiledTile;

/* An affine transform in the plane. The last column is the translation. */
typedef struct TiledFrame {
    double rows[2][3];
} TiledFrame;

typedef struct TiledOutline {
    LIST(PlanPoint) corners; /* in the plan's units; one corner is a point */
    bool open;
} TiledOutline;

/* tiled_document.c */

pk_status pki_tiled_parse(const char *name, const char *text, size_t size, json_t **out, pk_error *error);
/* XML's numbers are texts. NaN if it is there, but is not a number. */
double pki_tiled_number(const json_t *object, const char *key, double absent);
/* "" if there is none. */
const char *pki_tiled_text(const json_t *object, const char *key);
/* Fails with the map's name, and the line of `at` if that is known. */
pk_status pki_tiled_fail(const TiledMap *map, const json_t *at, pk_status status, const char *format, ...)
    PK_PRINTF(4, 5);

/* tiled_data.c */

/* Counts work towards PK_MAX_TILED_TILES. */
pk_status pki_tiled_spend(TiledMap *map, const json_t *at, double tiles);
/* The `count` global ids of a layer, or of one of its chunks. */
pk_status pki_tiled_decode(const TiledMap *map, const json_t *layer, const json_t *chunk, uint32_t *ids, size_t count);

/* tiled_tilesets.c */

/* Loads the tilesets and the templates, and fills in what objects leave to their templates. */
pk_status pki_tiled_load_tilesets(TiledMap *map);
void pki_tiled_free_tilesets(TiledMap *map);
TiledTile pki_tiled_find_tile(const TiledMap *map, uint32_t global_id);
/* False if the object is not a tile object. */
bool pki_tiled_object_tile(const TiledMap *map, const json_t *object, TiledTile *out);
/* The objects drawn on a tile in Tiled's collision editor, or null. */
json_t *pki_tiled_collision_shapes(const json_t *entry);

/* tiled_shapes.c. Each frame leads to the map's pixels. */

/* The size of a tile's image, in pixels. */
PlanPoint pki_tiled_image_size(const TiledMap *map, TiledTile tile);
/* From the pixels of a tile's image, for a tile in a cell whose top left corner is the map's first pixel. */
TiledFrame pki_tiled_cell_frame(const TiledMap *map, TiledTile tile);
/* From the pixels of a tile's image, for a tile object. */
TiledFrame pki_tiled_tile_object_frame(const TiledMap *map, const TiledLayer *layer, const json_t *object,
                                       TiledTile tile);
/* From the pixels of a layer. */
TiledFrame pki_tiled_layer_frame(const TiledLayer *layer);
/* These replace `out`. An object's position is in `frame`; `at` is what a message blames. */
pk_status pki_tiled_outline_object(TiledMap *map, const TiledFrame *frame, const json_t *object, TiledOutline *out);
pk_status pki_tiled_outline_image(TiledMap *map, const TiledFrame *frame, TiledTile tile, const json_t *at,
                                  TiledOutline *out);
/* Any object of a layer. A tile object gives the outline of its image. */
pk_status pki_tiled_outline_on_layer(TiledMap *map, const TiledLayer *layer, const json_t *object, TiledOutline *out);

/* tiled_objects.c */

/* Adds the named objects, other than those on layers of walls, to `points` and `routes`. */
pk_status pki_tiled_define_objects(TiledMap *map);

/* tiled_walls.c */

pk_status pki_tiled_draw_walls(TiledMap *map);

#endif
