/* A glTF scene's triangles, in the pose that a viewer shows before any animation plays. */
#include "gltf.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The values of a primitive's `mode` that make surfaces. Points and lines are left out. */
enum {
    GLTF_TRIANGLES = 4,
    GLTF_TRIANGLE_STRIP = 5,
    GLTF_TRIANGLE_FAN = 6
};

typedef struct SceneNode {
    Transform world;
    bool is_child, in_scene;
} SceneNode;

typedef struct Scene {
    Gltf gltf;
    MeshBuilder *builder;
    Transform root;
    SceneNode *nodes;
    size_t node_count;
    /* Of the node whose mesh is being added. */
    LIST(Transform) instances, joints;
    const json_t *morph_weights;
} Scene;

/* `rotation` is a quaternion: x, y, z and w. It need not be of unit length, as a quantized one is not. */
static Transform compose(const double translation[3], const double rotation[4], const double scale[3]) {
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3], norm = x * x + y * y + z * z + w * w;
    double s = norm > 0 ? 2 / norm : 0;
    Transform result = {{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), translation[0]},
                         {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), translation[1]},
                         {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), translation[2]}}};
    for (int i = 0; i < 9; i++) result.rows[i / 3][i % 3] *= scale[i % 3];
    return result;
}

static Transform from_columns(const double matrix[16]) {
    Transform result;
    for (int i = 0; i < 12; i++) result.rows[i / 4][i % 4] = matrix[i % 4 * 4 + i / 4];
    return result;
}

/* Leaves `out` alone if the key is absent. False if it is not a list of `count` numbers. */
static bool read_numbers(const json_t *object, const char *key, size_t count, double *out) {
    const json_t *list = json_object_get(object, key);
    bool valid = !list || json_array_size(list) == count;
    for (size_t i = 0; list && valid && i < count; i++) {
        valid = json_is_number(json_array_get(list, i));
        out[i] = json_number_value(json_array_get(list, i));
    }
    return valid;
}

static bool read_local_transform(const json_t *node, Transform *out) {
    double matrix[16] = {0}, translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    bool valid = read_numbers(node, "matrix", 16, matrix) && read_numbers(node, "translation", 3, translation) &&
                 read_numbers(node, "rotation", 4, rotation) && read_numbers(node, "scale", 3, scale);
    *out = json_object_get(node, "matrix") ? from_columns(matrix) : compose(translation, rotation, scale);
    return valid;
}

static pk_status place_node(Scene *scene, const json_t *index, const Transform *parent, uint32_t depth) {
    pk_error *error = scene->gltf.error;
    const json_t *json;
    BAKE_TRY(pki_gltf_entry(&scene->gltf, "nodes", index, &json));
    unsigned number = (unsigned)pki_gltf_whole(index, 0);
    SceneNode *node = &scene->nodes[number];
    Transform local;
    if (depth > MAX_NODE_DEPTH) {
        return pk_error_set(error, PK_ERROR_LIMIT, "nodes nest deeper than the limit of %d", MAX_NODE_DEPTH);
    }
    if (node->in_scene) return pk_error_set(error, PK_ERROR_FORMAT, "nodes[%u] has more than one parent", number);
    if (!read_local_transform(json, &local)) {
        return pk_error_set(error, PK_ERROR_FORMAT, "nodes[%u] has an invalid matrix, translation, rotation or scale",
                            number);
    }
    node->world = pki_transform_combine(parent, &local);
    node->in_scene = true;
    const json_t *children = json_object_get(json, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        BAKE_TRY(place_node(scene, json_array_get(children, i), &node->world, depth + 1));
    }
    return PK_OK;
}

/* For a file with no scenes: every node that has no parent. */
static pk_status place_all_roots(Scene *scene) {
    const json_t *nodes = json_object_get(scene->gltf.json, "nodes");
    for (size_t i = 0; i < scene->node_count; i++) {
        const json_t *children = json_object_get(json_array_get(nodes, i), "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            uint64_t child = pki_gltf_whole(json_array_get(children, k), 0);
            if (child < scene->node_count) scene->nodes[child].is_child = true;
        }
    }
    pk_status status = PK_OK;
    for (size_t i = 0; status == PK_OK && i < scene->node_count; i++) {
        if (scene->nodes[i].is_child) continue;
        json_t *index = json_integer((json_int_t)i);
        status = index ? place_node(scene, index, &scene->root, 0) : pki_bake_no_memory(scene->gltf.error);
        json_decref(index);
    }
    return status;
}

