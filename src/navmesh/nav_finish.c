/* The last stages of making a navmesh: doors, connections, regions and corners. */
#include "navmesh/nav_build.h"

#include "base/api.h"
#include "picket/paths.h"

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

static void note_flatness(NavMesh *mesh) {
    mesh->is_flat = true;
    for (NavEdge edge = 0; edge < edge_of(mesh->triangles.count, 0); edge = edge_following(edge))
        mesh->is_flat &= edge_vertex(mesh, edge).y == edge_vertex(mesh, 0).y;
}

pk_status pki_nav_finish(NavMesh *mesh, const NavFeatures *features, NavMesh **out, pk_error *error) {
    static void (*const stages[])(NavMesh *) = {pki_nav_build_tree,   pki_nav_cut_doors,    place_connections,
                                                pki_nav_find_regions, pki_nav_mark_tree,    pki_nav_make_outline,
                                                pki_nav_find_corners, pki_nav_find_pockets, note_flatness};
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
