/* The tree of bounds over the triangles, in plan, and finding the ground with it. */
#include "navmesh/nav_build.h"

enum {
    NAV_LEAF_SIZE = 4,
    NAV_UNEVEN_DEPTH = 32 /* below this, boxes are halved by count, which bounds the depth */
};

/* In square metres: what a floor that is out of reach counts as, so that one within some 1.5 m to the side wins. */
#define NAV_OUT_OF_REACH_COST 2.5

static void widen_nav_box(NavBox *box, Vec2 low, Vec2 high) {
    box->low = (Vec2){pki_min(box->low.x, low.x), pki_min(box->low.z, low.z)};
    box->high = (Vec2){pki_max(box->high.x, high.x), pki_max(box->high.z, high.z)};
}

static const NavBox empty_nav_box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, 0, 0, 0};

/* Sorts triangles to either side of the middle of their longer extent, and returns how many come first. */
static uint32_t part_triangles(const Vec2 *middles, uint32_t *triangles, uint32_t count) {
    NavBox spread = empty_nav_box;
    for (uint32_t i = 0; i < count; i++) widen_nav_box(&spread, middles[triangles[i]], middles[triangles[i]]);
    bool by_x = spread.high.x - spread.low.x > spread.high.z - spread.low.z;
    Vec2 centre = v2_scale(v2_add(spread.low, spread.high), 0.5f);
    uint32_t before = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t triangle = triangles[i];
        if (by_x ? middles[triangle].x >= centre.x : middles[triangle].z >= centre.z) continue;
        triangles[i] = triangles[before];
        triangles[before++] = triangle;
    }
    return before && before < count ? before : count / 2;
}

static NavBox add_nav_box(NavMesh *mesh, const Vec2 *middles, uint32_t first, uint32_t count, uint32_t depth) {
    uint32_t own = mesh->boxes.count, *triangles = mesh->boxed.at + first;
    NavBox box = empty_nav_box;
    if (!NAV_PUSH(mesh, mesh->boxes, box)) return box;
    if (count <= NAV_LEAF_SIZE) {
        box.index = first;
        box.count = count;
        for (uint32_t i = 0; i < count * 3; i++) {
            Vec2 at = mesh->triangles.at[triangles[i / 3]].at[i % 3];
            widen_nav_box(&box, at, at);
        }
    } else {
        uint32_t before = depth < NAV_UNEVEN_DEPTH ? part_triangles(middles, triangles, count) : count / 2;
        box = add_nav_box(mesh, middles, first, before, depth + 1);
        box.index = mesh->boxes.count;
        box.count = 0;
        NavBox second = add_nav_box(mesh, middles, first + before, count - before, depth + 1);
        widen_nav_box(&box, second.low, second.high);
    }
    return mesh->boxes.at[own] = box;
}

void pki_nav_build_tree(NavMesh *mesh) {
    if (mesh->failed) return;
    ARRAY(Vec2) middles = {0};
    mesh->boxes.count = 0;
    if (NAV_RESIZE(mesh, mesh->boxed, mesh->triangles.count) && NAV_RESIZE(mesh, middles, mesh->triangles.count)) {
        for (uint32_t i = 0; i < middles.count; i++) {
            mesh->boxed.at[i] = i;
            middles.at[i] = triangle_middle(&mesh->triangles.at[i]);
        }
        add_nav_box(mesh, middles.at, 0, middles.count, 0);
    }
    ARRAY_FREE(&mesh->allocator, middles);
}

void pki_nav_mark_tree(NavMesh *mesh) {
    for (uint32_t b = mesh->boxes.count; b--;) {
        NavBox *box = &mesh->boxes.at[b];
        if (!box->count) box->regions = box[1].regions | mesh->boxes.at[box->index].regions;
        for (uint32_t i = 0; i < box->count; i++)
            box->regions |= (uint64_t)1 << mesh->extras.at[mesh->boxed.at[box->index + i]].region % 64;
    }
}

void pki_nav_overlap_begin(NavOverlap *overlap, const NavMesh *mesh, Vec2 low, Vec2 high) {
    overlap->mesh = mesh;
    overlap->low = low;
    overlap->high = high;
    overlap->next = overlap->end = overlap->stack[0] = 0;
    overlap->depth = 1;
}

PKI_INLINE bool overlaps_nav_box(const NavOverlap *overlap, const NavBox *box) {
    return (box->low.x <= overlap->high.x) & (box->high.x >= overlap->low.x) & (box->low.z <= overlap->high.z) &
           (box->high.z >= overlap->low.z);
}

