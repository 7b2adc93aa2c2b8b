/* People and turrets, with their health bars and speech. */
#include "view.h"

#include <string.h>

#define LONG_AGO (-1e9)
#define SPEECH_SECONDS 2.5
#define COLOR_INK 0x0b0f18ffu

static Figure make_figure(const View *view, const pk_body *body) {
    const Game *game = view->game;
    pk_agent_info info = {0};
    pk_brain_info brain = {.name = ""};
    pk_relation relation = PK_RELATION_HOSTILE;
    pk_agent_get_info(game->world, body->agent, &info, sizeof info);
    pk_agent_get_brain(game->world, body->agent, &brain, sizeof brain);
    pk_agent_get_relation(game->world, game->player, body->agent, &relation);
    static const uint32_t colors[] = {
        [PK_RELATION_HOSTILE] = 0xe5503fff, [PK_RELATION_NEUTRAL] = 0xb9b09aff, [PK_RELATION_FRIENDLY] = 0x3f8ff0ff};
    bool is_player = body->agent.bits == game->player.bits;
    return (Figure){.body = *body,
                    .shown = body->position,
                    .facing = body->facing,
                    .hit_at = LONG_AGO,
                    .blocked_at = LONG_AGO,
                    .shot_at = LONG_AGO,
                    .spoke_at = LONG_AGO,
                    .color = is_player ? COLOR_PLAYER : colors[relation],
                    .is_turret = info.speed == 0 && !is_player,
                    .is_medic = brain.name && strcmp(brain.name, "healer") == 0,
                    .is_armed = game->rules.abilities & CAN_SHOOT && (is_player || game->rules.can_list),
                    .is_enemy = !is_player && relation == PK_RELATION_HOSTILE};
}

/* Bodies keep their order, so each one's figure is at its own place in the list or later. */
void figures_note_step(View *view) {
    const Game *game = view->game;
    uint32_t known = view->figures.count, next = 0, enemies = 0;
    LIST_RESERVE(view->figures, game->bodies.count);
    for (uint32_t i = 0; i < game->bodies.count; i++) {
        const pk_body *body = &game->bodies.at[i];
        while (next < known && view->figures.at[next].body.agent.bits != body->agent.bits) next++;
        Figure figure = next < known ? view->figures.at[next++] : make_figure(view, body);
        pk_pose pose = {0};
        pk_agent_get_pose(game->world, body->agent, &pose, sizeof pose);
        figure.before = figure.body.position;
        figure.body = *body;
        figure.crouched = pose.crouched;
        figure.walking = plan_length(pose.velocity) > 0.2f;
        enemies += figure.is_enemy;
        view->figures.at[i] = figure;
    }
    view->figures.count = game->bodies.count;
    view->enemy_count = enemies;
}

void figures_advance(View *view, double share, double elapsed) {
    for (Figure *figure = view->figures.at; figure < view->figures.at + view->figures.count; figure++) {
        pk_vec3 shown = plan_mix(figure->before, figure->body.position, (float)share);
        figure->walked += plan_distance(figure->shown, shown);
        figure->shown = shown;
        figure->facing += remainder(figure->body.facing - figure->facing, 360) * (1 - exp(-25 * elapsed));
    }
}

Figure *figure_find(const View *view, pk_agent_id agent) {
    for (Figure *figure = view->figures.at; figure < view->figures.at + view->figures.count; figure++)
        if (figure->body.agent.bits == agent.bits) return figure;
    return NULL;
}

static void fill_inked(cairo_t *cr, uint32_t color) {
    paint_color(cr, color);
    cairo_fill_preserve(cr);
    paint_stroke(cr, 0.11, COLOR_INK);
}

/* From 1 when it happens to 0 after `seconds`. */
static double fading(const View *view, double happened, double seconds) {
    return clamp(1 - (view->time - happened) / seconds, 0, 1);
}

static void paint_muzzle_flash(cairo_t *cr, double x, double y, double strength) {
    if (strength <= 0) return;
    path_oval(cr, x, y - 0.55, 0.36, 0.7);
    paint_fill(cr, color_fade(0xffb030c0, strength));
    path_oval(cr, x, y - 0.35, 0.18, 0.42);
    paint_fill(cr, color_fade(0xfffbe0ff, strength));
}

/* These two paint a body of radius 1 that faces up. */

static void paint_turret(const View *view, const Figure *figure, uint32_t color, cairo_t *cr) {
    double kick = 0.25 * fading(view, figure->shot_at, 0.15);
    for (int i = 0; i < 8; i++) {
        double angle = (i + 0.5) * TURN / 8 - figure->facing * RADIANS;
        cairo_line_to(cr, 1.2 * cos(angle), 1.2 * sin(angle));
    }
    cairo_close_path(cr);
    fill_inked(cr, 0x4a5264ff);
    cairo_rectangle(cr, -0.36, -1.75 + kick, 0.26, 1.5);
    cairo_rectangle(cr, 0.1, -1.75 + kick, 0.26, 1.5);
    fill_inked(cr, 0xb9c2d0ff);
    path_box(cr, (Box){-0.68, -0.7, 1.36, 1.45}, 0.45);
    fill_inked(cr, color);
    paint_disc(cr, 0, -0.05, 0.26, 0xffe0a8ff);
    paint_muzzle_flash(cr, 0, -1.75, fading(view, figure->shot_at, 0.08));
}

