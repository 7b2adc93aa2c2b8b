/* The one search behind paths, floods and sound.
 *
 * A shortest way is straight but for corners. So the search looks from a root (the start, a corner, the far end of a
 * connection) through the triangles, in cones that narrow and split at each vertex. A corner that it sees becomes a
 * root, which looks only into the shadow that it casts. With a goal this is A*, after Cui, Harabor and Grastien's
 * Polyanya; without one it is Dijkstra's algorithm, and keeps every cone for those who ask afterwards. Where
 * the mesh has a list of what a corner sees (path_sights.h), A* reads that instead of looking. */
#ifndef PKI_PATH_PATH_SEARCH_H
#define PKI_PATH_PATH_SEARCH_H

#include "navmesh/nav_triangles.h"
#include "path/path_query.h"
#include "path/path_queue.h"
#include "path/view_scratch.h"

typedef enum RootKind {
    ROOT_START,
    ROOT_CORNER,
    ROOT_LINK /* at the link's far end */
} RootKind;

typedef struct SearchRoot {
    double cost; /* from the start */
    Vec3 at;
    float least;     /* no way through it to the goal is shorter */
    uint32_t parent; /* PKI_NONE for the start */
    uint32_t place;  /* in `best_root`: a corner, or the count of corners plus a link; else PKI_NONE */
    NavEdge edge;    /* a corner's, in the triangle by which it was reached */
    RootKind kind;
} SearchRoot;

/* What a root sees beyond an edge: all between two rays, those included. With no rays, the whole triangle. */
typedef struct SearchCone {
    NavWay left, right;
    NavEdge edge; /* of the triangle that it enters */
    uint32_t root;
} SearchCone;

typedef struct SeenCone {
    SearchCone cone;
    uint32_t next; /* in the same triangle, plus one */
} SeenCone;

enum {
    MARK_GOAL = 1,       /* the triangle holds the goal */
    MARK_WAY_TO_GOAL = 2 /* a dead end that must be entered */
};

/* A cone of a sweep, between the rays through two points. */
typedef struct SweptCone {
    Vec2 rays[2];
    NavEdge edge;
} SweptCone;

/* A corner that one end of a path sees. */
typedef struct SeenNode {
    uint32_t node;
    float distance;
} SeenNode;

typedef struct ConeSearch {
    Nav nav;
    const NavMesh *mesh;
    NavScratch *scratch;
    bool has_goal, is_exhaustive;
    bool measured, guided; /* by the landmarks */
    Vec2 goal;
    NavLandmarks goal_marks; /* once it is guided */
    double limit;            /* the range, or the shortest way to the goal so far */
    uint32_t goal_root;      /* the last on that way */
} ConeSearch;

/* A search for a path, which may be half done. */
typedef struct PathJob {
    ConeSearch search;
    NavPoint from, to;
    NavPoint end;            /* `to`, or the nearest that can be reached */
    const NavMesh *searched; /* the mesh or its outline */
    NavPoint start, goal;    /* `from` and `end` on that */
    bool whole, paused;
    bool *door_open; /* as they were when it paused */
} PathJob;

struct NavScratch {
    pk_allocator allocator;
    bool failed;      /* in this search */
    bool lost_memory; /* in any since the owner asked */
    uint32_t work;
    float range;  /* of the last spread */
    Arena tables; /* those below that have a fixed size */

    PathJob job;
    ARRAY(SearchRoot) roots;
    ARRAY(SearchCone) cones;
    PathQueue queue;
    uint32_t *best_root; /* by place; it counts only if that root exists and has that place */

    uint8_t *marks; /* by triangle */
    ARRAY(uint32_t) marked;

    ARRAY(SeenCone) seen;
    uint32_t *first_seen; /* by triangle, plus one */
    ARRAY(uint32_t) seen_triangles;
    ARRAY(NavReached) reached;

    uint8_t *region_reached;
    uint32_t *regions, region_count;

    ARRAY(SweptCone) swept;
    ARRAY(uint32_t) swept_corners;
    ARRAY(SeenNode) near_start;
    ARRAY(SeenNode) near_goal;
    uint32_t *goal_sight; /* by node, its place in `near_goal`; it counts only if that points back */
    float *hub_to_goal;   /* by hub */

    ARRAY(Vec3) points;
    ARRAY(uint32_t) connections;

    ViewScratch view;
};

