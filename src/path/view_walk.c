/* Straight walks among a view's blockers. */
#include "path/view_private.h"

enum {
    VIEW_SLIDES = 4,
    LEG_MOST_AREAS = 32
};

/* Walls are sought along a leg in stretches this long, since the box of a long slanting leg holds too many. */
#define LEG_STRETCH 6.0f

static Vec2 leg_at(const Leg *leg, float fraction) {
    Vec2 from = v3_plan(leg->from.at);
    return fraction >= 1 ? v3_plan(leg->to) : way_along(from, way_between(from, v3_plan(leg->to)), fraction);
}

static bool is_at_vertex(const NavMesh *mesh, NavPoint point) {
    const Vec2 *at = mesh->triangles.at[point.polygon].at, plan = v3_plan(point.at);
    return nav_same(at[0], plan) || nav_same(at[1], plan) || nav_same(at[2], plan);
}

/* From the turn of a stair one line leads both up and down. If a walk takes the wrong flight, the far end tells. */
static void locate_leg(Leg *leg, const Nav *open) {
    NavHit hit;
    leg->located = true;
    leg->far_end.polygon = PKI_NONE;
    if (leg->from.polygon == PKI_NONE) leg->from = pki_nav_nearest(open, leg->from.at);
    if (!open->mesh || open->mesh->is_flat || isnan(leg->to.y) || !is_at_vertex(open->mesh, leg->from)) return;
    leg->work += 4;
    if (!pki_nav_walk_ray(open, leg->from, v3_plan(leg->to), &hit) || fabsf(hit.end.at.y - leg->to.y) > NAV_FLOOR_SLACK)
        leg->far_end = pki_nav_nearest(open, leg->to);
}

NavPoint pki_leg_point(Leg *leg, float fraction) {
    const Nav open = {leg->view->nav.mesh};
    if (!leg->located) locate_leg(leg, &open);
    if (fraction <= 0) return leg->from;
    NavHit hit;
    pki_nav_walk_ray(&open, leg->far_end.polygon == PKI_NONE ? leg->from : leg->far_end, leg_at(leg, fraction), &hit);
    leg->work += 4;
    return hit.end;
}

static Vec3 leg_floor(Leg *leg, float fraction) {
    const NavMesh *mesh = leg->view->nav.mesh;
    if (!mesh || mesh->is_flat || fraction <= 0) return v2_at_height(leg_at(leg, fraction), leg->from.at.y);
    return pki_leg_point(leg, fraction).at;
}

/* On a slope, the floor may come within the blocker's height only part of the way across. */
static bool leg_touches(Leg *leg, const Blocker *blocker, ConvexSpan span) {
    return pki_blocker_touches(blocker, leg_floor(leg, span.enter)) ||
           pki_blocker_touches(blocker, leg_floor(leg, (span.enter + span.leave) / 2)) ||
           pki_blocker_touches(blocker, leg_floor(leg, span.leave));
}

/* Where a leg runs into a blocker. */
typedef struct LegCrossing {
    Leg *leg;
    float before; /* only what is entered sooner counts */
    float stop;   /* a skin short of it */
    Vec2 normal;
    float skin;
    uint32_t door;
    bool passing;
} LegCrossing;

/* False if the leg misses the blocker or only leaves it. Else it gives where the leg enters, and fills `crossing`. */
static bool leg_enters(LegCrossing *crossing, const Blocker *blocker, float *enter) {
    Leg *leg = crossing->leg;
    Vec2 from = v3_plan(leg->from.at), way = v2_sub(v3_plan(leg->to), from);
    ConvexSpan span;
    leg->work++;
    if (!pki_convex_clip(blocker->convex, blocker->grow, from, v3_plan(leg->to), &span) ||
        span.enter >= crossing->before)
        return false;
    const ConvexSide *side = span.side ? span.side : pki_convex_facing_side(blocker->convex, from);
    float closing = -v2_dot(side->normal, way);
    if (closing <= 0 || !leg_touches(leg, blocker, span)) return false;
    *enter = span.enter;
    crossing->stop = pki_max(span.enter - blocker->skin / closing, 0);
    crossing->normal = side->normal;
    crossing->skin = blocker->skin;
    crossing->passing = blocker->prism && blocker->prism->travels;
    crossing->door = blocker->kind == BLOCKER_DOOR ? blocker->index : PKI_NONE;
    return true;
}

