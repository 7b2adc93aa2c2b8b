/* A picture's layout, and what stands round its map. */
#include "picture_canvas.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAP_WIDTH 960.0
#define MAP_HEIGHT 720.0
#define MAX_SCALE 56.0
#define HEADER_HEIGHT 70
#define MIN_SHEET_WIDTH (2 * SHEET_MARGIN + 4 * LEGEND_COLUMN)
/* A level up to this many metres across is shown whole. A larger one is cut down to where things happened. */
#define WHOLE_LEVEL 110.0

static const char *side_of(const Trail *trail) {
    return *trail->team ? trail->team : trail->name;
}

Palette picture_palette(const Picture *picture) {
    static const char *const words[MAX_TEAM_COLORS] = {"blue",   "red",  "green", "orange",
                                                       "purple", "teal", "pink",  "brown"};
    static const uint32_t colors[MAX_TEAM_COLORS] = {0x2563ebff, 0xd92d3aff, 0x16934bff, 0xe07800ff,
                                                     0x7c3aedff, 0x0d9488ff, 0xdb2790ff, 0x8a5a2bff};
    Palette palette = {0};
    for (uint32_t i = 0; i < picture->trail_count && palette.count < MAX_TEAM_COLORS; i++) {
        const char *side = side_of(&picture->trails[i]);
        uint32_t known = 0;
        while (known < palette.count && strcmp(palette.names[known], side) != 0) known++;
        if (known == palette.count && *side) palette.names[palette.count++] = side;
    }
    /* A team that is named after a colour gets it, and the others take what is left. */
    bool used[MAX_TEAM_COLORS] = {0};
    for (int by_name = 1; by_name >= 0; by_name--)
        for (uint32_t i = 0; i < palette.count; i++)
            for (uint32_t color = 0; color < MAX_TEAM_COLORS && !palette.colors[i]; color++)
                if (!used[color] && (!by_name || !strcmp(palette.names[i], words[color]))) {
                    palette.colors[i] = colors[color];
                    used[color] = true;
                }
    return palette;
}

uint32_t palette_color(const Palette *palette, const Trail *trail) {
    for (uint32_t i = 0; i < palette->count; i++)
        if (!strcmp(palette->names[i], side_of(trail))) return palette->colors[i];
    return COLOR_FAINT;
}

uint32_t awareness_color(pk_awareness awareness) {
    return awareness == PK_AWARENESS_HIGH ? 0xdc2626ff : awareness == PK_AWARENESS_MEDIUM ? 0xee7d11ff : 0xc9a800ff;
}

typedef struct Legend {
    struct {
        Mark mark;
        uint32_t color;
        const char *text;
    } entries[MAX_LEGEND_ENTRIES];
    uint32_t count;
} Legend;

static void legend_add(Legend *legend, Mark mark, uint32_t color, const char *text) {
    for (uint32_t i = 0; i < legend->count; i++)
        if (legend->entries[i].mark == mark && !strcmp(legend->entries[i].text, text)) return;
    if (legend->count == MAX_LEGEND_ENTRIES) return;
    legend->entries[legend->count].mark = mark;
    legend->entries[legend->count].color = color;
    legend->entries[legend->count++].text = text;
}

static void legend_add_belief(Legend *legend, pk_awareness awareness) {
    static const char *const texts[] = {"", "believed: low", "believed: medium", "believed: high"};
    legend_add(legend, MARK_DIAMOND, awareness_color(awareness), texts[awareness]);
}

static void legend_add_duty(Legend *legend, const pk_draw_item *item) {
    static const char *const texts[] = {"duty", "claimed place", "scored point", "rejected point", "not yet searched",
                                        "spot", "token"};
    static const Mark marks[] = {MARK_LINE, MARK_LINE, MARK_RING, MARK_CROSS, MARK_RING, MARK_LINE, MARK_RING};
    if (item->index < PK_COUNT(texts)) legend_add(legend, marks[item->index], item->color, texts[item->index]);
}

static void legend_add_shape(Legend *legend, const pk_draw_item *item) {
    static const char *const texts[] = {"obstacle", "area", "smoke"};
    if (item->index == PK_DRAW_INDEX_OFF)
        legend_add(legend, MARK_DASHES, item->color, "switched off");
    else if (item->kind == PK_DRAW_TRIANGLE)
        legend_add(legend, MARK_BLOCK, item->color, texts[item->index - PK_DRAW_INDEX_OBSTACLE]);
}

