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

static bool holds(Model *model, int predicate) {
    return predicate < 0 || trace_test(&model->trace, predicate, (uint64_t)model->step);
}

static int clock_of(const Model *model) {
    return model->step - model->lag;
}

static void abort_children(Model *model, const ModelNode *node) {
    for (int i = 0; i < node->child_count; i++) model_abort(model, node->children[i]);
}

static void stop_node(Model *model, int at, pk_result reason) {
    ModelNode *node = &model->nodes[at];
    abort_children(model, node);
    if (node->kind == MODEL_SCRIPT && node->count)
        trace_add(&model->trace, TRACE_STOP, at + 1000 * (1 + node->child), PK_ABORT);
    if (node->kind == MODEL_LEAF || node->kind == MODEL_SCRIPT || node->kind == MODEL_TOGETHER)
        trace_add(&model->trace, TRACE_STOP, at, reason);
    if (node->kind == MODEL_COOLDOWN && node->count) node->until = model->step + node->number;
    trace_add(&model->node_trace, TRACE_NODE, at, reason);
    node->running = false;
}

void model_abort(Model *model, int node) {
    if (model->nodes[node].running) stop_node(model, node, PK_ABORT);
}

static pk_result tick_in_order(Model *model, ModelNode *node, pk_result moves_on) {
    for (; node->child < node->child_count; node->child++) {
        pk_result result = model_tick(model, node->children[node->child]);
        if (result != moves_on) return result;
    }
    return moves_on;
}

static pk_result tick_chosen(Model *model, ModelNode *node, int chosen) {
    if (chosen != node->child) abort_children(model, node);
    node->child = chosen;
    return chosen == node->child_count ? PK_FAILURE : model_tick(model, node->children[chosen]);
}

static pk_result tick_selector(Model *model, ModelNode *node) {
    int chosen = 0;
    while (chosen < node->child_count && !holds(model, model->nodes[node->children[chosen]].when)) chosen++;
    return tick_chosen(model, node, chosen);
}

static pk_result tick_utility(Model *model, ModelNode *node, bool starting) {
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

static void start_node(Model *model, int at) {
    ModelNode *node = &model->nodes[at];
    trace_add(&model->node_trace, TRACE_NODE, at, PK_RUNNING);
    node->running = true;
    node->child = node->count = 0;
    memset(node->finished, 0, sizeof node->finished);
    if (node->kind == MODEL_RANDOM) node->child = (int)pki_random_below(&model->random, (uint32_t)node->child_count);
    if (node->kind == MODEL_IF) node->child = !holds(model, node->number);
    if (node->kind == MODEL_COOLDOWN) node->count = model->step >= node->until;
    if (node->kind == MODEL_WAIT || node->kind == MODEL_TIMEOUT) node->until = clock_of(model) + node->number;
}

pk_result model_tick(Model *model, int node) {
    bool starting = !model->nodes[node].running;
    if (starting) start_node(model, node);
    pk_result result = update_node(model, node, starting);
    if (result != PK_RUNNING) stop_node(model, node, result);
    return result;
}
