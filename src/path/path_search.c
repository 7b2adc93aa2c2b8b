#include "path/path_search.h"

#include "path/path_landmarks.h"
#include "path/path_sights.h"
#include "path/path_sweep.h"

/* A path that takes more work than this repays measuring its goal from the landmarks. */
#define SEARCH_UNGUIDED_WORK 60

/* The queue holds cones and roots. */
#define QUEUED_ROOT 0x80000000u

static void enqueue_search(ConeSearch *search, double least, uint32_t item) {
    NavScratch *scratch = search->scratch;
    scratch->work += 2;
    if (!path_queue_push(&scratch->allocator, &scratch->queue, (float)least, item)) scratch->failed = true;
}

static uint32_t add_search_root(ConeSearch *search, SearchRoot root) {
    NavScratch *scratch = search->scratch;
    return NAV_PUSH(scratch, scratch->roots, root) ? scratch->roots.count - 1 : PKI_NONE;
}

PKI_INLINE bool improves_place(const NavScratch *scratch, uint32_t place, double cost) {
    uint32_t known = scratch->best_root[place];
    return known >= scratch->roots.count || scratch->roots.at[known].place != place ||
           cost < scratch->roots.at[known].cost;
}

/* Records a root as the cheapest way to its place, and queues it unless it cannot beat the best path so far. */
static void offer_root(ConeSearch *search, SearchRoot root, double still_to_go) {
    double least = root.cost + still_to_go, inherited = search->scratch->roots.at[root.parent].least;
    if (search->guided && least < inherited) least = inherited;
    root.least = (float)least;
    uint32_t index = add_search_root(search, root);
    if (index == PKI_NONE) return;
    search->scratch->best_root[root.place] = index;
    if (least <= search->limit && least < INFINITY) enqueue_search(search, least, index | QUEUED_ROOT);
}

static double straight_to_goal(const ConeSearch *search, Vec3 from) {
    return search->has_goal ? way_length(way_between(v3_plan(from), search->goal)) : 0;
}

/* Turning one way round a corner from where `way` arrives, the first edge whose triangle reaches into the shadow.
 * PKI_NONE if a wall comes first. */
static NavEdge find_shadow(const Nav *nav, NavEdge arrival, NavWay way, bool clockwise) {
    Vec2 at = edge_start(nav->mesh, arrival);
    NavEdge edge = arrival;
    do {
        double side =
            way_cross(way, way_between(at, clockwise ? edge_apex(nav->mesh, edge) : edge_end(nav->mesh, edge)));
        if (clockwise ? side > 0 : side < 0) return edge;
        edge = edge_turn(nav, edge, clockwise);
    } while (edge != PKI_NONE && edge != arrival);
    return PKI_NONE;
}

/* Whether a path can bend at a vertex of a door, as the doors are now. */
static bool casts_shadow(const Nav *nav, NavEdge arrival, NavWay way) {
    for (NavEdge edge = edge_turn(nav, arrival, true); edge != PKI_NONE; edge = edge_turn(nav, edge, true))
        if (edge == arrival) return false;
    return find_shadow(nav, arrival, way, true) != PKI_NONE || find_shadow(nav, arrival, way, false) != PKI_NONE;
}

static void see_corner(ConeSearch *search, uint32_t parent, NavEdge edge, uint32_t place) {
    const NavCorner *corner = &search->mesh->corners.at[place];
    const SearchRoot *from = &search->scratch->roots.at[parent];
    NavWay way = way_between(v3_plan(from->at), v3_plan(corner->at));
    double distance = way_length(way), cost = from->cost + distance;
    if (distance == 0) return;
    if (cost > search->limit || !improves_place(search->scratch, place, cost)) return;
    bool bends = corner->at_door ? casts_shadow(&search->nav, edge, way) : corner_touches(corner, way);
    double still_to_go = bends ? straight_to_goal(search, corner->at) : INFINITY;
    if (bends && search->guided && corner->node != PKI_NONE) {
        double bound = pki_landmarks_bound(&search->mesh->landmarks.at[corner->node], &search->goal_marks);
        if (bound > still_to_go) still_to_go = bound;
    }
    offer_root(search, (SearchRoot){cost, corner->at, 0, parent, place, edge, ROOT_CORNER}, still_to_go);
}

PKI_INLINE void see_vertex(ConeSearch *search, uint32_t root, NavEdge edge) {
    uint32_t corner = edge_triangle(search->mesh, edge)->corner[edge & 3];
    if (corner != PKI_NONE) see_corner(search, root, edge, corner);
}

