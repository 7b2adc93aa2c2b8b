#include "move/route.h"

#include "query/ground_changes.h"

/* Two points this near in plan and in height are one place. */
#define SAME_PLACE 0.005f
#define SAME_FLOOR 1.0f
/* How far an agent goes back to a corner, rather than search again. */
#define A_STEP_BACK 1.5f
/* From further off, a corner is not skipped, and a swerving agent checks only this much of the way to it. */
#define NEAR_A_CORNER 3.0f
#define HOP_LENGTH 0.2f
/* Seconds for which an agent keeps its velocity while it waits for a path. */
#define ROUTE_LONGEST_COAST 1.0f
#define ROUTE_SHORTEST_COAST 0.2f

void pki_route_request(const MoverRef *ref, PathRequest request) {
    Movers *movers = ref->job->world->movers;
    uint8_t *waiting = &movers->requests.at[ref->index];
    if (ref->mover->awaits_path || *waiting >= request) return;
    *waiting = (uint8_t)request;
    movers->may_plan[ref->job->worker] = true;
}

/* A host's body may be anywhere that the host allows, but it is shown the way out of an obstacle. */
static bool route_must_return(const MoverRef *ref) {
    float away = v3_plan_distance(ref->mover->motion.nav.at, ref->agent->position);
    if (!(ref->agent->flags & AGENT_HOST_MOVES)) return away > SAME_PLACE;
    NavPoint under;
    return away > ref->agent->radius / 2 && pki_ground_locate(&ref->ground, ref->agent->position, &under) &&
           !pki_ground_is_free(&ref->ground, under);
}

void pki_route_find_footing(const MoverRef *ref) {
    Motion *motion = &ref->mover->motion;
    motion->on_mesh = ref->ground.is_mapped;
    motion->nav = pki_ground_nearest(&ref->ground, ref->agent->position);
    motion->footing = route_must_return(ref) ? FOOTING_RETURNING : FOOTING_GROUNDED;
}

void pki_route_step_out(const MoverRef *ref) {
    Motion *motion = &ref->mover->motion;
    NavPoint under = motion->nav;
    bool located = motion->footing != FOOTING_UNKNOWN && motion->on_mesh;
    if (!located && !pki_ground_locate(&ref->ground, ref->agent->position, &under)) return;
    if (pki_ground_is_free(&ref->ground, under)) return;
    if (located && motion->footing == FOOTING_CONNECTION) {
        motion->nav = pki_ground_nearest(&ref->ground, under.at);
    } else {
        pki_route_find_footing(ref);
    }
    ref->mover->follow.strayed = true;
    pki_move_wake(ref->job);
}

void pki_route_clear(Mover *mover) {
    PathFollower *follow = &mover->follow;
    follow->next = follow->count = 0;
    follow->connection_corner = NO_CORNER;
    follow->partial = follow->truncated = follow->stale = follow->strayed = false;
}

void pki_route_await(const MoverRef *ref) {
    Mover *mover = ref->mover;
    PathFollower *follow = &mover->follow;
    float speed = v2_length(mover->motion.velocity);
    pki_route_clear(mover);
    if (speed == 0 || follow->coast_for > 0) return;
    follow->coast = mover->motion.velocity;
    follow->coast_for = ROUTE_LONGEST_COAST;
    /* Where walls are unknown, only the way to the corner that it was heading for is sure to be clear. */
    if (!pki_ground_knows_all_walls(&ref->ground))
        follow->coast_for = pki_clamp(v3_plan_distance(ref->agent->position, follow->corner) / speed,
                                      ROUTE_SHORTEST_COAST, ROUTE_LONGEST_COAST);
}

/* Sets out on the first `count` of the route's corners. */
static void route_begin(const MoverRef *ref, uint32_t count) {
    Mover *mover = ref->mover;
    PathFollower *follow = &mover->follow;
    const Vec3 *corners = ref->route->corners;
    pki_route_clear(mover);
    follow->count = (uint8_t)count;
    follow->corner = corners[0];
    follow->beyond = follow->coast_for = ref->route->shortfall = 0;
    for (uint32_t i = 1; i < count; i++) follow->beyond += v3_plan_distance(corners[i - 1], corners[i]);
    if (mover->order.rest != REST_DISPLACED) mover->order.status = PK_MOVE_WALKING;
    pki_move_wake(ref->job);
}

