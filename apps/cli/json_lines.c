#include "json_lines.h"

#include <string.h>

json_t *json_line_open(double time, const char *kind) {
    return json_pack("{so so}", "t", number_to_json(time), "event", text_to_json(kind));
}

void json_line_close(Buffer *out, json_t *line) {
    buffer_add_json(out, line);
    buffer_add(out, "\n");
}

static void put_awareness(json_t *line, const pk_event *event, const char *target) {
    json_object_set_new(line, "target", text_to_json(target));
    json_object_set_new(line, "sense", text_to_json(pk_sense_text(event->detail)));
    json_object_set_new(line, "from", text_to_json(pk_awareness_text((pk_awareness)event->from)));
    json_object_set_new(line, "to", text_to_json(pk_awareness_text((pk_awareness)event->to)));
    json_object_set_new(line, "at", position_to_json(event->position));
    json_object_set_new(line, "sensed_at", number_to_json(event->value));
    if (*event->name) json_object_set_new(line, "sensor", text_to_json(event->name));
    if (*event->text) json_object_set_new(line, "tag", text_to_json(event->text));
}

static void put_combat(json_t *line, const pk_event *event, const char *target) {
    if (target || strcmp(event->name, "hit") == 0 || strcmp(event->name, "death") == 0)
        json_object_set_new(line, "by", text_to_json(target));
    if (*event->text) json_object_set_new(line, "text", text_to_json(event->text));
    if (strcmp(event->name, "hit") == 0) {
        json_object_set_new(line, "damage", number_to_json(event->value));
        json_object_set_new(line, "shielded", json_boolean(event->detail));
    }
    json_object_set_new(line, "at", position_to_json(event->position));
}

static void put_details(json_t *line, const pk_event *event, const char *target) {
    switch (event->kind) {
    case PK_EVENT_AWARENESS: put_awareness(line, event, target); break;
    case PK_EVENT_GAME: put_combat(line, event, target); break;
    case PK_EVENT_ACTION:
    case PK_EVENT_NODE:
        json_object_set_new(line, "action", text_to_json(event->name));
        json_object_set_new(line, "phase", text_to_json(pk_story_phase(event)));
        break;
    case PK_EVENT_CHOICE:
        json_object_set_new(line, "action", text_to_json(event->name));
        json_object_set_new(line, "target", text_to_json(target));
        json_object_set_new(line, "score", number_to_json(event->value));
        break;
    case PK_EVENT_DUTY:
        json_object_set_new(line, "duty", text_to_json(event->name));
        json_object_set_new(line, "ward", text_to_json(target));
        break;
    case PK_EVENT_LOG:
        json_object_set_new(line, "text", text_to_json(event->text));
        if (*event->name) json_object_set_new(line, "tag", text_to_json(event->name));
        break;
    case PK_EVENT_SPOT: json_object_set_new(line, "at", position_to_json(event->position)); /* fall through */
    case PK_EVENT_TOKEN:
        json_object_set_new(line, "name", text_to_json(event->name));
        json_object_set_new(line, "held", json_boolean(event->to));
        break;
    case PK_EVENT_DOOR:
        json_object_set_new(line, "name", text_to_json(event->name));
        json_object_set_new(line, "open", json_boolean(event->to));
        break;
    case PK_EVENT_OBSTACLE:
    case PK_EVENT_AREA:
        json_object_set_new(line, "at", position_to_json(event->position));
        json_object_set_new(line, "removed", json_boolean(event->detail == PK_SHAPE_REMOVED)); /* fall through */
    case PK_EVENT_LOCK:
    case PK_EVENT_CONNECTION_SWITCH:
        json_object_set_new(line, "name", text_to_json(event->name));
        json_object_set_new(line, event->kind == PK_EVENT_LOCK ? "locked" : "on", json_boolean(event->to));
        break;
    case PK_EVENT_INTENT: json_object_set_new(line, "moving", json_boolean(event->to)); /* fall through */
    case PK_EVENT_STUCK:
    case PK_EVENT_CONNECTION: json_object_set_new(line, "to", position_to_json(event->position)); /* fall through */
    default:
        if (*event->name) json_object_set_new(line, "name", text_to_json(event->name));
        if (*event->text) json_object_set_new(line, "text", text_to_json(event->text));
    }
}

void json_line_event(Buffer *out, const pk_sandbox *sandbox, const pk_event *event) {
    json_t *line = json_line_open(event->time, pk_story_kind(event));
    json_object_set_new(line, "agent", text_to_json(pk_sandbox_get_name(sandbox, event->agent)));
    put_details(line, event, pk_sandbox_get_name(sandbox, event->target));
    json_line_close(out, line);
}

void json_line_state(Buffer *out, double time, const pk_body *body) {
    json_t *line = json_line_open(time, "state");
    json_object_set_new(line, "agent", text_to_json(body->name));
    json_object_set_new(line, "at", position_to_json(body->position));
    json_object_set_new(line, "facing", float_to_json(body->facing));
    json_object_set_new(line, "health", number_to_json(body->health));
    json_line_close(out, line);
}
