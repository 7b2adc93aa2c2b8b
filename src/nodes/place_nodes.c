/* The nodes of place queries and cover: `take_cover`, `take_place`, `find_place`, `sneak_to`, and their inputs. */
#include "nodes/nodes.h"

#include "tactics/cover.h"
#include "tactics/sneak.h"

typedef struct PlaceArgs {
    pk_name query;
    pk_vec3 from, goal;
    float hide, peek, speed, within;
    bool sneak, stay;
} PlaceArgs;

#define PLACE_LIVE_OPTION (PK_FIELD_LIVE | PK_FIELD_OPTIONAL)
#define PLACE_QUERY_FIELD                                                                                              \
    { "query", PK_TYPE_NAME, offsetof(PlaceArgs, query), NULL, "One of `places`.", "places", 1, 0 }
#define PLACE_FROM_FIELD                                                                                               \
    PK_FIELD_WITH(PlaceArgs, from, POSITION, NULL, PLACE_LIVE_OPTION, "The main threat. Absent: `threat`.")
#define PLACE_SPEED_FIELD                                                                                              \
    PK_FIELD_WITH(PlaceArgs, speed, FLOAT, NULL, PLACE_LIVE_OPTION, "In place of the agent's own.")
#define PLACE_SNEAK_FIELD                                                                                              \
    PK_FIELD_WITH(PlaceArgs, sneak, BOOL, "false", 0, "Whether it goes there as `sneak_to` would.")

static const pk_field take_cover_fields[] = {
    {"query", PK_TYPE_NAME, offsetof(PlaceArgs, query), NULL, "One of `cover`; absent: one with every default.",
     "cover", 1, PK_FIELD_OPTIONAL},
    PK_FIELD_WITH(PlaceArgs, from, POSITION, "threat.position", PK_FIELD_LIVE,
                  "The main threat. It hides from the others that it knows of too."),
    PK_FIELD_WITH(PlaceArgs, hide, FLOAT, "1.5", PK_FIELD_LIVE, "Seconds that it hides between two peeks."),
    PK_FIELD_WITH(
        PlaceArgs, peek, FLOAT, NULL, PLACE_LIVE_OPTION,
        "Seconds that it then stands or steps out, to look and fire. 0: never. Absent: 1, but it steps out only "
        "if its query asks for `can_fire`."),
    PLACE_SNEAK_FIELD,
    PLACE_SPEED_FIELD,
};
static const pk_field take_place_fields[] = {
    PLACE_QUERY_FIELD,
    PLACE_FROM_FIELD,
    PK_FIELD_WITH(PlaceArgs, stay, BOOL, "true", 0, "False: it succeeds when it arrives, which ends the claim."),
    PLACE_SNEAK_FIELD,
    PLACE_SPEED_FIELD,
};
static const pk_field find_place_fields[] = {PLACE_QUERY_FIELD, PLACE_FROM_FIELD};
static const pk_field sneak_to_fields[] = {
    PK_FIELD_WITH(PlaceArgs, goal, POSITION, NULL, PK_FIELD_LIVE, "Where to."),
    PLACE_FROM_FIELD,
    PK_FIELD_WITH(PlaceArgs, within, FLOAT, "0.1", PK_FIELD_LIVE, "How near is near enough."),
    PLACE_SPEED_FIELD,
};
static const pk_table take_cover_table = PK_TABLE(PlaceArgs, take_cover_fields);
static const pk_table take_place_table = PK_TABLE(PlaceArgs, take_place_fields);
static const pk_table find_place_table = PK_TABLE(PlaceArgs, find_place_fields);
static const pk_table sneak_to_table = PK_TABLE(PlaceArgs, sneak_to_fields);

static PlaceOrder place_order(const pk_context *context, bool is_cover) {
    const PlaceArgs *args = context->args;
    return (PlaceOrder){.query = args->query,
                        .is_cover = is_cover,
                        .from = pki_from_host(context->world, args->from),
                        .speed = pki_clamp(args->speed, 0, PK_MAX_COORDINATE),
                        .sneaks = args->sneak,
                        .stays = is_cover || args->stay,
                        .hide = args->hide,
                        .peek = is_cover ? args->peek : 0};
}

static pk_result take_cover_start(pk_context *context) {
    PlaceOrder order = place_order(context, true);
    return pki_take_place_start(pki_context(context), &order);
}

static pk_result take_cover_update(pk_context *context) {
    PlaceOrder order = place_order(context, true);
    return pki_take_place_update(pki_context(context), &order, context->state);
}

static pk_result take_place_start(pk_context *context) {
    PlaceOrder order = place_order(context, false);
    return pki_take_place_start(pki_context(context), &order);
}

static pk_result take_place_update(pk_context *context) {
    PlaceOrder order = place_order(context, false);
    return pki_take_place_update(pki_context(context), &order, context->state);
}

static void take_place_stop(pk_context *context, pk_result reason) {
    (void)reason;
    pki_take_place_stop(pki_context(context), context->state);
}

