/* Vectors seen from above: height is ignored. */
#ifndef APPS_COMMON_PLAN_H
#define APPS_COMMON_PLAN_H

#include "picket/base.h"

#include <math.h>

static inline pk_vec3 plan_way(pk_vec3 from, pk_vec3 to) {
    return (pk_vec3){to.x - from.x, 0, to.z - from.z};
}

static inline float plan_dot(pk_vec3 a, pk_vec3 b) {
    return a.x * b.x + a.z * b.z;
}

static inline float plan_length(pk_vec3 way) {
    return sqrtf(way.x * way.x + way.z * way.z);
}

static inline float plan_distance(pk_vec3 a, pk_vec3 b) {
    return plan_length(plan_way(a, b));
}

/* `way` scaled to `length`. A zero vector stays zero. */
static inline pk_vec3 plan_resize(pk_vec3 way, float length) {
    float scale = plan_length(way) > 1e-6f ? length / plan_length(way) : 0;
    return (pk_vec3){way.x * scale, 0, way.z * scale};
}

static inline pk_vec3 plan_add(pk_vec3 point, pk_vec3 way) {
    return (pk_vec3){point.x + way.x, point.y, point.z + way.z};
}

static inline pk_vec3 plan_mix(pk_vec3 a, pk_vec3 b, float share) {
    return (pk_vec3){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share};
}

static inline pk_vec3 plan_nearest_on_segment(pk_vec3 from, pk_vec3 to, pk_vec3 point) {
    pk_vec3 along = plan_way(from, to);
    return plan_mix(from, to, fminf(fmaxf(plan_dot(plan_way(from, point), along) / plan_dot(along, along), 0), 1));
}

#endif
