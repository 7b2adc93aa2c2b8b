/* An event in a recording: its kind, a varint with a bit for each field that is not zero, and those fields. */
#ifndef PKI_INSPECT_EVENT_NOTE_H
#define PKI_INSPECT_EVENT_NOTE_H

#include "inspect/recording_format.h"
#include "picket/events.h"

typedef struct EventNote {
    pk_event event;      /* with no time and no texts */
    uint64_t name, text; /* their numbers since the last key */
    /* Where these are false, the value is the one that the agent was introduced with. */
    bool has_agent_user, has_target_user;
} EventNote;

void pki_event_note_write(const EventNote *note, Writer *out);
/* From its first byte. */
void pki_event_note_read(Reader *reader, EventNote *note);

#endif
