/* Finds the things in a tile that lie near a place, by a grid of buckets over the tile's plan. */
#ifndef PKI_BAKE_PLAN_INDEX_H
#define PKI_BAKE_PLAN_INDEX_H

#include "common.h"

/* In voxels from the tile's corner. */
typedef struct PlanBox {
    float low_x, low_z, high_x, high_z;
} PlanBox;

typedef LIST(uint32_t) Indices;

typedef struct PlanIndex {
    int border, bucket_side, side; /* the first two in voxels, the last in buckets */
    Indices *buckets;
} PlanIndex;

/* The buckets from `low` to `high`, both included. */
typedef struct BucketRange {
    int low_x, low_z, high_x, high_z;
} BucketRange;

/* These give false if out of memory. The index covers a tile and `border` voxels round it. */
bool pki_plan_index_create(PlanIndex *index, int border, int bucket_side);
bool pki_plan_index_add(PlanIndex *index, PlanBox box, uint32_t item);
void pki_plan_index_free(PlanIndex *index);

BucketRange pki_plan_index_range(const PlanIndex *index, PlanBox box);

static inline Indices *pki_plan_index_bucket(const PlanIndex *index, int x, int z) {
    return &index->buckets[z * index->side + x];
}

#endif
