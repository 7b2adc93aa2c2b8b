/* Saving and loading each agent's brain and the nodes that run in it. */
#include "decide/brain_archive.h"

#include "decide/brains.h"
#include "decide/states.h"
#include "decide/think.h"

typedef struct SavedTree {
    pk_name name;
    uint32_t section;
    ARRAY(NodeShape) shapes;
    TreeMatch match;
} SavedTree;

typedef struct BrainLoad {
    ARRAY(SavedTree) trees; /* sorted, since each agent may have a tree of its own */
} BrainLoad;

static const pk_field saved_tree_fields[] = {PK_FIELD(SavedTree, name, NAME), PK_FIELD(SavedTree, section, UINT32)};
static const pk_table saved_tree_table = PK_TABLE(SavedTree, saved_tree_fields);

static const pk_field node_shape_fields[] = {PK_FIELD(NodeShape, kind, UINT64), PK_FIELD(NodeShape, heading, UINT64),
                                             PK_FIELD(NodeShape, content, UINT64), PK_FIELD(NodeShape, parent, UINT16)};
static const pk_table node_shape_table = PK_TABLE(NodeShape, node_shape_fields);

typedef struct SavedBrain {
    Time wake;
    pk_name tree;
    uint8_t section, mode;
    bool throttled;
} SavedBrain;

static const pk_field saved_brain_fields[] = {PK_FIELD(SavedBrain, wake, INT64), PK_FIELD(SavedBrain, tree, NAME),
                                              PK_FIELD(SavedBrain, section, UINT8), PK_FIELD(SavedBrain, mode, UINT8),
                                              PK_FIELD(SavedBrain, throttled, BOOL)};
static const pk_table saved_brain_table = PK_TABLE(SavedBrain, saved_brain_fields);

static const pk_field control_fields[] = {
    PK_FIELD(BrainControl, lag, INT64),          PK_FIELD(BrainControl, paused_at, INT64),
    PK_FIELD(BrainControl, last_tick, INT64),    PK_FIELD(BrainControl, aborted_at, INT64),
    PK_FIELD(BrainControl, own_interval, INT64), PK_FIELD(BrainControl, forced_target, AGENT),
    PK_FIELD(BrainControl, forced_action, NAME), PK_FIELD(BrainControl, tickets, UINT32),
    PK_FIELD(BrainControl, aborted, UINT16),     PK_FIELD(BrainControl, aborted_by, UINT16),
    PK_FIELD(BrainControl, aborted_for, UINT16), PK_FIELD(BrainControl, own_tree, BOOL)};
/* Saves know it by this name. */
static const pk_table control_table = {"Mind", control_fields, PK_COUNT(control_fields), sizeof(pk_field),
                                       sizeof(BrainControl)};

typedef struct SavedNode {
    int64_t count; /* a deadline, a cooldown's length, the rounds left, or when a set scores next */
    uint64_t target;
    pk_agent_id target_agent;
    uint16_t node;
} SavedNode;

static const pk_field saved_node_fields[] = {PK_FIELD(SavedNode, node, UINT16), PK_FIELD(SavedNode, count, INT64),
                                             PK_FIELD(SavedNode, target, AGENT),
                                             PK_FIELD(SavedNode, target_agent, AGENT)};
static const pk_table saved_node_table = PK_TABLE(SavedNode, saved_node_fields);
/* Only a utility set has a target. */
static const pk_table saved_plain_node_table = {"SavedNode", saved_node_fields, 2, sizeof(pk_field), sizeof(SavedNode)};

static const pk_field wind_down_fields[] = {PK_FIELD(WindDown, aborted_by, UINT16), PK_FIELD(WindDown, result, UINT8),
                                            PK_FIELD(WindDown, aborting, BOOL)};
static const pk_table wind_down_table = PK_TABLE(WindDown, wind_down_fields);

/* States are saved as the numbers of their trees' roots, which a load can match after an edit. */
typedef struct SavedMachine {
    Time since;
    uint16_t state, next, transition;
} SavedMachine;

static const pk_field saved_machine_fields[] = {
    PK_FIELD(SavedMachine, since, INT64), PK_FIELD(SavedMachine, state, UINT16), PK_FIELD(SavedMachine, next, UINT16),
    PK_FIELD(SavedMachine, transition, UINT16)};
