#include "move/half_planes.h"

#define PLANE_TOLERANCE 1e-5f

/* The point of plane `index`'s edge nearest to `wanted` that the planes before it allow. False if there is none. */
static bool planes_best_on_edge(const HalfPlane *planes, uint32_t index, Vec2 wanted, float top_speed, Vec2 *out) {
    HalfPlane edge = planes[index];
    float room = top_speed * top_speed - edge.least * edge.least;
    if (room < 0) return false;
    Vec2 foot = v2_scale(edge.normal, edge.least), along = v2_right(edge.normal);
    float high = sqrtf(room), low = -high;
    for (uint32_t i = 0; i < index; i++) {
        float slope = v2_dot(planes[i].normal, along);
        float shortfall = planes[i].least - v2_dot(planes[i].normal, foot) - PLANE_TOLERANCE;
        if (slope * low < shortfall && slope * high < shortfall) return false;
        if (slope * low < shortfall)
            low = pki_min(shortfall / slope, high);
        else if (slope * high < shortfall)
            high = pki_max(shortfall / slope, low);
    }
    *out = v2_add(foot, v2_scale(along, pki_clamp(v2_dot(wanted, along), low, high)));
    return true;
}

static bool plane_allows(HalfPlane plane, Vec2 velocity) {
    return v2_dot(plane.normal, velocity) >= plane.least - 2 * PLANE_TOLERANCE;
}

/* The velocity that goes furthest into plane `index` within the planes before it, which allow `known`. */
static Vec2 planes_furthest(const HalfPlane *planes, uint32_t index, float top_speed, Vec2 known) {
    Vec2 best = v2_scale(planes[index].normal, top_speed), far_off = v2_scale(best, 20);
    for (uint32_t i = 0; i < index; i++)
        if (!plane_allows(planes[i], best) && !planes_best_on_edge(planes, i, far_off, top_speed, &best)) return known;
    return best;
}

Vec2 pki_half_planes_solve(HalfPlanes *planes, Vec2 wanted, float top_speed) {
    float speed = v2_length(wanted);
    Vec2 best = speed > top_speed ? v2_scale(wanted, top_speed / speed) : wanted;
    for (uint32_t i = 0; i < planes->count; i++) {
        HalfPlane *plane = &planes->at[i];
        if (plane_allows(*plane, best) || planes_best_on_edge(planes->at, i, wanted, top_speed, &best)) continue;
        best = planes_furthest(planes->at, i, top_speed, best);
        plane->least = pki_min(plane->least, v2_dot(plane->normal, best));
    }
    return best;
}
