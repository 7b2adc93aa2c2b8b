/* A navmesh while it is being baked: joined triangles, with x and z in voxels or finer units. */
#ifndef PKI_BAKE_SURFACE_H
#define PKI_BAKE_SURFACE_H

#include "common.h"
#include "recast.h"

#include <math.h>

#define NO_FACE UINT32_MAX

typedef struct Point {
    double x, y, z;
} Point;

/* Edge i runs from corner i to the next. */
typedef struct Face {
    uint32_t corners[3], neighbours[3];
    uint16_t region;
    bool queued;
} Face;

typedef struct Surface {
    LIST(Point) points;
    LIST(Face) faces;
} Surface;

static inline void pki_face_corners(const Surface *surface, uint32_t face, Point corners[3]) {
    for (int k = 0; k < 3; k++) corners[k] = surface->points.at[surface->faces.at[face].corners[k]];
}

static inline double pki_point_gap(Point a, Point b) {
    return hypot(b.x - a.x, b.z - a.z);
}

/* In plan; positive if the triangle faces up. */
static inline double pki_twice_area(Point a, Point b, Point c) {
    return (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z);
}

/* The triangle's height at `p`, and the least of that point's barycentric weights, which is negative outside. */
static inline double pki_height_on(const Point corners[3], Point p, double *least_weight) {
    double area = pki_twice_area(corners[0], corners[1], corners[2]);
    double a = pki_twice_area(p, corners[1], corners[2]) / area, b = pki_twice_area(corners[0], p, corners[2]) / area;
    double c = 1 - a - b, least = a < b ? a : b;
    *least_weight = least < c ? least : c;
    return a * corners[0].y + b * corners[1].y + c * corners[2].y;
}

/* These give false if out of memory. */

/* Finds the faces' neighbours, and flips edges until no triangle is needlessly thin. The faces are all of region 0. */
bool pki_surface_make_delaunay(Surface *surface);
/* Makes a tile's outline into a surface that keeps within `tolerance` of the voxels' heights. Recast's own detail mesh
 * is not used, since its triangles do not meet edge to edge. */
bool pki_surface_add_detail(Surface *surface, const RecastTile *tile, const RecastOutline *outline, double tolerance);
/* Moves each point to the height of the nearest triangle of `input` that is within `reach`. */
bool pki_surface_snap(Surface *surface, const RecastInput *input, double reach);
/* Makes the faces of neighbouring tiles share their corners, where their heights are within `reach`. Neighbours and
 * regions mean nothing afterwards. */
bool pki_surface_stitch(Surface *surface, double reach);

#endif
