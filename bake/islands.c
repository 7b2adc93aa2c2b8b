#include "islands.h"

#include <string.h>

typedef struct Island {
    uint32_t parent; /* by vertex; a root stands for its island */
    bool judged, walled_in;
} Island;

static uint32_t root_of(Island *islands, uint32_t vertex) {
    while (islands[vertex].parent != vertex) vertex = islands[vertex].parent = islands[islands[vertex].parent].parent;
    return vertex;
}

/* Groups the vertices that triangles join. Returns whether there is more than one island. */
static bool find_islands(const pk_mesh *navmesh, Island *islands) {
    const uint32_t *corners = navmesh->triangles;
    for (uint32_t i = 0; i < navmesh->vertex_count; i++) islands[i].parent = i;
    for (uint32_t i = 0; i < 3 * navmesh->triangle_count; i++) {
        uint32_t root = root_of(islands, corners[i - i % 3]);
        islands[root_of(islands, corners[i])].parent = root;
    }
    for (uint32_t i = 0; i < navmesh->triangle_count; i++) {
        if (root_of(islands, corners[3 * i]) != root_of(islands, corners[0])) return true;
    }
    return false;
}

static pk_status make_level(const pk_mesh *navmesh, const pk_mesh *geometry, const pk_navmesh_def *bake, pk_level **out,
                            pk_error *error) {
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.axes = bake->axes;
    def.without_sound = 1;
    def.agent_radius = bake->agent_radius;
    def.vertices = geometry->vertices;
    def.vertex_count = geometry->vertex_count;
    def.triangles = geometry->triangles;
    def.triangle_count = geometry->triangle_count;
    def.navmesh_vertices = navmesh->vertices;
    def.navmesh_vertex_count = navmesh->vertex_count;
    def.polygons = navmesh->triangles;
    def.polygon_count = navmesh->triangle_count;
    return pk_level_create(&def, out, error);
}

static pk_vec3 centre_of(const pk_vec3 *vertices, const uint32_t *corners) {
    pk_vec3 a = vertices[corners[0]], b = vertices[corners[1]], c = vertices[corners[2]];
    return (pk_vec3){(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3, (a.z + b.z + c.z) / 3};
}

pk_status pki_drop_walled_in_islands(pk_mesh *navmesh, const pk_mesh *geometry, const pk_navmesh_def *def,
                                     pk_error *error) {
    Island *islands = calloc(navmesh->vertex_count, sizeof *islands);
    if (!islands) return pki_bake_no_memory(error);
    pk_level *level = NULL;
    pk_status status = find_islands(navmesh, islands) ? make_level(navmesh, geometry, def, &level, error) : PK_OK;
    uint32_t *triangles = (uint32_t *)navmesh->triangles, kept = 0;
    for (uint32_t i = 0; level && i < navmesh->triangle_count; i++) {
        Island *island = &islands[root_of(islands, triangles[3 * i])];
        pk_vec3 centre = centre_of(navmesh->vertices, &triangles[3 * i]);
        if (!island->judged) island->walled_in = pk_level_check_position(level, &centre, NULL) != PK_OK;
        island->judged = true;
        if (!island->walled_in) memmove(&triangles[3 * kept++], &triangles[3 * i], 3 * sizeof *triangles);
    }
    if (kept) navmesh->triangle_count = kept;
    pk_level_destroy(level);
    free(islands);
    return status;
}
