/* Movement in saves and hashes, and reading the saves of format 1. */
#include "move/planning.h"

/* clang-format off */
#define MOVE_FIELD(name, record, member, type) {name, PK_TYPE_##type, offsetof(record, member), NULL, NULL, NULL, 1, 0}
#define MOVE_VEC2(name, record, member) {name, PK_TYPE_FLOAT, offsetof(record, member), NULL, NULL, NULL, 2, 0}
/* clang-format on */

static const pk_field standing_order_fields[] = {
    PK_FIELD(StandingOrder, goal, POSITION), PK_FIELD(StandingOrder, within, FLOAT),
    PK_FIELD(StandingOrder, speed, FLOAT),   PK_FIELD(StandingOrder, through, FLOAT),
    PK_FIELD(StandingOrder, status, UINT8),  PK_FIELD(StandingOrder, owner, UINT8),
    PK_FIELD(StandingOrder, rest, UINT8),    PK_FIELD(StandingOrder, strafes, BOOL)};
static const pk_table standing_order_table = PK_TABLE(StandingOrder, standing_order_fields);

static const pk_field path_follower_fields[] = {PK_FIELD(PathFollower, corner, POSITION),
                                                PK_FIELD(PathFollower, beyond, FLOAT),
                                                PK_FIELD(PathFollower, next, UINT8),
                                                PK_FIELD(PathFollower, connection_corner, UINT8),
                                                PK_FIELD(PathFollower, partial, BOOL),
                                                PK_FIELD(PathFollower, truncated, BOOL),
                                                PK_FIELD(PathFollower, stale, BOOL),
                                                PK_FIELD(PathFollower, strayed, BOOL),
                                                PK_FIELD(PathFollower, stuck, BOOL),
                                                PK_FIELD(PathFollower, keeps_pace, BOOL),
                                                PK_FIELD(PathFollower, review_in, FLOAT),
                                                PK_FIELD(PathFollower, progress, FLOAT),
                                                PK_FIELD(PathFollower, stalled, FLOAT),
                                                PK_FIELD(PathFollower, carried, FLOAT),
                                                MOVE_VEC2("goal_velocity", PathFollower, goal_velocity),
                                                PK_FIELD(PathFollower, goal_due_in, FLOAT),
                                                MOVE_VEC2("coast", PathFollower, coast),
                                                PK_FIELD(PathFollower, coast_for, FLOAT)};
static const pk_table path_follower_table = PK_TABLE(PathFollower, path_follower_fields);

static const pk_field avoidance_fields[] = {MOVE_VEC2("chosen", Avoidance, chosen),
                                            PK_FIELD(Avoidance, clearance, FLOAT),
                                            PK_FIELD_ARRAY(Avoidance, companions, UINT32),
                                            PK_FIELD(Avoidance, companion_count, UINT8),
                                            PK_FIELD(Avoidance, side, INT32),
                                            PK_FIELD(Avoidance, state, UINT8)};
static const pk_table avoidance_table = PK_TABLE(Avoidance, avoidance_fields);

static const pk_field right_of_way_fields[] = {PK_FIELD(RightOfWay, state, UINT8),
                                               PK_FIELD(RightOfWay, setbacks, UINT8),
                                               PK_FIELD(RightOfWay, trapped, BOOL),
                                               PK_FIELD(RightOfWay, waits, BOOL),
                                               PK_FIELD(RightOfWay, overdue, BOOL),
                                               PK_FIELD(RightOfWay, outranked, BOOL),
                                               PK_FIELD(RightOfWay, blockers, UINT8),
                                               PK_FIELD(RightOfWay, gives_way, BOOL),
                                               PK_FIELD(RightOfWay, leads, BOOL),
                                               PK_FIELD(RightOfWay, timer, FLOAT),
                                               PK_FIELD(RightOfWay, pinned, FLOAT),
                                               PK_FIELD(RightOfWay, obstructed, FLOAT),
                                               PK_FIELD(RightOfWay, waited, FLOAT),
                                               PK_FIELD(RightOfWay, in_vain, FLOAT),
                                               MOVE_FIELD("borrowed_distance", RightOfWay, borrowed.distance, FLOAT),
                                               MOVE_FIELD("borrowed_class", RightOfWay, borrowed.way_class, UINT8),
                                               MOVE_FIELD("borrowed_setbacks", RightOfWay, borrowed.setbacks, UINT8),
                                               MOVE_FIELD("wear", RightOfWay, borrowed.wear, UINT8),
                                               MOVE_VEC2("heading", RightOfWay, heading),
                                               PK_FIELD(RightOfWay, rival, UINT32)};
