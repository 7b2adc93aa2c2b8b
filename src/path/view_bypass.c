/* The search for a way round blockers and costly areas: A* over the places where such a way may bend.
 *
 * Those are the mesh's corners, the grown corners of blockers, points along the borders of areas, and the ends of
 * links. A node looks for others in cones through the mesh's triangles, heeding walls alone, and a triangle's nodes are
 * made when it is first seen. On a mesh with an outline it looks through that, which has far fewer triangles but not
 * the true heights; those are found by walking. A step is checked against blockers, and priced, only when it comes off
 * the queue. */
#include "path/path_landmarks.h"
#include "path/view_private.h"

enum {
    BYPASS_START,
    BYPASS_GOAL,
    BYPASS_MOST_SAMPLES = 12 /* along a side of an area, in one triangle */
};

/* The queue holds steps and cones. */
#define QUEUED_CONE 0x80000000u
/* A cone that promises to be this little worse than the best is followed at once, which spares the queue. */
#define BYPASS_CONE_SLACK 0.1f

/* Only a search that may go further than this repays measuring its goal from the landmarks, and then only if no
 * corridor leads it there. */
#define BYPASS_LEAST_GUIDED 40.0f
/* Metres between the points on an area's border. */
#define BYPASS_SAMPLE_SPACING 1.0f
/* A way to a node must be this much cheaper to replace the known one. */
#define BYPASS_LEAST_GAIN 1e-4

typedef struct BypassSearch {
    const NavView *view;
    Nav nav; /* with the mesh that is searched */
    const NavMesh *mesh;
    ViewScratch *scratch;
    Bypass *bypass;
    uint32_t triangle; /* whose nodes are being made */
    PlanBox box;       /* the part of it that lies in the window */
} BypassSearch;

static Vec2 bypass_goal(const Bypass *bypass) {
    return v3_plan(bypass->nodes.at[BYPASS_GOAL].point.at);
}

/* No point of a triangle is nearer the goal than one of its corners, less the distance between the two. */
static float estimate_bypass(const BypassSearch *search, NavPoint point) {
    const Bypass *bypass = search->bypass;
    float estimate = v2_distance(v3_plan(point.at), bypass_goal(bypass));
    for (uint32_t i = 0; bypass->guided && i < 3; i++) {
        uint32_t index = search->mesh->triangles.at[point.polygon].corner[i];
        const NavCorner *corner = index == PKI_NONE ? NULL : &search->mesh->corners.at[index];
        if (!corner || corner->node == PKI_NONE) continue;
        float bound = pki_landmarks_bound(&search->mesh->landmarks.at[corner->node], &bypass->goal_marks) -
                      v3_plan_distance(corner->at, point.at);
        if (bound > estimate) estimate = bound;
    }
    return estimate;
}

static BypassNode plain_bypass_node(NavPoint point) {
    return (BypassNode){
        point, point, -INFINITY, INFINITY, .cost = INFINITY, .offered = INFINITY, .parent = PKI_NONE, .link = PKI_NONE};
}

/* For a point of the view's mesh where the walker is known to fit. False if it has no place on the outline. */
static bool make_free_node(const NavMesh *own, const NavMesh *searched, NavPoint floor, BypassNode *node) {
    *node = plain_bypass_node(floor);
    node->room = ROOM_FREE;
    return searched == own || pki_nav_onto_outline(own, &node->point);
}

static BypassNode blocker_node(NavPoint point, const Blocker *blocker) {
    BypassNode node = plain_bypass_node(point);
    pki_blocker_floors(blocker, &node.low, &node.high);
    return node;
}

static void add_bypass_node(BypassSearch *search, BypassNode node, bool listed) {
    Bypass *bypass = search->bypass;
    node.estimate = estimate_bypass(search, node.point);
    search->scratch->work++;
    if (NAV_PUSH(search->scratch, bypass->nodes, node) && listed)
        NAV_PUSH(search->scratch, bypass->members, bypass->nodes.count - 1);
}

static float bypass_plane_height(const BypassSearch *search) {
    return search->bypass->nodes.at[BYPASS_START].point.at.y;
}

static bool bypass_touches(const BypassSearch *search, const Blocker *blocker) {
    return search->mesh != search->view->nav.mesh ||
           pki_blocker_touches_triangle(blocker, search->mesh, search->triangle, bypass_plane_height(search));
}

