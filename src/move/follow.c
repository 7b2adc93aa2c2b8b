/* Following a path: the velocity that the agent would take if it were alone, and when it has arrived. */
#include "move/steering.h"

/* Seconds between checks of the next corner by an agent that has strayed. */
#define FOLLOW_REVIEW_INTERVAL 0.15f
/* Seconds without progress after which an agent stops at the edge of a crowd, and is stuck. One that is waiting for
 * its turn is given longer. */
#define FOLLOW_GATHER_TIME 1.5f
#define FOLLOW_STUCK_TIME 3.0f
#define FOLLOW_STUCK_TIME_IN_QUEUE 10.0f
/* A goal that moves again within this many seconds is one goal in motion. */
#define FOLLOW_LONGEST_GOAL_INTERVAL 0.35f
/* One that moves this often is taken to move continuously. */
#define FOLLOW_SHORTEST_GOAL_INTERVAL 0.04f
/* Seconds over which the estimate of a goal's velocity is smoothed. */
#define FOLLOW_GOAL_SMOOTHING 0.1f
/* How far inside its stopping distance it aims, in metres, so that it does arrive. */
#define FOLLOW_PACE_MARGIN 0.03f
/* The factor by which it may speed up in a step once it is near enough. */
#define FOLLOW_MOST_QUICKENING 1.1f
/* A corner's sharpness is measured over this many metres after it, since a navmesh rounds one off in several. */
#define FOLLOW_CORNER_SPAN 1.0f

bool pki_follow_track_goal(const MoverRef *ref, Vec3 goal, bool match_pace) {
    Mover *mover = ref->mover;
    PathFollower *follow = &mover->follow;
    Time now = ref->job->world->clock.now;
    float interval = (float)pki_seconds(now - ref->route->goal_set_at);
    ref->route->goal_set_at = now;
    bool had_goal = pki_mover_has_goal(mover) || mover->order.rest == REST_LINGERING;
    float shift = v3_distance(goal, mover->order.goal), fastest = 3 * pki_max(ref->agent->speed, 2);
    bool in_motion = had_goal && interval <= FOLLOW_LONGEST_GOAL_INTERVAL && shift <= fastest * interval;
    if (!in_motion || !match_pace) {
        follow->keeps_pace = false;
    } else if (interval > 0) {
        Vec2 seen = v2_scale(v3_plan(v3_sub(goal, mover->order.goal)), 1 / interval);
        float share = mover->follow.keeps_pace ? interval / (interval + FOLLOW_GOAL_SMOOTHING) : 1;
        follow->goal_velocity = v2_add(follow->goal_velocity, v2_scale(v2_sub(seen, follow->goal_velocity), share));
        follow->goal_due_in = interval > FOLLOW_SHORTEST_GOAL_INTERVAL ? interval : 0;
        follow->keeps_pace = true;
    }
    return in_motion || (had_goal && shift < ref->agent->radius);
}

/* The speed that keeps pace with a moving goal, and closes in on it. The agent aims to be just inside `stop` when the
 * goal next moves, so it arrives without ever having to stand and wait. */
static float follow_pace(const MoverRef *ref, float remaining, float stop) {
    const PathFollower *follow = &ref->mover->follow;
    const Vec3 *end = &ref->route->corners[follow->count - 1];
    Vec2 last_leg = v3_plan(v3_sub(*end, follow->next + 1 < follow->count ? end[-1] : ref->agent->position));
    float away = pki_max(v2_dot(follow->goal_velocity, last_leg) / pki_max(v2_length(last_leg), 1e-4f), 0);
    float behind = remaining - away * pki_max(follow->goal_due_in, 0) - stop + FOLLOW_PACE_MARGIN;
    float closing = FOLLOW_CATCH_UP * behind,
          braking = pki_follow_braking(pki_move_limits(ref->job->world, ref->agent));
    if (braking > 0 && behind > 0) closing = pki_min(closing, sqrtf(braking * behind));
    return pki_max(away + closing, 0);
}

