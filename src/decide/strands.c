/* The interpreter: entering, updating, ending and aborting the nodes of a strand. */
#include "base/hash.h"
#include "decide/tree.h"

static PKI_NOINLINE void trace_node(Run *run, const Node *node, pk_result phase) {
    const pk_world *world = pki_run_world(run);
    pk_event event = {.agent = run->context.public.agent,
                      .detail = pki_node_index(run, node),
                      .to = (int32_t)phase,
                      .name = node->kind_name};
    pk_event action = event;
    action.kind = PK_EVENT_ACTION;
    bool built_in_leaf = node->kind > NODE_CALL;
    if (built_in_leaf && phase != PK_RUNNING) pki_emit(run->context.lane, &action);
    event.kind = PK_EVENT_NODE;
    event.text = pki_text(world, pki_brain_tree(world, run->context.slot)->name);
    if (phase == PK_ABORT) event.from = run->aborter == NO_NODE ? -1 : run->aborter;
    pki_emit(run->context.lane, &event);
    if (built_in_leaf && phase == PK_RUNNING) pki_emit(run->context.lane, &action);
}

/* The last thing done for each node that was entered. */
PKI_INLINE void leave_node(Run *run, const Node *node, pk_result reason) {
    if (node->kind == NODE_COOLDOWN) {
        Time length = *(Time *)pki_node_state(run, node);
        if (length >= 0) *pki_node_kept(run, node) = pki_run_world(run)->clock.now + length;
    }
    if (PKI_UNLIKELY(run->traced)) trace_node(run, node, reason);
}

PKI_INLINE pk_context *action_context(Run *run, const Node *node, uint8_t *block) {
    pk_context *context = &run->context.public;
    context->user = node->user;
    context->args = block + node->args;
    context->state = block + node->user_state;
    return context;
}

/* An action with a first frame has no children and no command, so unless it is traced this is all there is to it. */
PKI_INLINE void stop_call(Run *run, const Node *node, pk_result reason) {
    if (!node->first_frame || PKI_UNLIKELY(run->traced)) {
        pki_call_stop(run, node, reason);
        return;
    }
    pk_stop_fn stop = node->callable->declaration->action.stop;
    if (stop) stop(action_context(run, node, run->block), reason);
}

PKI_INLINE pk_result start_call(Run *run, const Node *node) {
    if (!node->first_frame || PKI_UNLIKELY(run->traced)) return pki_call_start(run, node);
    uint8_t *frame = pki_node_state(run, node);
    const uint64_t *word = node->first_frame;
    for (uint8_t *end = run->block + node->state_end; frame < end; frame += sizeof *word)
        memcpy(frame, word++, sizeof *word);
    pk_update_fn start = node->callable->declaration->action.start;
    pk_result result = pki_result_of((start ? start : node->update)(action_context(run, node, run->block)));
    if (result != PK_RUNNING) stop_call(run, node, result);
    return result;
}

void pki_strands_clear(Run *run, const Node *owner) {
    uint16_t *tips = pki_node_tips(run, owner);
    for (uint32_t i = 0; i < pki_node_strand_count(owner); i++) tips[i] = NO_NODE;
}

/* Aborts the tip and its ancestors below `above`, for the abort that is under way. */
static void abort_path(Run *run, uint16_t *tip, uint32_t above) {
    uint32_t at = *tip;
    if (at == NO_NODE) return;
    *tip = NO_NODE;
    const Node *node = &run->nodes[at];
    if (node->kind == NODE_CALL || node->kind == NODE_CUSTOM)
        stop_call(run, node, PK_ABORT);
    else if (node->kind == NODE_UTILITY)
        pki_utility_abort(run, node);
    else if (node->kind == NODE_PARALLEL)
        pki_strands_abort(run, node);
    Mind *mind = pki_run_mind(run);
    if (mind->aborted == NO_NODE) mind->aborted = (uint16_t)at;
    for (; at != above; at = run->nodes[at].parent) leave_node(run, &run->nodes[at], PK_ABORT);
}

