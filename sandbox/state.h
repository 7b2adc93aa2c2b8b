/* The sandbox itself. What changes as it runs is in the world's records; the rest is a cache or comes from the assets.
 */
#ifndef SANDBOX_STATE_H
#define SANDBOX_STATE_H

#include "script.h"

/* A time for "never": so far back that every interval has passed since. */
#define LONG_AGO (-1e9)

/* Who struck whom, when, and from where. */
typedef struct Hit {
    double time;
    uint64_t by;
    pk_vec3 from;
} Hit;

/* One for each agent that was ever spawned. Ids are plain numbers here, since they outlive their agents. While trees
 * run in parallel, an agent writes only its own `aim`, `trigger`, `aiming`, `patient` and `heal_seconds`. */
typedef struct Body {
    uint64_t id;
    uint64_t patient, healing; /* whom its tree wants healed, and whom it healed in the last step */
    double heal_seconds;
    double ready_at; /* for its next shot */
    double hit_at;
    Hit own, mates; /* the latest enemy hit on this agent, and on a nearby mate */
    pk_vec3 aim;
    pk_name name;
    pk_name team; /* the team that it was on when it was killed */
    bool trigger; /* fire at `aim` if ready */
    bool aiming;  /* a `shoot` node runs */
    bool faced;   /* combat set its facing, and must release it */
    bool killed;
    bool listed; /* false once a reload has dropped or replaced it */
} Body;

typedef struct Bullet {
    uint64_t shooter;
    double expires_at, damage;
    pk_vec3 position, velocity;
    pk_vec3 origin; /* where the shooter stood */
    pk_name team;
} Bullet;

typedef struct SquadRecord {
    uint64_t id;
    pk_name name;
} SquadRecord;

/* A game's action that a stand-in is performing. */
typedef struct OpenCommand {
    uint64_t ticket; /* zero once it is closed */
    double ends_at;
    bool fails;
} OpenCommand;

typedef struct Progress {
    double timeline_time; /* timeline entries up to this time have run */
    uint64_t last_killer;
    uint64_t luck; /* the random stream of shots */
} Progress;

/* A spatial hash of the bodies' present positions. It is built when combat needs it. */
typedef struct BodyGrid {
    LIST(pk_agent_info) agents;
    LIST(uint32_t) first; /* of each bucket */
    LIST(uint32_t) next;
    float widest; /* radius */
    bool fresh;
} BodyGrid;

struct pk_sandbox {
    Memory memory;
    pk_sandbox_def def;
    pk_world_def world_def;
    pk_world *world;
    Script script;
    pk_checker *checker;

    /* The records. */
    Body *bodies;
    Bullet *bullets;
    SquadRecord *squads;
    OpenCommand *open_commands;
    Progress *progress;
    uint32_t body_count, bullet_count, squad_count, open_command_count;

    Index body_by_id, body_by_name, squad_by_name, open_command_by_ticket;
    BodyGrid grid;
    LIST(pk_event) events;
    LIST(pk_command) commands;
    bool stepping;
};

static inline pk_agent_id body_agent(const Body *body) {
    return (pk_agent_id){body->id};
}

static inline double sandbox_now(const pk_sandbox *sandbox) {
    return pk_world_get_time(sandbox->world);
}

/* records.c */
pk_status pks_records_register(pk_sandbox *sandbox);
/* After the world's state was replaced. */
pk_status pks_records_attach(pk_sandbox *sandbox);
pk_status pks_records_index(pk_sandbox *sandbox);
pk_status pks_resize_bodies(pk_sandbox *sandbox, uint32_t count);
pk_status pks_resize_bullets(pk_sandbox *sandbox, uint32_t count);
pk_status pks_resize_squads(pk_sandbox *sandbox, uint32_t count);
pk_status pks_resize_open_commands(pk_sandbox *sandbox, uint32_t count);
/* Null if there is none; the dead are found too. */
Body *pks_body(const pk_sandbox *sandbox, pk_agent_id agent);
Body *pks_body_named(const pk_sandbox *sandbox, const char *name);
/* Zero if the agent or the property is gone. */
double pks_property(const pk_world *world, pk_agent_id agent, const char *name);

/* spawn.c: makes the world's agents and squads those of the script. */
pk_status pks_spawn_roster(pk_sandbox *sandbox);

/* slips.c: warns of what is valid but probably a mistake. Call it after the agents have spawned. */
pk_status pks_warn_of_slips(pk_sandbox *sandbox, pk_assets *assets);

/* timeline.c */
pk_status pks_timeline_run(pk_sandbox *sandbox, pk_error *error);

/* vocabulary.c: the properties, inputs and actions that the sandbox gives to assets. */
pk_status pks_declare(pk_sandbox *sandbox);
/* Reports the mistakes in their use that the core cannot know of. */
void pks_check_vocabulary(pk_assets *assets);

/* stand_ins.c */
/* Before the world's step: ends the commands that are due. */
pk_status pks_stand_ins_answer(pk_sandbox *sandbox);
/* After it: takes the new commands, so that none waits in the queue, which a save does not hold. */
pk_status pks_stand_ins_listen(pk_sandbox *sandbox, double started_at);

/* body_grid.c */
pk_status pks_grid_refresh(pk_sandbox *sandbox);
typedef void (*VisitFn)(void *data, const pk_agent_info *agent);
/* Visits every body within `reach` of the box from `a` to `b`, ignoring height. It may visit others too, or one twice.
 */
void pks_grid_visit(const BodyGrid *grid, pk_vec3 a, pk_vec3 b, float reach, VisitFn visit, void *data);

/* combat.c */
pk_status pks_combat_step(pk_sandbox *sandbox);
/* Kills the agent if it has no health left. */
pk_status pks_settle_health(pk_sandbox *sandbox, pk_agent_id agent, pk_agent_id by);
/* Turns an agent to a point and holds it there. */
pk_status pks_face_point(pk_world *world, pk_agent_id agent, pk_vec3 point);

#endif
