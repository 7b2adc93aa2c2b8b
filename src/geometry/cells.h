/* A level's grid: reading its rows, and rays through its walls. */
#ifndef PKI_GEOMETRY_CELLS_H
#define PKI_GEOMETRY_CELLS_H

#include "geometry/bvh.h"

enum {
    CELL_FLOOR,
    CELL_LOW_WALL,
    CELL_WALL
};

#define LOW_WALL_HEIGHT 1.0f

/* Cell (column, row) covers x from column * size and z from row * size. No columns: no grid. */
typedef struct Cells {
    const uint8_t *kinds; /* row after row */
    uint32_t columns, rows;
    float size, wall_height;
} Cells;

/* Sets `kinds`, `columns` and `rows`. Blank lines, and space round a row, are ignored. */
pk_status pki_cells_parse(Cells *cells, const char *text, Arena *arena, pk_error *error);

/* Beyond the grid there is nothing to see, which is like floor. */
PKI_INLINE uint32_t pki_cell_kind(const Cells *cells, int32_t column, int32_t row) {
    if ((uint32_t)column >= cells->columns || (uint32_t)row >= cells->rows) return CELL_FLOOR;
    return cells->kinds[(size_t)row * cells->columns + (uint32_t)column];
}

PKI_INLINE float pki_cell_height(const Cells *cells, uint32_t kind) {
    return kind == CELL_WALL ? cells->wall_height : LOW_WALL_HEIGHT;
}

/* The fraction of the way at which a ray first touches a wall, other than by leaving it; above 1 if it never does.
 * Walls are solid, and reach down for ever. */
double pki_cells_cast(const Cells *cells, const Ray *ray);
/* Sets `clear[i]` to whether that is at least 1 for ray i, which is much cheaper to tell. */
void pki_cells_test(const Cells *cells, const Ray *rays, uint32_t count, uint8_t *clear);

#endif
