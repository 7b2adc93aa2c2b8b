/* Builds the tree from the top down, by the binned surface area heuristic. */
#include "geometry/bvh_layout.h"

enum {
    BVH_BINS = 32,
    /* Below this depth spans are halved by count, which reaches the leaves within BVH_MAX_DEPTH. */
    BVH_FREE_DEPTH = 12
};

#define BVH_FAR 1e30f
#define BVH_TOP_WEIGHT 0.125f

typedef struct BvhBox {
    float low[3], high[3];
} BvhBox;

typedef struct BvhPiece {
    BvhBox box;
    uint32_t triangle;
} BvhPiece;

/* A run of pieces, and the box round them. */
typedef struct BvhSpan {
    BvhBox box;
    uint32_t begin, count;
} BvhSpan;

typedef struct BvhCut {
    float cost, low, bins_per_metre;
    uint32_t axis, bin; /* the first bin of the far side */
} BvhCut;

typedef struct BvhBuilder {
    const pk_allocator *allocator;
    BvhPiece *pieces;
    ARRAY(BvhNode) nodes;
    ARRAY(BvhSpan) leaves;
} BvhBuilder;

static const BvhBox bvh_no_box = {{BVH_FAR, BVH_FAR, BVH_FAR}, {-BVH_FAR, -BVH_FAR, -BVH_FAR}};

PKI_INLINE void bvh_box_add(BvhBox *box, const BvhBox *other) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = pki_min(box->low[axis], other->low[axis]);
        box->high[axis] = pki_max(box->high[axis], other->high[axis]);
    }
}

/* How likely a ray is to meet a box. Lines of sight and bullets are mostly level, so its top counts for little. */
static float bvh_box_area(const BvhBox *box) {
    float x = box->high[0] - box->low[0], y = box->high[1] - box->low[1], z = box->high[2] - box->low[2];
    return x * y + y * z + BVH_TOP_WEIGHT * z * x;
}

static BvhBox bvh_triangle_box(const Triangle *triangle) {
    BvhBox box = bvh_no_box;
    for (int i = 0; i < 3; i++) {
        Vec3 at = triangle->corners[i];
        bvh_box_add(&box, &(BvhBox){{at.x, at.y, at.z}, {at.x, at.y, at.z}});
    }
    return box;
}

static BvhSpan bvh_span(const BvhBuilder *builder, uint32_t begin, uint32_t count) {
    BvhSpan span = {bvh_no_box, begin, count};
    for (uint32_t i = begin; i < begin + count; i++) bvh_box_add(&span.box, &builder->pieces[i].box);
    return span;
}

PKI_INLINE uint32_t bvh_bin(const BvhPiece *piece, const BvhCut *cut) {
    float middle = (piece->box.low[cut->axis] + piece->box.high[cut->axis]) * 0.5f;
    return (uint32_t)pki_clamp((middle - cut->low) * cut->bins_per_metre, 0, BVH_BINS - 1);
}

/* A leaf costs the same however full it is. */
static float bvh_cost(const BvhBox *box, uint32_t count) {
    uint32_t leaves = (count + BVH_WIDTH - 1) / BVH_WIDTH;
    return bvh_box_area(box) * (float)leaves;
}

/* Lowers `best` if some cut across `axis` is cheaper. */
static void bvh_try_axis(const BvhPiece *pieces, uint32_t count, uint32_t axis, BvhCut *best) {
    float low = BVH_FAR, high = -BVH_FAR;
    for (uint32_t i = 0; i < count; i++) {
        float middle = (pieces[i].box.low[axis] + pieces[i].box.high[axis]) * 0.5f;
        low = pki_min(low, middle);
        high = pki_max(high, middle);
    }
    if (high - low < 1e-6f) return;
    BvhCut cut = {.axis = axis, .low = low, .bins_per_metre = BVH_BINS / (high - low)};
    BvhSpan bins[BVH_BINS];
    for (int bin = 0; bin < BVH_BINS; bin++) bins[bin] = (BvhSpan){.box = bvh_no_box};
    for (uint32_t i = 0; i < count; i++) {
        BvhSpan *bin = &bins[bvh_bin(&pieces[i], &cut)];
        bvh_box_add(&bin->box, &pieces[i].box);
        bin->count++;
    }
    /* The first and the last bin are never empty, so neither is a side. */
    float far_costs[BVH_BINS];
    BvhSpan side = {.box = bvh_no_box};
    for (int bin = BVH_BINS - 1; bin > 0; bin--) {
        bvh_box_add(&side.box, &bins[bin].box);
        far_costs[bin] = bvh_cost(&side.box, side.count += bins[bin].count);
    }
    side = (BvhSpan){.box = bvh_no_box};
    for (cut.bin = 1; cut.bin < BVH_BINS; cut.bin++) {
        bvh_box_add(&side.box, &bins[cut.bin - 1].box);
        cut.cost = bvh_cost(&side.box, side.count += bins[cut.bin - 1].count) + far_costs[cut.bin];
        if (cut.cost < best->cost) *best = cut;
    }
}

/* Reorders the pieces, and returns how many lie on the near side. */
static uint32_t bvh_divide(BvhPiece *pieces, uint32_t count) {
    BvhCut cut = {.cost = BVH_FAR};
    for (uint32_t axis = 0; axis < 3; axis++) bvh_try_axis(pieces, count, axis, &cut);
    if (!cut.bin) return count / 2;
    uint32_t near_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (bvh_bin(&pieces[i], &cut) >= cut.bin) continue;
        BvhPiece piece = pieces[i];
        pieces[i] = pieces[near_count];
        pieces[near_count++] = piece;
    }
    return near_count;
}

