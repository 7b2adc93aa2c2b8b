/* Upright prisms that can be added, moved and removed at any time: the shapes of obstacles, areas and closed doors. */
#ifndef PKI_GEOMETRY_PRISMS_H
#define PKI_GEOMETRY_PRISMS_H

#include "base/memory.h"
#include "geometry/convex.h"
#include "picket/level.h"
#include "scene/grid.h"

PKI_INLINE bool pki_box_meets_line(PlanBox box, Vec2 from, Vec2 to) {
    Vec2 way = v2_sub(to, from), size = v2_sub(box.high, box.low);
    return pki_boxes_meet(box, pki_box_of(from, to)) &&
           2 * fabsf(v2_cross(way, v2_sub(pki_box_middle(box), from))) <= fabsf(way.x) * size.z + fabsf(way.z) * size.x;
}

/* An outline if it has corners, else a cylinder if it has a radius, else a box. */
typedef struct PrismShape {
    Vec3 at; /* the middle of its base, about which `facing` turns it */
    float facing, height;
    float width, depth, radius;
    uint32_t corner_count;
    Vec2 corners[OUTLINE_MOST_CORNERS]; /* from `at` */
} PrismShape;

typedef struct Prism {
    PlanBox box;
    float bottom, top;
    Vec2 centre;
    float radius; /* of a cylinder, for which rays use the true circle; else zero */
    float skin;   /* a millimetre, or a few steps of a float where those are coarser */
    ARRAY(ConvexSide) sides;
    bool travels; /* it is moved step after step; its owner sets this */
    uint8_t part_count, part_ends[OUTLINE_MOST_PARTS];
} Prism;

PKI_INLINE Convex pki_prism_part(const Prism *prism, uint32_t part) {
    uint32_t first = part ? prism->part_ends[part - 1] : 0;
    return (Convex){prism->sides.at + first, prism->part_ends[part] - first};
}

/* A prism touches floors from this far below its base, so that one on a slope or on short legs still does. */
#define PRISM_FOOT_ROOM 1.0f

/* A floor level with its top is the next storey, and is not touched. */
PKI_INLINE bool pki_prism_touches_floor(const Prism *prism, float floor) {
    return floor >= prism->bottom - PRISM_FOOT_ROOM &&
           floor < prism->top - pki_min(0.3f, (prism->top - prism->bottom) / 4);
}

bool pki_prism_holds(const Prism *prism, Vec2 point);
/* The part of a ray that lies in one convex part of a prism, its surface included. False if there is none. */
bool pki_prism_clip(const Prism *prism, uint32_t part, const pk_ray *ray, ConvexSpan *span);

enum {
    PRISM_STRIPS = 128
};

#define PRISM_STRIP_WIDTH 4.0f

/* The strips from `first` to `last`, before they wrap round. */
typedef struct StripRange {
    uint32_t first, last;
} StripRange;

PKI_INLINE uint32_t pki_strip_at(float coordinate) {
    const float bound = 4.0f * PK_MAX_COORDINATE;
    return (uint32_t)((pki_clamp(coordinate, -bound, bound) + bound) * (1 / PRISM_STRIP_WIDTH));
}

PKI_INLINE StripRange pki_strips_between(float low, float high) {
    uint32_t first = pki_strip_at(low);
    return (StripRange){first, pki_min_u32(pki_strip_at(high), first + PRISM_STRIPS - 1)};
}

/* The index of 64 prisms. The plane is cut into strips along each axis, whose numbers wrap round, and each strip has a
 * bit for each prism that reaches into it. It depends only on where the prisms are, not on how they came there. */
typedef struct PrismBlock {
    uint64_t present;
    uint64_t columns[PRISM_STRIPS], rows[PRISM_STRIPS];
} PrismBlock;

/* All zero is empty. */
typedef struct PrismSet {
    ARRAY(Prism) prisms;
    ARRAY(PrismBlock) blocks;
    uint32_t present; /* how many are in the index */
} PrismSet;

/* Makes room for good for prism `agent_index` to have that many corners. No other call allocates. False if out of
 * memory. */
bool pki_prisms_reserve(PrismSet *set, const pk_allocator *allocator, uint32_t index, uint32_t corner_count);
void pki_prisms_free(PrismSet *set, const pk_allocator *allocator);

/* Each gives a prism its shape, and takes it out of the index. */
void pki_prisms_shape(PrismSet *set, uint32_t index, const PrismShape *shape);
void pki_prisms_shape_sheet(PrismSet *set, uint32_t index, Vec3 from, Vec3 to, float height);
/* Puts a prism into the index, or takes it out. */
void pki_prisms_show(PrismSet *set, uint32_t index, bool present);
void pki_prisms_hide_all(PrismSet *set);

/* Goes through the prisms of the index whose boxes meet a box, in order. */
typedef struct PrismScan {
    const PrismSet *set;
    PlanBox box;
    StripRange columns, rows;
    uint32_t next_block;
    uint64_t candidates;
} PrismScan;

PKI_INLINE PrismScan pki_prisms_scan(const PrismSet *set, PlanBox box) {
    if (!set->present) return (PrismScan){set, .next_block = set->blocks.count};
    return (PrismScan){set, box, pki_strips_between(box.low.x, box.high.x), pki_strips_between(box.low.z, box.high.z)};
}

/* PKI_NONE after the last. */
uint32_t pki_prisms_next(PrismScan *scan);

#endif
