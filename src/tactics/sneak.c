/* The route is the cheapest way over a walk map on which a metre in view costs as much as eleven out of it. */
#include "tactics/sneak.h"

#define SNEAK_LEAST_SPACING 1.25f
#define SNEAK_CELLS_TO_GOAL 14.0f
/* Of a threat's eyes, and of the head of an agent that stands. */
#define SNEAK_HEIGHT 1.6f
/* A waypoint this near is passed. */
#define WAYPOINT_DISTANCE 0.4f
/* The route is planned again when the goal or a threat has moved this far, which is checked this often. */
#define SNEAK_REPLAN_DISTANCE 2.0f
#define SNEAK_CHECK_INTERVAL TIME_SECOND

enum {
    IN_VIEW_PENALTY = 10
};

typedef struct SneakRequest {
    pk_agent_id agent;
    Vec3 goal, from;
} SneakRequest;

static void aim_sneak(Sneak *sneak, Vec3 goal, Vec3 from) {
    sneak->goal = goal;
    sneak->has_from = v3_in_bounds(from);
    sneak->from = sneak->has_from ? from : (Vec3){0};
}

static void begin_sneak(pk_world *world, const void *payload) {
    const SneakRequest *request = payload;
    Sneak *sneak = pki_task_begin(world, TASK_SNEAK, request->agent);
    if (sneak) aim_sneak(sneak, request->goal, request->from);
}

void pki_sneak_begin(JobContext *job, pk_agent_id agent, Vec3 goal, Vec3 from) {
    pki_defer(job, begin_sneak, &(SneakRequest){agent, goal, from}, sizeof(SneakRequest));
}

void pki_sneak_remove(pk_world *world, uint32_t agent) {
    Sneak *sneak = pki_task_of(world, TASK_SNEAK, agent);
    if (!sneak) return;
    pki_walk_map_release(world, &sneak->map);
    pki_task_remove(world, TASK_SNEAK, agent);
}

static void end_sneak(pk_world *world, const void *payload) {
    pki_sneak_remove(world, pki_agent_index(world, *(const pk_agent_id *)payload));
}

void pki_sneak_stop(JobContext *job, pk_agent_id agent) {
    pki_defer(job, end_sneak, &agent, sizeof agent);
}

static bool has_ended_walk_to(const pk_world *world, uint32_t agent, Vec3 goal, pk_move_status status) {
    return pki_move_owner(world, agent) == MOVE_OWNER_NODE && pki_move_status(world, agent) == status &&
           v3_equal(pki_move_goal(world, agent), goal);
}

/* A waypoint that cannot be reached, since a body or an obstacle is on it, is left out. */
static bool has_passed_waypoint(const Context *context, Vec3 waypoint) {
    const pk_world *world = context->public.world;
    const Agent *body = &world->agents.at[context->index];
    float stride = v3_length(body->velocity) * (float)context->public.dt;
    return v3_distance(body->position, waypoint) <= WAYPOINT_DISTANCE + stride ||
           has_ended_walk_to(world, context->index, waypoint, PK_MOVE_ARRIVED) ||
           has_ended_walk_to(world, context->index, waypoint, PK_MOVE_FAILED);
}

pk_result pki_sneak_walk(const Context *context, const MoveOrder *order, Vec3 from) {
    const pk_world *world = context->public.world;
    Sneak *sneak = pki_task_of(world, TASK_SNEAK, context->index);
    if (!v3_in_bounds(order->goal)) return PK_FAILURE;
    if (!sneak) {
        pki_sneak_begin(context->job, context->public.agent, order->goal, from);
        return PK_RUNNING;
    }
    aim_sneak(sneak, order->goal, from);
    bool goal_moved = v3_distance(sneak->goal, sneak->planned_goal) > SNEAK_REPLAN_DISTANCE;
    if (goal_moved && sneak->task.due > world->clock.now) sneak->task.due = world->clock.now;
    if (!sneak->has_route) return PK_RUNNING;

    while (sneak->next < sneak->waypoint_count && has_passed_waypoint(context, sneak->waypoints[sneak->next]))
        sneak->next++;
    bool near = v3_distance(world->agents.at[context->index].position, order->goal) <= order->within;
    if (sneak->next < sneak->waypoint_count && !near) {
        MoveOrder leg = *order;
        leg.goal = sneak->waypoints[sneak->next];
        leg.within = 0;
        leg.through = 1;
        leg.sets_pace = true;
        pki_move_to(context->job, context->index, &leg);
        return PK_RUNNING;
    }
    pki_move_to(context->job, context->index, order);
    pk_move_status status = pki_move_status(world, context->index);
    return status == PK_MOVE_ARRIVED ? PK_SUCCESS : status == PK_MOVE_FAILED ? PK_FAILURE : PK_RUNNING;
}

static uint8_t in_view_penalty(Inquiry *inquiry, const void *user, Vec3 at) {
    const Sneak *sneak = user;
    float half_width = 0.9f * inquiry->run.world->agents.at[pki_task_agent(&sneak->task)].radius;
    for (uint32_t i = 0; i < sneak->threats.count; i++) {
        Vec3 eye = v3_raise(sneak->threats.at[i], SNEAK_HEIGHT), head = v3_raise(at, sneak->body_height);
        Vec2 way = v3_plan(v3_sub(head, eye));
        Vec3 aside = v2_at_height(v2_scale(v2_right(way), half_width / pki_max(v2_length(way), 1e-3f)), 0);
        if (pki_inquire_blocked(inquiry, PK_RAY_SIGHT, eye, v3_add(head, aside)) == FINDING_NO ||
            pki_inquire_blocked(inquiry, PK_RAY_SIGHT, eye, v3_sub(head, aside)) == FINDING_NO)
            return IN_VIEW_PENALTY;
    }
    return 0;
}

