/* What lies within a walk. */
#include "path/path_search.h"

static float cone_entry_cost(const Nav *nav, const SearchCone *cone) {
    const SearchRoot *root = &nav->scratch->roots.at[cone->root];
    if (cone->left.x == 0 && cone->left.z == 0) return (float)root->cost;
    NavWay left, right;
    pki_cone_window(nav->mesh, cone, v3_plan(root->at), &left, &right);
    Vec2 origin = {0, 0};
    return (float)(root->cost + sqrt(nav_gap_squared(way_along(origin, left, 1), way_along(origin, right, 1), origin)));
}

uint32_t pki_nav_flood(const Nav *nav, NavPoint from, float range, const NavReached **out) {
    NavScratch *scratch = nav->scratch;
    pki_search_spread(nav, from, range);
    scratch->reached.count = 0;
    for (uint32_t t = 0; t < scratch->seen_triangles.count; t++) {
        NavReached reached = {scratch->seen_triangles.at[t], INFINITY};
        for (uint32_t i = scratch->first_seen[reached.polygon]; i; i = scratch->seen.at[i - 1].next)
            reached.distance = pki_min(reached.distance, cone_entry_cost(nav, &scratch->seen.at[i - 1].cone));
        if (reached.distance <= range) NAV_PUSH(scratch, scratch->reached, reached);
    }
    scratch->lost_memory |= scratch->failed;
    *out = scratch->reached.at;
    return scratch->reached.count;
}

float pki_nav_flood_distance(const Nav *nav, NavPoint to) {
    float length;
    pki_search_way_to(nav, to, &length);
    return length;
}

/* True only if all of a triangle is further than `distance` from the point. */
static bool lies_beyond(const NavTriangle *triangle, Vec2 point, float distance) {
    return !pki_boxes_meet(pki_triangle_box(triangle), pki_box_grown((PlanBox){point, point}, distance));
}

NavPoint pki_nav_nearest_from(const Nav *nav, NavPoint from, Vec3 to) {
    NavHit hit;
    Vec2 aim = v3_plan(to);
    if (pki_nav_walk_ray(nav, from, aim, &hit)) return hit.end;
    NavPoint best = hit.end;
    float gap = v3_plan_distance(best.at, to);
    pki_search_spread(nav, from, pki_nav_short_walk(v3_plan_distance(from.at, to)));
    for (uint32_t i = 0; i < nav->scratch->seen_triangles.count; i++) {
        uint32_t triangle = nav->scratch->seen_triangles.at[i];
        if (lies_beyond(&nav->mesh->triangles.at[triangle], aim, gap + nav->mesh->tolerance)) continue;
        Vec2 closest = pki_nav_closest(&nav->mesh->triangles.at[triangle], aim);
        if (v2_distance(closest, aim) >= gap) continue;
        NavPoint point = pki_nav_settle(nav->mesh, triangle, closest);
        if (pki_nav_flood_distance(nav, point) > pki_nav_short_walk(v3_plan_distance(from.at, point.at))) continue;
        best = point;
        gap = v2_distance(closest, aim);
    }
    return best;
}
