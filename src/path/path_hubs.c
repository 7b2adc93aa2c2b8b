/* Making hub labels, by Akiba, Iwata and Yoshida's pruned landmark labelling, on the graph of corners that see one
 * another. Limits are counted in work, so that every machine makes the same labels or none. */
#include "path/path_labels.h"
#include "path/path_sweep.h"

enum {
    LABEL_MAX_NODES = 6000,
    LABEL_MAX_ENTRIES = 700000,
    LABEL_MAX_WORK = 60000000, /* units of some 10 ns */
    /* Where each corner sees very many, as among scattered pillars, labels grow long and a search is as fast. */
    LABEL_MAX_ARCS = 80000,
    LABEL_MAX_ARCS_EACH = 32,
    LABEL_SAMPLE_TREES = 48
};

typedef struct HubArc {
    uint32_t from, to;
    float length;
} HubArc;

typedef struct HubList {
    ARRAY(HubEntry) entries;
} HubList;

typedef struct HubNode {
    uint32_t first_arc, end_arc;
    uint32_t parent, descendants; /* in the last tree */
    float distance;               /* likewise; infinity outside it */
    uint64_t score;               /* how many sampled paths pass it */
    bool ranked;
} HubNode;

typedef struct HubMaker {
    pk_allocator allocator;
    bool failed;
    uint64_t work;
    uint32_t entry_count;
    PathLabels *labels;
    ARRAY(HubNode) nodes;
    ARRAY(HubArc) arcs; /* in order of `from` */
    ARRAY(HubList) lists;
    ARRAY(float) from_root;  /* by hub: the present root's label, spread out */
    ARRAY(uint32_t) settled; /* the last tree's nodes, parents first */
    ARRAY(uint32_t) touched;
    PathQueue queue;
} HubMaker;

static bool hubs_affordable(const HubMaker *maker) {
    uint32_t most_arcs = pki_min_u32(LABEL_MAX_ARCS, LABEL_MAX_ARCS_EACH * maker->nodes.count);
    return !maker->failed && maker->arcs.count <= most_arcs && maker->work <= LABEL_MAX_WORK &&
           maker->entry_count <= LABEL_MAX_ENTRIES;
}

static bool arc_before(const void *a, const void *b) {
    return ((const HubArc *)a)->from < ((const HubArc *)b)->from;
}

static void add_hub_arcs(HubMaker *maker, uint32_t a, uint32_t b, float length) {
    NAV_PUSH(maker, maker->arcs, (HubArc){a, b, length});
    NAV_PUSH(maker, maker->arcs, (HubArc){b, a, length});
    maker->work += 64;
}

/* Joins the next node to the earlier ones that it sees. `corner` is null at a link's start. */
static void add_hub_node(HubMaker *maker, const NavMesh *mesh, NavScratch *scratch, uint32_t node, NavPoint point,
                         const NavCorner *corner) {
    maker->labels->places.at[node] = point.at;
    maker->nodes.at[node].distance = INFINITY;
    scratch->work = 0;
    pki_sweep_nodes(mesh, scratch, point, SWEEP_BENDS);
    maker->work += (uint64_t)scratch->work * 3;
    maker->failed |= scratch->failed;
    for (uint32_t i = 0; i < scratch->near_start.count; i++) {
        SeenNode seen = scratch->near_start.at[i];
        HubNode *other = &maker->nodes.at[seen.node];
        /* Until there are trees, `parent` tells which node an arc was last added from. */
        if (seen.node >= node || other->parent == node) continue;
        NavWay way = way_between(v3_plan(point.at), v3_plan(maker->labels->places.at[seen.node]));
        if (corner && !corner_touches(corner, way)) continue;
        other->parent = node;
        add_hub_arcs(maker, node, seen.node, seen.distance);
    }
}

