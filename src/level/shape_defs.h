/* Checking the definitions of obstacles and areas. Inside, both are a pk_area_def in internal space. */
#ifndef PKI_LEVEL_SHAPE_DEFS_H
#define PKI_LEVEL_SHAPE_DEFS_H

#include "geometry/prisms.h"
#include "level/level.h"

_Static_assert(PK_MAX_AREAS == PK_MAX_OBSTACLES, "one limit serves both kinds");

#define AREA_LEAST_SPEED 0.01f
#define AREA_MOST_SPEED 100

PKI_INLINE const char *pki_shape_noun(ShapeKind kind) {
    return kind == SHAPE_AREA ? "area" : "obstacle";
}

/* Reads a host's pk_obstacle_def or pk_area_def, and checks it. `axes` are null if it is internal already. Its outline
 * goes into `corners`; its texts stay the caller's. */
pk_status pki_shape_def_read(ShapeKind kind, const void *given, const Axes *axes, pk_area_def *out,
                             Vec3 corners[PK_MAX_OUTLINE_POINTS], pk_error *error);
/* The obstacle with that shape. */
pk_obstacle_def pki_obstacle_def_of(const pk_area_def *def);
/* The shape of a checked def, with its heights filled in. The level may be null. */
PrismShape pki_shape_of_def(const pk_level *level, const pk_area_def *def);

pk_status pki_shape_check(const PrismShape *shape, pk_error *error);
pk_status pki_area_check_effects(float cost, float speed, float opacity, pk_error *error);

#endif