static const pk_table saved_machine_table = PK_TABLE(SavedMachine, saved_machine_fields);

static const pk_field sent_event_field = {"event", PK_TYPE_NAME, .count = 1};
static const pk_table sent_event_table = {"SentEvent", &sent_event_field, 1, sizeof(pk_field), sizeof(pk_name)};

static const pk_field pending_fields[] = {PK_FIELD(PendingChange, agent, AGENT), PK_FIELD(PendingChange, tree, NAME),
                                          PK_FIELD(PendingChange, section, UINT8), PK_FIELD(PendingChange, swaps, BOOL),
                                          PK_FIELD(PendingChange, stops, BOOL)};
static const pk_table pending_table = PK_TABLE(PendingChange, pending_fields);

static void save_machine(Run *run, const Node *node, Archive *archive) {
    const MachineRun *now = pki_node_state(run, node);
    const MachineState *states = node->machine->states;
    SavedMachine saved = {now->since, states[now->state].node, now->next == NO_NODE ? NO_NODE : states[now->next].node,
                          now->transition};
    pki_archive_record(archive, "machine", &saved_machine_table, &saved);
}

static void archive_inbox(Run *run, Archive *archive) {
    EventInbox *inbox = pki_run_inbox(run);
    if (inbox && (inbox->count || pki_archive_loading(archive)))
        pki_archive_list(archive, "events", &sent_event_table, inbox->events, &inbox->count, PK_MAX_WAITING_EVENTS);
}

static void save_running_node(Run *run, const Node *node, void *archive) {
    SavedNode saved = {.node = (uint16_t)pki_node_index(run, node)};
    const UtilityRun *set = node->kind == NODE_UTILITY ? pki_node_state(run, node) : NULL;
    if (set) saved = (SavedNode){set->due, set->target, set->target_agent, saved.node};
    if (pki_node_counts(node)) saved.count = *(int64_t *)pki_node_state(run, node);
    if (!pki_archive_enter(archive, "node")) return;
    pki_archive_record(archive, "node", set ? &saved_node_table : &saved_plain_node_table, &saved);
    WindDown *wind_down = node->slow ? pki_node_wind_down(run, node) : NULL;
    if (wind_down && (wind_down->aborting || wind_down->result))
        pki_archive_record(archive, "wind_down", &wind_down_table, wind_down);
    if (node->kind == NODE_STATES) save_machine(run, node, archive);
    if (node->callable) pki_frame_save(run, archive, pki_node_state(run, node));
    pki_archive_leave(archive);
}

static void save_brain(pk_world *world, Archive *archive, uint32_t index) {
    const BrainCursor *brain = &world->decide->cursors.at[index];
    BrainControl *control = &world->decide->controls.at[index];
    const Tree *tree = pki_brain_tree(world, index);
    if (!tree && !control->own_tree && control->own_interval < 0 && !control->tickets && !control->forced_action)
        return;
    pki_archive_record(archive, "mind", &control_table, control);
    if (!tree) return;
    SavedBrain saved = {brain->wake, tree->name, (uint8_t)tree->section, brain->mode, brain->flags & BRAIN_THROTTLED};
    pki_archive_record(archive, "brain", &saved_brain_table, &saved);
    Run run;
    pki_run_open(&run, world, index);
    pki_kept_save(&run, archive);
    pki_walk_running(&run, save_running_node, archive);
    archive_inbox(&run, archive);
}

/* Saves the shapes of the trees in use. It goes in batches so that it needs no allocation, which a recorder relies on.
 */
static void save_tree_shapes(pk_world *world, Archive *archive) {
    const DecideDefs *defs = world->defs->decide;
    bool used[2048];
    for (uint32_t first = 0; first < defs->tree_count; first += PK_COUNT(used)) {
        memset(used, 0, sizeof used);
        for (uint32_t index = 0; index < world->decide->cursors.count; index++) {
            uint32_t i = world->decide->cursors.at[index].tree - first;
            if (i < PK_COUNT(used) && pki_brain_tree(world, index)) used[i] = true;
        }
        for (uint32_t i = 0; i < PK_COUNT(used); i++) {
            if (!used[i]) continue;
            const Tree *tree = &defs->trees[first + i];
            uint32_t count = tree->node_count;
            pki_archive_record(archive, "tree", &saved_tree_table, &(SavedTree){tree->name, tree->section});
            pki_archive_list(archive, "shape", &node_shape_table, (NodeShape *)tree->shapes, &count, count);
        }
    }
}

