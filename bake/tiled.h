/* Tiled maps. XML is first turned into the shape of Tiled's JSON, so that one reader serves both. */
#ifndef PKI_BAKE_TILED_H
#define PKI_BAKE_TILED_H

#include <jansson.h>

#include "grid_files.h"

/* A layer that is not a group, or a group, with what it takes from the groups above it. */
typedef struct TiledLayer {
    json_t *json;
    int32_t parent; /* an index among the layers, or -1 */
    double x, y;    /* its offset, in pixels */
    bool is_wall;
} TiledLayer;

typedef struct TiledMap {
    const char *name;
    const TiledOptions *options;
    pk_error *error;
    json_t *json;
    LIST(TiledLayer) layers; /* each after its group */
    double tile_width, tile_height;
    double left, top; /* the tile that is the grid's first cell */
    uint32_t columns, rows;
    char *grid;
    double tiles_read;
} TiledMap;

/* A point on the grid, in cells. */
typedef struct TiledPoint {
    double x, y;
} TiledPoint;

typedef LIST(TiledPoint) TiledShape;

/* tiled_document.c */

pk_status pki_tiled_parse(const char *name, const char *text, size_t size, json_t **out, pk_error *error);
/* Reads a tileset or a template that the map names. */
pk_status pki_tiled_load(const TiledMap *map, const char *source, json_t **out);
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
/* The `count` tile ids of a layer, or of one of its chunks, without their flip flags. */
pk_status pki_tiled_decode(const TiledMap *map, const json_t *layer, const json_t *chunk, uint32_t *ids, size_t count);
uint32_t pki_tiled_id(uint32_t id_with_flags);

/* tiled_objects.c */

/* Fills in what objects leave to their templates. */
pk_status pki_tiled_apply_templates(TiledMap *map);
/* Makes walls of the cells that an object covers. */
pk_status pki_tiled_draw_object(TiledMap *map, const TiledLayer *layer, const json_t *object);
/* Adds the named objects, other than walls, to `points` and `routes`. */
pk_status pki_tiled_define_objects(TiledMap *map);

/* tiled_walls.c */

pk_status pki_tiled_draw_walls(TiledMap *map);

#endif
