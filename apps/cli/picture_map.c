/* Paints a picture's map. */
#include "picture_canvas.h"

#include "common/buffer.h"

#include <math.h>
#include <stdlib.h>

#define COLOR_LIT_FLOOR 0xf7f5efffu
#define COLOR_DARK_FLOOR 0x98a0b5ffu
#define COLOR_LOW_FLOOR 0xc3bba6ffu
#define COLOR_VOID 0x5a6272ffu
#define COLOR_FLOOR_BELOW 0x767e8effu
#define FLOOR_SHADES 24
/* With more agents than this, their names would hide the map. */
#define MAX_NAMED_AGENTS 60

typedef struct Painter {
    Canvas canvas;
    const Picture *picture;
    const Drawing *drawing;
    pk_level_info level;
    Palette palette;
} Painter;

static void add_item(const Canvas *canvas, const pk_draw_item *item) {
    Point a = canvas_point(canvas, item->points[0]), b = canvas_point(canvas, item->points[1]);
    Point c = canvas_point(canvas, item->points[2]), last = {NAN, NAN};
    Box map = canvas_map(canvas);
    if (fmax(fmax(a.x, b.x), c.x) < map.left - 50 || fmin(fmin(a.x, b.x), c.x) > map.right + 50 ||
        fmax(fmax(a.y, b.y), c.y) < map.top - 50 || fmin(fmin(a.y, b.y), c.y) > map.bottom + 50)
        return;
    if (item->kind == PK_DRAW_LINE && cairo_has_current_point(canvas->cairo))
        cairo_get_current_point(canvas->cairo, &last.x, &last.y);
    if (!(hypot(last.x - a.x, last.y - a.y) < 0.01)) cairo_move_to(canvas->cairo, a.x, a.y);
    cairo_line_to(canvas->cairo, b.x, b.y);
    if (item->kind == PK_DRAW_LINE) return;
    cairo_line_to(canvas->cairo, c.x, c.y);
    cairo_close_path(canvas->cairo);
}

/* Makes one path of the items that are alike, so that no seam shows between them. Returns the first that is not. */
static uint32_t add_figure(const Canvas *canvas, const Drawing *drawing, uint32_t first) {
    const pk_draw_item *head = &drawing->items[first];
    uint32_t end = first;
    for (; end < drawing->count; end++) {
        const pk_draw_item *item = &drawing->items[end];
        if (item->kind != head->kind || item->layer != head->layer || item->color != head->color ||
            item->index != head->index || item->agent.bits != head->agent.bits)
            break;
        add_item(canvas, item);
    }
    return end;
}

static uint32_t lit(const Painter *painter, uint32_t floor_color) {
    return color_mix(COLOR_DARK_FLOOR, floor_color, pk_world_get_ambient_light(painter->picture->world));
}

static float item_height(const pk_draw_item *item) {
    return (item->points[0].y + item->points[1].y + item->points[2].y) / 3;
}

/* Floors are painted from the lowest up, each lighter than the last, and widened by the agents' radius to meet the
 * walls. Those under the picture's storey are a flat grey. */
static void paint_navmesh(const Painter *painter) {
    const Canvas *canvas = &painter->canvas;
    const pk_draw_item *items = painter->drawing->items;
    const Storey *storey = &painter->picture->storey;
    uint32_t count = 0;
    float low = INFINITY, high = -INFINITY;
    for (; count < painter->drawing->count && items[count].layer == PK_DRAW_NAVMESH; count++) {
        if (items[count].kind != PK_DRAW_TRIANGLE) break;
        if (storey_is_over(storey, &items[count])) {
            add_item(canvas, &items[count]);
            continue;
        }
        low = fminf(low, item_height(&items[count]));
        high = fmaxf(high, item_height(&items[count]));
    }
    double margin = painter->level.triangle_count ? painter->level.agent_radius * canvas->sheet->scale : 0;
    canvas_color(canvas, COLOR_FLOOR_BELOW);
    cairo_fill_preserve(canvas->cairo);
    canvas_stroke(canvas, COLOR_FLOOR_BELOW, 2 * margin + 0.8, 0);
    for (int shade = 0; shade <= FLOOR_SHADES; shade++) {
        for (uint32_t i = 0; i < count; i++)
            if (!storey_is_over(storey, &items[i]) &&
                FLOOR_SHADES - (int)((high - item_height(&items[i])) / fmaxf(high - low, 6) * FLOOR_SHADES) == shade)
                add_item(canvas, &items[i]);
        uint32_t color = lit(painter, color_mix(COLOR_LOW_FLOOR, COLOR_LIT_FLOOR, (double)shade / FLOOR_SHADES));
        canvas_color(canvas, color);
        cairo_fill_preserve(canvas->cairo);
        canvas_stroke(canvas, color, 2 * margin + 0.8, 0);
    }
}

