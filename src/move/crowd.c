/* The move phase: copies the bodies, indexes them, and steps each agent against the copies. */
#include "move/steering.h"
#include "query/ground_changes.h"
#include "query/ground_steps.h"

/* A longer step is taken in parts, so that crowds behave alike at any step rate. */
#define CROWD_LONGEST_PART (1 / 29.0)
#define CROWD_UPDATE_INTERVAL (1 / 14.0)
#define CROWD_CLAIM_CELL_SIZE 8.0f
#define CROWD_USUAL_RANGE 4.5f

enum {
    CROWD_MOST_PARTS = 8,
    CROWD_LARGE = 4096,
    CROWD_CLAIMS_AHEAD = 1024, /* reserved in advance, so that a jam seldom allocates */
    CROWD_RAREST_UPDATE = 255,
    CROWD_UPDATE_RUN = 8, /* consecutive agents that update in the same step, which suits branch prediction */
    CROWD_GRAIN = 256,
    CROWD_COPY_GRAIN = 1024
};

/* Of some bodies together. */
typedef struct CrowdSummary {
    uint32_t flags;        /* that any has */
    float widest, fastest; /* of the solid ones */
} CrowdSummary;

typedef struct CrowdPass {
    float dt, whole_dt;
    bool first;
    CrowdSummary crowd, by_worker[PK_MAX_WORKERS];
    uint32_t update_mask; /* avoidance is updated once in this many steps plus one, a power of two */
} CrowdPass;

static bool crowd_is_busy(const Mover *mover) {
    const Facing *facing = &mover->facing;
    if (pki_mover_has_path(mover) || mover->motion.moved || pki_mover_is_off_mesh(mover)) return true;
    if (mover->avoid.state != AVOIDANCE_CLEAR || mover->way.state != WAY_FREE || mover->turn != TURN_NONE) return true;
    if (facing->turning || facing->swing != 0 || facing->wound != 0 || facing->mode == FACING_TOLD ||
        facing->mode == FACING_GRADUAL)
        return true;
    if (mover->follow.coast_for > 0 || mover->follow.review_in > 0 || mover->follow.keeps_pace || mover->order.strafes)
        return true;
    if (mover->order.status == PK_MOVE_DRIVEN) return mover->order.goal.x != 0 || mover->order.goal.z != 0;
    return mover->order.status == PK_MOVE_ARRIVED && mover->order.rest != REST_NONE;
}

/* An agent with no brain and no order never gives way, and neither does one that a player drives. */
static bool crowd_yields(const pk_world *world, uint32_t index) {
    const Mover *mover = &world->movers->all.at[index];
    if (mover->order.status != PK_MOVE_IDLE) return mover->order.status != PK_MOVE_DRIVEN;
    return mover->way.gives_way || (world->movers->has_brain && world->movers->has_brain(world, index));
}

PKI_INLINE uint32_t crowd_body_flags(const pk_world *world, uint32_t index) {
    const Mover *mover = &world->movers->all.at[index];
    pk_move_status status = mover->order.status;
    uint32_t flags = (mover->turn != TURN_NONE ? BODY_CROSSES : 0) |
                     (mover->at_door || mover->opens_door ? BODY_USES_DOOR | BODY_BUSY : 0);
    bool able = pki_mover_speed(&world->agents.at[index], mover) > 0;
    if (mover->motion.footing == FOOTING_CONNECTION) return BODY_BUSY | BODY_CROSSES;
    if (able && (pki_mover_has_path(mover) || mover->follow.coast_for > 0) && status != PK_MOVE_DRIVEN)
        return flags | BODY_BUSY | BODY_WALKS | BODY_YIELDS;
    if (crowd_is_busy(mover)) flags |= BODY_BUSY;
    if (status == PK_MOVE_DRIVEN && (mover->motion.moved || !v3_equal(mover->order.goal, (Vec3){0})))
        return flags | BODY_DRIVEN;
    if (able && crowd_yields(world, index)) flags |= BODY_YIELDS;
    if (pki_mover_has_ended(mover) || mover->order.rest == REST_LINGERING) flags |= BODY_ENDED;
    if (status == PK_MOVE_ARRIVED && mover->order.rest == REST_BESIDE) flags |= BODY_BESIDE;
    bool waiting = status == PK_MOVE_PLANNING || status == PK_MOVE_WALKING;
    bool made_way = mover->way.state != WAY_FREE || (status == PK_MOVE_IDLE && mover->follow.review_in > 0);
    if (waiting || made_way || mover->order.rest == REST_DISPLACED) return flags;
    return flags | BODY_SETTLED | (status != PK_MOVE_IDLE || !(flags & BODY_YIELDS) ? BODY_HOLDS : 0);
}

