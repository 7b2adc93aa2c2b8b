/* Builds a level's navmesh and its trees for rays, and fills in the heights that were given as NaN. */
#include "level/level.h"

#include "base/hash.h"
#include "level/shape_defs.h"
#include "path/path_query.h"
#include "scene/scene.h"

/* How far doors and borders reach below their feet, since a navmesh only roughly follows the ground. */
#define SHEET_SKIRT 0.25f
/* A lamp on the floor settles onto the true ground within this distance of the navmesh. */
#define LAMP_SETTLING 0.5f

typedef ARRAY(Triangle) TriangleArray;

static void level_enclose(pk_level *level, Vec3 point) {
    if (isnan(point.y)) return;
    level->low = pki_lower_corner(level->low, point);
    level->high = pki_upper_corner(level->high, point);
}

static void level_enclose_geometry(pk_level *level) {
    level->low = (Vec3){INFINITY, INFINITY, INFINITY};
    level->high = (Vec3){-INFINITY, -INFINITY, -INFINITY};
    const Cells *cells = &level->cells;
    if (cells->columns) {
        level_enclose(level, (Vec3){0, 0, 0});
        level_enclose(
            level, (Vec3){(float)cells->columns * cells->size, cells->wall_height, (float)cells->rows * cells->size});
    }
    for (uint32_t i = 0; i < 3 * level->triangle_count; i++) level_enclose(level, level->vertices[level->triangles[i]]);
    for (uint32_t polygon = 0; level->navmesh && polygon < pki_nav_polygon_count(level->navmesh); polygon++) {
        Vec3 corners[3];
        pki_nav_polygon_corners(level->navmesh, polygon, corners);
        for (int i = 0; i < 3; i++) level_enclose(level, corners[i]);
    }
}

static bool level_add_sheet(const pk_level *level, TriangleArray *triangles, Vec3 from, Vec3 to, float height) {
    Vec3 from_top = v3_raise(from, height), to_foot = v3_raise(to, -SHEET_SKIRT);
    const pk_allocator *allocator = &level->arena.allocator;
    return ARRAY_PUSH(allocator, *triangles, (Triangle){{v3_raise(from, -SHEET_SKIRT), to_foot, from_top}}) &&
           ARRAY_PUSH(allocator, *triangles, (Triangle){{to_foot, v3_raise(to, height), from_top}});
}

static bool level_list_triangles(const pk_level *level, TriangleArray *triangles) {
    if (!ARRAY_RESIZE(&level->arena.allocator, *triangles, level->triangle_count)) return false;
    for (uint32_t i = 0; i < level->triangle_count; i++) triangles->at[i] = pki_level_triangle(level, i);
    return true;
}

static bool level_list_borders(const pk_level *level, TriangleArray *triangles) {
    for (uint32_t polygon = 0; polygon < pki_nav_polygon_count(level->navmesh); polygon++) {
        Vec3 corners[3];
        pki_nav_polygon_corners(level->navmesh, polygon, corners);
        for (uint32_t edge = 0; edge < 3; edge++)
            if (pki_nav_neighbour(level->navmesh, polygon, edge) == PKI_NONE &&
                !level_add_sheet(level, triangles, corners[edge], corners[(edge + 1) % 3], level->cells.wall_height))
                return false;
    }
    return true;
}

static bool level_list_doors(const pk_level *level, TriangleArray *triangles) {
    for (const pk_door_def *door = level->doors; door < level->doors + level->door_count; door++)
        if (!level_add_sheet(level, triangles, door->from, door->to, door->height)) return false;
    return true;
}

static pk_status level_build_tree(pk_level *level, Bvh *bvh, bool (*list)(const pk_level *, TriangleArray *),
                                  pk_error *error) {
    const pk_allocator *allocator = &level->arena.allocator;
    TriangleArray triangles = {0};
    bool listed = list(level, &triangles), too_many = triangles.count > PK_MAX_TRIANGLES;
    bool built = listed && !too_many && pki_bvh_build(bvh, allocator, triangles.at, triangles.count);
    ARRAY_FREE(allocator, triangles);
    if (too_many) return pk_error_set(error, PK_ERROR_LIMIT, "the navmesh has too many borders to stand as walls");
    return built ? PK_OK : pki_out_of_memory(error);
}

