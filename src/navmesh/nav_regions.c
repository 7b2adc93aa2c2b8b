/* Divides the mesh into regions, which only doors and connections join. */
#include "navmesh/nav_build.h"

static void fill_region(NavMesh *mesh, uint32_t seed) {
    uint32_t region = mesh->regions.count, first = mesh->by_region.count;
    mesh->extras.at[seed].region = region;
    NAV_PUSH(mesh, mesh->by_region, seed);
    for (uint32_t i = first; i < mesh->by_region.count; i++) {
        const NavTriangle *triangle = &mesh->triangles.at[mesh->by_region.at[i]];
        double area = nav_side(triangle->at[0], triangle->at[1], triangle->at[2]) / 2;
        mesh->area_so_far.at[i] = area + (i ? mesh->area_so_far.at[i - 1] : 0);
        for (uint32_t index = 0; index < 3; index++) {
            NavEdge twin = triangle->across[index];
            if (twin == PKI_NONE || triangle->door_edges >> index & 1) continue;
            if (mesh->extras.at[twin >> 2].region != PKI_NONE) continue;
            mesh->extras.at[twin >> 2].region = region;
            NAV_PUSH(mesh, mesh->by_region, twin >> 2);
        }
    }
    NAV_PUSH(mesh, mesh->regions, (NavRegion){first, mesh->by_region.count - first, PKI_NONE});
}

static void add_region_exit(NavMesh *mesh, uint32_t from, uint32_t to, NavEdge door_edge, uint32_t link) {
    uint32_t here = mesh->extras.at[from].region, there = mesh->extras.at[to].region;
    if (mesh->failed || here == there) return;
    uint32_t *first = &mesh->regions.at[here].first_exit;
    if (NAV_PUSH(mesh, mesh->exits, (NavExit){there, *first, door_edge, link})) *first = mesh->exits.count - 1;
}

void pki_nav_find_regions(NavMesh *mesh) {
    NAV_RESIZE(mesh, mesh->area_so_far, mesh->triangles.count);
    for (uint32_t i = 0; i < mesh->triangles.count && !mesh->failed; i++)
        if (mesh->extras.at[i].region == PKI_NONE) fill_region(mesh, i);
    for (NavEdge edge = 0; edge < edge_of(mesh->triangles.count, 0); edge = edge_following(edge))
        if (edge_in_door(mesh, edge)) add_region_exit(mesh, edge >> 2, edge_twin(mesh, edge) >> 2, edge, PKI_NONE);
    for (uint32_t i = 0; i < mesh->links.count; i++)
        if (!mesh->links.at[i].forbidden)
            add_region_exit(mesh, mesh->links.at[i].from.polygon, mesh->links.at[i].to.polygon, PKI_NONE, i);
}
