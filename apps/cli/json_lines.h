/* A run as JSON, one object a line. */
#ifndef CLI_JSON_LINES_H
#define CLI_JSON_LINES_H

#include "common/json_values.h"
#include "picket/sandbox.h"

/* A new object with `t` and `event`. */
json_t *json_line_open(double time, const char *kind);
/* Appends the object and a newline, and releases it. */
void json_line_close(Buffer *out, json_t *line);
void json_line_event(Buffer *out, const pk_sandbox *sandbox, const pk_event *event);
void json_line_state(Buffer *out, double time, const pk_body *body);

#endif
