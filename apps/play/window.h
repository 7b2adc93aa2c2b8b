/* An SDL window that shows a cairo canvas. */
#ifndef APPS_PLAY_WINDOW_H
#define APPS_PLAY_WINDOW_H

#include "paint.h"

typedef struct Window {
    struct SDL_Window *handle;
    struct SDL_Renderer *renderer;
    struct SDL_Texture *texture;
    cairo_surface_t *canvas;
    int width, height;  /* of the canvas, in pixels */
    double point;       /* pixels in a point: 1 at 1280 by 720 */
    double pixel_ratio; /* pixels in a unit of SDL's pointer positions */
    double shown_at;    /* wall time of the last frame */
    double frame_time;  /* of the display */
} Window;

/* Close it either way. */
bool window_open(Window *window, pk_error *error);
void window_close(Window *window);
void window_set_title(Window *window, const char *title);
/* What is printed on the user's keys at the places of these capital letters of a US keyboard. */
typedef struct KeyLabel {
    char text[32];
} KeyLabel;

KeyLabel window_key_label(const char *letters);
/* Fits the canvas to the window's present size. */
void window_fit(Window *window);
/* A context on the canvas. Showing destroys it, and waits until the next frame is due. */
cairo_t *window_begin(Window *window);
void window_show(Window *window, cairo_t *cr);

#endif
