/* Opening the stored files of any format version. A Game is the test's state, and `stop` its teardown. */
#ifndef TESTS_COMPATIBILITY_GAME_H
#define TESTS_COMPATIBILITY_GAME_H

#include "picket/sandbox.h"
#include "support/worlds.h"

typedef struct Game {
    pk_assets *assets;
    pk_level *level;
    pk_sandbox *sandbox;
    pk_world *world;
} Game;

Game *start(void **state, pk_assets *assets, pk_level *level);
Game *start_from_pack(void **state, const char *path);
int stop(void **state);
void assert_story_ends_as_expected(const Game *game, uint32_t expectations);
pk_agent_id named(const pk_world *world, const char *name);
void assert_doing(const pk_world *world, const char *agent, const char *action);
void load_save(const Game *game, const char *path);
pk_recording *open_recording(const char *path);

#endif
