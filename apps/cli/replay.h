/* Feeding a recording to the checker of an `expect` section. */
#ifndef CLI_REPLAY_H
#define CLI_REPLAY_H

#include "picket/recording.h"
#include "picket/sandbox.h"

/* Starts zeroed but for `recording`, and must not move. */
typedef struct Replay {
    pk_recording *recording;
    pk_checker *checker;
    pk_moment moment;
    uint32_t revision; /* of the checker's world */
    pk_event *events;
    uint32_t capacity;
} Replay;

/* Goes through the whole recording, after which the checker has its verdicts. Problems are added to `assets`. */
pk_status replay_check(Replay *replay, pk_assets *assets, pk_error *error);
/* Leaves the recording open. */
void replay_free(Replay *replay);

#endif
