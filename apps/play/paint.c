#include "paint.h"

#include "common/buffer.h"

#include <math.h>
#include <string.h>

/* Fontconfig finds it, or another face if it is not installed. */
#define FONT "DejaVu Sans"

enum {
    MAX_LINE = 400
};

double clamp(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

double scatter(int a, int b, int c) {
    uint32_t bits = (uint32_t)a * 0x9e3779b1u + (uint32_t)b * 0x85ebca77u + (uint32_t)c * 0xc2b2ae3du;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 12) * 0x297a2d39u;
    return (bits ^ bits >> 15) / 4294967296.0;
}

bool box_holds(Box box, double x, double y) {
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

static double channel(uint32_t color, int shift) {
    return (color >> shift & 0xff) / 255.0;
}

uint32_t color_fade(uint32_t color, double share) {
    return (color & 0xffffff00) | (uint32_t)clamp((color & 0xff) * share, 0, 255);
}

uint32_t color_blend(uint32_t from, uint32_t to, double share) {
    uint32_t mixed = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        double value = channel(from, shift) + (channel(to, shift) - channel(from, shift)) * clamp(share, 0, 1);
        mixed |= (uint32_t)lround(255 * value) << shift;
    }
    return mixed;
}

void paint_color(cairo_t *cr, uint32_t color) {
    cairo_set_source_rgba(cr, channel(color, 24), channel(color, 16), channel(color, 8), channel(color, 0));
}

void paint_fill(cairo_t *cr, uint32_t color) {
    paint_color(cr, color);
    cairo_fill(cr);
}

void paint_stroke(cairo_t *cr, double width, uint32_t color) {
    paint_color(cr, color);
    cairo_set_line_width(cr, width);
    cairo_stroke(cr);
}

void path_circle(cairo_t *cr, double x, double y, double radius) {
    cairo_new_sub_path(cr);
    cairo_arc(cr, x, y, radius, 0, TURN);
    cairo_close_path(cr);
}

void path_oval(cairo_t *cr, double x, double y, double half_width, double half_height) {
    cairo_save(cr);
    cairo_translate(cr, x, y);
    cairo_scale(cr, half_width, half_height);
    path_circle(cr, 0, 0, 1);
    cairo_restore(cr);
}

void path_box(cairo_t *cr, Box box, double corner) {
    corner = fmin(corner, fmin(box.width, box.height) / 2);
    cairo_new_sub_path(cr);
    for (int i = 0; i < 4; i++)
        cairo_arc(cr, i == 0 || i == 3 ? box.x + box.width - corner : box.x + corner,
                  i < 2 ? box.y + box.height - corner : box.y + corner, corner, i * TURN / 4, (i + 1) * TURN / 4);
    cairo_close_path(cr);
}

void path_item(cairo_t *cr, const pk_draw_item *item) {
    const pk_vec3 *p = item->points;
    if (item->kind != PK_DRAW_LINE && item->kind != PK_DRAW_TRIANGLE) return;
    bool flipped =
        item->kind == PK_DRAW_TRIANGLE && (p[1].x - p[0].x) * (p[2].z - p[0].z) < (p[1].z - p[0].z) * (p[2].x - p[0].x);
    cairo_move_to(cr, p[0].x, p[0].z);
    cairo_line_to(cr, p[1 + flipped].x, p[1 + flipped].z);
    if (item->kind == PK_DRAW_LINE) return;
    cairo_line_to(cr, p[2 - flipped].x, p[2 - flipped].z);
    cairo_close_path(cr);
}

static void line_towards(cairo_t *cr, pk_vec3 centre, pk_vec3 point, double reach) {
    double x = point.x - centre.x, z = point.z - centre.z, share = fmin(1, reach / (hypot(x, z) + 1e-9));
    cairo_line_to(cr, centre.x + x * share, centre.z + z * share);
}

const pk_draw_item *path_fan(cairo_t *cr, const pk_draw_item *item, const pk_draw_item *end, double reach) {
    const pk_draw_item *first = item;
    cairo_move_to(cr, first->points[0].x, first->points[0].z);
    line_towards(cr, first->points[0], first->points[1], reach);
    for (; item < end && item->kind == PK_DRAW_TRIANGLE && item->index == first->index &&
           item->agent.bits == first->agent.bits && item->layer == first->layer;
         item++)
        line_towards(cr, first->points[0], item->points[2], reach);
    cairo_close_path(cr);
    return item;
}

void paint_disc(cairo_t *cr, double x, double y, double radius, uint32_t color) {
    path_circle(cr, x, y, radius);
    paint_fill(cr, color);
}

void paint_ring(cairo_t *cr, double x, double y, double radius, double width, uint32_t color) {
    path_circle(cr, x, y, radius);
    paint_stroke(cr, width, color);
}