static void see_goal(ConeSearch *search, const SearchCone *cone) {
    const SearchRoot *root = &search->scratch->roots.at[cone->root];
    NavWay way = way_between(v3_plan(root->at), search->goal);
    double cost = root->cost + way_length(way);
    if (!cone_holds(cone, way) || cost >= search->limit) return;
    search->limit = cost;
    search->goal_root = cone->root;
}

static void see_links(ConeSearch *search, const SearchCone *cone) {
    const NavMesh *mesh = search->mesh;
    for (uint32_t i = mesh->extras.at[cone->edge >> 2].first_link; i != PKI_NONE; i = mesh->links_here.at[i].next) {
        const NavLink *link = &mesh->links.at[mesh->links_here.at[i].item];
        const SearchRoot *root = &search->scratch->roots.at[cone->root];
        uint32_t place = mesh->corners.count + mesh->links_here.at[i].item;
        NavWay way = way_between(v3_plan(root->at), v3_plan(link->from.at));
        double cost = root->cost + way_length(way) + link->cost;
        search->scratch->work++;
        if (!search->is_exhaustive && !pki_nav_takes_link(&search->nav, mesh->links_here.at[i].item)) continue;
        if (cone_holds(cone, way) && improves_place(search->scratch, place, cost))
            offer_root(search, (SearchRoot){cost, link->to.at, 0, cone->root, place, PKI_NONE, ROOT_LINK},
                       straight_to_goal(search, link->to.at));
    }
}

static void keep_seen_cone(NavScratch *scratch, const SearchCone *cone) {
    uint32_t triangle = cone->edge >> 2, *first = &scratch->first_seen[triangle];
    if (!*first && !NAV_PUSH(scratch, scratch->seen_triangles, triangle)) return;
    if (NAV_PUSH(scratch, scratch->seen, (SeenCone){*cone, *first})) *first = scratch->seen.count;
}

/* Deals with what is in the triangle that a cone enters. */
PKI_INLINE void see_triangle(ConeSearch *search, const SearchCone *cone) {
    search->scratch->work++;
    if (!search->has_goal && !search->is_exhaustive) {
        keep_seen_cone(search->scratch, cone);
        return;
    }
    if (search->scratch->marks[cone->edge >> 2] & MARK_GOAL) see_goal(search, cone);
    if (edge_triangle(search->mesh, cone->edge)->has_links) see_links(search, cone);
}

/* Takes a cone out of its triangle by `edge`. False if it ends there. */
PKI_INLINE bool pass_edge(ConeSearch *search, SearchCone *cone, NavEdge edge) {
    const NavTriangle *triangle = edge_triangle(search->mesh, edge);
    cone->edge = triangle->across[edge & 3];
    if (cone->edge == PKI_NONE) return false;
    if (PKI_UNLIKELY(triangle->door_edges >> (edge & 3) & 1) && pki_nav_closed_door(&search->nav, edge) != PKI_NONE)
        return false;
    if (search->has_goal) return !(triangle->pocket_edges >> (edge & 3) & 1) || search->scratch->marks[cone->edge >> 2];
    if (search->is_exhaustive) return true;
    const SearchRoot *root = &search->scratch->roots.at[cone->root];
    double left = search->limit - root->cost;
    return left >= 0 &&
           nav_gap_squared(triangle->at[edge & 3], triangle->at[nav_after(edge & 3)], v3_plan(root->at)) <= left * left;
}

void pki_cone_window(const NavMesh *mesh, const SearchCone *cone, Vec2 root, NavWay *left, NavWay *right) {
    Vec2 a = edge_start(mesh, cone->edge), b = edge_end(mesh, cone->edge);
    *left = ray_to_edge(cone->left, way_between(root, b), way_between(a, b));
    *right = ray_to_edge(cone->right, way_between(root, a), way_between(a, b));
}

/* The landmarks' bound on the way from a root through a cone's window to the goal, by one end of its edge. No point of
 * the window is nearer the goal than that end, less the distance between them, and the far side is the worst case. */
