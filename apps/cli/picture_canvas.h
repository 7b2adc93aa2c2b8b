/* The brushes of a picture. Coordinates are the sheet's pixels, and colours are 0xRRGGBBAA. */
#ifndef CLI_PICTURE_CANVAS_H
#define CLI_PICTURE_CANVAS_H

#include "picture_record.h"

#define COLOR_PAPER 0xffffffffu
#define COLOR_INK 0x232833ffu
#define COLOR_FAINT 0x6b7280ffu
#define COLOR_SOUND 0x8e5bd0ffu

enum {
    SHEET_MARGIN = 44,
    LEGEND_ROW = 22,
    LEGEND_COLUMN = 160,
    MAX_LEGEND_ENTRIES = 32,
    MAX_TEAM_COLORS = 8,
    MAX_LABELS = 200
};

typedef struct Point {
    double x, y;
} Point;

typedef struct Box {
    double left, top, right, bottom;
} Box;

typedef struct Canvas {
    cairo_t *cairo;
    const Sheet *sheet;
    Box taken[2 * MAX_LABELS]; /* by bodies and labels */
    uint32_t taken_count;
} Canvas;

typedef enum Mark {
    MARK_BLOCK,
    MARK_BAR,
    MARK_LINE,
    MARK_DASHES,
    MARK_DISC,
    MARK_RING,
    MARK_DIAMOND,
    MARK_CROSS,
    MARK_WEDGE
} Mark;

Point canvas_point(const Canvas *canvas, pk_vec3 position);
Box canvas_map(const Canvas *canvas);
void canvas_color(const Canvas *canvas, uint32_t color);
uint32_t color_with_alpha(uint32_t color, uint32_t alpha);
uint32_t color_mix(uint32_t from, uint32_t to, double share);
/* Strokes the present path. `dash` is the length of a dash, or 0 for a solid line. */
void canvas_stroke(const Canvas *canvas, uint32_t color, double width, double dash);
void canvas_fill(const Canvas *canvas, uint32_t color);
void canvas_circle(const Canvas *canvas, Point centre, double radius);
void canvas_mark(const Canvas *canvas, Mark mark, Point centre, double radius, uint32_t color);
/* `anchor` is the share of the text that lies left of `at`. Text that is wider than `room` is cut short. */
void canvas_text(const Canvas *canvas, Point at, double anchor, double room, uint32_t color, const char *text);
/* Keeps labels off a circle. */
void canvas_reserve(Canvas *canvas, Point centre, double radius);
/* Beside a circle, wherever there is room on the map; left out if there is none. */
void canvas_label(Canvas *canvas, Point centre, double radius, uint32_t color, const char *text);

/* The teams, or agents without one, that have a colour of their own. */
typedef struct Palette {
    const char *names[MAX_TEAM_COLORS];
    uint32_t colors[MAX_TEAM_COLORS];
    uint32_t count;
} Palette;

Palette picture_palette(const Picture *picture);
uint32_t palette_color(const Palette *palette, const Trail *trail);
uint32_t awareness_color(pk_awareness awareness);
/* Everything round the map: the title, the coordinates and the legend. */
void picture_paint_frame(const Picture *picture, const Drawing *drawing, const Canvas *canvas);
/* Metres between the lines of the map's grid. */
double sheet_grid_step(const Sheet *sheet);

#endif
