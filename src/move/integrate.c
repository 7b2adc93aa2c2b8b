/* Integration: turning a velocity into a new position, within the type's acceleration and the room that walls and
 * other bodies leave. For a body that the host moves it works out the same velocity, and leaves the position alone. */
#include "move/steering.h"

/* The most that a slope takes from the speed in plan, so that a ledge in the navmesh does not stop the agent. */
#define INTEGRATE_STEEPEST 0.6f

/* From one velocity towards another, by at most `most`. */
static Vec2 integrate_approach(Vec2 from, Vec2 to, float most) {
    Vec2 change = v2_sub(to, from);
    float size = v2_length(change);
    return size <= most ? to : v2_add(from, v2_scale(change, most / size));
}

static Vec2 integrate_accelerate(const MoveStep *step, Vec2 velocity) {
    float rate = step->limits->acceleration;
    if (rate == 0) return velocity;
    Vec2 before = step->ref.mover->motion.velocity;
    if (step->limits->deceleration > rate && v2_dot(velocity, velocity) < v2_dot(before, before))
        rate = step->limits->deceleration;
    return integrate_approach(before, velocity, rate * step->dt);
}

static void integrate_set_down(const MoveStep *step, NavPoint point) {
    if (step->host_moves) return;
    step->ref.mover->motion.nav = point;
    step->ref.agent->position = point.at;
}

/* Where the ground's height is unknown, the agent takes the path's. */
PKI_INLINE NavPoint integrate_slide(const MoverRef *ref, Vec2 to) {
    const Mover *mover = ref->mover;
    Vec3 from = mover->motion.nav.at, corner = mover->follow.corner;
    NavPoint end = pki_ground_slide(&ref->ground, mover->motion.nav, to);
    if (ref->ground.is_mapped || !pki_mover_has_path(mover) || corner.y == from.y) return end;
    float before = v3_plan_distance(from, corner), after = v3_plan_distance(end.at, corner);
    end.at.y = corner.y + (from.y - corner.y) * (after < before ? after / before : 1);
    return end;
}

/* The share of a move's length along the ground that does not show in plan. */
PKI_INLINE float integrate_steepness(Vec3 from, Vec3 to) {
    if (fabsf(from.y - to.y) < 1e-5f) return 0;
    return pki_min(1 - v3_plan_distance(from, to) / v3_distance(from, to), INTEGRATE_STEEPEST);
}

PKI_INLINE Stride integrate_in_plan(const MoverRef *ref, Vec2 move) {
    const Motion *motion = &ref->mover->motion;
    Vec2 from = v3_plan(motion->nav.at), whole = v2_add(move, motion->carry), to = v2_add(from, whole);
    /* The limit of coordinates is a wall round the open plane. */
    Vec2 aim = {pki_clamp(to.x, -PK_MAX_COORDINATE, PK_MAX_COORDINATE),
                pki_clamp(to.z, -PK_MAX_COORDINATE, PK_MAX_COORDINATE)};
    return (Stride){integrate_slide(ref, aim), aim, v2_sub(whole, v2_sub(to, from))};
}

Stride pki_integrate_stride(const MoverRef *ref, Vec2 move) {
    Stride stride = integrate_in_plan(ref, move);
    float steepness = integrate_steepness(ref->mover->motion.nav.at, stride.end.at);
    if (steepness == 0) return stride;
    stride = integrate_in_plan(ref, v2_scale(move, 1 - steepness));
    stride.steepness = steepness;
    return stride;
}

/* Returns where the stride ends, and sets `to` to its aim. */
PKI_INLINE NavPoint integrate_begin_stride(const MoverRef *ref, Vec2 move, Vec2 *to) {
    Stride stride = pki_integrate_stride(ref, move);
    ref->mover->motion.carry = stride.carry;
    ref->mover->motion.steepness = stride.steepness;
    *to = stride.aim;
    return stride.end;
}