static void load_tree_shapes(pk_world *world, Archive *archive, BrainLoad *load) {
    for (SavedTree saved = {0}; pki_archive_record(archive, "tree", &saved_tree_table, &saved);) {
        if (!ARRAY_PUSH(&world->allocator, load->trees, saved)) {
            pki_archive_fail_memory(archive);
            return;
        }
        SavedTree *tree = &load->trees.at[load->trees.count - 1];
        pki_archive_array(archive, "shape", &node_shape_table, &tree->shapes.raw);
        bool sound = tree->shapes.count <= PK_MAX_TREE_NODES;
        for (uint32_t i = 0; i < tree->shapes.count; i++)
            sound &= i ? tree->shapes.at[i].parent < i : tree->shapes.at[i].parent == NO_NODE;
        pki_archive_check(archive, sound, "the shape of a tree");
        tree->match = (TreeMatch){tree->shapes.at, tree->shapes.count, NULL,
                                  pki_alloc(&world->allocator, tree->shapes.count, sizeof *tree->match.found)};
        if (!tree->match.found) pki_archive_fail_memory(archive);
    }
}

static bool saved_tree_before(const void *a, const void *b) {
    const SavedTree *one = a, *other = b;
    return one->name != other->name ? one->name < other->name : one->section < other->section;
}

static void sort_saved_trees(pk_world *world, Archive *archive, BrainLoad *load) {
    uint32_t count = load->trees.count;
    if (!ARRAY_RESERVE(&world->allocator, load->trees, 2 * (size_t)count))
        pki_archive_fail_memory(archive);
    else if (count)
        pki_sort(load->trees.at, load->trees.at + count, count, sizeof(SavedTree), saved_tree_before);
}

/* The match is empty unless the agent still runs the tree that it ran when it was saved. */
static TreeMatch match_for_brain(const pk_world *world, const SavedBrain *saved, const Tree *tree) {
    const BrainLoad *load = world->decide->load;
    if (!pki_tree_succeeds(tree, saved->section, saved->tree)) return (TreeMatch){0};
    const SavedTree sought = {saved->tree, saved->section};
    for (uint32_t low = 0, high = load->trees.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const SavedTree *old = &load->trees.at[middle];
        if (saved_tree_before(old, &sought))
            low = middle + 1;
        else if (saved_tree_before(&sought, old))
            high = middle;
        else
            return (TreeMatch){old->match.shapes, old->match.count, tree, old->match.found};
    }
    return (TreeMatch){0};
}

/* The nodes from the root to the one last loaded. */
typedef struct LoadedPath {
    uint16_t nodes[PK_MAX_TREE_DEPTH];
    uint32_t length;
} LoadedPath;

/* Makes the node the running node of its branch. False unless it is a child of the node loaded before it there. */
static bool extend_branch(Run *run, LoadedPath *path, const Node *node) {
    if (node->depth > path->length || (node->depth && path->nodes[node->depth - 1] != node->parent)) return false;
    const Node *parent = node->depth ? &run->nodes[node->parent] : NULL;
    uint16_t *running = pki_running_in_branch(run, node);
    if (*running != (parent && !pki_node_owns_branches(parent) ? node->parent : NO_NODE)) return false;
    if (parent && parent->kind == NODE_STATES &&
        &run->nodes[parent->machine->states[((MachineRun *)pki_node_state(run, parent))->state].node] != node)
        return false;
    *running = path->nodes[node->depth] = (uint16_t)pki_node_index(run, node);
    path->length = node->depth + 1u;
    if (node->action)
        ((UtilityRun *)pki_node_state(run, parent))->action = (uint32_t)(node->action - parent->set->actions);
    return true;
}

static void restore_node_state(Run *run, const Node *node, const SavedNode *saved) {
    if (node->kind == NODE_UTILITY)
        *(UtilityRun *)pki_node_state(run, node) =
            (UtilityRun){NO_NODE, false, 0, saved->target, saved->target_agent, saved->count};
    if (pki_node_counts(node)) *(int64_t *)pki_node_state(run, node) = saved->count;
    pki_node_clear(run, node);
}