/* Ends the order as near enough. `stop` is how far from the goal that is. */
static void follow_arrive(const MoveStep *step, float stop) {
    const MoverRef *ref = &step->ref;
    PathFollower *follow = &ref->mover->follow;
    Vec3 here = ref->agent->position;
    Vec2 way = v3_plan(v3_sub(pki_route_point(ref->mover, ref->route, here, ref->agent->radius, NULL), here));
    float distance = v2_length(way), remaining = pki_mover_remaining(ref->mover, here), speed = 0;
    if (follow->keeps_pace && !follow->partial && distance > 1e-4f) {
        /* It does not set off after a goal that is still near enough, and it keeps the pace of a step just taken. */
        float most = FOLLOW_MOST_QUICKENING * v2_length(ref->mover->motion.velocity);
        speed = pki_min(step->speed > 0 ? step->speed : follow_pace(ref, remaining, stop), most);
    }
    pki_route_finish(ref);
    if (speed <= 0) return;
    /* The order is about to be given again, so it keeps going until then, though not past the goal. */
    follow->coast = v2_scale(way, speed / distance);
    follow->coast_for = pki_min(follow->goal_due_in + MOVE_GOAL_GRACE, remaining / speed);
}

void pki_follow_rejoin(const MoveStep *step) {
    const MoverRef *ref = &step->ref;
    PathFollower *follow = &ref->mover->follow;
    float distance = v3_plan_distance(ref->mover->motion.nav.at, follow->corner), radius = ref->agent->radius;
    float reach = follow->next == follow->connection_corner ? radius / 2 : step->host_moves ? MOVE_NEAR_ENOUGH : 0;
    if (distance <= reach && !pki_route_on_last_leg(ref->mover)) {
        /* From just short of the corner, the next leg would run into the wall, so it is steered as if it stood on it.
         */
        Motion *motion = &ref->mover->motion;
        if (step->host_moves && ref->ground.is_mapped && follow->next != follow->connection_corner)
            motion->nav = pki_ground_nearest_from(&ref->ground, motion->nav, follow->corner);
        pki_route_pass_corner(ref);
    } else if (follow->review_in <= 0 || distance < 2 * radius) {
        follow->review_in = FOLLOW_REVIEW_INTERVAL;
        pki_route_review(ref);
    }
}

/* How much of the path may be left when the agent stops. */
static float follow_stop_distance(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    if (mover->follow.partial) return step->goal_room;
    return pki_max(mover->order.within - step->ref.route->shortfall, 0) + step->goal_room;
}

/* How near to a point counts as on it. A host may apply a velocity late, or gradually, and so carry a body past. */
static float follow_slack(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    if (step->host_moves)
        return pki_max(pki_min(0.6f * step->top_speed * step->dt, step->body->radius / 2), MOVE_NEAR_ENOUGH);
    bool jostled = mover->avoid.state != AVOIDANCE_CLEAR && (mover->way.state != WAY_FREE || mover->way.timer > 0);
    return jostled ? MOVE_NEAR_ENOUGH : 0;
}

static bool follow_shares_goal(const MoveStep *step, const Neighbour *other) {
    const Mover *movers = step->ref.mover - step->ref.index;
    return v3_distance(movers[other->index].order.goal, step->ref.mover->order.goal) < other->body->radius;
}

/* One that is only waiting for a goal of its own can be moved on. Else two might each wait on the other's goal. */
static bool follow_may_displace(const MoveStep *step, const Neighbour *other) {
    return other->body->flags & BODY_BESIDE && other->body->flags & BODY_YIELDS && !follow_shares_goal(step, other);
}

/* Sets `goal_room` if a body stands on the goal. True if the agent touches one that keeps it from getting nearer. */
static bool follow_meets_occupant(MoveStep *step) {
    const Mover *mover = step->ref.mover;
    if (mover->follow.truncated) return false;
    Vec3 end = step->ref.route->corners[mover->follow.count - 1];
    float to_end = v3_plan_distance(step->body->position, end);
    bool touches = false;
    for (const Neighbour *other = step->near->at; other < step->near->at + step->near->count; other++) {
        const Body *body = other->body;
        if (pki_neighbour_gap(other) > to_end + MOVE_NEAR_ENOUGH) break;
        float from_goal = v3_plan_distance(body->position, end);
        if (from_goal >= other->contact || follow_may_displace(step, other)) continue;
        bool settled = body->flags & BODY_SETTLED;
        bool is_goal =
            from_goal < body->radius && (settled || from_goal < MOVE_NEAR_ENOUGH || mover->follow.keeps_pace);
        if (is_goal) step->goal_room = pki_max(step->goal_room, other->contact + MOVE_NEAR_ENOUGH / 4);
        if (is_goal || (settled && body->flags & BODY_HOLDS))
            touches |= pki_neighbour_gap(other) < 2 * MOVE_NEAR_ENOUGH;
    }
    return touches && pki_route_on_last_leg(mover);
}

