/* Where one can walk: nearest points, straight walks and paths, over three back ends. They are the level's navmesh,
 * the host's navmesh, and an open plane. Every call answers at once, with as much as the back end knows, and may run in
 * any job unless it says otherwise. */
#ifndef PKI_QUERY_GROUND_H
#define PKI_QUERY_GROUND_H

#include "query/query.h"

/* The ground as one agent finds it: with obstacles and closed doors, its own radius, and its type's keys, connections
 * and area costs. With no agent, as one of the level's radius with no keys does. It is cheap to make, and valid until
 * the end of the phase. */
typedef struct Ground {
    const struct GroundBackEnd *back_end;
    JobContext *job;
    uint32_t agent; /* an index, or PKI_NONE. In a parallel job it must be one of the job's own. */
    /* Walks and slides respect every wall and keep to the floor's height. If not, they know of no wall, or only of
     * those that the host has listed near the agent, and they stay at the height where they start. */
    bool is_mapped;
} Ground;

Ground pki_ground(JobContext *job, uint32_t agent);

typedef struct PathQuery {
    NavPoint from;
    Vec3 goal;
    uint32_t most_work;
    /* A search that has paused goes on where it left off only with this set. One such search may be under way, on the
     * stepping thread. The result depends on the other members alone, so a save need hold only those. */
    bool resumes;
    /* Gone round like cylinders, on ground that `is_mapped`. A search with any starts afresh each time. */
    const StandingBody *bodies;
    uint32_t body_count;
    Query late; /* its `asker`, `purpose`, `detail`, `subject` and `agent` come back with a late answer */
} PathQuery;

typedef enum PathProgress {
    PATH_DONE,    /* PK_ANSWER_FOUND leads to the walkable point nearest the goal: see pki_ground_stands_for */
    PATH_PAUSED,  /* it needs more than `most_work` in all */
    PATH_AWAITED, /* the asker's `answer` hook will get it */
    PATH_NO_MEMORY
} PathProgress;

typedef struct GroundBackEnd {
    /* The walkable point that stands for `point`, clear of obstacles. */
    NavPoint (*nearest)(const Ground *ground, Vec3 point);
    /* The point nearest to `to` that is a short walk from `from`: on its floor, and on its side of walls. */
    NavPoint (*nearest_from)(const Ground *ground, NavPoint from, Vec3 to);
    /* Walks straight towards `to` in plan, and may graze corners. True if nothing known stops it. */
    bool (*walk_ray)(const Ground *ground, NavPoint from, Vec2 to, NavHit *hit);
    /* Moves towards `to`, sliding along walls and closed doors. */
    NavPoint (*slide)(const Ground *ground, NavPoint from, Vec2 to);
    /* `path->work` is set whatever the progress. */
    PathProgress (*find_path)(const Ground *ground, const PathQuery *query, NavPath *path);
    /* Whether a whole path leads from the agent to `goal`: PK_ANSWER_FOUND, PK_ANSWER_NONE, or PK_ANSWER_UNKNOWN until
     * a late answer is in. If `length` is not null it gets the path's, which takes a search. */
    pk_answer_result (*reach)(const Ground *ground, Vec3 goal, float *length);
} GroundBackEnd;

/* clang-format off */
PKI_INLINE NavPoint pki_ground_nearest(const Ground *ground, Vec3 point) {
    return ground->back_end->nearest(ground, point);
}
PKI_INLINE NavPoint pki_ground_nearest_from(const Ground *ground, NavPoint from, Vec3 to) {
    return ground->back_end->nearest_from(ground, from, to);
}
PKI_INLINE bool pki_ground_walk_ray(const Ground *ground, NavPoint from, Vec2 to, NavHit *hit) {
    return ground->back_end->walk_ray(ground, from, to, hit);
}
PKI_INLINE NavPoint pki_ground_slide(const Ground *ground, NavPoint from, Vec2 to) {
    return ground->back_end->slide(ground, from, to);
}
PKI_INLINE PathProgress pki_ground_find_path(const Ground *ground, const PathQuery *query, NavPath *path) {
    return ground->back_end->find_path(ground, query, path);
}
PKI_INLINE pk_answer_result pki_ground_reach(const Ground *ground, Vec3 goal, float *length) {
    return ground->back_end->reach(ground, goal, length);
}
/* clang-format on */

/* False if there may be walls that walks do not know of. A clear walk is then no path, and a step off the path should
 * be checked with a PK_QUERY_NEAREST. */
bool pki_ground_knows_all_walls(const Ground *ground);
/* Whether to reach `walkable` is to reach `goal`. It is for a goal in the margin that the navmesh keeps from walls,
 * but not for one inside a wall. */
bool pki_ground_stands_for(const Ground *ground, Vec3 walkable, Vec3 goal);
/* Rises whenever a path may have been cut or opened. It is saved. */
uint32_t pki_ground_version(const pk_world *world);
/* Null for one of the host's. */
const char *pki_ground_connection_name(const Ground *ground, uint32_t connection);

/* For checking what comes from a save, which may have been made on another level. */
bool pki_ground_holds(const Ground *ground, NavPoint point);
bool pki_ground_has_connection(const Ground *ground, uint32_t connection);

/* The rest is for ground that `is_mapped`. */

/* The surface straight above or below a point. False if there is none. */
bool pki_ground_locate(const Ground *ground, Vec3 point, NavPoint *out);
/* Whether the agent fits there. If not, pki_ground_nearest is where to step out to. */
bool pki_ground_is_free(const Ground *ground, NavPoint point);
/* As pki_ground_walk_ray, but through the closed doors that the agent may open: for checking a leg of its path. */
bool pki_ground_plan_ray(const Ground *ground, NavPoint from, Vec2 to, NavHit *hit);
/* Explores every walk of up to `range`, taking no connection. Until the job context's next search of any kind,
 * pki_ground_flood_distance then gives the walk to a point: infinity if it is beyond the range, or obstacles cover it
 * or cut it off. The way round an obstacle is not added. */
void pki_ground_flood(const Ground *ground, NavPoint from, float range);
float pki_ground_flood_distance(const Ground *ground, NavPoint to);

#endif
