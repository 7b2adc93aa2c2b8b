/* Messages and progress on standard error. */
#ifndef APPS_COMMON_TERMINAL_H
#define APPS_COMMON_TERMINAL_H

#include "picket/assets.h"

/* Prints "picket: " and the message, made safe for a terminal. */
void complain(const char *format, ...) PK_PRINTF(1, 2);
/* Sets the error to "unknown <what> 'text'", with the nearest of `names`, and returns its status. */
pk_status fail_unknown(pk_error *error, const char *what, const char *text, const char *const *names, uint32_t count);
/* Prints each warning as "file:line:column: warning: cause". */
void print_warnings(const pk_assets *assets);
/* Prints each problem as "file:line:column: cause", or if there are none, the error's message. */
void print_failure(const pk_assets *assets, const pk_error *error);

/* Seconds since a fixed moment. It has the shape of a pk_clock_fn, and ignores `unused`. */
double wall_seconds(void *unused);

/* Draws a bar, if standard error is a terminal and the work has gone on for a moment. `done` is from 0 to 1. */
void progress_show(const char *label, double done);
/* Wipes the bar so that other text can be printed. The next progress_show draws it again. */
void progress_wipe(void);
void progress_end(void);

#endif