/* The nodes of the default scene, or else of the first. */
static pk_status place_nodes(Scene *scene) {
    const json_t *index = json_object_get(scene->gltf.json, "scene");
    const json_t *chosen = json_array_get(json_object_get(scene->gltf.json, "scenes"), 0);
    if (!chosen) return place_all_roots(scene);
    if (index) BAKE_TRY(pki_gltf_entry(&scene->gltf, "scenes", index, &chosen));
    const json_t *roots = json_object_get(chosen, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        BAKE_TRY(place_node(scene, json_array_get(roots, i), &scene->root, 0));
    }
    return PK_OK;
}

/* `parts` are the translations, rotations and scales. Each is either absent or has `count` elements. */
static pk_status add_instances(Scene *scene, const Transform *world, const GltfArray parts[3], uint32_t count) {
    static const double origin[3] = {0}, unturned[4] = {0, 0, 0, 1}, unscaled[3] = {1, 1, 1};
    for (int k = 0; k < 3; k++) {
        if (!parts[k].at || parts[k].count == count) continue;
        return pk_error_set(scene->gltf.error, PK_ERROR_FORMAT,
                            "the attributes of EXT_mesh_gpu_instancing differ in count");
    }
    if (count > PK_MAX_MESH_TRIANGLES) {
        return pk_error_set(scene->gltf.error, PK_ERROR_LIMIT, "more triangles than the limit of %d",
                            PK_MAX_MESH_TRIANGLES);
    }
    for (size_t i = 0; i < count; i++) {
        Transform local =
            compose(parts[0].at ? &parts[0].at[3 * i] : origin, parts[1].at ? &parts[1].at[4 * i] : unturned,
                    parts[2].at ? &parts[2].at[3 * i] : unscaled);
        if (!LIST_PUSH(scene->instances, pki_transform_combine(world, &local)))
            return pki_bake_no_memory(scene->gltf.error);
    }
    return PK_OK;
}

