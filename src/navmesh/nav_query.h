/* Questions about a navmesh, given the state of its doors. All may run on any thread. A null mesh is an open plane,
 * on which every point is walkable and lies in polygon 0. */
#ifndef PKI_NAVMESH_NAV_QUERY_H
#define PKI_NAVMESH_NAV_QUERY_H

#include "navmesh/nav_mesh.h"
#include "scene/query_types.h"

/* One worker's memory for searches. It grows to fit the largest search so far, and never affects a result. */
typedef struct NavScratch NavScratch;

typedef struct Nav {
    const NavMesh *mesh;
    const bool *door_open; /* by door; null: all are open */
    NavScratch *scratch;   /* made for this mesh */
} Nav;

/* The surface above or below `point`, nearest in height; the lowest if `point.y` is NaN. False if there is none. */
bool pki_nav_locate(const Nav *nav, Vec3 point, NavPoint *out);
/* As pki_nav_locate, else the nearest point of the mesh. A border that is a step aside wins over a floor that is a
 * storey away. */
NavPoint pki_nav_nearest(const Nav *nav, Vec3 point);
/* Whether to reach `walkable` is to reach a goal that may be off the mesh. A corner keeps a body further off than a
 * wall does. */
PKI_INLINE bool pki_nav_stands_for(Vec3 walkable, Vec3 goal, float agent_radius) {
    return v3_plan_distance(walkable, goal) <= 1.5f * agent_radius + 0.1f;
}
/* True if the polygon exists and holds the point in plan. For checking what comes from a save. */
bool pki_nav_holds(const Nav *nav, NavPoint point);

/* Walks straight towards `to` in plan, and may graze corners. True if it gets there. Needs no scratch. */
bool pki_nav_walk_ray(const Nav *nav, NavPoint from, Vec2 to, NavHit *hit);
/* Moves towards `to`, sliding along borders and closed doors. The result is always on the mesh. Needs no scratch. */
NavPoint pki_nav_slide(const Nav *nav, NavPoint from, Vec2 to);

#endif