static void make_corner_graph(HubMaker *maker, const NavMesh *mesh) {
    NavScratch *scratch = pki_nav_scratch_create(&maker->allocator, mesh);
    maker->failed |= !scratch;
    for (uint32_t i = 0, node = 0; i < mesh->corners.count && hubs_affordable(maker); i++) {
        const NavCorner *corner = &mesh->corners.at[i];
        if (corner->node == node)
            add_hub_node(maker, mesh, scratch, node++, (NavPoint){corner->at, corner->edge >> 2}, corner);
    }
    for (uint32_t link = 0; link < mesh->links.count && hubs_affordable(maker); link++) {
        uint32_t node = nav_link_node(mesh, link);
        add_hub_node(maker, mesh, scratch, node, mesh->links.at[link].from, NULL);
        if (link % 2 == 0) continue;
        bool in_sight = maker->nodes.at[node - 1].parent == node;
        maker->labels->ends_in_sight.at[link / 2] = in_sight;
        if (!in_sight) add_hub_arcs(maker, node - 1, node, mesh->links.at[link].cost);
    }
    pki_nav_scratch_destroy(scratch);
    ARRAY(HubArc) spare = {0};
    if (!hubs_affordable(maker) || !NAV_RESIZE(maker, spare, maker->arcs.count)) return;
    pki_sort(maker->arcs.at, spare.at, maker->arcs.count, sizeof(HubArc), arc_before);
    ARRAY_FREE(&maker->allocator, spare);
    for (uint32_t i = 0; i < maker->arcs.count; i++) {
        HubNode *node = &maker->nodes.at[maker->arcs.at[i].from];
        if (!node->end_arc) node->first_arc = i;
        node->end_arc = i + 1;
    }
}

/* Whether the hubs so far give a way from the root that is as short, but for rounding. */
static bool is_covered(HubMaker *maker, uint32_t node, float distance) {
    const HubList *list = &maker->lists.at[node];
    float limit = distance * 1.000001f;
    maker->work += list->entries.count / 8;
    for (uint32_t i = list->entries.count; i--;)
        if (list->entries.at[i].distance + maker->from_root.at[list->entries.at[i].hub] <= limit) return true;
    return false;
}

static void reach_hub_node(HubMaker *maker, uint32_t index, uint32_t parent, float distance) {
    HubNode *node = &maker->nodes.at[index];
    if (node->distance == INFINITY) NAV_PUSH(maker, maker->touched, index);
    node->distance = distance;
    node->parent = parent;
    maker->work += 4;
    maker->failed |= !path_queue_push(&maker->allocator, &maker->queue, distance, index);
}

static void spread_root_label(HubMaker *maker, uint32_t root, bool clear) {
    const HubList *list = &maker->lists.at[root];
    for (uint32_t i = 0; i < list->entries.count; i++)
        maker->from_root.at[list->entries.at[i].hub] = clear ? INFINITY : list->entries.at[i].distance;
}

/* The shortest paths from a root that no hub covers yet. */
static void grow_hub_tree(HubMaker *maker, uint32_t root) {
    HubNode *nodes = maker->nodes.at;
    for (uint32_t i = 0; i < maker->touched.count; i++) nodes[maker->touched.at[i]].distance = INFINITY;
    maker->touched.count = maker->settled.count = 0;
    spread_root_label(maker, root, false);
    reach_hub_node(maker, root, root, 0);
    while (maker->queue.keys.count) {
        float distance;
        uint32_t node = path_queue_pop(&maker->queue, &distance);
        if (distance > nodes[node].distance || (node != root && is_covered(maker, node, distance))) continue;
        NAV_PUSH(maker, maker->settled, node);
        nodes[node].descendants = 1;
        maker->work += (nodes[node].end_arc - nodes[node].first_arc) / 4;
        for (uint32_t i = nodes[node].first_arc; i < nodes[node].end_arc; i++) {
            const HubArc *arc = &maker->arcs.at[i];
            if (distance + arc->length < nodes[arc->to].distance)
                reach_hub_node(maker, arc->to, node, distance + arc->length);
        }
    }
    spread_root_label(maker, root, true);
}

/* Credits each node with the paths of the last tree that pass it. The root gets nothing, since all start there. */
static void score_hub_tree(HubMaker *maker) {
    for (uint32_t i = maker->settled.count; i-- > 1;) {
        HubNode *node = &maker->nodes.at[maker->settled.at[i]];
        maker->nodes.at[node->parent].descendants += node->descendants;
        node->score += pki_min_u32(node->descendants, maker->settled.count - node->descendants);
    }
}

static uint32_t best_unranked(HubMaker *maker) {
    uint32_t best = PKI_NONE;
    maker->work += maker->nodes.count / 8;
    for (uint32_t i = 0; i < maker->nodes.count; i++)
        if (!maker->nodes.at[i].ranked && (best == PKI_NONE || maker->nodes.at[i].score > maker->nodes.at[best].score))
            best = i;
    return best;
}

