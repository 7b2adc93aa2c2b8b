/* Movement, for the rest of the core. Everything is in internal space, and `index` is an agent's.
 *
 * An order writes only that agent's own state, so a job may give one for its own agents. Reading another agent's
 * order is safe wherever no job gives it one: not while trees run in parallel. */
#ifndef PKI_MOVE_MOVE_H
#define PKI_MOVE_MOVE_H

#include "picket/move.h"
#include "scene/module.h"

extern const Module pki_move_module;
/* The two phases: finding paths for the orders given, then moving the bodies. */
void pki_move_plan(pk_world *world);
void pki_move_step(pk_world *world);

/* Who gave the present order. Saves hold these numbers. */
typedef enum MoveOwner {
    MOVE_OWNER_NONE,
    MOVE_OWNER_HOST,
    MOVE_OWNER_NODE,
    MOVE_OWNER_SQUAD
} MoveOwner;

typedef struct MoveOrder {
    Vec3 goal;
    float within; /* it stops this far along its path from the goal, plus both radii if a body stands there */
    float speed;  /* zero: the agent's own */
    MoveOwner owner;
    float through;       /* the share of its speed to keep on arrival, because another goal follows at once */
    bool sets_pace;      /* the caller sets `speed` to suit a moving goal, so the agent need not match the goal's */
    const Vec3 *look_at; /* a point to face on the way, or null */
} MoveOrder;

/* Cheap enough to repeat every step. The same goal again changes nothing, so the status stays PK_MOVE_ARRIVED or
 * PK_MOVE_FAILED; to try it afresh, stop first. A goal that has moved is walked to without a search if it can be. */
void pki_move_to(JobContext *job, uint32_t index, const MoveOrder *order);
/* The usual case of that, more cheaply. False, with nothing done, unless the agent is on its way to the same goal. */
bool pki_move_renew(JobContext *job, uint32_t index, const MoveOrder *order);
/* True only if it is walking under a node's order that has these terms and no others. */
bool pki_move_is_under_order(const pk_world *world, uint32_t index, Vec3 goal, float within, float speed);
void pki_move_drive(JobContext *job, uint32_t index, Vec2 velocity, MoveOwner owner);
/* Does nothing unless `owner` gave the present order; MOVE_OWNER_NONE stops any. */
void pki_move_stop(JobContext *job, uint32_t index, MoveOwner owner);

/* Turns at the agent's turn rate, or at once if it has none, and is true once it faces that way. It then faces the way
 * it walks again, unless `hold` is set or the call is repeated every time its brain ticks. */
bool pki_move_face(JobContext *job, uint32_t index, float angle, bool hold);
/* The same without `hold`, but gradual even with no turn rate. It does nothing while a facing is held. */
void pki_move_face_gradually(JobContext *job, uint32_t index, float angle);
void pki_move_face_ahead(pk_world *world, uint32_t index);
bool pki_move_holds_facing(const pk_world *world, uint32_t index);

/* An idle agent steps aside for others if it has a brain, which the test tells, or if it is set to give way. */
typedef bool (*BrainTestFn)(const pk_world *world, uint32_t index);
void pki_move_set_brain_test(pk_world *world, BrainTestFn has_brain);
void pki_move_set_gives_way(pk_world *world, uint32_t index, bool gives_way);
/* A leader does not swerve for the others of its Agent.squad: they keep out of its way. */
void pki_move_set_leads(pk_world *world, uint32_t index, bool leads);

pk_move_status pki_move_status(const pk_world *world, uint32_t index);
MoveOwner pki_move_owner(const pk_world *world, uint32_t index);
/* As ordered; meaningful while planning, walking, arrived or failed. */
Vec3 pki_move_goal(const pk_world *world, uint32_t index);
/* Where another agent is walking to; false if nowhere. Trees change their own goals in parallel, so while they run this
 * reads the copy that pki_move_freeze_goals made before. */
bool pki_move_destination(const pk_world *world, uint32_t index, Vec3 *goal);
void pki_move_freeze_goals(pk_world *world);
void pki_move_thaw_goals(pk_world *world);
/* As ordered: zero for its own. */
float pki_move_ordered_speed(const pk_world *world, uint32_t index);
/* True if it has made no progress for a few seconds. PK_EVENT_STUCK is sent when this becomes true. */
bool pki_move_stuck(const pk_world *world, uint32_t index);
/* The length of the rest of its path; the straight line while it has none yet; 0 with no goal. */
float pki_move_remaining(const pk_world *world, uint32_t index);
/* The corners ahead of it, valid until its next order or step. */
const Vec3 *pki_move_corners(const pk_world *world, uint32_t index, uint32_t *count);
/* The point `distance` further along its path, or the path's end, or its position if it has no path. `heading`, if
 * given, gets the unit direction of the path there, and is left alone if there is none. */
Vec3 pki_move_ahead(const pk_world *world, uint32_t index, float distance, Vec2 *heading);

/* Patrols. An agent remembers how far it had got on the last route that it patrolled. */

/* Starts to choose the point at which to join a route, which must have points. That may take searches, and replaces the
 * agent's order while it does. */
void pki_patrol_join(JobContext *job, uint32_t index, pk_name route, const MoveOrder *order);
/* The index of the point chosen, or PKI_NONE while the searches go on. */
uint32_t pki_patrol_joined_at(const pk_world *world, uint32_t index);
/* Sets the goal of an order, and how fast to pass through it, for the walk to a point of a route. */
void pki_patrol_aim(const Vec3 *points, uint32_t count, uint32_t point, bool pauses, MoveOrder *order);
/* Turns an agent that would spend a pause staring at a wall towards its next point. */
void pki_patrol_avert_eyes(JobContext *job, uint32_t index, Vec3 next);
/* Remembers that the agent, where it is now, was heading for `point`. */
void pki_patrol_leave(pk_world *world, uint32_t index, pk_name route, uint32_t point);

#endif
