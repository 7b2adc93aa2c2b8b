/* The debug overlay: Picket's draw list as it comes, and the selected agent's own account of itself. */
#include "common/explain.h"
#include "view.h"

#define PANEL_WIDTH 430

void overlay_select(View *view, pk_vec3 place) {
    float nearest = 1;
    view->selected = (pk_agent_id){0};
    for (const Figure *figure = view->figures.at; figure < view->figures.at + view->figures.count; figure++) {
        float gap = plan_distance(figure->shown, place) - figure->body.radius;
        if (gap >= nearest || !view_shows(view, figure->shown, 1)) continue;
        nearest = gap;
        view->selected = figure->body.agent;
    }
}

/* The list's colours are meant for a pale ground. */
static uint32_t lighten(uint32_t color) {
    return color_blend(color, color | 0xffffff00, 0.35);
}

static bool is_shown(const View *view, const pk_draw_item *item) {
    return item->kind == PK_DRAW_LINE &&
           view_shows(view, item->points[0], plan_distance(item->points[0], item->points[1]));
}

/* Lines of one colour are stroked together. With an agent selected, the others' are faint. */
static void stroke_lines(const View *view, cairo_t *cr, const pk_draw_item *items, uint32_t count) {
    double width = 1.2 * view->camera.point / view->camera.scale;
    bool selected = pk_agent_exists(view->game->world, view->selected);
    uint32_t color = 0;
    for (const pk_draw_item *item = items; item < items + count; item++) {
        if (item->layer == PK_DRAW_WALLS || !is_shown(view, item)) continue;
        bool faint = selected && item->agent.bits && item->agent.bits != view->selected.bits;
        if (faint && item->layer == PK_DRAW_LINKS) continue;
        uint32_t next = color_fade(lighten(item->color), faint ? 0.4 : item->layer == PK_DRAW_LINKS ? 0.6 : 1);
        if (next != color) paint_stroke(cr, width, color);
        color = next;
        path_item(cr, item);
    }
    paint_stroke(cr, width, color);
}

void overlay_paint(View *view, cairo_t *cr) {
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_BUTT);
    stroke_lines(view, cr, view->backdrop.fixed.at, view->backdrop.fixed.count);
    view_list_items(view, (PK_DRAW_DYNAMIC | PK_DRAW_CONNECTIONS) & ~(PK_DRAW_CONES | PK_DRAW_LIGHTS));
    stroke_lines(view, cr, view->items.at, view->items.count);
    const Figure *selected = figure_find(view, view->selected);
    if (selected) paint_ring(cr, selected->shown.x, selected->shown.z, selected->body.radius * 2, 0.09, COLOR_GOLD);
}

static void paint_account(const View *view, cairo_t *cr, const Figure *figure) {
    const Game *game = view->game;
    Explanation explanation = {0};
    pk_error error;
    pk_agent_id about =
        figure->is_enemy && pk_agent_exists(game->world, game->player) ? game->player : (pk_agent_id){0};
    bool explained = explain_live(game->world, figure->body.agent, about, &explanation, &error) == PK_OK;
    const char *text = explained ? explanation.text.text : error.message;

    /* On the right, unless it would hide the agent. */
    double x, y, point = view->camera.point;
    Box frame = view->camera.frame;
    view_point_of(view, figure->shown, &x, &y);
    double right = (frame.x + frame.width) / point - PANEL_WIDTH - 10;
    Box inside = {(x > right ? 10 : right) + 12, frame.y / point + 20, PANEL_WIDTH - 24, frame.height / point - 40};
    Style style = {11.5, COLOR_TEXT};
    double height = paint_paragraphs(cr, inside, style, text, true);
    paint_panel(cr, (Box){inside.x - 12, inside.y - 10, PANEL_WIDTH, height + 20}, COLOR_GOLD);
    paint_paragraphs(cr, inside, style, text, false);
    explanation_free(&explanation);
}

void overlay_paint_labels(View *view, cairo_t *cr) {
    for (const pk_draw_item *item = view->items.at; item < view->items.at + view->items.count; item++) {
        double x, y;
        if (item->kind != PK_DRAW_LABEL || !view_shows(view, item->points[0], 1)) continue;
        view_point_of(view, item->points[0], &x, &y);
        paint_text(cr, x + 1, y + 25, (Style){10, COLOR_VOID, .align = 0.5, .limit = 160}, item->text);
        paint_text(cr, x, y + 24, (Style){10, COLOR_TEXT, .align = 0.5, .limit = 160}, item->text);
    }
    const Figure *selected = figure_find(view, view->selected);
    if (selected) paint_account(view, cr, selected);
}
