/* Argument checks for public calls, and the registry of arrays that make up the state. */
#include "scene/scene_private.h"

#include <stdarg.h>
#include <stdio.h>

pk_status pki_fail(const pk_world *world, pk_status status, const char *format, ...) {
    if (!world || world->moment == MOMENT_PARALLEL) return status;
    char message[sizeof world->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    /* The message is not part of the world's state, so even a const call may set it. */
    return pk_error_set(&((pk_world *)world)->error, status, "%s", message);
}

pk_status pki_fail_memory(const pk_world *world) {
    return pki_fail(world, PK_ERROR_MEMORY, "out of memory");
}

pk_status pki_fail_unknown(const pk_world *world, const char *what, const Nearest *nearest) {
    char hint[160];
    return pki_fail(world, PK_ERROR_NOT_FOUND, "unknown %s '%.100s'%s", what, nearest->wrong ? nearest->wrong : "",
                    pki_nearest_hint(nearest, hint));
}

pk_status pki_check_idle(const pk_world *world, const char *call) {
    if (!world) return PK_ERROR_ARGUMENT;
    if (world->moment == MOMENT_IDLE) return PK_OK;
    return pki_fail(world, PK_ERROR_STATE, "%s cannot be called from a callback; call it between steps", call);
}

pk_status pki_check_serial(const pk_world *world) {
    if (!world) return PK_ERROR_ARGUMENT;
    return world->moment == MOMENT_PARALLEL ? PK_ERROR_STATE : PK_OK;
}

pk_status pki_check_agent(const pk_world *world, pk_agent_id agent, uint32_t *index) {
    if (!world) return PK_ERROR_ARGUMENT;
    *index = pki_agent_index(world, agent);
    if (*index != PKI_NONE) return PK_OK;
    if (!agent.bits) return pki_fail(world, PK_ERROR_STALE_ID, "the agent id is null");
    return pki_fail(world, PK_ERROR_STALE_ID, "agent id %llx is stale: it was removed, or is of another world",
                    (unsigned long long)agent.bits);
}

pk_status pki_check_agent_to_change(const pk_world *world, pk_agent_id agent, uint32_t *index) {
    PKI_TRY(pki_check_serial(world));
    return pki_check_agent(world, agent, index);
}

pk_status pki_check_pointer(const pk_world *world, const void *pointer, const char *what) {
    if (!world) return PK_ERROR_ARGUMENT;
    return pointer ? PK_OK : pki_fail(world, PK_ERROR_ARGUMENT, "%s is null", what);
}

pk_status pki_check_vector(const pk_world *world, const pk_vec3 *host, const char *what, Vec3 *out) {
    if (!world || !host) return pki_check_pointer(world, host, what);
    Vec3 ours = pki_from_host(world, *host);
    if (!v3_in_bounds(ours))
        return pki_fail(world, PK_ERROR_ARGUMENT, "%s is (%g, %g, %g); each part must be a number within %d m", what,
                        host->x, host->y, host->z, PK_MAX_COORDINATE);
    *out = ours;
    return PK_OK;
}

pk_status pki_check_number(const pk_world *world, double number, double min, double max, const char *what) {
    if (!world) return PK_ERROR_ARGUMENT;
    if (number >= min && number <= max) return PK_OK;
    return pki_fail(world, PK_ERROR_ARGUMENT, "%s is %g; it must be a number from %g to %g", what, number, min, max);
}

pk_status pki_refresh_definitions(pk_world *world) {
    return world->stale_definitions && world->moment == MOMENT_IDLE ? world->recompile(world) : PK_OK;
}

pk_status pki_intern(pk_world *world, const char *text, pk_name *out) {
    PKI_TRY(pki_check_serial(world));
    pk_name name = pki_names_intern(&world->names, text);
    if (name == PKI_NONE) return pki_fail_memory(world);
    *out = name;
    return PK_OK;
}

pk_name pk_name_intern(pk_world *world, const char *text) {
    pk_name name = 0;
    pki_intern(world, text, &name);
    return name;
}

const char *pk_name_get_text(const pk_world *world, pk_name name) {
    return world ? pki_text(world, name) : "";
}

bool pki_state_add(pk_world *world, Array *array, size_t item_size, bool per_agent) {
    return ARRAY_PUSH(&world->allocator, world->state_parts, (StatePart){array, item_size, 0, per_agent});
}

bool pki_state_add_fixed(pk_world *world, void *address, size_t size) {
    return ARRAY_PUSH(&world->allocator, world->state_parts, (StatePart){address, 0, size, false});
}

bool pki_columns_resize(pk_world *world, uint32_t count) {
    /* Reserve every column before resizing any, so that running out of memory leaves them all the same length. */
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < world->state_parts.count; i++) {
            const StatePart *part = &world->state_parts.at[i];
            if (!part->per_agent) continue;
            if (pass)
                pki_array_resize(&world->allocator, part->address, count, part->item_size);
            else if (!pki_array_reserve(&world->allocator, part->address, count, part->item_size))
                return false;
        }
    return true;
}
