#include "data/operators.h"

#include "data/data_private.h"

/* Each defines the evaluator of an operator whose operands `a` and `b` must both be present. */
#define BINARY_OPERATOR(name, member, expression, present)                                                             \
    static bool operate_##name(const Expr *expr, Context *context, pk_value *out) {                                    \
        pk_value a, b;                                                                                                 \
        if (!pki_expr_operand(expr, 0, context, &a) || !pki_expr_operand(expr, 1, context, &b)) return false;          \
        out->member = (expression);                                                                                    \
        return (present);                                                                                              \
    }
#define NUMBER_OPERATOR(name, expression) BINARY_OPERATOR(name, number, expression, true)
#define POSITION_OPERATOR(name, expression) BINARY_OPERATOR(name, position, expression, v3_in_bounds(out->position))

NUMBER_OPERATOR(add, a.number + b.number)
NUMBER_OPERATOR(subtract, a.number - b.number)
NUMBER_OPERATOR(multiply, (a.number) * (b.number))
NUMBER_OPERATOR(divide, a.number / b.number)
NUMBER_OPERATOR(remainder, a.number - floor(a.number / b.number) * b.number)
NUMBER_OPERATOR(less, a.number < b.number)
NUMBER_OPERATOR(at_most, a.number <= b.number)
NUMBER_OPERATOR(greater, a.number > b.number)
NUMBER_OPERATOR(at_least, a.number >= b.number)
NUMBER_OPERATOR(equal, a.number == b.number)
NUMBER_OPERATOR(unequal, a.number != b.number)
NUMBER_OPERATOR(same_id, a.id == b.id)
NUMBER_OPERATOR(other_id, a.id != b.id)
NUMBER_OPERATOR(same_position, v3_equal(a.position, b.position))
NUMBER_OPERATOR(other_position, !v3_equal(a.position, b.position))
POSITION_OPERATOR(add_positions, v3_add(a.position, b.position))
POSITION_OPERATOR(subtract_positions, v3_sub(a.position, b.position))
POSITION_OPERATOR(scale, v3_scale(a.position, (float)b.number))
POSITION_OPERATOR(scale_right, v3_scale(b.position, (float)a.number))
POSITION_OPERATOR(shrink, v3_scale(a.position, (float)(1 / b.number)))

/* `decisive` is the value of one side that gives the result alone, even if the other side is absent. */
PKI_INLINE bool operate_logic(const Expr *expr, Context *context, pk_value *out, bool decisive) {
    bool left_present = pki_expr_operand(expr, 0, context, out);
    if (left_present && (out->number != 0) == decisive) return true;
    return pki_expr_operand(expr, 1, context, out) && (left_present || (out->number != 0) == decisive);
}

static bool operate_and(const Expr *expr, Context *context, pk_value *out) {
    return operate_logic(expr, context, out, false);
}

static bool operate_or(const Expr *expr, Context *context, pk_value *out) {
    return operate_logic(expr, context, out, true);
}

static bool operate_not(const Expr *expr, Context *context, pk_value *out) {
    if (!pki_expr_operand(expr, 0, context, out)) return false;
    out->number = out->number == 0;
    return true;
}

static bool operate_negate(const Expr *expr, Context *context, pk_value *out) {
    if (!pki_expr_operand(expr, 0, context, out)) return false;
    if (expr->type == PK_TYPE_POSITION)
        out->position = v3_sub((Vec3){0}, out->position);
    else
        out->number = 0 - out->number;
    return true;
}