/* Lists the borders a second time, in plan. Each is a pair of triangles from level_add_sheet. */
static pk_status level_build_wall_sheets(pk_level *level, pk_error *error) {
    const pk_allocator *allocator = &level->arena.allocator;
    TriangleArray triangles = {0};
    ARRAY(Sheet) sheets = {0};
    bool built = level_list_borders(level, &triangles) && ARRAY_RESIZE(allocator, sheets, triangles.count / 2);
    for (size_t i = 0; built && i < sheets.count; i++) {
        const Vec3 from_foot = triangles.at[2 * i].corners[0], to_foot = triangles.at[2 * i].corners[1];
        const float from_top = triangles.at[2 * i].corners[2].y, to_top = triangles.at[2 * i + 1].corners[1].y;
        sheets.at[i] = (Sheet){{from_foot.x, from_foot.z, to_foot.x, to_foot.z, pki_min(from_foot.y, to_foot.y),
                                pki_max(from_top, to_top), pki_max(from_foot.y, to_foot.y), pki_min(from_top, to_top)}};
    }
    built = built && pki_sheets_build(&level->wall_sheets, allocator, sheets.at, sheets.count);
    ARRAY_FREE(allocator, triangles);
    ARRAY_FREE(allocator, sheets);
    return built ? PK_OK : pki_out_of_memory(error);
}

static bool level_has_open_heights(const pk_level *level) {
    bool open = false;
    for (uint32_t i = 0; i < level->door_count; i++) open |= isnan(level->doors[i].from.y + level->doors[i].to.y) != 0;
    for (uint32_t i = 0; i < level->connection_count; i++)
        open |= isnan(level->connections[i].from.y + level->connections[i].to.y) != 0;
    return open;
}

static void level_settle_ways(pk_level *level) {
    for (pk_door_def *door = level->doors; door < level->doors + level->door_count; door++) {
        /* Its ends are in the walls, where there is no floor to find. */
        Vec3 middle = v3_lerp(door->from, door->to, 0.5f);
        middle.y = isnan(door->from.y) ? door->to.y : door->from.y;
        if (isnan(door->from.y + door->to.y)) middle = pki_level_floor(level, middle);
        if (isnan(door->from.y)) door->from.y = middle.y;
        if (isnan(door->to.y)) door->to.y = middle.y;
    }
    for (pk_connection_def *way = level->connections; way < level->connections + level->connection_count; way++) {
        if (isnan(way->from.y)) way->from = pki_level_floor(level, way->from);
        if (isnan(way->to.y)) way->to = pki_level_floor(level, way->to);
    }
}

/* From the faces if there are any, else from the grid. */
static pk_status level_mesh(pk_level *level, const NavFaces *faces, const NavFeatures *features, pk_error *error) {
    const pk_allocator *allocator = &level->arena.allocator;
    if (level->navmesh) pki_nav_destroy(level->navmesh);
    level->navmesh = NULL;
    if (faces->face_count) return pki_nav_from_faces(allocator, faces, features, &level->navmesh, error);
    const Cells *cells = &level->cells;
    NavGrid grid = {cells->kinds, cells->columns, cells->rows, cells->size, level->agent_radius, {0, 0, 0}};
    return cells->columns ? pki_nav_from_grid(allocator, &grid, features, &level->navmesh, error) : PK_OK;
}

