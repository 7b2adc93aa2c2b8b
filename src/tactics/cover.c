#include "tactics/cover.h"

#include "move/move.h"
#include "tactics/sneak.h"

#define DEFAULT_PEEK_SECONDS 1.0f
/* The least that an agent stands once the game has stood it up. */
#define LEAST_PEEK_SECONDS 0.25f
/* For this long after it ducks, it turns to the threat. After that other nodes may turn it. */
#define TURN_TO_THREAT_SECONDS 0.75
/* It comes to a place that has a line of fire facing the threat, from this far off. */
#define LAST_STEPS_DISTANCE 1.5f

static const pk_field place_progress_fields[] = {PK_FIELD(PlaceProgress, waited, NUMBER),
                                                 PK_FIELD(PlaceProgress, failed_at, NUMBER),
                                                 PK_FIELD(PlaceProgress, walking_to, POSITION),
                                                 PK_FIELD(PlaceProgress, arrived, BOOL),
                                                 PK_FIELD(PlaceProgress, walk_failed, BOOL),
                                                 PK_FIELD(PlaceProgress, settled, BOOL),
                                                 PK_FIELD(PlaceProgress, down, BOOL)};
const pk_table pki_place_progress_table = PK_TABLE(PlaceProgress, place_progress_fields);

pk_result pki_take_place_start(const Context *context, const PlaceOrder *order) {
    if (order->is_cover && !v3_in_bounds(order->from)) return PK_FAILURE;
    pki_place_request(context->job,
                      &(PlaceRequest){context->public.agent, order->query, !order->is_cover, true, order->from});
    return PK_RUNNING;
}

static void leave_stance(const Context *context, PlaceProgress *progress) {
    if (progress->settled) context->public.world->agents.at[context->index].crouched = false;
    progress->settled = progress->down = false;
    progress->waited = 0;
}

/* Stepping round a corner exposes an agent that a tall wall would hide for good, so it must have been asked for: by a
 * `peek`, or by a query that wants a line of fire. */
static bool peeks_round_corner(const PlaceOrder *order, const PlaceQuery *query, const PlaceTask *place) {
    return place->steps_out && (isnan(order->peek) ? query->asks_can_fire : order->peek > 0);
}

static void face_threat(const Context *context, Vec3 threat) {
    const pk_world *world = context->public.world;
    float facing = pki_facing(v3_plan(v3_sub(threat, world->agents.at[context->index].position)));
    if (!pki_move_holds_facing(world, context->index)) pki_move_face(context->job, context->index, facing, false);
}

/* Hides and peeks in turn. A game that stands the agent up to fire starts a peek early. */
static void keep_stance(const Context *context, const PlaceOrder *order, const PlaceTask *place,
                        PlaceProgress *progress) {
    const pk_world *world = context->public.world;
    Agent *body = &world->agents.at[context->index];
    pk_move_status status = pki_move_status(world, context->index);
    bool stepping = (status == PK_MOVE_WALKING || status == PK_MOVE_PLANNING) && !pki_move_stuck(world, context->index);
    /* A peek lasts from when it has stepped out. */
    if (progress->down || !stepping) progress->waited += context->public.dt;
    float peek = isnan(order->peek) ? DEFAULT_PEEK_SECONDS : order->peek;
    double waited = progress->waited + 1e-6;
    bool rises = (place->low && !body->crouched) || (peek > 0 && waited >= order->hide);
    if (!progress->settled || (progress->down ? rises : waited >= pki_max(peek, LEAST_PEEK_SECONDS))) {
        progress->settled = true;
        progress->down = !progress->down;
        progress->waited = 0;
    }
    body->crouched = progress->down && place->low;
    if (stepping || (progress->down && progress->waited < TURN_TO_THREAT_SECONDS)) face_threat(context, order->from);
}

/* A walk may fail because an obstacle has taken the point. So the claim is checked at once, and the node fails only if
 * that brings no other point. */
static pk_result after_failed_walk(const Context *context, PlaceTask *place, PlaceProgress *progress) {
    Time now = context->public.world->clock.now;
    if (!progress->walk_failed) progress->failed_at = pki_seconds(now);
    progress->walk_failed = true;
    if (!place->searching && pki_seconds(place->checked_at) >= progress->failed_at) return PK_FAILURE;
    if (place->task.due > now) place->task.due = now;
    return PK_RUNNING;
}

pk_result pki_take_place_update(const Context *context, const PlaceOrder *order, PlaceProgress *progress) {
    const pk_world *world = context->public.world;
    PlaceTask *place = pki_task_of(world, TASK_CLAIM, context->index);
    const PlaceQuery *query = pki_place_query_find(world->defs, order->query, order->is_cover);
    if (!query || (order->is_cover && !v3_in_bounds(order->from))) return PK_FAILURE;
    if (!place || place->released) return pki_take_place_start(context, order);
    /* Another node, or the game, may have started a query in place of this one. */
    if (place->query != order->query || place->in_places == order->is_cover) return PK_FAILURE;
    pki_place_set_from(place, order->from);
    if (!place->held) return place->searching ? PK_RUNNING : PK_FAILURE;

    if (!v3_equal(progress->walking_to, place->position)) progress->arrived = progress->walk_failed = false;
    progress->walking_to = place->position;
    bool reached = pki_place_reached(world, place), corner = peeks_round_corner(order, query, place);
    if (reached && order->sneaks && !progress->arrived) pki_sneak_stop(context->job, context->public.agent);
    progress->arrived |= reached;
    bool takes_last_steps =
        pki_move_status(world, context->index) == PK_MOVE_WALKING &&
        v3_distance(world->agents.at[context->index].position, place->position) <= LAST_STEPS_DISTANCE;
    if (!order->is_cover && place->can_fire && takes_last_steps) face_threat(context, place->threats.at[0]);
    if (reached && !order->stays) return PK_SUCCESS;
    if (order->is_cover && reached && (place->low || corner))
        keep_stance(context, order, place, progress);
    else
        leave_stance(context, progress);

    MoveOrder move = {.goal = corner && progress->settled && !progress->down ? place->peek : place->position,
                      .speed = order->speed,
                      .owner = MOVE_OWNER_NODE};
    bool failed;
    if (order->sneaks && !progress->arrived) {
        failed = pki_sneak_walk(context, &move, order->from) == PK_FAILURE;
    } else {
        pki_move_to(context->job, context->index, &move);
        failed = pki_move_status(world, context->index) == PK_MOVE_FAILED && !progress->settled;
    }
    return failed ? after_failed_walk(context, place, progress) : PK_RUNNING;
}

void pki_take_place_stop(const Context *context, PlaceProgress *progress) {
    leave_stance(context, progress);
    pki_move_stop(context->job, context->index, MOVE_OWNER_NODE);
    pki_sneak_stop(context->job, context->public.agent);
    pki_place_withdraw(context->job, TASK_CLAIM, context->public.agent);
}
