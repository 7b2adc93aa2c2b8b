/* A navmesh as bytes: its joined triangles and its features. All else is derived again, so it needs no checking. */
#include "navmesh/nav_build.h"

#include "base/api.h"

enum {
    PACKED_NAV_TRIANGLE = 3 * 13, /* bytes, at the least */
    PACKED_NAV_FEATURE = 28
};

void pki_nav_write(const NavMesh *mesh, Writer *writer) {
    pki_write_float(writer, mesh->tolerance);
    pki_write_varint(writer, mesh->triangles.count);
    for (NavEdge edge = 0; edge < edge_of(mesh->triangles.count, 0); edge = edge_following(edge)) {
        pki_write_vec3(writer, edge_vertex(mesh, edge));
        pki_write_varint(writer, (NavEdge)(edge_twin(mesh, edge) + 1));
    }
    pki_write_varint(writer, mesh->doors.count);
    for (uint32_t i = 0; i < mesh->doors.count; i++) {
        pki_write_vec3(writer, mesh->doors.at[i].from);
        pki_write_vec3(writer, mesh->doors.at[i].to);
        pki_write_float(writer, mesh->doors.at[i].muffle);
    }
    pki_write_varint(writer, mesh->given_connections.count);
    for (uint32_t i = 0; i < mesh->given_connections.count; i++) {
        const NavConnection *connection = &mesh->given_connections.at[i];
        pki_write_vec3(writer, connection->from);
        pki_write_vec3(writer, connection->to);
        pki_write_float(writer, connection->cost);
        pki_write_fixed(writer, connection->two_way, 1);
    }
}

static void read_nav_triangles(NavMesh *mesh, Reader *reader) {
    uint32_t count = pki_read_count(reader, PACKED_NAV_TRIANGLE);
    if (!NAV_RESIZE(mesh, mesh->triangles, count)) return;
    for (uint32_t i = 0; i < count; i++) {
        NavTriangle *triangle = &mesh->triangles.at[i];
        for (uint32_t index = 0; index < 3; index++) {
            Vec3 at = pki_read_vec3(reader);
            triangle->at[index] = v3_plan(at);
            triangle->height[index] = at.y;
            triangle->across[index] = (NavEdge)pki_read_varint(reader) - 1;
            triangle->corner[index] = PKI_NONE;
        }
    }
}

static bool nav_edge_is_sound(const NavMesh *mesh, NavEdge edge) {
    if (!v3_in_bounds(edge_vertex(mesh, edge))) return false;
    if (!(nav_side(edge_start(mesh, edge), edge_end(mesh, edge), edge_apex(mesh, edge)) > 0)) return false;
    NavEdge twin = edge_twin(mesh, edge);
    if (twin == PKI_NONE) return true;
    return twin >> 2 < mesh->triangles.count && (twin & 3) < 3 && edge_twin(mesh, twin) == edge &&
           nav_same(edge_start(mesh, edge), edge_end(mesh, twin));
}

static bool nav_triangles_are_sound(const NavMesh *mesh) {
    for (NavEdge edge = 0; edge < edge_of(mesh->triangles.count, 0); edge = edge_following(edge))
        if (!nav_edge_is_sound(mesh, edge)) return false;
    return mesh->triangles.count && mesh->tolerance > 0 && mesh->tolerance <= 1;
}

static NavFeatures read_nav_features(Reader *reader, Arena *arena) {
    uint32_t door_count = pki_read_count(reader, PACKED_NAV_FEATURE);
    NavDoor *doors = ARENA_NEW(arena, NavDoor, door_count + 1);
    for (uint32_t i = 0; doors && i < door_count; i++) {
        doors[i].from = pki_read_vec3(reader);
        doors[i].to = pki_read_vec3(reader);
        doors[i].muffle = pki_read_float(reader);
    }
    uint32_t connection_count = pki_read_count(reader, PACKED_NAV_FEATURE);
    NavConnection *connections = ARENA_NEW(arena, NavConnection, connection_count + 1);
    for (uint32_t i = 0; connections && i < connection_count; i++) {
        connections[i].from = pki_read_vec3(reader);
        connections[i].to = pki_read_vec3(reader);
        connections[i].cost = pki_read_float(reader);
        connections[i].two_way = pki_read_fixed(reader, 1) != 0;
    }
    return (NavFeatures){doors, connections, door_count, connection_count};
}

pk_status pki_nav_read(const pk_allocator *allocator, Reader *reader, NavMesh **out, pk_error *error) {
    *out = NULL;
    NavMesh *mesh = pki_nav_begin(allocator, 0);
    if (!mesh) return pki_out_of_memory(error);
    mesh->is_cut = true;
    mesh->tolerance = pki_read_float(reader);
    read_nav_triangles(mesh, reader);
    Arena arena = {.allocator = mesh->allocator};
    NavFeatures features = read_nav_features(reader, &arena);
    pk_status status = PK_OK;
    if (mesh->failed || arena.failed)
        status = pki_out_of_memory(error);
    else if (reader->failed || !nav_triangles_are_sound(mesh))
        status = pk_error_set(error, PK_ERROR_FORMAT, "the navmesh is damaged");
    if (status == PK_OK)
        status = pki_nav_finish(mesh, &features, out, error);
    else
        pki_nav_destroy(mesh);
    pki_arena_free(&arena);
    return status == PK_ERROR_ARGUMENT ? PK_ERROR_FORMAT : status;
}
