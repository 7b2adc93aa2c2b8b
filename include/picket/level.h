/* The built-in level: what blocks sight, where agents walk, doors and lights.
 *
 * A level never changes, so any number of worlds and threads may share one. Which doors are open, which lights are on
 * and where the obstacles stand belongs to each world. */
#ifndef PICKET_LEVEL_H
#define PICKET_LEVEL_H

#include "obstacles.h"
#include "world.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PK_MAX_GRID_SIDE 8192
/* Of sight geometry, and also the most vertices, polygons and polygon corners. */
#define PK_MAX_TRIANGLES 16000000
#define PK_MAX_DOORS 65536
#define PK_MAX_LIGHTS 65536
#define PK_MAX_CONNECTIONS 65536
/* Different types that a level's doors and connections name, in all. */
#define PK_MAX_KEY_TYPES 64

/* In doors, lights and connections, a position whose upward coordinate is NaN lies on the floor. Their names are
 * optional, and unique within their kind. */

/* A vertical sheet. Closed, it blocks sight, bullets and paths, and bodies keep their radius from it. */
typedef struct pk_door_def {
    uint32_t size;
    uint32_t open;    /* when a world starts; default 0 */
    pk_vec3 from, to; /* the ends of its foot */
    float height;     /* default NaN: the level's `wall_height` */
    float muffle;     /* metres that it adds to a sound's way while closed; default 5 */
    const char *name;
    /* The types that may open it while it is locked, and so those based on them. They need `opens_doors` too. */
    const char *const *keys;
    uint32_t key_count;
    uint32_t locked;    /* when a world starts; default 0. A lock stops agents, not pk_door_set_open. */
    float open_time;    /* seconds that an agent takes to open it; default 0.5 */
    float closes_after; /* seconds after opening, or later if somebody is in it; default 0: it stays open */
} pk_door_def;

PK_API void pk_door_def_init(pk_door_def *def, uint32_t size);

/* A lamp. Its light falls linearly from `intensity` to nothing at `radius`, and casts shadows. */
typedef struct pk_light_def {
    uint32_t size;
    uint32_t on; /* when a world starts; default 1 */
    pk_vec3 at;
    float radius;    /* default 6 */
    float intensity; /* default 1; the light at a point is at most 1, however many lamps reach it */
    uint32_t reserved;
    const char *name;
} pk_light_def;

PK_API void pk_light_def_init(pk_light_def *def, uint32_t size);

/* A way between two points of the navmesh that is not a walk: a ladder, a jump. */
typedef struct pk_connection_def {
    uint32_t size;
    uint32_t one_way; /* default 0 */
    pk_vec3 from, to;
    float cost; /* in metres of walking, and never less than its length; default 0 */
    uint32_t reserved;
    const char *name;
    const char *const *types; /* that may take it, and so those based on them; with none, all may */
    uint32_t type_count;
    uint32_t on;       /* when a world starts; default 1 */
    uint32_t capacity; /* how many may be on it at once; default 1; 0 for any number */
    uint32_t reserved2;
} pk_connection_def;

PK_API void pk_connection_def_init(pk_connection_def *def, uint32_t size);

/* Every part is optional. Without a grid or a navmesh, agents walk in straight lines. */
typedef struct pk_level_def {
    uint32_t size;
    float ambient_light; /* 0 to 1; default 1 */
    pk_axes axes;        /* of this struct and of the pk_level_ calls; default PK_AXES_GLTF */
    pk_allocator allocator;

    /* Rows of '.' (floor), '#' (wall) and '=' (a wall 1 high), each ended by a newline. From the origin, columns run
     * to the right and rows run backwards. It gives both the walls and the navmesh, unless those below replace one. */
    const char *grid;
    /* What blocks sight: three indices a triangle, wound either way. Null indices take the vertices in order. */
    const pk_vec3 *vertices;
    const uint32_t *triangles;
    /* A ready navmesh, used as it is. Without a grid or triangles, its borders are walls. */
    const pk_vec3 *navmesh_vertices;
    const uint32_t *polygons;      /* the indices of each convex polygon in turn, wound either way */
    const uint32_t *polygon_sizes; /* null: all are triangles */
    const pk_door_def *doors;
    const pk_light_def *lights;
    const pk_connection_def *connections;

    uint32_t vertex_count, triangle_count;
    uint32_t navmesh_vertex_count, polygon_count;
    uint32_t door_count, door_stride; /* a stride of 0, the default, takes each record's own `size` */
    uint32_t light_count, light_stride;
    uint32_t connection_count, connection_stride;
    float cell;         /* the side of a grid's cells; default 1 */
    float wall_height;  /* of a grid's walls, a navmesh's borders and doors; default 3 */
    float agent_radius; /* how far a grid's navmesh keeps from the walls; default 0.4 */
    uint32_t reserved;

    /* Those that each world starts with. */
    const pk_obstacle_def *obstacles;
    const pk_area_def *areas;
    uint32_t obstacle_count, obstacle_stride;
    uint32_t area_count, area_stride;

    /* 1 saves the time and memory of working out how sound travels, for a level in which nobody listens. A blocked ray
     * then halves a sound's range, unless the host gives paths. A pack does not keep this. Default 0. */
    uint32_t without_sound;
    uint32_t reserved2;
} pk_level_def;

PK_API void pk_level_def_init(pk_level_def *def, uint32_t size);
/* Triangles with no area are tolerated. */
PK_API pk_status pk_level_create(const pk_level_def *def, pk_level **out, pk_error *error);
/* After every world that uses it. */
PK_API void pk_level_destroy(pk_level *level);

