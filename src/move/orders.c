/* Giving orders, and asking how they stand. */
#include "move/route.h"

/* Ends the present order. The body keeps its velocity until the next step. */
static void order_cancel(const Walker *walker) {
    Mover *mover = walker->mover;
    pki_route_clear(mover);
    mover->flags &= ~(uint32_t)MOVER_ORDER_FLAGS;
    pki_mover_set(mover, MOVER_LINGERS, pki_mover_has_ended(mover));
    mover->status = PK_MOVE_IDLE;
    mover->owner = MOVE_OWNER_NONE;
    mover->speed = mover->held_up = mover->side = 0;
    pki_mover_forget_stall(mover);
    walker->route->serial++;
    walker->lane->world->movers->requests.at[walker->slot] = REQUEST_NOTHING;
}

/* The goal has moved by `shift`. The old path serves for as long as it roughly leads there. */
static void order_follow(const Walker *walker, float shift) {
    Mover *mover = walker->mover;
    float remaining = pki_move_remaining(walker->lane->world, walker->slot);
    float drift = walker->route->drift += shift;
    if (pki_route_patch(walker)) {
        if (drift > 1 + remaining / 4) pki_move_request(walker, REQUEST_SEARCH);
        return;
    }
    if (shift > 2 + remaining / 2) pki_route_clear(mover);
    mover->flags |= MOVER_STALE;
    if (!pki_mover_has_path(mover)) mover->status = PK_MOVE_PLANNING;
    if (!pki_mover_has_path(mover) || drift > 0.5f + remaining / 8) pki_move_request(walker, REQUEST_SEARCH);
}

void pki_move_to(Lane *lane, uint32_t slot, const MoveOrder *order) {
    Mover *mover = &lane->world->movers->all.at[slot];
    bool had_goal = pki_mover_has_goal(mover);
    bool ended = pki_mover_has_ended(mover);
    bool same = had_goal && v3_equal(mover->goal, order->goal) && !(ended && order->within < mover->within);
    mover->owner = (uint8_t)order->owner;
    mover->within = order->within;
    mover->speed = order->speed;
    if (same) return;

    Walker walker = pki_walker(lane);
    pki_walker_bind(&walker, slot);
    float shift = had_goal ? v3_distance(mover->goal, order->goal) : PK_MAX_COORDINATE;
    mover->goal = order->goal;
    mover->flags &= ~(uint32_t)(MOVER_KEPT_OFF | MOVER_DISPLACED | MOVER_LINGERS);
    if (ended) mover->status = PK_MOVE_WALKING;
    pki_route_locate(&walker);
    if (!pki_route_go_straight(&walker)) {
        order_follow(&walker, shift);
        return;
    }
    lane->world->movers->requests.at[slot] = REQUEST_NOTHING;
    if (!(mover->flags & MOVER_CROSSING) && v3_plan_distance(walker.agent->position, mover->corner) <= mover->within)
        pki_route_finish(&walker);
}

void pki_move_drive(Lane *lane, uint32_t slot, Vec2 velocity, MoveOwner owner) {
    Walker walker = {.lane = lane};
    pki_walker_bind(&walker, slot);
    if (walker.mover->status != PK_MOVE_DRIVEN) order_cancel(&walker);
    walker.mover->flags &= ~(uint32_t)MOVER_LINGERS;
    walker.mover->status = PK_MOVE_DRIVEN;
    walker.mover->owner = (uint8_t)owner;
    walker.mover->goal = v2_at_height(velocity, 0);
    pki_move_wake(lane);
}

void pki_move_stop(Lane *lane, uint32_t slot, MoveOwner owner) {
    Walker walker = {.lane = lane};
    pki_walker_bind(&walker, slot);
    if (walker.mover->status != PK_MOVE_IDLE && (!owner || owner == walker.mover->owner)) order_cancel(&walker);
}

