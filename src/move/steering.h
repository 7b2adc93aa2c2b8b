/* One agent's step, and the parts that it goes through. walk.c calls them in this order:
 *
 *   follow.c        the path gives a desired velocity
 *   right_of_way.c  decides who makes way for whom, and may have the agent wait or step out instead
 *   passages.c      keeps it to the right of oncoming traffic, and tells right of way when to wait for that
 *   avoid.c         adjusts the desired velocity for other bodies
 *   integrate.c     moves the body, as far as its acceleration, walls and other bodies allow
 *   facing.c        turns it
 *
 * Avoidance and right of way are updated about 15 times a second, and the rest in every step. cruise.c is a short cut
 * for the steps in which nothing happens. */
#ifndef PKI_MOVE_STEERING_H
#define PKI_MOVE_STEERING_H

#include "move/half_planes.h"
#include "move/neighbours.h"
#include "move/route.h"

/* How many seconds ahead agents avoid one another. */
#define AVOID_HORIZON 0.75f
/* How near counts as there, in metres, for a body that is jostled or that the host moves. */
#define MOVE_NEAR_ENOUGH 0.02f
/* Seconds without progress after which something is taken to be wrong. */
#define MOVE_STALL_TIME 1.0f
/* A moving goal has stopped once its next move is this many seconds late. */
#define MOVE_GOAL_GRACE 0.1f
/* How much faster than a moving goal an agent goes for each metre that it is behind, in metres a second. */
#define FOLLOW_CATCH_UP 5.0f
/* Metres by which the home stretch is longer than it need be. */
#define FOLLOW_HOME_MARGIN 0.3f
/* Metres a second each second, for slowing into a corner if the type gives no rate. */
#define FOLLOW_CORNER_BRAKING 8.0f
/* Moving bodies may press into each other by this share of the smaller radius, which lets a crowd flow. */
#define AVOID_SQUEEZE 0.15f
/* Two directions that differ by less than this many radians are the same. */
#define FACING_SAME_WAY 1e-4f
/* Seconds over which a swerving agent's velocity follows the one that avoidance chose. */
#define INTEGRATE_SMOOTHING 0.08f

enum {
    MOVE_PREFETCH_AHEAD = 80, /* agents: beyond those of a cruise and of the next */
    MOST_PENDING_TURNS = 16
};

/* What facing.c needs to know of a step. It loads this 16 bytes at a time. */
typedef struct PendingTurn {
    Vec2 way; /* to face of its own accord, or zero */
    Vec2 velocity;
    float from, rate, dt; /* degrees, degrees a second, and seconds */
    uint32_t flags;
    Agent *agent;
    Facing *facing;
} PendingTurn;

typedef struct PendingTurns {
    uint32_t count;
    PendingTurn at[MOST_PENDING_TURNS];
} PendingTurns;

typedef struct MoveStep {
    MoverRef ref;
    const Body *body;
    const MoveLimits *limits;
    float dt;
    float widest, fastest; /* the largest radius and top speed of any body */
    bool updates;          /* this is an avoidance update; otherwise `near` holds only bodies that it might touch */
    bool has_areas, has_closed_doors; /* of the world */
    bool prefetches;                  /* it is a large crowd */
    bool asks_footing;                /* only the host knows whether a step off the path is possible */
    struct Cruise *cruise;            /* where uneventful steps are left for later; null to take each at once */
    bool host_moves;
    float area_speed; /* what the areas that it stands in multiply its speed by */
    float top_speed;
    Neighbours *near; /* room for its neighbours */
    bool has_looked;  /* they are there already, as far as the usual range */

    /* From following the path. */
    bool nearly_there; /* it is on its home stretch */
    Vec2 direction;    /* a unit vector, or zero */
    float speed;       /* at which it would walk if it were alone */
    Vec2 desired;      /* their product, less what would overshoot; right of way may replace it */
    float free_walk;   /* how far it means to go in that direction */
    float goal_room;   /* both radii, if a body stands on its goal */
    float halt_in;     /* metres to where it must wait for a door or a connection; infinity if nowhere */

    /* From an avoidance update. */
    uint32_t superiors;      /* the neighbours that have right of way over it, a bit for each */
    const Neighbour *pusher; /* the body of highest priority that makes it move, or null */
    bool outranked;          /* some neighbour has right of way over it */
    bool no_way_round;       /* standing bodies bar the side that it was passing on, or both sides */
    HalfPlanes walls;        /* those that it ran into while choosing */

    bool held_up;    /* it has just gone much more slowly along its path than it wanted to */
    bool progressed; /* it has just got a worthwhile distance nearer to its goal */

    PendingTurns turns; /* of this job's earlier steps too */
} MoveStep;