static void paint_person(const View *view, const Figure *figure, uint32_t color, cairo_t *cr) {
    double swing = figure->walking ? sin(figure->walked * 4.5) : 0;
    uint32_t dark = color_blend(color, COLOR_INK, 0.45), pale = color_blend(color, 0xffffffff, 0.6);
    if (figure->walking) {
        path_oval(cr, -0.38, -0.62 * swing, 0.26, 0.42);
        path_oval(cr, 0.38, 0.62 * swing, 0.26, 0.42);
        paint_fill(cr, COLOR_INK);
    }
    if (figure->is_armed) {
        double kick = 0.2 * fading(view, figure->shot_at, 0.12);
        cairo_rectangle(cr, 0.28, -1.65 + kick, 0.3, 1.5);
        fill_inked(cr, 0xb9c2d0ff);
        paint_muzzle_flash(cr, 0.43, -1.65, fading(view, figure->shot_at, 0.07));
    } else {
        path_circle(cr, -0.82, -0.35 + 0.4 * swing, 0.26);
        path_circle(cr, 0.82, -0.35 - 0.4 * swing, 0.26);
        fill_inked(cr, pale);
    }
    path_oval(cr, 0, 0.1, 1, 0.66);
    fill_inked(cr, color);
    path_circle(cr, 0, -0.05, 0.54);
    fill_inked(cr, figure->is_medic ? 0xffffffff : pale);
    if (figure->is_medic) {
        cairo_rectangle(cr, -0.36, -0.17, 0.72, 0.24);
        cairo_rectangle(cr, -0.12, -0.41, 0.24, 0.72);
        paint_fill(cr, 0x18a860ff);
    } else {
        cairo_arc(cr, 0, -0.05, 0.46, -0.4 * TURN, -0.1 * TURN);
        paint_stroke(cr, 0.26, dark);
    }
    if (figure->body.shield > 0) {
        double glow = fading(view, figure->blocked_at, 0.3);
        cairo_arc(cr, 0, 0, 1.45, -0.43 * TURN, -0.07 * TURN);
        paint_color(cr, color_fade(color, 0.35 + 0.4 * glow));
        cairo_set_line_width(cr, 0.5 + 0.4 * glow);
        cairo_stroke_preserve(cr);
        paint_stroke(cr, 0.18, color_blend(pale, 0xffffffff, glow));
    }
}

void figures_paint(const View *view, cairo_t *cr) {
    for (const Figure *figure = view->figures.at; figure < view->figures.at + view->figures.count; figure++) {
        double size = fmax(figure->body.radius, 0.1) * (figure->crouched ? 0.95 : 1.2);
        if (!view_shows(view, figure->shown, 3 * size)) continue;
        cairo_save(cr);
        cairo_translate(cr, figure->shown.x, figure->shown.z);
        cairo_scale(cr, size, size);
        paint_disc(cr, 0.15, 0.25, 1.05, 0x00000048);
        if (figure->body.agent.bits == view->game->player.bits)
            paint_ring(cr, 0, 0, 1.5, 0.12, color_fade(COLOR_PLAYER, figure->crouched ? 0.35 : 0.8));
        cairo_rotate(cr, figure->facing * RADIANS);
        uint32_t color = color_blend(figure->color, 0xffffffff, 0.8 * fading(view, figure->hit_at, 0.14));
        (figure->is_turret ? paint_turret : paint_person)(view, figure, color, cr);
        cairo_restore(cr);
    }
}

static void paint_speech(const View *view, cairo_t *cr, double x, double y, const char *text, double strength) {
    Style style = {13, color_fade(COLOR_INK, strength), true, 0.5, 320};
    double width = text_width(cr, style, text) + 18, point = view->camera.point;
    Box frame = view->camera.frame;
    double middle = clamp(x, frame.x / point + width / 2 + 4, (frame.x + frame.width) / point - width / 2 - 4);
    y = fmax(y, frame.y / point + 34);
    path_box(cr, (Box){middle - width / 2, y - 30, width, 24}, 8);
    cairo_move_to(cr, x + 5, y - 6);
    cairo_line_to(cr, x, y);
    cairo_line_to(cr, x - 5, y - 6);
    paint_fill(cr, color_fade(0xf6f3eaff, strength));
    paint_text(cr, middle, y - 18, style, text);
}

void figures_paint_labels(const View *view, cairo_t *cr) {
    for (const Figure *figure = view->figures.at; figure < view->figures.at + view->figures.count; figure++) {
        double x, y, share = figure->body.health / figure->body.max_health;
        if (!view_shows(view, figure->shown, 1)) continue;
        view_point_of(view, plan_add(figure->shown, (pk_vec3){0, 0, -1.6f * figure->body.radius}), &x, &y);
        if (share < 1 || view->game->rules.abilities & CAN_SHOOT) {
            cairo_rectangle(cr, round(x) - 14, round(y) - 8, 28, 5);
            paint_fill(cr, color_fade(COLOR_INK, 0.8));
            cairo_rectangle(cr, round(x) - 13, round(y) - 7, ceil(26 * clamp(share, 0, 1)), 3);
            paint_fill(cr, figure->is_enemy ? COLOR_RED : share < 0.4 ? COLOR_GOLD : COLOR_GREEN);
        }
        double strength = fmin(1, 6 * fading(view, figure->spoke_at, SPEECH_SECONDS));
        if (strength > 0) paint_speech(view, cr, x, y - (figure->shows_cones ? 28 : 10), figure->speech, strength);
    }
}
