/* The plain interpreter: every tick walks down from the root, and every node keeps its own state. */
#include "decide/model.h"

#include "base/hash.h"

void trace_add(Trace *trace, TraceKind kind, int subject, pk_result result) {
    if (trace->count == TRACE_SIZE) fail_msg("the trace of one step is too long");
    trace->entries[trace->count++] = (uint32_t)subject * 100 + kind * 10 + result;
}

static uint32_t chance(const Trace *trace, int subject, uint64_t step, uint32_t bound) {
    return (uint32_t)(pki_mix(pki_hash_word(pki_hash_word(trace->seed, (uint64_t)subject), step)) % bound);
}

pk_result trace_leaf(Trace *trace, TraceKind kind, int leaf, uint64_t step) {
    static const pk_result results[] = {PK_RUNNING, PK_RUNNING, PK_RUNNING, PK_RUNNING,
                                        PK_SUCCESS, PK_SUCCESS, PK_FAILURE};
    pk_result result = results[chance(trace, leaf * 2 + (int)kind, step, PK_COUNT(results))];
    trace_add(trace, kind, leaf, result);
    return result;
}

bool trace_test(Trace *trace, int predicate, uint64_t step) {
    trace_add(trace, TRACE_TEST, predicate, 0);
    return chance(trace, -1 - predicate, (step + (uint64_t)predicate) / 4, 2);
}

double trace_score(const Trace *trace, int action, uint64_t step) {
    return chance(trace, -100 - action, step / 3, 5) / 4.0;
}

pk_result trace_answer(const Trace *trace, int command, uint64_t step) {
    uint32_t roll = chance(trace, -1000 - command, step, 6);
    return roll <= PK_FAILURE ? roll : PK_RUNNING;
}

static pk_result model_tick(Model *model, int node);

static bool holds(Model *model, int predicate) {
    return predicate < 0 || trace_test(&model->trace, predicate, (uint64_t)model->step);
}

static int clock_of(const Model *model) {
    return model->step - model->lag;
}

/* Clears the resetting cooldowns below the node, but for those in its child number `taken`. */
static void reset_cooldowns(Model *model, const ModelNode *node, int taken) {
    for (int i = 0; i < node->child_count; i++)
        for (int at = node->children[i]; i != taken && at <= model->nodes[node->children[i]].last; at++)
            if (model->nodes[at].resets) model->nodes[at].until = 0;
}

static bool abort_children(Model *model, const ModelNode *node, bool at_once) {
    bool ended = true;
    for (int i = 0; i < node->child_count; i++) ended &= model_abort(model, node->children[i], at_once);
    return ended;
}

static void release_spot(Model *model, int at) {
    for (int i = 0; i < PK_MAX_SPOTS_IN_USE; i++)
        if (model->askers[i] == at) model->askers[i] = -1;
    model->spots_taken -= model->nodes[at].count == 1;
}

/* Its children have ended. */
static void stop_node(Model *model, int at, pk_result reason) {
    ModelNode *node = &model->nodes[at];
    if (node->kind == MODEL_SCRIPT && node->count)
        trace_add(&model->trace, TRACE_STOP, at + 1000 * (1 + node->child), PK_ABORT);
    if (node->kind == MODEL_LEAF || node->kind == MODEL_SCRIPT || node->kind == MODEL_TOGETHER)
        trace_add(&model->trace, TRACE_STOP, at, reason);
    if (node->kind == MODEL_COOLDOWN && node->count) node->until = model->step + node->number;
    if (node->kind == MODEL_WITH && !--model->token_uses) model->token_held = false;
    if (node->kind == MODEL_USE) release_spot(model, at);
    if (reason == PK_ABORT &&
        (node->kind == MODEL_SELECTOR || node->kind == MODEL_UTILITY || node->kind == MODEL_STATES))
        reset_cooldowns(model, node, -1);
    trace_add(&model->node_trace, TRACE_NODE, at, reason);
    node->running = false;
}

/* The last child is the one that aborts do not reach. */
static pk_result tick_protected(Model *model, ModelNode *node) {
    node->ticked = model->step;
    return model_tick(model, node->children[node->child_count - 1]);
}

static bool abort_protected(Model *model, ModelNode *node, bool at_once) {
    if (node->kind == MODEL_FINALLY && !node->child) {
        if (!model_abort(model, node->children[0], at_once)) return false;
        node->child = 1;
        if (tick_protected(model, node) != PK_RUNNING) return true;
    }
    if (at_once) return abort_children(model, node, true);
    return node->ticked != model->step && tick_protected(model, node) != PK_RUNNING;
}