static bool lies_in_triangle(const BypassSearch *search, NavPoint point) {
    if (!triangle_holds(&search->mesh->triangles.at[search->triangle], v3_plan(point.at))) return false;
    NAV_EACH_HOLDER(holder, &search->nav, point) {
        if (holder.triangle == search->triangle) return true;
    }
    return false;
}

static NavPoint bypass_point(const BypassSearch *search, Vec2 at) {
    if (search->mesh) return pki_nav_settle(search->mesh, search->triangle, at);
    return (NavPoint){v3_clamp_to_bounds(v2_at_height(at, bypass_plane_height(search))), 0};
}

/* Whether a way within the limit could pass the point. */
static bool is_worth_a_node(const BypassSearch *search, Vec2 at) {
    Bypass *bypass = search->bypass;
    Vec2 start = v3_plan(bypass->nodes.at[BYPASS_START].point.at);
    bool within = v2_distance(start, at) + v2_distance(at, bypass_goal(bypass)) <= bypass->order.limit;
    bypass->pruned |= !within;
    return within;
}

/* A bit for each of four points that lies in the triangle's part of the window. Rounding may keep one that is just
 * outside the triangle, but drops none. */
static uint32_t cull_to_triangle(const BypassSearch *search, FourCorners at) {
    const PlanBox box = search->box;
    Bits4 kept = b4_and(b4_and(f4_at_most(f4_splat(box.low.x), at.x), f4_at_most(at.x, f4_splat(box.high.x))),
                        b4_and(f4_at_most(f4_splat(box.low.z), at.z), f4_at_most(at.z, f4_splat(box.high.z))));
    for (uint32_t i = 0; search->mesh && i < 3; i++) {
        const Vec2 *own = search->mesh->triangles.at[search->triangle].at;
        Vec2 edge = v2_sub(own[nav_after(i)], own[i]);
        Floats4 plus = f4_mul(f4_splat(edge.x), f4_sub(at.z, f4_splat(own[i].z)));
        Floats4 minus = f4_mul(f4_splat(edge.z), f4_sub(at.x, f4_splat(own[i].x)));
        kept = b4_and(kept, f4_at_most(f4_sub(minus, plus), f4_mul(f4_abs(plus), f4_splat(1e-5f))));
    }
    return b4_signs(kept);
}

/* A bit for each corner of the blocker that may lie in the triangle, and at which a path may bend. */
static uint64_t likely_corners(const BypassSearch *search, const Blocker *blocker) {
    uint64_t found = 0;
    for (uint32_t first = 0; first < blocker->convex.count; first += 4) {
        uint32_t kept =
            cull_to_triangle(search, pki_four_corners(blocker->convex, first, blocker->grow + blocker->skin));
        found |= (uint64_t)(kept & pki_first_lanes(blocker->convex.count - first)) << first;
    }
    return found & ~(uint64_t)blocker->no_bends;
}

static bool add_blocker_corners(void *context, const Blocker *blocker) {
    BypassSearch *search = context;
    Convex convex = blocker->convex;
    bool touches = false;
    search->scratch->work += 1 + convex.count / 4;
    for (uint64_t left = likely_corners(search, blocker); left; left &= left - 1) {
        uint32_t i = pki_lowest_bit(left);
        Vec2 at = pki_convex_corner(convex, i, blocker->grow + blocker->skin);
        if (search->mesh && !triangle_holds(&search->mesh->triangles.at[search->triangle], at)) continue;
        if (!is_worth_a_node(search, at)) continue;
        if (!touches && !bypass_touches(search, blocker)) break;
        touches = true;
        BypassNode node = blocker_node(bypass_point(search, at), blocker);
        node.normals[0] = convex.sides[i ? i - 1 : convex.count - 1].normal;
        node.normals[1] = convex.sides[i].normal;
        node.tolerance = 4 * blocker->skin;
        add_bypass_node(search, node, true);
    }
    return true;
}

/* Narrows `span` to the part of a line that lies in the triangle. False if there is none. */
static bool clip_to_triangle(const NavTriangle *triangle, Vec2 from, Vec2 to, ConvexSpan *span) {
    for (uint32_t i = 0; i < 3; i++) {
        Vec2 a = triangle->at[i], b = triangle->at[nav_after(i)];
        double first = nav_side(a, b, from), last = nav_side(a, b, to);
        if (first < 0 && last < 0) return false;
        if (first < 0) span->enter = pki_max(span->enter, (float)(first / (first - last)));
        if (last < 0) span->leave = pki_min(span->leave, (float)(first / (first - last)));
    }
    return span->enter <= span->leave;
}

