/* The navmesh's insides, for the files that build and search it.
 *
 * There is no table of vertices: triangles that meet hold equal copies. Tests of side are made in doubles, in which
 * the differences and products of nearby floats are exact, so that touching a corner is never mistaken for cutting it.
 */
#ifndef PKI_NAVMESH_NAV_TRIANGLES_H
#define PKI_NAVMESH_NAV_TRIANGLES_H

#include "navmesh/nav_query.h"

/* One side of an edge: its triangle times four, plus its index there. It also names the vertex at which it starts. */
typedef uint32_t NavEdge;

typedef struct NavTriangle {
    Vec2 at[3];
    NavEdge across[3];  /* PKI_NONE at a border */
    uint32_t corner[3]; /* PKI_NONE where no shortest path bends */
    float height[3];
    uint8_t door_edges;   /* a bit for each edge that lies in a door */
    uint8_t pocket_edges; /* a bit for each edge behind which is a dead end */
    bool has_links;
} NavTriangle;

/* What searches seldom need of a triangle. */
typedef struct NavExtra {
    uint32_t region;
    uint32_t way_out;       /* in a dead end, the next triangle towards its mouth; else PKI_NONE */
    uint32_t first_link;    /* in `links_here` */
    uint32_t first_door[3]; /* in `doors_here`, by edge */
} NavExtra;

/* An item of a list that is threaded through an array. */
typedef struct NavChain {
    uint32_t item, next;
} NavChain;

/* A vertex at which a path may bend. Where doors meet at one, each wedge between them has a corner of its own. */
typedef struct NavCorner {
    Vec3 at;
    Vec2 before, after; /* the far ends of its two borders; `at` itself if any line may touch it */
    NavEdge edge;       /* the first of its wedge, going clockwise */
    uint32_t node;      /* its number among the vertices that are corners with every door open, or PKI_NONE */
    bool at_door;
} NavCorner;

/* One direction of a connection. Connection i has the links 2i and 2i + 1. */
typedef struct NavLink {
    NavPoint from, to;
    float cost;
    uint32_t connection;
    bool forbidden; /* the way back along one that is one-way */
} NavLink;

enum {
    NAV_LANDMARKS = 16
};

typedef struct NavLandmarks {
    float distance[NAV_LANDMARKS];
} NavLandmarks;

/* The tables of path/path_sights.h. */
typedef struct SeenCorner {
    Vec2 at;
    NavEdge edge; /* that starts at it, in the triangle where it is seen */
    uint32_t corner : 31;
    uint32_t in_pocket : 1; /* that triangle is in a dead end, which the line of sight goes into */
    uint32_t doors;         /* a bit for each of the CornerSight's doors that the line passes */
} SeenCorner;

typedef struct CornerSight {
    /* In `seen_corners`, those that are seen with the corner's walls on the left, and then on the right. */
    uint32_t first;
    uint8_t counts[2];
    uint8_t door_count;
    bool is_known;
    uint32_t first_door; /* in `seen_doors` */
} CornerSight;

/* The tables of path/path_labels.h. */
typedef struct HubEntry {
    uint16_t hub;  /* by rank, the most used first */
    uint16_t next; /* the node after this one on the way there; itself at the hub */
    float distance;
} HubEntry;

typedef struct PathLabels {
    ARRAY(Vec3) places;     /* by node */
    ARRAY(uint32_t) starts; /* by node, and one more: where its entries start, in order of hub */
    ARRAY(HubEntry) entries;
    ARRAY(bool) ends_in_sight; /* by connection: then the walk is never longer */
} PathLabels;

/* Triangles between which one can walk without passing a door. */
typedef struct NavRegion {
    uint32_t first, count; /* in `by_region` */
    uint32_t first_exit;
} NavRegion;

typedef struct NavExit {
    uint32_t region, next;
    NavEdge door_edge; /* PKI_NONE for a connection */
    uint32_t link;     /* PKI_NONE for a door */
} NavExit;

