/* Recordings in memory, and a small scene with something of everything to record. */
#ifndef TESTS_INSPECT_TAPES_H
#define TESTS_INSPECT_TAPES_H

#include "support/worlds.h"

#define ALL_KINDS UINT64_MAX

typedef struct Bytes {
    uint8_t *at;
    size_t size;
} Bytes;

/* A pk_sink_fn that appends to a Bytes. The caller frees `at`. */
bool keep_bytes(void *bytes, const void *data, size_t size);
/* With a null `bytes` it keeps a ring. */
pk_recorder_def recorder_def(Bytes *bytes, double interval);
pk_recorder *start_recorder(pk_world *world, const pk_recorder_def *def);
pk_recording *open_bytes(const Bytes *bytes);
pk_recording_info recording_info(const pk_recording *recording);
pk_moment recording_moment(const pk_recording *recording, double time);
pk_world *seek_to(pk_recording *recording, double time);
uint32_t count_events(const pk_recording *recording, uint64_t kinds, pk_agent_id agent);

typedef struct Yard {
    pk_level *level;
    pk_world *world;
    pk_agent_id guard, thief;
} Yard;

extern const char yard_assets[];

/* A guard, a squad and a thief in two rooms with a door. `def` may be null. */
Yard yard_create(pk_world_def *def);
/* Swaps in a dynamic sequence and an action of the host's, which a reader has only stand-ins for. */
void yard_use_own_nodes(Yard *yard);
/* The host's part, then one step. The door opens at 1 s, and a visitor comes at 2 s and goes at 3. */
void yard_step(Yard *yard);
void yard_run_until(Yard *yard, double time);
void yard_destroy(Yard *yard);
/* The hash of a world's state once it is loaded into a yard, which drops what only stand-ins have. */
uint64_t yard_hash(const pk_world *world);
/* The yard's first `seconds`, complete. */
Bytes record_yard(double seconds, double interval);

#endif
