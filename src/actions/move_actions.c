#include "actions/move_actions.h"

const Module pki_move_actions_module = {.name = "move_actions"};