/* Sets the body's priority, and returns its flags as its place in the right of way changes them. */
PKI_INLINE uint32_t crowd_rank_body(const Agent *agent, const Mover *mover, uint32_t flags, Body *body) {
    const RightOfWay *way = &mover->way;
    if (way->leads) flags |= BODY_LEADS;
    if (flags & BODY_DRIVEN) {
        body->priority.way_class = WAY_CLASS_DRIVEN;
        return flags | BODY_INSISTS;
    }
    if (flags & BODY_WALKS && pki_mover_has_path(mover)) {
        bool waits = way->waits || way->state == WAY_BLOCKED;
        body->priority =
            (WayPriority){pki_mover_remaining(mover, agent->position),
                          (uint8_t)(waits ? WAY_CLASS_WAITING : pki_way_class_of_walker(agent, mover)), way->setbacks};
        body->claimed_width = mover->passage.claimed_width;
        body->keep_right_for = mover->passage.keep_right_for;
        flags |= mover->passage.claimed_width > 0 ? BODY_CLAIMS : 0;
        if (waits) flags &= ~(uint32_t)BODY_WALKS;
    }
    if (way->state <= WAY_INSISTING) return flags | (way->state && flags & BODY_WALKS ? BODY_INSISTS : 0);
    if (way->state == WAY_YIELDING) {
        if (way->borrowed.wear <= WAY_MOST_WEAR && pki_priority_beats(way->borrowed, body->priority))
            body->priority = way->borrowed;
        return flags | BODY_INSISTS;
    }
    if (way->state == WAY_ESCAPING) {
        body->priority = (WayPriority){.way_class = way->trapped ? WAY_CLASS_TRAPPED : WAY_CLASS_CORNERED};
        return (flags & ~(uint32_t)BODY_WALKS) | BODY_INSISTS | BODY_ESCAPES;
    }
    body->priority.wear = way->borrowed.wear;
    return flags | (way->state == WAY_QUEUEING ? BODY_QUEUES : BODY_BLOCKED);
}

PKI_INLINE void crowd_fill_body(const Agent *agent, const Mover *mover, uint32_t flags, float top_speed, Body *body) {
    Vec2 velocity = v3_plan(agent->velocity);
    if (!(agent->flags & AGENT_VIRTUAL)) flags |= BODY_SOLID;
    /* It may be slowing down, or be carried by the host. */
    float speed_squared = v2_dot(velocity, velocity);
    if (speed_squared > 1.01f * top_speed * top_speed) {
        top_speed = sqrtf(speed_squared);
        flags &= ~(uint32_t)BODY_CRUISES;
    }
    if (mover->motion.footing == FOOTING_CONNECTION) {
        /* It keeps its landing place free by seeming to stand there. */
        *body = (Body){mover->motion.nav.at, agent->radius, .intent = mover->avoid.chosen, .flags = flags | BODY_STANDS,
                       .top_speed = top_speed};
        return;
    }
    *body = (Body){agent->position,    agent->radius,       velocity,
                   mover->way.heading, mover->avoid.chosen, .top_speed = top_speed};
    flags = crowd_rank_body(agent, mover, flags, body);
    body->flags = flags | (!(flags & (BODY_WALKS | BODY_INSISTS)) && speed_squared < 0.01f ? BODY_STANDS : 0);
}

static PKI_NOINLINE void crowd_copy_body(const pk_world *world, uint32_t index, bool has_areas, Body *body) {
    const Agent *agent = &world->agents.at[index];
    const Mover *mover = &world->movers->all.at[index];
    uint32_t flags = crowd_body_flags(world, index);
    float top_speed = flags & BODY_DRIVEN ? v2_length(v3_plan(mover->order.goal)) : pki_mover_speed(agent, mover);
    if (has_areas && flags & (BODY_BUSY | BODY_YIELDS)) top_speed *= pki_ground_speed(world, agent->position);
    crowd_fill_body(agent, mover, flags, top_speed, body);
}

PKI_INLINE void crowd_summarise(CrowdSummary *summary, CrowdSummary more) {
    *summary = (CrowdSummary){summary->flags | more.flags, pki_max(summary->widest, more.widest),
                              pki_max(summary->fastest, more.fastest)};
}

