/* Giving living agents other types. A save names each agent's type, so a reload under the new names does the work. */
#include "world/world_private.h"

typedef struct Retyping {
    uint32_t index;
    pk_name before, after;
} Retyping;

static pk_status check_retyping(pk_world *world, pk_type_change change, Retyping *out) {
    uint32_t type;
    PKI_TRY(pki_check_agent(world, change.agent, &out->index));
    PKI_TRY(pki_check_type(world, change.type, &type));
    out->before = world->agents.at[out->index].type_name;
    out->after = world->defs->types[type].name;
    return PK_OK;
}

static pk_status apply_retypings(pk_world *world, const Retyping *all, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) world->agents.at[all[i].index].type_name = all[i].after;
    pk_status status = pki_state_reload(world, world->defs, NULL);
    for (uint32_t i = 0; status != PK_OK && i < count; i++) world->agents.at[all[i].index].type_name = all[i].before;
    return status;
}

pk_status pk_world_set_types(pk_world *world, const pk_type_change *changes, uint32_t count, uint32_t stride) {
    PKI_TRY(pki_check_idle(world, __func__));
    if (!count) return PK_OK;
    PKI_TRY(pki_check_pointer(world, changes, "changes"));
    PKI_TRY(pki_refresh_definitions(world));
    Retyping *all = pki_alloc(&world->allocator, count, sizeof *all);
    pk_status status = all ? PK_OK : pki_fail_memory(world);
    for (uint32_t i = 0; all && i < count && status == PK_OK; i++) {
        pk_type_change change = {0};
        pki_record_in(&change, sizeof change, changes, stride, i);
        status = check_retyping(world, change, &all[i]);
    }
    if (all && status == PK_OK) status = apply_retypings(world, all, count);
    pki_free(&world->allocator, all);
    return status;
}