/* It leaves out the stretches beyond `crossing->before`. */
static bool leg_each_blocker(LegCrossing *crossing, BlockerVisit visit, void *context) {
    const Leg *leg = crossing->leg;
    Vec2 from = v3_plan(leg->from.at);
    uint32_t count =
        leg->view->extra > 0 ? (uint32_t)pki_clamp(v2_distance(from, v3_plan(leg->to)) / LEG_STRETCH, 1, 4096) : 1;
    for (uint32_t i = 0; i < count && (float)i / (float)count < crossing->before; i++) {
        Vec2 to = leg_at(leg, (float)(i + 1) / (float)count);
        if (!pki_view_each_blocker(leg->view, pki_box_of(from, to), visit, context)) return false;
        from = to;
    }
    return true;
}

static bool stop_at_any_crossing(void *context, const Blocker *blocker) {
    float enter;
    return !leg_enters(context, blocker, &enter);
}

bool pki_leg_is_blocked(Leg *leg) {
    LegCrossing any = {leg, INFINITY};
    leg->work += 2;
    return !leg_each_blocker(&any, stop_at_any_crossing, &any);
}

static bool keep_first_crossing(void *context, const Blocker *blocker) {
    LegCrossing *first = context;
    leg_enters(first, blocker, &first->before);
    return true;
}

typedef struct LastStop {
    LegCrossing crossing;
    float before, stop;
} LastStop;

static bool keep_last_stop(void *context, const Blocker *blocker) {
    LastStop *last = context;
    float enter;
    if (leg_enters(&last->crossing, blocker, &enter) && last->crossing.stop < last->before)
        last->stop = pki_max(last->stop, last->crossing.stop);
    return true;
}

float pki_leg_last_stop(Leg *leg, float before) {
    LastStop last = {{leg, INFINITY}, before, -1};
    leg_each_blocker(&last.crossing, keep_last_stop, &last);
    return last.stop;
}

typedef struct LegAreas {
    Leg *leg;
    uint32_t count;
    ConvexSpan spans[LEG_MOST_AREAS];
    float surcharges[LEG_MOST_AREAS]; /* a metre */
    float overflow;                   /* the mean surcharge of areas for which there was no room */
} LegAreas;

static bool list_leg_area(void *context, const Blocker *area) {
    LegAreas *areas = context;
    Leg *leg = areas->leg;
    ConvexSpan span;
    leg->work++;
    if (!pki_convex_clip(area->convex, 0, v3_plan(leg->from.at), v3_plan(leg->to), &span) ||
        !leg_touches(leg, area, span))
        return true;
    if (areas->count == LEG_MOST_AREAS) {
        areas->overflow += (span.leave - span.enter) * (area->cost - 1);
        return true;
    }
    areas->spans[areas->count] = span;
    areas->surcharges[areas->count++] = area->cost - 1;
    return true;
}

/* Where areas overlap, the dearest counts. */
float pki_leg_surcharge(Leg *leg) {
    if (!leg->view->overlay->areas.present) return 0;
    LegAreas areas = {.leg = leg};
    pki_view_each_area(leg->view, pki_box_of(v3_plan(leg->from.at), v3_plan(leg->to)), list_leg_area, &areas);
    float mean = areas.overflow, at = 0;
    while (at < 1) {
        float until = 1, dearest = 0;
        for (uint32_t i = 0; i < areas.count; i++) {
            ConvexSpan span = areas.spans[i];
            if (span.leave <= at) continue;
            until = pki_min(until, span.enter > at ? span.enter : span.leave);
            if (span.enter <= at) dearest = pki_max(dearest, areas.surcharges[i]);
        }
        mean += (until - at) * dearest;
        at = until;
    }
    return mean * v2_distance(v3_plan(leg->from.at), v3_plan(leg->to));
}