/* A node of the tree of bounds. Its first child follows it. */
typedef struct NavBox {
    Vec2 low, high;
    uint64_t regions; /* bit (region mod 64) of each triangle below */
    uint32_t index;   /* its second child, or a leaf's start in `boxed` */
    uint32_t count;   /* zero unless it is a leaf */
} NavBox;

struct NavMesh {
    pk_allocator allocator;
    bool failed;     /* memory ran out while building */
    bool is_cut;     /* its triangles already follow the doors */
    bool is_flat;    /* all of it is at one height */
    float tolerance; /* points closer than this in plan are the same */
    ARRAY(NavTriangle) triangles;
    ARRAY(NavExtra) extras;
    ARRAY(NavCorner) corners;
    uint32_t node_count;
    ARRAY(NavBox) boxes;
    ARRAY(uint32_t) boxed;
    ARRAY(NavDoor) doors;
    ARRAY(NavChain) doors_here;
    ARRAY(NavConnection) connections;
    ARRAY(NavConnection) given_connections; /* before they were moved onto the mesh */
    ARRAY(NavLink) links;
    ARRAY(NavChain) links_here;
    ARRAY(NavRegion) regions;
    ARRAY(NavExit) exits;
    ARRAY(uint32_t) by_region;
    ARRAY(double) area_so_far; /* along `by_region`, each triangle included */
    NavMesh *outline; /* for paths alone, and then it has the landmarks and labels; null if it would save little */
    ARRAY(NavPoint) anchors; /* by triangle: its middle on the outline, with no polygon if a walk failed to find it */
    ARRAY(NavLandmarks) landmarks; /* by node; empty where they would cost too much */
    ARRAY(CornerSight) sights;     /* by corner, for as many as could be afforded */
    ARRAY(SeenCorner) seen_corners;
    ARRAY(uint32_t) seen_doors;
    PathLabels *labels; /* null where they would cost too much */
};

/* The nodes are the corners that remain with every door open, and after them the start of each link. */
PKI_INLINE uint32_t nav_link_node(const NavMesh *mesh, uint32_t link) {
    return mesh->node_count + link;
}

PKI_INLINE uint32_t nav_node_total(const NavMesh *mesh) {
    return mesh->node_count + mesh->links.count;
}

PKI_INLINE bool pki_nav_takes_link(const Nav *nav, uint32_t link) {
    return !nav->mesh->links.at[link].forbidden && pki_filter_takes(&nav->filter, link / 2);
}

/* For an owner with `allocator` and `failed`: a failure sticks, and is checked once a stage is over. */
#define NAV_PUSH(owner, array, ...) pki_nav_note(ARRAY_PUSH(&(owner)->allocator, array, __VA_ARGS__), &(owner)->failed)
#define NAV_RESIZE(owner, array, n) pki_nav_note(ARRAY_RESIZE(&(owner)->allocator, array, n), &(owner)->failed)

PKI_INLINE bool pki_nav_note(bool succeeded, bool *failed) {
    if (PKI_UNLIKELY(!succeeded)) *failed = true;
    return succeeded;
}

/* The exact difference of two points. */
typedef struct NavWay {
    double x, z;
} NavWay;

/* clang-format off */
PKI_INLINE NavWay way_between(Vec2 from, Vec2 to) { return (NavWay){(double)to.x - from.x, (double)to.z - from.z}; }
PKI_INLINE double way_cross(NavWay a, NavWay b) { return a.x * b.z - a.z * b.x; }
PKI_INLINE double way_dot(NavWay a, NavWay b) { return a.x * b.x + a.z * b.z; }
PKI_INLINE double way_length(NavWay a) { return sqrt(way_dot(a, a)); }
PKI_INLINE Vec2 way_along(Vec2 from, NavWay way, double t) {
    return (Vec2){(float)(from.x + way.x * t), (float)(from.z + way.z * t)};
}
/* Positive if `point` is on the right of the line from `a` to `b`, which is the inside of a triangle's edge. */
PKI_INLINE double nav_side(Vec2 a, Vec2 b, Vec2 point) { return way_cross(way_between(a, b), way_between(a, point)); }
PKI_INLINE bool nav_same(Vec2 a, Vec2 b) { return a.x == b.x && a.z == b.z; }

