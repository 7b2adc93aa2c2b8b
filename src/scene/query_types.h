/* The plain data of questions about the world, shared by those who ask (through query/) and those who answer. */
#ifndef PKI_SCENE_QUERY_TYPES_H
#define PKI_SCENE_QUERY_TYPES_H

#include "base/clock.h"
#include "base/maths.h"
#include "picket/queries.h"

enum {
    QUERY_KINDS = PK_QUERY_WALLS + 1
};

/* The module whose `answer` hook gets a late answer. Saves hold these numbers. */
typedef enum Asker {
    ASKER_SENSES = 1,
    ASKER_SQUADS,
    ASKER_MOVE,
    ASKER_FORMAT_1_SEARCH, /* its answers are dropped */
    ASKER_TACTICS,
    ASKER_GROUND
} Asker;

typedef struct Query {
    uint8_t kind;     /* a pk_query_kind */
    uint8_t asker;    /* an Asker */
    uint16_t purpose; /* the asker's own, like `detail` and `subject`. All come back from saves, so check them. */
    uint32_t detail;
    uint64_t subject;
    pk_agent_id agent, target;
    Vec3 from, to;
    Time asked;           /* filled in by pki_ask */
    uint32_t ray_purpose; /* a pk_ray_purpose */
    float range;          /* of a PK_QUERY_WALLS */
    bool through_doors;   /* a nearest point may lie beyond doors that `agent` can open. Only the level heeds it. */
} Query;

/* In internal space. */
typedef struct Answer {
    pk_answer_result result;
    float value; /* the light, or a path's length in plan */
    Vec3 point;
    uint32_t point_count;
    /* Both are valid until the next query in this job context, or until the `answer` hook returns. */
    const Vec3 *points;
    const uint32_t *connections; /* as in NavPath */
} Answer;

/* A point on the surface, with the polygon that holds it. */
typedef struct NavPoint {
    Vec3 at;
    uint32_t polygon;
} NavPoint;

typedef struct NavHit {
    NavPoint end;  /* as far as the walk got */
    Vec2 normal;   /* of what stopped it: a unit vector that points back onto the mesh */
    uint32_t door; /* the closed door that stopped it, or PKI_NONE */
    bool passing;  /* an obstacle that keeps moving stopped it; such a one sends its own notices to paths */
} NavHit;

/* Somebody for a path to go round, keeping `distance` between the two centres. */
typedef struct StandingBody {
    Vec3 position;
    float distance;
} StandingBody;

/* What is left of a walker's path. */
typedef struct PathOutline {
    Vec3 from, goal;
    const Vec3 *corners;
    uint32_t count;  /* zero if it has none, as when it has failed */
    float remaining; /* its length, with any part beyond the corners */
    bool is_partial;
} PathOutline;

/* What a change to the level means for a path. */
typedef enum PathEffect {
    PATH_UNTOUCHED,
    PATH_NEEDS_CHECK, /* it may be cut */
    PATH_NEEDS_SEARCH /* there may be a better way */
} PathEffect;

/* The arrays last until the next path is searched for in the same job context. */
typedef struct NavPath {
    pk_answer_result result;     /* FOUND; PARTIAL, to the reachable point nearest the goal; NONE if memory ran out */
    float length;                /* in plan, with each connection at its cost */
    uint32_t count;              /* both ends included, so at least 2 unless NONE */
    const Vec3 *points;          /* the start, each corner, both ends of each connection, and the end */
    const uint32_t *connections; /* for each point, the connection that leads from it to the next, or PKI_NONE */
    uint32_t end_polygon;
    uint32_t work; /* the same on every machine; a unit takes some 30 ns, and a long path a few hundred to 100,000 */
} NavPath;

#endif
