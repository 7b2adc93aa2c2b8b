/* The sandbox: a small reference game that runs scenarios. It adds named bodies, health, bullets, a timeline and
 * expectations to a world, through the public API alone. Positions are in the axes of asset files.
 *
 * All its state lives in its world, so that world's hash, saves and snapshots cover it. */
#ifndef PICKET_SANDBOX_H
#define PICKET_SANDBOX_H

#include "picket/picket.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The height above the shooter's feet at which bullets fly, in metres. */
#define PK_BULLET_HEIGHT 1.2f

typedef struct pk_sandbox pk_sandbox;
typedef struct pk_checker pk_checker;

typedef struct pk_sandbox_def {
    uint32_t size;
    uint32_t has_seed; /* 1: `seed` overrides the scenario's. Default 0. */
    uint64_t seed;
    const pk_world_def *world; /* the level, jobs, allocator and clock; null for the defaults. Its seed is not used. */
    /* Registers the host's own inputs and actions on a new world, before the assets are compiled; may be null. */
    pk_status (*declare)(void *user, pk_world *world);
    void *user;
    const void *reserved_pointer;
} pk_sandbox_def;

PK_API void pk_sandbox_def_init(pk_sandbox_def *def, uint32_t size);
/* Checks the whole scenario and spawns its agents. With PK_ERROR_ASSETS, every problem has been added to `assets`.
 * `def` may be null. */
PK_API pk_status pk_sandbox_create(const pk_sandbox_def *def, pk_assets *assets, pk_sandbox **out, pk_error *error);
PK_API void pk_sandbox_destroy(pk_sandbox *sandbox);
/* The sandbox owns it. Use it freely, but step it, load it and set its assets through the sandbox. */
PK_API pk_world *pk_sandbox_get_world(const pk_sandbox *sandbox);
/* The top-level keys that the sandbox reads. The entries of `agents` also take any key of a type. */
PK_API const pk_schema *pk_sandbox_get_schema(void);

/* Swaps the assets of a running sandbox, keeping its level. Agents and squads that are new to the file appear, and
 * those that left it go. On failure the old assets go on running. */
PK_API pk_status pk_sandbox_reload(pk_sandbox *sandbox, pk_assets *assets, pk_error *error);
/* Takes what pk_world_save gave, and pk_world_snapshot. A load that fails leaves the world as it was. */
PK_API pk_status pk_sandbox_load(pk_sandbox *sandbox, const void *save, size_t size, pk_error *error);
PK_API pk_status pk_sandbox_restore(pk_sandbox *sandbox, const void *snapshot, size_t size, pk_error *error);

/* Runs the timeline entries that are due, then combat, then the world, for 1 / step_rate seconds. */
PK_API pk_status pk_sandbox_step(pk_sandbox *sandbox, pk_error *error);
PK_API double pk_sandbox_get_dt(const pk_sandbox *sandbox);
PK_API double pk_sandbox_get_duration(const pk_sandbox *sandbox);
/* Whether the world's time is at or past `time`, allowing for rounding. */
PK_API bool pk_sandbox_has_reached(const pk_sandbox *sandbox, double time);

/* The events of the last step, which the sandbox has polled from the world; valid until the next step. Its own are
 * PK_EVENT_GAME, with these names:
 *   "shot"  `position` (the muzzle)
 *   "hit"   `target` (who did it, or null), `value` (the damage), `position`, `detail` (1 if a shield took some)
 *   "death" `target` (who did it, or null), `position` */
PK_API const pk_event *pk_sandbox_get_events(const pk_sandbox *sandbox, uint32_t *count);

/* An event's kind as files write it: a game's own event goes by its name. Never null. */
PK_API const char *pk_story_kind(const pk_event *event);
/* Of a PK_EVENT_ACTION: "start", "success", "failure" or "abort". */
PK_API const char *pk_story_phase(const pk_event *event);
/* Tells an event in a plain sentence, cut to fit. `agent` and `target` are names, or null. */
PK_API void pk_story_tell(const pk_event *event, const char *agent, const char *target, char *out, size_t capacity);

/* The dead keep their names and their ids. Null for a name that the scenario does not have. */
PK_API pk_agent_id pk_sandbox_find_agent(const pk_sandbox *sandbox, const char *name);
PK_API pk_squad_id pk_sandbox_find_squad(const pk_sandbox *sandbox, const char *name);
/* Null for the null id, or for an agent that the sandbox never knew. */
PK_API const char *pk_sandbox_get_name(const pk_sandbox *sandbox, pk_agent_id agent);

