/* The start of the move phase: copies each agent's body for the others to see, and indexes and lists the copies. */
#include "move/steering.h"
#include "query/ground_changes.h"

/* Metres. */
#define BODIES_CELL_SIZE 8.0f

enum {
    BODIES_COPY_GRAIN = 1024,
    BODIES_PREFETCH_AHEAD = 16,
    /* What only some bodies need is reserved in advance for this many, so that a jam seldom allocates. */
    BODIES_AHEAD = 1024
};

typedef struct BodiesPass {
    float dt;
    CrowdSummary by_worker[PK_MAX_WORKERS];
} BodiesPass;

static bool body_is_busy(const Mover *mover) {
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
static bool body_yields(const pk_world *world, uint32_t index) {
    const Mover *mover = &world->movers->all.at[index];
    if (mover->order.status != PK_MOVE_IDLE) return mover->order.status != PK_MOVE_DRIVEN;
    return mover->way.gives_way || (world->movers->has_brain && world->movers->has_brain(world, index));
}

PKI_INLINE uint32_t body_flags(const pk_world *world, uint32_t index) {
    const Mover *mover = &world->movers->all.at[index];
    pk_move_status status = mover->order.status;
    uint32_t flags = (mover->turn != TURN_NONE ? BODY_CROSSES : 0) |
                     (mover->at_door || mover->opens_door ? BODY_USES_DOOR | BODY_BUSY : 0);
    bool able = pki_mover_speed(&world->agents.at[index], mover) > 0;
    if (mover->motion.footing == FOOTING_CONNECTION) return BODY_BUSY | BODY_CROSSES;
    if (able && (pki_mover_has_path(mover) || mover->follow.coast_for > 0) && status != PK_MOVE_DRIVEN)
        return flags | BODY_BUSY | BODY_WALKS | BODY_YIELDS;
    if (body_is_busy(mover)) flags |= BODY_BUSY;
    if (status == PK_MOVE_DRIVEN && (mover->motion.moved || !v3_equal(mover->order.goal, (Vec3){0})))
        return flags | BODY_DRIVEN;
    if (able && body_yields(world, index)) flags |= BODY_YIELDS;
    if (pki_mover_has_ended(mover) || mover->order.rest == REST_LINGERING) flags |= BODY_ENDED;
    if (status == PK_MOVE_ARRIVED && mover->order.rest == REST_BESIDE) flags |= BODY_BESIDE;
    bool waiting = status == PK_MOVE_PLANNING || status == PK_MOVE_WALKING;
    bool made_way = mover->way.state != WAY_FREE || (status == PK_MOVE_IDLE && mover->follow.review_in > 0);
    if (waiting || made_way || mover->order.rest == REST_DISPLACED) return flags;
    return flags | BODY_SETTLED | (status != PK_MOVE_IDLE || !(flags & BODY_YIELDS) ? BODY_HOLDS : 0);
}

/* Sets the body's priority, and returns its flags as its place in the right of way changes them. */
PKI_INLINE uint32_t body_rank(const Agent *agent, const Mover *mover, uint32_t flags, Body *body) {
    const RightOfWay *way = &mover->way;
    if (way->leads) flags |= BODY_LEADS;
    /* Before long it may be blocked, and look for a detour. */
    if (way->rival || way->obstructed > 0) flags |= BODY_MAY_RUN_ERRANDS;
    if (flags & BODY_DRIVEN) {
        body->priority.way_class = WAY_CLASS_DRIVEN;
        return flags | BODY_INSISTS;
    }
    if (flags & BODY_WALKS && pki_mover_has_path(mover)) {
        bool waits = way->waits || way->state == WAY_BLOCKED;
        /* Member by member, since a struct that is built from bytes and then copied stalls the processor. */
        body->priority.distance = pki_mover_remaining(mover, agent->position);
        body->priority.way_class = (uint8_t)(waits ? WAY_CLASS_WAITING : pki_way_class_of_walker(agent, mover));
        body->priority.setbacks = way->setbacks;
        body->claimed_width = mover->passage.claimed_width;
        body->keep_right_for = mover->passage.keep_right_for;
        flags |= mover->passage.claimed_width > 0 ? BODY_CLAIMS : 0;
        /* One that is about to arrive looks around in every step. */
        if (body->priority.distance < mover->order.within + 2 * agent->radius + 2 * FOLLOW_HOME_MARGIN)
            flags &= ~(uint32_t)BODY_CRUISES;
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

PKI_INLINE void body_fill(const Agent *agent, const Mover *mover, uint32_t flags, float top_speed, Body *body) {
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
    flags = body_rank(agent, mover, flags, body);
    body->flags = flags | (!(flags & (BODY_WALKS | BODY_INSISTS)) && speed_squared < 0.01f ? BODY_STANDS : 0);
}

static PKI_NOINLINE void body_copy(const pk_world *world, uint32_t index, bool has_areas, Body *body) {
    const Agent *agent = &world->agents.at[index];
    const Mover *mover = &world->movers->all.at[index];
    uint32_t flags = body_flags(world, index) | (pki_route_has_connection(mover) ? BODY_MAY_RUN_ERRANDS : 0);
    if ((flags & (BODY_BUSY | BODY_YIELDS)) == BODY_YIELDS) flags |= BODY_RESTS;
    float top_speed = flags & BODY_DRIVEN ? v2_length(v3_plan(mover->order.goal)) : pki_mover_speed(agent, mover);
    if (has_areas && flags & (BODY_BUSY | BODY_YIELDS)) top_speed *= pki_ground_speed(world, agent->position);
    body_fill(agent, mover, flags, top_speed, body);
}

PKI_INLINE void bodies_summarise(CrowdSummary *summary, CrowdSummary more) {
    *summary = (CrowdSummary){summary->flags | more.flags, pki_max(summary->widest, more.widest),
                              pki_max(summary->fastest, more.fastest)};
}

static void bodies_copy_range(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    BodiesPass *pass = data;
    const pk_world *world = job->world;
    const Agent *agents = world->agents.at;
    const Mover *movers = world->movers->all.at;
    Body *bodies = world->movers->bodies.at;
    BodyIndex places = world->movers->index;
    const bool has_areas = pki_ground_has_areas(world), is_mapped = pki_ground(job, PKI_NONE).is_mapped;
    const bool prefetches = world->agents.count >= MOVE_LARGE_CROWD;
    const float dt = pass->dt;
    CrowdSummary summary = {0};
    for (uint32_t index = begin; index < end; index++) {
        const Agent *agent = &agents[index];
        const Mover *mover = &movers[index];
        Body *body = &bodies[index];
        if (prefetches) pki_mover_prefetch(world, index + BODIES_PREFETCH_AHEAD);
        float top_speed = pki_mover_speed(agent, mover);
        if (PKI_UNLIKELY(has_areas) && pki_mover_has_path(mover)) top_speed *= pki_ground_speed(world, agent->position);
        if (pki_cruise_suits(agent, mover, top_speed, dt, is_mapped))
            body_fill(agent, mover, BODY_BUSY | BODY_WALKS | BODY_YIELDS | BODY_CRUISES, top_speed, body);
        else if (pki_agent_alive(agent))
            body_copy(world, index, has_areas, body);
        else
            *body = (Body){0};
        pki_body_index_place(&places, index, v3_plan(body->position), body->flags);
        summary.flags |= body->flags;
        if (body->flags & BODY_SOLID) bodies_summarise(&summary, (CrowdSummary){0, body->radius, body->top_speed});
    }
    bodies_summarise(&pass->by_worker[job->worker], summary);
}

static bool bodies_add_point(const pk_world *world, Grid *grid, const BodyPoint *body, uint32_t index) {
    return ARRAY_PUSH(&world->allocator, grid->input, (GridPoint){body->at.x, body->at.z, index});
}

/* Attends to the few bodies that are listed or need room for errands. False if out of memory. */
static bool bodies_list(pk_world *world, uint32_t any_flags) {
    Movers *movers = world->movers;
    const pk_allocator *allocator = &world->allocator;
    const uint32_t pressing = any_flags & BODY_RESTS ? BODY_INSISTS | BODY_LEADS : 0;
    const uint32_t listed = BODY_CROSSES | BODY_USES_DOOR | BODY_CLAIMS | BODY_MAY_RUN_ERRANDS | pressing;
    movers->crossers.count = movers->door_users.count = movers->claims.input.count = movers->pressers.input.count = 0;
    bool listed_all = true;
    for (uint32_t index = 0, count = any_flags & listed ? movers->bodies.count : 0; index < count; index++) {
        const BodyPoint *body = &movers->index.points.at[index];
        if (!(body->flags & listed)) continue;
        if (body->flags & BODY_MAY_RUN_ERRANDS) listed_all &= pki_errands_provide(world, index);
        if (body->flags & BODY_CROSSES) listed_all &= ARRAY_PUSH(allocator, movers->crossers, index);
        if (body->flags & BODY_USES_DOOR) listed_all &= ARRAY_PUSH(allocator, movers->door_users, index);
        if (!(body->flags & BODY_SOLID)) continue;
        if (body->flags & BODY_CLAIMS) listed_all &= bodies_add_point(world, &movers->claims, body, index);
        if (body->flags & pressing) listed_all &= bodies_add_point(world, &movers->pressers, body, index);
    }
    return listed_all && pki_grid_build(&movers->claims, allocator, BODIES_CELL_SIZE) &&
           pki_grid_build(&movers->pressers, allocator, BODIES_CELL_SIZE);
}

bool pki_errands_provide(pk_world *world, uint32_t index) {
    Movers *movers = world->movers;
    if (pki_errands_of(movers, index)) return true;
    if (!ARRAY_RESIZE(&world->allocator, movers->errand_places, world->agents.count) ||
        !ARRAY_RESERVE(&world->allocator, movers->errands, (size_t)movers->errands.count + 1) ||
        !ARRAY_RESIZE(&world->allocator, movers->errands, (size_t)movers->errands.count + 1))
        return false;
    movers->errand_places.at[index] = movers->errands.count;
    return true;
}

static bool bodies_reserve(pk_world *world) {
    Movers *movers = world->movers;
    const pk_allocator *allocator = &world->allocator;
    const uint32_t count = world->agents.count, ahead = pki_min_u32(count, BODIES_AHEAD);
    /* Anybody may come to a closed door. */
    for (uint32_t index = 0; movers->errands.count < count && pki_ground_has_closed_doors(world); index++)
        if (!pki_errands_provide(world, index)) return false;
    return ARRAY_RESIZE(allocator, movers->bodies, count) && pki_body_index_reserve(&movers->index, allocator, count) &&
           ARRAY_RESERVE(allocator, movers->errand_places, count) && ARRAY_RESERVE(allocator, movers->errands, ahead) &&
           ARRAY_RESERVE(allocator, movers->crossers, ahead) && ARRAY_RESERVE(allocator, movers->door_users, ahead) &&
           pki_grid_reserve(&movers->claims, allocator, ahead) && pki_grid_reserve(&movers->pressers, allocator, ahead);
}

bool pki_bodies_gather(pk_world *world, float dt, CrowdSummary *all) {
    BodiesPass pass;
    pass.dt = dt;
    memset(pass.by_worker, 0, world->def.worker_count * sizeof *pass.by_worker);
    world->lost_memory |= !bodies_reserve(world);
    if (!world->lost_memory) pki_run_parallel(world, world->agents.count, BODIES_COPY_GRAIN, bodies_copy_range, &pass);
    *all = (CrowdSummary){0};
    for (uint32_t worker = 0; worker < world->def.worker_count; worker++) bodies_summarise(all, pass.by_worker[worker]);
    world->lost_memory = world->lost_memory || !bodies_list(world, all->flags);
    world->movers->may_move[0] |= world->lost_memory || all->flags & BODY_BUSY;
    if (world->lost_memory || !(all->flags & BODY_BUSY)) return false;
    pki_body_index_sort(&world->movers->index);
    return true;
}
