/* Checks that the definitions of a level's parts share. */
#ifndef PKI_LEVEL_DEF_CHECKS_H
#define PKI_LEVEL_DEF_CHECKS_H

#include "base/maths.h"

PKI_INLINE pk_status pki_level_check_range(pk_error *error, const char *what, float value, float min, float max) {
    if (value >= min && value <= max) return PK_OK;
    return pk_error_set(error, PK_ERROR_ARGUMENT, "%s must be from %g to %.0f, but is %g", what, (double)min,
                        (double)max, (double)value);
}

/* Converts a position, unless `axes` are null, and checks it. Its height may be NaN. */
PKI_INLINE pk_status pki_level_take_position(const Axes *axes, const char *what, Vec3 *position, pk_error *error) {
    if (axes) *position = pki_axes_in(axes, *position);
    if (v3_in_bounds((Vec3){position->x, isnan(position->y) ? 0 : position->y, position->z})) return PK_OK;
    return pk_error_set(error, PK_ERROR_ARGUMENT, "'%s' is not a number, or is more than %d metres from the origin",
                        what, PK_MAX_COORDINATE);
}

#endif