void pki_strand_abort(Run *run, uint16_t *tip, uint32_t by, uint32_t successor) {
    if (*tip == NO_NODE) return;
    Mind *mind = pki_run_mind(run);
    mind->aborted = NO_NODE;
    mind->aborted_by = run->aborter = (uint16_t)by;
    mind->aborted_for = (uint16_t)successor;
    mind->aborted_at = pki_run_world(run)->clock.now;
    run->aborting = true;
    abort_path(run, tip, by);
    run->aborting = false;
}

void pki_strands_abort(Run *run, const Node *owner) {
    uint16_t *tips = pki_node_tips(run, owner);
    for (uint32_t i = 0; i < pki_node_strand_count(owner); i++) {
        if (run->aborting)
            abort_path(run, &tips[i], pki_node_index(run, owner));
        else
            pki_strand_abort(run, &tips[i], pki_node_index(run, owner), NO_NODE);
    }
}

PKI_INLINE bool guard_holds(Run *run, const Guard *guard) {
    if (PKI_UNLIKELY(!guard->predicate)) return !guard->expr || pki_expr_holds(guard->expr, &run->context);
    run->context.public.user = guard->user;
    return guard->predicate(&run->context.public);
}

PKI_INLINE uint32_t first_branch(Run *run, const Node *selector, const Guard *from) {
    for (const Guard *end = selector->guards + selector->child_count; from < end; from++)
        if (guard_holds(run, from)) return from->node;
    return NO_NODE;
}

/* False if it is absent or not a number. */
static bool node_number(Run *run, const Node *node, double *out) {
    return pki_expr_number(node->expr, &run->context, out) && !isnan(*out);
}

static bool set_deadline(Run *run, const Node *node) {
    double seconds;
    if (!node_number(run, node, &seconds)) return false;
    *(Time *)pki_node_state(run, node) = pki_run_time(run) + pki_time(seconds);
    return true;
}

PKI_INLINE bool deadline_passed(const Run *run, const Node *node) {
    return pki_run_time(run) >= *(const Time *)pki_node_state(run, node);
}

static bool begin_cooldown(Run *run, const Node *node) {
    double seconds;
    bool ready = pki_run_world(run)->clock.now >= *pki_node_kept(run, node) && node_number(run, node, &seconds);
    *(Time *)pki_node_state(run, node) = ready ? pki_time(seconds) : -1;
    return ready;
}

static pk_result assign_values(Run *run, const Node *node) {
    for (uint32_t i = 0; i < node->assignment_count; i++) {
        const Assignment *assignment = &node->assignments[i];
        uint32_t slot = run->context.slot;
        pk_value value;
        if (assignment->owner) {
            if (!pki_expr_value(assignment->owner, &run->context, &value)) return PK_FAILURE;
            slot = pki_agent_slot(pki_run_world(run), (pk_agent_id){value.id});
        }
        if (slot == PKI_NONE || !pki_expr_value(assignment->value, &run->context, &value) ||
            !pki_place_write(run->context.lane, slot, assignment->place, &value))
            return PK_FAILURE;
    }
    return PK_SUCCESS;
}

static pk_result tick_parallel(Run *run, const Node *node, bool starting) {
    uint16_t *tips = pki_node_tips(run, node);
    if (starting) pki_strands_clear(run, node);
    pk_result result = PK_SUCCESS;
    for (uint32_t i = 0; i < node->child_count; i++) {
        if (!starting && tips[i] == NO_NODE) continue;
        pk_result child = pki_strand_tick(run, node->children[i], &tips[i]);
        if (child == PK_RUNNING) {
            result = PK_RUNNING;
        } else if (child == PK_FAILURE || node->until_any) {
            pki_strands_abort(run, node);
            return child;
        }
    }
    return result;
}

/* What a node does next: enter `child`, or with NO_NODE report `result`. */
typedef struct Turn {
    uint32_t child;
    pk_result result;
} Turn;

PKI_INLINE Turn turn_result(pk_result result) {
    return (Turn){NO_NODE, result};
}

/* `otherwise` if there is no such child. */
PKI_INLINE Turn turn_child(uint32_t child, pk_result otherwise) {
    return (Turn){child, otherwise};
}

