#include "move/avoid.h"

/* Moving bodies may press into each other by this share of the smaller radius, which lets a crowd flow. */
#define AVOID_SQUEEZE 0.15f
/* Those that overlap by this share did not walk there. */
#define AVOID_HEAPED 0.5f
/* The room left when passing a standing body, in metres. */
#define AVOID_BERTH 0.03f
/* Seconds in which overlapping bodies part, that a wall is seen ahead, and that one who insists is. */
#define AVOID_PARTING_TIME 0.15f
#define AVOID_WALL_HORIZON 0.12f
#define AVOID_PUSH_HORIZON 0.4f
/* A push weakens by this much rank with each body that passes it on, so that nobody pushes its pusher back. */
#define AVOID_RANK_LOSS 0.2f

enum {
    AVOID_WALL_TRIES = 3
};

static bool avoid_outranks(const Stride *stride, uint32_t slot, uint32_t other) {
    const pk_world *world = stride->walker.lane->world;
    const Body *one = &world->movers->bodies.at[slot], *two = &world->movers->bodies.at[other];
    if (!(two->flags & BODY_YIELDS)) return false;
    if (PKI_UNLIKELY((one->flags | two->flags) & BODY_LEADS) &&
        world->agents.at[slot].squad.bits == world->agents.at[other].squad.bits)
        return one->flags & BODY_LEADS && one->flags & (BODY_WALKS | BODY_DRIVEN);
    if (!(one->flags & BODY_INSISTS) || one->rank < two->rank || (one->rank == two->rank && slot > other)) return false;
    const Mover *movers = world->movers->all.at;
    return !(one->flags & BODY_WALKS && pki_mover_gathers_with(&movers[slot], &movers[other], two));
}

/* Whether a relative velocity brings two bodies into contact within `horizon`, or keeps them there. */
static bool avoid_meets(const Neighbour *other, Vec2 closing, float horizon) {
    float approach = v2_dot(other->offset, closing), speed_squared = v2_dot(closing, closing);
    if (approach <= 0) return other->distance < other->contact * 0.99f;
    float time = approach < horizon * speed_squared ? approach / speed_squared : horizon;
    Vec2 nearest = v2_sub(other->offset, v2_scale(closing, time));
    return v2_dot(nearest, nearest) < other->contact * other->contact * 0.9999f;
}

/* An agent on its last leg need not mind what lies beyond its goal. */
static float avoid_horizon(const Stride *stride) {
    const Mover *mover = stride->walker.mover;
    if (mover->next + 1 != mover->count) return AVOID_HORIZON;
    return pki_clamp(stride->free_walk / stride->top_speed, AVOID_PARTING_TIME, AVOID_HORIZON);
}

/* How far the agent may move towards a neighbour. The neighbour keeps to its own share. */
static float avoid_allowance(const Stride *stride, const Neighbour *other) {
    float gap = pki_neighbour_gap(other);
    /* Bodies that were put in a heap would lock each other there. */
    if (gap < -AVOID_HEAPED * pki_min(stride->body->radius, other->body->radius)) return other->contact;
    if (!(other->body->flags & (BODY_WALKS | BODY_YIELDS | BODY_DRIVEN))) return gap;
    return (gap + AVOID_SQUEEZE * pki_min(stride->body->radius, other->body->radius)) / 2;
}

static HalfPlane avoid_contact_plane(const Stride *stride, const Neighbour *other) {
    return (HalfPlane){v2_scale(other->offset, -1 / other->distance),
                       -pki_max(avoid_allowance(stride, other), 0) / stride->dt};
}

bool pki_avoid_allows(const Stride *stride, Vec2 move) {
    for (uint32_t i = 0; i < stride->near.count; i++) {
        const Neighbour *other = &stride->near.at[i];
        /* The slack is for rounding. It cannot build up, since the allowance goes below zero. */
        float most = pki_max(avoid_allowance(stride, other) + 0.002f, 1e-6f);
        if (v2_dot(move, other->offset) > most * other->distance) return false;
    }
    return true;
}

