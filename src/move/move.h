#ifndef PKI_MOVE_MOVE_H
#define PKI_MOVE_MOVE_H

#include "scene/module.h"

extern const Module pki_move_module;
void pki_move_plan(pk_world *world);
void pki_move_step(pk_world *world);

#endif
