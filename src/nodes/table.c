/* The table of built-in nodes. */
#include "nodes/nodes.h"

#include "move/move.h"

/* One row for each file of this folder, naming its NodeSet. */
/* clang-format off */
#define EACH_NODE_SET(ROW) \
    ROW(pki_sense_input_nodes) \
    ROW(pki_sense_action_nodes) \
    ROW(pki_coordination_nodes) \
    ROW(pki_move_nodes) \
    ROW(pki_squad_nodes) \
    ROW(pki_squad_input_nodes) \
    ROW(pki_place_nodes) \
    ROW(pki_search_nodes) \
    ROW(pki_surroundings_nodes) \
    ROW(pki_squad_mate_nodes)
/* clang-format on */

#define DECLARE_NODE_SET(set) extern const NodeSet set;
#define LIST_NODE_SET(set) &(set),
EACH_NODE_SET(DECLARE_NODE_SET)

static bool declare_built_in_nodes(pk_world *world) {
    static const NodeSet *const sets[] = {EACH_NODE_SET(LIST_NODE_SET)};
    pki_move_set_brain_test(world, pki_brain_present);
    for (uint32_t i = 0; i < PK_COUNT(sets); i++) {
        const NodeSet *set = sets[i];
        if (!pki_declare_actions(world, set->actions, set->action_count) ||
            !pki_declare_nodes(world, set->decorators, set->decorator_count) ||
            !pki_declare_inputs(world, set->inputs, set->input_count, set->input_flags) ||
            !pki_declare_targets(world, set->targets, set->targets_count))
            return false;
    }
    return true;
}

const Module pki_nodes_module = {.name = "nodes", .create = declare_built_in_nodes};