/* Whether a standing body lies across a walk in a unit direction. */
static bool avoid_blocks(const Stride *stride, const Neighbour *other, Vec2 direction) {
    float ahead = v2_dot(other->offset, direction), aside = v2_cross(direction, other->offset);
    float depth = other->contact * other->contact * 0.9999f - aside * aside;
    if (ahead <= 0 || depth <= 0) return false;
    return ahead - sqrtf(depth) < pki_min(stride->free_walk, stride->top_speed * AVOID_HORIZON + other->contact);
}

bool pki_avoid_is_clear(const Stride *stride) {
    bool walks = stride->body->flags & BODY_WALKS;
    float speed = v2_length(stride->wanted);
    for (uint32_t i = 0; i < stride->near.count; i++) {
        const Neighbour *other = &stride->near.at[i];
        if (pki_body_stands(other->body)) {
            if (speed > 0 && avoid_blocks(stride, other, v2_scale(stride->wanted, 1 / speed))) return false;
        } else if (avoid_outranks(stride, other->slot, stride->walker.slot)) {
            if (avoid_meets(other, v2_sub(stride->wanted, other->body->intent), AVOID_HORIZON)) return false;
        } else if (walks && avoid_meets(other, v2_sub(stride->wanted, other->body->velocity), avoid_horizon(stride))) {
            return false;
        }
    }
    return pki_avoid_allows(stride, v2_scale(stride->wanted, stride->dt));
}

/* Whether a standing body is one to walk round. One that stands on the goal is walked up to. */
static bool avoid_is_obstacle(const Stride *stride, const Neighbour *other, bool polite) {
    const Mover *mover = stride->walker.mover;
    if (!pki_body_stands(other->body)) return false;
    if (other->body->flags & BODY_YIELDS && (!polite || avoid_outranks(stride, stride->walker.slot, other->slot)))
        return false;
    return mover->next + 1 != mover->count || v3_plan_distance(other->body->position, mover->corner) >= other->contact;
}

typedef struct Detour {
    Vec2 direction;
    float turn; /* rises with the angle turned: 0 for none, 1 for a right angle */
    bool possible;
} Detour;

/* Turns to one side, from tangent to tangent, until no standing body is in the way. */
static Detour avoid_detour(const Stride *stride, Vec2 straight, float side, bool polite) {
    Detour detour = {straight, 0, true};
    float walk = 0;
    uint32_t passed = 0;
    for (uint32_t i = 0; i < stride->near.count; i++) {
        const Neighbour *other = &stride->near.at[i];
        if (passed >> i & 1 || !avoid_blocks(stride, other, detour.direction)) continue;
        if (!avoid_is_obstacle(stride, other, polite)) continue;
        Vec2 towards = v2_scale(other->offset, 1 / other->distance);
        float sine = pki_min((other->contact + AVOID_BERTH) / other->distance, 1), cosine = sqrtf(1 - sine * sine);
        Vec2 tangent = v2_add(v2_scale(towards, cosine), v2_scale(v2_right(towards), side * sine));
        detour.turn += 1 - v2_dot(tangent, detour.direction);
        detour.direction = tangent;
        walk = pki_max(other->distance * cosine, other->contact / 4);
        passed |= 1u << i;
        i = PKI_NONE; /* the new direction may meet a nearer one */
    }
    if (!passed) return detour;
    float cosine = v2_dot(detour.direction, straight);
    bool went_behind = v2_cross(straight, detour.direction) * side < -0.01f;
    detour.turn = pki_max(went_behind ? 3 + cosine : 1 - cosine, 1e-6f);
    const Walker *walker = &stride->walker;
    NavHit hit;
    Vec2 end = v2_add(v3_plan(walker->mover->foothold.at), v2_scale(detour.direction, walk));
    detour.possible = detour.turn < (polite ? 0.9f : 3) &&
                      pki_ground_walk_ray(&walker->ground, walker->mover->foothold, end, &hit);
    return detour;
}

/* False if there is no way round. It keeps to the side that it chose while that side is open. */
static bool avoid_go_round(Stride *stride, bool polite, Vec2 *velocity) {
    Mover *mover = stride->walker.mover;
    float speed = v2_length(*velocity), side = mover->side < 0 ? -1.0f : 1.0f;
    Vec2 straight = v2_scale(*velocity, 1 / speed);
    Detour best = avoid_detour(stride, straight, side, polite);
    if (best.turn == 0) {
        mover->side = 0;
        return true;
    }
    if (mover->side == 0 || !best.possible) {
        Detour other = avoid_detour(stride, straight, -side, polite);
        if (other.possible && (!best.possible || other.turn < best.turn - 1e-4f)) {
            best = other;
            side = -side;
        }
    }
    if (!best.possible) return false;
    mover->side = side;
    *velocity = v2_scale(best.direction, speed);
    return true;
}

