/* A run as JSON, one object a line. */
#ifndef CLI_JSON_LINES_H
#define CLI_JSON_LINES_H

#include "common/json.h"
#include "picket/sandbox.h"

/* Opens an object with `t` and `event`. */
void json_line_open(Buffer *out, double time, const char *kind);
void json_line_close(Buffer *out);
void json_line_event(Buffer *out, const pk_sandbox *sandbox, const pk_event *event);
void json_line_state(Buffer *out, double time, const pk_body *body);

#endif
