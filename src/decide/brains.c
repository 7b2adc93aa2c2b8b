#include "decide/brains.h"

#include "decide/commands.h"
#include "decide/interpreter.h"

/* Adds the agent to the counts of each pass, or with -1 takes it off. */
static void count_brain(pk_world *world, uint32_t index, int change) {
    Decide *decide = world->decide;
    BrainPass pass = decide->cursors.at[index].pass;
    if (pass == PASS_NONE) return;
    decide->pass_counts[pass] += (uint32_t)change;
    if (pki_brain_tree(world, index)->scans_allies) decide->ally_scanners += (uint32_t)change;
    decide->long_lists += (uint32_t)change * pki_brain_tree(world, index)->long_lists;
}

void pki_brain_set_mode(pk_world *world, uint32_t index, pk_brain_mode mode) {
    BrainCursor *brain = &world->decide->cursors.at[index];
    count_brain(world, index, -1);
    brain->mode = (uint8_t)mode;
    const Tree *tree = pki_brain_tree(world, index);
    brain->pass = mode != PK_BRAIN_RUNNING ? PASS_NONE : tree->serial ? PASS_SERIAL : PASS_PARALLEL;
    brain->flags = (uint8_t)((pki_brain_interval(world, index) ? BRAIN_HAS_INTERVAL : 0) |
                             (tree && tree->may_sleep ? BRAIN_MAY_SLEEP : 0));
    if (tree && tree->inbox != PKI_NONE) {
        EventInbox *inbox = (EventInbox *)((uint8_t *)pki_heap_at(&world->decide->blocks, brain->block) + tree->inbox);
        if (mode == PK_BRAIN_STOPPED) inbox->count = 0;
        if (inbox->count) brain->flags |= BRAIN_HAS_EVENTS;
    }
    brain->wake = brain->fast_tick = 0;
    world->decide->controls.at[index].last_tick = 0;
    count_brain(world, index, 1);
}

bool pki_brain_install(pk_world *world, uint32_t index, uint32_t tree) {
    Decide *decide = world->decide;
    HeapRef block = 0;
    if (tree != PKI_NONE) {
        size_t memo_words = (size_t)decide->cursors.count * pki_memo_words(world->defs->decide);
        if (world->defs->decide->trees[tree].may_settle && !ARRAY_RESERVE(&world->allocator, decide->memos, memo_words))
            return false;
        block = pki_heap_alloc(&world->allocator, &decide->blocks, world->defs->decide->trees[tree].block_size);
        if (!block) return false;
    }
    BrainCursor *brain = &decide->cursors.at[index];
    const Tree *old = pki_brain_tree(world, index);
    if (old) pki_heap_release(&decide->blocks, brain->block, old->block_size);
    count_brain(world, index, -1);
    *brain = (BrainCursor){.block = block, .tree = tree, .running = NO_NODE};
    BrainControl *control = &decide->controls.at[index];
    control->aborted = control->aborted_by = control->aborted_for = NO_NODE;
    control->lag = control->paused_at = control->aborted_at = 0;
    pki_brain_set_mode(world, index, block ? PK_BRAIN_RUNNING : PK_BRAIN_NONE);
    return true;
}

void pki_brain_abort(pk_world *world, uint32_t index) {
    if (!pki_brain_busy(world, index)) return;
    Run run;
    pki_run_open(&run, world, index);
    pki_tree_abort_at_once(&run);
    pki_brain_wake(pki_run_cursor(&run));
    pki_run_cursor(&run)->wake = 0;
}

typedef enum BrainVerb {
    BRAIN_SWAP,
    BRAIN_PAUSE,
    BRAIN_RESUME,
    BRAIN_STOP,
    BRAIN_STOP_NOW,
    BRAIN_RESTART,
    BRAIN_PACE,
    BRAIN_FORCE
} BrainVerb;

typedef struct BrainChange {
    pk_agent_id agent, target;
    Time interval;
    BrainVerb verb;
    TreeSection section;
    pk_name tree, action;
} BrainChange;

