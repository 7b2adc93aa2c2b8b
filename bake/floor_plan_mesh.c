/* Makes a floor plan into triangles: its walls stood upright, and the floor that they leave free. */
#include "floor_plan.h"
#include "mesh_builder.h"
#include "triangulate.h"

#include <math.h>
#include <string.h>

/* In metres. Walls reach below the floor, so that a ray along the floor cannot slip under them. */
static const double wall_footing = 0.25;
/* The thickness of a wall that was drawn as a line: a share of a cell, but more than the navmesh welds shut. */
static const double line_share = 1.0 / 64, thinnest_line = 0.004;

/* Whether exactly these cells of a row are a run of walls. */
static bool has_run(const FloorPlan *plan, uint32_t row, uint32_t first, uint32_t end) {
    const char *cells = pki_plan_cell(plan, 0, row);
    return (!first || cells[first - 1] != '#') && strspn(cells + first, "#") == end - first;
}

/* Adds the wall cells as rectangles, and clears them. */
static pk_status cells_to_shapes(FloorPlan *plan, pk_error *error) {
    for (uint32_t row = 0; row < plan->rows; row++) {
        for (uint32_t first = 0; first < plan->columns; first++) {
            uint32_t end = first + (uint32_t)strspn(pki_plan_cell(plan, first, row), "#"), below = row;
            if (end == first) continue;
            for (; below < plan->rows && has_run(plan, below, first, end); below++) {
                memset(pki_plan_cell(plan, first, below), '.', end - first);
            }
            double left = plan->first_column + first, right = plan->first_column + end;
            double top = (plan->first_row + row) * plan->row_height,
                   bottom = (plan->first_row + below) * plan->row_height;
            const PlanPoint corners[4] = {{left, top}, {right, top}, {right, bottom}, {left, bottom}};
            if (!pki_plan_add_shape(plan, corners, 4, false)) return pki_bake_no_memory(error);
            if (plan->corners.count > PK_MAX_TILED_CORNERS) {
                return pk_error_set(error, PK_ERROR_LIMIT, "the walls have more corners than the limit of %d",
                                    PK_MAX_TILED_CORNERS);
            }
        }
    }
    return PK_OK;
}

/* From POLYGON_UNITS to metres in plan. Heights are in metres already. */
static Transform to_metres(PlanMeasures measures) {
    double scale = measures.cell / POLYGON_UNITS;
    return (Transform){{{scale, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, scale, 0}}};
}

static pk_status add_quad(MeshBuilder *builder, const Transform *transform, const Point corners[4]) {
    BAKE_TRY(pki_mesh_begin(builder, transform, 4, 2));
    for (int k = 0; k < 4; k++) BAKE_TRY(pki_mesh_add_vertex(builder, corners[k].x, corners[k].y, corners[k].z));
    BAKE_TRY(pki_mesh_add_triangle(builder, (const uint32_t[]){0, 1, 2}));
    return pki_mesh_add_triangle(builder, (const uint32_t[]){0, 2, 3});
}

/* Adds the inside of a region, level at `height` and facing up. */
static pk_status add_region(MeshBuilder *builder, const Transform *transform, const Region *region, double height) {
    Surface surface = {0};
    pk_status status = pki_triangulate(region, &surface) ? PK_OK : pki_bake_no_memory(builder->error);
    if (status == PK_OK) status = pki_mesh_begin(builder, transform, surface.points.count, surface.faces.count);
    for (uint32_t i = 0; status == PK_OK && i < surface.points.count; i++) {
        status = pki_mesh_add_vertex(builder, surface.points.at[i].x, height, surface.points.at[i].z);
    }
    for (uint32_t i = 0; status == PK_OK && i < surface.faces.count; i++) {
        status = pki_mesh_add_triangle(builder, surface.faces.at[i].corners);
    }
    free(surface.points.at);
    free(surface.faces.at);
    return status;
}

static pk_status add_geometry(MeshBuilder *builder, const FloorPlan *plan, PlanMeasures measures, const Region *walls) {
    Transform transform = to_metres(measures);
    double left = round(plan->low.x * POLYGON_UNITS), top = round(plan->low.y * POLYGON_UNITS);
    double right = round(plan->high.x * POLYGON_UNITS), bottom = round(plan->high.y * POLYGON_UNITS);
    BAKE_TRY(add_quad(builder, &transform,
                      (const Point[]){{left, 0, top}, {left, 0, bottom}, {right, 0, bottom}, {right, 0, top}}));
    for (const RegionEdge *edge = walls->edges; edge < walls->edges + walls->edge_count; edge++) {
        const PlanPoint a = edge->from, b = edge->to;
        const double low = -wall_footing, high = measures.wall_height;
        BAKE_TRY(add_quad(builder, &transform,
                          (const Point[]){{a.x, low, a.y}, {a.x, high, a.y}, {b.x, high, b.y}, {b.x, low, b.y}}));
    }
    return add_region(builder, &transform, walls, measures.wall_height);
}

static pk_status add_navmesh(MeshBuilder *builder, PlanMeasures measures, const Region *floor) {
    Transform transform = to_metres(measures);
    if (floor->edge_count) return add_region(builder, &transform, floor, 0);
    return pk_error_set(builder->error, PK_ERROR_NOT_FOUND, "the map has no floor with room for an agent of radius %g",
                        measures.agent_radius);
}

pk_status pki_plan_make_meshes(FloorPlan *plan, PlanMeasures measures, pk_mesh *geometry, pk_mesh *navmesh,
                               pk_error *error) {
    BAKE_TRY(cells_to_shapes(plan, error));
    PlanWalls drawn = {.corners = plan->corners.at,
                       .shapes = plan->shapes.at,
                       .shape_count = plan->shapes.count,
                       .low = plan->low,
                       .high = plan->high,
                       .line_width = fmax(line_share, thinnest_line / measures.cell),
                       .clearance = measures.agent_radius / measures.cell};
    Region walls = {0}, floor = {0};
    pk_status status = pki_polygons_combine(&drawn, &walls, &floor) ? PK_OK : pki_bake_no_memory(error);
    MeshBuilder builder = {.error = error};
    if (status == PK_OK) status = pki_mesh_finish(&builder, add_geometry(&builder, plan, measures, &walls), geometry);
    builder = (MeshBuilder){.error = error};
    if (status == PK_OK && navmesh)
        status = pki_mesh_finish(&builder, add_navmesh(&builder, measures, &floor), navmesh);
    free(walls.edges);
    free(floor.edges);
    return status;
}
