/* A lead: where to start walking while the search for a path waits its turn. */
#include "path/path_landmarks.h"
#include "path/path_sweep.h"

/* A nearer corner would be reached before there is anything better to follow. */
#define LEAD_SHORTEST 1.0f
/* What is left counts for a little more than what is walked, so that of two corners on one line the further wins. */
#define LEAD_GREED 1.02f
/* A corner stands for the goal if it is within this share of the straight way there. */
#define LEAD_NEAR_GOAL 0.05f

/* A landmark guides only if the walk towards it gains at least this share of what is known to be left. */
#define LEAD_LEAST_GAIN 0.5f
/* A lead is wholly in doubt at this much dissent, or if its bound is worse than the best by this share. */
#define LEAD_MOST_EXCESS 0.05f
#define LEAD_MOST_DISSENT 0.2f

/* A corner in sight, and two bounds on the way from it to the goal. */
typedef struct LeadOption {
    const NavCorner *corner;
    float distance;
    float bound;  /* the best known */
    float onward; /* from the landmarks that lie beyond the goal alone */
} LeadOption;

/* The best bound often comes from a landmark behind the walker, and then any way that leaves it looks right. Only one
 * beyond the goal shows which way to go. */
typedef struct LeadChoice {
    const NavLandmarks *goal_marks; /* may be null */
    LeadOption by_bound, by_onward;
    float gains[NAV_LANDMARKS]; /* how much nearer each landmark is to the goal than to the walker */
} LeadChoice;

static void lead_consider(LeadChoice *choice, const NavMesh *mesh, LeadOption option) {
    if (choice->goal_marks) {
        const NavLandmarks *marks = &mesh->landmarks.at[option.corner->node];
        option.bound = pki_max(pki_landmarks_bound(marks, choice->goal_marks), option.bound);
        for (uint32_t i = 0; i < NAV_LANDMARKS; i++) {
            float gain = marks->distance[i] - choice->goal_marks->distance[i];
            option.onward = pki_max(gain, option.onward);
            choice->gains[i] = pki_min(option.distance + gain, choice->gains[i]);
        }
    }
    const LeadOption *one = &choice->by_bound, *other = &choice->by_onward;
    if (option.distance + LEAD_GREED * option.bound < one->distance + LEAD_GREED * one->bound)
        choice->by_bound = option;
    if (option.distance + LEAD_GREED * option.onward < other->distance + LEAD_GREED * other->onward)
        choice->by_onward = option;
}

/* How far the walk to a corner leads away from the landmarks beyond the goal, from 0 to 1. The more that one gains, the
 * more it counts. */
static float lead_dissent(const LeadChoice *choice, const NavMesh *mesh, LeadOption option) {
    const NavLandmarks *marks = &mesh->landmarks.at[option.corner->node];
    float lost = 0, weights = 0;
    for (uint32_t i = 0; i < NAV_LANDMARKS; i++) {
        float gain = choice->gains[i];
        if (!(gain > 0 && gain < INFINITY)) continue;
        lost += gain * gain * (option.distance + marks->distance[i] - choice->goal_marks->distance[i] - gain);
        weights += gain * gain;
    }
    return weights > 0 ? lost / (2 * option.distance * weights) : 1;
}

static NavLead lead_settle(const LeadChoice *choice, const NavMesh *mesh) {
    LeadOption best = choice->by_onward;
    float least = choice->by_bound.distance + choice->by_bound.bound;
    if (!choice->goal_marks || !best.corner || best.distance + best.onward < LEAD_LEAST_GAIN * least)
        return (NavLead){choice->by_bound.corner->at, least, .doubt = 1};
    float length = best.distance + best.bound;
    float doubt =
        pki_max(lead_dissent(choice, mesh, best) / LEAD_MOST_DISSENT, (length / least - 1) / LEAD_MOST_EXCESS);
    return (NavLead){best.corner->at, pki_max(least, best.distance), pki_clamp(doubt, 0, 1)};
}

/* The landmarks' distances to the goal, roughly; null if there are none. A corner near the goal will do, and spares a
 * sweep. `measured` is room for the result. */
static const NavLandmarks *lead_goal_marks(const Nav *nav, NavPoint to, float near, NavLandmarks *measured) {
    const NavMesh *mesh = nav->mesh;
    const NavLandmarks *nearest = NULL;
    for (uint32_t i = 0; i < 3 && mesh->landmarks.count; i++) {
        const NavTriangle *triangle = &mesh->triangles.at[to.polygon];
        float distance = v2_distance(triangle->at[i], v3_plan(to.at));
        uint32_t node = triangle->corner[i] == PKI_NONE ? PKI_NONE : mesh->corners.at[triangle->corner[i]].node;
        if (node == PKI_NONE || distance >= near) continue;
        near = distance;
        nearest = &mesh->landmarks.at[node];
    }
    return nearest ? nearest : pki_landmarks_measure(nav, to, measured) ? measured : NULL;
}

static void choose_lead(const Nav *nav, NavPoint from, NavPoint to, NavLead *lead) {
    NavScratch *scratch = nav->scratch;
    NavLandmarks marks;
    LeadChoice choice = {lead_goal_marks(nav, to, LEAD_NEAR_GOAL * v3_plan_distance(from.at, to.at), &marks),
                         .by_bound = {.bound = INFINITY}, .by_onward = {.onward = INFINITY}};
    for (uint32_t i = 0; i < NAV_LANDMARKS; i++) choice.gains[i] = INFINITY;
    pki_search_mark(nav, to, MARK_GOAL);
    pki_search_mark(nav, from, MARK_WAY_TO_GOAL);
    pki_sweep_nodes(nav->mesh, scratch, from, SWEEP_USEFUL_BENDS);
    /* A mesh without labels is usually too large for the cache, so the sweep costs more than it counts. */
    scratch->work += scratch->swept.count / 3;
    for (uint32_t i = 0; i < scratch->swept_corners.count; i++) {
        const NavCorner *corner = &nav->mesh->corners.at[scratch->swept_corners.at[i]];
        float distance = v3_plan_distance(from.at, corner->at);
        if (corner->node == PKI_NONE || distance < LEAD_SHORTEST ||
            !corner_touches(corner, way_between(v3_plan(from.at), v3_plan(corner->at))))
            continue;
        lead_consider(&choice, nav->mesh, (LeadOption){corner, distance, v3_plan_distance(corner->at, to.at)});
    }
    if (choice.by_bound.corner) *lead = lead_settle(&choice, nav->mesh);
}

bool pki_nav_find_lead(const Nav *nav, NavPoint from, NavPoint to, NavLead *lead) {
    *lead = (NavLead){0};
    if (!nav->mesh) return false;
    const Nav open = {nav->mesh->outline ? nav->mesh->outline : nav->mesh, NULL, nav->scratch};
    if (open.mesh->labels || !pki_nav_connected(nav, from.polygon, to.polygon)) return false;
    if (nav->mesh->outline && !(pki_nav_onto_outline(nav->mesh, &from) && pki_nav_onto_outline(nav->mesh, &to)))
        return false;
    pki_search_reset(nav->scratch);
    choose_lead(&open, from, to, lead);
    lead->work = nav->scratch->work;
    nav->scratch->lost_memory |= nav->scratch->failed;
    return lead->least > 0;
}
