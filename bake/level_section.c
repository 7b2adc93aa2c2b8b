/* The `level` section's files, imported and handed to the core. */
#include "grid_files.h"

#include <math.h>
#include <string.h>

typedef struct ImportKeys {
    const char *file, *navmesh;
    float scale;
    uint32_t up;
    float agent_height, agent_step, agent_slope, voxel;
    pk_item walls;
} ImportKeys;

static const pk_axis up_axes[] = {PK_AXIS_X, PK_AXIS_Y, PK_AXIS_Z, -PK_AXIS_X, -PK_AXIS_Y, -PK_AXIS_Z, 0};

static const pk_key import_keys[] = {
    PK_KEY(ImportKeys, file, TEXT, NULL,
           "The geometry, from which the navmesh is made: an .obj, .gltf, .glb, .fbx, .tmx, .tmj, .json or .map file."),
    PK_KEY(ImportKeys, navmesh, TEXT, NULL,
           "A mesh file that is used as the navmesh as it is. Without `file` or `grid`, its borders are walls."),
    PK_KEY(ImportKeys, scale, FLOAT, NULL, "Metres in one unit of a mesh file. Absent: what an FBX file states, or 1.",
           .max = PK_MAX_COORDINATE, .flags = PK_KEY_ABOVE_MIN),
    PK_KEY(ImportKeys, up, WORD, NULL, "The upward axis of a mesh file. Absent: what an FBX file states, or y.",
           .words = "x|y|z|-x|-y|-z"),
    PK_KEY(ImportKeys, agent_height, FLOAT, "1.8", "The headroom that a baked navmesh leaves.", .min = 0.1,
           .max = 1000),
    PK_KEY(ImportKeys, agent_step, FLOAT, "0.5", "The highest step that a baked navmesh climbs.", .max = 1000),
    PK_KEY(ImportKeys, agent_slope, FLOAT, "45", "The steepest floor of a baked navmesh, in degrees.", .max = 89),
    PK_KEY(ImportKeys, voxel, FLOAT, NULL,
           "The resolution of the bake. Absent: a quarter of `agent_radius`, and more on a large level.", .min = 0.01,
           .max = 1000),
    PK_KEY(ImportKeys, walls, ANY, NULL,
           "The layer, class or property that marks a Tiled map's walls, or a list of them. Absent: the usual names."),
};

static const pk_schema import_schema = PK_SCHEMA("level", import_keys);

typedef enum Format {
    FORMAT_NONE,
    FORMAT_MESH,
    FORMAT_MOVING_AI,
    FORMAT_TILED
} Format;

typedef struct Import {
    pk_assets *assets;
    pk_item section;
    pk_bake_def def;
    ImportKeys keys;
    Format format;
    float cell, wall_height, agent_radius;
    FloorPlan plan;
    pk_mesh geometry, navmesh;
    pk_error error;
} Import;

static Format format_of(const char *path) {
    static const struct {
        const char *extension;
        Format format;
    } formats[] = {{"obj", FORMAT_MESH},  {"gltf", FORMAT_MESH},     {"glb", FORMAT_MESH},
                   {"fbx", FORMAT_MESH},  {"map", FORMAT_MOVING_AI}, {"tmx", FORMAT_TILED},
                   {"tmj", FORMAT_TILED}, {"json", FORMAT_TILED},    {"xml", FORMAT_TILED}};
    for (uint32_t i = 0; path && i < PK_COUNT(formats); i++) {
        if (pki_has_extension(path, formats[i].extension)) return formats[i].format;
    }
    return FORMAT_NONE;
}

static pk_item value_of(const Import *import, const char *key) {
    pk_item item = pk_item_get(import->assets, import->section, key);
    return pk_item_get_kind(import->assets, item) == PK_ITEM_NULL ? 0 : item;
}

/* Where to keep a key of the core's that an import depends on. Null for the others. */
static float *core_value(Import *import, const char *key) {
    if (strcmp(key, "cell") == 0) return &import->cell;
    if (strcmp(key, "wall_height") == 0) return &import->wall_height;
    return strcmp(key, "agent_radius") == 0 ? &import->agent_radius : NULL;
}

