/* Checks a level's definition and copies it; and the calls that look at a level. */
#include "level/level.h"

#include "base/api.h"
#include "level/shape_defs.h"
#include "scene/scene.h"

#include <stdio.h>

void pk_door_def_init(pk_door_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_door_def){.height = NAN, .muffle = 5, .open_time = 0.5f}, sizeof *def);
}

void pk_light_def_init(pk_light_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_light_def){.on = 1, .radius = 6, .intensity = 1}, sizeof *def);
}

void pk_connection_def_init(pk_connection_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_connection_def){.on = 1, .capacity = 1}, sizeof *def);
}

void pk_level_def_init(pk_level_def *def, uint32_t size) {
    pk_level_def defaults = {.ambient_light = 1,
                             .cell = 1,
                             .wall_height = LEVEL_USUAL_WALL_HEIGHT,
                             .agent_radius = LEVEL_USUAL_AGENT_RADIUS};
    pk_axes_init(&defaults.axes, PK_AXES_GLTF);
    pki_def_init(def, size, &defaults, sizeof defaults);
}

typedef struct LevelCopier {
    pk_level *level;
    LevelOrder *order;
    pk_error *error;
} LevelCopier;

static pk_status level_check_list(pk_error *error, const char *what, const void *items, uint32_t count, uint32_t max) {
    if (count > max)
        return pk_error_set(error, PK_ERROR_LIMIT, "the level has %u %s; the limit is %u", (unsigned)count, what,
                            (unsigned)max);
    if (count && !items) return pk_error_set(error, PK_ERROR_ARGUMENT, "the level's %s are null", what);
    return PK_OK;
}

static pk_status level_copy_settings(pk_level *level, const pk_level_def *def, pk_error *error) {
    PKI_TRY(pki_axes_prepare(&def->axes, &level->axes, error));
    PKI_TRY(pki_level_check_range(error, "ambient_light", def->ambient_light, 0, 1));
    PKI_TRY(pki_level_check_range(error, "cell", def->cell, 0.001f, PK_MAX_COORDINATE));
    PKI_TRY(pki_level_check_range(error, "wall_height", def->wall_height, 0.001f, PK_MAX_COORDINATE));
    PKI_TRY(pki_level_check_range(error, "agent_radius", def->agent_radius, 0, PK_MAX_COORDINATE));
    level->ambient_light = def->ambient_light;
    level->agent_radius = def->agent_radius;
    level->cells = (Cells){.size = def->cell, .wall_height = def->wall_height};
    return PK_OK;
}

static pk_status level_copy_grid(const LevelCopier *copier, const char *grid) {
    Cells *cells = &copier->level->cells;
    if (!grid) return PK_OK;
    copier->order->blamed_key = "grid";
    PKI_TRY(pki_cells_parse(cells, grid, &copier->level->arena, copier->error));
    if ((float)pki_max_u32(cells->columns, cells->rows) * cells->size <= PK_MAX_COORDINATE) return PK_OK;
    return pk_error_set(copier->error, PK_ERROR_LIMIT, "with cells of %g the grid is more than %d across",
                        (double)cells->size, PK_MAX_COORDINATE);
}

/* Whether the host's axes turn triangles over. */
static bool level_axes_mirror(const Axes *axes) {
    Vec3 x = pki_axes_in(axes, (Vec3){1, 0, 0}), y = pki_axes_in(axes, (Vec3){0, 1, 0});
    return v3_dot(v3_cross(x, y), pki_axes_in(axes, (Vec3){0, 0, 1})) < 0;
}

