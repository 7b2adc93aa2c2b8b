/* The walk's kernel for each instruction set, and the choice among them. */
#include "base/lanes.h"
#include "geometry/bvh_layout.h"

#if !defined(PK_NO_SIMD) && (defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC)))
#define BVH_HAS_SSE2
#include <immintrin.h>
/* GCC for Windows does not align the stack for AVX. */
#if defined(__GNUC__) && (defined(__clang__) || !defined(_WIN32))
#define BVH_HAS_AVX2
#define BVH_AVX2_TARGET __attribute__((target("avx2,fma")))
#include <cpuid.h>
#elif defined(_MSC_VER) && !defined(__clang__)
#define BVH_HAS_AVX2
#define BVH_AVX2_TARGET
#include <intrin.h>
#endif
#elif !defined(PK_NO_SIMD) && (defined(__aarch64__) || defined(_M_ARM64))
#define BVH_HAS_NEON
#include <arm_neon.h>
#endif

#if defined(BVH_HAS_SSE2)
/* As the portable one below, with the axes side by side. */
PKI_INLINE void bvh_prepare(BvhRay *prepared, const Ray *ray) {
    const float *ends = (const float *)ray;
    const __m128 sign = _mm_castsi128_ps(_mm_set1_epi32(INT32_MIN)), tail = _mm_loadu_ps(ends + 2);
    __m128 from = _mm_loadu_ps(ends), way = _mm_sub_ps(_mm_shuffle_ps(tail, tail, _MM_SHUFFLE(1, 3, 2, 1)), from);
    __m128 run = _mm_andnot_ps(sign, way), speed = _mm_div_ps(_mm_set1_ps(1), _mm_add_ps(run, _mm_set1_ps(1e-12f)));
    __m128 slack = _mm_mul_ps(_mm_add_ps(_mm_andnot_ps(sign, from), run), _mm_set1_ps(0x1p-20f));
    slack = _mm_mul_ps(_mm_add_ps(slack, _mm_set1_ps(1e-6f)), speed);
    __m128 scale = _mm_or_ps(speed, _mm_and_ps(sign, way)), shift = _mm_mul_ps(_mm_xor_ps(sign, from), scale);
    __m128i planes = _mm_or_si128(_mm_srli_epi32(_mm_castps_si128(way), 31), _mm_setr_epi32(0, 2, 4, 0));
    _mm_storeu_ps(prepared->from, from);
    _mm_storeu_ps(prepared->way, way);
    _mm_storeu_ps(prepared->scale, scale);
    _mm_storeu_ps(prepared->enter_shift, _mm_sub_ps(shift, slack));
    _mm_storeu_ps(prepared->leave_shift, _mm_add_ps(shift, slack));
    _mm_storeu_si128((__m128i *)prepared->enter_plane, _mm_slli_epi32(planes, 5));
    prepared->reach = 1;
    prepared->length = fabsf(prepared->way[0]) + fabsf(prepared->way[1]) + fabsf(prepared->way[2]) + 1e-12f;
}
#else
PKI_INLINE void bvh_prepare(BvhRay *prepared, const Ray *ray) {
    const float from[4] = {ray->from.x, ray->from.y, ray->from.z}, to[4] = {ray->to.x, ray->to.y, ray->to.z};
    for (uint32_t axis = 0; axis < 4; axis++) {
        float way = to[axis] - from[axis];
        float slack = (fabsf(from[axis]) + fabsf(way)) * 0x1p-20f + 1e-6f;
        /* The nudge is far below the slack, and spares a division by zero. */
        float speed = 1 / (fabsf(way) + 1e-12f), scale = way < 0 ? -speed : speed;
        prepared->from[axis] = from[axis];
        prepared->way[axis] = way;
        prepared->scale[axis] = scale;
        prepared->enter_shift[axis] = -from[axis] * scale - slack * speed;
        prepared->leave_shift[axis] = -from[axis] * scale + slack * speed;
        prepared->enter_plane[axis] = (2 * axis + (way < 0)) * BVH_WIDTH * (uint32_t)sizeof(float);
    }
    prepared->reach = 1;
    prepared->length = fabsf(prepared->way[0]) + fabsf(prepared->way[1]) + fabsf(prepared->way[2]) + 1e-12f;
}
#endif

