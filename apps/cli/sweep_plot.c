/* A panel for each outcome. The first varied number runs along it, and the others give one line each. */
#include "sweep.h"

#include "image_file.h"

#include <math.h>

enum {
    PANEL_WIDTH = 460,
    PANEL_HEIGHT = 290,
    MAX_PANELS = 12,
    HEADING_HEIGHT = 58,
    LEGEND_ROW = 18
};

static const uint32_t colours[SWEEP_MAX_SERIES] = {0x1f68b5, 0xd9661f, 0x23915a, 0xb8325c, 0x7a52b3,
                                                   0x8a6d1c, 0x1a9fb0, 0x555555, 0xdd77c0, 0x8fae1b};

/* Maps numbers to pixels. */
typedef struct Scale {
    double low, high, from, to;
} Scale;

typedef struct Panel {
    cairo_t *pen;
    const Sweep *sweep;
    const Column *column;
    Scale x, y;
} Panel;

static double place(const Scale *scale, double number) {
    return scale->from + (number - scale->low) / (scale->high - scale->low) * (scale->to - scale->from);
}

static uint32_t step_count(const Sweep *sweep) {
    return sweep->axis_count ? sweep->axes[0].count : 1;
}

static uint32_t series_count(const Sweep *sweep) {
    return sweep_point_count(sweep) / step_count(sweep);
}

static double step_value(const Sweep *sweep, uint32_t step) {
    return sweep->axis_count ? sweep->axes[0].values[step] : 0;
}

static void set_colour(cairo_t *pen, uint32_t rgb) {
    cairo_set_source_rgb(pen, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0);
}

/* `align` is the share of the text that lies left of `x`. */
static void write_text(cairo_t *pen, const char *text, double x, double y, double size, double align) {
    Buffer safe = {0};
    buffer_add_safe(&safe, text);
    cairo_text_extents_t extents;
    cairo_set_font_size(pen, size);
    cairo_text_extents(pen, safe.text, &extents);
    cairo_move_to(pen, x - align * extents.x_advance, y);
    set_colour(pen, 0x222222);
    cairo_show_text(pen, safe.text);
    cairo_new_path(pen);
    buffer_free(&safe);
}

static void draw_line(cairo_t *pen, double x0, double y0, double x1, double y1) {
    cairo_move_to(pen, x0, y0);
    cairo_line_to(pen, x1, y1);
    cairo_stroke(pen);
}

