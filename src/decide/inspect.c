/* Looking inside: the shapes of trees, what runs in them, and the scores of utility sets. */
#include "decide/frames.h"
#include "decide/set_inputs.h"

pk_status pk_world_get_trees(const pk_world *world, pk_tree_info *out, uint32_t capacity, uint32_t stride,
                             uint32_t *count) {
    static const char *const sections[] = {"trees", "utility", "types"};
    PKI_TRY(pki_check_pointer(world, world, "the world"));
    const DecideDefs *defs = world->defs->decide;
    Listing listing = {out, capacity, stride};
    for (const Tree *tree = defs->trees; tree < defs->trees + defs->tree_count; tree++) {
        pk_tree_info info = {.node_count = tree->node_count,
                             .state_bytes = (uint32_t)(sizeof(BrainCursor) + sizeof(BrainControl)) +
                                            pki_max_u32(tree->block_size, 8),
                             .thread_safe = !tree->serial,
                             .runnable = tree->runnable,
                             .name = pki_text(world, tree->name),
                             .section = sections[tree->section]};
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

static pk_status check_tree_number(const pk_world *world, uint32_t number, const Tree **tree) {
    PKI_TRY(pki_check_pointer(world, world, "the world"));
    const DecideDefs *defs = world->defs->decide;
    *tree = &defs->trees[number < defs->tree_count ? number : 0];
    if (number < defs->tree_count) return PK_OK;
    return pki_fail(world, PK_ERROR_NOT_FOUND, "there is no tree %u: the world has %u", number, defs->tree_count);
}

static int32_t public_node_number(uint32_t node) {
    return node == NO_NODE ? -1 : (int32_t)node;
}

pk_status pk_tree_get_nodes(const pk_world *world, uint32_t tree, pk_node_info *out, uint32_t capacity, uint32_t stride,
                            uint32_t *count) {
    const Tree *found;
    PKI_TRY(check_tree_number(world, tree, &found));
    Listing listing = {out, capacity, stride};
    for (const Node *node = found->nodes; node < found->nodes + found->node_count; node++) {
        pk_node_info info = {.parent = public_node_number(node->parent),
                             .depth = node->depth,
                             .child_count = node->child_count,
                             .item = node->item,
                             .kind = node->kind_name,
                             .label = node->label,
                             .predicate = node->when ? node->when->text : "",
                             .branch = node->branch_name};
        const char *file = pk_item_get_place(world->defs->source, node->item, &info.line, &info.column);
        info.file = file ? file : "";
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

/* Refuses a call from a callback, since a tree is inconsistent in the middle of its tick. */
static pk_status open_inspection(const pk_world *world, pk_agent_id agent, const char *call, Run *run) {
    uint32_t index;
    PKI_TRY(pki_check_idle(world, call));
    PKI_TRY(pki_check_agent(world, agent, &index));
    pki_run_open(run, world, index);
    return PK_OK;
}

static void name_innermost_frame(Run *run, const Node *node, Frame *frame, uint32_t depth, void *data) {
    (void)node, (void)depth;
    ((pk_brain_info *)data)->action = pki_frame_name(run, frame);
}

static void find_first_leaf(Run *run, const Node *node, void *data) {
    pk_brain_info *info = data;
    if (info->node >= 0 || node->kind < NODE_CALL) return;
    info->node = (int32_t)pki_node_index(run, node);
    info->action = node->kind_name;
    pki_walk_node_frames(run, node, name_innermost_frame, info);
}

pk_status pk_agent_get_brain(const pk_world *world, pk_agent_id agent, pk_brain_info *out, uint32_t size) {
    Run run;
    PKI_TRY(open_inspection(world, agent, __func__, &run));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    pk_brain_info info = {PK_BRAIN_NONE, -1, -1, -1, -1, -1, 0, "", ""};
    if (run.nodes) {
        const BrainControl *control = pki_run_control(&run);
        info.mode = pki_run_cursor(&run)->mode;
        info.tree = (int32_t)pki_run_cursor(&run)->tree;
        info.aborted_node = public_node_number(control->aborted);
        info.aborted_by = public_node_number(control->aborted_by);
        info.aborted_for = public_node_number(control->aborted_for);
        info.aborted_at = pki_seconds(control->aborted_at);
        info.name = pki_text(world, run.defs->trees[info.tree].name);
        pki_walk_running(&run, find_first_leaf, &info);
    }
    pki_record_out(out, size, 0, &info, sizeof info);
    return PK_OK;
}

static void put_node_state(const Listing *listing, uint32_t node, pk_node_state state) {
    if (!(state.left > 0)) state.left = 0;
    if (listing->out && node < listing->capacity)
        pki_record_out(listing->out, listing->stride, node, &state, sizeof state);
}

static void note_running_node(Run *run, const Node *node, void *listing) {
    const BrainControl *control = pki_run_control(run);
    Time now = pki_run_cursor(run)->mode == PK_BRAIN_PAUSED ? control->paused_at - control->lag : pki_run_time(run);
    const int64_t *state = pki_node_state(run, node);
    double left = 0;
    if (node->kind == NODE_WAIT || node->kind == NODE_TIMEOUT) left = pki_seconds(*state - now);
    if ((node->kind == NODE_REPEAT || node->kind == NODE_RETRY) && node->expr) left = (double)*state;
    WindDown wind_down = node->slow ? *pki_node_wind_down(run, node) : (WindDown){0};
    put_node_state(listing, pki_node_index(run, node),
                   (pk_node_state){.activity = PK_NODE_RUNNING,
                                   .left = left,
                                   .aborting = wind_down.aborting,
                                   .aborted_by = wind_down.aborting ? public_node_number(wind_down.aborted_by) : -1});
}

pk_status pk_agent_get_node_states(const pk_world *world, pk_agent_id agent, pk_node_state *out, uint32_t capacity,
                                   uint32_t stride, uint32_t *count) {
    Run run;
    PKI_TRY(open_inspection(world, agent, __func__, &run));
    Listing listing = {out, capacity, stride};
    if (!run.nodes) return pki_listing_end(&listing, count);
    listing.count = pki_brain_tree(world, run.context.index)->node_count;
    for (uint32_t i = 0; i < listing.count; i++) {
        const Node *node = &run.nodes[i];
        Time left = node->kind == NODE_COOLDOWN ? *pki_node_kept(&run, node) - world->clock.now : 0;
        put_node_state(&listing, i,
                       (pk_node_state){.activity = left > 0 ? PK_NODE_COOLING : PK_NODE_IDLE,
                                       .left = pki_seconds(left),
                                       .aborted_by = -1});
    }
    pki_walk_running(&run, note_running_node, &listing);
    return pki_listing_end(&listing, count);
}

pk_status pk_tree_get_transitions(const pk_world *world, uint32_t tree, pk_transition_info *out, uint32_t capacity,
                                  uint32_t stride, uint32_t *count) {
    const Tree *found;
    PKI_TRY(check_tree_number(world, tree, &found));
    Listing listing = {out, capacity, stride};
    for (uint32_t at = 0; at < found->node_count; at++) {
        const StateMachine *machine = found->nodes[at].kind == NODE_STATES ? found->nodes[at].machine : NULL;
        for (uint32_t i = 0; machine && i < machine->transition_count; i++) {
            const Transition *transition = &machine->transitions[i];
            pk_transition_info info = {.machine = (int32_t)at,
                                       .from =
                                           transition->from == NO_NODE ? -1 : machine->states[transition->from].node,
                                       .to = machine->states[transition->to].node,
                                       .item = transition->item,
                                       .cause = transition->cause,
                                       .event = pki_text(world, transition->event)};
            pki_listing_add(&listing, &info, sizeof info);
        }
    }
    return pki_listing_end(&listing, count);
}

static void list_machine(Run *run, const Node *node, void *listing) {
    if (node->kind != NODE_STATES) return;
    const MachineRun *now = pki_node_state(run, node);
    const StateMachine *machine = node->machine;
    const Transition *fired = now->transition == NO_NODE ? NULL : &machine->transitions[now->transition];
    pk_state_info info = {.machine = (int32_t)pki_node_index(run, node),
                          .node = machine->states[now->state].node,
                          .next = now->next == NO_NODE ? -1 : machine->states[now->next].node,
                          .transition = fired ? fired->item : 0,
                          .since = pki_seconds(now->since),
                          .name = machine->states[now->state].name,
                          .cause = fired ? fired->cause : ""};
    pki_listing_add(listing, &info, sizeof info);
}

pk_status pk_agent_get_states(const pk_world *world, pk_agent_id agent, pk_state_info *out, uint32_t capacity,
                              uint32_t stride, uint32_t *count) {
    Run run;
    PKI_TRY(open_inspection(world, agent, __func__, &run));
    Listing listing = {out, capacity, stride};
    if (run.nodes) pki_walk_running(&run, list_machine, &listing);
    return pki_listing_end(&listing, count);
}

static void list_frame(Run *run, const Node *node, Frame *frame, uint32_t depth, void *listing) {
    const Callable *callable = pki_frame_callable(run, frame);
    pk_frame_info info = {.node = (int32_t)pki_node_index(run, node),
                          .depth = depth,
                          .name = callable->declaration->name,
                          .label = callable->form == CALL_SEQUENCE ? pki_frame_label(frame) : "",
                          .args_table = &callable->declaration->args,
                          .state_table = &callable->declaration->state,
                          .args = pki_frame_part(frame, callable->args_at),
                          .state = pki_frame_part(frame, callable->state_at)};
    pki_listing_add(listing, &info, sizeof info);
}

pk_status pk_agent_get_frames(const pk_world *world, pk_agent_id agent, pk_frame_info *out, uint32_t capacity,
                              uint32_t stride, uint32_t *count) {
    Run run;
    PKI_TRY(open_inspection(world, agent, __func__, &run));
    Listing listing = {out, capacity, stride};
    if (run.nodes) pki_walk_frames(&run, list_frame, &listing);
    return pki_listing_end(&listing, count);
}

typedef struct ScoreSearch {
    Listing listing;
    uint32_t wanted; /* the record whose action and row to note */
    const UtilityAction *action;
    uint32_t row;
} ScoreSearch;

/* A node runs if its branch's owner does, and the branch's running node is the node itself or lies below it. */
static bool node_is_running(const Run *run, const Node *node) {
    const Node *owner = node;
    while (owner->parent != NO_NODE && !pki_node_owns_branches(&run->nodes[owner->parent]))
        owner = &run->nodes[owner->parent];
    if (owner->parent != NO_NODE && !node_is_running(run, &run->nodes[owner->parent])) return false;
    uint32_t running = *pki_running_in_branch(run, node);
    return running >= pki_node_index(run, node) && running < node->end;
}

static int32_t weakest_reading(const UtilityAction *action, ScoreRow *row) {
    int32_t weakest = -1;
    float least = 1;
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        if (!(pki_row_readings(row)[i].value < least)) continue;
        least = pki_row_readings(row)[i].value;
        weakest = (int32_t)i;
    }
    return weakest;
}

static void list_action_scores(Run *run, const Node *node, const UtilityAction *action, ScoreSearch *search) {
    ActionMemory *memory = pki_action_memory(run, action);
    const UtilityRun *state = pki_node_state(run, node);
    bool running = node_is_running(run, &run->nodes[action->node]);
    pk_score score = {.time = pki_seconds(*pki_node_kept(run, node) - 1),
                      .weight = action->weight,
                      .node = action->node,
                      .flags = PK_SCORE_NO_TARGET,
                      .weakest = -1,
                      .set = node->label,
                      .action = action->name};
    if (!memory->row_count && action->targets) pki_listing_add(&search->listing, &score, sizeof score);
    for (uint32_t i = 0; i < memory->row_count; i++) {
        PlainRow plain;
        ScoreRow *row = pki_score_row(run, action, i, &plain);
        ScoredTarget target = action->targets ? *pki_row_target(row, action) : (ScoredTarget){0};
        score.target = target.agent;
        score.score = row->score;
        score.flags = row->flags | (running && state->target == target.id ? PK_SCORE_RUNNING : 0);
        score.consideration_count = action->consideration_count;
        score.weakest = weakest_reading(action, row);
        if (search->listing.count == search->wanted) {
            search->action = action;
            search->row = i;
        }
        pki_listing_add(&search->listing, &score, sizeof score);
    }
}

static void list_scores(Run *run, ScoreSearch *search) {
    const Tree *tree = run->nodes ? pki_brain_tree(pki_run_world(run), run->context.index) : NULL;
    for (uint32_t i = 0; tree && i < tree->persistent_count; i++) {
        const Node *node = &run->nodes[tree->persistent[i]];
        if (node->kind != NODE_UTILITY || !*pki_node_kept(run, node)) continue;
        for (uint32_t a = 0; a < node->child_count; a++) list_action_scores(run, node, &node->set->actions[a], search);
    }
}

pk_status pk_agent_get_scores(const pk_world *world, pk_agent_id agent, pk_score *out, uint32_t capacity,
                              uint32_t stride, uint32_t *count) {
    Run run;
    PKI_TRY(open_inspection(world, agent, __func__, &run));
    ScoreSearch search = {{out, capacity, stride}, PKI_NONE};
    list_scores(&run, &search);
    return pki_listing_end(&search.listing, count);
}

pk_status pk_agent_get_considerations(const pk_world *world, pk_agent_id agent, uint32_t score,
                                      pk_consideration_info *out, uint32_t capacity, uint32_t stride, uint32_t *count) {
    Run run;
    PKI_TRY(open_inspection(world, agent, __func__, &run));
    ScoreSearch search = {.wanted = score};
    list_scores(&run, &search);
    if (score >= search.listing.count)
        return pki_fail(world, PK_ERROR_NOT_FOUND, "there is no score %u: the agent has %u", score,
                        search.listing.count);
    Listing listing = {out, capacity, stride};
    PlainRow plain;
    ScoreRow *row = search.action ? pki_score_row(&run, search.action, search.row, &plain) : NULL;
    for (uint32_t i = 0; row && i < search.action->consideration_count; i++) {
        const Consideration *consideration = &search.action->considerations[i];
        Reading reading = pki_row_readings(row)[i];
        pk_consideration_info info = {reading.input, reading.value, consideration->name, consideration->input->text};
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_tree_evaluate_curve(const pk_world *world, uint32_t tree, uint32_t node, uint32_t consideration, float x,
                                 float *out) {
    const Tree *found;
    PKI_TRY(check_tree_number(world, tree, &found));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    const UtilityAction *action = node < found->node_count ? found->nodes[node].action : NULL;
    if (!action || consideration >= action->consideration_count)
        return pki_fail(world, PK_ERROR_NOT_FOUND, "node %u is not an action with a consideration %u", node,
                        consideration);
    *out = pki_consideration_value(&action->considerations[consideration], x);
    return PK_OK;
}
