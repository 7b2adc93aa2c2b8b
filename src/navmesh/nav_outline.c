/* A mesh's outline: the same ground in plan, without the inner vertices that only give it height. A cone of sight
 * splits at every vertex that it meets, so paths over finely meshed terrain are far cheaper to find there. */
#include "navmesh/nav_build.h"

enum {
    OUTLINE_MAX_DEGREE = 12,
    OUTLINE_MAX_PASSES = 32
};

/* The edges that start at one vertex, clockwise. */
typedef struct VertexStar {
    NavEdge edges[OUTLINE_MAX_DEGREE];
    uint32_t count;
} VertexStar;

/* False unless the vertex can be removed: it is not on a border, and touches no door or connection. */
static bool find_loose_star(const NavMesh *mesh, NavEdge first, VertexStar *star) {
    star->count = 0;
    NavEdge edge = first;
    do {
        if (edge == PKI_NONE || star->count == OUTLINE_MAX_DEGREE || triangle_is_pinned(edge_triangle(mesh, edge)))
            return false;
        star->edges[star->count++] = edge;
        edge = edge_twin(mesh, edge_previous(edge));
    } while (edge != first);
    return star->count >= 3;
}

/* Joins the two neighbours of a triangle whose `edge` has shrunk to a point. It is left with no area. */
static void close_over_triangle(NavMesh *mesh, NavEdge edge) {
    NavEdge a = edge_twin(mesh, edge_next(edge)), b = edge_twin(mesh, edge_previous(edge));
    if (a != PKI_NONE) edge_triangle(mesh, a)->across[a & 3] = b;
    if (b != PKI_NONE) edge_triangle(mesh, b)->across[b & 3] = a;
    *edge_triangle(mesh, edge) = (NavTriangle){.across = {PKI_NONE, PKI_NONE, PKI_NONE}};
}

/* Moves the start of an edge to its end, unless that would turn a triangle over. */
static bool collapse_edge(NavMesh *mesh, NavEdge edge) {
    VertexStar star;
    if (!find_loose_star(mesh, edge, &star)) return false;
    Vec3 end = edge_vertex(mesh, edge_next(edge));
    for (uint32_t i = 1; i + 1 < star.count; i++)
        if (nav_side(v3_plan(end), edge_end(mesh, star.edges[i]), edge_apex(mesh, star.edges[i])) <= 0) return false;
    for (uint32_t i = 1; i + 1 < star.count; i++) {
        edge_triangle(mesh, star.edges[i])->at[star.edges[i] & 3] = v3_plan(end);
        edge_triangle(mesh, star.edges[i])->height[star.edges[i] & 3] = end.y;
    }
    NavEdge twin = edge_twin(mesh, edge);
    close_over_triangle(mesh, edge);
    close_over_triangle(mesh, twin);
    return true;
}

static void drop_closed_triangles(NavMesh *mesh) {
    ARRAY(uint32_t) places = {0};
    if (!NAV_RESIZE(mesh, places, mesh->triangles.count)) return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < places.count; i++) {
        if (nav_same(mesh->triangles.at[i].at[0], mesh->triangles.at[i].at[1])) continue;
        mesh->triangles.at[kept] = mesh->triangles.at[i];
        mesh->extras.at[kept] = mesh->extras.at[i];
        places.at[i] = kept++;
    }
    mesh->triangles.count = mesh->extras.count = kept;
    for (NavEdge edge = 0; edge < edge_of(kept, 0); edge = edge_following(edge)) {
        NavEdge *twin = &edge_triangle(mesh, edge)->across[edge & 3];
        if (*twin != PKI_NONE) *twin = edge_of(places.at[*twin >> 2], *twin & 3);
    }
    for (uint32_t i = 0; i < mesh->links.count; i++) {
        mesh->links.at[i].from.polygon = places.at[mesh->links.at[i].from.polygon];
        mesh->links.at[i].to.polygon = places.at[mesh->links.at[i].to.polygon];
    }
    ARRAY_FREE(&mesh->allocator, places);
}

static void remove_inner_vertices(NavMesh *mesh) {
    for (int pass = 0; pass < OUTLINE_MAX_PASSES && !mesh->failed; pass++) {
        uint32_t removed = 0;
        for (NavEdge edge = 0; edge < edge_of(mesh->triangles.count, 0); edge = edge_following(edge))
            removed += collapse_edge(mesh, edge);
        if (!removed) return;
        drop_closed_triangles(mesh);
        pki_nav_round_triangles(mesh);
    }
}

/* An inner vertex is a corner of some six triangles and adds two. A saving of under a sixth is not worth a mesh. */
static bool wants_outline(const NavMesh *mesh) {
    uint32_t inner_corners = 0;
    VertexStar star;
    for (NavEdge edge = 0; edge < edge_of(mesh->triangles.count, 0); edge = edge_following(edge))
        if (find_loose_star(mesh, edge, &star)) inner_corners++;
    return inner_corners >= mesh->triangles.count / 2 && inner_corners;
}

static void copy_nav_table(NavMesh *outline, Array *to, const Array *from, size_t item_size) {
    if (from->count &&
        pki_nav_note(pki_array_resize(&outline->allocator, to, from->count, item_size), &outline->failed))
        memcpy(to->at, from->at, from->count * item_size);
}