static bool cancel_command(Model *model, int at) {
    ModelNode *node = &model->nodes[at];
    if (!node->answer && !node->cancelled) trace_add(&model->command_trace, TRACE_COMMAND, at, PK_COMMAND_CANCEL);
    node->cancelled = true;
    return node->answer != PK_RUNNING;
}

bool model_abort(Model *model, int node, bool at_once) {
    ModelNode *aborted = &model->nodes[node];
    if (!aborted->running) return true;
    bool protects = aborted->kind == MODEL_FINALLY || aborted->kind == MODEL_UNINTERRUPTIBLE;
    bool ended = aborted->kind == MODEL_COMMAND ? cancel_command(model, node) || at_once
                 : protects                     ? abort_protected(model, aborted, at_once)
                                                : abort_children(model, aborted, at_once);
    if (ended) stop_node(model, node, PK_ABORT);
    return ended;
}

bool model_is_slow(const Model *model) {
    for (const ModelNode *node = model->nodes; node < model->nodes + model->count; node++)
        if (node->running && (node->kind == MODEL_FINALLY || node->kind == MODEL_UNINTERRUPTIBLE ||
                              (node->kind == MODEL_COMMAND && !node->answer)))
            return true;
    return false;
}

/* Aborts the child that runs, or goes on doing so. False while that winds down. */
static bool drop_child(Model *model, ModelNode *node) {
    node->dropping = !abort_children(model, node, false);
    return !node->dropping;
}

static pk_result tick_in_order(Model *model, ModelNode *node, pk_result moves_on) {
    for (; node->child < node->child_count; node->child++) {
        pk_result result = model_tick(model, node->children[node->child]);
        if (result != moves_on) return result;
    }
    return moves_on;
}

static pk_result tick_chosen(Model *model, ModelNode *node, int chosen) {
    if (chosen != node->child && !drop_child(model, node)) return PK_RUNNING;
    node->child = chosen;
    if (chosen == node->child_count || !model->nodes[node->children[chosen]].running)
        reset_cooldowns(model, node, chosen);
    return chosen == node->child_count ? PK_FAILURE : model_tick(model, node->children[chosen]);
}

static pk_result tick_selector(Model *model, ModelNode *node) {
    if (node->dropping && !drop_child(model, node)) return PK_RUNNING;
    int chosen = 0;
    while (chosen < node->child_count && !holds(model, model->nodes[node->children[chosen]].when)) chosen++;
    return tick_chosen(model, node, chosen);
}

static pk_result tick_utility(Model *model, ModelNode *node, bool starting) {
    starting |= node->dropping;
    if (node->dropping && !drop_child(model, node)) return PK_RUNNING;
    double scores[MODEL_CHILDREN + 1] = {0};
    int best = node->child_count;
    for (int i = 0; i < node->child_count; i++) {
        scores[i] = trace_score(&model->trace, node->children[i], (uint64_t)model->step);
        if (scores[i] > scores[best] && model->step >= model->nodes[node->children[i]].backed_off_until) best = i;
    }
    if (!starting && scores[node->child] > 0 && scores[best] - scores[node->child] <= 0.25) best = node->child;
    pk_result result = tick_chosen(model, node, best);
    if (result == PK_FAILURE && best < node->child_count)
        model->nodes[node->children[best]].backed_off_until = model->step + MODEL_BACK_OFF;
    return result;
}

/* Null if no transition applies. `result` is PK_RUNNING unless the state's tree has just ended. */
static const ModelTransition *fire(Model *model, ModelNode *machine, pk_result result) {
    const ModelNode *state = &model->nodes[machine->children[machine->child]];
    for (const ModelTransition *way = state->transitions; way < state->transitions + MODEL_TRANSITIONS; way++) {
        bool triggered = way->on == ON_TEST    ? result != PK_RUNNING || state->running
                         : way->on >= ON_EVENT ? result == PK_RUNNING && way->on - ON_EVENT == model->event
                                               : (pk_result)way->on == result;
        if (!triggered || !holds(model, way->when)) continue;
        machine->next = way->to;
        model->event_taken |= way->on >= ON_EVENT;
        return way;
    }
    return NULL;
}

/* Whether a transition out of `root`, or of any node below it, is on the event. */
static bool listens(const Model *model, int root, int event) {
    for (int at = root; at <= model->nodes[root].last; at++)
        for (int i = 0; i < MODEL_TRANSITIONS; i++)
            if (model->nodes[at].transitions[i].on == ON_EVENT + event) return true;
    return false;
}

static void enter_next_state(ModelNode *machine) {
    machine->child = machine->next;
    machine->next = -1;
}

