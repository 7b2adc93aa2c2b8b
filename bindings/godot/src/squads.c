/* Squads. The first argument is the squad, unless a comment lists them. */
#include "convert.h"

static pk_squad_id arg_squad(const Call *call) {
    return (pk_squad_id){arg_id(call, 0)};
}

/* (def) -> id */
static pk_status create_squad(Call *call) {
    static const Member members[] = {MEMBER(pk_squad_def, leader, ID),
                                     MEMBER(pk_squad_def, name, TEXT),
                                     MEMBER(pk_squad_def, team, TEXT),
                                     MEMBER(pk_squad_def, formation, TEXT),
                                     MEMBER(pk_squad_def, position, POINT),
                                     MEMBER(pk_squad_def, facing, FLOAT),
                                     {0}};
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    to_record(call, arg(call, 0), members, &def);
    pk_squad_id squad = {0};
    pk_status status = pk_squad_create(call->world, &def, &squad);
    call->result = variant_int((int64_t)squad.bits);
    return status;
}

static pk_status remove_squad(Call *call) {
    return pk_squad_remove(call->world, arg_squad(call));
}

static pk_status join_squad(Call *call) {
    return pk_squad_join(call->world, arg_squad(call), arg_agent(call, 1));
}

static pk_status leave_squad(Call *call) {
    return pk_squad_leave(call->world, arg_squad(call), arg_agent(call, 1));
}

static pk_status set_leader(Call *call) {
    return pk_squad_set_leader(call->world, arg_squad(call), arg_agent(call, 1));
}

static pk_status set_formation(Call *call) {
    return pk_squad_set_formation(call->world, arg_squad(call), arg_text(call, 1));
}

static pk_status squad_hold(Call *call) {
    return pk_squad_hold(call->world, arg_squad(call));
}

static pk_status squad_move_to(Call *call) {
    return pk_squad_move_to(call->world, arg_squad(call), arg_point(call, 1));
}

static pk_status squad_patrol(Call *call) {
    uint32_t count;
    const pk_vec3 *points = to_points(call, arg(call, 1), &count);
    return pk_squad_patrol(call->world, arg_squad(call), points, count);
}

static pk_status squad_track(Call *call) {
    return pk_squad_track(call->world, arg_squad(call), arg_agent(call, 1), arg_length(call, 2));
}

static pk_status squad_fire_at(Call *call) {
    return pk_squad_fire_at(call->world, arg_squad(call), arg_point(call, 1), arg_float(call, 2));
}

static pk_status get_squad_leader(Call *call) {
    pk_squad_info info = {0};
    pk_status status = pk_squad_get_info(call->world, arg_squad(call), &info, sizeof info);
    call->result = variant_int((int64_t)info.leader.bits);
    return status;
}

static pk_status get_members(Call *call) {
    static const Member members[] = {MEMBER(pk_member_info, agent, ID), {0}};
    uint32_t count = 0;
    pk_squad_get_members(call->world, arg_squad(call), NULL, 0, sizeof(pk_member_info), &count);
    pk_member_info *all = SCRATCH(call, pk_member_info, count);
    pk_status status = pk_squad_get_members(call->world, arg_squad(call), all, count, sizeof *all, &count);
    call->result = from_records(call->core, members, all, count, sizeof *all);
    return status;
}

/* (formation, count) -> [right, forward] in metres, for each slot */
static pk_status get_slots(Call *call) {
    const uint32_t count = arg_index(call, 1) < PK_MAX_SQUAD_SIZE ? arg_index(call, 1) : PK_MAX_SQUAD_SIZE;
    pk_offset *offsets = SCRATCH(call, pk_offset, count);
    pk_status status = pk_formation_get_offsets(call->world, arg_text(call, 0), offsets, count);
    call->result = variant_array(VARIANT_TYPE(PACKED_VECTOR2_ARRAY), count);
    for (uint32_t i = 0; i < count; i++)
        variant_set_at(&call->result, i, variant_from(VARIANT_TYPE(VECTOR2), &offsets[i]));
    return status;
}

const Method squad_methods[] = {
    {"create_squad", create_squad}, {"remove_squad", remove_squad},   {"join_squad", join_squad},
    {"leave_squad", leave_squad},   {"set_leader", set_leader},       {"set_formation", set_formation},
    {"squad_hold", squad_hold},     {"squad_move_to", squad_move_to}, {"squad_patrol", squad_patrol},
    {"squad_track", squad_track},   {"squad_fire_at", squad_fire_at}, {"get_squad_leader", get_squad_leader},
    {"get_members", get_members},   {"get_slots", get_slots},         {0}};
