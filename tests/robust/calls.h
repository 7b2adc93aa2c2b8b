/* Random calls of the public API, with arguments that are mostly sound and often not. */
#ifndef TESTS_ROBUST_CALLS_H
#define TESTS_ROBUST_CALLS_H

#include "support/full_game.h"

enum {
    POOL_SIZE = 24
};

typedef struct Caller {
    uint64_t stream;
    pk_sandbox *sandbox;
    pk_world *world;
    pk_assets *assets;
    pk_recorder *recorder;
    /* Some of these go stale. */
    pk_agent_id agents[POOL_SIZE];
    pk_squad_id squads[POOL_SIZE];
    pk_signal_id signals[POOL_SIZE];
    uint32_t callback_depth;
    uint8_t save[1 << 18], snapshot[1 << 19];
    size_t save_size, snapshot_size;
    uint64_t snapshot_hash;
    uint32_t accepted, refused;
} Caller;

/* It may come from inside a callback. */
void make_random_call(Caller *caller);

#endif
