/* What events look like: ripples, sparks and remains; and bullets, healing beams, the stone and the mark of a fire
 * order. All of it runs on the world's time, so it pauses and slows with the game. */
#include "view.h"

#include <string.h>

#define FOOTFALL_SECONDS 0.4
/* A wider ripple would be off the screen. */
#define WIDEST_RIPPLE 60

static void add(View *view, Effect effect) {
    effect.born = pk_world_get_time(view->game->world) - pk_sandbox_get_dt(view->game->sandbox);
    for (int tries = 0; tries < MAX_EFFECTS; tries++) {
        Effect *slot = &view->effects[view->effects_made++ % MAX_EFFECTS];
        if (slot->kind != EFFECT_NONE && slot->born + slot->life > effect.born) continue;
        *slot = effect;
        return;
    }
}

static void add_ripple(View *view, pk_vec3 at, double range, uint32_t color) {
    range = fmin(range, WIDEST_RIPPLE);
    if (view_shows(view, at, range))
        add(view, (Effect){EFFECT_RIPPLE, at, .life = 0.55 + 0.05 * range, .size = range, .color = color});
}

static void note_event(View *view, const pk_event *event) {
    if (event->kind == PK_EVENT_SOUND) add_ripple(view, event->position, event->value, 0xffffffd0);
    if (event->kind != PK_EVENT_LOG && event->kind != PK_EVENT_GAME) return;
    Figure *figure = figure_find(view, event->agent);
    if (!figure) return;
    if (event->kind == PK_EVENT_LOG) {
        figure->speech = event->text;
        figure->spoke_at = event->time;
    } else if (strcmp(event->name, "shot") == 0) {
        figure->shot_at = event->time;
        figure->is_armed = true;
    } else if (strcmp(event->name, "hit") == 0) {
        *(event->detail ? &figure->blocked_at : &figure->hit_at) = event->time;
        add(view, (Effect){EFFECT_SPARKS, event->position, .life = 0.22, .size = 0.7,
                           .color = event->detail ? 0xbfe8ffff : 0xffd890ff});
    } else if (strcmp(event->name, "death") == 0) {
        double size = figure->body.radius;
        add(view, (Effect){EFFECT_BURST, event->position, .life = 0.5, .size = 4 * size, .color = figure->color});
        add(view, (Effect){EFFECT_REMAINS, event->position, .life = 40, .size = size, .color = figure->color});
    } else if (strcmp(event->name, "prize") == 0) {
        add(view, (Effect){EFFECT_BURST, event->position, .life = 0.7, .size = 2, .color = COLOR_GOLD});
    }
}

void effects_note_step(View *view) {
    const Game *game = view->game;
    uint32_t count;
    const pk_event *events = pk_sandbox_get_events(game->sandbox, &count);
    for (uint32_t i = 0; i < count; i++) note_event(view, &events[i]);

    if (fmod(pk_world_get_time(game->world), FOOTFALL_SECONDS) >= pk_sandbox_get_dt(game->sandbox)) return;
    for (const pk_body *body = game->bodies.at; body < game->bodies.at + game->bodies.count; body++) {
        float noise = stealth_noise(view, body->agent);
        if (noise > body->radius) add_ripple(view, body->position, noise, 0xb8f4ff78);
    }
}

/* From 0 to 1, or negative if it is not to be seen. */
static double age_of(const View *view, const Effect *effect) {
    double age = fmax(view->time - effect->born, 0) / effect->life;
    return effect->kind != EFFECT_NONE && age < 1 && view_shows(view, effect->position, effect->size) ? age : -1;
}

static void paint_fire_mark(const View *view, cairo_t *cr) {
    pk_squad_info squad;
    if (!game_get_squad(view->game, &squad) || !squad.firing) return;
    double x = squad.fire_at.x, z = squad.fire_at.z, radius = 1.1 + 0.08 * sin(view->time * 9);
    paint_disc(cr, x, z, radius, color_fade(COLOR_GOLD, 0.14));
    for (int i = 0; i < 4; i++) {
        double angle = view->time * 1.5 + i * TURN / 4;
        cairo_new_sub_path(cr);
        cairo_arc(cr, x, z, radius, angle + 0.25, angle + TURN / 4 - 0.25);
        cairo_move_to(cr, x + 0.7 * radius * cos(angle), z + 0.7 * radius * sin(angle));
        cairo_rel_line_to(cr, 0.6 * radius * cos(angle), 0.6 * radius * sin(angle));
    }
    paint_stroke(cr, 0.09, COLOR_GOLD);
}

void effects_paint_ground(View *view, cairo_t *cr) {
    for (const Effect *effect = view->effects; effect < view->effects + MAX_EFFECTS; effect++) {
        double age = age_of(view, effect), x = effect->position.x, z = effect->position.z, size = effect->size;
        if (age < 0) continue;
        if (effect->kind == EFFECT_RIPPLE) {
            double radius = size * (1 - (1 - age) * (1 - age));
            paint_ring(cr, x, z, radius, 0.06, color_fade(effect->color, 1 - age * age));
            if (size > 7) paint_ring(cr, x, z, radius * 0.7, 0.04, color_fade(effect->color, 0.6 * (1 - age)));
        } else if (effect->kind == EFFECT_REMAINS) {
            double strength = fmin(1, 8 * (1 - age));
            int seed = (int)(effect - view->effects);
            paint_disc(cr, x, z, 1.3 * size, color_fade(0x0a0a1050, strength));
            for (int i = 0; i < 5; i++)
                path_circle(cr, x + size * (2 * scatter(seed, i, 0) - 1), z + size * (2 * scatter(seed, i, 1) - 1),
                            size * (0.15 + 0.25 * scatter(seed, i, 2)));
            paint_fill(cr, color_fade(color_blend(effect->color, 0x101018ff, 0.55), strength));
        }
    }
    paint_fire_mark(view, cr);
}

