#ifndef PKI_ACTIONS_SENSE_ACTIONS_H
#define PKI_ACTIONS_SENSE_ACTIONS_H

#include "scene/module.h"

extern const Module pki_sense_actions_module;

#endif
