/* What the files behind view.h share. */
#ifndef PKI_PATH_VIEW_PRIVATE_H
#define PKI_PATH_VIEW_PRIVATE_H

#include "base/lanes.h"
#include "path/path_search.h"

typedef enum BlockerKind {
    BLOCKER_OBSTACLE,
    BLOCKER_DOOR,
    BLOCKER_WALL,
    BLOCKER_BODY,
    BLOCKER_AREA
} BlockerKind;

/* A convex part of something that the walker's centre must stay out of, or pays to cross. It lasts for one visit. */
typedef struct Blocker {
    Convex convex;
    float grow;         /* it reaches this far beyond `convex` */
    float skin;         /* paths bend, and walks stop, this much further out, so that rounding cannot put them inside */
    const Prism *prism; /* null for a wall or a body, which block floors about as high as the line between `ends` */
    Vec3 ends[2];
    BlockerKind kind;
    uint32_t index;    /* among its kind */
    uint32_t no_bends; /* a bit for each corner of `convex` at which no shortest path can bend */
    float cost;        /* of a metre in an area */
} Blocker;

typedef struct FourCorners {
    Floats4 x, z;
} FourCorners;

/* As pki_convex_corner, for four corners from `first` on. The last corner stands in for those that are lacking. */
PKI_INLINE FourCorners pki_four_corners(Convex convex, uint32_t first, float grow) {
    uint32_t last = convex.count - 1;
    const ConvexSide *a = &convex.sides[first], *b = &convex.sides[pki_min_u32(first + 1, last)];
    const ConvexSide *c = &convex.sides[pki_min_u32(first + 2, last)], *d = &convex.sides[pki_min_u32(first + 3, last)];
    const ConvexSide *before_a = first ? a - 1 : &convex.sides[last];
    Floats4 own[4], before[4];
    f4_load_columns(a, b, c, d, own);
    f4_load_columns(before_a, b == a ? before_a : b - 1, c == a ? before_a : c - 1, d == a ? before_a : d - 1, before);
    Floats4 dot = f4_add(f4_mul(before[2], own[2]), f4_mul(before[3], own[3]));
    Floats4 scale = f4_div(f4_splat(grow), f4_add(f4_splat(1), dot));
    return (FourCorners){f4_add(own[0], f4_mul(f4_add(before[2], own[2]), scale)),
                         f4_add(own[1], f4_mul(f4_add(before[3], own[3]), scale))};
}

/* False stops the visits, and is then returned. */
typedef bool (*BlockerVisit)(void *context, const Blocker *blocker);

/* Each visits all that may reach into the box, on any floor, in an order that depends on the view alone. */
bool pki_view_each_blocker(const NavView *view, PlanBox box, BlockerVisit visit, void *context);
/* Those that cost the walker more than plain ground. */
bool pki_view_each_area(const NavView *view, PlanBox box, BlockerVisit visit, void *context);

/* The same view, but that it leaves out every obstacle that travels. */
NavView pki_view_without_traffic(const NavView *view);
/* Whether any obstacle that travels is part of the view. */
bool pki_view_sees_traffic(const NavView *view);

bool pki_blocker_touches(const Blocker *blocker, Vec3 floor);
/* It touches no floor outside these heights. */
void pki_blocker_floors(const Blocker *blocker, float *low, float *high);
/* On the open plane, the floor is at `plane_height`. */
bool pki_blocker_touches_triangle(const Blocker *blocker, const NavMesh *mesh, uint32_t triangle, float plane_height);

/* A straight walk. Only blockers are tested along it, not the mesh's borders. */
typedef struct Leg {
    const NavView *view;
    NavPoint from; /* a polygon of PKI_NONE is looked up if it is needed */
    Vec3 to;       /* its height may be NaN */
    uint32_t work;
    bool located;
    NavPoint far_end; /* to walk back from, if its polygon is not PKI_NONE */
} Leg;

bool pki_leg_is_blocked(Leg *leg);
/* The last fraction of the way, below `before`, at which a walk would stop for a blocker. Negative if there is none. */
float pki_leg_last_stop(Leg *leg, float before);
/* What areas add to its length. */
float pki_leg_surcharge(Leg *leg);
/* The point at a fraction of the way, as if every door were open. */
NavPoint pki_leg_point(Leg *leg, float fraction);

/* Forgets the map's pieces. The new ones keep `skins` times each blocker's skin from it. */
void pki_pieces_begin(PieceMap *map, ViewScratch *scratch, const NavView *view, float plane_height, float skins);
/* The piece that holds a point; PKI_NONE if memory ran out. */
uint32_t pki_pieces_locate(PieceMap *map, NavPoint point);
/* Visits the pieces, free or blocked, that share a side with one. `entry` is the middle of what they share. */
typedef void (*PieceVisit)(void *context, uint32_t piece, Vec2 entry);
void pki_pieces_each_neighbour(PieceMap *map, uint32_t piece, PieceVisit visit, void *context);
Vec2 pki_piece_closest(const PieceMap *map, uint32_t piece, Vec2 point);

/* Visits the links that start in a box, either way and on any floor, with their ends moved to where the walker fits. */
typedef void (*LinkVisit)(void *context, uint32_t link, NavPoint from, NavPoint to);
void pki_view_each_link(const NavView *view, PlanBox box, LinkVisit visit, void *context);

/* Starts asking what can be reached from a point, by ways that stay within `range` of it. */
void pki_view_reach_begin(const NavView *view, ViewScratch *scratch, NavPoint from, float range);
bool pki_view_reaches(const NavView *view, ViewScratch *scratch, NavPoint to);
/* The same in parts. The second is false if it paused, having passed `most_work`; else the flood's `met` answers. */
void pki_view_reach_aim(const NavView *view, ViewScratch *scratch, NavPoint to);
bool pki_view_reach_advance(const NavView *view, ViewScratch *scratch, uint32_t most_work);

typedef enum BypassProgress {
    BYPASS_FOUND, /* it has replaced its stretch of the scratch's path */
    BYPASS_PAUSED,
    BYPASS_DOUBTFUL, /* any that there is costs more than `patience`; the search can go on */
    BYPASS_NONE      /* within the limit */
} BypassProgress;

void pki_bypass_begin(const NavView *view, ViewScratch *scratch, const BypassOrder *order);
/* It pauses once the scratch's work has passed `most_work`. */
BypassProgress pki_bypass_advance(const NavView *view, ViewScratch *scratch, float patience, uint32_t most_work);

#endif
