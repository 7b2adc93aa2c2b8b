/* Four vectors in plan at once. Each operation gives the bits that its namesake in maths.h would. */
#ifndef PKI_BASE_VEC2_LANES_H
#define PKI_BASE_VEC2_LANES_H

#include "base/lanes.h"

typedef struct Vec2x4 {
    Floats4 x, z;
} Vec2x4;

/* clang-format off */
PKI_INLINE Vec2x4 v2x4_splat(Vec2 a) { return (Vec2x4){f4_splat(a.x), f4_splat(a.z)}; }
PKI_INLINE Vec2x4 v2x4_add(Vec2x4 a, Vec2x4 b) { return (Vec2x4){f4_add(a.x, b.x), f4_add(a.z, b.z)}; }
PKI_INLINE Vec2x4 v2x4_sub(Vec2x4 a, Vec2x4 b) { return (Vec2x4){f4_sub(a.x, b.x), f4_sub(a.z, b.z)}; }
PKI_INLINE Vec2x4 v2x4_scale(Vec2x4 a, Floats4 s) { return (Vec2x4){f4_mul(a.x, s), f4_mul(a.z, s)}; }
PKI_INLINE Floats4 v2x4_dot(Vec2x4 a, Vec2x4 b) { return f4_add(f4_mul(a.x, b.x), f4_mul(a.z, b.z)); }
PKI_INLINE Floats4 v2x4_cross(Vec2x4 a, Vec2x4 b) { return f4_sub(f4_mul(a.x, b.z), f4_mul(a.z, b.x)); }
PKI_INLINE Vec2x4 v2x4_right(Vec2x4 forward) { return (Vec2x4){f4_negate(forward.z), forward.x}; }
PKI_INLINE Floats4 v2x4_length(Vec2x4 a) { return f4_sqrt(v2x4_dot(a, a)); }
PKI_INLINE Bits4 v2x4_equal(Vec2x4 a, Vec2x4 b) { return b4_and(f4_equal(a.x, b.x), f4_equal(a.z, b.z)); }
/* clang-format on */

PKI_INLINE Vec2x4 v2x4_select(Bits4 mask, Vec2x4 a, Vec2x4 b) {
    return (Vec2x4){f4_select(mask, a.x, b.x), f4_select(mask, a.z, b.z)};
}

#endif
