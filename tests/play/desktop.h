/* `picket play` on an X server of the test's own, with keys and a mouse from xdotool.
 *
 * The machine may be slow, so nothing here sleeps for a set time: each call waits for its condition, and fails the test
 * if that takes a minute. */
#ifndef TESTS_PLAY_DESKTOP_H
#define TESTS_PLAY_DESKTOP_H

#include "support/test.h"

#include <jansson.h>

/* As a group's set-up and teardown. */
int desktop_open(void **state);
int desktop_close(void **state);

/* `path` may be null, for the menu. Saves go to the scratch folder. The window is at the corner of the screen. */
void desktop_play(const char *path);
/* Asks the game to end, and checks that it does so cleanly. As a test's teardown. */
int desktop_quit(void **state);
/* Runs `picket` with no display, and returns its exit status. `words` ends with null. The caller frees `output`. */
int run_blind(const char *const *words, char **output);

/* Switches the server to a variant of the US layout, such as "dvorak"; "basic" is the usual one. */
void desktop_set_layout(const char *variant);
/* The words of an xdotool command. WINDOW stands for the game's window. */
void xdotool(const char *words);

/* Skips the game's output up to the next line of that kind. `agent` may be null for any, and so may `text`, which is a
 * part of the line's own. The line is valid until the next call. */
const json_t *await_line(const char *event, const char *agent, const char *text);
double line_number(const json_t *object, const char *key);
/* Of the next sample of an agent's state. */
pk_vec3 await_position(const char *agent);
/* Until at least `least` pixels of that part of the screen are exactly 0xRRGGBB, or with a `least` of 0, until none is.
 */
void await_color(int x, int y, int width, int height, uint32_t color, int least);

#endif