uint32_t pki_nav_overlap_next(NavOverlap *overlap) {
    const NavBox *boxes = overlap->mesh->boxes.at;
    uint32_t depth = overlap->depth;
    while (overlap->next == overlap->end) {
        if (!depth) return PKI_NONE;
        uint32_t index = overlap->stack[--depth];
        const NavBox *box = &boxes[index];
        if (box->count) {
            overlap->next = box->index;
            overlap->end = box->index + box->count;
            break;
        }
        overlap->stack[depth] = box->index;
        depth += overlaps_nav_box(overlap, &boxes[box->index]);
        overlap->stack[depth] = index + 1;
        depth += overlaps_nav_box(overlap, box + 1);
    }
    overlap->depth = depth;
    return overlap->mesh->boxed.at[overlap->next++];
}

/* A point on an edge or a vertex belongs to the ground at larger x and z, if there is any. */
static bool holds_beyond(const NavTriangle *triangle, Vec2 point) {
    for (uint32_t i = 0; i < 3; i++) {
        Vec2 a = triangle->at[i], b = triangle->at[nav_after(i)];
        if (nav_side(a, b, point) == 0 && way_cross(way_between(a, b), (NavWay){1, 0.75}) < 0) return false;
    }
    return true;
}

/* Orders floors for a point at height `wanted`, the least first: those beneath it, the highest first, and then those
 * above it, the lowest first. With a height of NaN, all are above. */
static double floor_order(float ground, float wanted) {
    double drop = (double)wanted - ground;
    return drop >= -NAV_FLOOR_SLACK ? fabs(drop) : 4.0 * PK_MAX_COORDINATE + ground;
}

static bool is_within_reach(float ground, float wanted) {
    return wanted - ground >= -NAV_FLOOR_SLACK && wanted - ground <= NAV_REACH;
}

static NavPoint on_open_plane(Vec3 point) {
    return (NavPoint){{point.x, isnan(point.y) ? 0 : point.y, point.z}, 0};
}

bool pki_nav_locate(const Nav *nav, Vec3 point, NavPoint *out) {
    const NavMesh *mesh = nav->mesh;
    if (!mesh) {
        *out = on_open_plane(point);
        return true;
    }
    Vec2 at = v3_plan(point);
    double best = INFINITY;
    NavOverlap overlap;
    pki_nav_overlap_begin(&overlap, mesh, at, at);
    for (uint32_t index; (index = pki_nav_overlap_next(&overlap)) != PKI_NONE;) {
        const NavTriangle *triangle = &mesh->triangles.at[index];
        if (!triangle_holds(triangle, at)) continue;
        NavPoint found = nav_point_in(mesh, index, at);
        double gap = floor_order(found.at.y, point.y) + (holds_beyond(triangle, at) ? 0 : 0.01);
        if (gap >= best) continue;
        best = gap;
        *out = found;
    }
    return best < INFINITY;
}

Vec2 pki_nav_closest(const NavTriangle *triangle, Vec2 point) {
    if (triangle_holds(triangle, point)) return point;
    Vec2 closest = triangle->at[0];
    double best = INFINITY;
    for (uint32_t i = 0; i < 3; i++) {
        Vec2 a = triangle->at[i], b = triangle->at[nav_after(i)];
        double gap = nav_gap_squared(a, b, point);
        if (!(gap < best)) continue;
        best = gap;
        closest = way_along(a, way_between(a, b), nav_share(a, b, point));
    }
    return closest;
}

static bool holds_clear_of_doors(const NavTriangle *triangle, Vec2 point) {
    for (uint32_t i = 0; i < 3; i++) {
        double side = nav_side(triangle->at[i], triangle->at[nav_after(i)], point);
        if (!(side > 0) && (side != 0 || triangle->door_edges >> i & 1)) return false;
    }
    return true;
}

NavPoint pki_nav_settle(const NavMesh *mesh, uint32_t index, Vec2 point) {
    const NavTriangle *triangle = &mesh->triangles.at[index];
    if (holds_clear_of_doors(triangle, point)) return nav_point_in(mesh, index, point);
    NavWay inward = way_between(point, triangle_middle(triangle));
    for (uint32_t step = 1; step <= 1u << 24; step *= 4) {
        Vec2 moved = way_along(point, inward, step * 0x1p-24);
        if (holds_clear_of_doors(triangle, moved)) return nav_point_in(mesh, index, moved);
    }
    /* The triangle is too thin to hold any float but its vertices. */
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < 3; i++)
        if (v2_distance(triangle->at[i], point) < v2_distance(triangle->at[nearest], point)) nearest = i;
    return nav_point_in(mesh, index, triangle->at[nearest]);
}

