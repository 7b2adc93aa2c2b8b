/* pk_mesh_load: reads a mesh file, and hands it to the reader of its format. */
#include "mesh_formats.h"
#include "obj_text.h"

#include <math.h>
#include <string.h>

static pk_status read_format(const MeshFile *file, bool gltf, MeshBuilder *builder) {
    static const char lfs_pointer[] = "version https://git-lfs";
    if (!file->size) return PK_OK;
    if (strncmp(file->data, lfs_pointer, sizeof lfs_pointer - 1) == 0) {
        return pk_error_set(builder->error, PK_ERROR_FORMAT,
                            "this is a Git LFS pointer, not the mesh: run 'git lfs pull'");
    }
    return gltf ? pki_gltf_read(file, builder) : pki_assimp_read(file, builder);
}

void pk_mesh_def_init(pk_mesh_def *def, uint32_t size) {
    pki_bake_def_give(def, size, &(pk_mesh_def){.scale = NAN}, sizeof *def);
}

pk_status pk_mesh_load(const char *path, const pk_mesh_def *def, pk_mesh *out, pk_error *error) {
    if (!path || !out) return pk_error_set(error, PK_ERROR_ARGUMENT, "path and out must not be null");
    *out = (pk_mesh){0};
    pk_mesh_def full;
    pk_mesh_def_init(&full, sizeof full);
    if (!pki_bake_def_take(&full, sizeof full, def) || full.scale <= 0 || isinf(full.scale) || full.up < -PK_AXIS_Z ||
        full.up > PK_AXIS_Z) {
        return pk_error_set(error, PK_ERROR_ARGUMENT, "a pk_mesh_def needs its size, a scale above 0 and an axis");
    }
    bool obj = pki_has_extension(path, "obj"), gltf = pki_has_extension(path, "gltf") || pki_has_extension(path, "glb");
    if (!obj && !gltf && !pki_has_extension(path, "fbx")) {
        return pk_error_set(error, PK_ERROR_FORMAT, "%s: a mesh is an .obj, .gltf, .glb or .fbx file", path);
    }
    MeshFile file = {.path = path, .def = full};
    pk_status status;
    if (obj) {
        status = pki_obj_read(full.files, path, &file.data, &file.size, error);
    } else {
        status = pk_files_read(full.files, path, PK_MAX_MESH_SIZE, &file.data, &file.size, error);
    }
    pk_error cause;
    MeshBuilder builder = {.error = &cause};
    if (status == PK_OK && pki_mesh_finish(&builder, read_format(&file, gltf, &builder), out) != PK_OK) {
        status = pk_error_set(error, cause.status, "%s: %s", path, cause.message);
    }
    if (obj) free(file.data);
    if (!obj) pk_files_release(file.data);
    return status;
}