/* Rounding can stop a walk along a wall just short of its corner, from where the next leg is not in sight. */
static NavPoint integrate_onto_corner(const MoverRef *ref) {
    Vec3 corner = ref->mover->follow.corner;
    NavPoint end = integrate_slide(ref, v3_plan(corner));
    float miss = v3_plan_distance(end.at, corner), rounding = (fabsf(corner.x) + fabsf(corner.z)) * 1e-6f;
    if (!ref->ground.is_mapped || miss == 0 || miss > MOVE_NEAR_ENOUGH / 4 + rounding) return end;
    return pki_ground_nearest_from(&ref->ground, end, corner);
}

/* Off the navmesh, straight to the nav position. Returns the part of `travel` that is left. */
static float integrate_cross(const MoveStep *step, float travel) {
    const MoverRef *ref = &step->ref;
    Mover *mover = ref->mover;
    Motion *motion = &mover->motion;
    bool connection = motion->footing == FOOTING_CONNECTION;
    Vec3 way = v3_sub(motion->nav.at, ref->agent->position);
    float length = connection ? v3_length(way) : v2_length(v3_plan(way));
    motion->steepness = 0;
    if (length > 0)
        motion->velocity =
            v2_scale(v3_plan(way), (step->host_moves ? pki_min(travel, length) : travel) / length / step->dt);
    if (length > (step->host_moves ? pki_max(travel, ref->agent->radius / 2) : travel)) {
        if (!step->host_moves) ref->agent->position = v3_add(ref->agent->position, v3_scale(way, travel / length));
        return 0;
    }
    motion->footing = FOOTING_GROUNDED;
    integrate_set_down(step, motion->nav);
    if (connection && pki_mover_has_path(mover) && mover->follow.next == mover->follow.connection_corner + 1) {
        /* It may have landed beside the far end, to miss a body. */
        mover->follow.strayed |= v3_distance(mover->follow.corner, motion->nav.at) > MOVE_NEAR_ENOUGH;
        pki_route_pass_corner(ref);
    }
    return pki_max(travel - length, 0);
}

/* Follows the path for `travel` metres, round any corners, and gives the velocity at the end. */
static Vec2 integrate_along_path(const MoveStep *step, float travel, float speed) {
    const MoverRef *ref = &step->ref;
    Mover *mover = ref->mover;
    Motion *motion = &mover->motion;
    Vec2 velocity = {0}, start = v3_plan(motion->nav.at);
    while (travel > 0 && pki_mover_has_path(mover) && !pki_mover_is_off_mesh(mover)) {
        Vec2 to = v3_plan(mover->follow.corner), way = v2_sub(v2_sub(to, v3_plan(motion->nav.at)), motion->carry);
        float length = v2_length(way), part = length;
        NavPoint end;
        if (length <= travel + 1e-5f) {
            end = integrate_onto_corner(ref);
            part /= 1 - integrate_steepness(motion->nav.at, end.at);
        }
        bool reaches = part <= travel + 1e-5f;
        if (!reaches) end = integrate_begin_stride(ref, v2_scale(way, pki_min(travel / length, 1)), &to);
        if (step->near->count && !pki_avoid_allows(step, v2_sub(v3_plan(end.at), start))) break;
        integrate_set_down(step, end);
        if (length > 1e-4f) velocity = v2_scale(way, speed / length);
        if (v2_distance(v3_plan(end.at), to) > pki_max(pki_min(part, travel) / 4, 0.003f)) {
            mover->follow.strayed = true;
            if (mover->follow.stalled > MOVE_STALL_TIME) pki_route_hop_flaw(ref);
            return v2_scale(v2_sub(v3_plan(end.at), start), 1 / step->dt);
        }
        if (!reaches) return velocity;
        motion->carry = (Vec2){0};
        motion->velocity = velocity;
        travel -= part;
        if (!pki_route_pass_corner(ref)) break;
    }
    if (pki_mover_is_off_mesh(mover) && travel > 0) integrate_cross(step, travel);
    return velocity;
}

