/* Searches for paths, in turn and under one budget. Most run to their end, and work beyond the budget is a debt that
 * later steps pay off. One that is too long for that goes on over several steps, while the others wait. */
#include "move/planning.h"
#include "query/ground_changes.h"

enum {
    PLANNER_BATCH = 16,
    PLANNER_CHANGE_GRAIN = 256,
    /* Finding the two ends. */
    WORK_OF_SETTING_UP = 20,
    /* However small the budget, a search of this much is not worth pausing. */
    WORK_AT_ONE_GO = 40000
};

typedef struct PlannerBatch {
    uint32_t count;
    uint32_t agents[PLANNER_BATCH], work[PLANNER_BATCH];
    bool too_long[PLANNER_BATCH];
} PlannerBatch;

static void planner_deliver(const MoverRef *ref, Vec3 goal, const NavPath *path) {
    const pk_world *world = ref->lane->world;
    Mover *mover = ref->mover;
    if (pki_wants(world, PK_EVENT_PATH))
        pki_emit(ref->lane, &(pk_event){.kind = PK_EVENT_PATH,
                                        .agent = pki_agent_id(world, ref->index),
                                        .position = mover->order.goal,
                                        .value = path->length,
                                        .detail = path->result});
    bool goes_nowhere = path->result == PK_ANSWER_PARTIAL && path->length < 0.01f;
    if (path->result != PK_ANSWER_NONE && path->count && !goes_nowhere) {
        float before = pki_mover_remaining(mover, ref->agent->position);
        bool rechecks = pki_mover_has_path(mover) && mover->follow.stalled > 0 && mover->way.blockers &&
                        !pki_ground_knows_all_walls(&ref->ground);
        pki_route_take(ref, path);
        /* What it seemed to gain by swerving towards an unknown wall was no progress. */
        if (rechecks) mover->follow.progress -= pki_max(pki_mover_remaining(mover, ref->agent->position) - before, 0);
        Vec3 end = path->points[path->count - 1];
        if (!pki_ground_stands_for(&ref->ground, end, goal)) ref->route->shortfall = v3_plan_distance(end, goal);
        return;
    }
    mover->follow.partial = true;
    pki_route_finish(ref);
}

/* A path to the walkable point nearest the goal is whole only if that point will do. */
static void planner_judge_end(const MoverRef *ref, Vec3 goal, NavPath *path) {
    if (path->result != PK_ANSWER_FOUND) return;
    Vec3 end = path->points[path->count - 1];
    float within = ref->mover->order.within;
    bool is_within = v3_plan_distance(end, goal) <= within &&
                     pki_ground_stands_for(&ref->ground, end, (Vec3){end.x, goal.y - within, end.z});
    if (!is_within && !pki_ground_stands_for(&ref->ground, end, goal)) path->result = PK_ANSWER_PARTIAL;
}

static PathQuery planner_query(const MoverRef *ref, NavPoint from, Vec3 goal, uint16_t purpose) {
    const pk_world *world = ref->lane->world;
    uint32_t budget = world->movers->planner.budget;
    return (PathQuery){.from = from,
                       .goal = goal,
                       .most_work = budget ? pki_max_u32(budget, WORK_AT_ONE_GO) : UINT32_MAX,
                       .late = {.asker = ASKER_MOVE,
                                .purpose = purpose,
                                .detail = ref->route->serial,
                                .agent = pki_agent_id(world, ref->index)}};
}

static uint32_t planner_search(const MoverRef *ref, bool *too_long) {
    Mover *mover = ref->mover;
    const PathQuery query = planner_query(ref, mover->motion.nav, mover->order.goal, MOVE_ASKS_PATH);
    NavPath path;
    PathProgress progress = pki_ground_find_path(&ref->ground, &query, &path);
    *too_long = progress == PATH_PAUSED;
    if (progress == PATH_AWAITED) {
        mover->awaits_path = true;
        return path.work;
    }
    if (progress == PATH_NO_MEMORY) {
        ref->lane->lost_memory = true;
        pki_route_request(ref, REQUEST_SEARCH);
    } else if (progress == PATH_DONE) {
        planner_judge_end(ref, mover->order.goal, &path);
        planner_deliver(ref, mover->order.goal, &path);
    }
    return path.work + WORK_OF_SETTING_UP;
}

