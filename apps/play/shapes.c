/* The level's obstacles, painted as stacks of crates, and its areas. They may change at any step. */
#include "view.h"

/* Makes the path of the listed items of one sort, moved by (x, z). */
static void trace_shapes(const View *view, cairo_t *cr, uint32_t index, pk_draw_kind kind, double x, double z) {
    cairo_save(cr);
    cairo_translate(cr, x, z);
    for (const pk_draw_item *item = view->items.at; item < view->items.at + view->items.count; item++)
        if (item->index == index && item->kind == kind) path_item(cr, item);
    cairo_restore(cr);
}

void shapes_paint_ground(View *view, cairo_t *cr) {
    view_list_items(view, PK_DRAW_DOORS);
    trace_shapes(view, cr, PK_DRAW_INDEX_AREA, PK_DRAW_TRIANGLE, 0, 0);
    paint_fill(cr, 0x3a5a6a60);
    trace_shapes(view, cr, PK_DRAW_INDEX_OBSTACLE, PK_DRAW_TRIANGLE, 0.12, 0.2);
    paint_fill(cr, 0x00001060);
    trace_shapes(view, cr, PK_DRAW_INDEX_OBSTACLE, PK_DRAW_TRIANGLE, 0, 0);
    paint_fill(cr, 0x5d4630ff);
    trace_shapes(view, cr, PK_DRAW_INDEX_OBSTACLE, PK_DRAW_LINE, 0, 0);
    paint_stroke(cr, 0.12, 0x96754cff);
}

/* Several thin layers that drift about the footprint give it a soft edge. */
void shapes_paint_smoke(View *view, cairo_t *cr) {
    view_list_items(view, PK_DRAW_DOORS);
    for (int layer = 0; layer < 6; layer++) {
        double angle = TURN * layer / 6 + view->time * (layer % 2 ? 0.5 : -0.35);
        trace_shapes(view, cr, PK_DRAW_INDEX_SMOKE, PK_DRAW_TRIANGLE, 0.3 * cos(angle), 0.3 * sin(angle));
        paint_fill(cr, 0xb8c0cc1c);
    }
}