void pki_bvh_start(BvhWalk *walk, const Ray *rays, const uint8_t *wanted, uint32_t count) {
    uint32_t node_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        bvh_prepare(&walk->probes[i], &rays[i]);
        walk->nodes[node_count] = i;
        node_count += wanted[i];
    }
    walk->node_count = node_count;
}

/* Appends visits by `ray` to some of a node's children. It may write past the end that it returns. */
PKI_INLINE uint32_t *bvh_one_push(uint32_t *end, const BvhNode *node, const BvhPackings *packings, uint32_t set,
                                  uint32_t ray) {
    uint32_t lanes = packings->lanes[set], count = packings->counts[set];
    end[0] = node->children[lanes & 7] | ray;
    end[1] = node->children[lanes >> 4 & 7] | ray;
    end[2] = node->children[lanes >> 8 & 7] | ray;
    for (uint32_t i = 3; i < count; i++) end[i] = node->children[lanes >> 4 * i & 7] | ray;
    return end + count;
}

/* Copies a set of BVH_WIDTH floats, with no gaps. It may write all BVH_WIDTH. */
PKI_INLINE void bvh_one_pack(float *to, const float *from, const BvhPackings *packings, uint32_t set) {
    const uint32_t lanes = packings->lanes[set];
    PKI_UNROLLED
    for (uint32_t i = 0; i < BVH_WIDTH; i++) to[i] = from[lanes >> 4 * i & 7];
}

/* clang-format off */
typedef float bvh_one_Lanes;
PKI_INLINE float bvh_one_load(const float *at) { return *at; }
#define bvh_one_load_any bvh_one_load
PKI_INLINE void bvh_one_store(float *at, float a) { *at = a; }
PKI_INLINE float bvh_one_splat(float a) { return a; }
PKI_INLINE float bvh_one_add(float a, float b) { return a + b; }
PKI_INLINE float bvh_one_sub(float a, float b) { return a - b; }
PKI_INLINE float bvh_one_mul(float a, float b) { return a * b; }
PKI_INLINE float bvh_one_divide(float a, float b) { return a / b; }
PKI_INLINE float bvh_one_mul_add(float a, float b, float c) { return a * b + c; }
PKI_INLINE float bvh_one_mul_sub(float a, float b, float c) { return a * b - c; }
PKI_INLINE float bvh_one_least(float a, float b) { return pki_min(a, b); }
PKI_INLINE float bvh_one_most(float a, float b) { return pki_max(a, b); }
PKI_INLINE float bvh_one_times_sign(float a, float b) { return a * (float)(1 - 2 * (b < 0)); }
PKI_INLINE uint32_t bvh_one_at_most(float a, float b) { return a <= b; }
#define KERNEL(name) bvh_one_##name
#define KERNEL_LANES 1
#define KERNEL_TARGET
#include "geometry/bvh_kernel.inc"