/* The keys of the `level` section that the core reads. */
PK_API const pk_schema *pk_level_get_schema(void);
/* Makes the level that the `level` section describes; with no such section, `*out` is null: an open plane. Mistakes are
 * added to the problems of `assets`, and the result is then PK_ERROR_ASSETS.
 *
 * The section is laid over `base`, which may be null, and gives all the doors, lights, connections, obstacles and
 * areas. The core opens no files, so whoever imports `file` or `navmesh` puts the geometry in `base`, and names the
 * keys that it has read in `imported`, which may be null too. */
PK_API pk_status pk_level_read(pk_assets *assets, const pk_level_def *base, const pk_schema *imported, pk_level **out,
                               pk_error *error);

/* Looking at a level. A null level is an open plane, with nothing on it. Names last as long as the level. */

typedef struct pk_level_info {
    pk_vec3 low, high; /* a box round everything */
    float ambient_light, cell, wall_height, agent_radius;
    uint32_t columns, rows;  /* of its grid */
    uint32_t triangle_count; /* that were given to block sight */
    uint32_t has_navmesh;
    uint32_t door_count, light_count, connection_count;
    uint32_t reserved;
    uint64_t sight_bytes, navmesh_bytes;
} pk_level_info;

PK_API pk_status pk_level_get_info(const pk_level *level, pk_level_info *out, uint32_t size);
/* As they were defined, but with every height filled in. Indices follow this order. */
PK_API pk_status pk_level_get_doors(const pk_level *level, pk_door_def *out, uint32_t capacity, uint32_t stride,
                                    uint32_t *count);
PK_API pk_status pk_level_get_lights(const pk_level *level, pk_light_def *out, uint32_t capacity, uint32_t stride,
                                     uint32_t *count);
PK_API pk_status pk_level_get_connections(const pk_level *level, pk_connection_def *out, uint32_t capacity,
                                          uint32_t stride, uint32_t *count);
/* Moves a point onto the floor beneath it. With none beneath, or a height of NaN, that is the lowest floor. Where there
 * is no floor it takes the height of the nearest walkable point, or 0. */
PK_API pk_status pk_level_get_floor(const pk_level *level, const pk_vec3 *point, pk_vec3 *out);
/* Refuses a place that is inside a wall or off the level, as pk_agent_create does for a body that Picket moves. A place
 * close to a wall, or off the navmesh but in the open, is fine. */
PK_API pk_status pk_level_check_position(const pk_level *level, const pk_vec3 *position, pk_error *error);

/* A world's level, with its doors, lights and obstacles as they are now. These calls use the built-in level whoever
 * answers the world's queries, and any callback may make those that take a const world. */

/* Whether nothing lies between two points. Grazing an edge blocks; a surface at either end does not. */
PK_API pk_status pk_world_test_ray(const pk_world *world, const pk_vec3 *from, const pk_vec3 *to, bool *clear);

/* This struct never grows. */
typedef struct pk_ray {
    pk_vec3 from, to;
} pk_ray;

/* The same for many, and much faster a ray. `clear` gets a 1 or a 0 for each. */
PK_API pk_status pk_world_test_rays(const pk_world *world, const pk_ray *rays, uint32_t count, uint8_t *clear);

typedef struct pk_ray_hit {
    uint32_t blocked;
    int32_t door;   /* the index of the door that was hit, or -1 */
    float fraction; /* of the way; 1 if nothing was hit */
    pk_vec3 point;
    pk_obstacle_id obstacle; /* that was hit, or null */
} pk_ray_hit;

/* The first thing on the way. A surface at `to` counts, so a bullet that flies in pieces passes through nothing. */
PK_API pk_status pk_world_cast_ray(const pk_world *world, const pk_vec3 *from, const pk_vec3 *to, pk_ray_hit *out,
                                   uint32_t size);

/* How lit something is that stands at `position`, from 0 to 1. Shadows are tested `height` metres above it. */
PK_API pk_status pk_world_get_light(const pk_world *world, const pk_vec3 *position, float height, float *out);
/* From 0 to 1. It starts as the level's. */
PK_API pk_status pk_world_set_ambient_light(pk_world *world, float light);
PK_API float pk_world_get_ambient_light(const pk_world *world);

/* Gives a running world another level, which may be null; the old one may then be destroyed. Doors, lights,
 * connections, obstacles and areas keep their state by name, and those that the game created stay. Walkers with no
 * floor left move to the nearest, and paths are planned again. A PK_EVENT_RESET reports each thing moved or dropped.
 * Earlier snapshots no longer fit. On failure the world is as it was. Not from a callback. */
PK_API pk_status pk_world_set_level(pk_world *world, const pk_level *level);

/* Doors, lights and connections are saved by name, or by their place among the unnamed. From a callback, a change
 * happens when the phase is over. */

PK_API pk_status pk_door_find(const pk_world *world, const char *name, uint32_t *index);
/* Agents whose path it cuts plan again. */
PK_API pk_status pk_door_set_open(pk_world *world, uint32_t index, bool open);
PK_API bool pk_door_is_open(const pk_world *world, uint32_t index);
PK_API pk_status pk_door_set_locked(pk_world *world, uint32_t index, bool locked);
PK_API bool pk_door_is_locked(const pk_world *world, uint32_t index);

PK_API pk_status pk_connection_find(const pk_world *world, const char *name, uint32_t *index);
/* An agent that is on it when it is switched off gets across. */
PK_API pk_status pk_connection_set_on(pk_world *world, uint32_t index, bool on);
PK_API bool pk_connection_is_on(const pk_world *world, uint32_t index);

PK_API pk_status pk_light_find(const pk_world *world, const char *name, uint32_t *index);
PK_API pk_status pk_light_set_on(pk_world *world, uint32_t index, bool on);
PK_API bool pk_light_is_on(const pk_world *world, uint32_t index);

#ifdef __cplusplus
}
#endif
#endif