PKI_INLINE uint32_t nav_after(uint32_t index) { return 9u >> 2 * index & 3; }
PKI_INLINE uint32_t nav_before(uint32_t index) { return 18u >> 2 * index & 3; }
PKI_INLINE NavEdge edge_of(uint32_t triangle, uint32_t index) { return triangle << 2 | index; }
PKI_INLINE NavEdge edge_next(NavEdge edge) { return (edge & ~3u) | nav_after(edge & 3); }
PKI_INLINE NavEdge edge_previous(NavEdge edge) { return (edge & ~3u) | nav_before(edge & 3); }
PKI_INLINE NavTriangle *edge_triangle(const NavMesh *mesh, NavEdge edge) { return &mesh->triangles.at[edge >> 2]; }
PKI_INLINE NavEdge edge_twin(const NavMesh *mesh, NavEdge edge) { return edge_triangle(mesh, edge)->across[edge & 3]; }
PKI_INLINE Vec2 edge_start(const NavMesh *mesh, NavEdge edge) { return edge_triangle(mesh, edge)->at[edge & 3]; }
PKI_INLINE Vec2 edge_end(const NavMesh *mesh, NavEdge edge) { return edge_start(mesh, edge_next(edge)); }
PKI_INLINE Vec2 edge_apex(const NavMesh *mesh, NavEdge edge) { return edge_start(mesh, edge_previous(edge)); }
PKI_INLINE Vec3 edge_vertex(const NavMesh *mesh, NavEdge edge) {
    return v2_at_height(edge_start(mesh, edge), edge_triangle(mesh, edge)->height[edge & 3]);
}
PKI_INLINE bool edge_in_door(const NavMesh *mesh, NavEdge edge) {
    return edge_triangle(mesh, edge)->door_edges >> (edge & 3) & 1;
}
PKI_INLINE uint32_t edge_first_door(const NavMesh *mesh, NavEdge edge) {
    return mesh->extras.at[edge >> 2].first_door[edge & 3];
}
/* The edge after `edge` in a loop over all of a mesh's, which ends at edge_of(triangles.count, 0). */
PKI_INLINE NavEdge edge_following(NavEdge edge) { return edge + 1 + (edge >> 1 & 1); }
/* clang-format on */

void pki_labels_destroy(const pk_allocator *allocator, PathLabels *labels);

/* A closed door in which the edge lies, or PKI_NONE. */
uint32_t pki_nav_closed_door(const Nav *nav, NavEdge edge);

/* The other side of an edge; PKI_NONE at a border or a closed door. */
PKI_INLINE NavEdge edge_passage(const Nav *nav, NavEdge edge) {
    if (PKI_UNLIKELY(edge_in_door(nav->mesh, edge)) && pki_nav_closed_door(nav, edge) != PKI_NONE) return PKI_NONE;
    return edge_twin(nav->mesh, edge);
}

/* The next edge that starts at the same vertex; PKI_NONE at a border or a closed door. */
PKI_INLINE NavEdge edge_turn(const Nav *nav, NavEdge edge, bool clockwise) {
    if (clockwise) return edge_passage(nav, edge_previous(edge));
    NavEdge twin = edge_passage(nav, edge);
    return twin == PKI_NONE ? PKI_NONE : edge_next(twin);
}

PKI_INLINE bool triangle_holds(const NavTriangle *triangle, Vec2 point) {
    const Vec2 *at = triangle->at;
    return nav_side(at[0], at[1], point) >= 0 && nav_side(at[1], at[2], point) >= 0 &&
           nav_side(at[2], at[0], point) >= 0;
}

