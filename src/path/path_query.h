/* Searches over a navmesh: paths, floods and what can be reached. Each needs a scratch, and may run on any thread. */
#ifndef PKI_PATH_PATH_QUERY_H
#define PKI_PATH_PATH_QUERY_H

#include "navmesh/nav_query.h"

/* Adds the tables that speed up searches to a new mesh, before any scratch is made for it. Paths are as short without
 * them. */
pk_status pki_path_build_tables(NavMesh *mesh, pk_error *error);

NavScratch *pki_nav_scratch_create(const pk_allocator *allocator, const NavMesh *mesh);
void pki_nav_scratch_destroy(NavScratch *scratch);
/* True, once, if a search gave up for lack of memory since the last call. */
bool pki_nav_scratch_failed(NavScratch *scratch);

/* The point nearest to `to` that is a short walk from `from`: on its floor, and on its side of walls. */
NavPoint pki_nav_nearest_from(const Nav *nav, NavPoint from, Vec3 to);
/* Uniform by area. With a polygon for `from`, only where a walk from it leads; with PKI_NONE, anywhere. */
NavPoint pki_nav_random_point(const Nav *nav, uint32_t from, uint64_t *stream);
/* Whether a path leads from one polygon to the other, through open doors and connections. */
bool pki_nav_connected(const Nav *nav, uint32_t from, uint32_t to);

typedef struct NavLead {
    Vec3 corner;
    float least;   /* no path by way of the corner is shorter */
    float doubt;   /* from 0 to 1: how likely it is to lead the wrong way */
    uint32_t work; /* as in NavPath; it is set even if there is no lead */
} NavLead;

typedef struct NavReached {
    uint32_t polygon;
    float distance; /* of the walk to its nearest part */
} NavReached;

/* The polygons within a walk of `range`, taking no connection. `*out` lasts until the scratch's next flood. Until its
 * next search of any kind, pki_nav_flood_distance gives the exact walk to a point: infinity if beyond the range. */
uint32_t pki_nav_flood(const Nav *nav, NavPoint from, float range, const NavReached **out);
float pki_nav_flood_distance(const Nav *nav, NavPoint to);

void pki_nav_find_path(const Nav *nav, NavPoint from, NavPoint to, NavPath *out);
/* The same, but false if it needs more than about `most_work` in all. A later call with more goes on from there, if
 * the ends and the doors are the same and the scratch has run no other search; else it starts again. Either way the
 * result depends on the arguments alone, so a save need hold only those. */
bool pki_nav_advance_path(const Nav *nav, NavPoint from, NavPoint to, uint32_t most_work, NavPath *out);
/* The corner in sight that seems best to make for, at a small part of a search's cost. It ignores closed doors. False
 * if there is none, if no path leads to `to`, or if the mesh has labels, which give the path itself as cheaply. */
bool pki_nav_find_lead(const Nav *nav, NavPoint from, NavPoint to, NavLead *lead);

#endif
