/* Clipper, as C: merges the walls of a floor plan, and finds the floor that keeps clear of them. */
#ifndef PKI_BAKE_POLYGONS_H
#define PKI_BAKE_POLYGONS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    POLYGON_UNITS = 4096 /* in a cell's width; Clipper computes in whole numbers */
};

/* Seen from above: y is the world's z. */
typedef struct PlanPoint {
    double x, y;
} PlanPoint;

/* A polygon, filled by the even-odd rule, or a line through its corners if `open`. */
typedef struct PlanShape {
    uint32_t first_corner, corner_count;
    bool open;
} PlanShape;

/* In cell widths. */
typedef struct PlanWalls {
    const PlanPoint *corners;
    const PlanShape *shapes;
    uint32_t shape_count;
    PlanPoint low, high; /* the edges of the map */
    double line_width;   /* given to lines, and to polygons that are thinner */
    double clearance;    /* between the floor and the walls or the map's edges */
} PlanWalls;

/* In POLYGON_UNITS. The outside lies towards (to.y - from.y, from.x - to.x). */
typedef struct RegionEdge {
    PlanPoint from, to;
} RegionEdge;

/* An area, as the edges of all its outlines and holes. They do not cross. */
typedef struct Region {
    RegionEdge *edges;
    uint32_t edge_count;
} Region;

/* False if out of memory. The caller frees both lists of edges, whatever the result. */
bool pki_polygons_combine(const PlanWalls *drawn, Region *walls, Region *floor);

#ifdef __cplusplus
}
#endif
#endif
