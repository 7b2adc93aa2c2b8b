/* Paths over a view. Blockers and costs only ever lengthen a way, so the shortest way over the bare mesh is kept if it
 * meets none. If it does, a bypass is sought near it, and then ever further afield. If a flood shows that there is
 * none, the goal moves back along the first way to the last place that can be reached. */
#include "path/view_private.h"

/* No bypass is sought beyond this cost. */
#define VIEW_MOST_COST 1e12f
/* A path longer than this first seeks a bypass close beside its blocked stretch, and takes one that adds no more than
 * this share. That spares searching the whole level again for the sake of one crate. */
#define VIEW_LONG_PATH 60.0f
#define VIEW_NEAR_ENOUGH 0.05f
/* That stretch is extended to corners that lie at least this far before and after what blocks it. */
#define VIEW_LEAD 6.0f

static bool can_resume_view_job(const ViewJob *job, const NavView *view, NavPoint from, NavPoint to) {
    const NavView *old = &job->view;
    return job->paused && pki_nav_same_point(job->from, from) && pki_nav_same_point(job->to, to) &&
           pki_filters_match(&old->nav.filter, &view->nav.filter) && old->clearance == view->clearance &&
           old->costs == view->costs && !old->body_count && !view->body_count && !job->saw_traffic &&
           !pki_view_sees_traffic(view);
}

static Leg path_leg(const NavView *view, const ViewScratch *scratch, uint32_t index) {
    uint32_t polygon = index && view->nav.mesh ? PKI_NONE : scratch->job.start.polygon;
    return (Leg){view, {scratch->points.at[index], polygon}, scratch->points.at[index + 1]};
}

static void keep_mesh_path(ViewScratch *scratch, const NavPath *path) {
    if (!NAV_RESIZE(scratch, scratch->points, path->count) || !NAV_RESIZE(scratch, scratch->connections, path->count))
        return;
    memcpy(scratch->points.at, path->points, path->count * sizeof *path->points);
    memcpy(scratch->connections.at, path->connections, path->count * sizeof *path->connections);
}

static float leg_surcharge(const NavView *view, ViewScratch *scratch, uint32_t index) {
    Leg leg = path_leg(view, scratch, index);
    if (scratch->connections.at[index] != PKI_NONE)
        return pki_view_is_free(view, leg.from) && pki_view_is_free(view, (NavPoint){leg.to}) ? 0 : INFINITY;
    float surcharge = pki_leg_is_blocked(&leg) ? INFINITY : pki_leg_surcharge(&leg);
    scratch->work += leg.work;
    return surcharge;
}

/* What the scratch's path costs beyond its length; infinity if it is blocked. `stretch` gets the part that does. */
static float path_surcharge(const NavView *view, ViewScratch *scratch, PathStretch *stretch) {
    float sum = 0;
    *stretch = (PathStretch){PKI_NONE, 0};
    for (uint32_t i = 0; i + 1 < scratch->points.count; i++) {
        float surcharge = leg_surcharge(view, scratch, i);
        if (surcharge > 0) *stretch = (PathStretch){pki_min_u32(stretch->first, i), i + 1};
        sum += surcharge;
    }
    return sum;
}

/* Whether the path is clear for the first VIEW_LEAD metres from one of its corners towards the next. */
static bool has_clear_lead(const NavView *view, ViewScratch *scratch, NavPoint corner, uint32_t leg_index, Vec3 next) {
    float length = v3_plan_distance(corner.at, next);
    if (length <= VIEW_LEAD || scratch->connections.at[leg_index] != PKI_NONE) return false;
    Leg lead = {view, corner, v2_at_height(v3_plan(v3_lerp(corner.at, next, VIEW_LEAD / length)), NAN)};
    bool clear = !pki_leg_is_blocked(&lead) && pki_leg_surcharge(&lead) == 0;
    scratch->work += lead.work;
    return clear;
}

