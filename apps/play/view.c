/* The camera, and the order in which a frame is painted. */
#include "view.h"

/* Points in a metre. A level that would fit only at less than the least scrolls instead. */
#define LEAST_SCALE 24.0
#define SCROLLING_SCALE 29.0
#define GREATEST_SCALE 56.0
/* The camera leans this share of the way to the aim, so that what fires from afar can be seen. */
#define LOOK_AHEAD 0.3f

void view_free(View *view) {
    backdrop_free(&view->backdrop);
    free(view->figures.at);
    free(view->door_slid);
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
    view->door_slid = allocate_or_exit(game->doors.count + 1, sizeof *view->door_slid);
    for (uint32_t i = 0; i < game->doors.count; i++) view->door_slid[i] = pk_door_is_open(game->world, i);
    backdrop_reset(&view->backdrop, game);
    figures_note_step(view);
    const Figure *player = figure_find(view, game->player);
    if (player) view->camera.focus = player->shown;
}

void view_note_step(View *view) {
    /* Effects come first: they need the figures of those who have just died. */
    effects_note_step(view);
    figures_note_step(view);
}

void view_advance(View *view, double share) {
    const Game *game = view->game;
    double time = pk_world_get_time(game->world) - (1 - share) * pk_sandbox_get_dt(game->sandbox);
    double elapsed = fmax(time - view->time, 0);
    view->time += elapsed;
    figures_advance(view, share, elapsed);
    for (uint32_t i = 0; i < game->doors.count; i++)
        view->door_slid[i] =
            (float)clamp(view->door_slid[i] + (pk_door_is_open(game->world, i) ? 7 : -7) * elapsed, 0, 1);
    const Figure *player = figure_find(view, game->player);
    if (!player) return;
    pk_vec3 wanted = view->aiming ? plan_mix(player->shown, view->aim, LOOK_AHEAD) : player->shown;
    view->camera.focus = plan_mix(view->camera.focus, wanted, (float)(1 - exp(-8 * elapsed)));
}

void view_look_at(View *view, Box frame, pk_vec3 centre, double scale) {
    Camera *camera = &view->camera;
    camera->frame = frame;
    camera->scale = scale;
    /* Whole pixels, so that the backdrop's tiles are copied and not resampled. */
    camera->x = round(frame.x + frame.width / 2 - centre.x * scale);
    camera->y = round(frame.y + frame.height / 2 - centre.z * scale);
}

static float keep_inside(float focus, float low, float high, double shown) {
    return high - low <= shown + 0.01 ? (low + high) / 2 : (float)clamp(focus, low + shown / 2, high - shown / 2);
}

void view_frame(View *view, Box frame, double point) {
    const pk_level_info *level = &view->backdrop.level;
    Camera *camera = &view->camera;
    bool bounded = level->has_navmesh;
    double fit = bounded ? fmin(frame.width / fmax(level->high.x - level->low.x, 1),
                                frame.height / fmax(level->high.z - level->low.z, 1))
                         : 0;
    camera->point = point;
    camera->scrolls = fit < LEAST_SCALE * point;
    double scale = camera->scrolls ? SCROLLING_SCALE * point : fmin(fit, GREATEST_SCALE * point);
    pk_vec3 centre = camera->focus;
    if (bounded) {
        centre.x = keep_inside(centre.x, level->low.x, level->high.x, frame.width / scale);
        centre.z = keep_inside(centre.z, level->low.z, level->high.z, frame.height / scale);
    }
    view_look_at(view, frame, centre, scale);
}

pk_vec3 view_place_at(const View *view, double pixel_x, double pixel_y) {
    const Camera *camera = &view->camera;
    return (pk_vec3){(float)((pixel_x - camera->x) / camera->scale), camera->focus.y,
                     (float)((pixel_y - camera->y) / camera->scale)};
}

void view_point_of(const View *view, pk_vec3 place, double *x, double *y) {
    const Camera *camera = &view->camera;
    *x = (camera->x + place.x * camera->scale) / camera->point;
    *y = (camera->y + place.z * camera->scale) / camera->point;
}

bool view_shows(const View *view, pk_vec3 place, double margin) {
    const Camera *camera = &view->camera;
    double more = margin * camera->scale;
    Box frame = camera->frame;
    return box_holds((Box){frame.x - more, frame.y - more, frame.width + 2 * more, frame.height + 2 * more},
                     camera->x + place.x * camera->scale, camera->y + place.z * camera->scale);
}

void view_list_items(View *view, pk_draw_layers layers) {
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = layers;
    LIST_FETCH(view->items, pk_world_draw, view->game->world, &def);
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
    stealth_paint_props(view, cr);
    stealth_paint_ghost(view, cr);
    figures_paint(view, cr);
    effects_paint_air(view, cr);
    if (view->overlay) overlay_paint(view, cr);
    cairo_restore(cr);

    cairo_scale(cr, camera->point, camera->point);
    stealth_paint_meters(view, cr);
    figures_paint_labels(view, cr);
    if (view->overlay) overlay_paint_labels(view, cr);
    cairo_restore(cr);
}
