#include "level/path_sweep.h"

typedef struct NodeSweep {
    const NavMesh *mesh;
    NavScratch *scratch;
    Vec2 from;
    SweepKind kind;
} NodeSweep;

PKI_INLINE void sweep_vertex(const NodeSweep *sweep, uint32_t index, NavWay way) {
    if (index == PKI_NONE) return;
    const NavCorner *corner = &sweep->mesh->corners.at[index];
    if (corner->node != PKI_NONE && (corner_touches(corner, way) || sweep->kind == SWEEP_ALL))
        NAV_PUSH(sweep->scratch, sweep->scratch->near_start, (SeenNode){corner->node, (float)way_length(way)});
}

static void sweep_links(const NodeSweep *sweep, SearchCone cone) {
    const NavMesh *mesh = sweep->mesh;
    for (uint32_t i = mesh->extras.at[cone.edge >> 2].first_link; i != PKI_NONE; i = mesh->links_here.at[i].next) {
        uint32_t link = mesh->links_here.at[i].item;
        NavWay way = way_between(sweep->from, v3_plan(mesh->links.at[link].from.at));
        sweep->scratch->work++;
        if (cone_holds(&cone, way))
            NAV_PUSH(sweep->scratch, sweep->scratch->near_start,
                     (SeenNode){nav_link_node(mesh, link), (float)way_length(way)});
    }
}

PKI_INLINE NavEdge sweep_exit(const NodeSweep *sweep, const NavTriangle *triangle, uint32_t index) {
    NavEdge twin = triangle->across[index];
    bool needless =
        triangle->pocket_edges >> index & 1 && sweep->kind == SWEEP_USEFUL_BENDS && !sweep->scratch->marks[twin >> 2];
    return needless ? PKI_NONE : twin;
}

/* As the search follows a cone, but with one root, no doors and nothing to look for but nodes. */
static void sweep_cone(const NodeSweep *sweep, SearchCone cone) {
    NavScratch *scratch = sweep->scratch;
    uint32_t steps = 0;
    for (; cone.edge != PKI_NONE; steps++) {
        const NavTriangle *triangle = edge_triangle(sweep->mesh, cone.edge);
        if (PKI_UNLIKELY(triangle->has_links)) sweep_links(sweep, cone);
        uint32_t left_exit = nav_after(cone.edge & 3), right_exit = nav_before(cone.edge & 3);
        NavWay apex = way_between(sweep->from, triangle->at[right_exit]);
        double from_left = way_cross(cone.left, apex), from_right = way_cross(cone.right, apex);
        if (from_left >= 0 && from_right <= 0) sweep_vertex(sweep, triangle->corner[right_exit], apex);
        if (from_left > 0 && from_right < 0) {
            NavEdge right = sweep_exit(sweep, triangle, right_exit);
            if (right != PKI_NONE) NAV_PUSH(scratch, scratch->cones, (SearchCone){apex, cone.right, right, 0});
            cone.right = apex;
        }
        cone.edge = sweep_exit(sweep, triangle, from_left <= 0 ? right_exit : left_exit);
    }
    scratch->work += (steps + 1) / 2;
}

void pki_sweep_nodes(const NavMesh *mesh, NavScratch *scratch, NavPoint from, SweepKind kind) {
    const Nav open = {mesh, NULL, scratch};
    const NodeSweep sweep = {mesh, scratch, v3_plan(from.at), kind};
    uint32_t others_cones = scratch->cones.count;
    scratch->near_start.count = 0;
    NAV_EACH_HOLDER(holder, &open, from) {
        const NavTriangle *triangle = &mesh->triangles.at[holder.triangle];
        if (triangle->has_links) sweep_links(&sweep, (SearchCone){.edge = edge_of(holder.triangle, 0)});
        for (uint32_t i = 0; i < 3; i++) {
            NavWay left = way_between(sweep.from, triangle->at[i]);
            NavWay right = way_between(sweep.from, triangle->at[nav_after(i)]);
            sweep_vertex(&sweep, triangle->corner[i], left);
            if (way_cross(left, right) > 0)
                sweep_cone(&sweep, (SearchCone){left, right, sweep_exit(&sweep, triangle, i), 0});
        }
    }
    while (scratch->cones.count > others_cones) sweep_cone(&sweep, scratch->cones.at[--scratch->cones.count]);
}
