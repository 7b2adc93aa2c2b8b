/* What a pk_level holds. Everything is in internal space, and never changes once it is made. */
#ifndef PKI_LEVEL_LEVEL_H
#define PKI_LEVEL_LEVEL_H

#include "base/names.h"
#include "geometry/cells.h"
#include "geometry/sheets.h"
#include "level/def_checks.h"
#include "navmesh/nav_mesh.h"
#include "picket/obstacles.h"
#include "scene/grid.h"
#include "sound/air.h"

/* The names of one kind of thing. The unnamed are known to saves as "#1", "#2" ... */
typedef struct LevelNames {
    Names names; /* the name of item i is number i + 1 */
    uint32_t unnamed;
} LevelNames;

typedef enum ShapeKind {
    SHAPE_OBSTACLE,
    SHAPE_AREA,
    SHAPE_KINDS
} ShapeKind;

#define LEVEL_USUAL_WALL_HEIGHT 3.0f
#define LEVEL_USUAL_AGENT_RADIUS 0.4f

/* The obstacles or the areas that each world starts with. Their heights may be NaN. */
typedef struct LevelShapes {
    pk_area_def *defs;
    uint32_t count;
    LevelNames names;
} LevelShapes;

struct pk_level {
    Arena arena;
    Axes axes;
    float ambient_light, agent_radius;
    Vec3 low, high;

    Cells cells;          /* `size` and `wall_height` are set even with no grid */
    const Vec3 *vertices; /* of the triangles that were given to block sight */
    const uint32_t *triangles;
    uint32_t vertex_count, triangle_count;
    NavMesh *navmesh; /* null with neither a grid nor polygons */

    /* Names are never null, and heights are never NaN. */
    pk_door_def *doors;
    pk_light_def *lights;
    pk_connection_def *connections;
    uint32_t door_count, light_count, connection_count;
    LevelNames door_names, light_names, connection_names;
    LevelShapes shapes[SHAPE_KINDS];
    Names key_names;                        /* the types that doors and connections name */
    uint64_t *door_keys, *connection_types; /* for each, a bit for each of those */
    uint64_t fingerprint;                   /* of all that paths depend on, to tell a save from another level */

    bool cells_block_sight;
    bool without_sound; /* `air` is left empty */
    Bvh walls;          /* the triangles, or else the navmesh's borders */
    Sheets wall_sheets; /* the borders again, if they are the walls */
    Bvh door_sheets;    /* two triangles a door */
    Air air;            /* where sound travels, with the doors marked in it */
    Grid light_grid;
    float light_reach; /* the largest radius */
};

/* How a level is made, for those who need more than pk_level_create. */
typedef struct LevelOrder {
    bool features_are_internal; /* doors, lights and connections are not in the def's axes */
    bool geometry_is_internal;
    Reader *navmesh; /* a packed one, in place of the def's */
    /* Set on failure, if one part is to blame: its key in a file, and its index in that list or PKI_NONE. */
    const char *blamed_key;
    uint32_t blamed_index;
} LevelOrder;

/* `def` is of this release. */
pk_status pki_level_make(const pk_level_def *def, LevelOrder *order, pk_level **out, pk_error *error);
/* Its second half: derives everything else from what the first checked and copied. */
pk_status pki_level_build(pk_level *level, const pk_level_def *def, LevelOrder *order, pk_error *error);

/* Part of that, once the navmesh and the doors are in place. A grid needs no `solids`. False if out of memory. */
bool pki_level_build_air(pk_level *level, const Triangle *solids, uint32_t count);

/* `axes` are null for vertices that are internal already. */
pk_status pki_level_copy_vertices(const Axes *axes, const pk_vec3 *from, uint32_t count, Vec3 *to, pk_error *error);

PKI_INLINE Vec3 pki_lower_corner(Vec3 a, Vec3 b) {
    return (Vec3){pki_min(a.x, b.x), pki_min(a.y, b.y), pki_min(a.z, b.z)};
}

PKI_INLINE Vec3 pki_upper_corner(Vec3 a, Vec3 b) {
    return (Vec3){pki_max(a.x, b.x), pki_max(a.y, b.y), pki_max(a.z, b.z)};
}

PKI_INLINE Triangle pki_level_triangle(const pk_level *level, uint32_t index) {
    const uint32_t *corners = level->triangles + 3 * (size_t)index;
    return (Triangle){{level->vertices[corners[0]], level->vertices[corners[1]], level->vertices[corners[2]]}};
}

/* Where a ray first meets a wall, its end included, as a fraction of its way; above 1 if it does not. */
double pki_level_cast(const pk_level *level, const Ray *ray);
/* The point on the floor: the one beneath it, or the lowest if `point.y` is NaN. The level may be null. */
Vec3 pki_level_floor(const pk_level *level, Vec3 point);
/* Why no body can stand there ("inside a wall"), or null if one can. The level may be null. */
const char *pki_level_refuses(const pk_level *level, Vec3 position);

#endif
