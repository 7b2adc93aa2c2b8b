/* Reading and changing an agent's body. */
#include "scene/module.h"

static pk_agent_info describe_agent(const pk_world *world, uint32_t index) {
    const Agent *agent = &world->agents.at[index];
    return (pk_agent_info){.id = pki_agent_id(world, index),
                           .squad = agent->squad,
                           .user = agent->user,
                           .position = pki_to_host(world, agent->position),
                           .velocity = pki_to_host(world, agent->velocity),
                           .facing = agent->facing,
                           .radius = agent->radius,
                           .speed = agent->speed,
                           .importance = agent->importance,
                           .crouched = agent->crouched,
                           .is_virtual = (agent->flags & AGENT_VIRTUAL) != 0,
                           .name = pki_agent_name(world, index),
                           .type = pki_text(world, agent->type_name),
                           .team = pki_text(world, agent->team)};
}

pk_status pk_agent_get_info(const pk_world *world, pk_agent_id agent, pk_agent_info *out, uint32_t size) {
    uint32_t index;
    PKI_TRY(pki_check_agent(world, agent, &index));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    pk_agent_info info = describe_agent(world, index);
    pki_record_out(out, size, 0, &info, sizeof info);
    return PK_OK;
}

pk_status pk_world_get_agents(const pk_world *world, pk_agent_info *out, uint32_t capacity, uint32_t stride,
                              uint32_t *count) {
    if (!world) return PK_ERROR_ARGUMENT;
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t index = 0; index < world->agents.count; index++) {
        if (!pki_agent_alive(&world->agents.at[index])) continue;
        pk_agent_info info = describe_agent(world, index);
        pki_listing_add(&listing, &info, sizeof info);
    }
    return pki_listing_end(&listing, count);
}

static pk_pose describe_pose(const pk_world *world, uint32_t index) {
    const Agent *agent = &world->agents.at[index];
    return (pk_pose){pki_agent_id(world, index), pki_to_host(world, agent->position),
                     pki_to_host(world, agent->velocity), agent->facing, agent->crouched};
}

pk_status pk_agent_get_pose(const pk_world *world, pk_agent_id agent, pk_pose *out, uint32_t size) {
    uint32_t index;
    PKI_TRY(pki_check_agent(world, agent, &index));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    pk_pose pose = describe_pose(world, index);
    pki_record_out(out, size, 0, &pose, sizeof pose);
    return PK_OK;
}

pk_status pk_world_get_poses(const pk_world *world, pk_pose *out, uint32_t capacity, uint32_t stride, uint32_t *count) {
    if (!world) return PK_ERROR_ARGUMENT;
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t index = 0; index < world->agents.count; index++) {
        if (!pki_agent_alive(&world->agents.at[index])) continue;
        pk_pose pose = describe_pose(world, index);
        pki_listing_add(&listing, &pose, sizeof pose);
    }
    return pki_listing_end(&listing, count);
}

/* The pose is in internal space by now. */
static void apply_pose(pk_world *world, const void *payload) {
    const pk_pose *pose = payload;
    uint32_t index = pki_agent_index(world, pose->agent);
    if (index == PKI_NONE) return;
    Agent *agent = &world->agents.at[index];
    bool moved = !v3_equal(agent->position, pose->position);
    agent->position = pose->position;
    agent->velocity = pose->velocity;
    agent->facing = pki_wrap_angle(pose->facing);
    agent->crouched = pose->crouched != 0;
    for (uint32_t i = 0; moved && i < world->module_count; i++)
        if (world->modules[i]->placed) world->modules[i]->placed(world, index);
}

static pk_status set_checked_pose(pk_world *world, pk_pose pose) {
    uint32_t index;
    PKI_TRY(pki_check_agent(world, pose.agent, &index));
    PKI_TRY(pki_check_vector(world, &pose.position, "the pose's position", &pose.position));
    PKI_TRY(pki_check_vector(world, &pose.velocity, "the pose's velocity", &pose.velocity));
    PKI_TRY(pki_check_number(world, pose.facing, -1e9, 1e9, "the pose's facing"));
    return pki_defer(pki_main_job(world), apply_pose, &pose, sizeof pose) ? PK_OK : pki_fail_memory(world);
}

pk_status pk_agent_set_pose(pk_world *world, pk_agent_id agent, const pk_pose *pose, uint32_t size) {
    PKI_TRY(pki_check_serial(world));
    PKI_TRY(pki_check_pointer(world, pose, "the pose"));
    pk_pose ours = {0};
    pki_record_in(&ours, sizeof ours, pose, size, 0);
    ours.agent = agent;
    return set_checked_pose(world, ours);
}

pk_status pk_world_set_poses(pk_world *world, const pk_pose *poses, uint32_t count, uint32_t stride) {
    PKI_TRY(pki_check_serial(world));
    if (count) PKI_TRY(pki_check_pointer(world, poses, "poses"));
    pk_status status = PK_OK;
    pk_error first;
    for (uint32_t i = 0; i < count; i++) {
        pk_pose pose = {0};
        pki_record_in(&pose, sizeof pose, poses, stride, i);
        pk_status result = set_checked_pose(world, pose);
        if (result != PK_OK && status == PK_OK)
            status = pk_error_set(&first, result, "pose %u: %s", i, world->error.message);
    }
    return status == PK_OK ? PK_OK : pki_fail(world, status, "%s", first.message);
}

static pk_status agent_to_change(pk_world *world, pk_agent_id id, Agent **agent) {
    uint32_t index;
    PKI_TRY(pki_check_agent_to_change(world, id, &index));
    *agent = &world->agents.at[index];
    return PK_OK;
}

pk_status pk_agent_set_facing(pk_world *world, pk_agent_id agent, float facing) {
    Agent *changed;
    PKI_TRY(agent_to_change(world, agent, &changed));
    PKI_TRY(pki_check_number(world, facing, -1e9, 1e9, "the facing"));
    changed->facing = pki_wrap_angle(facing);
    return PK_OK;
}

pk_status pk_agent_set_crouched(pk_world *world, pk_agent_id agent, bool crouched) {
    Agent *changed;
    PKI_TRY(agent_to_change(world, agent, &changed));
    changed->crouched = crouched;
    return PK_OK;
}

pk_status pk_agent_set_speed(pk_world *world, pk_agent_id agent, float speed) {
    Agent *changed;
    PKI_TRY(agent_to_change(world, agent, &changed));
    PKI_TRY(pki_check_number(world, speed, 0, PK_MAX_COORDINATE, "the speed"));
    changed->speed = speed;
    changed->flags |= AGENT_OWN_SPEED;
    return PK_OK;
}

pk_status pk_agent_set_team(pk_world *world, pk_agent_id agent, const char *team) {
    Agent *changed;
    PKI_TRY(agent_to_change(world, agent, &changed));
    pk_name name;
    PKI_TRY(pki_intern(world, team, &name));
    pki_agent_join_team(world, changed, name);
    return PK_OK;
}

pk_status pk_agent_set_importance(pk_world *world, pk_agent_id agent, float importance) {
    Agent *changed;
    PKI_TRY(agent_to_change(world, agent, &changed));
    PKI_TRY(pki_check_number(world, importance, 0.01f, 1, "the importance"));
    changed->importance = importance;
    return PK_OK;
}
