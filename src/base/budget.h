/* Budgets for work that is done in parts. */
#ifndef PKI_BASE_BUDGET_H
#define PKI_BASE_BUDGET_H

#include "base/platform.h"

/* More than any work needs, and small enough to add to. */
#define BUDGET_UNLIMITED (SIZE_MAX / 2)

/* Takes work off a budget, down to zero. True if some is left. */
PKI_INLINE bool pki_spend(size_t *budget, size_t work) {
    *budget -= work < *budget ? work : *budget;
    return *budget != 0;
}

#endif