/* Scores the nodes afresh, on paths that are not yet covered. Trees shrink as hubs are added, so more are sampled. */
static void sample_hub_scores(HubMaker *maker, uint32_t *cursor) {
    uint32_t count = maker->nodes.count;
    for (uint32_t i = 0; i < count; i++) maker->nodes.at[i].score /= 8;
    for (uint32_t trees = 0, seen = 0; trees < count && seen < count * LABEL_SAMPLE_TREES / 8; trees++) {
        /* A prime above the count of nodes, so that each comes up once in turn. */
        *cursor = (*cursor + 104729) % count;
        if (maker->nodes.at[*cursor].ranked) continue;
        grow_hub_tree(maker, *cursor);
        score_hub_tree(maker);
        seen += maker->touched.count;
    }
}

static void choose_hubs(HubMaker *maker) {
    uint32_t cursor = 0, next_sample = 0;
    for (uint32_t hub = 0; hub < maker->nodes.count && hubs_affordable(maker); hub++) {
        if (hub == next_sample) {
            sample_hub_scores(maker, &cursor);
            next_sample += 1 + hub / 8;
        }
        uint32_t root = best_unranked(maker);
        maker->nodes.at[root].ranked = true;
        grow_hub_tree(maker, root);
        maker->entry_count += maker->settled.count;
        for (uint32_t i = 0; i < maker->settled.count; i++) {
            const HubNode *node = &maker->nodes.at[maker->settled.at[i]];
            NAV_PUSH(maker, maker->lists.at[maker->settled.at[i]].entries,
                     (HubEntry){(uint16_t)hub, (uint16_t)node->parent, node->distance});
        }
    }
}

static void pack_hub_lists(HubMaker *maker) {
    PathLabels *labels = maker->labels;
    if (!NAV_RESIZE(maker, labels->entries, maker->entry_count)) return;
    for (uint32_t node = 0; node < maker->nodes.count; node++) {
        const HubList *list = &maker->lists.at[node];
        memcpy(labels->entries.at + labels->starts.at[node], list->entries.at, list->entries.count * sizeof(HubEntry));
        labels->starts.at[node + 1] = labels->starts.at[node] + list->entries.count;
    }
}

static void make_hub_labels(HubMaker *maker, const NavMesh *mesh) {
    uint32_t count = nav_node_total(mesh);
    if (!NAV_RESIZE(maker, maker->labels->ends_in_sight, mesh->connections.count) ||
        !NAV_RESIZE(maker, maker->nodes, count) || !NAV_RESIZE(maker, maker->lists, count) ||
        !NAV_RESIZE(maker, maker->from_root, count) || !NAV_RESIZE(maker, maker->labels->places, count) ||
        !NAV_RESIZE(maker, maker->labels->starts, count + 1))
        return;
    for (uint32_t hub = 0; hub < count; hub++) maker->from_root.at[hub] = INFINITY;
    make_corner_graph(maker, mesh);
    choose_hubs(maker);
    if (hubs_affordable(maker)) pack_hub_lists(maker);
}

void pki_labels_build(NavMesh *mesh) {
    if (!mesh->node_count || nav_node_total(mesh) > LABEL_MAX_NODES) return;
    const pk_allocator *allocator = &mesh->allocator;
    HubMaker maker = {.allocator = *allocator, .labels = pki_alloc(allocator, 1, sizeof(PathLabels))};
    maker.failed = !maker.labels;
    if (maker.labels) make_hub_labels(&maker, mesh);
    for (uint32_t i = 0; i < maker.lists.count; i++) ARRAY_FREE(allocator, maker.lists.at[i].entries);
    void *const blocks[] = {maker.nodes.at,   maker.arcs.at,    maker.lists.at,     maker.from_root.at,
                            maker.settled.at, maker.touched.at, maker.queue.keys.at};
    for (uint32_t i = 0; i < PK_COUNT(blocks); i++) pki_free(allocator, blocks[i]);
    mesh->failed |= maker.failed;
    if (hubs_affordable(&maker))
        mesh->labels = maker.labels;
    else
        pki_labels_destroy(allocator, maker.labels);
}
