/* The module: its definitions, its state, and what happens when the host places a body. */
#include "move/planning.h"
#include "move/steering.h"

enum {
    /* About 0.4 ms of searching. */
    DEFAULT_PATH_BUDGET = 20000
};

static const pk_key move_limit_keys[] = {
    PK_KEY(MoveLimits, acceleration, FLOAT, "0",
           "How fast its velocity changes, in metres a second each second. 0: at once.", .max = PK_MAX_COORDINATE),
    PK_KEY(MoveLimits, deceleration, FLOAT, "0",
           "How fast it slows into stops and corners, in metres a second each second. 0: at its acceleration.",
           .max = PK_MAX_COORDINATE),
    PK_KEY(MoveLimits, corner_speed, FLOAT, "0",
           "The speed at which it takes a corner of 90 degrees or more. 0: it does not slow.",
           .max = PK_MAX_COORDINATE),
    PK_KEY(MoveLimits, spins, BOOL, "true",
           "False: a turn that it is told to make, like any other, slows after 125 degrees one way on the spot."),
    PK_KEY(MoveLimits, turn_rate, FLOAT, "0",
           "How fast it turns, in degrees a second. 0: at once when told to, and at 720 as it walks.", .max = 1e6),
};
static const pk_schema move_limit_schema = PK_SCHEMA("movement", move_limit_keys);

static bool move_create(pk_world *world) {
    Movers *movers = world->movers = pki_alloc(&world->allocator, 1, sizeof *movers);
    if (!movers) return false;
    movers->planner.budget = DEFAULT_PATH_BUDGET;
    return STATE_COLUMN(world, movers->all) && STATE_COLUMN(world, movers->routes) &&
           STATE_COLUMN(world, movers->patrols) && STATE_ARRAY(world, movers->errand_places) &&
           STATE_ARRAY(world, movers->errands) && STATE_COLUMN(world, movers->requests) &&
           STATE_COLUMN(world, movers->search_due) && STATE_FIXED(world, movers->planner);
}

static void move_destroy(pk_world *world) {
    Movers *movers = world->movers;
    if (!movers) return;
    ARRAY_FREE(&world->allocator, movers->bodies);
    ARRAY_FREE(&world->allocator, movers->frozen_goals);
    ARRAY_FREE(&world->allocator, movers->crossers);
    ARRAY_FREE(&world->allocator, movers->door_users);
    pki_body_index_free(&movers->index, &world->allocator);
    pki_grid_free(&movers->claims, &world->allocator);
    pki_grid_free(&movers->pressers, &world->allocator);
    pki_free(&world->allocator, movers);
}

static void move_compile(Compiler *compiler) {
    Definitions *defs = compiler->defs;
    defs->move = ARENA_NEW(compiler->arena, MoveDefs, 1);
    if (!defs->move || !(defs->move->limits = ARENA_NEW(compiler->arena, MoveLimits, defs->type_count))) return;
    for (uint32_t type = 0; type < defs->type_count; type++)
        pki_item_read_part(compiler->assets, defs->types[type].item, &move_limit_schema, &defs->move->limits[type]);
    /* The queue is created after this module, so this is the first chance. */
    pki_doors_join_commands(compiler->world);
}

static void move_remove(pk_world *world, uint32_t index) {
    MoverRef ref = pki_mover_ref(pki_main_job(world), index);
    if (!pki_errands_of(world->movers, index)) return;
    pki_door_let_go(&ref);
    *pki_mover_errands(&ref) = (Errands){0};
}

static void move_placed(pk_world *world, uint32_t index) {
    MoverRef ref = pki_mover_ref(pki_main_job(world), index);
    Mover *mover = ref.mover;
    Motion *motion = &mover->motion;
    const Agent *agent = ref.agent;
    bool host_moves = agent->flags & AGENT_HOST_MOVES;
    if (host_moves && motion->footing == FOOTING_CONNECTION) return;
    if (motion->footing != FOOTING_UNKNOWN && v3_equal(agent->position, motion->nav.at)) return;
    motion->footing = FOOTING_UNKNOWN;
    motion->carry = (Vec2){0};
    mover->follow.strayed = true;
    mover->avoid.clearance = 0;

    /* A host that moves the body sets its position every step. Only a teleport makes the path useless. */
    bool teleported = v3_distance(agent->position, motion->nav.at) > 1.5f + pki_mover_speed(agent, mover) / 4;
    if (pki_mover_has_ended(mover)) {
        if (teleported || !host_moves) pki_move_stop(ref.job, index, MOVE_OWNER_NONE);
    } else if (teleported && pki_mover_has_goal(mover)) {
        if (pki_detour_stage(world, index) != DETOUR_NONE) pki_mover_errands(&ref)->detour.stage = DETOUR_UNDER_WAY;
        pki_route_clear(mover);
        mover->awaits_path = false;
        mover->order.status = PK_MOVE_PLANNING;
        ref.route->serial++;
        pki_route_request(&ref, REQUEST_SEARCH);
    }
    if (teleported) mover->follow.coast_for = 0;
    mover->at_door &= !teleported;
    if (teleported && mover->order.rest == REST_LINGERING) mover->order.rest = REST_NONE;
    if (host_moves && pki_mover_has_path(mover))
        mover->follow.carried +=
            pki_mover_remaining(mover, motion->nav.at) - pki_mover_remaining(mover, agent->position);
    motion->nav.at = agent->position;
}

static void move_restored(pk_world *world) {
    world->movers->may_move[0] = world->movers->may_plan[0] = true;
}

const Module pki_move_module = {.name = "move",
                                .type_keys = &move_limit_schema,
                                .asker = ASKER_MOVE,
                                .create = move_create,
                                .destroy = move_destroy,
                                .compile = move_compile,
                                .remove = move_remove,
                                .placed = move_placed,
                                .archive = pki_move_archive,
                                .restored = move_restored,
                                .answer = pki_move_answer};