static const pk_table right_of_way_table = PK_TABLE(RightOfWay, right_of_way_fields);

static const pk_field passage_fields[] = {PK_FIELD(Passage, claimed_width, FLOAT),
                                          PK_FIELD(Passage, keep_right_for, FLOAT)};
static const pk_table passage_table = PK_TABLE(Passage, passage_fields);

static const pk_field motion_fields[] = {MOVE_FIELD("nav_position", Motion, nav.at, POSITION),
                                         MOVE_FIELD("polygon", Motion, nav.polygon, UINT32),
                                         MOVE_VEC2("carry", Motion, carry),
                                         MOVE_VEC2("velocity", Motion, velocity),
                                         PK_FIELD(Motion, steepness, FLOAT),
                                         PK_FIELD(Motion, footing, UINT8),
                                         PK_FIELD(Motion, on_mesh, BOOL),
                                         PK_FIELD(Motion, moved, BOOL)};
static const pk_table motion_table = PK_TABLE(Motion, motion_fields);

static const pk_field facing_fields[] = {
    PK_FIELD(Facing, target, FLOAT),   MOVE_VEC2("way", Facing, way),         PK_FIELD(Facing, advised, FLOAT),
    PK_FIELD(Facing, told_for, FLOAT), PK_FIELD(Facing, swing, FLOAT),        PK_FIELD(Facing, turned, FLOAT),
    PK_FIELD(Facing, wound, FLOAT),    PK_FIELD(Facing, wound_before, FLOAT), MOVE_VEC2("travel", Facing, travel),
    PK_FIELD(Facing, swept, FLOAT),    PK_FIELD(Facing, mode, UINT8),         PK_FIELD(Facing, turning, BOOL)};
static const pk_table facing_table = PK_TABLE(Facing, facing_fields);

static const pk_field mover_wait_fields[] = {PK_FIELD(Mover, turn, UINT8), PK_FIELD(Mover, at_door, BOOL),
                                             PK_FIELD(Mover, opens_door, BOOL), PK_FIELD(Mover, awaits_path, BOOL)};
static const pk_table mover_wait_table = PK_TABLE(Mover, mover_wait_fields);

static const pk_field route_fields[] = {PK_FIELD(Route, start, POSITION),    PK_FIELD(Route, end_polygon, UINT32),
                                        PK_FIELD(Route, connection, UINT32), PK_FIELD(Route, serial, UINT32),
                                        PK_FIELD(Route, drift, FLOAT),       PK_FIELD(Route, shortfall, FLOAT),
                                        PK_FIELD(Route, look_at, POSITION),  PK_FIELD(Route, goal_set_at, INT64)};
static const pk_table route_table = PK_TABLE(Route, route_fields);

static const pk_field crossing_fields[] = {
    PK_FIELD(ConnectionUse, waiting_since, INT64), PK_FIELD(ConnectionUse, middle, POSITION),
    PK_FIELD(ConnectionUse, landing, POSITION), PK_FIELD(ConnectionUse, connection, UINT32)};
static const pk_table crossing_table = PK_TABLE(ConnectionUse, crossing_fields);

