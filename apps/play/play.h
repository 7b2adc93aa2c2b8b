/* `picket play`: the games in a window. */
#ifndef APPS_PLAY_PLAY_H
#define APPS_PLAY_PLAY_H

#include "picket/sandbox.h"

typedef struct PlayOptions {
    const char *path;   /* null starts at the menu */
    const char *games;  /* a folder that has the menu's games; null for those that are built in */
    const char *folder; /* for saves and recordings; null for the user's own data folder */
    /* Both may be null. A notice is whatever the window tells the player: a save, a pause, a mistake in a file. */
    void (*on_step)(void *user, const pk_sandbox *sandbox);
    void (*on_notice)(void *user, double time, const char *text);
    void *user;
} PlayOptions;

/* Returns when the window is closed, or false after printing why it could not start. */
bool play(const PlayOptions *options);

#endif
