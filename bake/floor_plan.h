/* The walls of a top-down map: whole cells, and shapes that do not follow the cells. */
#ifndef PKI_BAKE_FLOOR_PLAN_H
#define PKI_BAKE_FLOOR_PLAN_H

#include "common.h"
#include "polygons.h"

/* Positions are in cell widths from the world's origin. */
typedef struct FloorPlan {
    char *grid; /* rows as pk_level_def takes them */
    uint32_t columns, rows;
    double first_column, first_row; /* the grid's place, in cells */
    double row_height;              /* 1 if the cells are square */
    PlanPoint low, high;            /* the grid's edges */
    LIST(PlanPoint) corners;
    LIST(PlanShape) shapes;
} FloorPlan;

/* Makes a plan that is all floor. False if out of memory. */
bool pki_plan_create(FloorPlan *plan, double first_column, double first_row, uint32_t columns, uint32_t rows,
                     double row_height);
void pki_plan_free(FloorPlan *plan);

/* The column and the row count from the grid's corner. */
static inline char *pki_plan_cell(const FloorPlan *plan, uint32_t column, uint32_t row) {
    return &plan->grid[(size_t)row * (plan->columns + 1) + column];
}

/* If the polygon is a rectangle of whole cells within the grid, makes walls of them and returns their number. Otherwise
 * returns 0. */
uint32_t pki_plan_fill_cells(FloorPlan *plan, const PlanPoint *corners, uint32_t count);
/* Adds a polygon, or a line if `open`. False if out of memory. */
bool pki_plan_add_shape(FloorPlan *plan, const PlanPoint *corners, uint32_t count, bool open);

/* Whether the core's grid can hold the whole plan. */
bool pki_plan_is_grid(const FloorPlan *plan);

/* In metres. */
typedef struct PlanMeasures {
    double cell, wall_height, agent_radius;
} PlanMeasures;

/* Makes the triangles of the walls and the floor, and an exact navmesh unless `navmesh` is null. Both are in the axes
 * of asset files. The caller releases them, whatever the result. */
pk_status pki_plan_make_meshes(FloorPlan *plan, PlanMeasures measures, pk_mesh *geometry, pk_mesh *navmesh,
                               pk_error *error);

#endif
