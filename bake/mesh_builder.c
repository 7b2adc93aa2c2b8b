#include "mesh_builder.h"

Transform pki_transform_combine(const Transform *parent, const Transform *child) {
    Transform result = {0};
    for (int row = 0; row < 3; row++) {
        result.rows[row][3] = parent->rows[row][3];
        for (int column = 0; column < 4; column++) {
            for (int k = 0; k < 3; k++) result.rows[row][column] += parent->rows[row][k] * child->rows[k][column];
        }
    }
    return result;
}

void pki_transform_apply(const Transform *transform, double point[3]) {
    const double x = point[0], y = point[1], z = point[2];
    for (int k = 0; k < 3; k++) {
        const double *row = transform->rows[k];
        point[k] = row[0] * x + row[1] * y + row[2] * z + row[3];
    }
}

Transform pki_transform_upright(pk_axis up, double scale) {
    double signed_scale = up < 0 ? -scale : scale;
    switch (abs(up)) {
    case PK_AXIS_X: return (Transform){{{0, -signed_scale, 0}, {signed_scale, 0, 0}, {0, 0, scale}}};
    case PK_AXIS_Z: return (Transform){{{scale, 0, 0}, {0, 0, signed_scale}, {0, -signed_scale, 0}}};
    default: return (Transform){{{scale, 0, 0}, {0, signed_scale, 0}, {0, 0, signed_scale}}};
    }
}

static bool mirrors(const Transform *transform) {
    const double *a = transform->rows[0], *b = transform->rows[1], *c = transform->rows[2];
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        determinant += a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]);
    }
    return determinant < 0;
}

pk_status pki_mesh_begin(MeshBuilder *builder, const Transform *transform, uint64_t vertices, uint64_t triangles) {
    if (builder->corners.count / 3 + triangles > PK_MAX_MESH_TRIANGLES ||
        builder->vertices.count + vertices > 3 * PK_MAX_MESH_TRIANGLES) {
        return pk_error_set(builder->error, PK_ERROR_LIMIT, "more triangles than the limit of %d",
                            PK_MAX_MESH_TRIANGLES);
    }
    builder->transform = *transform;
    builder->first_vertex = builder->vertices.count;
    builder->vertex_count = (uint32_t)vertices;
    builder->mirrored = mirrors(transform);
    if (LIST_RESERVE(builder->vertices, vertices) && LIST_RESERVE(builder->corners, 3 * triangles)) return PK_OK;
    return pki_bake_no_memory(builder->error);
}

pk_status pki_mesh_add_vertex(MeshBuilder *builder, double x, double y, double z) {
    double p[3] = {x, y, z};
    pki_transform_apply(&builder->transform, p);
    BAKE_TRY(pki_check_vertex(p[0], p[1], p[2], builder->error));
    builder->vertices.at[builder->vertices.count++] = (pk_vec3){(float)p[0], (float)p[1], (float)p[2]};
    return PK_OK;
}

pk_status pki_mesh_add_triangle(MeshBuilder *builder, const uint32_t indices[3]) {
    for (int k = 0; k < 3; k++) {
        uint32_t index = indices[builder->mirrored ? 2 - k : k];
        if (index >= builder->vertex_count) {
            return pk_error_set(builder->error, PK_ERROR_FORMAT, "a face uses a vertex that does not exist");
        }
        builder->corners.at[builder->corners.count++] = builder->first_vertex + index;
    }
    return PK_OK;
}

pk_status pki_mesh_finish(MeshBuilder *builder, pk_status status, pk_mesh *out) {
    *out = (pk_mesh){builder->vertices.at, builder->corners.at, builder->vertices.count, builder->corners.count / 3};
    if (status == PK_OK && !out->triangle_count) {
        status = pk_error_set(builder->error, PK_ERROR_FORMAT, "the mesh is empty: it has no triangles");
    }
    if (status != PK_OK) pk_mesh_release(out);
    return status;
}
