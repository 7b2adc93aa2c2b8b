/* Recast, as C: one square tile of geometry to the outline of its walkable floors. */
#ifndef PKI_BAKE_RECAST_H
#define PKI_BAKE_RECAST_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    TILE_SIDE = 256,    /* in voxels */
    TILE_LAYERS = 8000, /* Recast holds a height in 13 bits */
    GAP_REACH = 3,      /* in voxels past the agent's radius: the farthest that the side of a narrow gap can be */
    NO_HEIGHT = 0xFFFF
};

typedef enum Facing {
    FACING_STEEP,
    FACING_DOWN,
    FACING_UP
} Facing;

/* Everything is in voxels, from the tile's corner: x and z in voxel widths, y in voxel heights. */
typedef struct RecastInput {
    const float *corners; /* nine numbers a triangle */
    const uint8_t *facings;
    uint32_t triangle_count;
    int radius, height, step;       /* the agent's, rounded to whole voxels */
    float exact_radius, exact_step; /* not rounded */
    float step_depth;               /* the most that a step too steep to walk can measure in plan */
    int climb;                      /* the most that a step and a slope together rise between neighbouring voxels */
    int border;                     /* how far round the tile the geometry matters */
    int smallest_island;            /* in columns */
} RecastInput;

typedef struct RecastOutline {
    const uint16_t *vertices;  /* x, y and z of each */
    const uint16_t *triangles; /* three corners, then three neighbours, which are past the count at a border */
    const uint16_t *regions;   /* of each triangle; a region never lies over itself */
    uint32_t vertex_count, triangle_count;
} RecastOutline;

/* Columns from `low` up to, but not including, `high`. */
typedef struct TileBox {
    int low_x, low_z, high_x, high_z;
} TileBox;

typedef struct RecastTile RecastTile;

typedef enum RecastFault {
    RECAST_OK,
    RECAST_NO_MEMORY,
    RECAST_TOO_INTRICATE,
    RECAST_TOO_MANY_STOREYS
} RecastFault;

/* `outline` lasts as long as the tile. */
RecastFault pki_recast_build(const RecastInput *input, RecastTile **out, RecastOutline *outline);
void pki_recast_destroy(RecastTile *tile);
/* Within `box`, writes the height of a region's floor, and of the floor that leads on from it, or NO_HEIGHT. False if
 * out of memory. */
bool pki_recast_heights(const RecastTile *tile, uint16_t region, TileBox box, uint16_t heights[TILE_SIDE][TILE_SIDE]);

#ifdef __cplusplus
}
#endif
#endif
