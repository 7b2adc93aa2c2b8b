/* The actions that walk and turn an agent, and the inputs about its path. */
#include "nodes/nodes.h"

#include "data/columns.h"
#include "move/move.h"
#include "query/ground.h"

typedef struct MoveToArgs {
    pk_vec3 goal;
    float within, speed;
    pk_vec3 look_at;
} MoveToArgs;

static const pk_field move_to_fields[] = {
    PK_FIELD_WITH(MoveToArgs, goal, POSITION, NULL, PK_FIELD_LIVE, "Where to. It is followed as it changes."),
    PK_FIELD_WITH(MoveToArgs, within, FLOAT, "0.1", 0,
                  "How much of the path may be left, plus both radii if a body is there."),
    PK_FIELD_WITH(MoveToArgs, speed, FLOAT, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL, "In place of the agent's own."),
    PK_FIELD_WITH(MoveToArgs, look_at, POSITION, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL,
                  "A position to face on the way."),
};
static const pk_table move_to_table = PK_TABLE(MoveToArgs, move_to_fields);

static pk_result move_action_result(const Context *context) {
    const pk_world *world = context->public.world;
    if (pki_move_owner(world, context->index) != MOVE_OWNER_NODE) return PK_RUNNING;
    pk_move_status status = pki_move_status(world, context->index);
    return status == PK_MOVE_ARRIVED ? PK_SUCCESS : status == PK_MOVE_FAILED ? PK_FAILURE : PK_RUNNING;
}

/* `look_at` gets the point that the order refers to. */
PKI_INLINE MoveOrder move_action_order(const pk_world *world, float within, float speed, pk_vec3 watched,
                                       Vec3 *look_at) {
    *look_at = pki_from_host(world, watched);
    return (MoveOrder){.within = pki_clamp(within, 0, PK_MAX_COORDINATE),
                       .speed = pki_clamp(speed, 0, PK_MAX_COORDINATE),
                       .owner = MOVE_OWNER_NODE,
                       .look_at = v3_in_bounds(*look_at) ? look_at : NULL};
}

/* Sets off for a goal, or ends the walk. If the last step ended the walk, that counts, unless the goal has since
 * jumped. */
static PKI_NOINLINE pk_result move_action_reorder(const Context *context, const MoveOrder *order) {
    const pk_world *world = context->public.world;
    if (!v3_in_bounds(order->goal)) return PK_FAILURE;
    pk_result result = move_action_result(context);
    float radius = world->agents.at[context->index].radius;
    if (result != PK_RUNNING && v3_distance(order->goal, pki_move_goal(world, context->index)) <= radius) return result;
    pki_move_to(context->job, context->index, order);
    return move_action_result(context);
}

PKI_INLINE pk_result move_action_walk(const Context *context, const MoveOrder *order) {
    return pki_move_renew(context->job, context->index, order) ? PK_RUNNING : move_action_reorder(context, order);
}

static void move_action_stop(pk_context *public, pk_result reason) {
    (void)reason;
    const Context *context = pki_context(public);
    pki_move_stop(context->job, context->index, MOVE_OWNER_NODE);
}

static pk_result move_to_update(pk_context *context) {
    const MoveToArgs *args = context->args;
    Vec3 look_at;
    MoveOrder order = move_action_order(context->world, args->within, args->speed, args->look_at, &look_at);
    order.goal = pki_from_host(context->world, args->goal);
    return move_action_walk(pki_context(context), &order);
}

static bool move_to_is_idle(const pk_world *world, uint32_t index, const void *arguments) {
    const MoveToArgs *args = arguments;
    return isnan(args->look_at.x) && pki_move_is_under_order(world, index, pki_from_host(world, args->goal),
                                                             pki_clamp(args->within, 0, PK_MAX_COORDINATE),
                                                             pki_clamp(args->speed, 0, PK_MAX_COORDINATE));
}

static const IdleTest move_to_idle_test = {move_to_is_idle};

typedef struct PatrolArgs {
    pk_name route;
    float within, speed, pause;
    pk_vec3 look_at;
} PatrolArgs;

static const pk_field patrol_fields[] = {
    PK_FIELD_WITH(PatrolArgs, route, ROUTE, NULL, 0, "The points, visited in turn, round and round."),
    PK_FIELD_WITH(PatrolArgs, within, FLOAT, "0.1", 0, "How near to each is near enough."),
    PK_FIELD_WITH(PatrolArgs, speed, FLOAT, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL, "In place of the agent's own."),
    PK_FIELD_WITH(PatrolArgs, pause, FLOAT, "0", 0, "Seconds to stand at each point."),
    PK_FIELD_WITH(PatrolArgs, look_at, POSITION, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL,
                  "A position to face on the way."),
};
static const pk_table patrol_table = PK_TABLE(PatrolArgs, patrol_fields);