/* The agent may have walked on since it asked, and `goal` may no longer be its goal. */
static void planner_deliver_late(const MoverRef *ref, Vec3 goal, const NavPath *path) {
    Mover *mover = ref->mover;
    mover->awaits_path = false;
    if (!pki_mover_has_goal(mover)) return;
    bool outdated = !v3_equal(goal, mover->order.goal);
    bool usable = path->result == PK_ANSWER_FOUND || (path->result == PK_ANSWER_PARTIAL && path->length >= 0.01f);
    if (path->result == PK_ANSWER_UNKNOWN || (outdated && !usable)) {
        pki_route_request(ref, REQUEST_SEARCH);
        return;
    }
    planner_deliver(ref, goal, path);
    if (!pki_mover_has_path(mover)) return;
    mover->follow.strayed = true;
    if (!outdated || pki_route_patch(ref)) return;
    mover->follow.stale = true;
    pki_route_request(ref, REQUEST_SEARCH);
}

static void planner_begin_long_search(pk_world *world, uint32_t index) {
    Planner *planner = &world->movers->planner;
    MoverRef ref = pki_mover_ref(pki_main_lane(world), index);
    if (planner->long_agent.bits) {
        pki_route_request(&ref, REQUEST_SEARCH);
        return;
    }
    ref.mover->awaits_path = true;
    planner->long_agent = pki_agent_id(world, index);
    planner->long_serial = ref.route->serial;
    planner->long_from = ref.mover->motion.nav.at;
    planner->long_goal = ref.mover->order.goal;
    planner->long_work = 0;
}

/* Spends `credit` on the long search, if there is one. Returns the work that it took. */
static uint32_t planner_continue_long_search(pk_world *world, int64_t credit) {
    Planner *planner = &world->movers->planner;
    uint32_t index = pki_agent_slot(world, planner->long_agent), before = planner->long_work;
    MoverRef ref = pki_mover_ref(pki_main_lane(world), PKI_NONE);
    if (index != PKI_NONE) pki_mover_bind(&ref, index);
    if (index == PKI_NONE || !ref.mover->awaits_path || ref.route->serial != planner->long_serial) {
        planner->long_agent.bits = 0;
        return 0;
    }
    planner->long_work = credit < UINT32_MAX - before ? before + (uint32_t)credit : UINT32_MAX;
    const PathQuery query = {pki_ground_nearest(&ref.ground, planner->long_from), planner->long_goal,
                             planner->long_work, .resumes = true};
    NavPath path;
    PathProgress progress = pki_ground_find_path(&ref.ground, &query, &path);
    if (progress != PATH_PAUSED) {
        planner->long_agent.bits = 0;
        ref.lane->lost_memory |= progress == PATH_NO_MEMORY;
        if (progress != PATH_DONE) path.result = PK_ANSWER_UNKNOWN;
        planner_judge_end(&ref, planner->long_goal, &path);
        planner_deliver_late(&ref, planner->long_goal, &path);
    }
    uint32_t work = path.work > before ? path.work - before : 0;
    ref.lane->work.path_work += work;
    return work;
}

static bool planner_next_trial(const MoverRef *ref, TrialPath *trial) {
    return pki_patrol_next(ref, trial) || pki_detour_next(ref, trial);
}

static void planner_take_trial(const MoverRef *ref, const NavPath *path) {
    if (pki_mover_errands(ref)->patrol.joining)
        pki_patrol_take(ref, path);
    else
        pki_detour_take(ref, path);
}

/* True if the trial paths have left the agent with a path to walk, so that it needs no plain search. */
static bool planner_trials_suffice(const MoverRef *ref) {
    return pki_mover_errands(ref)->detour.stage == DETOUR_UNDER_WAY;
}

/* Finds the trial paths that a patrol or a detour wants, up to its share of the budget. False if it wants more. */
static bool planner_run_trials(const MoverRef *ref, uint32_t *work) {
    uint32_t budget = ref->lane->world->movers->planner.budget;
    for (TrialPath trial; planner_next_trial(ref, &trial);) {
        if (budget && *work > budget / PLANNER_BATCH + 1) {
            pki_route_request(ref, REQUEST_SEARCH);
            return false;
        }
        NavPoint here = ref->mover->motion.nav;
        PathQuery query =
            planner_query(ref, v3_equal(trial.from, here.at) ? here : pki_ground_nearest(&ref->ground, trial.from),
                          trial.to, MOVE_ASKS_TRIAL_PATH);
        StandingBody blockers[MOST_BLOCKERS];
        query.bodies = blockers;
        query.body_count =
            pki_mover_errands(ref)->detour.stage == DETOUR_DIRECT ? pki_detour_blockers(ref, blockers) : 0;
        NavPath path;
        PathProgress progress = pki_ground_find_path(&ref->ground, &query, &path);
        *work += path.work + WORK_OF_SETTING_UP;
        ref->lane->work.path_searches++;
        ref->lane->lost_memory |= progress == PATH_NO_MEMORY;
        ref->mover->awaits_path = progress == PATH_AWAITED;
        if (progress == PATH_AWAITED) return false;
        /* A trial is not worth a long search. */
        planner_take_trial(ref, progress == PATH_DONE ? &path : &(NavPath){.result = PK_ANSWER_NONE});
    }
    return true;
}

