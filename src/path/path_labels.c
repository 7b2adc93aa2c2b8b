#include "path/path_labels.h"

#include "path/path_sweep.h"

/* A float whose bytes are all 0x7f is beyond this, and stands for no way. */
#define LABEL_NO_WAY 1e38f

/* Null if the node does not list the hub. */
static const HubEntry *find_hub(const PathLabels *labels, uint32_t node, uint32_t hub) {
    const HubEntry *entry = labels->entries.at + labels->starts.at[node];
    for (uint32_t count = labels->starts.at[node + 1] - labels->starts.at[node]; count > 1; count -= count / 2)
        entry += entry[count / 2].hub <= hub ? count / 2 : 0;
    return entry->hub == hub ? entry : NULL;
}

static void spread_goal_to_hubs(const PathLabels *labels, NavScratch *scratch) {
    float *to_goal = scratch->hub_to_goal;
    memset(to_goal, 0x7f, labels->places.count * sizeof *to_goal);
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

/* Adds the nodes from one to a hub that it lists, each with its number in the place of a connection. */
static void add_way_to_hub(const PathLabels *labels, NavScratch *scratch, uint32_t node, uint32_t hub, bool with_hub) {
    for (;;) {
        uint32_t next = find_hub(labels, node, hub)->next;
        if (next != node || with_hub) pki_path_add(scratch, labels->places.at[node], node);
        scratch->work++;
        if (next == node) return;
        node = next;
    }
}

/* Turns the path's nodes into the connections between them. False if it needs one that the walker may not take. */
static bool name_connections(const Nav *nav) {
    const NavMesh *mesh = nav->mesh;
    NavScratch *scratch = nav->scratch;
    uint32_t *steps = scratch->connections.at;
    for (uint32_t i = 1; i + 1 < scratch->connections.count; i++) {
        uint32_t link = steps[i] - mesh->node_count;
        bool taken = link < mesh->links.count && steps[i + 1] == nav_link_node(mesh, link ^ 1) &&
                     !mesh->labels->ends_in_sight.at[link / 2];
        if (taken && !pki_nav_takes_link(nav, link)) return false;
        steps[i] = taken ? link / 2 : PKI_NONE;
    }
    return true;
}

/* The best of the nodes that the start sees, or PKI_NONE. */
static uint32_t choose_first_node(const PathLabels *labels, NavScratch *scratch) {
    uint32_t first = PKI_NONE;
    float best = LABEL_NO_WAY;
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

/* True if only closed doors block the straight walk. The labels hold only paths that bend, so they cannot be used. */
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
    pki_sweep_nodes(nav->mesh, scratch, to, SWEEP_USEFUL_BENDS);
    pki_sweep_keep_for_goal(scratch);
    pki_sweep_nodes(nav->mesh, scratch, from, SWEEP_USEFUL_BENDS);
    spread_goal_to_hubs(labels, scratch);
    uint32_t first = choose_first_node(labels, scratch);
    if (first == PKI_NONE) return false;
    uint32_t hub = choose_hub(labels, scratch, first);
    pki_path_add(scratch, from.at, PKI_NONE);
    add_way_to_hub(labels, scratch, first, hub, true);
    uint32_t second_half = scratch->points.count;
    pki_path_add(scratch, to.at, PKI_NONE);
    add_way_to_hub(labels, scratch, choose_last_node(labels, scratch, hub), hub, false);
    pki_path_reverse(scratch, second_half);
    return !scratch->failed && name_connections(nav);
}
