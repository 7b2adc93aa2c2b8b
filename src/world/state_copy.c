/* Raw copies of the state, for rollback and for undoing a load that fails. */
#include "world/world_private.h"

static size_t state_part_size(const StatePart *part) {
    return part->item_size ? ((const Array *)part->address)->count * part->item_size : part->fixed_size;
}

static void *state_part_bytes(const StatePart *part) {
    return part->item_size ? ((Array *)part->address)->at : part->address;
}

size_t pki_state_copy_size(const pk_world *world) {
    size_t size = 0;
    for (uint32_t i = 0; i < world->state_parts.count; i++)
        size += sizeof(uint32_t) + state_part_size(&world->state_parts.at[i]);
    return size;
}

void pki_state_copy_write(const pk_world *world, uint8_t *out) {
    for (uint32_t i = 0; i < world->state_parts.count; i++) {
        const StatePart *part = &world->state_parts.at[i];
        size_t size = state_part_size(part);
        pki_store_le(out, part->item_size ? ((const Array *)part->address)->count : 0, sizeof(uint32_t));
        if (size) memcpy(out + sizeof(uint32_t), state_part_bytes(part), size);
        out += sizeof(uint32_t) + size;
    }
}

void pki_state_copy_read(pk_world *world, const uint8_t *in) {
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
    /* Effects that a hook defers are held back until every module's hook has run. */
    Moment before = pki_serial_begin(world);
    for (uint32_t i = 0; i < world->module_count; i++)
        if (world->modules[i]->restored) world->modules[i]->restored(world);
    pki_serial_end(world, before);
}
