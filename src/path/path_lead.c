/* A lead: where to start walking while the search for a path waits its turn. */
#include "path/path_landmarks.h"
#include "path/path_sweep.h"

/* A nearer corner would be reached before there is anything better to follow. */
#define LEAD_SHORTEST 1.0f
/* What is left counts for a little more than what is walked, so that of two corners on one line the further wins. */
#define LEAD_GREED 1.02f
/* A corner stands for the goal if it is within this share of the straight way there. */
#define LEAD_NEAR_GOAL 0.05f

/* No way from the corner to the goal is shorter. `goal_marks` may be null. */
static float lead_bound(const NavMesh *mesh, const NavCorner *corner, Vec3 goal, const NavLandmarks *goal_marks) {
    float straight = v3_plan_distance(corner->at, goal);
    return goal_marks ? pki_max(straight, pki_landmarks_bound(&mesh->landmarks.at[corner->node], goal_marks))
                      : straight;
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
    const NavLandmarks *goal_marks =
        lead_goal_marks(nav, to, LEAD_NEAR_GOAL * v3_plan_distance(from.at, to.at), &marks);
    pki_search_mark(nav, to, MARK_GOAL);
    pki_search_mark(nav, from, MARK_WAY_TO_GOAL);
    pki_sweep_nodes(nav->mesh, scratch, from, SWEEP_USEFUL_BENDS);
    /* A mesh without labels is usually too large for the cache, so the sweep costs more than it counts. */
    scratch->work += scratch->swept.count / 3;
    float best = INFINITY;
    for (uint32_t i = 0; i < scratch->swept_corners.count; i++) {
        const NavCorner *corner = &nav->mesh->corners.at[scratch->swept_corners.at[i]];
        float distance = v3_plan_distance(from.at, corner->at);
        if (corner->node == PKI_NONE || distance < LEAD_SHORTEST ||
            !corner_touches(corner, way_between(v3_plan(from.at), v3_plan(corner->at))))
            continue;
        float beyond = lead_bound(nav->mesh, corner, to.at, goal_marks), rank = distance + LEAD_GREED * beyond;
        if (!(rank < best)) continue;
        best = rank;
        *lead = (NavLead){corner->at, distance + beyond};
    }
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
