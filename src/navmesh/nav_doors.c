/* Cutting doors into the mesh, so that each lies along edges. */
#include "navmesh/nav_build.h"

/* A door also cuts ground that is this much further from its line, in height, than the nearest is. */
#define NAV_DOOR_REACH 1.5f

typedef struct DoorCutter {
    NavMesh *mesh;
    ARRAY(uint32_t) next_part; /* by triangle: chains the parts of each one that the tree knows; zero ends it */
    ARRAY(uint32_t) crossed;   /* the triangles on the door's floor that it touches */
    Vec2 from, to;
    double length;
    uint64_t parts_tried; /* along the chains, since the tree was built */
} DoorCutter;

/* Metres to the right of the door's line. */
static double door_offset(const DoorCutter *cutter, Vec2 point) {
    return nav_side(cutter->from, cutter->to, point) / cutter->length;
}

/* False if the door misses the triangle. Else `share` is how far along the door the middle of the crossing is. */
static bool door_crosses(const DoorCutter *cutter, const NavTriangle *triangle, double *share) {
    double enter = 0, leave = 1;
    for (uint32_t i = 0; i < 3; i++) {
        Vec2 a = triangle->at[i], b = triangle->at[nav_after(i)];
        double slack = way_length(way_between(a, b)) * cutter->mesh->tolerance * 2;
        double first = nav_side(a, b, cutter->from) + slack, last = nav_side(a, b, cutter->to) + slack;
        if (first < 0 && last < 0) return false;
        if (first < 0 && first / (first - last) > enter) enter = first / (first - last);
        if (last < 0 && first / (first - last) < leave) leave = first / (first - last);
    }
    *share = (enter + leave) / 2;
    return enter <= leave;
}

/* How far the ground is above the door's line, or above zero if the door has no height yet. */
static float rise_over_door(const DoorCutter *cutter, const NavDoor *door, uint32_t index) {
    const NavTriangle *triangle = &cutter->mesh->triangles.at[index];
    double share = 0;
    door_crosses(cutter, triangle, &share);
    Vec2 at = way_along(cutter->from, way_between(cutter->from, cutter->to), share);
    float line = door->from.y + (door->to.y - door->from.y) * (float)share;
    return triangle_height(triangle, pki_nav_closest(triangle, at)) - (isnan(line) ? 0 : line);
}

static void find_crossed(DoorCutter *cutter) {
    NavMesh *mesh = cutter->mesh;
    Vec2 from = cutter->from, to = cutter->to;
    float reach = mesh->tolerance * 2;
    NavOverlap overlap;
    pki_nav_overlap_begin(&overlap, mesh, (Vec2){pki_min(from.x, to.x) - reach, pki_min(from.z, to.z) - reach},
                          (Vec2){pki_max(from.x, to.x) + reach, pki_max(from.z, to.z) + reach});
    for (uint32_t part; (part = pki_nav_overlap_next(&overlap)) != PKI_NONE;) {
        do {
            double share;
            if (door_crosses(cutter, &mesh->triangles.at[part], &share)) NAV_PUSH(mesh, cutter->crossed, part);
            cutter->parts_tried += cutter->next_part.at[part] != 0;
        } while ((part = cutter->next_part.at[part]));
    }
}

/* Many doors on one open floor split its triangles into long chains of parts. Once following those has cost more than
 * rebuilding the tree of bounds would, this rebuilds it. */
static void shorten_chains(DoorCutter *cutter) {
    NavMesh *mesh = cutter->mesh;
    if (cutter->parts_tried < 100000 + 16 * (uint64_t)mesh->triangles.count) return;
    cutter->parts_tried = 0;
    pki_nav_build_tree(mesh);
    memset(cutter->next_part.at, 0, cutter->next_part.count * sizeof *cutter->next_part.at);
}

/* Fills `crossed`. A door with a height of NaN gets the height of its floor. */
static void aim_cutter(DoorCutter *cutter, NavDoor *door) {
    cutter->from = v3_plan(door->from);
    cutter->to = v3_plan(door->to);
    cutter->length = way_length(way_between(cutter->from, cutter->to));
    cutter->crossed.count = 0;
    shorten_chains(cutter);
    if (cutter->length > cutter->mesh->tolerance && !cutter->mesh->failed) find_crossed(cutter);
    bool lowest = isnan(door->from.y + door->to.y);
    float nearest = INFINITY;
    for (uint32_t i = 0; i < cutter->crossed.count; i++) {
        float rise = rise_over_door(cutter, door, cutter->crossed.at[i]);
        nearest = pki_min(nearest, lowest ? rise : fabsf(rise));
    }
    if (lowest) door->from.y = door->to.y = cutter->crossed.count ? nearest : 0;
    float limit = (lowest ? 0 : nearest) + NAV_DOOR_REACH;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cutter->crossed.count; i++)
        if (fabsf(rise_over_door(cutter, door, cutter->crossed.at[i])) <= limit)
            cutter->crossed.at[kept++] = cutter->crossed.at[i];
    cutter->crossed.count = kept;
}

/* Records that the next new triangle is a part of `whole`. */
static void adopt_part(DoorCutter *cutter, uint32_t whole) {
    uint32_t part = cutter->next_part.count;
    if (cutter->mesh->failed || !NAV_PUSH(cutter->mesh, cutter->next_part, cutter->next_part.at[whole])) return;
    cutter->next_part.at[whole] = part;
    NAV_PUSH(cutter->mesh, cutter->crossed, part);
}

