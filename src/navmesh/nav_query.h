/* Questions about a navmesh, given the state of its doors. All may run on any thread. A null mesh is an open plane,
 * on which every point is walkable and lies in polygon 0. */
#ifndef PKI_NAVMESH_NAV_QUERY_H
#define PKI_NAVMESH_NAV_QUERY_H

#include "navmesh/nav_mesh.h"
#include "scene/query_types.h"

/* One worker's memory for searches. It grows to fit the largest search so far, and never affects a result. */
typedef struct NavScratch NavScratch;

/* Who may pass a world's doors and connections. Each mask has a bit for each type that the level names. */
typedef struct NavGates {
    const bool *door_locked, *connection_on;
    const uint64_t *door_keys, *connection_types; /* a connection with no types is for all */
} NavGates;

/* What one walker may pass. All zero opens no door, and takes every connection. */
typedef struct NavFilter {
    const NavGates *gates;
    uint64_t keys;
    uint32_t edition; /* differs whenever the world's level does, but for obstacles that travel */
    bool opens_doors; /* closed doors that it may open count as open */
} NavFilter;

PKI_INLINE bool pki_filter_opens(const NavFilter *filter, uint32_t door) {
    return filter->opens_doors && (!filter->gates->door_locked[door] || filter->gates->door_keys[door] & filter->keys);
}

PKI_INLINE bool pki_filter_takes(const NavFilter *filter, uint32_t connection) {
    if (!filter->gates) return true;
    uint64_t types = filter->gates->connection_types[connection];
    return filter->gates->connection_on[connection] && (!types || types & filter->keys);
}

PKI_INLINE bool pki_filters_match(const NavFilter *a, const NavFilter *b) {
    return a->gates == b->gates && a->keys == b->keys && a->edition == b->edition && a->opens_doors == b->opens_doors;
}

typedef struct Nav {
    const NavMesh *mesh;
    const bool *door_open; /* by door; null: all are open */
    NavScratch *scratch;   /* made for this mesh */
    NavFilter filter;
} Nav;

PKI_INLINE bool pki_nav_passes_door(const Nav *nav, uint32_t door) {
    return !nav->door_open || nav->door_open[door] || pki_filter_opens(&nav->filter, door);
}

/* A floor this far above a point still counts as beneath it, since a navmesh only roughly follows the ground. */
#define NAV_FLOOR_SLACK 0.35f
/* How high above its floor an agent reaches. */
#define NAV_REACH 2.0f

/* The highest floor straight beneath `point`, else the lowest above it; the lowest of all if `point.y` is NaN. False if
 * there is none. */
bool pki_nav_locate(const Nav *nav, Vec3 point, NavPoint *out);
/* The walkable point to which `point` belongs: as pki_nav_locate, else the nearest. A floor within reach a step to the
 * side wins over one that is out of reach, since the mesh keeps clear of walls and ledges. */
NavPoint pki_nav_nearest(const Nav *nav, Vec3 point);
/* Whether an agent at `walkable` has reached a goal that may be off the mesh, or above it. The margin is 1.5 radii
 * because the mesh keeps that far from a wall's corner. */
PKI_INLINE bool pki_nav_stands_for(Vec3 walkable, Vec3 goal, float agent_radius) {
    return v3_plan_distance(walkable, goal) <= 1.5f * agent_radius + 0.1f && !(goal.y - walkable.y > NAV_REACH);
}
/* True if the polygon exists and holds the point in plan. For checking what comes from a save. */
bool pki_nav_holds(const Nav *nav, NavPoint point);

/* Walks straight towards `to` in plan, and may graze corners. True if it gets there. Needs no scratch. */
bool pki_nav_walk_ray(const Nav *nav, NavPoint from, Vec2 to, NavHit *hit);
/* Moves towards `to`, sliding along borders and closed doors. The result is always on the mesh. Needs no scratch. */
NavPoint pki_nav_slide(const Nav *nav, NavPoint from, Vec2 to);
/* One step of a slide: turns `to` along what a walk has hit, and `push` away from it. False if that no longer leads the
 * way of `wish`. */
bool pki_nav_deflect(const NavHit *hit, Vec2 wish, float push, Vec2 *to);

#endif