/* Moves one end of a stretch outwards, to a corner where the walker fits or to the path's own end. */
static NavPoint extend_stretch(const NavView *view, ViewScratch *scratch, uint32_t *index, bool onwards) {
    const Vec3 *points = scratch->points.at;
    uint32_t end = onwards ? scratch->points.count - 1 : 0;
    for (float lead = 0; *index != end;) {
        if (lead == 0 || lead >= VIEW_LEAD) {
            NavPoint corner = pki_nav_nearest(&view->nav, points[*index]);
            uint32_t inner = onwards ? *index - 1 : *index + 1;
            if (nav_same(v3_plan(corner.at), v3_plan(points[*index])) && pki_view_is_free(view, corner) &&
                (lead > 0 || has_clear_lead(view, scratch, corner, pki_min_u32(inner, *index), points[inner])))
                return corner;
        }
        uint32_t next = onwards ? *index + 1 : *index - 1;
        lead += v3_plan_distance(points[*index], points[next]);
        *index = next;
    }
    return onwards ? scratch->job.goal : scratch->job.start;
}

static float measure_view_path(const NavView *view, const ViewScratch *scratch) {
    return pki_nav_measure(view->nav.mesh, scratch->points.at, scratch->connections.at, scratch->points.count);
}

static void begin_view_bypass(const NavView *view, ViewScratch *scratch) {
    ViewJob *job = &scratch->job;
    const BypassOrder order = {
        job->start, job->goal, {0, scratch->points.count - 1}, pki_min(job->least + job->slack, job->ceiling)};
    job->stage = VIEW_BYPASS;
    pki_bypass_begin(view, scratch, &order);
}

static void begin_nearby_bypass(const NavView *view, ViewScratch *scratch, PathStretch stretch) {
    ViewJob *job = &scratch->job;
    BypassOrder order = {.stretch = stretch, .corridor = 3 + 2 * view->clearance};
    order.from = extend_stretch(view, scratch, &order.stretch.first, false);
    order.to = extend_stretch(view, scratch, &order.stretch.last, true);
    uint32_t first = order.stretch.first;
    float slack = view->goal_at ? pki_min(job->slack, VIEW_PLANNING_HORIZON) : job->slack;
    order.limit = pki_min(slack, job->ceiling - job->least) +
                  pki_nav_measure(view->nav.mesh, scratch->points.at + first, scratch->connections.at + first,
                                  order.stretch.last - first + 1);
    job->stage = VIEW_BYPASS;
    pki_bypass_begin(view, scratch, &order);
}

static float usual_slack(const NavView *view, const ViewJob *job) {
    return 2 + 2 * view->clearance + job->least / 8;
}

/* Keeps the way over the mesh, or starts to look for a better. */
static void judge_mesh_path(const NavView *view, ViewScratch *scratch) {
    ViewJob *job = &scratch->job;
    PathStretch stretch;
    float surcharge = path_surcharge(view, scratch, &stretch);
    job->stage = VIEW_DONE;
    if (surcharge == 0) return;
    job->least = measure_view_path(view, scratch);
    job->ceiling = job->least + surcharge;
    bool is_long = view->nav.mesh && job->least > VIEW_LONG_PATH;
    job->slack = is_long ? job->least * VIEW_NEAR_ENOUGH : usual_slack(view, job) * (view->nav.mesh ? 2.5f : 1);
    if (is_long)
        begin_nearby_bypass(view, scratch, stretch);
    else
        begin_view_bypass(view, scratch);
}

/* A stop inside another blocker comes after that one's own. Only a wide walker needs more: the way over the mesh may
 * run inside its walls for a long stretch before the narrow place. */
static bool try_stop(const NavView *view, ViewScratch *scratch, Leg *leg, float fraction, NavPoint *stop) {
    *stop = pki_leg_point(leg, fraction);
    if (view->extra > 0)
        *stop = pki_view_nearest_free(view, *stop);
    else if (!pki_view_is_free(view, *stop))
        return false;
    /* Doors may have a large part of the level on either side, and the regions tell without flooding one. */
    return pki_nav_connected(&view->nav, scratch->job.start.polygon, stop->polygon) &&
           pki_view_reaches(view, scratch, *stop);
}

/* The last place along the scratch's path that can be reached: where it runs into something, or else a corner. */
static NavPoint find_last_stop(const NavView *view, ViewScratch *scratch) {
    for (uint32_t i = scratch->points.count - 1; i-- && !scratch->failed;) {
        Leg leg = path_leg(view, scratch, i);
        NavPoint stop;
        float at = scratch->connections.at[i] == PKI_NONE ? pki_leg_last_stop(&leg, 1) : -1;
        while (at > 0 && !try_stop(view, scratch, &leg, at, &stop)) at = pki_leg_last_stop(&leg, at);
        bool found = at > 0 || try_stop(view, scratch, &leg, 0, &stop);
        scratch->work += leg.work;
        if (found) return stop;
    }
    return scratch->job.start;
}