/* A crowd with one goal fills in from the middle, and latecomers stop at its edge once they get no further. */
static bool follow_joins_crowd(const MoveStep *step) {
    const Mover *mover = step->ref.mover, *movers = step->ref.job->world->movers->all.at;
    for (uint32_t i = 0; i < step->near->count && mover->follow.stalled > FOLLOW_GATHER_TIME; i++) {
        const Neighbour *other = &step->near->at[i];
        if (pki_neighbour_gap(other) > step->body->radius / 2) break;
        if (pki_mover_gathers_with(mover, &movers[other->index], other->body)) return true;
    }
    return false;
}

static bool follow_is_within(const MoveStep *step, float remaining, float stop) {
    const Mover *mover = step->ref.mover;
    if (pki_route_has_connection(mover)) {
        const Vec3 *ends = &step->ref.route->corners[mover->follow.connection_corner];
        remaining += v3_distance(ends[0], ends[1]) - v3_plan_distance(ends[0], ends[1]);
    }
    if (remaining > pki_max(stop, follow_slack(step))) return false;
    /* An agent that was pushed off its path may now have a wall between it and its corner. */
    return remaining < step->body->radius || pki_route_sees_corner(&step->ref);
}

bool pki_follow_try_arrival(MoveStep *step, float remaining, bool among_bodies) {
    Mover *mover = step->ref.mover;
    if (!pki_mover_has_path(mover) || pki_mover_is_off_mesh(mover) || mover->follow.stale) return false;
    bool crowded_out = among_bodies && step->near->count && (follow_joins_crowd(step) || follow_meets_occupant(step));
    if (!crowded_out && remaining > mover->order.within + step->goal_room + step->body->radius + MOVE_NEAR_ENOUGH)
        return false;
    float stop = follow_stop_distance(step);
    if (!crowded_out && !follow_is_within(step, remaining, stop)) return false;
    bool beside = crowded_out || (step->goal_room > 0 && remaining > stop - step->goal_room);
    follow_arrive(step, stop);
    if (beside) mover->order.rest = REST_BESIDE;
    return true;
}

/* The fastest that it can go now and still be down to `end_speed` after `distance`. */
static float follow_brake(const MoveStep *step, float braking, float distance, float end_speed) {
    float change = braking * step->dt / 2;
    return pki_max(sqrtf(change * change + end_speed * end_speed + 2 * braking * pki_max(distance, 0)) - change,
                   end_speed);
}

/* The speed from which it can slow for its next corner. One of 90 degrees or more is taken at `corner_speed`. */
static float follow_corner_speed(const MoveStep *step, float distance) {
    const Mover *mover = step->ref.mover;
    Vec3 corner = mover->follow.corner;
    Vec2 onward = v3_plan(v3_sub(pki_route_point(mover, step->ref.route, corner, FOLLOW_CORNER_SPAN, NULL), corner));
    float length = v2_length(onward), slowest = step->limits->corner_speed;
    if (length < 1e-4f || slowest >= step->top_speed) return step->top_speed;
    float straightness = pki_max(v2_dot(onward, step->direction) / length, 0);
    return follow_brake(step, pki_follow_corner_braking(step->limits), distance,
                        slowest + (step->top_speed - slowest) * straightness);
}

/* `distance` is to the next corner. */
static PKI_NOINLINE float follow_speed(const MoveStep *step, float distance) {
    const Mover *mover = step->ref.mover;
    float speed = step->top_speed, braking = pki_follow_braking(step->limits),
          remaining = distance + mover->follow.beyond;
    if (mover->follow.keeps_pace && !mover->follow.partial && !mover->follow.stale && !mover->follow.truncated) {
        speed = pki_min(speed, follow_pace(&step->ref, remaining, follow_stop_distance(step)));
    } else if (braking > 0 && !mover->follow.stale &&
               remaining - mover->order.within - step->goal_room <
                   1.01f * pki_follow_stopping_distance(step, braking)) {
        /* It aims a little inside the distance at which it stops, or it would never quite get there. */
        float stop = pki_max(follow_stop_distance(step) - MOVE_NEAR_ENOUGH / 8, 0);
        speed = pki_min(speed, follow_brake(step, braking, remaining - stop, mover->order.through * speed));
    }
    if (step->limits->corner_speed > 0) speed = pki_min(speed, follow_corner_speed(step, distance));
    if (step->halt_in == INFINITY) return speed;
    if (braking > 0) speed = pki_min(speed, follow_brake(step, braking, step->halt_in, 0));
    return pki_clamp(step->halt_in / step->dt, 0, speed);
}

