#ifndef PKI_DECIDE_DECIDE_H
#define PKI_DECIDE_DECIDE_H

#include "scene/module.h"

extern const Module pki_decide_module;
void pki_decide_step(pk_world *world);

#endif
