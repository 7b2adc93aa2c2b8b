/* The spatial index: points sorted into square cells in plan. A cache, built from scratch in linear time. */
#ifndef PKI_SCENE_GRID_H
#define PKI_SCENE_GRID_H

#include "base/maths.h"
#include "base/memory.h"

/* A rectangle in plan. */
typedef struct PlanBox {
    Vec2 low, high;
} PlanBox;

PKI_INLINE PlanBox pki_box_of(Vec2 a, Vec2 b) {
    return (PlanBox){{pki_min(a.x, b.x), pki_min(a.z, b.z)}, {pki_max(a.x, b.x), pki_max(a.z, b.z)}};
}

PKI_INLINE PlanBox pki_box_with(PlanBox box, Vec2 point) {
    return (PlanBox){pki_box_of(box.low, point).low, pki_box_of(box.high, point).high};
}

PKI_INLINE PlanBox pki_box_grown(PlanBox box, float by) {
    return (PlanBox){{box.low.x - by, box.low.z - by}, {box.high.x + by, box.high.z + by}};
}

PKI_INLINE bool pki_boxes_meet(PlanBox a, PlanBox b) {
    return (a.low.x <= b.high.x) & (a.high.x >= b.low.x) & (a.low.z <= b.high.z) & (a.high.z >= b.low.z);
}

PKI_INLINE Vec2 pki_box_middle(PlanBox box) {
    return v2_scale(v2_add(box.low, box.high), 0.5f);
}

typedef struct GridPoint {
    float x, z;
    uint32_t item;
} GridPoint;

/* All zero is empty. Cells are in rows, so the points of a run of cells along x are one run of the arrays, and within
 * a cell they keep the order given. */
typedef struct Grid {
    ARRAY(GridPoint) input; /* fill this, then build */
    ARRAY(float) x;         /* these three are in cell order, with 8 spare at the end for wide loads */
    ARRAY(float) z;
    ARRAY(uint32_t) item;
    ARRAY(uint32_t) starts;
    float left, top, cells_per_metre;
    uint32_t columns, rows;
} Grid;

/* Cells are `cell_size` wide, or wider if that would make too many for the points. Memory depends on the count alone,
 * so points that move never cause an allocation. False, and the grid is empty, if out of memory. */
bool pki_grid_build(Grid *grid, const pk_allocator *allocator, float cell_size);
/* Makes room for this many points, so that no build of as many allocates. */
bool pki_grid_reserve(Grid *grid, const pk_allocator *allocator, uint32_t count);
void pki_grid_free(Grid *grid, const pk_allocator *allocator);

/* The cells that a box touches. */
typedef struct GridWindow {
    uint32_t first_column, end_column, first_row, end_row;
} GridWindow;

PKI_INLINE uint32_t pki_grid_cell(float offset, float cells_per_metre, uint32_t cells) {
    return (uint32_t)(int32_t)pki_clamp(offset * cells_per_metre, 0, (float)(int32_t)(cells - 1));
}

PKI_INLINE GridWindow pki_grid_window(const Grid *grid, Vec2 low, Vec2 high) {
    if (!grid->columns) return (GridWindow){0};
    return (GridWindow){pki_grid_cell(low.x - grid->left, grid->cells_per_metre, grid->columns),
                        pki_grid_cell(high.x - grid->left, grid->cells_per_metre, grid->columns) + 1,
                        pki_grid_cell(low.z - grid->top, grid->cells_per_metre, grid->rows),
                        pki_grid_cell(high.z - grid->top, grid->cells_per_metre, grid->rows) + 1};
}

/* The steps of a build, for a caller that keeps its own items in cell order: lay the cells out, count each item in its
 * cell, sum the counts, and then take each item's place. */

/* Makes empty cells that cover a box, no more than about `count` items need. False if out of memory. */
bool pki_grid_lay_out(Grid *grid, const pk_allocator *allocator, Vec2 low, Vec2 high, uint32_t count, float cell_size);
/* Makes room for all but the input of this many items. */
bool pki_grid_reserve_sorted(Grid *grid, const pk_allocator *allocator, uint32_t count);
/* Gives `x`, `z` and `item` their length. False if out of memory. */
bool pki_grid_size_points(Grid *grid, const pk_allocator *allocator, uint32_t count);

PKI_INLINE uint32_t pki_grid_cell_at(const Grid *grid, Vec2 point) {
    return pki_grid_cell(point.z - grid->top, grid->cells_per_metre, grid->rows) * grid->columns +
           pki_grid_cell(point.x - grid->left, grid->cells_per_metre, grid->columns);
}

/* Cell i's count is stored at i + 2, so that once the places are taken, entry i holds the cell's start. */
PKI_INLINE void pki_grid_count(const Grid *grid, uint32_t cell) {
    grid->starts.at[cell + 2]++;
}

/* Returns the number of items. */
uint32_t pki_grid_sum(Grid *grid);

PKI_INLINE uint32_t pki_grid_take_place(const Grid *grid, uint32_t cell) {
    return grid->starts.at[cell + 1]++;
}

/* The indices, from `*begin` up to `*end`, of one row of a window. */
PKI_INLINE void pki_grid_row(const Grid *grid, GridWindow window, uint32_t row, uint32_t *begin, uint32_t *end) {
    const uint32_t *starts = grid->starts.at + (size_t)row * grid->columns;
    *begin = starts[window.first_column];
    *end = starts[window.end_column];
}

#endif