static void add_area_sample(BypassSearch *search, const Blocker *area, Vec2 from, Vec2 to, double share) {
    Vec2 at = way_along(from, way_between(from, to), share);
    if (is_worth_a_node(search, at)) add_bypass_node(search, blocker_node(bypass_point(search, at), area), true);
}

static bool add_area_samples(void *context, const Blocker *area) {
    BypassSearch *search = context;
    if (!bypass_touches(search, area)) return true;
    for (uint32_t side = 0; side < area->convex.count; side++) {
        Vec2 from = pki_convex_corner(area->convex, side, area->skin);
        Vec2 to = pki_convex_corner(area->convex, (side + 1) % area->convex.count, area->skin);
        ConvexSpan span = {0, 1, NULL};
        search->scratch->work++;
        if (search->mesh && !clip_to_triangle(&search->mesh->triangles.at[search->triangle], from, to, &span)) continue;
        float share = span.leave - span.enter;
        uint32_t gaps =
            (uint32_t)pki_clamp(v2_distance(from, to) * share / BYPASS_SAMPLE_SPACING + 1, 1, BYPASS_MOST_SAMPLES);
        /* The next side begins where this one ends. */
        for (uint32_t i = 0; i < gaps + (span.leave < 1); i++)
            add_area_sample(search, area, from, to, span.enter + share * (float)i / (float)gaps);
        /* From inside a dear area, the cheapest way leads almost straight out. */
        for (uint32_t end = BYPASS_START; end <= BYPASS_GOAL; end++) {
            Vec2 at = v3_plan(search->bypass->nodes.at[end].point.at);
            double nearest = nav_share(from, to, at);
            if (nearest > span.enter && nearest < span.leave && pki_convex_distance(area->convex, at) < 0)
                add_area_sample(search, area, from, to, nearest);
        }
    }
    return true;
}

static void add_link_nodes(void *context, uint32_t link, NavPoint from, NavPoint to) {
    BypassSearch *search = context;
    const NavMesh *own = search->view->nav.mesh;
    BypassNode start, end;
    if (!pki_nav_takes_link(&search->view->nav, link) || !make_free_node(own, search->mesh, from, &start) ||
        !lies_in_triangle(search, start.point) || !make_free_node(own, search->mesh, to, &end))
        return;
    start.link = link;
    add_bypass_node(search, start, true);
    add_bypass_node(search, end, false);
}

/* The normal of one of a corner's borders that points away from the other. */
static Vec2 corner_normal(Vec2 at, Vec2 along, Vec2 other) {
    Vec2 way = v2_sub(along, at);
    if (nav_same(at, along)) return way;
    return v2_scale(v2_right(way), (nav_side(at, along, other) > 0 ? -1 : 1) / v2_length(way));
}

/* A corner has one node, which all its triangles list. */
static void add_mesh_corner(BypassSearch *search, uint32_t index) {
    Bypass *bypass = search->bypass;
    const NavCorner *corner = &search->mesh->corners.at[index];
    if (corner->node == PKI_NONE) return;
    uint32_t *known = &bypass->node_of_corner.at[corner->node];
    if (*known < bypass->nodes.count && bypass->nodes.at[*known].corner == corner->node + 1) {
        NAV_PUSH(search->scratch, bypass->members, *known);
        return;
    }
    Vec2 at = v3_plan(corner->at);
    BypassNode node = plain_bypass_node((NavPoint){corner->at, search->triangle});
    node.corner = corner->node + 1;
    node.tolerance = search->mesh->tolerance;
    /* The two borders at the end of a wall with no thickness do not tell which side is which. */
    if (nav_side(at, corner->before, corner->after) != 0) {
        node.normals[0] = corner_normal(at, corner->before, corner->after);
        node.normals[1] = corner_normal(at, corner->after, corner->before);
    }
    *known = bypass->nodes.count;
    add_bypass_node(search, node, true);
}