void pki_route_take(const MoverRef *ref, const NavPath *path) {
    Route *route = ref->route;
    PathFollower *follow = &ref->mover->follow;
    const uint32_t *connections = path->connections;
    uint32_t point = path->count > 1 && !(connections && connections[0] != PKI_NONE), count = 0;
    uint32_t connection_corner = NO_CORNER;
    route->connection = 0;
    route->start = path->points[0];
    while (point < path->count && count < PK_MAX_CORNERS) {
        uint32_t connection = connections ? connections[point] : PKI_NONE;
        route->corners[count++] = path->points[point++];
        if (connection == PKI_NONE) continue;
        if (connection_corner != NO_CORNER || count == PK_MAX_CORNERS) break;
        connection_corner = count - 1;
        route->connection = connection;
    }
    route_begin(ref, count);
    follow->connection_corner = (uint8_t)connection_corner;
    follow->truncated = point < path->count;
    follow->partial = path->result == PK_ANSWER_PARTIAL;
    route->end_polygon = follow->truncated ? PKI_NONE : path->end_polygon;
    for (; point < path->count; point++)
        follow->beyond += v3_plan_distance(path->points[point - 1], path->points[point]);
}

/* Whether a straight walk leads to a point, and to its floor. It may pass doors that the agent opens. */
static bool route_leads_to(const Ground *ground, NavPoint from, Vec3 to, NavHit *hit) {
    if (!ground->is_mapped) {
        hit->end = (NavPoint){{to.x, from.at.y, to.z}};
        return true;
    }
    bool there = pki_ground_plan_ray(ground, from, v3_plan(to), hit) ||
                 (hit->door == PKI_NONE && v3_plan_distance(hit->end.at, to) < SAME_PLACE);
    return there && fabsf(hit->end.at.y - to.y) < SAME_FLOOR;
}

/* The same for a walk that replaces part of a path, and so must not cross ground that the search went round. */
static bool route_is_shortcut(const Ground *ground, NavPoint from, Vec3 to, NavHit *hit) {
    return route_leads_to(ground, from, to, hit) && !pki_ground_is_costly(ground, from.at, to);
}

bool pki_route_sees_corner(const MoverRef *ref) {
    NavHit hit;
    return route_leads_to(&ref->ground, ref->mover->motion.nav, ref->mover->follow.corner, &hit);
}

bool pki_route_go_straight(const MoverRef *ref) {
    NavHit hit;
    if (!pki_ground_knows_all_walls(&ref->ground)) return false;
    if (!route_is_shortcut(&ref->ground, ref->mover->motion.nav, ref->mover->order.goal, &hit)) return false;
    Route *route = ref->route;
    route->corners[0] = hit.end.at;
    route->end_polygon = hit.end.polygon;
    route->drift = 0;
    route_begin(ref, 1);
    return true;
}

bool pki_route_patch(const MoverRef *ref) {
    PathFollower *follow = &ref->mover->follow;
    Route *route = ref->route;
    if (!pki_mover_has_path(ref->mover) || follow->partial || follow->truncated) return false;
    uint32_t last = follow->count - 1u;
    Vec3 *end = &route->corners[last], goal = ref->mover->order.goal;
    NavHit forth = {.end = {goal, PKI_NONE}}, back;
    if (last == follow->connection_corner + 1u) return false;
    if (ref->ground.is_mapped) {
        NavPoint old_end = {*end, route->end_polygon};
        if (last == follow->next || !pki_ground_holds(&ref->ground, old_end) ||
            !route_is_shortcut(&ref->ground, old_end, goal, &forth) ||
            !route_leads_to(&ref->ground, forth.end, end[-1], &back))
            return false;
    } else if (v3_distance(*end, goal) > ref->agent->radius) {
        return false; /* the host's walls are unknown, so only a nudge is safe */
    }
    if (last == follow->next)
        follow->corner = forth.end.at;
    else
        follow->beyond += v3_plan_distance(end[-1], forth.end.at) - v3_plan_distance(end[-1], *end);
    *end = forth.end.at;
    route->end_polygon = forth.end.polygon;
    route->shortfall = 0;
    follow->stale = false;
    return true;
}

Vec3 pki_route_point(const Mover *mover, const Route *route, Vec3 from, float distance, Vec2 *heading) {
    for (uint32_t i = mover->follow.next; i < mover->follow.count; i++) {
        Vec2 leg = v3_plan(v3_sub(route->corners[i], from));
        float length = v2_length(leg);
        if (heading && length > 1e-4f) *heading = v2_scale(leg, 1 / length);
        if (length > distance) return distance > 0 ? v3_lerp(from, route->corners[i], distance / length) : from;
        distance -= length;
        from = route->corners[i];
    }
    return from;
}

