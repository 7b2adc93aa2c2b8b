/* The modules, in the order in which they compile, spawn and load. Trees come last, since they name everything else;
 * they are therefore the first to hear of a removal, while the agent's links and slot are still there. */
#include "world/world_private.h"

#include "data/boards.h"
#include "decide/decide.h"
#include "level/level_state.h"
#include "move/move.h"
#include "nodes/nodes.h"
#include "query/torches.h"
#include "sense/senses.h"
#include "squad/squad_step.h"
#include "tactics/barks.h"
#include "tactics/spots.h"
#include "tactics/tactics.h"
#include "tactics/tokens.h"

const Module *const pki_modules[MODULE_COUNT] = {
    &pki_records_module, &pki_level_module,  &pki_query_module, &pki_torches_module, &pki_data_module,
    &pki_senses_module,  &pki_squads_module, &pki_move_module,  &pki_nodes_module,   &pki_tactics_module,
    &pki_tokens_module,  &pki_spots_module,  &pki_barks_module, &pki_decide_module,
};