static void make_triangle_nodes(BypassSearch *search) {
    Bypass *bypass = search->bypass;
    const NavView *view = search->view;
    PlanBox box = bypass->window;
    NavPoint goal = bypass->nodes.at[BYPASS_GOAL].point;
    if (search->mesh) {
        const NavTriangle *triangle = &search->mesh->triangles.at[search->triangle];
        PlanBox own = pki_triangle_box(triangle);
        box = (PlanBox){pki_box_of(box.low, own.low).high, pki_box_of(box.high, own.high).low};
        bypass->pruned |= !nav_same(box.low, own.low) || !nav_same(box.high, own.high);
        /* A wide walker's walls cover every corner of the mesh. */
        for (uint32_t i = 0; i < 3 && view->extra == 0; i++)
            if (triangle->corner[i] != PKI_NONE) add_mesh_corner(search, triangle->corner[i]);
        if (lies_in_triangle(search, goal)) NAV_PUSH(search->scratch, bypass->members, BYPASS_GOAL);
    } else {
        bypass->pruned = true;
        NAV_PUSH(search->scratch, bypass->members, BYPASS_GOAL);
    }
    if (box.low.x > box.high.x || box.low.z > box.high.z) return;
    search->box = box;
    pki_view_each_blocker(view, box, add_blocker_corners, search);
    pki_view_each_area(view, box, add_area_samples, search);
    pki_view_each_link(view, box, add_link_nodes, search);
}

static bool is_in_corridor(const BypassSearch *search, PlanBox box) {
    ViewScratch *scratch = search->scratch;
    if (search->bypass->order.corridor == 0) return true;
    box = pki_box_grown(box, search->bypass->order.corridor);
    PathStretch stretch = search->bypass->order.stretch;
    scratch->work += (stretch.last - stretch.first) / 4;
    for (const Vec3 *point = scratch->points.at + stretch.first + 1; point <= scratch->points.at + stretch.last;
         point++)
        if (pki_box_meets_line(box, v3_plan(point[-1]), v3_plan(*point))) return true;
    return false;
}

static BypassList triangle_nodes(BypassSearch *search, uint32_t triangle) {
    Bypass *bypass = search->bypass;
    uint32_t known = bypass->list_of_triangle.at[triangle];
    if (known < bypass->lists.count && bypass->lists.at[known].triangle == triangle) return bypass->lists.at[known];
    BypassList list = {triangle, bypass->members.count, 0};
    search->triangle = triangle;
    search->scratch->work += 6;
    list.out_of_bounds =
        search->mesh && !is_in_corridor(search, pki_triangle_box(&search->mesh->triangles.at[triangle]));
    if (!list.out_of_bounds) make_triangle_nodes(search);
    list.count = bypass->members.count - list.first;
    bypass->list_of_triangle.at[triangle] = bypass->lists.count;
    NAV_PUSH(search->scratch, bypass->lists, list);
    return list;
}

/* In a corridor, what is left of the way counts for a little more, so that the search presses on past each crate. */
static float bypass_key(const Bypass *bypass, double cost, double rest) {
    return (float)(cost + rest * (bypass->order.corridor > 0 ? 1.04 : 1));
}

static void queue_bypass_step(BypassSearch *search, BypassStep step) {
    Bypass *bypass = search->bypass;
    ViewScratch *scratch = search->scratch;
    BypassNode *node = &bypass->nodes.at[step.to];
    double least = step.cost + node->estimate;
    if (step.cost >= node->offered - BYPASS_LEAST_GAIN) return;
    bypass->pruned |= least > bypass->order.limit;
    if (least > bypass->order.limit) return;
    if (step.checked) node->offered = step.cost;
    scratch->work += 2;
    if (NAV_PUSH(scratch, bypass->steps, step))
        pki_nav_note(path_queue_push(&scratch->allocator, &bypass->queue, bypass_key(bypass, step.cost, node->estimate),
                                     bypass->steps.count - 1),
                     &scratch->failed);
}

/* Whether a line through a node leaves its corner on one side, as a path that bends there must. */
static bool grazes_node(const BypassNode *node, Vec2 way) {
    float a = v2_dot(way, node->normals[0]), b = v2_dot(way, node->normals[1]);
    return pki_min(a, b) <= node->tolerance && pki_max(a, b) >= -node->tolerance;
}

static bool turns_from_corner(const BypassNode *root, Vec2 way, float length) {
    return root->turn * v2_cross(root->arrival, way) < -root->tolerance * (1 + length);
}