PKI_INLINE Turn turn_first_child(uint32_t at, bool enters, pk_result otherwise) {
    return turn_child(enters ? at + 1 : NO_NODE, otherwise);
}

/* The same on entry and on every later tick, but for a loop's count and a wait's deadline. */
static Turn update_node(Run *run, uint32_t at) {
    const Node *node = &run->nodes[at];
    Context *context = &run->context;
    switch (node->kind) {
    case NODE_WHILE: return turn_first_child(at, pki_expr_holds(node->expr, context), PK_SUCCESS);
    case NODE_REPEAT:
    case NODE_RETRY:
        return turn_first_child(at, *(int64_t *)pki_node_state(run, node) > 0,
                                node->kind == NODE_REPEAT ? PK_SUCCESS : PK_FAILURE);
    case NODE_PARALLEL: return turn_result(tick_parallel(run, node, false));
    case NODE_UTILITY: return turn_result(pki_utility_tick(run, node));
    case NODE_CUSTOM:
    case NODE_CALL: return turn_result(pki_call_update(run, node));
    case NODE_WAIT: return turn_result(deadline_passed(run, node) ? PK_SUCCESS : PK_RUNNING);
    case NODE_WAIT_UNTIL: return turn_result(pki_expr_holds(node->expr, context) ? PK_SUCCESS : PK_RUNNING);
    case NODE_WAIT_WHILE: return turn_result(pki_expr_holds(node->expr, context) ? PK_RUNNING : PK_SUCCESS);
    default: return turn_result(PK_RUNNING);
    }
}

static Turn enter_counted_loop(Run *run, uint32_t at) {
    const Node *node = &run->nodes[at];
    double rounds = INFINITY;
    if (node->expr && !node_number(run, node, &rounds)) return turn_result(PK_FAILURE);
    *(int64_t *)pki_node_state(run, node) = rounds < 1 ? 0 : rounds < 1e18 ? (int64_t)rounds : TIME_NEVER;
    return update_node(run, at);
}

static uint32_t random_child(Run *run, const Node *node) {
    uint64_t *stream = &pki_run_world(run)->agents.at[run->context.slot].random;
    return node->child_count ? node->children[pki_random_below(stream, node->child_count)] : NO_NODE;
}

PKI_INLINE Turn enter_node(Run *run, uint32_t at) {
    const Node *node = &run->nodes[at];
    if (PKI_UNLIKELY(run->traced)) trace_node(run, node, PK_RUNNING);
    /* The commonest kinds are tested first: a processor predicts that better than the switch's jump. */
    if (node->kind == NODE_CALL) return turn_result(start_call(run, node));
    if (node->kind == NODE_SEQUENCE) return turn_first_child(at, node->child_count, PK_SUCCESS);
    if (node->kind == NODE_SELECTOR) return turn_child(first_branch(run, node, node->guards), PK_FAILURE);
    switch (node->kind) {
    case NODE_INVERT:
    case NODE_SUCCEED:
    case NODE_SUBTREE: return turn_first_child(at, node->child_count, PK_SUCCESS);
    case NODE_FALLBACK:
    case NODE_FAIL: return turn_first_child(at, node->child_count, PK_FAILURE);
    case NODE_RANDOM: return turn_child(random_child(run, node), PK_FAILURE);
    case NODE_IF: return turn_child(node->children[!pki_expr_holds(node->expr, &run->context)], PK_SUCCESS);
    case NODE_TIMEOUT: return turn_first_child(at, set_deadline(run, node) && !deadline_passed(run, node), PK_FAILURE);
    case NODE_COOLDOWN: return turn_first_child(at, begin_cooldown(run, node), PK_FAILURE);
    case NODE_REPEAT:
    case NODE_RETRY: return enter_counted_loop(run, at);
    case NODE_PARALLEL: return turn_result(tick_parallel(run, node, true));
    case NODE_UTILITY: pki_strands_clear(run, node); return update_node(run, at);
    case NODE_CUSTOM: return turn_result(pki_call_start(run, node));
    case NODE_WAIT: return set_deadline(run, node) ? update_node(run, at) : turn_result(PK_FAILURE);
    case NODE_CHECK: return turn_result(pki_expr_holds(node->expr, &run->context) ? PK_SUCCESS : PK_FAILURE);
    case NODE_SET: return turn_result(assign_values(run, node));
    case NODE_LOG:
        pki_emit(run->context.lane,
                 &(pk_event){.kind = PK_EVENT_LOG, .agent = run->context.public.agent, .text = node->label});
        return turn_result(PK_SUCCESS);
    default: return update_node(run, at);
    }
}