void paint_line(cairo_t *cr, double x0, double y0, double x1, double y1, double width, uint32_t color) {
    cairo_move_to(cr, x0, y0);
    cairo_line_to(cr, x1, y1);
    paint_stroke(cr, width, color);
}

void paint_glow(cairo_t *cr, double x, double y, double radius, uint32_t color) {
    cairo_pattern_t *glow = cairo_pattern_create_radial(x, y, 0, x, y, radius);
    for (int i = 0; i <= 4; i++)
        cairo_pattern_add_color_stop_rgba(glow, i / 4.0, channel(color, 24), channel(color, 16), channel(color, 8),
                                          channel(color, 0) * (4 - i) * (4 - i) / 16);
    cairo_set_source(cr, glow);
    path_circle(cr, x, y, radius);
    cairo_fill(cr);
    cairo_pattern_destroy(glow);
}

void paint_panel(cairo_t *cr, Box box, uint32_t edge) {
    path_box(cr, box, 8);
    paint_color(cr, color_fade(COLOR_PANEL, 0.93));
    cairo_fill_preserve(cr);
    paint_stroke(cr, 1.2, edge);
}

void paint_bar(cairo_t *cr, Box box, double share, uint32_t color) {
    path_box(cr, box, box.height / 2);
    paint_fill(cr, 0x273043ff);
    box.width *= clamp(share, 0, 1);
    path_box(cr, box, box.height / 2);
    paint_fill(cr, color);
}

/* Cairo's own text calls would stop all drawing at a character that they refuse. */
static double set_text(cairo_t *cr, double x, double y, Style style, const char *text, bool shown) {
    cairo_select_font_face(cr, FONT, CAIRO_FONT_SLANT_NORMAL,
                           style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cr, style.size);
    Buffer safe = {0};
    buffer_add_safe(&safe, text);
    buffer_add(&safe, "…");
    cairo_glyph_t *glyphs = NULL;
    int count = 0;
    double width = 0;
    if (cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(cr), 0, 0, safe.text, -1, &glyphs, &count, NULL, NULL,
                                         NULL) == CAIRO_STATUS_SUCCESS) {
        /* The ellipsis marks where the text ends, and is shown only in place of what was cut. */
        unsigned long ellipsis = glyphs[--count].index;
        width = glyphs[count].x;
        if (style.limit > 0 && width > style.limit) {
            while (count > 0 && glyphs[count].x + style.size > style.limit) count--;
            width = glyphs[count].x + style.size;
            glyphs[count++].index = ellipsis;
        }
        for (int i = 0; i < count; i++) {
            glyphs[i].x += x - width * style.align;
            glyphs[i].y = y + style.size * 0.365;
        }
        paint_color(cr, style.color);
        if (shown) cairo_show_glyphs(cr, glyphs, count);
    }
    cairo_glyph_free(glyphs);
    buffer_free(&safe);
    return width;
}

double paint_text(cairo_t *cr, double x, double y, Style style, const char *text) {
    return set_text(cr, x, y, style, text, true);
}

double text_width(cairo_t *cr, Style style, const char *text) {
    return set_text(cr, 0, 0, style, text, false);
}

/* Copies as much of a paragraph as fits in `width`, breaking at a space if it can, and returns how much. */
static size_t take_line(cairo_t *cr, Style style, double width, const char *text, char line[MAX_LINE]) {
    size_t length = strcspn(text, "\n");
    if (length >= MAX_LINE) length = MAX_LINE - 1;
    memcpy(line, text, length);
    for (;;) {
        line[length] = 0;
        double over = text_width(cr, style, line) / width;
        if (over <= 1 || length <= 4) return length;
        size_t fitting = (size_t)fmax((double)length / over, 4), space = fitting;
        while (space > 0 && text[space] != ' ') space--;
        length = space > fitting / 2 ? space : fitting;
        while (length > 1 && (text[length] & 0xc0) == 0x80) length--;
    }
}

double paint_paragraphs(cairo_t *cr, Box box, Style style, const char *text, bool dry) {
    double pitch = style.size * 1.4, height = 0, indent = -1;
    while (*text && height + pitch <= box.height) {
        char line[MAX_LINE];
        if (indent < 0) indent = (double)strspn(text, " ") * style.size / 2;
        text += strspn(text, " ");
        text += take_line(cr, style, box.width - indent, text, line);
        if (!dry) paint_text(cr, box.x + indent + box.width * style.align, box.y + height + pitch / 2, style, line);
        height += *line ? pitch : pitch / 2;
        if (*text == '\n') {
            text++;
            indent = -1;
        }
    }
    return height;
}