PKI_INLINE Vec2 triangle_middle(const NavTriangle *triangle) {
    return v2_scale(v2_add(v2_add(triangle->at[0], triangle->at[1]), triangle->at[2]), 1.0f / 3);
}

/* Whether a door or a link refers to it, so that it must keep its shape. */
PKI_INLINE bool triangle_is_pinned(const NavTriangle *triangle) {
    return triangle->door_edges || triangle->has_links;
}

/* The height of the triangle's plane. */
PKI_INLINE float triangle_height(const NavTriangle *triangle, Vec2 point) {
    const float *height = triangle->height;
    if (height[0] == height[1] && height[0] == height[2]) return height[0];
    const Vec2 *at = triangle->at;
    double rise = nav_side(at[2], at[0], point) * ((double)height[1] - height[0]) +
                  nav_side(at[0], at[1], point) * ((double)height[2] - height[0]);
    return (float)(height[0] + rise / nav_side(at[0], at[1], at[2]));
}

PKI_INLINE NavPoint nav_point_in(const NavMesh *mesh, uint32_t triangle, Vec2 point) {
    return (NavPoint){v2_at_height(point, triangle_height(&mesh->triangles.at[triangle], point)), triangle};
}

/* How far along a segment, from 0 to 1, is its nearest point to `point`. */
PKI_INLINE double nav_share(Vec2 a, Vec2 b, Vec2 point) {
    NavWay way = way_between(a, b);
    double along = way_dot(way, way_between(a, point)), whole = way_dot(way, way);
    return along <= 0 ? 0 : along >= whole ? 1 : along / whole;
}

PKI_INLINE double nav_gap_squared(Vec2 a, Vec2 b, Vec2 point) {
    NavWay way = way_between(a, b), to = way_between(a, point);
    double share = nav_share(a, b, point);
    NavWay gap = {to.x - way.x * share, to.z - way.z * share};
    return way_dot(gap, gap);
}

/* Whether a line through a corner leaves both of its borders on one side, as a path that bends there must. */
PKI_INLINE bool corner_touches(const NavCorner *corner, NavWay line) {
    Vec2 at = v3_plan(corner->at);
    return way_cross(line, way_between(at, corner->before)) * way_cross(line, way_between(at, corner->after)) >= 0;
}

/* Goes through the triangles that hold one point: more than one if it is on an edge or a vertex. It passes no border
 * or closed door. */
typedef struct NavHolders {
    uint32_t triangle; /* PKI_NONE after the last */
    NavEdge first, edge;
    bool at_vertex, clockwise;
} NavHolders;

NavHolders pki_nav_holders(const NavMesh *mesh, NavPoint point);
void pki_nav_next_holder(const Nav *nav, NavHolders *holders);
#define NAV_EACH_HOLDER(name, nav, point)                                                                              \
    for (NavHolders name = pki_nav_holders((nav)->mesh, point); (name).triangle != PKI_NONE;                           \
         pki_nav_next_holder(nav, &(name)))

/* Moves a point that rounding left just outside a triangle into it, and off any door, so that its side is plain. */
NavPoint pki_nav_settle(const NavMesh *mesh, uint32_t index, Vec2 point);
/* The nearest point in the allowed regions, whose bits (as in NavBox) are `regions`. Null allows all. */
NavPoint pki_nav_nearest_among(const NavMesh *mesh, Vec3 point, const uint8_t *allowed, uint64_t regions);
/* Gives a point the polygon of the mesh's outline that holds it. False if that cannot be told. */
bool pki_nav_onto_outline(const NavMesh *mesh, NavPoint *point);
/* The point of a triangle that is nearest in plan, not yet settled. */
Vec2 pki_nav_closest(const NavTriangle *triangle, Vec2 point);

#endif
