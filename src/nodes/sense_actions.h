#ifndef PKI_ACTIONS_SENSE_ACTIONS_H
#define PKI_ACTIONS_SENSE_ACTIONS_H

#include "scene/module.h"

extern const Module pki_sense_actions_module;

/* False if out of memory. */
bool pki_declare_sense_inputs(pk_world *world);

#endif
