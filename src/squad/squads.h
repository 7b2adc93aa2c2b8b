#ifndef PKI_SQUAD_SQUADS_H
#define PKI_SQUAD_SQUADS_H

#include "scene/module.h"

extern const Module pki_squads_module;

#endif
