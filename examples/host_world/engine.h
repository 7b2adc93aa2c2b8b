/* A stand-in for a game's engine, which knows nothing of Picket but its vector. As in Unreal, x is forward, y is right
 * and z is up, in centimetres. */
#ifndef EXAMPLES_HOST_WORLD_ENGINE_H
#define EXAMPLES_HOST_WORLD_ENGINE_H

#include "picket/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define BODY_RADIUS 40.0f
#define BODY_HEIGHT 180.0f

typedef struct Box {
    pk_vec3 low, high;
} Box;

/* Collision, by ODE. Bodies are capsules, numbered from 1. */
typedef struct Physics Physics;

Physics *physics_create(const Box *walls, size_t wall_count);
void physics_destroy(Physics *physics);
void physics_place_body(Physics *physics, uint64_t body, pk_vec3 feet);
/* Whether a wall, or any body but the two named, lies on the way. */
bool physics_blocks(Physics *physics, pk_vec3 from, pk_vec3 to, uint64_t skipped, uint64_t also_skipped);

/* The floor between the walls, by Detour. */
typedef struct Navigation Navigation;

/* An off-mesh link, which can be taken both ways. */
typedef struct Jump {
    pk_vec3 from, to;
} Jump;

Navigation *navigation_create(const Box *walls, size_t wall_count, const Jump *jumps, size_t jump_count);
void navigation_destroy(Navigation *navigation);
/* Writes the path's corners, both ends included, and returns how many: none if either end is off the floor. For each,
 * `jumps` gets the index of the jump that starts there, or -1. */
uint32_t navigation_find_path(Navigation *navigation, pk_vec3 from, pk_vec3 to, pk_vec3 *corners, int32_t *jumps,
                              uint32_t capacity, bool *whole);
/* Writes the two ends of each border within `range`, with the floor on its right, and returns how many ends. */
uint32_t navigation_list_walls(Navigation *navigation, pk_vec3 middle, float range, pk_vec3 *ends, uint32_t capacity);
/* Where a body ends up that walks towards `to`, sliding along the walls. */
pk_vec3 navigation_slide(Navigation *navigation, pk_vec3 from, pk_vec3 to);

#ifdef __cplusplus
}
#endif
#endif
