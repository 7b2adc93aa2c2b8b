/* The functions of the expression language, and the members of agents and positions that need no other module. */
#include "base/lanes.h"
#include "data/columns.h"
#include "data/data_private.h"

/* Each defines an input whose result is the expression given. */
#define NUMBER_INPUT(name, expression)                                                                                 \
    static void input_##name(pk_context *context, const pk_value *args, pk_value *result) {                            \
        (void)context, (void)args;                                                                                     \
        result->number = (expression);                                                                                 \
    }

static double lesser_number(double a, double b) {
    return a < b || isnan(a) ? a : b;
}

static double greater_number(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

NUMBER_INPUT(time, context->time)
/* The empty name compares like any other, but is what a name key holds when it has none. */
NUMBER_INPUT(exists, args[0].type == PK_TYPE_NAME ? args[0].id != 0 : args[0].type != PK_TYPE_NONE)
NUMBER_INPUT(min, lesser_number(args[0].number, args[1].number))
NUMBER_INPUT(max, greater_number(args[0].number, args[1].number))
NUMBER_INPUT(clamp, lesser_number(greater_number(args[0].number, args[1].number), args[2].number))
NUMBER_INPUT(abs, fabs(args[0].number))
NUMBER_INPUT(floor, floor(args[0].number))
NUMBER_INPUT(ceil, ceil(args[0].number))
NUMBER_INPUT(sqrt, sqrt(args[0].number))
NUMBER_INPUT(pow, pki_pow(args[0].number, args[1].number))
NUMBER_INPUT(random, pk_context_random(context))
NUMBER_INPUT(random_between, args[0].number + (args[1].number - args[0].number) * pk_context_random(context))
NUMBER_INPUT(bearing, pki_facing(v3_plan(v3_sub(args[1].position, args[0].position))))
NUMBER_INPUT(x, args[0].position.x)
NUMBER_INPUT(y, args[0].position.y)
NUMBER_INPUT(z, args[0].position.z)

static bool evaluate_distance(const Expr *expr, Context *context, pk_value *out) {
    pk_value from, to;
    if (!pki_expr_operand(expr, 0, context, &from) || !pki_expr_operand(expr, 1, context, &to)) return false;
    out->number = v3_distance(from.position, to.position);
    return true;
}

static bool evaluate_own_distance(const Expr *expr, Context *context, pk_value *out) {
    const Expr *other = expr->operands[1];
    pk_value to;
    if (context->index == PKI_NONE || !other->evaluate(other, context, &to)) return false;
    out->number = v3_distance(context->public.world->agents.at[context->index].position, to.position);
    return true;
}

static bool column_of_distances(const Expr *expr, Context *context, const Cohort *cohort, Column *out) {
    Column to;
    pki_column_read(expr->operands[0], context, cohort, out);
    pki_column_read(expr->operands[1], context, cohort, &to);
    for (uint32_t i = 0; i < cohort->count; i += 4) {
        Floats4 x = f4_sub(f4_load(out->x + i), f4_load(to.x + i)), y = f4_sub(f4_load(out->y + i), f4_load(to.y + i));
        Floats4 z = f4_sub(f4_load(out->z + i), f4_load(to.z + i));
        f4_store(out->x + i, f4_sqrt(f4_add(f4_add(f4_mul(x, x), f4_mul(y, y)), f4_mul(z, z))));
    }
    return true;
}

static void input_ahead(pk_context *context, const pk_value *args, pk_value *result) {
    (void)context;
    Vec2 way = isfinite(args[1].number) ? pki_direction((float)fmod(args[1].number, 360)) : (Vec2){NAN, NAN};
    result->position = v3_add(args[0].position, v2_at_height(v2_scale(way, (float)args[2].number), 0));
}

static void input_towards(pk_context *context, const pk_value *args, pk_value *result) {
    (void)context;
    float apart = v3_distance(args[0].position, args[1].position);
    result->position = v3_lerp(args[0].position, args[1].position, apart > 0 ? (float)args[2].number / apart : 0);
}

/* Null, and the result absent, if the agent is gone. */
static const Agent *argument_agent(pk_context *context, const pk_value *args, pk_value *result) {
    uint32_t index = pki_agent_index(context->world, (pk_agent_id){args[0].id});
    if (index != PKI_NONE) return &context->world->agents.at[index];
    result->type = PK_TYPE_NONE;
    return NULL;
}

#define AGENT_INPUT(name, member, expression)                                                                          \
    static void input_##name(pk_context *context, const pk_value *args, pk_value *result) {                            \
        const Agent *agent = argument_agent(context, args, result);                                                    \
        if (agent) result->member = (expression);                                                                      \
    }

AGENT_INPUT(speed, number, v3_length(agent->velocity))
AGENT_INPUT(max_speed, number, agent->speed)
AGENT_INPUT(velocity, position, agent->velocity)
AGENT_INPUT(radius, number, agent->radius)
AGENT_INPUT(facing, number, agent->facing)
AGENT_INPUT(crouched, number, agent->crouched)
AGENT_INPUT(team, id, agent->team)
AGENT_INPUT(type, id, agent->type_name)

typedef struct BasicInput {
    const char *name;
    pk_input_fn read;
    uint32_t flags;
    pk_type type;
    uint32_t parameter_count;
    pk_type parameters[3];
    const char *description;
    EvaluateFn evaluate, evaluate_own; /* if there is no `read` */
    ColumnFn column;
} BasicInput;

