/* libpicket-bake: levels from files, and navmeshes from geometry. A game that ships packs does not link it.
 *
 * Its own memory comes from libc. Assimp keeps its last error in a global, so load meshes on one thread at a time. */
#ifndef PICKET_BAKE_H
#define PICKET_BAKE_H

#include "picket/level.h"
#include "picket/text.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes in a mesh file, or in a buffer that it names. */
#define PK_MAX_MESH_SIZE 268435456
/* In a mesh file, counting each instance. */
#define PK_MAX_MESH_TRIANGLES 4000000
/* Bytes in a .map file. */
#define PK_MAX_MAP_SIZE 83886080
/* Bytes in a Tiled map, tileset or template. */
#define PK_MAX_TILED_SIZE 33554432
/* Tiles that are read from the layers of a Tiled map, all together. This bounds what is decompressed. */
#define PK_MAX_TILED_TILES 134217728
/* Corners of the walls of a Tiled map that has shapes besides whole cells. */
#define PK_MAX_TILED_CORNERS 1000000
/* Floors above one another in a mesh that is baked, the roof included, where stairs or ramps join them all. */
#define PK_MAX_STOREYS 63
/* Columns of voxels in one bake: the area of the floors over the square of `voxel`. */
#define PK_MAX_VOXEL_COLUMNS 1073741824

/* Called now and then during a bake, with how much is done, from 0 to 1. Returning false cancels the bake, which then
 * fails with PK_ERROR_STATE. */
typedef bool (*pk_progress_fn)(void *user, float done);

typedef struct pk_bake_def {
    uint32_t size;
    uint32_t reserved;
    pk_axes axes;           /* of the pk_level_ calls on the result; default PK_AXES_GLTF */
    pk_allocator allocator; /* of the level */
    pk_files *files;        /* default null: the disk */
    pk_progress_fn progress;
    void *user;
} pk_bake_def;

PK_API void pk_bake_def_init(pk_bake_def *def, uint32_t size);
/* Makes the level that the `level` section describes, importing the files that it names. With no such section, `*out`
 * is null: an open plane. Mistakes are added to the problems of `assets`, and the result is then PK_ERROR_ASSETS.
 * `def` may be null.
 *
 * The objects of a Tiled map join the `points` and `routes` sections, so call this before pk_world_set_assets. */
PK_API pk_status pk_bake_level(pk_assets *assets, const pk_bake_def *def, pk_level **out);
/* The keys that this library adds to those of pk_level_get_schema. */
PK_API const pk_schema *pk_bake_get_schema(void);

/* Plain triangles, anticlockwise seen from the front. This struct never grows. */
typedef struct pk_mesh {
    const pk_vec3 *vertices;
    const uint32_t *triangles; /* three indices each */
    uint32_t vertex_count, triangle_count;
} pk_mesh;

/* Frees a mesh that this library made, and empties it. */
PK_API void pk_mesh_release(pk_mesh *mesh);

typedef struct pk_mesh_def {
    uint32_t size;
    float scale; /* metres in one unit of the file; default NaN: what an FBX file states, and else 1 */
    pk_axis up;  /* of the file, negated if it points down; default 0: what an FBX file states, and else y */
    uint32_t reserved;
    pk_files *files; /* default null: the disk */
} pk_mesh_def;

PK_API void pk_mesh_def_init(pk_mesh_def *def, uint32_t size);
/* Reads an .obj, .gltf, .glb or .fbx file into metres and the axes of asset files, with its nodes' transforms applied.
 * `def` may be null. */
PK_API pk_status pk_mesh_load(const char *path, const pk_mesh_def *def, pk_mesh *out, pk_error *error);

typedef struct pk_navmesh_def {
    uint32_t size;
    float agent_radius; /* how far the navmesh keeps from walls and drops; default 0.4 */
    float agent_height; /* the headroom that it needs; default 1.8 */
    float agent_step;   /* the highest step that it climbs; default 0.5 */
    float agent_slope;  /* the steepest floor, in degrees below 90; default 45 */
    float voxel;        /* the resolution in plan; default NaN: a quarter of the radius, more on a large level */
    pk_axes axes;       /* of the geometry and of the result; default PK_AXES_GLTF */
    pk_progress_fn progress;
    void *user;
} pk_navmesh_def;

PK_API void pk_navmesh_def_init(pk_navmesh_def *def, uint32_t size);
/* Finds where an agent can walk on `geometry`, as a navmesh for pk_level_def. Degenerate and duplicate triangles are
 * tolerated. PK_ERROR_NOT_FOUND if there is nowhere. `def` may be null. */
PK_API pk_status pk_navmesh_bake(const pk_mesh *geometry, const pk_navmesh_def *def, pk_mesh *out, pk_error *error);

#ifdef __cplusplus
}
#endif
#endif