/* Keeps the nodes at which the way to `last` turns. Of too many, it keeps those nearest to the start. */
static void take_waypoints(const pk_world *world, Sneak *sneak, uint32_t last) {
    const WalkNode *nodes = pki_walk_nodes(world, &sneak->map);
    Vec3 after = sneak->planned_goal;
    for (uint32_t index = last, steps = 0; index && steps < sneak->map.count; index = nodes[index].parent, steps++) {
        Vec3 at = nodes[index].at, before = nodes[nodes[index].parent].at;
        bool turns = fabsf(v2_cross(v3_plan(v3_sub(at, before)), v3_plan(v3_sub(after, at)))) > 0.01f;
        after = at;
        if (!turns) continue;
        sneak->waypoint_count = pki_min_u32(sneak->waypoint_count + 1, MOST_SNEAK_WAYPOINTS);
        memmove(sneak->waypoints + 1, sneak->waypoints, (sneak->waypoint_count - 1) * sizeof(Vec3));
        sneak->waypoints[0] = at;
    }
}

/* With a `last` of zero the route is the shortest path. */
static void finish_sneak_plan(pk_world *world, Sneak *sneak, uint32_t last) {
    sneak->waypoint_count = sneak->next = 0;
    if (last) take_waypoints(world, sneak, last);
    sneak->planning = false;
    sneak->has_route = true;
    sneak->task.due = world->clock.now + SNEAK_CHECK_INTERVAL;
    pki_walk_map_release(world, &sneak->map);
    pki_cache_release(world, &sneak->task.answers);
}

static void begin_sneak_plan_if_due(const pk_world *world, Sneak *sneak) {
    const Agent *body = &world->agents.at[pki_task_agent(&sneak->task)];
    Threats threats = pki_threats_known(world, pki_task_agent(&sneak->task), sneak->has_from ? &sneak->from : NULL);
    sneak->planning = !sneak->has_route || v3_distance(sneak->goal, sneak->planned_goal) > SNEAK_REPLAN_DISTANCE ||
                      pki_threats_changed(&sneak->threats, &threats, SNEAK_REPLAN_DISTANCE);
    if (!sneak->planning) {
        sneak->task.due = world->clock.now + SNEAK_CHECK_INTERVAL;
        return;
    }
    sneak->start = body->position;
    sneak->planned_goal = sneak->goal;
    sneak->threats = threats;
    sneak->body_height = body->crouched ? world->defs->types[body->type].crouch_height : SNEAK_HEIGHT;
}

void pki_sneak_serve(Inquiry *inquiry, Task *task) {
    pk_world *world = inquiry->run.world;
    Sneak *sneak = (Sneak *)task;
    if (!sneak->planning) begin_sneak_plan_if_due(world, sneak);
    if (!sneak->planning) return;
    Vec3 goal;
    if (!sneak->threats.count || !pki_inquire_ground(inquiry, sneak->planned_goal, sneak->planned_goal, &goal)) {
        if (!inquiry->awaited) finish_sneak_plan(world, sneak, 0);
        return;
    }
    if (!sneak->map.count) {
        float spacing =
            pki_clamp(v3_distance(sneak->start, goal) / SNEAK_CELLS_TO_GOAL, SNEAK_LEAST_SPACING, PK_MAX_COORDINATE);
        pki_walk_map_begin(world, &sneak->map, sneak->start, spacing);
    }
    WalkRules rules = {&goal, MOST_WALK_NODES, INFINITY, INFINITY, in_view_penalty, sneak};
    uint32_t last = 0;
    WalkGrowth growth = pki_walk_map_grow(inquiry, &sneak->map, &rules, inquiry->allowance, &last);
    if (growth != WALK_GROWING) finish_sneak_plan(world, sneak, growth == WALK_AT_GOAL ? last : 0);
}

static void archive_sneak_details(pk_world *world, Archive *archive, Task *task) {
    Sneak *sneak = (Sneak *)task;
    pki_archive_check(archive, sneak->threats.count <= PK_MAX_PLACE_THREATS, "a route out of sight");
    pki_archive_list(archive, "waypoints", &pki_position_table, sneak->waypoints, &sneak->waypoint_count,
                     MOST_SNEAK_WAYPOINTS);
    pki_walk_map_archive(world, archive, &sneak->map);
}

void pki_sneaks_archive(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {TASK_FIELDS,
                                      PK_FIELD(Sneak, goal, POSITION),
                                      PK_FIELD(Sneak, from, POSITION),
                                      PK_FIELD(Sneak, has_from, BOOL),
                                      PK_FIELD(Sneak, planning, BOOL),
                                      PK_FIELD(Sneak, start, POSITION),
                                      PK_FIELD(Sneak, planned_goal, POSITION),
                                      THREAT_FIELDS(Sneak),
                                      PK_FIELD(Sneak, body_height, FLOAT),
                                      WALK_MAP_FIELDS(Sneak),
                                      PK_FIELD(Sneak, has_route, BOOL),
                                      PK_FIELD(Sneak, next, UINT32)};
    static const pk_table table = PK_TABLE(Sneak, fields);
    pki_tasks_archive(world, archive, TASK_SNEAK, "sneaks", &table, archive_sneak_details);
}
