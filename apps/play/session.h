/* Everything in the window: a game, its picture, and what the player has switched on. */
#ifndef APPS_PLAY_SESSION_H
#define APPS_PLAY_SESSION_H

#include "play.h"
#include "view.h"
#include "window.h"

enum {
    MENU_GAMES = 3,
    MAX_MESSAGES = 4,
    /* The bars above and below the world, in points. */
    TOP_BAR = 44,
    BOTTOM_BAR = 56
};

typedef struct Card {
    Buffer title, description;
    cairo_surface_t *picture;
} Card;

typedef struct Menu {
    Card cards[MENU_GAMES];
    double point; /* the window's `point` when the pictures were painted */
    int chosen;
} Menu;

typedef struct Message {
    char text[600];
    double shown_at; /* wall time */
    uint32_t color;
} Message;

typedef struct Session {
    const PlayOptions *options;
    Window window;
    Menu menu;
    Game game; /* with no sandbox while the menu is shown */
    View view;
    Controls controls;
    double pointer_x, pointer_y; /* in pixels */
    double accumulator;          /* seconds of the world's time that have yet to be stepped */
    bool paused, slow, quit;
    bool firing;  /* the button is down */
    bool pointed; /* the pointer has moved over the window, so its place is known */
    uint32_t single_steps;
    Message messages[MAX_MESSAGES]; /* the latest first */
    double frame_seconds;           /* the work of a frame, smoothed */
    cairo_surface_t *map;           /* of a level that scrolls; made when it is first shown */
    double map_point;               /* the window's `point` when the map was made */
    uint32_t map_storey;
} Session;

/* session.c */
/* Shows a message in the window. */
void session_show_message(Session *session, uint32_t color, const char *text);
/* Passes a text to the `on_notice` callback. */
void session_report(const Session *session, const char *text);
/* Call it after the world or its assets were replaced. */
void session_reset_view(Session *session);
/* Call it after a game was opened. */
void session_enter_game(Session *session);
/* Shows a message and reports it. */
void session_notice(Session *session, uint32_t color, const char *format, ...) PK_PRINTF(3, 4);
void session_start(Session *session, const char *path);
void session_leave(Session *session);
void session_restart(Session *session);
void session_save(Session *session);
void session_load(Session *session);
void session_record(Session *session);

/* input.c */
/* Acts on presses and clicks. */
void input_poll(Session *session);
/* Reads the keys that are held, and the pointer, into the controls. */
void input_steer(Session *session);

/* hud.c, in points */
void hud_paint(Session *session, cairo_t *cr, double width, double height);
void hud_paint_messages(const Session *session, cairo_t *cr, double width, double bottom);
/* A key and what it does. Capital letters stand for the keys at those places of a US keyboard. Returns where the next
 * one starts. */
double hud_paint_key(cairo_t *cr, double x, double y, const char *key, const char *action, bool lit);

/* menu.c, in points */
void menu_paint(Session *session, cairo_t *cr, double width, double height);
/* -1 if there is none there. */
int menu_card_at(const Session *session, double pixel_x, double pixel_y);
void menu_choose(Session *session, int card);
void menu_free(Menu *menu);

#endif
