/* Paths: straight if that is clear, else from the labels if no closed door is in their way, else by a search. */
#include "path/path_labels.h"

static bool goes_straight_through(Vec3 before, Vec3 at, Vec3 after) {
    NavWay in = way_between(v3_plan(before), v3_plan(at)), out = way_between(v3_plan(at), v3_plan(after));
    return way_cross(in, out) == 0 && way_dot(in, out) >= 0;
}

/* A point on the line between its neighbours adds nothing, unless a connection starts or ends there. */
static void drop_needless_points(NavScratch *scratch) {
    Vec3 *points = scratch->points.at;
    uint32_t *connections = scratch->connections.at, kept = 1;
    for (uint32_t i = 1; i < scratch->points.count; i++) {
        if (i + 1 < scratch->points.count && connections[kept - 1] == PKI_NONE && connections[i] == PKI_NONE &&
            goes_straight_through(points[kept - 1], points[i], points[i + 1]))
            continue;
        points[kept] = points[i];
        connections[kept++] = connections[i];
    }
    scratch->points.count = scratch->connections.count = kept;
}

static void trace_searched_path(const Nav *nav) {
    NavScratch *scratch = nav->scratch;
    uint32_t last = scratch->job.search.goal_root;
    scratch->points.count = scratch->connections.count = 0;
    if (last == PKI_NONE) return;
    pki_path_add(scratch, scratch->job.end.at, PKI_NONE);
    for (uint32_t i = last; i != PKI_NONE; i = scratch->roots.at[i].parent) {
        const SearchRoot *root = &scratch->roots.at[i];
        pki_path_add(scratch, root->at, PKI_NONE);
        if (root->kind != ROOT_LINK) continue;
        const NavLink *link = &nav->mesh->links.at[root->place - nav->mesh->corners.count];
        pki_path_add(scratch, link->from.at, link->connection);
    }
    pki_path_reverse(scratch, 0);
}

static bool spans_overlap(Vec2 a, Vec2 b, Vec2 c, Vec2 d, float reach) {
    return pki_min(a.x, b.x) <= pki_max(c.x, d.x) + reach && pki_max(a.x, b.x) >= pki_min(c.x, d.x) - reach &&
           pki_min(a.z, b.z) <= pki_max(c.z, d.z) + reach && pki_max(a.z, b.z) >= pki_min(c.z, d.z) - reach;
}

static bool segments_meet(Vec2 a, Vec2 b, Vec2 c, Vec2 d, float reach) {
    if (!spans_overlap(a, b, c, d, reach)) return false;
    if (nav_side(a, b, c) * nav_side(a, b, d) < 0 && nav_side(c, d, a) * nav_side(c, d, b) < 0) return true;
    double limit = (double)reach * reach;
    return nav_gap_squared(a, b, c) <= limit || nav_gap_squared(a, b, d) <= limit ||
           nav_gap_squared(c, d, a) <= limit || nav_gap_squared(c, d, b) <= limit;
}

/* Whether the path may cross a door that the walker cannot pass. It ignores height, so it can give a false yes. */
static bool meets_closed_door(const Nav *nav) {
    const NavMesh *mesh = nav->mesh;
    NavScratch *scratch = nav->scratch;
    if (!nav->door_open || !mesh->doors.count) return false;
    Vec2 low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (uint32_t i = 0; i < scratch->points.count; i++) {
        Vec3 at = scratch->points.at[i];
        low = (Vec2){pki_min(low.x, at.x), pki_min(low.z, at.z)};
        high = (Vec2){pki_max(high.x, at.x), pki_max(high.z, at.z)};
    }
    scratch->work += mesh->doors.count / 16;
    for (uint32_t d = 0; d < mesh->doors.count; d++) {
        if (pki_nav_passes_door(nav, d)) continue;
        Vec2 from = v3_plan(mesh->doors.at[d].from), to = v3_plan(mesh->doors.at[d].to);
        if (!spans_overlap(low, high, from, to, mesh->tolerance * 2)) continue;
        scratch->work += scratch->points.count / 8;
        for (const Vec3 *point = scratch->points.at + 1; point < scratch->points.at + scratch->points.count; point++)
            if (segments_meet(v3_plan(point[-1]), v3_plan(*point), from, to, mesh->tolerance * 2)) return true;
    }
    return false;
}

static bool is_straight_walk(const Nav *nav, NavPoint from, NavPoint to) {
    NavHit hit;
    nav->scratch->work += 8;
    if (!pki_nav_walk_ray(nav, from, v3_plan(to.at), &hit)) return false;
    if (!nav->mesh) return true;
    NAV_EACH_HOLDER(holder, nav, to) {
        if (holder.triangle == hit.end.polygon) return true;
    }
    return false;
}