#define SAFE_ PK_THREAD_SAFE
#define PURE_ (PK_THREAD_SAFE | DECLARED_PURE)
#define NUMBER_ PK_TYPE_NUMBER
#define POSITION_ PK_TYPE_POSITION

static const BasicInput basic_inputs[] = {
    {"time", input_time, SAFE_, NUMBER_, 0, {0}, "The world's time, in seconds."},
    {"exists", input_exists, PURE_ | DECLARED_EXISTS, PK_TYPE_BOOL, 1, {PK_TYPE_NONE}, "Whether a value is present."},
    {"min", input_min, PURE_, NUMBER_, 2, {NUMBER_, NUMBER_}, "The lesser."},
    {"max", input_max, PURE_, NUMBER_, 2, {NUMBER_, NUMBER_}, "The greater."},
    {"clamp", input_clamp, PURE_, NUMBER_, 3, {NUMBER_, NUMBER_, NUMBER_}, "The first, kept between the other two."},
    {"abs", input_abs, PURE_, NUMBER_, 1, {NUMBER_}, "Without its sign."},
    {"floor", input_floor, PURE_, NUMBER_, 1, {NUMBER_}, "Rounded down."},
    {"ceil", input_ceil, PURE_, NUMBER_, 1, {NUMBER_}, "Rounded up."},
    {"sqrt", input_sqrt, PURE_, NUMBER_, 1, {NUMBER_}, "The square root."},
    {"pow", input_pow, PURE_, NUMBER_, 2, {NUMBER_, NUMBER_}, "The first to the power of the second."},
    {"random",
     input_random,
     SAFE_ | DECLARED_UNREPEATABLE,
     NUMBER_,
     0,
     {0},
     "From 0 up to 1, from the agent's own stream."},
    {"random",
     input_random_between,
     SAFE_ | DECLARED_UNREPEATABLE,
     NUMBER_,
     2,
     {NUMBER_, NUMBER_},
     "Between two numbers."},
    {"distance",
     NULL,
     PURE_,
     NUMBER_,
     2,
     {POSITION_, POSITION_},
     "In a straight line.",
     evaluate_distance,
     evaluate_own_distance,
     column_of_distances},
    {"bearing", input_bearing, PURE_, NUMBER_, 2, {POSITION_, POSITION_}, "The facing from the first to the second."},
    {"ahead",
     input_ahead,
     PURE_,
     POSITION_,
     3,
     {POSITION_, NUMBER_, NUMBER_},
     "From a position, along a facing, so far."},
    {"towards",
     input_towards,
     PURE_,
     POSITION_,
     3,
     {POSITION_, POSITION_, NUMBER_},
     "From the first towards the second, so far."},
    {"x", input_x, PURE_, NUMBER_, 1, {POSITION_}, "To the right."},
    {"y", input_y, PURE_, NUMBER_, 1, {POSITION_}, "Up."},
    {"z", input_z, PURE_, NUMBER_, 1, {POSITION_}, "Down the map."},
    {"speed", input_speed, SAFE_, NUMBER_, 1, {PK_TYPE_AGENT}, "How fast it moves now."},
    {"max_speed", input_max_speed, SAFE_, NUMBER_, 1, {PK_TYPE_AGENT}, "How fast it walks."},
    {"velocity", input_velocity, SAFE_, POSITION_, 1, {PK_TYPE_AGENT}, "Metres a second."},
    {"radius", input_radius, SAFE_, NUMBER_, 1, {PK_TYPE_AGENT}, "Of its body."},
    {"team", input_team, SAFE_, PK_TYPE_NAME, 1, {PK_TYPE_AGENT}, "Its team's name."},
    {"type", input_type, SAFE_, PK_TYPE_NAME, 1, {PK_TYPE_AGENT}, "Its type's name."},
    /* An agent's tree changes these, so reading another's must wait for the parallel trees. */
    {"facing", input_facing, DECLARED_SAFE_FOR_SELF, NUMBER_, 1, {PK_TYPE_AGENT}, "In degrees."},
    {"crouched", input_crouched, DECLARED_SAFE_FOR_SELF, PK_TYPE_BOOL, 1, {PK_TYPE_AGENT}, "Whether it is crouching."},
};

#undef SAFE_
#undef PURE_
#undef NUMBER_
#undef POSITION_

bool pki_declare_basic_inputs(pk_world *world) {
    for (const BasicInput *input = basic_inputs; input < basic_inputs + PK_COUNT(basic_inputs); input++) {
        uint32_t flags =
            input->flags | DECLARED_BUILT_IN | (input->flags & DECLARED_UNREPEATABLE ? 0 : DECLARED_ONLY_READS);
        Declaration declaration = {DECLARATION_INPUT, flags, input->name, input->description,
                                   .input = {.read = input->read,
                                             .evaluate = input->evaluate,
                                             .evaluate_own = input->evaluate_own,
                                             .column = input->column,
                                             .type = input->type,
                                             .parameter_count = input->parameter_count}};
        memcpy(declaration.input.parameters, input->parameters, sizeof input->parameters);
        if (pki_declare(world, &declaration, NULL, NULL) != PK_OK) return false;
    }
    return true;
}
