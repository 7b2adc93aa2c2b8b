#include "move/route.h"


/* Two points this near in plan and in height are one place. */
#define SAME_PLACE 0.005f
#define SAME_FLOOR 1.0f
/* How far an agent goes back to a corner, rather than search again. */
#define A_STEP_BACK 1.5f
/* From further off, a corner is not skipped, and one who swerves does not look all the way to it. */
#define NEAR_A_CORNER 3.0f
#define HOP_LENGTH 0.2f


void pki_route_locate(const Walker *walker) {
    Mover *mover = walker->mover;
    Agent *agent = walker->agent;
    uint32_t located = walker->ground.is_mapped ? MOVER_LOCATED | MOVER_ON_MESH : MOVER_LOCATED;
    if ((mover->flags & (MOVER_LOCATED | MOVER_ON_MESH)) == located) return;
    mover->flags = (mover->flags & ~(uint32_t)(MOVER_ON_MESH | MOVER_CROSSING | MOVER_CONNECTION)) | located;
    mover->foothold = pki_ground_nearest(&walker->ground, agent->position);
    if (agent->flags & AGENT_HOST_MOVES) return;
    pki_mover_set(mover, MOVER_CROSSING, v3_plan_distance(mover->foothold.at, agent->position) > SAME_PLACE);
}

void pki_route_clear(Mover *mover) {
    mover->next = mover->count = 0;
    mover->flags &= ~(uint32_t)MOVER_PATH_FLAGS;
}

/* Sets out on the first `count` of the route's corners. */
static void route_begin(const Walker *walker, uint32_t count, uint32_t flags) {
    Mover *mover = walker->mover;
    const Vec3 *corners = walker->route->corners;
    pki_route_clear(mover);
    mover->flags |= flags;
    mover->count = (uint8_t)count;
    mover->corner = corners[0];
    mover->beyond = 0;
    for (uint32_t i = 1; i < count; i++) mover->beyond += v3_plan_distance(corners[i - 1], corners[i]);
    if (!(mover->flags & MOVER_DISPLACED)) mover->status = PK_MOVE_WALKING;
    pki_move_wake(walker->lane);
}

void pki_route_take(const Walker *walker, const NavPath *path) {
    Route *route = walker->route;
    const uint32_t *connections = path->connections;
    uint32_t point = path->count > 1 && !(connections && connections[0] != PKI_NONE), count = 0;
    route->connection_corner = NO_CORNER;
    route->connection = 0;
    route->start = path->points[0];
    while (point < path->count && count < PK_MAX_CORNERS) {
        uint32_t connection = connections ? connections[point] : PKI_NONE;
        route->corners[count++] = path->points[point++];
        if (connection == PKI_NONE) continue;
        if (route->connection_corner != NO_CORNER || count == PK_MAX_CORNERS) break;
        route->connection_corner = count - 1;
        route->connection = connection;
    }
    bool cut_short = point < path->count;
    route->end_polygon = cut_short ? PKI_NONE : path->end_polygon;
    route_begin(walker, count,
                (cut_short ? MOVER_CUT_SHORT : 0) | (path->result == PK_ANSWER_PARTIAL ? MOVER_PARTIAL : 0));
    for (; point < path->count; point++)
        walker->mover->beyond += v3_plan_distance(path->points[point - 1], path->points[point]);
}

/* Whether a straight walk leads to a point, and to its floor. */
static bool route_leads_to(const Ground *ground, NavPoint from, Vec3 to, NavHit *hit) {
    if (!ground->is_mapped) {
        hit->end = (NavPoint){{to.x, from.at.y, to.z}};
        return true;
    }
    bool there = pki_ground_walk_ray(ground, from, v3_plan(to), hit) ||
                 (hit->door == PKI_NONE && v3_plan_distance(hit->end.at, to) < SAME_PLACE);
    return there && fabsf(hit->end.at.y - to.y) < SAME_FLOOR;
}

