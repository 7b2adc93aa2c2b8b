/* What surrounds the world: the goal and gauges above, the controls below, a map, messages and endings. */
#include "common/terminal.h"
#include "session.h"

#include <string.h>

#define MESSAGE_SECONDS 5.0
/* The most that the map takes, in points. */
#define MAP_WIDTH 180.0
#define MAP_HEIGHT 120.0

double hud_paint_key(cairo_t *cr, double x, double y, const char *key, const char *action, bool lit) {
    KeyLabel label;
    if (!key[strspn(key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")]) {
        label = window_key_label(key);
        key = label.text;
    }
    Style cap = {11, lit ? COLOR_PANEL : COLOR_TEXT, true, 0.5};
    double width = fmax(text_width(cr, cap, key) + 12, 19);
    path_box(cr, (Box){x, y - 9, width, 18}, 4);
    paint_fill(cr, lit ? COLOR_GOLD : COLOR_EDGE);
    paint_text(cr, x + width / 2, y, cap, key);
    return x + width + 24 + paint_text(cr, x + width + 6, y, (Style){12, lit ? COLOR_GOLD : COLOR_DIM}, action);
}

static void paint_controls(const Session *session, cairo_t *cr, double y) {
    const Game *game = &session->game;
    uint32_t can = game->rules.abilities;
    pk_squad_info squad;
    bool leads = game_get_squad(game, &squad), has_fittings = game->doors.count + game->lamps.count > 0;
    char storey[48];
    snprintf(storey, sizeof storey, "storey %u of %u", session->view.storey.index + 1, session->view.storeys.count);
    const struct {
        const char *key, *action;
        bool offered, lit;
    } keys[] = {
        {can ? "WASD" : "← ↑ ↓ →", "move", true},
        {"Shift", "run", can & CAN_RUN, session->controls.run},
        {"C", "crouch", can & CAN_CROUCH, session->controls.crouch},
        {"E", "door, lamp", can & CAN_USE && has_fittings},
        {can & CAN_SHOOT ? "Space" : "Click", "throw a stone", can & CAN_THROW},
        {"Mouse", leads && !(can & CAN_RUN) ? "aim, swing the squad" : "aim", can & CAN_SHOOT},
        {"Click", "shoot", can & CAN_SHOOT},
        {"Right click", "support fire", leads, leads && squad.firing},
        {"F", "formation", leads && game->rules.formation_count},
        {NULL},
        {"Tab", session->view.overlay ? "overlay: click an agent" : "overlay", true, session->view.overlay},
        {"P", "pause", true, session->paused},
        {"N", "step", true},
        {"T", "slow motion", true, session->slow},
        {"F5", "save", true},
        {"F9", "load", true},
        {"F8", "record the last minute", true},
        {"R", "restart", true},
        {"Esc", "menu", true},
        {"PgUp PgDn", storey, session->view.storeys.count > 1, session->view.storey_offset != 0},
    };
    double x = 16;
    for (uint32_t i = 0; i < PK_COUNT(keys); i++) {
        if (keys[i].offered) x = hud_paint_key(cr, x, y, keys[i].key, keys[i].action, keys[i].lit);
        if (keys[i].key) continue;
        x = 16;
        y += 23;
    }
}

/* These two fill the top bar from the right, and return where the next one ends. */

static double paint_gauge(cairo_t *cr, double right, const char *name, double share, uint32_t color) {
    paint_bar(cr, (Box){right - 100, TOP_BAR / 2.0 - 5, 100, 10}, share, color);
    return right - 130 - paint_text(cr, right - 108, TOP_BAR / 2.0, (Style){11, COLOR_DIM, true, 1}, name);
}

static double paint_readout(cairo_t *cr, double right, const char *name, const char *value, uint32_t color) {
    right -= paint_text(cr, right, TOP_BAR / 2.0, (Style){14, color, true, 1, 100}, value) + 8;
    return right - 22 - paint_text(cr, right, TOP_BAR / 2.0, (Style){11, COLOR_DIM, true, 1}, name);
}

static double paint_gauges(Session *session, cairo_t *cr, double right) {
    const Game *game = &session->game;
    const Figure *player = figure_find(&session->view, game->player);
    pk_squad_info squad;
    char number[16];
    if (game->rules.abilities & CAN_SHOOT) {
        double health = player ? player->body.health / player->body.max_health : 0;
        right = paint_gauge(cr, right, "HEALTH", health, health < 0.4 ? COLOR_RED : COLOR_GREEN);
        snprintf(number, sizeof number, "%u", session->view.enemy_count);
        right = paint_readout(cr, right, "ENEMIES", number, COLOR_RED);
    }
    if (game_get_squad(game, &squad)) {
        snprintf(number, sizeof number, "%u", squad.member_count);
        right = paint_readout(cr, right, "SQUAD", number, COLOR_BLUE);
        if (*squad.formation) right = paint_readout(cr, right, "FORMATION", squad.formation, COLOR_TEXT);
    }
    if (player && game->rules.abilities & CAN_CROUCH) {
        float light = 0;
        pk_world_get_light(game->world, &player->body.position, player->crouched ? 0.8f : 1.2f, &light);
        right = paint_gauge(cr, right, "LIGHT", light, COLOR_GOLD);
        right = paint_gauge(cr, right, "NOISE", stealth_noise(&session->view, game->player) / 8, COLOR_BLUE);
    }
    return right;
}

static void paint_bars(Session *session, cairo_t *cr, double width, double height) {
    const Game *game = &session->game;
    const Rules *rules = &game->rules;
    Box frame = session->view.camera.frame;
    double top = frame.y / session->window.point, bottom = (frame.y + frame.height) / session->window.point;
    cairo_rectangle(cr, 0, 0, width, top);
    cairo_rectangle(cr, 0, bottom, width, height - bottom);
    paint_fill(cr, COLOR_PANEL);
    paint_controls(session, cr, bottom + 17);

    double right = paint_gauges(session, cr, width - 16), middle = TOP_BAR / 2.0;
    double left = 32 + paint_text(cr, 16, middle, (Style){19, COLOR_TEXT, true, .limit = 260},
                                  rules->title ? rules->title : game->path);
    bool fleeing = game_progress(game)->has_prize && !isnan(rules->exit.x);
    const char *goal = fleeing ? "You have it. Now get to the exit." : rules->goal;
    if (goal && right > left + 40)
        paint_text(cr, left, middle + 1, (Style){13, fleeing ? COLOR_GOLD : COLOR_DIM, .limit = right - left}, goal);

    char clock[64];
    int length = snprintf(clock, sizeof clock, "%.2f s", pk_world_get_time(game->world));
    if (session->view.overlay)
        snprintf(clock + length, sizeof clock - (size_t)length, ", %.1f ms a frame", 1000 * session->frame_seconds);
    paint_text(cr, width - 16, bottom + 40, (Style){12, COLOR_DIM, .align = 1}, clock);
}

static cairo_surface_t *make_map(const Backdrop *backdrop, double scale) {
    const pk_level_info *level = &backdrop->level;
    cairo_surface_t *map =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)ceil((level->high.x - level->low.x) * scale),
                                   (int)ceil((level->high.z - level->low.z) * scale));
    cairo_t *cr = cairo_create(map);
    paint_color(cr, color_fade(COLOR_PANEL, 0.85));
    cairo_paint(cr);
    cairo_scale(cr, scale, scale);
    cairo_translate(cr, -level->low.x, -level->low.z);
    for (const pk_draw_item *item = backdrop->fixed.at; item < backdrop->fixed.at + backdrop->fixed.count; item++)
        if (item->kind == PK_DRAW_TRIANGLE && item->layer == (level->columns ? PK_DRAW_WALLS : PK_DRAW_NAVMESH))
            path_item(cr, item);
    paint_fill(cr, 0x5a688aff);
    cairo_destroy(cr);
    return map;
}

