#include "geometry/sheets.h"

#include "base/lanes.h"
#include "geometry/bvh_layout.h"

/* A ray within this many metres of a sheet's top or foot is left to the exact test. */
#define SHEET_HEIGHT_MARGIN 0.01f
/* A cell's width, in mean distances between sheets. */
#define SHEET_CELL_SPACINGS 2.0f

static Vec2 sheet_from(const Sheet *sheet) {
    return (Vec2){sheet->at[SHEET_FROM_X], sheet->at[SHEET_FROM_Z]};
}

static Vec2 sheet_to(const Sheet *sheet) {
    return (Vec2){sheet->at[SHEET_TO_X], sheet->at[SHEET_TO_Z]};
}

/* The cells of one row that a sheet crosses or passes within `slack` of. */
static GridWindow sheet_cells_in_row(const Grid *cells, const Sheet *sheet, uint32_t row, float slack) {
    const Vec2 from = sheet_from(sheet), way = v2_sub(sheet_to(sheet), from);
    const float size = 1 / cells->cells_per_metre, top = cells->top + (float)row * size - from.z;
    const float first = way.z == 0 ? 0 : pki_clamp((top - slack) / way.z, 0, 1);
    const float last = way.z == 0 ? 1 : pki_clamp((top + size + slack) / way.z, 0, 1);
    const PlanBox part = pki_box_of(v2_add(from, v2_scale(way, first)), v2_add(from, v2_scale(way, last)));
    return pki_grid_window(cells, v2_sub(part.low, (Vec2){slack, 0}), v2_add(part.high, (Vec2){slack, 0}));
}

/* Counts a sheet in each cell that it crosses or, once there are columns, puts it there. */
static void sheet_enter(Sheets *sheets, const Sheet *sheet, float slack) {
    const Grid *cells = &sheets->cells;
    const PlanBox box = pki_box_of(sheet_from(sheet), sheet_to(sheet));
    const GridWindow rows = pki_grid_window(cells, box.low, box.high);
    for (uint32_t row = rows.first_row; row < rows.end_row; row++) {
        const GridWindow run = sheet_cells_in_row(cells, sheet, row, slack);
        for (uint32_t column = run.first_column; column < run.end_column; column++) {
            if (!sheets->columns.count) {
                pki_grid_count(cells, row * cells->columns + column);
                continue;
            }
            float *place = sheets->columns.at + pki_grid_take_place(cells, row * cells->columns + column);
            for (size_t field = 0; field < SHEET_FIELDS; field++) place[field * sheets->stride] = sheet->at[field];
        }
    }
}

bool pki_sheets_build(Sheets *sheets, const pk_allocator *allocator, const Sheet *list, uint32_t count) {
    if (!count) return true;
    PlanBox box = pki_box_of(sheet_from(list), sheet_to(list));
    double length = 0;
    sheets->solid_bottom = -INFINITY;
    sheets->solid_top = INFINITY;
    for (const Sheet *sheet = list; sheet < list + count; sheet++) {
        box = pki_box_with(pki_box_with(box, sheet_from(sheet)), sheet_to(sheet));
        length += v2_distance(sheet_from(sheet), sheet_to(sheet));
        sheets->solid_bottom = pki_max(sheets->solid_bottom, sheet->at[SHEET_SOLID_BOTTOM]);
        sheets->solid_top = pki_min(sheets->solid_top, sheet->at[SHEET_SOLID_TOP]);
    }
    /* No narrower than the mean sheet is long, so that a sheet is in only a few cells. */
    const Vec2 extent = v2_sub(box.high, box.low);
    const float size =
        pki_max(SHEET_CELL_SPACINGS * sqrtf(extent.x * extent.z / (float)count), (float)(length / count));
    if (!pki_grid_lay_out(&sheets->cells, allocator, box.low, box.high, count, size)) return false;
    const float slack = (fabsf(box.low.x) + fabsf(box.low.z) + extent.x + extent.z + size) * 0x1p-20f;
    for (uint32_t i = 0; i < count; i++) sheet_enter(sheets, &list[i], slack);
    sheets->stride = (size_t)pki_grid_sum(&sheets->cells) + BVH_WIDTH;
    if (!ARRAY_RESIZE(allocator, sheets->columns, SHEET_FIELDS * sheets->stride)) return false;
    for (uint32_t i = 0; i < count; i++) sheet_enter(sheets, &list[i], slack);
    return true;
}

void pki_sheets_free(Sheets *sheets, const pk_allocator *allocator) {
    ARRAY_FREE(allocator, sheets->columns);
    pki_grid_free(&sheets->cells, allocator);
}

size_t pki_sheets_bytes(const Sheets *sheets) {
    return sheets->columns.capacity * sizeof(float) + sheets->cells.starts.capacity * sizeof(uint32_t);
}

FanVerdict pki_sheets_test_fan(const Sheets *sheets, const Bvh *bvh, const Ray *rays, uint32_t count) {
    RayFan fan;
    fan.origin = v3_plan(rays->from);
    fan.count = count;
    memset(fan.x + count, 0, BVH_WIDTH * sizeof *fan.x);
    memset(fan.z + count, 0, BVH_WIDTH * sizeof *fan.z);
    /* The last four floats of a ray are the start's z and then its end. */
    const Floats4 origin = f4_of(0, rays->from.x, rays->from.y, rays->from.z);
    Floats4 least = origin, most = origin;
    for (uint32_t i = 0; i < count; i++) {
        const Floats4 end = f4_load((const char *)&rays[i + 1] - sizeof end);
        least = f4_min(least, end);
        most = f4_max(most, end);
        fan.x[i] = rays[i].to.x - fan.origin.x;
        fan.z[i] = rays[i].to.z - fan.origin.z;
    }
    float bounds[8];
    f4_store(bounds, least);
    f4_store(bounds + 4, most);
    const Vec3 low = {bounds[1], bounds[2], bounds[3]}, high = {bounds[5], bounds[6], bounds[7]};
    fan.low = v3_raise(low, -SHEET_HEIGHT_MARGIN);
    fan.high = v3_raise(high, SHEET_HEIGHT_MARGIN);
    fan.window = pki_grid_window(&sheets->cells, v3_plan(low), v3_plan(high));
    const FanVerdict verdict = pki_bvh_judge_fan(bvh, sheets, &fan);
    const uint32_t all = UINT32_MAX >> (MOST_FAN_RAYS - count);
    return (FanVerdict){verdict.blocked & all, verdict.undecided & all};
}
