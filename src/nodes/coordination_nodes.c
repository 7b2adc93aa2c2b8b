/* `with`, `use` and `bark`. A decorator's `stop` comes after its child has wound down, so a token or a spot is held
 * through the child's clean-up. */
#include "nodes/nodes.h"

#include "tactics/barks.h"
#include "tactics/spots.h"
#include "tactics/tokens.h"

typedef struct WithArgs {
    pk_name token;
} WithArgs;

static const pk_field with_fields[] = {
    {"token", PK_TYPE_NAME, offsetof(WithArgs, token), NULL, "The one to hold.", "tokens", 1, 0}};
static const pk_table with_table = PK_TABLE(WithArgs, with_fields);

static pk_result with_update(pk_context *context) {
    const WithArgs *args = context->args;
    TokenStatus status = pki_token_status(context->world, pki_context(context)->index, args->token);
    return status == TOKEN_HELD ? pk_child_tick(context, 0) : status == TOKEN_WAITING ? PK_RUNNING : PK_FAILURE;
}

static pk_result with_start(pk_context *public) {
    const Context *context = pki_context(public);
    pki_token_request(context->job, context->index, ((const WithArgs *)public->args)->token);
    return with_update(public);
}

static void with_stop(pk_context *public, pk_result reason) {
    (void)reason;
    const Context *context = pki_context(public);
    pki_token_release(context->job, context->index, ((const WithArgs *)public->args)->token);
}

typedef struct UseArgs {
    pk_name tag;
    float range, speed;
} UseArgs;

static const pk_field use_fields[] = {
    {"tag", PK_TYPE_NAME, offsetof(UseArgs, tag), NULL, "The kind of spot.", "spots", 1, 0},
    PK_FIELD_WITH(UseArgs, range, FLOAT, NULL, PK_FIELD_OPTIONAL, "How far away it may be; any distance without it."),
    PK_FIELD_WITH(UseArgs, speed, FLOAT, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL, "In place of the agent's own."),
};
static const pk_table use_table = PK_TABLE(UseArgs, use_fields);

typedef struct UseState {
    uint32_t claim;
} UseState;

static const pk_field use_state_fields[] = {PK_FIELD(UseState, claim, UINT32)};
static const pk_table use_state_table = PK_TABLE(UseState, use_state_fields);

static pk_result use_update(pk_context *public) {
    const Context *context = pki_context(public);
    float speed = pki_clamp(((const UseArgs *)public->args)->speed, 0, PK_MAX_COORDINATE);
    SpotProgress progress = pki_spot_approach(context->job, context->index, ((UseState *)public->state)->claim, speed);
    return progress == SPOT_IN_USE ? pk_child_tick(public, 0) : progress == SPOT_FAILED ? PK_FAILURE : PK_RUNNING;
}

static pk_result use_start(pk_context *public) {
    const Context *context = pki_context(public);
    const UseArgs *args = public->args;
    const float everywhere = 4.0f * PK_MAX_COORDINATE;
    float range = isnan(args->range) ? everywhere : pki_clamp(args->range, 0, everywhere);
    ((UseState *)public->state)->claim = pki_spot_request(context->job, context->index, args->tag, range);
    return use_update(public);
}

static void use_stop(pk_context *public, pk_result reason) {
    (void)reason;
    const Context *context = pki_context(public);
    pki_spot_release(context->job, context->index, ((UseState *)public->state)->claim);
}

static const pk_node_def coordination_decorators[] = {
    {.name = "with",
     .description = "Waits its turn for a token, and holds it until its child has ended.",
     .flags = PK_THREAD_SAFE,
     .kind = PK_NODE_DECORATOR,
     .start = with_start,
     .update = with_update,
     .stop = with_stop,
     .args = &with_table},
    {.name = "use",
     .description =
         "Claims the nearest free spot, walks there, takes its facing and runs its child. It fails if none is free.",
     .flags = PK_THREAD_SAFE,
     .kind = PK_NODE_DECORATOR,
     .start = use_start,
     .update = use_update,
     .stop = use_stop,
     .args = &use_table,
     .state = &use_state_table},
};

typedef struct BarkArgs {
    pk_name name;
} BarkArgs;

static const pk_field bark_fields[] = {
    {"name", PK_TYPE_NAME, offsetof(BarkArgs, name), NULL, "The one to say.", "barks", 1, 0}};
static const pk_table bark_table = PK_TABLE(BarkArgs, bark_fields);

static pk_result bark_update(pk_context *context) {
    pki_bark_request(pki_context(context)->job, context->agent, ((const BarkArgs *)context->args)->name);
    return PK_SUCCESS;
}

static const pk_action_def coordination_actions[] = {
    {.name = "bark",
     .description = "Says a line, unless someone near has just said that bark. It always succeeds at once.",
     .flags = PK_THREAD_SAFE,
     .update = bark_update,
     .args = &bark_table},
};

const NodeSet pki_coordination_nodes = {NODE_ACTIONS(coordination_actions), NODE_DECORATORS(coordination_decorators)};
