#include "floor_plan.h"

#include <math.h>
#include <string.h>

bool pki_plan_create(FloorPlan *plan, double first_column, double first_row, uint32_t columns, uint32_t rows,
                     double row_height) {
    size_t size = ((size_t)columns + 1) * rows;
    *plan = (FloorPlan){.grid = malloc(size + 1),
                        .columns = columns,
                        .rows = rows,
                        .first_column = first_column,
                        .first_row = first_row,
                        .row_height = row_height,
                        .low = {first_column, first_row * row_height},
                        .high = {first_column + columns, (first_row + rows) * row_height}};
    if (!plan->grid) return false;
    memset(plan->grid, '.', size);
    for (size_t i = columns; i < size; i += columns + 1) plan->grid[i] = '\n';
    plan->grid[size] = 0;
    return true;
}

void pki_plan_free(FloorPlan *plan) {
    free(plan->grid);
    free(plan->corners.at);
    free(plan->shapes.at);
    *plan = (FloorPlan){0};
}

/* The line between cells that a coordinate lies on, or -1 if it lies on none from 0 to `last`. */
static int grid_line(double coordinate, uint32_t last) {
    double line = round(coordinate);
    return fabs(coordinate - line) < 1e-6 && line >= 0 && line <= last ? (int)line : -1;
}

uint32_t pki_plan_fill_cells(FloorPlan *plan, const PlanPoint *corners, uint32_t count) {
    if (count != 4) return 0;
    int x[4], y[4];
    for (int k = 0; k < 4; k++) {
        x[k] = grid_line(corners[k].x - plan->first_column, plan->columns);
        y[k] = grid_line(corners[k].y / plan->row_height - plan->first_row, plan->rows);
        if (x[k] < 0 || y[k] < 0) return 0;
    }
    bool across_first = y[0] == y[1] && x[1] == x[2] && y[2] == y[3] && x[3] == x[0];
    bool down_first = x[0] == x[1] && y[1] == y[2] && x[2] == x[3] && y[3] == y[0];
    if (!across_first && !down_first) return 0;
    uint32_t left = (uint32_t)(x[0] < x[2] ? x[0] : x[2]), width = (uint32_t)abs(x[2] - x[0]);
    uint32_t top = (uint32_t)(y[0] < y[2] ? y[0] : y[2]), height = (uint32_t)abs(y[2] - y[0]);
    for (uint32_t row = top; row < top + height; row++) memset(pki_plan_cell(plan, left, row), '#', width);
    return width * height;
}

bool pki_plan_add_shape(FloorPlan *plan, const PlanPoint *corners, uint32_t count, bool open) {
    if (!LIST_RESERVE(plan->corners, count) ||
        !LIST_PUSH(plan->shapes, (PlanShape){plan->corners.count, count, open})) {
        return false;
    }
    memcpy(plan->corners.at + plan->corners.count, corners, count * sizeof *corners);
    plan->corners.count += count;
    return true;
}

bool pki_plan_is_grid(const FloorPlan *plan) {
    return !plan->shapes.count && plan->row_height == 1 && plan->first_column == 0 && plan->first_row == 0;
}
