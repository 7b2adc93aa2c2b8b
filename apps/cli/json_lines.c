#include "json_lines.h"

#include <string.h>

static void put_text(Buffer *out, const char *key, const char *text) {
    json_key(out, key);
    json_text(out, text);
}

static void put_number(Buffer *out, const char *key, double number) {
    json_key(out, key);
    json_number(out, number);
}

static void put_position(Buffer *out, const char *key, pk_vec3 position) {
    json_key(out, key);
    json_position(out, position);
}

static void put_bool(Buffer *out, const char *key, bool holds) {
    json_key(out, key);
    buffer_add(out, holds ? "true" : "false");
}

void json_line_open(Buffer *out, double time, const char *kind) {
    buffer_add(out, "{");
    put_number(out, "t", time);
    put_text(out, "event", kind);
}

void json_line_close(Buffer *out) {
    buffer_add(out, "}\n");
}

static void put_awareness(Buffer *out, const pk_event *event, const char *target) {
    put_text(out, "target", target);
    put_text(out, "sense", pk_sense_text(event->detail));
    put_text(out, "from", pk_awareness_text((pk_awareness)event->from));
    put_text(out, "to", pk_awareness_text((pk_awareness)event->to));
    put_position(out, "at", event->position);
    put_number(out, "sensed_at", event->value);
    if (*event->name) put_text(out, "sensor", event->name);
    if (*event->text) put_text(out, "tag", event->text);
}

static void put_combat(Buffer *out, const pk_event *event, const char *target) {
    if (target || strcmp(event->name, "hit") == 0 || strcmp(event->name, "death") == 0) put_text(out, "by", target);
    if (*event->text) put_text(out, "text", event->text);
    if (strcmp(event->name, "hit") == 0) {
        put_number(out, "damage", event->value);
        put_bool(out, "shielded", event->detail);
    }
    put_position(out, "at", event->position);
}

static void put_details(Buffer *out, const pk_event *event, const char *target) {
    switch (event->kind) {
    case PK_EVENT_AWARENESS: put_awareness(out, event, target); break;
    case PK_EVENT_GAME: put_combat(out, event, target); break;
    case PK_EVENT_ACTION:
    case PK_EVENT_NODE:
        put_text(out, "action", event->name);
        put_text(out, "phase", pk_story_phase(event));
        break;
    case PK_EVENT_CHOICE:
        put_text(out, "action", event->name);
        put_text(out, "target", target);
        put_number(out, "score", event->value);
        break;
    case PK_EVENT_DUTY:
        put_text(out, "duty", event->name);
        put_text(out, "ward", target);
        break;
    case PK_EVENT_DOOR:
        put_text(out, "name", event->name);
        put_bool(out, "open", event->to);
        break;
    case PK_EVENT_INTENT: put_bool(out, "moving", event->to); /* fall through */
    case PK_EVENT_STUCK:
    case PK_EVENT_CONNECTION: put_position(out, "to", event->position); /* fall through */
    default:
        if (*event->name) put_text(out, "name", event->name);
        if (*event->text || event->kind == PK_EVENT_LOG) put_text(out, "text", event->text);
    }
}

void json_line_event(Buffer *out, const pk_sandbox *sandbox, const pk_event *event) {
    json_line_open(out, event->time, pk_story_kind(event));
    put_text(out, "agent", pk_sandbox_get_name(sandbox, event->agent));
    put_details(out, event, pk_sandbox_get_name(sandbox, event->target));
    json_line_close(out);
}

void json_line_state(Buffer *out, double time, const pk_body *body) {
    json_line_open(out, time, "state");
    put_text(out, "agent", body->name);
    put_position(out, "at", body->position);
    json_key(out, "facing");
    json_float(out, body->facing);
    put_number(out, "health", body->health);
    json_line_close(out);
}
