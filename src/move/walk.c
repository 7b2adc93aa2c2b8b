#include "move/walk.h"

#include "move/cornered.h"
#include "move/route.h"

/* Seconds between checks of the next corner by an agent that strays, and before one that made way goes back. */
#define WALK_REVIEW_INTERVAL 0.15f
#define WALK_RETURN_DELAY 0.5f
/* Seconds without headway after which an agent insists on its way, stops at the edge of a crowd, and is stuck. */
#define WALK_INSIST_TIME 1.0f
#define WALK_GATHER_TIME 1.5f
#define WALK_STUCK_TIME 3.0f
/* And after which it leaves its goal to a body that it has trapped there, in a dead end. */
#define WALK_DEAD_END_TIME 10.0f
/* Seconds of getting nowhere with the right of way, after which an agent gives that up. */
#define WALK_DEMOTION_TIME 2.0f
#define WALK_MOST_DEMOTIONS 8
/* Seconds over which a swerving agent's velocity follows its intent, and the most it turns in one, in degrees. */
#define WALK_SMOOTHING 0.08f
#define WALK_SWERVE_TURN_RATE 540.0f
/* How near counts as there, for a body that is jostled or that the host moves. */
#define WALK_NEAR_ENOUGH 0.02f

/* The last part of a walk, in metres; and how far beyond its usual range an agent looks for a body on its goal. */
#define WALK_HOME_STRETCH 0.3f
#define WALK_MOST_WITHIN 10.0f

static bool walk_host_moves(const Stride *stride) {
    return stride->walker.agent->flags & AGENT_HOST_MOVES;
}

static const Gait *walk_gait(const Stride *stride) {
    return pki_gait(stride->walker.lane->world, stride->walker.agent);
}

/* From one velocity towards another, by at most `most`. */
static Vec2 walk_approach(Vec2 from, Vec2 to, float most) {
    Vec2 change = v2_sub(to, from);
    float size = v2_length(change);
    return size <= most ? to : v2_add(from, v2_scale(change, most / size));
}

static Vec2 walk_accelerate(const Stride *stride, Vec2 velocity) {
    float acceleration = walk_gait(stride)->acceleration;
    return acceleration > 0 ? walk_approach(stride->walker.mover->velocity, velocity, acceleration * stride->dt)
                            : velocity;
}

static void walk_set_down(const Stride *stride, NavPoint point) {
    const Walker *walker = &stride->walker;
    if (walk_host_moves(stride)) return;
    walker->mover->foothold = point;
    walker->agent->position = point.at;
}

/* Where a move from the foothold ends, before any wall has its say. */
static Vec2 walk_target(Mover *mover, Vec2 move) {
    Vec2 from = v3_plan(mover->foothold.at), whole = v2_add(move, mover->carry), to = v2_add(from, whole);
    mover->carry = v2_sub(whole, v2_sub(to, from));
    /* The limit of coordinates is a wall round the open plane. */
    return (Vec2){pki_clamp(to.x, -PK_MAX_COORDINATE, PK_MAX_COORDINATE),
                  pki_clamp(to.z, -PK_MAX_COORDINATE, PK_MAX_COORDINATE)};
}

/* With no navmesh the height is that of the path. */
static NavPoint walk_slide(const Walker *walker, Vec2 to) {
    const Mover *mover = walker->mover;
    Vec3 from = mover->foothold.at;
    NavPoint end = pki_ground_slide(&walker->ground, mover->foothold, to);
    if (walker->ground.is_mapped || !pki_mover_has_path(mover) || mover->corner.y == from.y) return end;
    to = v3_plan(end.at);
    float before = v3_plan_distance(from, mover->corner), after = v2_distance(to, v3_plan(mover->corner));
    float left = after < before ? after / before : 1;
    return (NavPoint){v2_at_height(to, mover->corner.y + (from.y - mover->corner.y) * left)};
}

