/* The nodes of a squad's members and leaders. */
#include "nodes/nodes.h"

#include "squad/duties.h"
#include "squad/squad_movement.h"

static Member *acting_member(const pk_context *context) {
    return pki_member_of(context->world, pki_context(context)->index);
}

static pk_result follow_slot_update(pk_context *context) {
    Member *member = acting_member(context);
    if (member) member->wants_slot = true;
    return PK_RUNNING;
}

static void follow_slot_stop(pk_context *context, pk_result reason) {
    (void)reason;
    Member *member = acting_member(context);
    if (member) member->wants_slot = false;
}

typedef struct ServeArgs {
    pk_name duty;
    float within;
    pk_vec3 at;
} ServeArgs;

static const pk_field serve_fields[] = {
    {"duty", PK_TYPE_NAME, offsetof(ServeArgs, duty), NULL, "The duty whose ward it takes up.", "duties", 1, 0},
    PK_FIELD_WITH(ServeArgs, within, FLOAT, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL,
                  "It keeps this near to the ward, or to `at`."),
    PK_FIELD_WITH(ServeArgs, at, POSITION, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL, "Where it stands while it serves."),
};
static const pk_table serve_table = PK_TABLE(ServeArgs, serve_fields);

/* False if its arguments leave the walking to another node. */
static bool serve_goal(const pk_context *context, pk_agent_id ward, MoveOrder *order) {
    const ServeArgs *args = context->args;
    *order = (MoveOrder){.goal = pki_from_host(context->world, args->at),
                         .within = pki_clamp(args->within, 0, PK_MAX_COORDINATE),
                         .owner = MOVE_OWNER_NODE};
    if (v3_in_bounds(order->goal)) return true;
    order->goal = context->world->agents.at[pki_id_index(ward.bits)].position;
    return isfinite(args->within);
}

typedef struct ServeState {
    pk_agent_id ward;
    bool walks;
} ServeState;

static const pk_field serve_state_fields[] = {PK_FIELD(ServeState, ward, AGENT), PK_FIELD(ServeState, walks, BOOL)};
static const pk_table serve_state_table = PK_TABLE(ServeState, serve_state_fields);

static pk_result serve_update(pk_context *public) {
    const Context *context = pki_context(public);
    const ServeArgs *args = public->args;
    Member *member = acting_member(public);
    uint32_t index = member ? pki_ward_index(member, args->duty) : PKI_NONE;
    ServeState *state = public->state;
    if (index == PKI_NONE || (state->ward.bits && state->ward.bits != member->ward[index].bits)) return PK_SUCCESS;
    state->ward = member->ward[index];
    MoveOrder order;
    if (serve_goal(public, member->ward[index], &order)) {
        pki_move_to(context->job, context->index, &order);
        state->walks = true;
        /* A post inside a wall is manned from as near as can be, but a ward out of reach is left to another. */
        bool seeks_ward = !v3_in_bounds(pki_from_host(public->world, args->at));
        if (seeks_ward && pki_move_status(public->world, context->index) == PK_MOVE_FAILED) return PK_FAILURE;
    }
    member->serving |= (uint8_t)(1u << index);
    member->served_at[index] = public->world->clock.now;
    return PK_RUNNING;
}

static pk_result serve_start(pk_context *context) {
    pk_result result = serve_update(context);
    return result == PK_SUCCESS ? PK_FAILURE : result;
}

static void serve_stop(pk_context *public, pk_result reason) {
    (void)reason;
    const Context *context = pki_context(public);
    Member *member = acting_member(public);
    /* Any other `serve` that is running sets its own bit again. */
    if (member) member->serving = 0;
    if (((const ServeState *)public->state)->walks) pki_move_stop(context->job, context->index, MOVE_OWNER_NODE);
}

static pk_squad_id acting_squad(const pk_context *context) {
    return context->world->agents.at[pki_context(context)->index].squad;
}

static pk_result order_result(const pk_context *context, bool queued) {
    return queued && acting_squad(context).bits ? PK_SUCCESS : PK_FAILURE;
}

typedef struct OrderArgs {
    pk_vec3 point;
    float seconds;
    pk_name formation;
} OrderArgs;

static const pk_field order_move_fields[] = {PK_FIELD_WITH(OrderArgs, point, POSITION, NULL, 0, "Where to.")};
static const pk_field order_fire_fields[] = {PK_FIELD_WITH(OrderArgs, point, POSITION, NULL, 0, "What to fire at."),
                                             PK_FIELD_WITH(OrderArgs, seconds, FLOAT, "5", 0, "For how long.")};
static const pk_field order_formation_fields[] = {
    {"formation", PK_TYPE_NAME, offsetof(OrderArgs, formation), NULL, "The one to take up.", "formations", 1, 0}};
static const pk_table order_move_table = PK_TABLE(OrderArgs, order_move_fields);
static const pk_table order_fire_table = PK_TABLE(OrderArgs, order_fire_fields);
static const pk_table order_formation_table = PK_TABLE(OrderArgs, order_formation_fields);

static pk_result order_move_start(pk_context *context) {
    const OrderArgs *args = context->args;
    SquadOrder order = {.kind = PK_SQUAD_MOVE, .goal = pki_from_host(context->world, args->point)};
    if (!v3_in_bounds(order.goal)) return PK_FAILURE;
    return order_result(context, pki_squad_give_order(pki_context(context)->job, acting_squad(context), &order));
}

static pk_result order_hold_start(pk_context *context) {
    SquadOrder order = {.kind = PK_SQUAD_HOLD};
    return order_result(context, pki_squad_give_order(pki_context(context)->job, acting_squad(context), &order));
}

static pk_result order_fire_start(pk_context *context) {
    const OrderArgs *args = context->args;
    Vec3 point = pki_from_host(context->world, args->point);
    if (!v3_in_bounds(point)) return PK_FAILURE;
    return order_result(context,
                        pki_squad_order_fire(pki_context(context)->job, acting_squad(context), point, args->seconds));
}

static pk_result order_formation_start(pk_context *context) {
    const OrderArgs *args = context->args;
    return order_result(context,
                        pki_squad_order_formation(pki_context(context)->job, acting_squad(context), args->formation));
}

static const pk_action_def squad_action_defs[] = {
    {.name = "follow_slot",
     .description =
         "Lets the squad walk it while other nodes run: to its slot, or as ordered if it leads. It never ends.",
     .flags = PK_THREAD_SAFE,
     .update = follow_slot_update,
     .stop = follow_slot_stop},
    {.name = "serve",
     .description = "Takes up its ward in a duty, and succeeds when released from that ward. It fails if it has none.",
     .flags = PK_THREAD_SAFE,
     .start = serve_start,
     .update = serve_update,
     .stop = serve_stop,
     .args = &serve_table,
     .state = &serve_state_table},
    {.name = "order_move",
     .description = "Sends its squad to a position.",
     .flags = PK_THREAD_SAFE,
     .start = order_move_start,
     .args = &order_move_table},
    {.name = "order_hold", .description = "Halts its squad.", .flags = PK_THREAD_SAFE, .start = order_hold_start},
    {.name = "order_fire",
     .description = "Makes a position its squad's `fire_at`.",
     .flags = PK_THREAD_SAFE,
     .start = order_fire_start,
     .args = &order_fire_table},
    {.name = "order_formation",
     .description = "Changes its squad's formation.",
     .flags = PK_THREAD_SAFE,
     .start = order_formation_start,
     .args = &order_formation_table},
};

const NodeSet pki_squad_nodes = {NODE_ACTIONS(squad_action_defs)};