static const pk_field door_use_fields[] = {PK_FIELD(DoorUse, ticket, UINT64), PK_FIELD(DoorUse, wanted, UINT32),
                                           PK_FIELD(DoorUse, opening, UINT32), PK_FIELD(DoorUse, seconds_left, FLOAT),
                                           PK_FIELD(DoorUse, answer, UINT8)};
static const pk_table door_use_table = PK_TABLE(DoorUse, door_use_fields);

static const pk_field detour_fields[] = {
    PK_FIELD_ARRAY(Detour, blockers, UINT32), PK_FIELD(Detour, candidate, POSITION), PK_FIELD(Detour, via, POSITION),
    PK_FIELD(Detour, onward, POSITION),       PK_FIELD(Detour, beyond, FLOAT),       PK_FIELD(Detour, samples, UINT16),
    PK_FIELD(Detour, blocker_count, UINT8),   PK_FIELD(Detour, stage, UINT8),        PK_FIELD(Detour, advances, UINT8),
    PK_FIELD(Detour, has_via, BOOL),          PK_FIELD(Detour, has_onward, BOOL),    PK_FIELD(Detour, linked, BOOL),
    PK_FIELD(Detour, reached_sample, BOOL)};
static const pk_table detour_table = PK_TABLE(Detour, detour_fields);

static const pk_field patrol_memory_fields[] = {
    PK_FIELD(Patrol, route, ROUTE),   PK_FIELD(Patrol, point, UINT32),      PK_FIELD(Patrol, left_at, POSITION),
    PK_FIELD(Patrol, from, POSITION), PK_FIELD(Patrol, measuring, UINT32),  PK_FIELD(Patrol, first, UINT32),
    PK_FIELD(Patrol, best, UINT32),   PK_FIELD(Patrol, best_length, FLOAT), PK_FIELD(Patrol, resumes, BOOL),
    PK_FIELD(Patrol, joining, BOOL)};
static const pk_table patrol_memory_table = PK_TABLE(Patrol, patrol_memory_fields);

static const pk_field corner_fields[] = {{"at", PK_TYPE_POSITION, 0, NULL, NULL, NULL, 1, 0}};
static const pk_table corner_table = {"Corner", corner_fields, 1, sizeof(pk_field), sizeof(Vec3), 0};

static const pk_field path_request_fields[] = {{"kind", PK_TYPE_UINT8, 0, NULL, NULL, NULL, 1, 0}};
static const pk_table path_request_table = {"PathRequest",    path_request_fields, 1,
                                            sizeof(pk_field), sizeof(uint8_t),     0};

static const pk_field search_due_fields[] = {{"due", PK_TYPE_INT64, 0, NULL, NULL, NULL, 1, 0}};
static const pk_table search_due_table = {"PostponedSearch", search_due_fields, 1, sizeof(pk_field), sizeof(Time), 0};

static const pk_field planner_fields[] = {
    PK_FIELD(Planner, budget, UINT32),      PK_FIELD(Planner, debt, UINT32),
    PK_FIELD(Planner, mean_work, UINT32),   PK_FIELD(Planner, cursor, UINT32),
    PK_FIELD(Planner, long_serial, UINT32), PK_FIELD(Planner, long_work, UINT32),
    PK_FIELD(Planner, long_agent, AGENT),   PK_FIELD(Planner, long_from, POSITION),
    PK_FIELD(Planner, long_goal, POSITION), PK_FIELD(Planner, behind, UINT32),
    PK_FIELD(Planner, postponed, UINT32),
};
static const pk_table planner_table = PK_TABLE(Planner, planner_fields);

/* Format 1 kept all of a mover in one record, with these flags. Its disputes over the right of way are not carried
 * over: they start again within a second. */