/* Lists where the node's mesh is drawn: once, or once for each instance of EXT_mesh_gpu_instancing. */
static pk_status list_instances(Scene *scene, const json_t *node, const Transform *world) {
    static const char *const names[3] = {"TRANSLATION", "ROTATION", "SCALE"}, *const types[3] = {"VEC3", "VEC4",
                                                                                                 "VEC3"};
    const json_t *attributes = json_object_get(pki_gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    GltfArray parts[3] = {0};
    uint32_t count = 1;
    pk_status status = PK_OK;
    for (int k = 0; status == PK_OK && k < 3; k++) {
        const json_t *index = json_object_get(attributes, names[k]);
        if (!index) continue;
        status = pki_gltf_read_accessor(&scene->gltf, index, types[k], &parts[k]);
        count = parts[k].count;
    }
    scene->instances.count = 0;
    if (status == PK_OK) status = add_instances(scene, world, parts, count);
    for (int k = 0; k < 3; k++) free(parts[k].at);
    return status;
}

/* Lists, for each joint of a skin, the transform from the mesh to the world. */
static pk_status list_joints(Scene *scene, const json_t *skin_index) {
    const json_t *skin;
    BAKE_TRY(pki_gltf_entry(&scene->gltf, "skins", skin_index, &skin));
    const json_t *joints = json_object_get(skin, "joints"), *binds_index = json_object_get(skin, "inverseBindMatrices");
    GltfArray binds = {0};
    pk_status status = binds_index ? pki_gltf_read_accessor(&scene->gltf, binds_index, "MAT4", &binds) : PK_OK;
    for (size_t i = 0; status == PK_OK && i < json_array_size(joints); i++) {
        uint64_t joint = pki_gltf_whole(json_array_get(joints, i), 0);
        Transform bind = i < binds.count ? from_columns(&binds.at[16 * i]) : IDENTITY_TRANSFORM;
        if (joint >= scene->node_count || !scene->nodes[joint].in_scene) {
            status = pk_error_set(scene->gltf.error, PK_ERROR_FORMAT, "a skin has a joint that is not in the scene");
        } else if (!LIST_PUSH(scene->joints, pki_transform_combine(&scene->nodes[joint].world, &bind))) {
            status = pki_bake_no_memory(scene->gltf.error);
        }
    }
    free(binds.at);
    return status;
}

/* Reads an attribute that has one element for each of `count` vertices. */
static pk_status read_attribute(Scene *scene, const json_t *index, const char *type, uint32_t count, GltfArray *out) {
    BAKE_TRY(pki_gltf_read_accessor(&scene->gltf, index, type, out));
    if (out->count == count) return PK_OK;
    return pk_error_set(scene->gltf.error, PK_ERROR_FORMAT,
                        "accessors[%u] has %u elements, but its mesh has %u vertices",
                        (unsigned)pki_gltf_whole(index, 0), out->count, count);
}

static pk_status apply_morphs(Scene *scene, const json_t *targets, GltfArray *positions) {
    pk_status status = PK_OK;
    for (size_t i = 0; status == PK_OK && i < json_array_size(targets); i++) {
        double weight = json_number_value(json_array_get(scene->morph_weights, i));
        const json_t *index = json_object_get(json_array_get(targets, i), "POSITION");
        if (weight == 0 || !index) continue;
        GltfArray moves;
        status = read_attribute(scene, index, "VEC3", positions->count, &moves);
        for (size_t k = 0; status == PK_OK && k < 3 * (size_t)moves.count; k++)
            positions->at[k] += weight * moves.at[k];
        free(moves.at);
    }
    return status;
}

/* Adds the pull of one set of four joints a vertex to `posed`. */
static pk_status add_influences(Scene *scene, const json_t *joints_index, const json_t *weights_index,
                                const GltfArray *positions, double *posed) {
    GltfArray joints = {0}, weights = {0};
    pk_status status = read_attribute(scene, joints_index, "VEC4", positions->count, &joints);
    if (status == PK_OK) status = read_attribute(scene, weights_index, "VEC4", positions->count, &weights);
    for (size_t i = 0; status == PK_OK && i < 4 * (size_t)positions->count; i++) {
        if (weights.at[i] == 0) continue;
        if (!(joints.at[i] >= 0 && joints.at[i] < scene->joints.count)) {
            status = pk_error_set(scene->gltf.error, PK_ERROR_FORMAT, "a vertex uses a joint that its skin lacks");
            break;
        }
        double point[3];
        memcpy(point, &positions->at[i / 4 * 3], sizeof point);
        pki_transform_apply(&scene->joints.at[(size_t)joints.at[i]], point);
        for (size_t k = 0; k < 3; k++) posed[i / 4 * 3 + k] += weights.at[i] * point[k];
    }
    free(joints.at);
    free(weights.at);
    return status;
}

static pk_status apply_skin(Scene *scene, const json_t *attributes, GltfArray *positions) {
    double *posed = calloc((size_t)positions->count + 1, 3 * sizeof *posed);
    if (!posed) return pki_bake_no_memory(scene->gltf.error);
    pk_status status = PK_OK;
    for (unsigned set = 0; status == PK_OK; set++) {
        char joints[24], weights[24];
        snprintf(joints, sizeof joints, "JOINTS_%u", set);
        snprintf(weights, sizeof weights, "WEIGHTS_%u", set);
        if (!json_object_get(attributes, joints)) break;
        status = add_influences(scene, json_object_get(attributes, joints), json_object_get(attributes, weights),
                                positions, posed);
    }
    free(positions->at);
    positions->at = posed;
    return status;
}

/* `indices` may be absent: the vertices are then taken in order. */
static pk_status add_surface(MeshBuilder *builder, const Transform *transform, uint64_t mode,
                             const GltfArray *positions, const GltfArray *indices) {
    uint32_t corners = indices->at ? indices->count : positions->count;
    uint32_t triangles = mode == GLTF_TRIANGLES ? corners / 3 : corners > 2 ? corners - 2 : 0;
    BAKE_TRY(pki_mesh_begin(builder, transform, positions->count, triangles));
    for (const double *p = positions->at; p < positions->at + 3 * (size_t)positions->count; p += 3) {
        BAKE_TRY(pki_mesh_add_vertex(builder, p[0], p[1], p[2]));
    }
    for (uint32_t i = 0; i < triangles; i++) {
        const uint32_t list[3] = {3 * i, 3 * i + 1, 3 * i + 2}, strip[3] = {i, i + 1 + i % 2, i + 2 - i % 2};
        const uint32_t fan[3] = {i + 1, i + 2, 0};
        const uint32_t *places = mode == GLTF_TRIANGLES ? list : mode == GLTF_TRIANGLE_STRIP ? strip : fan;
        uint32_t triangle[3];
        for (int k = 0; k < 3; k++) {
            double index = indices->at ? indices->at[places[k]] : places[k];
            triangle[k] = index >= 0 && index < UINT32_MAX ? (uint32_t)index : UINT32_MAX;
        }
        BAKE_TRY(pki_mesh_add_triangle(builder, triangle));
    }
    return PK_OK;
}

/* Positions with no stored data come from a compression extension that the file failed to list as required. */
static pk_status check_positions_are_stored(const Gltf *gltf, const json_t *primitive, const json_t *index) {
    const json_t *accessor;
    BAKE_TRY(pki_gltf_entry(gltf, "accessors", index, &accessor));
    if (json_object_get(accessor, "bufferView") || json_object_get(accessor, "sparse")) return PK_OK;
    const char *extension = json_object_iter_key(json_object_iter(json_object_get(primitive, "extensions")));
    if (!extension) return PK_OK;
    return pk_error_set(gltf->error, PK_ERROR_FORMAT,
                        "a mesh is stored with the extension %.80s, which is not read: export it without that",
                        extension);
}

static pk_status add_primitive(Scene *scene, const json_t *primitive) {
    const json_t *attributes = json_object_get(primitive, "attributes");
    const json_t *position_index = json_object_get(attributes, "POSITION"),
                 *order = json_object_get(primitive, "indices");
    uint64_t mode = pki_gltf_whole(json_object_get(primitive, "mode"), GLTF_TRIANGLES);
    if (mode > GLTF_TRIANGLE_FAN) return pk_error_set(scene->gltf.error, PK_ERROR_FORMAT, "a mesh has an unknown mode");
    if (mode < GLTF_TRIANGLES || !position_index) return PK_OK;
    BAKE_TRY(check_positions_are_stored(&scene->gltf, primitive, position_index));
    /* Joints put a skinned mesh straight into the world: its node's transform does not apply. */
    bool skinned = scene->joints.count && json_object_get(attributes, "JOINTS_0");
    GltfArray positions, indices = {0};
    pk_status status = pki_gltf_read_accessor(&scene->gltf, position_index, "VEC3", &positions);
    if (status == PK_OK && order) status = pki_gltf_read_accessor(&scene->gltf, order, "SCALAR", &indices);
    if (status == PK_OK) status = apply_morphs(scene, json_object_get(primitive, "targets"), &positions);
    if (status == PK_OK && skinned) status = apply_skin(scene, attributes, &positions);
    for (uint32_t i = 0; status == PK_OK && i < (skinned ? 1 : scene->instances.count); i++) {
        status = add_surface(scene->builder, skinned ? &IDENTITY_TRANSFORM : &scene->instances.at[i], mode, &positions,
                             &indices);
    }
    free(positions.at);
    free(indices.at);
    return status;
}

static pk_status add_node_mesh(Scene *scene, const json_t *node, const Transform *world) {
    const json_t *mesh_index = json_object_get(node, "mesh"), *skin_index = json_object_get(node, "skin"), *mesh;
    if (!mesh_index) return PK_OK;
    BAKE_TRY(pki_gltf_entry(&scene->gltf, "meshes", mesh_index, &mesh));
    BAKE_TRY(list_instances(scene, node, world));
    scene->joints.count = 0;
    if (skin_index) BAKE_TRY(list_joints(scene, skin_index));
    scene->morph_weights = json_object_get(json_object_get(node, "weights") ? node : mesh, "weights");
    const json_t *primitives = json_object_get(mesh, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++)
        BAKE_TRY(add_primitive(scene, json_array_get(primitives, i)));
    return PK_OK;
}

static pk_status add_scene(Scene *scene) {
    const json_t *nodes = json_object_get(scene->gltf.json, "nodes");
    scene->node_count = json_array_size(nodes);
    scene->nodes = calloc(scene->node_count + 1, sizeof *scene->nodes);
    if (!scene->nodes) return pki_bake_no_memory(scene->gltf.error);
    BAKE_TRY(place_nodes(scene));
    for (size_t i = 0; i < scene->node_count; i++) {
        if (scene->nodes[i].in_scene) BAKE_TRY(add_node_mesh(scene, json_array_get(nodes, i), &scene->nodes[i].world));
    }
    return PK_OK;
}

pk_status pki_gltf_read(const MeshFile *file, MeshBuilder *builder) {
    Scene scene = {.builder = builder,
                   .root = pki_transform_upright(file->def.up, isnan(file->def.scale) ? 1 : file->def.scale)};
    pk_status status = pki_gltf_open(&scene.gltf, file, builder->error);
    if (status == PK_OK) status = add_scene(&scene);
    pki_gltf_close(&scene.gltf);
    free(scene.nodes);
    free(scene.instances.at);
    free(scene.joints.at);
    return status;
}
