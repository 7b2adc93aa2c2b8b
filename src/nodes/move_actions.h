#ifndef PKI_ACTIONS_MOVE_ACTIONS_H
#define PKI_ACTIONS_MOVE_ACTIONS_H

#include "scene/module.h"

extern const Module pki_move_actions_module;

#endif