static void paint_map(Session *session, cairo_t *cr, double right, double bottom) {
    const View *view = &session->view;
    const pk_level_info *level = &view->backdrop.level;
    if (!view->camera.scrolls || !level->has_navmesh) return;
    double across = level->high.x - level->low.x, down = level->high.z - level->low.z, point = session->window.point;
    double scale = fmin(MAP_WIDTH / across, MAP_HEIGHT / down) * point;
    if (!session->map || session->map_point != point || session->map_storey != view->storey.index) {
        cairo_surface_destroy(session->map);
        session->map = make_map(&view->backdrop, scale);
        session->map_point = point;
        session->map_storey = view->storey.index;
    }
    cairo_save(cr);
    cairo_identity_matrix(cr);
    cairo_translate(cr, round(right * point - across * scale), round(bottom * point - down * scale));
    cairo_set_source_surface(cr, session->map, 0, 0);
    cairo_paint(cr);
    for (const Figure *figure = view->figures.at; figure < view->figures.at + view->figures.count; figure++) {
        if (!storey_holds(&view->storey, figure->shown)) continue;
        double side = round((figure->is_turret || figure->color == COLOR_PLAYER ? 5 : 3) * point);
        cairo_rectangle(cr, round((figure->shown.x - level->low.x) * scale - side / 2),
                        round((figure->shown.z - level->low.z) * scale - side / 2), side, side);
        paint_fill(cr, figure->color);
    }
    cairo_restore(cr);
}

