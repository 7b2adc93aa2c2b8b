/* Floods over a view's pieces: the nearest place where a walker fits, and what it can reach. */
#include "navmesh/nav_build.h"
#include "path/view_private.h"

enum {
    NEAREST_MOST_PIECES = 8192,
    REACH_QUICK_WORK = 1000, /* a question that takes more is worth keeping the answer to */
    REACH_MOST_LEAD = 6      /* turns of one flood for each of the other's */
};

/* A piece's mark. */
enum {
    REACH_UNSEEN,
    REACH_FROM_START,
    REACH_FROM_GOAL,
    REACH_CUT_OFF /* it leads to an earlier goal that could not be reached */
};

static void queue_piece(ViewScratch *scratch, PathQueue *queue, float key, uint32_t piece) {
    pki_nav_note(path_queue_push(&scratch->allocator, queue, key, piece), &scratch->failed);
}

typedef struct NearestFlood {
    ViewScratch *scratch;
    Vec2 from;
} NearestFlood;

static void queue_by_distance(void *context, uint32_t piece, Vec2 entry) {
    (void)entry;
    const NearestFlood *flood = context;
    PieceMap *map = &flood->scratch->near;
    if (map->pieces.at[piece].mark != REACH_UNSEEN) return;
    map->pieces.at[piece].mark = REACH_FROM_START;
    queue_piece(flood->scratch, &flood->scratch->near_queue,
                v2_distance(flood->from, pki_piece_closest(map, piece, flood->from)), piece);
}

/* The shortest way out of the blocker that a point is deepest in. */
typedef struct WayOut {
    Vec3 floor;
    float depth;
    Vec2 normal;
} WayOut;

static bool keep_deepest(void *context, const Blocker *blocker) {
    WayOut *out = context;
    const ConvexSide *side = pki_convex_facing_side(blocker->convex, v3_plan(out->floor));
    float depth = blocker->grow - pki_side_distance(side, v3_plan(out->floor));
    if (depth >= 0 && depth + blocker->skin > out->depth && pki_blocker_touches(blocker, out->floor))
        *out = (WayOut){out->floor, depth + blocker->skin, side->normal};
    return true;
}

/* No free point is nearer than that way out, so if it leads to one there is no need to flood. */
static bool step_straight_out(const NavView *view, NavPoint *point) {
    Vec2 at = v3_plan(point->at);
    WayOut out = {point->at};
    pki_view_each_blocker(view, (PlanBox){at, at}, keep_deepest, &out);
    if (out.depth == 0) return true;
    NavHit hit;
    if (!pki_nav_walk_ray(&view->nav, *point, v2_add(at, v2_scale(out.normal, out.depth)), &hit) ||
        !v3_in_bounds(hit.end.at) || !pki_view_is_free(view, hit.end))
        return false;
    *point = hit.end;
    return true;
}

NavPoint pki_view_nearest_free(const NavView *view, NavPoint point) {
    if (pki_view_is_bare(view) || step_straight_out(view, &point)) return point;
    ViewScratch *scratch = &view->nav.scratch->view;
    PieceMap *map = &scratch->near;
    NearestFlood flood = {scratch, v3_plan(point.at)};
    pki_pieces_begin(map, scratch, view, point.at.y, 1);
    scratch->near_queue.keys.count = 0;
    uint32_t piece = pki_pieces_locate(map, point);
    if (piece != PKI_NONE) queue_by_distance(&flood, piece, flood.from);
    while (scratch->near_queue.keys.count && map->pieces.count < NEAREST_MOST_PIECES && !scratch->failed) {
        float distance;
        piece = path_queue_pop(&scratch->near_queue, &distance);
        if (map->pieces.at[piece].state == PIECE_FREE) {
            Vec2 at = pki_piece_closest(map, piece, flood.from);
            if (view->nav.mesh) return pki_nav_settle(view->nav.mesh, map->pieces.at[piece].triangle, at);
            return (NavPoint){v3_clamp_to_bounds(v2_at_height(at, point.at.y)), 0};
        }
        pki_pieces_each_neighbour(map, piece, queue_by_distance, &flood);
    }
    return point;
}

