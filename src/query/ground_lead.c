#include "query/ground_lead.h"

#include "query/ground_changes.h"
#include "query/ground_view.h"

/* A lead that an obstacle or a closed door cuts to less than this many metres is not worth walking. */
#define GROUND_SHORTEST_LEAD 0.9f

bool pki_ground_find_lead(const Ground *ground, NavPoint from, Vec3 goal, NavLead *lead) {
    *lead = (NavLead){0};
    if (!ground->is_mapped) return false;
    const NavView view = pki_ground_view(ground), planning = pki_view_for_planning(&view);
    bool found = pki_nav_find_lead(&planning.nav, from, pki_nav_nearest(&view.nav, goal), lead);
    ground->job->lost_memory |= pki_nav_scratch_failed(view.nav.scratch);
    if (!found) return false;
    NavHit hit;
    pki_ground_walk_ray(ground, from, v3_plan(lead->corner), &hit);
    lead->corner = hit.end.at;
    return v3_plan_distance(from.at, hit.end.at) >= GROUND_SHORTEST_LEAD &&
           !pki_ground_is_costly(ground, from.at, hit.end.at);
}
