/* An agent's brain: giving, pausing, stopping and swapping it. */
#include "decide/tree.h"

void pki_run_init(Run *run, Lane *lane) {
    const pk_world *world = lane->world;
    *run = (Run){.defs = world->defs->decide,
                 .aborter = NO_NODE,
                 .traced = pki_wants(world, PK_EVENT_ACTION) || pki_wants(world, PK_EVENT_NODE)};
    pki_context_init(&run->context, lane);
    run->context.run = run;
    run->context.public.dt = pki_seconds(world->clock.step ? world->decide->last_dt : world->dt);
}

void pki_run_open(Run *run, const pk_world *world, uint32_t slot) {
    pki_run_init(run, pki_main_lane(world));
    pki_context_bind(&run->context, slot);
    const Tree *tree = pki_brain_tree(world, slot);
    if (!tree) return;
    run->nodes = tree->nodes;
    run->block = pki_heap_at(&world->decide->blocks, world->decide->brains.at[slot].block);
}

const Tree *pki_brain_tree(const pk_world *world, uint32_t slot) {
    const Brain *brain = &world->decide->brains.at[slot];
    return brain->mode == PK_BRAIN_NONE ? NULL : &world->defs->decide->trees[brain->tree];
}

bool pki_brain_present(const pk_world *world, uint32_t slot) {
    pk_brain_mode mode = world->decide->brains.at[slot].mode;
    return mode == PK_BRAIN_RUNNING || mode == PK_BRAIN_PAUSED;
}

bool pki_brain_busy(const pk_world *world, uint32_t slot) {
    return pki_brain_present(world, slot) && world->decide->brains.at[slot].tip != NO_NODE;
}

uint32_t pki_tree_find(const DecideDefs *defs, TreeSection section, pk_name name) {
    uint32_t found = name < defs->name_limit && section < TREE_OF_TYPES ? defs->by_name[name][section] : 0;
    return found && defs->trees[found - 1].runnable ? found - 1 : PKI_NONE;
}

Time pki_brain_interval(const pk_world *world, uint32_t slot) {
    Time own = world->decide->minds.at[slot].own_interval;
    return own >= 0 ? own : world->defs->decide->types[world->agents.at[slot].type].interval;
}

/* Adds the agent to the counts of each pass, or with -1 takes it off. */
static void count_brain(pk_world *world, uint32_t slot, int change) {
    Decide *decide = world->decide;
    BrainPass pass = decide->brains.at[slot].pass;
    if (pass == PASS_NONE) return;
    decide->pass_counts[pass] += (uint32_t)change;
    if (pki_brain_tree(world, slot)->scans_allies) decide->ally_scanners += (uint32_t)change;
}

void pki_brain_set_mode(pk_world *world, uint32_t slot, pk_brain_mode mode) {
    Brain *brain = &world->decide->brains.at[slot];
    count_brain(world, slot, -1);
    brain->mode = (uint8_t)mode;
    const Tree *tree = pki_brain_tree(world, slot);
    brain->pass = mode != PK_BRAIN_RUNNING ? PASS_NONE : tree->serial ? PASS_SERIAL : PASS_PARALLEL;
    brain->flags = (uint8_t)((pki_brain_interval(world, slot) ? BRAIN_HAS_INTERVAL : 0) |
                             (tree && tree->may_sleep ? BRAIN_MAY_SLEEP : 0));
    brain->wake = brain->probes = 0;
    world->decide->minds.at[slot].last_tick = 0;
    count_brain(world, slot, 1);
}

bool pki_brain_install(pk_world *world, uint32_t slot, uint32_t tree) {
    Decide *decide = world->decide;
    HeapRef block = 0;
    if (tree != PKI_NONE) {
        block = pki_heap_alloc(&world->allocator, &decide->blocks, world->defs->decide->trees[tree].block_size);
        if (!block) return false;
    }
    Brain *brain = &decide->brains.at[slot];
    const Tree *old = pki_brain_tree(world, slot);
    if (old) pki_heap_release(&decide->blocks, brain->block, old->block_size);
    count_brain(world, slot, -1);
    *brain = (Brain){.block = block, .tree = tree, .tip = NO_NODE};
    Mind *mind = &decide->minds.at[slot];
    mind->aborted = mind->aborted_by = mind->aborted_for = NO_NODE;
    mind->lag = mind->paused_at = mind->aborted_at = 0;
    pki_brain_set_mode(world, slot, block ? PK_BRAIN_RUNNING : PK_BRAIN_NONE);
    return true;
}

void pki_brain_abort(pk_world *world, uint32_t slot) {
    if (!pki_brain_busy(world, slot)) return;
    Run run;
    pki_run_open(&run, world, slot);
    pki_strand_abort(&run, &pki_run_brain(&run)->tip, NO_NODE, NO_NODE);
    pki_run_brain(&run)->wake = pki_run_brain(&run)->probes = 0;
}