/* Does nothing to an agent that has no brain. */
static void change_mode(pk_world *world, uint32_t index, pk_brain_mode mode) {
    pk_brain_mode old = world->decide->cursors.at[index].mode;
    BrainControl *control = &world->decide->controls.at[index];
    if (old == PK_BRAIN_NONE) return;
    if (old == PK_BRAIN_PAUSED) control->lag += world->clock.now - control->paused_at;
    control->paused_at = mode == PK_BRAIN_PAUSED ? world->clock.now : 0;
    pki_brain_set_mode(world, index, mode);
}

/* Null if the agent has none. */
static PendingChange *find_pending(const Decide *decide, pk_agent_id agent) {
    uint32_t index = ARRAY_COUNT_BELOW(decide->pending, agent.bits, agent.bits);
    return index < decide->pending.count && decide->pending.at[index].agent.bits == agent.bits
               ? &decide->pending.at[index]
               : NULL;
}

void pki_brain_drop_pending(Decide *decide, pk_agent_id agent) {
    PendingChange *change = find_pending(decide, agent);
    if (!change) return;
    decide->pending.count--;
    size_t later = (size_t)(decide->pending.at + decide->pending.count - change);
    memmove(change, change + 1, later * sizeof *change);
}

/* Finishes a change once nothing runs. False if out of memory. */
static bool apply_change(pk_world *world, uint32_t index, const PendingChange *change) {
    uint32_t tree = pki_tree_find(world->defs->decide, change->section, change->tree);
    if (change->swaps && change->tree && tree == PKI_NONE) {
        pki_emit(pki_main_job(world), &(pk_event){.kind = PK_EVENT_RESET,
                                                  .agent = change->agent,
                                                  .name = pki_text(world, change->tree),
                                                  .text = "it is gone, so the agent keeps the brain that it had"});
    } else if (change->swaps) {
        if (!pki_brain_install(world, index, tree)) return false;
        world->decide->controls.at[index].own_tree = true;
    }
    change_mode(world, index, change->stops ? PK_BRAIN_STOPPED : PK_BRAIN_RUNNING);
    return true;
}

void pki_brains_apply_pending(pk_world *world) {
    Decide *decide = world->decide;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < decide->pending.count; i++) {
        PendingChange change = decide->pending.at[i];
        uint32_t index = pki_agent_index(world, change.agent);
        if (index != PKI_NONE && pki_brain_busy(world, index))
            decide->pending.at[kept++] = change;
        else if (index != PKI_NONE && !apply_change(world, index, &change))
            world->lost_memory = true;
    }
    decide->pending.count = kept;
}

static void note_slow_command(Run *run, const Node *node, Frame *frame, uint32_t depth, void *slow) {
    (void)node, (void)depth;
    *(bool *)slow |= pki_command_is_open(run, frame) && pki_callable_winds_down(pki_frame_callable(run, frame));
}

static void note_slow_node(Run *run, const Node *node, void *slow) {
    *(bool *)slow |= node->kind == NODE_FINALLY || node->kind == NODE_UNINTERRUPTIBLE;
    if (node->slow) pki_walk_node_frames(run, node, note_slow_command, slow);
}

/* Leaves the abort to the brain's next ticks, if some running node takes time to end. */
static bool begin_slow_abort(pk_world *world, uint32_t index) {
    if (!pki_brain_busy(world, index)) return false;
    Run run;
    pki_run_open(&run, world, index);
    bool slow = false;
    pki_walk_running(&run, note_slow_node, &slow);
    if (!slow) return false;
    pki_tree_begin_abort(&run);
    if (pki_brain_paused(world, index)) change_mode(world, index, PK_BRAIN_RUNNING);
    pki_brain_wake(pki_run_cursor(&run));
    return true;
}