static void paint_floor(const Painter *painter) {
    const Canvas *canvas = &painter->canvas;
    const Sheet *sheet = canvas->sheet;
    bool meshed = painter->drawing->count && painter->drawing->items[0].layer == PK_DRAW_NAVMESH;
    canvas_color(canvas, meshed ? COLOR_VOID : lit(painter, COLOR_LIT_FLOOR));
    cairo_paint(canvas->cairo);
    if (meshed) paint_navmesh(painter);
    Box map = canvas_map(canvas);
    double step = sheet_grid_step(sheet);
    for (long i = lround(ceil(sheet->left / step)); (double)i * step < sheet->right; i++) {
        cairo_move_to(canvas->cairo, map.left + ((double)i * step - sheet->left) * sheet->scale, map.top);
        cairo_rel_line_to(canvas->cairo, 0, map.bottom - map.top);
    }
    for (long i = lround(ceil(sheet->top / step)); (double)i * step < sheet->bottom; i++) {
        cairo_move_to(canvas->cairo, map.left, map.top + ((double)i * step - sheet->top) * sheet->scale);
        cairo_rel_line_to(canvas->cairo, map.right - map.left, 0);
    }
    canvas_stroke(canvas, color_with_alpha(COLOR_INK, 0x14), 1, 0);
}

static void fill_lamplight(const Canvas *canvas, const pk_light_def *lamp) {
    Point at = canvas_point(canvas, lamp->at);
    cairo_pattern_t *glow = cairo_pattern_create_radial(at.x, at.y, 0, at.x, at.y, lamp->radius * canvas->sheet->scale);
    cairo_pattern_add_color_stop_rgba(glow, fmax(1 - 1 / lamp->intensity, 0), 1, 0.95, 0.72, fmin(lamp->intensity, 1));
    cairo_pattern_add_color_stop_rgba(glow, 1, 1, 0.95, 0.72, 0);
    cairo_set_source(canvas->cairo, glow);
    cairo_fill(canvas->cairo);
    cairo_pattern_destroy(glow);
}

static void stroke_figure(const Painter *painter, const pk_draw_item *item) {
    const Canvas *canvas = &painter->canvas;
    double scale = canvas->sheet->scale;
    switch (item->layer) {
    case PK_DRAW_LIGHTS:
        canvas_color(canvas, item->color);
        cairo_fill_preserve(canvas->cairo);
        canvas_stroke(canvas, item->color, 3, 0);
        break;
    case PK_DRAW_DOORS:
        if (item->index >= PK_DRAW_INDEX_OBSTACLE)
            canvas_stroke(canvas, item->color, 1.2, item->index == PK_DRAW_INDEX_OFF ? 2 : 0);
        else if (pk_door_is_open(painter->picture->world, item->index))
            canvas_stroke(canvas, item->color, 2.5, 3);
        else
            canvas_stroke(canvas, item->color, fmin(fmax(0.16 * scale, 3), 7), 0);
        break;
    case PK_DRAW_WALLS: canvas_stroke(canvas, item->color, fmin(fmax(0.1 * scale, 0.5), 1.6), 0); break;
    case PK_DRAW_CONES: canvas_stroke(canvas, item->color, 1, 0); break;
    case PK_DRAW_SOUNDS: canvas_stroke(canvas, item->color, item->index ? 1.8 : 1.2, item->index ? 3 : 0); break;
    case PK_DRAW_PATHS: canvas_stroke(canvas, item->color, 1.6, 3); break;
    default: canvas_stroke(canvas, item->color, 1.5, 0);
    }
}