/* Offers a step to each node of a triangle that a cone holds. A cone with no rays holds them all. */
static void see_bypass_nodes(BypassSearch *search, BypassList list, const BypassCone *cone) {
    Bypass *bypass = search->bypass;
    if (search->scratch->failed) return;
    const BypassNode *root = &bypass->nodes.at[cone->root];
    Vec2 from = v3_plan(root->point.at);
    search->scratch->work += 2 + list.count / 2;
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t index = bypass->members.at[list.first + i];
        BypassNode *node = &bypass->nodes.at[index];
        Vec2 at = v3_plan(node->point.at), way = v2_sub(at, from);
        if (node->seen_in == root->looks || node->room == ROOM_BLOCKED || node->offered <= root->cost) continue;
        if (!grazes_node(root, way) || !grazes_node(node, way)) continue;
        NavWay exact = way_between(from, at);
        if (way_cross(cone->left, exact) < 0 || way_cross(cone->right, exact) > 0) continue;
        node->seen_in = root->looks;
        double length = way_length(exact);
        if (turns_from_corner(root, way, (float)length)) continue;
        if (length > 0 || index == BYPASS_GOAL || node->link != PKI_NONE)
            queue_bypass_step(search, (BypassStep){root->cost + length, cone->root, index, false});
    }
}

/* Whether no path that bends at the root goes on between two rays. */
static bool is_cone_useless(const BypassNode *root, NavWay left, NavWay right) {
    const Vec2 rays[2] = {{(float)left.x, (float)left.z}, {(float)right.x, (float)right.z}};
    bool outwards = true, inwards = true, turns_away = true;
    for (int i = 0; i < 2; i++) {
        float a = v2_dot(rays[i], root->normals[0]), b = v2_dot(rays[i], root->normals[1]);
        outwards &= pki_min(a, b) > root->tolerance;
        inwards &= pki_max(a, b) < -root->tolerance;
        turns_away &= turns_from_corner(root, rays[i], fabsf(rays[i].x) + fabsf(rays[i].z));
    }
    return outwards || inwards || turns_away;
}

/* Takes a cone out of its triangle by its edge. */
static void pass_bypass_edge(BypassSearch *search, BypassCone cone) {
    Bypass *bypass = search->bypass;
    ViewScratch *scratch = search->scratch;
    const BypassNode *root = &bypass->nodes.at[cone.root];
    cone.edge = edge_passage(&search->nav, cone.edge);
    if (cone.edge == PKI_NONE || is_cone_useless(root, cone.left, cone.right)) return;
    const SearchCone window = {cone.left, cone.right, cone.edge, 0};
    double onwards = pki_through_window(search->mesh, &window, v3_plan(root->point.at), bypass_goal(bypass));
    double least = root->cost + (onwards > root->estimate ? onwards : root->estimate);
    scratch->work += 2;
    bypass->pruned |= least > bypass->order.limit;
    if (least > bypass->order.limit) return;
    float key = bypass_key(bypass, root->cost, least - root->cost);
    if (key <= bypass->least + BYPASS_CONE_SLACK)
        NAV_PUSH(scratch, bypass->near_cones, cone);
    else if (NAV_PUSH(scratch, bypass->cones, cone))
        pki_nav_note(path_queue_push(&scratch->allocator, &bypass->queue, key, (bypass->cones.count - 1) | QUEUED_CONE),
                     &scratch->failed);
}

static void follow_bypass_cone(BypassSearch *search, BypassCone cone) {
    BypassList list = triangle_nodes(search, cone.edge >> 2);
    if (list.out_of_bounds) return;
    see_bypass_nodes(search, list, &cone);
    Vec2 root = v3_plan(search->bypass->nodes.at[cone.root].point.at);
    NavWay apex = way_between(root, edge_apex(search->mesh, cone.edge));
    bool goes_left = way_cross(cone.left, apex) > 0, goes_right = way_cross(cone.right, apex) < 0;
    if (goes_left)
        pass_bypass_edge(search,
                         (BypassCone){cone.left, goes_right ? apex : cone.right, edge_next(cone.edge), cone.root});
    if (goes_right || !goes_left)
        pass_bypass_edge(search,
                         (BypassCone){goes_left ? apex : cone.left, cone.right, edge_previous(cone.edge), cone.root});
}