bool pki_move_face(Lane *lane, uint32_t slot, float facing, bool hold) {
    const pk_world *world = lane->world;
    Agent *agent = &world->agents.at[slot];
    Mover *mover = &world->movers->all.at[slot];
    float turn_rate = pki_gait(world, agent)->turn_rate, dt = (float)pki_seconds(world->dt);
    mover->facing = pki_wrap_angle(facing);
    /* Just short of its next thought, which renews it. */
    mover->face_for = hold ? 0 : dt * (ceilf(1 / agent->importance) - 0.5f);
    if (hold) mover->flags |= MOVER_HOLDS_FACING;
    /* One that was already turning has caught up if a step's turn is left: a moving mark is never met exactly. */
    float slack = mover->flags & MOVER_TURNING && !hold ? turn_rate * dt : 0;
    bool there = turn_rate == 0 || fabsf(pki_turn(agent->facing, mover->facing)) <= slack;
    if (there) agent->facing = mover->facing;
    pki_mover_set(mover, MOVER_TURNING, !there);
    pki_move_wake(lane);
    return there;
}

void pki_move_face_ahead(pk_world *world, uint32_t slot) {
    Mover *mover = &world->movers->all.at[slot];
    mover->flags &= ~(uint32_t)(MOVER_TURNING | MOVER_HOLDS_FACING);
    mover->face_for = 0;
}

bool pki_move_holds_facing(const pk_world *world, uint32_t slot) {
    return world->movers->all.at[slot].flags & MOVER_HOLDS_FACING;
}

void pki_move_set_brain_test(pk_world *world, BrainTestFn has_brain) {
    world->movers->has_brain = has_brain;
}

void pki_move_set_gives_way(pk_world *world, uint32_t slot, bool gives_way) {
    pki_mover_set(&world->movers->all.at[slot], MOVER_GIVES_WAY, gives_way);
}

void pki_move_set_leads(pk_world *world, uint32_t slot, bool leads) {
    pki_mover_set(&world->movers->all.at[slot], MOVER_LEADS, leads);
}

pk_move_status pki_move_status(const pk_world *world, uint32_t slot) {
    return world->movers->all.at[slot].status;
}

MoveOwner pki_move_owner(const pk_world *world, uint32_t slot) {
    return (MoveOwner)world->movers->all.at[slot].owner;
}

Vec3 pki_move_goal(const pk_world *world, uint32_t slot) {
    return world->movers->all.at[slot].goal;
}

bool pki_move_stuck(const pk_world *world, uint32_t slot) {
    return world->movers->all.at[slot].flags & MOVER_STUCK;
}

float pki_move_remaining(const pk_world *world, uint32_t slot) {
    const Mover *mover = &world->movers->all.at[slot];
    Vec3 position = world->agents.at[slot].position;
    if (pki_mover_has_path(mover)) return pki_mover_remaining(mover, position);
    bool waiting = mover->status == PK_MOVE_PLANNING || mover->status == PK_MOVE_WALKING;
    return waiting ? v3_plan_distance(position, mover->goal) : 0;
}

const Vec3 *pki_move_corners(const pk_world *world, uint32_t slot, uint32_t *count) {
    const Mover *mover = &world->movers->all.at[slot];
    *count = (uint32_t)(mover->count - mover->next);
    return world->movers->routes.at[slot].corners + mover->next;
}

Vec3 pki_move_ahead(const pk_world *world, uint32_t slot, float distance, Vec2 *heading) {
    uint32_t count;
    const Vec3 *corners = pki_move_corners(world, slot, &count);
    Vec3 at = world->agents.at[slot].position;
    for (uint32_t i = 0; i < count; i++) {
        Vec2 leg = v3_plan(v3_sub(corners[i], at));
        float length = v2_length(leg);
        if (heading && length > 1e-4f) *heading = v2_scale(leg, 1 / length);
        if (length > distance) return distance > 0 ? v3_lerp(at, corners[i], distance / length) : at;
        distance -= length;
        at = corners[i];
    }
    return at;
}
