#include "common.h"

#include <jansson.h>
#include <math.h>
#include <nettle/base64.h>
#include <string.h>
#include <strings.h>

bool pki_list_reserve(void *pointer_to_elements, uint32_t *capacity, size_t count, size_t element_size) {
    if (count <= *capacity) return true;
    size_t wanted = count + count / 2 + 8;
    if (wanted > UINT32_MAX || wanted > SIZE_MAX / element_size) return false;
    void *elements;
    memcpy(&elements, pointer_to_elements, sizeof elements);
    void *grown = realloc(elements, wanted * element_size);
    if (!grown) return false;
    memcpy(pointer_to_elements, &grown, sizeof grown);
    *capacity = (uint32_t)wanted;
    return true;
}

void pki_bake_def_give(void *def, uint32_t size, const void *defaults, size_t known_size) {
    if (!def || size < sizeof size) return;
    memset(def, 0, size);
    memcpy(def, defaults, size < known_size ? size : known_size);
    memcpy(def, &size, sizeof size);
}

bool pki_bake_def_take(void *defaults, size_t known_size, const void *def) {
    if (!def) return true;
    uint32_t size;
    memcpy(&size, def, sizeof size);
    memcpy(defaults, def, size < known_size ? size : known_size);
    return size >= sizeof size;
}

pk_status pki_base64_decode(const char *text, uint8_t **out, size_t *size) {
    size_t length = strlen(text);
    *out = malloc(BASE64_DECODE_LENGTH(length) + 1);
    if (!*out) return PK_ERROR_MEMORY;
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    return base64_decode_update(&decoder, size, *out, length, text) ? PK_OK : PK_ERROR_FORMAT;
}

const char *pki_json_fault(const json_error_t *fault) {
    return json_error_code(fault) == json_error_invalid_utf8 ? "it is not UTF-8: save the file as UTF-8" : fault->text;
}

size_t pki_count_json_containers(const char *text, size_t size) {
    size_t count = 0;
    for (size_t i = 0; i < size; i++) count += text[i] == '{' || text[i] == '[';
    return count;
}

bool pki_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

static bool is_axis(pk_axis axis) {
    return axis != 0 && axis >= -PK_AXIS_Z && axis <= PK_AXIS_Z;
}

bool pki_axes_are_valid(const pk_axes *axes) {
    return is_axis(axes->right) && is_axis(axes->up) && is_axis(axes->forward) &&
           abs(axes->right * axes->up * axes->forward) == PK_AXIS_X * PK_AXIS_Y * PK_AXIS_Z &&
           axes->units_per_metre > 0 && isfinite(axes->units_per_metre);
}

bool pki_axes_are_mirrored(const pk_axes *axes) {
    bool cyclic = abs(axes->up) == abs(axes->right) % 3 + 1;
    return cyclic == (axes->right * axes->up * axes->forward > 0);
}

static float along(pk_vec3 point, pk_axis axis) {
    float value = abs(axis) == PK_AXIS_X ? point.x : abs(axis) == PK_AXIS_Y ? point.y : point.z;
    return axis < 0 ? -value : value;
}

pk_vec3 pki_from_axes(const pk_axes *axes, pk_vec3 point) {
    float units = axes->units_per_metre;
    return (pk_vec3){along(point, axes->right) / units, along(point, axes->up) / units,
                     -along(point, axes->forward) / units};
}

void pki_mesh_to_axes(pk_mesh *mesh, const pk_axes *axes) {
    pk_vec3 *vertices = (pk_vec3 *)mesh->vertices;
    const pk_axis order[3] = {axes->right, axes->up, -axes->forward};
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        float from[3] = {vertices[i].x, vertices[i].y, vertices[i].z}, to[3] = {0};
        for (int k = 0; k < 3; k++) to[abs(order[k]) - 1] = (order[k] < 0 ? -from[k] : from[k]) * axes->units_per_metre;
        vertices[i] = (pk_vec3){to[0], to[1], to[2]};
    }
    if (!pki_axes_are_mirrored(axes)) return;
    uint32_t *corners = (uint32_t *)mesh->triangles;
    for (uint32_t i = 0; i < mesh->triangle_count; i++, corners += 3) {
        uint32_t second = corners[1];
        corners[1] = corners[2];
        corners[2] = second;
    }
}

pk_status pki_check_vertex(double x, double y, double z, pk_error *error) {
    if (!isfinite(x) || !isfinite(y) || !isfinite(z)) {
        return pk_error_set(error, PK_ERROR_FORMAT, "a vertex has a coordinate that is NaN or infinite");
    }
    if (fabs(x) <= PK_MAX_COORDINATE && fabs(y) <= PK_MAX_COORDINATE && fabs(z) <= PK_MAX_COORDINATE) return PK_OK;
    return pk_error_set(error, PK_ERROR_LIMIT, "the vertex at (%g, %g, %g) is past the limit of %d m from the origin",
                        x, y, z, PK_MAX_COORDINATE);
}

void pk_mesh_release(pk_mesh *mesh) {
    if (!mesh) return;
    free((void *)mesh->vertices);
    free((void *)mesh->triangles);
    *mesh = (pk_mesh){0};
}
