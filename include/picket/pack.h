/* Packs: assets and a baked level in one versioned, checksummed block, so that a shipped game links the core alone. */
#ifndef PICKET_PACK_H
#define PICKET_PACK_H

#include "level.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PK_PACK_VERSION 2

/* `level` may be null. `allocator`, which may be null too, is for the work alone. */
PK_API pk_status pk_pack_write(const pk_assets *assets, const pk_level *level, const pk_allocator *allocator,
                               void *buffer, size_t capacity, size_t *size, pk_error *error);
/* Whether the bytes start as a pack does, whole or not. */
PK_API bool pk_pack_detect(const void *pack, size_t size);
/* The caller destroys both results; `*level` is null for an open plane. Neither keeps a pointer into the pack. `axes`
 * are those of the level's own calls, and like `allocator` may be null. Bytes that are foreign, truncated or corrupted
 * give PK_ERROR_FORMAT, and a pack of a later release gives PK_ERROR_VERSION. */
PK_API pk_status pk_pack_read(const void *pack, size_t size, const pk_axes *axes, const pk_allocator *allocator,
                              pk_assets **assets, pk_level **level, pk_error *error);

#ifdef __cplusplus
}
#endif
#endif
