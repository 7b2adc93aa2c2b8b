#include "path/path_landmarks.h"

#include "path/path_sweep.h"

bool pki_landmarks_measure(const Nav *nav, NavPoint point, NavLandmarks *out) {
    NavScratch *scratch = nav->scratch;
    if (!nav->mesh->landmarks.count) return false;
    pki_sweep_nodes(nav->mesh, scratch, point, SWEEP_ALL);
    for (uint32_t i = 0; i < NAV_LANDMARKS; i++) out->distance[i] = INFINITY;
    for (uint32_t n = 0; n < scratch->near_start.count; n++) {
        SeenNode seen = scratch->near_start.at[n];
        const NavLandmarks *known = &nav->mesh->landmarks.at[seen.node];
        for (uint32_t i = 0; i < NAV_LANDMARKS; i++)
            out->distance[i] = pki_min(out->distance[i], known->distance[i] + seen.distance);
    }
    return out->distance[0] < INFINITY;
}
