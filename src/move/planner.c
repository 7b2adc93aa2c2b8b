/* Searches for paths, under one budget. Requests are served in turn and in batches, and work beyond the budget is a
 * debt that later steps pay off.
 *
 * A search is postponed if it is too long for its batch, or if the planner has fallen behind. The agent then gets a
 * lead, which is a cheap guess at the path's first leg, and sets off on that. Postponed searches are made one at a
 * time, each over as many steps as it needs. Short journeys go first, since a wrong lead adds most to those, and so do
 * doubtful leads. */
#include "move/planning.h"
#include "query/ground_changes.h"
#include "query/ground_lead.h"

/* A postponed search is due once the agent has walked this share of its journey. */
#define PLANNER_DUE_SHARE 0.01f
/* On the most doubtful lead it is due sooner, by this share of that time. */
#define PLANNER_DOUBT_HASTE 0.75f
/* A goal nearer than this many metres, beyond the order's `within`, is quick to search for and gets no lead. */
#define PLANNER_NEAR_GOAL 10.0f

enum {
    PLANNER_BATCH = 16,
    PLANNER_CHANGE_GRAIN = 256,
    /* Finding the two ends. */
    WORK_OF_SETTING_UP = 20,
    /* However small the budget, a batch's searches may do this much between them, and a trial path this much. */
    WORK_OF_A_BATCH = 20000,
    WORK_OF_A_TRIAL = 40000,
    /* Finding the most urgent postponed search takes a unit of work for this many agents. */
    PLANNER_AGENTS_SCANNED = 64,
    /* After this many steps that leave requests over, agents who have no path get leads. */
    PLANNER_FAR_BEHIND = 2
};

typedef struct PlannerBatch {
    uint32_t count;
    uint32_t agents[PLANNER_BATCH], work[PLANNER_BATCH];
} PlannerBatch;