/* A body that took no time leaves its loop as the tip, to go round on the next tick. */
static Turn end_round(Run *run, uint32_t at, pk_result result, bool instant) {
    const Node *node = &run->nodes[at];
    if (result == (node->kind == NODE_RETRY ? PK_SUCCESS : PK_FAILURE)) return turn_result(result);
    if (node->kind != NODE_WHILE && --*(int64_t *)pki_node_state(run, node) <= 0) return turn_result(result);
    return instant ? turn_result(PK_RUNNING) : update_node(run, at);
}

PKI_INLINE Turn child_ended(Run *run, const Node *child, pk_result result, bool instant) {
    const Node *node = &run->nodes[child->parent];
    uint32_t sibling = child->end < node->end ? child->end : NO_NODE;
    switch (node->kind) {
    case NODE_SEQUENCE: return turn_child(result == PK_SUCCESS ? sibling : NO_NODE, result);
    case NODE_FALLBACK: return turn_child(result == PK_FAILURE ? sibling : NO_NODE, result);
    case NODE_INVERT: return turn_result(result == PK_SUCCESS ? PK_FAILURE : PK_SUCCESS);
    case NODE_SUCCEED: return turn_result(PK_SUCCESS);
    case NODE_FAIL: return turn_result(PK_FAILURE);
    case NODE_WHILE:
    case NODE_REPEAT:
    case NODE_RETRY: return end_round(run, child->parent, result, instant);
    default: return turn_result(result);
    }
}

/* Goes on from the turn of the node `at` until something runs or the strand's root ends. */
static PKI_NOINLINE pk_result advance_strand(Run *run, uint32_t root, uint16_t *tip, uint32_t at, Turn turn) {
    /* In depth-first order, a node on the path was entered in this tick if it is not before the first that was. */
    uint32_t first_entered = NO_NODE;
    *tip = NO_NODE;
    for (;;) {
        while (turn.child != NO_NODE) {
            at = turn.child;
            first_entered = pki_min_u32(first_entered, at);
            turn = enter_node(run, at);
        }
        if (turn.result == PK_RUNNING) {
            *tip = (uint16_t)at;
            return PK_RUNNING;
        }
        const Node *node = &run->nodes[at];
        leave_node(run, node, turn.result);
        if (at == root) return turn.result;
        turn = child_ended(run, node, turn.result, at >= first_entered);
        at = node->parent;
    }
}

/* A timeout ran out, or a selector has another branch or none. */
static PKI_NOINLINE pk_result interrupt_strand(Run *run, uint32_t root, uint16_t *tip, uint32_t by, uint32_t branch) {
    pki_strand_abort(run, tip, by, branch);
    return advance_strand(run, root, tip, by, turn_child(branch, PK_FAILURE));
}

/* The update of the action at the tip returned `result`. */
PKI_INLINE pk_result end_action(Run *run, uint32_t root, uint16_t *tip, pk_result result) {
    const Node *node = &run->nodes[*tip];
    result = pki_result_of(result);
    stop_call(run, node, result);
    for (; result == PK_SUCCESS && !PKI_UNLIKELY(run->traced); node++, ++*tip) {
        if (node->ends_strand) {
            *tip = NO_NODE;
            return result;
        }
        if (!node->leads_to_call) break;
        result = start_call(run, node + 1);
    }
    return result == PK_RUNNING ? result : advance_strand(run, root, tip, *tip, turn_result(result));
}