static pk_result find_place_start(pk_context *context) {
    const PlaceArgs *args = context->args;
    PlaceRequest request = {context->agent, args->query, .in_places = true,
                            .from = pki_from_host(context->world, args->from)};
    return pki_place_request(pki_context(context)->job, &request) ? PK_RUNNING : PK_FAILURE;
}

static pk_result find_place_update(pk_context *context) {
    const PlaceTask *place = pki_task_of(context->world, TASK_FINDING, pki_context(context)->index);
    if (!place || place->query != ((const PlaceArgs *)context->args)->query) return PK_FAILURE;
    return place->searching ? PK_RUNNING : place->held ? PK_SUCCESS : PK_FAILURE;
}

static void find_place_stop(pk_context *context, pk_result reason) {
    if (reason == PK_ABORT) pki_place_withdraw(pki_context(context)->job, TASK_FINDING, context->agent);
}

static pk_result sneak_to_update(pk_context *context) {
    const PlaceArgs *args = context->args;
    MoveOrder order = {.goal = pki_from_host(context->world, args->goal),
                       .within = pki_clamp(args->within, 0, PK_MAX_COORDINATE),
                       .speed = pki_clamp(args->speed, 0, PK_MAX_COORDINATE),
                       .owner = MOVE_OWNER_NODE};
    return pki_sneak_walk(pki_context(context), &order, pki_from_host(context->world, args->from));
}

static pk_result sneak_to_start(pk_context *context) {
    const PlaceArgs *args = context->args;
    Vec3 goal = pki_from_host(context->world, args->goal);
    if (!v3_in_bounds(goal)) return PK_FAILURE;
    pki_sneak_begin(pki_context(context)->job, context->agent, goal, pki_from_host(context->world, args->from));
    return PK_RUNNING;
}

static void sneak_to_stop(pk_context *context, pk_result reason) {
    (void)reason;
    pki_move_stop(pki_context(context)->job, pki_context(context)->index, MOVE_OWNER_NODE);
    pki_sneak_stop(pki_context(context)->job, context->agent);
}

static const pk_action_def place_actions[] = {
    {.name = "take_cover",
     .description = "Claims the best cover point, walks there and stays. It fails if there is none.",
     .flags = PK_THREAD_SAFE,
     .start = take_cover_start,
     .update = take_cover_update,
     .stop = take_place_stop,
     .args = &take_cover_table,
     .state = &pki_place_progress_table},
    {.name = "take_place",
     .description = "Claims the best point of a query, walks there and stays. It fails if there is none.",
     .flags = PK_THREAD_SAFE,
     .start = take_place_start,
     .update = take_place_update,
     .stop = take_place_stop,
     .args = &take_place_table,
     .state = &pki_place_progress_table},
    {.name = "find_place",
     .description =
         "Makes the best point of a query the agent's `place`, and claims nothing. It fails if there is none.",
     .flags = PK_THREAD_SAFE,
     .start = find_place_start,
     .update = find_place_update,
     .stop = find_place_stop,
     .args = &find_place_table},
    {.name = "sneak_to",
     .description = "Walks to a position by the route that the threats it knows of see least of.",
     .flags = PK_THREAD_SAFE,
     .start = sneak_to_start,
     .update = sneak_to_update,
     .stop = sneak_to_stop,
     .args = &sneak_to_table},
};

/* Null unless it holds a point. */
static const PlaceTask *held_place(const pk_context *context, TaskKind kind) {
    const PlaceTask *place = pki_task_of(context->world, kind, pki_context(context)->index);
    return place && place->held ? place : NULL;
}

static void input_place(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    const PlaceTask *claim = held_place(context, TASK_CLAIM), *found = held_place(context, TASK_FINDING);
    if (claim && (!found || claim->asked_at >= found->asked_at)) found = claim;
    if (found)
        result->position = found->position;
    else
        result->type = PK_TYPE_NONE;
}

static void input_in_place(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    const PlaceTask *claim = held_place(context, TASK_CLAIM);
    result->number = claim && pki_place_reached(context->world, claim);
}

static void input_in_cover(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    const PlaceTask *claim = held_place(context, TASK_CLAIM);
    result->number = claim && !claim->in_places && pki_place_reached(context->world, claim);
}

static const BuiltInInput place_inputs[] = {
    {"place", PK_TYPE_NONE, PK_TYPE_POSITION, input_place,
     "The point that it has claimed or that `find_place` found, whichever it asked for later."},
    {"in_place", PK_TYPE_NONE, PK_TYPE_BOOL, input_in_place, "Whether it stands on the point that it has claimed."},
    {"in_cover", PK_TYPE_NONE, PK_TYPE_BOOL, input_in_cover,
     "Whether it stands on the cover point that it has claimed, or is peeking from it."},
};

const NodeSet pki_place_nodes = {NODE_ACTIONS(place_actions), NODE_INPUTS(place_inputs)};