static pk_result tick_states(Model *model, ModelNode *node) {
    if (node->next >= 0 && !model->nodes[node->children[node->child]].running) enter_next_state(node);
    const ModelTransition *fired = node->next < 0 ? fire(model, node, PK_RUNNING) : NULL;
    int event = model->event;
    if (fired && fired->on >= ON_EVENT) model->event = -1;
    bool changed = false;
    pk_result result = PK_RUNNING;
    for (bool goes_on = true; goes_on;) {
        changed |= node->next >= 0;
        if (node->next >= 0 && !drop_child(model, node)) break;
        if (node->next >= 0) enter_next_state(node);
        goes_on = model->nodes[node->children[node->child]].running;
        result = tick_chosen(model, node, node->child);
        if (result == PK_RUNNING || !fire(model, node, result)) break;
        result = PK_RUNNING;
        changed = true;
    }
    if (model->event >= 0 && changed && result == PK_RUNNING)
        model->event_kept |= listens(model, node->children[node->next < 0 ? node->child : node->next], event);
    model->event = event;
    return result;
}

static pk_result tick_finally(Model *model, ModelNode *node) {
    if (!node->child) {
        node->count = (int)model_tick(model, node->children[0]);
        if (node->count == PK_RUNNING) return PK_RUNNING;
        node->child = 1;
    }
    return tick_protected(model, node) == PK_RUNNING ? PK_RUNNING : (pk_result)node->count;
}

static pk_result tick_parallel(Model *model, ModelNode *node) {
    for (int i = 0; i < node->child_count; i++) {
        pk_result result = node->finished[i] ? PK_RUNNING : model_tick(model, node->children[i]);
        if (result == PK_RUNNING) continue;
        node->finished[i] = true;
        if (result == PK_FAILURE || node->number || ++node->count == node->child_count) return result;
    }
    return PK_RUNNING;
}

static pk_result tick_together(Model *model, const ModelNode *node) {
    for (int i = 1; i < node->child_count; i++) model_tick(model, node->children[i]);
    return model_tick(model, node->children[0]);
}

static pk_result tick_loop(Model *model, ModelNode *node) {
    pk_result goes_on = node->kind == MODEL_RETRY ? PK_FAILURE : PK_SUCCESS;
    for (;;) {
        bool fresh = !model->nodes[node->children[0]].running;
        if (fresh && (node->kind == MODEL_WHILE ? !holds(model, node->number) : !node->number)) return goes_on;
        pk_result result = model_tick(model, node->children[0]);
        if (result != goes_on || (node->kind != MODEL_WHILE && ++node->count == node->number)) return result;
        if (fresh) return PK_RUNNING;
    }
}

/* `child` is its stage, and `count` is 1 while a leaf of it runs. */
static pk_result tick_script(Model *model, int at) {
    ModelNode *node = &model->nodes[at];
    for (;; node->child++) {
        if (node->child == 1) {
            if (clock_of(model) < node->until) return PK_RUNNING;
            continue;
        }
        int leaf = at + 1000 * (1 + node->child);
        pk_result result =
            trace_leaf(&model->trace, node->count ? TRACE_UPDATE : TRACE_START, leaf, (uint64_t)model->step);
        node->count = result == PK_RUNNING;
        if (result != PK_RUNNING) trace_add(&model->trace, TRACE_STOP, leaf, result);
        if (result == PK_RUNNING || node->child) return result;
        node->until = clock_of(model) + (result == PK_SUCCESS ? 0 : 2);
    }
}

static pk_result mapped(pk_result result, pk_result success, pk_result failure) {
    return result == PK_SUCCESS ? success : result == PK_FAILURE ? failure : result;
}

