/* The move phase: copies the bodies, indexes them, and steps each agent against the copies. */
#include "move/walk.h"

/* A longer step is taken in parts, so that crowds behave alike at any step rate. */
#define CROWD_LONGEST_PART (1 / 29.0)
#define CROWD_CELL_SIZE 3.0f
/* One who is driven outranks everybody, and those with no errand, nobody. */
#define RANK_OF_THE_DRIVEN 1000.0f
#define RANK_OF_THE_RETURNING (-10000.0f)
#define RANK_OF_THE_IDLE (-1e9f)
#define RANK_OF_A_DEMOTION 1000.0f

enum {
    CROWD_MOST_PARTS = 8,
    CROWD_GRAIN = 256
};

typedef struct CrowdPass {
    float dt, whole_dt;
    bool first;
    float widest;
} CrowdPass;

static bool crowd_is_busy(const Mover *mover) {
    uint32_t unsettled = MOVER_MOVED | MOVER_SWERVED | MOVER_PUSHED | MOVER_TURNING | MOVER_CROSSING | MOVER_DISPLACED;
    if (pki_mover_has_path(mover) || mover->face_for > 0 || mover->flags & unsettled) return true;
    if (mover->status == PK_MOVE_DRIVEN) return mover->goal.x != 0 || mover->goal.z != 0;
    return mover->flags & MOVER_KEPT_OFF && mover->status == PK_MOVE_ARRIVED;
}

/* An agent with no brain and no order never does, and neither does one that a player drives. */
static bool crowd_yields(const pk_world *world, uint32_t slot) {
    const Mover *mover = &world->movers->all.at[slot];
    if (mover->status != PK_MOVE_IDLE) return mover->status != PK_MOVE_DRIVEN;
    return mover->flags & MOVER_GIVES_WAY || (world->movers->has_brain && world->movers->has_brain(world, slot));
}

static uint32_t crowd_body_flags(const pk_world *world, uint32_t slot) {
    const Mover *mover = &world->movers->all.at[slot];
    uint32_t flags = (crowd_is_busy(mover) ? BODY_BUSY : 0) | (mover->flags & MOVER_LEADS ? BODY_LEADS : 0);
    bool able = pki_mover_speed(&world->agents.at[slot], mover) > 0;
    if (mover->status == PK_MOVE_DRIVEN && flags & BODY_BUSY) return flags | BODY_DRIVEN | BODY_INSISTS;
    if (mover->flags & MOVER_PUSHED) flags |= BODY_INSISTS;
    if (able && pki_mover_has_path(mover))
        return flags | BODY_WALKS | BODY_YIELDS | (mover->held_up > AVOID_PATIENCE ? BODY_INSISTS : 0);
    if (able && crowd_yields(world, slot)) flags |= BODY_YIELDS;
    bool ended = mover->status == PK_MOVE_ARRIVED || mover->status == PK_MOVE_FAILED;
    if (ended) flags |= BODY_ENDED;
    bool waiting = mover->status == PK_MOVE_PLANNING || mover->status == PK_MOVE_WALKING;
    if (waiting || mover->flags & (MOVER_DISPLACED | MOVER_PUSHED)) return flags;
    return flags | BODY_SETTLED | (mover->status != PK_MOVE_IDLE || !(flags & BODY_YIELDS) ? BODY_HOLDS : 0);
}

static Body crowd_body(const pk_world *world, uint32_t slot) {
    const Agent *agent = &world->agents.at[slot];
    const Mover *mover = &world->movers->all.at[slot];
    Body body = {agent->position, agent->radius, v3_plan(agent->velocity), mover->intent, RANK_OF_THE_IDLE};
    body.flags = crowd_body_flags(world, slot);
    if (body.flags & BODY_DRIVEN) body.rank = RANK_OF_THE_DRIVEN;
    if (body.flags & BODY_WALKS)
        body.rank = (mover->flags & MOVER_DISPLACED ? RANK_OF_THE_RETURNING : 0) -
                    (float)mover->demotions * RANK_OF_A_DEMOTION - pki_mover_remaining(mover, agent->position);
    if (mover->flags & MOVER_PUSHED) body.rank = pki_max(body.rank, mover->rank);
    return body;
}

/* False if nobody has anything to do, or memory ran out. */
static bool crowd_gather(pk_world *world, CrowdPass *pass) {
    Movers *movers = world->movers;
    Grid *grid = &movers->grid;
    uint32_t count = world->agents.count, busy = 0;
    if (!ARRAY_RESIZE(&world->allocator, movers->bodies, count) ||
        !ARRAY_RESERVE(&world->allocator, grid->input, count)) {
        world->lost_memory = movers->may_move[0] = true;
        return false;
    }
    grid->input.count = 0;
    pass->widest = 0;
    for (uint32_t slot = 0; slot < count; slot++) {
        const Agent *agent = &world->agents.at[slot];
        Body *body = &movers->bodies.at[slot];
        body->flags = 0;
        if (!pki_agent_alive(agent)) continue;
        *body = crowd_body(world, slot);
        busy |= body->flags & BODY_BUSY;
        if (agent->flags & AGENT_VIRTUAL) continue;
        grid->input.at[grid->input.count++] = (GridPoint){agent->position.x, agent->position.z, slot};
        pass->widest = pki_max(pass->widest, agent->radius);
    }
    if (!busy) return false;
    movers->may_move[0] = true;
    if (pki_grid_build(grid, &world->allocator, CROWD_CELL_SIZE)) return true;
    world->lost_memory = true;
    return false;
}

static void crowd_step_range(Lane *lane, uint32_t begin, uint32_t end, void *data) {
    const CrowdPass *pass = data;
    Stride stride;
    stride.walker = pki_walker(lane);
    for (uint32_t slot = begin; slot < end; slot++) {
        stride.body = &lane->world->movers->bodies.at[slot];
        if (!(stride.body->flags & (BODY_BUSY | BODY_YIELDS))) continue;
        pki_walker_bind(&stride.walker, slot);
        /* The host applies one velocity for the whole step. */
        bool host_moves = stride.walker.agent->flags & AGENT_HOST_MOVES;
        if (host_moves && !pass->first) continue;
        stride.dt = host_moves ? pass->whole_dt : pass->dt;
        pki_walk_step(&stride, pass->widest);
        lane->work.movers += pass->first && stride.body->flags & BODY_BUSY;
    }
}

void pki_move_step(pk_world *world) {
    if (world->dt <= 0 || !pki_move_take_hints(world, world->movers->may_move)) return;
    double dt = pki_seconds(world->dt);
    uint32_t parts = pki_min_u32((uint32_t)(dt / CROWD_LONGEST_PART) + 1, CROWD_MOST_PARTS);
    CrowdPass pass = {.dt = (float)(dt / parts), .whole_dt = (float)dt, .first = true};
    for (uint32_t part = 0; part < parts && crowd_gather(world, &pass); part++) {
        pki_run_parallel(world, world->agents.count, CROWD_GRAIN, crowd_step_range, &pass);
        pass.first = false;
    }
}
