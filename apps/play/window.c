#include "window.h"

#include "common/terminal.h"

#include <SDL.h>
#include <math.h>

/* A larger window shows this canvas stretched, since every pixel is painted by the processor. */
#define WIDEST_CANVAS 1920.0
#define TALLEST_CANVAS 1200.0

/* With no display, SDL falls back on a driver that shows nothing. */
static bool is_blind(void) {
    const char *driver = SDL_GetCurrentVideoDriver();
    return !SDL_getenv("SDL_VIDEODRIVER") && (!SDL_strcmp(driver, "offscreen") || !SDL_strcmp(driver, "dummy"));
}

bool window_open(Window *window, pk_error *error) {
    *window = (Window){0};
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    bool started = SDL_Init(SDL_INIT_VIDEO) == 0;
    if (started && is_blind())
        SDL_SetError("there is no display");
    else if (started)
        window->handle = SDL_CreateWindow("Picket", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, 1280, 720,
                                          SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (window->handle) window->renderer = SDL_CreateRenderer(window->handle, -1, SDL_RENDERER_PRESENTVSYNC);
    if (!window->renderer) {
        pk_error_set(error, PK_ERROR_IO, "cannot open a window: %s. `picket run` needs none.", SDL_GetError());
        return false;
    }
    SDL_SetWindowMinimumSize(window->handle, 640, 360);
    SDL_StopTextInput();
    window_fit(window);
    return true;
}

void window_close(Window *window) {
    cairo_surface_destroy(window->canvas);
    if (window->renderer) SDL_DestroyRenderer(window->renderer);
    if (window->handle) SDL_DestroyWindow(window->handle);
    SDL_Quit();
}

void window_set_title(Window *window, const char *title) {
    SDL_SetWindowTitle(window->handle, title);
}

void window_fit(Window *window) {
    int width = 1, height = 1, units = 1;
    SDL_GetRendererOutputSize(window->renderer, &width, &height);
    SDL_GetWindowSize(window->handle, &units, NULL);
    double shrink = fmin(1, fmin(WIDEST_CANVAS / width, TALLEST_CANVAS / height));
    width = (int)fmax(width * shrink, 16);
    height = (int)fmax(height * shrink, 16);
    window->pixel_ratio = width / fmax(units, 1);
    if (width == window->width && height == window->height) return;

    cairo_surface_destroy(window->canvas);
    if (window->texture) SDL_DestroyTexture(window->texture);
    window->canvas = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    window->texture =
        SDL_CreateTexture(window->renderer, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STREAMING, width, height);
    window->width = width;
    window->height = height;
    window->point = fmin(width / 1280.0, height / 720.0);
    SDL_DisplayMode mode = {0};
    SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window->handle), &mode);
    window->frame_time = 1 / fmax(mode.refresh_rate, 60);
}

cairo_t *window_begin(Window *window) {
    cairo_t *cr = cairo_create(window->canvas);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_set_font_options(cr, options);
    cairo_font_options_destroy(options);
    return cr;
}

void window_show(Window *window, cairo_t *cr) {
    cairo_destroy(cr);
    cairo_surface_flush(window->canvas);
    SDL_UpdateTexture(window->texture, NULL, cairo_image_surface_get_data(window->canvas),
                      cairo_image_surface_get_stride(window->canvas));
    SDL_RenderCopy(window->renderer, window->texture, NULL, NULL);
    SDL_RenderPresent(window->renderer);
    /* Not every driver waits for the display, and none does for a hidden window. */
    double early = window->shown_at + window->frame_time - wall_seconds(NULL);
    if (early > 0.002) SDL_Delay((Uint32)(1000 * early));
    window->shown_at = wall_seconds(NULL);
}

KeyLabel window_key_label(const char *letters) {
    KeyLabel label = {""};
    for (; *letters; letters++) {
        SDL_Keycode key = SDL_GetKeyFromScancode((SDL_Scancode)(SDL_SCANCODE_A + *letters - 'A'));
        SDL_strlcat(label.text, SDL_GetKeyName(key), sizeof label.text);
    }
    return label;
}