static double past_vertex(const ConeSearch *search, NavEdge vertex, Vec2 root, NavWay far_ray, NavWay along) {
    uint32_t corner = edge_triangle(search->mesh, vertex)->corner[vertex & 3];
    uint32_t node = corner == PKI_NONE ? PKI_NONE : search->mesh->corners.at[corner].node;
    if (node == PKI_NONE) return 0;
    NavWay end = way_between(root, edge_start(search->mesh, vertex)), far_side = ray_to_edge(far_ray, end, along);
    return way_length(far_side) - way_length((NavWay){far_side.x - end.x, far_side.z - end.z}) +
           pki_landmarks_bound(&search->mesh->landmarks.at[node], &search->goal_marks);
}

static double window_to_goal(const ConeSearch *search, const SearchCone *cone, Vec2 root) {
    double straight = pki_through_window(search->mesh, cone, root, search->goal);
    if (!search->guided) return straight;
    NavWay along = way_between(edge_start(search->mesh, cone->edge), edge_end(search->mesh, cone->edge));
    double by_right = past_vertex(search, cone->edge, root, cone->left, along);
    double by_left = past_vertex(search, edge_next(cone->edge), root, cone->right, along);
    double bound = by_left > by_right ? by_left : by_right;
    return bound > straight ? bound : straight;
}

/* With no goal, the order of one root's cones does not matter, and they wait on a stack. */
static void queue_cone(ConeSearch *search, const SearchCone *cone) {
    NavScratch *scratch = search->scratch;
    if (search->has_goal) {
        const SearchRoot *root = &scratch->roots.at[cone->root];
        double least = root->cost + window_to_goal(search, cone, v3_plan(root->at));
        if (least < root->least) least = root->least;
        if (least >= search->limit) return;
        enqueue_search(search, least, scratch->cones.count);
    }
    NAV_PUSH(scratch, scratch->cones, *cone);
}

/* It guesses that the corner's node has the corner's own number, as it does unless there are doors. */
PKI_INLINE void prefetch_landmarks(const NavMesh *mesh, uint32_t corner) {
    const NavLandmarks *marks = &mesh->landmarks.at[pki_min_u32(corner, mesh->landmarks.count - 1)];
    PKI_PREFETCH(marks);
    PKI_PREFETCH(&marks->distance[NAV_LANDMARKS - 1]);
}

/* Follows a cone until it ends, or splits into two that go on. */
static void follow_cone(ConeSearch *search, SearchCone cone) {
    Vec2 root = v3_plan(search->scratch->roots.at[cone.root].at);
    for (;;) {
        NavEdge left_exit = edge_next(cone.edge), right_exit = edge_previous(cone.edge);
        pki_prefetch_beyond(search->mesh, left_exit);
        pki_prefetch_beyond(search->mesh, right_exit);
        if (search->guided)
            prefetch_landmarks(search->mesh, edge_triangle(search->mesh, right_exit)->corner[right_exit & 3]);
        see_triangle(search, &cone);
        NavWay apex = way_between(root, edge_start(search->mesh, right_exit));
        double from_left = way_cross(cone.left, apex), from_right = way_cross(cone.right, apex);
        if (from_left >= 0 && from_right <= 0) see_vertex(search, cone.root, right_exit);
        if (from_left <= 0 || from_right >= 0) {
            if (pass_edge(search, &cone, from_left <= 0 ? right_exit : left_exit)) continue;
            return;
        }
        SearchCone right = cone;
        cone.right = right.left = apex;
        bool left_goes_on = pass_edge(search, &cone, left_exit), right_goes_on = pass_edge(search, &right, right_exit);
        if (left_goes_on && right_goes_on) {
            queue_cone(search, &cone);
            queue_cone(search, &right);
        }
        if (left_goes_on == right_goes_on) return;
        if (right_goes_on) cone = right;
    }
}

static void see_whole_triangle(ConeSearch *search, uint32_t root, NavEdge edge) {
    const SearchCone whole = {{0, 0}, {0, 0}, edge, root};
    see_triangle(search, &whole);
}

static void look_through(ConeSearch *search, uint32_t root, NavEdge edge, NavWay left, NavWay right) {
    SearchCone cone = {left, right, edge, root};
    if (pass_edge(search, &cone, edge)) queue_cone(search, &cone);
}

/* Looks every way from a root in a triangle, or on its outline. */
static void look_over_triangle(ConeSearch *search, uint32_t root, uint32_t triangle) {
    Vec2 at = v3_plan(search->scratch->roots.at[root].at);
    see_whole_triangle(search, root, edge_of(triangle, 0));
    for (NavEdge edge = edge_of(triangle, 0); edge < edge_of(triangle, 3); edge++) {
        NavWay left = way_between(at, edge_start(search->mesh, edge)),
               right = way_between(at, edge_end(search->mesh, edge));
        see_vertex(search, root, edge);
        if (way_cross(left, right) > 0) look_through(search, root, edge, left, right);
    }
}

