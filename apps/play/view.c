/* Keeping the view in step with its game, and the order in which a frame is painted. */
#include "view.h"

/* The camera leans this share of the way to the aim, so that what fires from afar can be seen. */
#define LOOK_AHEAD 0.3f

void view_free(View *view) {
    backdrop_free(&view->backdrop);
    free(view->figures.at);
    free(view->door_openness);
    free(view->items.at);
    free(view->links.at);
    free(view->bullets.at);
    free(view->signals.at);
    *view = (View){.overlay = view->overlay,
                   .selected = view->selected,
                   .camera = view->camera,
                   .aim = view->aim,
                   .aiming = view->aiming};
}

void view_reset(View *view, const Game *game) {
    view_free(view);
    view->game = game;
    view->time = pk_world_get_time(game->world);
    view->door_openness = allocate_or_exit(game->doors.count + 1, sizeof *view->door_openness);
    for (uint32_t i = 0; i < game->doors.count; i++) view->door_openness[i] = pk_door_is_open(game->world, i);
    figures_note_step(view);
    const Figure *player = figure_find(view, game->player);
    if (player) view->camera.focus = player->shown;
    view->storeys = storeys_find(game->world);
    view->storey = storey_at_height(&view->storeys, view->camera.focus.y);
    backdrop_reset(&view->backdrop, game, view->storey);
}

void view_note_step(View *view) {
    /* Effects come first: they need the figures of those who have just died. */
    effects_note_step(view);
    figures_note_step(view);
}

/* The storey that is drawn follows the player, at the offset that the user chose. */
static void follow_storey(View *view, float height) {
    int own = (int)storey_at_height(&view->storeys, height).index;
    int wanted = (int)clamp(own + view->storey_offset, 0, view->storeys.count - 1);
    view->storey_offset = wanted - own;
    if ((uint32_t)wanted == view->storey.index) return;
    view->storey = storey_at_index(&view->storeys, (uint32_t)wanted);
    backdrop_reset(&view->backdrop, view->game, view->storey);
}

void view_advance(View *view, double share) {
    const Game *game = view->game;
    double time = pk_world_get_time(game->world) - (1 - share) * pk_sandbox_get_dt(game->sandbox);
    double elapsed = fmax(time - view->time, 0);
    view->time += elapsed;
    figures_advance(view, share, elapsed);
    for (uint32_t i = 0; i < game->doors.count; i++)
        view->door_openness[i] =
            (float)clamp(view->door_openness[i] + (pk_door_is_open(game->world, i) ? 7 : -7) * elapsed, 0, 1);
    const Figure *player = figure_find(view, game->player);
    follow_storey(view, player ? player->shown.y : view->camera.focus.y);
    if (!player) return;
    pk_vec3 wanted = view->aiming ? plan_mix(player->shown, view->aim, LOOK_AHEAD) : player->shown;
    view->camera.focus = plan_mix(view->camera.focus, wanted, (float)(1 - exp(-8 * elapsed)));
}

void view_paint(View *view, cairo_t *cr) {
    const Camera *camera = &view->camera;
    cairo_save(cr);
    cairo_rectangle(cr, camera->frame.x, camera->frame.y, camera->frame.width, camera->frame.height);
    cairo_clip(cr);
    backdrop_paint(&view->backdrop, view->game, camera, cr);

    cairo_save(cr);
    cairo_translate(cr, camera->x, camera->y);
    cairo_scale(cr, camera->scale, camera->scale);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    stealth_paint_cones(view, cr);
    effects_paint_ground(view, cr);
    shapes_paint_ground(view, cr);
    stealth_paint_props(view, cr);
    stealth_paint_ghost(view, cr);
    figures_paint(view, cr);
    shapes_paint_smoke(view, cr);
    effects_paint_air(view, cr);
    if (view->overlay) overlay_paint(view, cr);
    cairo_restore(cr);

    cairo_scale(cr, camera->point, camera->point);
    stealth_paint_meters(view, cr);
    figures_paint_labels(view, cr);
    if (view->overlay) overlay_paint_labels(view, cr);
    cairo_restore(cr);
}