static pk_status level_copy_triangles(const LevelCopier *copier, const pk_level_def *def) {
    pk_level *level = copier->level;
    copier->order->blamed_key = "file";
    PKI_TRY(level_check_list(copier->error, "vertices", def->vertices, def->vertex_count, PK_MAX_TRIANGLES));
    PKI_TRY(level_check_list(copier->error, "triangles", def, def->triangle_count, PK_MAX_TRIANGLES));
    if (!def->triangle_count) return PK_OK;
    Vec3 *vertices = ARENA_NEW(&level->arena, Vec3, def->vertex_count);
    uint32_t *triangles = ARENA_NEW(&level->arena, uint32_t, 3 * (size_t)def->triangle_count);
    if (level->arena.failed) return pki_out_of_memory(copier->error);
    const Axes *axes = copier->order->geometry_is_internal ? NULL : &level->axes;
    PKI_TRY(pki_level_copy_vertices(axes, def->vertices, def->vertex_count, vertices, copier->error));
    bool mirrored = axes && level_axes_mirror(axes);
    for (uint32_t i = 0; i < 3 * def->triangle_count; i++) {
        uint32_t corner = mirrored ? i + 2 - 2 * (i % 3) : i;
        triangles[i] = def->triangles ? def->triangles[corner] : corner;
        if (triangles[i] >= def->vertex_count)
            return pk_error_set(copier->error, PK_ERROR_ARGUMENT, "triangle %u uses vertex %u, but there are only %u",
                                (unsigned)(i / 3), (unsigned)triangles[i], (unsigned)def->vertex_count);
    }
    level->vertices = vertices;
    level->vertex_count = def->vertex_count;
    level->triangles = triangles;
    level->triangle_count = def->triangle_count;
    return PK_OK;
}

static const Axes *level_feature_axes(const LevelCopier *copier) {
    return copier->order->features_are_internal ? NULL : &copier->level->axes;
}

static pk_status level_take_position(const LevelCopier *copier, const char *what, Vec3 *position) {
    return pki_level_take_position(level_feature_axes(copier), what, position, copier->error);
}

/* Copies a door's keys or a connection's types, and numbers each new name. */
static pk_status level_take_types(const LevelCopier *copier, const char *const **types, uint32_t count) {
    Names *known = &copier->level->key_names;
    PKI_TRY(level_check_list(copier->error, "types for it", *types, count, PK_MAX_KEY_TYPES));
    const char **copy = count ? ARENA_NEW(&copier->level->arena, const char *, count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        pk_name name = pki_names_intern(known, (*types)[i]);
        if (!copy || name == PKI_NONE) return pki_out_of_memory(copier->error);
        if (!name) return pk_error_set(copier->error, PK_ERROR_ARGUMENT, "one of the types that it names is empty");
        if (name > PK_MAX_KEY_TYPES)
            return pk_error_set(copier->error, PK_ERROR_LIMIT,
                                "doors and connections name more than %d types in all; name a base that several share",
                                PK_MAX_KEY_TYPES);
        copy[i] = pki_names_text(known, name);
    }
    *types = copy;
    return PK_OK;
}

static pk_status level_take_name(const LevelCopier *copier, LevelNames *names, const char **name) {
    char stand_in[16];
    bool unnamed = !*name || !**name;
    if (unnamed) snprintf(stand_in, sizeof stand_in, "#%u", (unsigned)++names->unnamed);
    const char *text = unnamed ? stand_in : *name;
    if (pki_names_find(&names->names, text) != PKI_NONE)
        return pk_error_set(copier->error, PK_ERROR_ARGUMENT, "an earlier one is named '%s' too", text);
    pk_name interned = pki_names_intern(&names->names, text);
    if (interned == PKI_NONE) return pki_out_of_memory(copier->error);
    *name = unnamed ? "" : pki_names_text(&names->names, interned);
    return PK_OK;
}

static pk_status level_take_door(const LevelCopier *copier, const void *given, void *ours) {
    pk_door_def *door = ours;
    pk_door_def_init(door, sizeof *door);
    PKI_TRY(pki_def_read(door, sizeof *door, given, "pk_door_def", copier->error));
    PKI_TRY(level_take_position(copier, "from", &door->from));
    PKI_TRY(level_take_position(copier, "to", &door->to));
    if (isnan(door->height)) door->height = copier->level->cells.wall_height;
    PKI_TRY(pki_level_check_range(copier->error, "height", door->height, 0.001f, PK_MAX_COORDINATE));
    PKI_TRY(pki_level_check_range(copier->error, "muffle", door->muffle, 0, PK_MAX_COORDINATE));
    if (door->from.x == door->to.x && door->from.z == door->to.z)
        return pk_error_set(copier->error, PK_ERROR_ARGUMENT, "it has no width: 'from' and 'to' are the same place");
    PKI_TRY(pki_level_check_range(copier->error, "open_time", door->open_time, 0, PK_MAX_SECONDS));
    PKI_TRY(pki_level_check_range(copier->error, "closes_after", door->closes_after, 0, PK_MAX_SECONDS));
    PKI_TRY(level_take_types(copier, &door->keys, door->key_count));
    door->size = sizeof *door;
    return level_take_name(copier, &copier->level->door_names, &door->name);
}