static void look_round_node(BypassSearch *search, uint32_t index) {
    const NavMesh *mesh = search->mesh;
    const BypassCone all_round = {.root = index};
    NavPoint from = search->bypass->nodes.at[index].point;
    if (!mesh) {
        see_bypass_nodes(search, triangle_nodes(search, 0), &all_round);
        return;
    }
    NAV_EACH_HOLDER(holder, &search->nav, from) {
        see_bypass_nodes(search, triangle_nodes(search, holder.triangle), &all_round);
        for (NavEdge edge = edge_of(holder.triangle, 0); edge < edge_of(holder.triangle, 3); edge++) {
            NavWay left = way_between(v3_plan(from.at), edge_start(mesh, edge));
            NavWay right = way_between(v3_plan(from.at), edge_end(mesh, edge));
            if (way_cross(left, right) > 0) pass_bypass_edge(search, (BypassCone){left, right, edge, index});
        }
    }
}

/* A taut path turns towards the corner that it rounds. Among costly areas the cheapest need not be taut. */
static void choose_bypass_turn(const BypassSearch *search, BypassNode *root) {
    root->turn = 0;
    if (root->parent == PKI_NONE || search->view->overlay->areas.present) return;
    Vec2 way = v3_plan(v3_sub(root->point.at, search->bypass->nodes.at[root->parent].point.at));
    float length = v2_length(way);
    if (length < 0.1f) return;
    root->arrival = v2_scale(way, 1 / length);
    float side = v2_cross(v2_add(root->normals[0], root->normals[1]), root->arrival);
    if (fabsf(side) > 0.1f) root->turn = side > 0 ? 1 : -1;
}

static void expand_bypass_node(BypassSearch *search, uint32_t index) {
    BypassNode *root = &search->bypass->nodes.at[index];
    if (root->link != PKI_NONE) {
        double cost = root->cost + search->mesh->links.at[root->link].cost;
        queue_bypass_step(search, (BypassStep){cost, index, index + 1, true});
        return;
    }
    root->looks = ++search->bypass->looks;
    choose_bypass_turn(search, root);
    look_round_node(search, index);
}

/* `leg` leads to the node. */
static void judge_node_room(const BypassSearch *search, BypassNode *node, Leg *leg) {
    if (search->mesh != search->view->nav.mesh) node->floor = pki_leg_point(leg, 1);
    float height = node->floor.at.y;
    leg->work += 4;
    bool usable = height >= node->low && height <= node->high && pki_view_is_free(search->view, node->floor);
    node->room = usable ? ROOM_FREE : ROOM_BLOCKED;
}

/* False if the step is blocked, or costs more than was thought and has gone back on the queue. */
static bool check_bypass_step(BypassSearch *search, BypassStep step) {
    BypassNode *node = &search->bypass->nodes.at[step.to];
    Leg leg = {search->view, search->bypass->nodes.at[step.from].floor, node->floor.at, 3};
    if (node->room == ROOM_UNKNOWN && !node->corner) leg.to.y = NAN;
    if (node->room == ROOM_UNKNOWN) judge_node_room(search, node, &leg);
    bool open = node->room == ROOM_FREE && !pki_leg_is_blocked(&leg);
    float surcharge = open ? pki_leg_surcharge(&leg) : 0;
    search->scratch->work += leg.work;
    if (surcharge > 0) queue_bypass_step(search, (BypassStep){step.cost + surcharge, step.from, step.to, true});
    return open && surcharge == 0;
}

static void trace_bypass(const Bypass *bypass, ViewScratch *scratch) {
    PathStretch stretch = bypass->order.stretch;
    uint32_t end = stretch.first, rest = scratch->points.count - stretch.last;
    for (uint32_t i = bypass->nodes.at[BYPASS_GOAL].parent; i != PKI_NONE; i = bypass->nodes.at[i].parent) end++;
    if (!pki_nav_note(ARRAY_RESERVE(&scratch->allocator, scratch->points, (size_t)end + rest) &&
                          ARRAY_RESERVE(&scratch->allocator, scratch->connections, (size_t)end + rest),
                      &scratch->failed))
        return;
    Vec3 *points = scratch->points.at;
    uint32_t *connections = scratch->connections.at;
    memmove(points + end, points + stretch.last, rest * sizeof *points);
    memmove(connections + end, connections + stretch.last, rest * sizeof *connections);
    scratch->points.count = scratch->connections.count = end + rest;
    points[end] = bypass->order.to.at;
    for (uint32_t i = bypass->nodes.at[BYPASS_GOAL].parent; i != PKI_NONE; i = bypass->nodes.at[i].parent) {
        const BypassNode *node = &bypass->nodes.at[i];
        points[--end] = node->floor.at;
        connections[end] = node->link == PKI_NONE ? PKI_NONE : node->link / 2;
    }
}

