/* Why an agent does what it does, in plain sentences and as JSON. docs/recording.md lists the fields. */
#ifndef APPS_COMMON_EXPLAIN_H
#define APPS_COMMON_EXPLAIN_H

#include "common/json_values.h"
#include "picket/recording.h"

/* Starts zeroed. Each call below replaces both. */
typedef struct Explanation {
    Buffer text;  /* lines under headings, safe for a terminal */
    json_t *json; /* one object, whose parts each hold their sentence as "text" */
} Explanation;

void explanation_free(Explanation *explanation);

/* Of a world as it is now. With a null `about`, the nearest hostile agent stands in. */
pk_status explain_live(const pk_world *world, pk_agent_id agent, pk_agent_id about, Explanation *out, pk_error *error);
/* Of a recording, just after the step at `time`, with what led up to it. Seek again before using the recording's world.
 */
pk_status explain_recorded(pk_recording *recording, double time, pk_agent_id agent, pk_agent_id about, Explanation *out,
                           pk_error *error);

/* An agent's name, or "#N" for one that has none, where N counts from 1 in order of appearance. */
void recorded_agent_label(const pk_recording *recording, pk_agent_id agent, double time, Buffer *out);
/* The inverse; null if there is no such agent. */
pk_agent_id recorded_agent_find(const pk_recording *recording, const char *label, double time);

#endif