static pk_status level_take_light(const LevelCopier *copier, const void *given, void *ours) {
    pk_light_def *light = ours;
    pk_light_def_init(light, sizeof *light);
    PKI_TRY(pki_def_read(light, sizeof *light, given, "pk_light_def", copier->error));
    PKI_TRY(level_take_position(copier, "at", &light->at));
    PKI_TRY(pki_level_check_range(copier->error, "radius", light->radius, 0, PK_MAX_COORDINATE));
    PKI_TRY(pki_level_check_range(copier->error, "intensity", light->intensity, 0, PK_MAX_COORDINATE));
    light->size = sizeof *light;
    return level_take_name(copier, &copier->level->light_names, &light->name);
}

static pk_status level_take_connection(const LevelCopier *copier, const void *given, void *ours) {
    pk_connection_def *connection = ours;
    pk_connection_def_init(connection, sizeof *connection);
    PKI_TRY(pki_def_read(connection, sizeof *connection, given, "pk_connection_def", copier->error));
    PKI_TRY(level_take_position(copier, "from", &connection->from));
    PKI_TRY(level_take_position(copier, "to", &connection->to));
    PKI_TRY(pki_level_check_range(copier->error, "cost", connection->cost, 0, PK_MAX_COORDINATE));
    PKI_TRY(level_take_types(copier, &connection->types, connection->type_count));
    connection->size = sizeof *connection;
    return level_take_name(copier, &copier->level->connection_names, &connection->name);
}

static pk_status level_take_shape(const LevelCopier *copier, ShapeKind kind, const void *given, pk_area_def *shape) {
    Arena *arena = &copier->level->arena;
    Vec3 corners[PK_MAX_OUTLINE_POINTS];
    PKI_TRY(pki_shape_def_read(kind, given, level_feature_axes(copier), shape, corners, copier->error));
    if (shape->outline) shape->outline = pki_arena_copy(arena, corners, shape->outline_count, sizeof *corners);
    shape->tag = pki_arena_text(arena, shape->tag ? shape->tag : "");
    if (arena->failed) return pki_out_of_memory(copier->error);
    return level_take_name(copier, &copier->level->shapes[kind].names, &shape->name);
}

static pk_status level_take_obstacle(const LevelCopier *copier, const void *given, void *ours) {
    return level_take_shape(copier, SHAPE_OBSTACLE, given, ours);
}

static pk_status level_take_area(const LevelCopier *copier, const void *given, void *ours) {
    return level_take_shape(copier, SHAPE_AREA, given, ours);
}

/* The doors, the lights, the connections, the obstacles or the areas. */
typedef struct LevelList {
    const char *key, *noun;
    const char *given;
    uint32_t count, stride, max_count;
    size_t size;
    pk_status (*take)(const LevelCopier *copier, const void *given, void *ours);
} LevelList;

/* Null on failure, which `copier->error` then holds. */
static void *level_copy_list(const LevelCopier *copier, const LevelList *list) {
    pk_error *error = copier->error;
    copier->order->blamed_key = list->key;
    if (level_check_list(error, list->key, list->given, list->count, list->max_count) != PK_OK) return NULL;
    char *ours = pki_arena_alloc(&copier->level->arena, list->count + 1, list->size);
    if (!ours) pki_out_of_memory(error);
    const char *given = list->given;
    for (uint32_t i = 0; ours && i < list->count; i++) {
        pk_status status = list->take(copier, given, ours + i * list->size);
        if (status != PK_OK) {
            copier->order->blamed_index = i;
            pk_error_set(error, status, "%s %u: %s", list->noun, (unsigned)i + 1, error->message);
            return NULL;
        }
        uint32_t size;
        memcpy(&size, given, sizeof size);
        given += list->stride ? list->stride : size;
    }
    return ours;
}