/* Off the navmesh, straight to the foothold. Returns the part of `travel` that is left. */
static float walk_cross(const Stride *stride, float travel) {
    const Walker *walker = &stride->walker;
    Mover *mover = walker->mover;
    Vec3 way = v3_sub(mover->foothold.at, walker->agent->position);
    float length = mover->flags & MOVER_CONNECTION ? v3_length(way) : v2_length(v3_plan(way));
    float reach = walk_host_moves(stride) ? pki_max(travel, walker->agent->radius / 2) : travel;
    if (length > 0) mover->velocity = v2_scale(v3_plan(way), pki_min(travel, length) / length / stride->dt);
    if (length > reach) {
        if (!walk_host_moves(stride))
            walker->agent->position = v3_add(walker->agent->position, v3_scale(way, travel / length));
        return 0;
    }
    bool connection = mover->flags & MOVER_CONNECTION;
    mover->flags &= ~(uint32_t)(MOVER_CROSSING | MOVER_CONNECTION | MOVER_HEADING_KNOWN);
    walk_set_down(stride, mover->foothold);
    if (connection && pki_mover_has_path(mover) && v3_distance(mover->corner, mover->foothold.at) < WALK_NEAR_ENOUGH)
        pki_route_pass_corner(walker);
    return pki_max(travel - length, 0);
}

/* Rounding can stop a walk along a wall just short of its corner, from where the next leg is not in sight. */
static NavPoint walk_onto_corner(const Walker *walker, NavPoint end) {
    Vec3 corner = walker->mover->corner;
    float miss = v3_plan_distance(end.at, corner), rounding = (fabsf(corner.x) + fabsf(corner.z)) * 1e-6f;
    if (miss == 0 || miss > WALK_NEAR_ENOUGH / 4 + rounding) return end;
    return pki_ground_nearest_from(&walker->ground, end, corner);
}

/* Follows the path for `travel`, round any corners, and gives the velocity at the end. */
static Vec2 walk_along_path(const Stride *stride, float travel) {
    const Walker *walker = &stride->walker;
    Mover *mover = walker->mover;
    Vec2 velocity = {0}, start = v3_plan(mover->foothold.at);
    float speed = travel / stride->dt;
    while (travel > 0 && pki_mover_has_path(mover) && !(mover->flags & MOVER_CROSSING)) {
        Vec2 corner = v3_plan(mover->corner), way = v2_sub(v2_sub(corner, v3_plan(mover->foothold.at)), mover->carry);
        float length = v2_length(way), part = pki_min(travel, length);
        bool reaches = length <= travel + 1e-5f;
        Vec2 to = reaches ? corner : walk_target(mover, v2_scale(way, part / length));
        NavPoint end = walk_slide(walker, to);
        if (reaches && walker->ground.is_mapped) end = walk_onto_corner(walker, end);
        if (stride->near.count && !pki_avoid_allows(stride, v2_sub(v3_plan(end.at), start))) break;
        walk_set_down(stride, end);
        if (length > 1e-4f) velocity = v2_scale(way, speed / length);
        if (v2_distance(v3_plan(end.at), to) > pki_max(part / 4, 0.003f)) {
            mover->flags |= MOVER_OFF_LINE;
            if (mover->stall > WALK_INSIST_TIME && walker->ground.is_mapped) pki_route_hop_flaw(walker);
            return (Vec2){0};
        }
        if (!reaches) break;
        mover->carry = (Vec2){0};
        travel -= part;
        pki_route_pass_corner(walker);
    }
    if (mover->flags & MOVER_CROSSING) walk_cross(stride, travel);
    return velocity;
}

/* On the host's ground, only the host knows whether a step that left the path was possible. */
static void walk_ask_footing(const Walker *walker, Vec3 from) {
    const pk_world *world = walker->lane->world;
    Query query = {.kind = PK_QUERY_NEAREST,
                   .asker = ASKER_MOVE,
                   .purpose = MOVE_ASKS_FOOTING,
                   .detail = walker->route->serial,
                   .agent = pki_agent_id(world, walker->slot),
                   .from = from,
                   .to = walker->agent->position};
    Answer answer;
    if (pki_ask(walker->lane, &query, &answer) && answer.result == PK_ANSWER_FOUND)
        walker->agent->position = walker->mover->foothold.at = answer.point;
}

