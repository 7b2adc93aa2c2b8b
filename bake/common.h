/* What the importers and the baker share. */
#ifndef PKI_BAKE_COMMON_H
#define PKI_BAKE_COMMON_H

#include <stdlib.h>

#include "picket/bake.h"

#define LIST(type)                                                                                                     \
    struct {                                                                                                           \
        type *at; /* NOLINT(bugprone-macro-parentheses) */                                                             \
        uint32_t count, capacity;                                                                                      \
    }
/* A LIST is a growable array. These two give false if out of memory. */
#define LIST_RESERVE(list, extra)                                                                                      \
    pki_list_reserve(&(list).at, &(list).capacity, (size_t)(list).count + (extra), sizeof *(list).at)
#define LIST_PUSH(list, ...) (LIST_RESERVE(list, 1) && ((list).at[(list).count++] = (__VA_ARGS__), true))

bool pki_list_reserve(void *pointer_to_elements, uint32_t *capacity, size_t count, size_t element_size);

/* Returns from the calling function unless `call` gives PK_OK. */
#define BAKE_TRY(call)                                                                                                 \
    do {                                                                                                               \
        pk_status tried = (call);                                                                                      \
        if (tried != PK_OK) return tried;                                                                              \
    } while (0)

static inline pk_status pki_bake_no_memory(pk_error *error) {
    pk_error_set(error, PK_ERROR_MEMORY, "out of memory");
    return PK_ERROR_MEMORY;
}

/* Fills the caller's `def`, which may be of an earlier or a later release, from `defaults`. */
void pki_bake_def_give(void *def, uint32_t size, const void *defaults, size_t known_size);
/* Lays the caller's `def`, which may be null, over `defaults`. False if it was never initialized. */
bool pki_bake_def_take(void *defaults, size_t known_size, const void *def);

/* An unsigned number of up to four bytes. */
static inline uint32_t pki_little_endian(const uint8_t *bytes, uint32_t size) {
    uint32_t value = 0;
    for (uint32_t i = 0; i < size; i++) value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

/* Skips white space. PK_ERROR_FORMAT or PK_ERROR_MEMORY on failure. The caller frees `out`, whatever the result. */
pk_status pki_base64_decode(const char *text, uint8_t **out, size_t *size);
/* What Jansson found wrong, or how to mend it if that is the encoding. */
struct json_error_t;
const char *pki_json_fault(const struct json_error_t *fault);
/* At least the number of objects and lists in a JSON text. Jansson takes some 200 bytes for each, however empty. */
size_t pki_count_json_containers(const char *text, size_t size);

/* `extension` has no dot, and matches in any letter case. */
bool pki_has_extension(const char *path, const char *extension);

bool pki_axes_are_valid(const pk_axes *axes);
/* Whether a change to or from these axes turns triangles over. */
bool pki_axes_are_mirrored(const pk_axes *axes);
pk_vec3 pki_from_axes(const pk_axes *axes, pk_vec3 point);
/* Converts a mesh that this library allocated from the axes of asset files into `axes`, in place. */
void pki_mesh_to_axes(pk_mesh *mesh, const pk_axes *axes);
/* Refuses a point, in metres, that is not a number or is too far out. */
pk_status pki_check_vertex(double x, double y, double z, pk_error *error);

#endif
