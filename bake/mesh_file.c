/* Mesh files to plain triangles, through Assimp. */
#include "common.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <assimp/version.h>
#include <math.h>
#include <string.h>

#include "obj_text.h"

enum {
    MAX_NODE_DEPTH = 1024
};

/* Assimp reads through pk_files, so that limits hold and a glTF file's buffers are listed too. */
typedef struct Source {
    const char *path;
    char *data;
    size_t size;
    pk_files *files;
} Source;

typedef struct Stream {
    struct aiFile file;
    const char *data;
    char *owned;
    size_t size, position;
} Stream;

static size_t stream_read(struct aiFile *file, char *out, size_t size, size_t count) {
    Stream *stream = (Stream *)file;
    size_t left = size ? (stream->size - stream->position) / size : 0;
    count = count < left ? count : left;
    if (count) memcpy(out, stream->data + stream->position, size * count);
    stream->position += size * count;
    return count;
}

static size_t stream_tell(struct aiFile *file) {
    return ((Stream *)file)->position;
}

static size_t stream_size(struct aiFile *file) {
    return ((Stream *)file)->size;
}

static enum aiReturn stream_seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    Stream *stream = (Stream *)file;
    size_t position = offset + (origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? stream->position : stream->size);
    if (position > stream->size) return aiReturn_FAILURE;
    stream->position = position;
    return aiReturn_SUCCESS;
}

static struct aiFile *stream_open(struct aiFileIO *io, const char *path, const char *mode) {
    const Source *source = (const Source *)io->UserData;
    Stream *stream = mode[0] == 'r' ? malloc(sizeof *stream) : NULL;
    if (!stream) return NULL;
    *stream = (Stream){.file = {.ReadProc = stream_read,
                                .TellProc = stream_tell,
                                .FileSizeProc = stream_size,
                                .SeekProc = stream_seek},
                       .data = source->data,
                       .size = source->size};
    if (strcmp(path, source->path) == 0) return &stream->file;
    if (pk_files_read(source->files, path, PK_MAX_MESH_SIZE, &stream->owned, &stream->size, NULL) != PK_OK) {
        free(stream);
        return NULL;
    }
    stream->data = stream->owned;
    return &stream->file;
}

static void stream_close(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    if (file) pk_files_release(((Stream *)file)->owned);
    free(file);
}

typedef struct Transform {
    double rows[3][4];
} Transform;

static Transform combine(const Transform *parent, const struct aiMatrix4x4 *m) {
    const double child[3][4] = {
        {m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}};
    Transform result = {0};
    for (int row = 0; row < 3; row++) {
        result.rows[row][3] = parent->rows[row][3];
        for (int column = 0; column < 4; column++) {
            for (int k = 0; k < 3; k++) result.rows[row][column] += parent->rows[row][k] * child[k][column];
        }
    }
    return result;
}

static bool mirrors(const Transform *transform) {
    const double *a = transform->rows[0], *b = transform->rows[1], *c = transform->rows[2];
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        determinant += a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]);
    }
    return determinant < 0;
}

static const void *metadata(const struct aiScene *scene, const char *key, enum aiMetadataType type) {
    const struct aiMetadata *all = scene->mMetaData;
    for (unsigned i = 0; all && i < all->mNumProperties; i++) {
        if (strcmp(all->mKeys[i].data, key) == 0 && all->mValues[i].mType == type) return all->mValues[i].mData;
    }
    return NULL;
}

static double stated_scale(const struct aiScene *scene) {
    /* Assimp's own exporter claims centimetres whatever it was given. */
    const struct aiString *generator = metadata(scene, "SourceAsset_Generator", AI_AISTRING);
    const float *single = metadata(scene, "UnitScaleFactor", AI_FLOAT);
    const double *wide = metadata(scene, "UnitScaleFactor", AI_DOUBLE);
    double centimetres = single ? *single : wide ? *wide : 100;
    if (centimetres == 1 && generator && strstr(generator->data, "Open Asset Import Library")) return 1;
    return centimetres > 0 ? centimetres / 100 : 1;
}

static pk_axis stated_up(const struct aiScene *scene) {
    /* From release 5.3, Assimp turns the root itself. */
    if (aiGetVersionMajor() * 100 + aiGetVersionMinor() >= 503) return PK_AXIS_Y;
    const int32_t *axis = metadata(scene, "UpAxis", AI_INT32), *sign = metadata(scene, "UpAxisSign", AI_INT32);
    if (!axis || *axis < 0 || *axis > 2) return PK_AXIS_Y;
    return sign && *sign < 0 ? -(*axis + 1) : *axis + 1;
}

/* Scales, and turns the file's up to y by the shortest way. */
static Transform to_file_axes(const struct aiScene *scene, const pk_mesh_def *def) {
    double scale = isnan(def->scale) ? stated_scale(scene) : def->scale;
    pk_axis up = def->up ? def->up : stated_up(scene);
    double signed_scale = up < 0 ? -scale : scale;
    switch (abs(up)) {
    case PK_AXIS_X: return (Transform){{{0, -signed_scale, 0}, {signed_scale, 0, 0}, {0, 0, scale}}};
    case PK_AXIS_Z: return (Transform){{{scale, 0, 0}, {0, 0, signed_scale}, {0, -signed_scale, 0}}};
    default: return (Transform){{{scale, 0, 0}, {0, signed_scale, 0}, {0, 0, signed_scale}}};
    }
}

typedef struct Flattener {
    const struct aiScene *scene;
    LIST(pk_vec3) vertices;
    LIST(uint32_t) corners;
    pk_error *error;
} Flattener;