/* Moves at a velocity as far as walls and bodies allow, and gives the velocity that it came to. */
static Vec2 walk_freely(const Stride *stride, Vec2 velocity) {
    const Walker *walker = &stride->walker;
    Mover *mover = walker->mover;
    Vec3 from = mover->foothold.at;
    velocity = pki_avoid_limit(stride, velocity);
    if (v2_dot(velocity, velocity) < 1e-8f) return (Vec2){0};
    Vec2 to = walk_target(mover, v2_scale(velocity, stride->dt));
    NavPoint end = walk_slide(walker, to);
    if (!pki_avoid_allows(stride, v3_plan(v3_sub(end.at, from)))) {
        NavHit hit = {.end = mover->foothold};
        if (walker->ground.is_mapped) pki_ground_walk_ray(&walker->ground, mover->foothold, to, &hit);
        end = pki_avoid_allows(stride, v3_plan(v3_sub(hit.end.at, from))) ? hit.end : mover->foothold;
    }
    if (end.at.x != to.x || end.at.z != to.z) velocity = v2_scale(v3_plan(v3_sub(end.at, from)), 1 / stride->dt);
    walk_set_down(stride, end);
    if (!walker->ground.is_mapped && !walk_host_moves(stride)) walk_ask_footing(walker, from);
    mover->flags = (mover->flags | MOVER_OFF_LINE) & ~(uint32_t)MOVER_HEADING_KNOWN;
    return velocity;
}

static void walk_find_neighbours(Stride *stride, float reach) {
    const Walker *walker = &stride->walker;
    float range = stride->body->radius + stride->widest + reach;
    pki_neighbours_find(walker->lane->world->movers, walker->slot, range, stride->widest, &stride->near);
    walker->mover->clearance = stride->near.count ? pki_min(pki_neighbour_gap(stride->near.at), reach) : reach;
}

static void walk_look_around(Stride *stride) {
    Mover *mover = stride->walker.mover;
    uint32_t flags = stride->body->flags;
    float ahead = flags & BODY_WALKS ? 1.5f * AVOID_HORIZON : flags & BODY_DRIVEN ? 0 : AVOID_HORIZON;
    float within = flags & BODY_WALKS && pki_route_on_last_leg(mover) ? pki_min(mover->within, WALK_MOST_WITHIN) : 0;
    stride->looks = true;
    mover->flags &= ~(uint32_t)(MOVER_AVOIDS | MOVER_PUSHED | MOVER_OUTRANKED);
    if (flags & BODY_SOLID && flags & (BODY_WALKS | BODY_YIELDS | BODY_DRIVEN))
        walk_find_neighbours(stride, stride->body->top_speed * pki_max(ahead, 2 * stride->dt) + within);
}

/* Between looks, an agent minds only those that it might touch, and seeks them only when its clearance is used up. */
static void walk_feel_around(Stride *stride) {
    float travel = stride->body->top_speed * stride->dt;
    if (stride->body->flags & BODY_SOLID && stride->walker.mover->clearance < 2 * travel)
        walk_find_neighbours(stride, 6 * travel);
}

/* Whether others keep the agent from the velocity that it wants. */
static bool walk_is_hindered(Stride *stride) {
    if (!stride->looks) {
        if (stride->walker.mover->flags & MOVER_AVOIDS) return true;
        if (!stride->near.count || pki_avoid_allows(stride, v2_scale(stride->wanted, stride->dt))) return false;
        walk_look_around(stride);
    }
    return stride->near.count && !pki_avoid_is_clear(stride);
}

/* Takes the velocity that avoidance chooses, smoothly. */
static Vec2 walk_swerve(Stride *stride) {
    Mover *mover = stride->walker.mover;
    if (stride->looks) mover->intent = pki_avoid_choose(stride);
    if (mover->flags & MOVER_PUSHED || mover->cornered > 0) pki_cornered_note(stride);
    mover->flags |= MOVER_SWERVED | MOVER_AVOIDS;
    float share = stride->dt / (stride->dt + WALK_SMOOTHING);
    Vec2 smoothed = v2_add(mover->velocity, v2_scale(v2_sub(mover->intent, mover->velocity), share));
    return walk_freely(stride, walk_accelerate(stride, smoothed));
}

