/* Lamps that agents carry. They add to the level's light, and not to a host's, which has its own lamps. */
#ifndef PKI_QUERY_TORCHES_H
#define PKI_QUERY_TORCHES_H

#include "scene/module.h"

extern const Module pki_torches_module;

/* A carried lamp as it is at one moment. */
typedef struct Torch {
    Vec3 feet; /* its carrier's */
    float height, radius, intensity, facing, fov;
    Vec2 forward;
    float cos_half_fov;
    float body_radius; /* the carrier is lit too, whichever way it points */
} Torch;

/* False unless the agent carries a lamp that is on. Not for parallel jobs. */
bool pki_torch_of(const pk_world *world, uint32_t agent, Torch *out);
/* A job may switch its own agent's. False if the agent carries none. */
bool pki_torch_switch(const pk_world *world, uint32_t agent, bool on);

/* Notes where the lamps are. They shine from there for the whole step, since agents turn while others read the light.
 */
void pki_torches_begin_step(pk_world *world);
/* The level's light with that of the carried lamps, from 0 to 1. It may run in any job. */
float pki_light_with_torches(const pk_world *world, Vec3 position, float height);

#endif