const Operator *pki_operator_find(const char *text, pk_type left, pk_type right) {
    enum {
        B = PK_TYPE_BOOL,
        N = PK_TYPE_NUMBER,
        P = PK_TYPE_POSITION,
        ID = PK_TYPE_AGENT
    };
    static const Operator operators[] = {
        {"or", B, B, B, operate_or, OPERATION_OR},
        {"and", B, B, B, operate_and, OPERATION_AND},
        {"not", B, 0, B, operate_not, OPERATION_NOT},
        {"-", N, 0, N, operate_negate},
        {"-", P, 0, P, operate_negate},
        {"+", N, N, N, operate_add, OPERATION_ADD},
        {"+", P, P, P, operate_add_positions},
        {"-", N, N, N, operate_subtract, OPERATION_SUBTRACT},
        {"-", P, P, P, operate_subtract_positions},
        {"*", N, N, N, operate_multiply, OPERATION_MULTIPLY},
        {"*", P, N, P, operate_scale},
        {"*", N, P, P, operate_scale_right},
        {"/", N, N, N, operate_divide, OPERATION_DIVIDE},
        {"/", P, N, P, operate_shrink},
        {"%", N, N, N, operate_remainder},
        {"<", N, N, B, operate_less, OPERATION_LESS},
        {"<=", N, N, B, operate_at_most, OPERATION_AT_MOST},
        {">", N, N, B, operate_greater, OPERATION_GREATER},
        {">=", N, N, B, operate_at_least, OPERATION_AT_LEAST},
        {"==", N, N, B, operate_equal, OPERATION_EQUAL},
        {"!=", N, N, B, operate_unequal, OPERATION_UNEQUAL},
        {"==", B, B, B, operate_equal, OPERATION_EQUAL},
        {"!=", B, B, B, operate_unequal, OPERATION_UNEQUAL},
        {"==", P, P, B, operate_same_position},
        {"!=", P, P, B, operate_other_position},
        {"==", ID, ID, B, operate_same_id},
        {"!=", ID, ID, B, operate_other_id},
    };
    /* Agents, links, names and routes all compare by their ids. */
    if (left == right && left > PK_TYPE_AGENT) left = right = ID;
    for (const Operator *form = operators; form < operators + PK_COUNT(operators); form++)
        if (form->left == left && form->right == right && !strcmp(form->text, text)) return form;
    return NULL;
}

static bool call_predicate(const Expr *expr, Context *context, pk_value *out) {
    if (context->index == PKI_NONE) return false;
    context->public.user = expr->input->user;
    out->number = expr->input->input.predicate(&context->public);
    return true;
}

static bool call_number(const Expr *expr, Context *context, pk_value *out) {
    if (context->index == PKI_NONE) return false;
    context->public.user = expr->input->user;
    out->number = expr->input->input.number(&context->public);
    return true;
}

PKI_INLINE bool evaluate_operands(const Expr *expr, Context *context, pk_value *args) {
    for (uint32_t i = 0; i < expr->operand_count; i++)
        if (!pki_expr_value(expr->operands[i], context, &args[i]) && !(expr->input->flags & DECLARED_EXISTS))
            return false;
    return true;
}

PKI_INLINE bool result_is_present(const Expr *expr, const pk_value *result) {
    if (result->type == PK_TYPE_NONE) return false;
    if (expr->type == PK_TYPE_POSITION) return v3_in_bounds(result->position);
    return expr->type < PK_TYPE_AGENT || expr->type == PK_TYPE_NAME || result->id;
}

static bool call_built_in(const Expr *expr, Context *context, pk_value *out) {
    pk_value args[PK_MAX_PARAMETERS];
    if (!evaluate_operands(expr, context, args)) return false;
    *out = (pk_value){.type = expr->type};
    expr->input->input.read(&context->public, args, out);
    return result_is_present(expr, out);
}

static bool call_built_in_alone(const Expr *expr, Context *context, pk_value *out) {
    *out = (pk_value){.type = expr->type};
    expr->input->input.read(&context->public, NULL, out);
    return result_is_present(expr, out);
}

static bool call_host(const Expr *expr, Context *context, pk_value *out) {
    const pk_world *world = context->public.world;
    pk_value args[PK_MAX_PARAMETERS];
    if ((context->index == PKI_NONE && !expr->operand_count) || !evaluate_operands(expr, context, args)) return false;
    for (uint32_t i = 0; i < expr->operand_count; i++) args[i].position = pki_to_host(world, args[i].position);
    pk_type declared = expr->input->input.type; /* a bool that is used as a number has another */
    *out = (pk_value){.type = declared};
    context->public.user = expr->input->user;
    expr->input->input.read(&context->public, args, out);
    out->position = pki_from_host(world, out->position);
    if (declared == PK_TYPE_BOOL) out->number = out->number != 0;
    return result_is_present(expr, out);
}

