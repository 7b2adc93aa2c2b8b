/* Traverses the tree with rays, and runs the exact test on each triangle that the SIMD kernels cannot decide. */
#include "geometry/bvh_layout.h"

/* Within this share of a ray's length, a surface is at its end. It is well above the rounding of doubles. */
#define BVH_END_MARGIN 1e-9

/* The fraction of the way at which the ray's line meets a triangle, edges included; negative if it does not.
 *
 * Each corner is sheared along the ray into a plane, rounding the same for every triangle that shares it, and rounding
 * cannot then reverse the sign of an edge's cross product. So no ray passes between neighbours. */
static double bvh_meet_triangle(const BvhLeaf *leaf, uint32_t lane, const Ray *ray) {
    const double from[3] = {ray->from.x, ray->from.y, ray->from.z};
    const double way[3] = {ray->to.x - from[0], ray->to.y - from[1], ray->to.z - from[2]};
    uint32_t along = fabs(way[1]) > fabs(way[0]);
    if (fabs(way[2]) > fabs(way[along])) along = 2;
    uint32_t across = (along + 1) % 3, up = (along + 2) % 3;
    double x[3], y[3], depth[3];
    for (int i = 0; i < 3; i++) {
        depth[i] = leaf->corners[i][along][lane] - from[along];
        x[i] = (leaf->corners[i][across][lane] - from[across]) * way[along] - way[across] * depth[i];
        y[i] = (leaf->corners[i][up][lane] - from[up]) * way[along] - way[up] * depth[i];
    }
    double u = x[1] * y[2] - y[1] * x[2], v = x[2] * y[0] - y[2] * x[0], w = x[0] * y[1] - y[0] * x[1];
    double whole = (u + v + w) * way[along];
    if (((u < 0 || v < 0 || w < 0) && (u > 0 || v > 0 || w > 0)) || whole == 0) return -1;
    return (u * depth[0] + v * depth[1] + w * depth[2]) / whole;
}

typedef struct BvhHit {
    double fraction;
    uint32_t triangle;
} BvhHit;

/* Lowers `hit` to the first triangle that is hit among the candidates of one of the walk's leaves. */
static void bvh_settle_leaf(const Bvh *bvh, const bool *absent, uint32_t leaf, uint32_t verdict, const Ray *ray,
                            BvhHit *hit) {
    for (uint32_t lanes = verdict % (1 << BVH_WIDTH); lanes; lanes &= lanes - 1) {
        uint32_t lane = pki_lowest_bit(lanes), triangle = bvh->triangles[(size_t)leaf * BVH_WIDTH + lane];
        if (absent && absent[triangle / 2]) continue;
        double fraction = bvh_meet_triangle(&bvh->leaves[leaf], lane, ray);
        if (fraction <= BVH_END_MARGIN || fraction > hit->fraction) continue;
        if (fraction < hit->fraction || triangle < hit->triangle) *hit = (BvhHit){fraction, triangle};
    }
}

static PKI_NOINLINE void bvh_block_together(const Bvh *bvh, const bool *absent, const Ray *rays, uint32_t count,
                                            uint8_t *clear) {
    static const float reaches[2] = {-1, 1};
    BvhWalk walk;
    pki_bvh_start(&walk, rays, clear, count);
    while (pki_bvh_advance(bvh, &walk)) {
        for (uint32_t i = 0; i < walk.leaf_count; i++) {
            uint32_t ray = walk.leaves[i] % BVH_RAYS, verdict = walk.verdicts[i];
            uint32_t still_clear = clear[ray] & ((absent != NULL) | (verdict < 1 << BVH_WIDTH));
            if (PKI_UNLIKELY(verdict & -still_clear)) {
                BvhHit hit = {1 - BVH_END_MARGIN, PKI_NONE};
                bvh_settle_leaf(bvh, absent, walk.leaves[i] >> BVH_RAY_BITS, verdict, &rays[ray], &hit);
                still_clear = hit.triangle == PKI_NONE;
            }
            clear[ray] = (uint8_t)still_clear;
            walk.probes[ray].reach = reaches[still_clear];
        }
    }
}

void pki_bvh_block(const Bvh *bvh, const bool *absent, const Ray *rays, uint32_t count, uint8_t *clear) {
    if (!bvh->nodes) return;
    BvhGlance glance = count == 1 && !absent ? pki_bvh_glance(bvh, rays) : BVH_UNSURE;
    if (glance != BVH_UNSURE) {
        *clear &= glance == BVH_CLEAR;
        return;
    }
    for (size_t done = 0; done < count; done += BVH_RAYS)
        bvh_block_together(bvh, absent, rays + done, pki_min_u32(count - (uint32_t)done, BVH_RAYS), clear + done);
}

uint32_t pki_bvh_cast(const Bvh *bvh, const bool *absent, const Ray *ray, double *fraction) {
    if (!bvh->nodes) return PKI_NONE;
    BvhHit hit = {*fraction + BVH_END_MARGIN, PKI_NONE};
    BvhWalk walk;
    pki_bvh_start(&walk, ray, &(uint8_t){1}, 1);
    for (;;) {
        walk.probes[0].reach = (float)hit.fraction;
        if (!pki_bvh_advance(bvh, &walk)) break;
        for (uint32_t i = 0; i < walk.leaf_count; i++)
            bvh_settle_leaf(bvh, absent, walk.leaves[i] >> BVH_RAY_BITS, walk.verdicts[i], ray, &hit);
    }
    if (hit.fraction < *fraction) *fraction = hit.fraction;
    return hit.triangle;
}
