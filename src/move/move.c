/* The module: its definitions, its state and how that is saved. */
#include "move/route.h"

enum {
    /* About 0.4 ms of searching. */
    DEFAULT_PATH_BUDGET = 20000
};

static const pk_key gait_keys[] = {
    PK_KEY(Gait, acceleration, FLOAT, "0", "How fast its velocity changes, in metres a second each second. 0: at once.",
           .max = PK_MAX_COORDINATE),
    PK_KEY(Gait, turn_rate, FLOAT, "0", "How fast it turns, in degrees a second. 0: at once.", .max = 1e6),
};
static const pk_schema gait_schema = PK_SCHEMA("movement", gait_keys);

/* clang-format off */
#define MOVER_FLOATS(member, count) {#member, PK_TYPE_FLOAT, offsetof(Mover, member), NULL, NULL, NULL, count, 0}
/* clang-format on */
static const pk_field mover_fields[] = {
    PK_FIELD(Mover, flags, UINT32),
    PK_FIELD(Mover, status, UINT8),
    PK_FIELD(Mover, owner, UINT8),
    PK_FIELD(Mover, next, UINT8),
    PK_FIELD(Mover, beyond, FLOAT),
    {"foothold", PK_TYPE_POSITION, offsetof(Mover, foothold.at), NULL, NULL, NULL, 1, 0},
    {"polygon", PK_TYPE_UINT32, offsetof(Mover, foothold.polygon), NULL, NULL, NULL, 1, 0},
    MOVER_FLOATS(carry, 2),
    MOVER_FLOATS(velocity, 2),
    MOVER_FLOATS(intent, 2),
    PK_FIELD(Mover, goal, POSITION),
    PK_FIELD(Mover, within, FLOAT),
    PK_FIELD(Mover, speed, FLOAT),
    PK_FIELD(Mover, rank, FLOAT),
    PK_FIELD(Mover, push_wear, UINT32),
    PK_FIELD(Mover, cornered, FLOAT),
    PK_FIELD(Mover, held_up, FLOAT),
    PK_FIELD(Mover, clearance, FLOAT),
    PK_FIELD(Mover, carried, FLOAT),
    PK_FIELD(Mover, jammed, FLOAT),
    PK_FIELD(Mover, demotions, UINT32),
    PK_FIELD(Mover, headway, FLOAT),
    PK_FIELD(Mover, stall, FLOAT),
    PK_FIELD(Mover, look_in, FLOAT),
    PK_FIELD(Mover, heading, FLOAT),
    PK_FIELD(Mover, facing, FLOAT),
    PK_FIELD(Mover, face_for, FLOAT),
    PK_FIELD(Mover, side, FLOAT),
};
static const pk_table mover_table = PK_TABLE(Mover, mover_fields);

static const pk_field route_fields[] = {
    PK_FIELD(Route, start, POSITION),    PK_FIELD(Route, end_polygon, UINT32),
    PK_FIELD(Route, connection, UINT32), PK_FIELD(Route, connection_corner, UINT32),
    PK_FIELD(Route, serial, UINT32),     PK_FIELD(Route, drift, FLOAT),
};
static const pk_table route_table = PK_TABLE(Route, route_fields);

static const pk_field corner_fields[] = {{"at", PK_TYPE_POSITION, 0, NULL, NULL, NULL, 1, 0}};
static const pk_table corner_table = {"Corner", corner_fields, 1, sizeof(pk_field), sizeof(Vec3), 0};

static const pk_field request_fields[] = {{"kind", PK_TYPE_UINT8, 0, NULL, NULL, NULL, 1, 0}};
static const pk_table request_table = {"PathRequest", request_fields, 1, sizeof(pk_field), sizeof(uint8_t), 0};

typedef struct Planner Planner;
static const pk_field planner_fields[] = {
    PK_FIELD(Planner, budget, UINT32),       PK_FIELD(Planner, debt, UINT32),
    PK_FIELD(Planner, mean_work, UINT32),    PK_FIELD(Planner, cursor, UINT32),
    PK_FIELD(Planner, door_version, UINT32), PK_FIELD(Planner, long_serial, UINT32),
    PK_FIELD(Planner, long_work, UINT32),    PK_FIELD(Planner, long_agent, AGENT),
    PK_FIELD(Planner, long_from, POSITION),  PK_FIELD(Planner, long_goal, POSITION),
};
static const pk_table planner_table = PK_TABLE(Planner, planner_fields);

static bool move_create(pk_world *world) {
    Movers *movers = world->movers = pki_alloc(&world->allocator, 1, sizeof *movers);
    if (!movers) return false;
    movers->planner.budget = DEFAULT_PATH_BUDGET;
    return STATE_COLUMN(world, movers->all) && STATE_COLUMN(world, movers->routes) &&
           STATE_COLUMN(world, movers->requests) && STATE_FIXED(world, movers->planner);
}

static void move_destroy(pk_world *world) {
    Movers *movers = world->movers;
    if (!movers) return;
    ARRAY_FREE(&world->allocator, movers->bodies);
    pki_grid_free(&movers->grid, &world->allocator);
    pki_free(&world->allocator, movers);
}

static void move_compile(Compiler *compiler) {
    Definitions *defs = compiler->defs;
    defs->move = ARENA_NEW(compiler->arena, MoveDefs, 1);
    if (!defs->move || !(defs->move->gaits = ARENA_NEW(compiler->arena, Gait, defs->type_count))) return;
    for (uint32_t type = 0; type < defs->type_count; type++)
        pki_item_read_part(compiler->assets, defs->types[type].item, &gait_schema, &defs->move->gaits[type]);
}

