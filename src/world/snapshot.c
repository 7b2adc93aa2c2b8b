/* Raw copies of the state, for rollback and for undoing a load that fails. */
#include "world/world_private.h"

#include "picket/save.h"

/* The first bytes of a snapshot: which world, with which definitions and parts, it can go back into. */
typedef struct SnapshotStamp {
    uint64_t world, size;
    uint32_t generation, part_count;
} SnapshotStamp;

static SnapshotStamp snapshot_stamp(const pk_world *world, size_t size) {
    return (SnapshotStamp){(uintptr_t)world, size, world->generation, world->state_parts.count};
}

static size_t state_part_size(const StatePart *part) {
    return part->item_size ? ((const Array *)part->address)->count * part->item_size : part->fixed_size;
}

static void *state_part_bytes(const StatePart *part) {
    return part->item_size ? ((Array *)part->address)->at : part->address;
}

size_t pki_snapshot_size(const pk_world *world) {
    size_t size = sizeof(SnapshotStamp);
    for (uint32_t i = 0; i < world->state_parts.count; i++)
        size += sizeof(uint32_t) + state_part_size(&world->state_parts.at[i]);
    return size;
}

void pki_snapshot_write(const pk_world *world, uint8_t *out) {
    SnapshotStamp stamp = snapshot_stamp(world, pki_snapshot_size(world));
    memcpy(out, &stamp, sizeof stamp);
    out += sizeof stamp;
    for (uint32_t i = 0; i < world->state_parts.count; i++) {
        const StatePart *part = &world->state_parts.at[i];
        size_t size = state_part_size(part);
        pki_store_le(out, part->item_size ? ((const Array *)part->address)->count : 0, sizeof(uint32_t));
        if (size) memcpy(out + sizeof(uint32_t), state_part_bytes(part), size);
        out += sizeof(uint32_t) + size;
    }
}

void pki_snapshot_read(pk_world *world, const uint8_t *in) {
    in += sizeof(SnapshotStamp);
    for (uint32_t i = 0; i < world->state_parts.count; i++) {
        const StatePart *part = &world->state_parts.at[i];
        if (part->item_size) ((Array *)part->address)->count = (uint32_t)pki_load_le(in, sizeof(uint32_t));
        size_t size = state_part_size(part);
        if (size) memcpy(state_part_bytes(part), in + sizeof(uint32_t), size);
        in += sizeof(uint32_t) + size;
    }
}

void pki_state_restored(pk_world *world) {
    world->replacements++;
    /* What one module's hook defers must find the others ready. */
    Moment before = pki_serial_begin(world);
    for (uint32_t i = 0; i < world->module_count; i++)
        if (world->modules[i]->restored) world->modules[i]->restored(world);
    pki_serial_end(world, before);
}

pk_status pk_world_snapshot(const pk_world *world, void *buffer, size_t capacity, size_t *size) {
    PKI_TRY(pki_check_idle(world, __func__));
    size_t needed = pki_snapshot_size(world);
    if (!buffer || capacity < needed) return pki_bytes_out(NULL, needed, NULL, 0, size, &((pk_world *)world)->error);
    pki_snapshot_write(world, buffer);
    if (size) *size = needed;
    return PK_OK;
}

/* True if its parts fill it exactly and fit the arrays, which a true snapshot's do. */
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
    if (stamp.world != ours.world) return pki_fail(world, PK_ERROR_FORMAT, "this is not a snapshot of this world");
    if (stamp.generation != ours.generation || stamp.part_count != ours.part_count)
        return pki_fail(world, PK_ERROR_STATE, "the assets or the records changed after the snapshot; use a save");
    if (stamp.size > size || stamp.size < sizeof stamp ||
        !snapshot_fits(world, (Reader){bytes + sizeof stamp, bytes + stamp.size, false}))
        return pki_fail(world, PK_ERROR_FORMAT, "the snapshot is truncated or corrupted");
    pki_snapshot_read(world, bytes);
    pki_queries_reissue(world);
    pki_state_restored(world);
    return PK_OK;
}