/* On the host's navmesh, only the host knows whether a step that left the path was possible. */
static void integrate_check_footing(const MoverRef *ref, Vec3 from) {
    Query query = {.kind = PK_QUERY_NEAREST,
                   .asker = ASKER_MOVE,
                   .purpose = MOVE_ASKS_FOOTING,
                   .detail = ref->route->serial,
                   .agent = pki_agent_id(ref->job->world, ref->index),
                   .from = from,
                   .to = ref->agent->position};
    Answer answer;
    if (pki_ask(ref->job, &query, &answer) && answer.result == PK_ANSWER_FOUND)
        ref->agent->position = ref->mover->motion.nav.at = answer.point;
}

/* Moves at a velocity as far as walls and bodies allow, and gives the velocity that it came to. */
static Vec2 integrate_freely(const MoveStep *step, Vec2 velocity) {
    const MoverRef *ref = &step->ref;
    Motion *motion = &ref->mover->motion;
    Vec3 from = motion->nav.at;
    velocity = pki_avoid_limit(step, velocity);
    if (v2_dot(velocity, velocity) < 1e-8f) return (Vec2){0};
    Vec2 to;
    NavPoint end = integrate_begin_stride(ref, v2_scale(velocity, step->dt), &to);
    if (!pki_avoid_allows(step, v3_plan(v3_sub(end.at, from)))) {
        NavHit hit = {.end = motion->nav};
        if (ref->ground.is_mapped) pki_ground_walk_ray(&ref->ground, motion->nav, to, &hit);
        end = pki_avoid_allows(step, v3_plan(v3_sub(hit.end.at, from))) ? hit.end : motion->nav;
    }
    if (end.at.x != to.x || end.at.z != to.z)
        velocity = v2_scale(v3_plan(v3_sub(end.at, from)), 1 / (step->dt * (1 - motion->steepness)));
    integrate_set_down(step, end);
    if (step->asks_footing && !step->host_moves) integrate_check_footing(ref, from);
    ref->mover->follow.strayed = true;
    return velocity;
}

void pki_integrate_velocity(const MoveStep *step, Vec2 velocity) {
    step->ref.mover->motion.velocity = integrate_freely(step, integrate_accelerate(step, velocity));
}

void pki_integrate_swerve(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    Vec2 before = mover->motion.velocity;
    float share = step->dt / (step->dt + INTEGRATE_SMOOTHING);
    pki_integrate_velocity(step, v2_add(before, v2_scale(v2_sub(mover->avoid.chosen, before), share)));
}

void pki_integrate_desired(const MoveStep *step) {
    Mover *mover = step->ref.mover;
    Vec2 velocity = integrate_accelerate(step, step->desired);
    bool eases = mover->avoid.state != AVOIDANCE_CLEAR && step->free_walk > step->top_speed * INTEGRATE_SMOOTHING;
    if (eases)
        velocity =
            integrate_approach(mover->motion.velocity, velocity, step->top_speed * step->dt / INTEGRATE_SMOOTHING / 2);
    bool as_desired = velocity.x == step->desired.x && velocity.z == step->desired.z;
    float forward = as_desired && step->limits->acceleration == 0 ? step->speed : v2_dot(velocity, step->direction);
    bool in_line = as_desired || (forward > 0 && fabsf(v2_cross(velocity, step->direction)) < 0.01f * forward);
    mover->avoid.state = mover->avoid.state != AVOIDANCE_CLEAR && !as_desired ? AVOIDANCE_EASING : AVOIDANCE_CLEAR;
    /* An agent that is on its corner has no direction yet, but must still get past it. */
    if (step->free_walk == 0 && as_desired) forward = step->speed;
    bool on_path = in_line && !step->host_moves && pki_mover_has_path(mover) && mover->way.state != WAY_ESCAPING;
    mover->motion.velocity =
        on_path ? integrate_along_path(step, forward * step->dt, forward) : integrate_freely(step, velocity);
}

void pki_integrate_off_mesh(const MoveStep *step) {
    float speed = step->top_speed > 0 ? step->top_speed : step->body->top_speed;
    float left = integrate_cross(step, speed * step->dt);
    if (left > 0 && !step->host_moves) integrate_along_path(step, left, speed);
}
