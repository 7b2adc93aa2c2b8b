/* Searches for paths, in turn and under one budget. Most run to their end, and work beyond the budget is a debt that
 * later steps pay off. One that is too long for that goes on over several steps, while the others wait. */
#include "move/route.h"

enum {
    PLANNER_BATCH = 16,
    /* Finding the two ends. */
    WORK_OF_SETTING_UP = 20,
    /* However small the budget, a search of this much is not worth pausing. */
    WORK_AT_ONE_GO = 40000
};

typedef struct PlannerBatch {
    uint32_t count;
    uint32_t slots[PLANNER_BATCH], work[PLANNER_BATCH];
    bool too_long[PLANNER_BATCH];
} PlannerBatch;

bool pki_move_take_hints(const pk_world *world, bool *hints) {
    bool any = false;
    for (uint32_t worker = 0; worker < world->def.worker_count; worker++) {
        any |= hints[worker];
        hints[worker] = false;
    }
    return any;
}

void pki_move_request(const Walker *walker, PathRequest request) {
    Movers *movers = walker->lane->world->movers;
    uint8_t *waiting = &movers->requests.at[walker->slot];
    if (walker->mover->flags & MOVER_ASKING || *waiting >= request) return;
    *waiting = (uint8_t)request;
    movers->may_plan[walker->lane->worker] = true;
}

static void planner_deliver(const Walker *walker, const NavPath *path) {
    const pk_world *world = walker->lane->world;
    Mover *mover = walker->mover;
    if (pki_wants(world, PK_EVENT_PATH))
        pki_emit(walker->lane, &(pk_event){.kind = PK_EVENT_PATH,
                                           .agent = pki_agent_id(world, walker->slot),
                                           .position = mover->goal,
                                           .value = path->length,
                                           .detail = path->result});
    bool goes_nowhere = path->result == PK_ANSWER_PARTIAL && path->length < 0.01f;
    if (path->result != PK_ANSWER_NONE && path->count && !goes_nowhere) {
        pki_route_take(walker, path);
        return;
    }
    mover->flags |= MOVER_PARTIAL;
    pki_route_finish(walker);
}

/* A path to the walkable point nearest the goal is whole only if that point will do. */
static void planner_judge_end(const Walker *walker, Vec3 goal, NavPath *path) {
    if (path->result != PK_ANSWER_FOUND) return;
    Vec3 end = path->points[path->count - 1];
    float within = walker->mover->within;
    bool is_within = v3_plan_distance(end, goal) <= within &&
                     pki_ground_stands_for(&walker->ground, end, (Vec3){end.x, goal.y - within, end.z});
    if (!is_within && !pki_ground_stands_for(&walker->ground, end, goal)) path->result = PK_ANSWER_PARTIAL;
}

static uint32_t planner_search(const Walker *walker, bool *too_long) {
    const pk_world *world = walker->lane->world;
    Mover *mover = walker->mover;
    uint32_t budget = world->movers->planner.budget;
    const PathQuery query = {.from = mover->foothold,
                             .goal = mover->goal,
                             .most_work = budget ? pki_max_u32(budget, WORK_AT_ONE_GO) : UINT32_MAX,
                             .late = {.asker = ASKER_MOVE,
                                      .purpose = MOVE_ASKS_PATH,
                                      .detail = walker->route->serial,
                                      .agent = pki_agent_id(world, walker->slot)}};
    NavPath path;
    PathProgress progress = pki_ground_find_path(&walker->ground, &query, &path);
    *too_long = progress == PATH_PAUSED;
    if (progress == PATH_AWAITED) {
        mover->flags |= MOVER_ASKING;
        return path.work;
    }
    if (progress == PATH_NO_MEMORY) {
        walker->lane->lost_memory = true;
        pki_move_request(walker, REQUEST_SEARCH);
    } else if (progress == PATH_DONE) {
        planner_judge_end(walker, mover->goal, &path);
        planner_deliver(walker, &path);
    }
    return path.work + WORK_OF_SETTING_UP;
}

