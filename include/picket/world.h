/* The world: its agents, teams and time. */
#ifndef PICKET_WORLD_H
#define PICKET_WORLD_H

#include "assets.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PK_MAX_AGENTS 1000000
#define PK_MAX_WORKERS 64
/* The longest step, in seconds. */
#define PK_MAX_DT 3600

typedef struct pk_level pk_level;

typedef void (*pk_job_fn)(void *data, uint32_t job, uint32_t worker);
/* Calls `run(data, job, worker)` once for each job below `job_count`, in any order and on any threads, and returns
 * when all are done. `worker` is below the world's `worker_count`, and no two jobs use one worker at once. */
typedef void (*pk_job_runner_fn)(void *user, pk_job_fn run, void *data, uint32_t job_count);
/* Seconds since any fixed moment. It feeds the statistics alone, never a result. */
typedef double (*pk_clock_fn)(void *user);

typedef struct pk_world_def {
    uint32_t size;
    uint32_t worker_count; /* 1 to PK_MAX_WORKERS; default 1 */
    uint64_t seed;         /* default 1 */
    pk_axes axes;          /* default PK_AXES_GLTF */
    pk_allocator allocator;
    const pk_level *level;       /* shared, not copied: it must outlive the world. Null is an open plane. */
    pk_job_runner_fn job_runner; /* null runs the jobs on the calling thread */
    void *job_runner_user;
    pk_clock_fn clock;
    void *clock_user;
    void *user;
    /* The most agents in one job; 0 leaves it to each phase. Smaller jobs spread a small world over more threads.
     * It can change the order of events, so peers in lockstep must agree on it. */
    uint32_t max_job_size;
    uint32_t reserved;
} pk_world_def;

PK_API void pk_world_def_init(pk_world_def *def, uint32_t size);
/* `def` may be null, for the defaults. */
PK_API pk_status pk_world_create(const pk_world_def *def, pk_world **out, pk_error *error);
/* Aborts every running node first. Never call it from a callback. */
PK_API void pk_world_destroy(pk_world *world);
/* The message of the last call on this world that failed. */
PK_API const char *pk_world_get_error(const pk_world *world);
PK_API void *pk_world_get_user(const pk_world *world);
PK_API const pk_level *pk_world_get_level(const pk_world *world);

/* Compiles the assets against what is registered, and keeps a copy. With agents in the world this is a live reload:
 * state that still fits is kept, by name, and the rest restarts with a PK_EVENT_RESET each. On failure the old
 * assets go on running, and the problems are listed in `assets`. */
PK_API pk_status pk_world_set_assets(pk_world *world, pk_assets *assets);
/* The world's copy, until the next pk_world_set_assets. */
PK_API const pk_assets *pk_world_get_assets(const pk_world *world);

/* Senses and decides at the world's present time, moves bodies over `dt` seconds, then advances the time by `dt`. */
PK_API pk_status pk_world_step(pk_world *world, double dt);
PK_API double pk_world_get_time(const pk_world *world);
PK_API uint64_t pk_world_get_step_count(const pk_world *world);

/* The work of the last step, and its time if the world has a clock. */
typedef struct pk_stats {
    double sense_seconds, squad_seconds, decide_seconds, path_seconds, move_seconds, step_seconds;
    uint64_t state_bytes; /* everything that a snapshot holds */
    uint32_t agents;
    uint32_t looks;          /* sensors that looked */
    uint32_t candidates;     /* signals that they tested */
    uint32_t rays;           /* cast or asked for */
    uint32_t sound_searches; /* sounds spread through the level */
    uint32_t ticks;          /* trees that ran */
    uint32_t path_searches;  /* finished or asked for */
    uint32_t path_work;      /* in the units of the path budget */
    uint32_t movers;         /* agents that were steered */
    uint32_t jobs;
    uint32_t tactics_work; /* on place queries, searches and routes out of sight, in the units of their budget */
    uint32_t layout_work;  /* on the slots of squads, in the same units */
} pk_stats;

PK_API pk_status pk_world_get_stats(const pk_world *world, pk_stats *out, uint32_t size);

/* Interns a text; zero if it is empty or memory ran out. Names last as long as the world. Not for thread-safe
 * callbacks. */
PK_API pk_name pk_name_intern(pk_world *world, const char *text);
/* Never null. */
PK_API const char *pk_name_get_text(const pk_world *world, pk_name name);

typedef uint32_t pk_relation;
enum {
    PK_RELATION_HOSTILE, /* the default between teams */
    PK_RELATION_NEUTRAL,
    PK_RELATION_FRIENDLY
};

/* Holds both ways, and overrides the assets' `relations`. */
PK_API pk_status pk_team_set_relation(pk_world *world, const char *team, const char *other, pk_relation relation);
PK_API pk_status pk_agent_get_relation(const pk_world *world, pk_agent_id agent, pk_agent_id other, pk_relation *out);

