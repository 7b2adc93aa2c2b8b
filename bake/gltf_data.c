/* A glTF file's numbers: buffers, the views into them, and the accessors that give them a type. */
#include "gltf.h"

#include <math.h>
#include <meshoptimizer.h>
#include <string.h>
#include <strings.h>
#include <uriparser/Uri.h>

enum {
    MAX_LOADED_SIZE = 4 * PK_MAX_MESH_SIZE,
    MAX_ACCESSOR_NUMBERS = 9 * PK_MAX_MESH_TRIANGLES
};

/* The values of `componentType`. */
enum {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE = 5121,
    GLTF_SHORT = 5122,
    GLTF_UNSIGNED_SHORT = 5123,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT = 5126
};

static uint64_t whole(const json_t *object, const char *key, uint64_t absent) {
    return pki_gltf_whole(json_object_get(object, key), absent);
}

static bool has_text(const json_t *object, const char *key, const char *wanted) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && strcmp(text, wanted) == 0;
}

static pk_status refuse(const Gltf *gltf, const char *list, const json_t *index, const char *fault) {
    return pk_error_set(gltf->error, PK_ERROR_FORMAT, "%s[%u] %s", list, (unsigned)pki_gltf_whole(index, 0), fault);
}

static pk_status count_loaded(Gltf *gltf, uint64_t size) {
    if (size > MAX_LOADED_SIZE - gltf->loaded_size) {
        return pk_error_set(gltf->error, PK_ERROR_LIMIT, "the buffers hold more than the limit of %d bytes",
                            MAX_LOADED_SIZE);
    }
    gltf->loaded_size += (size_t)size;
    return PK_OK;
}

static pk_status load_data_uri(const Gltf *gltf, const json_t *index, const char *uri, GltfBytes *buffer) {
    static const char marker[] = ";base64,";
    const char *text = strstr(uri, marker);
    pk_status status =
        text ? pki_base64_decode(text + strlen(marker), &buffer->decoded, &buffer->size) : PK_ERROR_FORMAT;
    buffer->at = buffer->decoded;
    if (status == PK_ERROR_MEMORY) return pki_bake_no_memory(gltf->error);
    return status == PK_OK ? PK_OK : refuse(gltf, "buffers", index, "has invalid base64");
}

static pk_status load_file(Gltf *gltf, const json_t *index, const char *uri, GltfBytes *buffer) {
    char name[PK_MAX_PATH], path[PK_MAX_PATH];
    if (strstr(uri, "://")) return refuse(gltf, "buffers", index, "is a URL: give a path relative to the file");
    if (strlen(uri) >= sizeof name) return refuse(gltf, "buffers", index, "has too long a path");
    memcpy(name, uri, strlen(uri) + 1);
    uriUnescapeInPlaceA(name);
    if (pk_files_resolve(gltf->file->path, name, path) != PK_OK) {
        return refuse(gltf, "buffers", index, "has too long a path");
    }
    BAKE_TRY(pk_files_read(gltf->file->def.files, path, PK_MAX_MESH_SIZE, &buffer->file, &buffer->size, gltf->error));
    buffer->at = (const uint8_t *)buffer->file;
    return count_loaded(gltf, buffer->size);
}

static pk_status load_buffer(Gltf *gltf, const json_t *index, GltfBytes *out) {
    const json_t *json;
    BAKE_TRY(pki_gltf_entry(gltf, "buffers", index, &json));
    GltfBytes *buffer = &gltf->buffers[pki_gltf_whole(index, 0)];
    const char *uri = json_string_value(json_object_get(json, "uri"));
    if (!uri && buffer == gltf->buffers) *buffer = gltf->binary_chunk;
    if (uri && !buffer->at) {
        BAKE_TRY(strncasecmp(uri, "data:", 5) == 0 ? load_data_uri(gltf, index, uri, buffer)
                                                   : load_file(gltf, index, uri, buffer));
    }
    *out = *buffer;
    return buffer->at ? PK_OK : refuse(gltf, "buffers", index, "has no data");
}

