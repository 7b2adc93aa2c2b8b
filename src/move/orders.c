/* Giving orders, and asking how they stand. */
#include "move/steering.h"

enum {
    ORDERS_AHEAD = 16
};

/* Drops whatever was being worked out for the last goal. */
static void order_forget_goal(const MoverRef *ref) {
    const pk_world *world = ref->job->world;
    Patrol *patrol = pki_mover_patrol(ref);
    pki_route_start_afresh(ref->mover);
    if (pki_detour_stage(world, ref->index) != DETOUR_NONE || patrol->joining) {
        ref->route->serial++;
        ref->mover->awaits_path = patrol->joining = false;
    }
    if (pki_errands_of(world->movers, ref->index)) pki_mover_errands(ref)->detour = (Detour){0};
}

/* Ends the present order. The body keeps its velocity until the next step. */
static void order_cancel(const MoverRef *ref) {
    Mover *mover = ref->mover;
    /* An agent that has caught up with a moving goal keeps pace a moment longer, in case it is sent after it again. */
    if (mover->order.status != PK_MOVE_ARRIVED) mover->follow.coast_for = 0;
    mover->order = (StandingOrder){mover->order.goal, mover->order.within,
                                   .rest = pki_mover_has_ended(mover) ? REST_LINGERING : REST_NONE};
    mover->awaits_path = false;
    pki_route_clear(mover);
    order_forget_goal(ref);
    ref->route->serial++;
    ref->job->world->movers->requests.at[ref->index] = REQUEST_NOTHING;
}

/* The goal has moved by `shift`. The old path serves for as long as it roughly leads there. */
static void order_keep_path(const MoverRef *ref, float shift) {
    Mover *mover = ref->mover;
    float remaining = pki_move_remaining(ref->job->world, ref->index);
    float drift = ref->route->drift += shift;
    if (pki_route_patch(ref)) {
        if (drift > 1 + remaining / 4) pki_route_request(ref, REQUEST_SEARCH);
        return;
    }
    if (shift > 2 + remaining / 2 || !pki_mover_has_path(mover)) {
        pki_route_await(ref);
        mover->order.status = PK_MOVE_PLANNING;
    }
    mover->follow.stale = true;
    /* Only a path that leads to the goal can tell whether the agent is near enough. */
    bool may_be_there = remaining - drift <= mover->order.within;
    if (!pki_mover_has_path(mover) || may_be_there || drift > 0.5f + remaining / 8)
        pki_route_request(ref, REQUEST_SEARCH);
}

static PKI_NOINLINE void order_set_goal(JobContext *job, uint32_t index, const MoveOrder *order) {
    Mover *mover = &job->world->movers->all.at[index];
    StandingOrder *standing = &mover->order;
    bool had_goal = pki_mover_has_goal(mover), ended = pki_mover_has_ended(mover);
    MoverRef ref = pki_mover_ref(job, index);
    float shift = had_goal ? v3_distance(standing->goal, order->goal) : PK_MAX_COORDINATE;
    if (!pki_follow_track_goal(&ref, order->goal, !order->sets_pace) || ended) order_forget_goal(&ref);
    standing->goal = order->goal;
    standing->rest = REST_NONE;
    if (ended) standing->status = PK_MOVE_WALKING;
    pki_route_locate(&ref);
    /* A shortcut would lead back into the bodies that it is going round. */
    bool detours = pki_detour_stage(job->world, index) != DETOUR_NONE;
    if (detours || !pki_route_go_straight(&ref)) {
        order_keep_path(&ref, shift);
        return;
    }
    job->world->movers->requests.at[index] = REQUEST_NOTHING;
    /* The pace to keep on arrival depends on the bodies around, so that is left to the step. */
    if (pki_mover_is_off_mesh(mover) || (mover->follow.keeps_pace && mover->motion.moved)) return;
    if (v3_plan_distance(ref.agent->position, mover->follow.corner) <= standing->within) pki_route_finish(&ref);
}

/* All of an order but its goal. */
PKI_INLINE void order_set_terms(JobContext *job, uint32_t index, StandingOrder *standing, const MoveOrder *order) {
    standing->owner = (uint8_t)order->owner;
    standing->within = order->within;
    standing->speed = order->speed;
    standing->through = order->through;
    standing->strafes = order->look_at != NULL;
    if (order->look_at) {
        job->world->movers->routes.at[index].look_at = *order->look_at;
        pki_move_wake(job);
    }
}

void pki_move_to(JobContext *job, uint32_t index, const MoveOrder *order) {
    Mover *mover = &job->world->movers->all.at[index];
    StandingOrder *standing = &mover->order;
    bool same = pki_mover_has_goal(mover) && v3_equal(standing->goal, order->goal) &&
                !(order->within < standing->within && pki_mover_has_ended(mover));
    order_set_terms(job, index, standing, order);
    if (!same) order_set_goal(job, index, order);
}

bool pki_move_renew(JobContext *job, uint32_t index, const MoveOrder *order) {
    StandingOrder *standing = &job->world->movers->all.at[index].order;
    bool under_way = standing->status == PK_MOVE_WALKING || standing->status == PK_MOVE_PLANNING;
    if (!under_way || !v3_equal(standing->goal, order->goal)) return false;
    order_set_terms(job, index, standing, order);
    return true;
}

