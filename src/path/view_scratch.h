/* The memory that searches over a view need. It is part of a NavScratch, and never affects a result. */
#ifndef PKI_PATH_VIEW_SCRATCH_H
#define PKI_PATH_VIEW_SCRATCH_H

#include "navmesh/nav_triangles.h"
#include "path/path_queue.h"
#include "path/view.h"

/* A point is `x * point.x + z * point.z - offset` in front of it. */
typedef struct PieceLine {
    double x, z, offset;
} PieceLine;

typedef struct PieceCorner {
    double x, z;
    /* Beyond the side that starts here: a piece, PIECE_MESH_EDGE plus an edge of the triangle, or PKI_NONE. */
    uint32_t beyond;
} PieceCorner;

typedef struct PieceRange {
    uint32_t first, count;
} PieceRange;

/* A blocker, by its lines. */
typedef struct PieceBlocker {
    uint32_t first_line;
    uint64_t unsettled; /* a bit for each line that the piece is not yet known to lie behind */
} PieceBlocker;

typedef enum PieceState {
    PIECE_UNKNOWN,
    PIECE_SPLIT,
    PIECE_FREE,
    PIECE_BLOCKED
} PieceState;

/* A convex part of a triangle. */
typedef struct Piece {
    PieceLine line; /* that splits it */
    uint32_t front; /* the part in front of the line; the part behind is the next piece */
    uint32_t triangle;
    PieceRange corners;
    PieceRange blockers; /* that may reach into it; `first` is PKI_NONE until they have been gathered */
    uint8_t state;       /* a PieceState */
    uint8_t mark;        /* for whoever floods the map */
    bool is_whole;       /* it is the triangle itself */
} Piece;

/* The triangles that a flood has entered, divided into free and blocked pieces as far as it needed. */
typedef struct PieceMap {
    struct ViewScratch *scratch;
    const NavView *view;
    float plane_height, skins;
    ARRAY(Piece) pieces;
    ARRAY(PieceCorner) corners;
    ARRAY(PieceLine) lines;
    ARRAY(PieceBlocker) blockers;
    ARRAY(uint32_t) wholes; /* by triangle; it counts only if that piece exists and is that triangle */
} PieceMap;

/* A flood from a start, which is kept while one goal after another is flooded back towards it. */
typedef struct ReachFlood {
    PieceMap map;
    Vec2 start, goal;
    float range;
    bool met;
    PathQueue queues[2];   /* from the start, and from the goal */
    uint32_t turns[2];     /* that each has had for this goal */
    ARRAY(uint32_t) trail; /* the pieces that the goal's flood has marked */
} ReachFlood;

typedef enum BypassRoom {
    ROOM_UNKNOWN,
    ROOM_FREE,
    ROOM_BLOCKED
} BypassRoom;

/* A place where a bypass may bend. */
typedef struct BypassNode {
    NavPoint point;  /* on the mesh that is searched */
    NavPoint floor;  /* on the view's, once `room` is known */
    float low, high; /* the floors on which it is of use */
    Vec2 normals[2]; /* of the two sides that meet at a corner; zero where a path may bend any way */
    float tolerance; /* how far a line that touches the corner may seem to cut it */
    float estimate;  /* of the rest of the way */
    double cost;     /* from the start, once it has been reached */
    double offered;  /* the least cost of a checked step to it */
    uint32_t parent;
    uint32_t link;   /* that starts here and ends at the next node, or PKI_NONE */
    uint32_t corner; /* the mesh's node that it is, plus one */
    /* The way by which it was reached, and the side of that to which a taut path turns here: 1, -1 or 0. */
    Vec2 arrival;
    float turn;
    uint32_t looks;   /* the number of its latest look round */
    uint32_t seen_in; /* the last look that found it */
    uint8_t room;     /* a BypassRoom */
} BypassNode;

typedef struct BypassStep {
    double cost; /* on arrival; until it is checked, as if it were over plain ground */
    uint32_t from, to;
    bool checked;
} BypassStep;

/* The nodes in one triangle, as a range of `members`. */
typedef struct BypassList {
    uint32_t triangle, first, count;
    bool out_of_bounds; /* it lies outside the corridor */
} BypassList;

/* What a node sees beyond an edge: all between two rays. */
typedef struct BypassCone {
    NavWay left, right;
    NavEdge edge;
    uint32_t root;
} BypassCone;

/* Two points of the scratch's path, by index. */
typedef struct PathStretch {
    uint32_t first, last;
} PathStretch;

/* The cheapest way between two free points that costs no more than `limit`. */
typedef struct BypassOrder {
    NavPoint from, to;
    PathStretch stretch; /* that it replaces */
    float limit;
    /* Unless this is zero, the way keeps within about that distance of the stretch, and is only nearly the cheapest. */
    float corridor;
} BypassOrder;

typedef struct Bypass {
    BypassOrder order;
    const NavMesh *mesh; /* the view's, or its outline */
    float least;         /* of what came off the queue last */
    PlanBox window;      /* no way within the limit leaves it */
    bool pruned;         /* the limit has ruled something out */
    bool guided;         /* by the landmarks */
    NavLandmarks goal_marks;
    uint32_t looks;
    ARRAY(BypassNode) nodes; /* the start, the goal, and then the rest */
    ARRAY(BypassStep) steps;
    ARRAY(BypassList) lists;
    ARRAY(uint32_t) members;
    ARRAY(BypassCone) cones;      /* that are in the queue */
    ARRAY(BypassCone) near_cones; /* that are followed before anything in it */
    /* Each counts only if what it points to exists, and points back. */
    ARRAY(uint32_t) list_of_triangle;
    ARRAY(uint32_t) node_of_corner;
    PathQueue queue;
} Bypass;

typedef enum ViewStage {
    VIEW_OVER_MESH,       /* the shortest way that heeds only walls and doors */
    VIEW_THROUGH_DOORS,   /* doors cut the goal off: the way if they were open */
    VIEW_WITHOUT_TRAFFIC, /* is the way over the mesh open once what travels has passed? */
    VIEW_BYPASS,
    VIEW_FLOOD, /* there is no bypass nearby: is there any? */
    VIEW_DONE
} ViewStage;

/* A search for a path, which may be half done. */
typedef struct ViewJob {
    NavView view;
    NavPoint from, to;
    NavPoint start, goal; /* where the walker fits; `goal` may move to the nearest place that can be reached */
    ViewStage stage;
    float least, slack;     /* a bypass costs at least `least`, and is sought up to `slack` more */
    float ceiling;          /* the cost of the way over the mesh if nothing blocks it; else infinity */
    uint32_t work;          /* so far */
    bool saw_traffic;       /* when it paused */
    bool waits_for_traffic; /* there is no short way round what travels, so that is left out: it will pass */
    bool whole;
    bool goal_is_reachable; /* as a flood has shown */
    bool paused;
} ViewJob;

typedef struct ViewScratch {
    pk_allocator allocator;
    bool failed; /* until pki_nav_scratch_failed has reported it */
    uint32_t work;
    ViewJob job;
    Bypass bypass;
    ReachFlood reach;
    /* A long flood that pki_view_connected keeps for later questions, and the view that it holds for. */
    ReachFlood kept;
    NavView kept_view;
    PieceMap near; /* for pki_view_nearest_free, which the others call */
    PathQueue near_queue;
    ARRAY(Vec3) points;
    ARRAY(uint32_t) connections;
} ViewScratch;

/* False if out of memory. Free it either way. */
bool pki_view_scratch_init(ViewScratch *scratch, const pk_allocator *allocator, const NavMesh *mesh);
void pki_view_scratch_free(ViewScratch *scratch);

#endif
