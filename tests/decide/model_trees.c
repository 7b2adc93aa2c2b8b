/* Making random trees, and writing them as assets. */
#include "decide/model.h"

static int generate_node(Model *model, uint64_t *seed, int depth) {
    int at = model->count++;
    ModelNode *node = &model->nodes[at];
    bool leaf = depth > 4 || model->count > MODEL_NODES - 50 || test_random_below(seed, 8) < (uint32_t)depth;
    uint32_t kind = test_random_below(seed, leaf ? 17 : MODEL_LEAF + 7);
    if (leaf)
        kind = kind < MODEL_KIND_COUNT - MODEL_LEAF ? MODEL_LEAF + kind : MODEL_LEAF;
    else if (kind >= MODEL_LEAF)
        kind = kind % 2 ? MODEL_SEQUENCE : MODEL_SELECTOR;
    *node = (ModelNode){kind, (int)test_random_below(seed, kind == MODEL_PARALLEL ? 2 : 6), -1};
    node->child_count = kind < MODEL_IF         ? 1 + (int)test_random_below(seed, MODEL_CHILDREN)
                        : kind == MODEL_IF      ? (int)test_random_below(seed, 3)
                        : kind == MODEL_FINALLY ? 2
                        : kind < MODEL_LEAF     ? 1
                                                : 0;
    for (int i = 0; i < node->child_count; i++) {
        node->children[i] = generate_node(model, seed, depth + 1);
        if (kind == MODEL_SELECTOR) model->nodes[node->children[i]].when = (int)test_random_below(seed, 6) - 1;
        for (int k = 0; kind == MODEL_STATES && k < MODEL_TRANSITIONS; k++) {
            ModelTransition *way = &model->nodes[node->children[i]].transitions[k];
            way->on = (int)test_random_below(seed, ON_EVENT + MODEL_EVENTS);
            way->when = way->on == ON_TEST || !test_random_below(seed, 3) ? (int)test_random_below(seed, 6) : -1;
            way->to = (int)test_random_below(seed, (uint32_t)node->child_count);
        }
    }
    node->resets = kind == MODEL_COOLDOWN && test_random_below(seed, 2);
    node->last = model->count - 1;
    return at;
}

void model_generate(Model *model, uint64_t *seed) {
    model->count = model->step = model->lag = model->inbox_count = 0;
    model->trace.count = model->node_trace.count = model->command_trace.count = 0;
    model->paused = model->host_waits = false;
    model->event = -1;
    for (int i = 0; i < PK_MAX_SPOTS_IN_USE; i++) model->askers[i] = -1;
    model->trace.seed = *seed;
    generate_node(model, seed, 0);
}

static const char *predicate_text(int predicate, char text[32]) {
    snprintf(text, 32, predicate < MODEL_PREDICATES ? "p%d" : "flag(%d)", predicate);
    return predicate < 0 ? NULL : text;
}

static pk_item build_utility(const ModelNode *node, pk_assets *assets, pk_item *children) {
    char text[32];
    for (int i = 0; i < node->child_count; i++) {
        snprintf(text, sizeof text, "score(%d)", node->children[i]);
        children[i] = pk_utility_consider(assets, pk_utility_action(assets, text, 1, children[i]), text, NULL, 0);
    }
    pk_item set = pk_utility_set(assets, children, (uint32_t)node->child_count);
    pk_item_put(assets, set, "back_off", pk_item_number(assets, MODEL_BACK_OFF * 0.125));
    return pk_node_wrap(assets, "utility", NULL, pk_node_with(assets, set, "margin", "0.25"));
}