/* A link's ends lie on the mesh's border as often as not, so a wide walker takes it from a little further in. False if
 * something else covers the end. */
static bool fit_link_end(const NavView *view, NavPoint *end) {
    Vec3 given = end->at;
    *end = pki_view_nearest_free(view, *end);
    return v3_plan_distance(given, end->at) <= 1.5f * view->extra + 0.01f && pki_view_is_free(view, *end);
}

/* Each triangle that holds a link's start lists it, so only the link's own visits it. */
static void visit_links_of(const NavView *view, uint32_t triangle, PlanBox box, LinkVisit visit, void *context) {
    const NavMesh *mesh = view->nav.mesh;
    for (uint32_t i = mesh->extras.at[triangle].first_link; i != PKI_NONE; i = mesh->links_here.at[i].next) {
        uint32_t link = mesh->links_here.at[i].item;
        NavPoint from = mesh->links.at[link].from, to = mesh->links.at[link].to;
        if (from.polygon == triangle && fit_link_end(view, &from) &&
            pki_boxes_meet(box, (PlanBox){v3_plan(from.at), v3_plan(from.at)}) && fit_link_end(view, &to))
            visit(context, link, from, to);
    }
}

void pki_view_each_link(const NavView *view, PlanBox box, LinkVisit visit, void *context) {
    const NavMesh *mesh = view->nav.mesh;
    if (!mesh || !mesh->links.count) return;
    PlanBox around = pki_box_grown(box, 1.5f * view->extra + 0.01f);
    NavOverlap overlap;
    pki_nav_overlap_begin(&overlap, mesh, around.low, around.high);
    for (uint32_t triangle; (triangle = pki_nav_overlap_next(&overlap)) != PKI_NONE;)
        if (mesh->triangles.at[triangle].has_links) visit_links_of(view, triangle, box, visit, context);
}

/* One of the two floods, each of which heads for the other's source. */
typedef struct ReachSide {
    ViewScratch *scratch;
    uint8_t mark;
    Vec2 target;
    uint32_t piece; /* that it is leaving */
    bool met;
} ReachSide;

static void claim_piece(ReachSide *side, uint32_t piece, Vec2 entry) {
    ReachFlood *flood = &side->scratch->reach;
    uint8_t *mark = &flood->map.pieces.at[piece].mark;
    bool backwards = side->mark == REACH_FROM_GOAL;
    side->met |= *mark == (backwards ? REACH_FROM_START : REACH_FROM_GOAL);
    if (*mark != REACH_UNSEEN && (backwards || *mark != REACH_FROM_GOAL)) return;
    *mark = side->mark;
    if (backwards) NAV_PUSH(side->scratch, flood->trail, piece);
    queue_piece(side->scratch, &flood->queues[backwards], v2_distance(entry, side->target), piece);
}

static void reach_neighbour(void *context, uint32_t piece, Vec2 entry) {
    ReachSide *side = context;
    const ReachFlood *flood = &side->scratch->reach;
    if (flood->map.pieces.at[piece].state != PIECE_FREE) return;
    if (v2_distance(entry, flood->start) > flood->range &&
        v2_distance(pki_piece_closest(&flood->map, piece, flood->start), flood->start) > flood->range)
        return;
    claim_piece(side, piece, entry);
}

static void reach_across_link(void *context, uint32_t link, NavPoint from, NavPoint to) {
    ReachSide *side = context;
    PieceMap *map = &side->scratch->reach.map;
    if (!pki_nav_takes_link(&map->view->nav, side->mark == REACH_FROM_GOAL ? link ^ 1 : link)) return;
    if (from.polygon != map->pieces.at[side->piece].triangle || pki_pieces_locate(map, from) != side->piece) return;
    uint32_t beyond = pki_pieces_locate(map, to);
    if (beyond != PKI_NONE) reach_neighbour(side, beyond, v3_plan(to.at));
}

