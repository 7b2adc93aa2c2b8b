/* Every question that Picket has about the world is a query. Each kind is answered by the built-in level, by a
 * callback within the step, or by the host in a later step, whatever answers the other kinds. */
#ifndef PICKET_QUERIES_H
#define PICKET_QUERIES_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t pk_query_kind;
enum {
    /* Is the segment from `from` to `to` clear? PK_ANSWER_CLEAR or PK_ANSWER_BLOCKED. */
    PK_QUERY_RAY,
    /* How lit is `from`? PK_ANSWER_FOUND, with `value` from 0 to 1. */
    PK_QUERY_LIGHT,
    /* The walkable point nearest to `to` for someone who stands at `from`: a short walk away, so on the same floor
     * and the same side of a wall. The two are equal when any will do. PK_ANSWER_FOUND with `point`, or
     * PK_ANSWER_NONE. */
    PK_QUERY_NEAREST,
    /* The way from `from` to `to`. PK_ANSWER_FOUND or PK_ANSWER_PARTIAL with `points`, both ends included, or
     * PK_ANSWER_NONE. */
    PK_QUERY_PATH,
    /* The borders of the host's navmesh within `range` of `from`, on that floor. PK_ANSWER_FOUND with `points`, two
     * for each wall, or none. Seen from above, the walkable side is on the right of the way from a wall's first point
     * to its second. It is optional, and asked only while the host finds the paths: agents then keep off
     * walls as they avoid each other. The nearest PK_MAX_WALLS are kept. */
    PK_QUERY_WALLS
};

#define PK_MAX_WALLS 16

/* What a ray is for, so that the host can choose its collision layers: glass stops a shot, but not sight. */
typedef uint32_t pk_ray_purpose;
enum {
    PK_RAY_SIGHT,
    PK_RAY_SOUND,
    PK_RAY_SHOT, /* is there a line of fire? */
    PK_RAY_COVER /* would something here protect a body? */
};

typedef uint32_t pk_answer_result;
enum {
    PK_ANSWER_UNKNOWN, /* the host cannot say: nothing changes, and Picket asks again when it needs to */
    PK_ANSWER_CLEAR,
    PK_ANSWER_BLOCKED,
    PK_ANSWER_FOUND,
    PK_ANSWER_PARTIAL,
    PK_ANSWER_NONE
};

typedef struct pk_query {
    uint64_t ticket;
    double time;               /* when it was asked */
    pk_agent_id agent, target; /* who asks, and about whom: skip their colliders. Either may be null. */
    uint64_t agent_user, target_user;
    pk_vec3 from, to;
    pk_query_kind kind;
    float radius;           /* the asker's */
    pk_ray_purpose purpose; /* of a PK_QUERY_RAY */
    float range;            /* of a PK_QUERY_WALLS, in metres */
} pk_query;

typedef struct pk_answer {
    uint64_t ticket;
    pk_answer_result result;
    float value;
    pk_vec3 point;
    uint32_t point_count;
    const pk_vec3 *points;
    /* Optional, for a path: for each point, the host's number (0 or more) of the off-mesh link that leads from it to
     * the next, or -1. The agent crosses such a leg as a connection, and the number is the event's `detail`. */
    const int32_t *connections;
} pk_answer;

/* Called on the stepping thread with a batch of one kind. It answers with pk_world_answer before it returns; a query
 * that it leaves unanswered counts as PK_ANSWER_UNKNOWN. */
typedef void (*pk_answerer_fn)(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride);

typedef uint32_t pk_answerer;
enum {
    PK_ANSWERER_LEVEL, /* the default */
    PK_ANSWERER_CALLBACK,
    PK_ANSWERER_TICKET
};

/* `callback` is for PK_ANSWERER_CALLBACK alone. Tickets of this kind that are open count as PK_ANSWER_UNKNOWN. */
PK_API pk_status pk_world_set_answerer(pk_world *world, pk_query_kind kind, pk_answerer answerer,
                                       pk_answerer_fn callback, void *user);
/* Takes up to `capacity` ticket queries that have not been handed out, and returns how many. After a load, every
 * open ticket is handed out again. */
PK_API uint32_t pk_world_poll_queries(pk_world *world, pk_query *out, uint32_t capacity, uint32_t stride);
/* An answer to a ticket takes effect at the start of the next step. One that is no longer wanted is ignored. A bad
 * one is skipped, the rest are taken, and the first failure is returned. */
PK_API pk_status pk_world_answer(pk_world *world, const pk_answer *answers, uint32_t count, uint32_t stride);

#ifdef __cplusplus
}
#endif
#endif