static pk_status add_vertices(Flattener *flat, const struct aiMesh *mesh, const Transform *transform) {
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        struct aiVector3D v = mesh->mVertices[i];
        double p[3];
        for (int k = 0; k < 3; k++) {
            const double *row = transform->rows[k];
            p[k] = row[0] * v.x + row[1] * v.y + row[2] * v.z + row[3];
        }
        pk_status status = pki_check_vertex(p[0], p[1], p[2], flat->error);
        if (status != PK_OK) return status;
        flat->vertices.at[flat->vertices.count++] = (pk_vec3){(float)p[0], (float)p[1], (float)p[2]};
    }
    return PK_OK;
}

static pk_status add_mesh(Flattener *flat, const struct aiMesh *mesh, const Transform *transform) {
    if (!mesh->mVertices || !mesh->mFaces) return PK_OK;
    if (flat->corners.count / 3 + (uint64_t)mesh->mNumFaces > PK_MAX_MESH_TRIANGLES ||
        flat->vertices.count + (uint64_t)mesh->mNumVertices > 3 * PK_MAX_MESH_TRIANGLES) {
        return pk_error_set(flat->error, PK_ERROR_LIMIT, "more triangles than the limit of %d", PK_MAX_MESH_TRIANGLES);
    }
    if (!LIST_RESERVE(flat->vertices, mesh->mNumVertices) || !LIST_RESERVE(flat->corners, 3 * mesh->mNumFaces)) {
        return pki_bake_no_memory(flat->error);
    }
    bool mirrored = mirrors(transform);
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        if (mesh->mFaces[i].mNumIndices != 3) continue;
        for (int k = 0; k < 3; k++) {
            unsigned index = mesh->mFaces[i].mIndices[mirrored ? 2 - k : k];
            if (index >= mesh->mNumVertices) {
                return pk_error_set(flat->error, PK_ERROR_FORMAT, "a face uses a vertex that does not exist");
            }
            flat->corners.at[flat->corners.count++] = flat->vertices.count + index;
        }
    }
    return add_vertices(flat, mesh, transform);
}

static pk_status add_node(Flattener *flat, const struct aiNode *node, const Transform *parent, uint32_t depth) {
    if (!node) return PK_OK;
    if (depth > MAX_NODE_DEPTH) {
        return pk_error_set(flat->error, PK_ERROR_LIMIT, "nodes nest deeper than the limit of %d", MAX_NODE_DEPTH);
    }
    Transform transform = combine(parent, &node->mTransformation);
    pk_status status = PK_OK;
    for (unsigned i = 0; status == PK_OK && i < node->mNumMeshes; i++) {
        if (node->mMeshes[i] >= flat->scene->mNumMeshes) continue;
        status = add_mesh(flat, flat->scene->mMeshes[node->mMeshes[i]], &transform);
    }
    for (unsigned i = 0; status == PK_OK && i < node->mNumChildren; i++) {
        status = add_node(flat, node->mChildren[i], &transform, depth + 1);
    }
    return status;
}

static pk_status flatten(const struct aiScene *scene, const pk_mesh_def *def, pk_mesh *out, pk_error *error) {
    Flattener flat = {.scene = scene, .error = error};
    Transform root = to_file_axes(scene, def);
    pk_status status = add_node(&flat, scene->mRootNode, &root, 0);
    *out = (pk_mesh){flat.vertices.at, flat.corners.at, flat.vertices.count, flat.corners.count / 3};
    if (status == PK_OK && !out->triangle_count) {
        status = pk_error_set(error, PK_ERROR_FORMAT, "the mesh is empty: it has no triangles");
    }
    if (status != PK_OK) pk_mesh_release(out);
    return status;
}

static pk_status import(Source *source, const pk_mesh_def *def, pk_mesh *out, pk_error *error) {
    static const char lfs_pointer[] = "version https://git-lfs";
    if (!source->size) return pk_error_set(error, PK_ERROR_FORMAT, "the mesh is empty: the file has no bytes");
    if (strncmp(source->data, lfs_pointer, sizeof lfs_pointer - 1) == 0) {
        return pk_error_set(error, PK_ERROR_FORMAT, "this is a Git LFS pointer, not the mesh: run 'git lfs pull'");
    }
    struct aiFileIO io = {stream_open, stream_close, (aiUserData)source};
    const struct aiScene *scene = aiImportFileEx(source->path, aiProcess_Triangulate, &io);
    if (!scene) return pk_error_set(error, PK_ERROR_FORMAT, "not a readable mesh: %s", aiGetErrorString());
    pk_status status = flatten(scene, def, out, error);
    aiReleaseImport(scene);
    return status;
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
    bool obj = pki_has_extension(path, "obj");
    if (!obj && !pki_has_extension(path, "gltf") && !pki_has_extension(path, "glb") &&
        !pki_has_extension(path, "fbx")) {
        return pk_error_set(error, PK_ERROR_FORMAT, "%s: a mesh is an .obj, .gltf, .glb or .fbx file", path);
    }
    Source source = {.path = path, .files = full.files};
    pk_status status = obj ? pki_obj_read(full.files, path, &source.data, &source.size, error)
                           : pk_files_read(full.files, path, PK_MAX_MESH_SIZE, &source.data, &source.size, error);
    pk_error cause;
    if (status == PK_OK && import(&source, &full, out, &cause) != PK_OK) {
        status = pk_error_set(error, cause.status, "%s: %s", path, cause.message);
    }
    if (obj) free(source.data);
    if (!obj) pk_files_release(source.data);
    return status;
}
