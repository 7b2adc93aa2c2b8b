/* What the ground looks like in full light. A square metre's pattern depends on its place alone, so tiles join up. */
#include "view.h"

static uint32_t vary(uint32_t color, double amount, double luck) {
    return color_blend(color, luck < 0.5 ? 0x000000ff : 0xffffffff, amount * fabs(2 * luck - 1));
}

static void fill_box(cairo_t *cr, double x, double z, double width, double depth, uint32_t color) {
    cairo_rectangle(cr, x, z, width, depth);
    paint_fill(cr, color);
}

static void paint_stone(cairo_t *cr, int x, int z) {
    for (int course = 0; course < 2; course++) {
        path_box(cr, (Box){x + 0.02 + course * 0.5, z + 0.02 + course * 0.5, 0.96, 0.46}, 0.07);
        paint_fill(cr, vary(0x9b9ba0ff, 0.08, scatter(x, z, course)));
    }
}

static void paint_grass(cairo_t *cr, int x, int z) {
    for (int i = 0; i < 3; i++) {
        double left = x + scatter(x, z, i), top = z + scatter(x, z, i + 8);
        for (int blade = -1; blade <= 1; blade++) {
            cairo_move_to(cr, left + blade * 0.04, top);
            cairo_rel_line_to(cr, blade * 0.06, blade ? -0.12 : -0.18);
        }
        paint_stroke(cr, 0.035, i ? 0x8cba6eff : 0x50794aff);
    }
    if (scatter(x, z, 20) < 0.1) paint_disc(cr, x + scatter(x, z, 21), z + scatter(x, z, 22), 0.055, 0xf4efd0ff);
}

static void paint_wood(cairo_t *cr, int x, int z) {
    for (int plank = 0; plank < 3; plank++) {
        int row = 3 * z + plank, along = x + (int)(3 * scatter(row, 0, 0));
        double gap = along % 3 == 0 ? 0.03 : 0;
        fill_box(cr, x + gap, row / 3.0, 1.05, 0.305, vary(0xb08258ff, 0.09, scatter((int)floor(along / 3.0), row, 1)));
        if (gap > 0) fill_box(cr, x, row / 3.0, gap, 0.305, 0x7a5638ff);
    }
}

static void paint_marble(cairo_t *cr, int x, int z) {
    fill_box(cr, x + 0.015, z + 0.015, 0.97, 0.97,
             vary((x + z) % 2 ? 0xb9b6b0ff : 0xa3a4a8ff, 0.035, scatter(x, z, 0)));
}

static void paint_carpet(cairo_t *cr, int x, int z) {
    cairo_move_to(cr, x, z - 0.3);
    cairo_rel_line_to(cr, 0.3, 0.3);
    cairo_rel_line_to(cr, -0.3, 0.3);
    cairo_rel_line_to(cr, -0.3, -0.3);
    cairo_close_path(cr);
    paint_stroke(cr, 0.04, 0xe0a86058);
}

static void paint_sand(cairo_t *cr, int x, int z) {
    path_oval(cr, x + scatter(x, z, 5), z + scatter(x, z, 6), 0.3 + 0.6 * scatter(x, z, 7),
              0.2 + 0.3 * scatter(x, z, 8));
    paint_fill(cr, scatter(x, z, 9) < 0.5 ? 0x00000006 : 0xffffff07);
    if (scatter(x, z, 0) < 0.45)
        paint_disc(cr, x + scatter(x, z, 1), z + scatter(x, z, 2), 0.025 + 0.04 * scatter(x, z, 3), 0x6b5d4a70);
}

static void paint_steel(cairo_t *cr, int x, int z) {
    if (x % 2 || z % 2) return;
    fill_box(cr, x + 0.03, z + 0.03, 1.94, 1.94, vary(0x85909dff, 0.06, scatter(x, z, 0)));
    for (int i = 0; i < 4; i++) path_circle(cr, x + (i & 1 ? 1.8 : 0.2), z + (i & 2 ? 1.8 : 0.2), 0.04);
    paint_fill(cr, 0x606a77ff);
}

void floor_paint(cairo_t *cr, uint32_t look, Box area) {
    static const struct {
        uint32_t ground;
        void (*paint)(cairo_t *, int, int);
    } looks[] = {[LOOK_STONE] = {0x7c7c84ff, paint_stone},   [LOOK_GRASS] = {0x6b9a5aff, paint_grass},
                 [LOOK_WOOD] = {0x7a5638ff, paint_wood},     [LOOK_CARPET] = {0xa2343cff, paint_carpet},
                 [LOOK_MARBLE] = {0x8d8d92ff, paint_marble}, [LOOK_SAND] = {0xa8987aff, paint_sand},
                 [LOOK_STEEL] = {0x636d7aff, paint_steel}};
    double left, top, right, bottom;
    cairo_save(cr);
    cairo_rectangle(cr, area.x, area.y, area.width, area.height);
    cairo_clip(cr);
    cairo_clip_extents(cr, &left, &top, &right, &bottom);
    if (left < right && top < bottom) {
        paint_color(cr, looks[look].ground);
        cairo_paint(cr);
        /* A pattern may reach into the next metre. */
        for (int z = (int)floor(top) - 1; z < bottom + 1; z++)
            for (int x = (int)floor(left) - 1; x < right + 1; x++) looks[look].paint(cr, x, z);
        if (look == LOOK_CARPET) {
            cairo_rectangle(cr, area.x, area.y, area.width, area.height);
            paint_stroke(cr, 0.8, looks[look].ground);
            cairo_rectangle(cr, area.x + 0.2, area.y + 0.2, area.width - 0.4, area.height - 0.4);
            paint_stroke(cr, 0.07, 0xe0b060ff);
        }
    }
    cairo_restore(cr);
}