void pki_route_start_afresh(Mover *mover) {
    RightOfWay *way = &mover->way;
    mover->follow.progress = mover->follow.stalled = 0;
    mover->follow.stuck = mover->at_door = false;
    mover->avoid.side = 0;
    /* Making way for others goes on whatever the agent's own order. */
    if (way->state == WAY_YIELDING || way->state == WAY_ESCAPING) {
        way->waits = false;
        return;
    }
    *way = (RightOfWay){.heading = way->heading, .gives_way = way->gives_way, .leads = way->leads};
    if (mover->avoid.state == AVOIDANCE_SWERVING) mover->avoid.state = AVOIDANCE_EASING;
}

void pki_route_finish(const MoverRef *ref) {
    Mover *mover = ref->mover;
    bool partial = mover->follow.partial;
    pki_route_clear(mover);
    pki_route_start_afresh(mover);
    mover->follow.partial = partial;
    mover->follow.coast_for = mover->follow.review_in = 0;
    mover->order.rest = REST_NONE;
    mover->order.strafes = false;
    mover->order.status = partial ? PK_MOVE_FAILED : PK_MOVE_ARRIVED;
    ref->job->world->movers->requests.at[ref->index] = REQUEST_NOTHING;
}

static void route_advance(const MoverRef *ref) {
    PathFollower *follow = &ref->mover->follow;
    Vec3 passed = follow->corner;
    if (pki_route_on_last_leg(ref->mover)) {
        pki_route_finish(ref);
        return;
    }
    follow->next++;
    uint32_t left = (uint32_t)(follow->count - follow->next);
    if (!left || (left == 1 && follow->truncated)) pki_route_request(ref, REQUEST_SEARCH);
    if (!left) {
        pki_route_await(ref);
        return;
    }
    follow->corner = ref->route->corners[follow->next];
    follow->beyond = pki_max(follow->beyond - v3_plan_distance(passed, follow->corner), 0);
}

bool pki_route_pass_corner(const MoverRef *ref) {
    Mover *mover = ref->mover;
    if (mover->follow.next == mover->follow.connection_corner && pki_route_has_connection(mover)) {
        if (mover->turn != TURN_CLEARED) return false;
        mover->turn = TURN_NONE;
        mover->motion.nav = pki_ground_nearest(&ref->ground, pki_mover_errands(ref)->crossing.landing);
        mover->motion.footing = FOOTING_CONNECTION;
        pki_emit(ref->job, &(pk_event){.kind = PK_EVENT_CONNECTION,
                                       .agent = pki_agent_id(ref->job->world, ref->index),
                                       .name = pki_ground_connection_name(&ref->ground, ref->route->connection),
                                       .detail = ref->route->connection,
                                       .position = mover->motion.nav.at});
    }
    route_advance(ref);
    return true;
}

/* For ground whose walls are unknown. True if the agent is near its corner and has got round it, given that whatever
 * the path bends round lies on the inside of the bend. */
static bool route_rounded_blindly(const MoverRef *ref) {
    const PathFollower *follow = &ref->mover->follow;
    Vec2 past = v3_plan(v3_sub(ref->agent->position, follow->corner));
    Vec2 onward = v3_plan(v3_sub(ref->route->corners[follow->next + 1], follow->corner));
    Vec3 previous = follow->next ? ref->route->corners[follow->next - 1] : ref->route->start;
    float distance = v2_length(past), radius = ref->agent->radius;
    const RightOfWay *way = &ref->mover->way;
    /* If it is held up, the host may not be letting it get any nearer. */
    if (distance < radius / 2 && (way->state != WAY_FREE || way->timer > 0)) return true;
    bool outside = v2_cross(onward, past) * v2_cross(onward, v3_plan(v3_sub(previous, follow->corner))) < 0;
    return distance < 4 * radius && (outside || v2_dot(past, onward) > 0);
}

