/* Agents: their life, brains, boards and orders. The first argument is the agent, unless a comment lists them. */
#include "convert.h"

/* (def) -> id */
static pk_status create_agent(Call *call) {
    static const Member members[] = {MEMBER(pk_agent_def, host_moves, BOOL),
                                     MEMBER(pk_agent_def, type, TEXT),
                                     MEMBER(pk_agent_def, team, TEXT),
                                     MEMBER(pk_agent_def, position, POINT),
                                     MEMBER(pk_agent_def, facing, FLOAT),
                                     MEMBER(pk_agent_def, name, TEXT),
                                     {0}};
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    to_record(call, arg(call, 0), members, &def);
    pk_agent_id agent;
    pk_status status = pk_agent_create(call->world, &def, &agent);
    call->result = variant_int((int64_t)agent.bits);
    return status;
}

static pk_status remove_agent(Call *call) {
    return pk_agent_remove(call->world, arg_agent(call, 0));
}

/* ([{agent, type}]) */
static pk_status set_types(Call *call) {
    static const Member members[] = {MEMBER(pk_type_change, agent, ID), MEMBER(pk_type_change, type, TEXT), {0}};
    uint32_t count;
    const pk_type_change *changes =
        to_records(call, arg(call, 0), members, &(pk_type_change){0}, sizeof(pk_type_change), &count);
    return pk_world_set_types(call->world, changes, count, sizeof *changes);
}

static const Member info_members[] = {MEMBER(pk_agent_info, id, ID),
                                      MEMBER(pk_agent_info, squad, ID),
                                      MEMBER(pk_agent_info, type, TEXT),
                                      MEMBER(pk_agent_info, team, TEXT),
                                      MEMBER(pk_agent_info, position, POINT),
                                      MEMBER(pk_agent_info, facing, FLOAT),
                                      MEMBER(pk_agent_info, velocity, POINT),
                                      MEMBER(pk_agent_info, speed, LENGTH),
                                      MEMBER(pk_agent_info, crouched, BOOL),
                                      MEMBER(pk_agent_info, is_virtual, BOOL),
                                      {0}};

static pk_status get_agent(Call *call) {
    pk_agent_info info = {0};
    pk_status status = pk_agent_get_info(call->world, arg_agent(call, 0), &info, sizeof info);
    call->result = from_record(call->core, info_members, &info);
    return status;
}

/* () */
static pk_status get_agents(Call *call) {
    uint32_t count = 0;
    pk_world_get_agents(call->world, NULL, 0, sizeof(pk_agent_info), &count);
    pk_agent_info *agents = SCRATCH(call, pk_agent_info, count);
    pk_status status = pk_world_get_agents(call->world, agents, count, sizeof *agents, &count);
    call->result = from_records(call->core, info_members, agents, count, sizeof *agents);
    return status;
}

static pk_status set_team(Call *call) {
    return pk_agent_set_team(call->world, arg_agent(call, 0), arg_text(call, 1));
}

static pk_status set_speed(Call *call) {
    return pk_agent_set_speed(call->world, arg_agent(call, 0), arg_length(call, 1));
}

static pk_status set_crouched(Call *call) {
    return pk_agent_set_crouched(call->world, arg_agent(call, 0), arg_bool(call, 1));
}

static pk_status set_importance(Call *call) {
    return pk_agent_set_importance(call->world, arg_agent(call, 0), arg_float(call, 1));
}

static pk_status set_think_interval(Call *call) {
    return pk_agent_set_think_interval(call->world, arg_agent(call, 0), variant_to_float(arg(call, 1)));
}

static pk_status set_facing(Call *call) {
    return pk_agent_set_facing(call->world, arg_agent(call, 0), arg_float(call, 1));
}

/* (agent, name, value) */
static pk_status set_value(Call *call) {
    pk_value value = to_value(call->core, arg(call, 2));
    pk_type type;
    pk_status status = pk_world_get_value_type(call->world, arg_text(call, 1), &type, NULL);
    if (status != PK_OK) return status;
    if (type == PK_TYPE_ROUTE && value.type == PK_TYPE_NAME) value.type = PK_TYPE_ROUTE;
    return pk_agent_set_value(call->world, arg_agent(call, 0), arg_text(call, 1), &value);
}

/* (agent, name) -> [value], so that it can be null */
static pk_status get_value(Call *call) {
    pk_value value = pk_value_none();
    pk_status status = pk_agent_get_value(call->world, arg_agent(call, 0), arg_text(call, 1), &value);
    call->result = variant_array(VARIANT_TYPE(ARRAY), 1);
    variant_set_at(&call->result, 0, from_value(call->core, &value));
    return status;
}

static pk_status set_tree(Call *call) {
    return pk_agent_set_tree(call->world, arg_agent(call, 0), arg_text(call, 1));
}

static pk_status pause_brain(Call *call) {
    return pk_agent_pause_brain(call->world, arg_agent(call, 0));
}

static pk_status resume_brain(Call *call) {
    return pk_agent_resume_brain(call->world, arg_agent(call, 0));
}

static pk_status stop_brain(Call *call) {
    return pk_agent_stop_brain(call->world, arg_agent(call, 0));
}

static pk_status restart_brain(Call *call) {
    return pk_agent_restart_brain(call->world, arg_agent(call, 0));
}

static pk_status send_event(Call *call) {
    return pk_agent_send_event(call->world, arg_agent(call, 0), arg_text(call, 1));
}

static pk_status get_brain(Call *call) {
    pk_brain_info info = {0};
    pk_status status = pk_agent_get_brain(call->world, arg_agent(call, 0), &info, sizeof info);
    call->result = variant_dictionary();
    variant_put(&call->result, "action", variant_text(info.action));
    variant_put(&call->result, "running", variant_bool(info.mode == PK_BRAIN_RUNNING));
    return status;
}

/* (agent, goal, within) */
static pk_status move_to(Call *call) {
    pk_move_def def;
    pk_move_def_init(&def, sizeof def);
    if (arg_length(call, 2) > 0) def.within = arg_length(call, 2);
    return pk_agent_move_to(call->world, arg_agent(call, 0), arg_point(call, 1), &def);
}

static pk_status stop_moving(Call *call) {
    return pk_agent_stop(call->world, arg_agent(call, 0));
}

static pk_status get_movement(Call *call) {
    static const Member members[] = {MEMBER(pk_movement, status, INT), MEMBER(pk_movement, velocity, POINT), {0}};
    pk_movement movement = {0};
    pk_status status = pk_agent_get_movement(call->world, arg_agent(call, 0), &movement, sizeof movement);
    call->result = from_record(call->core, members, &movement);
    return status;
}

const Method agent_methods[] = {{"create_agent", create_agent},
                                {"remove_agent", remove_agent},
                                {"set_types", set_types},
                                {"get_agent", get_agent},
                                {"get_agents", get_agents},
                                {"set_team", set_team},
                                {"set_speed", set_speed},
                                {"set_crouched", set_crouched},
                                {"set_importance", set_importance},
                                {"set_think_interval", set_think_interval},
                                {"set_facing", set_facing},
                                {"set_value", set_value},
                                {"get_value", get_value},
                                {"set_tree", set_tree},
                                {"pause_brain", pause_brain},
                                {"resume_brain", resume_brain},
                                {"stop_brain", stop_brain},
                                {"restart_brain", restart_brain},
                                {"send_event", send_event},
                                {"get_brain", get_brain},
                                {"move_to", move_to},
                                {"stop_moving", stop_moving},
                                {"get_movement", get_movement},
                                {0}};
