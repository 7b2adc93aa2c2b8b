/* Moving over the surface from triangle to triangle. */
#include "navmesh/nav_triangles.h"

enum {
    NAV_SLIDES = 4
};

/* Where a straight walk stands: in a triangle, or stopped by one of its edges. */
typedef struct NavStep {
    uint32_t triangle;
    NavEdge wall;
    NavEdge entrance; /* the triangle's edge through which it came, if it passed between that edge's ends */
} NavStep;

static double wall_pull(const NavMesh *mesh, NavEdge wall, Vec2 vertex, NavWay way) {
    Vec2 start = edge_start(mesh, wall);
    NavWay along = way_between(vertex, nav_same(start, vertex) ? edge_end(mesh, wall) : start);
    return way_dot(along, way) / way_length(along);
}

/* Continues a walk through the vertex at which `first` starts. If walls stop it, it reports the one that runs closest
 * to the walk's direction. */
static NavStep step_through_vertex(const Nav *nav, NavEdge first, NavWay way) {
    const NavMesh *mesh = nav->mesh;
    Vec2 vertex = edge_start(mesh, first);
    NavEdge walls[2] = {first, first};
    for (int clockwise = 0; clockwise < 2; clockwise++) {
        NavEdge edge = first;
        do {
            if (way_cross(way_between(vertex, edge_end(mesh, edge)), way) >= 0 &&
                way_cross(way, way_between(vertex, edge_apex(mesh, edge))) >= 0)
                return (NavStep){edge >> 2, PKI_NONE, PKI_NONE};
            walls[clockwise] = clockwise ? edge_previous(edge) : edge;
            edge = edge_turn(nav, edge, clockwise);
        } while (edge != PKI_NONE && edge != first);
    }
    NavEdge wall = walls[wall_pull(mesh, walls[1], vertex, way) > wall_pull(mesh, walls[0], vertex, way)];
    return (NavStep){wall >> 2, wall, PKI_NONE};
}

PKI_INLINE NavStep step_across(const Nav *nav, NavEdge edge) {
    NavEdge twin = edge_passage(nav, edge);
    return twin == PKI_NONE ? (NavStep){edge >> 2, edge, PKI_NONE} : (NavStep){twin >> 2, PKI_NONE, twin};
}

/* Leaves a triangle that does not hold `to`. */
static NavStep step_out(const Nav *nav, uint32_t index, Vec2 from, Vec2 to) {
    const Vec2 *at = nav->mesh->triangles.at[index].at;
    NavWay way = way_between(from, to);
    NavEdge leaving = edge_of(index, 0);
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t next = nav_after(i);
        if (nav_side(at[i], at[next], to) >= 0) continue;
        leaving = edge_of(index, i);
        double start = way_cross(way, way_between(from, at[i])), end = way_cross(way, way_between(from, at[next]));
        if (start > 0 || end < 0) continue;
        if (start == 0 || end == 0) return step_through_vertex(nav, start == 0 ? leaving : edge_next(leaving), way);
        return step_across(nav, leaving);
    }
    NavStep step = step_across(nav, leaving);
    step.entrance = PKI_NONE;
    return step;
}

/* The edge through which a line that came in by `entrance` leaves the triangle; PKI_NONE if it meets the apex. */
PKI_INLINE NavEdge find_exit(const NavMesh *mesh, NavEdge entrance, Vec2 from, NavWay way) {
    double apex = way_cross(way, way_between(from, edge_apex(mesh, entrance)));
    uint32_t turns = apex > 0 ? nav_after(entrance & 3) : nav_before(entrance & 3);
    return apex == 0 ? PKI_NONE : (entrance & ~3u) | turns;
}

static void report_wall(const Nav *nav, NavEdge wall, Vec2 from, Vec2 to, NavHit *hit) {
    Vec2 a = edge_start(nav->mesh, wall), b = edge_end(nav->mesh, wall);
    NavWay along = way_between(a, b);
    double first = nav_side(from, to, a), last = nav_side(from, to, b), length = way_length(along);
    double share = first == last ? nav_share(a, b, from) : first / (first - last);
    hit->end = pki_nav_settle(nav->mesh, wall >> 2, share > 0 ? share < 1 ? way_along(a, along, share) : b : a);
    hit->normal = (Vec2){(float)(-along.z / length), (float)(along.x / length)};
    hit->door = pki_nav_closed_door(nav, wall);
}