static void seed_reach(ReachSide *side, NavPoint point) {
    uint32_t piece = pki_pieces_locate(&side->scratch->reach.map, point);
    if (piece != PKI_NONE) claim_piece(side, piece, v3_plan(point.at));
}

void pki_view_reach_begin(const NavView *view, ViewScratch *scratch, NavPoint from, float range) {
    ReachFlood *flood = &scratch->reach;
    pki_pieces_begin(&flood->map, scratch, view, from.at.y, 0);
    flood->start = v3_plan(from.at);
    flood->range = range;
    flood->queues[0].keys.count = 0;
    seed_reach(&(ReachSide){scratch, REACH_FROM_START, flood->start}, from);
}

void pki_view_reach_aim(const NavView *view, ViewScratch *scratch, NavPoint to) {
    ReachFlood *flood = &scratch->reach;
    ReachSide side = {scratch, REACH_FROM_GOAL, flood->start};
    flood->map.view = view;
    flood->goal = v3_plan(to.at);
    flood->queues[1].keys.count = flood->trail.count = 0;
    flood->turns[0] = flood->turns[1] = 0;
    seed_reach(&side, to);
    flood->met = side.met;
}

/* Proving that there is no way takes all of one side. That is more likely the one with the shorter front, but the other
 * gets a share of the turns, so the cost stays in proportion to the smaller side. */
static bool is_goals_turn(const ReachFlood *flood) {
    bool backwards = flood->queues[1].keys.count <= flood->queues[0].keys.count;
    return flood->turns[backwards] > REACH_MOST_LEAD * flood->turns[!backwards] ? !backwards : backwards;
}

bool pki_view_reach_advance(const NavView *view, ViewScratch *scratch, uint32_t most_work) {
    ReachFlood *flood = &scratch->reach;
    PieceMap *map = &flood->map;
    map->view = view;
    while (!flood->met && flood->queues[0].keys.count && flood->queues[1].keys.count && !scratch->failed) {
        if (scratch->work > most_work) return false;
        bool backwards = is_goals_turn(flood);
        ReachSide side = {scratch, backwards ? REACH_FROM_GOAL : REACH_FROM_START,
                          backwards ? flood->start : flood->goal};
        float key;
        side.piece = path_queue_pop(&flood->queues[backwards], &key);
        pki_pieces_each_neighbour(map, side.piece, reach_neighbour, &side);
        const NavMesh *mesh = view->nav.mesh;
        if (mesh && mesh->links.count)
            pki_view_each_link(view, pki_triangle_box(&mesh->triangles.at[map->pieces.at[side.piece].triangle]),
                               reach_across_link, &side);
        flood->met = side.met;
        flood->turns[backwards]++;
    }
    for (uint32_t i = 0; i < flood->trail.count; i++) {
        uint8_t *mark = &map->pieces.at[flood->trail.at[i]].mark;
        if (*mark == REACH_FROM_GOAL) *mark = flood->met ? REACH_UNSEEN : REACH_CUT_OFF;
    }
    return true;
}

bool pki_view_reaches(const NavView *view, ViewScratch *scratch, NavPoint to) {
    pki_view_reach_aim(view, scratch, to);
    pki_view_reach_advance(view, scratch, UINT32_MAX);
    return scratch->reach.met;
}

static bool has_one_way_link(const NavMesh *mesh) {
    for (uint32_t i = 0; mesh && i < mesh->connections.count; i++)
        if (!mesh->connections.at[i].two_way) return true;
    return false;
}

static void exchange_floods(ViewScratch *scratch) {
    ReachFlood other = scratch->kept;
    scratch->kept = scratch->reach;
    scratch->reach = other;
}

/* Asks the kept flood, which started wherever an earlier question did. False means that no way leads from `from` to
 * `to`. True means that one does, unless some link is one-way. The view has no traffic, and both ends are free. */
