/* The move phase: copies the bodies, indexes them, and steps each agent against the copies. */
#include "move/walk.h"
#include "scene/grid_scan.h"

/* A longer step is taken in parts, so that crowds behave alike at any step rate. */
#define CROWD_LONGEST_PART (1 / 29.0)
#define CROWD_LOOK_INTERVAL (1 / 14.0)
#define CROWD_CELL_SIZE 3.0f
#define CROWD_USUAL_RANGE 4.5f
/* One who is driven outranks everybody, and those with no errand, nobody. */
#define RANK_OF_THE_DRIVEN 1000.0f
#define RANK_OF_THE_CORNERED 500.0f
#define RANK_OF_THE_CRAWLING (-500.0f) /* above one demotion, so that it still gets its turn in a jam */
#define RANK_OF_THE_RETURNING (-10000.0f)
#define RANK_OF_THE_IDLE (-1e9f)
#define RANK_OF_A_DEMOTION 1000.0f

enum {
    CROWD_MOST_PARTS = 8,
    CROWD_LARGE = 4096,
    CROWD_RAREST_LOOK = 255,
    CROWD_LOOK_RUN = 8, /* neighbouring slots that look in the same step, which suits branch prediction */
    CROWD_GRAIN = 256,
    CROWD_COPY_GRAIN = 1024
};

typedef struct CrowdPass {
    float dt, whole_dt;
    bool first;
    float widest, fastest;
    uint32_t look_mask; /* agents look around in one step of every power of two */
} CrowdPass;

static bool crowd_is_busy(const Mover *mover) {
    uint32_t unsettled =
        MOVER_MOVED | MOVER_SWERVED | MOVER_PUSHED | MOVER_ESCAPES | MOVER_TURNING | MOVER_CROSSING | MOVER_DISPLACED;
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
    if (mover->flags & MOVER_ESCAPES) flags |= BODY_INSISTS | BODY_ESCAPES;
    if (able && pki_mover_has_path(mover))
        return flags | BODY_WALKS | BODY_YIELDS | (mover->held_up > AVOID_PATIENCE ? BODY_INSISTS : 0);
    if (able && crowd_yields(world, slot)) flags |= BODY_YIELDS;
    if (pki_mover_has_ended(mover) || mover->flags & MOVER_LINGERS) flags |= BODY_ENDED;
    bool waiting = mover->status == PK_MOVE_PLANNING || mover->status == PK_MOVE_WALKING;
    if (waiting || mover->flags & (MOVER_DISPLACED | MOVER_PUSHED | MOVER_ESCAPES)) return flags;
    return flags | BODY_SETTLED | (mover->status != PK_MOVE_IDLE || !(flags & BODY_YIELDS) ? BODY_HOLDS : 0);
}

/* A member that crawls has next to no way to go, and would outrank the very straggler that its squad has slowed for. */
static float crowd_class(const Agent *agent, const Mover *mover) {
    if (mover->flags & MOVER_DISPLACED) return RANK_OF_THE_RETURNING;
    bool in_ranks = mover->owner == MOVE_OWNER_SQUAD && mover->flags & MOVER_GIVES_WAY;
    return in_ranks && mover->speed > 0 && mover->speed < agent->speed / 3 ? RANK_OF_THE_CRAWLING : 0;
}

static Body crowd_body(const pk_world *world, uint32_t slot) {
    const Agent *agent = &world->agents.at[slot];
    const Mover *mover = &world->movers->all.at[slot];
    Body body = {agent->position, agent->radius, v3_plan(agent->velocity), mover->intent, RANK_OF_THE_IDLE};
    body.flags = (uint16_t)(crowd_body_flags(world, slot) | (agent->flags & AGENT_VIRTUAL ? 0 : BODY_SOLID));
    body.top_speed = pki_mover_speed(agent, mover);
    if (body.flags & BODY_DRIVEN) {
        body.rank = RANK_OF_THE_DRIVEN;
        body.top_speed = v2_length(v3_plan(mover->goal));
    }
    /* It may be slowing down, or be carried by the host. */
    float speed_squared = v2_dot(body.velocity, body.velocity);
    if (speed_squared > 1.01f * body.top_speed * body.top_speed) body.top_speed = sqrtf(speed_squared);
    if (body.flags & BODY_WALKS)
        body.rank = crowd_class(agent, mover) - (float)mover->demotions * RANK_OF_A_DEMOTION -
                    pki_mover_remaining(mover, agent->position);
    if (body.flags & BODY_ESCAPES) {
        body.rank = RANK_OF_THE_CORNERED;
    } else if (mover->flags & MOVER_PUSHED && mover->rank > body.rank && mover->push_wear <= AVOID_MOST_WEAR) {
        body.rank = mover->rank;
        body.push_wear = (uint16_t)mover->push_wear;
    }
    return body;
}

