/* Which regions can be reached from a polygon, and random points in them. */
#include "path/path_search.h"

#include "base/hash.h"

/* Lists the regions that can be reached, stopping early at `wanted`. True if that is among them. */
static bool reach_regions(const Nav *nav, uint32_t from, uint32_t wanted) {
    const NavMesh *mesh = nav->mesh;
    NavScratch *scratch = nav->scratch;
    uint32_t *list = scratch->regions;
    for (uint32_t i = 0; i < scratch->region_count; i++) scratch->region_reached[list[i]] = false;
    list[0] = from;
    scratch->region_count = 1;
    scratch->region_reached[from] = true;
    for (uint32_t i = 0; i < scratch->region_count; i++) {
        if (list[i] == wanted) return true;
        for (uint32_t e = mesh->regions.at[list[i]].first_exit; e != PKI_NONE; e = mesh->exits.at[e].next) {
            const NavExit *way = &mesh->exits.at[e];
            if (scratch->region_reached[way->region]) continue;
            if (way->link != PKI_NONE ? !pki_nav_takes_link(nav, way->link)
                                      : pki_nav_closed_door(nav, way->door_edge) != PKI_NONE)
                continue;
            scratch->region_reached[way->region] = true;
            list[scratch->region_count++] = way->region;
        }
    }
    return false;
}

bool pki_nav_connected(const Nav *nav, uint32_t from, uint32_t to) {
    if (!nav->mesh) return true;
    uint32_t here = nav->mesh->extras.at[from].region, there = nav->mesh->extras.at[to].region;
    return here == there || reach_regions(nav, here, there);
}

bool pki_nav_make_reachable(const Nav *nav, uint32_t from, NavPoint *goal) {
    if (pki_nav_connected(nav, from, goal->polygon)) return true;
    NavScratch *scratch = nav->scratch;
    uint64_t regions = 0;
    for (uint32_t i = 0; i < scratch->region_count; i++) regions |= (uint64_t)1 << scratch->regions[i] % 64;
    scratch->work += scratch->region_count + 64;
    *goal = pki_nav_nearest_among(nav->mesh, goal->at, scratch->region_reached, regions);
    return false;
}

static double area_before(const NavMesh *mesh, uint32_t index) {
    return index ? mesh->area_so_far.at[index - 1] : 0;
}

static double region_area(const NavMesh *mesh, const NavRegion *region) {
    return area_before(mesh, region->first + region->count) - area_before(mesh, region->first);
}

static double random_area(uint64_t *stream, double area) {
    return (double)(pki_random_next(stream) >> 11) * 0x1p-53 * area;
}

static NavRegion random_region(const Nav *nav, uint32_t from, uint64_t *stream) {
    const NavMesh *mesh = nav->mesh;
    if (from == PKI_NONE) return (NavRegion){0, mesh->triangles.count, PKI_NONE};
    reach_regions(nav, mesh->extras.at[from].region, PKI_NONE);
    const uint32_t *list = nav->scratch->regions;
    double area = 0;
    for (uint32_t i = 0; i < nav->scratch->region_count; i++) area += region_area(mesh, &mesh->regions.at[list[i]]);
    area = random_area(stream, area);
    uint32_t i = 0;
    while (i + 1 < nav->scratch->region_count && (area -= region_area(mesh, &mesh->regions.at[list[i]])) >= 0) i++;
    return mesh->regions.at[list[i]];
}

NavPoint pki_nav_random_point(const Nav *nav, uint32_t from, uint64_t *stream) {
    const NavMesh *mesh = nav->mesh;
    if (!mesh) return (NavPoint){{0, 0, 0}, 0};
    NavRegion region = random_region(nav, from, stream);
    double area = area_before(mesh, region.first) + random_area(stream, region_area(mesh, &region));
    uint32_t low = region.first;
    for (uint32_t high = low + region.count - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (mesh->area_so_far.at[middle] > area)
            high = middle;
        else
            low = middle + 1;
    }
    const Vec2 *at = mesh->triangles.at[mesh->by_region.at[low]].at;
    Vec2 on_edge = way_along(at[1], way_between(at[1], at[2]), pki_random_unit(stream));
    Vec2 point = way_along(at[0], way_between(at[0], on_edge), sqrtf(pki_random_unit(stream)));
    return pki_nav_settle(mesh, mesh->by_region.at[low], point);
}
