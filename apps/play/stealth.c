/* What a thief needs to see: cones, doors, lamps and the prize, and what the guards have noticed and believe. */
#include "view.h"

/* A belief nearer than this to the truth is not worth a ghost. */
#define GHOST_GAP 0.8

static const uint32_t awareness_colors[] = {COLOR_TEXT, COLOR_BLUE, 0xffb02effu, COLOR_RED};

float stealth_noise(View *view, pk_agent_id agent) {
    float range = 0;
    LIST_FETCH(view->signals, pk_agent_get_signals, view->game->world, agent);
    for (const pk_signal_info *signal = view->signals.at; signal < view->signals.at + view->signals.count; signal++)
        if (signal->sense == PK_SENSE_HEARING && signal->enabled && !signal->one_off)
            range = fmaxf(range, signal->range);
    return range;
}

/* An agent's lit torch is the last of its fans. `item` is what follows the fan in question. */
static bool was_beam(const View *view, pk_agent_id agent, const pk_draw_item *item, const pk_draw_item *end) {
    while (item < end && item->kind != PK_DRAW_TRIANGLE) item++;
    return pk_agent_light_is_on(view->game->world, agent) && (item == end || item->agent.bits != agent.bits);
}

/* Lightens the present path, less and less out to `reach`. */
static void paint_beam(cairo_t *cr, pk_vec3 from, double reach) {
    cairo_pattern_t *beam = cairo_pattern_create_radial(from.x, from.z, 0, from.x, from.z, reach);
    cairo_pattern_add_color_stop_rgba(beam, 0, 1, 0.94, 0.72, 0.5);
    cairo_pattern_add_color_stop_rgba(beam, 1, 1, 0.94, 0.72, 0);
    cairo_set_source(cr, beam);
    cairo_fill(cr);
    cairo_pattern_destroy(beam);
}

void stealth_paint_cones(View *view, cairo_t *cr) {
    view_list_items(view, PK_DRAW_CONES);
    const pk_draw_item *item = view->items.at, *end = item + view->items.count;
    while (item < end) {
        Figure *figure = item->kind == PK_DRAW_TRIANGLE ? figure_find(view, item->agent) : NULL;
        if (!figure) {
            item++;
            continue;
        }
        uint32_t color = item->color;
        const pk_draw_item *first = item;
        /* The list is of the last step, and the body is shown a little short of it. */
        cairo_save(cr);
        cairo_translate(cr, figure->shown.x - figure->body.position.x, figure->shown.z - figure->body.position.z);
        item = path_fan(cr, item, end, INFINITY);
        cairo_restore(cr);
        if (was_beam(view, first->agent, item, end)) {
            double reach = 0.1;
            for (; first < item; first++) reach = fmax(reach, plan_distance(first->points[0], first->points[1]));
            paint_beam(cr, figure->shown, reach);
            continue;
        }
        figure->shows_cones = true;
        paint_color(cr, color_fade(color, 0.75));
        cairo_fill_preserve(cr);
        paint_stroke(cr, 0.035, color_fade(color, 1.7));
    }
}

/* Two leaves that slide into the walls. */
static void paint_door(cairo_t *cr, const pk_door_def *door, float openness) {
    for (int leaf = 0; leaf < 2; leaf++) {
        pk_vec3 post = leaf ? door->to : door->from;
        pk_vec3 edge = plan_mix(post, leaf ? door->from : door->to, 0.495f - 0.42f * openness);
        paint_line(cr, post.x, post.z, edge.x, edge.z, 0.36, 0x1b130cff);
        paint_line(cr, post.x, post.z, edge.x, edge.z, 0.24, 0xb9793cff);
        paint_line(cr, post.x, post.z, edge.x, edge.z, 0.05, 0xe2ab68ff);
    }
}

static void paint_lamp(const View *view, cairo_t *cr, uint32_t index) {
    pk_vec3 at = view->game->lamps.at[index].at;
    bool on = pk_light_is_on(view->game->world, index);
    if (!storey_holds_fixture(&view->storey, view->game->world, at)) return;
    if (!view_shows(view, (pk_vec3){at.x, view->storey.floor, at.z}, 1)) return;
    if (on) paint_glow(cr, at.x, at.z, 0.95 + 0.05 * sin(view->time * 7 + index), 0xffe2a0e0);
    paint_disc(cr, at.x, at.z, 0.22, on ? 0x8a5a20ff : 0x66708aff);
    paint_disc(cr, at.x, at.z, 0.15, on ? 0xfffbe2ff : 0x1a2030ff);
}

static void paint_jewel(cairo_t *cr, double x, double z, double size) {
    static const double corners[][2] = {{-1, -0.25}, {-0.55, -0.8}, {0.55, -0.8}, {1, -0.25}, {0, 1}};
    for (uint32_t i = 0; i < PK_COUNT(corners); i++)
        cairo_line_to(cr, x + size * corners[i][0], z + size * corners[i][1]);
    paint_fill(cr, 0xe8a51effu);
    for (uint32_t i = 0; i < 4; i++) cairo_line_to(cr, x + size * corners[i][0], z + size * corners[i][1]);
    paint_fill(cr, 0xfff3b8ffu);
    cairo_move_to(cr, x - 0.4 * size, z - 0.25 * size);
    cairo_line_to(cr, x + 0.4 * size, z - 0.25 * size);
    cairo_line_to(cr, x, z + size);
    paint_fill(cr, COLOR_GOLD);
}