enum {
    V1_PARTIAL = 1 << 0,
    V1_TRUNCATED = 1 << 1,
    V1_STALE = 1 << 2,
    V1_AWAITS_PATH = 1 << 5,
    V1_STUCK = 1 << 6,
    V1_BESIDE = 1 << 7,
    V1_DISPLACED = 1 << 8,
    V1_LOCATED = 1 << 9,
    V1_ON_MESH = 1 << 10,
    V1_OFF_MESH = 1 << 11,
    V1_CONNECTION = 1 << 12,
    V1_MOVED = 1 << 13,
    V1_GIVES_WAY = 1 << 16,
    V1_LEADS = 1 << 17,
    V1_TURNING = 1 << 18,
    V1_HOLDS_FACING = 1 << 19,
    V1_LINGERING = 1 << 22
};

typedef struct MoverV1 {
    uint32_t flags;
    Mover mover;
    Route route;
} MoverV1;

static const pk_field mover_v1_fields[] = {
    PK_FIELD(MoverV1, flags, UINT32),
    MOVE_FIELD("status", MoverV1, mover.order.status, UINT8),
    MOVE_FIELD("owner", MoverV1, mover.order.owner, UINT8),
    MOVE_FIELD("goal", MoverV1, mover.order.goal, POSITION),
    MOVE_FIELD("within", MoverV1, mover.order.within, FLOAT),
    MOVE_FIELD("speed", MoverV1, mover.order.speed, FLOAT),
    MOVE_FIELD("next", MoverV1, mover.follow.next, UINT8),
    MOVE_FIELD("beyond", MoverV1, mover.follow.beyond, FLOAT),
    MOVE_FIELD("carried", MoverV1, mover.follow.carried, FLOAT),
    MOVE_FIELD("headway", MoverV1, mover.follow.progress, FLOAT),
    MOVE_FIELD("stall", MoverV1, mover.follow.stalled, FLOAT),
    MOVE_VEC2("intent", MoverV1, mover.avoid.chosen),
    MOVE_FIELD("foothold", MoverV1, mover.motion.nav.at, POSITION),
    MOVE_FIELD("polygon", MoverV1, mover.motion.nav.polygon, UINT32),
    MOVE_VEC2("carry", MoverV1, mover.motion.carry),
    MOVE_VEC2("velocity", MoverV1, mover.motion.velocity),
    MOVE_FIELD("facing", MoverV1, mover.facing.target, FLOAT),
    MOVE_FIELD("face_for", MoverV1, mover.facing.told_for, FLOAT),
};
static const pk_table mover_v1_table = PK_TABLE(MoverV1, mover_v1_fields);

static const pk_field route_v1_fields[] = {
    MOVE_FIELD("start", MoverV1, route.start, POSITION),
    MOVE_FIELD("end_polygon", MoverV1, route.end_polygon, UINT32),
    MOVE_FIELD("connection", MoverV1, route.connection, UINT32),
    MOVE_FIELD("connection_corner", MoverV1, mover.follow.connection_corner, UINT8),
    MOVE_FIELD("serial", MoverV1, route.serial, UINT32),
    MOVE_FIELD("drift", MoverV1, route.drift, FLOAT),
};
static const pk_table route_v1_table = PK_TABLE(MoverV1, route_v1_fields);