/* A stop, a restart or a swap. It adds to any change that is still waiting. False if out of memory. */
static bool abort_and_change(pk_world *world, uint32_t agent_index, const BrainChange *request) {
    Decide *decide = world->decide;
    uint32_t index = ARRAY_COUNT_BELOW(decide->pending, agent.bits, request->agent.bits);
    const PendingChange *earlier = find_pending(decide, request->agent);
    PendingChange change = earlier ? *earlier : (PendingChange){.agent = request->agent};
    if (request->verb == BRAIN_SWAP)
        change = (PendingChange){request->agent, request->tree, (uint8_t)request->section, true};
    change.stops = request->verb == BRAIN_STOP || request->verb == BRAIN_STOP_NOW;
    pki_brain_drop_pending(decide, request->agent);
    if (!ARRAY_RESERVE(&world->allocator, decide->pending, (size_t)decide->pending.count + 1)) return false;
    if (request->verb == BRAIN_STOP_NOW || !begin_slow_abort(world, agent_index)) {
        pki_brain_abort(world, agent_index);
        return apply_change(world, agent_index, &change);
    }
    PendingChange *at = &decide->pending.at[index];
    memmove(at + 1, at, (decide->pending.count++ - index) * sizeof change);
    *at = change;
    return true;
}

/* A brain that is winding down towards a stop counts as stopped already. */
static void pause_or_resume(pk_world *world, uint32_t index, const BrainChange *request) {
    PendingChange *pending = find_pending(world->decide, request->agent);
    bool running = world->decide->cursors.at[index].mode == PK_BRAIN_RUNNING;
    if (pending && pending->stops)
        pending->stops = request->verb == BRAIN_PAUSE;
    else if (running == (request->verb == BRAIN_PAUSE))
        change_mode(world, index, running ? PK_BRAIN_PAUSED : PK_BRAIN_RUNNING);
}

/* The agent ticks on the next step, with a `dt` that covers all the time since its last tick. */
static void change_pace(BrainCursor *brain, Time interval) {
    brain->flags = (uint8_t)((brain->flags & ~BRAIN_HAS_INTERVAL) | (interval ? BRAIN_HAS_INTERVAL : 0));
    pki_brain_wake(brain);
    brain->wake = 0;
}

static void score_at_once(Run *run, const Node *node, void *data) {
    (void)data;
    if (node->kind != NODE_UTILITY) return;
    UtilityRun *state = pki_node_state(run, node);
    state->due = 0;
    state->slack = 0;
}

static void force_action(pk_world *world, uint32_t index, const BrainChange *change) {
    world->decide->controls.at[index].forced_action = change->action;
    world->decide->controls.at[index].forced_target = change->target;
    if (!pki_brain_busy(world, index)) return;
    Run run;
    pki_run_open(&run, world, index);
    pki_walk_running(&run, score_at_once, NULL);
}

/* False if out of memory. */
static bool change_brain(pk_world *world, const BrainChange *change) {
    uint32_t index = pki_agent_index(world, change->agent);
    if (index == PKI_NONE) return true;
    Decide *decide = world->decide;
    Moment before = pki_serial_begin(world);
    bool done = true;
    if (change->verb == BRAIN_PAUSE || change->verb == BRAIN_RESUME) {
        pause_or_resume(world, index, change);
    } else if (change->verb == BRAIN_PACE) {
        bool same = pki_brain_interval(world, index) == change->interval;
        decide->controls.at[index].own_interval = change->interval;
        if (!same) change_pace(&decide->cursors.at[index], change->interval);
    } else if (change->verb == BRAIN_FORCE) {
        force_action(world, index, change);
    } else {
        done = abort_and_change(world, index, change);
    }
    pki_serial_end(world, before);
    return done;
}

static void change_brain_later(pk_world *world, const void *payload) {
    BrainChange change = *(const BrainChange *)payload;
    if (!change_brain(world, &change)) world->lost_memory = true;
}

static pk_status request_change(pk_world *world, BrainChange change) {
    uint32_t index;
    PKI_TRY(pki_check_agent_to_change(world, change.agent, &index));
    if (world->moment == MOMENT_IDLE) return change_brain(world, &change) ? PK_OK : pki_fail_memory(world);
    return pki_defer(pki_main_job(world), change_brain_later, &change, sizeof change) ? PK_OK : pki_fail_memory(world);
}

