#include "scene/grid.h"

PKI_INLINE uint32_t grid_cell_of(const Grid *grid, const GridPoint *point) {
    return pki_grid_cell(point->z - grid->top, grid->cells_per_metre, grid->rows) * grid->columns +
           pki_grid_cell(point->x - grid->left, grid->cells_per_metre, grid->columns);
}

static uint32_t grid_most_cells(uint32_t count) {
    return 4 * count + 64;
}

bool pki_grid_reserve(Grid *grid, const pk_allocator *allocator, uint32_t count) {
    return ARRAY_RESERVE(allocator, grid->input, count) && ARRAY_RESERVE(allocator, grid->x, count + 8) &&
           ARRAY_RESERVE(allocator, grid->z, count + 8) && ARRAY_RESERVE(allocator, grid->item, count + 8) &&
           ARRAY_RESERVE(allocator, grid->starts, grid_most_cells(count) + 2);
}

bool pki_grid_build(Grid *grid, const pk_allocator *allocator, float cell_size) {
    uint32_t count = grid->input.count, most_cells = grid_most_cells(count);
    const GridPoint *points = grid->input.at;
    grid->columns = grid->rows = 0;
    if (!count) return true;
    if (!ARRAY_RESIZE(allocator, grid->x, count + 8) || !ARRAY_RESIZE(allocator, grid->z, count + 8) ||
        !ARRAY_RESIZE(allocator, grid->item, count + 8) || !ARRAY_RESERVE(allocator, grid->starts, most_cells + 2))
        return false;

    Vec2 low = {points->x, points->z}, high = low;
    for (uint32_t i = 1; i < count; i++) {
        low = (Vec2){pki_min(low.x, points[i].x), pki_min(low.z, points[i].z)};
        high = (Vec2){pki_max(high.x, points[i].x), pki_max(high.z, points[i].z)};
    }
    Vec2 extent = v2_sub(high, low);
    cell_size = pki_max(cell_size, 0.01f);
    while ((extent.x / cell_size + 1) * (extent.z / cell_size + 1) > (float)(most_cells - 1)) cell_size *= 1.25f;
    grid->left = low.x;
    grid->top = low.z;
    grid->cells_per_metre = 1 / cell_size;
    grid->columns = (uint32_t)(extent.x / cell_size) + 1;
    grid->rows = pki_min_u32((uint32_t)(extent.z / cell_size) + 1, most_cells / grid->columns);

    /* A counting sort. Cell i's count is stored at i + 2, so that after the points are placed, entry i holds the cell's
     * start. */
    uint32_t cells = grid->columns * grid->rows, *starts = grid->starts.at;
    memset(starts, 0, (cells + 2) * sizeof *starts);
    const Grid shape = *grid; /* a local copy, so that the compiler need not reload it after each store */
    for (uint32_t i = 0; i < count; i++) starts[grid_cell_of(&shape, &points[i]) + 2]++;
    for (uint32_t cell = 2, total = 0; cell < cells + 2; cell++) starts[cell] = total += starts[cell];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = starts[grid_cell_of(&shape, &points[i]) + 1]++;
        grid->x.at[place] = points[i].x;
        grid->z.at[place] = points[i].z;
        grid->item.at[place] = points[i].item;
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
