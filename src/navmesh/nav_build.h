/* The stages of making a navmesh. Each sets the mesh's `failed` if memory runs out. */
#ifndef PKI_NAVMESH_NAV_BUILD_H
#define PKI_NAVMESH_NAV_BUILD_H

#include "navmesh/nav_triangles.h"

/* An empty mesh for coordinates of up to `extent`. Null if out of memory. */
NavMesh *pki_nav_begin(const pk_allocator *allocator, float extent);
/* Takes joined triangles, and makes all the rest. It destroys the mesh if it fails. */
pk_status pki_nav_finish(NavMesh *mesh, const NavFeatures *features, NavMesh **out, pk_error *error);

/* Either winding. One with no area in plan is left out. */
void pki_nav_add_triangle(NavMesh *mesh, Vec3 a, Vec3 b, Vec3 c);
/* Removes each triangle that lies on an earlier one and shares an edge with it. Before joining only. */
void pki_nav_drop_duplicates(NavMesh *mesh);
/* Joins the borders that have the same ends. */
void pki_nav_join(NavMesh *mesh);
/* Each adds two triangles at the end: for an edge, a part of its own triangle, then of its twin's if it has one. The
 * first part of the edge keeps its name. False, with nothing changed, if a part would have no area. */
bool pki_nav_split_edge(NavMesh *mesh, NavEdge edge, Vec3 at);
bool pki_nav_split_triangle(NavMesh *mesh, uint32_t triangle, Vec3 at);
/* Flips the edges until the mesh is Delaunay in plan: walks and searches cross far fewer round triangles than thin. */
void pki_nav_round_triangles(NavMesh *mesh);

void pki_nav_build_tree(NavMesh *mesh);
/* Splits triangles along the doors, makes `extras`, and marks the edges. It leaves the tree up to date. */
void pki_nav_cut_doors(NavMesh *mesh);
void pki_nav_find_regions(NavMesh *mesh);
/* Tells the tree which regions lie under each box. */
void pki_nav_mark_tree(NavMesh *mesh);
/* After the doors and connections are placed, and before corners are found. */
void pki_nav_make_outline(NavMesh *mesh);
void pki_nav_find_corners(NavMesh *mesh);
void pki_nav_find_pockets(NavMesh *mesh);

enum {
    NAV_TREE_DEPTH = 64
};

/* Goes through the triangles of the leaves that touch a rectangle. */
typedef struct NavOverlap {
    const NavMesh *mesh;
    Vec2 low, high;
    uint32_t next, end; /* in `boxed` */
    uint32_t depth, stack[NAV_TREE_DEPTH];
} NavOverlap;

void pki_nav_overlap_begin(NavOverlap *overlap, const NavMesh *mesh, Vec2 low, Vec2 high);
/* PKI_NONE after the last. */
uint32_t pki_nav_overlap_next(NavOverlap *overlap);

#endif
