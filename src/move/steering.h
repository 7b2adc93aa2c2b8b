/* One agent's step, and the parts that it goes through. walk.c calls them in this order:
 *
 *   follow.c        the path gives a desired velocity
 *   right_of_way.c  decides who makes way for whom, and may have the agent wait or step out instead
 *   passages.c      keeps it to the right of oncoming traffic, and tells right of way when to wait for that
 *   avoid.c         adjusts the desired velocity for other bodies
 *   integrate.c     moves the body, as far as its acceleration, walls and other bodies allow
 *   facing.c        turns it
 *
 * Avoidance and right of way are updated about 15 times a second, and the rest in every step. */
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

typedef struct MoveStep {
    MoverRef ref;
    const Body *body;
    const MoveLimits *limits;
    float dt;
    float widest, fastest; /* the largest radius and top speed of any body */
    bool updates;          /* this is an avoidance update; otherwise `near` holds only bodies that it might touch */
    bool has_areas, has_closed_doors; /* of the world */
    bool host_moves;
    float area_speed; /* what the areas that it stands in multiply its speed by */
    float top_speed;
    Neighbours near;

    /* From following the path. */
    bool nearly_there; /* it is on its home stretch */
    Vec2 direction;    /* a unit vector, or zero */
    float speed;       /* at which it would walk if it were alone */
    Vec2 desired;      /* their product, less what would overshoot; right of way may replace it */
    float free_walk;   /* how far it means to go in that direction */
    float goal_room;   /* both radii, if a body stands on its goal */
    float halt_in;     /* metres to where it must wait for a door or a connection; infinity if nowhere */

    /* From an avoidance update. */
    const Neighbour *pusher; /* the body of highest priority that makes it move, or null */
    bool outranked;          /* some neighbour has right of way over it */
    bool no_way_round;       /* standing bodies bar the side that it was passing on, or both sides */
    HalfPlanes walls;        /* those that it ran into while choosing */

    bool held_up;    /* it has just gone much more slowly along its path than it wanted to */
    bool progressed; /* it has just got a worthwhile distance nearer to its goal */
} MoveStep;

/* walk.c. The step is filled in as far as `host_moves`. */
void pki_walk_step(MoveStep *step);

/* follow.c */

/* The rate at which it slows into stops; zero if it stops at once. */
PKI_INLINE float pki_follow_braking(const MoveLimits *limits) {
    return limits->deceleration > 0 ? limits->deceleration : limits->acceleration;
}

/* Notes that the goal is about to move to `goal`. True if that continues the same pursuit, and is no new goal. */
bool pki_follow_track_goal(const MoverRef *ref, Vec3 goal, bool match_pace);
/* For an agent that has strayed: makes sure that it heads for the right corner. */
void pki_follow_rejoin(const MoveStep *step);
/* How far from its goal the agent must start to look for a body that stands there. */
PKI_INLINE float pki_follow_home_stretch(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    float stretch = mover->order.within + step->body->radius + step->widest + 0.3f,
          braking = pki_follow_braking(step->limits);
    if (braking > 0) stretch += v2_dot(mover->motion.velocity, mover->motion.velocity) / (2 * braking);
    return mover->follow.keeps_pace ? stretch + step->top_speed / FOLLOW_CATCH_UP : stretch;
}

/* Ends the order if the agent is near enough to its goal. With `among_bodies` it allows for those in `near`. */
bool pki_follow_try_arrival(MoveStep *step, float remaining, bool among_bodies);
/* Sets the desired velocity, from the path or by coasting. */
void pki_follow_steer(MoveStep *step);
/* `gained` is the fall in the length left to walk. */
void pki_follow_note_progress(MoveStep *step, float gained);
/* For an agent that has arrived: sends it back to its goal if it was moved off, or if the goal has come free. */
void pki_follow_return(const MoveStep *step);

/* right_of_way.c */

PKI_INLINE bool pki_priority_beats(WayPriority one, WayPriority other) {
    if (one.way_class != other.way_class) return one.way_class > other.way_class;
    if (one.setbacks != other.setbacks) return one.setbacks < other.setbacks;
    return one.distance < other.distance;
}

/* Sets the body's priority, its heading, and the flags that depend on them. */
void pki_way_describe(const Agent *agent, const Mover *mover, Body *body);
/* True if agent `other` must keep out of the way of agent `index`. */
bool pki_way_outranks(const pk_world *world, uint32_t index, uint32_t other);
/* The same for a neighbour and the agent, either way round. Most bodies neither insist nor lead. */
PKI_INLINE bool pki_way_must_yield(const MoveStep *step, const Neighbour *other) {
    return other->body->flags & (BODY_INSISTS | BODY_LEADS) &&
           pki_way_outranks(step->ref.job->world, other->index, step->ref.index);
}

PKI_INLINE bool pki_way_goes_before(const MoveStep *step, const Neighbour *other) {
    return step->body->flags & (BODY_INSISTS | BODY_LEADS) &&
           pki_way_outranks(step->ref.job->world, step->ref.index, other->index);
}

/* True if a neighbour stands in a way that no push from this agent will change. */
bool pki_way_is_immovable(const MoveStep *step, const Neighbour *other);
/* Replaces the desired velocity of an agent that waits or escapes. */
void pki_way_steer(MoveStep *step);
/* Changes state for what an avoidance update has found. True if the agent has just become blocked. */
bool pki_way_update(const MoveStep *step);
/* Changes state as time passes. */
void pki_way_tick(const MoveStep *step);
/* True if pki_way_tick would change nothing, as for most agents in most steps. */
PKI_INLINE bool pki_way_is_calm(const MoveStep *step) {
    const Mover *mover = step->ref.mover;
    const RightOfWay *way = &mover->way;
    return !(way->state | way->blockers | way->overdue | step->held_up | step->progressed) &&
           way->timer + way->obstructed == 0 && mover->follow.stalled <= MOVE_STALL_TIME;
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

/* integrate.c. Each sets Motion.velocity. */

/* Takes the desired velocity: exactly along the path if it can, round corners too. */
void pki_integrate_desired(const MoveStep *step);
/* Blends into the velocity that avoidance chose. */
void pki_integrate_swerve(const MoveStep *step);
/* Accelerates towards a velocity, paying no heed to the path. */
void pki_integrate_velocity(const MoveStep *step, Vec2 velocity);
/* Goes straight to the nav position, and on along the path if it gets there. */
void pki_integrate_off_mesh(const MoveStep *step);

/* facing.c */

void pki_facing_step(const MoveStep *step);

/* doors.c */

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

/* True if it neither walks nor is about to be pushed on. */
PKI_INLINE bool pki_body_stands(const Body *body) {
    return !(body->flags & (BODY_WALKS | BODY_INSISTS)) && v2_dot(body->velocity, body->velocity) < 0.01f;
}

/* Its velocity in plan, which a slope makes less than that along the ground. */
PKI_INLINE Vec2 pki_motion_in_plan(const Motion *motion) {
    return v2_scale(motion->velocity, 1 - motion->steepness);
}

#endif