/* A kind of agent. Every field is a key of `types` in a file, and the item that pk_assets_add_type returns takes
 * the other keys: signals, reports, set, and the host's properties. */
typedef struct pk_agent_type_def {
    uint32_t size;
    uint32_t sensor_count;
    const char *const *sensors; /* names; any number */
    const char *tree;           /* a name, or null */
    const char *utility;        /* a name, or null; not with a tree */
    const char *base;           /* a type to take the other keys from, or null */
    float speed;                /* metres a second; NaN, the default, is the base's or 3 */
    float radius;               /* NaN, the default, is the base's or 0.4 */
} pk_agent_type_def;

PK_API void pk_agent_type_def_init(pk_agent_type_def *def, uint32_t size);
PK_API pk_item pk_assets_add_type(pk_assets *assets, const char *name, const pk_agent_type_def *def);

typedef struct pk_agent_def {
    uint32_t size;
    uint32_t host_moves; /* 1: Picket never moves this body; the host does, by pk_agent_set_pose. Default 0. */
    uint64_t user;       /* saved, and handed back in callbacks, events and queries */
    const char *type;    /* null: a plain body that can be seen, with no sensors and no brain */
    const char *team;    /* null: a team of its own */
    pk_vec3 position;    /* of its feet */
    float facing;
    const char *name; /* for recordings and messages; may be null */
    const void *reserved_pointer;
} pk_agent_def;

PK_API void pk_agent_def_init(pk_agent_def *def, uint32_t size);
/* Not from a callback. */
PK_API pk_status pk_agent_create(pk_world *world, const pk_agent_def *def, pk_agent_id *out);
/* Aborts its nodes and ends every link to it. From a callback, this happens when the phase is over. */
PK_API pk_status pk_agent_remove(pk_world *world, pk_agent_id agent);
PK_API bool pk_agent_exists(const pk_world *world, pk_agent_id agent);

typedef struct pk_type_change {
    pk_agent_id agent;
    const char *type; /* null: a plain body */
    const void *reserved_pointer;
} pk_type_change;

/* Gives living agents other types, as when a civilian picks up a gun. They keep their ids, boards and squads, and as in
 * a live reload, the links of sensors and the place in a brain that the new type has too. It costs as much as a save
 * and a load, so make a frame's changes in one call. If any is refused, none is made. Not from a callback. */
PK_API pk_status pk_world_set_types(pk_world *world, const pk_type_change *changes, uint32_t count, uint32_t stride);

typedef struct pk_agent_info {
    pk_agent_id id;
    pk_squad_id squad;
    uint64_t user;
    pk_vec3 position, velocity;
    float facing, radius, speed, importance;
    uint32_t crouched;
    uint32_t is_virtual; /* a squad's virtual leader: no body, never sensed */
    const char *name;    /* never null; valid until an agent is created or the world is loaded */
    const char *type;    /* never null */
    const char *team;    /* never null */
    const void *reserved_pointer;
} pk_agent_info;

PK_API pk_status pk_agent_get_info(const pk_world *world, pk_agent_id agent, pk_agent_info *out, uint32_t size);
/* In id order. */
PK_API pk_status pk_world_get_agents(const pk_world *world, pk_agent_info *out, uint32_t capacity, uint32_t stride,
                                     uint32_t *count);

typedef struct pk_pose {
    pk_agent_id agent;
    pk_vec3 position;
    pk_vec3 velocity;
    float facing;
    uint32_t crouched;
} pk_pose;

/* From a callback, this happens when the phase is over. */
PK_API pk_status pk_agent_set_pose(pk_world *world, pk_agent_id agent, const pk_pose *pose, uint32_t size);
PK_API pk_status pk_agent_get_pose(const pk_world *world, pk_agent_id agent, pk_pose *out, uint32_t size);
/* Each pose names its agent. A bad one is skipped, the rest are applied, and the first failure is returned. */
PK_API pk_status pk_world_set_poses(pk_world *world, const pk_pose *poses, uint32_t count, uint32_t stride);
/* In id order. */
PK_API pk_status pk_world_get_poses(const pk_world *world, pk_pose *out, uint32_t capacity, uint32_t stride,
                                    uint32_t *count);

PK_API pk_status pk_agent_set_facing(pk_world *world, pk_agent_id agent, float facing);
/* Crouching lowers its eyes and signals to the type's `crouch_height`. */
PK_API pk_status pk_agent_set_crouched(pk_world *world, pk_agent_id agent, bool crouched);
PK_API pk_status pk_agent_set_speed(pk_world *world, pk_agent_id agent, float speed);
PK_API pk_status pk_agent_set_team(pk_world *world, pk_agent_id agent, const char *team);
/* Level of detail, from 0.01 to 1 (the default). The agent senses and thinks that share as often. */
PK_API pk_status pk_agent_set_importance(pk_world *world, pk_agent_id agent, float importance);

#ifdef __cplusplus
}
#endif
#endif
