/* The kernel, written once for any width. bvh_kernels.c includes it for each instruction set, with:
 *   KERNEL(name)   that set's own function or type of that name
 *   KERNEL_LANES   the floats in its Lanes
 *   KERNEL_TARGET  the attribute that allows its instructions */

#define Lanes KERNEL(Lanes)
#define load KERNEL(load)
#define load_any KERNEL(load_any)
#define store KERNEL(store)
#define splat KERNEL(splat)
#define add KERNEL(add)
#define sub KERNEL(sub)
#define mul KERNEL(mul)
#define divide KERNEL(divide)
#define mul_add KERNEL(mul_add)
#define mul_sub KERNEL(mul_sub)
#define least KERNEL(least)
#define most KERNEL(most)
#define times_sign KERNEL(times_sign)
#define at_most KERNEL(at_most)

/* The children whose boxes the ray meets. */
KERNEL_TARGET PKI_INLINE uint32_t KERNEL(meet_boxes)(const BvhNode *node, const BvhRay *prepared) {
    uint32_t met = 0;
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane += KERNEL_LANES) {
        const char *planes = (const char *)&node->planes[0][lane];
#define CROSSING(axis, side, shift)                                                                                    \
    mul_add(load((const float *)(planes + (prepared->enter_plane[axis] ^ (side) * sizeof node->planes[0]))),           \
            splat(prepared->scale[axis]), splat(prepared->shift[axis]))
        Lanes enter = most(most(CROSSING(0, 0, enter_shift), CROSSING(1, 0, enter_shift)),
                           most(CROSSING(2, 0, enter_shift), splat(0)));
        Lanes leave = least(least(CROSSING(0, 1, leave_shift), CROSSING(1, 1, leave_shift)),
                            least(CROSSING(2, 1, leave_shift), splat(prepared->reach)));
#undef CROSSING
        met |= at_most(enter, leave) << lane;
    }
    return met;
}

typedef struct KERNEL(Vector) {
    Lanes x, y, z;
} KERNEL(Vector);
#define Vector KERNEL(Vector)

KERNEL_TARGET PKI_INLINE Vector KERNEL(corner)(const BvhLeaf *leaf, int corner, uint32_t lane) {
    const float(*axes)[BVH_WIDTH] = leaf->corners[corner];
    return (Vector){load(axes[0] + lane), load(axes[1] + lane), load(axes[2] + lane)};
}

KERNEL_TARGET PKI_INLINE Vector KERNEL(spread)(const float *vector) {
    return (Vector){splat(vector[0]), splat(vector[1]), splat(vector[2])};
}

KERNEL_TARGET PKI_INLINE Vector KERNEL(between)(Vector from, Vector to) {
    return (Vector){sub(to.x, from.x), sub(to.y, from.y), sub(to.z, from.z)};
}

KERNEL_TARGET PKI_INLINE Vector KERNEL(cross)(Vector a, Vector b) {
    return (Vector){mul_sub(a.y, b.z, mul(a.z, b.y)), mul_sub(a.z, b.x, mul(a.x, b.z)),
                    mul_sub(a.x, b.y, mul(a.y, b.x))};
}

KERNEL_TARGET PKI_INLINE Lanes KERNEL(dot)(Vector a, Vector b) {
    return mul_add(a.x, b.x, mul_add(a.y, b.y, mul(a.z, b.z)));
}

/* Cramer's rule for where the ray meets each triangle, with a bound on its rounding errors. */
KERNEL_TARGET PKI_INLINE uint32_t KERNEL(judge_leaf)(const BvhLeaf *leaf, const BvhRay *prepared) {
    uint32_t verdict = 0;
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane += KERNEL_LANES) {
        Vector first = KERNEL(corner)(leaf, 0, lane), way = KERNEL(spread)(prepared->way);
        Vector ahead = KERNEL(between)(first, KERNEL(corner)(leaf, 1, lane));
        Vector behind = KERNEL(between)(KERNEL(corner)(leaf, 2, lane), first);
        Vector gap = KERNEL(between)(KERNEL(spread)(prepared->from), first);
        Vector normal = KERNEL(cross)(behind, ahead), turn = KERNEL(cross)(way, gap);
        Lanes signed_whole = KERNEL(dot)(normal, way), whole = times_sign(signed_whole, signed_whole);
        Lanes u = times_sign(KERNEL(dot)(turn, behind), signed_whole);
        Lanes v = times_sign(KERNEL(dot)(turn, ahead), signed_whole);
        Lanes t = times_sign(KERNEL(dot)(normal, gap), signed_whole);
        Lanes inside = least(least(least(u, v), sub(whole, add(u, v))), least(t, sub(whole, t)));

        /* Each of those is a product of three lengths. The ray meets the leaf's box, but may be far from a triangle. */
        Lanes extent = load(leaf->extent + lane), length = splat(prepared->length);
        Lanes distance = add(add(times_sign(gap.x, gap.x), times_sign(gap.y, gap.y)), times_sign(gap.z, gap.z));
        Lanes error = mul(mul(extent, splat(0x1p-19f)), mul_add(distance, add(extent, length), mul(extent, length)));
        verdict |= (at_most(splat(0), add(inside, error)) | at_most(error, inside) << BVH_WIDTH) << lane;
    }
    return verdict;
}

