/* Snapshots for rollback: a raw copy of the state, after a stamp that says which world it fits. */
#include "world/world_private.h"

#include "base/hash.h"
#include "picket/save.h"

/* The first bytes of a snapshot: which world, with which definitions and parts, it can go back into. */
typedef struct SnapshotStamp {
    uint64_t address, identity, size;
    uint32_t generation, part_count;
} SnapshotStamp;

static SnapshotStamp snapshot_stamp(const pk_world *world, size_t size) {
    return (SnapshotStamp){(uintptr_t)world, world->identity, size, world->generation, world->state_parts.count};
}

/* A later world can have the address of one that was destroyed, and the core has no global or clock to number worlds
 * by. So a world has no identity until its first snapshot, and then takes one from what it holds. */
static pk_status mint_identity(pk_world *world) {
    Writer assets = {.allocator = &world->allocator};
    pki_assets_write(world->defs->source, &assets);
    uint64_t hash = pki_hash_word(pki_hash_bytes(assets.bytes.at, assets.bytes.count), (uintptr_t)world->level);
    ARRAY_FREE(&world->allocator, assets.bytes);
    if (assets.failed) return pki_fail_memory(world);
    for (uint32_t i = 0; i < world->names.entries.count; i++)
        hash = pki_hash_word(hash, world->names.entries.at[i].hash);
    world->identity = pki_mix(pki_hash_word(hash, pki_world_fingerprint(world))) | 1;
    return PK_OK;
}

pk_status pk_world_snapshot(const pk_world *world, void *buffer, size_t capacity, size_t *size) {
    PKI_TRY(pki_check_idle(world, __func__));
    size_t needed = sizeof(SnapshotStamp) + pki_state_copy_size(world);
    if (!buffer || capacity < needed) return pki_bytes_out(NULL, needed, NULL, 0, size, &((pk_world *)world)->error);
    if (!world->identity) PKI_TRY(mint_identity((pk_world *)world));
    SnapshotStamp stamp = snapshot_stamp(world, needed);
    memcpy(buffer, &stamp, sizeof stamp);
    pki_state_copy_write(world, (uint8_t *)buffer + sizeof stamp);
    if (size) *size = needed;
    return PK_OK;
}

/* Checks that the snapshot's parts add up to its size and fit the arrays' capacities, as those of an undamaged one do.
 */
static bool snapshot_fits(const pk_world *world, Reader reader) {
    for (uint32_t i = 0; i < world->state_parts.count; i++) {
        const StatePart *part = &world->state_parts.at[i];
        uint64_t count = pki_read_fixed(&reader, sizeof(uint32_t));
        if (part->item_size && count > ((const Array *)part->address)->capacity) return false;
        pki_read_bytes(&reader, count * part->item_size + part->fixed_size);
    }
    return !reader.failed && reader.at == reader.end;
}

pk_status pk_world_restore(pk_world *world, const void *snapshot, size_t size) {
    PKI_TRY(pki_check_idle(world, __func__));
    PKI_TRY(pki_check_pointer(world, snapshot, "the snapshot"));
    SnapshotStamp stamp = {0}, ours = snapshot_stamp(world, size);
    const uint8_t *bytes = snapshot;
    if (size >= sizeof stamp) memcpy(&stamp, bytes, sizeof stamp);
    if (stamp.address != ours.address || stamp.identity != ours.identity || !ours.identity)
        return pki_fail(world, PK_ERROR_FORMAT, "this is not a snapshot of this world");
    if (stamp.generation != ours.generation || stamp.part_count != ours.part_count)
        return pki_fail(world, PK_ERROR_STATE, "the assets or the records changed after the snapshot; use a save");
    if (stamp.size > size || stamp.size < sizeof stamp ||
        !snapshot_fits(world, (Reader){bytes + sizeof stamp, bytes + stamp.size, false}))
        return pki_fail(world, PK_ERROR_FORMAT, "the snapshot is truncated or corrupted");
    pki_state_copy_read(world, bytes + sizeof stamp);
    pki_queries_reissue(world);
    pki_state_restored(world);
    return PK_OK;
}
