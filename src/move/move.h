/* Movement, for the rest of the core. Everything is in internal space.
 *
 * An order writes only that agent's own state, so a job may give one for its own agents. Reading another agent's
 * order is safe wherever no job gives it one: not while trees run in parallel. */
#ifndef PKI_MOVE_MOVE_H
#define PKI_MOVE_MOVE_H

#include "picket/move.h"
#include "scene/module.h"

extern const Module pki_move_module;
/* The phases: finding paths for the orders given, then moving the bodies. */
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
    float within; /* it stops this near, plus both radii if a body stands on the goal */
    float speed;  /* zero: the agent's own */
    MoveOwner owner;
} MoveOrder;

/* Cheap enough to repeat every step. The same goal again changes nothing, so the status stays PK_MOVE_ARRIVED or
 * PK_MOVE_FAILED; to try it afresh, stop first. A goal that has moved is walked to without a search if it can be. */
void pki_move_to(Lane *lane, uint32_t slot, const MoveOrder *order);
void pki_move_drive(Lane *lane, uint32_t slot, Vec2 velocity, MoveOwner owner);
/* Does nothing unless `owner` gave the present order; MOVE_OWNER_NONE stops any. */
void pki_move_stop(Lane *lane, uint32_t slot, MoveOwner owner);
/* Turns at the agent's turn rate, and is true once it faces that way: at once if it has no rate. It then faces the way
 * it walks again, unless this is repeated every time it thinks, or `hold` is set. */
bool pki_move_face(Lane *lane, uint32_t slot, float facing, bool hold);
void pki_move_face_ahead(pk_world *world, uint32_t slot);
bool pki_move_holds_facing(const pk_world *world, uint32_t slot);
/* An idle agent steps aside for others if it has a brain, which the test tells, or if it is set to give way. */
typedef bool (*BrainTestFn)(const pk_world *world, uint32_t slot);
void pki_move_set_brain_test(pk_world *world, BrainTestFn has_brain);
void pki_move_set_gives_way(pk_world *world, uint32_t slot, bool gives_way);
/* One who leads does not swerve for the others of its Agent.squad: they keep out of its way. */
void pki_move_set_leads(pk_world *world, uint32_t slot, bool leads);

pk_move_status pki_move_status(const pk_world *world, uint32_t slot);
MoveOwner pki_move_owner(const pk_world *world, uint32_t slot);
/* As ordered; meaningful while planning, walking, arrived or failed. */
Vec3 pki_move_goal(const pk_world *world, uint32_t slot);
/* It has made no headway for a few seconds. PK_EVENT_STUCK is sent when this becomes true. */
bool pki_move_stuck(const pk_world *world, uint32_t slot);
/* The length of the rest of its path; the straight line while it has none yet; 0 with no goal. */
float pki_move_remaining(const pk_world *world, uint32_t slot);
/* The corners ahead of it, valid until its next order or step. */
const Vec3 *pki_move_corners(const pk_world *world, uint32_t slot, uint32_t *count);
/* The point `distance` further along its path, or the path's end, or its position if it has no path. `heading`, if
 * given, gets the unit direction of the path there, and is left alone if there is none. */
Vec3 pki_move_ahead(const pk_world *world, uint32_t slot, float distance, Vec2 *heading);

#endif
