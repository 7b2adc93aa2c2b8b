/* Orders to move and to turn, path following and avoidance. An agent has one order at a time, whether the host, a node
 * or its squad gave it: a new one replaces the last. */
#ifndef PICKET_MOVE_H
#define PICKET_MOVE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How many corners of its path an agent keeps. On a longer path it plans again before they run out. */
#define PK_MAX_CORNERS 12

typedef uint32_t pk_move_status;
enum {
    PK_MOVE_IDLE,     /* no order */
    PK_MOVE_PLANNING, /* waiting for its first path */
    PK_MOVE_WALKING,
    PK_MOVE_ARRIVED,
    PK_MOVE_FAILED, /* there is no way to the goal; it has walked as near as it can */
    PK_MOVE_DRIVEN  /* by pk_agent_drive */
};

/* "idle", "planning" ...; never null. */
PK_API const char *pk_move_status_text(pk_move_status status);

typedef struct pk_move_def {
    uint32_t size;
    /* It has arrived when this many metres of its path are left, plus both radii if a body stands on the goal. The
     * default is 0.1. */
    float within;
    float speed;          /* metres a second along the ground; negative, the default, is the agent's own */
    uint32_t has_look_at; /* if set, it strafes: it faces `look_at`, and not the way that it walks */
    pk_vec3 look_at;
} pk_move_def;

PK_API void pk_move_def_init(pk_move_def *def, uint32_t size);

/* The orders. None is for thread-safe callbacks. */

/* `def` may be null. Call it every step to follow a moving goal: a search is made only when the old path is no use. */
PK_API pk_status pk_agent_move_to(pk_world *world, pk_agent_id agent, const pk_vec3 *goal, const pk_move_def *def);
/* Keeps a velocity, as a player's stick does, sliding along walls. Others make way; its own speed is no limit. */
PK_API pk_status pk_agent_drive(pk_world *world, pk_agent_id agent, const pk_vec3 *velocity);
PK_API pk_status pk_agent_stop(pk_world *world, pk_agent_id agent);
/* Turns at the type's `turn_rate`, or at once if it has none, and keeps that facing while it walks (strafing). */
PK_API pk_status pk_agent_face(pk_world *world, pk_agent_id agent, float facing);
/* Goes back to facing the way it walks. */
PK_API pk_status pk_agent_face_ahead(pk_world *world, pk_agent_id agent);

enum {
    PK_MOVEMENT_PARTIAL = 1,    /* its path ends short of the goal */
    PK_MOVEMENT_STUCK = 2,      /* it has made no progress for a while, and is still trying */
    PK_MOVEMENT_CONNECTION = 4, /* it is on an off-mesh connection, and will land at `corner` */
    PK_MOVEMENT_DETOUR = 8,     /* its path goes round a body that would not move */
    /* At most one of these is set. */
    PK_MOVEMENT_GIVES_WAY = 16, /* it is stepping aside or backing off for another agent */
    PK_MOVEMENT_QUEUES = 32,    /* it is waiting for its turn at a passage, a door or a connection */
    PK_MOVEMENT_BLOCKED = 64,   /* it is waiting for a body that will not move */
    PK_MOVEMENT_OPENS_DOOR = 128
};

typedef struct pk_movement {
    pk_agent_id agent;
    uint64_t agent_user;
    pk_move_status status;
    uint32_t flags;
    pk_vec3 goal;
    pk_vec3 corner;   /* the next point of its path; its position if it has none */
    pk_vec3 velocity; /* chosen in the last step, with avoidance: what a host that moves the body should apply */
    float facing;     /* likewise */
    float remaining;  /* the length of the rest of its path, in plan */
    uint32_t reserved;
} pk_movement;

PK_API pk_status pk_agent_get_movement(const pk_world *world, pk_agent_id agent, pk_movement *out, uint32_t size);
/* Of every agent, in id order. */
PK_API pk_status pk_world_get_movements(const pk_world *world, pk_movement *out, uint32_t capacity, uint32_t stride,
                                        uint32_t *count);
/* The corners ahead of it, at most PK_MAX_CORNERS. */
PK_API pk_status pk_agent_get_path(const pk_world *world, pk_agent_id agent, pk_vec3 *out, uint32_t capacity,
                                   uint32_t stride, uint32_t *count);

/* The work that a step may spend on searches, in the units of pk_stats.path_work; those who must wait are served in
 * turn. Zero is no limit. It is saved with the world. */
PK_API pk_status pk_world_set_path_budget(pk_world *world, uint32_t work);
PK_API uint32_t pk_world_get_path_budget(const pk_world *world);

#ifdef __cplusplus
}
#endif
#endif
