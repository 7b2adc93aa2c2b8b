/* Sensors, links, signals and sounds. */
#include "convert.h"

static const Member link_members[] = {
    MEMBER(pk_link, target, ID),      MEMBER(pk_link, signal, ID),     MEMBER(pk_link, sensed_at, DOUBLE),
    MEMBER(pk_link, position, POINT), MEMBER(pk_link, awareness, INT), MEMBER(pk_link, progress, FLOAT),
    MEMBER(pk_link, in_sight, BOOL),  MEMBER(pk_link, hostile, BOOL),  MEMBER(pk_link, sensor, TEXT),
    MEMBER(pk_link, tag, TEXT),       MEMBER(pk_link, sense, INT),     {0}};

static pk_signal_id arg_signal(const Call *call, int index) {
    return (pk_signal_id){arg_id(call, index)};
}

/* (agent) */
static pk_status get_links(Call *call) {
    uint32_t count = 0;
    pk_agent_get_links(call->world, arg_agent(call, 0), NULL, 0, sizeof(pk_link), &count);
    pk_link *links = SCRATCH(call, pk_link, count);
    pk_status status = pk_agent_get_links(call->world, arg_agent(call, 0), links, count, sizeof *links, &count);
    call->result = from_records(call->core, link_members, links, count, sizeof *links);
    return status;
}

/* (agent) */
static pk_status get_threat(Call *call) {
    pk_link link = {0};
    pk_status status = pk_agent_get_threat(call->world, arg_agent(call, 0), &link, sizeof link);
    call->result = from_record(call->core, link_members, &link);
    return status;
}

/* (agent, other) -> pk_relation */
static pk_status get_relation(Call *call) {
    pk_relation relation = PK_RELATION_HOSTILE;
    pk_status status = pk_agent_get_relation(call->world, arg_agent(call, 0), arg_agent(call, 1), &relation);
    call->result = variant_int(relation);
    return status;
}

/* (agent, sensor, settings) */
static pk_status set_sensor(Call *call) {
    static const Member members[] = {MEMBER(pk_sensor_settings, yaw, FLOAT),
                                     MEMBER(pk_sensor_settings, pitch, FLOAT),
                                     MEMBER(pk_sensor_settings, enabled, BOOL),
                                     {0}};
    pk_sensor_settings settings;
    const char *sensor = arg_text(call, 1);
    pk_status status = pk_sensor_get_settings(call->world, arg_agent(call, 0), sensor, &settings, sizeof settings);
    if (status != PK_OK) return status;
    to_record(call, arg(call, 2), members, &settings);
    return pk_sensor_set_settings(call->world, arg_agent(call, 0), sensor, &settings, sizeof settings);
}

/* (agent, sensor, cones) */
static pk_status set_cones(Call *call) {
    static const Member members[] = {MEMBER(pk_cone_def, awareness, INT),
                                     MEMBER(pk_cone_def, fov, FLOAT),
                                     MEMBER(pk_cone_def, range, FLOAT),
                                     MEMBER(pk_cone_def, offset, FLOAT),
                                     MEMBER(pk_cone_def, delay, FLOAT),
                                     MEMBER(pk_cone_def, vertical_fov, FLOAT),
                                     MEMBER(pk_cone_def, needs_light, FLOAT),
                                     MEMBER(pk_cone_def, needs_motion, FLOAT),
                                     MEMBER(pk_cone_def, color, INT),
                                     MEMBER(pk_cone_def, draw, BOOL),
                                     {0}};
    pk_cone_def defaults;
    pk_cone_def_init(&defaults, sizeof defaults);
    uint32_t count;
    const pk_cone_def *cones = to_records(call, arg(call, 2), members, &defaults, sizeof defaults, &count);
    return pk_sensor_set_cones(call->world, arg_agent(call, 0), arg_text(call, 1), cones, count, sizeof defaults);
}