/* After pki_view_reach_begin. */
static void settle_for_last_stop(const NavView *view, ViewScratch *scratch) {
    ViewJob *job = &scratch->job;
    job->goal = find_last_stop(view, scratch);
    job->whole = false;
    job->goal_is_reachable = true;
    job->stage = VIEW_OVER_MESH;
}

/* Ends the scratch's path before the first leg that is blocked. It is for the rare gap that a flood gets through and a
 * search does not: one of about a millimetre to spare. */
static void cut_path_short(const NavView *view, ViewScratch *scratch) {
    ViewJob *job = &scratch->job;
    uint32_t index = 0;
    for (; index + 1 < scratch->points.count; index++) {
        Leg leg = path_leg(view, scratch, index);
        if (scratch->connections.at[index] == PKI_NONE && !pki_leg_is_blocked(&leg) &&
            index + 2 < scratch->points.count)
            continue;
        NavHit hit = {.end = pki_leg_point(&leg, 0)};
        if (scratch->connections.at[index] == PKI_NONE) pki_view_walk_ray(view, hit.end, v3_plan(leg.to), &hit);
        job->goal = hit.end;
        break;
    }
    scratch->points.count = scratch->connections.count = index + 2;
    scratch->points.at[index + 1] = job->goal.at;
    scratch->connections.at[index] = scratch->connections.at[index + 1] = PKI_NONE;
    job->whole = false;
}

static void widen_view_bypass(const NavView *view, ViewScratch *scratch) {
    ViewJob *job = &scratch->job;
    job->slack = pki_max(4 * job->slack, usual_slack(view, job));
    job->stage = VIEW_DONE;
    if (scratch->bypass.pruned && job->slack < VIEW_MOST_COST)
        begin_view_bypass(view, scratch);
    else if (job->ceiling == INFINITY)
        cut_path_short(view, scratch);
}

/* Each stage is false if it paused. */
static bool advance_view_bypass(const NavView *view, ViewScratch *scratch, uint32_t most_work) {
    ViewJob *job = &scratch->job;
    bool is_nearby = scratch->bypass.order.corridor > 0;
    bool is_sure = job->ceiling < INFINITY || job->goal_is_reachable;
    BypassProgress progress = pki_bypass_advance(
        view, scratch, is_sure || is_nearby ? INFINITY : job->least + usual_slack(view, job), most_work);
    if (progress == BYPASS_PAUSED) return false;
    if (progress == BYPASS_FOUND || scratch->failed || (!is_nearby && job->least + job->slack >= job->ceiling)) {
        job->stage = VIEW_DONE;
    } else if (view->goal_at) {
        job->waits_for_traffic = true;
        job->stage = VIEW_WITHOUT_TRAFFIC;
    } else if (is_sure) {
        widen_view_bypass(view, scratch);
    } else {
        job->stage = VIEW_FLOOD;
        pki_view_reach_begin(view, scratch, job->start, INFINITY);
        pki_view_reach_aim(view, scratch, job->goal);
    }
    return true;
}

static bool advance_view_flood(const NavView *view, ViewScratch *scratch, uint32_t most_work) {
    if (!pki_view_reach_advance(view, scratch, most_work)) return false;
    scratch->job.goal_is_reachable = scratch->reach.met;
    if (scratch->reach.met)
        scratch->job.stage = VIEW_BYPASS;
    else
        settle_for_last_stop(view, scratch);
    return true;
}

static bool advance_mesh_path(const NavView *view, ViewScratch *scratch, uint32_t most_work) {
    ViewJob *job = &scratch->job;
    bool through_doors = job->stage == VIEW_THROUGH_DOORS;
    Nav nav = view->nav;
    if (through_doors) nav.door_open = NULL;
    NavPath path;
    if (!pki_nav_advance_path(&nav, job->start, job->goal, most_work - pki_min_u32(scratch->work, most_work), &path))
        return false;
    scratch->work += path.work;
    if (path.result == PK_ANSWER_NONE) {
        scratch->points.count = 0;
        job->stage = VIEW_DONE;
        return true;
    }
    keep_mesh_path(scratch, &path);
    if (scratch->failed) return true;
    if (through_doors) {
        pki_view_reach_begin(view, scratch, job->start, INFINITY);
        settle_for_last_stop(view, scratch);
        return true;
    }
    if (path.result == PK_ANSWER_PARTIAL) {
        job->whole = false;
        job->goal = pki_view_nearest_free(view, (NavPoint){path.points[path.count - 1], path.end_polygon});
    }
    judge_mesh_path(view, scratch);
    return true;
}

