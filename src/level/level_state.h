#ifndef PKI_LEVEL_LEVEL_STATE_H
#define PKI_LEVEL_LEVEL_STATE_H

#include "scene/module.h"

extern const Module pki_level_module;

#endif
