/* Which events are too routine to record. A loop that sets a key in every step would otherwise fill the recording, and
 * frames show its effect anyway. */
#ifndef PKI_INSPECT_ABRIDGE_H
#define PKI_INSPECT_ABRIDGE_H

#include "picket/events.h"

typedef struct Streak {
    uint64_t what; /* a hash */
    uint32_t step, length;
} Streak;

/* All zero at first. Two streaks that hash to one place reset each other, which only means that more events are
 * recorded. */
typedef struct Abridger {
    Streak streaks[8192];
    pk_agent_id starter; /* whose leaf started in the last event that was kept, or null */
    uint32_t started_node;
    uint64_t started_step;
} Abridger;

typedef enum Abridgement {
    ABRIDGE_KEEP,
    ABRIDGE_DROP,
    ABRIDGE_DROP_WITH_LAST /* it ends the leaf that the last event started */
} Abridgement;

Abridgement pki_abridge(Abridger *abridger, const pk_event *event, uint64_t step);

#endif