static void paint_goals(const View *view, cairo_t *cr) {
    const Rules *rules = &view->game->rules;
    bool taken = game_progress(view->game)->has_prize;
    double pulse = sin(view->time * 3);
    if (view_shows(view, rules->exit, 2)) {
        double x = rules->exit.x, z = rules->exit.z,
               strength = taken || isnan(rules->prize.x) ? 0.8 + 0.2 * pulse : 0.45;
        paint_disc(cr, x, z, 1, color_fade(COLOR_GREEN, 0.22 * strength));
        paint_ring(cr, x, z, 1, 0.07, color_fade(COLOR_GREEN, strength));
        paint_text(cr, x, z, (Style){0.42, color_fade(COLOR_GREEN, strength), true, 0.5}, "EXIT");
    }
    if (view_shows(view, rules->prize, 2)) {
        double x = rules->prize.x, z = rules->prize.z;
        paint_disc(cr, x, z, 0.62, 0x20263aff);
        paint_ring(cr, x, z, 0.62, 0.06, 0xb08a48ff);
        if (!taken) paint_glow(cr, x, z, 1.3 + 0.15 * pulse, 0xffe9a0a0);
        if (!taken) paint_jewel(cr, x, z + 0.04 * pulse, 0.42);
    }
    const Figure *player = figure_find(view, view->game->player);
    if (taken && player) paint_jewel(cr, player->shown.x, player->shown.z - 1, 0.26);
}

void stealth_paint_props(const View *view, cairo_t *cr) {
    const Game *game = view->game;
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_BUTT);
    for (uint32_t i = 0; i < game->doors.count; i++)
        if (storey_holds(&view->storey, game->doors.at[i].from))
            paint_door(cr, &game->doors.at[i], view->door_openness[i]);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    for (uint32_t i = 0; i < game->lamps.count; i++) paint_lamp(view, cr, i);
    paint_goals(view, cr);
}

/* Where the guard with the latest news believes the player to be. */
void stealth_paint_ghost(View *view, cairo_t *cr) {
    const Figure *player = figure_find(view, view->game->player);
    pk_link latest = {.sensed_at = -1};
    for (const Figure *guard = view->figures.at; player && guard < view->figures.at + view->figures.count; guard++) {
        if (!guard->is_enemy || !guard->shows_cones) continue;
        LIST_FETCH(view->links, pk_agent_get_links, view->game->world, guard->body.agent);
        for (const pk_link *link = view->links.at; link < view->links.at + view->links.count; link++)
            if (link->target.bits == player->body.agent.bits && link->awareness && link->sensed_at > latest.sensed_at)
                latest = *link;
    }
    if (!latest.awareness || !view_shows(view, latest.position, 1)) return;
    double x = latest.position.x, z = latest.position.z;
    double strength = clamp(2 * (plan_distance(latest.position, player->shown) - GHOST_GAP), 0, 1);
    paint_glow(cr, x, z, 1.1, color_fade(awareness_colors[latest.awareness], 0.6 * strength));
    cairo_arc(cr, x, z - 0.1, 0.38, TURN / 2, TURN);
    for (int i = 0; i <= 6; i++) cairo_line_to(cr, x + 0.38 - i * 0.76 / 6, z + (i % 2 ? 0.3 : 0.46));
    paint_fill(cr, color_fade(0xeaf4ffb8, strength));
    path_circle(cr, x - 0.14, z - 0.1, 0.07);
    path_circle(cr, x + 0.14, z - 0.1, 0.07);
    paint_fill(cr, color_fade(COLOR_PANEL, strength));
}

static void paint_meter(cairo_t *cr, double x, double y, pk_awareness awareness, double progress) {
    uint32_t color = awareness_colors[awareness];
    paint_disc(cr, x, y, 11.5, color_fade(COLOR_PANEL, 0.9));
    paint_ring(cr, x, y, 9, 3, color_fade(color, 0.3));
    cairo_arc(cr, x, y, 9, -TURN / 4, TURN * (progress - 0.25));
    paint_stroke(cr, 3, color);
    paint_text(cr, x, y, (Style){12, color, true, 0.5}, awareness == PK_AWARENESS_HIGH ? "!" : "?");
}

void stealth_paint_meters(View *view, cairo_t *cr) {
    for (const Figure *guard = view->figures.at; guard < view->figures.at + view->figures.count; guard++) {
        if (!guard->shows_cones || !view_shows(view, guard->shown, 1)) continue;
        pk_awareness awareness = PK_AWARENESS_NONE;
        double progress = 0, x, y;
        LIST_FETCH(view->links, pk_agent_get_links, view->game->world, guard->body.agent);
        for (const pk_link *link = view->links.at; link < view->links.at + view->links.count; link++) {
            if (link->hostile && link->awareness > awareness) awareness = link->awareness;
            if (link->target.bits == view->game->player.bits && link->sense == PK_SENSE_VISION)
                progress = fmax(progress, link->progress);
        }
        view_point_of(view, plan_add(guard->shown, (pk_vec3){0, 0, -1.6f * guard->body.radius}), &x, &y);
        if (awareness || progress > 0) paint_meter(cr, x, y - 14, awareness, progress);
    }
}