static void move_load_v1(const MoverRef *ref, Archive *archive) {
    MoverV1 old = {0};
    pki_archive_record(archive, "mover", &mover_v1_table, &old);
    pki_archive_record(archive, "route", &route_v1_table, &old);
    Mover *mover = ref->mover;
    uint32_t flags = old.flags;
    *mover = old.mover;
    *ref->route = old.route;
    mover->order.rest = flags & V1_BESIDE      ? REST_BESIDE
                        : flags & V1_DISPLACED ? REST_DISPLACED
                        : flags & V1_LINGERING ? REST_LINGERING
                                               : REST_NONE;
    mover->follow.partial = flags & V1_PARTIAL;
    mover->follow.truncated = flags & V1_TRUNCATED;
    mover->follow.stale = flags & V1_STALE;
    mover->follow.stuck = flags & V1_STUCK;
    mover->follow.strayed = true;
    mover->awaits_path = flags & V1_AWAITS_PATH;
    mover->way.gives_way = flags & V1_GIVES_WAY;
    mover->way.leads = flags & V1_LEADS;
    mover->motion.on_mesh = flags & V1_ON_MESH;
    mover->motion.moved = flags & V1_MOVED;
    if (flags & V1_LOCATED)
        mover->motion.footing = flags & V1_CONNECTION ? FOOTING_CONNECTION
                                : flags & V1_OFF_MESH ? FOOTING_RETURNING
                                                      : FOOTING_GROUNDED;
    mover->facing.advised = ref->agent->facing;
    mover->facing.turning = flags & V1_TURNING;
    if (flags & (V1_TURNING | V1_HOLDS_FACING) || mover->facing.told_for > 0)
        mover->facing.mode = flags & V1_HOLDS_FACING ? FACING_HELD : FACING_TOLD;
}

/* True if no float of a record is so large that arithmetic on it could overflow. */
static bool move_floats_are_sound(const pk_table *table, const void *record) {
    for (const pk_field *field = table->fields; field < table->fields + table->field_count; field++)
        for (uint32_t i = 0; field->type == PK_TYPE_FLOAT && i < field->count; i++) {
            float number;
            memcpy(&number, (const char *)record + field->offset + i * sizeof number, sizeof number);
            if (!(fabsf(number) <= 1e12f)) return false;
        }
    return true;
}

typedef struct MoverPart {
    const char *name;
    const pk_table *table;
    size_t offset;
} MoverPart;

static const MoverPart mover_parts[] = {{"order", &standing_order_table, offsetof(Mover, order)},
                                        {"follow", &path_follower_table, offsetof(Mover, follow)},
                                        {"avoidance", &avoidance_table, offsetof(Mover, avoid)},
                                        {"right_of_way", &right_of_way_table, offsetof(Mover, way)},
                                        {"passage", &passage_table, offsetof(Mover, passage)},
                                        {"motion", &motion_table, offsetof(Mover, motion)},
                                        {"facing", &facing_table, offsetof(Mover, facing)},
                                        {"waits", &mover_wait_table, 0}};

static bool move_is_sound(const MoverRef *ref, const Detour *detour) {
    const pk_world *world = ref->job->world;
    const Mover *mover = ref->mover;
    for (uint32_t i = 0; i < PK_COUNT(mover_parts); i++)
        if (!move_floats_are_sound(mover_parts[i].table, (const char *)mover + mover_parts[i].offset)) return false;
    if (detour->blocker_count > MOST_BLOCKERS || detour->stage > DETOUR_UNDER_WAY || fabsf(detour->beyond) > 1e12f)
        return false;
    for (uint32_t i = 0; i < detour->blocker_count; i++)
        if (detour->blockers[i] >= world->agents.count) return false;
    for (uint32_t i = 0; i < mover->avoid.companion_count; i++)
        if (i == MOST_COMPANIONS || mover->avoid.companions[i] >= world->agents.count) return false;
    return mover->order.status <= PK_MOVE_DRIVEN && mover->order.owner <= MOVE_OWNER_SQUAD &&
           mover->order.rest <= REST_LINGERING && mover->order.within >= 0 &&
           mover->follow.next <= mover->follow.count && mover->avoid.state <= AVOIDANCE_EASING &&
           mover->way.state <= WAY_BLOCKED && fabsf(mover->way.heading.x) + fabsf(mover->way.heading.z) < 2 &&
           mover->motion.footing <= FOOTING_CONNECTION && mover->motion.steepness >= -0.01f &&
           mover->motion.steepness < 0.9f && mover->facing.mode <= FACING_HELD && mover->turn <= TURN_CLEARED &&
           world->movers->requests.at[ref->index] <= REQUEST_SEARCH;
}

