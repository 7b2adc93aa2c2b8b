#include "exact_state.h"

/* In voxels. */
enum {
    TRIANGLE_BUCKET_SIDE = 12,
    BARRIER_BUCKET_SIDE = 4
};

static Bounds bounds_of(const float *c) {
    return (Bounds){{fminf(c[0], fminf(c[3], c[6])), fminf(c[2], fminf(c[5], c[8])), fmaxf(c[0], fmaxf(c[3], c[6])),
                     fmaxf(c[2], fmaxf(c[5], c[8]))},
                    fminf(c[1], fminf(c[4], c[7])),
                    fmaxf(c[1], fmaxf(c[4], c[7]))};
}

ExactTile *pki_exact_create(const RecastInput *input) {
    ExactTile *tile = calloc(1, sizeof *tile);
    if (!tile) return NULL;
    tile->input = input;
    tile->bounds = calloc(input->triangle_count + 1, sizeof *tile->bounds);
    bool done = tile->bounds && LIST_RESERVE(tile->found, input->triangle_count) &&
                pki_plan_index_create(&tile->triangles, input->border, TRIANGLE_BUCKET_SIDE) &&
                pki_plan_index_create(&tile->barrier_index, input->border, BARRIER_BUCKET_SIDE);
    for (uint32_t i = 0; done && i < input->triangle_count; i++) {
        tile->bounds[i] = bounds_of(&input->corners[9 * (size_t)i]);
        done = pki_plan_index_add(&tile->triangles, tile->bounds[i].plan, i);
    }
    if (done) return tile;
    pki_exact_destroy(tile);
    return NULL;
}

bool pki_exact_destroy(ExactTile *tile) {
    bool sound = !tile->out_of_memory;
    pki_plan_index_free(&tile->triangles);
    pki_plan_index_free(&tile->barrier_index);
    void *blocks[] = {
        tile->bounds, tile->found.at, tile->sections.at, tile->breaks.at, tile->barriers.at, tile->near_barriers.at,
        tile};
    for (uint32_t i = 0; i < PK_COUNT(blocks); i++) free(blocks[i]);
    return sound;
}

static bool touch(const Bounds *a, const Bounds *b) {
    return a->bottom <= b->top && a->top >= b->bottom && a->plan.low_x <= b->plan.high_x &&
           a->plan.high_x >= b->plan.low_x && a->plan.low_z <= b->plan.high_z && a->plan.high_z >= b->plan.low_z;
}

void pki_exact_search(ExactTile *tile, Bounds bounds) {
    BucketRange range = pki_plan_index_range(&tile->triangles, bounds.plan);
    tile->found.count = 0;
    for (int z = range.low_z; z <= range.high_z; z++) {
        for (int x = range.low_x; x <= range.high_x; x++) {
            const Indices *bucket = pki_plan_index_bucket(&tile->triangles, x, z);
            for (uint32_t i = 0; i < bucket->count; i++) {
                const Bounds *own = &tile->bounds[bucket->at[i]];
                if (!touch(own, &bounds)) continue;
                /* A triangle that is in several of the buckets is taken from the first. */
                if (x > range.low_x || z > range.low_z) {
                    BucketRange its = pki_plan_index_range(&tile->triangles, own->plan);
                    if ((x > range.low_x && x > its.low_x) || (z > range.low_z && z > its.low_z)) continue;
                }
                tile->found.at[tile->found.count++] = bucket->at[i];
            }
        }
    }
}
