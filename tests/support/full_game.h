/* A game that uses every part of Picket at once, for the tests that try to break it. Nothing here needs cmocka. */
#ifndef TESTS_SUPPORT_FULL_GAME_H
#define TESTS_SUPPORT_FULL_GAME_H

#include "picket/sandbox.h"

#define FULL_GAME_PATH PICKET_SOURCE_DIR "/tests/support/full_game.yaml"

/* Called from inside the host's callbacks, for a test that does something to the world there. */
typedef struct Meddler {
    void (*meddle)(void *user, pk_world *world, pk_agent_id agent);
    void *user;
} Meddler;

/* The `declare` of a pk_sandbox_def. `meddler` may be null, and must outlive the world. */
pk_status full_game_declare(void *meddler, pk_world *world);
/* `def` and `meddler` may be null. */
pk_status full_game_start(pk_assets *assets, const pk_level *level, const pk_world_def *def, Meddler *meddler,
                          pk_sandbox **out, pk_error *error);
/* The host's part between two steps: it finishes commands and answers tickets. */
void full_game_serve(pk_world *world);

#endif
