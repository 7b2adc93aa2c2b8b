/* Shapes and text on a cairo context. Colours are 0xRRGGBBAA, as in Picket's draw list. */
#ifndef APPS_PLAY_PAINT_H
#define APPS_PLAY_PAINT_H

#include "colors.h"
#include "picket/draw.h"

#include <cairo.h>

#define TURN 6.283185307179586
#define RADIANS (TURN / 360)

typedef struct Box {
    double x, y, width, height;
} Box;

typedef struct Style {
    double size;
    uint32_t color;
    bool bold;
    double align; /* 0 starts at the point, 0.5 is centred on it, 1 ends at it */
    double limit; /* a wider text is cut short; 0 for no limit */
} Style;

double clamp(double value, double low, double high);
/* The same number from 0 up to 1 whenever it is given the same three. */
double scatter(int a, int b, int c);
bool box_holds(Box box, double x, double y);

uint32_t color_fade(uint32_t color, double share);
uint32_t color_blend(uint32_t from, uint32_t to, double share);
void paint_color(cairo_t *cr, uint32_t color);
/* These two use up the current path. */
void paint_fill(cairo_t *cr, uint32_t color);
void paint_stroke(cairo_t *cr, double width, uint32_t color);

void path_circle(cairo_t *cr, double x, double y, double radius);
void path_oval(cairo_t *cr, double x, double y, double half_width, double half_height);
void path_box(cairo_t *cr, Box box, double corner);
/* A line or a triangle of the draw list, seen from above. Triangles all wind one way, so they fill without seams. */
void path_item(cairo_t *cr, const pk_draw_item *item);
/* The outline of the fan that starts at `item`, cut off at `reach`. Returns the first item after its triangles. */
const pk_draw_item *path_fan(cairo_t *cr, const pk_draw_item *item, const pk_draw_item *end, double reach);

void paint_disc(cairo_t *cr, double x, double y, double radius, uint32_t color);
void paint_ring(cairo_t *cr, double x, double y, double radius, double width, uint32_t color);
void paint_line(cairo_t *cr, double x0, double y0, double x1, double y1, double width, uint32_t color);
/* Fades out from the centre. */
void paint_glow(cairo_t *cr, double x, double y, double radius, uint32_t color);
void paint_panel(cairo_t *cr, Box box, uint32_t edge);
void paint_bar(cairo_t *cr, Box box, double share, uint32_t color);

/* One line, with `y` at the middle of its capitals. Any bytes are safe to give. Both return its width. */
double paint_text(cairo_t *cr, double x, double y, Style style, const char *text);
double text_width(cairo_t *cr, Style style, const char *text);
/* Breaks lines at newlines and to fit, and leaves out what does not. Returns the height that it took. With `dry` it
 * only measures. */
double paint_paragraphs(cairo_t *cr, Box box, Style style, const char *text, bool dry);

#endif