typedef struct PatrolState {
    double pause_left;
    uint32_t point;
    uint32_t failures; /* in a row */
    bool joining;      /* `point` is yet to be chosen */
} PatrolState;

static const pk_field patrol_state_fields[] = {
    PK_FIELD(PatrolState, pause_left, NUMBER), PK_FIELD(PatrolState, point, UINT32),
    PK_FIELD(PatrolState, failures, UINT32), PK_FIELD(PatrolState, joining, BOOL)};
static const pk_table patrol_state_table = PK_TABLE(PatrolState, patrol_state_fields);

static pk_result patrol_walk(pk_context *public, const Vec3 *points, uint32_t count) {
    const Context *context = pki_context(public);
    const PatrolArgs *args = public->args;
    uint32_t point = ((const PatrolState *)public->state)->point;
    Vec3 look_at;
    MoveOrder order = move_action_order(public->world, args->within, args->speed, args->look_at, &look_at);
    pki_patrol_aim(points, count, point, args->pause > 0, &order);
    return move_action_walk(context, &order);
}

/* It skips a point that it cannot reach, and fails if it can reach none. */
static pk_result patrol_update(pk_context *public) {
    const Context *context = pki_context(public);
    const PatrolArgs *args = public->args;
    PatrolState *state = public->state;
    uint32_t count;
    const Vec3 *points = pki_route_points(public->world->defs, args->route, &count);
    if (!points || !count) return PK_FAILURE;
    if (state->joining) state->point = pki_patrol_joined_at(public->world, context->index);
    state->joining &= state->point == PKI_NONE;
    if (state->pause_left > 0) state->pause_left -= public->dt;
    if (state->joining || state->pause_left > 1e-6) return PK_RUNNING;
    pk_result result = patrol_walk(public, points, count);
    if (result == PK_RUNNING) return PK_RUNNING;
    move_action_stop(public, result);
    state->failures = result == PK_FAILURE ? state->failures + 1 : 0;
    if (state->failures >= count) return PK_FAILURE;
    state->point = (state->point % count + 1) % count;
    state->pause_left = result == PK_SUCCESS ? pki_clamp(args->pause, 0, PK_MAX_SECONDS) : 0;
    if (state->pause_left == 0)
        patrol_walk(public, points, count);
    else if (count > 1 && isnan(args->look_at.x))
        pki_patrol_avert_eyes(context->job, context->index, points[state->point]);
    return PK_RUNNING;
}

static pk_result patrol_start(pk_context *public) {
    const Context *context = pki_context(public);
    const PatrolArgs *args = public->args;
    uint32_t count;
    if (!pki_route_points(public->world->defs, args->route, &count) || !count) return PK_FAILURE;
    Vec3 look_at;
    MoveOrder order = move_action_order(public->world, args->within, args->speed, args->look_at, &look_at);
    pki_patrol_join(context->job, context->index, args->route, &order);
    ((PatrolState *)public->state)->joining = true;
    return patrol_update(public);
}

static void patrol_stop(pk_context *public, pk_result reason) {
    const PatrolState *state = public->state;
    move_action_stop(public, reason);
    if (!state->joining)
        pki_patrol_leave(public->world, pki_context(public)->index, ((const PatrolArgs *)public->args)->route,
                         state->point);
}

typedef struct FaceArgs {
    pk_vec3 towards;
    float angle;
} FaceArgs;

static const pk_field face_fields[] = {
    PK_FIELD_WITH(FaceArgs, towards, POSITION, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL | FIELD_OR_NUMBER,
                  "A position, or an angle."),
    PK_FIELD_WITH(FaceArgs, angle, FLOAT, NULL, PK_FIELD_OPTIONAL, "A facing, in degrees."),
};
static const pk_table face_table = PK_TABLE(FaceArgs, face_fields);

static pk_result face_update(pk_context *public) {
    const Context *context = pki_context(public);
    const FaceArgs *args = public->args;
    float facing = args->angle;
    if (!isfinite(facing)) {
        Vec3 towards = pki_from_host(public->world, args->towards);
        if (!v3_in_bounds(towards)) return PK_FAILURE;
        Vec2 way = v3_plan(v3_sub(towards, public->world->agents.at[context->index].position));
        if (way.x == 0 && way.z == 0) return PK_SUCCESS;
        facing = pki_facing(way);
    }
    return pki_move_face(context->job, context->index, facing, false) ? PK_SUCCESS : PK_RUNNING;
}

