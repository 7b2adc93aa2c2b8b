/* What searches need to know in advance: where paths can bend, and which parts of the mesh are dead ends. */
#include "navmesh/nav_build.h"

/* True if the triangles round a border's first vertex span more than 180 degrees. It fills in the corner's borders. */
static bool measure_fan(const Nav *open, NavEdge first, NavCorner *corner) {
    Vec2 at = edge_start(open->mesh, first);
    bool reflex = false, spiral = false;
    corner->before = edge_end(open->mesh, first);
    for (NavEdge edge = first; edge != PKI_NONE; edge = edge_turn(open, edge, true)) {
        corner->after = edge_apex(open->mesh, edge);
        double side = nav_side(at, corner->before, corner->after);
        spiral |= reflex && side > 0;
        reflex |= side < 0;
        corner->at_door |= edge_in_door(open->mesh, edge);
    }
    if (spiral) corner->before = corner->after = at;
    return reflex;
}

/* Gives each wedge of a fan its corner. `first` is a border or lies in a door. */
static void add_fan_corners(NavMesh *mesh, NavEdge first, NavCorner corner) {
    const Nav open = {mesh, NULL, NULL};
    NavEdge edge = first;
    do {
        corner.edge = edge;
        if ((edge == first || edge_in_door(mesh, edge)) && !NAV_PUSH(mesh, mesh->corners, corner)) return;
        edge_triangle(mesh, edge)->corner[edge & 3] = mesh->corners.count - 1;
        edge = edge_turn(&open, edge, true);
    } while (edge != PKI_NONE && edge != first);
}

void pki_nav_find_corners(NavMesh *mesh) {
    const Nav open = {mesh, NULL, NULL};
    NavEdge end = edge_of(mesh->triangles.count, 0);
    for (NavEdge edge = 0; edge < end; edge = edge_following(edge)) {
        if (edge_twin(mesh, edge) != PKI_NONE) continue;
        NavCorner corner = {.at = edge_vertex(mesh, edge), .node = PKI_NONE};
        if (measure_fan(&open, edge, &corner)) corner.node = mesh->node_count++;
        if (corner.node != PKI_NONE || corner.at_door) add_fan_corners(mesh, edge, corner);
    }
    for (NavEdge edge = 0; edge < end && !mesh->failed; edge = edge_following(edge)) {
        if (!edge_in_door(mesh, edge) || edge_triangle(mesh, edge)->corner[edge & 3] != PKI_NONE) continue;
        Vec3 at = edge_vertex(mesh, edge);
        add_fan_corners(mesh, edge, (NavCorner){at, v3_plan(at), v3_plan(at), edge, PKI_NONE, true});
    }
}

/* The one edge by which a triangle is joined to what is not yet known as a dead end, or PKI_NONE. */
static NavEdge only_way_out(const NavMesh *mesh, uint32_t index) {
    const NavTriangle *triangle = &mesh->triangles.at[index];
    if (triangle->has_links || mesh->extras.at[index].way_out != PKI_NONE) return PKI_NONE;
    NavEdge found = PKI_NONE;
    for (uint32_t i = 0; i < 3; i++) {
        if (triangle->across[i] == PKI_NONE || triangle->pocket_edges >> i & 1) continue;
        if (found != PKI_NONE) return PKI_NONE;
        found = triangle->across[i];
    }
    return found;
}

/* Marks dead ends, by removing triangles with one neighbour until none is left. A shortest path enters a dead end only
 * to reach a goal there. */
void pki_nav_find_pockets(NavMesh *mesh) {
    for (uint32_t leaf = 0; leaf < mesh->triangles.count; leaf++) {
        uint32_t triangle = leaf;
        for (NavEdge mouth; (mouth = only_way_out(mesh, triangle)) != PKI_NONE; triangle = mouth >> 2) {
            mesh->extras.at[triangle].way_out = mouth >> 2;
            edge_triangle(mesh, mouth)->pocket_edges |= (uint8_t)(1 << (mouth & 3));
        }
    }
}
