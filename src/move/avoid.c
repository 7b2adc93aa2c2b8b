/* Avoidance: adjusting the desired velocity for other bodies.
 *
 * Standing bodies are walked round, on one side. Moving ones are avoided by reciprocal velocity obstacles (ORCA),
 * except that an agent does all of the avoiding of one who has right of way over it. Whatever comes of that, no body
 * closes more than its share of the gap to another in a step, so none can overlap by more than a set fraction. */
#include "move/steering.h"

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

/* The lanes in which a relative velocity brings two bodies into contact within `horizon`, or keeps them there. */
PKI_INLINE Bits4 avoid_meets(const NeighbourGroup *others, Vec2x4 closing, Floats4 horizon) {
    Floats4 approach = v2x4_dot(others->offset, closing), speed_squared = v2x4_dot(closing, closing);
    Floats4 time = f4_select(f4_less(approach, f4_mul(horizon, speed_squared)),
                             f4_div(approach, f4_max(speed_squared, f4_splat(1e-20f))), horizon);
    Vec2x4 nearest = v2x4_sub(others->offset, v2x4_scale(closing, time));
    Floats4 reach_squared = f4_mul(f4_mul(others->contact, others->contact), f4_splat(0.9999f));
    Bits4 approaches = f4_less(f4_splat(0), approach);
    return b4_or(b4_and(approaches, f4_less(v2x4_dot(nearest, nearest), reach_squared)),
                 b4_unless(f4_less(others->distance, f4_mul(others->contact, f4_splat(0.99f))), approaches));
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
    if (!(other->body->flags & BODY_SHARES)) return gap;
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
    for (uint32_t i = 0; i < step->near->count && !avoid_is_out_of_reach(&step->near->at[i], length); i++) {
        const Neighbour *other = &step->near->at[i];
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

/* The neighbours that the desired velocity would meet. Its superiors are taken to move as they intend. */
static uint32_t avoid_find_meetings(const MoveStep *step) {
    const Floats4 own_horizon = f4_splat(avoid_horizon(step));
    uint32_t met = 0;
    for (uint32_t i = 0; i < step->near->count; i += 4) {
        const NeighbourGroup *others = &step->near->groups[i / 4];
        Bits4 superior = b4_from_set(step->superiors >> i);
        Vec2x4 closing = v2x4_sub(v2x4_splat(step->desired), v2x4_select(superior, others->intent, others->velocity));
        met |= b4_signs(avoid_meets(others, closing, f4_select(superior, f4_splat(AVOID_HORIZON), own_horizon))) << i;
    }
    return met;
}

bool pki_avoid_is_clear(const MoveStep *step) {
    uint32_t minded = step->body->flags & BODY_WALKS ? pki_neighbours_all(step->near) : step->superiors;
    minded &= ~step->near->standing;
    if (minded && minded & avoid_find_meetings(step)) return false;
    float speed = step->near->standing ? v2_length(step->desired) : 0;
    EACH_NEIGHBOUR (i, speed > 0 ? step->near->standing : 0)
        if (avoid_blocks(step, &step->near->at[i], v2_scale(step->desired, 1 / speed))) return false;
    return pki_avoid_allows(step, v2_scale(step->desired, step->dt));
}

/* The standing bodies to walk round. One that stands on the goal is walked up to, and only a `polite` agent walks round
 * one that could be made to give way. */
static uint32_t avoid_find_obstacles(const MoveStep *step, uint32_t inferiors, bool polite) {
    const Mover *mover = step->ref.mover;
    uint32_t obstacles = 0;
    EACH_NEIGHBOUR (i, step->near->standing) {
        const Neighbour *other = &step->near->at[i];
        if (!pki_way_is_immovable(step, other) && (!polite || inferiors >> i & 1)) continue;
        if (mover->follow.next + 1 != mover->follow.count ||
            v3_plan_distance(other->body->position, mover->follow.corner) >= other->contact)
            obstacles |= 1u << i;
    }
    return obstacles;
}

typedef struct Tangent {
    Vec2 direction;
    float turn; /* rises with the angle turned: 0 for none, 1 for a right angle */
    bool possible;
} Tangent;

/* Turns to one side, from tangent to tangent, until no standing body is in the way. */
static Tangent avoid_tangent(const MoveStep *step, uint32_t obstacles, Vec2 straight, float side, bool polite) {
    Tangent way = {straight, 0, true};
    float walk = 0;
    uint32_t passed = 0;
    for (uint32_t untried = obstacles; untried;) {
        uint32_t i = pki_lowest_bit(untried);
        const Neighbour *other = &step->near->at[i];
        untried &= untried - 1;
        if (!avoid_blocks(step, other, way.direction)) continue;
        Vec2 towards = v2_scale(other->offset, 1 / other->distance);
        float sine = pki_min((other->contact + AVOID_BERTH) / other->distance, 1), cosine = sqrtf(1 - sine * sine);
        Vec2 tangent = v2_add(v2_scale(towards, cosine), v2_scale(v2_right(towards), side * sine));
        way.turn += 1 - v2_dot(tangent, way.direction);
        way.direction = tangent;
        walk = pki_max(other->distance * cosine, other->contact / 4);
        passed |= 1u << i;
        untried = obstacles & ~passed; /* the new direction may meet a nearer one */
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
static void avoid_go_round(MoveStep *step, uint32_t inferiors, Vec2 *velocity) {
    Avoidance *avoid = &step->ref.mover->avoid;
    bool polite = !(step->body->flags & BODY_INSISTS);
    uint32_t obstacles = avoid_find_obstacles(step, inferiors, polite);
    float speed = v2_length(*velocity), side = avoid->side < 0 ? -1.0f : 1.0f;
    Vec2 straight = v2_scale(*velocity, 1 / speed);
    Tangent best = avoid_tangent(step, obstacles, straight, side, polite);
    if (best.turn == 0) {
        avoid->side = 0;
        return;
    }
    step->no_way_round = !best.possible && avoid->side != 0 && !polite;
    if (avoid->side == 0 || !best.possible) {
        Tangent other = avoid_tangent(step, obstacles, straight, -side, polite);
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

/* Four HalfPlanes. */
typedef struct HalfPlaneGroup {
    Vec2x4 normal;
    Floats4 least;
} HalfPlaneGroup;

/* A half-plane of relative velocities that keep two bodies apart for `horizon`. Any tangent of the velocity obstacle
 * will do, and the nearest would only slow two who meet head-on, so this leans towards the side that they pass on. */
PKI_INLINE HalfPlaneGroup avoid_obstacle_planes(const NeighbourGroup *others, Vec2x4 closing, Floats4 horizon) {
    const Floats4 zero = f4_splat(0), one = f4_splat(1), distance = others->distance, contact = others->contact;
    Vec2x4 towards = v2x4_scale(others->offset, f4_div(one, distance)), right = v2x4_right(towards);
    Floats4 approach = v2x4_dot(closing, towards), aside = v2x4_dot(closing, right), onrush = f4_max(approach, zero);
    Floats4 side = f4_select(f4_at_most(f4_mul(f4_splat(-0.02f), onrush), aside), one, f4_splat(-1));
    Floats4 back = f4_sub(f4_div(distance, horizon), approach);
    Floats4 across = f4_add(f4_abs(aside), f4_mul(f4_splat(0.4f), onrush));
    Floats4 length = v2x4_length((Vec2x4){back, across}), leg = f4_div(contact, distance);
    Floats4 cosine = f4_select(f4_less(f4_mul(leg, length), back), f4_div(back, f4_max(length, f4_splat(1e-20f))), leg);
    Floats4 sine = f4_sqrt(f4_max(f4_sub(one, f4_mul(cosine, cosine)), zero));
    Vec2x4 normal = v2x4_add(v2x4_scale(towards, f4_negate(cosine)), v2x4_scale(right, f4_mul(side, sine)));
    Floats4 least = f4_div(f4_sub(contact, f4_mul(cosine, distance)), horizon);
    /* Two that touch already must part. */
    Bits4 touches = f4_at_most(distance, contact);
    Floats4 parting = f4_div(f4_negate(f4_sub(distance, contact)), f4_splat(AVOID_PARTING_TIME));
    return (HalfPlaneGroup){v2x4_select(touches, v2x4_scale(towards, f4_splat(-1)), normal),
                            f4_select(touches, parting, least)};
}

/* A half-plane of the agent's velocities for each neighbour. It shares the avoiding with one who walks. It does all of
 * it for any other, and for a superior, who is taken to move as it intends. */
static void avoid_find_planes(const MoveStep *step, HalfPlane out[4 * NEIGHBOUR_GROUPS]) {
    const Vec2x4 ours = v2x4_splat(step->body->velocity);
    const Floats4 own_horizon = f4_splat(avoid_horizon(step));
    for (uint32_t i = 0; i < step->near->count; i += 4) {
        const NeighbourGroup *others = &step->near->groups[i / 4];
        Bits4 superior = b4_from_set(step->superiors >> i);
        Bits4 shares = b4_unless(b4_from_set(step->near->walking >> i), superior);
        Vec2x4 theirs = v2x4_select(superior, others->intent, others->velocity);
        HalfPlaneGroup planes = avoid_obstacle_planes(others, v2x4_sub(ours, theirs),
                                                      f4_select(superior, f4_splat(AVOID_PUSH_HORIZON), own_horizon));
        Floats4 alone = f4_add(planes.least, v2x4_dot(planes.normal, theirs));
        Floats4 half = f4_mul(f4_add(planes.least, v2x4_dot(planes.normal, v2x4_add(ours, theirs))), f4_splat(0.5f));
        f4_store_rows(&out[i], &out[i + 1], &out[i + 2], &out[i + 3],
                      (Floats4[]){planes.normal.x, planes.normal.z, f4_select(shares, half, alone), f4_splat(0)});
    }
}

/* Adds the planes of those who have right of way. If one of them makes the agent move, it leans out of that one's line.
 */
static void avoid_make_way(MoveStep *step, const HalfPlane *by_neighbour, HalfPlanes *planes, Vec2 *preferred) {
    const Neighbour *pusher = NULL;
    EACH_NEIGHBOUR (i, step->superiors) {
        const Neighbour *other = &step->near->at[i];
        pki_half_planes_add(planes, by_neighbour[i]);
        bool pushes = (by_neighbour[i].least > 0.02f) & (v2_dot(other->body->intent, other->offset) < 0);
        if (pushes && (!pusher || pki_priority_beats(other->body->priority, pusher->body->priority))) pusher = other;
    }
    step->outranked = step->superiors != 0;
    step->pusher = pusher;
    if (!pusher) return;
    Vec2 across = v2_right(pusher->body->intent);
    *preferred = v2_add(*preferred, v2_scale(across, v2_dot(across, pusher->offset) > 0 ? -0.3f : 0.3f));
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
    uint32_t inferiors = pki_way_inferiors(step);
    if (walks && v2_dot(preferred, preferred) > 0) avoid_go_round(step, inferiors, &preferred);
    HalfPlane by_neighbour[4 * NEIGHBOUR_GROUPS];
    avoid_find_planes(step, by_neighbour);
    HalfPlanes bodies, planes;
    bodies.count = 0;
    EACH_NEIGHBOUR (i, step->near->standing)
        if (!(step->near->at[i].body->flags & BODY_YIELDS))
            pki_half_planes_add(&bodies, avoid_contact_plane(step, &step->near->at[i]));
    avoid_make_way(step, by_neighbour, &bodies, &preferred);
    uint32_t first_peer = bodies.count;
    uint32_t peers = pki_neighbours_all(step->near) & ~(step->near->standing | step->superiors | inferiors);
    EACH_NEIGHBOUR (i, walks ? peers : 0) pki_half_planes_add(&bodies, by_neighbour[i]);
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
    for (uint32_t i = 0; i < step->near->count && !avoid_is_out_of_reach(&step->near->at[i], speed * step->dt); i++)
        if (avoid_allowance(step, &step->near->at[i]) < speed * step->dt)
            pki_half_planes_add(&planes, avoid_contact_plane(step, &step->near->at[i]));
    if (!planes.count) return velocity;
    avoid_append(&planes, &step->walls);
    return pki_half_planes_solve(&planes, velocity, speed);
}