KERNEL_TARGET static bool KERNEL(advance)(const Bvh *bvh, BvhWalk *walk) {
    const BvhNode *all_nodes = bvh->nodes;
    const BvhPackings *packings = bvh->packings;
    uint32_t *nodes = walk->nodes + walk->node_count, *leaves = walk->leaves;
    while (nodes > walk->nodes && leaves < walk->leaves + BVH_RAYS) {
        uint32_t round[BVH_ROUND], count = pki_min_u32((uint32_t)(nodes - walk->nodes), BVH_ROUND);
        nodes -= count;
        memcpy(round, nodes, sizeof round);
        for (uint32_t i = 0; i < count; i++) {
            const BvhNode *node = &all_nodes[round[i] >> BVH_RAY_BITS];
            uint32_t ray = round[i] % BVH_RAYS, met = KERNEL(meet_boxes)(node, &walk->probes[ray]);
            uint32_t leaf_mask = node->leaf_mask;
            nodes = KERNEL(push)(nodes, node, packings, met & ~leaf_mask, ray);
            leaves = KERNEL(push)(leaves, node, packings, met & leaf_mask, ray);
        }
    }
    uint32_t leaf_count = (uint32_t)(leaves - walk->leaves);
    for (uint32_t i = 0; i < leaf_count; i++) {
        uint32_t visit = walk->leaves[i];
        walk->verdicts[i] =
            (uint16_t)KERNEL(judge_leaf)(&bvh->leaves[visit >> BVH_RAY_BITS], &walk->probes[visit % BVH_RAYS]);
    }
    walk->node_count = (uint32_t)(nodes - walk->nodes);
    walk->leaf_count = leaf_count;
    return leaf_count > 0;
}

/* One ray has no others to wait beside, so it opens its nodes in the order found, which overlaps them best. */
KERNEL_TARGET static BvhGlance KERNEL(glance)(const Bvh *bvh, const Ray *ray) {
    BvhRay prepared;
    bvh_prepare(&prepared, ray);
    uint32_t nodes[BVH_GLANCE_NODES + BVH_WIDTH], leaves[BVH_GLANCE_NODES * BVH_WIDTH];
    uint32_t *node_end = nodes, *leaf_end = leaves, verdicts = 0;
    *node_end++ = 0;
    for (const uint32_t *visit = nodes; visit < node_end; visit++) {
        if (node_end > nodes + BVH_GLANCE_NODES) return BVH_UNSURE;
        const BvhNode *node = &bvh->nodes[*visit >> BVH_RAY_BITS];
        uint32_t met = KERNEL(meet_boxes)(node, &prepared);
        node_end = KERNEL(push)(node_end, node, bvh->packings, met & ~node->leaf_mask, 0);
        leaf_end = KERNEL(push)(leaf_end, node, bvh->packings, met & node->leaf_mask, 0);
    }
    for (const uint32_t *visit = leaves; (visit < leaf_end) & (verdicts < 1 << BVH_WIDTH); visit++)
        verdicts |= KERNEL(judge_leaf)(&bvh->leaves[*visit >> BVH_RAY_BITS], &prepared);
    return (BvhGlance)((verdicts != 0) + (verdicts >= 1 << BVH_WIDTH));
}

#include "geometry/sheets_kernel.inc"

#undef Vector
#undef Lanes
#undef load
#undef load_any
#undef store
#undef splat
#undef add
#undef sub
#undef mul
#undef divide
#undef mul_add
#undef mul_sub
#undef least
#undef most
#undef times_sign
#undef at_most
#undef KERNEL
#undef KERNEL_LANES
#undef KERNEL_TARGET
