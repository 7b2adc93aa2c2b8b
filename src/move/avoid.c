/* Avoidance: adjusting the desired velocity for other bodies.
 *
 * Standing bodies are walked round, on one side. Moving ones are avoided by reciprocal velocity obstacles (ORCA),
 * except that an agent does all of the avoiding of one who has right of way over it. Whatever comes of that, no body
 * closes more than its share of the gap to another in a step, so none can overlap by more than a set fraction. */
#include "move/steering.h"

/* Moving bodies may press into each other by this share of the smaller radius, which lets a crowd flow. */
#define AVOID_SQUEEZE 0.15f
/* Bodies that overlap by this share were placed so, and may pass through each other to get apart. */
#define AVOID_HEAPED 0.5f
/* The room left when passing a standing body, in metres. */
#define AVOID_BERTH 0.03f
/* Seconds that overlapping bodies take to part, and how far ahead walls and pushers are avoided. */
#define AVOID_PARTING_TIME 0.15f
#define AVOID_WALL_HORIZON 0.12f
#define AVOID_PUSH_HORIZON 0.4f

enum {
    AVOID_WALL_TRIES = 3
};

/* Whether a relative velocity brings two bodies into contact within `horizon`, or keeps them there. */
static bool avoid_meets(const Neighbour *other, Vec2 closing, float horizon) {
    float approach = v2_dot(other->offset, closing), speed_squared = v2_dot(closing, closing);
    if (approach <= 0) return other->distance < other->contact * 0.99f;
    float time = approach < horizon * speed_squared ? approach / speed_squared : horizon;
    Vec2 nearest = v2_sub(other->offset, v2_scale(closing, time));
    return v2_dot(nearest, nearest) < other->contact * other->contact * 0.9999f;
}

/* An agent on its last leg need not mind what lies beyond its goal. */
static float avoid_horizon(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    if (mover->follow.next + 1 != mover->follow.count) return AVOID_HORIZON;
    return pki_clamp(step->free_walk / step->top_speed, AVOID_PARTING_TIME, AVOID_HORIZON);
}

/* How far the agent may move towards a neighbour. The neighbour keeps to its own share. */
static float avoid_allowance(const MoveStep *step, const Neighbour *other) {
    float gap = pki_neighbour_gap(other);
    if (gap < -AVOID_HEAPED * pki_min(step->body->radius, other->body->radius)) return other->contact;
    if (!(other->body->flags & (BODY_WALKS | BODY_YIELDS | BODY_DRIVEN))) return gap;
    return (gap + AVOID_SQUEEZE * pki_min(step->body->radius, other->body->radius)) / 2;
}

static HalfPlane avoid_contact_plane(const MoveStep *step, const Neighbour *other) {
    return (HalfPlane){v2_scale(other->offset, -1 / other->distance),
                       -pki_max(avoid_allowance(step, other), 0) / step->dt};
}

/* Whether a neighbour is too far off for a move of this length to matter. The later ones are further still. */
static bool avoid_is_out_of_reach(const Neighbour *other, float length) {
    return pki_neighbour_gap(other) > 2 * length;
}

bool pki_avoid_allows(const MoveStep *step, Vec2 move) {
    float length = v2_length(move);
    for (uint32_t i = 0; i < step->near.count && !avoid_is_out_of_reach(&step->near.at[i], length); i++) {
        const Neighbour *other = &step->near.at[i];
        /* The slack is for rounding. It cannot build up, since the allowance goes below zero. */
        float most = pki_max(avoid_allowance(step, other) + 0.002f, 1e-6f);
        if (v2_dot(move, other->offset) > most * other->distance) return false;
    }
    return true;
}

/* Whether a standing body lies across a walk in a unit direction. */
static bool avoid_blocks(const MoveStep *step, const Neighbour *other, Vec2 direction) {
    float ahead = v2_dot(other->offset, direction), aside = v2_cross(direction, other->offset);
    float depth = other->contact * other->contact * 0.9999f - aside * aside;
    if (ahead <= 0 || depth <= 0) return false;
    return ahead - sqrtf(depth) < pki_min(step->free_walk, step->top_speed * AVOID_HORIZON + other->contact);
}

bool pki_avoid_is_clear(const MoveStep *step) {
    bool walks = step->body->flags & BODY_WALKS;
    float speed = v2_length(step->desired);
    for (uint32_t i = 0; i < step->near.count; i++) {
        const Neighbour *other = &step->near.at[i];
        if (pki_body_stands(other->body)) {
            if (speed > 0 && avoid_blocks(step, other, v2_scale(step->desired, 1 / speed))) return false;
        } else if (pki_way_must_yield(step, other)) {
            if (avoid_meets(other, v2_sub(step->desired, other->body->intent), AVOID_HORIZON)) return false;
        } else if (walks && avoid_meets(other, v2_sub(step->desired, other->body->velocity), avoid_horizon(step))) {
            return false;
        }
    }
    return pki_avoid_allows(step, v2_scale(step->desired, step->dt));
}

