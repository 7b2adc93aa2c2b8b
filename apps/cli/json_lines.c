#include "json_lines.h"

#include <string.h>

void json_line_open(Buffer *out, double time, const char *kind) {
    buffer_add(out, "{");
    json_put_number(out, "t", time);
    json_put_text(out, "event", kind);
}

void json_line_close(Buffer *out) {
    buffer_add(out, "}\n");
}

static void put_awareness(Buffer *out, const pk_event *event, const char *target) {
    json_put_text(out, "target", target);
    json_put_text(out, "sense", pk_sense_text(event->detail));
    json_put_text(out, "from", pk_awareness_text((pk_awareness)event->from));
    json_put_text(out, "to", pk_awareness_text((pk_awareness)event->to));
    json_put_position(out, "at", event->position);
    json_put_number(out, "sensed_at", event->value);
    if (*event->name) json_put_text(out, "sensor", event->name);
    if (*event->text) json_put_text(out, "tag", event->text);
}

static void put_combat(Buffer *out, const pk_event *event, const char *target) {
    if (target || strcmp(event->name, "hit") == 0 || strcmp(event->name, "death") == 0)
        json_put_text(out, "by", target);
    if (*event->text) json_put_text(out, "text", event->text);
    if (strcmp(event->name, "hit") == 0) {
        json_put_number(out, "damage", event->value);
        json_put_flag(out, "shielded", event->detail);
    }
    json_put_position(out, "at", event->position);
}

static void put_details(Buffer *out, const pk_event *event, const char *target) {
    switch (event->kind) {
    case PK_EVENT_AWARENESS: put_awareness(out, event, target); break;
    case PK_EVENT_GAME: put_combat(out, event, target); break;
    case PK_EVENT_ACTION:
    case PK_EVENT_NODE:
        json_put_text(out, "action", event->name);
        json_put_text(out, "phase", pk_story_phase(event));
        break;
    case PK_EVENT_CHOICE:
        json_put_text(out, "action", event->name);
        json_put_text(out, "target", target);
        json_put_number(out, "score", event->value);
        break;
    case PK_EVENT_DUTY:
        json_put_text(out, "duty", event->name);
        json_put_text(out, "ward", target);
        break;
    case PK_EVENT_DOOR:
        json_put_text(out, "name", event->name);
        json_put_flag(out, "open", event->to);
        break;
    case PK_EVENT_INTENT: json_put_flag(out, "moving", event->to); /* fall through */
    case PK_EVENT_STUCK:
    case PK_EVENT_CONNECTION: json_put_position(out, "to", event->position); /* fall through */
    default:
        if (*event->name) json_put_text(out, "name", event->name);
        if (*event->text || event->kind == PK_EVENT_LOG) json_put_text(out, "text", event->text);
    }
}

void json_line_event(Buffer *out, const pk_sandbox *sandbox, const pk_event *event) {
    json_line_open(out, event->time, pk_story_kind(event));
    json_put_text(out, "agent", pk_sandbox_get_name(sandbox, event->agent));
    put_details(out, event, pk_sandbox_get_name(sandbox, event->target));
    json_line_close(out);
}

void json_line_state(Buffer *out, double time, const pk_body *body) {
    json_line_open(out, time, "state");
    json_put_text(out, "agent", body->name);
    json_put_position(out, "at", body->position);
    json_put_float(out, "facing", body->facing);
    json_put_number(out, "health", body->health);
    json_line_close(out);
}
