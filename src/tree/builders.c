/* Trees and utility sets written in C: each call makes the item that a file would hold. */
#include "base/api.h"
#include "base/document.h"
#include "picket/utility.h"

static pk_item argument_item(pk_assets *assets, const char *argument) {
    return argument ? pk_item_text(assets, argument) : pk_item_null(assets);
}

/* A missing child is stored as null, so that compiling reports it; putting no item would just remove the key. */
static pk_item put_node(pk_assets *assets, pk_item map, const char *key, pk_item node) {
    return pk_item_put(assets, map, key, node ? node : pk_item_null(assets));
}

pk_item pk_node_leaf(pk_assets *assets, const char *kind, const char *argument) {
    return pk_item_put(assets, pk_item_map(assets), kind, argument_item(assets, argument));
}

pk_item pk_node_with(pk_assets *assets, pk_item node, const char *key, const char *value) {
    return pk_item_put(assets, node, key, argument_item(assets, value));
}

pk_item pk_node_wrap(pk_assets *assets, const char *kind, const char *argument, pk_item child) {
    if (!argument) return put_node(assets, pk_item_map(assets), kind, child);
    return put_node(assets, pk_node_leaf(assets, kind, argument), "do", child);
}

pk_item pk_node_group(pk_assets *assets, const char *kind, const pk_item *children, uint32_t count) {
    return pk_item_put(assets, pk_item_map(assets), kind, pk_item_list(assets, children, count));
}

pk_item pk_node_when(pk_assets *assets, const char *predicate, pk_item child) {
    return put_node(assets, predicate ? pk_node_leaf(assets, "when", predicate) : pk_item_map(assets), "do", child);
}

pk_item pk_node_if(pk_assets *assets, const char *predicate, pk_item then, pk_item otherwise) {
    pk_item node = pk_node_leaf(assets, "if", predicate);
    if (then) node = pk_item_put(assets, node, "then", then);
    return otherwise ? pk_item_put(assets, node, "else", otherwise) : node;
}

pk_item pk_node_set(pk_assets *assets, const char *key, const char *value) {
    return pk_item_put(assets, pk_item_map(assets), "set", pk_node_leaf(assets, key, value));
}

pk_item pk_node_finally(pk_assets *assets, pk_item clean_up, pk_item child) {
    return put_node(assets, put_node(assets, pk_item_map(assets), "finally", clean_up), "do", child);
}

pk_item pk_node_state_add(pk_assets *assets, pk_item machine, const char *name, pk_item child) {
    if (!machine) machine = pk_item_put(assets, pk_item_map(assets), "states", pk_item_map(assets));
    pk_item_put(assets, pk_item_get(assets, machine, "states"), name,
                put_node(assets, pk_item_map(assets), "do", child));
    return machine;
}

pk_item pk_node_transition_add(pk_assets *assets, pk_item machine, const char *from, const char *to, const char *on,
                               const char *when) {
    pk_item owner = from ? pk_item_find(assets, pk_item_get(assets, machine, "states"), from) : machine;
    if (from && !owner) {
        pk_error error;
        pk_error_set(&error, PK_ERROR_NOT_FOUND, "a transition leaves the state '%.100s', which has not been added",
                     from);
        return pki_assets_fail(assets, &error);
    }
    pk_item transition = pk_node_leaf(assets, "to", to), list = pk_item_get(assets, owner, "transitions");
    if (on) pk_node_with(assets, transition, "on", on);
    if (when) pk_node_with(assets, transition, "when", when);
    pk_item_put(assets, owner, "transitions",
                pk_item_append(assets, list ? list : pk_item_list(assets, NULL, 0), transition));
    return machine;
}

pk_item pk_utility_set(pk_assets *assets, const pk_item *actions, uint32_t count) {
    return pk_node_group(assets, "actions", actions, count);
}

pk_item pk_utility_action(pk_assets *assets, const char *name, double weight, pk_item node) {
    pk_item action = pk_item_put(assets, pk_node_leaf(assets, "name", name), "weight", pk_item_number(assets, weight));
    return put_node(assets, action, "do", node);
}

pk_item pk_utility_consider(pk_assets *assets, pk_item action, const char *input, const float *keys,
                            uint32_t key_count) {
    pk_item consideration = pk_node_leaf(assets, "input", input);
    if (key_count) {
        pk_item points = pk_item_list(assets, NULL, 0);
        for (size_t i = 0; keys && i < key_count; i++) {
            pk_item point[] = {pki_item_float(assets, keys[2 * i]), pki_item_float(assets, keys[2 * i + 1])};
            pk_item_append(assets, points, pk_item_list(assets, point, PK_COUNT(point)));
        }
        pk_item_put(assets, consideration, "curve", pk_item_put(assets, pk_item_map(assets), "keys", points));
    }
    pk_item list = pk_item_get(assets, action, "considerations");
    return pk_item_put(assets, action, "considerations",
                       pk_item_append(assets, list ? list : pk_item_list(assets, NULL, 0), consideration));
}
