/* Landmarks: the distance from a few far-flung corners to every other, with all doors open and all connections two-way.
 * By the triangle inequality they bound what is left of any path, far better than a straight line does. */
#ifndef PKI_PATH_PATH_LANDMARKS_H
#define PKI_PATH_PATH_LANDMARKS_H

#include "path/path_search.h"

/* False if there are none to go by. It leaves a search that is under way as it was. */
bool pki_landmarks_measure(const Nav *nav, NavPoint point, NavLandmarks *out);

/* No way between the two is shorter. */
PKI_INLINE float pki_landmarks_bound(const NavLandmarks *a, const NavLandmarks *b) {
    float bounds[4] = {0, 0, 0, 0};
    for (int first = 0; first < NAV_LANDMARKS; first += 4)
        for (int i = 0; i < 4; i++)
            bounds[i] = pki_max(bounds[i], fabsf(a->distance[first + i] - b->distance[first + i]));
    return pki_max(pki_max(bounds[0], bounds[1]), pki_max(bounds[2], bounds[3]));
}

#endif