static void crowd_copy_range(Lane *lane, uint32_t begin, uint32_t end, void *data) {
    (void)data;
    const pk_world *world = lane->world;
    Body *bodies = world->movers->bodies.at;
    for (uint32_t slot = begin; slot < end; slot++)
        bodies[slot] = pki_agent_alive(&world->agents.at[slot]) ? crowd_body(world, slot) : (Body){0};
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
    pki_run_parallel(world, count, CROWD_COPY_GRAIN, crowd_copy_range, NULL);
    if (world->lost_memory) {
        movers->may_move[0] = true;
        return false;
    }
    uint32_t solid = 0;
    float widest = 0, fastest = 0;
    for (uint32_t slot = 0; slot < count; slot++) {
        const Body *body = &movers->bodies.at[slot];
        busy |= body->flags & BODY_BUSY;
        if (!(body->flags & BODY_SOLID)) continue;
        grid->input.at[solid++] = (GridPoint){body->position.x, body->position.z, slot};
        widest = pki_max(widest, body->radius);
        fastest = pki_max(fastest, body->top_speed);
    }
    grid->input.count = solid;
    pass->widest = widest;
    pass->fastest = fastest;
    if (!busy) return false;
    movers->may_move[0] = true;
    if (pki_grid_build(grid, &world->allocator, CROWD_CELL_SIZE)) return true;
    world->lost_memory = true;
    return false;
}

static bool crowd_looks(const pk_world *world, const CrowdPass *pass, uint32_t slot) {
    return ((world->clock.step + slot / CROWD_LOOK_RUN) & pass->look_mask) == 0;
}

/* Agents lie in no order of place, so each would wait for its triangle, and in a large crowd for its neighbours. */
static void crowd_prefetch(const Walker *walker, const CrowdPass *pass, uint32_t slot) {
    const pk_world *world = walker->lane->world;
    const Mover *mover = &world->movers->all.at[slot + 4];
    if (walker->ground.is_mapped && mover->flags & MOVER_LOCATED && mover->flags & MOVER_ON_MESH)
        pki_ground_prefetch(&walker->ground, mover->foothold);
    if (world->agents.count < CROWD_LARGE) return;
    const Grid *grid = &world->movers->grid;
    const Body *bodies = world->movers->bodies.at;
    if (crowd_looks(world, pass, slot + 4))
        pki_grid_prefetch(grid, v3_plan(bodies[slot + 4].position), CROWD_USUAL_RANGE, false);
    if (crowd_looks(world, pass, slot + 2))
        pki_grid_prefetch(grid, v3_plan(bodies[slot + 2].position), CROWD_USUAL_RANGE, true);
}

static void crowd_step_range(Lane *lane, uint32_t begin, uint32_t end, void *data) {
    const CrowdPass *pass = data;
    Stride stride;
    stride.walker = pki_walker(lane);
    stride.widest = pass->widest;
    stride.fastest = pass->fastest;
    for (uint32_t slot = begin; slot < end; slot++) {
        if (slot + 4 < end) crowd_prefetch(&stride.walker, pass, slot);
        stride.looks = crowd_looks(lane->world, pass, slot);
        stride.body = &lane->world->movers->bodies.at[slot];
        if (!(stride.body->flags & (stride.looks ? BODY_BUSY | BODY_YIELDS : BODY_BUSY))) continue;
        pki_walker_bind(&stride.walker, slot);
        /* The host applies one velocity for the whole step. */
        bool host_moves = stride.walker.agent->flags & AGENT_HOST_MOVES;
        if (host_moves && !pass->first) continue;
        stride.dt = host_moves ? pass->whole_dt : pass->dt;
        pki_walk_step(&stride);
        lane->work.movers += pass->first && stride.body->flags & BODY_BUSY;
    }
}

void pki_move_step(pk_world *world) {
    if (world->dt <= 0 || !pki_move_take_hints(world, world->movers->may_move)) return;
    double dt = pki_seconds(world->dt);
    uint32_t parts = pki_min_u32((uint32_t)(dt / CROWD_LONGEST_PART) + 1, CROWD_MOST_PARTS);
    CrowdPass pass = {.dt = (float)(dt / parts), .whole_dt = (float)dt, .first = true};
    while (pass.look_mask < CROWD_RAREST_LOOK && dt * (2 * pass.look_mask + 2) < CROWD_LOOK_INTERVAL)
        pass.look_mask = 2 * pass.look_mask + 1;
    for (uint32_t part = 0; part < parts && crowd_gather(world, &pass); part++) {
        pki_run_parallel(world, world->agents.count, CROWD_GRAIN, crowd_step_range, &pass);
        pass.first = false;
    }
}