static void crowd_copy_range(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    CrowdPass *pass = data;
    const pk_world *world = job->world;
    const Agent *agents = world->agents.at;
    const Mover *movers = world->movers->all.at;
    Body *bodies = world->movers->bodies.at;
    BodyIndex places = world->movers->index;
    const bool has_areas = pki_ground_has_areas(world), is_mapped = pki_ground(job, PKI_NONE).is_mapped;
    const float dt = pass->dt;
    CrowdSummary summary = {0};
    for (uint32_t index = begin; index < end; index++) {
        const Agent *agent = &agents[index];
        const Mover *mover = &movers[index];
        Body *body = &bodies[index];
        float top_speed = pki_mover_speed(agent, mover);
        if (PKI_UNLIKELY(has_areas) && pki_mover_has_path(mover)) top_speed *= pki_ground_speed(world, agent->position);
        if (pki_cruise_suits(agent, mover, top_speed, dt, is_mapped))
            crowd_fill_body(agent, mover, BODY_BUSY | BODY_WALKS | BODY_YIELDS | BODY_CRUISES, top_speed, body);
        else if (pki_agent_alive(agent))
            crowd_copy_body(world, index, has_areas, body);
        else
            *body = (Body){0};
        bool solid = body->flags & BODY_SOLID;
        pki_body_index_place(&places, index, v3_plan(body->position), solid);
        summary.flags |= body->flags;
        if (solid) crowd_summarise(&summary, (CrowdSummary){0, body->radius, body->top_speed});
    }
    crowd_summarise(&pass->by_worker[job->worker], summary);
}

/* Lists the few bodies that cross, use a door or claim a passage. False if out of memory. */
static bool crowd_list_bodies(pk_world *world, uint32_t any_flags) {
    const uint32_t listed = BODY_CROSSES | BODY_USES_DOOR | BODY_CLAIMS;
    Movers *movers = world->movers;
    movers->crossers.count = movers->door_users.count = movers->claims.input.count = 0;
    for (uint32_t index = 0; any_flags & listed && index < movers->bodies.count; index++) {
        const Body *body = &movers->bodies.at[index];
        if (!(body->flags & listed)) continue;
        if (body->flags & BODY_CROSSES) movers->crossers.at[movers->crossers.count++] = index;
        if (body->flags & BODY_USES_DOOR) movers->door_users.at[movers->door_users.count++] = index;
        if (body->flags & BODY_CLAIMS && body->flags & BODY_SOLID &&
            !ARRAY_PUSH(&world->allocator, movers->claims.input,
                        (GridPoint){body->position.x, body->position.z, index}))
            return false;
    }
    return !movers->claims.input.count || pki_grid_build(&movers->claims, &world->allocator, CROWD_CLAIM_CELL_SIZE);
}

static bool crowd_reserve(pk_world *world) {
    Movers *movers = world->movers;
    const pk_allocator *allocator = &world->allocator;
    uint32_t count = world->agents.count;
    return ARRAY_RESIZE(allocator, movers->bodies, count) && ARRAY_RESIZE(allocator, movers->errands, count) &&
           pki_body_index_reserve(&movers->index, allocator, count) &&
           ARRAY_RESERVE(allocator, movers->crossers, count) && ARRAY_RESERVE(allocator, movers->door_users, count) &&
           pki_grid_reserve(&movers->claims, allocator, pki_min_u32(count, CROWD_CLAIMS_AHEAD));
}

/* False if nobody has anything to do, or memory ran out. */
static bool crowd_gather(pk_world *world, CrowdPass *pass) {
    CrowdSummary *by_worker = pass->by_worker, all = {0};
    memset(by_worker, 0, world->def.worker_count * sizeof *by_worker);
    world->lost_memory |= !crowd_reserve(world);
    if (!world->lost_memory) pki_run_parallel(world, world->agents.count, CROWD_COPY_GRAIN, crowd_copy_range, pass);
    for (uint32_t worker = 0; worker < world->def.worker_count; worker++) crowd_summarise(&all, by_worker[worker]);
    world->lost_memory = world->lost_memory || !crowd_list_bodies(world, all.flags);
    world->movers->may_move[0] |= world->lost_memory || all.flags & BODY_BUSY;
    if (world->lost_memory || !(all.flags & BODY_BUSY)) return false;
    pki_body_index_sort(&world->movers->index);
    pass->crowd = all;
    return true;
}

static bool crowd_updates(const pk_world *world, const CrowdPass *pass, uint32_t index) {
    return ((world->clock.step + index / CROWD_UPDATE_RUN) & pass->update_mask) == 0;
}

/* Agents are not sorted by place, so in a large crowd each search would miss the cache. This starts to load what one
 * will read: first the cells, and a little later, once those have come, the points. */
static void crowd_prefetch(const BodyIndex *index, uint32_t agent, bool points) {
    BodyWindow window = pki_body_window(index, index->points.at[agent].at, CROWD_USUAL_RANGE);
    for (; window.rows; window.rows--, window.cell += index->row_stride) {
        const uint32_t *start = &index->starts.at[window.cell & index->last_cell];
        if (!points) {
            PKI_PREFETCH(start);
            continue;
        }
        PKI_PREFETCH(&index->x.at[*start]);
        PKI_PREFETCH(&index->z.at[*start]);
        PKI_PREFETCH(&index->agents.at[*start]);
    }
}