/* Tries a straight walk and then the hub labels. False if a search is needed. */
static bool find_path_at_once(const Nav *nav, NavPoint from, NavPoint to) {
    NavScratch *scratch = nav->scratch;
    if (is_straight_walk(nav, from, to)) {
        pki_path_add(scratch, from.at, PKI_NONE);
        pki_path_add(scratch, to.at, PKI_NONE);
        return true;
    }
    pki_search_mark(nav, to, MARK_GOAL);
    bool labelled = nav->mesh->labels && pki_labels_find_path(nav, from, to);
    return scratch->failed || (labelled && !meets_closed_door(nav));
}

static bool can_resume_path(const Nav *nav, NavPoint from, NavPoint to) {
    const PathJob *job = &nav->scratch->job;
    if (!job->paused || !pki_nav_same_point(job->from, from) || !pki_nav_same_point(job->to, to) ||
        !pki_filters_match(&job->search.nav.filter, &nav->filter))
        return false;
    for (uint32_t door = 0; door < nav->mesh->doors.count; door++)
        if (job->door_open[door] != (!nav->door_open || nav->door_open[door])) return false;
    return true;
}

static void set_up_path_job(const Nav *nav, NavPoint from, NavPoint to) {
    NavScratch *scratch = nav->scratch;
    PathJob *job = &scratch->job;
    pki_search_reset(scratch);
    scratch->points.count = scratch->connections.count = 0;
    job->from = from;
    job->to = job->end = to;
    job->whole = pki_nav_make_reachable(nav, from.polygon, &job->end);
    NavPoint start = from, goal = job->end;
    bool on_outline = nav->mesh && nav->mesh->outline && pki_nav_onto_outline(nav->mesh, &start) &&
                      pki_nav_onto_outline(nav->mesh, &goal);
    job->searched = on_outline ? nav->mesh->outline : nav->mesh;
    job->start = on_outline ? start : from;
    job->goal = on_outline ? goal : job->end;
}

/* False if it paused. */
static bool find_path_points(const Nav *nav, NavPoint from, NavPoint to, uint32_t most_work) {
    PathJob *job = &nav->scratch->job;
    bool resumes = can_resume_path(nav, from, to);
    if (!resumes) set_up_path_job(nav, from, to);
    const Nav searched = {job->searched, nav->door_open, nav->scratch, nav->filter};
    if (!resumes) {
        if (find_path_at_once(&searched, job->start, job->goal)) return true;
        pki_search_begin_path(&searched);
    }
    job->paused = !pki_search_advance_path(&searched, most_work);
    if (!job->paused) {
        trace_searched_path(&searched);
        return true;
    }
    for (uint32_t door = 0; door < nav->mesh->doors.count; door++)
        job->door_open[door] = !nav->door_open || nav->door_open[door];
    return false;
}

float pki_nav_measure(const NavMesh *mesh, const Vec3 *points, const uint32_t *connections, uint32_t count) {
    double length = 0;
    for (uint32_t i = 0; i + 1 < count; i++)
        length += connections[i] != PKI_NONE ? mesh->connections.at[connections[i]].cost
                                             : way_length(way_between(v3_plan(points[i]), v3_plan(points[i + 1])));
    return (float)length;
}

bool pki_nav_advance_path(const Nav *nav, NavPoint from, NavPoint to, uint32_t most_work, NavPath *out) {
    NavScratch *scratch = nav->scratch;
    bool done = find_path_points(nav, from, to, most_work);
    scratch->lost_memory |= scratch->failed;
    *out = (NavPath){.result = PK_ANSWER_NONE, .end_polygon = from.polygon, .work = done ? scratch->work : most_work};
    if (!done || scratch->failed || !scratch->points.count) return done;
    drop_needless_points(scratch);
    out->result = scratch->job.whole ? PK_ANSWER_FOUND : PK_ANSWER_PARTIAL;
    out->length = pki_nav_measure(nav->mesh, scratch->points.at, scratch->connections.at, scratch->points.count);
    out->count = scratch->points.count;
    out->points = scratch->points.at;
    out->connections = scratch->connections.at;
    out->end_polygon = scratch->job.end.polygon;
    return true;
}

void pki_nav_find_path(const Nav *nav, NavPoint from, NavPoint to, NavPath *out) {
    pki_nav_advance_path(nav, from, to, UINT32_MAX, out);
}
