/* Lists what a view lays over the mesh in some part of it. */
#include "navmesh/nav_build.h"
#include "path/view_private.h"

/* A wall or a body blocks floors within this height of its own. */
#define BLOCKER_SAME_FLOOR 1.0f
#define BLOCKER_TRAFFIC_MARGIN 0.5f
/* No skin is thicker than this, plus its share of the coordinates. */
#define BLOCKER_MOST_SKIN 0.002f

static PlanBox blocker_search_box(PlanBox box, float grow) {
    float extent = pki_max(fabsf(box.low.x), fabsf(box.low.z));
    return pki_box_grown(box, CONVEX_CORNER_REACH * (grow + 2 * (BLOCKER_MOST_SKIN + extent * 4e-7f)));
}

static bool visit_prism(Blocker *blocker, BlockerVisit visit, void *context) {
    for (uint32_t part = 0; part < blocker->prism->part_count; part++) {
        blocker->convex = pki_prism_part(blocker->prism, part);
        if (!visit(context, blocker)) return false;
    }
    return true;
}

static PlanBox horizon_box(const NavView *view, bool planning) {
    Vec2 at = v3_plan(*view->walker_at);
    return pki_box_grown((PlanBox){at, at}, view->clearance + (planning ? VIEW_PLANNING_HORIZON : VIEW_HORIZON));
}

NavView pki_view_without_traffic(const NavView *view) {
    static const Vec3 far_away = {100.0f * PK_MAX_COORDINATE, 0, 0};
    NavView calm = *view;
    calm.walker_at = &far_away;
    calm.goal_at = NULL;
    return calm;
}

bool pki_view_sees_traffic(const NavView *view) {
    const float far = 4.0f * PK_MAX_COORDINATE;
    PrismScan scan = pki_prisms_scan(&view->overlay->obstacles,
                                     view->walker_at ? horizon_box(view, true) : (PlanBox){{-far, -far}, {far, far}});
    for (uint32_t index; (index = pki_prisms_next(&scan)) != PKI_NONE;)
        if (scan.set->prisms.at[index].travels) return true;
    return false;
}

/* A path that grazed a travelling obstacle would be cut again at once. So it keeps further off, but for its own ends.
 */
static float traffic_margin(const NavView *view, const Prism *prism) {
    float margin = BLOCKER_TRAFFIC_MARGIN;
    for (uint32_t i = 0; i < prism->part_count; i++) {
        Convex part = pki_prism_part(prism, i);
        float nearer = pki_min(pki_convex_distance(part, v3_plan(*view->walker_at)),
                               pki_convex_distance(part, v3_plan(*view->goal_at)));
        margin = pki_min(margin, nearer - view->clearance - 3 * prism->skin);
    }
    return pki_max(margin, 0);
}

/* An obstacle grows by a skin more than the clearance, so that nobody slips between two that just touch. A door grows
 * by a little less, so that one in line with a wall does not stand in the way of those who follow the wall. */
static bool visit_solids(const NavView *view, BlockerKind kind, PlanBox box, BlockerVisit visit, void *context) {
    const PrismSet *set = kind == BLOCKER_DOOR ? &view->overlay->doors : &view->overlay->obstacles;
    if (!set->present) return true;
    PrismScan scan =
        pki_prisms_scan(set, blocker_search_box(box, view->clearance + (view->goal_at ? BLOCKER_TRAFFIC_MARGIN : 0)));
    for (uint32_t index; (index = pki_prisms_next(&scan)) != PKI_NONE;) {
        if (kind == BLOCKER_DOOR && pki_filter_opens(&view->nav.filter, index)) continue;
        const Prism *prism = &set->prisms.at[index];
        if (prism->travels && view->walker_at && !pki_boxes_meet(prism->box, horizon_box(view, view->goal_at != NULL)))
            continue;
        float skin = prism->skin;
        float grow = kind == BLOCKER_DOOR ? pki_max(view->clearance - 2 * skin, skin) : view->clearance + skin;
        if (prism->travels && view->goal_at) grow += traffic_margin(view, prism);
        Blocker blocker = {.grow = grow, .skin = skin, .prism = prism, .kind = kind, .index = index};
        if (!visit_prism(&blocker, visit, context)) return false;
    }
    return true;
}

static bool is_mesh_corner(const NavMesh *mesh, NavEdge vertex) {
    uint32_t corner = edge_triangle(mesh, vertex)->corner[vertex & 3];
    return corner != PKI_NONE && mesh->corners.at[corner].node != PKI_NONE;
}

/* Paths bend only round the ends of a wall that jut out. Square walls that meet share a corner, so one gives it. */
static uint32_t wall_no_bends(const NavView *view, NavEdge edge) {
    bool at_end = is_mesh_corner(view->nav.mesh, edge_next(edge));
    if (view->square_walls) return at_end ? 0xb : 0xf;
    return (at_end ? 0 : 0x1e) | (is_mesh_corner(view->nav.mesh, edge) ? 0 : 0xe1);
}