/* meshoptimizer asserts on a count or a stride that does not suit the mode or the filter. */
static bool is_valid_meshopt(const json_t *json, uint64_t count, uint64_t stride) {
    if (has_text(json, "mode", "TRIANGLES")) return count % 3 == 0 && (stride == 2 || stride == 4);
    if (has_text(json, "mode", "INDICES")) return stride == 2 || stride == 4;
    if (!has_text(json, "mode", "ATTRIBUTES") || !stride || stride % 4 || stride > 256) return false;
    if (has_text(json, "filter", "OCTAHEDRAL")) return stride <= 8;
    if (has_text(json, "filter", "QUATERNION")) return stride == 8;
    return !json_object_get(json, "filter") || has_text(json, "filter", "NONE") ||
           has_text(json, "filter", "EXPONENTIAL");
}

static bool decode_meshopt(const json_t *json, GltfBytes packed, size_t count, size_t stride, void *out) {
    if (has_text(json, "mode", "TRIANGLES"))
        return !meshopt_decodeIndexBuffer(out, count, stride, packed.at, packed.size);
    if (has_text(json, "mode", "INDICES"))
        return !meshopt_decodeIndexSequence(out, count, stride, packed.at, packed.size);
    if (meshopt_decodeVertexBuffer(out, count, stride, packed.at, packed.size) != 0) return false;
    if (has_text(json, "filter", "OCTAHEDRAL")) meshopt_decodeFilterOct(out, count, stride);
    if (has_text(json, "filter", "QUATERNION")) meshopt_decodeFilterQuat(out, count, stride);
    if (has_text(json, "filter", "EXPONENTIAL")) meshopt_decodeFilterExp(out, count, stride);
    return true;
}

/* Replaces the view's compressed bytes with the decoded ones. */
static pk_status decompress_view(Gltf *gltf, const json_t *index, const json_t *meshopt, GltfBytes *view) {
    uint64_t count = whole(meshopt, "count", 0), stride = whole(meshopt, "byteStride", 0);
    if (!count || !is_valid_meshopt(meshopt, count, stride)) {
        return refuse(gltf, "bufferViews", index, "has an invalid mode, filter, count or stride for meshopt");
    }
    BAKE_TRY(count_loaded(gltf, count * stride));
    GltfBytes packed = *view;
    uint8_t *decoded = calloc((size_t)count, (size_t)stride);
    if (!decoded) return pki_bake_no_memory(gltf->error);
    *view = (GltfBytes){decoded, (size_t)(count * stride), decoded};
    if (decode_meshopt(meshopt, packed, (size_t)count, (size_t)stride, decoded)) return PK_OK;
    return refuse(gltf, "bufferViews", index, "has corrupt EXT_meshopt_compression data");
}

static pk_status load_view(Gltf *gltf, const json_t *index, const json_t *json, GltfBytes *view) {
    const json_t *meshopt = pki_gltf_extension(json, "EXT_meshopt_compression"), *range = meshopt ? meshopt : json;
    GltfBytes buffer;
    BAKE_TRY(load_buffer(gltf, json_object_get(range, "buffer"), &buffer));
    uint64_t offset = whole(range, "byteOffset", 0), size = whole(range, "byteLength", 0);
    if (offset + size > buffer.size) return refuse(gltf, "bufferViews", index, "reaches past the end of its buffer");
    *view = (GltfBytes){buffer.at + offset, (size_t)size};
    return meshopt ? decompress_view(gltf, index, meshopt, view) : PK_OK;
}

/* How the elements of an accessor are stored. */
typedef struct Layout {
    uint64_t type; /* of a component */
    bool normalized;
    uint32_t width; /* components in an element */
} Layout;

/* Zero for an unknown type. */
static uint32_t component_size(uint64_t type) {
    if (type == GLTF_BYTE || type == GLTF_UNSIGNED_BYTE) return 1;
    if (type == GLTF_SHORT || type == GLTF_UNSIGNED_SHORT) return 2;
    return type == GLTF_UNSIGNED_INT || type == GLTF_FLOAT ? 4 : 0;
}

static double read_component(const uint8_t *bytes, Layout layout) {
    uint32_t bits = pki_little_endian(bytes, component_size(layout.type));
    float real;
    memcpy(&real, &bits, sizeof real);
    switch (layout.type) {
    case GLTF_BYTE: return layout.normalized ? fmax((int8_t)bits / 127.0, -1) : (int8_t)bits;
    case GLTF_SHORT: return layout.normalized ? fmax((int16_t)bits / 32767.0, -1) : (int16_t)bits;
    case GLTF_UNSIGNED_BYTE: return layout.normalized ? bits / 255.0 : bits;
    case GLTF_UNSIGNED_SHORT: return layout.normalized ? bits / 65535.0 : bits;
    case GLTF_UNSIGNED_INT: return bits;
    default: return real;
    }
}

