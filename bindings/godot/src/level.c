/* The level, and what changes in it: doors, lamps, links, obstacles, areas and spots. */
#include "convert.h"

static const Member door_members[] = {MEMBER(pk_door_def, name, TEXT),
                                      MEMBER(pk_door_def, from, POINT),
                                      MEMBER(pk_door_def, to, POINT),
                                      MEMBER(pk_door_def, height, FLOAT),
                                      MEMBER(pk_door_def, muffle, LENGTH),
                                      MEMBER(pk_door_def, open, BOOL),
                                      MEMBER(pk_door_def, locked, BOOL),
                                      MEMBER(pk_door_def, open_time, FLOAT),
                                      MEMBER(pk_door_def, closes_after, FLOAT),
                                      MEMBER_LIST(pk_door_def, keys, TEXTS, key_count),
                                      {0}};

static const Member light_members[] = {MEMBER(pk_light_def, name, TEXT),     MEMBER(pk_light_def, at, POINT),
                                       MEMBER(pk_light_def, radius, LENGTH), MEMBER(pk_light_def, intensity, FLOAT),
                                       MEMBER(pk_light_def, on, BOOL),       {0}};

static const Member connection_members[] = {
    MEMBER(pk_connection_def, name, TEXT),    MEMBER(pk_connection_def, from, POINT),
    MEMBER(pk_connection_def, to, POINT),     MEMBER(pk_connection_def, cost, LENGTH),
    MEMBER(pk_connection_def, one_way, BOOL), {0}};

static const uint32_t *to_indices(Call *call, const Variant *array, uint32_t *count) {
    *count = variant_count(array);
    uint32_t *indices = *count ? SCRATCH(call, uint32_t, *count) : NULL;
    for (uint32_t i = 0; i < *count; i++) {
        Variant index = variant_at(array, i);
        indices[i] = (uint32_t)variant_to_int(&index);
    }
    return indices;
}

/* (def, polygons, polygon sizes, doors, lamps, links) */
static pk_status set_level(Call *call) {
    static const Member members[] = {MEMBER(pk_level_def, ambient_light, FLOAT),
                                     MEMBER(pk_level_def, agent_radius, LENGTH),
                                     MEMBER_LIST(pk_level_def, vertices, POINTS, vertex_count),
                                     MEMBER_LIST(pk_level_def, navmesh_vertices, POINTS, navmesh_vertex_count),
                                     {0}};
    pk_level_def def;
    pk_door_def door;
    pk_light_def light;
    pk_connection_def link;
    pk_level_def_init(&def, sizeof def);
    pk_door_def_init(&door, sizeof door);
    pk_light_def_init(&light, sizeof light);
    pk_connection_def_init(&link, sizeof link);
    to_record(call, arg(call, 0), members, &def);
    def.triangle_count = def.vertex_count / 3;
    uint32_t corner_count;
    def.polygons = to_indices(call, arg(call, 1), &corner_count);
    def.polygon_sizes = to_indices(call, arg(call, 2), &def.polygon_count);
    def.doors = to_records(call, arg(call, 3), door_members, &door, sizeof door, &def.door_count);
    def.lights = to_records(call, arg(call, 4), light_members, &light, sizeof light, &def.light_count);
    def.connections = to_records(call, arg(call, 5), connection_members, &link, sizeof link, &def.connection_count);

    pk_level *level = NULL;
    pk_status status = pk_level_create(&def, &level, &call->error);
    if (status == PK_OK) status = pk_world_set_level(call->world, level);
    pk_level_destroy(status == PK_OK ? call->core->level : level);
    if (status == PK_OK) call->core->level = level;
    return status;
}

static pk_status set_ambient_light(Call *call) {
    return pk_world_set_ambient_light(call->world, arg_float(call, 0));
}

/* (position, height) */
static pk_status get_light(Call *call) {
    float light = 0;
    pk_status status = pk_world_get_light(call->world, arg_point(call, 0), arg_float(call, 1), &light);
    call->result = variant_float(light);
    return status;
}

/* (index, open, locked) */
static pk_status set_door(Call *call) {
    pk_status status = pk_door_set_open(call->world, arg_index(call, 0), arg_bool(call, 1));
    return status == PK_OK ? pk_door_set_locked(call->world, arg_index(call, 0), arg_bool(call, 2)) : status;
}

static pk_status is_door_open(Call *call) {
    call->result = variant_bool(pk_door_is_open(call->world, arg_index(call, 0)));
    return PK_OK;
}

static pk_status set_lamp(Call *call) {
    return pk_light_set_on(call->world, arg_index(call, 0), arg_bool(call, 1));
}

static pk_status set_link(Call *call) {
    return pk_connection_set_on(call->world, arg_index(call, 0), arg_bool(call, 1));
}