static bool read_keys(Import *import) {
    const pk_schema *core = pk_level_get_schema();
    const char *others[64];
    uint32_t count = 0;
    bool valid = true;
    for (; count < core->key_count && count < PK_COUNT(others); count++) {
        const pk_key *key = (const pk_key *)((const char *)core->keys + (size_t)count * core->key_stride);
        others[count] = key->name;
        float *wanted = core_value(import, key->name);
        pk_item value = wanted ? value_of(import, key->name) : 0;
        if (value) valid &= pk_item_read_key(import->assets, value, key, wanted);
    }
    import->keys = (ImportKeys){.scale = NAN, .up = PK_COUNT(up_axes) - 1, .voxel = NAN};
    return pk_item_read(import->assets, import->section, &import_schema, &import->keys, others, count) && valid;
}

static bool check_use(Import *import, const char *key, bool usable, const char *use) {
    pk_item value = usable ? 0 : value_of(import, key);
    if (value) pk_assets_report(import->assets, value, "'%s' %s", key, use);
    return !value;
}

/* A key that would do nothing is a mistake, not something to ignore. */
static bool check_keys(Import *import) {
    const ImportKeys *keys = &import->keys;
    import->format = format_of(keys->file);
    if (!check_use(import, "file", !keys->file || import->format != FORMAT_NONE,
                   "must be an .obj, .gltf, .glb, .fbx, .tmx, .tmj, .json or .map file")) {
        return false;
    }
    bool has_mesh = import->format == FORMAT_MESH || keys->navmesh;
    bool valid = check_use(import, "file", !value_of(import, "grid"), "and 'grid' cannot both be given");
    valid &= check_use(import, "walls", import->format == FORMAT_TILED, "applies only to a Tiled map");
    valid &= check_use(import, "scale", has_mesh, "applies only to a mesh file; the cells of a grid take 'cell'");
    valid &= check_use(import, "up", has_mesh, "applies only to a mesh file");
    return valid;
}

static bool report_unless_ok(Import *import, const char *key, pk_status status) {
    if (status != PK_OK) pk_assets_report(import->assets, value_of(import, key), "%s", import->error.message);
    return status == PK_OK;
}

static pk_status resolve(Import *import, const char *key, char path[PK_MAX_PATH]) {
    pk_item value = value_of(import, key);
    const char *file = pk_item_get_place(import->assets, value, NULL, NULL);
    if (pk_files_resolve(file, pk_item_get_text(import->assets, value), path) == PK_OK) return PK_OK;
    return pk_error_set(&import->error, PK_ERROR_LIMIT, "the path is longer than the limit of %d bytes",
                        PK_MAX_PATH - 1);
}

static pk_status load_mesh(Import *import, const char *key, pk_mesh *out) {
    char path[PK_MAX_PATH];
    pk_mesh_def def;
    pk_mesh_def_init(&def, sizeof def);
    def.scale = import->keys.scale;
    def.up = up_axes[import->keys.up];
    def.files = import->def.files;
    pk_status status = resolve(import, key, path);
    if (status == PK_OK) status = pk_mesh_load(path, &def, out, &import->error);
    if (status == PK_OK) pki_mesh_to_axes(out, &import->def.axes);
    return status;
}

/* A map whose walls do not follow a square grid becomes triangles and a navmesh. */
static pk_status mesh_plan(Import *import, const char *path) {
    pk_error cause;
    PlanMeasures measures = {import->cell, import->wall_height, import->agent_radius};
    pk_status status = pki_plan_make_meshes(&import->plan, measures, &import->geometry,
                                            import->keys.navmesh ? NULL : &import->navmesh, &cause);
    pki_plan_free(&import->plan);
    if (status != PK_OK) return pk_error_set(&import->error, status, "%s: %s", path, cause.message);
    pki_mesh_to_axes(&import->geometry, &import->def.axes);
    pki_mesh_to_axes(&import->navmesh, &import->def.axes);
    return PK_OK;
}

static pk_status load_grid(Import *import) {
    char path[PK_MAX_PATH], *text = NULL;
    size_t size, limit = import->format == FORMAT_TILED ? PK_MAX_TILED_SIZE : PK_MAX_MAP_SIZE;
    pk_status status = resolve(import, "file", path);
    if (status == PK_OK) status = pk_files_read_text(import->def.files, path, limit, &text, &size, &import->error);
    if (status != PK_OK) return status;
    TiledOptions options = {import->def.files, import->assets, import->keys.walls, value_of(import, "file"),
                            import->cell};
    status = import->format == FORMAT_TILED ? pki_tiled_read(path, text, size, &options, &import->plan, &import->error)
                                            : pki_moving_ai_read(path, text, size, &import->plan, &import->error);
    pk_files_release(text);
    return status == PK_OK && !pki_plan_is_grid(&import->plan) ? mesh_plan(import, path) : status;
}