typedef struct pk_body {
    pk_agent_id agent;
    pk_agent_id healing; /* whom it healed in the last step, or null */
    double health, max_health;
    pk_vec3 position;
    float facing, radius;
    float shield;            /* the share of a bullet's damage from the front that it stops */
    const char *name, *team; /* never null; they last as long as the world */
} pk_body;

typedef struct pk_bullet {
    pk_agent_id shooter; /* who may be dead */
    pk_vec3 position, velocity;
    const char *team; /* never null */
    const void *reserved_pointer;
} pk_bullet;

/* The living, in the order spawned. */
PK_API pk_status pk_sandbox_get_bodies(const pk_sandbox *sandbox, pk_body *out, uint32_t capacity, uint32_t stride,
                                       uint32_t *count);
PK_API pk_status pk_sandbox_get_bullets(const pk_sandbox *sandbox, pk_bullet *out, uint32_t capacity, uint32_t stride,
                                        uint32_t *count);
/* The one team left, once its last enemy has been killed; else null. An agent with no team goes by its name. */
PK_API const char *pk_sandbox_get_winner(const pk_sandbox *sandbox);

/* A player's controls. Each takes effect in the next step. */

/* Walks at `velocity`, sliding along walls, until told otherwise. With an `aim` it faces that point and turns its
 * squad's formation to it; with null it faces the way it walks. */
PK_API pk_status pk_sandbox_drive(pk_sandbox *sandbox, pk_agent_id agent, const pk_vec3 *velocity, const pk_vec3 *aim);
/* Fires once towards `at`, unless the agent's last shot was less than its `shot_interval` ago. */
PK_API pk_status pk_sandbox_shoot(pk_sandbox *sandbox, pk_agent_id agent, const pk_vec3 *at);
/* Takes health at once, and kills at zero. `by` may be null. */
PK_API pk_status pk_sandbox_damage(pk_sandbox *sandbox, pk_agent_id agent, double damage, pk_agent_id by);

/* The checker of an `expect` section. A sandbox feeds its own; make another to check events from elsewhere. */

/* Null if no agent has that name. */
typedef pk_agent_id (*pk_find_agent_fn)(void *user, const char *name);

typedef struct pk_verdict {
    uint32_t met;
    uint32_t line, column;
    uint32_t reserved;
    const char *file;    /* null for what was built in code */
    const char *claim;   /* what was expected */
    const char *outcome; /* what happened, in one or more lines */
    uint32_t open;       /* 1 if it is met so far, but a longer run could still break it */
    uint32_t reserved2;
} pk_verdict;

/* Valid until the sandbox is reloaded. */
PK_API pk_checker *pk_sandbox_get_checker(const pk_sandbox *sandbox);
/* Expressions are compiled against `world`, and names are checked with `find_agent`. Problems are added to `assets`.
 * Destroy it before the world. */
PK_API pk_status pk_checker_create(pk_world *world, pk_assets *assets, pk_find_agent_fn find_agent, void *user,
                                   pk_checker **out);
PK_API void pk_checker_destroy(pk_checker *checker);
/* Moves a checker of pk_checker_create to another world, keeping what it has seen. Pass null before the old one is
 * destroyed. An expression that the new world cannot compile has no value there. */
PK_API pk_status pk_checker_set_world(pk_checker *checker, pk_world *world);
/* `agent` and `target` are the names of the event's, or null. */
PK_API void pk_checker_feed(pk_checker *checker, const pk_event *event, const char *agent, const char *target);
/* Whether pk_checker_observe would look at the world at that time. */
PK_API bool pk_checker_is_due(const pk_checker *checker, double time);
/* Tests the expressions that are due. Call it whenever the world has come to a new `time`. */
PK_API void pk_checker_observe(pk_checker *checker, double time);
PK_API uint32_t pk_checker_count(const pk_checker *checker);
/* Judges as if the run ended now. A claim whose window lies outside the run is not met. The texts are valid until the
 * next call. */
PK_API pk_status pk_checker_get_verdict(pk_checker *checker, uint32_t index, pk_verdict *out, uint32_t size);

#ifdef __cplusplus
}
#endif
#endif
