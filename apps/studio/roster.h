/* Every agent that ever appears in a recording. The page identifies one by its `place`, its index in this list,
 * since names need not be unique. */
#ifndef APPS_STUDIO_ROSTER_H
#define APPS_STUDIO_ROSTER_H

#include "picket/recording.h"

/* Starts zeroed. */
typedef struct Roster {
    pk_recorded_agent *agents; /* in order of appearance */
    struct RosterKey *by_id;
    uint32_t count;
} Roster;

void roster_update(Roster *roster, const pk_recording *recording);
void roster_free(Roster *roster);
/* The place of the agent that had that id at that time, or -1. After a load, another agent may have the same id. */
int32_t roster_find(const Roster *roster, pk_agent_id id, double time);

#endif