bool pki_route_go_straight(const Walker *walker) {
    NavHit hit;
    if (!pki_ground_knows_all_walls(&walker->ground)) return false;
    if (!route_leads_to(&walker->ground, walker->mover->foothold, walker->mover->goal, &hit)) return false;
    Route *route = walker->route;
    route->corners[0] = hit.end.at;
    route->end_polygon = hit.end.polygon;
    route->connection_corner = NO_CORNER;
    route->drift = 0;
    route_begin(walker, 1, 0);
    return true;
}

bool pki_route_patch(const Walker *walker) {
    Mover *mover = walker->mover;
    Route *route = walker->route;
    if (!pki_mover_has_path(mover) || mover->flags & (MOVER_PARTIAL | MOVER_CUT_SHORT)) return false;
    uint32_t last = mover->count - 1u;
    Vec3 *end = &route->corners[last];
    NavHit forth = {.end = {mover->goal, PKI_NONE}}, back;
    if (walker->ground.is_mapped) {
        if (last == mover->next || last == route->connection_corner + 1) return false;
        NavPoint old_end = {*end, route->end_polygon};
        if (!pki_ground_holds(&walker->ground, old_end) || !route_leads_to(&walker->ground, old_end, mover->goal, &forth) ||
            !route_leads_to(&walker->ground, forth.end, end[-1], &back))
            return false;
    } else if (v3_distance(*end, mover->goal) > walker->agent->radius) {
        return false; /* the host's walls are unknown, so only a nudge is safe */
    }
    if (last == mover->next)
        mover->corner = forth.end.at;
    else
        mover->beyond += v3_plan_distance(end[-1], forth.end.at) - v3_plan_distance(end[-1], *end);
    *end = forth.end.at;
    route->end_polygon = forth.end.polygon;
    mover->flags &= ~(uint32_t)(MOVER_STALE | MOVER_HEADING_KNOWN);
    return true;
}

void pki_route_finish(const Walker *walker) {
    Mover *mover = walker->mover;
    uint32_t partial = mover->flags & MOVER_PARTIAL;
    pki_route_clear(mover);
    mover->flags = (mover->flags & ~(uint32_t)MOVER_DISPLACED) | partial;
    mover->status = partial ? PK_MOVE_FAILED : PK_MOVE_ARRIVED;
    mover->held_up = mover->side = 0;
    pki_mover_forget_stall(mover);
    walker->lane->world->movers->requests.at[walker->slot] = REQUEST_NOTHING;
}

static void route_advance(const Walker *walker) {
    Mover *mover = walker->mover;
    Vec3 passed = mover->corner;
    mover->flags &= ~(uint32_t)MOVER_HEADING_KNOWN;
    if (pki_route_on_last_leg(mover)) {
        pki_route_finish(walker);
        return;
    }
    mover->next++;
    uint32_t left = (uint32_t)(mover->count - mover->next);
    if (!left || (left == 1 && mover->flags & MOVER_CUT_SHORT)) pki_move_request(walker, REQUEST_SEARCH);
    if (!left) return;
    mover->corner = walker->route->corners[mover->next];
    mover->beyond = pki_max(mover->beyond - v3_plan_distance(passed, mover->corner), 0);
}

void pki_route_pass_corner(const Walker *walker) {
    Mover *mover = walker->mover;
    const Route *route = walker->route;
    bool connects = mover->next == route->connection_corner && mover->next + 1 < mover->count;
    if (connects) {
        const pk_world *world = walker->lane->world;
        mover->foothold = pki_ground_nearest(&walker->ground, route->corners[mover->next + 1]);
        mover->flags |= MOVER_CROSSING | MOVER_CONNECTION;
        pki_emit(walker->lane, &(pk_event){.kind = PK_EVENT_CONNECTION,
                                           .agent = pki_agent_id(world, walker->slot),
                                           .name = pki_ground_connection_name(&walker->ground, route->connection), .detail = route->connection,
                                           .position = mover->foothold.at});
    }
    route_advance(walker);
}

/* With no navmesh to look along: the agent is near its corner, and no longer has it in the way. Whatever the path
 * bends round lies on the inside of the bend. */
