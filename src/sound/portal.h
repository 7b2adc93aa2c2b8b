/* Where the shortest line between two points crosses a portal. */
#ifndef PKI_SOUND_PORTAL_H
#define PKI_SOUND_PORTAL_H

#include "sound/air.h"

/* A point that can be indexed by axis. */
typedef struct AirPoint {
    float at[3];
} AirPoint;

/* A rectangle that is square to `axis`. */
typedef struct Portal {
    AirBounds bounds;
    uint32_t axis;
} Portal;

/* clang-format off */
PKI_INLINE AirPoint pki_air_point(Vec3 point) { return (AirPoint){{point.x, point.y, point.z}}; }
PKI_INLINE Vec3 pki_air_vector(AirPoint point) { return (Vec3){point.at[0], point.at[1], point.at[2]}; }
/* clang-format on */

PKI_INLINE float pki_air_distance(const AirPoint *a, const AirPoint *b) {
    return v3_distance(pki_air_vector(*a), pki_air_vector(*b));
}

PKI_INLINE AirPoint pki_air_nearest(const AirBounds *bounds, const AirPoint *point) {
    return (AirPoint){{pki_clamp(point->at[0], bounds->low[0], bounds->high[0]),
                       pki_clamp(point->at[1], bounds->low[1], bounds->high[1]),
                       pki_clamp(point->at[2], bounds->low[2], bounds->high[2])}};
}

PKI_INLINE Portal pki_portal_between(const AirBox *box, const AirBox *other) {
    Portal portal = {pki_air_overlap(&box->bounds, &other->bounds)};
    portal.axis = pki_air_extent(&portal.bounds, 0) == 0 ? 0 : pki_air_extent(&portal.bounds, 1) == 0 ? 1 : 2;
    return portal;
}

/* The value a share `before` / (`before` + `after`) of the way from one value to another. */
PKI_INLINE float pki_portal_blend(float from, float to, float before, float after) {
    return before + after > 0 ? from + (to - from) * (before / (before + after)) : from;
}

/* The best coordinate on axis `v` for a line that bends on the portal's edge at coordinate `edge` of axis `u`. The line
 * is straight once it is unfolded about that edge. */
PKI_INLINE float pki_portal_along_edge(const Portal *portal, const AirPoint *a, const AirPoint *b, uint32_t u,
                                       float edge, uint32_t v) {
    float plane = portal->bounds.low[portal->axis];
    float before = v2_length((Vec2){a->at[portal->axis] - plane, a->at[u] - edge});
    float after = v2_length((Vec2){b->at[portal->axis] - plane, b->at[u] - edge});
    return pki_clamp(pki_portal_blend(a->at[v], b->at[v], before, after), portal->bounds.low[v],
                     portal->bounds.high[v]);
}

/* Finds the point of the portal by which the way from `a` to `b` is shortest. True if that way is straight. */
PKI_INLINE bool pki_portal_cross(const Portal *portal, const AirPoint *a, const AirPoint *b, AirPoint *out) {
    const uint32_t n = portal->axis, u = n == 0 ? 2 : 0, v = n == 1 ? 2 : 1;
    const float *low = portal->bounds.low, *high = portal->bounds.high;
    const float before = a->at[n] - low[n], after = low[n] - b->at[n];
    float at_u = pki_portal_blend(a->at[u], b->at[u], fabsf(before), fabsf(after));
    float at_v = pki_portal_blend(a->at[v], b->at[v], fabsf(before), fabsf(after));
    bool inside_u = at_u >= low[u] && at_u <= high[u], inside_v = at_v >= low[v] && at_v <= high[v];
    if (!inside_u) {
        at_u = pki_clamp(at_u, low[u], high[u]);
        at_v = pki_portal_along_edge(portal, a, b, u, at_u, v);
    }
    if (inside_u ? !inside_v : at_v == low[v] || at_v == high[v]) {
        at_v = pki_clamp(at_v, low[v], high[v]);
        at_u = pki_portal_along_edge(portal, a, b, v, at_v, u);
    }
    out->at[n] = low[n];
    out->at[u] = at_u;
    out->at[v] = at_v;
    return inside_u && inside_v && before * after >= 0;
}

#endif