static void look_all_round(ConeSearch *search, uint32_t root, NavPoint point) {
    NAV_EACH_HOLDER(holder, &search->nav, point) look_over_triangle(search, root, holder.triangle);
}

static void look_into_shadow(ConeSearch *search, uint32_t index, bool clockwise) {
    const SearchRoot root = search->scratch->roots.at[index];
    Vec2 at = v3_plan(root.at);
    NavWay way = way_between(v3_plan(search->scratch->roots.at[root.parent].at), at);
    NavEdge first = find_shadow(&search->nav, root.edge, way, clockwise);
    for (NavEdge edge = first; edge != PKI_NONE; edge = edge_turn(&search->nav, edge, clockwise)) {
        NavWay left = way_between(at, edge_end(search->mesh, edge)),
               right = way_between(at, edge_apex(search->mesh, edge));
        NavEdge near_vertex = clockwise ? edge_next(edge) : edge_previous(edge);
        if (edge == first) {
            NavWay *lit = clockwise ? &left : &right;
            if (way_cross(way, *lit) == 0) see_vertex(search, index, near_vertex);
            *lit = way;
        }
        see_whole_triangle(search, index, edge);
        see_vertex(search, index, clockwise ? edge_previous(edge) : edge_next(edge));
        look_through(search, index, edge_next(edge), left, right);
    }
}

/* After the goal's sweep. */
static void note_goal_sight(NavScratch *scratch) {
    pki_sweep_keep_for_goal(scratch);
    for (uint32_t i = 0; i < scratch->near_goal.count; i++) scratch->goal_sight[scratch->near_goal.at[i].node] = i;
}

/* Null unless the corner's list holds all that cones from it would find. */
static const CornerSight *usable_sight(const ConeSearch *search, uint32_t corner) {
    const NavMesh *mesh = search->mesh;
    const NavScratch *scratch = search->scratch;
    if (!search->guided || corner >= mesh->sights.count || !mesh->sights.at[corner].is_known) return NULL;
    uint32_t node = mesh->corners.at[corner].node, near = scratch->goal_sight[node];
    bool sees_goal = near < scratch->near_goal.count && scratch->near_goal.at[near].node == node;
    return sees_goal ? NULL : &mesh->sights.at[corner];
}

static uint32_t closed_doors_in_sight(const Nav *nav, const CornerSight *sight) {
    uint32_t closed = 0;
    for (uint32_t i = 0; i < sight->door_count; i++)
        closed |= (uint32_t)!pki_nav_passes_door(nav, nav->mesh->seen_doors.at[sight->first_door + i]) << i;
    return closed;
}

static void look_by_sight(ConeSearch *search, uint32_t index, const CornerSight *sight) {
    const NavMesh *mesh = search->mesh;
    NavScratch *scratch = search->scratch;
    const SearchRoot *root = &scratch->roots.at[index];
    Vec2 at = v3_plan(root->at);
    NavWay way = way_between(v3_plan(scratch->roots.at[root->parent].at), at);
    uint32_t side = corner_side(&mesh->corners.at[root->place], way), count = 0;
    if (!sight->counts[side]) return;
    const SeenCorner *seen = mesh->seen_corners.at + sight->first + (side ? sight->counts[0] : 0);
    for (; count < sight->counts[side] && way_turns_to(way, way_between(at, seen[count].at), side); count++) {
        PKI_PREFETCH(&mesh->corners.at[seen[count].corner]);
        prefetch_landmarks(mesh, seen[count].corner);
    }
    scratch->work += 1 + count;
    uint32_t closed = closed_doors_in_sight(&search->nav, sight);
    for (uint32_t i = 0; i < count; i++)
        if (!(seen[i].doors & closed) && (!seen[i].in_pocket || scratch->marks[seen[i].edge >> 2]))
            see_corner(search, index, seen[i].edge, seen[i].corner);
}

static void look_from_root(ConeSearch *search, uint32_t index) {
    const NavMesh *mesh = search->mesh;
    uint32_t place = search->scratch->roots.at[index].place;
    const CornerSight *sight = usable_sight(search, place);
    if (sight) {
        look_by_sight(search, index, sight);
    } else if (place >= mesh->corners.count) {
        look_all_round(search, index, mesh->links.at[place - mesh->corners.count].to);
    } else {
        look_into_shadow(search, index, true);
        look_into_shadow(search, index, false);
    }
}