/* A half-plane of relative velocities that keep two bodies apart for `horizon`. Any tangent of the velocity obstacle
 * will do, and the nearest would only slow two who meet head-on, so this leans towards the side that they pass on. */
static HalfPlane avoid_obstacle_plane(const Neighbour *other, Vec2 closing, float horizon) {
    Vec2 towards = v2_scale(other->offset, 1 / other->distance), right = v2_right(towards);
    if (other->distance <= other->contact)
        return (HalfPlane){v2_scale(towards, -1), -pki_neighbour_gap(other) / AVOID_PARTING_TIME};
    float approach = v2_dot(closing, towards), aside = v2_dot(closing, right);
    float side = aside >= -0.02f * pki_max(approach, 0) ? 1.0f : -1.0f;
    float back = other->distance / horizon - approach, across = fabsf(aside) + 0.4f * pki_max(approach, 0);
    float length = sqrtf(back * back + across * across), leg = other->contact / other->distance;
    float cosine = back > leg * length ? back / length : leg, sine = sqrtf(pki_max(1 - cosine * cosine, 0));
    return (HalfPlane){v2_add(v2_scale(towards, -cosine), v2_scale(right, side * sine)),
                       (other->contact - cosine * other->distance) / horizon};
}

/* The agent does all the avoiding of one who moves at `theirs` whatever happens. */
static HalfPlane avoid_alone(const Stride *stride, const Neighbour *other, Vec2 theirs, float horizon) {
    HalfPlane plane = avoid_obstacle_plane(other, v2_sub(stride->body->velocity, theirs), horizon);
    plane.least += v2_dot(plane.normal, theirs);
    return plane;
}

static HalfPlane avoid_together(const Stride *stride, const Neighbour *other, float horizon) {
    Vec2 ours = stride->body->velocity, theirs = other->body->velocity;
    HalfPlane plane = avoid_obstacle_plane(other, v2_sub(ours, theirs), horizon);
    plane.least = (plane.least + v2_dot(plane.normal, v2_add(ours, theirs))) / 2;
    return plane;
}

/* Adds the planes of those who outrank the agent. If one of them makes it move, it takes on that one's rank and
 * leans out of its line. */
static void avoid_make_way(Stride *stride, HalfPlanes *planes, Vec2 *preferred) {
    Mover *mover = stride->walker.mover;
    const Neighbour *pusher = NULL;
    for (uint32_t i = 0; i < stride->near.count; i++) {
        const Neighbour *other = &stride->near.at[i];
        if (!avoid_outranks(stride, other->slot, stride->walker.slot)) continue;
        mover->flags |= MOVER_OUTRANKED;
        HalfPlane plane = avoid_alone(stride, other, other->body->intent, AVOID_PUSH_HORIZON);
        pki_half_planes_add(planes, plane);
        bool pushes = plane.least > 0.02f && v2_dot(other->body->intent, other->offset) < 0;
        if (pushes && (!pusher || other->body->rank > pusher->body->rank)) pusher = other;
    }
    if (!pusher) return;
    mover->flags |= MOVER_PUSHED;
    mover->rank = pusher->body->rank - AVOID_RANK_LOSS;
    Vec2 push = pusher->body->intent;
    bool straight_on = v2_dot(mover->intent, push) > 0.9f * v2_length(mover->intent) * v2_length(push);
    mover->push_wear = pusher->body->push_wear + (straight_on ? 1u : AVOID_WEAR_OF_A_BEND);
    Vec2 across = v2_right(push);
    *preferred = v2_add(*preferred, v2_scale(across, v2_dot(across, pusher->offset) > 0 ? -0.3f : 0.3f));
}

