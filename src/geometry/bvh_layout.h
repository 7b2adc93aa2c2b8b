/* What the tree's builder, its walk and its kernels share. */
#ifndef PKI_GEOMETRY_BVH_LAYOUT_H
#define PKI_GEOMETRY_BVH_LAYOUT_H

#include "geometry/sheets.h"

enum {
    BVH_WIDTH = 8,
    BVH_MAX_DEPTH = 20,
    BVH_RAY_BITS = 6,
    BVH_RAYS = 1 << BVH_RAY_BITS, /* that are walked together */
    BVH_GLANCE_NODES = 96,
    BVH_ROUND = 16 /* nodes that are opened together */
};

/* A visit is the index of a node or a leaf, above the number of a ray. A node's children are visits by ray 0. */

typedef struct BvhNode {
    float planes[6][BVH_WIDTH]; /* low x, high x, low y ...; an unused child's box is inside out */
    uint32_t children[BVH_WIDTH];
    uint32_t leaf_mask;
    uint32_t spare[7];
} BvhNode;

/* Unused places repeat the first triangle. */
typedef struct BvhLeaf {
    float corners[3][3][BVH_WIDTH]; /* by corner, then axis */
    float extent[BVH_WIDTH];        /* at least the sum of the sides of its box: it scales the rounding errors */
} BvhLeaf;

/* For each set of children, its members. */
typedef struct BvhPackings {
    uint32_t lanes[1 << BVH_WIDTH]; /* four bits each */
    uint8_t counts[1 << BVH_WIDTH];
} BvhPackings;

/* A ray, ready for the kernels. It crosses a plane p at p * scale + shift; the shifts widen every box by more than
 * rounding can narrow it. */
typedef struct BvhRay {
    float scale[4], enter_shift[4], leave_shift[4];
    uint32_t enter_plane[4]; /* as an offset in bytes among a node's planes */
    float from[4], way[4];
    float reach;  /* the fraction of the way that still matters; negative once the ray is settled */
    float length; /* summed over the axes */
    float spare[6];
} BvhRay;

/* Rays go down the tree together, as lists of visits, so that no branch depends on any one of them. The nodes are a
 * stack that is sorted by depth, and no depth holds more than one round's children. */
typedef struct BvhWalk {
    BvhRay probes[BVH_RAYS];
    uint32_t nodes[BVH_RAYS + BVH_MAX_DEPTH * BVH_ROUND * BVH_WIDTH];
    uint32_t leaves[BVH_RAYS + (BVH_ROUND + 1) * BVH_WIDTH];
    uint16_t verdicts[BVH_RAYS + (BVH_ROUND + 1) * BVH_WIDTH]; /* a bit a triangle: may be hit; above that, surely is */
    uint32_t node_count, leaf_count;
} BvhWalk;

typedef enum BvhGlance {
    BVH_CLEAR,
    BVH_UNSURE, /* it grazes something, or meets too many nodes */
    BVH_BLOCKED
} BvhGlance;

/* What floats alone can tell of one ray. */
BvhGlance pki_bvh_glance(const Bvh *bvh, const Ray *ray);
BvhKernel pki_bvh_best_kernel(void);
/* Sets the rays that are `wanted` at the root. */
void pki_bvh_start(BvhWalk *walk, const Ray *rays, const uint8_t *wanted, uint32_t count);
/* Opens nodes until there are enough leaves, and gives each of those its verdict. False once there are none. */
bool pki_bvh_advance(const Bvh *bvh, BvhWalk *walk);

/* A fan's cross products are trusted beyond this share of the lengths that they multiply. That is four times what
 * rounding can add, and far more than the margin that the exact test leaves at a ray's ends. */
#define SHEET_ROUNDING 0x1p-19f
/* The same for the one that tells which side of a sheet the fan starts on, which has fewer steps to round. */
#define SHEET_SPAN_ROUNDING 0x1p-23f

enum {
    /* Among more sheets than this, a fan's rays do better in the tree. */
    MOST_SHEETS_SCANNED = 320
};

/* A fan of rays, ready for the kernels. */
typedef struct RayFan {
    float x[MOST_FAN_RAYS + BVH_WIDTH], z[MOST_FAN_RAYS + BVH_WIDTH]; /* each ray's way, and then zeros */
    Vec2 origin;
    Vec3 low, high;
    GridWindow window; /* the sheets' cells under those bounds */
    uint32_t count;
} RayFan;

/* The sheets near a fan. A ray crosses one if its cross products with the two ends are positive, and sum to more than
 * the span, which is that of the ends with each other. So the ends are taken from the fan's origin, and each sheet is
 * scaled until rounding cannot change any of those three margins by as much as 1. */
typedef struct FanSheets {
    float ends[SHEET_TO_Z + 1][MOST_SHEETS_SCANNED + BVH_WIDTH], spans[MOST_SHEETS_SCANNED + BVH_WIDTH];
    uint32_t count;
    bool are_solid; /* no ray can pass over or under one */
} FanSheets;

/* The bits after the fan's last ray mean nothing. */
FanVerdict pki_bvh_judge_fan(const Bvh *bvh, const Sheets *sheets, const RayFan *fan);

#endif