static bool is_outdone(const NavScratch *scratch, uint32_t root) {
    uint32_t place = scratch->roots.at[root].place;
    return place != PKI_NONE && scratch->best_root[place] != root;
}

static void start_cone_search(ConeSearch *search, NavPoint from) {
    const SearchRoot start = {0, from.at, 0, PKI_NONE, PKI_NONE, PKI_NONE, ROOT_START};
    if (add_search_root(search, start) != PKI_NONE && search->mesh) look_all_round(search, 0, from);
}

/* False if it paused because the scratch's work had passed `most_work`. */
static bool run_cone_search(ConeSearch *search, uint32_t most_work) {
    NavScratch *scratch = search->scratch;
    while (!scratch->failed) {
        if (!search->has_goal && scratch->cones.count) {
            follow_cone(search, scratch->cones.at[--scratch->cones.count]);
            continue;
        }
        if (!scratch->queue.keys.count) break;
        if (scratch->work > most_work) return false;
        float least;
        uint32_t item = path_queue_pop(&scratch->queue, &least);
        if (least > search->limit) break;
        uint32_t root = item & QUEUED_ROOT ? item & ~QUEUED_ROOT : scratch->cones.at[item].root;
        if (is_outdone(scratch, root)) continue;
        if (item & QUEUED_ROOT)
            look_from_root(search, root);
        else
            follow_cone(search, scratch->cones.at[item]);
    }
    scratch->lost_memory |= scratch->failed;
    return true;
}

void pki_search_begin_path(const Nav *nav) {
    PathJob *job = &nav->scratch->job;
    job->search = (ConeSearch){*nav,
                               nav->mesh,
                               nav->scratch,
                               .has_goal = true,
                               .goal = v3_plan(job->goal.at),
                               .limit = INFINITY,
                               .goal_root = PKI_NONE};
    start_cone_search(&job->search, job->start);
}

bool pki_search_advance_path(const Nav *nav, uint32_t most_work) {
    PathJob *job = &nav->scratch->job;
    ConeSearch *search = &job->search;
    search->nav = *nav;
    if (!search->measured) {
        if (run_cone_search(search, pki_min_u32(most_work, SEARCH_UNGUIDED_WORK))) return true;
        if (nav->scratch->work > most_work) return false;
        search->measured = true;
        search->guided = pki_landmarks_measure(nav, job->goal, &search->goal_marks);
        if (search->guided && nav->mesh->sights.count) note_goal_sight(nav->scratch);
    }
    return run_cone_search(search, most_work);
}

void pki_search_spread(const Nav *nav, NavPoint from, float range) {
    ConeSearch search = {*nav, nav->mesh, nav->scratch, .limit = range};
    pki_search_reset(nav->scratch);
    nav->scratch->range = range;
    start_cone_search(&search, from);
    run_cone_search(&search, UINT32_MAX);
}

void pki_search_everywhere(const Nav *nav, NavPoint from, uint32_t most_work) {
    ConeSearch search = {*nav, nav->mesh, nav->scratch, .is_exhaustive = true, .limit = INFINITY};
    pki_search_reset(nav->scratch);
    start_cone_search(&search, from);
    run_cone_search(&search, most_work);
}

uint32_t pki_search_way_to(const Nav *nav, NavPoint point, float *length) {
    const NavScratch *scratch = nav->scratch;
    *length = INFINITY;
    if (!scratch->roots.count) return PKI_NONE;
    uint32_t found = 0;
    double best = nav->mesh ? INFINITY : v3_plan_distance(scratch->roots.at[0].at, point.at);
    if (nav->mesh) {
        NAV_EACH_HOLDER(holder, nav, point) {
            for (uint32_t i = scratch->first_seen[holder.triangle]; i; i = scratch->seen.at[i - 1].next) {
                const SearchCone *cone = &scratch->seen.at[i - 1].cone;
                const SearchRoot *root = &scratch->roots.at[cone->root];
                NavWay way = way_between(v3_plan(root->at), v3_plan(point.at));
                if (!cone_holds(cone, way) || root->cost + way_length(way) > best) continue;
                best = root->cost + way_length(way);
                found = cone->root;
            }
        }
    }
    if (!((float)best <= scratch->range && best < INFINITY)) return PKI_NONE;
    *length = (float)best;
    return found;
}
