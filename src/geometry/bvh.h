/* A bounding volume hierarchy with eight children a node, for testing segments against triangles.
 *
 * Boxes and a rough triangle test run in floats with SIMD, and may report false hits but never false misses. A
 * watertight test in doubles decides, so every instruction set gives the same answers. */
#ifndef PKI_GEOMETRY_BVH_H
#define PKI_GEOMETRY_BVH_H

#include "base/maths.h"
#include "base/memory.h"
#include "picket/level.h"

typedef pk_ray Ray;

typedef struct Triangle {
    Vec3 corners[3];
} Triangle;

typedef enum BvhKernel {
    BVH_PORTABLE,
    BVH_FOUR_LANES, /* SSE2 or NEON */
    BVH_AVX2
} BvhKernel;

/* All zero is empty. */
typedef struct Bvh {
    void *block;
    size_t bytes;
    struct BvhNode *nodes; /* the first is the root */
    struct BvhLeaf *leaves;
    uint32_t *triangles; /* for each place in each leaf, the index that the triangle had when it was given */
    struct BvhPackings *packings;
    BvhKernel kernel; /* the best that this processor has; any lower one will do */
} Bvh;

/* False if out of memory. */
bool pki_bvh_build(Bvh *bvh, const pk_allocator *allocator, const Triangle *triangles, uint32_t count);
void pki_bvh_free(Bvh *bvh, const pk_allocator *allocator);

/* In both calls, `absent` is null or tells for each pair of triangles whether to pass through it. */

/* Zeroes `clear[i]` if something lies strictly between the ends of ray i. */
void pki_bvh_block(const Bvh *bvh, const bool *absent, const Ray *rays, uint32_t count, uint8_t *clear);
/* The first triangle after the ray's start and no further than `*fraction`, which it lowers; or PKI_NONE. */
uint32_t pki_bvh_cast(const Bvh *bvh, const bool *absent, const Ray *ray, double *fraction);

#endif