#if defined(BVH_HAS_SSE2)
typedef __m128 bvh_four_Lanes;
PKI_INLINE __m128 bvh_four_load(const float *at) { return _mm_load_ps(at); }
PKI_INLINE __m128 bvh_four_splat(float a) { return _mm_set1_ps(a); }
PKI_INLINE __m128 bvh_four_add(__m128 a, __m128 b) { return _mm_add_ps(a, b); }
PKI_INLINE __m128 bvh_four_sub(__m128 a, __m128 b) { return _mm_sub_ps(a, b); }
PKI_INLINE __m128 bvh_four_mul(__m128 a, __m128 b) { return _mm_mul_ps(a, b); }
PKI_INLINE __m128 bvh_four_mul_add(__m128 a, __m128 b, __m128 c) { return _mm_add_ps(_mm_mul_ps(a, b), c); }
PKI_INLINE __m128 bvh_four_mul_sub(__m128 a, __m128 b, __m128 c) { return _mm_sub_ps(_mm_mul_ps(a, b), c); }
PKI_INLINE __m128 bvh_four_least(__m128 a, __m128 b) { return _mm_min_ps(a, b); }
PKI_INLINE __m128 bvh_four_most(__m128 a, __m128 b) { return _mm_max_ps(a, b); }
PKI_INLINE __m128 bvh_four_times_sign(__m128 a, __m128 b) {
    return _mm_xor_ps(a, _mm_and_ps(b, _mm_castsi128_ps(_mm_set1_epi32(INT32_MIN))));
}
PKI_INLINE uint32_t bvh_four_at_most(__m128 a, __m128 b) { return (uint32_t)_mm_movemask_ps(_mm_cmple_ps(a, b)); }
#elif defined(BVH_HAS_NEON)
typedef float32x4_t bvh_four_Lanes;
PKI_INLINE float32x4_t bvh_four_load(const float *at) { return vld1q_f32(at); }
PKI_INLINE float32x4_t bvh_four_splat(float a) { return vdupq_n_f32(a); }
PKI_INLINE float32x4_t bvh_four_add(float32x4_t a, float32x4_t b) { return vaddq_f32(a, b); }
PKI_INLINE float32x4_t bvh_four_sub(float32x4_t a, float32x4_t b) { return vsubq_f32(a, b); }
PKI_INLINE float32x4_t bvh_four_mul(float32x4_t a, float32x4_t b) { return vmulq_f32(a, b); }
PKI_INLINE float32x4_t bvh_four_mul_add(float32x4_t a, float32x4_t b, float32x4_t c) { return vfmaq_f32(c, a, b); }
PKI_INLINE float32x4_t bvh_four_mul_sub(float32x4_t a, float32x4_t b, float32x4_t c) {
    return vsubq_f32(vmulq_f32(a, b), c);
}
PKI_INLINE float32x4_t bvh_four_least(float32x4_t a, float32x4_t b) { return vminq_f32(a, b); }
PKI_INLINE float32x4_t bvh_four_most(float32x4_t a, float32x4_t b) { return vmaxq_f32(a, b); }
PKI_INLINE float32x4_t bvh_four_times_sign(float32x4_t a, float32x4_t b) {
    uint32x4_t sign = vandq_u32(vreinterpretq_u32_f32(b), vdupq_n_u32(0x80000000u));
    return vreinterpretq_f32_u32(veorq_u32(vreinterpretq_u32_f32(a), sign));
}
PKI_INLINE uint32_t bvh_four_at_most(float32x4_t a, float32x4_t b) {
    static const uint32_t bits[4] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vcleq_f32(a, b), vld1q_u32(bits)));
}
#endif

#if defined(BVH_HAS_SSE2) || defined(BVH_HAS_NEON)
#define BVH_HAS_FOUR_LANES
#define bvh_four_load_any f4_load
#define bvh_four_store f4_store
#define bvh_four_divide f4_div
#define bvh_four_push bvh_one_push
#define bvh_four_pack bvh_one_pack
#define KERNEL(name) bvh_four_##name
#define KERNEL_LANES 4
#define KERNEL_TARGET
#include "geometry/bvh_kernel.inc" /* NOLINT(readability-duplicate-include) */
#endif

#if defined(BVH_HAS_AVX2)
#define BVH_AVX2_INLINE BVH_AVX2_TARGET PKI_INLINE
typedef __m256 bvh_eight_Lanes;
BVH_AVX2_INLINE __m256 bvh_eight_load(const float *at) { return _mm256_load_ps(at); }
BVH_AVX2_INLINE __m256 bvh_eight_load_any(const float *at) { return _mm256_loadu_ps(at); }
BVH_AVX2_INLINE void bvh_eight_store(float *at, __m256 a) { _mm256_storeu_ps(at, a); }
BVH_AVX2_INLINE __m256 bvh_eight_splat(float a) { return _mm256_set1_ps(a); }
BVH_AVX2_INLINE __m256 bvh_eight_add(__m256 a, __m256 b) { return _mm256_add_ps(a, b); }
BVH_AVX2_INLINE __m256 bvh_eight_sub(__m256 a, __m256 b) { return _mm256_sub_ps(a, b); }
BVH_AVX2_INLINE __m256 bvh_eight_mul(__m256 a, __m256 b) { return _mm256_mul_ps(a, b); }
BVH_AVX2_INLINE __m256 bvh_eight_divide(__m256 a, __m256 b) { return _mm256_div_ps(a, b); }
BVH_AVX2_INLINE __m256 bvh_eight_mul_add(__m256 a, __m256 b, __m256 c) { return _mm256_fmadd_ps(a, b, c); }
BVH_AVX2_INLINE __m256 bvh_eight_mul_sub(__m256 a, __m256 b, __m256 c) { return _mm256_fmsub_ps(a, b, c); }
BVH_AVX2_INLINE __m256 bvh_eight_least(__m256 a, __m256 b) { return _mm256_min_ps(a, b); }
BVH_AVX2_INLINE __m256 bvh_eight_most(__m256 a, __m256 b) { return _mm256_max_ps(a, b); }
BVH_AVX2_INLINE __m256 bvh_eight_times_sign(__m256 a, __m256 b) {
    return _mm256_xor_ps(a, _mm256_and_ps(b, _mm256_castsi256_ps(_mm256_set1_epi32(INT32_MIN))));
}
BVH_AVX2_INLINE uint32_t bvh_eight_at_most(__m256 a, __m256 b) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}
/* clang-format on */