/* Returns the work that it took. */
static uint32_t planner_serve(const MoverRef *ref, bool *too_long) {
    const pk_world *world = ref->lane->world;
    uint8_t *request = &world->movers->requests.at[ref->index];
    bool check = *request == REQUEST_CHECK;
    uint32_t work = 1;
    *request = REQUEST_NOTHING;
    if (!pki_mover_has_goal(ref->mover)) return work;
    pki_route_locate(ref);
    if (check && ref->ground.is_mapped && !pki_route_is_cut(ref, &work)) return work;
    ref->route->drift = 0;
    Detour *detour = &pki_mover_errands(ref)->detour;
    if (detour->stage == DETOUR_UNDER_WAY) detour->stage = DETOUR_DIRECT;
    if (!planner_run_trials(ref, &work) || planner_trials_suffice(ref)) return work;
    if (pki_route_go_straight(ref)) return work + WORK_OF_SETTING_UP;
    ref->lane->work.path_searches++;
    return work + planner_search(ref, too_long);
}

static void planner_serve_range(Lane *lane, uint32_t begin, uint32_t end, void *data) {
    PlannerBatch *batch = data;
    MoverRef ref = pki_mover_ref(lane, PKI_NONE);
    for (uint32_t i = begin; i < end; i++) {
        pki_mover_bind(&ref, batch->agents[i]);
        batch->work[i] = planner_serve(&ref, &batch->too_long[i]);
        lane->work.path_work += batch->work[i];
    }
}

/* The level has changed. A path may be cut, a better one may have opened, and something may have landed on the agent.
 */
static void planner_note_change(const MoverRef *ref) {
    const Mover *mover = ref->mover;
    const PathFollower *follow = &mover->follow;
    Vec3 here = ref->agent->position;
    const PathOutline spot = {here, here, pki_mover_is_off_mesh(mover) ? &mover->motion.nav.at : &here, 1};
    bool can_walk = !(ref->agent->flags & AGENT_VIRTUAL) && pki_mover_speed(ref->agent, mover) > 0;
    if (!pki_mover_has_path(mover) && !follow->partial) {
        if (can_walk && pki_ground_change_effect(&ref->ground, &spot) != PATH_UNTOUCHED) pki_route_step_out(ref);
        return;
    }
    const PathOutline path = {here,
                              mover->order.goal,
                              ref->route->corners + follow->next,
                              (uint32_t)(follow->count - follow->next),
                              pki_mover_remaining(mover, here),
                              follow->partial};
    PathEffect effect = pki_ground_change_effect(&ref->ground, &path);
    if (effect != PATH_UNTOUCHED || !path.count) pki_route_step_out(ref);
    if (effect != PATH_UNTOUCHED) pki_route_request(ref, effect == PATH_NEEDS_SEARCH ? REQUEST_SEARCH : REQUEST_CHECK);
}

static void planner_note_changes(Lane *lane, uint32_t begin, uint32_t end, void *data) {
    (void)data;
    MoverRef ref = pki_mover_ref(lane, PKI_NONE);
    for (uint32_t index = begin; index < end && ref.ground.is_mapped; index++) {
        pki_mover_bind(&ref, index);
        if (pki_agent_alive(ref.agent)) planner_note_change(&ref);
    }
}

/* Takes the next `size` who wait, looking at no more than `*unseen` agents. */
static void planner_fill(const pk_world *world, PlannerBatch *batch, uint32_t size, uint32_t *unseen) {
    Movers *movers = world->movers;
    uint32_t index = movers->planner.cursor;
    for (batch->count = 0; *unseen && batch->count < size; index++, --*unseen) {
        if (index >= world->agents.count) index = 0;
        if (!movers->requests.at[index]) continue;
        batch->agents[batch->count++] = index;
        movers->planner.cursor = index + 1;
    }
}

