#include "navmesh/nav_build.h"

#include "base/api.h"
#include "path/path_labels.h"
#include "path/path_landmarks.h"
#include "picket/paths.h"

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
    NAV_TABLES = 17
};

static void list_nav_tables(const NavMesh *mesh, NavTable *out) {
    /* clang-format off */
#define NAV_TABLE(name) {&mesh->name.raw, sizeof *mesh->name.at}
    /* clang-format on */
    const NavTable tables[] = {NAV_TABLE(triangles),  NAV_TABLE(extras),      NAV_TABLE(corners),
                               NAV_TABLE(boxes),      NAV_TABLE(boxed),       NAV_TABLE(doors),
                               NAV_TABLE(doors_here), NAV_TABLE(connections), NAV_TABLE(links),
                               NAV_TABLE(links_here), NAV_TABLE(regions),     NAV_TABLE(exits),
                               NAV_TABLE(by_region),  NAV_TABLE(area_so_far), NAV_TABLE(given_connections),
                               NAV_TABLE(landmarks),  NAV_TABLE(anchors)};
#undef NAV_TABLE
    _Static_assert(PK_COUNT(tables) == NAV_TABLES, "every table is counted");
    memcpy(out, tables, sizeof tables);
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
    size_t bytes = sizeof *mesh + pki_labels_bytes(mesh->labels) + (mesh->outline ? pki_nav_bytes(mesh->outline) : 0);
    for (int i = 0; i < NAV_TABLES; i++) bytes += tables[i].array->capacity * tables[i].item_size;
    return bytes;
}

static bool feature_in_bounds(Vec3 from, Vec3 to) {
    if (isnan(from.y)) from.y = 0;
    if (isnan(to.y)) to.y = 0;
    return v3_in_bounds(from) && v3_in_bounds(to);
}

static pk_status copy_nav_features(NavMesh *mesh, const NavFeatures *features, pk_error *error) {
    for (uint32_t i = 0; i < features->door_count; i++) {
        const NavDoor *door = &features->doors[i];
        if (!feature_in_bounds(door->from, door->to) || !(door->muffle >= 0))
            return pk_error_set(error, PK_ERROR_ARGUMENT, "door %u has an end or a muffle out of range", (unsigned)i);
        NAV_PUSH(mesh, mesh->doors, *door);
    }
    for (uint32_t i = 0; i < features->connection_count; i++) {
        const NavConnection *connection = &features->connections[i];
        if (!feature_in_bounds(connection->from, connection->to) || !isfinite(connection->cost))
            return pk_error_set(error, PK_ERROR_ARGUMENT, "connection %u has an end or a cost out of range",
                                (unsigned)i);
        NAV_PUSH(mesh, mesh->connections, *connection);
        NAV_PUSH(mesh, mesh->given_connections, *connection);
    }
    return PK_OK;
}

/* A search finds a link in whichever triangle it first sees the link's start. */
static void add_nav_link(NavMesh *mesh, NavLink link) {
    const Nav open = {mesh, NULL, NULL};
    if (!NAV_PUSH(mesh, mesh->links, link)) return;
    NAV_EACH_HOLDER(holder, &open, link.from) {
        uint32_t *first = &mesh->extras.at[holder.triangle].first_link;
        if (!NAV_PUSH(mesh, mesh->links_here, (NavChain){mesh->links.count - 1, *first})) return;
        *first = mesh->links_here.count - 1;
        mesh->triangles.at[holder.triangle].has_links = true;
    }
}

static NavPoint place_link_end(NavMesh *mesh, Vec3 *end) {
    const Nav open = {mesh, NULL, NULL};
    NavPoint point = pki_nav_nearest(&open, *end);
    point = pki_nav_settle(mesh, point.polygon, v3_plan(point.at));

    *end = point.at;
    return point;
}

static void place_connections(NavMesh *mesh) {
    for (uint32_t i = 0; i < mesh->connections.count; i++) {
        NavConnection *connection = &mesh->connections.at[i];
        NavPoint from = place_link_end(mesh, &connection->from), to = place_link_end(mesh, &connection->to);
        connection->cost = pki_max(connection->cost, v3_distance(from.at, to.at));
        add_nav_link(mesh, (NavLink){from, to, connection->cost, i, false});
        add_nav_link(mesh, (NavLink){to, from, connection->cost, i, !connection->two_way});
    }
}

static void make_path_tables(NavMesh *mesh) {
    NavMesh *searched = mesh->outline ? mesh->outline : mesh;
    pki_landmarks_build(searched);
    if (!searched->failed) pki_labels_build(searched);
    mesh->failed |= searched->failed;
}

pk_status pki_nav_finish(NavMesh *mesh, const NavFeatures *features, NavMesh **out, pk_error *error) {
    static void (*const stages[])(NavMesh *) = {pki_nav_build_tree,   pki_nav_cut_doors,    place_connections,
                                                pki_nav_find_regions, pki_nav_mark_tree,    pki_nav_make_outline,
                                                pki_nav_find_corners, pki_nav_find_pockets, make_path_tables};
    pk_status status = features ? copy_nav_features(mesh, features, error) : PK_OK;
    for (uint32_t i = 0; i < PK_COUNT(stages) && status == PK_OK; i++) {
        if (mesh->triangles.count > PK_MAX_NAVMESH_TRIANGLES)
            status = pk_error_set(error, PK_ERROR_LIMIT, "the navmesh needs more than the limit of %d triangles",
                                  PK_MAX_NAVMESH_TRIANGLES);
        else if (!mesh->failed)
            stages[i](mesh);
    }
    if (status == PK_OK && mesh->failed) status = pki_out_of_memory(error);
    if (status == PK_OK)
        *out = mesh;
    else
        pki_nav_destroy(mesh);
    return status;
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