/* The agent may have walked on since it asked, and `goal` may no longer be its goal. */
static void planner_deliver_late(const Walker *walker, Vec3 goal, const NavPath *path) {
    Mover *mover = walker->mover;
    mover->flags &= ~(uint32_t)MOVER_ASKING;
    if (!pki_mover_has_goal(mover)) return;
    bool outdated = !v3_equal(goal, mover->goal);
    bool usable = path->result == PK_ANSWER_FOUND || (path->result == PK_ANSWER_PARTIAL && path->length >= 0.01f);
    if (path->result == PK_ANSWER_UNKNOWN || (outdated && !usable)) {
        pki_move_request(walker, REQUEST_SEARCH);
        return;
    }
    planner_deliver(walker, path);
    if (!pki_mover_has_path(mover)) return;
    mover->flags |= MOVER_OFF_LINE;
    if (!outdated || pki_route_patch(walker)) return;
    mover->flags |= MOVER_STALE;
    pki_move_request(walker, REQUEST_SEARCH);
}

static void planner_begin_long_search(pk_world *world, uint32_t slot) {
    struct Planner *planner = &world->movers->planner;
    Walker walker = {.lane = pki_main_lane(world)};
    pki_walker_bind(&walker, slot);
    if (planner->long_agent.bits) {
        pki_move_request(&walker, REQUEST_SEARCH);
        return;
    }
    walker.mover->flags |= MOVER_ASKING;
    planner->long_agent = pki_agent_id(world, slot);
    planner->long_serial = walker.route->serial;
    planner->long_from = walker.mover->foothold.at;
    planner->long_goal = walker.mover->goal;
    planner->long_work = 0;
}

/* Spends `credit` on the long search, if there is one. Returns the work that it took. */
static uint32_t planner_continue_long_search(pk_world *world, int64_t credit) {
    struct Planner *planner = &world->movers->planner;
    uint32_t slot = pki_agent_slot(world, planner->long_agent), before = planner->long_work;
    Walker walker = pki_walker(pki_main_lane(world));
    if (slot != PKI_NONE) pki_walker_bind(&walker, slot);
    if (slot == PKI_NONE || !(walker.mover->flags & MOVER_ASKING) || walker.route->serial != planner->long_serial) {
        planner->long_agent.bits = 0;
        return 0;
    }
    planner->long_work = credit < UINT32_MAX - before ? before + (uint32_t)credit : UINT32_MAX;
    const PathQuery query = {pki_ground_nearest(&walker.ground, planner->long_from), planner->long_goal,
                             planner->long_work, .resumes = true};
    NavPath path;
    PathProgress progress = pki_ground_find_path(&walker.ground, &query, &path);
    if (progress != PATH_PAUSED) {
        planner->long_agent.bits = 0;
        walker.lane->lost_memory |= progress == PATH_NO_MEMORY;
        if (progress != PATH_DONE) path.result = PK_ANSWER_UNKNOWN;
        planner_judge_end(&walker, planner->long_goal, &path);
        planner_deliver_late(&walker, planner->long_goal, &path);
    }
    uint32_t work = path.work > before ? path.work - before : 0;
    walker.lane->work.path_work += work;
    return work;
}

/* Returns the work that it took. */
static uint32_t planner_serve(const Walker *walker, bool *too_long) {
    const pk_world *world = walker->lane->world;
    uint8_t *request = &world->movers->requests.at[walker->slot];
    bool check = *request == REQUEST_CHECK;
    uint32_t work = 1;
    *request = REQUEST_NOTHING;
    if (!pki_mover_has_goal(walker->mover)) return work;
    pki_route_locate(walker);
    if (check && walker->ground.is_mapped && !pki_route_is_cut(walker, &work)) return work;
    walker->route->drift = 0;
    if (pki_route_go_straight(walker)) return work + WORK_OF_SETTING_UP;
    walker->lane->work.path_searches++;
    return work + planner_search(walker, too_long);
}