static pk_status swap_brain(pk_world *world, pk_agent_id agent, TreeSection section, const char *name) {
    PKI_TRY(pki_check_serial(world));
    const DecideDefs *defs = world->defs->decide;
    pk_name tree = pki_names_find(&world->names, name);
    if (!name || pki_tree_find(defs, section, tree) != PKI_NONE)
        return request_change(world,
                              (BrainChange){.agent = agent, .verb = BRAIN_SWAP, .section = section, .tree = tree});
    Nearest nearest = {.wrong = name};
    for (uint32_t i = 0; i < defs->tree_count; i++) {
        const char *other = pki_text(world, defs->trees[i].name);
        if (defs->trees[i].section != section) continue;
        if (!strcmp(other, name))
            return pki_fail(world, PK_ERROR_ARGUMENT, "the tree '%s' needs arguments, so it can only be a subtree",
                            name);
        pki_nearest_offer(&nearest, other);
    }
    return pki_fail_unknown(world, section == TREE_OF_TREES ? "tree" : "utility set", &nearest);
}

pk_status pk_agent_set_tree(pk_world *world, pk_agent_id agent, const char *tree) {
    return swap_brain(world, agent, TREE_OF_TREES, tree);
}

pk_status pk_agent_set_utility(pk_world *world, pk_agent_id agent, const char *set) {
    return swap_brain(world, agent, TREE_OF_UTILITY, set);
}

pk_status pk_agent_pause_brain(pk_world *world, pk_agent_id agent) {
    return request_change(world, (BrainChange){.agent = agent, .verb = BRAIN_PAUSE});
}

pk_status pk_agent_resume_brain(pk_world *world, pk_agent_id agent) {
    return request_change(world, (BrainChange){.agent = agent, .verb = BRAIN_RESUME});
}

pk_status pk_agent_stop_brain(pk_world *world, pk_agent_id agent) {
    return request_change(world, (BrainChange){.agent = agent, .verb = BRAIN_STOP});
}

pk_status pk_agent_stop_brain_now(pk_world *world, pk_agent_id agent) {
    return request_change(world, (BrainChange){.agent = agent, .verb = BRAIN_STOP_NOW});
}

pk_status pk_agent_restart_brain(pk_world *world, pk_agent_id agent) {
    return request_change(world, (BrainChange){.agent = agent, .verb = BRAIN_RESTART});
}

pk_status pk_agent_set_think_interval(pk_world *world, pk_agent_id agent, double seconds) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_number(world, seconds, 0, PK_MAX_DT, "the think interval"));
    BrainChange change = {.agent = agent, .verb = BRAIN_PACE, .interval = pki_time(seconds)};
    return request_change(world, change);
}

pk_status pk_agent_force_action(pk_world *world, pk_agent_id agent, const char *action, pk_agent_id target) {
    uint32_t index, target_index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &index));
    PKI_TRY(pki_check_pointer(world, action, "the action"));
    if (target.bits) PKI_TRY(pki_check_agent(world, target, &target_index));
    const Tree *tree = pki_brain_tree(world, index);
    Nearest nearest = {.wrong = action};
    for (uint32_t i = 0; tree && i < tree->node_count; i++) {
        if (!tree->nodes[i].action) continue;
        pki_nearest_offer(&nearest, tree->nodes[i].action->name);
        if (strcmp(tree->nodes[i].action->name, action) != 0) continue;
        BrainChange change = {agent, target, .verb = BRAIN_FORCE, .action = pki_names_find(&world->names, action)};
        return request_change(world, change);
    }
    return pki_fail_unknown(world, "utility action", &nearest);
}

pk_status pk_agent_release_action(pk_world *world, pk_agent_id agent) {
    return request_change(world, (BrainChange){.agent = agent, .verb = BRAIN_FORCE});
}