EvaluateFn pki_call_evaluator(const Declaration *input, bool is_own) {
    if (is_own && input->input.evaluate_own) return input->input.evaluate_own;
    if (input->input.evaluate) return input->input.evaluate;
    if (input->input.predicate) return call_predicate;
    if (input->input.number) return call_number;
    if (!(input->flags & DECLARED_BUILT_IN)) return call_host;
    return input->input.parameter_count ? call_built_in : call_built_in_alone;
}

bool pki_evaluate_constant(const Expr *expr, Context *context, pk_value *out) {
    (void)context;
    *out = expr->value;
    return true;
}

bool pki_evaluate_absent(const Expr *expr, Context *context, pk_value *out) {
    (void)expr, (void)context, (void)out;
    return false;
}

bool pki_expr_varies(const Expr *expr) {
    return !expr->constant && expr->evaluate != pki_evaluate_absent;
}

bool pki_evaluate_self(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    out->id = context->public.agent.bits;
    return context->index != PKI_NONE;
}

bool pki_evaluate_own_position(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    if (context->index == PKI_NONE) return false;
    out->position = context->public.world->agents.at[context->index].position;
    return true;
}

bool pki_evaluate_target(const Expr *expr, Context *context, pk_value *out) {
    out->id = context->target.id;
    if (context->target.type != expr->type || !out->id) return false;
    return expr->type != PK_TYPE_AGENT || pki_agent_index(context->public.world, (pk_agent_id){out->id}) != PKI_NONE;
}

bool pki_evaluate_point(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    out->position = context->point.position;
    return context->point.type == PK_TYPE_POSITION;
}

PKI_INLINE bool load_number_key(const Expr *expr, const char *key, pk_value *out) {
    memcpy(&out->number, key, sizeof out->number);
    return !(isnan(out->number) && pki_field_nan_is_absent(expr->place.field));
}

PKI_INLINE bool load_position_key(const pk_world *world, const char *key, pk_value *out) {
    memcpy(&out->position, key, sizeof out->position);
    if (PKI_UNLIKELY(!world->axes.identity)) out->position = pki_from_host(world, out->position);
    return v3_in_bounds(out->position);
}

/* Numbers and positions are most of what is read, so they bypass the general pki_value_load. */
static bool evaluate_place(const Expr *expr, Context *context, pk_value *out) {
    const pk_world *world = context->public.world;
    uint32_t index = expr->operand_count ? pki_expr_owner(expr, context) : context->index;
    const pk_field *field = expr->place.field;
    const char *record = pki_board_record(world, index, expr->place.board);
    if (!record) return false;
    if (field->type == PK_TYPE_NUMBER) return load_number_key(expr, record + field->offset, out);
    if (field->type == PK_TYPE_POSITION) return load_position_key(world, record + field->offset, out);
    return pki_value_load(world, field, record, out);
}

static bool evaluate_own_number_key(const Expr *expr, Context *context, pk_value *out) {
    return context->index != PKI_NONE &&
           load_number_key(expr, pki_own_key(context->public.world, expr, context->index), out);
}

static bool evaluate_own_position_key(const Expr *expr, Context *context, pk_value *out) {
    return context->index != PKI_NONE &&
           load_position_key(context->public.world, pki_own_key(context->public.world, expr, context->index), out);
}

EvaluateFn pki_place_evaluator(const Expr *expr) {
    if (pki_expr_is_own_key(expr, PK_TYPE_NUMBER)) return evaluate_own_number_key;
    return pki_expr_is_own_key(expr, PK_TYPE_POSITION) ? evaluate_own_position_key : evaluate_place;
}

bool pki_evaluate_position(const Expr *expr, Context *context, pk_value *out) {
    pk_value parts[3];
    for (uint32_t i = 0; i < 3; i++)
        if (!pki_expr_operand(expr, i, context, &parts[i])) return false;
    out->position = (Vec3){(float)parts[0].number, (float)parts[1].number, (float)parts[2].number};
    return v3_in_bounds(out->position);
}

bool pki_evaluate_either(const Expr *expr, Context *context, pk_value *out) {
    if (pki_expr_operand(expr, 0, context, out)) return true;
    /* A callback says that its value is absent by clearing the type, which the second operand need not set. */
    out->type = expr->type;
    return pki_expr_operand(expr, 1, context, out);
}
