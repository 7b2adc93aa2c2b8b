#ifndef PKI_SENSE_SENSES_H
#define PKI_SENSE_SENSES_H

#include "scene/module.h"

extern const Module pki_senses_module;
void pki_senses_step(pk_world *world);

#endif