static pk_status level_mesh_with_features(pk_level *level, const NavFaces *faces, Arena *scratch, pk_error *error) {
    NavDoor *doors = ARENA_NEW(scratch, NavDoor, level->door_count + 1);
    NavConnection *connections = ARENA_NEW(scratch, NavConnection, level->connection_count + 1);
    if (scratch->failed) return pki_out_of_memory(error);
    /* The mesh needs the heights of its doors, and those may need a mesh to stand on. */
    if (faces->face_count && level_has_open_heights(level)) {
        PKI_TRY(level_mesh(level, faces, NULL, error));
        level_enclose_geometry(level);
    }
    level_settle_ways(level);
    for (uint32_t i = 0; i < level->door_count; i++)
        doors[i] = (NavDoor){level->doors[i].from, level->doors[i].to, level->doors[i].muffle};
    for (uint32_t i = 0; i < level->connection_count; i++) {
        const pk_connection_def *way = &level->connections[i];
        connections[i] = (NavConnection){way->from, way->to, way->cost, !way->one_way};
    }
    return level_mesh(level, faces, &(NavFeatures){doors, connections, level->door_count, level->connection_count},
                      error);
}

pk_status pki_level_copy_vertices(const Axes *axes, const pk_vec3 *from, uint32_t count, Vec3 *to, pk_error *error) {
    for (uint32_t i = 0; i < count; i++) {
        to[i] = axes ? pki_axes_in(axes, from[i]) : from[i];
        if (!v3_in_bounds(to[i]))
            return pk_error_set(error, PK_ERROR_ARGUMENT,
                                "vertex %u is not a number, or is more than %d metres from the origin", (unsigned)i,
                                PK_MAX_COORDINATE);
    }
    return PK_OK;
}

static pk_status level_check_polygons(const pk_level_def *def, pk_error *error) {
    uint64_t corner = 0;
    for (uint32_t polygon = 0; polygon < def->polygon_count; polygon++) {
        uint64_t end = corner + (def->polygon_sizes ? def->polygon_sizes[polygon] : 3);
        if (end > 3 * (uint64_t)PK_MAX_TRIANGLES)
            return pk_error_set(error, PK_ERROR_LIMIT, "the navmesh's polygons have too many corners");
        for (; corner < end; corner++)
            if (def->polygons[corner] >= def->navmesh_vertex_count)
                return pk_error_set(error, PK_ERROR_ARGUMENT, "polygon %u uses vertex %u, but there are only %u",
                                    (unsigned)polygon, (unsigned)def->polygons[corner],
                                    (unsigned)def->navmesh_vertex_count);
    }
    return PK_OK;
}

static pk_status level_build_navmesh(pk_level *level, const pk_level_def *def, Arena *scratch, pk_error *error) {
    PKI_TRY(level_check_polygons(def, error));
    uint32_t vertex_count = def->polygon_count ? def->navmesh_vertex_count : 0;
    Vec3 *vertices = ARENA_NEW(scratch, Vec3, vertex_count + 1);
    if (!vertices) return pki_out_of_memory(error);
    pk_status status = pki_level_copy_vertices(&level->axes, def->navmesh_vertices, vertex_count, vertices, error);
    if (status != PK_OK) return pk_error_set(error, status, "in the navmesh, %s", error->message);
    NavFaces faces = {vertices, def->polygons, def->polygon_sizes, vertex_count, def->polygon_count};
    return level_mesh_with_features(level, &faces, scratch, error);
}

static pk_status level_unpack_navmesh(pk_level *level, Reader *reader, pk_error *error) {
    PKI_TRY(pki_nav_read(&level->arena.allocator, reader, &level->navmesh, error));
    NavFeatures features = pki_nav_features(level->navmesh);
    if (features.door_count == level->door_count && features.connection_count == level->connection_count &&
        !level_has_open_heights(level))
        return PK_OK;
    return pk_error_set(error, PK_ERROR_FORMAT, "the navmesh does not fit the level's doors and connections");
}

static void level_enclose_shape(pk_level *level, const PrismShape *shape) {
    Vec2 ahead = pki_direction(shape->facing), right = v2_right(ahead);
    Vec2 half = {shape->width / 2 + shape->radius, shape->depth / 2 + shape->radius};
    for (uint32_t i = 0; i < pki_max_u32(shape->corner_count, 4); i++) {
        Vec2 corner = shape->corner_count ? shape->corners[i % shape->corner_count]
                                          : (Vec2){i & 1 ? half.x : -half.x, i & 2 ? half.z : -half.z};
        Vec2 offset = v2_sub(v2_scale(right, corner.x), v2_scale(ahead, corner.z));
        level_enclose(level, v3_add(shape->at, v2_at_height(offset, i & 1 ? shape->height : 0)));
    }
}