static bool route_may_skip(const MoverRef *ref) {
    const PathFollower *follow = &ref->mover->follow;
    NavPoint from = ref->mover->motion.nav;
    NavHit hit;
    if (v3_plan_distance(from.at, follow->corner) >= NEAR_A_CORNER) return false;
    if (follow->next + 1 >= follow->count || follow->next == follow->connection_corner) return false;
    Vec3 onward = ref->route->corners[follow->next + 1];
    if (!ref->ground.is_mapped)
        return route_rounded_blindly(ref) && pki_ground_walk_ray(&ref->ground, from, v3_plan(onward), &hit);
    if (v3_plan_distance(from.at, follow->corner) < 2 * ref->agent->radius)
        return route_leads_to(&ref->ground, from, onward, &hit);
    return route_is_shortcut(&ref->ground, from, onward, &hit);
}

/* False if there is no corner behind the agent that it could walk back to. */
static bool route_last_corner(const MoverRef *ref, Vec3 *corner) {
    const PathFollower *follow = &ref->mover->follow;
    if (!follow->next || follow->next - 1 == follow->connection_corner) return false;
    *corner = ref->route->corners[follow->next - 1];
    return true;
}

void pki_route_hop_flaw(const MoverRef *ref) {
    Motion *motion = &ref->mover->motion;
    Vec3 passed = ref->route->start, corner = ref->mover->follow.corner;
    NavHit hit;
    /* A host's path may start with a leg that grazes one of the walls that it lists. */
    bool just_set_out = !ref->ground.is_mapped && !ref->mover->follow.next;
    if (!(just_set_out || route_last_corner(ref, &passed)) || v3_plan_distance(motion->nav.at, passed) > HOP_LENGTH)
        return;
    if (ref->ground.is_mapped && (route_leads_to(&ref->ground, motion->nav, corner, &hit) || hit.door != PKI_NONE))
        return;
    float leg = v3_plan_distance(passed, corner);
    Vec3 beyond = leg > HOP_LENGTH ? v3_lerp(passed, corner, HOP_LENGTH / leg) : corner;
    NavPoint landing = pki_ground_nearest(&ref->ground, v2_at_height(v3_plan(beyond), passed.y));
    /* An obstacle is no flaw, and the nearest free point may lie beyond it. */
    if (v3_plan_distance(landing.at, beyond) > HOP_LENGTH / 2) return;
    motion->nav = landing;
    motion->footing = FOOTING_RETURNING;
}

void pki_route_review(const MoverRef *ref) {
    PathFollower *follow = &ref->mover->follow;
    NavPoint from = ref->mover->motion.nav;
    NavHit hit;
    follow->strayed = false;
    if (route_may_skip(ref)) {
        route_advance(ref);
        return;
    }
    float distance = v3_plan_distance(from.at, follow->corner);
    if (ref->mover->avoid.state == AVOIDANCE_SWERVING && distance > NEAR_A_CORNER) {
        Vec3 ahead = v3_lerp(from.at, follow->corner, NEAR_A_CORNER / distance);
        if (pki_ground_plan_ray(&ref->ground, from, v3_plan(ahead), &hit)) return;
    } else if (route_leads_to(&ref->ground, from, follow->corner, &hit)) {
        return;
    }
    if (hit.passing) return;
    Vec3 passed;
    if (hit.door != PKI_NONE || !route_last_corner(ref, &passed) || v3_plan_distance(from.at, passed) >= A_STEP_BACK ||
        !route_leads_to(&ref->ground, from, passed, &hit)) {
        pki_route_request(ref, REQUEST_SEARCH);
        return;
    }
    float before = pki_mover_remaining(ref->mover, from.at);
    follow->next--;
    follow->beyond += v3_plan_distance(passed, follow->corner);
    follow->corner = passed;
    /* Else one who rounds the corner and is turned back, again and again, would seem to make progress. */
    follow->progress -= pki_mover_remaining(ref->mover, from.at) - before;
}

bool pki_route_is_cut(const MoverRef *ref, uint32_t *work) {
    enum {
        WORK_OF_A_LEG = 10
    };
    const PathFollower *follow = &ref->mover->follow;
    const Vec3 *corners = ref->route->corners;
    NavPoint from = ref->mover->motion.nav;
    for (uint32_t i = follow->next; i < follow->count; i++) {
        NavHit hit;
        *work += WORK_OF_A_LEG;
        if (i == follow->connection_corner + 1u) {
            uint32_t connection = ref->route->connection;
            if (i > follow->next && pki_ground_connection(&ref->ground, connection) &&
                !pki_ground_may_take(&ref->ground, connection))
                return true;
            from = pki_ground_nearest(&ref->ground, corners[i]);
            continue;
        }
        if (!route_leads_to(&ref->ground, from, corners[i], &hit)) return true;
        from = hit.end;
    }
    return false;
}
