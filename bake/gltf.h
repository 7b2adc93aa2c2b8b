/* glTF 2. Assimp is not used, since it ignores instancing, quantization and meshopt compression without a word. */
#ifndef PKI_BAKE_GLTF_H
#define PKI_BAKE_GLTF_H

#include <jansson.h>

#include "mesh_formats.h"

typedef struct GltfBytes {
    const uint8_t *at; /* null until loaded */
    size_t size;
    uint8_t *decoded; /* owned, from malloc */
    char *file;       /* owned, from pk_files_read */
} GltfBytes;

typedef struct Gltf {
    const MeshFile *file;
    pk_error *error;
    json_t *json;
    GltfBytes binary_chunk;
    /* By index. Each is loaded when first needed, so those that hold only textures may be missing. */
    GltfBytes *buffers, *views;
    size_t loaded_size; /* of all that has been read or decoded */
} Gltf;

/* An accessor's elements, decoded. The caller frees `at`, whatever the result. */
typedef struct GltfArray {
    double *at;
    uint32_t count;
} GltfArray;

/* gltf_document.c */

/* Parses the file, and refuses the versions and extensions that are not read. Close it whatever the result. */
pk_status pki_gltf_open(Gltf *gltf, const MeshFile *file, pk_error *error);
void pki_gltf_close(Gltf *gltf);
/* The entry of a top-level list, such as "nodes", that `index` refers to. */
pk_status pki_gltf_entry(const Gltf *gltf, const char *list, const json_t *index, const json_t **out);
/* An object's data for an extension, or null. */
const json_t *pki_gltf_extension(const json_t *object, const char *name);
/* A whole number from 0 to UINT32_MAX. Anything else gives a number above that, which fails every check of bounds. */
uint64_t pki_gltf_whole(const json_t *value, uint64_t absent);

/* gltf_data.c */

/* `type` is the accessor's expected type: "SCALAR", "VEC3", "VEC4" or "MAT4". */
pk_status pki_gltf_read_accessor(Gltf *gltf, const json_t *index, const char *type, GltfArray *out);

#endif