/* Whether a standing body is one to walk round. One that stands on the goal is walked up to, and only a `polite` agent
 * walks round one that could be made to give way. */
static bool avoid_is_obstacle(const MoveStep *step, const Neighbour *other, bool polite) {
    const Mover *mover = step->ref.mover;
    if (!pki_body_stands(other->body)) return false;
    if (!pki_way_is_immovable(step, other) && (!polite || pki_way_goes_before(step, other))) return false;
    return mover->follow.next + 1 != mover->follow.count ||
           v3_plan_distance(other->body->position, mover->follow.corner) >= other->contact;
}

typedef struct Tangent {
    Vec2 direction;
    float turn; /* rises with the angle turned: 0 for none, 1 for a right angle */
    bool possible;
} Tangent;

/* Turns to one side, from tangent to tangent, until no standing body is in the way. */
static Tangent avoid_tangent(const MoveStep *step, Vec2 straight, float side, bool polite) {
    Tangent way = {straight, 0, true};
    float walk = 0;
    uint32_t passed = 0;
    for (uint32_t i = 0; i < step->near.count; i++) {
        const Neighbour *other = &step->near.at[i];
        if (passed >> i & 1 || !avoid_blocks(step, other, way.direction)) continue;
        if (!avoid_is_obstacle(step, other, polite)) continue;
        Vec2 towards = v2_scale(other->offset, 1 / other->distance);
        float sine = pki_min((other->contact + AVOID_BERTH) / other->distance, 1), cosine = sqrtf(1 - sine * sine);
        Vec2 tangent = v2_add(v2_scale(towards, cosine), v2_scale(v2_right(towards), side * sine));
        way.turn += 1 - v2_dot(tangent, way.direction);
        way.direction = tangent;
        walk = pki_max(other->distance * cosine, other->contact / 4);
        passed |= 1u << i;
        i = PKI_NONE; /* the new direction may meet a nearer one */
    }
    if (!passed) return way;
    float cosine = v2_dot(way.direction, straight);
    bool went_behind = v2_cross(straight, way.direction) * side < -0.01f;
    way.turn = pki_max(went_behind ? 3 + cosine : 1 - cosine, 1e-6f);
    const MoverRef *ref = &step->ref;
    NavHit hit;
    Vec2 end = v2_add(v3_plan(ref->mover->motion.nav.at), v2_scale(way.direction, walk));
    way.possible =
        way.turn < (polite ? 0.9f : 3) && pki_ground_walk_ray(&ref->ground, ref->mover->motion.nav, end, &hit);
    return way;
}

/* Turns `velocity` to pass standing bodies, if there is a way. It keeps to the side that it chose while that is open.
 */
