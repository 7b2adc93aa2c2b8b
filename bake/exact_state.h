/* What the files behind exact_tile.h share. */
#ifndef PKI_BAKE_EXACT_STATE_H
#define PKI_BAKE_EXACT_STATE_H

#include "exact_tile.h"
#include "plan_index.h"
#include "surface.h"

typedef struct Bounds {
    PlanBox plan;
    float bottom, top;
} Bounds;

/* Where a vertical plane cuts a triangle. `along` is the position in the plane, and is in order. */
typedef struct Section {
    double along[2], height[2];
    bool steep;
} Section;

struct ExactTile {
    const RecastInput *input;
    bool out_of_memory;
    PlanIndex triangles;
    Bounds *bounds; /* by triangle */
    Indices found;  /* the result of the last search */

    LIST(Section) sections;
    LIST(double) breaks;

    /* For each barrier, the point of its geometry that is nearest the floor, at the floor's height. */
    LIST(Point) barriers;
    PlanIndex barrier_index;
    Indices near_barriers;
};

/* Fills `found` with the triangles whose bounds touch these. */
void pki_exact_search(ExactTile *tile, Bounds bounds);

static inline Point pki_exact_corner(const ExactTile *tile, uint32_t triangle, uint32_t corner) {
    const float *p = &tile->input->corners[9 * (size_t)triangle + 3 * corner];
    return (Point){p[0], p[1], p[2]};
}

static inline Point pki_point_between(Point a, Point b, double share) {
    return (Point){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share};
}

#endif