PKI_INLINE void pki_step_bind(MoveStep *step, uint32_t index) {
    const pk_world *world = step->ref.job->world;
    pki_mover_bind(&step->ref, index);
    step->body = &world->movers->bodies.at[index];
    step->limits = pki_move_limits(world, step->ref.agent);
}

/* walk.c */

/* How far beyond touching a body looks at an avoidance update. */
PKI_INLINE float pki_walk_usual_reach(const Body *body, float dt) {
    float ahead = body->flags & BODY_WALKS ? 1.5f * AVOID_HORIZON : body->flags & BODY_DRIVEN ? 0 : AVOID_HORIZON;
    return body->top_speed * pki_max(ahead, 2 * dt);
}

/* The step is filled in as far as `has_looked`. */
void pki_walk_step(MoveStep *step);
/* The avoidance update of a body with BODY_RESTS, if nobody near could make it move. False if it needs a step. */
bool pki_walk_rest(const pk_world *world, uint32_t index, float widest, float dt);

/* bodies.c */

/* Of some bodies together. */
typedef struct CrowdSummary {
    uint32_t flags;        /* that any has */
    float widest, fastest; /* of the solid ones */
} CrowdSummary;

/* For a step of `dt` seconds. False if nobody has anything to do, or memory ran out. */
bool pki_bodies_gather(pk_world *world, float dt, CrowdSummary *all);

/* cruise.c */

enum {
    CRUISE_BATCH = 32
};

typedef struct Cruise {
    uint32_t count;
    uint32_t agents[CRUISE_BATCH];
} Cruise;

/* The part of the next test that an avoidance update may change. */
PKI_INLINE bool pki_cruise_suits_traffic(const Mover *mover, float top_speed, float dt) {
    return !mover->way.waits && mover->way.state <= WAY_YIELDING && mover->avoid.clearance >= 2 * (top_speed * dt);
}

/* Whether an agent's step may be uneventful, as far as its own state tells. It must also have no closed door to open
 * nearby, and go no faster than its top speed. Such an agent sends no event or query in this step, however the step is
 * taken, so it does not matter that it is taken out of turn. */
PKI_INLINE bool pki_cruise_suits(const Agent *agent, const Mover *mover, float top_speed, float dt, bool is_mapped) {
    const PathFollower *follow = &mover->follow;
    if (!pki_mover_has_path(mover) || pki_route_has_connection(mover) || follow->keeps_pace) return false;
    if (mover->motion.footing != FOOTING_GROUNDED || mover->motion.on_mesh != is_mapped) return false;
    if (mover->turn || mover->at_door || mover->opens_door || agent->flags & AGENT_HOST_MOVES) return false;
    if (top_speed <= 0 || follow->stalled + dt >= MOVE_STALL_TIME) return false;
    /* One that has strayed checks its corner from time to time, and whenever it is near. */
    Vec2 way = v3_plan(v3_sub(follow->corner, mover->motion.nav.at));
    bool rejoins =
        follow->strayed & (pki_min(follow->review_in, v2_dot(way, way) - 4.001f * agent->radius * agent->radius) <= 0);
    return pki_cruise_suits_traffic(mover, top_speed, dt) && !rejoins;
}

/* Takes the steps of the batch. The agents whose steps were eventful after all stay in it, unchanged. */
void pki_cruise_run(Cruise *cruise, MoveStep *step);

/* follow.c */

/* The rate at which it slows into stops; zero if it stops at once. */
PKI_INLINE float pki_follow_braking(const MoveLimits *limits) {
    return limits->deceleration > 0 ? limits->deceleration : limits->acceleration;
}

PKI_INLINE float pki_follow_corner_braking(const MoveLimits *limits) {
    return pki_follow_braking(limits) > 0 ? pki_follow_braking(limits) : FOLLOW_CORNER_BRAKING;
}

/* How far it goes from its top speed to a stop, if it starts to brake after this step. */
PKI_INLINE float pki_follow_stopping_distance(const MoveStep *step, float braking) {
    return step->top_speed * (step->dt + (braking > 0 ? step->top_speed / (2 * braking) : 0));
}