static pk_status level_copy_features(const LevelCopier *copier, const pk_level_def *def) {
    pk_level *level = copier->level;
    const LevelList lists[] = {{"doors", "door", (const char *)def->doors, def->door_count, def->door_stride,
                                PK_MAX_DOORS, sizeof(pk_door_def), level_take_door},
                               {"lights", "light", (const char *)def->lights, def->light_count, def->light_stride,
                                PK_MAX_LIGHTS, sizeof(pk_light_def), level_take_light},
                               {"connections", "connection", (const char *)def->connections, def->connection_count,
                                def->connection_stride, PK_MAX_CONNECTIONS, sizeof(pk_connection_def),
                                level_take_connection},
                               {"obstacles", "obstacle", (const char *)def->obstacles, def->obstacle_count,
                                def->obstacle_stride, PK_MAX_OBSTACLES, sizeof(pk_area_def), level_take_obstacle},
                               {"areas", "area", (const char *)def->areas, def->area_count, def->area_stride,
                                PK_MAX_AREAS, sizeof(pk_area_def), level_take_area}};
    void *copies[PK_COUNT(lists)];
    for (uint32_t i = 0; i < PK_COUNT(lists); i++) {
        copies[i] = level_copy_list(copier, &lists[i]);
        if (!copies[i]) return copier->error->status;
    }
    level->doors = copies[0];
    level->lights = copies[1];
    level->connections = copies[2];
    level->shapes[SHAPE_OBSTACLE].defs = copies[3];
    level->shapes[SHAPE_AREA].defs = copies[4];
    level->shapes[SHAPE_OBSTACLE].count = def->obstacle_count;
    level->shapes[SHAPE_AREA].count = def->area_count;
    level->door_count = def->door_count;
    level->light_count = def->light_count;
    level->connection_count = def->connection_count;
    return PK_OK;
}

static pk_status level_fill(const LevelCopier *copier, const pk_level_def *def) {
    PKI_TRY(level_copy_settings(copier->level, def, copier->error));
    PKI_TRY(level_copy_grid(copier, def->grid));
    PKI_TRY(level_copy_triangles(copier, def));
    PKI_TRY(level_copy_features(copier, def));
    copier->order->blamed_key = def->polygon_count ? "navmesh" : "grid";
    PKI_TRY(level_check_list(copier->error, "navmesh vertices", def->navmesh_vertices, def->navmesh_vertex_count,
                             PK_MAX_TRIANGLES));
    PKI_TRY(level_check_list(copier->error, "polygons", def->polygons, def->polygon_count, PK_MAX_TRIANGLES));
    return pki_level_build(copier->level, def, copier->order, copier->error);
}

/* Null past the last. */
static Names *level_names_at(pk_level *level, uint32_t index) {
    Names *all[] = {&level->door_names.names,
                    &level->light_names.names,
                    &level->connection_names.names,
                    &level->shapes[SHAPE_OBSTACLE].names.names,
                    &level->shapes[SHAPE_AREA].names.names,
                    &level->key_names};
    return index < PK_COUNT(all) ? all[index] : NULL;
}

pk_status pki_level_make(const pk_level_def *def, LevelOrder *order, pk_level **out, pk_error *error) {
    pk_allocator allocator = pki_allocator_or_default(&def->allocator);
    pk_level *level = pki_alloc(&allocator, 1, sizeof *level);
    order->blamed_key = NULL;
    order->blamed_index = PKI_NONE;
    if (!level) return pki_out_of_memory(error);
    level->arena.allocator = allocator;
    for (uint32_t i = 0; level_names_at(level, i); i++) level_names_at(level, i)->arena.allocator = allocator;
    pk_error cause;
    pk_status status = level_fill(&(LevelCopier){level, order, &cause}, def);
    if (status == PK_OK) {
        *out = level;
        return PK_OK;
    }
    pk_level_destroy(level);
    return pk_error_set(error, status, "%s", cause.message);
}