static pk_result update_node(Model *model, int at, bool starting) {
    ModelNode *node = &model->nodes[at];
    int child = node->children[0];
    switch (node->kind) {
    case MODEL_SEQUENCE:
    case MODEL_SUBTREE: return tick_in_order(model, node, PK_SUCCESS);
    case MODEL_FALLBACK: return tick_in_order(model, node, PK_FAILURE);
    case MODEL_SELECTOR: return tick_selector(model, node);
    case MODEL_RANDOM:
    case MODEL_IF: return node->child < node->child_count ? model_tick(model, node->children[node->child]) : PK_SUCCESS;
    case MODEL_PARALLEL: return tick_parallel(model, node);
    case MODEL_UTILITY: return tick_utility(model, node, starting);
    case MODEL_STATES: return tick_states(model, node);
    case MODEL_FINALLY: return tick_finally(model, node);
    case MODEL_UNINTERRUPTIBLE: return tick_protected(model, node);
    case MODEL_WITH: return model->token_held ? model_tick(model, child) : PK_RUNNING;
    case MODEL_USE: return node->count > 0 ? model_tick(model, child) : node->count ? PK_FAILURE : PK_RUNNING;
    case MODEL_COMMAND: return node->answer;
    case MODEL_TOGETHER: return tick_together(model, node);
    case MODEL_WHILE:
    case MODEL_REPEAT:
    case MODEL_RETRY: return tick_loop(model, node);
    case MODEL_TIMEOUT: return clock_of(model) >= node->until ? PK_FAILURE : model_tick(model, child);
    case MODEL_COOLDOWN: return node->count ? model_tick(model, child) : PK_FAILURE;
    case MODEL_INVERT: return mapped(model_tick(model, child), PK_FAILURE, PK_SUCCESS);
    case MODEL_SUCCEED: return mapped(model_tick(model, child), PK_SUCCESS, PK_SUCCESS);
    case MODEL_FAIL: return mapped(model_tick(model, child), PK_FAILURE, PK_FAILURE);
    case MODEL_LEAF: return trace_leaf(&model->trace, starting ? TRACE_START : TRACE_UPDATE, at, (uint64_t)model->step);
    case MODEL_SCRIPT: return tick_script(model, at);
    case MODEL_WAIT: return clock_of(model) >= node->until ? PK_SUCCESS : PK_RUNNING;
    case MODEL_WAIT_UNTIL: return holds(model, node->number) ? PK_SUCCESS : PK_RUNNING;
    case MODEL_WAIT_WHILE: return holds(model, node->number) ? PK_RUNNING : PK_SUCCESS;
    default: return holds(model, node->number) ? PK_SUCCESS : PK_FAILURE;
    }
}

/* A `use` node's `count` is 0 while it asks, 1 when it has a spot and -1 when it is refused. */
static void request_spot(Model *model, int at) {
    int claim = 0;
    while (claim < PK_MAX_SPOTS_IN_USE && model->askers[claim] >= 0) claim++;
    if (claim < PK_MAX_SPOTS_IN_USE)
        model->askers[claim] = at;
    else
        model->nodes[at].count = -1;
}

static void start_node(Model *model, int at) {
    ModelNode *node = &model->nodes[at];
    trace_add(&model->node_trace, TRACE_NODE, at, PK_RUNNING);
    node->running = true;
    node->child = node->count = 0;
    node->next = node->ticked = -1;
    node->held = node->answer = PK_RUNNING;
    node->dropping = node->cancelled = false;
    if (node->kind == MODEL_WITH) model->token_uses++;
    if (node->kind == MODEL_USE) request_spot(model, at);
    if (node->kind == MODEL_COMMAND) trace_add(&model->command_trace, TRACE_COMMAND, at, PK_COMMAND_START);
    memset(node->finished, 0, sizeof node->finished);
    if (node->kind == MODEL_RANDOM) node->child = (int)pki_random_below(&model->random, (uint32_t)node->child_count);
    if (node->kind == MODEL_IF) node->child = !holds(model, node->number);
    if (node->kind == MODEL_COOLDOWN) node->count = model->step >= node->until;
    if (node->kind == MODEL_WAIT || node->kind == MODEL_TIMEOUT) node->until = clock_of(model) + node->number;
}

static pk_result model_tick(Model *model, int node) {
    ModelNode *ticked = &model->nodes[node];
    bool starting = !ticked->running;
    if (starting) start_node(model, node);
    if (!ticked->held) ticked->held = update_node(model, node, starting);
    if (!ticked->held || !abort_children(model, ticked, false)) return PK_RUNNING;
    stop_node(model, node, ticked->held);
    return ticked->held;
}

void model_think(Model *model) {
    model->event = model->inbox_count ? model->inbox[0] : -1;
    model->event_taken = model->event_kept = false;
    if (!model->host_waits)
        model_tick(model, 0);
    else if (model_abort(model, 0, false))
        model->host_waits = false;
    if (model->event >= 0 && (model->event_taken || !model->event_kept))
        memmove(model->inbox, model->inbox + 1, (size_t)--model->inbox_count * sizeof *model->inbox);
    model->event = -1;
}

void model_answer_requests(Model *model) {
    model->token_held |= model->token_uses && !model->paused;
    for (int i = 0; i < PK_MAX_SPOTS_IN_USE; i++) {
        ModelNode *node = model->askers[i] < 0 ? NULL : &model->nodes[model->askers[i]];
        if (!node || node->count) continue;
        node->count = model->spots_taken < MODEL_SPOTS ? 1 : -1;
        model->spots_taken += node->count == 1;
    }
}

void model_send_event(Model *model, int event) {
    bool repeats = model->inbox_count && model->inbox[model->inbox_count - 1] == event;
    if (listens(model, 0, event) && !repeats && model->inbox_count < PK_MAX_WAITING_EVENTS)
        model->inbox[model->inbox_count++] = event;
}