/* Whether a neighbour keeps the agent from the end of its path, and the agent is as near as that lets it be. */
static bool walk_kept_off_by(const Stride *stride, const Neighbour *other, float remaining) {
    const Mover *mover = stride->walker.mover;
    const Body *body = other->body;
    float from_goal = v3_plan_distance(body->position, mover->corner);
    bool settled = body->flags & BODY_SETTLED, touches = pki_neighbour_gap(other) < 2 * WALK_NEAR_ENOUGH;
    if (body->flags & BODY_ESCAPES && from_goal < other->contact && mover->stall > WALK_DEAD_END_TIME) return touches;
    if (from_goal < body->radius && (settled || from_goal < WALK_NEAR_ENOUGH))
        return remaining <= mover->within + other->contact + WALK_NEAR_ENOUGH / 4 || touches;
    return settled && touches && from_goal < other->contact && body->flags & BODY_HOLDS;
}

/* A crowd with one goal fills in from the middle, and latecomers stop at its edge once they get no further. */
static bool walk_joins_crowd(const Stride *stride) {
    const Mover *mover = stride->walker.mover, *movers = stride->walker.lane->world->movers->all.at;
    for (uint32_t i = 0; i < stride->near.count && mover->stall > WALK_GATHER_TIME; i++) {
        const Neighbour *other = &stride->near.at[i];
        if (pki_neighbour_gap(other) > stride->body->radius / 2) break;
        if (pki_mover_gathers_with(mover, &movers[other->slot], other->body)) return true;
    }
    return false;
}

/* How near to a point counts as on it. A host may apply a velocity late, or gradually, and so carry a body past. */
static float walk_slack(const Stride *stride) {
    const Mover *mover = stride->walker.mover;
    if (walk_host_moves(stride))
        return pki_max(pki_min(0.6f * stride->top_speed * stride->dt, stride->body->radius / 2), WALK_NEAR_ENOUGH);
    return mover->flags & MOVER_SWERVED && mover->held_up > 0 ? WALK_NEAR_ENOUGH : 0;
}

/* A partial path may end on the very sheet of a closed door, and a body that walked all of it would stand half
 * through. */
static bool walk_touches_door(const Stride *stride, float remaining) {
    const Walker *walker = &stride->walker;
    const Mover *mover = walker->mover;
    if (!walker->ground.is_mapped || remaining <= 0 || remaining > stride->body->radius) return false;
    Vec3 from = mover->foothold.at, end = mover->corner;
    float past = WALK_NEAR_ENOUGH / remaining;
    Vec2 beyond = {end.x + (end.x - from.x) * past, end.z + (end.z - from.z) * past};
    NavHit hit;
    return !pki_ground_walk_ray(&walker->ground, mover->foothold, beyond, &hit) && hit.door != PKI_NONE;
}

/* Ends the order if the agent is near enough to its goal. */
static bool walk_arrives(const Stride *stride, bool among_bodies) {
    const Walker *walker = &stride->walker;
    Mover *mover = walker->mover;
    if (!pki_mover_has_path(mover) || mover->flags & (MOVER_CROSSING | MOVER_STALE)) return false;
    if (among_bodies && walk_joins_crowd(stride)) {
        mover->flags |= MOVER_KEPT_OFF;
        pki_route_finish(walker);
        return true;
    }
    if (!pki_route_on_last_leg(mover)) return false;
    float remaining = v3_plan_distance(mover->foothold.at, mover->corner);
    bool there = remaining <= pki_max(mover->flags & MOVER_PARTIAL ? 0 : mover->within, walk_slack(stride));
    if (!there && mover->flags & MOVER_PARTIAL) there = walk_touches_door(stride, remaining);
    for (uint32_t i = 0; among_bodies && !there && i < stride->near.count; i++) {
        there = walk_kept_off_by(stride, &stride->near.at[i], remaining);
        pki_mover_set(mover, MOVER_KEPT_OFF, there);
    }
    if (there) pki_route_finish(walker);
    return there;
}