static void copy_for_outline(NavMesh *outline, const NavMesh *mesh) {
#define NAV_COPY(name) copy_nav_table(outline, &outline->name.raw, &mesh->name.raw, sizeof *mesh->name.at)
    NAV_COPY(triangles);
    NAV_COPY(extras);
    NAV_COPY(doors);
    NAV_COPY(doors_here);
    NAV_COPY(connections);
    NAV_COPY(links);
    NAV_COPY(links_here);
#undef NAV_COPY
    outline->tolerance = mesh->tolerance;
}

/* The mesh's own border that an outline's border is, or PKI_NONE. */
static NavEdge find_same_border(const NavMesh *mesh, NavEdge border) {
    Vec3 from = edge_vertex(mesh->outline, border), to = edge_vertex(mesh->outline, edge_next(border));
    NavOverlap overlap;
    pki_nav_overlap_begin(&overlap, mesh, v3_plan(from), v3_plan(from));
    for (uint32_t triangle; (triangle = pki_nav_overlap_next(&overlap)) != PKI_NONE;)
        for (NavEdge edge = edge_of(triangle, 0); edge < edge_of(triangle, 3); edge++)
            if (edge_twin(mesh, edge) == PKI_NONE && v3_equal(edge_vertex(mesh, edge), from) &&
                v3_equal(edge_vertex(mesh, edge_next(edge)), to))
                return edge;
    return PKI_NONE;
}

/* Walks on the outline to a triangle's middle, by way of its corner at the start of `edge`. */
static bool place_anchor(NavMesh *mesh, NavPoint from, NavEdge edge) {
    const Nav open = {mesh->outline, NULL, NULL};
    NavHit hit;
    if (edge == PKI_NONE || mesh->anchors.at[edge >> 2].polygon != PKI_NONE) return false;
    NavPoint middle = pki_nav_settle(mesh, edge >> 2, triangle_middle(edge_triangle(mesh, edge)));
    if (!pki_nav_walk_ray(&open, from, edge_start(mesh, edge), &hit) ||
        !pki_nav_walk_ray(&open, hit.end, v3_plan(middle.at), &hit))
        return false;
    mesh->anchors.at[edge >> 2] = hit.end;
    return true;
}

/* Floors may lie over one another, so anchors spread by walking, from the borders that both meshes share. */
static void place_anchors(NavMesh *mesh) {
    const NavMesh *outline = mesh->outline;
    ARRAY(uint32_t) placed = {0};
    if (!NAV_RESIZE(mesh, mesh->anchors, mesh->triangles.count)) return;
    for (uint32_t i = 0; i < mesh->anchors.count; i++) mesh->anchors.at[i].polygon = PKI_NONE;
    for (NavEdge border = 0; border < edge_of(outline->triangles.count, 0); border = edge_following(border)) {
        NavEdge own = edge_twin(outline, border) == PKI_NONE ? find_same_border(mesh, border) : PKI_NONE;
        if (place_anchor(mesh, (NavPoint){edge_vertex(outline, border), border >> 2}, own))
            NAV_PUSH(mesh, placed, own >> 2);
        while (placed.count) {
            uint32_t triangle = placed.at[--placed.count];
            for (uint32_t i = 0; i < 3; i++) {
                NavEdge twin = mesh->triangles.at[triangle].across[i];
                if (place_anchor(mesh, mesh->anchors.at[triangle], twin)) NAV_PUSH(mesh, placed, twin >> 2);
            }
        }
    }
    ARRAY_FREE(&mesh->allocator, placed);
}

/* At the centre of a spiral stair, one direction leads to several floors. Anchors cannot be placed by walking from
 * there, so such a mesh gets no outline. */
static bool has_spiral(const NavMesh *mesh) {
    for (uint32_t i = 0; i < mesh->corners.count; i++) {
        const NavCorner *corner = &mesh->corners.at[i];
        if (corner->node != PKI_NONE && nav_same(corner->before, v3_plan(corner->at))) return true;
    }
    return false;
}

void pki_nav_make_outline(NavMesh *mesh) {
    if (!wants_outline(mesh)) return;
    NavMesh *outline = mesh->outline = pki_nav_begin(&mesh->allocator, 0);
    if (!pki_nav_note(outline != NULL, &mesh->failed)) return;
    copy_for_outline(outline, mesh);
    remove_inner_vertices(outline);
    if (!outline->failed) place_anchors(mesh);
    if (!outline->failed) pki_nav_find_corners(outline);
    if (!outline->failed) pki_nav_find_pockets(outline);
    mesh->failed |= outline->failed;
    if (!has_spiral(outline)) return;
    pki_nav_destroy(outline);
    mesh->outline = NULL;
    ARRAY_FREE(&mesh->allocator, mesh->anchors);
}

bool pki_nav_onto_outline(const NavMesh *mesh, NavPoint *point) {
    const Nav open = {mesh->outline, NULL, NULL};
    NavHit hit;
    NavPoint anchor = mesh->anchors.at[point->polygon];
    if (anchor.polygon == PKI_NONE || !pki_nav_walk_ray(&open, anchor, v3_plan(point->at), &hit)) return false;
    point->polygon = hit.end.polygon;
    return true;
}
