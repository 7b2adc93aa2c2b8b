/* Reading a request, and writing its answer. */
#include "studio/routes.h"

#include <civetweb.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

static int add_to_buffer(const char *bytes, size_t size, void *buffer) {
    buffer_add_bytes(buffer, bytes, size);
    return 0;
}

void request_finish(Request *request, Buffer *out) {
    json_dump_callback(request->answer ? request->answer : json_null(), add_to_buffer, out,
                       JSON_COMPACT | JSON_ENCODE_ANY);
    if (request->members.size && json_object_size(request->answer)) {
        out->size--; /* the closing brace */
        buffer_add_bytes(out, request->members.text, request->members.size);
        buffer_add(out, "}");
    }
    json_decref(request->answer);
    buffer_free(&request->members);
}

bool request_refuse(Request *request, int status, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    va_end(arguments);
    request->status = status;
    json_decref(request->answer);
    buffer_clear(&request->members);
    request->answer = json_pack("{so}", "error", text_to_json(message));
    return false;
}

bool request_has(const Request *request, const char *name) {
    char nothing[1];
    return mg_get_var(request->query, strlen(request->query), name, nothing, sizeof nothing) != -1;
}

bool request_text(const Request *request, const char *name, char *out, size_t capacity) {
    return mg_get_var(request->query, strlen(request->query), name, out, capacity) >= 0;
}

bool request_number(Request *request, const char *name, double min, double max, double *out) {
    char text[64];
    if (request_text(request, name, text, sizeof text) && pk_number_parse(text, out) && *out >= min && *out <= max)
        return true;
    request_refuse(request, HTTP_BAD_REQUEST, "'%s' must be a number from %g to %g", name, min, max);
    return false;
}

bool request_agent(Request *request, const char *name, uint32_t *out) {
    double index;
    if (!request_number(request, name, 0, (double)request->source->run->roster.count - 1, &index)) return false;
    *out = (uint32_t)index;
    return true;
}

pk_world *request_world(Request *request, pk_moment *moment) {
    double time;
    if (!request_number(request, "t", 0, PK_MAX_SECONDS, &time)) return NULL;
    pk_recording *recording = request->source->run->recording;
    pk_world *world = NULL;
    pk_error error;
    pk_recording_get_moment(recording, time, moment, sizeof *moment);
    if (pk_recording_seek(recording, moment->next, &world, &error) == PK_OK) return world;
    request_refuse(request, HTTP_FAILED, "%s: %s", request->source->path, error.message);
    return NULL;
}

json_t *reply_rounded(double number, int decimals) {
    double scale = pow(10, decimals), rounded = round(number * scale) / scale + 0.0;
    return isfinite(rounded) ? json_real(rounded) : json_null();
}