pk_status pk_level_create(const pk_level_def *def, pk_level **out, pk_error *error) {
    if (!out) return pk_error_set(error, PK_ERROR_ARGUMENT, "the place for the level is null");
    *out = NULL;
    pk_level_def ours;
    pk_level_def_init(&ours, sizeof ours);
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_level_def", error));
    return pki_level_make(&ours, &(LevelOrder){0}, out, error);
}

void pk_level_destroy(pk_level *level) {
    if (!level) return;
    pk_allocator allocator = level->arena.allocator;
    if (level->navmesh) pki_nav_destroy(level->navmesh);
    pki_bvh_free(&level->walls, &allocator);
    pki_sheets_free(&level->wall_sheets, &allocator);
    pki_bvh_free(&level->door_sheets, &allocator);
    pki_air_free(&level->air, &allocator);
    pki_grid_free(&level->light_grid, &allocator);
    for (uint32_t i = 0; level_names_at(level, i); i++) pki_names_free(level_names_at(level, i));
    pki_arena_free(&level->arena);
    pki_free(&allocator, level);
}

pk_status pk_level_get_info(const pk_level *level, pk_level_info *out, uint32_t size) {
    if (!out) return PK_ERROR_ARGUMENT;
    pk_level_info info = {.ambient_light = 1};
    if (level) {
        Vec3 a = pki_axes_out(&level->axes, level->low), b = pki_axes_out(&level->axes, level->high);
        info = (pk_level_info){.low = pki_lower_corner(a, b),
                               .high = pki_upper_corner(a, b),
                               .ambient_light = level->ambient_light,
                               .cell = level->cells.size,
                               .wall_height = level->cells.wall_height,
                               .agent_radius = level->agent_radius,
                               .columns = level->cells.columns,
                               .rows = level->cells.rows,
                               .triangle_count = level->triangle_count,
                               .has_navmesh = level->navmesh != NULL,
                               .door_count = level->door_count,
                               .light_count = level->light_count,
                               .connection_count = level->connection_count,
                               .sight_bytes = level->walls.bytes + level->door_sheets.bytes +
                                              pki_sheets_bytes(&level->wall_sheets) +
                                              (uint64_t)level->cells.columns * level->cells.rows,
                               .navmesh_bytes = level->navmesh ? pki_nav_bytes(level->navmesh) : 0};
    }
    pki_record_out(out, size, 0, &info, sizeof info);
    return PK_OK;
}

pk_status pk_level_get_doors(const pk_level *level, pk_door_def *out, uint32_t capacity, uint32_t stride,
                             uint32_t *count) {
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; level && i < level->door_count; i++) {
        pk_door_def door = level->doors[i];
        door.size = stride;
        door.from = pki_axes_out(&level->axes, door.from);
        door.to = pki_axes_out(&level->axes, door.to);
        pki_listing_add(&listing, &door, sizeof door);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_level_get_lights(const pk_level *level, pk_light_def *out, uint32_t capacity, uint32_t stride,
                              uint32_t *count) {
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; level && i < level->light_count; i++) {
        pk_light_def light = level->lights[i];
        light.size = stride;
        light.at = pki_axes_out(&level->axes, light.at);
        pki_listing_add(&listing, &light, sizeof light);
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_level_get_connections(const pk_level *level, pk_connection_def *out, uint32_t capacity, uint32_t stride,
                                   uint32_t *count) {
    Listing listing = {out, capacity, stride, 0};
    for (uint32_t i = 0; level && i < level->connection_count; i++) {
        pk_connection_def connection = level->connections[i];
        connection.size = stride;
        connection.from = pki_axes_out(&level->axes, connection.from);
        connection.to = pki_axes_out(&level->axes, connection.to);
        pki_listing_add(&listing, &connection, sizeof connection);
    }
    return pki_listing_end(&listing, count);
}
