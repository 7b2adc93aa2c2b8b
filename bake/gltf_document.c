/* A glTF file's container, its JSON and its extensions. */
#include "gltf.h"

#include <string.h>

enum {
    GLB_HEADER_SIZE = 12,
    GLB_CHUNK_HEADER_SIZE = 8,
    MAX_GLTF_CONTAINERS = 4000000
};

static const char *const extensions_read[] = {"EXT_mesh_gpu_instancing", "KHR_mesh_quantization",
                                              "EXT_meshopt_compression"};
/* Families of extensions that leave the geometry alone. */
static const char *const harmless_prefixes[] = {
    "KHR_materials_", "EXT_materials_",          "ADOBE_materials_", "KHR_texture_",
    "EXT_texture_",   "MSFT_texture_",           "MSFT_packing_",    "KHR_lights_",
    "EXT_lights_",    "KHR_technique",           "KHR_animation_",   "KHR_audio",
    "KHR_xmp",        "EXT_structural_metadata", "EXT_mesh_features"};

uint64_t pki_gltf_whole(const json_t *value, uint64_t absent) {
    if (!value) return absent;
    double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number <= UINT32_MAX && number == (uint32_t)number ? (uint64_t)number : UINT32_MAX + 1ULL;
}

pk_status pki_gltf_entry(const Gltf *gltf, const char *list, const json_t *index, const json_t **out) {
    const json_t *entries = json_object_get(gltf->json, list);
    uint64_t number = pki_gltf_whole(index, UINT64_MAX);
    *out = number < json_array_size(entries) ? json_array_get(entries, (size_t)number) : NULL;
    if (json_is_object(*out)) return PK_OK;
    if (number > UINT32_MAX) {
        return pk_error_set(gltf->error, PK_ERROR_FORMAT, "an index into '%s' is missing or not a whole number", list);
    }
    return pk_error_set(gltf->error, PK_ERROR_FORMAT, "%s[%u] is used, but does not exist", list, (unsigned)number);
}

const json_t *pki_gltf_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

static bool is_understood(const char *extension) {
    for (uint32_t i = 0; i < PK_COUNT(extensions_read); i++) {
        if (strcmp(extension, extensions_read[i]) == 0) return true;
    }
    for (uint32_t i = 0; i < PK_COUNT(harmless_prefixes); i++) {
        if (strncmp(extension, harmless_prefixes[i], strlen(harmless_prefixes[i])) == 0) return true;
    }
    return false;
}

/* An extension that is used but not required has a fallback in the file, so it can be ignored. */
static pk_status check_features(const Gltf *gltf) {
    const char *version = json_string_value(json_object_get(json_object_get(gltf->json, "asset"), "version"));
    if (!version) return pk_error_set(gltf->error, PK_ERROR_FORMAT, "not a readable mesh: it has no asset.version");
    if (strtol(version, NULL, 10) != 2) {
        return pk_error_set(gltf->error, PK_ERROR_FORMAT, "this is glTF %.10s: export it as glTF 2", version);
    }
    const json_t *required = json_object_get(gltf->json, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (!name || is_understood(name)) continue;
        return pk_error_set(gltf->error, PK_ERROR_FORMAT,
                            "the file requires the extension %.80s, which is not read: export it without that", name);
    }
    return PK_OK;
}

static pk_status parse_json(Gltf *gltf, const char *text, size_t size) {
    if (pki_count_json_containers(text, size) > MAX_GLTF_CONTAINERS) {
        return pk_error_set(gltf->error, PK_ERROR_LIMIT, "more JSON objects and lists than the limit of %d",
                            MAX_GLTF_CONTAINERS);
    }
    /* Some exporters pad the JSON chunk with zeros, so the parser stops at the end of the object. */
    json_error_t fault;
    gltf->json = json_loadb(text, size, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    if (gltf->json) return PK_OK;
    return pk_error_set(gltf->error, PK_ERROR_FORMAT, "not a readable mesh: invalid JSON at line %d, column %d: %s",
                        fault.line, fault.column, pki_json_fault(&fault));
}

static pk_status parse_text(Gltf *gltf) {
    char *text;
    size_t size;
    BAKE_TRY(pk_files_read_text(gltf->file->def.files, gltf->file->path, PK_MAX_MESH_SIZE, &text, &size, gltf->error));
    pk_status status = parse_json(gltf, text, size);
    pk_files_release(text);
    return status;
}

/* Takes the chunk at `offset` if it is whole and of this type. */
static bool take_chunk(const MeshFile *file, size_t *offset, const char type[4], GltfBytes *out) {
    if (file->size < *offset + GLB_CHUNK_HEADER_SIZE) return false;
    const uint8_t *header = (const uint8_t *)file->data + *offset;
    size_t size = pki_little_endian(header, 4);
    if (memcmp(header + 4, type, 4) != 0 || size > file->size - *offset - GLB_CHUNK_HEADER_SIZE) return false;
    *out = (GltfBytes){header + GLB_CHUNK_HEADER_SIZE, size};
    *offset += GLB_CHUNK_HEADER_SIZE + size;
    return true;
}

static pk_status parse_binary(Gltf *gltf) {
    const MeshFile *file = gltf->file;
    const uint8_t *header = (const uint8_t *)file->data;
    uint32_t version = pki_little_endian(header + 4, 4);
    if (version != 2)
        return pk_error_set(gltf->error, PK_ERROR_FORMAT, "this is glTF %u: export it as glTF 2", version);
    GltfBytes json;
    size_t offset = GLB_HEADER_SIZE;
    if (pki_little_endian(header + 8, 4) > file->size || !take_chunk(file, &offset, "JSON", &json)) {
        return pk_error_set(gltf->error, PK_ERROR_FORMAT, "not a readable mesh: the file is cut short or corrupt");
    }
    take_chunk(file, &offset, "BIN", &gltf->binary_chunk);
    return parse_json(gltf, (const char *)json.at, json.size);
}

static size_t list_size(const Gltf *gltf, const char *list) {
    return json_array_size(json_object_get(gltf->json, list));
}

pk_status pki_gltf_open(Gltf *gltf, const MeshFile *file, pk_error *error) {
    *gltf = (Gltf){.file = file, .error = error};
    bool binary = file->size >= GLB_HEADER_SIZE && memcmp(file->data, "glTF", 4) == 0;
    BAKE_TRY(binary ? parse_binary(gltf) : parse_text(gltf));
    BAKE_TRY(check_features(gltf));
    gltf->buffers = calloc(list_size(gltf, "buffers") + 1, sizeof *gltf->buffers);
    gltf->views = calloc(list_size(gltf, "bufferViews") + 1, sizeof *gltf->views);
    return gltf->buffers && gltf->views ? PK_OK : pki_bake_no_memory(error);
}

static void free_bytes(GltfBytes *list, size_t count) {
    for (size_t i = 0; list && i < count; i++) {
        free(list[i].decoded);
        pk_files_release(list[i].file);
    }
    free(list);
}

void pki_gltf_close(Gltf *gltf) {
    free_bytes(gltf->buffers, list_size(gltf, "buffers"));
    free_bytes(gltf->views, list_size(gltf, "bufferViews"));
    json_decref(gltf->json);
}
