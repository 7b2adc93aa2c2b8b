/* Obstacles and areas: shapes that a game adds to a world, moves, switches and removes while it runs.
 *
 * An obstacle is solid: it blocks walking, sight, light and bullets. An area is not: it makes walking dearer or slower,
 * or dims sight. Both work on any level and on the open plane, wherever Picket answers its own queries. Changes take
 * effect at once, and a call that fails changes nothing. Not for thread-safe callbacks. */
#ifndef PICKET_OBSTACLES_H
#define PICKET_OBSTACLES_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PK_MAX_OBSTACLES 8192
#define PK_MAX_AREAS 8192
#define PK_MAX_OUTLINE_POINTS 32
#define PK_MAX_AREA_COST 1000

/* Zero is null. They survive saving and loading. */
typedef struct pk_obstacle_id {
    uint64_t bits;
} pk_obstacle_id;

typedef struct pk_area_id {
    uint64_t bits;
} pk_area_id;

/* An upright box (`width` and `depth`), cylinder (`radius`) or prism (`outline`): give one of the three. It touches the
 * floors from 1 m below its base up to just under its top. */
typedef struct pk_obstacle_def {
    uint32_t size;
    uint32_t on;        /* default 1 */
    pk_vec3 at;         /* the middle of its base; a height of NaN is the lowest floor. An outline does not use it. */
    float facing;       /* degrees that it is turned about its middle */
    float width, depth; /* from left to right, and from front to back */
    float radius;
    float height; /* default NaN: the level's `wall_height` */
    uint32_t outline_count;
    uint32_t reserved;
    /* The corners of its base, in order and wound either way. It may be concave, but must not touch itself. Its middle
     * is that of the box round it, at the height of its lowest corner. */
    const pk_vec3 *outline;
    const char *name; /* optional, and unique among obstacles */
} pk_obstacle_def;

PK_API void pk_obstacle_def_init(pk_obstacle_def *def, uint32_t size);

/* Its shape is given as an obstacle's is. Where areas overlap, the highest cost and the lowest speed count. */
typedef struct pk_area_def {
    uint32_t size;
    uint32_t on;
    pk_vec3 at;
    float facing;
    float width, depth;
    float radius;
    float height;
    uint32_t outline_count;
    float cost;    /* what a metre counts as in planning, from 1 to PK_MAX_AREA_COST; default 1 */
    float speed;   /* multiplies the speed of whoever is inside, from 0.01 to 100; default 1 */
    float opacity; /* the share of visibility that a ray loses in each metre inside; default 0 */
    const pk_vec3 *outline;
    const char *name;
    const char *tag; /* what a type's `area_costs` call it; null: its name */
} pk_area_def;

PK_API void pk_area_def_init(pk_area_def *def, uint32_t size);

typedef struct pk_obstacle_info {
    pk_obstacle_id id;
    pk_vec3 at;
    float facing, height;
    uint32_t on;
    const char *name; /* never null; it lasts as long as the world */
    const void *reserved_pointer;
} pk_obstacle_info;

typedef struct pk_area_info {
    pk_area_id id;
    pk_vec3 at;
    float facing, height;
    uint32_t on;
    float cost, speed, opacity;
    uint32_t reserved;
    const char *name, *tag; /* never null; they last as long as the world */
} pk_area_info;

/* A world starts with those of its level. `out` may be null. A world keeps every name that it has been given, so leave
 * shapes that come and go in great numbers unnamed. */
PK_API pk_status pk_obstacle_create(pk_world *world, const pk_obstacle_def *def, pk_obstacle_id *out);
PK_API pk_status pk_obstacle_remove(pk_world *world, pk_obstacle_id obstacle);
PK_API pk_status pk_obstacle_find(const pk_world *world, const char *name, pk_obstacle_id *out);
/* It may be called every step. Rays and walkers meet the obstacle where it is; while it keeps moving, only agents
 * within 6 m plan round it, and the others do once it has been still for 0.25 s. */
PK_API pk_status pk_obstacle_place(pk_world *world, pk_obstacle_id obstacle, const pk_vec3 *at, float facing);
PK_API pk_status pk_obstacle_set_on(pk_world *world, pk_obstacle_id obstacle, bool on);
PK_API pk_status pk_obstacle_get_info(const pk_world *world, pk_obstacle_id obstacle, pk_obstacle_info *out,
                                      uint32_t size);
PK_API pk_status pk_world_get_obstacles(const pk_world *world, pk_obstacle_info *out, uint32_t capacity,
                                        uint32_t stride, uint32_t *count);

PK_API pk_status pk_area_create(pk_world *world, const pk_area_def *def, pk_area_id *out);
PK_API pk_status pk_area_remove(pk_world *world, pk_area_id area);
PK_API pk_status pk_area_find(const pk_world *world, const char *name, pk_area_id *out);
PK_API pk_status pk_area_place(pk_world *world, pk_area_id area, const pk_vec3 *at, float facing);
PK_API pk_status pk_area_set_on(pk_world *world, pk_area_id area, bool on);
/* For smoke that thins, or mud that dries. */
PK_API pk_status pk_area_set_effects(pk_world *world, pk_area_id area, float cost, float speed, float opacity);
PK_API pk_status pk_area_get_info(const pk_world *world, pk_area_id area, pk_area_info *out, uint32_t size);
PK_API pk_status pk_world_get_areas(const pk_world *world, pk_area_info *out, uint32_t capacity, uint32_t stride,
                                    uint32_t *count);

#ifdef __cplusplus
}
#endif
#endif
