/* The velocity nearest to a wanted one that keeps to a list of linear limits: the linear programme of ORCA. */
#ifndef PKI_MOVE_HALF_PLANES_H
#define PKI_MOVE_HALF_PLANES_H

#include "base/maths.h"

enum {
    MAX_HALF_PLANES = 32
};

/* The velocities v with dot(normal, v) >= least. `normal` is a unit vector. */
typedef struct HalfPlane {
    Vec2 normal;
    float least;
    float unused; /* makes it one vector */
} HalfPlane;

typedef struct HalfPlanes {
    uint32_t count;
    HalfPlane at[MAX_HALF_PLANES];
} HalfPlanes;

PKI_INLINE void pki_half_planes_add(HalfPlanes *planes, HalfPlane plane) {
    if (planes->count < MAX_HALF_PLANES) planes->at[planes->count++] = plane;
}

/* Earlier planes matter more: one that cannot be met along with those before it is moved back until it can. The
 * result is no faster than `top_speed`. */
Vec2 pki_half_planes_solve(HalfPlanes *planes, Vec2 wanted, float top_speed);

#endif
