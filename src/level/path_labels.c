#include "level/path_labels.h"

typedef struct NodeSweep {
    const NavMesh *mesh;
    NavScratch *scratch;
    Vec2 from;
    bool everywhere;
} NodeSweep;

PKI_INLINE void sweep_vertex(const NodeSweep *sweep, uint32_t index, NavWay way) {
    if (index == PKI_NONE) return;
    const NavCorner *corner = &sweep->mesh->corners.at[index];
    if (corner->node != PKI_NONE && corner_touches(corner, way))
        NAV_PUSH(sweep->scratch, sweep->scratch->near_start, (SeenNode){corner->node, (float)way_length(way)});
}

PKI_INLINE NavEdge sweep_exit(const NodeSweep *sweep, const NavTriangle *triangle, uint32_t index) {
    NavEdge twin = triangle->across[index];
    bool needless = triangle->pocket_edges >> index & 1 && !sweep->everywhere && !sweep->scratch->marks[twin >> 2];
    return needless ? PKI_NONE : twin;
}

/* As the search follows a cone, but with one root, no doors and nothing to look for but corners. */
static void sweep_cone(const NodeSweep *sweep, SearchCone cone) {
    NavScratch *scratch = sweep->scratch;
    uint32_t steps = 0;
    for (; cone.edge != PKI_NONE; steps++) {
        const NavTriangle *triangle = edge_triangle(sweep->mesh, cone.edge);
        uint32_t left_exit = nav_after(cone.edge & 3), right_exit = nav_before(cone.edge & 3);
        NavWay apex = way_between(sweep->from, triangle->at[right_exit]);
        double from_left = way_cross(cone.left, apex), from_right = way_cross(cone.right, apex);
        if (from_left >= 0 && from_right <= 0) sweep_vertex(sweep, triangle->corner[right_exit], apex);
        if (from_left > 0 && from_right < 0) {
            NavEdge right = sweep_exit(sweep, triangle, right_exit);
            if (right != PKI_NONE) NAV_PUSH(scratch, scratch->cones, (SearchCone){apex, cone.right, right, 0});
            cone.right = apex;
        }
        cone.edge = sweep_exit(sweep, triangle, from_left <= 0 ? right_exit : left_exit);
    }
    scratch->work += (steps + 1) / 2;
}

void pki_labels_look_round(const NavMesh *mesh, NavScratch *scratch, NavPoint from, bool everywhere) {
    const Nav open = {mesh, NULL, scratch};
    const NodeSweep sweep = {mesh, scratch, v3_plan(from.at), everywhere};
    scratch->near_start.count = scratch->cones.count = 0;
    NAV_EACH_HOLDER(holder, &open, from) {
        const NavTriangle *triangle = &mesh->triangles.at[holder.triangle];
        for (uint32_t i = 0; i < 3; i++) {
            NavWay left = way_between(sweep.from, triangle->at[i]);
            NavWay right = way_between(sweep.from, triangle->at[nav_after(i)]);
            sweep_vertex(&sweep, triangle->corner[i], left);
            if (way_cross(left, right) > 0)
                sweep_cone(&sweep, (SearchCone){left, right, sweep_exit(&sweep, triangle, i), 0});
        }
    }
    while (scratch->cones.count) sweep_cone(&sweep, scratch->cones.at[--scratch->cones.count]);
}

/* Null if the node does not list the hub. */
static const HubEntry *find_hub(const PathLabels *labels, uint32_t node, uint32_t hub) {
    const HubEntry *entry = labels->entries.at + labels->starts.at[node];
    for (uint32_t count = labels->starts.at[node + 1] - labels->starts.at[node]; count > 1; count -= count / 2)
        entry += entry[count / 2].hub <= hub ? count / 2 : 0;
    return entry->hub == hub ? entry : NULL;
}

static void spread_goal_to_hubs(const PathLabels *labels, NavScratch *scratch) {
    float *to_goal = scratch->hub_to_goal;
    for (uint32_t hub = 0; hub < labels->places.count; hub++) to_goal[hub] = INFINITY;
    for (uint32_t i = 0; i < scratch->near_goal.count; i++) {
        SeenNode seen = scratch->near_goal.at[i];
        const HubEntry *entry = labels->entries.at + labels->starts.at[seen.node];
        const HubEntry *end = labels->entries.at + labels->starts.at[seen.node + 1];
        scratch->work += (uint32_t)(end - entry) / 16;
        for (; entry < end; entry++)
            to_goal[entry->hub] = pki_min(to_goal[entry->hub], seen.distance + entry->distance);
    }
}