/* (def) -> id */
static pk_status create_signal(Call *call) {
    static const Member members[] = {MEMBER(pk_signal_def, sense, INT),
                                     MEMBER(pk_signal_def, agent, ID),
                                     MEMBER(pk_signal_def, tag, TEXT),
                                     MEMBER(pk_signal_def, team, TEXT),
                                     MEMBER(pk_signal_def, position, POINT),
                                     MEMBER(pk_signal_def, range, LENGTH),
                                     MEMBER(pk_signal_def, range_per_speed, FLOAT),
                                     MEMBER(pk_signal_def, attenuated, BOOL),
                                     {"height", MEMBER_FLOAT, offsetof(pk_signal_def, heights), 0},
                                     {0}};
    pk_signal_def def;
    pk_signal_def_init(&def, sizeof def);
    to_record(call, arg(call, 0), members, &def);
    pk_signal_id signal = {0};
    pk_status status = pk_signal_create(call->world, &def, &signal);
    call->result = variant_int((int64_t)signal.bits);
    return status;
}

/* (signal). One that went with its agent is no error. */
static pk_status remove_signal(Call *call) {
    pk_status status = pk_signal_remove(call->world, arg_signal(call, 0));
    return status == PK_ERROR_STALE_ID ? PK_OK : status;
}

/* (signal, position, velocity) */
static pk_status move_signal(Call *call) {
    return pk_signal_move(call->world, arg_signal(call, 0), arg_point(call, 1), arg_point(call, 2));
}

static pk_status enable_signal(Call *call) {
    return pk_signal_set_enabled(call->world, arg_signal(call, 0), arg_bool(call, 1));
}

/* (def) -> id */
static pk_status make_sound(Call *call) {
    static const Member members[] = {MEMBER(pk_sound_def, attenuated, BOOL), MEMBER(pk_sound_def, agent, ID),
                                     MEMBER(pk_sound_def, tag, TEXT),        MEMBER(pk_sound_def, position, POINT),
                                     MEMBER(pk_sound_def, range, LENGTH),    {0}};
    pk_sound_def def;
    pk_sound_def_init(&def, sizeof def);
    to_record(call, arg(call, 0), members, &def);
    return pk_world_make_sound(call->world, &def, NULL);
}

/* (agent, def) */
static pk_status tell(Call *call) {
    static const Member members[] = {MEMBER(pk_report_def, awareness, INT),
                                     MEMBER(pk_report_def, target, ID),
                                     MEMBER(pk_report_def, position, POINT),
                                     {0}};
    pk_report_def def;
    pk_report_def_init(&def, sizeof def);
    to_record(call, arg(call, 1), members, &def);
    return pk_agent_tell(call->world, arg_agent(call, 0), &def);
}

/* (agent, def) */
static pk_status report_hit(Call *call) {
    static const Member members[] = {MEMBER(pk_hit_def, direction, POINT), MEMBER(pk_hit_def, attacker, ID), {0}};
    pk_hit_def def;
    pk_hit_def_init(&def, sizeof def);
    to_record(call, arg(call, 1), members, &def);
    return pk_agent_report_hit(call->world, arg_agent(call, 0), &def);
}

static pk_status forget(Call *call) {
    return pk_agent_forget(call->world, arg_agent(call, 0), (pk_signal_id){0});
}

static pk_status set_disguise(Call *call) {
    return pk_agent_set_disguise(call->world, arg_agent(call, 0), arg_text(call, 1));
}

static pk_status switch_torch(Call *call) {
    return pk_agent_switch_light(call->world, arg_agent(call, 0), arg_bool(call, 1));
}

static pk_status is_torch_on(Call *call) {
    call->result = variant_bool(pk_agent_light_is_on(call->world, arg_agent(call, 0)));
    return PK_OK;
}

const Method sense_methods[] = {{"switch_torch", switch_torch},
                                {"is_torch_on", is_torch_on},
                                {"get_links", get_links},
                                {"get_threat", get_threat},
                                {"get_relation", get_relation},
                                {"set_sensor", set_sensor},
                                {"set_cones", set_cones},
                                {"create_signal", create_signal},
                                {"remove_signal", remove_signal},
                                {"move_signal", move_signal},
                                {"enable_signal", enable_signal},
                                {"make_sound", make_sound},
                                {"tell", tell},
                                {"report_hit", report_hit},
                                {"forget", forget},
                                {"set_disguise", set_disguise},
                                {0}};