static void follow_coast(MoveStep *step) {
    const PathFollower *follow = &step->ref.mover->follow;
    float speed = v2_length(follow->coast);
    if (follow->coast_for <= 0 || speed == 0) return;
    step->direction = v2_scale(follow->coast, 1 / speed);
    step->speed = pki_min(speed * pki_min(follow->coast_for / step->dt, 1), step->top_speed);
    step->desired = v2_scale(step->direction, step->speed);
    step->free_walk = step->speed * follow->coast_for;
}

void pki_follow_steer(MoveStep *step) {
    const Mover *mover = step->ref.mover;
    if (!pki_mover_has_path(mover)) {
        follow_coast(step);
        return;
    }
    Vec2 way = v3_plan(v3_sub(mover->follow.corner, mover->motion.nav.at));
    float distance = step->free_walk = v2_length(way);
    step->direction = distance > 0 ? v2_scale(way, 1 / distance) : (Vec2){0};
    const MoveLimits *limits = step->limits;
    bool may_slow = mover->follow.keeps_pace || step->halt_in != INFINITY ||
                    limits->acceleration + limits->deceleration + limits->corner_speed > 0;
    float speed = step->speed = may_slow ? follow_speed(step, distance) : step->top_speed;
    if (mover->follow.next + 1 == mover->follow.count || step->host_moves) speed = pki_min(speed, distance / step->dt);
    step->desired = v2_scale(step->direction, speed);
}

static void follow_report_stuck(const MoverRef *ref) {
    ref->mover->follow.stuck = true;
    pki_route_request(ref, REQUEST_SEARCH);
    if (ref->mover->order.rest == REST_DISPLACED) return;
    pki_emit(ref->job, &(pk_event){.kind = PK_EVENT_STUCK,
                                   .agent = pki_agent_id(ref->job->world, ref->index),
                                   .position = ref->mover->order.goal});
}

/* Where walls are unknown, an agent that has swerved may be walking into one. Only a new path can show that, so it asks
 * for one each second while it tries to walk and gets nowhere. */
static void follow_check_for_walls(const MoveStep *step) {
    float stalled = step->ref.mover->follow.stalled;
    if (step->speed > 0 && floorf(stalled) != floorf(stalled - step->dt) &&
        !pki_ground_knows_all_walls(&step->ref.ground))
        pki_route_request(&step->ref, REQUEST_SEARCH);
}

void pki_follow_note_stall(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    follow_check_for_walls(step);
    if (mover->follow.stalled < FOLLOW_STUCK_TIME || mover->follow.stuck) return;
    if (!mover->way.waits || mover->follow.stalled >= FOLLOW_STUCK_TIME_IN_QUEUE) follow_report_stuck(&step->ref);
}

/* True if a body still stands on the goal, or one of the crowd that gathered there stands nearer to it. */
static bool follow_goal_is_taken(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    float remaining = v3_plan_distance(step->body->position, mover->order.goal);
    for (const Neighbour *other = step->near->at; other < step->near->at + step->near->count; other++) {
        float distance = v3_plan_distance(other->body->position, mover->order.goal);
        if (follow_may_displace(step, other)) continue;
        if (distance < other->contact || (distance < remaining && follow_shares_goal(step, other))) return true;
    }
    /* The body on the goal may be too far off to be a neighbour. */
    return remaining > step->body->top_speed * AVOID_HORIZON && remaining <= mover->order.within + 2 * step->widest;
}

void pki_follow_return(const MoveStep *step) {
    Mover *mover = step->ref.mover;
    if (mover->follow.review_in > 0) return;
    if (mover->order.rest == REST_BESIDE && !follow_goal_is_taken(step)) mover->order.rest = REST_DISPLACED;
    if (mover->order.rest == REST_DISPLACED) pki_route_request(&step->ref, REQUEST_SEARCH);
}