static void avoid_add_peers(const Stride *stride, HalfPlanes *planes) {
    uint32_t slot = stride->walker.slot;
    float horizon = avoid_horizon(stride);
    for (uint32_t i = 0; i < stride->near.count; i++) {
        const Neighbour *other = &stride->near.at[i];
        if (pki_body_stands(other->body) || avoid_outranks(stride, other->slot, slot)) continue;
        if (avoid_outranks(stride, slot, other->slot)) continue;
        bool shares = other->body->flags & BODY_WALKS;
        pki_half_planes_add(planes, shares ? avoid_together(stride, other, horizon)
                                           : avoid_alone(stride, other, other->body->velocity, horizon));
    }
}

/* Walls are found by running into them, which costs less than listing them. True if `velocity` met a new one. */
static bool avoid_find_wall(Stride *stride, Vec2 velocity) {
    const Walker *walker = &stride->walker;
    NavPoint from = walker->mover->foothold;
    float horizon = pki_max(AVOID_WALL_HORIZON, stride->dt);
    NavHit hit;
    if (pki_ground_walk_ray(&walker->ground, from, v2_add(v3_plan(from.at), v2_scale(velocity, horizon)), &hit)) return false;
    float room = pki_max(v2_dot(v3_plan(v3_sub(from.at, hit.end.at)), hit.normal), 0);
    if (v2_dot(velocity, hit.normal) * horizon > -room - 0.001f) return false;
    pki_half_planes_add(&stride->walls, (HalfPlane){hit.normal, -room / horizon});
    return true;
}

/* One whom a wall keeps from stepping aside would stop dead instead. It only slows, and leaves the rest to its peers.
 */
static void avoid_excuse(HalfPlane wall, Vec2 preferred, HalfPlanes *planes, uint32_t first_peer) {
    Vec2 along = v2_add(preferred, v2_scale(wall.normal, pki_max(wall.least - v2_dot(preferred, wall.normal), 0)));
    for (uint32_t i = first_peer; i < planes->count; i++) {
        HalfPlane *plane = &planes->at[i];
        if (v2_dot(plane->normal, wall.normal) < -0.7f)
            plane->least = pki_min(plane->least, 0.8f * v2_dot(plane->normal, along));
    }
}

static void avoid_append(HalfPlanes *planes, const HalfPlanes *more) {
    for (uint32_t i = 0; i < more->count; i++) pki_half_planes_add(planes, more->at[i]);
}

Vec2 pki_avoid_choose(Stride *stride) {
    Mover *mover = stride->walker.mover;
    Vec2 preferred = stride->wanted;
    bool walks = stride->body->flags & BODY_WALKS;
    if (walks && v2_dot(preferred, preferred) > 0) {
        bool polite = !(stride->body->flags & BODY_INSISTS);
        if (!avoid_go_round(stride, polite, &preferred) && polite) mover->held_up = 2 * AVOID_PATIENCE;
    }
    HalfPlanes bodies, planes;
    bodies.count = 0;
    for (uint32_t i = 0; i < stride->near.count; i++) {
        const Neighbour *other = &stride->near.at[i];
        if (!(other->body->flags & BODY_YIELDS) && pki_body_stands(other->body))
            pki_half_planes_add(&bodies, avoid_contact_plane(stride, other));
    }
    avoid_make_way(stride, &bodies, &preferred);
    uint32_t first_peer = bodies.count;
    if (walks) avoid_add_peers(stride, &bodies);
    for (;;) {
        planes.count = 0;
        avoid_append(&planes, &stride->walls);
        avoid_append(&planes, &bodies);
        Vec2 velocity = pki_half_planes_solve(&planes, preferred, stride->top_speed);
        if (stride->walls.count == AVOID_WALL_TRIES || !avoid_find_wall(stride, velocity)) return velocity;
        avoid_excuse(stride->walls.at[stride->walls.count - 1], preferred, &bodies, first_peer);
    }
}

Vec2 pki_avoid_limit(const Stride *stride, Vec2 velocity) {
    float speed = v2_length(velocity);
    HalfPlanes planes;
    planes.count = 0;
    for (uint32_t i = 0; i < stride->near.count; i++)
        if (avoid_allowance(stride, &stride->near.at[i]) < speed * stride->dt)
            pki_half_planes_add(&planes, avoid_contact_plane(stride, &stride->near.at[i]));
    if (!planes.count) return velocity;
    avoid_append(&planes, &stride->walls);
    return pki_half_planes_solve(&planes, velocity, speed);
}
