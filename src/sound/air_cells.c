/* The air of a grid: rectangles of like cells, grown greedily in reading order. */
#include "sound/air.h"

enum {
    /* A search costs the square of a box's portals, so boxes are kept to this many cells a side. */
    AIR_MOST_CELLS = 32
};

typedef struct AirRectangle {
    uint32_t column, row, columns, rows;
    uint32_t kind;
} AirRectangle;

typedef struct AirSweep {
    const Cells *cells;
    uint32_t *free_from; /* for each column, the first row that no rectangle has taken */
} AirSweep;

static bool air_cell_is(const Cells *cells, uint32_t column, uint32_t row, uint32_t kind) {
    return column < cells->columns && row < cells->rows && cells->kinds[(size_t)row * cells->columns + column] == kind;
}

/* Whether a wall beside the rectangle ends at this row, at a space that is deeper than the rectangle is wide. A
 * doorway's rectangle stops there, and so does not cut the next room in three. */
static bool air_side_opens(const Cells *cells, const AirRectangle *rectangle, uint32_t column, uint32_t row) {
    if (air_cell_is(cells, column, row - 1, rectangle->kind)) return false;
    for (uint32_t i = 0; i <= rectangle->columns; i++)
        if (!air_cell_is(cells, column, row + i, rectangle->kind)) return false;
    return true;
}

static bool air_rectangle_takes_row(const Cells *cells, const AirRectangle *rectangle) {
    uint32_t row = rectangle->row + rectangle->rows, end = rectangle->column + rectangle->columns;
    for (uint32_t column = rectangle->column; column < end; column++)
        if (!air_cell_is(cells, column, row, rectangle->kind)) return false;
    return !air_side_opens(cells, rectangle, rectangle->column - 1, row) && !air_side_opens(cells, rectangle, end, row);
}

static AirRectangle air_take_rectangle(const AirSweep *sweep, uint32_t column, uint32_t row, uint32_t kind) {
    AirRectangle rectangle = {column, row, 1, 1, kind};
    while (rectangle.columns < AIR_MOST_CELLS && air_cell_is(sweep->cells, column + rectangle.columns, row, kind) &&
           sweep->free_from[column + rectangle.columns] <= row)
        rectangle.columns++;
    while (rectangle.rows < AIR_MOST_CELLS && air_rectangle_takes_row(sweep->cells, &rectangle)) rectangle.rows++;
    for (uint32_t i = 0; i < rectangle.columns; i++) sweep->free_from[column + i] = row + rectangle.rows;
    return rectangle;
}

bool pki_air_from_cells(Air *air, const pk_allocator *allocator, const Cells *cells) {
    AirSweep sweep = {cells, pki_alloc(allocator, cells->columns, sizeof(uint32_t))};
    bool has_memory = sweep.free_from != NULL;
    for (uint32_t row = 0; has_memory && row < cells->rows; row++) {
        for (uint32_t column = 0; has_memory && column < cells->columns; column++) {
            uint32_t kind = pki_cell_kind(cells, (int32_t)column, (int32_t)row);
            float bottom = kind == CELL_FLOOR ? 0 : pki_cell_height(cells, kind);
            if (sweep.free_from[column] > row || bottom >= cells->wall_height) continue;
            AirRectangle taken = air_take_rectangle(&sweep, column, row, kind);
            AirBounds bounds = {{(float)column * cells->size, bottom, (float)row * cells->size},
                                {(float)(column + taken.columns) * cells->size, cells->wall_height,
                                 (float)(row + taken.rows) * cells->size}};
            has_memory = pki_air_add(air, allocator, bounds, PKI_NONE);
        }
    }
    pki_free(allocator, sweep.free_from);
    air->margin = cells->size / 4;
    return has_memory && pki_air_link(air, allocator);
}