/* False if the state that it was in, or was leaving for, is gone. */
static bool load_machine(Run *run, Archive *archive, const Node *node, const TreeMatch *match) {
    SavedMachine saved = {.state = NO_NODE};
    pki_archive_record(archive, "machine", &saved_machine_table, &saved);
    MachineRun *now = pki_node_state(run, node);
    *now = (MachineRun){NO_NODE, (uint16_t)pki_machine_state_of(node, pki_tree_match(match, saved.state)),
                        (uint16_t)pki_machine_state_of(node, pki_tree_match(match, saved.next)), NO_NODE, saved.since};
    /* The transition serves only explanations, so it is forgotten if an edit has put another in its place. */
    if (saved.transition < node->machine->transition_count &&
        node->machine->transitions[saved.transition].to == (now->next == NO_NODE ? now->state : now->next))
        now->transition = saved.transition;
    return now->state != NO_NODE && (saved.next == NO_NODE) == (now->next == NO_NODE);
}

/* Whether `by` can abort the branch that `node` runs in: as a selector or a timeout in it, or as its owner. */
static bool may_abort(const Run *run, const Node *node, uint32_t by) {
    uint32_t at = node->parent;
    while (at != by && at != NO_NODE && !pki_node_owns_branches(&run->nodes[at])) at = run->nodes[at].parent;
    if (at != by) return false;
    const Node *aborter = by == NO_NODE ? NULL : &run->nodes[by];
    return !aborter || pki_node_owns_branches(aborter) || aborter->kind == NODE_SELECTOR ||
           aborter->kind == NODE_TIMEOUT;
}

/* False if the node was winding down and no longer can. */
static bool load_wind_down(Run *run, Archive *archive, const Node *node, const TreeMatch *match) {
    WindDown saved = {0};
    if (!pki_archive_record(archive, "wind_down", &wind_down_table, &saved)) return true;
    if (!pki_archive_check(archive, saved.result <= PK_FAILURE, "the result of a node") || !node->slow) return false;
    saved.aborted_by = saved.aborting ? (uint16_t)pki_tree_match(match, saved.aborted_by) : 0;
    *pki_node_wind_down(run, node) = saved;
    return !saved.aborting || may_abort(run, node, saved.aborted_by);
}

static void check_node_can_run(Run *run, const Node *node, void *fits) {
    bool can_run = node->kind >= NODE_WHILE && node->kind < NODE_CHECK;
    if (*pki_running_in_branch(run, node) == pki_node_index(run, node) && !can_run) *(bool *)fits = false;
}

static bool load_running_nodes(Run *run, Archive *archive, const TreeMatch *match) {
    LoadedPath path = {.length = 0};
    bool fits = true;
    while (pki_archive_enter(archive, "node")) {
        SavedNode saved = {.node = NO_NODE};
        pki_archive_record(archive, "node", &saved_node_table, &saved);
        uint32_t found = fits ? pki_tree_match(match, saved.node) : NO_NODE;
        const Node *node =
            found != NO_NODE && extend_branch(run, &path, &run->nodes[found]) ? &run->nodes[found] : NULL;
        if (node) restore_node_state(run, node, &saved);
        if (node) fits &= load_wind_down(run, archive, node, match);
        if (node && node->kind == NODE_STATES) fits &= load_machine(run, archive, node, match);
        fits &= pki_frame_load(run, archive, node);
        pki_archive_leave(archive);
    }
    if (fits && run->nodes) pki_walk_running(run, check_node_can_run, &fits);
    return fits;
}

static void restore_brain(Run *run, const SavedBrain *saved, const BrainControl *saved_control,
                          const TreeMatch *match) {
    pk_world *world = pki_run_world(run);
    if (saved->mode != PK_BRAIN_NONE) pki_brain_set_mode(world, run->context.index, saved->mode);
    BrainControl *control = pki_run_control(run);
    *control = *saved_control;
    control->aborted = (uint16_t)pki_tree_match(match, control->aborted);
    control->aborted_by = (uint16_t)pki_tree_match(match, control->aborted_by);
    control->aborted_for = (uint16_t)pki_tree_match(match, control->aborted_for);
    BrainCursor *brain = pki_run_cursor(run);
    if (saved->throttled) brain->flags |= BRAIN_THROTTLED;
    /* After an edit, the node that slept may have something to watch. */
    Time latest = saved->throttled                  ? saved->wake
                  : brain->flags & BRAIN_HAS_EVENTS ? 0
                                                    : pki_sleep_until(run, brain->running);
    brain->wake = saved->wake < latest ? saved->wake : latest;
}

