/* The navmesh as one walker finds it now: with obstacles, closed doors and costly areas laid over it, and with walls
 * moved in if the walker is wider than the mesh was made for.
 *
 * The mesh itself is never cut. Whatever blocks is a convex polygon, grown by the walker's radius when it is tested. So
 * a change costs next to nothing, polygons keep their numbers, any radius needs no set-up, and every answer depends
 * only on what is there now. A null mesh is an open plane. Each call may run on any thread. */
#ifndef PKI_PATH_VIEW_H
#define PKI_PATH_VIEW_H

#include "geometry/prisms.h"
#include "path/path_query.h"

/* What a metre in an area counts as. */
typedef struct AreaCost {
    pk_name tag;
    float cost;
} AreaCost;

/* Only what is switched on, or closed, is in each index. */
typedef struct NavOverlay {
    PrismSet obstacles, areas, doors;
    ARRAY(AreaCost) area_costs; /* by area */
} NavOverlay;

/* A path is planned round travelling obstacles from further off than it is checked against them, so that a new path
 * is not found to be cut at once. */
#define VIEW_HORIZON 3.0f
#define VIEW_PLANNING_HORIZON 6.0f

typedef struct NavView {
    Nav nav;
    const NavOverlay *overlay;
    float clearance;   /* kept from obstacles and closed doors */
    float extra;       /* kept from the mesh's borders */
    bool square_walls; /* walls grow with square corners, as those of a grid's navmesh did */
    bool opens_doors;  /* for planning; walks and slides stop at every closed door */
    /* Unless it is null, obstacles that travel are left out where they are further than VIEW_HORIZON from this point:
     * they will be elsewhere by the time that the walker gets there. */
    const Vec3 *walker_at;
    const Vec3 *goal_at; /* while a path is sought for that walker among obstacles that travel; else null */
    uint32_t cost_count, body_count;
    const AreaCost *costs;      /* the walker's own, which replace those of areas with the same tag */
    const StandingBody *bodies; /* planned round like cylinders */
} NavView;

/* True if nothing blocks but the mesh's own borders. */
PKI_INLINE bool pki_view_is_bare(const NavView *view) {
    return !(view->overlay->obstacles.present | view->overlay->doors.present | view->body_count) && view->extra == 0;
}

/* The same view, but that the doors which the walker may open are no longer in the way. */
PKI_INLINE NavView pki_view_for_planning(const NavView *view) {
    NavView planning = *view;
    planning.nav.filter.opens_doors = view->opens_doors;
    return planning;
}

/* As pki_nav_stands_for. The open plane is at every height. */
PKI_INLINE bool pki_view_stands_for(const NavView *view, Vec3 walkable, Vec3 goal) {
    if (!view->nav.mesh) goal.y = walkable.y;
    return pki_nav_stands_for(walkable, goal, view->clearance);
}

/* These follow their namesakes in nav_query.h and path_query.h. One who starts inside an obstacle may walk out of it,
 * but no further in. */

bool pki_view_walk_ray(const NavView *view, NavPoint from, Vec2 to, NavHit *hit);
NavPoint pki_view_slide(const NavView *view, NavPoint from, Vec2 to);
/* Whether the walker fits there. */
bool pki_view_is_free(const NavView *view, NavPoint point);
/* The nearest place where the walker fits, on this side of walls and closed doors. `point` itself if none is near. */
NavPoint pki_view_nearest_free(const NavView *view, NavPoint point);
NavPoint pki_view_nearest_from(const NavView *view, NavPoint from, Vec3 to);

/* The rest plan, and so pass the doors that the walker may open. */

bool pki_view_connected(const NavView *view, NavPoint from, NavPoint to);
void pki_view_flood(const NavView *view, NavPoint from, float range);
/* Infinity if obstacles cover the point, or cut it off within the range. A way round one is not added. */
float pki_view_flood_distance(const NavView *view, NavPoint to);
/* The path is the shortest (within 5% if it is long), or nearly the cheapest if areas have costs. Both ends first move
 * to where the walker fits. A partial path ends at the door, obstacle or narrow place that stops it. */
bool pki_view_advance_path(const NavView *view, NavPoint from, NavPoint to, uint32_t most_work, NavPath *out);

/* What areas add to the length of a straight walk. */
float pki_view_surcharge(const NavView *view, Vec3 from, Vec3 to);
/* The door and the obstacle that a walker at this point is up against; each may be PKI_NONE. */
void pki_view_touching(const NavView *view, NavPoint point, uint32_t *door, uint32_t *obstacle);

#endif
