/* Hashes, saves and snapshots. None of these may be called from a callback. */
#ifndef PICKET_SAVE_H
#define PICKET_SAVE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PK_SAVE_VERSION 2

/* Of all the state that a save holds. The same on every platform and at any thread count, within a release. */
PK_API uint64_t pk_world_hash(const pk_world *world);

/* Portable, versioned and checksummed. Definitions, the level and callbacks are not in it. */
PK_API pk_status pk_world_save(const pk_world *world, void *buffer, size_t capacity, size_t *size);
/* Replaces the world's state; no node is stopped or started. State is matched to the present assets by name, and what
 * no longer fits restarts, with a PK_EVENT_RESET each. On failure the world is as it was. */
PK_API pk_status pk_world_load(pk_world *world, const void *save, size_t size);

/* A raw copy for rollback, good only for this world and until its assets change. */
PK_API pk_status pk_world_snapshot(const pk_world *world, void *buffer, size_t capacity, size_t *size);
PK_API pk_status pk_world_restore(pk_world *world, const void *snapshot, size_t size);

/* Makes a list of the host's own records part of the world's state, so that it is hashed, saved and snapshotted. It
 * starts empty. The table's name identifies it, and its fields are matched by name on load. */
PK_API pk_status pk_world_register_records(pk_world *world, const pk_table *table);
/* Valid until the list is resized or the world is loaded or restored. */
PK_API pk_status pk_world_get_records(pk_world *world, const char *name, void **records, uint32_t *count);
/* New records are zeroed. It allocates only when the list outgrows its largest size so far. */
PK_API pk_status pk_world_resize_records(pk_world *world, const char *name, uint32_t count, void **records);

#ifdef __cplusplus
}
#endif
#endif
