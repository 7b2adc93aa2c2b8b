/* Tests and arithmetic as flat code: a list of typed instructions that reads boards directly, keeps numbers in
 * registers, and turns `and`, `or` and `not` into jumps. What it has no instruction for, it evaluates as a tree. It
 * gives the same results as the tree of Expr nodes, and calls the host in the same order. */
#ifndef PKI_DATA_FLAT_CODE_H
#define PKI_DATA_FLAT_CODE_H

#include "data/expression.h"

/* Sets `test_code` or `number_code`, if the expression is of a kind that gains from it. */
void pki_flat_compile(Arena *arena, Expr *root);
/* One piece of code for a list of tests, of which a null one always holds. pki_flat_run gives the index of the first
 * that holds, or `count`. Null if they are too large together, or if out of memory. */
const FlatCode *pki_flat_compile_choice(Arena *arena, const Expr *const *tests, uint32_t count);

#endif
