/* Finding the bodies near a bullet or a hit without trying them all. */
#include "state.h"

#define CELL_SIZE 8.0f

static int32_t cell_of(float coordinate) {
    return (int32_t)floorf(coordinate / CELL_SIZE);
}

static uint32_t bucket_of(const BodyGrid *grid, int32_t x, int32_t z) {
    return ((uint32_t)x * 73856093u + (uint32_t)z * 19349663u) % grid->first.count;
}

pk_status pks_grid_refresh(pk_sandbox *sandbox) {
    BodyGrid *grid = &sandbox->grid;
    if (grid->fresh) return PK_OK;
    uint32_t count;
    TRY(pk_world_get_agents(sandbox->world, NULL, 0, sizeof(pk_agent_info), &count));
    if (!RESERVE(&sandbox->memory, grid->agents, count) || !RESERVE(&sandbox->memory, grid->next, count) ||
        !RESERVE(&sandbox->memory, grid->first, 2 * count + 1))
        return PK_ERROR_MEMORY;
    TRY(pk_world_get_agents(sandbox->world, grid->agents.at, count, sizeof(pk_agent_info), &grid->agents.count));
    grid->first.count = 2 * count + 1;
    memset(grid->first.at, 0xff, grid->first.count * sizeof *grid->first.at);
    grid->widest = 0;
    for (uint32_t i = 0; i < count; i++) {
        const pk_agent_info *agent = &grid->agents.at[i];
        if (agent->is_virtual) continue;
        uint32_t *first = &grid->first.at[bucket_of(grid, cell_of(agent->position.x), cell_of(agent->position.z))];
        grid->next.at[i] = *first;
        *first = i;
        if (agent->radius > grid->widest) grid->widest = agent->radius;
    }
    grid->fresh = true;
    return PK_OK;
}

static void visit_bucket(const BodyGrid *grid, uint32_t bucket, VisitFn visit, void *data) {
    for (uint32_t i = grid->first.at[bucket]; i != NONE; i = grid->next.at[i]) visit(data, &grid->agents.at[i]);
}

void pks_grid_visit(const BodyGrid *grid, pk_vec3 a, pk_vec3 b, float reach, VisitFn visit, void *data) {
    int32_t left = cell_of((a.x < b.x ? a.x : b.x) - reach), right = cell_of((a.x < b.x ? b.x : a.x) + reach);
    int32_t top = cell_of((a.z < b.z ? a.z : b.z) - reach), bottom = cell_of((a.z < b.z ? b.z : a.z) + reach);
    if ((int64_t)(right - left + 1) * (bottom - top + 1) >= grid->first.count) {
        for (uint32_t bucket = 0; bucket < grid->first.count; bucket++) visit_bucket(grid, bucket, visit, data);
        return;
    }
    for (int32_t z = top; z <= bottom; z++)
        for (int32_t x = left; x <= right; x++) visit_bucket(grid, bucket_of(grid, x, z), visit, data);
}