static void legend_add_item(Legend *legend, const pk_world *world, const pk_draw_item *item) {
    uint32_t color = item->color;
    bool filled = item->kind == PK_DRAW_TRIANGLE;
    switch (item->layer) {
    case PK_DRAW_LIGHTS:
        if (!filled) legend_add(legend, MARK_DISC, color, pk_light_is_on(world, item->index) ? "lamp" : "lamp, off");
        break;
    case PK_DRAW_CONES:
        if (filled) legend_add(legend, MARK_WEDGE, color, "vision cone");
        break;
    case PK_DRAW_WALLS:
        if (filled && item->index) legend_add(legend, MARK_BLOCK, color, "low wall");
        break;
    case PK_DRAW_DOORS:
        if (item->index >= PK_DRAW_INDEX_OBSTACLE)
            legend_add_shape(legend, item);
        else if (pk_door_is_open(world, item->index))
            legend_add(legend, MARK_DASHES, color, "open door");
        else
            legend_add(legend, MARK_BAR, color, pk_door_is_locked(world, item->index) ? "locked door" : "closed door");
        break;
    case PK_DRAW_CONNECTIONS: legend_add(legend, MARK_LINE, color, "connection"); break;
    case PK_DRAW_SOUNDS:
        if (!item->index) legend_add(legend, MARK_RING, COLOR_SOUND, "sound and its range");
        break;
    case PK_DRAW_PATHS: legend_add(legend, MARK_DASHES, color, "path ahead"); break;
    case PK_DRAW_SLOTS: legend_add(legend, MARK_RING, color, "slot"); break;
    case PK_DRAW_DUTIES: legend_add_duty(legend, item); break;
    default: break;
    }
}

static Legend legend_of(const Picture *picture, const Drawing *drawing) {
    Legend legend = {0};
    Palette palette = picture_palette(picture);
    for (uint32_t i = 0; i < palette.count; i++) legend_add(&legend, MARK_DISC, palette.colors[i], palette.names[i]);
    for (const Trail *trail = picture->trails; trail != picture->trails + picture->trail_count; trail++) {
        if (trail->count > 1) legend_add(&legend, MARK_LINE, COLOR_FAINT, "trail");
        if (trail->dead) legend_add(&legend, MARK_CROSS, COLOR_FAINT, "died here");
    }
    for (uint32_t i = 0; i < drawing->count; i++) legend_add_item(&legend, picture->world, &drawing->items[i]);
    if (picture->sound_count) legend_add(&legend, MARK_RING, COLOR_SOUND, "sound and its range");
    if (picture->ways.count) legend_add(&legend, MARK_DASHES, COLOR_SOUND, "a sound's way");
    for (pk_awareness level = PK_AWARENESS_LOW; level <= PK_AWARENESS_HIGH; level++) {
        for (uint32_t i = 0; i < picture->belief_count; i++)
            if (picture->beliefs[i].awareness == level) legend_add_belief(&legend, level);
        for (uint32_t i = 0; i < drawing->count; i++)
            if (drawing->items[i].layer == PK_DRAW_LINKS && drawing->items[i].index == level)
                legend_add_belief(&legend, level);
    }
    return legend;
}

static uint32_t legend_columns(const Sheet *sheet) {
    return (uint32_t)(sheet->width - 2 * SHEET_MARGIN) / LEGEND_COLUMN;
}

static void enclose(Box *box, double x, double z, double margin) {
    *box = (Box){fmin(box->left, x - margin), fmin(box->top, z - margin), fmax(box->right, x + margin),
                 fmax(box->bottom, z + margin)};
}

static Box action_bounds(const Picture *picture, const Drawing *drawing) {
    Box box = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (uint32_t i = 0; i < picture->trail_count; i++) {
        const Trail *trail = &picture->trails[i];
        enclose(&box, trail->position.x, trail->position.z, trail->radius + 2);
        for (uint32_t k = 0; k < trail->count; k++) enclose(&box, trail->points[k].x, trail->points[k].z, 2);
    }
    for (uint32_t i = 0; i < picture->sound_count; i++)
        enclose(&box, picture->sounds[i].position.x, picture->sounds[i].position.z, 2);
    /* A cone that reaches for miles must not shrink everything else to a dot. */
    Box limit = {box.left - 30, box.top - 30, box.right + 30, box.bottom + 30};
    for (uint32_t i = 0; i < drawing->count && box.left < box.right; i++) {
        const pk_vec3 *point = &drawing->items[i].points[1];
        if (drawing->items[i].agent.bits && drawing->items[i].layer != PK_DRAW_SOUNDS)
            enclose(&box, fmin(fmax(point->x, limit.left), limit.right), fmin(fmax(point->z, limit.top), limit.bottom),
                    1);
    }
    return box;
}

