#include "level/level_pack.h"

#include "level/shape_defs.h"

enum {
    PACKED_SHAPE_BYTES = 44 /* at the least */
};

static void write_packed_types(const char *const *types, uint32_t count, Writer *writer) {
    pki_write_varint(writer, count);
    for (uint32_t i = 0; i < count; i++) pki_write_text(writer, types[i]);
}

static const char *const *read_packed_types(Reader *reader, Arena *arena, uint32_t *count) {
    *count = pki_read_count(reader, 1);
    const char **types = *count ? ARENA_NEW(arena, const char *, *count) : NULL;
    for (uint32_t i = 0; types && i < *count; i++) types[i] = pki_read_text(reader);
    return types;
}

static void write_packed_shape(const pk_area_def *shape, Writer *writer) {
    const float numbers[] = {shape->facing, shape->width, shape->depth, shape->radius,
                             shape->height, shape->cost,  shape->speed, shape->opacity};
    pki_write_text(writer, shape->name);
    pki_write_text(writer, shape->tag);
    pki_write_fixed(writer, shape->on != 0, 1);
    pki_write_vec3(writer, shape->at);
    for (uint32_t i = 0; i < PK_COUNT(numbers); i++) pki_write_float(writer, numbers[i]);
    pki_write_varint(writer, shape->outline_count);
    for (uint32_t i = 0; i < shape->outline_count; i++) pki_write_vec3(writer, shape->outline[i]);
}

static pk_area_def read_packed_shape(Reader *reader, Arena *arena) {
    pk_area_def shape = {.size = sizeof shape};
    float *const numbers[] = {&shape.facing, &shape.width, &shape.depth, &shape.radius,
                              &shape.height, &shape.cost,  &shape.speed, &shape.opacity};
    shape.name = pki_read_text(reader);
    shape.tag = pki_read_text(reader);
    shape.on = (uint32_t)pki_read_fixed(reader, 1);
    shape.at = pki_read_vec3(reader);
    for (uint32_t i = 0; i < PK_COUNT(numbers); i++) *numbers[i] = pki_read_float(reader);
    shape.outline_count = pki_read_count(reader, sizeof(Vec3));
    Vec3 *corners = shape.outline_count ? ARENA_NEW(arena, Vec3, shape.outline_count) : NULL;
    for (uint32_t i = 0; corners && i < shape.outline_count; i++) corners[i] = pki_read_vec3(reader);
    shape.outline = corners;
    return shape;
}

void pki_level_write_changeables(const pk_level *level, Writer *writer) {
    for (const pk_door_def *door = level->doors; door < level->doors + level->door_count; door++) {
        pki_write_fixed(writer, door->locked != 0, 1);
        pki_write_float(writer, door->open_time);
        pki_write_float(writer, door->closes_after);
        write_packed_types(door->keys, door->key_count, writer);
    }
    for (const pk_connection_def *way = level->connections; way < level->connections + level->connection_count; way++) {
        pki_write_fixed(writer, way->on != 0, 1);
        pki_write_varint(writer, way->capacity);
        write_packed_types(way->types, way->type_count, writer);
    }
    for (ShapeKind kind = 0; kind < SHAPE_KINDS; kind++) {
        pki_write_varint(writer, level->shapes[kind].count);
        for (uint32_t i = 0; i < level->shapes[kind].count; i++)
            write_packed_shape(&level->shapes[kind].defs[i], writer);
    }
}

void pki_level_read_changeables(Reader *reader, Arena *arena, pk_level_def *def) {
    for (pk_door_def *door = (pk_door_def *)def->doors; door < def->doors + def->door_count; door++) {
        door->locked = (uint32_t)pki_read_fixed(reader, 1);
        door->open_time = pki_read_float(reader);
        door->closes_after = pki_read_float(reader);
        door->keys = read_packed_types(reader, arena, &door->key_count);
    }
    for (pk_connection_def *way = (pk_connection_def *)def->connections; way < def->connections + def->connection_count;
         way++) {
        way->on = (uint32_t)pki_read_fixed(reader, 1);
        way->capacity = (uint32_t)pki_read_varint(reader);
        way->types = read_packed_types(reader, arena, &way->type_count);
    }
    def->obstacle_count = pki_read_count(reader, PACKED_SHAPE_BYTES);
    pk_obstacle_def *obstacles = ARENA_NEW(arena, pk_obstacle_def, def->obstacle_count + 1);
    for (uint32_t i = 0; obstacles && i < def->obstacle_count; i++) {
        const pk_area_def shape = read_packed_shape(reader, arena);
        obstacles[i] = pki_obstacle_def_of(&shape);
    }
    def->area_count = pki_read_count(reader, PACKED_SHAPE_BYTES);
    pk_area_def *areas = ARENA_NEW(arena, pk_area_def, def->area_count + 1);
    for (uint32_t i = 0; areas && i < def->area_count; i++) areas[i] = read_packed_shape(reader, arena);
    def->obstacles = obstacles;
    def->areas = areas;
}