static void cut_edge_at(DoorCutter *cutter, NavEdge edge, double share) {
    NavMesh *mesh = cutter->mesh;
    Vec3 from = edge_vertex(mesh, edge), to = edge_vertex(mesh, edge_next(edge));
    Vec2 at = way_along(v3_plan(from), way_between(v3_plan(from), v3_plan(to)), share);
    NavEdge twin = edge_twin(mesh, edge);
    if (!pki_nav_split_edge(mesh, edge, v2_at_height(at, from.y + (to.y - from.y) * (float)share))) return;
    adopt_part(cutter, edge >> 2);
    if (twin != PKI_NONE) adopt_part(cutter, twin >> 2);
}

/* Makes a vertex at one end of the door, if that is in this triangle and has none. */
static void cut_door_end(DoorCutter *cutter, uint32_t triangle, Vec2 end) {
    NavMesh *mesh = cutter->mesh;
    double near = mesh->tolerance * 0.5;
    for (uint32_t i = 0; i < 3; i++)
        if (v2_distance(mesh->triangles.at[triangle].at[i], end) < mesh->tolerance) return;
    for (NavEdge edge = edge_of(triangle, 0); edge < edge_of(triangle, 3); edge++) {
        Vec2 a = edge_start(mesh, edge), b = edge_end(mesh, edge);
        if (nav_gap_squared(a, b, end) > near * near) continue;
        cut_edge_at(cutter, edge, nav_share(a, b, end));
        return;
    }
    if (!pki_nav_split_triangle(mesh, triangle, nav_point_in(mesh, triangle, end).at)) return;
    adopt_part(cutter, triangle);
    adopt_part(cutter, triangle);
}

static bool lies_in_door(const DoorCutter *cutter, Vec2 point) {
    double reach = cutter->mesh->tolerance * 1.5;
    return nav_gap_squared(cutter->from, cutter->to, point) <= reach * reach;
}

static void cut_crossing(DoorCutter *cutter, NavEdge edge) {
    Vec2 a = edge_start(cutter->mesh, edge), b = edge_end(cutter->mesh, edge);
    double first = door_offset(cutter, a), last = door_offset(cutter, b);
    if (first * last >= 0 || lies_in_door(cutter, a) || lies_in_door(cutter, b)) return;
    double share = first / (first - last);
    if (lies_in_door(cutter, way_along(a, way_between(a, b), share))) cut_edge_at(cutter, edge, share);
}

static void cut_along_door(DoorCutter *cutter) {
    for (uint32_t i = 0; i < cutter->crossed.count; i++) cut_door_end(cutter, cutter->crossed.at[i], cutter->from);
    for (uint32_t i = 0; i < cutter->crossed.count; i++) cut_door_end(cutter, cutter->crossed.at[i], cutter->to);
    for (uint32_t i = 0; i < cutter->crossed.count; i++)
        for (uint32_t index = 0; index < 3; index++) cut_crossing(cutter, edge_of(cutter->crossed.at[i], index));
}

static void mark_door_edge(NavMesh *mesh, NavEdge edge, uint32_t door) {
    uint32_t *first = &mesh->extras.at[edge >> 2].first_door[edge & 3];
    if (*first != PKI_NONE && mesh->doors_here.at[*first].item == door) return;
    if (!NAV_PUSH(mesh, mesh->doors_here, (NavChain){door, *first})) return;
    *first = mesh->doors_here.count - 1;
    edge_triangle(mesh, edge)->door_edges |= (uint8_t)(1 << (edge & 3));
}

static void mark_door(const DoorCutter *cutter, uint32_t door) {
    NavMesh *mesh = cutter->mesh;
    for (uint32_t i = 0; i < cutter->crossed.count; i++) {
        for (uint32_t index = 0; index < 3; index++) {
            NavEdge edge = edge_of(cutter->crossed.at[i], index), twin = edge_twin(mesh, edge);
            if (twin == PKI_NONE || !lies_in_door(cutter, edge_start(mesh, edge)) ||
                !lies_in_door(cutter, edge_end(mesh, edge)))
                continue;
            mark_door_edge(mesh, edge, door);
            mark_door_edge(mesh, twin, door);
        }
    }
}

/* Edges are marked only when all are cut, since doors may cross. */
void pki_nav_cut_doors(NavMesh *mesh) {
    DoorCutter cutter = {.mesh = mesh};
    NAV_RESIZE(mesh, cutter.next_part, mesh->triangles.count);
    for (uint32_t door = 0; door < mesh->doors.count && !mesh->failed && !mesh->is_cut; door++) {
        aim_cutter(&cutter, &mesh->doors.at[door]);
        cut_along_door(&cutter);
    }
    if (NAV_RESIZE(mesh, mesh->extras, mesh->triangles.count))
        memset(mesh->extras.at, 0xff, mesh->extras.count * sizeof(NavExtra));
    for (uint32_t door = 0; door < mesh->doors.count && !mesh->failed; door++) {
        aim_cutter(&cutter, &mesh->doors.at[door]);
        mark_door(&cutter, door);
    }
    ARRAY_FREE(&mesh->allocator, cutter.next_part);
    ARRAY_FREE(&mesh->allocator, cutter.crossed);
    if (mesh->boxed.count != mesh->triangles.count) pki_nav_build_tree(mesh);
}
