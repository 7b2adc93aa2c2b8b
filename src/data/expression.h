/* Expressions: compiled and type-checked on load, and evaluated in internal space.
 *
 * `x.name` is a property of an agent, or an input declared for an agent or a link. Where a position or an agent is
 * needed, a link or an agent stands for its own `position` or `agent` member. */
#ifndef PKI_DATA_EXPRESSION_H
#define PKI_DATA_EXPRESSION_H

#include "data/registry.h"

/* A board key or a property. */
typedef struct Place {
    const struct Board *board;
    const pk_field *field;
} Place;

/* The operators that flat code has instructions or jumps for. They take numbers or bools. */
typedef enum Operation {
    OPERATION_OTHER,
    OPERATION_AND,
    OPERATION_OR,
    OPERATION_NOT,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_LESS,
    OPERATION_AT_MOST,
    OPERATION_GREATER,
    OPERATION_AT_LEAST,
    OPERATION_EQUAL,
    OPERATION_UNEQUAL
} Operation;

typedef struct FlatCode FlatCode;

struct Expr {
    EvaluateFn evaluate;
    pk_type type;
    bool constant;     /* it is always `value` */
    bool serial;       /* it calls host code that is not thread-safe */
    bool scans_allies; /* it has an input that looks in the grid of agents */
    uint8_t depth;
    uint8_t operation;
    uint32_t weight;          /* nodes, with subtree parameters counted at each use */
    const Declaration *input; /* if it is a call of one */
    const Expr *const *operands;
    uint32_t operand_count;
    Place place;
    uint32_t key_offset, key_stride; /* in bytes among all agents' boards; zero unless the place is the agent's own */
    pk_value value;
    const char *text; /* as written; set on the root of what was compiled */
    /* A root may also have flat code, which is faster than `evaluate`: see flat_code.h. */
    const FlatCode *test_code, *number_code;
};

/* A name that stands for an expression, such as a subtree's parameter. */
typedef struct Binding {
    const char *name;
    const Expr *expr;
} Binding;

typedef struct Scope {
    const Binding *bindings;
    uint32_t binding_count;
    pk_type target; /* PK_TYPE_AGENT or PK_TYPE_LINK where Context.target is set; else PK_TYPE_NONE */
    bool point;     /* Context.point is set */
} Scope;

/* Compiles a scalar, a list of two or three (a position) or a list of positions (a route). `wanted` is the type that
 * it must give, any storage type standing for a number, or PK_TYPE_NONE for any. A bool is accepted as a number. Where
 * a name is wanted, a text that is not a name-typed expression is that name itself. `scope` may be null. Returns null
 * after reporting a problem, or if out of memory. */
const Expr *pki_expr_compile(Compiler *compiler, pk_item item, pk_type wanted, const Scope *scope);
/* The same for a text of ours or the host's, such as a field's `initial`. Problems are reported at `at`. */
const Expr *pki_expr_compile_text(Compiler *compiler, const char *text, pk_item at, pk_type wanted, const Scope *scope);
/* The argument for `field`: `item` if there is one, else its `initial`. It checks the field's `section`, and reports a
 * missing argument at `node`. One that is optional and left out gives an expression that is always absent. */
const Expr *pki_expr_compile_argument(Compiler *compiler, pk_item item, pk_item node, const pk_field *field,
                                      const Scope *scope);
/* A new record in the arena that holds each field's `initial`, in the host's axes; null on failure. */
const void *pki_compile_defaults(Compiler *compiler, const pk_table *table, pk_item at);

/* `out->type` is the expression's, or PK_TYPE_NONE with a false result. */
PKI_INLINE bool pki_expr_value(const Expr *expr, Context *context, pk_value *out) {
    *out = (pk_value){.type = expr->type};
    if (expr->evaluate(expr, context, out)) return true;
    out->type = PK_TYPE_NONE;
    return false;
}

/* Whether it is a key on one of the agent's own boards, which is stored as `type`. */
PKI_INLINE bool pki_expr_is_own_key(const Expr *expr, pk_type type) {
    return expr->key_stride && expr->place.field->type == type;
}

/* False if it is a constant, or always absent. */
bool pki_expr_varies(const Expr *expr);

/* These run flat code, for a context that has an agent. */
uint32_t pki_flat_run(const FlatCode *code, Context *context);
/* An EvaluateFn for an expression that has `number_code`. */
bool pki_flat_evaluate(const Expr *expr, Context *context, pk_value *out);

/* The quickest way to evaluate it for an agent. */
PKI_INLINE EvaluateFn pki_expr_quickest(const Expr *expr) {
    return expr->number_code ? pki_flat_evaluate : expr->evaluate;
}

/* As pki_expr_number, without flat code. */
PKI_INLINE bool pki_expr_tree_number(const Expr *expr, Context *context, double *out) {
    pk_value value;
    if (!expr->evaluate(expr, context, &value)) return false;
    *out = value.number;
    return true;
}

/* Of a number or a bool. False if it is absent. */
PKI_INLINE bool pki_expr_number(const Expr *expr, Context *context, double *out) {
    if (!expr->number_code || context->index == PKI_NONE) return pki_expr_tree_number(expr, context, out);
    pk_value value;
    if (!pki_flat_evaluate(expr, context, &value)) return false;
    *out = value.number;
    return true;
}

PKI_INLINE bool pki_expr_operand(const Expr *expr, uint32_t index, Context *context, pk_value *out) {
    const Expr *operand = expr->operands[index];
    if (!operand->constant) return operand->evaluate(operand, context, out);
    *out = operand->value;
    return true;
}

bool pki_evaluate_self(const Expr *expr, Context *context, pk_value *out);
bool pki_evaluate_own_position(const Expr *expr, Context *context, pk_value *out);

/* The index of the agent that is the first operand; PKI_NONE if that is absent or gone. */
PKI_INLINE uint32_t pki_expr_owner(const Expr *expr, Context *context) {
    pk_value owner;
    if (expr->operands[0]->evaluate == pki_evaluate_self) return context->index;
    if (!pki_expr_operand(expr, 0, context, &owner)) return PKI_NONE;
    return pki_agent_index(context->public.world, (pk_agent_id){owner.id});
}

/* Absent is false. Evaluation may overwrite the context's `user`. */
PKI_INLINE bool pki_expr_holds(const Expr *expr, Context *context) {
    if (expr->test_code && context->index != PKI_NONE) return pki_flat_run(expr->test_code, context);
    double number;
    return pki_expr_tree_number(expr, context, &number) && number != 0;
}

/* pki_field_get and pki_field_set for records that the host sees (boards, arguments, frames): these convert axes. */
bool pki_value_load(const pk_world *world, const pk_field *field, const void *record, pk_value *out);

PKI_INLINE void pki_value_store(const pk_world *world, const pk_field *field, void *record, const pk_value *value) {
    if (field->type != PK_TYPE_POSITION || value->type == PK_TYPE_NONE) {
        pki_field_set(field, record, value);
        return;
    }
    pk_vec3 hosts = pki_to_host(world, value->position);
    memcpy((char *)record + field->offset, &hosts, sizeof hosts);
}

/* The positions of a route, in internal space; null if the assets have no such route. */
const Vec3 *pki_route_points(const Definitions *defs, pk_name route, uint32_t *count);

#endif
