/* Four floats at once, with SSE2, NEON or plain loops. Each operation gives the bits that its scalar form would. */
#ifndef PKI_BASE_LANES_H
#define PKI_BASE_LANES_H

#include "base/maths.h"

/* Floats4 holds four floats. Bits4 holds four 32-bit words; a comparison gives all ones or zero in each.
 * f4_signs and b4_signs gather the top bit of each lane, the first lane lowest. No pointer needs to be aligned. */

/* clang-format off */
#if !defined(PK_NO_SIMD) && (defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC)))
#include <emmintrin.h>

typedef __m128 Floats4;
typedef __m128i Bits4;

PKI_INLINE Floats4 f4_load(const void *at) { return _mm_loadu_ps(at); }
PKI_INLINE void f4_store(void *at, Floats4 a) { _mm_storeu_ps(at, a); }
PKI_INLINE Floats4 f4_of(float a, float b, float c, float d) { return _mm_setr_ps(a, b, c, d); }
PKI_INLINE Floats4 f4_splat(float a) { return _mm_set1_ps(a); }
PKI_INLINE Floats4 f4_add(Floats4 a, Floats4 b) { return _mm_add_ps(a, b); }
PKI_INLINE Floats4 f4_sub(Floats4 a, Floats4 b) { return _mm_sub_ps(a, b); }
PKI_INLINE Floats4 f4_mul(Floats4 a, Floats4 b) { return _mm_mul_ps(a, b); }
PKI_INLINE Floats4 f4_div(Floats4 a, Floats4 b) { return _mm_div_ps(a, b); }
PKI_INLINE Floats4 f4_sqrt(Floats4 a) { return _mm_sqrt_ps(a); }
PKI_INLINE Floats4 f4_min(Floats4 a, Floats4 b) { return _mm_min_ps(a, b); }
PKI_INLINE Floats4 f4_max(Floats4 a, Floats4 b) { return _mm_max_ps(a, b); }
PKI_INLINE Bits4 f4_less(Floats4 a, Floats4 b) { return _mm_castps_si128(_mm_cmplt_ps(a, b)); }
PKI_INLINE Bits4 f4_at_most(Floats4 a, Floats4 b) { return _mm_castps_si128(_mm_cmple_ps(a, b)); }
PKI_INLINE Bits4 f4_equal(Floats4 a, Floats4 b) { return _mm_castps_si128(_mm_cmpeq_ps(a, b)); }
PKI_INLINE Bits4 b4_of(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { return _mm_setr_epi32((int)a, (int)b, (int)c, (int)d); }
PKI_INLINE Bits4 f4_as_bits(Floats4 a) { return _mm_castps_si128(a); }
PKI_INLINE Floats4 b4_as_floats(Bits4 a) { return _mm_castsi128_ps(a); }
PKI_INLINE Bits4 b4_splat(uint32_t a) { return _mm_set1_epi32((int)a); }
PKI_INLINE Bits4 b4_add(Bits4 a, Bits4 b) { return _mm_add_epi32(a, b); }
PKI_INLINE Bits4 b4_and(Bits4 a, Bits4 b) { return _mm_and_si128(a, b); }
PKI_INLINE Bits4 b4_or(Bits4 a, Bits4 b) { return _mm_or_si128(a, b); }
PKI_INLINE Bits4 b4_xor(Bits4 a, Bits4 b) { return _mm_xor_si128(a, b); }
PKI_INLINE Bits4 b4_unless(Bits4 a, Bits4 b) { return _mm_andnot_si128(b, a); }
PKI_INLINE Bits4 b4_equal(Bits4 a, Bits4 b) { return _mm_cmpeq_epi32(a, b); }
PKI_INLINE uint32_t b4_signs(Bits4 a) { return (uint32_t)_mm_movemask_ps(_mm_castsi128_ps(a)); }
PKI_INLINE void f4_transpose(Floats4 rows[4]) { _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]); }

#elif !defined(PK_NO_SIMD) && (defined(__aarch64__) || defined(_M_ARM64))
#include <arm_neon.h>