/* Where many cones overlap, each is painted fainter. */
static uint32_t cone_color(const Painter *painter, uint32_t color) {
    double share = fmin(0.7, 1.1 / sqrt(painter->picture->trail_count));
    return color_with_alpha(color, (uint32_t)ceil((color & 0xff) * fmax(share, 0.15)));
}

static void paint_layers(const Painter *painter, const Drawing *drawing, pk_draw_layers layers) {
    const Canvas *canvas = &painter->canvas;
    pk_light_def *lamps = allocate_or_exit(painter->level.light_count + 1, sizeof *lamps);
    pk_level_get_lights(pk_world_get_level(painter->picture->world), lamps, painter->level.light_count, sizeof *lamps,
                        NULL);
    for (uint32_t i = 0; i < drawing->count;) {
        pk_draw_item item = drawing->items[i];
        if (!(item.layer & layers) || item.kind == PK_DRAW_LABEL) {
            i++;
            continue;
        }
        i = add_figure(canvas, drawing, i);
        if (item.layer == PK_DRAW_CONES) item.color = cone_color(painter, item.color);
        if (item.kind == PK_DRAW_LINE)
            stroke_figure(painter, &item);
        else if (item.layer == PK_DRAW_LIGHTS)
            fill_lamplight(canvas, &lamps[item.index]);
        else
            canvas_fill(canvas, item.color);
    }
    free(lamps);
}

static void paint_trail(const Canvas *canvas, const Trail *trail, uint32_t color) {
    if (trail->count < 2) return;
    for (uint32_t i = 0; i <= trail->count; i++) {
        const TrailPoint *point = &trail->points[i < trail->count ? i : 0];
        Point at = canvas_point(canvas, i < trail->count ? (pk_vec3){point->x, 0, point->z} : trail->position);
        (i < trail->count && point->jumped ? cairo_move_to : cairo_line_to)(canvas->cairo, at.x, at.y);
    }
    canvas_stroke(canvas, color_with_alpha(color, 0xa0), 1.8, trail->is_virtual ? 1 : 0);
    for (uint32_t i = 0; i < trail->count; i++) {
        bool ends_a_walk = i + 1 < trail->count && trail->points[i + 1].jumped;
        if (!i || trail->points[i].jumped || ends_a_walk)
            canvas_circle(canvas, canvas_point(canvas, (pk_vec3){trail->points[i].x, 0, trail->points[i].z}), 2.8);
    }
    canvas_fill(canvas, color);
}

static void paint_spots(const Painter *painter) {
    const Canvas *canvas = &painter->canvas;
    const Picture *picture = painter->picture;
    for (const Spot *sound = picture->sounds; sound < picture->sounds + picture->sound_count; sound++) {
        Point at = canvas_point(canvas, sound->position);
        canvas_circle(canvas, at, sound->range * canvas->sheet->scale);
        canvas_stroke(canvas, color_with_alpha(COLOR_SOUND, picture->sound_count > 8 ? 0x30 : 0x80), 1.2, 0);
        canvas_mark(canvas, MARK_RING, at, 9, COLOR_SOUND);
        canvas_mark(canvas, MARK_RING, at, 13, color_with_alpha(COLOR_SOUND, 0x80));
    }
    for (const Spot *belief = picture->beliefs; belief < picture->beliefs + picture->belief_count; belief++) {
        Point at = canvas_point(canvas, belief->position);
        canvas_mark(canvas, MARK_DIAMOND, at, 7.5, COLOR_PAPER);
        canvas_mark(canvas, MARK_DIAMOND, at, 6, awareness_color(belief->awareness));
    }
}