typedef enum BrainVerb {
    BRAIN_SWAP,
    BRAIN_PAUSE,
    BRAIN_RESUME,
    BRAIN_STOP,
    BRAIN_RESTART,
    BRAIN_PACE,
    BRAIN_FORCE
} BrainVerb;

typedef struct BrainChange {
    pk_agent_id agent, target;
    Time interval;
    BrainVerb verb;
    uint32_t tree;
    pk_name action;
} BrainChange;

static void change_mode(pk_world *world, uint32_t slot, BrainVerb verb) {
    pk_brain_mode mode = world->decide->brains.at[slot].mode;
    Mind *mind = &world->decide->minds.at[slot];
    if (mode == PK_BRAIN_NONE || (verb == BRAIN_PAUSE && mode != PK_BRAIN_RUNNING) ||
        (verb == BRAIN_RESUME && mode == PK_BRAIN_RUNNING))
        return;
    if (verb == BRAIN_STOP || verb == BRAIN_RESTART) pki_brain_abort(world, slot);
    if (mode == PK_BRAIN_PAUSED) mind->lag += world->clock.now - mind->paused_at;
    mind->paused_at = verb == BRAIN_PAUSE ? world->clock.now : 0;
    pki_brain_set_mode(world, slot,
                       verb == BRAIN_PAUSE  ? PK_BRAIN_PAUSED
                       : verb == BRAIN_STOP ? PK_BRAIN_STOPPED
                                            : PK_BRAIN_RUNNING);
}

/* It ticks on the next step, and is then told of all the time since its last tick. */
static void change_pace(Brain *brain, Time interval) {
    brain->flags = (uint8_t)((brain->flags & ~BRAIN_HAS_INTERVAL) | (interval ? BRAIN_HAS_INTERVAL : 0));
    brain->wake = brain->probes = 0;
}

static void score_at_once(Run *run, const Node *node, void *data) {
    (void)data;
    if (node->kind == NODE_UTILITY) ((UtilityRun *)pki_node_state(run, node))->due = 0;
}

static void force_action(pk_world *world, uint32_t slot, const BrainChange *change) {
    world->decide->minds.at[slot].forced_action = change->action;
    world->decide->minds.at[slot].forced_target = change->target;
    if (!pki_brain_busy(world, slot)) return;
    Run run;
    pki_run_open(&run, world, slot);
    pki_walk_running(&run, score_at_once, NULL);
}

/* False if out of memory. */
static bool change_brain(pk_world *world, const BrainChange *change) {
    uint32_t slot = pki_agent_slot(world, change->agent);
    if (slot == PKI_NONE) return true;
    Decide *decide = world->decide;
    Moment before = pki_serial_begin(world);
    bool done = true;
    if (change->verb == BRAIN_SWAP) {
        pki_brain_abort(world, slot);
        done = pki_brain_install(world, slot, change->tree);
        decide->minds.at[slot].own_tree |= done;
    } else if (change->verb == BRAIN_PACE) {
        bool same = pki_brain_interval(world, slot) == change->interval;
        decide->minds.at[slot].own_interval = change->interval;
        if (!same) change_pace(&decide->brains.at[slot], change->interval);
    } else if (change->verb == BRAIN_FORCE) {
        force_action(world, slot, change);
    } else {
        change_mode(world, slot, change->verb);
    }
    pki_serial_end(world, before);
    return done;
}

static void change_brain_later(pk_world *world, const void *payload) {
    BrainChange change = *(const BrainChange *)payload;
    if (!change_brain(world, &change)) world->lost_memory = true;
}

static pk_status request_change(pk_world *world, BrainChange change) {
    uint32_t slot;
    PKI_TRY(pki_check_agent_to_change(world, change.agent, &slot));
    if (world->moment == MOMENT_IDLE) return change_brain(world, &change) ? PK_OK : pki_fail_memory(world);
    return pki_defer(pki_main_lane(world), change_brain_later, &change, sizeof change) ? PK_OK : pki_fail_memory(world);
}

static pk_status swap_brain(pk_world *world, pk_agent_id agent, TreeSection section, const char *name) {
    PKI_TRY(pki_check_serial(world));
    const DecideDefs *defs = world->defs->decide;
    uint32_t tree = name ? pki_tree_find(defs, section, pki_names_find(&world->names, name)) : PKI_NONE;
    if (!name || tree != PKI_NONE)
        return request_change(world, (BrainChange){.agent = agent, .verb = BRAIN_SWAP, .tree = tree});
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
    uint32_t slot, target_slot;
    PKI_TRY(pki_check_agent_to_change(world, agent, &slot));
    PKI_TRY(pki_check_pointer(world, action, "the action"));
    if (target.bits) PKI_TRY(pki_check_agent(world, target, &target_slot));
    const Tree *tree = pki_brain_tree(world, slot);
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