static float node_to_goal(const PathLabels *labels, NavScratch *scratch, uint32_t node) {
    const HubEntry *entry = labels->entries.at + labels->starts.at[node];
    const HubEntry *end = labels->entries.at + labels->starts.at[node + 1];
    const float *to_goal = scratch->hub_to_goal;
    scratch->work += (uint32_t)(end - entry) / 16;
    /* Two running minima, so that neither waits for the other. */
    float even = INFINITY, odd = end[-1].distance + to_goal[end[-1].hub];
    for (; entry + 1 < end; entry += 2) {
        even = pki_min(even, entry[0].distance + to_goal[entry[0].hub]);
        odd = pki_min(odd, entry[1].distance + to_goal[entry[1].hub]);
    }
    return pki_min(even, odd);
}

/* Adds the nodes from one to a hub that it lists. */
static void add_way_to_hub(const PathLabels *labels, NavScratch *scratch, uint32_t node, uint32_t hub) {
    for (;;) {
        pki_path_add(scratch, labels->places.at[node], PKI_NONE);
        scratch->work++;
        uint32_t next = find_hub(labels, node, hub)->next;
        if (next == node) return;
        node = next;
    }
}

/* The best of the nodes that the start sees, or PKI_NONE. */
static uint32_t choose_first_node(const PathLabels *labels, NavScratch *scratch) {
    uint32_t first = PKI_NONE;
    float best = INFINITY;
    for (uint32_t i = 0; i < scratch->near_start.count; i++) {
        SeenNode seen = scratch->near_start.at[i];
        float length = seen.distance + node_to_goal(labels, scratch, seen.node);
        if (length >= best) continue;
        best = length;
        first = seen.node;
    }
    return first;
}

static uint32_t choose_hub(const PathLabels *labels, const NavScratch *scratch, uint32_t node) {
    uint32_t hub = 0;
    float best = INFINITY;
    for (uint32_t i = labels->starts.at[node]; i < labels->starts.at[node + 1]; i++) {
        const HubEntry *entry = &labels->entries.at[i];
        float length = entry->distance + scratch->hub_to_goal[entry->hub];
        if (length >= best) continue;
        best = length;
        hub = entry->hub;
    }
    return hub;
}

static uint32_t choose_last_node(const PathLabels *labels, const NavScratch *scratch, uint32_t hub) {
    const SeenNode *seen = scratch->near_goal.at;
    for (;; seen++) {
        const HubEntry *entry = find_hub(labels, seen->node, hub);
        if (entry && (float)(seen->distance + entry->distance) <= scratch->hub_to_goal[hub]) return seen->node;
    }
}

/* Whether closed doors are all that stops a straight walk: the labels know only ways that bend. */
static bool is_straight_but_for_doors(const Nav *nav, NavPoint from, NavPoint to) {
    const Nav open = {nav->mesh, NULL, NULL};
    NavHit hit;
    return nav->door_open && nav->mesh->doors.count && pki_nav_walk_ray(&open, from, v3_plan(to.at), &hit);
}

bool pki_labels_find_path(const Nav *nav, NavPoint from, NavPoint to) {
    const PathLabels *labels = nav->mesh->labels;
    NavScratch *scratch = nav->scratch;
    if (is_straight_but_for_doors(nav, from, to)) return false;
    pki_search_mark(nav, from, MARK_WAY_TO_GOAL);
    pki_labels_look_round(nav->mesh, scratch, to, false);
    Array near_goal = scratch->near_start.raw;
    scratch->near_start.raw = scratch->near_goal.raw;
    scratch->near_goal.raw = near_goal;
    pki_labels_look_round(nav->mesh, scratch, from, false);
    spread_goal_to_hubs(labels, scratch);
    uint32_t first = choose_first_node(labels, scratch);
    if (first == PKI_NONE) return false;
    uint32_t hub = choose_hub(labels, scratch, first);
    pki_path_add(scratch, from.at, PKI_NONE);
    add_way_to_hub(labels, scratch, first, hub);
    uint32_t second_half = scratch->points.count;
    pki_path_add(scratch, to.at, PKI_NONE);
    add_way_to_hub(labels, scratch, choose_last_node(labels, scratch, hub), hub);
    pki_path_reverse(scratch, second_half);
    return true;
}

float pki_labels_to_goal(const Nav *nav, uint32_t node) {
    (void)nav;
    (void)node;
    return 0;
}
