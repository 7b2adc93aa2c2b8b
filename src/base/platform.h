/* What the core asks of the compiler. Every source file includes this before its first function. */
#ifndef PKI_BASE_PLATFORM_H
#define PKI_BASE_PLATFORM_H

/* Fused or reordered float operations differ between targets. Our own build forbids them by flags; these do it
 * under anyone else's. */
#ifndef PK_STRICT_FLAGS
#if defined(__clang__) && defined(__FAST_MATH__)
#error "Under Clang, -ffast-math overrides the pragmas that keep Picket deterministic: add -fno-fast-math for this file"
#elif defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off", "no-fast-math")
#elif defined(_MSC_VER)
#pragma float_control(precise, on)
#pragma fp_contract(off)
#endif
#endif

#include "picket/base.h"

#include <math.h>
#include <string.h>

#if defined(__GNUC__)
#define PKI_INLINE static inline __attribute__((always_inline))
#define PKI_NOINLINE __attribute__((noinline))
#define PKI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* Without the empty statement, GCC deletes a loop or a function that only prefetches. */
#define PKI_PREFETCH(address)                                                                                          \
    do {                                                                                                               \
        __builtin_prefetch(address);                                                                                   \
        __asm__ volatile("");                                                                                          \
    } while (0)
#define PKI_UNROLLED _Pragma("GCC unroll 8")
#else
#define PKI_INLINE static inline
#define PKI_NOINLINE
#define PKI_UNLIKELY(condition) (condition)
#define PKI_PREFETCH(address) ((void)(address))
#define PKI_UNROLLED
#endif

/* No index. */
#define PKI_NONE UINT32_MAX

/* The index of the lowest set bit; `bits` is not zero. */
PKI_INLINE uint32_t pki_lowest_bit(uint64_t bits) {
#if defined(__GNUC__)
    return (uint32_t)__builtin_ctzll(bits);
#else
    uint32_t index = 0;
    while (!(bits >> index & 1)) index++;
    return index;
#endif
}

#endif