static bool kept_flood_joins(const NavView *view, ViewScratch *scratch, NavPoint from, NavPoint to) {
    const NavView *old = &scratch->kept_view;
    bool holds = old->overlay == view->overlay && pki_filters_match(&old->nav.filter, &view->nav.filter) &&
                 old->clearance == view->clearance && (view->nav.mesh || scratch->kept.map.plane_height == from.at.y);
    exchange_floods(scratch);
    bool reaches_from = holds && pki_view_reaches(view, scratch, from);
    bool apart = holds && !reaches_from && !has_one_way_link(view->nav.mesh) && pki_view_reaches(view, scratch, to);
    if (!reaches_from && !apart) pki_view_reach_begin(view, scratch, from, INFINITY);
    bool joins = !apart && pki_view_reaches(view, scratch, to);
    exchange_floods(scratch);
    scratch->kept_view = scratch->failed ? (NavView){0} : *view;
    return joins;
}

static bool lies_in_free_piece(PieceMap *map, NavPoint point) {
    uint32_t piece = pki_pieces_locate(map, point);
    return piece != PKI_NONE && map->pieces.at[piece].state == PIECE_FREE;
}

bool pki_view_connected(const NavView *view, NavPoint from, NavPoint to) {
    const NavView planning = pki_view_for_planning(view);
    if (!pki_nav_connected(&planning.nav, from.polygon, to.polygon)) return false;
    if (pki_view_is_bare(view)) return true;
    ViewScratch *scratch = &view->nav.scratch->view;
    if (!view->nav.mesh) to.at.y = from.at.y;
    from = pki_view_nearest_free(view, from);
    to = pki_view_nearest_free(&planning, to);
    scratch->work = 0;
    pki_view_reach_begin(&planning, scratch, from, INFINITY);
    pki_view_reach_aim(&planning, scratch, to);
    if (pki_view_reach_advance(&planning, scratch, REACH_QUICK_WORK)) return scratch->reach.met;
    if (!view->body_count && lies_in_free_piece(&scratch->reach.map, from) &&
        lies_in_free_piece(&scratch->reach.map, to)) {
        const NavView calm = pki_view_without_traffic(&planning);
        if (!kept_flood_joins(&calm, scratch, from, to)) return false;
        if (!pki_view_sees_traffic(&planning) && !has_one_way_link(view->nav.mesh)) return true;
    }
    pki_view_reach_advance(&planning, scratch, UINT32_MAX);
    return scratch->reach.met;
}

void pki_view_flood(const NavView *view, NavPoint from, float range) {
    const NavView planning = pki_view_for_planning(view);
    const NavReached *reached;
    pki_nav_flood(&planning.nav, from, range, &reached);
    if (!pki_view_is_bare(view))
        pki_view_reach_begin(&planning, &view->nav.scratch->view, pki_view_nearest_free(view, from), range);
}

float pki_view_flood_distance(const NavView *view, NavPoint to) {
    const NavView planning = pki_view_for_planning(view);
    float distance = pki_nav_flood_distance(&planning.nav, to);
    if (distance == INFINITY || pki_view_is_bare(view)) return distance;
    bool reached = pki_view_is_free(&planning, to) && pki_view_reaches(&planning, &view->nav.scratch->view, to);
    return reached ? distance : INFINITY;
}

NavPoint pki_view_nearest_from(const NavView *view, NavPoint from, Vec3 to) {
    NavPoint nearest = pki_nav_nearest_from(&view->nav, from, to);
    if (pki_view_is_bare(view)) return nearest;
    NavHit hit;
    from = pki_view_nearest_free(view, from);
    nearest = pki_view_nearest_free(view, nearest);
    if (pki_view_walk_ray(view, from, v3_plan(nearest.at), &hit)) return nearest;
    ViewScratch *scratch = &view->nav.scratch->view;
    pki_view_reach_begin(view, scratch, from, pki_nav_short_walk(v3_plan_distance(from.at, nearest.at)));
    return pki_view_reaches(view, scratch, nearest) ? nearest : hit.end;
}
