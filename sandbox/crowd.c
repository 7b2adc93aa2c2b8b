/* Finding the bodies near a bullet or a blow without trying them all. */
#include "state.h"

#define CELL_SIZE 8.0f

static int32_t cell_of(float coordinate) {
    return (int32_t)floorf(coordinate / CELL_SIZE);
}

static uint32_t bucket_of(const Crowd *crowd, int32_t x, int32_t z) {
    return ((uint32_t)x * 73856093u + (uint32_t)z * 19349663u) % crowd->first.count;
}

pk_status pks_crowd_refresh(pk_sandbox *sandbox) {
    Crowd *crowd = &sandbox->crowd;
    if (crowd->fresh) return PK_OK;
    uint32_t count;
    TRY(pk_world_get_agents(sandbox->world, NULL, 0, sizeof(pk_agent_info), &count));
    if (!RESERVE(&sandbox->memory, crowd->agents, count) || !RESERVE(&sandbox->memory, crowd->next, count) ||
        !RESERVE(&sandbox->memory, crowd->first, 2 * count + 1))
        return PK_ERROR_MEMORY;
    TRY(pk_world_get_agents(sandbox->world, crowd->agents.at, count, sizeof(pk_agent_info), &crowd->agents.count));
    crowd->first.count = 2 * count + 1;
    memset(crowd->first.at, 0xff, crowd->first.count * sizeof *crowd->first.at);
    crowd->widest = 0;
    for (uint32_t i = 0; i < count; i++) {
        const pk_agent_info *agent = &crowd->agents.at[i];
        if (agent->is_virtual) continue;
        uint32_t *first = &crowd->first.at[bucket_of(crowd, cell_of(agent->position.x), cell_of(agent->position.z))];
        crowd->next.at[i] = *first;
        *first = i;
        if (agent->radius > crowd->widest) crowd->widest = agent->radius;
    }
    crowd->fresh = true;
    return PK_OK;
}

static void visit_bucket(const Crowd *crowd, uint32_t bucket, VisitFn visit, void *data) {
    for (uint32_t i = crowd->first.at[bucket]; i != NONE; i = crowd->next.at[i]) visit(data, &crowd->agents.at[i]);
}

void pks_crowd_visit(const Crowd *crowd, pk_vec3 a, pk_vec3 b, float reach, VisitFn visit, void *data) {
    int32_t left = cell_of((a.x < b.x ? a.x : b.x) - reach), right = cell_of((a.x < b.x ? b.x : a.x) + reach);
    int32_t top = cell_of((a.z < b.z ? a.z : b.z) - reach), bottom = cell_of((a.z < b.z ? b.z : a.z) + reach);
    if ((int64_t)(right - left + 1) * (bottom - top + 1) >= crowd->first.count) {
        for (uint32_t bucket = 0; bucket < crowd->first.count; bucket++) visit_bucket(crowd, bucket, visit, data);
        return;
    }
    for (int32_t z = top; z <= bottom; z++)
        for (int32_t x = left; x <= right; x++) visit_bucket(crowd, bucket_of(crowd, x, z), visit, data);
}