void pki_move_plan(pk_world *world) {
    Movers *movers = world->movers;
    Planner *planner = &movers->planner;
    if (pki_ground_has_changes(world)) {
        pki_run_parallel(world, world->agents.count, PLANNER_CHANGE_GRAIN, planner_note_changes, NULL);
        if (!world->lost_memory) pki_ground_forget_changes(world);
    }
    int64_t credit = planner->budget ? (int64_t)planner->budget - planner->debt : INT64_MAX;
    if (planner->long_agent.bits && credit > 0) credit -= planner_continue_long_search(world, credit);
    uint32_t unseen = pki_move_take_hints(world, movers->may_plan) ? world->agents.count : 0;
    while (unseen && credit > 0) {
        /* Enough to spend about half of what is left, so that the last batch overshoots by little. */
        int64_t affordable = credit / 2 / ((int64_t)planner->mean_work + 1) + 1;
        PlannerBatch batch = {0};
        planner_fill(world, &batch, affordable < PLANNER_BATCH ? (uint32_t)affordable : PLANNER_BATCH, &unseen);
        if (batch.count) pki_run_parallel(world, batch.count, 1, planner_serve_range, &batch);
        for (uint32_t i = 0; i < batch.count; i++) {
            /* For lack of memory, a batch may not have run. */
            if (movers->requests.at[batch.agents[i]]) movers->may_plan[0] = true;
            if (batch.too_long[i]) planner_begin_long_search(world, batch.agents[i]);
            credit -= batch.work[i];
            planner->mean_work = (uint32_t)(((uint64_t)planner->mean_work * 7 + batch.work[i]) / 8);
        }
    }
    if (unseen) movers->may_plan[0] = true;
    planner->debt = credit >= 0 ? 0 : credit < -INT32_MAX ? INT32_MAX : (uint32_t)-credit;
}

static void planner_take_answer(const MoverRef *ref, const Query *query, const Answer *answer) {
    if (!ref->mover->awaits_path || query->detail != ref->route->serial) return;
    const NavPath path = {.result = answer->result,
                          .length = answer->value,
                          .count = answer->point_count,
                          .points = answer->points,
                          .connections = answer->connections,
                          .end_polygon = PKI_NONE};
    if (query->purpose == MOVE_ASKS_PATH) {
        planner_deliver_late(ref, query->to, &path);
        return;
    }
    ref->mover->awaits_path = false;
    if (!pki_mover_has_goal(ref->mover)) return;
    if (answer->result != PK_ANSWER_UNKNOWN) planner_take_trial(ref, &path);
    if (!planner_trials_suffice(ref)) pki_route_request(ref, REQUEST_SEARCH);
}

/* The host says where a step that strayed from its path should have ended. A late answer is of use only if the agent
 * was off the host's ground, and then the agent goes back to where it left it. */
static void planner_take_footing(const MoverRef *ref, const Query *query, const Answer *answer) {
    Agent *agent = ref->agent;
    if (answer->result != PK_ANSWER_FOUND || query->detail != ref->route->serial) return;
    if (agent->flags & AGENT_HOST_MOVES) return;
    if (!v3_equal(agent->position, query->to) && v3_plan_distance(answer->point, query->to) < 0.001f) return;
    Mover *mover = ref->mover;
    /* A wall must not squeeze it into a body that blocks its way. */
    bool squeezed =
        mover->way.blockers && mover->avoid.companion_count && v3_plan_distance(answer->point, query->to) > 0.001f;
    Vec3 point = squeezed ? query->from : answer->point;
    if (pki_mover_has_path(mover))
        mover->follow.carried += pki_mover_remaining(mover, agent->position) - pki_mover_remaining(mover, point);
    /* The velocity is that of the step as corrected, so an agent that walks into a wall is seen to stand still. */
    float dt = (float)pki_seconds(ref->lane->world->dt);
    if (dt > 0 && v3_equal(agent->position, query->to) && !v3_equal(point, query->to)) {
        Vec3 moved = v3_sub(point, query->from);
        if (v3_length(moved) <= v3_distance(query->from, query->to)) agent->velocity = v3_scale(moved, 1 / dt);
    }
    agent->position = point;
    ref->mover->motion.footing = FOOTING_UNKNOWN;
}

void pki_move_answer(pk_world *world, const Query *query, const Answer *answer) {
    uint32_t index = pki_agent_slot(world, query->agent);
    if (index == PKI_NONE) return;
    MoverRef ref = pki_mover_ref(pki_main_lane(world), index);
    if (query->purpose == MOVE_ASKS_FOOTING)
        planner_take_footing(&ref, query, answer);
    else
        planner_take_answer(&ref, query, answer);
}
