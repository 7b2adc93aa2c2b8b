/* Testing a grid's points against a circle, eight at a time. Every instruction set rounds as the plain loop does. */
#ifndef PKI_SCENE_GRID_SCAN_H
#define PKI_SCENE_GRID_SCAN_H

#include "scene/grid.h"

#if !defined(PK_NO_SIMD) && (defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC)))
#include <emmintrin.h>

PKI_INLINE uint32_t pki_four_within(const float *xs, const float *zs, Vec2 centre, float reach_squared) {
    __m128 x = _mm_sub_ps(_mm_loadu_ps(xs), _mm_set1_ps(centre.x));
    __m128 z = _mm_sub_ps(_mm_loadu_ps(zs), _mm_set1_ps(centre.z));
    __m128 squared = _mm_add_ps(_mm_mul_ps(x, x), _mm_mul_ps(z, z));
    return (uint32_t)_mm_movemask_ps(_mm_cmple_ps(squared, _mm_set1_ps(reach_squared)));
}
#elif !defined(PK_NO_SIMD) && (defined(__aarch64__) || defined(_M_ARM64))
#include <arm_neon.h>

PKI_INLINE uint32_t pki_four_within(const float *xs, const float *zs, Vec2 centre, float reach_squared) {
    static const uint32_t bits[4] = {1, 2, 4, 8};
    float32x4_t x = vsubq_f32(vld1q_f32(xs), vdupq_n_f32(centre.x));
    float32x4_t z = vsubq_f32(vld1q_f32(zs), vdupq_n_f32(centre.z));
    float32x4_t squared = vaddq_f32(vmulq_f32(x, x), vmulq_f32(z, z));
    return vaddvq_u32(vandq_u32(vcleq_f32(squared, vdupq_n_f32(reach_squared)), vld1q_u32(bits)));
}
#else
PKI_INLINE uint32_t pki_four_within(const float *xs, const float *zs, Vec2 centre, float reach_squared) {
    uint32_t within = 0;
    for (uint32_t i = 0; i < 4; i++) {
        float x = xs[i] - centre.x, z = zs[i] - centre.z;
        within |= (uint32_t)(x * x + z * z <= reach_squared) << i;
    }
    return within;
}
#endif

enum {
    GRID_RUN = 8
};

/* Writes the items of the points within `reach` among the run that starts at `begin` and stops at `end` or sooner, and
 * returns how many. It may write one more. No branch depends on a point, since no predictor would guess it. */
PKI_INLINE uint32_t pki_grid_scan(const Grid *grid, uint32_t begin, uint32_t end, Vec2 centre, float reach,
                                  uint32_t *out) {
    const float *xs = grid->x.at + begin, *zs = grid->z.at + begin;
    const uint32_t *items = grid->item.at + begin;
    uint32_t within =
        pki_four_within(xs, zs, centre, reach * reach) | pki_four_within(xs + 4, zs + 4, centre, reach * reach) << 4;
    within &= (1u << pki_min_u32(end - begin, GRID_RUN)) - 1;
    uint32_t count = 0;
    PKI_UNROLLED
    for (uint32_t i = 0; i < GRID_RUN; i++) {
        out[count] = items[i];
        count += within >> i & 1;
    }
    return count;
}

/* Starts to load what a search will read: first the cells, and a little later, once those have come, the points. */
PKI_INLINE void pki_grid_prefetch(const Grid *grid, Vec2 centre, float reach, bool points) {
    GridWindow window =
        pki_grid_window(grid, v2_sub(centre, (Vec2){reach, reach}), v2_add(centre, (Vec2){reach, reach}));
    for (uint32_t row = window.first_row; row < window.end_row; row++) {
        const uint32_t *start = &grid->starts.at[(size_t)row * grid->columns + window.first_column];
        if (!points) {
            PKI_PREFETCH(start);
            continue;
        }
        PKI_PREFETCH(&grid->x.at[*start]);
        PKI_PREFETCH(&grid->z.at[*start]);
        PKI_PREFETCH(&grid->item.at[*start]);
    }
}

#endif