static bool advance_view_stage(const NavView *whole, ViewScratch *scratch, uint32_t most_work) {
    const NavView copy = scratch->job.waits_for_traffic ? pki_view_without_traffic(whole) : *whole, *view = &copy;
    if (scratch->job.stage == VIEW_BYPASS) return advance_view_bypass(view, scratch, most_work);
    if (scratch->job.stage == VIEW_FLOOD) return advance_view_flood(view, scratch, most_work);
    if (scratch->job.stage != VIEW_WITHOUT_TRAFFIC) return advance_mesh_path(view, scratch, most_work);
    judge_mesh_path(view, scratch);
    return true;
}

static bool only_doors_cut_off(const NavView *view, NavPoint from, NavPoint to) {
    if (!view->overlay->doors.present || pki_nav_connected(&view->nav, from.polygon, to.polygon)) return false;
    Nav open = view->nav;
    open.door_open = NULL;
    return pki_nav_connected(&open, from.polygon, to.polygon);
}

static void begin_view_job(const NavView *view, ViewScratch *scratch, NavPoint from, NavPoint to) {
    ViewJob *job = &scratch->job;
    scratch->work = 0;
    *job = (ViewJob){*view, from, to, .whole = true};
    job->start = pki_view_nearest_free(view, from);
    job->goal = pki_view_nearest_free(view, to);
    job->stage = only_doors_cut_off(view, job->start, job->goal) ? VIEW_THROUGH_DOORS : VIEW_OVER_MESH;
}

/* One who starts inside something first steps out of it. */
static void start_path_at(ViewScratch *scratch, Vec3 from) {
    if (v3_plan_distance(from, scratch->points.at[0]) > 0.01f) {
        uint32_t count = scratch->points.count;
        if (!NAV_RESIZE(scratch, scratch->points, count + 1) || !NAV_RESIZE(scratch, scratch->connections, count + 1))
            return;
        memmove(scratch->points.at + 1, scratch->points.at, count * sizeof *scratch->points.at);
        memmove(scratch->connections.at + 1, scratch->connections.at, count * sizeof *scratch->connections.at);
        scratch->connections.at[0] = PKI_NONE;
    }
    scratch->points.at[0] = from;
}

bool pki_view_advance_path(const NavView *view, NavPoint from, NavPoint to, uint32_t most_work, NavPath *out) {
    NavView planning = pki_view_for_planning(view);
    if (planning.walker_at) {
        planning.walker_at = &from.at;
        if (pki_view_sees_traffic(&planning)) planning.goal_at = &to.at;
    }
    if (pki_view_is_bare(view) && !view->overlay->areas.present)
        return pki_nav_advance_path(&planning.nav, from, to, most_work, out);
    ViewScratch *scratch = &view->nav.scratch->view;
    ViewJob *job = &scratch->job;
    if (!view->nav.mesh) to.at.y = from.at.y;
    if (can_resume_view_job(job, &planning, from, to))
        scratch->work = job->work;
    else
        begin_view_job(&planning, scratch, from, to);
    job->paused = false;
    while (job->stage != VIEW_DONE && !job->paused && !scratch->failed)
        job->paused = !advance_view_stage(&planning, scratch, most_work);
    job->work = scratch->work;
    job->saw_traffic = job->paused && pki_view_sees_traffic(&planning);
    *out =
        (NavPath){.result = PK_ANSWER_NONE, .end_polygon = from.polygon, .work = job->paused ? most_work : job->work};
    if (!job->paused && !scratch->failed && scratch->points.count) start_path_at(scratch, from.at);
    job->paused &= !scratch->failed;
    if (job->paused || scratch->failed || !scratch->points.count) return !job->paused;
    *out = (NavPath){job->whole ? PK_ANSWER_FOUND : PK_ANSWER_PARTIAL,
                     measure_view_path(view, scratch),
                     scratch->points.count,
                     scratch->points.at,
                     scratch->connections.at,
                     job->goal.polygon,
                     job->work};
    return true;
}