static bool route_rounded_blindly(const Walker *walker) {
    const Mover *mover = walker->mover;
    Vec2 past = v3_plan(v3_sub(walker->agent->position, mover->corner));
    Vec2 onward = v3_plan(v3_sub(walker->route->corners[mover->next + 1], mover->corner));
    Vec3 previous = mover->next ? walker->route->corners[mover->next - 1] : walker->route->start;
    float distance = v2_length(past), radius = walker->agent->radius;
    if (distance < radius / 2 && mover->held_up > 0) return true; /* the host may not let it get nearer */
    bool outside = v2_cross(onward, past) * v2_cross(onward, v3_plan(v3_sub(previous, mover->corner))) < 0;
    return distance < 4 * radius && (outside || v2_dot(past, onward) > 0);
}

static bool route_may_skip(const Walker *walker) {
    const Mover *mover = walker->mover;
    NavHit hit;
    if (v3_plan_distance(mover->foothold.at, mover->corner) >= NEAR_A_CORNER) return false;
    if (mover->next + 1 >= mover->count || mover->next == walker->route->connection_corner) return false;
    if (!walker->ground.is_mapped) return route_rounded_blindly(walker);
    return route_leads_to(&walker->ground, mover->foothold, walker->route->corners[mover->next + 1], &hit);
}

void pki_route_hop_flaw(const Walker *walker) {
    Mover *mover = walker->mover;
    NavHit hit;
    if (!mover->next || mover->next - 1u == walker->route->connection_corner) return;
    Vec3 passed = walker->route->corners[mover->next - 1];
    if (v3_plan_distance(mover->foothold.at, passed) > HOP_LENGTH) return;
    if (route_leads_to(&walker->ground, mover->foothold, mover->corner, &hit) || hit.door != PKI_NONE) return;
    float leg = v3_plan_distance(passed, mover->corner);
    Vec3 beyond = leg > HOP_LENGTH ? v3_lerp(passed, mover->corner, HOP_LENGTH / leg) : mover->corner;
    mover->foothold = pki_ground_nearest(&walker->ground, v2_at_height(v3_plan(beyond), passed.y));
    mover->flags |= MOVER_CROSSING;
}

void pki_route_review(const Walker *walker) {
    Mover *mover = walker->mover;
    const Route *route = walker->route;
    NavHit hit;
    mover->flags &= ~(uint32_t)MOVER_OFF_LINE;
    if (route_may_skip(walker)) {
        route_advance(walker);
        return;
    }
    float distance = v3_plan_distance(mover->foothold.at, mover->corner);
    if (mover->flags & MOVER_AVOIDS && distance > NEAR_A_CORNER) {
        Vec3 ahead = v3_lerp(mover->foothold.at, mover->corner, NEAR_A_CORNER / distance);
        if (pki_ground_walk_ray(&walker->ground, mover->foothold, v3_plan(ahead), &hit)) return;
    } else if (route_leads_to(&walker->ground, mover->foothold, mover->corner, &hit)) {
        return;
    }
    bool can_go_back = mover->next > 0 && mover->next - 1u != route->connection_corner &&
                       v3_plan_distance(mover->foothold.at, route->corners[mover->next - 1]) < A_STEP_BACK;
    if (!can_go_back || hit.door != PKI_NONE ||
        !route_leads_to(&walker->ground, mover->foothold, route->corners[mover->next - 1], &hit)) {
        pki_move_request(walker, REQUEST_SEARCH);
        return;
    }
    mover->next--;
    mover->beyond += v3_plan_distance(route->corners[mover->next], mover->corner);
    mover->corner = route->corners[mover->next];
    mover->flags &= ~(uint32_t)MOVER_HEADING_KNOWN;
}

bool pki_route_is_cut(const Walker *walker, uint32_t *work) {
    enum {
        WORK_OF_A_LEG = 10
    };
    const Mover *mover = walker->mover;
    const Route *route = walker->route;
    NavPoint from = mover->foothold;
    for (uint32_t i = mover->next; i < mover->count; i++) {
        NavHit hit;
        *work += WORK_OF_A_LEG;
        if (i == route->connection_corner + 1) {
            from = pki_ground_nearest(&walker->ground, route->corners[i]);
            continue;
        }
        if (!route_leads_to(&walker->ground, from, route->corners[i], &hit)) return true;
        from = hit.end;
    }
    return false;
}
