/* What the timeline needs to send events to state machines, and to add and remove spots. */
#ifndef SANDBOX_TIMELINE_BRAINS_H
#define SANDBOX_TIMELINE_BRAINS_H

#include "state.h"

typedef struct TimelineSpot {
    const char *tag;
    pk_vec3 at;
    float facing; /* NaN for none */
} TimelineSpot;

extern const pk_schema pks_timeline_spot_schema;
/* `item` may be no item. */
TimelineSpot pks_spot_read(const Script *script, pk_item item);
pk_status pks_spot_add(pk_sandbox *sandbox, const TimelineSpot *spot);
/* PK_ERROR_STALE_ID if no such spot is there. */
pk_status pks_spot_remove(pk_sandbox *sandbox, const TimelineSpot *spot);

typedef LIST(const char *) EventNames;
/* Lists the events that the compiled trees have transitions on. The caller frees `out->at`. */
void pks_events_list(const Script *script, EventNames *out);
/* Reports the event that `item` names unless it is known. `item` may be no item. */
void pks_event_check(const Script *script, const EventNames *known, pk_item item);
pk_status pks_event_send_to_all(pk_sandbox *sandbox, const char *event);

#endif