pk_result pki_strand_tick(Run *run, uint32_t root, uint16_t *tip) {
    uint32_t at = *tip;
    if (PKI_UNLIKELY(at == NO_NODE)) return advance_strand(run, root, tip, root, turn_child(root, PK_FAILURE));
    const Node *node = &run->nodes[at];
    const Watch *watch = node->watches;
    for (uint32_t left = node->watch_count; left; left--, watch++) {
        const Guard *guard = watch->guards, *own = watch->own;
        if (PKI_UNLIKELY(!guard)) {
            if (!deadline_passed(run, &run->nodes[watch->node])) continue;
            return interrupt_strand(run, root, tip, watch->node, NO_NODE);
        }
        for (; guard != own; guard++)
            if (PKI_UNLIKELY(guard_holds(run, guard)))
                return interrupt_strand(run, root, tip, watch->node, guard->node);
        if (own->expr && PKI_UNLIKELY(!guard_holds(run, own)))
            return interrupt_strand(run, root, tip, watch->node, first_branch(run, &run->nodes[watch->node], own + 1));
    }
    if (PKI_UNLIKELY(!node->update)) {
        Turn turn = update_node(run, at);
        if (turn.child == NO_NODE && turn.result == PK_RUNNING) return PK_RUNNING;
        return advance_strand(run, root, tip, at, turn);
    }
    pk_result result = node->update(action_context(run, node, run->block));
    return PKI_UNLIKELY(result != PK_RUNNING) ? end_action(run, root, tip, result) : PK_RUNNING;
}

static Time earlier_time(Time a, Time b) {
    return a < b ? a : b;
}

Time pki_sleep_until(const Run *run, uint32_t tip) {
    if (tip == NO_NODE || !run->nodes[tip].may_sleep) return 0;
    const Node *node = &run->nodes[tip];
    Time lag = pki_run_mind(run)->lag, until = TIME_NEVER;
    if (node->kind == NODE_WAIT) until = *(const Time *)pki_node_state(run, node) + lag;
    if (node->kind == NODE_CALL) until = pki_call_sleep_until(run, node);
    for (uint32_t i = 0; i < node->watch_count; i++)
        until = earlier_time(until, *(const Time *)pki_node_state(run, &run->nodes[node->watches[i].node]) + lag);
    return earlier_time(until, TIME_NEVER);
}

/* For an agent that does not think on every step. Turns fall on a grid of its own, so that agents are spread out. */
static PKI_NOINLINE void think_throttled(Run *run, Brain *brain, float importance) {
    const pk_world *world = pki_run_world(run);
    Mind *mind = pki_run_mind(run);
    Time now = world->clock.now, interval = pki_brain_interval(world, run->context.slot);
    double usual_dt = run->context.public.dt;
    if (brain->flags & BRAIN_THROTTLED) run->context.public.dt = pki_seconds(now - mind->last_tick);
    pki_strand_tick(run, 0, &brain->tip);
    run->context.public.dt = usual_dt;

    Time period = pki_time(pki_seconds(interval > world->dt ? interval : world->dt) / importance);
    bool throttled = period > 0 && (interval > 0 || importance < 1);
    brain->flags = (uint8_t)((brain->flags & ~BRAIN_THROTTLED) | (throttled ? BRAIN_THROTTLED : 0));
    mind->last_tick = throttled ? now : 0;
    brain->wake = 0;
    if (!throttled) return;
    Time phase = (Time)(pki_mix(run->context.slot) % (uint64_t)period);
    brain->wake = now + period - (now + phase) % period;
}

PKI_INLINE bool probe_is_quiet(pk_context *context, const Probe *probe) {
    context->user = probe->user;
    return !PKI_UNLIKELY(probe->predicate(context) != probe->expected);
}

/* The first whose answer changes something, or else the action's. The first few have a call each, which a processor
 * predicts far better than one call in a loop. */
PKI_INLINE const Probe *ask_probes(pk_context *context, const Probe *probe) {
    if (!probe->predicate || !probe_is_quiet(context, probe)) return probe;
    if (!(++probe)->predicate || !probe_is_quiet(context, probe)) return probe;
    if (!(++probe)->predicate || !probe_is_quiet(context, probe)) return probe;
    do probe++;
    while (PKI_UNLIKELY(probe->predicate) && probe_is_quiet(context, probe));
    return probe;
}