static void planner_serve_range(Lane *lane, uint32_t begin, uint32_t end, void *data) {
    PlannerBatch *batch = data;
    Walker walker = pki_walker(lane);
    for (uint32_t i = begin; i < end; i++) {
        pki_walker_bind(&walker, batch->slots[i]);
        batch->work[i] = planner_serve(&walker, &batch->too_long[i]);
        lane->work.path_work += batch->work[i];
    }
}

/* A door has opened or closed: any path may be cut, and any partial one may now get through. */
static void planner_note_doors(pk_world *world) {
    Walker walker = {.lane = pki_main_lane(world)};
    for (uint32_t slot = 0; slot < world->agents.count; slot++) {
        pki_walker_bind(&walker, slot);
        if (walker.mover->flags & MOVER_PARTIAL)
            pki_move_request(&walker, REQUEST_SEARCH);
        else if (pki_mover_has_path(walker.mover))
            pki_move_request(&walker, REQUEST_CHECK);
    }
}

/* Takes the next `size` who wait, looking at no more than `*unseen` slots. */
static void planner_fill(const pk_world *world, PlannerBatch *batch, uint32_t size, uint32_t *unseen) {
    Movers *movers = world->movers;
    uint32_t slot = movers->planner.cursor;
    for (batch->count = 0; *unseen && batch->count < size; slot++, --*unseen) {
        if (slot >= world->agents.count) slot = 0;
        if (!movers->requests.at[slot]) continue;
        batch->slots[batch->count++] = slot;
        movers->planner.cursor = slot + 1;
    }
}

void pki_move_plan(pk_world *world) {
    Movers *movers = world->movers;
    struct Planner *planner = &movers->planner;
    if (planner->door_version != pki_ground_version(world)) {
        planner->door_version = pki_ground_version(world);
        planner_note_doors(world);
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
            if (movers->requests.at[batch.slots[i]]) movers->may_plan[0] = true;
            if (batch.too_long[i]) planner_begin_long_search(world, batch.slots[i]);
            credit -= batch.work[i];
            planner->mean_work = (uint32_t)(((uint64_t)planner->mean_work * 7 + batch.work[i]) / 8);
        }
    }
    if (unseen) movers->may_plan[0] = true;
    planner->debt = credit >= 0 ? 0 : credit < -INT32_MAX ? INT32_MAX : (uint32_t)-credit;
}

static void planner_take_answer(const Walker *walker, const Query *query, const Answer *answer) {
    if (!(walker->mover->flags & MOVER_ASKING) || query->detail != walker->route->serial) return;
    const NavPath path = {.result = answer->result,
                          .length = answer->value,
                          .count = answer->point_count,
                          .points = answer->points,
                          .connections = answer->connections,
                          .end_polygon = PKI_NONE};
    planner_deliver_late(walker, query->to, &path);
}

/* The host says where a step that strayed from its path should have ended. A late answer is of use only if the agent
 * was off the host's ground, and then the agent goes back to where it left it. */
static void planner_take_footing(const Walker *walker, const Query *query, const Answer *answer) {
    Agent *agent = walker->agent;
    if (answer->result != PK_ANSWER_FOUND || query->detail != walker->route->serial) return;
    if (agent->flags & AGENT_HOST_MOVES) return;
    if (!v3_equal(agent->position, query->to) && v3_plan_distance(answer->point, query->to) < 0.001f) return;
    agent->position = answer->point;
    walker->mover->flags &= ~(uint32_t)MOVER_LOCATED;
}

void pki_move_answer(pk_world *world, const Query *query, const Answer *answer) {
    uint32_t slot = pki_agent_slot(world, query->agent);
    if (slot == PKI_NONE) return;
    Walker walker = pki_walker(pki_main_lane(world));
    pki_walker_bind(&walker, slot);
    if (query->purpose == MOVE_ASKS_PATH)
        planner_take_answer(&walker, query, answer);
    else
        planner_take_footing(&walker, query, answer);
}