static void avoid_go_round(MoveStep *step, Vec2 *velocity) {
    Avoidance *avoid = &step->ref.mover->avoid;
    bool polite = !(step->body->flags & BODY_INSISTS);
    float speed = v2_length(*velocity), side = avoid->side < 0 ? -1.0f : 1.0f;
    Vec2 straight = v2_scale(*velocity, 1 / speed);
    Tangent best = avoid_tangent(step, straight, side, polite);
    if (best.turn == 0) {
        avoid->side = 0;
        return;
    }
    step->no_way_round = !best.possible && avoid->side != 0 && !polite;
    if (avoid->side == 0 || !best.possible) {
        Tangent other = avoid_tangent(step, straight, -side, polite);
        if (other.possible && (!best.possible || other.turn < best.turn - 1e-4f)) {
            best = other;
            side = -side;
        }
    }
    step->no_way_round |= !best.possible;
    if (!best.possible) return;
    avoid->side = (int32_t)side;
    *velocity = v2_scale(best.direction, speed);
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
static HalfPlane avoid_alone(const MoveStep *step, const Neighbour *other, Vec2 theirs, float horizon) {
    HalfPlane plane = avoid_obstacle_plane(other, v2_sub(step->body->velocity, theirs), horizon);
    plane.least += v2_dot(plane.normal, theirs);
    return plane;
}

static HalfPlane avoid_together(const MoveStep *step, const Neighbour *other, float horizon) {
    Vec2 ours = step->body->velocity, theirs = other->body->velocity;
    HalfPlane plane = avoid_obstacle_plane(other, v2_sub(ours, theirs), horizon);
    plane.least = (plane.least + v2_dot(plane.normal, v2_add(ours, theirs))) / 2;
    return plane;
}

/* Adds the planes of those who have right of way. If one of them makes the agent move, it leans out of that one's line.
 */
static void avoid_make_way(MoveStep *step, HalfPlanes *planes, Vec2 *preferred) {
    const Neighbour *pusher = NULL;
    for (uint32_t i = 0; i < step->near.count; i++) {
        const Neighbour *other = &step->near.at[i];
        if (!pki_way_must_yield(step, other)) continue;
        step->outranked = true;
        HalfPlane plane = avoid_alone(step, other, other->body->intent, AVOID_PUSH_HORIZON);
        pki_half_planes_add(planes, plane);
        bool pushes = plane.least > 0.02f && v2_dot(other->body->intent, other->offset) < 0;
        if (pushes && (!pusher || pki_priority_beats(other->body->priority, pusher->body->priority))) pusher = other;
    }
    step->pusher = pusher;
    if (!pusher) return;
    Vec2 across = v2_right(pusher->body->intent);
    *preferred = v2_add(*preferred, v2_scale(across, v2_dot(across, pusher->offset) > 0 ? -0.3f : 0.3f));
}

static void avoid_add_peers(const MoveStep *step, HalfPlanes *planes) {
    float horizon = avoid_horizon(step);
    for (uint32_t i = 0; i < step->near.count; i++) {
        const Neighbour *other = &step->near.at[i];
        if (pki_body_stands(other->body) || pki_way_must_yield(step, other)) continue;
        if (pki_way_goes_before(step, other)) continue;
        bool shares = other->body->flags & BODY_WALKS;
        pki_half_planes_add(planes, shares ? avoid_together(step, other, horizon)
                                           : avoid_alone(step, other, other->body->velocity, horizon));
    }
}

/* Walls are found by running into them, which costs less than listing them. True if `velocity` met a new one. */
static bool avoid_find_wall(MoveStep *step, Vec2 velocity) {
    const MoverRef *ref = &step->ref;
    NavPoint from = ref->mover->motion.nav;
    float horizon = pki_max(AVOID_WALL_HORIZON, step->dt);
    NavHit hit;
    if (pki_ground_walk_ray(&ref->ground, from, v2_add(v3_plan(from.at), v2_scale(velocity, horizon)), &hit))
        return false;
    float room = pki_max(v2_dot(v3_plan(v3_sub(from.at, hit.end.at)), hit.normal), 0);
    if (v2_dot(velocity, hit.normal) * horizon > -room - 0.001f) return false;
    pki_half_planes_add(&step->walls, (HalfPlane){hit.normal, -room / horizon});
    return true;
}

/* An agent that a wall keeps from stepping aside would stop dead instead. This relaxes the planes that push it towards
 * the wall, so that it only slows, and leaves the rest of the avoiding to its peers. */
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

Vec2 pki_avoid_choose(MoveStep *step) {
    Vec2 preferred = step->desired;
    bool walks = step->body->flags & BODY_WALKS;
    if (walks && v2_dot(preferred, preferred) > 0) avoid_go_round(step, &preferred);
    HalfPlanes bodies, planes;
    bodies.count = 0;
    for (uint32_t i = 0; i < step->near.count; i++) {
        const Neighbour *other = &step->near.at[i];
        if (!(other->body->flags & BODY_YIELDS) && pki_body_stands(other->body))
            pki_half_planes_add(&bodies, avoid_contact_plane(step, other));
    }
    avoid_make_way(step, &bodies, &preferred);
    uint32_t first_peer = bodies.count;
    if (walks) avoid_add_peers(step, &bodies);
    for (;;) {
        planes.count = 0;
        avoid_append(&planes, &step->walls);
        avoid_append(&planes, &bodies);
        Vec2 velocity = pki_half_planes_solve(&planes, preferred, step->top_speed);
        if (step->walls.count == AVOID_WALL_TRIES || !avoid_find_wall(step, velocity)) return velocity;
        avoid_excuse(step->walls.at[step->walls.count - 1], preferred, &bodies, first_peer);
    }
}

Vec2 pki_avoid_limit(const MoveStep *step, Vec2 velocity) {
    float speed = v2_length(velocity);
    HalfPlanes planes;
    planes.count = 0;
    for (uint32_t i = 0; i < step->near.count && !avoid_is_out_of_reach(&step->near.at[i], speed * step->dt); i++)
        if (avoid_allowance(step, &step->near.at[i]) < speed * step->dt)
            pki_half_planes_add(&planes, avoid_contact_plane(step, &step->near.at[i]));
    if (!planes.count) return velocity;
    avoid_append(&planes, &step->walls);
    return pki_half_planes_solve(&planes, velocity, speed);
}
