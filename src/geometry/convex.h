/* Convex polygons in plan that can be grown by any distance without being rebuilt. */
#ifndef PKI_GEOMETRY_CONVEX_H
#define PKI_GEOMETRY_CONVEX_H

#include "base/maths.h"

/* It runs from `start` to the next side's start. A sharp corner has a side of no length, which bevels it when grown. */
typedef struct ConvexSide {
    Vec2 start;
    Vec2 normal; /* a unit vector that points outwards */
} ConvexSide;

/* The sides run clockwise seen from above, and no two neighbours differ by more than a quarter turn. */
typedef struct Convex {
    const ConvexSide *sides;
    uint32_t count;
} Convex;

enum {
    CIRCLE_SIDES = 12,
    OUTLINE_MOST_CORNERS = 32,
    OUTLINE_MOST_PARTS = OUTLINE_MOST_CORNERS - 2,
    OUTLINE_SIDES_EACH = 6 /* an outline's parts have at most this many sides in all for each of its corners */
};

/* Growing moves no corner further than this many times the distance. */
#define CONVEX_CORNER_REACH 1.42f

/* Each writes at most CIRCLE_SIDES sides, and returns how many. */

/* It encloses the circle. */
uint32_t pki_convex_of_circle(Vec2 centre, float radius, ConvexSide *out);
/* A line with no width. Grown, it has square ends, or bevelled ones that are nearer to round. */
uint32_t pki_convex_of_line(Vec2 from, Vec2 to, bool bevelled, ConvexSide *out);

/* Whether the corners enclose an area without the outline touching itself. Either winding will do. */
bool pki_outline_is_simple(const Vec2 *corners, uint32_t count);
/* Divides a simple outline into convex parts, and returns how many. The sides of part i end at `ends[i]`. */
uint32_t pki_outline_divide(const Vec2 *corners, uint32_t count, ConvexSide *out, uint8_t *ends);

/* Where side `agent_index` starts once the polygon has grown. */
PKI_INLINE Vec2 pki_convex_corner(Convex convex, uint32_t index, float grow) {
    Vec2 before = convex.sides[index ? index - 1 : convex.count - 1].normal, after = convex.sides[index].normal;
    return v2_add(convex.sides[index].start, v2_scale(v2_add(before, after), grow / (1 + v2_dot(before, after))));
}

PKI_INLINE float pki_side_distance(const ConvexSide *side, Vec2 point) {
    return v2_dot(side->normal, v2_sub(point, side->start));
}

/* The side that a point is furthest outside of; from inside, the nearest. */
const ConvexSide *pki_convex_facing_side(Convex convex, Vec2 point);

/* How far the polygon must grow to reach the point: negative inside it. */
PKI_INLINE float pki_convex_distance(Convex convex, Vec2 point) {
    return pki_side_distance(pki_convex_facing_side(convex, point), point);
}

/* A part of a segment, in fractions of its length. */
typedef struct ConvexSpan {
    float enter, leave;
    const ConvexSide *side; /* by which it enters; null if it starts inside */
} ConvexSpan;

/* The part of a segment that lies in the grown polygon, its outline included. False if there is none. */
bool pki_convex_clip(Convex convex, float grow, Vec2 from, Vec2 to, ConvexSpan *span);

#endif