static pk_status bake_navmesh(Import *import) {
    const ImportKeys *keys = &import->keys;
    pk_navmesh_def def = {.size = sizeof def,
                          .agent_radius = import->agent_radius,
                          .agent_height = keys->agent_height,
                          .agent_step = keys->agent_step,
                          .agent_slope = keys->agent_slope,
                          .voxel = keys->voxel,
                          .axes = import->def.axes,
                          .progress = import->def.progress,
                          .user = import->def.user};
    return pk_navmesh_bake(&import->geometry, &def, &import->navmesh, &import->error);
}

static pk_status import_files(Import *import) {
    if (!read_keys(import) || !check_keys(import)) return PK_ERROR_ASSETS;
    bool mesh = import->format == FORMAT_MESH, loaded = true;
    if (import->keys.file) {
        loaded =
            report_unless_ok(import, "file", mesh ? load_mesh(import, "file", &import->geometry) : load_grid(import));
    }
    if (import->keys.navmesh)
        loaded &= report_unless_ok(import, "navmesh", load_mesh(import, "navmesh", &import->navmesh));
    if (!loaded) return PK_ERROR_ASSETS;
    pk_status status = mesh && !import->keys.navmesh ? bake_navmesh(import) : PK_OK;
    if (status == PK_ERROR_STATE) return status;
    return report_unless_ok(import, "file", status) ? PK_OK : PK_ERROR_ASSETS;
}

static pk_status make_level(Import *import, pk_level_def *base, pk_level **out) {
    base->axes = import->def.axes;
    base->allocator = import->def.allocator;
    base->grid = import->plan.grid;
    base->vertices = import->geometry.vertices;
    base->vertex_count = import->geometry.vertex_count;
    base->triangles = import->geometry.triangles;
    base->triangle_count = import->geometry.triangle_count;
    base->navmesh_vertices = import->navmesh.vertices;
    base->navmesh_vertex_count = import->navmesh.vertex_count;
    base->polygons = import->navmesh.triangles;
    base->polygon_count = import->navmesh.triangle_count;
    pk_status status = pk_level_read(import->assets, base, &import_schema, out, &import->error);
    if (status != PK_OK && status != PK_ERROR_ASSETS) {
        pk_assets_report(import->assets, import->section, "%s", import->error.message);
    }
    return status;
}

const pk_schema *pk_bake_get_schema(void) {
    return &import_schema;
}

void pk_bake_def_init(pk_bake_def *def, uint32_t size) {
    pk_bake_def defaults = {0};
    pk_axes_init(&defaults.axes, PK_AXES_GLTF);
    pki_bake_def_give(def, size, &defaults, sizeof defaults);
}

pk_status pk_bake_level(pk_assets *assets, const pk_bake_def *def, pk_level **out) {
    if (!assets || !out) return PK_ERROR_ARGUMENT;
    *out = NULL;
    pk_level_def base;
    pk_level_def_init(&base, sizeof base);
    Import import = {.assets = assets,
                     .section = pk_item_get(assets, pk_assets_root(assets), "level"),
                     .cell = base.cell,
                     .wall_height = base.wall_height,
                     .agent_radius = base.agent_radius};
    pk_bake_def_init(&import.def, sizeof import.def);
    if (!pki_bake_def_take(&import.def, sizeof import.def, def) || !pki_axes_are_valid(&import.def.axes)) {
        return PK_ERROR_ARGUMENT;
    }
    /* If there is no file to import, the core reads the section even after a mistake in our keys, so that its mistakes
     * are reported in the same run. */
    bool imports = value_of(&import, "file") || value_of(&import, "navmesh");
    pk_status imported = import_files(&import);
    pk_status status = imported == PK_OK || !imports ? make_level(&import, &base, out) : imported;
    if (imported != PK_OK) {
        pk_level_destroy(*out);
        *out = NULL;
    }
    pki_plan_free(&import.plan);
    pk_mesh_release(&import.geometry);
    pk_mesh_release(&import.navmesh);
    return imported != PK_OK ? imported : status;
}
