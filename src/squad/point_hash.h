/* Points hashed by their cells in plan, for asking whether any that is near a place passes a test. */
#ifndef PKI_SQUAD_POINT_HASH_H
#define PKI_SQUAD_POINT_HASH_H

#include "base/maths.h"

typedef struct PointHash {
    Vec3 *points;
    uint32_t *next, *first; /* by point and by bucket: the index of a point, plus one */
    uint32_t count, capacity, bucket_mask;
    /* A cell is twice as wide as the reach of a question, so four hold all that are within it. */
    double cells_a_metre;
} PointHash;

PKI_INLINE uint32_t pki_point_hash_buckets(uint32_t capacity) {
    uint32_t count = 16;
    while (count < capacity) count *= 2;
    return count;
}

PKI_INLINE size_t pki_point_hash_size(uint32_t capacity) {
    return capacity * (sizeof(Vec3) + sizeof(uint32_t)) + pki_point_hash_buckets(capacity) * sizeof(uint32_t);
}

/* An empty one, in pki_point_hash_size bytes of `memory`. No question may reach further than `reach` metres. */
PKI_INLINE PointHash pki_point_hash(void *memory, uint32_t capacity, float reach) {
    uint32_t *next = (uint32_t *)((Vec3 *)memory + capacity), buckets = pki_point_hash_buckets(capacity);
    memset(next + capacity, 0, buckets * sizeof *next);
    return (PointHash){memory, next, next + capacity, 0, capacity, buckets - 1, 0.499 / pki_max(reach, 0.01f)};
}

/* Rounds down, modulo 2^32. */
PKI_INLINE uint32_t pki_hash_cell(double cells) {
    return (uint32_t)(int64_t)(cells + 0x1p32);
}

PKI_INLINE uint32_t *pki_cell_bucket(const PointHash *hash, uint32_t column, uint32_t row) {
    return &hash->first[(column * 0x9e37u + row) & hash->bucket_mask];
}

/* It does nothing once the hash is full. */
PKI_INLINE void pki_point_hash_add(PointHash *hash, Vec3 point) {
    if (hash->count == hash->capacity) return;
    uint32_t *first = pki_cell_bucket(hash, pki_hash_cell(point.x * hash->cells_a_metre),
                                      pki_hash_cell(point.z * hash->cells_a_metre));
    hash->points[hash->count] = point;
    hash->next[hash->count] = *first;
    *first = ++hash->count;
}

typedef bool (*PointTest)(const void *context, uint32_t index);

/* Whether a point within `reach` of `at` in plan passes the test. One that is barely further off may be tested too. */
PKI_INLINE bool pki_point_hash_any(const PointHash *hash, Vec3 at, float reach, PointTest test, const void *context) {
    uint32_t column = pki_hash_cell(at.x * hash->cells_a_metre - 0.5),
             row = pki_hash_cell(at.z * hash->cells_a_metre - 0.5);
    float most = reach * reach * 1.001f;
    for (uint32_t corner = 0; corner < 4; corner++)
        for (uint32_t i = *pki_cell_bucket(hash, column + corner / 2, row + corner % 2); i; i = hash->next[i - 1]) {
            Vec2 way = v3_plan(v3_sub(hash->points[i - 1], at));
            if (v2_dot(way, way) <= most && test(context, i - 1)) return true;
        }
    return false;
}

#endif
