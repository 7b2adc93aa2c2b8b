/* A world's level as it is now, and the questions that it answers. Each call accepts a world with no level, and all
 * that take a const world may run on any lane. */
#ifndef PKI_LEVEL_LEVEL_STATE_H
#define PKI_LEVEL_LEVEL_STATE_H

#include "level/level.h"
#include "path/path_query.h"
#include "scene/module.h"

extern const Module pki_level_module;

/* A door or a lamp in a save. */
typedef struct SavedSwitch {
    pk_name name;
    bool set;
} SavedSwitch;

/* It changes only at safe points and between phases. */
typedef struct LevelState {
    ARRAY(bool) door_open; /* by index */
    ARRAY(bool) light_on;
    struct LevelFacts {
        float ambient_light;
        uint32_t door_version; /* goes up whenever a door opens or closes; saved and hashed */
        uint32_t closed_doors;
    } facts;

    NavScratch *scratch[PK_MAX_WORKERS];
    NavScratch *resumed_scratch; /* for the one search that goes on over several steps */
    ARRAY(pk_name) saved_names;  /* of the doors, then the lights */
    ARRAY(SavedSwitch) switches; /* room for either kind on its way to or from a save */
} LevelState;

/* The navmesh with its doors as they are now, and this lane's scratch. */
PKI_INLINE Nav pki_level_nav(const Lane *lane) {
    const pk_world *world = lane->world;
    const LevelState *state = world->level_state;
    return (Nav){world->level ? world->level->navmesh : NULL, state->door_open.at, state->scratch[lane->worker]};
}

/* Whether nothing lies strictly between two points. */
bool pki_ray_clear(const pk_world *world, Vec3 from, Vec3 to);
/* The same for many, at about half the cost each from 16 or so. */
void pki_rays_clear(const pk_world *world, const Ray *rays, uint32_t count, uint8_t *clear);
/* The first thing on the way, `to` included; `point` is in internal space. */
pk_ray_hit pki_ray_cast(const pk_world *world, Vec3 from, Vec3 to);

/* From 0 to 1. Distances run to `position`, and shadow rays to `height` above it. A PK_QUERY_LIGHT takes the height
 * from its `to`, if that is straight above `from`. */
float pki_light_at(const pk_world *world, Vec3 position, float height);

#endif