typedef struct GroundSearch {
    const NavMesh *mesh;
    Vec3 point;
    const uint8_t *allowed; /* by region; null: all */
    uint64_t regions;
    double cost;
    uint32_t triangle;
    Vec2 at;
} GroundSearch;

static double nav_box_gap_squared(const NavBox *box, Vec3 point) {
    double x = pki_max(pki_max(box->low.x - point.x, point.x - box->high.x), 0);
    double z = pki_max(pki_max(box->low.z - point.z, point.z - box->high.z), 0);
    return x * x + z * z;
}

/* Height matters little among floors within reach, and only breaks ties among the others. */
static void try_ground(GroundSearch *search, uint32_t index) {
    if (search->allowed && !search->allowed[search->mesh->extras.at[index].region]) return;
    const NavTriangle *triangle = &search->mesh->triangles.at[index];
    Vec2 at = pki_nav_closest(triangle, v3_plan(search->point));
    NavWay aside = way_between(v3_plan(search->point), at);
    float ground = triangle_height(triangle, at);
    double order = floor_order(ground, search->point.y), drop = order < 1 ? order : 1;
    double cost = way_dot(aside, aside) + order * 1e-8 +
                  (is_within_reach(ground, search->point.y) ? drop * drop / 4 : NAV_OUT_OF_REACH_COST);
    if (!(cost < search->cost)) return;
    search->cost = cost;
    search->triangle = index;
    search->at = at;
}

static void search_ground(GroundSearch *search, const NavBox *box) {
    if (search->allowed && !(box->regions & search->regions)) return;
    for (uint32_t i = 0; i < box->count; i++) try_ground(search, search->mesh->boxed.at[box->index + i]);
    if (box->count) return;
    const NavBox *children[2] = {box + 1, &search->mesh->boxes.at[box->index]};
    double gaps[2] = {nav_box_gap_squared(children[0], search->point), nav_box_gap_squared(children[1], search->point)};
    int nearer = gaps[1] < gaps[0];
    if (gaps[nearer] < search->cost) search_ground(search, children[nearer]);
    if (gaps[!nearer] < search->cost) search_ground(search, children[!nearer]);
}

NavPoint pki_nav_nearest_among(const NavMesh *mesh, Vec3 point, const uint8_t *allowed, uint64_t regions) {
    GroundSearch search = {mesh, point, allowed, regions, INFINITY, 0, mesh->triangles.at[0].at[0]};
    search_ground(&search, mesh->boxes.at);
    return pki_nav_settle(mesh, search.triangle, search.at);
}

NavPoint pki_nav_nearest(const Nav *nav, Vec3 point) {
    NavPoint under;
    bool located = pki_nav_locate(nav, point, &under);
    if (located && (isnan(point.y) || is_within_reach(under.at.y, point.y))) return under;
    NavPoint aside = pki_nav_nearest_among(nav->mesh, point, NULL, 0);
    return located && !is_within_reach(aside.at.y, point.y) ? under : aside;
}

bool pki_nav_holds(const Nav *nav, NavPoint point) {
    if (!nav->mesh) return true;
    return point.polygon < nav->mesh->triangles.count &&
           triangle_holds(&nav->mesh->triangles.at[point.polygon], v3_plan(point.at));
}

NavHolders pki_nav_holders(const NavMesh *mesh, NavPoint point) {
    NavHolders holders = {point.polygon, PKI_NONE, PKI_NONE, false, true};
    Vec2 at = v3_plan(point.at);
    for (NavEdge edge = edge_of(point.polygon, 0); edge < edge_of(point.polygon, 3) && !holders.at_vertex; edge++) {
        if (nav_side(edge_start(mesh, edge), edge_end(mesh, edge), at) != 0) continue;
        holders.first = holders.edge = edge;
        holders.at_vertex = nav_same(edge_start(mesh, edge), at);
    }
    return holders;
}

void pki_nav_next_holder(const Nav *nav, NavHolders *holders) {
    NavEdge next = PKI_NONE;
    if (holders->at_vertex) {
        next = edge_turn(nav, holders->edge, holders->clockwise);
        if (next == PKI_NONE && holders->clockwise) {
            holders->clockwise = false;
            next = edge_turn(nav, holders->first, false);
        }
    } else if (holders->edge != PKI_NONE) {
        next = edge_passage(nav, holders->edge);
    }
    holders->edge = next;
    holders->triangle = next == PKI_NONE || next == holders->first ? PKI_NONE : next >> 2;
}