/* A save may come from another version of the level. The agent then finds its nav position and its path again. */
static void move_fit_level(const MoverRef *ref) {
    Mover *mover = ref->mover;
    bool lost = mover->motion.footing != FOOTING_UNKNOWN && mover->motion.on_mesh &&
                !pki_ground_holds(&ref->ground, mover->motion.nav);
    bool connects = mover->follow.connection_corner < mover->follow.count;
    if (!lost && !(connects && !pki_ground_has_connection(&ref->ground, ref->route->connection))) return;
    mover->motion.footing = FOOTING_UNKNOWN;
    if (!pki_mover_has_path(mover)) return;
    pki_route_clear(mover);
    pki_route_request(ref, REQUEST_SEARCH);
}

/* Most agents have none, so each is written only while it is in use. True if the agent has any. */
static bool move_archive_errands(const Mover *mover, Archive *archive, Errands *errands) {
    bool loading = pki_archive_loading(archive);
    bool crosses = mover->turn != TURN_NONE || mover->motion.footing == FOOTING_CONNECTION;
    bool uses_door = mover->at_door || mover->opens_door;
    if (crosses) pki_archive_record(archive, "crossing", &crossing_table, &errands->crossing);
    if (uses_door) pki_archive_record(archive, "door", &door_use_table, &errands->door);
    if (loading || errands->detour.blocker_count)
        pki_archive_record(archive, "detour", &detour_table, &errands->detour);
    return crosses || uses_door || errands->detour.blocker_count;
}

static void move_archive_agent(pk_world *world, Archive *archive, uint32_t index) {
    MoverRef ref = pki_mover_ref(pki_main_job(world), index);
    Mover *mover = ref.mover;
    uint32_t count = mover->follow.count, part = 0;
    while (part < PK_COUNT(mover_parts) && pki_archive_record(archive, mover_parts[part].name, mover_parts[part].table,
                                                              (char *)mover + mover_parts[part].offset))
        part++;
    if (!part && pki_archive_loading(archive))
        move_load_v1(&ref, archive);
    else
        pki_archive_record(archive, "route", &route_table, ref.route);
    pki_archive_record(archive, "request", &path_request_table, &world->movers->requests.at[index]);
    Time *due = &world->movers->search_due.at[index];
    if (*due || pki_archive_loading(archive)) pki_archive_record(archive, "postponed", &search_due_table, due);
    pki_archive_list(archive, "corners", &corner_table, ref.route->corners, &count, PK_MAX_CORNERS);
    Errands errands = {0};
    if (pki_errands_of(world->movers, index)) errands = *pki_mover_errands(&ref);
    bool has_errands = move_archive_errands(mover, archive, &errands);
    Patrol *patrol = pki_mover_patrol(&ref);
    if (pki_archive_loading(archive) || patrol->route)
        pki_archive_record(archive, "patrol", &patrol_memory_table, patrol);
    if (!pki_archive_loading(archive)) return;
    mover->follow.count = (uint8_t)count;
    if (!pki_archive_check(archive, move_is_sound(&ref, &errands.detour), "an agent's movement")) return;
    if (has_errands && !pki_errands_provide(world, index)) {
        pki_archive_fail_memory(archive);
        return;
    }
    if (has_errands) *pki_mover_errands(&ref) = errands;
    /* Turning relies on these being within a circle. */
    mover->facing.target = pki_wrap_angle(mover->facing.target);
    mover->facing.advised = pki_wrap_angle(mover->facing.advised);
    mover->facing.wound = pki_clamp(mover->facing.wound, -360, 360);
    if (pki_mover_has_path(mover)) mover->follow.corner = ref.route->corners[mover->follow.next];
    move_fit_level(&ref);
}

void pki_move_archive(pk_world *world, Archive *archive) {
    pki_archive_record(archive, "planner", &planner_table, &world->movers->planner);
    pki_archive_agents(archive, move_archive_agent);
}