static pk_item build_states(const Model *model, const ModelNode *node, pk_assets *assets, const pk_item *children) {
    static const char *const names[] = {"a", "b", "c", "d"}, *const triggers[] = {NULL, "success", "failure", "e0",
                                                                                  "e1"};
    pk_item machine = 0;
    char test[32];
    for (int i = 0; i < node->child_count; i++) {
        machine = pk_node_state_add(assets, machine, names[i], children[i]);
        const ModelTransition *ways = model->nodes[node->children[i]].transitions;
        for (const ModelTransition *way = ways; way < ways + MODEL_TRANSITIONS; way++)
            pk_node_transition_add(assets, machine, names[i], names[way->to], triggers[way->on],
                                   predicate_text(way->when, test));
    }
    return machine;
}

static pk_item build_node(const Model *model, pk_assets *assets, int at) {
    static const char *const words[] = {
        "sequence", "fallback", "selector",        "random",     "parallel", "utility", "states", "together",
        "if",       "finally",  "uninterruptible", "with",       "use",      "while",   "repeat", "retry",
        "timeout",  "cooldown", "invert",          "succeed",    "fail",     "tree",    "leaf",   "script",
        "command",  "wait",     "wait_until",      "wait_while", "check"};
    const ModelNode *node = &model->nodes[at];
    const char *word = words[node->kind];
    pk_item children[MODEL_CHILDREN] = {0};
    char test[32], number[32], seconds[32], own[32];
    for (int i = 0; i < node->child_count; i++) {
        children[i] = build_node(model, assets, node->children[i]);
        if (node->kind == MODEL_SELECTOR)
            children[i] = pk_node_when(assets, predicate_text(model->nodes[node->children[i]].when, test), children[i]);
    }
    predicate_text(node->number, test);
    snprintf(number, sizeof number, "%d", node->number);
    snprintf(seconds, sizeof seconds, "%d / 8", node->number);
    /* Some arguments are constants and some are not, since they start in different ways. */
    snprintf(own, sizeof own, node->number ? "%d" : "%d + 0 * time", at);
    if (node->kind == MODEL_TOGETHER)
        return pk_node_wrap(assets, word, own, pk_item_list(assets, children, (uint32_t)node->child_count));
    pk_item group = node->kind < MODEL_IF ? pk_node_group(assets, word, children, (uint32_t)node->child_count) : 0;
    switch (node->kind) {
    case MODEL_PARALLEL: return pk_node_with(assets, group, "until", node->number ? "any" : "all");
    case MODEL_UTILITY: return build_utility(node, assets, children);
    case MODEL_IF: return pk_node_if(assets, test, children[0], children[1]);
    case MODEL_WHILE: return pk_node_wrap(assets, word, test, children[0]);
    case MODEL_REPEAT:
    case MODEL_RETRY: return pk_node_wrap(assets, word, number, children[0]);
    case MODEL_TIMEOUT: return pk_node_wrap(assets, word, seconds, children[0]);
    case MODEL_COOLDOWN:
        return pk_node_with(assets, pk_node_wrap(assets, word, seconds, children[0]), "reset_on_leave",
                            node->resets ? "true" : "false");
    case MODEL_STATES: return build_states(model, node, assets, children);
    case MODEL_FINALLY: return pk_node_finally(assets, children[1], children[0]);
    case MODEL_WITH: return pk_node_wrap(assets, word, "turn", children[0]);
    case MODEL_USE: return pk_node_wrap(assets, word, "seat", children[0]);
    case MODEL_UNINTERRUPTIBLE:
    case MODEL_INVERT:
    case MODEL_SUCCEED:
    case MODEL_FAIL: return pk_node_wrap(assets, word, NULL, children[0]);
    case MODEL_SUBTREE: assert_ok(pk_assets_define(assets, "trees", own, children[0])); /* fall through */
    case MODEL_LEAF:
    case MODEL_COMMAND:
    case MODEL_SCRIPT: return pk_node_leaf(assets, word, own);
    case MODEL_WAIT: return pk_node_leaf(assets, word, seconds);
    default: return group ? group : pk_node_leaf(assets, word, test);
    }
}

void model_build(const Model *model, pk_assets *assets) {
    assert_ok(pk_assets_define(assets, "trees", "main", build_node(model, assets, 0)));
}
