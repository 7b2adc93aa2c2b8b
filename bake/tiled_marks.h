/* How a Tiled map says what is a wall. There is no one convention: authors use the names of layers, and the properties
 * and classes of layers, tiles and objects. */
#ifndef PKI_BAKE_TILED_MARKS_H
#define PKI_BAKE_TILED_MARKS_H

#include "tiled.h"

enum {
    MAX_WALL_NAMES = 64
};

typedef enum WallMark {
    UNMARKED,
    MARKED_WALL,
    MARKED_FLOOR
} WallMark;

/* The names that mark a wall. */
typedef struct WallNames {
    bool usual; /* the level has no `walls` key */
    const char *given[MAX_WALL_NAMES];
    uint32_t given_count;
    uint64_t found, found_on_layers; /* a bit for each given name that has marked a wall */
    bool overruled; /* by a collision layer: tiles' marks and layers merely named for walls no longer count */
} WallNames;

pk_status pki_wall_names_read(const TiledMap *map, WallNames *names);
/* By the properties of a tile's entry or of an object, else by its class, else by its template. `holder` may be null.
 */
WallMark pki_wall_mark(WallNames *names, json_t *holder);
/* The same for a layer, whose name counts too. */
WallMark pki_wall_mark_layer(WallNames *names, json_t *layer);
/* Whether the layer's name says that it holds all of the map's collisions. */
bool pki_is_collision_layer(const json_t *layer);
/* Fails with a list of the map's layers and properties. `name` is the one that matched nothing, or null if no wall was
 * found by the usual names. */
pk_status pki_wall_names_refuse(const TiledMap *map, const char *name);

#endif
