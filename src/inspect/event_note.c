#include "inspect/event_note.h"

#include <float.h>

/* The most common fields have the lowest bits, so that most masks fit in one byte. */
enum {
    NOTED_AGENT = 1 << 0,
    NOTED_NAME = 1 << 1,
    NOTED_TEXT = 1 << 2,
    NOTED_DETAIL = 1 << 3,
    NOTED_TO = 1 << 4,
    NOTED_FROM = 1 << 5,
    NOTED_FLOAT_VALUE = 1 << 6,
    NOTED_DOUBLE_VALUE = 1 << 7,
    NOTED_TARGET = 1 << 8,
    NOTED_SUBJECT = 1 << 9,
    NOTED_POSITION = 1 << 10,
    NOTED_AGENT_USER = 1 << 11,
    NOTED_TARGET_USER = 1 << 12
};

static uint32_t noted_fields(const EventNote *note) {
    const pk_event *event = &note->event;
    bool fits_float = fabs(event->value) <= FLT_MAX && (double)(float)event->value == event->value;
    bool placed = event->position.x != 0 || event->position.y != 0 || event->position.z != 0;
    return (event->agent.bits ? NOTED_AGENT : 0) | (note->name ? NOTED_NAME : 0) | (note->text ? NOTED_TEXT : 0) |
           (event->detail ? NOTED_DETAIL : 0) | (event->to ? NOTED_TO : 0) | (event->from ? NOTED_FROM : 0) |
           (fits_float && event->value != 0 ? NOTED_FLOAT_VALUE : 0) | (fits_float ? 0 : NOTED_DOUBLE_VALUE) |
           (event->target.bits ? NOTED_TARGET : 0) | (event->subject ? NOTED_SUBJECT : 0) |
           (placed ? NOTED_POSITION : 0) | (note->has_agent_user ? NOTED_AGENT_USER : 0) |
           (note->has_target_user ? NOTED_TARGET_USER : 0);
}

void pki_event_note_write(const EventNote *note, Writer *out) {
    const pk_event *event = &note->event;
    uint32_t fields = noted_fields(note);
    pki_write_fixed(out, event->kind, 1);
    pki_write_varint(out, fields);
    if (fields & NOTED_AGENT) pki_write_id(out, event->agent.bits);
    if (fields & NOTED_NAME) pki_write_varint(out, note->name);
    if (fields & NOTED_TEXT) pki_write_varint(out, note->text);
    if (fields & NOTED_DETAIL) pki_write_varint(out, event->detail);
    if (fields & NOTED_TO) pki_write_signed(out, event->to);
    if (fields & NOTED_FROM) pki_write_signed(out, event->from);
    if (fields & NOTED_FLOAT_VALUE) pki_write_float(out, (float)event->value);
    if (fields & NOTED_DOUBLE_VALUE) pki_write_double(out, event->value);
    if (fields & NOTED_TARGET) pki_write_id(out, event->target.bits);
    if (fields & NOTED_SUBJECT) pki_write_id(out, event->subject);
    if (fields & NOTED_POSITION) pki_write_vec3(out, event->position);
    if (fields & NOTED_AGENT_USER) pki_write_varint(out, event->agent_user);
    if (fields & NOTED_TARGET_USER) pki_write_varint(out, event->target_user);
}

void pki_event_note_read(Reader *reader, EventNote *note) {
    *note = (EventNote){.event.kind = (pk_event_kind)pki_read_fixed(reader, 1)};
    pk_event *event = &note->event;
    uint64_t fields = pki_read_varint(reader);
    if (fields & NOTED_AGENT) event->agent.bits = pki_read_id(reader);
    if (fields & NOTED_NAME) note->name = pki_read_varint(reader);
    if (fields & NOTED_TEXT) note->text = pki_read_varint(reader);
    if (fields & NOTED_DETAIL) event->detail = (uint32_t)pki_read_varint(reader);
    if (fields & NOTED_TO) event->to = (int32_t)pki_read_signed(reader);
    if (fields & NOTED_FROM) event->from = (int32_t)pki_read_signed(reader);
    if (fields & NOTED_FLOAT_VALUE) event->value = pki_read_float(reader);
    if (fields & NOTED_DOUBLE_VALUE) event->value = pki_read_double(reader);
    if (fields & NOTED_TARGET) event->target.bits = pki_read_id(reader);
    if (fields & NOTED_SUBJECT) event->subject = pki_read_id(reader);
    if (fields & NOTED_POSITION) event->position = pki_read_vec3(reader);
    note->has_agent_user = fields & NOTED_AGENT_USER;
    note->has_target_user = fields & NOTED_TARGET_USER;
    if (note->has_agent_user) event->agent_user = pki_read_varint(reader);
    if (note->has_target_user) event->target_user = pki_read_varint(reader);
}
