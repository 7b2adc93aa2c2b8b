/* Which part of the world the window shows, and where. */
#include "view.h"

/* In points a metre. A level that would only fit at a scale below LEAST_SCALE scrolls instead. */
#define LEAST_SCALE 24.0
#define SCROLLING_SCALE 29.0
#define GREATEST_SCALE 56.0
#define EYE_HEIGHT 1.6f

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

/* What is on another storey is still shown if the player has a line of sight to it, as from a balcony. */
static bool is_in_sight(const View *view, pk_vec3 place) {
    pk_agent_info player;
    bool clear = false;
    if (view->storey_offset || !game_get_player(view->game, &player)) return false;
    player.position.y += EYE_HEIGHT;
    place.y += PK_BULLET_HEIGHT;
    pk_world_test_ray(view->game->world, &player.position, &place, &clear);
    return clear;
}

bool view_shows(const View *view, pk_vec3 place, double margin) {
    const Camera *camera = &view->camera;
    double more = margin * camera->scale;
    Box frame = camera->frame;
    return box_holds((Box){frame.x - more, frame.y - more, frame.width + 2 * more, frame.height + 2 * more},
                     camera->x + place.x * camera->scale, camera->y + place.z * camera->scale) &&
           (storey_holds(&view->storey, place) || is_in_sight(view, place));
}

void view_list_items(View *view, pk_draw_layers layers) {
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = layers;
    LIST_FETCH(view->items, pk_world_draw, view->game->world, &def);
    storey_filter(&view->storey, view->game->world, &view->items, 0);
}