static void paint_rays(cairo_t *cr, const Effect *effect, int seed, int count, double age) {
    for (int i = 0; i < count; i++) {
        double angle = TURN * scatter(seed, i, 3), reach = effect->size * (0.5 + 0.5 * scatter(seed, i, 4));
        cairo_move_to(cr, effect->position.x + reach * age * cos(angle), effect->position.z + reach * age * sin(angle));
        cairo_rel_line_to(cr, 0.4 * reach * (1 - age) * cos(angle), 0.4 * reach * (1 - age) * sin(angle));
    }
    paint_stroke(cr, 0.06, color_fade(effect->color, 1 - age * age));
}

static void paint_bullets(View *view, cairo_t *cr) {
    const Game *game = view->game;
    double behind = pk_world_get_time(game->world) - view->time;
    LIST_FETCH(view->bullets, pk_sandbox_get_bullets, game->sandbox);
    for (const pk_bullet *bullet = view->bullets.at; bullet < view->bullets.at + view->bullets.count; bullet++) {
        const Figure *shooter = figure_find(view, bullet->shooter);
        pk_vec3 head =
            plan_add(bullet->position, plan_resize(bullet->velocity, -plan_length(bullet->velocity) * (float)behind));
        float length = shooter ? fminf(plan_distance(shooter->shown, head) - 0.6f, 2.6f) : 2.6f;
        if (length <= 0 || !view_shows(view, head, length)) continue;
        pk_vec3 tail = plan_add(head, plan_resize(bullet->velocity, -length)), middle = plan_mix(head, tail, 0.5f);
        paint_line(cr, tail.x, tail.z, head.x, head.z, 0.15, !shooter || shooter->is_enemy ? 0xff6a3c80 : 0x58d0ff80);
        paint_line(cr, middle.x, middle.z, head.x, head.z, 0.06, 0xffffffff);
    }
}

static void paint_healing(const View *view, cairo_t *cr) {
    for (const Figure *healer = view->figures.at; healer < view->figures.at + view->figures.count; healer++) {
        const Figure *ward = healer->body.healing.bits ? figure_find(view, healer->body.healing) : NULL;
        if (!ward || !view_shows(view, ward->shown, plan_distance(healer->shown, ward->shown))) continue;
        pk_vec3 way = plan_resize(plan_way(healer->shown, ward->shown), 0.3f);
        pk_vec3 from = plan_add(healer->shown, way), to = plan_add(ward->shown, plan_resize(way, -0.3f));
        paint_line(cr, from.x, from.z, to.x, to.z, 0.3, color_fade(COLOR_GREEN, 0.35));
        paint_line(cr, from.x, from.z, to.x, to.z, 0.08, 0xd0ffe0ff);
        paint_ring(cr, ward->shown.x, ward->shown.z, ward->body.radius * (1.6 + 0.12 * sin(view->time * 8)), 0.07,
                   color_fade(COLOR_GREEN, 0.8));
        pk_vec3 spark = plan_mix(from, to, (float)fmod(view->time * 2.5, 1));
        paint_disc(cr, spark.x, spark.z, 0.12, 0xffffffff);
    }
}

static void paint_stone(const View *view, cairo_t *cr) {
    const Progress *progress = game_progress(view->game);
    if (!progress->stone_flies) return;
    double share = clamp((view->time - progress->thrown_at) / (progress->lands_at - progress->thrown_at), 0, 1);
    pk_vec3 at = plan_mix(progress->stone_from, progress->stone_to, (float)share);
    double height = 4 * share * (1 - share);
    paint_disc(cr, at.x, at.z, 0.11, 0x00000070);
    paint_disc(cr, at.x, at.z - 0.9 * height, 0.11 + 0.06 * height, 0xe8e4d8ff);
}

/* A sight for whoever is armed, and for whoever can only throw, the place where the stone would land. */
static void paint_aim(const View *view, cairo_t *cr) {
    const Game *game = view->game;
    if (!view->aiming || !(game->rules.abilities & (CAN_SHOOT | CAN_THROW)) || game_progress(game)->outcome) return;
    pk_vec3 at = game->rules.abilities & CAN_SHOOT ? view->aim : player_find_landing(game, view->aim);
    for (int i = 0; i < 4; i++) {
        cairo_new_sub_path(cr);
        cairo_arc(cr, at.x, at.z, 0.36, i * TURN / 4 + 0.3, (i + 1) * TURN / 4 - 0.3);
    }
    paint_stroke(cr, 0.06, color_fade(COLOR_PLAYER, 0.85));
}

void effects_paint_air(View *view, cairo_t *cr) {
    paint_healing(view, cr);
    paint_bullets(view, cr);
    for (const Effect *effect = view->effects; effect < view->effects + MAX_EFFECTS; effect++) {
        double age = age_of(view, effect), x = effect->position.x, z = effect->position.z;
        int seed = (int)(effect - view->effects);
        if (age >= 0 && effect->kind == EFFECT_SPARKS) paint_rays(cr, effect, seed, 5, age);
        if (age < 0 || effect->kind != EFFECT_BURST) continue;
        paint_glow(cr, x, z, effect->size, color_fade(0xffe0a0ff, 1 - age));
        paint_ring(cr, x, z, effect->size * sqrt(age), 0.2 * (1 - age), color_fade(effect->color, 1 - age));
        paint_rays(cr, effect, seed, 12, age);
    }
    paint_stone(view, cr);
    paint_aim(view, cr);
}
