/* The air of a level, as axis-aligned boxes that do not overlap. Sound passes from one box to another through a portal:
 * the rectangle in which the two touch.
 *
 * No box contains any geometry, so sound never leaks through a wall or a ceiling. Boxes fit axis-aligned geometry
 * exactly, and stay a little way off slanted geometry. */
#ifndef PKI_SOUND_AIR_H
#define PKI_SOUND_AIR_H

#include "geometry/cells.h"

/* Portals narrower than this many metres are cracks in the model, and pass no sound. */
#define AIR_CRACK 0.03f

/* Indexed by axis: x, y, z. */
typedef struct AirBounds {
    float low[3], high[3];
} AirBounds;

typedef struct AirBox {
    AirBounds bounds;
    uint32_t first_exit; /* of a linked list; PKI_NONE if it has none */
    uint32_t door;       /* the door that fills this box, or PKI_NONE */
    /* A box that has been cut is no longer air. Its place is taken by `piece_count` boxes from `first_piece`. */
    uint32_t first_piece;
    uint16_t piece_count;
    bool is_cut;
    bool is_rough; /* it is one of the many small boxes along slanted geometry */
} AirBox;

/* A portal, seen from one side. Exits 2n and 2n + 1 are the two sides of one portal. */
typedef struct AirExit {
    uint32_t to;   /* the box that it leads into, which may since have been cut */
    uint32_t next; /* the next exit of the same box, or PKI_NONE */
} AirExit;

/* A node of the bounding volume hierarchy over the boxes. Nodes are in depth-first order. */
typedef struct AirNode {
    AirBounds bounds;
    uint32_t first_box, box_count; /* the count is zero except in a leaf */
    uint32_t after;                /* the first node that is not below this one */
} AirNode;

/* All zero is empty. */
typedef struct Air {
    ARRAY(AirBox) boxes;
    ARRAY(AirExit) exits;
    ARRAY(AirNode) nodes;
    ARRAY(uint32_t) cut; /* the boxes that have been cut */
    float margin;        /* the farthest that the boxes stay from the geometry, in metres */
} Air;

/* A shape with vertical sides. An outline of two points is a sheet. */
typedef struct AirPrism {
    const Vec2 *outline;
    uint32_t count;
    float bottom, top;
} AirPrism;

/* Every call that returns a bool returns false if memory ran out. */

/* Each of these fills an empty Air. A grid's air reaches from the floor to the top of its tall walls. */
bool pki_air_from_cells(Air *air, const pk_allocator *allocator, const Cells *cells);
bool pki_air_from_triangles(Air *air, const pk_allocator *allocator, AirBounds bounds, const Triangle *triangles,
                            uint32_t count);
/* An endless floor at height 0, with air up to `height`. */
bool pki_air_from_plane(Air *air, const pk_allocator *allocator, float height);
void pki_air_free(Air *air, const pk_allocator *allocator);

/* For those three: add every box, then link them once. Linking reorders the boxes. */
bool pki_air_add(Air *air, const pk_allocator *allocator, AirBounds bounds, uint32_t door);
bool pki_air_link(Air *air, const pk_allocator *allocator);
/* In place of linking: merges boxes, removes the rough ones that sound can do without, and links the rest. */
bool pki_air_simplify(Air *air, const pk_allocator *allocator);
/* Adds a portal between two boxes, if they touch. */
bool pki_air_connect(Air *air, const pk_allocator *allocator, uint32_t box, uint32_t other);

/* Calls `visit` for each box of air that overlaps or touches `bounds`, and stops if that returns false. `visit` may cut
 * the box that it is given. */
typedef bool (*AirVisitor)(void *user, uint32_t box);
bool pki_air_visit(const Air *air, const AirBounds *bounds, AirVisitor visit, void *user);

/* Takes a convex prism out of the air if `door` is PKI_NONE. Otherwise the air inside it is marked as that door's. */
bool pki_air_cut(Air *air, const pk_allocator *allocator, const AirPrism *prism, uint32_t door);
/* Makes `copy` equal to `original`. It is empty, or an earlier copy of the same air, whose cuts are then undone in a
 * time that depends on those cuts alone. */
bool pki_air_copy(Air *copy, const pk_allocator *allocator, const Air *original);

/* Where two boxes do not meet, `low` is above `high` on some axis. */
PKI_INLINE AirBounds pki_air_overlap(const AirBounds *a, const AirBounds *b) {
    AirBounds both;
    PKI_UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        both.low[axis] = pki_max(a->low[axis], b->low[axis]);
        both.high[axis] = pki_min(a->high[axis], b->high[axis]);
    }
    return both;
}

PKI_INLINE AirBounds pki_air_union(const AirBounds *a, const AirBounds *b) {
    AirBounds either;
    PKI_UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        either.low[axis] = pki_min(a->low[axis], b->low[axis]);
        either.high[axis] = pki_max(a->high[axis], b->high[axis]);
    }
    return either;
}

PKI_INLINE float pki_air_extent(const AirBounds *bounds, int axis) {
    return bounds->high[axis] - bounds->low[axis];
}

PKI_INLINE bool pki_air_has_volume(const AirBounds *bounds) {
    return pki_air_extent(bounds, 0) > 0 && pki_air_extent(bounds, 1) > 0 && pki_air_extent(bounds, 2) > 0;
}

/* The area of a box as seen along an axis. */
PKI_INLINE double pki_air_cross_section(const AirBounds *bounds, int axis) {
    return (double)pki_air_extent(bounds, (axis + 1) % 3) * pki_air_extent(bounds, (axis + 2) % 3);
}

/* Whether two boxes touch in more than a crack. */
PKI_INLINE bool pki_air_boxes_touch(const AirBox *a, const AirBox *b) {
    AirBounds portal = pki_air_overlap(&a->bounds, &b->bounds);
    int flat = 0, wide = 0;
    PKI_UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        flat += pki_air_extent(&portal, axis) == 0;
        wide += pki_air_extent(&portal, axis) >= AIR_CRACK;
    }
    return flat == 1 && wide == 2;
}

/* Writes up to six boxes that fill `whole` except for `hole`, which lies inside it, and returns how many. */
uint32_t pki_air_subtract(AirBounds whole, const AirBounds *hole, AirBounds pieces[6]);

#endif
