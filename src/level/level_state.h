/* A world's level as it is now, and the questions that it answers. Each call accepts a world with no level, and all
 * that take a const world may run on any lane. */
#ifndef PKI_LEVEL_LEVEL_STATE_H
#define PKI_LEVEL_LEVEL_STATE_H

#include "level/level.h"
#include "scene/module.h"

extern const Module pki_level_module;

/* It changes only at safe points and between phases. */
typedef struct LevelState {
    ARRAY(uint8_t) door_open; /* by index */
    ARRAY(uint8_t) light_on;
    struct LevelFacts {
        float ambient_light;
        uint32_t door_version; /* goes up whenever a door opens or closes; saved and hashed */
        uint32_t closed_doors;
    } facts;
} LevelState;

/* Whether nothing lies strictly between two points. */
bool pki_ray_clear(const pk_world *world, Vec3 from, Vec3 to);
/* The same for many, at about half the cost each from 16 or so. */
void pki_rays_clear(const pk_world *world, const Ray *rays, uint32_t count, uint8_t *clear);
/* The first thing on the way, `to` included; `point` is in internal space. */
pk_ray_hit pki_ray_cast(const pk_world *world, Vec3 from, Vec3 to);

/* From 0 to 1. Distances run to `position`, and shadow rays to `height` above it. A PK_QUERY_LIGHT takes the height
 * from its `to`, if that is straight above `from`. */
float pki_light_at(const pk_world *world, Vec3 position, float height);

/* Refuses a place inside a wall or off the level; `who` starts the message. The module's `spawn` hook does this for
 * every body that Picket moves. */
pk_status pki_level_check_place(const pk_world *world, Vec3 position, const char *who);

#endif
