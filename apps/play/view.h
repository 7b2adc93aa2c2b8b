/* The picture of a game. It reads the world and never changes it.
 *
 * Functions that paint "in metres" expect a context whose x and y are the world's x and z. Those that paint "in points"
 * expect one whose unit is a pixel of a 1280 by 720 window. */
#ifndef APPS_PLAY_VIEW_H
#define APPS_PLAY_VIEW_H

#include "common/storeys.h"
#include "game.h"
#include "paint.h"

enum {
    TILE_PIXELS = 128,
    TILES_ACROSS = 18, /* kept at once: enough for the largest canvas and a border */
    TILES_DOWN = 13,
    MAX_EFFECTS = 384
};

/* A place is at pixel (x + place.x * scale, y + place.z * scale). */
typedef struct Camera {
    double x, y, scale;
    double point;  /* pixels in a point */
    Box frame;     /* the pixels that show the world */
    pk_vec3 focus; /* what it follows */
    bool scrolls;  /* the level is larger than the frame */
} Camera;

typedef struct Tile {
    cairo_surface_t *image;
    int column, row;
    bool fresh;
} Tile;

/* Ground, walls and lamplight, which are costly to paint and seldom change. */
typedef struct Backdrop {
    Tile tiles[TILES_DOWN][TILES_ACROSS];
    double scale, ambient;
    pk_level_info level;
    Storey storey;
    DrawList fixed; /* the walls and navmesh of that storey */
    DrawList below; /* the navmesh of the storeys under it */
    DrawList light;
    double *lamp_checksums; /* of each lamp's pool of light, to notice when it changes */
    uint64_t switches;      /* a hash of which doors are open and which lamps are on */
} Backdrop;

/* A body, with what is needed to show it between steps. */
typedef struct Figure {
    pk_body body;
    pk_vec3 before, shown;
    double facing; /* as shown, in degrees */
    double walked; /* metres, which drive the animation of the legs */
    double hit_at, blocked_at, shot_at, spoke_at;
    const char *speech;
    uint32_t color;
    bool walking, crouched, is_turret, is_medic, is_armed, is_enemy, shows_cones;
} Figure;

typedef struct Effect {
    enum {
        EFFECT_NONE,
        EFFECT_RIPPLE,
        EFFECT_SPARKS,
        EFFECT_BURST,
        EFFECT_REMAINS
    } kind;
    pk_vec3 position;
    double born, life, size;
    uint32_t color;
} Effect;

/* Starts zeroed, and is reset whenever its game is opened, restarted, loaded or reloaded. */
typedef struct View {
    const Game *game;
    Camera camera;
    Storeys storeys;
    Storey storey;     /* the one that is drawn */
    int storey_offset; /* how many storeys above the player's that is */
    Backdrop backdrop;
    LIST(Figure) figures;
    Effect effects[MAX_EFFECTS];
    uint32_t effects_made;
    double time; /* of the world, as shown */
    pk_vec3 aim;
    bool aiming;          /* the pointer is over the world */
    float *door_openness; /* from 0, closed, to 1 */
    uint32_t enemy_count;

    bool overlay;
    pk_agent_id selected;

    /* Room for listing calls. */
    DrawList items;
    LIST(pk_link) links;
    LIST(pk_bullet) bullets;
    LIST(pk_signal_info) signals;
} View;

/* view.c */
void view_reset(View *view, const Game *game);
void view_free(View *view);
/* After each step of the game. */
void view_note_step(View *view);
/* `share` is how far from the step before to the last one the picture should be. */
void view_advance(View *view, double share);
/* On a context whose unit is a pixel. */
void view_paint(View *view, cairo_t *cr);

/* camera.c */
/* Shows the whole level in `frame` if it fits, and follows the player if not. */
void view_frame(View *view, Box frame, double point);
void view_look_at(View *view, Box frame, pk_vec3 centre, double scale);
pk_vec3 view_place_at(const View *view, double pixel_x, double pixel_y);
/* In points. */
void view_point_of(const View *view, pk_vec3 place, double *x, double *y);
/* Whether a place is within `margin` metres of the frame, and on the storey that is drawn or in the player's sight. */
bool view_shows(const View *view, pk_vec3 place, double margin);
/* Fills `items` with layers of Picket's draw list, less what is on other storeys. */
void view_list_items(View *view, pk_draw_layers layers);

/* backdrop.c */
void backdrop_reset(Backdrop *backdrop, const Game *game, Storey storey);
void backdrop_free(Backdrop *backdrop);
void backdrop_paint(Backdrop *backdrop, const Game *game, const Camera *camera, cairo_t *cr);

/* floors.c, in metres */
void floor_paint(cairo_t *cr, uint32_t look, Box area);

/* figures.c */
void figures_note_step(View *view);
void figures_advance(View *view, double share, double elapsed);
/* Null if it is dead. */
Figure *figure_find(const View *view, pk_agent_id agent);
void figures_paint(const View *view, cairo_t *cr);
/* Health bars and speech, in points. */
void figures_paint_labels(const View *view, cairo_t *cr);

/* effects.c, in metres */
void effects_note_step(View *view);
void effects_paint_ground(View *view, cairo_t *cr);
void effects_paint_air(View *view, cairo_t *cr);

/* stealth.c, in metres but for the meters */
void stealth_paint_cones(View *view, cairo_t *cr);
void stealth_paint_props(const View *view, cairo_t *cr);
void stealth_paint_ghost(View *view, cairo_t *cr);
void stealth_paint_meters(View *view, cairo_t *cr);
/* The range of the loudest lasting sound that an agent makes. */
float stealth_noise(View *view, pk_agent_id agent);

/* overlay.c */
/* The draw list, in metres. */
void overlay_paint(View *view, cairo_t *cr);
/* Names, and what the selected agent is thinking, in points. */
void overlay_paint_labels(View *view, cairo_t *cr);
/* Selects the agent at a place, or nobody. */
void overlay_select(View *view, pk_vec3 place);

/* shapes.c */
void shapes_paint_ground(View *view, cairo_t *cr);
void shapes_paint_smoke(View *view, cairo_t *cr);

#endif