static void load_brain(pk_world *world, Archive *archive, uint32_t index) {
    Decide *decide = world->decide;
    BrainControl control = {.own_interval = -1, .aborted = NO_NODE, .aborted_by = NO_NODE, .aborted_for = NO_NODE};
    SavedBrain saved = {0};
    pki_archive_record(archive, "mind", &control_table, &control);
    pki_archive_record(archive, "brain", &saved_brain_table, &saved);
    Time now = world->clock.now;
    bool sound = saved.mode <= PK_BRAIN_STOPPED && control.lag >= 0 && control.lag <= now && control.paused_at >= 0 &&
                 control.paused_at <= now && control.own_interval <= pki_time(PK_MAX_DT);
    if (!pki_archive_check(archive, sound, "a brain")) return;
    bool was_own = control.own_tree;
    uint32_t number =
        pki_tree_for(world->defs, world->agents.at[index].type, &control.own_tree, saved.section, saved.tree);
    decide->controls.at[index] = control;
    if (!pki_brain_install(world, index, number)) {
        pki_archive_fail_memory(archive);
        return;
    }
    const Tree *tree = pki_brain_tree(world, index);
    TreeMatch match = match_for_brain(world, &saved, tree);
    Run run;
    pki_run_open(&run, world, index);
    uint32_t orphans = decide->orphans.count;
    bool fits = load_running_nodes(&run, archive, &match);
    if (fits) pki_orphans_adopt(&run, orphans);
    if (!fits || saved.mode == PK_BRAIN_STOPPED) decide->cursors.at[index].running = NO_NODE;
    if (was_own != control.own_tree)
        pki_archive_report(archive, index, pki_text(world, saved.tree),
                           "it is gone, so the agent has its type's brain");
    else if (!fits)
        pki_archive_report(archive, index, pki_text(world, saved.tree), NODE_GONE_TEXT);
    if (!tree) return;
    pki_kept_load(&run, archive, &match);
    archive_inbox(&run, archive);
    restore_brain(&run, &saved, &control, &match);
}

static void load_brains(pk_world *world, Archive *archive) {
    Decide *decide = world->decide;
    BrainLoad load = {0};
    memset(decide->pass_counts, 0, sizeof decide->pass_counts);
    decide->ally_scanners = decide->long_lists = 0;
    decide->load = &load;
    if (pki_archive_enter(archive, "trees")) {
        load_tree_shapes(world, archive, &load);
        sort_saved_trees(world, archive, &load);
        pki_archive_leave(archive);
    }
    pki_archive_agents(archive, load_brain);
    decide->load = NULL;
    for (uint32_t i = 0; i < load.trees.count; i++) {
        ARRAY_FREE(&world->allocator, load.trees.at[i].shapes);
        pki_free(&world->allocator, load.trees.at[i].match.found);
    }
    ARRAY_FREE(&world->allocator, load.trees);
    if (pki_archive_failed(archive)) decide->orphans.count = 0;
}

static void archive_pending(pk_world *world, Archive *archive) {
    Decide *decide = world->decide;
    if (!decide->pending.count && !pki_archive_loading(archive)) return;
    pki_archive_array(archive, "pending", &pending_table, &decide->pending.raw);
    for (uint32_t i = 1; i < decide->pending.count; i++)
        pki_archive_check(archive, decide->pending.at[i - 1].agent.bits < decide->pending.at[i].agent.bits,
                          "the order of the changes of brain");
}

void pki_brains_archive(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {{"last_dt", PK_TYPE_INT64, .count = 1}};
    static const pk_table table = {"Decide", fields, 1, sizeof(pk_field), sizeof(Time)};
    pki_archive_record(archive, "pace", &table, &world->decide->last_dt);
    archive_pending(world, archive);
    if (pki_archive_loading(archive)) {
        load_brains(world, archive);
        return;
    }
    if (!pki_archive_hashing(archive) && pki_archive_enter(archive, "trees")) {
        save_tree_shapes(world, archive);
        pki_archive_leave(archive);
    }
    pki_archive_agents(archive, save_brain);
}