/* For the two runs of agents from `next` on. */
static void crowd_prefetch_runs(const pk_world *world, const CrowdPass *pass, uint32_t next, uint32_t end) {
    for (uint32_t ahead = 0; ahead < 2; ahead++, next += CROWD_UPDATE_RUN) {
        if (!crowd_updates(world, pass, next)) continue;
        for (uint32_t index = next; index < pki_min_u32(next + CROWD_UPDATE_RUN, end); index++)
            crowd_prefetch(&world->movers->index, index, ahead == 0);
    }
}

PKI_INLINE void crowd_begin_step(MoveStep *step, const CrowdPass *pass, uint32_t index) {
    pki_step_bind(step, index);
    const Agent *agent = step->ref.agent;
    /* The host applies one velocity for the whole step. */
    step->host_moves = agent->flags & AGENT_HOST_MOVES;
    step->dt = step->host_moves ? pass->whole_dt : pass->dt;
    step->area_speed = step->has_areas ? pki_ground_speed(step->ref.job->world, agent->position) : 1;
    step->top_speed = pki_mover_speed(agent, step->ref.mover) * step->area_speed;
}

static void crowd_step_agent(MoveStep *step, const CrowdPass *pass, uint32_t index, bool updates) {
    crowd_begin_step(step, pass, index);
    step->updates = updates;
    if (step->host_moves && !pass->first) return;
    if (!updates && step->cruise && step->body->flags & BODY_CRUISES && !pki_door_may_be_near(step))
        step->cruise->agents[step->cruise->count++] = index;
    else
        pki_walk_step(step);
}

/* Takes the steps that were left for later. */
static void crowd_finish_cruise(MoveStep *step, const CrowdPass *pass) {
    Cruise *cruise = step->cruise;
    step->dt = pass->dt;
    pki_cruise_run(cruise, step);
    step->cruise = NULL;
    for (uint32_t i = 0; i < cruise->count; i++) crowd_step_agent(step, pass, cruise->agents[i], false);
    cruise->count = 0;
    step->cruise = cruise;
}

static void crowd_step_range(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    const CrowdPass *pass = data;
    const pk_world *world = job->world;
    Cruise cruise;
    cruise.count = 0;
    MoveStep step;
    step.ref = pki_mover_ref(job, PKI_NONE);
    step.widest = pass->crowd.widest;
    step.fastest = pass->crowd.fastest;
    step.has_areas = pki_ground_has_areas(world);
    step.has_closed_doors = pki_ground_has_closed_doors(world);
    step.asks_footing = pki_ground_needs_footing(&step.ref.ground);
    step.turns.count = 0;
    step.cruise = step.asks_footing ? NULL : &cruise;
    const Body *bodies = world->movers->bodies.at;
    uint32_t busy = 0;
    for (uint32_t run = begin, after; run < end; run = after) {
        after = pki_min_u32(run - run % CROWD_UPDATE_RUN + CROWD_UPDATE_RUN, end);
        const bool updates = crowd_updates(world, pass, run);
        const uint32_t cruises = updates || !step.cruise || step.has_closed_doors ? 0 : BODY_CRUISES;
        if (world->agents.count >= CROWD_LARGE) crowd_prefetch_runs(world, pass, after, end);
        for (uint32_t index = run; index < after; index++) {
            const uint32_t flags = bodies[index].flags;
            busy += flags & BODY_BUSY;
            if (flags & cruises)
                cruise.agents[cruise.count++] = index;
            else if (flags & (updates ? BODY_BUSY | BODY_YIELDS : BODY_BUSY))
                crowd_step_agent(&step, pass, index, updates);
            if (cruise.count == CRUISE_BATCH) crowd_finish_cruise(&step, pass);
        }
    }
    if (pass->first) job->work.movers += busy;
    if (cruise.count) crowd_finish_cruise(&step, pass);
    pki_facing_finish(&step.turns);
}

void pki_move_step(pk_world *world) {
    if (world->dt <= 0 || !pki_move_take_hints(world, world->movers->may_move)) return;
    double dt = pki_seconds(world->dt);
    uint32_t parts = pki_min_u32((uint32_t)(dt / CROWD_LONGEST_PART) + 1, CROWD_MOST_PARTS);
    CrowdPass pass = {.dt = (float)(dt / parts), .whole_dt = (float)dt, .first = true};
    while (pass.update_mask < CROWD_RAREST_UPDATE && dt * (2 * pass.update_mask + 2) < CROWD_UPDATE_INTERVAL)
        pass.update_mask = 2 * pass.update_mask + 1;
    for (uint32_t part = 0; part < parts && crowd_gather(world, &pass); part++) {
        if (world->movers->crossers.count) pki_connections_schedule(world, pass.crowd.widest);
        if (world->movers->door_users.count) pki_doors_operate(world, pass.dt);
        pki_run_parallel(world, world->agents.count, CROWD_GRAIN, crowd_step_range, &pass);
        pass.first = false;
    }
}