/* Walls too grow by a little less, so that a walker passes a gap that is exactly as wide as it is. */
static bool visit_walls(const NavView *view, PlanBox box, BlockerVisit visit, void *context) {
    const NavMesh *mesh = view->nav.mesh;
    ConvexSide sides[CIRCLE_SIDES];
    Blocker wall = {{sides, 0}, view->extra - 2 * mesh->tolerance, mesh->tolerance, .kind = BLOCKER_WALL};
    if (wall.grow <= 0) return true;
    box = blocker_search_box(box, view->extra);
    NavOverlap overlap;
    pki_nav_overlap_begin(&overlap, mesh, box.low, box.high);
    for (uint32_t triangle; (triangle = pki_nav_overlap_next(&overlap)) != PKI_NONE;) {
        for (NavEdge edge = edge_of(triangle, 0); edge < edge_of(triangle, 3); edge++) {
            if (edge_twin(mesh, edge) != PKI_NONE) continue;
            Vec2 from = edge_start(mesh, edge), to = edge_end(mesh, edge);
            if (!pki_box_meets_line(box, from, to)) continue;
            wall.convex.count = pki_convex_of_line(from, to, !view->square_walls, sides);
            wall.ends[0] = edge_vertex(mesh, edge);
            wall.ends[1] = edge_vertex(mesh, edge_next(edge));
            wall.index = edge;
            wall.no_bends = wall_no_bends(view, edge);
            if (!visit(context, &wall)) return false;
        }
    }
    return true;
}

static bool visit_bodies(const NavView *view, PlanBox box, BlockerVisit visit, void *context) {
    for (uint32_t i = 0; i < view->body_count; i++) {
        const StandingBody *body = &view->bodies[i];
        Vec2 at = v3_plan(body->position);
        if (!pki_boxes_meet(blocker_search_box(box, body->distance), (PlanBox){at, at})) continue;
        ConvexSide sides[CIRCLE_SIDES];
        const Blocker blocker = {.convex = {sides, pki_convex_of_circle(at, body->distance, sides)},
                                 .skin = pki_max(1e-3f, pki_max(fabsf(at.x), fabsf(at.z)) * 4e-7f),
                                 .ends = {body->position, body->position},
                                 .kind = BLOCKER_BODY,
                                 .index = i};
        if (!visit(context, &blocker)) return false;
    }
    return true;
}

bool pki_view_each_blocker(const NavView *view, PlanBox box, BlockerVisit visit, void *context) {
    return visit_solids(view, BLOCKER_OBSTACLE, box, visit, context) &&
           visit_solids(view, BLOCKER_DOOR, box, visit, context) &&
           (view->extra == 0 || visit_walls(view, box, visit, context)) && visit_bodies(view, box, visit, context);
}

bool pki_view_each_area(const NavView *view, PlanBox box, BlockerVisit visit, void *context) {
    const PrismSet *set = &view->overlay->areas;
    if (!set->present) return true;
    PrismScan scan = pki_prisms_scan(set, blocker_search_box(box, 0));
    for (uint32_t index; (index = pki_prisms_next(&scan)) != PKI_NONE;) {
        AreaCost price = view->overlay->area_costs.at[index];
        for (uint32_t i = 0; i < view->cost_count; i++)
            if (view->costs[i].tag == price.tag) price = view->costs[i];
        const Prism *prism = &set->prisms.at[index];
        Blocker area = {.skin = prism->skin, .prism = prism, .kind = BLOCKER_AREA, .index = index, .cost = price.cost};
        if (price.cost > 1 && !visit_prism(&area, visit, context)) return false;
    }
    return true;
}

static Vec3 blocker_nearest_foot(const Blocker *blocker, Vec2 point) {
    const Vec3 *ends = blocker->ends;
    return v3_lerp(ends[0], ends[1], (float)nav_share(v3_plan(ends[0]), v3_plan(ends[1]), point));
}

bool pki_blocker_touches(const Blocker *blocker, Vec3 floor) {
    if (blocker->prism) return pki_prism_touches_floor(blocker->prism, floor.y);
    return fabsf(blocker_nearest_foot(blocker, v3_plan(floor)).y - floor.y) <= BLOCKER_SAME_FLOOR;
}

void pki_blocker_floors(const Blocker *blocker, float *low, float *high) {
    const Prism *prism = blocker->prism;
    /* On a slope a corner may lie a little outside the floors that its sides touch. */
    *low = (prism ? prism->bottom - PRISM_FOOT_ROOM
                  : pki_min(blocker->ends[0].y, blocker->ends[1].y) - BLOCKER_SAME_FLOOR) -
           1;
    *high = (prism ? prism->top : pki_max(blocker->ends[0].y, blocker->ends[1].y) + BLOCKER_SAME_FLOOR) + 1;
}

bool pki_blocker_touches_triangle(const Blocker *blocker, const NavMesh *mesh, uint32_t triangle, float plane_height) {
    Vec2 near = blocker->prism ? blocker->prism->centre : v3_plan(blocker->ends[0]);
    if (!mesh) return pki_blocker_touches(blocker, v2_at_height(near, plane_height));
    const NavTriangle *ground = &mesh->triangles.at[triangle];
    if (blocker->prism) {
        const float *heights = ground->height;
        float low = pki_min(pki_min(heights[0], heights[1]), heights[2]),
              high = pki_max(pki_max(heights[0], heights[1]), heights[2]);
        if (low >= blocker->prism->top || high < blocker->prism->bottom - PRISM_FOOT_ROOM) return false;
        if (pki_prism_touches_floor(blocker->prism, low) && pki_prism_touches_floor(blocker->prism, high)) return true;
    } else {
        near = v3_plan(blocker_nearest_foot(blocker, triangle_middle(ground)));
    }
    return pki_blocker_touches(blocker, nav_point_in(mesh, triangle, pki_nav_closest(ground, near)).at);
}
