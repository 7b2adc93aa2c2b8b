/* The move phase: steps each agent against copies of the bodies. */
#include "move/steering.h"
#include "query/ground_changes.h"
#include "query/ground_steps.h"

/* A longer step is taken in parts, so that crowds behave alike at any step rate. */
#define CROWD_LONGEST_PART (1 / 29.0)
#define CROWD_UPDATE_INTERVAL (1 / 14.0)
#define CROWD_USUAL_RANGE 4.5f

enum {
    CROWD_MOST_PARTS = 8,
    CROWD_RAREST_UPDATE = 255,
    CROWD_UPDATE_RUN = 8, /* consecutive agents that update in the same step, which suits branch prediction */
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

/* Agents are not sorted by place, so in a large crowd each would miss the cache on its triangle and its neighbours.
 * This starts to load those for the runs of agents from `next` on, each stage once the one before has had time to come.
 */
static void crowd_prefetch(const MoveStep *step, const CrowdPass *pass, uint32_t next, uint32_t end) {
    const pk_world *world = step->ref.job->world;
    const Movers *movers = world->movers;
    for (uint32_t index = next; step->ref.ground.is_mapped && index < pki_min_u32(next + CROWD_UPDATE_RUN, end);
         index++)
        if (movers->bodies.at[index].flags & BODY_CRUISES)
            pki_ground_prefetch(&step->ref.ground, movers->all.at[index].motion.nav.polygon);
    for (int stage = PREFETCH_BODIES; stage >= PREFETCH_CELLS; stage--, next += CROWD_UPDATE_RUN) {
        if (!crowd_updates(world, pass, next)) continue;
        for (uint32_t index = next; index < pki_min_u32(next + CROWD_UPDATE_RUN, movers->bodies.count); index++)
            if (movers->bodies.at[index].flags & BODY_WALKS)
                pki_neighbours_prefetch(movers, index, CROWD_USUAL_RANGE, (PrefetchStage)stage);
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
    step.prefetches = world->agents.count >= MOVE_LARGE_CROWD;
    step.turns.count = 0;
    step.cruise = step.asks_footing ? NULL : &cruise;
    const Body *bodies = world->movers->bodies.at;
    uint32_t busy = 0;
    for (uint32_t run = begin, after; run < end; run = after) {
        after = pki_min_u32(run - run % CROWD_UPDATE_RUN + CROWD_UPDATE_RUN, end);
        const bool updates = crowd_updates(world, pass, run);
        const uint32_t cruises = updates || !step.cruise || step.has_closed_doors ? 0 : BODY_CRUISES;
        if (step.prefetches) crowd_prefetch(&step, pass, after, end);
        for (uint32_t index = run; index < after; index++) {
            const uint32_t flags = bodies[index].flags;
            busy += flags & BODY_BUSY;
            if (flags & cruises)
                cruise.agents[cruise.count++] = index;
            else if (flags & BODY_BUSY ||
                     (updates && flags & BODY_RESTS && !pki_walk_rest(world, index, step.widest, pass->whole_dt)))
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
    for (uint32_t part = 0; part < parts && pki_bodies_gather(world, pass.dt, &pass.crowd); part++) {
        if (world->movers->crossers.count) pki_connections_schedule(world, pass.crowd.widest);
        if (world->movers->door_users.count) pki_doors_operate(world, pass.dt);
        pki_run_parallel(world, world->agents.count,
                         world->agents.count < 8 * MOVE_LARGE_CROWD ? CROWD_GRAIN : 4 * CROWD_GRAIN, crowd_step_range,
                         &pass);
        pass.first = false;
    }
}