static void face_stop(pk_context *context, pk_result reason) {
    if (reason != PK_SUCCESS) pki_move_face_ahead(context->world, pki_context(context)->index);
}

static pk_result crouch_update(pk_context *context) {
    context->world->agents.at[pki_context(context)->index].crouched = true;
    return PK_SUCCESS;
}

static pk_result stand_update(pk_context *context) {
    context->world->agents.at[pki_context(context)->index].crouched = false;
    return PK_SUCCESS;
}

static const pk_action_def move_action_defs[] = {
    {.name = "move_to",
     .description = "Walks to a position. It fails at the end of a partial path.",
     .flags = PK_THREAD_SAFE | DECLARED_MAY_IDLE,
     .user = (void *)&move_to_idle_test,
     .update = move_to_update,
     .stop = move_action_stop,
     .args = &move_to_table},
    {.name = "patrol",
     .description = "Walks round a list of positions for ever, from the nearest on foot or from where it left off. It "
                    "fails if it can reach none.",
     .flags = PK_THREAD_SAFE,
     .start = patrol_start,
     .update = patrol_update,
     .stop = patrol_stop,
     .args = &patrol_table,
     .state = &patrol_state_table},
    {.name = "face",
     .description = "Turns to a position or an angle: at once, unless the agent has a turn rate.",
     .flags = PK_THREAD_SAFE,
     .update = face_update,
     .stop = face_stop,
     .args = &face_table},
    {.name = "crouch", .description = "Lowers its eyes and signals.", .flags = PK_THREAD_SAFE, .update = crouch_update},
    {.name = "stand", .description = "Ends a crouch.", .flags = PK_THREAD_SAFE, .update = stand_update},
};

static void move_input_stuck(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    uint32_t index = pki_context(context)->index;
    result->number = index != PKI_NONE && pki_move_stuck(context->world, index);
}

static bool evaluate_path_left(const Expr *expr, Context *context, pk_value *out) {
    (void)expr;
    out->number = context->index == PKI_NONE ? 0 : pki_move_remaining(context->public.world, context->index);
    return true;
}

static bool column_of_paths_left(const Expr *expr, Context *context, const Cohort *cohort, Column *out) {
    (void)expr;
    for (uint32_t i = 0; i < cohort->count; i++)
        out->x[i] = pki_move_remaining(context->public.world, cohort->agents[i]);
    return true;
}

static pk_answer_result move_input_reach(pk_context *public, Vec3 goal, float *length) {
    const Context *context = pki_context(public);
    if (context->index == PKI_NONE || !v3_in_bounds(goal)) return PK_ANSWER_UNKNOWN;
    Ground ground = pki_ground(context->job, context->index);
    return pki_ground_reach(&ground, goal, length);
}

static void move_input_reachable(pk_context *context, const pk_value *args, pk_value *result) {
    pk_answer_result reach = move_input_reach(context, args->position, NULL);
    result->number = reach == PK_ANSWER_FOUND;
    if (reach == PK_ANSWER_UNKNOWN) result->type = PK_TYPE_NONE;
}

static void move_input_path_length(pk_context *context, const pk_value *args, pk_value *result) {
    float length = 0;
    if (move_input_reach(context, args->position, &length) != PK_ANSWER_FOUND) result->type = PK_TYPE_NONE;
    result->number = length;
}

static const BuiltInInput move_inputs[] = {
    {"stuck", PK_TYPE_NONE, PK_TYPE_BOOL, move_input_stuck, "Whether the agent has made no progress for 3 seconds.",
     .flags = DECLARED_ONLY_READS},
    {"path_left", PK_TYPE_NONE, PK_TYPE_NUMBER, NULL, "The length of the rest of the agent's path.", evaluate_path_left,
     .flags = DECLARED_ONLY_READS, .column = column_of_paths_left},
    {"reachable", PK_TYPE_POSITION, PK_TYPE_BOOL, move_input_reachable, "Whether a whole path leads to a position."},
    {"path_length", PK_TYPE_POSITION, PK_TYPE_NUMBER, move_input_path_length,
     "The length of the path to a position; absent if there is none. It searches, outside the path budget."},
};

const NodeSet pki_move_nodes = {NODE_ACTIONS(move_action_defs), NODE_INPUTS(move_inputs)};
