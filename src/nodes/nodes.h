/* The built-in actions, inputs and `for_each` lists: what a file can name without any code of the game's.
 *
 * To add some, write a file in this folder that defines a NodeSet, and give it a row in table.c. The file only converts
 * arguments and results; the logic belongs to its subject's folder. A game's own node of the same name hides ours. */
#ifndef PKI_NODES_NODES_H
#define PKI_NODES_NODES_H

#include "data/expression.h"
#include "decide/decide.h"

/* What one file declares. Fill it with the macros below; any of the lists may be left out. */
typedef struct NodeSet {
    const pk_action_def *actions;
    const pk_node_def *decorators;
    const BuiltInInput *inputs;
    const BuiltInTargets *targets;
    uint32_t action_count, decorator_count, input_count, targets_count;
    uint32_t input_flags; /* DECLARED_ flags that all its inputs have */
} NodeSet;

#define NODE_ACTIONS(array) .actions = (array), .action_count = PK_COUNT(array)
#define NODE_DECORATORS(array) .decorators = (array), .decorator_count = PK_COUNT(array)
#define NODE_INPUTS(array) .inputs = (array), .input_count = PK_COUNT(array)
#define NODE_TARGETS(array) .targets = (array), .targets_count = PK_COUNT(array)

extern const Module pki_nodes_module;

#endif
