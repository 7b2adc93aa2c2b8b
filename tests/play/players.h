/* Scripted players. They have the controls that a person has, and no others. */
#ifndef TESTS_PLAY_PLAYERS_H
#define TESTS_PLAY_PLAYERS_H

#include "play/game.h"
#include "support/test.h"

/* Fails the test if the file has mistakes. */
void open_game(Game *game, const char *path);
void step_game(Game *game, Controls controls);
/* With the same controls throughout. */
void play_for(Game *game, Controls controls, double seconds);
pk_vec3 position_of(const Game *game, const char *name);
/* The direction of the shortest way from the player to a place. */
pk_vec3 way_to(const Game *game, pk_vec3 goal);

/* Runs straight for the prize, then for the exit. */
Controls careless_thief(const Game *game);
/* Advances on the nearest enemy, fires at whoever is in sight, and waits to be healed. */
Controls commander(const Game *game);

bool is_enemy(const Game *game, pk_agent_id agent);

#endif
