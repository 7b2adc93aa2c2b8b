/* Builds the air through which a level's sounds travel, from what blocks its sight. */
#include "level/level.h"

/* A level of triangles has air up to this share of `wall_height` above its highest floor. It is less than all of it
 * because a baked navmesh floats a little, and sound must not pass over a wall of the full height. */
#define AIR_HEADROOM 0.9f
/* Where there is no floor to say where the level ends, the air reaches this many metres round its triangles. */
#define AIR_SURROUND 50.0f
/* How far a door reaches below its foot and above its top, so that no sound slips through a poor fit. */
#define AIR_DOOR_OVERLAP 0.25f

static AirBounds level_air_bounds(const pk_level *level) {
    AirBounds bounds = {{level->low.x, level->low.y, level->low.z}, {level->high.x, level->high.y, level->high.z}};
    if (level->navmesh) {
        float top_floor = -INFINITY;
        for (uint32_t polygon = 0; polygon < pki_nav_polygon_count(level->navmesh); polygon++) {
            Vec3 corners[3];
            pki_nav_polygon_corners(level->navmesh, polygon, corners);
            for (int i = 0; i < 3; i++) top_floor = pki_max(top_floor, corners[i].y);
        }
        bounds.high[1] = top_floor + AIR_HEADROOM * level->cells.wall_height;
        return bounds;
    }
    bounds.high[1] += level->cells.wall_height;
    for (int axis = 0; axis < 3; axis += 2) {
        bounds.low[axis] -= AIR_SURROUND;
        bounds.high[axis] += AIR_SURROUND;
    }
    return bounds;
}

/* A door is widened as it is for walkers, so one that bars the way to them muffles sound too. */
static bool level_air_add_door(pk_level *level, uint32_t index) {
    const pk_door_def *door = &level->doors[index];
    Vec2 from = v3_plan(door->from), to = v3_plan(door->to);
    Vec2 widening = v2_scale(v2_sub(to, from), level->agent_radius / pki_max(v2_distance(from, to), 0.001f));
    const Vec2 ends[] = {v2_sub(from, widening), v2_add(to, widening)};
    const AirPrism sheet = {ends, 2, pki_min(door->from.y, door->to.y) - AIR_DOOR_OVERLAP,
                            pki_max(door->from.y, door->to.y) + door->height + AIR_DOOR_OVERLAP};
    return pki_air_cut(&level->air, &level->arena.allocator, &sheet, index);
}

bool pki_level_build_air(pk_level *level, const Triangle *solids, uint32_t count) {
    const pk_allocator *allocator = &level->arena.allocator;
    bool built = level->cells_block_sight ? pki_air_from_cells(&level->air, allocator, &level->cells)
                 : count ? pki_air_from_triangles(&level->air, allocator, level_air_bounds(level), solids, count)
                         : pki_air_from_plane(&level->air, allocator, level->cells.wall_height);
    for (uint32_t i = 0; built && i < level->door_count; i++) built = level_air_add_door(level, i);
    return built;
}
