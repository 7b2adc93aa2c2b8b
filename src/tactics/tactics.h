/* Place queries, cover, routes out of sight and searches, for the world. */
#ifndef PKI_TACTICS_TACTICS_H
#define PKI_TACTICS_TACTICS_H

#include "scene/module.h"

extern const Module pki_tactics_module;
/* The phase: does the work that brains and the host have asked for, within the budget. It may call the host. */
void pki_tactics_step(pk_world *world);

#endif
