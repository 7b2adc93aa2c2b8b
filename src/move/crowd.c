/* The move phase: steps each agent against copies of the bodies. */
#include "move/steering.h"
#include "query/ground_changes.h"
#include "query/ground_steps.h"

/* A longer step is taken in parts, so that crowds behave alike at any step rate. */
#define CROWD_LONGEST_PART (1 / 29.0)
#define CROWD_UPDATE_INTERVAL (1 / 14.0)

enum {
    CROWD_MOST_PARTS = 8,
    CROWD_RAREST_UPDATE = 255,
    CROWD_UPDATE_RUN = NEIGHBOUR_BATCH, /* consecutive agents that update in the same step */
    CROWD_GRAIN = 256
};

typedef struct CrowdPass {
    float dt, whole_dt;
    bool first;
    CrowdSummary crowd;
    uint32_t update_mask; /* avoidance is updated once in this many steps plus one, a power of two */
} CrowdPass;

static bool crowd_updates(const pk_world *world, const CrowdPass *pass, uint32_t index) {
    return ((world->clock.step + index / CROWD_UPDATE_RUN) & pass->update_mask) == 0;
}

/* Agents are not sorted by place, so each would miss the cache on its triangle. */
PKI_INLINE void crowd_prefetch_ground(const MoveStep *step, uint32_t index) {
    if (step->ref.ground.is_mapped)
        pki_ground_prefetch(&step->ref.ground, step->ref.job->world->movers->all.at[index].motion.nav.polygon);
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

/* Steps a run of agents between their updates, and returns how many had anything to do. */
static uint32_t crowd_step_run(MoveStep *step, const CrowdPass *pass, uint32_t begin, uint32_t end) {
    const Body *bodies = step->ref.job->world->movers->bodies.at;
    const uint32_t cruises = step->cruise && !step->has_closed_doors ? BODY_CRUISES : 0;
    uint32_t busy = 0;
    for (uint32_t index = begin; index < end; index++) {
        const uint32_t flags = bodies[index].flags;
        busy += flags & BODY_BUSY;
        if (flags & cruises)
            step->cruise->agents[step->cruise->count++] = index;
        else if (flags & BODY_BUSY)
            crowd_step_agent(step, pass, index, false);
    }
    return busy;
}

/* The same for a run whose update is due. Those that cruise look for their neighbours together. */
static uint32_t crowd_update_run(MoveStep *step, const CrowdPass *pass, uint32_t begin, uint32_t end) {
    const pk_world *world = step->ref.job->world;
    const Body *bodies = world->movers->bodies.at;
    const uint32_t looks = BODY_CRUISES | BODY_SOLID;
    NeighbourQuery queries[CROWD_UPDATE_RUN];
    Neighbours found[CROWD_UPDATE_RUN], *own_room = step->near;
    uint32_t count = 0, busy = 0;
    for (uint32_t index = begin; index < end; index++) {
        const Body *body = &bodies[index];
        if ((body->flags & looks) != looks) continue;
        queries[count++] = (NeighbourQuery){index, body->radius + step->widest + pki_walk_usual_reach(body, pass->dt)};
        crowd_prefetch_ground(step, index);
    }
    if (count) pki_neighbours_find_many(world->movers, queries, count, step->widest, found);
    for (uint32_t index = begin, next = 0; index < end; index++) {
        const uint32_t flags = bodies[index].flags;
        busy += flags & BODY_BUSY;
        step->has_looked = next < count && queries[next].index == index;
        step->near = step->has_looked ? &found[next++] : own_room;
        if (flags & BODY_BUSY || (flags & BODY_RESTS && !pki_walk_rest(world, index, step->widest, pass->whole_dt)))
            crowd_step_agent(step, pass, index, true);
    }
    step->has_looked = false;
    step->near = own_room;
    return busy;
}

static void crowd_step_range(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    const CrowdPass *pass = data;
    const pk_world *world = job->world;
    Cruise cruise;
    cruise.count = 0;
    Neighbours near;
    MoveStep step;
    step.ref = pki_mover_ref(job, PKI_NONE);
    step.widest = pass->crowd.widest;
    step.fastest = pass->crowd.fastest;
    step.has_areas = pki_ground_has_areas(world);
    step.has_closed_doors = pki_ground_has_closed_doors(world);
    step.asks_footing = pki_ground_needs_footing(&step.ref.ground);
    step.prefetches = world->agents.count >= MOVE_LARGE_CROWD;
    step.cruise = step.asks_footing ? NULL : &cruise;
    step.near = &near;
    step.has_looked = false;
    step.turns.count = 0;
    uint32_t busy = 0;
    for (uint32_t run = begin, after; run < end; run = after) {
        after = pki_min_u32(run - run % CROWD_UPDATE_RUN + CROWD_UPDATE_RUN, end);
        const bool updates = crowd_updates(world, pass, run);
        for (uint32_t index = run; step.prefetches && !updates && index < after; index++)
            if (world->movers->bodies.at[index].flags & BODY_CRUISES) crowd_prefetch_ground(&step, index);
        busy += updates ? crowd_update_run(&step, pass, run, after) : crowd_step_run(&step, pass, run, after);
        if (cruise.count > CRUISE_BATCH - CROWD_UPDATE_RUN) crowd_finish_cruise(&step, pass);
    }
    if (cruise.count) crowd_finish_cruise(&step, pass);
    pki_facing_finish(&step.turns);
    if (pass->first) job->work.movers += busy;
}

void pki_move_step(pk_world *world) {
    if (world->dt <= 0 || !pki_move_take_hints(world, world->movers->may_move)) return;
    double dt = pki_seconds(world->dt);
    uint32_t parts = pki_min_u32((uint32_t)(dt / CROWD_LONGEST_PART) + 1, CROWD_MOST_PARTS);
    CrowdPass pass = {.dt = (float)(dt / parts), .whole_dt = (float)dt, .first = true};
    while (pass.update_mask < CROWD_RAREST_UPDATE && dt * (2 * pass.update_mask + 2) < CROWD_UPDATE_INTERVAL)
        pass.update_mask = 2 * pass.update_mask + 1;
    for (uint32_t part = 0; part < parts && pki_bodies_gather(world, pass.dt, &pass.crowd); part++) {
        if (world->movers->crossers.count) pki_connections_schedule(world, pass.crowd.widest);
        if (world->movers->door_users.count) pki_doors_operate(world, pass.dt);
        pki_run_parallel(world, world->agents.count,
                         world->agents.count < 8 * MOVE_LARGE_CROWD ? CROWD_GRAIN : 4 * CROWD_GRAIN, crowd_step_range,
                         &pass);
        pass.first = false;
    }
}