/* Headway is the fall in what is left of the path, so going round in circles makes none. */
static void walk_note_headway(const Stride *stride, float made_good) {
    const Walker *walker = &stride->walker;
    Mover *mover = walker->mover;
    bool slow = made_good < 0.4f * v2_length(stride->wanted) * stride->dt;
    bool stalled = mover->stall > WALK_INSIST_TIME;
    /* The lowest rank would never get its turn by waiting. */
    bool waits = mover->flags & MOVER_OUTRANKED && mover->demotions < WALK_MOST_DEMOTIONS - 1;
    if (slow && stalled && !waits) mover->jammed += stride->dt;
    if (mover->jammed > WALK_DEMOTION_TIME) {
        mover->jammed = 0;
        mover->demotions = (mover->demotions + 1) % WALK_MOST_DEMOTIONS;
    }
    mover->held_up =
        pki_clamp(mover->held_up + (slow || stalled ? stride->dt : -stride->dt / 2), 0, 3 * AVOID_PATIENCE);
    mover->headway = pki_max(mover->headway + made_good, -1.5f * stride->top_speed);
    mover->stall += stride->dt;
    if (mover->headway >= pki_min(0.5f, stride->top_speed / 2)) pki_mover_forget_stall(mover);
    if (mover->stall < WALK_STUCK_TIME || mover->flags & MOVER_STUCK) return;
    mover->flags |= MOVER_STUCK;
    pki_move_request(walker, REQUEST_SEARCH);
    if (mover->flags & MOVER_DISPLACED) return;
    pki_emit(walker->lane, &(pk_event){.kind = PK_EVENT_STUCK,
                                       .agent = pki_agent_id(walker->lane->world, walker->slot),
                                       .position = mover->goal});
}

/* An agent that is off its line cannot count on touching its corner, so it looks for the next one. */
static void walk_find_line(const Stride *stride) {
    const Walker *walker = &stride->walker;
    Mover *mover = walker->mover;
    float distance = v3_plan_distance(mover->foothold.at, mover->corner), radius = walker->agent->radius;
    bool connects = distance <= radius / 2 && mover->next == walker->route->connection_corner;
    float reach = connects ? radius / 2 : walk_host_moves(stride) ? WALK_NEAR_ENOUGH : 0;
    if (distance <= reach && !pki_route_on_last_leg(mover)) {
        pki_route_pass_corner(walker);
    } else if (mover->look_in <= 0 || distance < 2 * radius) {
        mover->look_in = WALK_REVIEW_INTERVAL;
        pki_route_review(walker);
    }
}

/* Sets the wanted velocity, and gives its unit direction. It slows so as to stop on its goal. */
static Vec2 walk_aim(Stride *stride) {
    const Mover *mover = stride->walker.mover;
    Vec2 way = v3_plan(v3_sub(mover->corner, mover->foothold.at));
    float distance = v2_length(way), speed = stride->top_speed, acceleration = walk_gait(stride)->acceleration;
    Vec2 direction = distance > 0 ? v2_scale(way, 1 / distance) : (Vec2){0};
    if (acceleration > 0) {
        float change = acceleration * stride->dt / 2;
        speed = pki_min(speed, sqrtf(change * change + 2 * acceleration * (distance + mover->beyond)) - change);
    }
    if (mover->next + 1 == mover->count || walk_host_moves(stride)) speed = pki_min(speed, distance / stride->dt);
    stride->wanted = v2_scale(direction, speed);
    stride->free_walk = distance;
    return direction;
}

/* `remaining` is what was left of the path when the step began. */
static void walk_path(Stride *stride, bool swerved, float remaining) {
    Mover *mover = stride->walker.mover;
    Vec2 direction = walk_aim(stride);
    if (walk_is_hindered(stride)) {
        mover->velocity = walk_swerve(stride);
    } else {
        mover->intent = stride->wanted;
        Vec2 velocity = walk_accelerate(stride, stride->wanted);
        /* After a swerve it eases back into line. */
        if (swerved && stride->free_walk > stride->top_speed * WALK_SMOOTHING)
            velocity = walk_approach(mover->velocity, velocity, stride->top_speed * stride->dt / WALK_SMOOTHING / 2);
        float forward = v2_dot(velocity, direction);
        bool as_wanted = velocity.x == stride->wanted.x && velocity.z == stride->wanted.z;
        bool in_line = as_wanted || (forward > 0 && fabsf(v2_cross(velocity, direction)) < 0.01f * forward);
        bool full_speed = as_wanted && walk_gait(stride)->acceleration == 0;
        mover->side = 0;
        pki_mover_set(mover, MOVER_SWERVED, swerved && !as_wanted);
        mover->velocity = in_line && !walk_host_moves(stride)
                              ? walk_along_path(stride, (full_speed ? stride->top_speed : forward) * stride->dt)
                              : walk_freely(stride, velocity);
    }
    if (!pki_mover_has_path(mover) || walk_arrives(stride, false)) return;
    walk_note_headway(stride, walk_host_moves(stride) ? mover->carried
                                                      : remaining - pki_mover_remaining(mover, mover->foothold.at));
}

