/* Questions about a navmesh, given the state of its doors. All may run on any thread. A null mesh is an open plane,
 * on which every point is walkable and lies in polygon 0. */
#ifndef PKI_LEVEL_NAV_QUERY_H
#define PKI_LEVEL_NAV_QUERY_H

#include "navmesh/nav_mesh.h"
#include "picket/queries.h"

/* One worker's memory for searches. It grows to fit the largest search so far, and never affects a result. */
typedef struct NavScratch NavScratch;

NavScratch *pki_nav_scratch_create(const pk_allocator *allocator, const NavMesh *mesh);
void pki_nav_scratch_destroy(NavScratch *scratch);
/* True, once, if a search gave up for lack of memory since the last call. */
bool pki_nav_scratch_failed(NavScratch *scratch);

typedef struct Nav {
    const NavMesh *mesh;
    const bool *door_open; /* by door; null: all are open */
    NavScratch *scratch;   /* made for this mesh */
} Nav;

/* A point on the surface, with the polygon that holds it. */
typedef struct NavPoint {
    Vec3 at;
    uint32_t polygon;
} NavPoint;

/* The surface above or below `point`, nearest in height; the lowest if `point.y` is NaN. False if there is none. */
bool pki_nav_locate(const Nav *nav, Vec3 point, NavPoint *out);
/* As pki_nav_locate, else the nearest point of the mesh. A border that is a step aside wins over a floor that is a
 * storey away. */
NavPoint pki_nav_nearest(const Nav *nav, Vec3 point);
/* The point nearest to `to` that is a short walk from `from`: on its floor, and on its side of walls. */
NavPoint pki_nav_nearest_from(const Nav *nav, NavPoint from, Vec3 to);
/* Whether to reach `walkable` is to reach a goal that may be off the mesh. A corner keeps a body further off than a
 * wall does. */
PKI_INLINE bool pki_nav_stands_for(Vec3 walkable, Vec3 goal, float agent_radius) {
    return v3_plan_distance(walkable, goal) <= 1.5f * agent_radius + 0.1f;
}
/* True if the polygon exists and holds the point in plan. For checking what comes from a save. */
bool pki_nav_holds(const Nav *nav, NavPoint point);
/* Uniform by area. With a polygon for `from`, only where a walk from it leads; with PKI_NONE, anywhere. */
NavPoint pki_nav_random_point(const Nav *nav, uint32_t from, uint64_t *stream);
/* Whether a path leads from one polygon to the other, through open doors and connections. */
bool pki_nav_connected(const Nav *nav, uint32_t from, uint32_t to);

typedef struct NavHit {
    NavPoint end;  /* as far as the walk got */
    Vec2 normal;   /* of what stopped it: a unit vector that points back onto the mesh */
    uint32_t door; /* the closed door that stopped it, or PKI_NONE */
} NavHit;

/* Walks straight towards `to` in plan, and may graze corners. True if it gets there. Needs no scratch. */
bool pki_nav_walk_ray(const Nav *nav, NavPoint from, Vec2 to, NavHit *hit);
/* Moves towards `to`, sliding along borders and closed doors. The result is always on the mesh. Needs no scratch. */
NavPoint pki_nav_slide(const Nav *nav, NavPoint from, Vec2 to);

typedef struct NavReached {
    uint32_t polygon;
    float distance; /* of the walk to its nearest part */
} NavReached;

/* The polygons within a walk of `range`, taking no connection. `*out` lasts until the scratch's next flood. Until its
 * next search of any kind, pki_nav_flood_distance gives the exact walk to a point: infinity if beyond the range. */
uint32_t pki_nav_flood(const Nav *nav, NavPoint from, float range, const NavReached **out);
float pki_nav_flood_distance(const Nav *nav, NavPoint to);

/* The arrays last until the scratch's next path. */
typedef struct NavPath {
    pk_answer_result result;     /* FOUND; PARTIAL, to the reachable point nearest the goal; NONE if memory ran out */
    float length;                /* in plan, with each connection at its cost */
    uint32_t count;              /* both ends included, so at least 2 unless NONE */
    const Vec3 *points;          /* the start, each corner, both ends of each connection, and the end */
    const uint32_t *connections; /* for each point, the connection that leads from it to the next, or PKI_NONE */
    uint32_t end_polygon;
    uint32_t work; /* the same on every machine; a unit takes some 30 ns, and a long path a few hundred to 100,000 */
} NavPath;

void pki_nav_find_path(const Nav *nav, NavPoint from, NavPoint to, NavPath *out);
/* The same, but false if it needs more than about `most_work` in all. A later call with more goes on from there, if
 * the ends and the doors are the same and the scratch has run no other search; else it starts again. Either way the
 * result depends on the arguments alone, so a save need hold only those. */
bool pki_nav_advance_path(const Nav *nav, NavPoint from, NavPoint to, uint32_t most_work, NavPath *out);
/* Infinity if there is no whole path. */
float pki_nav_path_length(const Nav *nav, NavPoint from, NavPoint to);

#endif
