#include "scene/grid.h"

static uint32_t grid_most_cells(uint32_t count) {
    return 4 * count + 64;
}

static bool grid_reserve_cells(Grid *grid, const pk_allocator *allocator, uint32_t count) {
    return ARRAY_RESERVE(allocator, grid->starts, grid_most_cells(count) + 2);
}

bool pki_grid_reserve_sorted(Grid *grid, const pk_allocator *allocator, uint32_t count) {
    return ARRAY_RESERVE(allocator, grid->x, count + 8) && ARRAY_RESERVE(allocator, grid->z, count + 8) &&
           ARRAY_RESERVE(allocator, grid->item, count + 8) && grid_reserve_cells(grid, allocator, count);
}

bool pki_grid_reserve(Grid *grid, const pk_allocator *allocator, uint32_t count) {
    return ARRAY_RESERVE(allocator, grid->input, count) && pki_grid_reserve_sorted(grid, allocator, count);
}

bool pki_grid_size_points(Grid *grid, const pk_allocator *allocator, uint32_t count) {
    return ARRAY_RESIZE(allocator, grid->x, count + 8) && ARRAY_RESIZE(allocator, grid->z, count + 8) &&
           ARRAY_RESIZE(allocator, grid->item, count + 8);
}

bool pki_grid_lay_out(Grid *grid, const pk_allocator *allocator, Vec2 low, Vec2 high, uint32_t count, float cell_size) {
    grid->columns = grid->rows = 0;
    if (!grid_reserve_cells(grid, allocator, count)) return false;
    const uint32_t most_cells = grid_most_cells(count);
    const Vec2 extent = v2_sub(high, low);
    cell_size = pki_max(cell_size, 0.01f);
    while ((extent.x / cell_size + 1) * (extent.z / cell_size + 1) > (float)(most_cells - 1)) cell_size *= 1.25f;
    grid->left = low.x;
    grid->top = low.z;
    grid->cells_per_metre = 1 / cell_size;
    grid->columns = (uint32_t)(extent.x / cell_size) + 1;
    grid->rows = pki_min_u32((uint32_t)(extent.z / cell_size) + 1, most_cells / grid->columns);
    memset(grid->starts.at, 0, (grid->columns * grid->rows + 2) * sizeof *grid->starts.at);
    return true;
}

uint32_t pki_grid_sum(Grid *grid) {
    uint32_t total = 0;
    for (uint32_t *start = grid->starts.at + 2, *end = start + (size_t)grid->columns * grid->rows; start < end; start++)
        *start = total += *start;
    return total;
}

bool pki_grid_build(Grid *grid, const pk_allocator *allocator, float cell_size) {
    const uint32_t count = grid->input.count;
    const GridPoint *points = grid->input.at;
    grid->columns = grid->rows = 0;
    if (!count) return true;
    if (!pki_grid_size_points(grid, allocator, count)) return false;

    Vec2 low = {points->x, points->z}, high = low;
    for (uint32_t i = 1; i < count; i++) {
        low = (Vec2){pki_min(low.x, points[i].x), pki_min(low.z, points[i].z)};
        high = (Vec2){pki_max(high.x, points[i].x), pki_max(high.z, points[i].z)};
    }
    if (!pki_grid_lay_out(grid, allocator, low, high, count, cell_size)) return false;
    const Grid shape = *grid; /* a local copy, so that the compiler need not reload it after each store */
    for (uint32_t i = 0; i < count; i++)
        pki_grid_count(&shape, pki_grid_cell_at(&shape, (Vec2){points[i].x, points[i].z}));
    pki_grid_sum(grid);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t place = pki_grid_take_place(&shape, pki_grid_cell_at(&shape, (Vec2){points[i].x, points[i].z}));
        shape.x.at[place] = points[i].x;
        shape.z.at[place] = points[i].z;
        shape.item.at[place] = points[i].item;
    }
    return true;
}

void pki_grid_free(Grid *grid, const pk_allocator *allocator) {
    ARRAY_FREE(allocator, grid->input);
    ARRAY_FREE(allocator, grid->x);
    ARRAY_FREE(allocator, grid->z);
    ARRAY_FREE(allocator, grid->item);
    ARRAY_FREE(allocator, grid->starts);
    *grid = (Grid){0};
}
