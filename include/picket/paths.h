/* Questions about the navmesh of a world's level, with its doors, connections, obstacles and areas as they are now.
 *
 * They are answered at once by the built-in level, whoever answers the world's own queries, and change nothing in the
 * simulation. A world with no navmesh is an open plane. Each point that is given first moves to the nearest walkable
 * point, on the lowest floor if its height is NaN. Lengths are metres, measured in plan. Not for thread-safe callbacks.
 */
#ifndef PICKET_PATHS_H
#define PICKET_PATHS_H

#include "obstacles.h"
#include "queries.h"
#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No navmesh has more triangles. */
#define PK_MAX_NAVMESH_TRIANGLES 8000000
/* No face that a navmesh is made from has more sides. */
#define PK_MAX_NAVMESH_SIDES 1024

typedef struct pk_path {
    /* PK_ANSWER_FOUND, or PK_ANSWER_PARTIAL if the goal cannot be reached: the path then ends at the door or obstacle
     * that stops it, or else as near as a walk can get. A goal off the navmesh counts as reached from within 1.5 agent
     * radii and 0.1 m, and one in the air from at most 2 m below. */
    pk_answer_result result;
    float length;         /* with each connection at its cost */
    uint32_t point_count; /* both ends included */
    uint32_t work;        /* what the search cost, in the units of a step's path budget */
    /* What a partial path ends at: an obstacle or null, and the index of a closed door or -1. */
    pk_obstacle_id obstacle;
    int32_t door;
    uint32_t reserved;
} pk_path;

typedef struct pk_path_point {
    pk_vec3 position;
    int32_t connection; /* the index of the level's connection that leads to the next point, or -1 for a walk */
} pk_path_point;

/* The shortest path at any angle, or the cheapest among costly areas, for a walker of the level's `agent_radius` who
 * opens no doors. It writes at most `capacity` points, `stride` bytes apart; `points` may be null if
 * `capacity` is 0. */
PK_API pk_status pk_path_find(pk_world *world, const pk_vec3 *from, const pk_vec3 *to, pk_path *out, uint32_t size,
                              pk_path_point *points, uint32_t capacity, uint32_t stride);
/* The same for an agent of a type, with its radius, keys, connections and area costs. */
PK_API pk_status pk_path_find_for(pk_world *world, const char *type, const pk_vec3 *from, const pk_vec3 *to,
                                  pk_path *out, uint32_t size, pk_path_point *points, uint32_t capacity,
                                  uint32_t stride);
/* The length of pk_path_find's path; infinity if it is partial. */
PK_API pk_status pk_path_length(pk_world *world, const pk_vec3 *from, const pk_vec3 *to, float *length);

/* The walkable point nearest to `point`: on the floor beneath it if there is one, else on the lowest above. If `from`
 * is not null, the nearest that is a short walk from there: on the same floor and the same side of a wall. */
PK_API pk_status pk_navmesh_nearest(pk_world *world, const pk_vec3 *point, const pk_vec3 *from, pk_vec3 *out);

typedef struct pk_walk {
    pk_answer_result result; /* PK_ANSWER_CLEAR or PK_ANSWER_BLOCKED */
    float length;
    pk_vec3 end;    /* as far as the walk got */
    pk_vec3 normal; /* of the border, closed door or obstacle that stopped it, one metre long; zero if it was clear */
} pk_walk;

/* Walks along the surface in a straight line in plan. `to` stays where it is given, and its height is ignored. */
PK_API pk_status pk_navmesh_walk_ray(pk_world *world, const pk_vec3 *from, const pk_vec3 *to, pk_walk *out,
                                     uint32_t size);

/* A walkable point, uniform by area: one that a path from `from` reaches, or any if `from` is null. `seed` is the
 * caller's random stream, which may start as any number and is advanced. PK_ERROR_STATE without a navmesh. */
PK_API pk_status pk_navmesh_random_point(pk_world *world, const pk_vec3 *from, uint64_t *seed, pk_vec3 *out);

#ifdef __cplusplus
}
#endif
#endif