/* Notes that the goal is about to move to `goal`. True if that continues the same pursuit, and is no new goal. */
bool pki_follow_track_goal(const MoverRef *ref, Vec3 goal, bool match_pace);
/* For an agent that has strayed: makes sure that it heads for the right corner. */
void pki_follow_rejoin(const MoveStep *step);
/* How far from its goal the agent must start to look for a body that stands there. */
PKI_INLINE float pki_follow_home_stretch(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    float stretch = mover->order.within + step->body->radius + step->widest + FOLLOW_HOME_MARGIN,
          braking = pki_follow_braking(step->limits);
    if (braking > 0) stretch += v2_dot(mover->motion.velocity, mover->motion.velocity) / (2 * braking);
    return mover->follow.keeps_pace ? stretch + step->top_speed / FOLLOW_CATCH_UP : stretch;
}

/* Ends the order if the agent is near enough to its goal. With `among_bodies` it allows for those in `near`. */
bool pki_follow_try_arrival(MoveStep *step, float remaining, bool among_bodies);
/* Sets the desired velocity, from the path or by coasting. */
void pki_follow_steer(MoveStep *step);
/* The same for one that cruises, if it will surely neither get to its corner nor have to think of stopping. */
PKI_INLINE bool pki_follow_steer_freely(MoveStep *step) {
    const Mover *mover = step->ref.mover;
    const Vec2 way = v3_plan(v3_sub(mover->follow.corner, mover->motion.nav.at)), velocity = mover->motion.velocity;
    const float distance = v2_length(way), speed = step->top_speed, travel = 1.01f * speed * step->dt;
    float home = mover->order.within + step->body->radius + step->widest + FOLLOW_HOME_MARGIN + 0.01f;
    float spare = distance + mover->follow.beyond - home - travel, braking = pki_follow_braking(step->limits);
    if (distance <= travel || spare <= 0 || step->limits->corner_speed > 0) return false;
    if (braking > 0 && braking * spare <= 0.51f * pki_max(v2_dot(velocity, velocity), speed * speed)) return false;
    step->free_walk = distance;
    step->direction = v2_scale(way, 1 / distance);
    step->speed = speed;
    step->desired = v2_scale(step->direction, speed);
    return true;
}

/* For an agent that has made no progress for MOVE_STALL_TIME. */
void pki_follow_note_stall(const MoveStep *step);
/* For an agent that has arrived: sends it back to its goal if it was moved off, or if the goal has come free. */
void pki_follow_return(const MoveStep *step);

/* right_of_way.c */

enum {
    /* A push wears out as it is passed on, or it would go round and round in a throng long after its source had given
     * up. */
    WAY_MOST_WEAR = 32
};

PKI_INLINE bool pki_priority_beats(WayPriority one, WayPriority other) {
    int lead = (one.way_class - other.way_class) * 256 + (other.setbacks - one.setbacks);
    return 2 * lead + (one.distance < other.distance) > 0;
}

PKI_INLINE WayClass pki_way_class_of_walker(const Agent *agent, const Mover *mover) {
    const RightOfWay *way = &mover->way;
    if (mover->order.rest == REST_DISPLACED) return WAY_CLASS_RETURNING;
    if (way->setbacks) return WAY_CLASS_SET_BACK;
    if (way->overdue) return WAY_CLASS_OVERDUE;
    /* A member that crawls has next to no way to go, and would outrank the straggler that its squad has slowed for. */
    bool in_formation = mover->order.owner == MOVE_OWNER_SQUAD && way->gives_way;
    return in_formation && mover->order.speed > 0 && mover->order.speed < agent->speed / 3 ? WAY_CLASS_CRAWLING
                                                                                           : WAY_CLASS_WALKING;
}

/* The neighbours whose way the agent must keep out of, and those who must keep out of its way. */
uint32_t pki_way_superiors(const MoveStep *step);
uint32_t pki_way_inferiors(const MoveStep *step);
/* True if a neighbour stands in a way that no push from this agent will change. */
bool pki_way_is_immovable(const MoveStep *step, const Neighbour *other);
/* Replaces the desired velocity of an agent that waits or escapes. */
void pki_way_steer(MoveStep *step);
/* Changes state for what an avoidance update has found. True if the agent has just become blocked. */
bool pki_way_update(const MoveStep *step);
/* Changes state as time passes. */
void pki_way_tick(const MoveStep *step);
/* True if pki_way_tick would change nothing for an agent that is not held up or stalled, as for most. */
PKI_INLINE bool pki_way_is_calm(const RightOfWay *way) {
    return !(way->state | way->blockers | way->overdue | way->setbacks) &
           (way->timer + way->obstructed + way->in_vain + way->waited <= 0);
}