PKI_INLINE PlanBox pki_triangle_box(const NavTriangle *triangle) {
    return pki_box_with(pki_box_of(triangle->at[0], triangle->at[1]), triangle->at[2]);
}

PKI_INLINE bool cone_holds(const SearchCone *cone, NavWay way) {
    return way_cross(cone->left, way) >= 0 && way_cross(cone->right, way) <= 0;
}

/* Where a ray meets the line through `end` that runs `along`. All are from one root. */
PKI_INLINE NavWay ray_to_edge(NavWay ray, NavWay end, NavWay along) {
    double slant = way_cross(ray, along);
    if (slant == 0) return end;
    double scale = way_cross(end, along) / slant;
    return (NavWay){ray.x * scale, ray.z * scale};
}

/* The shortest way from a root to a target through a cone's window, were there no walls beyond. */
PKI_INLINE double pki_through_window(const NavMesh *mesh, const SearchCone *cone, Vec2 root, Vec2 target) {
    Vec2 a = edge_start(mesh, cone->edge);
    NavWay along = way_between(a, edge_end(mesh, cone->edge)), goal = way_between(root, target);
    double beyond = way_cross(along, way_between(a, target));
    if (beyond < 0) {
        /* The goal is on the root's side, so the way is as long as that to its mirror image. */
        double shift = 2 * beyond / way_dot(along, along);
        goal = (NavWay){goal.x + along.z * shift, goal.z - along.x * shift};
    }
    bool to_left = way_cross(cone->left, goal) < 0;
    if (!to_left && way_cross(cone->right, goal) <= 0) return way_length(goal);
    NavWay end = ray_to_edge(to_left ? cone->left : cone->right, way_between(root, a), along);
    return way_length(end) + way_length((NavWay){goal.x - end.x, goal.z - end.z});
}

/* A search spends most of its time waiting for memory, so it starts to load what a cone may need next. */
PKI_INLINE void pki_prefetch_beyond(const NavMesh *mesh, NavEdge edge) {
    NavEdge twin = edge_twin(mesh, edge);
    const NavTriangle *triangle = edge_triangle(mesh, twin == PKI_NONE ? edge : twin);
    PKI_PREFETCH(triangle);
    PKI_PREFETCH(&triangle->has_links);
}

/* The part of its edge that a cone passes through, as seen from the root. */
void pki_cone_window(const NavMesh *mesh, const SearchCone *cone, Vec2 root, NavWay *left, NavWay *right);

/* Forgets the last search. */
void pki_search_reset(NavScratch *scratch);
/* Marks the triangles that hold a point with `mark`, and the dead ends that lead to them. */
void pki_search_mark(const Nav *nav, NavPoint point, uint8_t mark);
/* Starts the scratch's job towards its `goal`, which is marked. */
void pki_search_begin_path(const Nav *nav);
/* False if it paused, having passed `most_work`. Else the job's `goal_root` is the last on the path, or PKI_NONE. */
bool pki_search_advance_path(const Nav *nav, uint32_t most_work);
/* Makes a root at every corner and link that can be reached, taking links either way. It stops past `most_work`. */
void pki_search_everywhere(const Nav *nav, NavPoint from, uint32_t most_work);
/* Explores every walk of up to `range`, taking no connection. */
void pki_search_spread(const Nav *nav, NavPoint from, float range);
/* The last root on the last spread's shortest way to a point, or PKI_NONE if that is out of range. */
uint32_t pki_search_way_to(const Nav *nav, NavPoint point, float *length);

/* Adds to the scratch's path; turns it round from one point on. */
void pki_path_add(NavScratch *scratch, Vec3 point, uint32_t connection);
void pki_path_reverse(NavScratch *scratch, uint32_t first);

/* The length of a path, with each connection at its cost. */
float pki_nav_measure(const NavMesh *mesh, const Vec3 *points, const uint32_t *connections, uint32_t count);

PKI_INLINE bool pki_nav_same_point(NavPoint a, NavPoint b) {
    return a.polygon == b.polygon && v3_equal(a.at, b.at);
}

/* Enough to step round a pillar, but not round a wall. */
PKI_INLINE float pki_nav_short_walk(float straight) {
    return straight * 1.3f + 0.5f;
}

/* False if no path leads to `goal`, which then moves to the nearest point to which one does. */
bool pki_nav_make_reachable(const Nav *nav, uint32_t from, NavPoint *goal);

#endif
