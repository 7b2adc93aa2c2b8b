/* Answers from a tile's own triangles the two questions that voxels are too coarse for: how high a step is, and whether
 * the agent fits through a gap. Units are those of RecastInput. A voxel is named by its corner. */
#ifndef PKI_BAKE_EXACT_TILE_H
#define PKI_BAKE_EXACT_TILE_H

#include "recast.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ExactTile ExactTile;

/* The top of the solid in a column of voxels. */
typedef struct VoxelFloor {
    int x, y, z;
} VoxelFloor;

/* exact_tile.c */

/* Null if out of memory. */
ExactTile *pki_exact_create(const RecastInput *input);
/* Returns false if memory ran out at any time, in which case the answers were not sound. */
bool pki_exact_destroy(ExactTile *tile);

/* exact_steps.c */

/* Calls `visit` with the ends of each edge at which a floor ends, because no other floor shares that edge. */
void pki_exact_list_rims(ExactTile *tile, void (*visit)(void *user, const float *from, const float *to), void *user);

enum {
    STEP_IN_FIRST = 1,
    STEP_IN_SECOND = 2
};

/* Follows the ground between the middles of two neighbouring voxels, of which `second` has the greater x or z. Returns
 * those that hold a step too high to climb, or 0. */
unsigned pki_exact_find_step(ExactTile *tile, VoxelFloor first, VoxelFloor second);

/* exact_gaps.c */

/* Notes that the agent cannot go on from `floor` into the next voxel in the direction (dx, dz). */
void pki_exact_add_barrier(ExactTile *tile, VoxelFloor floor, int dx, int dz);
/* Once every barrier has been added: whether the voxel is on the middle line of a gap that the agent fits through. */
bool pki_exact_is_in_gap(ExactTile *tile, VoxelFloor floor);

#ifdef __cplusplus
}
#endif
#endif
