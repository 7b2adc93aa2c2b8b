/* What the page can ask for. Each answer is JSON, whose shape is in page/src/api.ts. */
#ifndef APPS_STUDIO_ROUTES_H
#define APPS_STUDIO_ROUTES_H

#include "common/json_values.h"
#include "studio/source.h"

#include <jansson.h>

enum {
    HTTP_OK = 200,
    HTTP_SEE_OTHER = 303,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_CONFLICT = 409,
    HTTP_TOO_LARGE = 413,
    HTTP_FAILED = 500
};

typedef struct Request {
    Source *source;
    const char *query;  /* never null */
    const json_t *body; /* of a POST: an object */
    int status;         /* starts as HTTP_OK */
    json_t *answer;     /* null stands for JSON's null */
    /* Further members of `answer`, already written, each after a comma. They are lists of tens of thousands of
     * integers, which as Jansson's values would take three quarters of a frame's time. */
    Buffer members;
} Request;

typedef struct Route {
    const char *method, *name; /* served at api/NAME */
    void (*answer)(Request *request);
    bool needs_run; /* it is refused until there is a recording to look at */
} Route;

/* Null if there is none. */
const Route *route_find(const char *name);

/* Appends the whole answer to `out` as JSON, and frees it. */
void request_finish(Request *request, Buffer *out);
/* Replaces the answer with {"error": message}. Returns false. */
bool request_refuse(Request *request, int status, const char *format, ...) PK_PRINTF(3, 4);
bool request_has(const Request *request, const char *name);
/* False if the parameter is absent or too long. */
bool request_text(const Request *request, const char *name, char *out, size_t capacity);
/* These two refuse the request if the parameter is absent or wrong. An agent is its place in the roster. */
bool request_number(Request *request, const char *name, double min, double max, double *out);
bool request_agent(Request *request, const char *name, uint32_t *out);
/* The world just after the step at the parameter `t`, and that step's moment. Null if the request was refused. */
pk_world *request_world(Request *request, pk_moment *moment);

/* Rounded to so many decimal places. JSON's null if it is not finite. */
json_t *reply_rounded(double number, int decimals);
/* Adds to a list what json_pack makes of the other arguments. */
#define APPEND(list, ...) json_array_append_new(list, json_pack(__VA_ARGS__))

/* The answer to `status`, with which some other requests answer too. */
json_t *status_of(const Source *source);

void answer_status(Request *request);
void answer_roster(Request *request);
void answer_file(Request *request);
void answer_level(Request *request);
void answer_frame(Request *request);
void answer_tracks(Request *request);
void answer_event(Request *request);
/* The events behind the marks from `from` to `to` in the row of `agent`, or with `squad` in that of its squad. With
 * no `agent`, those in the world's row. */
void answer_marks(Request *request);
void answer_agent(Request *request);
void answer_tree(Request *request);
void answer_scores(Request *request);
void answer_verdicts(Request *request);
void answer_audit(Request *request);

#endif
