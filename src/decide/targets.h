/* The lists that `for_each` can name. */
#ifndef PKI_DECIDE_TARGETS_H
#define PKI_DECIDE_TARGETS_H

#include "decide/run.h"

/* Declares `allies`. */
bool pki_targets_create(pk_world *world);
/* Builds the grid in which `allies` looks, before the trees run. */
void pki_targets_prepare(pk_world *world);

#endif