/* The permutation that moves a set of lanes to the front. */
BVH_AVX2_INLINE __m256i bvh_eight_packing(const BvhPackings *packings, uint32_t set) {
    return _mm256_srlv_epi32(_mm256_set1_epi32((int)packings->lanes[set]),
                             _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
}

BVH_AVX2_INLINE uint32_t *bvh_eight_push(uint32_t *end, const BvhNode *node, const BvhPackings *packings, uint32_t set,
                                         uint32_t ray) {
    __m256i visits = _mm256_or_si256(_mm256_load_si256((const __m256i *)node->children), _mm256_set1_epi32((int)ray));
    _mm256_storeu_si256((__m256i *)end, _mm256_permutevar8x32_epi32(visits, bvh_eight_packing(packings, set)));
    return end + packings->counts[set];
}

BVH_AVX2_INLINE void bvh_eight_pack(float *to, const float *from, const BvhPackings *packings, uint32_t set) {
    _mm256_storeu_ps(to, _mm256_permutevar8x32_ps(_mm256_loadu_ps(from), bvh_eight_packing(packings, set)));
}

#define KERNEL(name) bvh_eight_##name
#define KERNEL_LANES 8
#define KERNEL_TARGET BVH_AVX2_TARGET
#include "geometry/bvh_kernel.inc" /* NOLINT(readability-duplicate-include) */

/* The processor must have AVX2 and FMA, and the system must save the wide registers. */
static bool bvh_can_use_avx2(void) {
    const uint32_t fma_xsave_avx = 1u << 12 | 1u << 27 | 1u << 28, avx2 = 1u << 5, wide_registers = 6;
#if defined(__GNUC__)
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & fma_xsave_avx) != fma_xsave_avx) return false;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & avx2)) return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    return (a & wide_registers) == wide_registers;
#else
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return (basic[2] & fma_xsave_avx) == fma_xsave_avx && extended[1] & avx2 &&
           (_xgetbv(0) & wide_registers) == wide_registers;
#endif
}
#endif

BvhKernel pki_bvh_best_kernel(void) {
#if defined(BVH_HAS_AVX2)
    if (bvh_can_use_avx2()) return BVH_AVX2;
#endif
#if defined(BVH_HAS_FOUR_LANES)
    return BVH_FOUR_LANES;
#else
    return BVH_PORTABLE;
#endif
}

bool pki_bvh_advance(const Bvh *bvh, BvhWalk *walk) {
#if defined(BVH_HAS_AVX2)
    if (bvh->kernel == BVH_AVX2) return bvh_eight_advance(bvh, walk);
#endif
#if defined(BVH_HAS_FOUR_LANES)
    if (bvh->kernel == BVH_FOUR_LANES) return bvh_four_advance(bvh, walk);
#endif
    return bvh_one_advance(bvh, walk);
}

BvhGlance pki_bvh_glance(const Bvh *bvh, const Ray *ray) {
#if defined(BVH_HAS_AVX2)
    if (bvh->kernel == BVH_AVX2) return bvh_eight_glance(bvh, ray);
#endif
#if defined(BVH_HAS_FOUR_LANES)
    if (bvh->kernel == BVH_FOUR_LANES) return bvh_four_glance(bvh, ray);
#endif
    return bvh_one_glance(bvh, ray);
}

FanVerdict pki_bvh_judge_fan(const Bvh *bvh, const Sheets *sheets, const RayFan *fan) {
#if defined(BVH_HAS_AVX2)
    if (bvh->kernel == BVH_AVX2) return bvh_eight_judge_fan(bvh, sheets, fan);
#endif
#if defined(BVH_HAS_FOUR_LANES)
    if (bvh->kernel == BVH_FOUR_LANES) return bvh_four_judge_fan(bvh, sheets, fan);
#endif
    return bvh_one_judge_fan(bvh, sheets, fan);
}
