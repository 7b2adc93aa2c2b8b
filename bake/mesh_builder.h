/* Collects the placed meshes of a scene into one list of triangles. The readers of mesh files share it. */
#ifndef PKI_BAKE_MESH_BUILDER_H
#define PKI_BAKE_MESH_BUILDER_H

#include "common.h"

enum {
    MAX_NODE_DEPTH = 1024
};

/* An affine transform. The last column is the translation. */
typedef struct Transform {
    double rows[3][4];
} Transform;

#define IDENTITY_TRANSFORM ((Transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

/* The transform that applies `child` and then `parent`. */
Transform pki_transform_combine(const Transform *parent, const Transform *child);
void pki_transform_apply(const Transform *transform, double point[3]);
/* Scales by `scale`, and turns `up` to +y by the shortest rotation. */
Transform pki_transform_upright(pk_axis up, double scale);

typedef struct MeshBuilder {
    LIST(pk_vec3) vertices;
    LIST(uint32_t) corners;
    pk_error *error;
    /* Of the mesh that is being added. */
    Transform transform;
    uint32_t first_vertex, vertex_count;
    bool mirrored;
} MeshBuilder;

/* Starts a mesh, after checking the limits. At most this many vertices and triangles follow, in any order. */
pk_status pki_mesh_begin(MeshBuilder *builder, const Transform *transform, uint64_t vertices, uint64_t triangles);
pk_status pki_mesh_add_vertex(MeshBuilder *builder, double x, double y, double z);
/* The indices count from the mesh's own first vertex. */
pk_status pki_mesh_add_triangle(MeshBuilder *builder, const uint32_t indices[3]);
/* Hands over the triangles if `status` is PK_OK and there are any, and otherwise frees them. */
pk_status pki_mesh_finish(MeshBuilder *builder, pk_status status, pk_mesh *out);

#endif
