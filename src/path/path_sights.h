/* What each corner sees: the corners that a path which bends there may go to next. A search reads that list instead of
 * following cones through the triangles, unless the goal is in sight. */
#ifndef PKI_PATH_PATH_SIGHTS_H
#define PKI_PATH_PATH_SIGHTS_H

#include "path/path_search.h"

/* Fills the mesh's `sights`, as far as a limit of work allows. */
void pki_sights_build(NavMesh *mesh);

/* The side on which a line that touches a corner has its walls: 0 for the left, 1 for the right. */
PKI_INLINE uint32_t corner_side(const NavCorner *corner, NavWay line) {
    Vec2 at = v3_plan(corner->at);
    return way_cross(line, way_between(at, corner->before)) + way_cross(line, way_between(at, corner->after)) > 0;
}

/* Whether `way` turns from `line` to that side, or not at all. */
PKI_INLINE bool way_turns_to(NavWay line, NavWay way, uint32_t side) {
    return way_cross(line, way) * (side ? 1 : -1) >= 0;
}

#endif
