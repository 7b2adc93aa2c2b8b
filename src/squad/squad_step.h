#ifndef PKI_ACTIONS_TACTICS_H
#define PKI_ACTIONS_TACTICS_H

#include "scene/module.h"

extern const Module pki_tactics_module;
void pki_tactics_step(pk_world *world);
void pki_tactics_after_decide(pk_world *world);

#endif
