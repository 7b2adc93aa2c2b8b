/* A navmesh's memory, and reading its polygons. */
#include "navmesh/nav_build.h"

#include "base/api.h"

NavMesh *pki_nav_begin(const pk_allocator *allocator, float extent) {
    pk_allocator chosen = pki_allocator_or_default(allocator);
    NavMesh *mesh = pki_alloc(&chosen, 1, sizeof *mesh);
    if (!mesh) return NULL;
    mesh->allocator = chosen;
    /* A millimetre, or a few steps of a float where those are coarser. */
    mesh->tolerance = pki_max(1e-3f, extent * 4e-7f);
    return mesh;
}

typedef struct NavTable {
    const Array *array;
    size_t item_size;
} NavTable;

enum {
    NAV_TABLES = 20
};

static void list_nav_tables(const NavMesh *mesh, NavTable *out) {
    /* clang-format off */
#define NAV_TABLE(name) {&mesh->name.raw, sizeof *mesh->name.at}
    /* clang-format on */
    const NavTable tables[] = {
        NAV_TABLE(triangles), NAV_TABLE(extras),      NAV_TABLE(corners),           NAV_TABLE(boxes),
        NAV_TABLE(boxed),     NAV_TABLE(doors),       NAV_TABLE(doors_here),        NAV_TABLE(connections),
        NAV_TABLE(links),     NAV_TABLE(links_here),  NAV_TABLE(regions),           NAV_TABLE(exits),
        NAV_TABLE(by_region), NAV_TABLE(area_so_far), NAV_TABLE(given_connections), NAV_TABLE(landmarks),
        NAV_TABLE(anchors),   NAV_TABLE(sights),      NAV_TABLE(seen_corners),      NAV_TABLE(seen_doors)};
#undef NAV_TABLE
    _Static_assert(PK_COUNT(tables) == NAV_TABLES, "every table is counted");
    memcpy(out, tables, sizeof tables);
}

void pki_labels_destroy(const pk_allocator *allocator, PathLabels *labels) {
    if (!labels) return;
    ARRAY_FREE(allocator, labels->places);
    ARRAY_FREE(allocator, labels->starts);
    ARRAY_FREE(allocator, labels->entries);
    ARRAY_FREE(allocator, labels->ends_in_sight);
    pki_free(allocator, labels);
}

static size_t nav_labels_bytes(const PathLabels *labels) {
    if (!labels) return 0;
    return sizeof *labels + labels->places.capacity * sizeof(Vec3) + labels->starts.capacity * sizeof(uint32_t) +
           labels->entries.capacity * sizeof(HubEntry) + labels->ends_in_sight.capacity;
}

void pki_nav_destroy(NavMesh *mesh) {
    if (!mesh) return;
    pk_allocator allocator = mesh->allocator;
    NavTable tables[NAV_TABLES];
    list_nav_tables(mesh, tables);
    for (int i = 0; i < NAV_TABLES; i++) pki_free(&allocator, tables[i].array->at);
    pki_labels_destroy(&allocator, mesh->labels);
    pki_nav_destroy(mesh->outline);
    pki_free(&allocator, mesh);
}

size_t pki_nav_bytes(const NavMesh *mesh) {
    NavTable tables[NAV_TABLES];
    list_nav_tables(mesh, tables);
    size_t bytes = sizeof *mesh + nav_labels_bytes(mesh->labels) + (mesh->outline ? pki_nav_bytes(mesh->outline) : 0);
    for (int i = 0; i < NAV_TABLES; i++) bytes += tables[i].array->capacity * tables[i].item_size;
    return bytes;
}

NavFeatures pki_nav_features(const NavMesh *mesh) {
    return (NavFeatures){mesh->doors.at, mesh->connections.at, mesh->doors.count, mesh->connections.count};
}

uint32_t pki_nav_polygon_count(const NavMesh *mesh) {
    return mesh ? mesh->triangles.count : 0;
}

void pki_nav_polygon_corners(const NavMesh *mesh, uint32_t polygon, Vec3 corners[3]) {
    for (uint32_t i = 0; i < 3; i++) corners[i] = edge_vertex(mesh, edge_of(polygon, i));
}

uint32_t pki_nav_neighbour(const NavMesh *mesh, uint32_t polygon, uint32_t edge) {
    NavEdge twin = edge_twin(mesh, edge_of(polygon, edge));
    return twin == PKI_NONE ? PKI_NONE : twin >> 2;
}

uint32_t pki_nav_closed_door(const Nav *nav, NavEdge edge) {
    if (!nav->door_open) return PKI_NONE;
    const NavChain *here = nav->mesh->doors_here.at;
    for (uint32_t i = edge_first_door(nav->mesh, edge); i != PKI_NONE; i = here[i].next)
        if (!pki_nav_passes_door(nav, here[i].item)) return here[i].item;
    return PKI_NONE;
}
