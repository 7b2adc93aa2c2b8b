/* Finding a node again after its tree was edited, and stopping before a reload what will not be found. */
#include "decide/brain_archive.h"

#include "decide/brains.h"

/* What two shapes must share besides their kind, from the most to the least. */
enum {
    ALIKE_HEADING = 1,
    ALIKE_CONTENT = 2
};

static bool shapes_alike(const NodeShape *a, const NodeShape *b, uint32_t likeness) {
    return a->kind == b->kind && (!(likeness & ALIKE_HEADING) || a->heading == b->heading) &&
           (!(likeness & ALIKE_CONTENT) || a->content == b->content);
}

/* Finds `node` among the children of `parent`, trying the closest likeness first. Siblings that are identical in every
 * way are matched by their order, provided that their number is unchanged. A leaf must keep its first argument. */
static uint32_t match_among_siblings(const TreeMatch *match, uint32_t node, uint32_t parent) {
    static const uint8_t likenesses[] = {ALIKE_HEADING | ALIKE_CONTENT, ALIKE_HEADING, ALIKE_CONTENT, 0};
    const NodeShape *shape = &match->shapes[node];
    const Node *nodes = match->tree->nodes;
    uint32_t first = parent == NO_NODE ? 0 : parent + 1, end = parent == NO_NODE ? 1 : nodes[parent].end;
    for (uint32_t l = 0; l < PK_COUNT(likenesses); l++) {
        uint32_t twins_before = 0, place = 0, twins_now = 0, found = NO_NODE;
        for (uint32_t i = 0; i < match->count; i++) {
            if (i == node) place = twins_before;
            twins_before +=
                match->shapes[i].parent == shape->parent && shapes_alike(&match->shapes[i], shape, likenesses[l]);
        }
        for (uint32_t child = first; child < end; child = nodes[child].end)
            if (shapes_alike(&match->tree->shapes[child], shape, likenesses[l]) && twins_now++ == place) found = child;
        if (!twins_now) continue;
        if (twins_now != twins_before || (l && twins_now > 1)) return NO_NODE;
        return likenesses[l] || nodes[found].kind < NODE_CALL ? found : NO_NODE;
    }
    return NO_NODE;
}

static uint32_t match_node(const TreeMatch *match, uint32_t node, uint32_t depth) {
    if (match->found && match->found[node]) return match->found[node] - 1;
    uint32_t parent = match->shapes[node].parent, found = NO_NODE;
    if (parent == NO_NODE)
        found = match_among_siblings(match, node, NO_NODE);
    else if (depth < PK_MAX_TREE_DEPTH && (parent = match_node(match, parent, depth + 1)) != NO_NODE)
        found = match_among_siblings(match, node, parent);
    if (match->found) match->found[node] = found + 1;
    return found;
}

uint32_t pki_tree_match(const TreeMatch *match, uint32_t node) {
    if (node >= match->count || !match->tree) return NO_NODE;
    bool unchanged = match->count == match->tree->node_count &&
                     shapes_alike(match->shapes, match->tree->shapes, ALIKE_HEADING | ALIKE_CONTENT);
    return unchanged ? node : match_node(match, node, 0);
}

uint32_t pki_tree_for(const Definitions *defs, uint32_t type, bool *own, TreeSection section, pk_name name) {
    uint32_t tree = *own && name ? pki_tree_find(defs->decide, section, name) : PKI_NONE;
    *own = *own && (!name || tree != PKI_NONE);
    return *own ? tree : defs->decide->types[type].tree;
}

typedef struct ReloadCheck {
    TreeMatch match;
    const DecideDefs *next;
    bool fits;
} ReloadCheck;

static void check_frame_stays(Run *run, const Node *node, Frame *frame, uint32_t depth, void *data) {
    (void)node, (void)depth;
    ReloadCheck *check = data;
    const Callable *callable = pki_frame_callable(run, frame);
    const Callable *next = pki_callable_find(check->next, callable->declaration->name);
    check->fits &= next && next->declaration == callable->declaration && next->serial <= callable->serial;
}

static void check_node_stays(Run *run, const Node *node, void *data) {
    ReloadCheck *check = data;
    uint32_t found = pki_tree_match(&check->match, pki_node_index(run, node));
    check->fits &= found != NO_NODE && check->match.tree->nodes[found].kind == node->kind;
    if (node->kind == NODE_STATES) {
        const MachineRun *now = pki_node_state(run, node);
        const uint16_t states[] = {now->state, now->next};
        for (uint32_t i = 0; i < PK_COUNT(states) && states[i] != NO_NODE; i++)
            check->fits &= pki_tree_match(&check->match, node->machine->states[states[i]].node) != NO_NODE;
    }
    pki_walk_node_frames(run, node, check_frame_stays, check);
}

static bool brain_survives(Run *run, const Definitions *next) {
    const pk_world *world = pki_run_world(run);
    const Tree *old = pki_brain_tree(world, run->context.index);
    uint32_t type = pki_type_find(next, world->agents.at[run->context.index].type_name);
    bool own = pki_run_control(run)->own_tree;
    uint32_t number = pki_tree_for(next, type == PKI_NONE ? 0 : type, &own, old->section, old->name);
    const Tree *tree = number == PKI_NONE ? NULL : &next->decide->trees[number];
    if (!pki_tree_succeeds(tree, old->section, old->name)) return false;
    ReloadCheck check = {{old->shapes, old->node_count, tree}, next->decide, true};
    pki_walk_running(run, check_node_stays, &check);
    return check.fits;
}

void pki_brains_before_reload(pk_world *world, const Definitions *next) {
    for (uint32_t index = 0; index < world->decide->cursors.count; index++) {
        if (!pki_brain_busy(world, index)) continue;
        Run run;
        pki_run_open(&run, world, index);
        if (brain_survives(&run, next)) continue;
        pki_brain_abort(world, index);
        pki_emit(run.context.job, &(pk_event){.kind = PK_EVENT_RESET,
                                              .agent = run.context.public.agent,
                                              .name = pki_text(world, pki_brain_tree(world, index)->name),
                                              .text = NODE_GONE_TEXT});
    }
}