/* Whether the agent still has a reason to stand short of its goal. */
static bool walk_goal_is_taken(const Stride *stride) {
    float remaining = v3_plan_distance(stride->body->position, stride->walker.mover->goal);
    for (uint32_t i = 0; i < stride->near.count; i++) {
        const Neighbour *other = &stride->near.at[i];
        if (v3_plan_distance(other->body->position, stride->walker.mover->goal) < pki_max(remaining, other->contact))
            return true;
    }
    return false;
}

/* With nowhere to go, an agent only makes way. One that has arrived goes back to its goal afterwards. */
static void walk_stand(Stride *stride) {
    const Walker *walker = &stride->walker;
    Mover *mover = walker->mover;
    if (stride->body->flags & BODY_YIELDS && walk_is_hindered(stride)) {
        pki_route_locate(walker);
        if (mover->flags & MOVER_CROSSING) return;
        mover->velocity = walk_swerve(stride);
        mover->look_in = WALK_RETURN_DELAY;
        if (mover->status == PK_MOVE_ARRIVED && !(mover->flags & MOVER_KEPT_OFF)) mover->flags |= MOVER_DISPLACED;
        return;
    }
    mover->intent = (Vec2){0};
    bool coasts = walk_gait(stride)->acceleration > 0 && mover->flags & MOVER_LOCATED && mover->status == PK_MOVE_IDLE;
    mover->velocity = coasts ? walk_freely(stride, walk_accelerate(stride, (Vec2){0})) : (Vec2){0};
    if (mover->status != PK_MOVE_ARRIVED || pki_mover_has_path(mover) || mover->look_in > 0 || !stride->looks) return;
    if (mover->flags & MOVER_KEPT_OFF && !walk_goal_is_taken(stride))
        mover->flags = (mover->flags & ~(uint32_t)MOVER_KEPT_OFF) | MOVER_DISPLACED;
    if (mover->flags & MOVER_DISPLACED) pki_move_request(walker, REQUEST_SEARCH);
}

static void walk_driven(Stride *stride) {
    Mover *mover = stride->walker.mover;
    mover->intent = v3_plan(mover->goal);
    mover->velocity = walk_freely(stride, walk_accelerate(stride, mover->intent));
}

static void walk_escape(Stride *stride) {
    Mover *mover = stride->walker.mover;
    mover->velocity = walk_freely(stride, walk_accelerate(stride, mover->intent));
    mover->flags |= MOVER_SWERVED;
    mover->cornered = pki_max(mover->cornered - stride->dt, 0);
    pki_mover_set(mover, MOVER_ESCAPES, mover->cornered > 0);
}

static void walk_turn(const Stride *stride) {
    Agent *agent = stride->walker.agent;
    Mover *mover = stride->walker.mover;
    float rate = walk_gait(stride)->turn_rate, facing = mover->facing;
    bool told = mover->flags & (MOVER_TURNING | MOVER_HOLDS_FACING) || mover->face_for > 0;
    /* A turn that nobody renews is over once it is made. */
    if (told && mover->face_for == 0 && agent->facing == facing) mover->flags &= ~(uint32_t)MOVER_TURNING;
    mover->face_for = pki_max(mover->face_for - stride->dt, 0);
    if (told && !(mover->flags & MOVER_TURNING)) return;
    if (!told) {
        /* One who is jostled or steps aside goes on looking where it means to go. */
        Vec2 way = mover->status == PK_MOVE_DRIVEN ? mover->intent : mover->velocity;
        if (mover->flags & MOVER_SWERVED) {
            if (v2_dot(way, stride->wanted) <= 0.4f * v2_dot(stride->wanted, stride->wanted)) way = stride->wanted;
            if (rate == 0) rate = WALK_SWERVE_TURN_RATE;
        }
        if ((way.x == 0 && way.z == 0) || mover->flags & MOVER_DISPLACED) return;
        if (!(mover->flags & MOVER_HEADING_KNOWN) || mover->status == PK_MOVE_DRIVEN) mover->heading = pki_facing(way);
        pki_mover_set(mover, MOVER_HEADING_KNOWN, !(mover->flags & MOVER_SWERVED) && pki_mover_has_path(mover));
        facing = mover->heading;
    }
    float most = rate * stride->dt, turn = rate > 0 ? pki_turn(agent->facing, facing) : 0;
    agent->facing = fabsf(turn) <= most ? facing : pki_wrap_angle(agent->facing + pki_clamp(turn, -most, most));
}

