/* The move phase: copies the bodies, indexes them, and steps each agent against the copies. */
#include "move/steering.h"
#include "query/ground_changes.h"
#include "scene/grid_scan.h"

/* A longer step is taken in parts, so that crowds behave alike at any step rate. */
#define CROWD_LONGEST_PART (1 / 29.0)
#define CROWD_UPDATE_INTERVAL (1 / 14.0)
#define CROWD_CELL_SIZE 3.0f
#define CROWD_CLAIM_CELL_SIZE 8.0f
#define CROWD_USUAL_RANGE 4.5f

enum {
    CROWD_MOST_PARTS = 8,
    CROWD_LARGE = 4096,
    CROWD_RAREST_UPDATE = 255,
    CROWD_UPDATE_RUN = 8, /* consecutive agents that update in the same step, which suits branch prediction */
    CROWD_GRAIN = 256,
    CROWD_COPY_GRAIN = 1024
};

typedef struct CrowdPass {
    float dt, whole_dt;
    bool first;
    float widest, fastest;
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

static uint32_t crowd_body_flags(const pk_world *world, uint32_t index) {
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

static void crowd_copy_body(const pk_world *world, uint32_t index, bool has_areas, Body *body) {
    const Agent *agent = &world->agents.at[index];
    const Mover *mover = &world->movers->all.at[index];
    uint32_t flags = crowd_body_flags(world, index) | (agent->flags & AGENT_VIRTUAL ? 0 : BODY_SOLID);
    *body =
        (Body){agent->position, agent->radius, v3_plan(agent->velocity), mover->avoid.chosen, .flags = (uint16_t)flags};
    body->top_speed = flags & BODY_DRIVEN ? v2_length(v3_plan(mover->order.goal)) : pki_mover_speed(agent, mover);
    if (has_areas && flags & (BODY_BUSY | BODY_YIELDS)) body->top_speed *= pki_ground_speed(world, agent->position);
    /* It may be slowing down, or be carried by the host. */
    float speed_squared = v2_dot(body->velocity, body->velocity);
    if (speed_squared > 1.01f * body->top_speed * body->top_speed) body->top_speed = sqrtf(speed_squared);
    if (mover->motion.footing != FOOTING_CONNECTION) {
        pki_way_describe(agent, mover, body);
        return;
    }
    /* It keeps its landing place free by seeming to stand there. */
    body->position = mover->motion.nav.at;
    body->velocity = (Vec2){0};
}

static void crowd_copy_range(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    (void)data;
    const pk_world *world = job->world;
    Body *bodies = world->movers->bodies.at;
    bool has_areas = pki_ground_has_areas(world);
    for (uint32_t index = begin; index < end; index++) {
        if (pki_agent_alive(&world->agents.at[index]))
            crowd_copy_body(world, index, has_areas, &bodies[index]);
        else
            bodies[index] = (Body){0};
    }
}

/* False if nobody has anything to do, or memory ran out. */
static bool crowd_gather(pk_world *world, CrowdPass *pass) {
    Movers *movers = world->movers;
    Grid *grid = &movers->grid;
    uint32_t count = world->agents.count, busy = 0;
    if (!ARRAY_RESIZE(&world->allocator, movers->bodies, count) ||
        !ARRAY_RESIZE(&world->allocator, movers->errands, count) ||
        !ARRAY_RESERVE(&world->allocator, grid->input, count) ||
        !ARRAY_RESERVE(&world->allocator, movers->crossers, count) ||
        !ARRAY_RESERVE(&world->allocator, movers->door_users, count) ||
        !pki_grid_reserve(&movers->claims, &world->allocator, count)) {
        world->lost_memory = movers->may_move[0] = true;
        return false;
    }
    pki_run_parallel(world, count, CROWD_COPY_GRAIN, crowd_copy_range, NULL);
    if (world->lost_memory) {
        movers->may_move[0] = true;
        return false;
    }
    uint32_t solid = movers->crossers.count = movers->door_users.count = movers->claims.input.count = 0;
    float widest = 0, fastest = 0;
    for (uint32_t index = 0; index < count; index++) {
        const Body *body = &movers->bodies.at[index];
        busy |= body->flags & BODY_BUSY;
        if (body->flags & BODY_CROSSES) movers->crossers.at[movers->crossers.count++] = index;
        if (body->flags & BODY_USES_DOOR) movers->door_users.at[movers->door_users.count++] = index;
        if (!(body->flags & BODY_SOLID)) continue;
        grid->input.at[solid++] = (GridPoint){body->position.x, body->position.z, index};
        if (body->claimed_width > 0) movers->claims.input.at[movers->claims.input.count++] = grid->input.at[solid - 1];
        widest = pki_max(widest, body->radius);
        fastest = pki_max(fastest, body->top_speed);
    }
    grid->input.count = solid;
    pass->widest = widest;
    pass->fastest = fastest;
    if (!busy) return false;
    movers->may_move[0] = true;
    bool indexed =
        !movers->claims.input.count || pki_grid_build(&movers->claims, &world->allocator, CROWD_CLAIM_CELL_SIZE);
    if (indexed && pki_grid_build(grid, &world->allocator, CROWD_CELL_SIZE)) return true;
    world->lost_memory = true;
    return false;
}

static bool crowd_updates(const pk_world *world, const CrowdPass *pass, uint32_t index) {
    return ((world->clock.step + index / CROWD_UPDATE_RUN) & pass->update_mask) == 0;
}

/* Agents are not sorted by place, so each would miss the cache on its triangle, and in a large crowd on its neighbours.
 */
static void crowd_prefetch(const MoverRef *ref, const CrowdPass *pass, uint32_t index) {
    const pk_world *world = ref->job->world;
    const Mover *mover = &world->movers->all.at[index + 4];
    if (ref->ground.is_mapped && mover->motion.footing != FOOTING_UNKNOWN && mover->motion.on_mesh)
        pki_ground_prefetch(&ref->ground, mover->motion.nav);
    if (world->agents.count < CROWD_LARGE) return;
    const Grid *grid = &world->movers->grid;
    const Body *bodies = world->movers->bodies.at;
    if (crowd_updates(world, pass, index + 4))
        pki_grid_prefetch(grid, v3_plan(bodies[index + 4].position), CROWD_USUAL_RANGE, false);
    if (crowd_updates(world, pass, index + 2))
        pki_grid_prefetch(grid, v3_plan(bodies[index + 2].position), CROWD_USUAL_RANGE, true);
}

static void crowd_step_range(JobContext *job, uint32_t begin, uint32_t end, void *data) {
    const CrowdPass *pass = data;
    MoveStep step;
    step.ref = pki_mover_ref(job, PKI_NONE);
    step.widest = pass->widest;
    step.fastest = pass->fastest;
    step.has_areas = pki_ground_has_areas(job->world);
    step.has_closed_doors = pki_ground_has_closed_doors(job->world);
    for (uint32_t index = begin; index < end; index++) {
        if (index + 4 < end) crowd_prefetch(&step.ref, pass, index);
        step.updates = crowd_updates(job->world, pass, index);
        step.body = &job->world->movers->bodies.at[index];
        if (!(step.body->flags & (step.updates ? BODY_BUSY | BODY_YIELDS : BODY_BUSY))) continue;
        pki_mover_bind(&step.ref, index);
        /* The host applies one velocity for the whole step. */
        step.host_moves = step.ref.agent->flags & AGENT_HOST_MOVES;
        if (step.host_moves && !pass->first) continue;
        step.dt = step.host_moves ? pass->whole_dt : pass->dt;
        pki_walk_step(&step);
        job->work.movers += pass->first && step.body->flags & BODY_BUSY;
    }
}

void pki_move_step(pk_world *world) {
    if (world->dt <= 0 || !pki_move_take_hints(world, world->movers->may_move)) return;
    double dt = pki_seconds(world->dt);
    uint32_t parts = pki_min_u32((uint32_t)(dt / CROWD_LONGEST_PART) + 1, CROWD_MOST_PARTS);
    CrowdPass pass = {.dt = (float)(dt / parts), .whole_dt = (float)dt, .first = true};
    while (pass.update_mask < CROWD_RAREST_UPDATE && dt * (2 * pass.update_mask + 2) < CROWD_UPDATE_INTERVAL)
        pass.update_mask = 2 * pass.update_mask + 1;
    for (uint32_t part = 0; part < parts && crowd_gather(world, &pass); part++) {
        if (world->movers->crossers.count) pki_connections_schedule(world, pass.widest);
        if (world->movers->door_users.count) pki_doors_operate(world, pass.dt);
        pki_run_parallel(world, world->agents.count, CROWD_GRAIN, crowd_step_range, &pass);
        pass.first = false;
    }
}
