/* Hashing and random streams, the same on every platform. */
#ifndef PKI_BASE_HASH_H
#define PKI_BASE_HASH_H

#include "base/platform.h"

/* SplitMix64's finaliser. */
PKI_INLINE uint64_t pki_mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

/* Adds a word to a running hash. Finish with pki_mix. */
PKI_INLINE uint64_t pki_hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u + 1;
    return hash ^ hash >> 29;
}

uint64_t pki_hash_bytes(const void *data, size_t size);

PKI_INLINE uint64_t pki_hash_text(const char *text) {
    return pki_hash_bytes(text, strlen(text));
}

PKI_INLINE uint64_t pki_random_next(uint64_t *stream) {
    return pki_mix(*stream += 0x9e3779b97f4a7c15u);
}

/* From 0 up to `bound`. */
PKI_INLINE uint32_t pki_random_below(uint64_t *stream, uint32_t bound) {
    return (uint32_t)((pki_random_next(stream) >> 32) * bound >> 32);
}

/* From 0 up to 1. */
PKI_INLINE float pki_random_unit(uint64_t *stream) {
    return (float)(pki_random_next(stream) >> 40) * (1.0f / 16777216);
}

#endif
