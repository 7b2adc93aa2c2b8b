/* What an agent can tell of the friends, walls, doors and lamps round it, and `put_right`. */
#include "nodes/nodes.h"

#include "squad/teamwork.h"
#include "tasks/surroundings.h"

/* False, with the result made absent, if there is no agent to ask for or the argument is no use. */
static bool can_look_round(pk_context *context, bool argument_is_sound, pk_value *result) {
    if (pki_context(context)->index != PKI_NONE && argument_is_sound) return true;
    result->type = PK_TYPE_NONE;
    return false;
}

static void input_clear_shot(pk_context *context, const pk_value *args, pk_value *result) {
    if (can_look_round(context, v3_in_bounds(args->position), result))
        result->number = pki_has_clear_shot(context->world, pki_context(context)->index, args->position);
}

static void input_mates_ahead(pk_context *context, const pk_value *args, pk_value *result) {
    if (can_look_round(context, v3_in_bounds(args->position), result))
        result->number = pki_mates_ahead(context->world, pki_context(context)->index, args->position);
}

static void input_open_facing(pk_context *context, const pk_value *args, pk_value *result) {
    if (can_look_round(context, fabs(args->number) < 1e9, result))
        result->number = pki_open_facing(context->world, pki_context(context)->index, (float)args->number);
}

static void input_disturbance(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    if (can_look_round(context, true, result) &&
        !pki_disturbance_in_view(pki_context(context)->job, pki_context(context)->index, &result->position))
        result->type = PK_TYPE_NONE;
}

static const BuiltInInput surroundings_inputs[] = {
    {"clear_shot", PK_TYPE_POSITION, PK_TYPE_BOOL, input_clear_shot,
     "Whether a shot at somebody who stands there would meet neither the level nor a friend.",
     .flags = DECLARED_SCANS_ALLIES},
    {"mates_ahead", PK_TYPE_POSITION, PK_TYPE_NUMBER, input_mates_ahead,
     "How many friends, up to 8, are nearer to a position and are within 2 m of it or walking there.",
     .flags = DECLARED_SCANS_ALLIES},
    {"open_facing", PK_TYPE_NUMBER, PK_TYPE_NUMBER, input_open_facing,
     "The facing nearest to this one in which no wall is within 2.5 m."},
    {"disturbance", PK_TYPE_NONE, PK_TYPE_POSITION, input_disturbance,
     "The nearest lamp in view that has been put out, or door that has been opened by other than a friend."},
};

typedef struct PutRightArgs {
    pk_vec3 position;
} PutRightArgs;

static const pk_field put_right_fields[] = {
    PK_FIELD_WITH(PutRightArgs, position, POSITION, NULL, 0, "What `disturbance` gave.")};
static const pk_table put_right_table = PK_TABLE(PutRightArgs, put_right_fields);

static pk_result put_right_update(pk_context *public) {
    const Context *context = pki_context(public);
    Vec3 position = pki_from_host(public->world, ((const PutRightArgs *)public->args)->position);
    return v3_in_bounds(position) && pki_put_right(context->job, context->index, position) ? PK_SUCCESS : PK_FAILURE;
}

static const pk_action_def surroundings_actions[] = {
    {.name = "put_right",
     .description = "Lights a lamp or shuts a door that is a `disturbance`. It fails from over 2.5 m away, or if "
                    "somebody is in the doorway.",
     .flags = PK_THREAD_SAFE,
     .update = put_right_update,
     .args = &put_right_table},
};

const NodeSet pki_surroundings_nodes = {NODE_ACTIONS(surroundings_actions), NODE_INPUTS(surroundings_inputs)};