static BypassSearch bypass_search(const NavView *view, ViewScratch *scratch) {
    BypassSearch search = {view, view->nav, scratch->bypass.mesh, scratch, &scratch->bypass};
    search.nav.mesh = search.mesh;
    return search;
}

/* Chooses the mesh to search, and makes the start and the goal on it. */
static void begin_bypass_nodes(const NavMesh *own, ViewScratch *scratch, NavPoint from, NavPoint to) {
    Bypass *bypass = &scratch->bypass;
    BypassNode start, goal;
    bypass->mesh = own && own->outline ? own->outline : own;
    while (!make_free_node(own, bypass->mesh, from, &start) || !make_free_node(own, bypass->mesh, to, &goal))
        bypass->mesh = own;
    NAV_PUSH(scratch, bypass->nodes, start);
    NAV_PUSH(scratch, bypass->nodes, goal);
}

void pki_bypass_begin(const NavView *view, ViewScratch *scratch, const BypassOrder *order) {
    NavPoint from = order->from, to = order->to;
    float limit = order->limit;
    Bypass *bypass = &scratch->bypass;
    bypass->nodes.count = bypass->steps.count = bypass->lists.count = bypass->members.count = 0;
    bypass->cones.count = bypass->near_cones.count = bypass->queue.keys.count = bypass->looks = 0;
    bypass->pruned = order->corridor > 0;
    bypass->least = 0;
    bypass->order = *order;
    /* The ways within the limit fill an ellipse. */
    Vec2 apart = v3_plan(v3_sub(to.at, from.at)), middle = v3_plan(v3_lerp(from.at, to.at, 0.5f));
    Vec2 half = {sqrtf(pki_max(limit * limit - apart.z * apart.z, 0)) / 2,
                 sqrtf(pki_max(limit * limit - apart.x * apart.x, 0)) / 2};
    bypass->window = pki_box_grown((PlanBox){v2_sub(middle, half), v2_add(middle, half)}, 0.1f);
    begin_bypass_nodes(view->nav.mesh, scratch, from, to);
    if (scratch->failed) return;
    BypassSearch search = bypass_search(view, scratch);
    uint32_t before = view->nav.scratch->work;
    bypass->guided = search.mesh && order->corridor == 0 && limit > BYPASS_LEAST_GUIDED &&
                     pki_landmarks_measure(&search.nav, bypass->nodes.at[BYPASS_GOAL].point, &bypass->goal_marks);
    scratch->work += view->nav.scratch->work - before + 8;
    scratch->failed |= view->nav.scratch->failed;
    queue_bypass_step(&search, (BypassStep){0, PKI_NONE, BYPASS_START, true});
}

/* True if it has reached the goal. */
static bool take_bypass_step(BypassSearch *search, BypassStep step) {
    BypassNode *node = &search->bypass->nodes.at[step.to];
    if (step.checked ? step.cost > node->offered
                     : step.cost >= node->offered - BYPASS_LEAST_GAIN || !check_bypass_step(search, step))
        return false;
    node->cost = node->offered = step.cost;
    node->parent = step.from;
    if (step.to != BYPASS_GOAL) expand_bypass_node(search, step.to);
    return step.to == BYPASS_GOAL;
}

BypassProgress pki_bypass_advance(const NavView *view, ViewScratch *scratch, float patience, uint32_t most_work) {
    Bypass *bypass = &scratch->bypass;
    BypassSearch search = bypass_search(view, scratch);
    while (bypass->queue.keys.count && !scratch->failed) {
        if (scratch->work > most_work) return BYPASS_PAUSED;
        if (bypass->least > patience) return BYPASS_DOUBTFUL;
        uint32_t item = path_queue_pop(&bypass->queue, &bypass->least);
        if (item & QUEUED_CONE) {
            follow_bypass_cone(&search, bypass->cones.at[item & ~QUEUED_CONE]);
        } else if (take_bypass_step(&search, bypass->steps.at[item])) {
            trace_bypass(bypass, scratch);
            return BYPASS_FOUND;
        }
        while (bypass->near_cones.count && !scratch->failed)
            follow_bypass_cone(&search, bypass->near_cones.at[--bypass->near_cones.count]);
    }
    return BYPASS_NONE;
}
