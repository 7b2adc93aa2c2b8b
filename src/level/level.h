/* What a pk_level holds. Everything is in internal space, and never changes once it is made. */
#ifndef PKI_LEVEL_LEVEL_H
#define PKI_LEVEL_LEVEL_H

#include "base/names.h"
#include "level/bvh.h"
#include "scene/grid.h"

enum {
    CELL_FLOOR,
    CELL_LOW_WALL,
    CELL_WALL
};

#define LOW_WALL_HEIGHT 1.0f

/* Cell (column, row) covers x from column * size and z from row * size. No columns: no grid. */
typedef struct Cells {
    const uint8_t *kinds; /* row after row */
    uint32_t columns, rows;
    float size, wall_height;
} Cells;

/* Convex polygons as they were given: indices are in range and vertices in bounds, but nothing else is promised. */
typedef struct PolygonSoup {
    const Vec3 *vertices;
    const uint32_t *indices;
    const uint32_t *sizes; /* one for each polygon, at least 3 */
    uint32_t vertex_count, index_count, polygon_count;
} PolygonSoup;

/* The names of one kind of thing. The unnamed are known to saves as "#1", "#2" ... */
typedef struct LevelNames {
    Names names;
    uint32_t *index_by_name;
    const char **saved_as; /* by index */
} LevelNames;

struct pk_level {
    Arena arena;
    Axes axes;
    float ambient_light, agent_radius;
    Vec3 low, high;

    /* What it was made from, which is what a pack holds. Names are never null, and heights are never NaN. */
    Cells cells;       /* `size` and `wall_height` are set even with no grid */
    PolygonSoup solid; /* the triangles that block sight */
    PolygonSoup walkable;
    pk_door_def *doors;
    pk_light_def *lights;
    pk_connection_def *connections;
    uint32_t door_count, light_count, connection_count;

    struct Navmesh *navmesh; /* null with neither a grid nor polygons */
    bool cells_block_sight;
    Bvh walls;       /* `solid`, or else the navmesh's borders */
    Bvh door_sheets; /* two triangles a door */
    Grid light_grid;
    float light_reach; /* the largest radius */
    LevelNames door_names, light_names;
};

/* The floor under or over a point: the nearest, or the lowest if `point.y` is NaN. Where there is none the result is
 * false, and `*height` is 0. The level may be null. */
bool pki_level_floor(const pk_level *level, Vec3 point, float *height);

#endif