/* Cuts `spans[0]` into a node's children, the largest first, and returns how many there are. */
static uint32_t bvh_find_children(BvhBuilder *builder, BvhSpan spans[BVH_WIDTH], bool by_count) {
    uint32_t count = 1;
    for (; count < BVH_WIDTH; count++) {
        BvhSpan *largest = NULL;
        float largest_size = -1;
        for (BvhSpan *span = spans; span < spans + count; span++) {
            float size = by_count ? (float)span->count : bvh_box_area(&span->box);
            if (span->count <= BVH_WIDTH || size <= largest_size) continue;
            largest = span;
            largest_size = size;
        }
        if (!largest) break;
        uint32_t near_count =
            by_count ? largest->count / 2 : bvh_divide(builder->pieces + largest->begin, largest->count);
        spans[count] = bvh_span(builder, largest->begin + near_count, largest->count - near_count);
        *largest = bvh_span(builder, largest->begin, near_count);
    }
    return count;
}

static bool bvh_build_node(BvhBuilder *builder, BvhSpan span, uint32_t depth) {
    uint32_t index = builder->nodes.count;
    BvhNode node = {0};
    if (!ARRAY_PUSH(builder->allocator, builder->nodes, node)) return false;
    BvhSpan spans[BVH_WIDTH] = {span};
    uint32_t count = bvh_find_children(builder, spans, depth >= BVH_FREE_DEPTH);
    for (uint32_t i = 0; i < BVH_WIDTH; i++) {
        const BvhBox *box = i < count ? &spans[i].box : &bvh_no_box;
        for (int axis = 0; axis < 3; axis++) {
            node.planes[2 * axis][i] = box->low[axis];
            node.planes[2 * axis + 1][i] = box->high[axis];
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        bool leaf = spans[i].count <= BVH_WIDTH;
        node.children[i] = (leaf ? builder->leaves.count : builder->nodes.count) << BVH_RAY_BITS;
        node.leaf_mask |= (uint32_t)leaf << i;
        if (leaf ? !ARRAY_PUSH(builder->allocator, builder->leaves, spans[i])
                 : !bvh_build_node(builder, spans[i], depth + 1))
            return false;
    }
    builder->nodes.at[index] = node;
    return true;
}

static void bvh_fill_leaf(Bvh *bvh, const BvhBuilder *builder, uint32_t index, const Triangle *triangles) {
    const BvhSpan *span = &builder->leaves.at[index];
    BvhLeaf *leaf = &bvh->leaves[index];
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
        const BvhPiece *piece = &builder->pieces[span->begin + (lane < span->count ? lane : 0)];
        bvh->triangles[(size_t)index * BVH_WIDTH + lane] = piece->triangle;
        for (int i = 0; i < 3; i++) {
            Vec3 corner = triangles[piece->triangle].corners[i];
            leaf->corners[i][0][lane] = corner.x;
            leaf->corners[i][1][lane] = corner.y;
            leaf->corners[i][2][lane] = corner.z;
        }
        leaf->extent[lane] = 0.01f;
        for (int axis = 0; axis < 3; axis++) leaf->extent[lane] += piece->box.high[axis] - piece->box.low[axis];
    }
}

static void bvh_fill_packings(BvhPackings *packings) {
    for (uint32_t set = 0; set < 1 << BVH_WIDTH; set++)
        for (uint32_t lane = 0; lane < BVH_WIDTH; lane++)
            if (set >> lane & 1) packings->lanes[set] |= lane << 4 * packings->counts[set]++;
}

/* Moves everything into one block that starts on a cache line. */
static bool bvh_finish(Bvh *bvh, const BvhBuilder *builder, const Triangle *triangles) {
    uint32_t node_count = builder->nodes.count, leaf_count = builder->leaves.count;
    uint64_t bytes = 64 + (uint64_t)node_count * sizeof(BvhNode) + sizeof(BvhPackings) +
                     (uint64_t)leaf_count * (sizeof(BvhLeaf) + BVH_WIDTH * sizeof(uint32_t));
    char *block = bytes == (size_t)bytes ? pki_alloc(builder->allocator, (size_t)bytes, 1) : NULL;
    if (!block) return false;
    *bvh = (Bvh){.block = block, .bytes = (size_t)bytes, .kernel = pki_bvh_best_kernel()};
    bvh->nodes = (BvhNode *)(block + (-(uintptr_t)block & 63));
    bvh->leaves = (BvhLeaf *)(bvh->nodes + node_count);
    bvh->packings = (BvhPackings *)(bvh->leaves + leaf_count);
    bvh->triangles = (uint32_t *)(bvh->packings + 1);
    memcpy(bvh->nodes, builder->nodes.at, node_count * sizeof(BvhNode));
    for (uint32_t i = 0; i < leaf_count; i++) bvh_fill_leaf(bvh, builder, i, triangles);
    bvh_fill_packings(bvh->packings);
    return true;
}

bool pki_bvh_build(Bvh *bvh, const pk_allocator *allocator, const Triangle *triangles, uint32_t count) {
    *bvh = (Bvh){0};
    if (!count) return true;
    BvhBuilder builder = {.allocator = allocator, .pieces = pki_alloc(allocator, count, sizeof(BvhPiece))};
    if (!builder.pieces) return false;
    for (uint32_t i = 0; i < count; i++) builder.pieces[i] = (BvhPiece){bvh_triangle_box(&triangles[i]), i};
    bool built = bvh_build_node(&builder, bvh_span(&builder, 0, count), 0) && bvh_finish(bvh, &builder, triangles);
    pki_free(allocator, builder.pieces);
    ARRAY_FREE(allocator, builder.nodes);
    ARRAY_FREE(allocator, builder.leaves);
    return built;
}

void pki_bvh_free(Bvh *bvh, const pk_allocator *allocator) {
    pki_free(allocator, bvh->block);
    *bvh = (Bvh){0};
}
