#include "plan_index.h"

#include "recast.h"

bool pki_plan_index_create(PlanIndex *index, int border, int bucket_side) {
    int side = (TILE_SIDE + 2 * border) / bucket_side + 1;
    *index = (PlanIndex){border, bucket_side, side, calloc((size_t)side * (size_t)side, sizeof *index->buckets)};
    return index->buckets != NULL;
}

void pki_plan_index_free(PlanIndex *index) {
    for (int i = 0; index->buckets && i < index->side * index->side; i++) free(index->buckets[i].at);
    free(index->buckets);
}

static int bucket_of(const PlanIndex *index, float coordinate) {
    float bucket = (coordinate + (float)index->border) / (float)index->bucket_side;
    return bucket < 0 ? 0 : bucket < (float)index->side ? (int)bucket : index->side - 1;
}

BucketRange pki_plan_index_range(const PlanIndex *index, PlanBox box) {
    return (BucketRange){bucket_of(index, box.low_x), bucket_of(index, box.low_z), bucket_of(index, box.high_x),
                         bucket_of(index, box.high_z)};
}

bool pki_plan_index_add(PlanIndex *index, PlanBox box, uint32_t item) {
    BucketRange range = pki_plan_index_range(index, box);
    for (int z = range.low_z; z <= range.high_z; z++) {
        for (int x = range.low_x; x <= range.high_x; x++) {
            Indices *bucket = pki_plan_index_bucket(index, x, z);
            if (!LIST_PUSH(*bucket, item)) return false;
        }
    }
    return true;
}