static double tick_spacing(const Scale *scale) {
    double rough = (scale->high - scale->low) / 6, power = pow(10, floor(log10(rough)));
    return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

static void draw_ticks(const Panel *panel, bool across) {
    const Scale *scale = across ? &panel->x : &panel->y;
    bool percent = !across && panel->column->is_share;
    double spacing = tick_spacing(scale), first = ceil(scale->low / spacing);
    cairo_set_line_width(panel->pen, 1);
    for (int i = 0; i < 12 && (first + i) * spacing <= scale->high; i++) {
        double number = (first + i) * spacing, at = floor(place(scale, number)) + 0.5;
        char label[32];
        snprintf(label, sizeof label, percent ? "%g%%" : "%g", percent ? 100 * number : number);
        set_colour(panel->pen, 0xe2e2e2);
        if (across) {
            draw_line(panel->pen, at, panel->y.from, at, panel->y.to);
            write_text(panel->pen, label, at, panel->y.from + 16, 11, 0.5);
        } else {
            draw_line(panel->pen, panel->x.from, at, panel->x.to, at);
            write_text(panel->pen, label, panel->x.from - 6, at + 4, 11, 1);
        }
    }
}

static void draw_series(const Panel *panel, uint32_t series) {
    cairo_t *pen = panel->pen;
    uint32_t count = series_count(panel->sweep);
    /* Side by side, so that equal results do not hide one another. */
    double shift = 4 * (series - (count - 1) / 2.0), last_x = NAN, last_y = NAN;
    set_colour(pen, colours[series]);
    for (uint32_t step = 0; step < step_count(panel->sweep); step++) {
        const Estimate *at = &panel->column->at[step * count + series];
        double x = place(&panel->x, step_value(panel->sweep, step)) + shift, y = place(&panel->y, at->value);
        cairo_set_line_width(pen, 1.8);
        if (!isnan(y) && !isnan(last_y)) draw_line(pen, last_x, last_y, x, y);
        last_x = x;
        last_y = y;
        if (isnan(y)) continue;
        cairo_arc(pen, x, y, 3, 0, 2 * M_PI);
        cairo_fill(pen);
        if (isnan(at->low)) continue;
        double low = place(&panel->y, at->low), high = place(&panel->y, at->high);
        cairo_set_line_width(pen, 1);
        draw_line(pen, x, low, x, high);
        draw_line(pen, x - 3, low, x + 3, low);
        draw_line(pen, x - 3, high, x + 3, high);
    }
}

static void include(Scale *scale, double number) {
    scale->low = fmin(scale->low, number);
    scale->high = fmax(scale->high, number);
}

static void pad(Scale *scale, double share) {
    double margin = scale->high > scale->low ? share * (scale->high - scale->low) : fmax(1, fabs(scale->low) / 10);
    scale->low -= margin;
    scale->high += margin;
}

static void draw_panel(cairo_t *pen, const Sweep *sweep, const Column *column, double left, double top) {
    Panel panel = {pen,
                   sweep,
                   column,
                   {INFINITY, -INFINITY, left + 58, left + PANEL_WIDTH - 18},
                   {0, column->is_share ? 1 : 0.1, top + PANEL_HEIGHT - 50, top + 30}};
    for (uint32_t step = 0; step < step_count(sweep); step++) include(&panel.x, step_value(sweep, step));
    for (uint32_t point = 0; point < sweep_point_count(sweep); point++)
        include(&panel.y, fmax(column->at[point].value, column->at[point].high));
    pad(&panel.x, 0.07);
    pad(&panel.y, 0.04);
    draw_ticks(&panel, false);
    if (sweep->axis_count) {
        draw_ticks(&panel, true);
        write_text(pen, sweep->axes[0].path, (panel.x.from + panel.x.to) / 2, panel.y.from + 34, 12, 0.5);
    }
    write_text(pen, column->label.text, panel.x.from, top + 22, 14, 0);
    for (uint32_t series = 0; series < series_count(sweep); series++) draw_series(&panel, series);
}

static uint32_t legend_rows(const Sweep *sweep) {
    return sweep->axis_count > 1 ? series_count(sweep) : 0;
}

static void draw_heading(cairo_t *pen, const Sweep *sweep) {
    Buffer text = {0};
    write_text(pen, sweep->title, 16, 26, 17, 0);
    buffer_format(&text, "Seeds a point: %u. Bars are 95%% confidence intervals.", sweep->seed_count);
    write_text(pen, text.text, 16, 45, 12, 0);
    for (uint32_t series = 0; series < legend_rows(sweep); series++) {
        double y = HEADING_HEIGHT + LEGEND_ROW * series + 6;
        buffer_clear(&text);
        for (uint32_t i = 1; i < sweep->axis_count; i++)
            buffer_format(&text, "%s%s = %.14g", i > 1 ? ", " : "", sweep->axes[i].path, sweep_value(sweep, series, i));
        set_colour(pen, colours[series]);
        cairo_set_line_width(pen, 3);
        draw_line(pen, 16, y, 38, y);
        write_text(pen, text.text, 46, y + 4, 12, 0);
    }
    buffer_free(&text);
}

pk_status sweep_check_plot(const Sweep *sweep, const char *path, pk_error *error) {
    if (!image_file_has_known_extension(path))
        return pk_error_set(error, PK_ERROR_ARGUMENT, "--plot must end in .png or .svg, not '%s'", path);
    if (series_count(sweep) <= SWEEP_MAX_SERIES) return PK_OK;
    return pk_error_set(
        error, PK_ERROR_LIMIT,
        "a plot has at most %d lines, but the numbers after the first --vary make %u; put the longest range first",
        SWEEP_MAX_SERIES, series_count(sweep));
}

pk_status sweep_plot(const Sweep *sweep, const Summary *summary, const char *path, pk_error *error) {
    /* If there are too many panels, leave out the first ones, which are each team's wins. */
    uint32_t count = summary->count < MAX_PANELS ? summary->count : MAX_PANELS, across = count > 4   ? 3
                                                                                         : count > 1 ? 2
                                                                                                     : 1;
    uint32_t top = HEADING_HEIGHT + LEGEND_ROW * legend_rows(sweep), down = (count + across - 1) / across;
    int width = (int)(across * PANEL_WIDTH), height = (int)(top + down * PANEL_HEIGHT);
    ImageFile image;
    image_file_begin(&image, path, width, height, 1);
    cairo_t *pen = image.cairo;
    set_colour(pen, 0xffffff);
    cairo_paint(pen);
    cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    draw_heading(pen, sweep);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / across;
        draw_panel(pen, sweep, &summary->columns[summary->count - count + i], i % across * PANEL_WIDTH,
                   top + row * PANEL_HEIGHT);
    }
    return image_file_end(&image, error);
}
