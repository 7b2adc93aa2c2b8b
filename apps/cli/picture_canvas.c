#include "picture_canvas.h"

#include "common/buffer.h"

#include <math.h>
#include <string.h>

#define LABEL_ROOM 180
#define LABEL_HEIGHT 14
#define MAX_TEXT_BYTES 240

Point canvas_point(const Canvas *canvas, pk_vec3 position) {
    const Sheet *sheet = canvas->sheet;
    /* cairo's coordinates have 24 bits before the point. */
    return (Point){fmin(fmax(sheet->map_x + (position.x - sheet->left) * sheet->scale, -1e6), 1e6),
                   fmin(fmax(sheet->map_y + (position.z - sheet->top) * sheet->scale, -1e6), 1e6)};
}

Box canvas_map(const Canvas *canvas) {
    const Sheet *sheet = canvas->sheet;
    return (Box){sheet->map_x, sheet->map_y, sheet->map_x + (sheet->right - sheet->left) * sheet->scale,
                 sheet->map_y + (sheet->bottom - sheet->top) * sheet->scale};
}

void canvas_color(const Canvas *canvas, uint32_t color) {
    cairo_set_source_rgba(canvas->cairo, (color >> 24) / 255.0, (color >> 16 & 0xff) / 255.0,
                          (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0);
}

uint32_t color_with_alpha(uint32_t color, uint32_t alpha) {
    return (color & 0xffffff00) | alpha;
}

uint32_t color_mix(uint32_t from, uint32_t to, double share) {
    uint32_t mixed = 0;
    for (int shift = 0; shift < 32; shift += 8)
        mixed |= (uint32_t)lround((from >> shift & 0xff) * (1 - share) + (to >> shift & 0xff) * share) << shift;
    return mixed;
}

void canvas_stroke(const Canvas *canvas, uint32_t color, double width, double dash) {
    canvas_color(canvas, color);
    cairo_set_line_width(canvas->cairo, width);
    cairo_set_dash(canvas->cairo, (const double[]){dash, dash + width}, dash > 0 ? 2 : 0, 0);
    cairo_stroke(canvas->cairo);
}

void canvas_fill(const Canvas *canvas, uint32_t color) {
    canvas_color(canvas, color);
    cairo_fill(canvas->cairo);
}

void canvas_circle(const Canvas *canvas, Point centre, double radius) {
    cairo_new_sub_path(canvas->cairo);
    cairo_arc(canvas->cairo, centre.x, centre.y, fmin(radius, 1e5), 0, 2 * M_PI);
}

static void add_line(cairo_t *cairo, Point centre, double x, double y) {
    cairo_move_to(cairo, centre.x - x, centre.y - y);
    cairo_line_to(cairo, centre.x + x, centre.y + y);
}

void canvas_mark(const Canvas *canvas, Mark mark, Point centre, double radius, uint32_t color) {
    cairo_t *cairo = canvas->cairo;
    switch (mark) {
    case MARK_BLOCK: cairo_rectangle(cairo, centre.x - radius, centre.y - radius, 2 * radius, 2 * radius); break;
    case MARK_DISC:
    case MARK_RING: canvas_circle(canvas, centre, radius); break;
    case MARK_CROSS:
        add_line(cairo, centre, 0.8 * radius, 0.8 * radius);
        add_line(cairo, centre, 0.8 * radius, -0.8 * radius);
        break;
    case MARK_DIAMOND:
        cairo_move_to(cairo, centre.x, centre.y - radius);
        cairo_line_to(cairo, centre.x + radius, centre.y);
        cairo_line_to(cairo, centre.x, centre.y + radius);
        cairo_line_to(cairo, centre.x - radius, centre.y);
        break;
    case MARK_WEDGE:
        cairo_move_to(cairo, centre.x - 1.4 * radius, centre.y);
        cairo_arc(cairo, centre.x - 1.4 * radius, centre.y, 2.8 * radius, -0.45, 0.45);
        break;
    default: add_line(cairo, centre, 1.4 * radius, 0);
    }
    if (mark == MARK_BLOCK || mark == MARK_DISC || mark == MARK_DIAMOND || mark == MARK_WEDGE)
        canvas_fill(canvas, color);
    else
        canvas_stroke(canvas, color,
                      mark == MARK_BAR     ? 4.5
                      : mark == MARK_CROSS ? 2.5
                                           : 1.6,
                      3 * (mark == MARK_DASHES));
}

/* Returns the width. */
static double fit_text(cairo_t *cairo, const char *text, double room, Buffer *fitted) {
    buffer_add_safe(fitted, text);
    buffer_add(fitted, "");
    for (size_t size = fitted->size; size;) {
        cairo_text_extents_t extents = {.x_advance = INFINITY};
        if (size <= MAX_TEXT_BYTES) cairo_text_extents(cairo, fitted->text, &extents);
        if (extents.x_advance <= room) return extents.x_advance;
        size = size > MAX_TEXT_BYTES ? MAX_TEXT_BYTES : size - 1;
        while (size && (fitted->text[size] & 0xc0) == 0x80) size--;
        fitted->size = size;
        buffer_add(fitted, "\xe2\x80\xa6");
    }
    return 0;
}

void canvas_text(const Canvas *canvas, Point at, double anchor, double room, uint32_t color, const char *text) {
    Buffer fitted = {0};
    double width = fit_text(canvas->cairo, text, room, &fitted);
    canvas_color(canvas, color);
    cairo_move_to(canvas->cairo, at.x - anchor * width, at.y);
    if (width > 0) cairo_show_text(canvas->cairo, fitted.text);
    cairo_new_path(canvas->cairo);
    buffer_free(&fitted);
}

void canvas_reserve(Canvas *canvas, Point centre, double radius) {
    if (canvas->taken_count < MAX_LABELS)
        canvas->taken[canvas->taken_count++] =
            (Box){centre.x - radius, centre.y - radius, centre.x + radius, centre.y + radius};
}

static bool is_free(const Canvas *canvas, Box box) {
    Box map = canvas_map(canvas);
    if (box.left < map.left || box.right > map.right || box.top < map.top || box.bottom > map.bottom) return false;
    for (const Box *other = canvas->taken; other < canvas->taken + canvas->taken_count; other++)
        if (box.left < other->right && other->left < box.right && box.top < other->bottom && other->top < box.bottom)
            return false;
    return true;
}

void canvas_label(Canvas *canvas, Point centre, double radius, uint32_t color, const char *text) {
    static const Point sides[] = {{0, -1}, {0, 1}, {1, 0}, {-1, 0}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}};
    if (canvas->taken_count == PK_COUNT(canvas->taken)) return;
    Buffer fitted = {0};
    double width = fit_text(canvas->cairo, text, LABEL_ROOM, &fitted);
    for (uint32_t i = 0; width > 0 && i < PK_COUNT(sides); i++) {
        double left = centre.x + sides[i].x * (radius + 4 + width / 2) - width / 2;
        double top = centre.y + sides[i].y * (radius + 3 + LABEL_HEIGHT / 2.0) - LABEL_HEIGHT / 2.0;
        Box box = {left - 2, top, left + width + 2, top + LABEL_HEIGHT};
        if (!is_free(canvas, box)) continue;
        canvas->taken[canvas->taken_count++] = box;
        cairo_move_to(canvas->cairo, left, box.bottom - 3);
        cairo_text_path(canvas->cairo, fitted.text);
        canvas_stroke(canvas, color_with_alpha(COLOR_PAPER, 0xe0), 3.5, 0);
        canvas_text(canvas, (Point){left, box.bottom - 3}, 0, LABEL_ROOM, color, text);
        break;
    }
    buffer_free(&fitted);
}