static void level_enclose_features(pk_level *level) {
    for (ShapeKind kind = 0; kind < SHAPE_KINDS; kind++) {
        for (uint32_t i = 0; i < level->shapes[kind].count; i++) {
            const PrismShape shape = pki_shape_of_def(level, &level->shapes[kind].defs[i]);
            level_enclose_shape(level, &shape);
        }
    }
    for (uint32_t i = 0; i < level->door_count; i++) {
        level_enclose(level, level->doors[i].from);
        level_enclose(level, v3_raise(level->doors[i].to, level->doors[i].height));
    }
    for (uint32_t i = 0; i < level->light_count; i++) level_enclose(level, level->lights[i].at);
    if (level->low.x > level->high.x) level->low = level->high = (Vec3){0, 0, 0};
}

static Vec3 level_settle_lamp(const pk_level *level, Vec3 at) {
    at = pki_level_floor(level, at);
    Ray drop = {v3_raise(at, LAMP_SETTLING), v3_raise(at, -LAMP_SETTLING)};
    double fraction = level->triangle_count ? pki_level_cast(level, &drop) : 2;
    return fraction <= 1 ? v3_lerp(drop.from, drop.to, (float)fraction) : at;
}

static pk_status level_index_lights(pk_level *level, pk_error *error) {
    const pk_allocator *allocator = &level->arena.allocator;
    if (!level->light_count) return PK_OK;
    if (!ARRAY_RESIZE(allocator, level->light_grid.input, level->light_count)) return pki_out_of_memory(error);
    for (uint32_t i = 0; i < level->light_count; i++) {
        pk_light_def *light = &level->lights[i];
        if (isnan(light->at.y)) light->at = level_settle_lamp(level, light->at);
        level->light_grid.input.at[i] = (GridPoint){light->at.x, light->at.z, i};
        level->light_reach = pki_max(level->light_reach, light->radius);
    }
    bool built = pki_grid_build(&level->light_grid, allocator, pki_max(level->light_reach, 1));
    return built ? PK_OK : pki_out_of_memory(error);
}

/* A level that is only a navmesh has its polygons for floors and its borders for walls. */
static bool level_list_sound_solids(const pk_level *level, TriangleArray *triangles) {
    if (level->triangle_count || level->cells.columns || !level->navmesh) return level_list_triangles(level, triangles);
    if (!ARRAY_RESIZE(&level->arena.allocator, *triangles, pki_nav_polygon_count(level->navmesh))) return false;
    for (uint32_t i = 0; i < triangles->count; i++)
        pki_nav_polygon_corners(level->navmesh, i, triangles->at[i].corners);
    return level_list_borders(level, triangles);
}

static pk_status level_add_air(pk_level *level, pk_error *error) {
    TriangleArray solids = {0};
    bool built = level_list_sound_solids(level, &solids) && pki_level_build_air(level, solids.at, solids.count);
    ARRAY_FREE(&level->arena.allocator, solids);
    return built ? PK_OK : pki_out_of_memory(error);
}

static uint64_t level_type_mask(const pk_level *level, const char *const *types, uint32_t count) {
    uint64_t mask = 0;
    for (uint32_t i = 0; i < count; i++) mask |= (uint64_t)1 << (pki_names_find(&level->key_names, types[i]) - 1);
    return mask;
}

static pk_status level_mask_types(pk_level *level, pk_error *error) {
    level->door_keys = ARENA_NEW(&level->arena, uint64_t, level->door_count + 1);
    level->connection_types = ARENA_NEW(&level->arena, uint64_t, level->connection_count + 1);
    if (level->arena.failed) return pki_out_of_memory(error);
    for (uint32_t i = 0; i < level->door_count; i++)
        level->door_keys[i] = level_type_mask(level, level->doors[i].keys, level->doors[i].key_count);
    for (uint32_t i = 0; i < level->connection_count; i++)
        level->connection_types[i] =
            level_type_mask(level, level->connections[i].types, level->connections[i].type_count);
    return PK_OK;
}