static void planner_deliver(const MoverRef *ref, Vec3 goal, const NavPath *path) {
    const pk_world *world = ref->job->world;
    Mover *mover = ref->mover;
    world->movers->search_due.at[ref->index] = 0;
    if (pki_wants(world, PK_EVENT_PATH))
        pki_emit(ref->job, &(pk_event){.kind = PK_EVENT_PATH,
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
    const pk_world *world = ref->job->world;
    uint32_t budget = world->movers->planner.budget;
    uint32_t least = purpose == MOVE_ASKS_TRIAL_PATH ? WORK_OF_A_TRIAL : WORK_OF_A_BATCH;
    return (PathQuery){.from = from,
                       .goal = goal,
                       .most_work = budget ? pki_max_u32(budget, least) : UINT32_MAX,
                       .late = {.asker = ASKER_MOVE,
                                .purpose = purpose,
                                .detail = ref->route->serial,
                                .agent = pki_agent_id(world, ref->index)}};
}

/* One that is postponed already keeps its place. */
static void planner_postpone(const MoverRef *ref, float journey) {
    const pk_world *world = ref->job->world;
    Time *due = &world->movers->search_due.at[ref->index];
    float speed = pki_max(pki_mover_speed(ref->agent, ref->mover), 0.1f);
    if (!*due) *due = world->clock.now + pki_time(PLANNER_DUE_SHARE * journey / speed) + 1;
}

/* Sets an agent that has no path off on a lead, and postpones its search. False if there is no lead. */
static bool planner_give_lead(const MoverRef *ref, uint32_t *work) {
    Mover *mover = ref->mover;
    NavPoint from = mover->motion.nav;
    if (pki_mover_has_path(mover) ||
        v3_plan_distance(from.at, mover->order.goal) < mover->order.within + PLANNER_NEAR_GOAL)
        return false;
    NavLead lead;
    bool found = pki_ground_find_lead(&ref->ground, from, mover->order.goal, &lead);
    *work += lead.work;
    if (!found) return false;
    const Vec3 points[] = {from.at, lead.corner};
    pki_route_take(ref, &(NavPath){PK_ANSWER_FOUND, .count = 2, .points = points, .end_polygon = PKI_NONE});
    mover->follow.truncated = true;
    mover->follow.beyond = lead.least - v3_plan_distance(from.at, lead.corner);
    planner_postpone(ref, lead.least * (1 - PLANNER_DOUBT_HASTE * lead.doubt));
    return true;
}

/* `sharers` is the number of agents in the batch. */
static uint32_t planner_search(const MoverRef *ref, uint32_t sharers) {
    Mover *mover = ref->mover;
    const Movers *movers = ref->job->world->movers;
    uint32_t work = WORK_OF_SETTING_UP;
    bool postponed = movers->search_due.at[ref->index], hurried = movers->planner.behind >= PLANNER_FAR_BEHIND;
    if (((postponed || hurried) && planner_give_lead(ref, &work)) || postponed) return work;
    PathQuery query = planner_query(ref, mover->motion.nav, mover->order.goal, MOVE_ASKS_PATH);
    query.most_work /= sharers;
    NavPath path;
    PathProgress progress = pki_ground_find_path(&ref->ground, &query, &path);
    ref->job->work.path_searches += progress != PATH_PAUSED;
    if (progress == PATH_PAUSED && (hurried || !planner_give_lead(ref, &work)))
        planner_postpone(ref, v3_plan_distance(query.from.at, query.goal));
    if (progress == PATH_AWAITED) {
        mover->awaits_path = true;
        return path.work;
    }
    if (progress == PATH_NO_MEMORY) {
        ref->job->lost_memory = true;
        pki_route_request(ref, REQUEST_SEARCH);
    } else if (progress == PATH_DONE) {
        planner_judge_end(ref, mover->order.goal, &path);
        planner_deliver(ref, mover->order.goal, &path);
    }
    return path.work + work;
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

/* False if the order has ended since, or a path is on its way by other means. */
static bool planner_still_wants_search(const MoverRef *ref) {
    const Mover *mover = ref->mover;
    bool asks = ref->job->world->movers->requests.at[ref->index];
    if (!pki_mover_has_goal(mover) || mover->awaits_path) return false;
    if (pki_mover_has_ended(mover) && mover->order.rest != REST_DISPLACED) return false;
    return !(asks && (pki_mover_patrol(ref)->joining || pki_detour_stage(ref->job->world, ref->index) != DETOUR_NONE));
}

/* Makes the most urgent postponed search the long one, if it is still wanted. Returns the work that it took. */
static uint32_t planner_begin_long_search(pk_world *world) {
    Planner *planner = &world->movers->planner;
    Time *due = world->movers->search_due.at;
    uint32_t first = PKI_NONE, work = 1 + world->agents.count / PLANNER_AGENTS_SCANNED;
    for (uint32_t index = 0; index < world->agents.count; index++)
        if (due[index] && (first == PKI_NONE || due[index] < due[first])) first = index;
    planner->postponed = first != PKI_NONE;
    if (first == PKI_NONE) return work;
    due[first] = 0;
    MoverRef ref = pki_mover_ref(pki_main_job(world), first);
    if (!planner_still_wants_search(&ref)) return work;
    pki_route_locate(&ref);
    world->movers->requests.at[first] = REQUEST_NOTHING;
    ref.mover->awaits_path = true;
    ref.job->work.path_searches++;
    planner->long_agent = pki_agent_id(world, first);
    planner->long_serial = ref.route->serial;
    planner->long_from = ref.mover->motion.nav.at;
    planner->long_goal = ref.mover->order.goal;
    planner->long_work = 0;
    return work + WORK_OF_SETTING_UP;
}

/* Spends `credit` on the long search, if there is one. Returns the work that it took. */
static uint32_t planner_continue_long_search(pk_world *world, int64_t credit) {
    Planner *planner = &world->movers->planner;
    uint32_t index = pki_agent_index(world, planner->long_agent), before = planner->long_work;
    MoverRef ref = pki_mover_ref(pki_main_job(world), PKI_NONE);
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
        ref.job->lost_memory |= progress == PATH_NO_MEMORY;
        if (progress != PATH_DONE) path.result = PK_ANSWER_UNKNOWN;
        planner_judge_end(&ref, planner->long_goal, &path);
        planner_deliver_late(&ref, planner->long_goal, &path);
    }
    return path.work > before ? path.work - before : 0;
}

/* Returns the credit that is left. */
static int64_t planner_serve_postponed(pk_world *world, int64_t credit) {
    const Planner *planner = &world->movers->planner;
    while (credit > 0 && (planner->long_agent.bits || planner->postponed)) {
        bool continues = planner->long_agent.bits;
        uint32_t work = continues ? planner_continue_long_search(world, credit) : planner_begin_long_search(world);
        pki_main_job(world)->work.path_work += work;
        credit -= work;
        if (continues && planner->long_agent.bits) break;
    }
    return credit;
}

static bool planner_next_trial(const MoverRef *ref, TrialPath *trial) {
    return pki_patrol_next(ref, trial) || pki_detour_next(ref, trial);
}

static void planner_take_trial(const MoverRef *ref, const NavPath *path) {
    if (pki_mover_patrol(ref)->joining)
        pki_patrol_take(ref, path);
    else if (pki_detour_stage(ref->job->world, ref->index) != DETOUR_NONE)
        pki_detour_take(ref, path);
}

/* True if the trial paths have left the agent with a path to walk, so that it needs no plain search. */
static bool planner_trials_suffice(const MoverRef *ref) {
    return pki_detour_stage(ref->job->world, ref->index) == DETOUR_UNDER_WAY;
}

/* Finds the trial paths that a patrol or a detour wants, up to its share of the budget. False if it wants more. */
static bool planner_run_trials(const MoverRef *ref, uint32_t *work) {
    uint32_t budget = ref->job->world->movers->planner.budget;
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
            pki_detour_stage(ref->job->world, ref->index) == DETOUR_DIRECT ? pki_detour_blockers(ref, blockers) : 0;
        NavPath path;
        PathProgress progress = pki_ground_find_path(&ref->ground, &query, &path);
        *work += path.work + WORK_OF_SETTING_UP;
        ref->job->work.path_searches++;
        ref->job->lost_memory |= progress == PATH_NO_MEMORY;
        ref->mover->awaits_path = progress == PATH_AWAITED;
        if (progress == PATH_AWAITED) return false;
        /* A trial is not worth a long search. */
        planner_take_trial(ref, progress == PATH_DONE ? &path : &(NavPath){.result = PK_ANSWER_NONE});
    }
    return true;
}

/* Returns the work that it took. */
static uint32_t planner_serve(const MoverRef *ref, uint32_t sharers) {
    const pk_world *world = ref->job->world;
    uint8_t *request = &world->movers->requests.at[ref->index];
    bool check = *request == REQUEST_CHECK;
    uint32_t work = 1;
    *request = REQUEST_NOTHING;
    if (!pki_mover_has_goal(ref->mover)) return work;
    pki_route_locate(ref);
    if (check && ref->ground.is_mapped && !pki_route_is_cut(ref, &work)) return work;
    ref->route->drift = 0;
    if (pki_detour_stage(world, ref->index) == DETOUR_UNDER_WAY) pki_mover_errands(ref)->detour.stage = DETOUR_DIRECT;
    if (!planner_run_trials(ref, &work)) return work;
    bool detours = planner_trials_suffice(ref);
    if (!detours && !pki_route_go_straight(ref)) return work + planner_search(ref, sharers);
    world->movers->search_due.at[ref->index] = 0;
    return detours ? work : work + WORK_OF_SETTING_UP;
}

static void planner_serve_range(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    PlannerBatch *batch = data;
    MoverRef ref = pki_mover_ref(job, PKI_NONE);
    for (uint32_t i = begin; i < end; i++) {
        pki_mover_bind(&ref, batch->agents[i]);
        batch->work[i] = planner_serve(&ref, batch->count);
        job->work.path_work += batch->work[i];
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

static void planner_note_changes(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    (void)data;
    MoverRef ref = pki_mover_ref(job, PKI_NONE);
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

/* Returns the credit that is left. */
static int64_t planner_serve_requests(pk_world *world, int64_t credit) {
    Movers *movers = world->movers;
    Planner *planner = &movers->planner;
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
            if (movers->search_due.at[batch.agents[i]]) planner->postponed = true;
            credit -= batch.work[i];
            planner->mean_work = (uint32_t)(((uint64_t)planner->mean_work * 7 + batch.work[i]) / 8);
        }
    }
    /* This looks at the requests themselves, since a hint is not saved. */
    bool left_over = false;
    for (uint32_t index = 0; unseen && !left_over && index < world->agents.count; index++)
        left_over = movers->requests.at[index];
    if (left_over) movers->may_plan[0] = true;
    planner->behind = left_over ? pki_min_u32(planner->behind + 1, PLANNER_FAR_BEHIND) : 0;
    return credit;
}

void pki_move_plan(pk_world *world) {
    Planner *planner = &world->movers->planner;
    if (pki_ground_has_changes(world)) {
        pki_run_parallel(world, world->agents.count, PLANNER_CHANGE_GRAIN, planner_note_changes, NULL);
        if (!world->lost_memory) pki_ground_forget_changes(world);
    }
    int64_t credit = planner->budget ? (int64_t)planner->budget - planner->debt : INT64_MAX;
    /* Postponed searches go first with a quarter of the budget, so that neither kind can starve the other. */
    int64_t share = planner->budget ? (planner->budget + INT64_C(3)) / 4 : 0;
    if (share > credit) share = credit > 0 ? credit : 0;
    credit += planner_serve_postponed(world, share) - share;
    credit = planner_serve_postponed(world, planner_serve_requests(world, credit));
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
    float dt = (float)pki_seconds(ref->job->world->dt);
    if (dt > 0 && v3_equal(agent->position, query->to) && !v3_equal(point, query->to)) {
        Vec3 moved = v3_sub(point, query->from);
        if (v3_length(moved) <= v3_distance(query->from, query->to)) agent->velocity = v3_scale(moved, 1 / dt);
    }
    agent->position = point;
    ref->mover->motion.footing = FOOTING_UNKNOWN;
}

void pki_move_answer(pk_world *world, const Query *query, const Answer *answer) {
    uint32_t index = pki_agent_index(world, query->agent);
    if (index == PKI_NONE) return;
    MoverRef ref = pki_mover_ref(pki_main_job(world), index);
    if (query->purpose == MOVE_ASKS_FOOTING)
        planner_take_footing(&ref, query, answer);
    else
        planner_take_answer(&ref, query, answer);
}
