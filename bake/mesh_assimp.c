/* OBJ and FBX files, through Assimp. */
#include "mesh_formats.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <math.h>
#include <string.h>

static const void *metadata(const struct aiScene *scene, const char *key, enum aiMetadataType type) {
    const struct aiMetadata *all = scene->mMetaData;
    for (unsigned i = 0; all && i < all->mNumProperties; i++) {
        if (strcmp(all->mKeys[i].data, key) == 0 && all->mValues[i].mType == type) return all->mValues[i].mData;
    }
    return NULL;
}

/* Metres in one unit of an FBX file. */
static double stated_scale(const struct aiScene *scene) {
    /* Assimp's own exporter claims centimetres whatever it was given. */
    const struct aiString *generator = metadata(scene, "SourceAsset_Generator", AI_AISTRING);
    const float *single = metadata(scene, "UnitScaleFactor", AI_FLOAT);
    const double *wide = metadata(scene, "UnitScaleFactor", AI_DOUBLE);
    double centimetres = single ? *single : wide ? *wide : 100;
    if (centimetres == 1 && generator && strstr(generator->data, "Open Asset Import Library")) return 1;
    return centimetres > 0 ? centimetres / 100 : 1;
}

static pk_axis stated_axis(const struct aiScene *scene, const char *key, const char *sign_key, pk_axis absent) {
    const int32_t *axis = metadata(scene, key, AI_INT32), *sign = metadata(scene, sign_key, AI_INT32);
    if (!axis || *axis < 0 || *axis > 2) return absent;
    return sign && *sign < 0 ? -(*axis + 1) : *axis + 1;
}

/* From the file's units and axes to ours. An FBX file names the axes that become our x, y and z. */
static Transform root_transform(const struct aiScene *scene, const pk_mesh_def *def) {
    double scale = isnan(def->scale) ? stated_scale(scene) : def->scale;
    if (def->up) return pki_transform_upright(def->up, scale);
    const pk_axis axes[3] = {stated_axis(scene, "CoordAxis", "CoordAxisSign", PK_AXIS_X),
                             stated_axis(scene, "UpAxis", "UpAxisSign", PK_AXIS_Y),
                             stated_axis(scene, "FrontAxis", "FrontAxisSign", PK_AXIS_Z)};
    if (!pki_axes_are_valid(&(pk_axes){axes[0], axes[1], axes[2], 1})) return pki_transform_upright(axes[1], scale);
    Transform transform = {0};
    for (int row = 0; row < 3; row++) transform.rows[row][abs(axes[row]) - 1] = axes[row] < 0 ? -scale : scale;
    return transform;
}

static pk_status add_mesh(MeshBuilder *builder, const struct aiMesh *mesh, const Transform *transform) {
    if (!mesh->mVertices || !mesh->mFaces) return PK_OK;
    BAKE_TRY(pki_mesh_begin(builder, transform, mesh->mNumVertices, mesh->mNumFaces));
    for (const struct aiVector3D *v = mesh->mVertices; v < mesh->mVertices + mesh->mNumVertices; v++) {
        BAKE_TRY(pki_mesh_add_vertex(builder, v->x, v->y, v->z));
    }
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        if (face->mNumIndices == 3) BAKE_TRY(pki_mesh_add_triangle(builder, face->mIndices));
    }
    return PK_OK;
}

/* `transform` already includes the node's own. */
static pk_status add_node(MeshBuilder *builder, const struct aiScene *scene, const struct aiNode *node,
                          const Transform *transform, uint32_t depth) {
    if (depth > MAX_NODE_DEPTH) {
        return pk_error_set(builder->error, PK_ERROR_LIMIT, "nodes nest deeper than the limit of %d", MAX_NODE_DEPTH);
    }
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        if (node->mMeshes[i] < scene->mNumMeshes)
            BAKE_TRY(add_mesh(builder, scene->mMeshes[node->mMeshes[i]], transform));
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        if (!node->mChildren[i]) continue;
        const struct aiMatrix4x4 *m = &node->mChildren[i]->mTransformation;
        Transform child = {{{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
        child = pki_transform_combine(transform, &child);
        BAKE_TRY(add_node(builder, scene, node->mChildren[i], &child, depth + 1));
    }
    return PK_OK;
}

pk_status pki_assimp_read(const MeshFile *file, MeshBuilder *builder) {
    const struct aiScene *scene = aiImportFileFromMemory(file->data, (unsigned)file->size, aiProcess_Triangulate,
                                                         pki_has_extension(file->path, "obj") ? "obj" : "fbx");
    if (!scene) return pk_error_set(builder->error, PK_ERROR_FORMAT, "not a readable mesh: %s", aiGetErrorString());
    /* Neither format gives its root a transform. From release 5.4, Assimp puts an FBX file's axes and unit there;
     * replacing it with our own gives the same result with every release. */
    Transform root = root_transform(scene, &file->def);
    pk_status status = scene->mRootNode ? add_node(builder, scene, scene->mRootNode, &root, 0) : PK_OK;
    aiReleaseImport(scene);
    return status;
}