bool pki_nav_walk_ray(const Nav *nav, NavPoint from, Vec2 to, NavHit *hit) {
    const NavMesh *mesh = nav->mesh;
    hit->normal = (Vec2){0, 0};
    hit->door = PKI_NONE;
    hit->passing = false;
    if (!mesh) {
        hit->end = (NavPoint){v2_at_height(to, from.at.y), from.polygon};
        return true;
    }
    const NavWay way = way_between(v3_plan(from.at), to);
    NavStep step = {from.polygon, PKI_NONE, PKI_NONE};
    for (uint32_t tries = isnan(to.x + to.z) ? 0 : mesh->triangles.count + 1; tries; tries--) {
        NavEdge way_out = step.entrance == PKI_NONE ? PKI_NONE : find_exit(mesh, step.entrance, v3_plan(from.at), way);
        if (way_out == PKI_NONE ? triangle_holds(&mesh->triangles.at[step.triangle], to)
                                : nav_side(edge_start(mesh, way_out), edge_end(mesh, way_out), to) >= 0) {
            hit->end = nav_point_in(mesh, step.triangle, to);
            return true;
        }
        step = way_out == PKI_NONE ? step_out(nav, step.triangle, v3_plan(from.at), to) : step_across(nav, way_out);
        if (step.wall == PKI_NONE) continue;
        report_wall(nav, step.wall, v3_plan(from.at), to, hit);
        return false;
    }
    hit->end = from;
    return false;
}

/* Moves a point off the line of a closed door, so that locating it again finds the same side. */
static NavPoint stand_clear(const Nav *nav, NavPoint point) {
    if (!nav->mesh || !nav->mesh->triangles.at[point.polygon].door_edges) return point;
    for (NavEdge edge = edge_of(point.polygon, 0); edge < edge_of(point.polygon, 3); edge++)
        if (pki_nav_closed_door(nav, edge) != PKI_NONE) return pki_nav_settle(nav->mesh, edge >> 2, v3_plan(point.at));
    return point;
}

bool pki_nav_deflect(const NavHit *hit, Vec2 wish, float push, Vec2 *to) {
    Vec2 at = v3_plan(hit->end.at), along = v2_right(hit->normal);
    Vec2 rest = v2_scale(along, v2_dot(v2_sub(*to, at), along));
    /* Rounding must not put the new aim behind a slanting wall. */
    bool slants = hit->normal.x != 0 && hit->normal.z != 0;
    float skin = slants ? (fabsf(at.x) + fabsf(at.z) + v2_length(rest)) * 2.4e-7f : 0;
    *to = v2_add(at, v2_add(rest, v2_scale(hit->normal, skin + push)));
    return v2_dot(rest, wish) > 0;
}

static PKI_NOINLINE NavPoint slide_across_edges(const Nav *nav, NavPoint from, Vec2 to) {
    Vec2 wish = v2_sub(to, v3_plan(from.at));
    for (int i = 0; i < NAV_SLIDES; i++) {
        NavHit hit;
        if (pki_nav_walk_ray(nav, from, to, &hit)) return stand_clear(nav, hit.end);
        from = hit.end;
        if (!pki_nav_deflect(&hit, wish, 0, &to)) break;
    }
    return from;
}

/* Most steps end in the triangle in which they began. */
NavPoint pki_nav_slide(const Nav *nav, NavPoint from, Vec2 to) {
    const NavTriangle *triangle = nav->mesh ? &nav->mesh->triangles.at[from.polygon] : NULL;
    if (triangle && !triangle->door_edges && triangle_holds(triangle, to))
        return nav_point_in(nav->mesh, from.polygon, to);
    return slide_across_edges(nav, from, to);
}