static void move_placed(pk_world *world, uint32_t slot) {
    Walker walker = {.lane = pki_main_lane(world)};
    pki_walker_bind(&walker, slot);
    Mover *mover = walker.mover;
    const Agent *agent = walker.agent;
    bool host_moves = agent->flags & AGENT_HOST_MOVES;
    if (host_moves && mover->flags & MOVER_CONNECTION) return;
    if (mover->flags & MOVER_LOCATED && v3_equal(agent->position, mover->foothold.at)) return;
    mover->flags &= ~(uint32_t)(MOVER_LOCATED | MOVER_CROSSING | MOVER_CONNECTION | MOVER_HEADING_KNOWN);
    mover->flags |= MOVER_OFF_LINE;
    mover->carry = (Vec2){0};
    mover->clearance = 0;

    /* A host that moves the body sets its position every step. Only a jump makes the path useless. */
    bool jumped = v3_distance(agent->position, mover->foothold.at) > 1.5f + pki_mover_speed(agent, mover) / 4;
    if (pki_mover_has_ended(mover)) {
        if (jumped || !host_moves) pki_move_stop(walker.lane, slot, MOVE_OWNER_NONE);
    } else if (jumped && pki_mover_has_goal(mover)) {
        pki_route_clear(mover);
        mover->flags &= ~(uint32_t)MOVER_ASKING;
        mover->status = PK_MOVE_PLANNING;
        walker.route->serial++;
        pki_move_request(&walker, REQUEST_SEARCH);
    }
    if (jumped) mover->flags &= ~(uint32_t)MOVER_LINGERS;
    if (host_moves && pki_mover_has_path(mover))
        mover->carried += pki_mover_remaining(mover, mover->foothold.at) - pki_mover_remaining(mover, agent->position);
    mover->foothold.at = agent->position;
}

static bool move_is_sound(const Mover *mover, const Route *route, uint8_t request) {
    const float numbers[] = {mover->beyond,   mover->within,     mover->speed,      mover->carry.x,
                             mover->carry.z,  mover->velocity.x, mover->velocity.z, mover->intent.x,
                             mover->intent.z, mover->heading,    mover->facing,     mover->cornered};
    for (uint32_t i = 0; i < PK_COUNT(numbers); i++)
        if (!(fabsf(numbers[i]) <= 1000.0f * PK_MAX_COORDINATE)) return false;
    return mover->status <= PK_MOVE_DRIVEN && mover->owner <= MOVE_OWNER_SQUAD && mover->next <= mover->count &&
           request <= REQUEST_SEARCH && route->connection_corner <= NO_CORNER && mover->within >= 0;
}

/* A save may come from another version of the level. Then the agent finds its feet, and its way, again. */
static void move_fit_level(pk_world *world, uint32_t slot) {
    Walker walker = {.lane = pki_main_lane(world)};
    pki_walker_bind(&walker, slot);
    Mover *mover = walker.mover;
    Ground ground = pki_ground(walker.lane, slot);
    bool lost = mover->flags & MOVER_LOCATED && mover->flags & MOVER_ON_MESH &&
                !pki_ground_holds(&ground, mover->foothold);
    bool connects = walker.route->connection_corner < mover->count;
    if (!lost && !(connects && !pki_ground_has_connection(&ground, walker.route->connection))) return;
    mover->flags &= ~(uint32_t)(MOVER_LOCATED | MOVER_CROSSING | MOVER_CONNECTION);
    if (!pki_mover_has_path(mover)) return;
    pki_route_clear(mover);
    pki_move_request(&walker, REQUEST_SEARCH);
}

static void move_archive_agent(pk_world *world, Archive *archive, uint32_t slot) {
    Mover *mover = &world->movers->all.at[slot];
    Route *route = &world->movers->routes.at[slot];
    uint8_t *request = &world->movers->requests.at[slot];
    bool loading = pki_archive_loading(archive);
    uint32_t count = mover->count;
    pki_archive_record(archive, "mover", &mover_table, mover);
    pki_archive_record(archive, "route", &route_table, route);
    pki_archive_record(archive, "request", &request_table, request);
    pki_archive_list(archive, "corners", &corner_table, route->corners, &count, PK_MAX_CORNERS);
    if (!loading) return;
    mover->count = (uint8_t)count;
    if (!pki_archive_check(archive, move_is_sound(mover, route, *request), "an agent's movement")) return;
    if (pki_mover_has_path(mover)) mover->corner = route->corners[mover->next];
    move_fit_level(world, slot);
}

static void move_archive(pk_world *world, Archive *archive) {
    pki_archive_record(archive, "planner", &planner_table, &world->movers->planner);
    pki_archive_agents(archive, move_archive_agent);
}

static void move_restored(pk_world *world) {
    world->movers->may_move[0] = world->movers->may_plan[0] = true;
}

const Module pki_move_module = {.name = "move",
                                .type_keys = &gait_schema,
                                .asker = ASKER_MOVE,
                                .create = move_create,
                                .destroy = move_destroy,
                                .compile = move_compile,
                                .placed = move_placed,
                                .archive = move_archive,
                                .restored = move_restored,
                                .answer = pki_move_answer};
