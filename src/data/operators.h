/* How each kind of expression node is evaluated. */
#ifndef PKI_DATA_OPERATORS_H
#define PKI_DATA_OPERATORS_H

#include "data/expression.h"

/* A form of an operator, for operands of these types. `right` is PK_TYPE_NONE for a prefix. */
typedef struct Operator {
    const char *text;
    pk_type left, right, result;
    EvaluateFn evaluate;
    Operation operation;
} Operator;

/* Null if the operator does not take these. */
const Operator *pki_operator_find(const char *text, pk_type left, pk_type right);
/* `is_own`: its first argument is `self` or `self.position`. */
EvaluateFn pki_call_evaluator(const Declaration *input, bool is_own);
/* For a place of its operand if it has one, else of `self`. */
EvaluateFn pki_place_evaluator(const Expr *expr);

bool pki_evaluate_constant(const Expr *expr, Context *context, pk_value *out);
bool pki_evaluate_absent(const Expr *expr, Context *context, pk_value *out);
bool pki_evaluate_target(const Expr *expr, Context *context, pk_value *out);
bool pki_evaluate_point(const Expr *expr, Context *context, pk_value *out);
/* From three numbers. */
bool pki_evaluate_position(const Expr *expr, Context *context, pk_value *out);
/* The first operand that is present. */
bool pki_evaluate_either(const Expr *expr, Context *context, pk_value *out);

#endif