/* One that follows a moving goal arrives afresh in every step, and must make way for a player or a leader even so. */
static bool walk_meets_leader(const Stride *stride) {
    for (uint32_t i = 0; i < stride->near.count; i++) {
        uint32_t flags = stride->near.at[i].body->flags;
        if (flags & BODY_DRIVEN || (flags & BODY_LEADS && flags & BODY_WALKS)) return true;
    }
    return false;
}

/* Everything but the turning. */
static void walk_move(Stride *stride, bool swerved) {
    const Walker *walker = &stride->walker;
    Mover *mover = walker->mover;
    bool walks = stride->body->flags & BODY_WALKS, driven = mover->status == PK_MOVE_DRIVEN;
    if (!(stride->body->flags & BODY_YIELDS)) mover->flags &= ~(uint32_t)MOVER_ESCAPES;
    if (walks || driven || mover->flags & MOVER_ESCAPES) pki_route_locate(walker);
    float remaining = walks ? pki_mover_remaining(mover, mover->foothold.at) : 0;
    if (walks && mover->flags & MOVER_OFF_LINE && !(mover->flags & MOVER_CROSSING)) walk_find_line(stride);
    if (mover->flags & MOVER_CROSSING) {
        float speed = stride->top_speed > 0 ? stride->top_speed : driven ? v2_length(v3_plan(mover->goal)) : 0;
        float left = walk_cross(stride, speed * stride->dt);
        mover->clearance = 0;
        mover->flags &= ~(uint32_t)(MOVER_AVOIDS | MOVER_PUSHED);
        if (left > 0 && walks && !walk_host_moves(stride)) walk_along_path(stride, left);
        return;
    }
    /* Near its goal, it must notice at once a body that stands there. */
    bool nearly_there = walks && remaining < mover->within + stride->body->radius + stride->widest + WALK_HOME_STRETCH;
    if (stride->looks || driven || nearly_there)
        walk_look_around(stride);
    else
        walk_feel_around(stride);
    pki_mover_set(mover, MOVER_SWERVED, swerved);
    bool goes_on = walks && pki_mover_has_path(mover) && !walk_arrives(stride, stride->looks);
    mover->flags &= ~(uint32_t)MOVER_SWERVED;
    if (driven)
        walk_driven(stride);
    else if (mover->flags & MOVER_ESCAPES)
        walk_escape(stride);
    else if (goes_on)
        walk_path(stride, swerved, remaining);
    else if (walks && !walk_meets_leader(stride))
        mover->velocity = mover->intent = (Vec2){0};
    else
        walk_stand(stride);
}

void pki_walk_step(Stride *stride) {
    Agent *agent = stride->walker.agent;
    Mover *mover = stride->walker.mover;
    bool swerved = mover->flags & MOVER_SWERVED;
    float height = agent->position.y;
    stride->top_speed = pki_mover_speed(agent, mover);
    stride->wanted = (Vec2){0};
    stride->free_walk = 0;
    stride->near.count = stride->walls.count = 0;
    mover->flags &= ~(uint32_t)MOVER_SWERVED;
    mover->look_in = pki_max(mover->look_in - stride->dt, 0);
    walk_move(stride, swerved);
    walk_turn(stride);
    mover->carried = 0;
    mover->clearance = pki_max(mover->clearance - (stride->body->top_speed + stride->fastest) * stride->dt, 0);

    bool moved = mover->velocity.x != 0 || mover->velocity.z != 0 || agent->position.y != height;
    if (!walk_host_moves(stride) && (moved || mover->flags & MOVER_MOVED))
        agent->velocity = v2_at_height(mover->velocity, pki_clamp((agent->position.y - height) / stride->dt,
                                                                  -PK_MAX_COORDINATE, PK_MAX_COORDINATE));
    pki_mover_set(mover, MOVER_MOVED, moved);
}
