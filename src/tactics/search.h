/* The `search` action, and the hunts in which team mates share its places. */
#ifndef PKI_TACTICS_SEARCH_H
#define PKI_TACTICS_SEARCH_H

#include "scene/module.h"

extern const Module pki_search_module;

#endif