typedef float32x4_t Floats4;
typedef uint32x4_t Bits4;

PKI_INLINE Floats4 f4_load(const void *at) { return vreinterpretq_f32_u8(vld1q_u8(at)); }
PKI_INLINE void f4_store(void *at, Floats4 a) { vst1q_u8(at, vreinterpretq_u8_f32(a)); }
PKI_INLINE Floats4 f4_of(float a, float b, float c, float d) { const float all[] = {a, b, c, d}; return vld1q_f32(all); }
PKI_INLINE Floats4 f4_splat(float a) { return vdupq_n_f32(a); }
PKI_INLINE Floats4 f4_add(Floats4 a, Floats4 b) { return vaddq_f32(a, b); }
PKI_INLINE Floats4 f4_sub(Floats4 a, Floats4 b) { return vsubq_f32(a, b); }
PKI_INLINE Floats4 f4_mul(Floats4 a, Floats4 b) { return vmulq_f32(a, b); }
PKI_INLINE Floats4 f4_div(Floats4 a, Floats4 b) { return vdivq_f32(a, b); }
PKI_INLINE Floats4 f4_sqrt(Floats4 a) { return vsqrtq_f32(a); }
/* NEON's own minimum and maximum treat zeros and NaN differently from pki_min and pki_max. */
PKI_INLINE Floats4 f4_min(Floats4 a, Floats4 b) { return vbslq_f32(vcltq_f32(a, b), a, b); }
PKI_INLINE Floats4 f4_max(Floats4 a, Floats4 b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }
PKI_INLINE Bits4 f4_less(Floats4 a, Floats4 b) { return vcltq_f32(a, b); }
PKI_INLINE Bits4 f4_at_most(Floats4 a, Floats4 b) { return vcleq_f32(a, b); }
PKI_INLINE Bits4 f4_equal(Floats4 a, Floats4 b) { return vceqq_f32(a, b); }
PKI_INLINE Bits4 b4_of(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { const uint32_t all[] = {a, b, c, d}; return vld1q_u32(all); }
PKI_INLINE Bits4 f4_as_bits(Floats4 a) { return vreinterpretq_u32_f32(a); }
PKI_INLINE Floats4 b4_as_floats(Bits4 a) { return vreinterpretq_f32_u32(a); }
PKI_INLINE Bits4 b4_splat(uint32_t a) { return vdupq_n_u32(a); }
PKI_INLINE Bits4 b4_add(Bits4 a, Bits4 b) { return vaddq_u32(a, b); }
PKI_INLINE Bits4 b4_and(Bits4 a, Bits4 b) { return vandq_u32(a, b); }
PKI_INLINE Bits4 b4_or(Bits4 a, Bits4 b) { return vorrq_u32(a, b); }
PKI_INLINE Bits4 b4_xor(Bits4 a, Bits4 b) { return veorq_u32(a, b); }
PKI_INLINE Bits4 b4_unless(Bits4 a, Bits4 b) { return vbicq_u32(a, b); }
PKI_INLINE Bits4 b4_equal(Bits4 a, Bits4 b) { return vceqq_u32(a, b); }
PKI_INLINE uint32_t b4_signs(Bits4 a) {
    static const int32_t places[4] = {0, 1, 2, 3};
    return vaddvq_u32(vshlq_u32(vshrq_n_u32(a, 31), vld1q_s32(places)));
}
PKI_INLINE void f4_transpose(Floats4 rows[4]) {
    const Floats4 low_even = vzip1q_f32(rows[0], rows[2]), low_odd = vzip1q_f32(rows[1], rows[3]);
    const Floats4 high_even = vzip2q_f32(rows[0], rows[2]), high_odd = vzip2q_f32(rows[1], rows[3]);
    rows[0] = vzip1q_f32(low_even, low_odd);
    rows[1] = vzip2q_f32(low_even, low_odd);
    rows[2] = vzip1q_f32(high_even, high_odd);
    rows[3] = vzip2q_f32(high_even, high_odd);
}

#else
typedef struct Floats4 { float at[4]; } Floats4;
typedef struct Bits4 { uint32_t at[4]; } Bits4;

#define EACH_LANE(Type, value) Type out; PKI_UNROLLED for (int i = 0; i < 4; i++) out.at[i] = (value); return out
PKI_INLINE Floats4 f4_load(const void *at) { Floats4 a; memcpy(&a, at, sizeof a); return a; }
PKI_INLINE void f4_store(void *at, Floats4 a) { memcpy(at, &a, sizeof a); }
PKI_INLINE Floats4 f4_of(float a, float b, float c, float d) { return (Floats4){{a, b, c, d}}; }
PKI_INLINE Floats4 f4_splat(float a) { EACH_LANE(Floats4, a); }
PKI_INLINE Floats4 f4_add(Floats4 a, Floats4 b) { EACH_LANE(Floats4, a.at[i] + b.at[i]); }
PKI_INLINE Floats4 f4_sub(Floats4 a, Floats4 b) { EACH_LANE(Floats4, a.at[i] - b.at[i]); }
PKI_INLINE Floats4 f4_mul(Floats4 a, Floats4 b) { EACH_LANE(Floats4, a.at[i] * b.at[i]); }
PKI_INLINE Floats4 f4_div(Floats4 a, Floats4 b) { EACH_LANE(Floats4, a.at[i] / b.at[i]); }
PKI_INLINE Floats4 f4_sqrt(Floats4 a) { EACH_LANE(Floats4, sqrtf(a.at[i])); }
PKI_INLINE Floats4 f4_min(Floats4 a, Floats4 b) { EACH_LANE(Floats4, pki_min(a.at[i], b.at[i])); }
PKI_INLINE Floats4 f4_max(Floats4 a, Floats4 b) { EACH_LANE(Floats4, pki_max(a.at[i], b.at[i])); }
PKI_INLINE Bits4 f4_less(Floats4 a, Floats4 b) { EACH_LANE(Bits4, 0u - (a.at[i] < b.at[i])); }
PKI_INLINE Bits4 f4_at_most(Floats4 a, Floats4 b) { EACH_LANE(Bits4, 0u - (a.at[i] <= b.at[i])); }
PKI_INLINE Bits4 f4_equal(Floats4 a, Floats4 b) { EACH_LANE(Bits4, 0u - (a.at[i] == b.at[i])); }
PKI_INLINE Bits4 b4_of(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { return (Bits4){{a, b, c, d}}; }
PKI_INLINE Bits4 f4_as_bits(Floats4 a) { Bits4 bits; memcpy(&bits, &a, sizeof a); return bits; }
PKI_INLINE Floats4 b4_as_floats(Bits4 a) { return f4_load(&a); }
PKI_INLINE Bits4 b4_splat(uint32_t a) { EACH_LANE(Bits4, a); }
PKI_INLINE Bits4 b4_add(Bits4 a, Bits4 b) { EACH_LANE(Bits4, a.at[i] + b.at[i]); }
PKI_INLINE Bits4 b4_and(Bits4 a, Bits4 b) { EACH_LANE(Bits4, a.at[i] & b.at[i]); }
PKI_INLINE Bits4 b4_or(Bits4 a, Bits4 b) { EACH_LANE(Bits4, a.at[i] | b.at[i]); }
PKI_INLINE Bits4 b4_xor(Bits4 a, Bits4 b) { EACH_LANE(Bits4, a.at[i] ^ b.at[i]); }
PKI_INLINE Bits4 b4_unless(Bits4 a, Bits4 b) { EACH_LANE(Bits4, a.at[i] & ~b.at[i]); }
PKI_INLINE Bits4 b4_equal(Bits4 a, Bits4 b) { EACH_LANE(Bits4, 0u - (a.at[i] == b.at[i])); }
#undef EACH_LANE
PKI_INLINE uint32_t b4_signs(Bits4 a) {
    return a.at[0] >> 31 | a.at[1] >> 31 << 1 | a.at[2] >> 31 << 2 | a.at[3] >> 31 << 3;
}
/* The lanes are moved as words, since they need not all hold floats. */
PKI_INLINE void f4_transpose(Floats4 rows[4]) {
    const Bits4 a = f4_as_bits(rows[0]), b = f4_as_bits(rows[1]), c = f4_as_bits(rows[2]), d = f4_as_bits(rows[3]);
    PKI_UNROLLED
    for (int i = 0; i < 4; i++) rows[i] = b4_as_floats((Bits4){{a.at[i], b.at[i], c.at[i], d.at[i]}});
}
#endif

PKI_INLINE Bits4 b4_load(const void *at) { return f4_as_bits(f4_load(at)); }
PKI_INLINE void b4_store(void *at, Bits4 a) { f4_store(at, b4_as_floats(a)); }
PKI_INLINE uint32_t f4_signs(Floats4 a) { return b4_signs(f4_as_bits(a)); }
PKI_INLINE Floats4 f4_abs(Floats4 a) { return b4_as_floats(b4_and(f4_as_bits(a), b4_splat(0x7fffffff))); }
PKI_INLINE Floats4 f4_negate(Floats4 a) { return b4_as_floats(b4_xor(f4_as_bits(a), b4_splat(0x80000000))); }
PKI_INLINE Floats4 f4_clamp(Floats4 a, Floats4 low, Floats4 high) { return f4_min(f4_max(a, low), high); }
/* `a` where `mask` is clear, else zero. */
PKI_INLINE Floats4 f4_unless(Floats4 a, Bits4 mask) { return b4_as_floats(b4_unless(f4_as_bits(a), mask)); }
PKI_INLINE Bits4 b4_not(Bits4 a) { return b4_xor(a, b4_splat(UINT32_MAX)); }
/* The lanes that have any of `flags`, and the lanes that are in `set`. */
PKI_INLINE Bits4 b4_have(Bits4 a, uint32_t flags) { return b4_not(b4_equal(b4_and(a, b4_splat(flags)), b4_splat(0))); }
PKI_INLINE Bits4 b4_from_set(uint32_t set) { return b4_have(b4_and(b4_splat(set), b4_of(1, 2, 4, 8)), 15); }
/* `a` where `mask` is set, else `b`. */
PKI_INLINE Floats4 f4_select(Bits4 mask, Floats4 a, Floats4 b) {
    return b4_as_floats(b4_or(b4_and(mask, f4_as_bits(a)), b4_unless(f4_as_bits(b), mask)));
}
/* clang-format on */

/* Loads 16 bytes from each of four records, so that `out[i]` holds the i-th word of each. */
PKI_INLINE void f4_load_columns(const void *a, const void *b, const void *c, const void *d, Floats4 out[4]) {
    out[0] = f4_load(a);
    out[1] = f4_load(b);
    out[2] = f4_load(c);
    out[3] = f4_load(d);
    f4_transpose(out);
}

/* The reverse, which changes `columns`. */
PKI_INLINE void f4_store_rows(void *a, void *b, void *c, void *d, Floats4 columns[4]) {
    f4_transpose(columns);
    f4_store(a, columns[0]);
    f4_store(b, columns[1]);
    f4_store(c, columns[2]);
    f4_store(d, columns[3]);
}

/* The set of the first `count` lanes, or of all four if `count` is larger. */
PKI_INLINE uint32_t pki_first_lanes(uint32_t count) {
    return (1u << pki_min_u32(count, 4)) - 1;
}

PKI_INLINE uint32_t pki_count_lanes(uint32_t set) {
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    return counts[set];
}

/* Writes `first` plus the number of each lane in `set`, and returns how many. It may write up to four words. */
PKI_INLINE uint32_t pki_list_lanes(uint32_t set, uint32_t first, uint32_t *out) {
    static const uint32_t lanes[16][4] = {{0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
                                          {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    b4_store(out, b4_add(b4_load(lanes[set]), b4_splat(first)));
    return pki_count_lanes(set);
}

#endif