/* `source` names a view and an offset into it: it is an accessor, or the indices or the values of a sparse one. */
static pk_status read_elements(Gltf *gltf, const json_t *source, Layout layout, uint32_t count, double *out) {
    const json_t *index = json_object_get(source, "bufferView"), *json;
    BAKE_TRY(pki_gltf_entry(gltf, "bufferViews", index, &json));
    GltfBytes *view = &gltf->views[pki_gltf_whole(index, 0)];
    if (!view->at) BAKE_TRY(load_view(gltf, index, json, view));
    uint64_t part = component_size(layout.type), size = part * layout.width;
    uint64_t offset = whole(source, "byteOffset", 0), stride = whole(json, "byteStride", 0);
    if (!stride) stride = size;
    if (!part) return refuse(gltf, "bufferViews", index, "is read with an unknown componentType");
    if (count && offset + (count - 1) * stride + size > view->size) {
        return refuse(gltf, "bufferViews", index, "is too short for an accessor that reads it");
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < layout.width; k++)
            *out++ = read_component(view->at + offset + i * stride + k * part, layout);
    }
    return PK_OK;
}

/* A sparse accessor replaces some of its elements. */
static pk_status apply_sparse(Gltf *gltf, const json_t *index, const json_t *sparse, Layout layout, GltfArray *array) {
    const json_t *indices = json_object_get(sparse, "indices");
    uint64_t count = whole(sparse, "count", 0);
    if (count > array->count) return refuse(gltf, "accessors", index, "has more sparse elements than elements");
    double *places = calloc((size_t)count + 1, (1 + layout.width) * sizeof *places);
    if (!places) return pki_bake_no_memory(gltf->error);
    double *values = places + count;
    pk_status status =
        read_elements(gltf, indices, (Layout){whole(indices, "componentType", 0), false, 1}, (uint32_t)count, places);
    if (status == PK_OK)
        status = read_elements(gltf, json_object_get(sparse, "values"), layout, (uint32_t)count, values);
    for (size_t i = 0; status == PK_OK && i < count; i++) {
        if (places[i] >= 0 && places[i] < array->count) {
            memcpy(&array->at[(size_t)places[i] * layout.width], &values[i * layout.width],
                   layout.width * sizeof *values);
        } else {
            status = refuse(gltf, "accessors", index, "has a sparse index past its end");
        }
    }
    free(places);
    return status;
}

pk_status pki_gltf_read_accessor(Gltf *gltf, const json_t *index, const char *type, GltfArray *out) {
    *out = (GltfArray){0};
    const json_t *json;
    BAKE_TRY(pki_gltf_entry(gltf, "accessors", index, &json));
    if (!has_text(json, "type", type)) {
        return pk_error_set(gltf->error, PK_ERROR_FORMAT, "accessors[%u] must be of type %s",
                            (unsigned)pki_gltf_whole(index, 0), type);
    }
    uint32_t width = strcmp(type, "SCALAR") == 0 ? 1 : strcmp(type, "MAT4") == 0 ? 16 : (uint32_t)(type[3] - '0');
    Layout layout = {whole(json, "componentType", 0), json_is_true(json_object_get(json, "normalized")), width};
    uint64_t count = whole(json, "count", UINT32_MAX + 1ULL);
    if (count > UINT32_MAX) return refuse(gltf, "accessors", index, "needs a count that is a whole number");
    if (count * width > MAX_ACCESSOR_NUMBERS) {
        return pk_error_set(gltf->error, PK_ERROR_LIMIT, "more triangles than the limit of %d", PK_MAX_MESH_TRIANGLES);
    }
    out->at = calloc((size_t)count + 1, width * sizeof *out->at);
    if (!out->at) return pki_bake_no_memory(gltf->error);
    out->count = (uint32_t)count;
    /* Without a view, the elements start as zeros. */
    if (json_object_get(json, "bufferView")) BAKE_TRY(read_elements(gltf, json, layout, out->count, out->at));
    const json_t *sparse = json_object_get(json, "sparse");
    return sparse ? apply_sparse(gltf, index, sparse, layout, out) : PK_OK;
}