#define SHAPE_MEMBERS(def)                                                                                             \
    MEMBER(def, on, BOOL), MEMBER(def, at, POINT), MEMBER(def, facing, FLOAT), MEMBER(def, width, LENGTH),             \
        MEMBER(def, depth, LENGTH), MEMBER(def, radius, LENGTH), MEMBER(def, height, FLOAT)

static pk_status create_obstacle(Call *call) {
    static const Member members[] = {SHAPE_MEMBERS(pk_obstacle_def), {0}};
    pk_obstacle_def def;
    pk_obstacle_def_init(&def, sizeof def);
    to_record(call, arg(call, 0), members, &def);
    pk_obstacle_id obstacle = {0};
    pk_status status = pk_obstacle_create(call->world, &def, &obstacle);
    call->result = variant_int((int64_t)obstacle.bits);
    return status;
}

static pk_status remove_obstacle(Call *call) {
    return pk_obstacle_remove(call->world, (pk_obstacle_id){arg_id(call, 0)});
}

/* (obstacle, position, facing) */
static pk_status place_obstacle(Call *call) {
    return pk_obstacle_place(call->world, (pk_obstacle_id){arg_id(call, 0)}, arg_point(call, 1), arg_float(call, 2));
}

static pk_status set_obstacle(Call *call) {
    return pk_obstacle_set_on(call->world, (pk_obstacle_id){arg_id(call, 0)}, arg_bool(call, 1));
}

static pk_status create_area(Call *call) {
    static const Member members[] = {SHAPE_MEMBERS(pk_area_def),        MEMBER(pk_area_def, cost, FLOAT),
                                     MEMBER(pk_area_def, speed, FLOAT), MEMBER(pk_area_def, opacity, FLOAT),
                                     MEMBER(pk_area_def, tag, TEXT),    {0}};
    pk_area_def def;
    pk_area_def_init(&def, sizeof def);
    to_record(call, arg(call, 0), members, &def);
    pk_area_id area = {0};
    pk_status status = pk_area_create(call->world, &def, &area);
    call->result = variant_int((int64_t)area.bits);
    return status;
}

static pk_status remove_area(Call *call) {
    return pk_area_remove(call->world, (pk_area_id){arg_id(call, 0)});
}

/* (area, position, facing) */
static pk_status place_area(Call *call) {
    return pk_area_place(call->world, (pk_area_id){arg_id(call, 0)}, arg_point(call, 1), arg_float(call, 2));
}

/* (area, on, cost, speed, opacity) */
static pk_status set_area(Call *call) {
    const pk_area_id area = {arg_id(call, 0)};
    pk_status status = pk_area_set_on(call->world, area, arg_bool(call, 1));
    if (status != PK_OK) return status;
    return pk_area_set_effects(call->world, area, arg_float(call, 2), arg_float(call, 3), arg_float(call, 4));
}

static pk_status create_spot(Call *call) {
    static const Member members[] = {
        MEMBER(pk_spot_def, position, POINT), MEMBER(pk_spot_def, facing, FLOAT), MEMBER(pk_spot_def, tag, TEXT), {0}};
    pk_spot_def def;
    pk_spot_def_init(&def, sizeof def);
    to_record(call, arg(call, 0), members, &def);
    pk_spot_id spot = {0};
    pk_status status = pk_spot_create(call->world, &def, &spot);
    call->result = variant_int((int64_t)spot.bits);
    return status;
}

static pk_status remove_spot(Call *call) {
    return pk_spot_remove(call->world, (pk_spot_id){arg_id(call, 0)});
}

static pk_status get_spots(Call *call) {
    static const Member members[] = {MEMBER(pk_spot_info, id, ID), MEMBER(pk_spot_info, user, ID), {0}};
    uint32_t count = 0;
    pk_world_get_spots(call->world, NULL, 0, sizeof(pk_spot_info), &count);
    pk_spot_info *spots = SCRATCH(call, pk_spot_info, count);
    pk_status status = pk_world_get_spots(call->world, spots, count, sizeof *spots, &count);
    call->result = from_records(call->core, members, spots, count, sizeof *spots);
    return status;
}

const Method level_methods[] = {{"set_level", set_level},
                                {"set_ambient_light", set_ambient_light},
                                {"get_light", get_light},
                                {"set_door", set_door},
                                {"is_door_open", is_door_open},
                                {"set_lamp", set_lamp},
                                {"set_link", set_link},
                                {"create_obstacle", create_obstacle},
                                {"remove_obstacle", remove_obstacle},
                                {"place_obstacle", place_obstacle},
                                {"set_obstacle", set_obstacle},
                                {"create_area", create_area},
                                {"remove_area", remove_area},
                                {"place_area", place_area},
                                {"set_area", set_area},
                                {"create_spot", create_spot},
                                {"remove_spot", remove_spot},
                                {"get_spots", get_spots},
                                {0}};