static uint64_t hash_level_vector(uint64_t hash, Vec3 vector) {
    /* Adding zero turns -0 into 0. */
    const float numbers[3] = {vector.x + 0.0f, vector.y + 0.0f, vector.z + 0.0f};
    uint32_t bits[3];
    memcpy(bits, numbers, sizeof bits);
    return pki_hash_word(pki_hash_word(hash, (uint64_t)bits[0] << 32 | bits[1]), bits[2]);
}

static uint64_t hash_level_shape(uint64_t hash, const pk_level *level, const pk_area_def *def) {
    const PrismShape shape = pki_shape_of_def(level, def);
    hash = hash_level_vector(hash_level_vector(hash, shape.at), (Vec3){shape.width, shape.depth, shape.radius});
    for (uint32_t i = 0; i < shape.corner_count; i++) hash = hash_level_vector(hash, v2_at_height(shape.corners[i], 0));
    return hash_level_vector(hash ^ pki_hash_text(def->name), (Vec3){shape.facing, shape.height, def->cost});
}

static uint64_t level_fingerprint(const pk_level *level) {
    uint64_t hash = hash_level_vector(0, (Vec3){level->agent_radius, 0, 0});
    for (uint32_t polygon = 0; polygon < pki_nav_polygon_count(level->navmesh); polygon++) {
        Vec3 corners[3];
        pki_nav_polygon_corners(level->navmesh, polygon, corners);
        for (int i = 0; i < 3; i++) hash = hash_level_vector(hash, corners[i]);
    }
    for (uint32_t i = 0; i < level->door_count; i++) {
        const pk_door_def *door = &level->doors[i];
        hash = hash_level_vector(hash_level_vector(hash ^ pki_hash_text(door->name), door->from), door->to);
        hash = pki_hash_word(hash, level->door_keys[i]);
    }
    for (uint32_t i = 0; i < level->connection_count; i++) {
        const pk_connection_def *way = &level->connections[i];
        hash = hash_level_vector(hash_level_vector(hash ^ pki_hash_text(way->name), way->from), way->to);
        hash = pki_hash_word(hash ^ (way->one_way != 0), level->connection_types[i]);
    }
    for (ShapeKind kind = 0; kind < SHAPE_KINDS; kind++)
        for (uint32_t i = 0; i < level->shapes[kind].count; i++)
            hash = hash_level_shape(hash, level, &level->shapes[kind].defs[i]);
    return hash;
}

pk_status pki_level_build(pk_level *level, const pk_level_def *def, LevelOrder *order, pk_error *error) {
    level->cells_block_sight = level->cells.columns && !level->triangle_count;
    level_enclose_geometry(level);
    PKI_TRY(level_build_tree(level, &level->walls, level_list_triangles, error));

    Arena scratch = {.allocator = level->arena.allocator};
    pk_status status = order->navmesh ? level_unpack_navmesh(level, order->navmesh, error)
                                      : level_build_navmesh(level, def, &scratch, error);
    pki_arena_free(&scratch);
    PKI_TRY(status);
    if (level->navmesh) PKI_TRY(pki_path_build_tables(level->navmesh, error));
    level_enclose_geometry(level);
    if (level->navmesh && !level->cells.columns && !level->triangle_count) {
        PKI_TRY(level_build_tree(level, &level->walls, level_list_borders, error));
        PKI_TRY(level_build_wall_sheets(level, error));
    }

    PKI_TRY(level_build_tree(level, &level->door_sheets, level_list_doors, error));
    level->without_sound = def->without_sound != 0;
    if (!level->without_sound) PKI_TRY(level_add_air(level, error));
    PKI_TRY(level_index_lights(level, error));
    PKI_TRY(level_mask_types(level, error));
    level_enclose_features(level);
    level->fingerprint = level_fingerprint(level);
    return PK_OK;
}