bool pki_move_is_under_order(const pk_world *world, uint32_t index, Vec3 goal, float within, float speed) {
    const StandingOrder *order = &world->movers->all.at[index].order;
    /* Trees ask this of one agent after another. */
    if (index + ORDERS_AHEAD < world->agents.count) {
        PKI_PREFETCH(&world->movers->all.at[index + ORDERS_AHEAD]);
        PKI_PREFETCH(&world->movers->all.at[index + ORDERS_AHEAD].follow.next);
    }
    const float terms[] = {goal.x, goal.y, goal.z, within};
    const float held[] = {order->goal.x, order->goal.y, order->goal.z, order->within};
    return order->status == PK_MOVE_WALKING && order->owner == MOVE_OWNER_NODE && !order->strafes &&
           b4_signs(b4_equal(b4_load(terms), b4_load(held))) == 15 && order->speed == speed && order->through == 0;
}

void pki_move_drive(JobContext *job, uint32_t index, Vec2 velocity, MoveOwner owner) {
    MoverRef ref = pki_mover_ref(job, index);
    Mover *mover = ref.mover;
    if (mover->order.status != PK_MOVE_DRIVEN) {
        order_cancel(&ref);
        /* It neither avoids nor makes way. */
        mover->way = (RightOfWay){.gives_way = mover->way.gives_way, .leads = mover->way.leads};
        mover->avoid.state = AVOIDANCE_CLEAR;
        mover->turn = TURN_NONE;
    }
    mover->order = (StandingOrder){v2_at_height(velocity, 0), .status = PK_MOVE_DRIVEN, .owner = (uint8_t)owner};
    pki_move_wake(job);
}

void pki_move_stop(JobContext *job, uint32_t index, MoveOwner owner) {
    const StandingOrder *order = &job->world->movers->all.at[index].order;
    if (order->status == PK_MOVE_IDLE || (owner && owner != order->owner)) return;
    MoverRef ref = pki_mover_ref(job, index);
    order_cancel(&ref);
}

void pki_move_set_brain_test(pk_world *world, BrainTestFn has_brain) {
    world->movers->has_brain = has_brain;
}

void pki_move_set_gives_way(pk_world *world, uint32_t index, bool gives_way) {
    world->movers->all.at[index].way.gives_way = gives_way;
}

void pki_move_set_leads(pk_world *world, uint32_t index, bool leads) {
    world->movers->all.at[index].way.leads = leads;
}

pk_move_status pki_move_status(const pk_world *world, uint32_t index) {
    return world->movers->all.at[index].order.status;
}

MoveOwner pki_move_owner(const pk_world *world, uint32_t index) {
    return (MoveOwner)world->movers->all.at[index].order.owner;
}

static Vec3 order_destination(const StandingOrder *order) {
    bool under_way = order->status == PK_MOVE_WALKING || order->status == PK_MOVE_PLANNING;
    return under_way ? order->goal : (Vec3){NAN, 0, 0};
}

bool pki_move_destination(const pk_world *world, uint32_t index, Vec3 *goal) {
    const Movers *movers = world->movers;
    if (movers->frozen_goals.count)
        *goal = movers->frozen_goals.at[index];
    else if (world->moment == MOMENT_PARALLEL)
        return false; /* there was no memory for the copy */
    else
        *goal = order_destination(&movers->all.at[index].order);
    return !isnan(goal->x);
}

void pki_move_freeze_goals(pk_world *world) {
    Movers *movers = world->movers;
    world->lost_memory |= !ARRAY_RESIZE(&world->allocator, movers->frozen_goals, world->agents.count);
    for (uint32_t i = 0; i < movers->frozen_goals.count; i++)
        movers->frozen_goals.at[i] = order_destination(&movers->all.at[i].order);
}

void pki_move_thaw_goals(pk_world *world) {
    world->movers->frozen_goals.count = 0;
}

Vec3 pki_move_goal(const pk_world *world, uint32_t index) {
    return world->movers->all.at[index].order.goal;
}

float pki_move_ordered_speed(const pk_world *world, uint32_t index) {
    return world->movers->all.at[index].order.speed;
}

bool pki_move_stuck(const pk_world *world, uint32_t index) {
    return world->movers->all.at[index].follow.stuck;
}

float pki_move_remaining(const pk_world *world, uint32_t index) {
    const Mover *mover = &world->movers->all.at[index];
    Vec3 position = world->agents.at[index].position;
    if (pki_mover_has_path(mover)) return pki_mover_remaining(mover, position);
    bool waiting = mover->order.status == PK_MOVE_PLANNING || mover->order.status == PK_MOVE_WALKING;
    return waiting ? v3_plan_distance(position, mover->order.goal) : 0;
}

const Vec3 *pki_move_corners(const pk_world *world, uint32_t index, uint32_t *count) {
    const PathFollower *follow = &world->movers->all.at[index].follow;
    *count = (uint32_t)(follow->count - follow->next);
    return world->movers->routes.at[index].corners + follow->next;
}

Vec3 pki_move_ahead(const pk_world *world, uint32_t index, float distance, Vec2 *heading) {
    const Movers *movers = world->movers;
    return pki_route_point(&movers->all.at[index], &movers->routes.at[index], world->agents.at[index].position,
                           distance, heading);
}
