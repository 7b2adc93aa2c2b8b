/* Evaluating an expression for many agents at once, which saves calls and lets arithmetic run four at a time. */
#ifndef PKI_DATA_COLUMNS_H
#define PKI_DATA_COLUMNS_H

#include "data/expression.h"

enum {
    COHORT_MOST = 64
};

/* Agents' indices. The count is a multiple of four; pad it by repeating an agent. */
typedef struct Cohort {
    uint32_t count;
    uint32_t agents[COHORT_MOST];
} Cohort;

/* A position for each agent of a cohort, or in `x` a number rounded to a float. What is absent has NaN in `x`, so a
 * number that is itself NaN is given as infinity. */
typedef struct Column {
    float x[COHORT_MOST], y[COHORT_MOST], z[COHORT_MOST];
} Column;

PKI_INLINE void pki_column_put(Column *column, uint32_t i, Vec3 position) {
    column->x[i] = position.x;
    column->y[i] = position.y;
    column->z[i] = position.z;
}

/* Whether evaluating it has no effect, so that it does not matter when or how often that is done. */
bool pki_expr_only_reads(const Expr *expr);
/* For such an expression, which gives a number, a bool or a position. It leaves the context bound to any agent. */
void pki_column_read(const Expr *expr, Context *context, const Cohort *cohort, Column *out);

#endif
