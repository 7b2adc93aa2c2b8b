#include "geometry/convex.h"

uint32_t pki_convex_of_circle(Vec2 centre, float radius, ConvexSide *out) {
    static const Vec2 quarter[3] = {{1, 0}, {0.8660254f, 0.5f}, {0.5f, 0.8660254f}};
    const float half_side = 0.26794919f * radius; /* the tangent of 15 degrees */
    for (uint32_t i = 0; i < CIRCLE_SIDES; i++) {
        Vec2 normal = i < 3 ? quarter[i] : v2_right(out[i - 3].normal);
        Vec2 offset = v2_sub(v2_scale(normal, radius), v2_scale(v2_right(normal), half_side));
        out[i] = (ConvexSide){v2_add(centre, offset), normal};
    }
    return CIRCLE_SIDES;
}

static Vec2 outward_normal(Vec2 from, Vec2 to) {
    double x = (double)to.x - from.x, z = (double)to.z - from.z, length = sqrt(x * x + z * z);
    return (Vec2){(float)(z / length), (float)(-x / length)};
}

uint32_t pki_convex_of_line(Vec2 from, Vec2 to, bool bevelled, ConvexSide *out) {
    Vec2 normal = outward_normal(from, to);
    uint32_t count = 0;
    for (int turn = 0; turn < 4; turn++) {
        Vec2 next = v2_right(normal);
        out[count++] = (ConvexSide){turn == 1 || turn == 2 ? to : from, normal};
        if (bevelled) out[count++] = (ConvexSide){turn < 2 ? to : from, v2_scale(v2_add(normal, next), 0.70710678f)};
        normal = next;
    }
    return count;
}

/* Positive if the way from `a` through `b` to `c` turns clockwise. */
static double outline_turn(Vec2 a, Vec2 b, Vec2 c) {
    return ((double)b.x - a.x) * ((double)c.z - a.z) - ((double)b.z - a.z) * ((double)c.x - a.x);
}

static bool lies_on_line(Vec2 point, Vec2 a, Vec2 b) {
    return outline_turn(a, b, point) == 0 && v2_dot(v2_sub(a, point), v2_sub(b, point)) <= 0;
}

/* Whether a line between two corners crosses a side or touches another corner. */
static bool meets_outline(const Vec2 *corners, uint32_t count, uint32_t from, uint32_t to) {
    Vec2 a = corners[from], b = corners[to];
    for (uint32_t i = 0; i < count; i++) {
        Vec2 c = corners[i], d = corners[(i + 1) % count];
        if (i != from && i != to && lies_on_line(c, a, b)) return true;
        if (outline_turn(a, b, c) * outline_turn(a, b, d) < 0 && outline_turn(c, d, a) * outline_turn(c, d, b) < 0)
            return true;
    }
    return false;
}

static double outline_winding(const Vec2 *corners, uint32_t count) {
    double sum = 0;
    for (uint32_t i = 2; i < count; i++) sum += outline_turn(corners[0], corners[i - 1], corners[i]);
    return sum;
}

bool pki_outline_is_simple(const Vec2 *corners, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (meets_outline(corners, count, i, (i + 1) % count)) return false;
    return fabs(outline_winding(corners, count)) > 0;
}

typedef struct OutlineParts {
    ConvexSide *sides;
    uint8_t *ends;
    uint32_t side_count, count;
} OutlineParts;

static void add_convex_part(OutlineParts *parts, const Vec2 *corners, uint32_t count) {
    Vec2 before = outward_normal(corners[count - 1], corners[0]);
    for (uint32_t i = 0; i < count; i++) {
        Vec2 normal = outward_normal(corners[i], corners[(i + 1) % count]);
        if (v2_dot(before, normal) < -0.001f)
            parts->sides[parts->side_count++] = (ConvexSide){corners[i], outward_normal(before, normal)};
        parts->sides[parts->side_count++] = (ConvexSide){corners[i], normal};
        before = normal;
    }
    parts->ends[parts->count++] = (uint8_t)parts->side_count;
}

/* If the outline bends inwards at `dent`, the nearest corner that a line inside it leads to. Else PKI_NONE. */
static uint32_t find_diagonal(const Vec2 *corners, uint32_t count, uint32_t dent) {
    Vec2 before = corners[(dent + count - 1) % count], at = corners[dent], after = corners[(dent + 1) % count];
    uint32_t best = PKI_NONE;
    if (outline_turn(before, at, after) >= 0) return best;
    for (uint32_t step = 2; step + 1 < count; step++) {
        uint32_t i = (dent + step) % count;
        if (outline_turn(before, at, corners[i]) <= 0 && outline_turn(at, after, corners[i]) <= 0) continue;
        if (best != PKI_NONE && v2_distance(at, corners[i]) >= v2_distance(at, corners[best])) continue;
        if (!meets_outline(corners, count, dent, i)) best = i;
    }
    return best;
}

static void divide_clockwise(OutlineParts *parts, const Vec2 *corners, uint32_t count) {
    for (uint32_t dent = 0; dent < count; dent++) {
        const uint32_t ends[2] = {dent, find_diagonal(corners, count, dent)};
        if (ends[1] == PKI_NONE) continue;
        for (int side = 0; side < 2; side++) {
            Vec2 half[OUTLINE_MOST_CORNERS];
            uint32_t size = (ends[!side] + count - ends[side]) % count + 1;
            for (uint32_t i = 0; i < size; i++) half[i] = corners[(ends[side] + i) % count];
            divide_clockwise(parts, half, size);
        }
        return;
    }
    if (count >= 3) add_convex_part(parts, corners, count);
}

uint32_t pki_outline_divide(const Vec2 *corners, uint32_t count, ConvexSide *out, uint8_t *ends) {
    Vec2 clockwise[OUTLINE_MOST_CORNERS];
    bool reversed = outline_winding(corners, count) < 0;
    for (uint32_t i = 0; i < count; i++) clockwise[i] = corners[reversed ? count - 1 - i : i];
    OutlineParts parts = {0};
    parts.sides = out;
    parts.ends = ends;
    divide_clockwise(&parts, clockwise, count);
    return parts.count;
}

const ConvexSide *pki_convex_facing_side(Convex convex, Vec2 point) {
    const ConvexSide *best = convex.sides;
    float furthest = -INFINITY;
    for (const ConvexSide *side = convex.sides; side < convex.sides + convex.count; side++) {
        float distance = pki_side_distance(side, point);
        if (distance <= furthest) continue;
        furthest = distance;
        best = side;
    }
    return best;
}

bool pki_convex_clip(Convex convex, float grow, Vec2 from, Vec2 to, ConvexSpan *span) {
    *span = (ConvexSpan){0, 1, NULL};
    for (const ConvexSide *side = convex.sides; side < convex.sides + convex.count; side++) {
        float first = pki_side_distance(side, from) - grow, last = pki_side_distance(side, to) - grow;
        if (first > 0 && last > 0) return false;
        if (first <= 0 && last <= 0) continue;
        float at = first / (first - last);
        if (last > 0) {
            span->leave = pki_min(span->leave, at);
        } else if (at >= span->enter) {
            span->enter = at;
            span->side = side;
        }
    }
    return span->enter <= span->leave;
}