/* Does what is left of an agent's tick: all of it, or what follows the change that a probe found. */
static PKI_NOINLINE void finish_tick(Run *run, Brain *brain, const Probe *probe, pk_result result) {
    const pk_world *world = pki_run_world(run);
    float importance = world->agents.at[run->context.slot].importance;
    run->nodes = run->defs->trees[brain->tree].nodes;
    run->block = pki_heap_at(&world->decide->blocks, brain->block);
    if (probe && probe->predicate) {
        const Node *selector = &run->nodes[probe->selector];
        uint32_t branch = probe->expected ? first_branch(run, selector, probe->guard + 1) : probe->guard->node;
        interrupt_strand(run, 0, &brain->tip, probe->selector, branch);
    } else if (probe) {
        end_action(run, 0, &brain->tip, result);
    } else if (PKI_UNLIKELY(brain->flags & BRAIN_PACED || importance < 1)) {
        brain->probes = 0;
        think_throttled(run, brain, importance);
        return;
    } else {
        pki_strand_tick(run, 0, &brain->tip);
    }
    brain->probes = brain->tip == NO_NODE ? 0 : run->nodes[brain->tip].probes;
    if (brain->flags & BRAIN_MAY_SLEEP) brain->wake = pki_sleep_until(run, brain->tip);
}

/* The volatile stores keep a compiler from joining two into one vector, which the callback would wait for. */
PKI_INLINE void bind_thinker(Run *run, uint32_t slot, const Agent *agent) {
    run->context.slot = slot;
    run->context.public.agent.bits = pki_id(slot, agent->generation);
    *(volatile uint64_t *)&run->context.public.agent_user = agent->user;
}

PKI_INLINE pk_result update_probed_action(pk_context *context, const Probe *action, uint8_t *block) {
    context->user = action->user;
    *(const void *volatile *)&context->args = block + action->args;
    context->state = block + action->state;
    return action->update(context);
}

void pki_think(Lane *lane, uint32_t begin, uint32_t end, void *pass) {
    const pk_world *world = lane->world;
    Run run;
    pki_run_init(&run, lane);
    const uint8_t wanted = (uint8_t) * (const BrainPass *)pass;
    /* Nothing that a callback can do moves these. */
    const Probe *probes = run.defs->probes;
    uint64_t *blocks = world->decide->blocks.words.at;
    Brain *brain = world->decide->brains.at + begin;
    const Agent *agent = world->agents.at + begin;
    uint32_t skipped = 0;
    for (uint32_t slot = begin; slot < end; slot++, brain++, agent++) {
        if (PKI_UNLIKELY(brain->pass != wanted || (!brain->probes && brain->wake > world->clock.now))) {
            skipped++;
            continue;
        }
        bind_thinker(&run, slot, agent);
        if (PKI_UNLIKELY(!brain->probes || agent->importance < 1)) {
            finish_tick(&run, brain, NULL, PK_RUNNING);
            continue;
        }
        const Probe *probe = ask_probes(&run.context.public, probes + brain->probes);
        pk_result result = PK_FAILURE;
        if (!PKI_UNLIKELY(probe->predicate))
            result = update_probed_action(&run.context.public, probe, (uint8_t *)(blocks + brain->block));
        if (PKI_UNLIKELY(result != PK_RUNNING)) finish_tick(&run, brain, probe, result);
    }
    lane->work.ticks += end - begin - skipped;
}

static void walk_strand(Run *run, uint32_t above, uint32_t tip, NodeVisitFn visit, void *data) {
    uint16_t path[PK_MAX_TREE_DEPTH];
    uint32_t length = 0;
    if (tip == NO_NODE) return;
    for (uint32_t at = tip; at != above; at = run->nodes[at].parent) path[length++] = (uint16_t)at;
    while (length) visit(run, &run->nodes[path[--length]], data);
    const Node *node = &run->nodes[tip];
    for (uint32_t i = 0; i < pki_node_strand_count(node); i++)
        walk_strand(run, tip, pki_node_tips(run, node)[i], visit, data);
}

void pki_walk_running(Run *run, NodeVisitFn visit, void *data) {
    walk_strand(run, NO_NODE, pki_run_brain(run)->tip, visit, data);
}