static double body_radius(const Canvas *canvas, const Trail *trail) {
    return fmax(trail->radius * canvas->sheet->scale, 4);
}

static void paint_body(Painter *painter, const Trail *trail) {
    Canvas *canvas = &painter->canvas;
    Point at = canvas_point(canvas, trail->position);
    double radius = body_radius(canvas, trail), angle = (trail->facing - 90) * M_PI / 180;
    uint32_t color = palette_color(&painter->palette, trail);
    if (trail->away) return;
    canvas_reserve(canvas, at, radius);
    if (trail->dead || trail->is_virtual || !pk_agent_exists(painter->picture->world, trail->agent)) {
        canvas_mark(canvas, trail->dead ? MARK_CROSS : MARK_RING, at, 0.7 * radius + 1, color);
        return;
    }
    /* A drop, whose tip is the way that it faces. */
    cairo_arc(canvas->cairo, at.x, at.y, radius, angle + M_PI / 4, angle + 7 * M_PI / 4);
    cairo_line_to(canvas->cairo, at.x + M_SQRT2 * radius * cos(angle), at.y + M_SQRT2 * radius * sin(angle));
    cairo_close_path(canvas->cairo);
    canvas_color(canvas, color);
    cairo_fill_preserve(canvas->cairo);
    canvas_stroke(canvas, COLOR_PAPER, fmin(radius / 5, 1.6), 0);
}

static void paint_labels(Painter *painter) {
    Canvas *canvas = &painter->canvas;
    const Picture *picture = painter->picture;
    cairo_set_font_size(canvas->cairo, picture->trail_count > 12 ? 10 : 12);
    for (uint32_t i = 0; i < picture->trail_count && picture->trail_count <= MAX_NAMED_AGENTS; i++) {
        const Trail *trail = &picture->trails[i];
        if (!trail->away)
            canvas_label(canvas, canvas_point(canvas, trail->position), body_radius(canvas, trail), COLOR_INK,
                         trail->name);
    }
    cairo_set_font_size(canvas->cairo, 10);
    for (uint32_t i = 0; i < painter->drawing->count; i++) {
        const pk_draw_item *item = &painter->drawing->items[i];
        if (item->kind == PK_DRAW_LABEL)
            canvas_label(canvas, canvas_point(canvas, item->points[0]), 8,
                         color_mix(item->color | 0xff, COLOR_INK, 0.4), item->text);
    }
}

void picture_paint(const Picture *picture, const Drawing *drawing, const Sheet *sheet, cairo_t *cairo) {
    Painter painter = {{cairo, sheet}, picture, drawing, .palette = picture_palette(picture)};
    const Canvas *canvas = &painter.canvas;
    pk_level_get_info(pk_world_get_level(picture->world), &painter.level, sizeof painter.level);
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    canvas_color(canvas, COLOR_PAPER);
    cairo_paint(cairo);

    cairo_save(cairo);
    Box map = canvas_map(canvas);
    cairo_rectangle(cairo, map.left, map.top, map.right - map.left, map.bottom - map.top);
    cairo_clip(cairo);
    paint_floor(&painter);
    const pk_draw_layers ground = PK_DRAW_LIGHTS | PK_DRAW_CONES | PK_DRAW_WALLS | PK_DRAW_DOORS | PK_DRAW_CONNECTIONS;
    paint_layers(&painter, drawing, ground);
    for (uint32_t i = 0; i < picture->trail_count; i++)
        paint_trail(canvas, &picture->trails[i], palette_color(&painter.palette, &picture->trails[i]));
    paint_layers(&painter, &picture->ways, PK_DRAW_SOUNDS);
    paint_layers(&painter, drawing, PK_DRAW_DYNAMIC & ~ground);
    paint_spots(&painter);
    for (uint32_t i = 0; i < picture->trail_count; i++) paint_body(&painter, &picture->trails[i]);
    paint_labels(&painter);
    cairo_restore(cairo);
    picture_paint_frame(picture, drawing, canvas);
}
