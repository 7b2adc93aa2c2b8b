/* A scenario with a player in it, and no window: this is all that the games ask of Picket to run.
 *
 * Nothing here decides anything for an NPC. The game says what the player does, steps the world, and reads it. */
#ifndef APPS_PLAY_GAME_H
#define APPS_PLAY_GAME_H

#include "common/list.h"
#include "common/plan.h"
#include "common/scenario.h"
#include "picket/recording.h"
#include "rules.h"

#define RECORDED_SECONDS 60
#define SUPPORT_FIRE_SECONDS 5

/* What the player wants in one step. */
typedef struct Controls {
    pk_vec3 move; /* a direction, or zero */
    pk_vec3 aim;  /* a point; its height is ignored */
    bool run, crouch, shoot;
    bool throw_stone, use, order_fire, next_formation; /* once for each press */
} Controls;

enum {
    PLAYING,
    ESCAPED,
    VICTORIOUS,
    CAUGHT,
    KILLED
};

/* The game's own state. It is a record of the world, so saves, hashes and recordings cover it. */
typedef struct Progress {
    double ended_at;
    double thrown_at, lands_at;
    pk_vec3 stone_from, stone_to;
    uint32_t outcome;
    bool has_prize, stone_flies;
} Progress;

typedef struct Game {
    char *path;
    Scenario scenario;
    Rules rules;
    pk_sandbox *sandbox;
    pk_world *world;
    pk_recorder *recorder;
    pk_agent_id player;
    LIST(pk_door_def) doors;
    LIST(pk_light_def) lamps;
    LIST(pk_body) bodies; /* the living, as of the last step */
    pk_files *refused;    /* the files of an edit that has mistakes, which are watched in place of the scenario's */
    Buffer problems;      /* why the file was last refused, one a line; empty if it was not */
} Game;

/* On failure `problems` tells why. Close the game either way. */
bool game_open(Game *game, const char *path);
void game_close(Game *game);
pk_status game_restart(Game *game, pk_error *error);
/* One step of the scenario's length. Its events are then those of pk_sandbox_get_events, with these of the game's own:
 * "throw", "door", "lamp", "prize", "order_fire", "formation", "won" and "lost". */
pk_status game_step(Game *game, const Controls *controls, pk_error *error);
/* Reads the world again after its state was replaced. */
void game_refresh(Game *game);

/* Valid until the world is loaded. */
Progress *game_progress(const Game *game);
/* False if the player is dead. */
bool game_get_player(const Game *game, pk_agent_info *out);
/* False unless the player leads a squad. */
bool game_get_squad(const Game *game, pk_squad_info *out);
void game_post(const Game *game, const char *name, const char *text, pk_vec3 position);

/* player.c */

typedef struct Usable {
    enum {
        USABLE_NONE,
        USABLE_DOOR,
        USABLE_LAMP
    } kind;
    uint32_t index;
    pk_vec3 position;
} Usable;

void player_act(Game *game, const Controls *controls);
/* Whether no wall or closed door lies between the player and a place on the floor. */
bool player_can_touch(const Game *game, pk_vec3 place);
/* The nearest door or lamp within reach. */
Usable player_find_usable(const Game *game);
/* Where a stone that is thrown at `aim` comes down. */
pk_vec3 player_find_landing(const Game *game, pk_vec3 aim);

/* game_files.c */

typedef enum Reload {
    RELOAD_UNCHANGED,
    RELOAD_REFUSED,  /* `problems` tells why, and the old files go on running */
    RELOAD_LIVE,     /* the game went on where it was */
    RELOAD_RESTARTED /* the level is another one */
} Reload;

/* Takes up the scenario's files if they were edited. */
Reload game_reload(Game *game);
pk_status game_save(const Game *game, const char *path, pk_error *error);
pk_status game_load(Game *game, const char *path, pk_error *error);
/* Writes the last RECORDED_SECONDS, or a little more. */
pk_status game_write_recording(const Game *game, const char *path, pk_error *error);

#endif