/* Has a standing agent step off the spot where it is. */
void pki_way_clear_off(const MoverRef *ref);

/* passages.c */

/* The width of the navmesh across a unit direction, in the agent's diameters, up to a few. */
float pki_passage_width(const MoveStep *step, Vec2 direction);
/* Claims or gives up the passage that the agent is in. True if it must wait for traffic that comes the other way. */
bool pki_passage_update(const MoveStep *step, WayClass own_class);
/* Adjusts the desired velocity to leave room for oncoming traffic. True if it had to. */
bool pki_passage_keep_right(MoveStep *step);

/* avoid.c */

/* True if the desired velocity meets nobody soon, and nobody wants the agent out of the way. */
bool pki_avoid_is_clear(const MoveStep *step);
/* The velocity nearest to the desired one that avoids the bodies in `near`. */
Vec2 pki_avoid_choose(MoveStep *step);
/* The velocity nearest to `velocity` that presses into no body in this step. */
Vec2 pki_avoid_limit(const MoveStep *step, Vec2 velocity);
/* Whether a move, which a wall or a corner may have bent, presses into no body. */
bool pki_avoid_allows(const MoveStep *step, Vec2 move);

/* integrate.c */

/* A move along the ground from the nav position. */
typedef struct Stride {
    NavPoint end;
    Vec2 aim;        /* where it would end if there were no walls */
    Vec2 carry;      /* as in Motion */
    float steepness; /* likewise */
} Stride;

/* Works out a slide of `move` metres along the ground, which on a slope is less in plan. */
Stride pki_integrate_stride(const MoverRef *ref, Vec2 move);

/* Each of the rest sets Motion.velocity. */

/* Takes the desired velocity: exactly along the path if it can, round corners too. */
void pki_integrate_desired(const MoveStep *step);
/* Blends into the velocity that avoidance chose. */
void pki_integrate_swerve(const MoveStep *step);
/* Accelerates towards a velocity, paying no heed to the path. */
void pki_integrate_velocity(const MoveStep *step, Vec2 velocity);
/* Goes straight to the nav position, and on along the path if it gets there. */
void pki_integrate_off_mesh(const MoveStep *step);

/* facing.c */

/* True if a walker faces the way that it walks, and has not turned lately, so that there is nothing to do. */
PKI_INLINE bool pki_facing_is_settled(const Agent *agent, const Mover *mover) {
    const Facing *facing = &mover->facing;
    Vec2 way = mover->motion.velocity;
    float unrest = fabsf(facing->swing) + fabsf(facing->wound) + fabsf(agent->facing - facing->target) +
                   fabsf(facing->advised - facing->target);
    return !(facing->mode | facing->turning | mover->avoid.state | mover->order.strafes) & (unrest <= 0) &
           (fabsf(v2_cross(way, facing->way)) < FACING_SAME_WAY * v2_dot(way, facing->way));
}

/* Adds the agent's turn to those pending. The job must finish them before it ends. */
void pki_facing_add(MoveStep *step);
void pki_facing_finish(PendingTurns *turns);

/* doors.c */

/* False if the agent opens no doors, or no closed one is near enough to matter in this step. */
bool pki_door_may_be_near(const MoveStep *step);
/* Sets `halt_in` if the path is about to run into a door that the agent may open. */
void pki_door_approach(MoveStep *step);
/* The rest are for the stepping thread. */
/* Starts, continues and ends the opening of doors. It may remove agents, as any commit may. */
void pki_doors_operate(pk_world *world, float dt);
/* Stops opening a door, and cancels the game's command. */
void pki_door_let_go(const MoverRef *ref);
/* Has the queue of commands pass on the answers to those for doors. */
void pki_doors_join_commands(pk_world *world);

/* connections.c */

/* Asks for a turn on a connection that is near, and sets `halt_in` until it is granted. */
void pki_connection_approach(MoveStep *step);
/* Gives out turns and landing places. For the stepping thread, once the bodies are copied. */
void pki_connections_schedule(pk_world *world, float widest);

/* Its velocity in plan, which a slope makes less than that along the ground. */
PKI_INLINE Vec2 pki_motion_in_plan(const Motion *motion) {
    return v2_scale(motion->velocity, 1 - motion->steepness);
}

#endif