static Box shown_bounds(const Picture *picture, const Drawing *drawing) {
    pk_level_info level;
    pk_level_get_info(pk_world_get_level(picture->world), &level, sizeof level);
    Box action = action_bounds(picture, drawing), whole = {level.low.x, level.low.z, level.high.x, level.high.z};
    bool nothing_happened = action.left > action.right;
    if (!level.has_navmesh && !level.triangle_count) {
        if (nothing_happened || level.door_count || level.light_count) {
            enclose(&action, whole.left, whole.top, 6);
            enclose(&action, whole.right, whole.bottom, 6);
        }
        return action;
    }
    if (!level.columns) whole = (Box){whole.left - 1, whole.top - 1, whole.right + 1, whole.bottom + 1};
    if (nothing_happened || fmax(whole.right - whole.left, whole.bottom - whole.top) <= WHOLE_LEVEL) return whole;
    Box part = {fmax(action.left - 12, whole.left), fmax(action.top - 12, whole.top),
                fmin(action.right + 12, whole.right), fmin(action.bottom + 12, whole.bottom)};
    return part.left < part.right && part.top < part.bottom ? part : whole;
}

Sheet picture_lay_out(const Picture *picture, const Drawing *drawing) {
    Box box = shown_bounds(picture, drawing);
    double width = box.right - box.left, depth = box.bottom - box.top;
    Sheet sheet = {box.left, box.top, box.right, box.bottom, fmin(MAP_WIDTH / width, MAP_HEIGHT / depth)};
    if (fmax(width, depth) > 4 && sheet.scale > MAX_SCALE) sheet.scale = MAX_SCALE;
    sheet.width = 2 * (int)ceil(fmax(width * sheet.scale + 2 * SHEET_MARGIN, MIN_SHEET_WIDTH) / 2);
    sheet.map_x = floor((sheet.width - width * sheet.scale) / 2);
    sheet.map_y = HEADER_HEIGHT;
    uint32_t columns = legend_columns(&sheet), rows = (legend_of(picture, drawing).count + columns - 1) / columns;
    sheet.height = 2 * (int)ceil((HEADER_HEIGHT + depth * sheet.scale + rows * LEGEND_ROW + 30) / 2);
    return sheet;
}

double sheet_grid_step(const Sheet *sheet) {
    double least = 36 / sheet->scale, step = pow(10, floor(log10(least)));
    return step >= least ? step : 2 * step >= least ? 2 * step : 5 * step >= least ? 5 * step : 10 * step;
}

static void paint_coordinates(const Canvas *canvas) {
    const Sheet *sheet = canvas->sheet;
    double step = sheet_grid_step(sheet);
    char text[32];
    cairo_set_font_size(canvas->cairo, 10);
    for (long i = lround(ceil(sheet->left / step)); (double)i * step <= sheet->right; i++) {
        snprintf(text, sizeof text, "%.7g", (double)i * step);
        Point at = {canvas_point(canvas, (pk_vec3){.x = (float)((double)i * step)}).x, sheet->map_y - 6};
        canvas_text(canvas, at, 0.5, 60, COLOR_FAINT, text);
    }
    for (long i = lround(ceil(sheet->top / step)); (double)i * step <= sheet->bottom; i++) {
        snprintf(text, sizeof text, "%.7g", (double)i * step);
        Point at = {sheet->map_x - 6, canvas_point(canvas, (pk_vec3){.z = (float)((double)i * step)}).y + 3.5};
        canvas_text(canvas, at, 1, 60, COLOR_FAINT, text);
    }
}

void picture_paint_frame(const Picture *picture, const Drawing *drawing, const Canvas *canvas) {
    const Sheet *sheet = canvas->sheet;
    cairo_t *cairo = canvas->cairo;
    paint_coordinates(canvas);

    char time[64];
    snprintf(time, sizeof time, "after %.4g s; x across, z down, in metres", pk_world_get_time(picture->world));
    if (picture->storey_count)
        snprintf(time, sizeof time, "after %.4g s; storey %u of %u, at %.1f m", pk_world_get_time(picture->world),
                 picture->storey.index + 1, picture->storey_count, picture->storey.floor);
    cairo_set_font_size(cairo, 12);
    canvas_text(canvas, (Point){sheet->width - SHEET_MARGIN, 34}, 1, 300, COLOR_FAINT, time);

    Legend legend = legend_of(picture, drawing);
    for (uint32_t i = 0; i < legend.count; i++) {
        uint32_t row = i / legend_columns(sheet), column = i % legend_columns(sheet);
        Point at = {SHEET_MARGIN + 9 + column * LEGEND_COLUMN, canvas_map(canvas).bottom + 26 + row * LEGEND_ROW};
        canvas_mark(canvas, legend.entries[i].mark, at, 6, legend.entries[i].color);
        canvas_text(canvas, (Point){at.x + 16, at.y + 4}, 0, LEGEND_COLUMN - 30, COLOR_INK, legend.entries[i].text);
    }

    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_BOLD);
    cairo_set_font_size(cairo, 17);
    canvas_text(canvas, (Point){SHEET_MARGIN, 34}, 0, sheet->width - 2 * SHEET_MARGIN - 290, COLOR_INK, picture->title);
}
