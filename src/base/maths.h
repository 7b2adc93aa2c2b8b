/* Deterministic maths. Of libm the core uses only what IEEE 754 defines exactly: sqrt, floor, ceil, fabs, fmod.
 * Internal space is that of asset files: metres, x right, y up, facing 0 towards -z and 90 towards +x. */
#ifndef PKI_BASE_MATHS_H
#define PKI_BASE_MATHS_H

#include "base/platform.h"

#define PKI_PI 3.14159265358979323846

typedef pk_vec3 Vec3;

/* A point or direction in plan. */
typedef struct Vec2 {
    float x, z;
} Vec2;

/* clang-format off */
PKI_INLINE float pki_min(float a, float b) { return a < b ? a : b; }
PKI_INLINE float pki_max(float a, float b) { return a > b ? a : b; }
/* NaN gives `low`. */
PKI_INLINE float pki_clamp(float x, float low, float high) { return pki_min(pki_max(x, low), high); }
PKI_INLINE uint32_t pki_min_u32(uint32_t a, uint32_t b) { return a < b ? a : b; }
PKI_INLINE uint32_t pki_max_u32(uint32_t a, uint32_t b) { return a > b ? a : b; }

PKI_INLINE Vec3 v3_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
PKI_INLINE Vec3 v3_sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
PKI_INLINE Vec3 v3_scale(Vec3 a, float s) { return (Vec3){a.x * s, a.y * s, a.z * s}; }
PKI_INLINE Vec3 v3_lerp(Vec3 a, Vec3 b, float t) { return v3_add(a, v3_scale(v3_sub(b, a), t)); }
PKI_INLINE Vec3 v3_raise(Vec3 a, float height) { return (Vec3){a.x, a.y + height, a.z}; }
PKI_INLINE float v3_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
PKI_INLINE Vec3 v3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
PKI_INLINE float v3_length(Vec3 a) { return sqrtf(v3_dot(a, a)); }
PKI_INLINE float v3_distance(Vec3 a, Vec3 b) { return v3_length(v3_sub(a, b)); }
PKI_INLINE bool v3_equal(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
PKI_INLINE Vec2 v3_plan(Vec3 a) { return (Vec2){a.x, a.z}; }
/* False for NaN too. */
PKI_INLINE bool v3_in_bounds(Vec3 a) {
    return fabsf(a.x) <= PK_MAX_COORDINATE && fabsf(a.y) <= PK_MAX_COORDINATE && fabsf(a.z) <= PK_MAX_COORDINATE;
}
PKI_INLINE Vec3 v3_clamp_to_bounds(Vec3 a) {
    const float most = PK_MAX_COORDINATE;
    return (Vec3){pki_clamp(a.x, -most, most), pki_clamp(a.y, -most, most), pki_clamp(a.z, -most, most)};
}

PKI_INLINE Vec2 v2_add(Vec2 a, Vec2 b) { return (Vec2){a.x + b.x, a.z + b.z}; }
PKI_INLINE Vec2 v2_sub(Vec2 a, Vec2 b) { return (Vec2){a.x - b.x, a.z - b.z}; }
PKI_INLINE Vec2 v2_scale(Vec2 a, float s) { return (Vec2){a.x * s, a.z * s}; }
PKI_INLINE float v2_dot(Vec2 a, Vec2 b) { return a.x * b.x + a.z * b.z; }
/* Positive when `b` is clockwise of `a`, seen from above. */
PKI_INLINE float v2_cross(Vec2 a, Vec2 b) { return a.x * b.z - a.z * b.x; }
PKI_INLINE Vec2 v2_right(Vec2 forward) { return (Vec2){-forward.z, forward.x}; }
PKI_INLINE float v2_length(Vec2 a) { return sqrtf(v2_dot(a, a)); }
PKI_INLINE float v2_distance(Vec2 a, Vec2 b) { return v2_length(v2_sub(a, b)); }
PKI_INLINE Vec3 v2_at_height(Vec2 a, float y) { return (Vec3){a.x, y, a.z}; }
PKI_INLINE float v3_plan_distance(Vec3 a, Vec3 b) { return v2_distance(v3_plan(a), v3_plan(b)); }
/* clang-format on */

/* The unit vector of a facing: (sin, -cos). Exact at multiples of 90 degrees. */
Vec2 pki_direction(float degrees);
/* The facing of a vector, from 0 up to 360; 0 for no vector. */
float pki_facing(Vec2 way);
/* Degrees, -180 to 180. */
float pki_atan2(float y, float x);
/* The same angle from 0 up to 360. */
float pki_wrap_angle(float degrees);
/* The shorter turn from one facing to another, -180 to 180, clockwise positive. */
float pki_turn(float from, float to);

double pki_exp(double x);
double pki_log(double x);
/* NaN for a negative base with a fractional exponent. */
double pki_pow(double base, double exponent);

/* A pk_axes made ready for use. */
typedef struct Axes {
    uint8_t source[3]; /* which host component gives internal x, y, z */
    bool identity;
    float factor[3]; /* signed units per metre */
} Axes;

pk_status pki_axes_prepare(const pk_axes *host, Axes *out, pk_error *error);

PKI_INLINE Vec3 pki_axes_in(const Axes *axes, pk_vec3 host) {
    if (axes->identity) return host;
    const float from[3] = {host.x, host.y, host.z};
    return (Vec3){from[axes->source[0]] / axes->factor[0], from[axes->source[1]] / axes->factor[1],
                  from[axes->source[2]] / axes->factor[2]};
}

PKI_INLINE pk_vec3 pki_axes_out(const Axes *axes, Vec3 internal) {
    if (axes->identity) return internal;
    float to[3] = {0};
    to[axes->source[0]] = internal.x * axes->factor[0];
    to[axes->source[1]] = internal.y * axes->factor[1];
    to[axes->source[2]] = internal.z * axes->factor[2];
    return (pk_vec3){to[0], to[1], to[2]};
}

#endif
