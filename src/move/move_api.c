/* The public calls of move.h. */
#include "move/steering.h"

const char *pk_move_status_text(pk_move_status status) {
    static const char *const texts[] = {"idle", "planning", "walking", "arrived", "failed", "driven"};
    return status < PK_COUNT(texts) ? texts[status] : "unknown";
}

void pk_move_def_init(pk_move_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_move_def){.within = 0.1f, .speed = -1}, sizeof(pk_move_def));
}

pk_status pk_agent_move_to(pk_world *world, pk_agent_id agent, const pk_vec3 *goal, const pk_move_def *def) {
    uint32_t index;
    MoveOrder order = {.owner = MOVE_OWNER_HOST};
    pk_move_def ours;
    pk_move_def_init(&ours, sizeof ours);
    PKI_TRY(pki_check_agent_to_change(world, agent, &index));
    PKI_TRY(pki_check_vector(world, goal, "the goal", &order.goal));
    if (def) PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_move_def", &world->error));
    PKI_TRY(pki_check_number(world, ours.within, 0, PK_MAX_COORDINATE, "within"));
    PKI_TRY(pki_check_number(world, ours.speed, -PK_MAX_COORDINATE, PK_MAX_COORDINATE, "speed"));
    if (ours.speed == 0)
        return pki_fail(world, PK_ERROR_ARGUMENT, "speed must be above 0, or negative for the agent's own");
    Vec3 look_at;
    if (ours.has_look_at) {
        PKI_TRY(pki_check_vector(world, &ours.look_at, "look_at", &look_at));
        order.look_at = &look_at;
    }
    order.within = ours.within;
    order.speed = pki_max(ours.speed, 0);
    pki_move_to(pki_main_job(world), index, &order);
    return PK_OK;
}

pk_status pk_agent_drive(pk_world *world, pk_agent_id agent, const pk_vec3 *velocity) {
    uint32_t index;
    Vec3 ours;
    PKI_TRY(pki_check_agent_to_change(world, agent, &index));
    PKI_TRY(pki_check_vector(world, velocity, "the velocity", &ours));
    pki_move_drive(pki_main_job(world), index, v3_plan(ours), MOVE_OWNER_HOST);
    return PK_OK;
}

pk_status pk_agent_stop(pk_world *world, pk_agent_id agent) {
    uint32_t index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &index));
    pki_move_stop(pki_main_job(world), index, MOVE_OWNER_NONE);
    return PK_OK;
}

pk_status pk_agent_face(pk_world *world, pk_agent_id agent, float facing) {
    uint32_t index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &index));
    PKI_TRY(pki_check_number(world, facing, -1e9, 1e9, "facing"));
    pki_move_face(pki_main_job(world), index, facing, true);
    return PK_OK;
}

pk_status pk_agent_face_ahead(pk_world *world, pk_agent_id agent) {
    uint32_t index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &index));
    pki_move_face_ahead(world, index);
    return PK_OK;
}

static uint32_t move_describe_waits(const pk_world *world, uint32_t index) {
    const Mover *mover = &world->movers->all.at[index];
    const RightOfWay *way = &mover->way;
    bool detours = pki_mover_has_path(mover) && pki_detour_stage(world, index) == DETOUR_UNDER_WAY;
    uint32_t flags = detours ? PK_MOVEMENT_DETOUR : 0;
    if (mover->opens_door) return flags | PK_MOVEMENT_OPENS_DOOR;
    if (way->state == WAY_BLOCKED) return flags | PK_MOVEMENT_BLOCKED;
    if (way->waits) return flags | PK_MOVEMENT_QUEUES;
    return way->state == WAY_YIELDING || way->state == WAY_ESCAPING ? flags | PK_MOVEMENT_GIVES_WAY : flags;
}

static pk_movement move_describe(const pk_world *world, uint32_t index) {
    const Agent *agent = &world->agents.at[index];
    const Mover *mover = &world->movers->all.at[index];
    bool connection = mover->motion.footing == FOOTING_CONNECTION;
    Vec3 corner = connection                  ? mover->motion.nav.at
                  : pki_mover_has_path(mover) ? mover->follow.corner
                                              : agent->position;
    return (pk_movement){.agent = pki_agent_id(world, index),
                         .agent_user = agent->user,
                         .status = mover->order.status,
                         .flags = (mover->follow.partial ? PK_MOVEMENT_PARTIAL : 0u) |
                                  (mover->follow.stuck ? PK_MOVEMENT_STUCK : 0u) |
                                  (connection ? PK_MOVEMENT_CONNECTION : 0u) | move_describe_waits(world, index),
                         .goal = pki_to_host(world, pki_mover_has_goal(mover) ? mover->order.goal : agent->position),
                         .corner = pki_to_host(world, corner),
                         .velocity = pki_to_host(world, v2_at_height(pki_motion_in_plan(&mover->motion), 0)),
                         .facing = agent->facing,
                         .remaining = pki_move_remaining(world, index)};
}

pk_status pk_agent_get_movement(const pk_world *world, pk_agent_id agent, pk_movement *out, uint32_t size) {
    uint32_t index;
    PKI_TRY(pki_check_agent(world, agent, &index));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    pk_movement movement = move_describe(world, index);
    pki_record_out(out, size, 0, &movement, sizeof movement);
    return PK_OK;
}

pk_status pk_world_get_movements(const pk_world *world, pk_movement *out, uint32_t capacity, uint32_t stride,
                                 uint32_t *count) {
    PKI_TRY(pki_check_pointer(world, world, "world"));
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t index = 0; index < world->agents.count; index++) {
        if (!pki_agent_alive(&world->agents.at[index])) continue;
        pk_movement movement = move_describe(world, index);
        pki_listing_add(&listing, &movement, sizeof movement);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_agent_get_path(const pk_world *world, pk_agent_id agent, pk_vec3 *out, uint32_t capacity, uint32_t stride,
                            uint32_t *count) {
    uint32_t index, corner_count;
    PKI_TRY(pki_check_agent(world, agent, &index));
    const Vec3 *corners = pki_move_corners(world, index, &corner_count);
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; i < corner_count; i++) {
        pk_vec3 corner = pki_to_host(world, corners[i]);
        pki_listing_add(&listing, &corner, sizeof corner);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_world_set_path_budget(pk_world *world, uint32_t work) {
    PKI_TRY(pki_check_serial(world));
    world->movers->planner.budget = work;
    return PK_OK;
}

uint32_t pk_world_get_path_budget(const pk_world *world) {
    return world ? world->movers->planner.budget : 0;
}