float pki_view_surcharge(const NavView *view, Vec3 from, Vec3 to) {
    return pki_leg_surcharge(&(Leg){view, {from, PKI_NONE}, to});
}

/* `skin` is that of the blocker that stopped the walk, or zero. */
static bool walk_among_blockers(const NavView *view, NavPoint from, Vec2 to, NavHit *hit, float *skin) {
    bool clear = pki_nav_walk_ray(&view->nav, from, to, hit);
    *skin = 0;
    if (pki_view_is_bare(view) || isnan(to.x + to.z)) return clear;
    Leg leg = {view, from, v2_at_height(v3_plan(hit->end.at), NAN)};
    LegCrossing first = {&leg, INFINITY};
    leg_each_blocker(&first, keep_first_crossing, &first);
    if (first.before > 1) return clear;
    pki_nav_walk_ray(&view->nav, from, leg_at(&leg, first.stop), hit);
    hit->normal = first.normal;
    hit->door = first.door;
    hit->passing = first.passing;
    *skin = first.skin;
    return false;
}

bool pki_view_walk_ray(const NavView *view, NavPoint from, Vec2 to, NavHit *hit) {
    float skin;
    return walk_among_blockers(view, from, to, hit, &skin);
}

static bool stop_at_any_blocker(void *context, const Blocker *blocker) {
    (void)context;
    (void)blocker;
    return false;
}

NavPoint pki_view_slide(const NavView *view, NavPoint from, Vec2 to) {
    Vec2 start = v3_plan(from.at), wish = v2_sub(to, start);
    PlanBox reach = pki_box_grown((PlanBox){start, start}, fabsf(wish.x) + fabsf(wish.z));
    if (pki_view_each_blocker(view, reach, stop_at_any_blocker, NULL)) return pki_nav_slide(&view->nav, from, to);
    for (int i = 0; i < VIEW_SLIDES; i++) {
        NavHit hit;
        float skin;
        if (walk_among_blockers(view, from, to, &hit, &skin)) return hit.end;
        from = hit.end;
        if (!pki_nav_deflect(&hit, wish, skin / 4, &to)) break;
    }
    return from;
}

static bool is_clear_of_blocker(void *context, const Blocker *blocker) {
    const Vec3 *floor = context;
    return pki_convex_distance(blocker->convex, v3_plan(*floor)) > blocker->grow ||
           !pki_blocker_touches(blocker, *floor);
}

bool pki_view_is_free(const NavView *view, NavPoint point) {
    Vec2 at = v3_plan(point.at);
    return pki_view_each_blocker(view, (PlanBox){at, at}, is_clear_of_blocker, &point.at);
}

typedef struct Touching {
    Vec3 floor;
    uint32_t found[2]; /* an obstacle, and a door */
} Touching;

/* Near enough to allow for where a walker stops. */
#define VIEW_TOUCH 0.05f

static bool note_touching(void *context, const Blocker *blocker) {
    Touching *touching = context;
    if (blocker->prism && pki_convex_distance(blocker->convex, v3_plan(touching->floor)) < blocker->grow + VIEW_TOUCH &&
        pki_blocker_touches(blocker, touching->floor))
        touching->found[blocker->kind == BLOCKER_DOOR] = blocker->index;
    return true;
}

void pki_view_touching(const NavView *view, NavPoint point, uint32_t *door, uint32_t *obstacle) {
    const NavView planning = pki_view_for_planning(view);
    Touching touching = {point.at, {PKI_NONE, PKI_NONE}};
    Vec2 at = v3_plan(point.at);
    pki_view_each_blocker(&planning, pki_box_grown((PlanBox){at, at}, 2 * VIEW_TOUCH), note_touching, &touching);
    *obstacle = touching.found[0];
    *door = touching.found[1];
}