static void paint_prompt(const Session *session, cairo_t *cr) {
    const Game *game = &session->game;
    const Figure *player = figure_find(&session->view, game->player);
    Usable usable = player_find_usable(game);
    if (usable.kind == USABLE_NONE || !player || game_progress(game)->outcome != PLAYING) return;
    const char *action = usable.kind == USABLE_DOOR ? pk_door_is_open(game->world, usable.index) ? "close" : "open"
                         : pk_light_is_on(game->world, usable.index) ? "put out"
                                                                     : "light";
    double x, y, width = 35 + text_width(cr, (Style){12}, action);
    view_point_of(&session->view, plan_add(player->shown, (pk_vec3){0, 0, 2 * player->body.radius}), &x, &y);
    paint_panel(cr, (Box){x - width / 2, y, width, 26}, COLOR_EDGE);
    hud_paint_key(cr, x - width / 2 + 4, y + 13, "E", action, true);
}

void hud_paint_messages(const Session *session, cairo_t *cr, double width, double bottom) {
    for (const Message *message = session->messages; message < session->messages + MAX_MESSAGES; message++) {
        double strength = fmin(1, 2 * (message->shown_at + MESSAGE_SECONDS - wall_seconds(NULL)));
        if (!*message->text || strength <= 0) return;
        Style style = {12.5, color_fade(message->color, strength), .limit = width - 40};
        path_box(cr, (Box){10, bottom - 24, text_width(cr, style, message->text) + 18, 24}, 6);
        paint_fill(cr, color_fade(COLOR_PANEL, 0.85 * strength));
        paint_text(cr, 19, bottom - 12, style, message->text);
        bottom -= 27;
    }
}

static void paint_problems(const Game *game, cairo_t *cr, double width) {
    Box inside = {56, TOP_BAR + 54, width - 112, 300};
    Style style = {13, COLOR_TEXT};
    double height = paint_paragraphs(cr, inside, style, game->problems.text, true);
    paint_panel(cr, (Box){40, TOP_BAR + 16, width - 80, height + 52}, COLOR_RED);
    paint_text(cr, inside.x, TOP_BAR + 37, (Style){14, COLOR_RED, true},
               "The edit has mistakes, so the last good files go on running");
    paint_paragraphs(cr, inside, style, game->problems.text, false);
}

static void paint_ending(const Progress *progress, cairo_t *cr, double x, double y) {
    static const char *const headlines[] = {
        [ESCAPED] = "You got away", [VICTORIOUS] = "Victory", [CAUGHT] = "Caught!", [KILLED] = "You were killed"};
    uint32_t color = progress->outcome < CAUGHT ? COLOR_GREEN : COLOR_RED;
    char time[48];
    snprintf(time, sizeof time, "after %.0f:%02.0f", floor(progress->ended_at / 60),
             floor(fmod(progress->ended_at, 60)));
    paint_panel(cr, (Box){x - 200, y - 75, 400, 150}, color);
    paint_text(cr, x, y - 36, (Style){34, color, true, 0.5}, headlines[progress->outcome]);
    paint_text(cr, x, y + 2, (Style){14, COLOR_DIM, .align = 0.5}, time);
    x = hud_paint_key(cr, x - 135, y + 44, "R", "play again", false);
    x = hud_paint_key(cr, x, y + 44, "F9", "load", false);
    hud_paint_key(cr, x, y + 44, "Esc", "menu", false);
}

/* The edge of the world flashes when the player is hit. */
static void paint_hurt(const View *view, cairo_t *cr, double width, double height) {
    const Figure *player = figure_find(view, view->game->player);
    double strength = player ? 1 - (view->time - player->hit_at) / 0.3 : 0;
    for (int i = 0; strength > 0 && i < 8; i++) {
        double inset = 4 * i + 2;
        cairo_rectangle(cr, inset, TOP_BAR + inset, width - 2 * inset, height - TOP_BAR - BOTTOM_BAR - 2 * inset);
        paint_stroke(cr, 4, color_fade(COLOR_RED, fmin(strength, 1) * (8 - i) / 20));
    }
}

void hud_paint(Session *session, cairo_t *cr, double width, double height) {
    const Game *game = &session->game;
    const Progress *progress = game_progress(game);
    paint_hurt(&session->view, cr, width, height);
    paint_prompt(session, cr);
    if (!session->view.overlay) paint_map(session, cr, width - 10, height - BOTTOM_BAR - 10);
    paint_bars(session, cr, width, height);
    hud_paint_messages(session, cr, width, height - BOTTOM_BAR - 8);
    if (progress->outcome != PLAYING && progress->outcome <= KILLED && !session->view.overlay) {
        paint_ending(progress, cr, width / 2, height / 3);
    } else if (session->paused) {
        paint_panel(cr, (Box){width / 2 - 55, TOP_BAR + 10, 110, 30}, COLOR_GOLD);
        paint_text(cr, width / 2, TOP_BAR + 25, (Style){14, COLOR_GOLD, true, 0.5}, "Paused");
    }
    if (game->problems.size) paint_problems(game, cr, width);
}
