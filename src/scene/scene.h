/* The part of the world that every module shares: agents, time, names, hooks, and the modules' own structs.
 *
 * All simulation state is pointer-free and is declared with pki_state_add*, which is what snapshots copy. Anything
 * else is a cache, which a module must be able to rebuild without changing a result. */
#ifndef PKI_SCENE_SCENE_H
#define PKI_SCENE_SCENE_H

#include "base/api.h"
#include "base/clock.h"
#include "base/ids.h"
#include "base/maths.h"
#include "base/names.h"
#include "picket/events.h"
#include "picket/world.h"

enum {
    AGENT_ALIVE = 1,
    AGENT_VIRTUAL = 2, /* no body: never sensed, avoided or hurt */
    AGENT_HOST_MOVES = 4,
    AGENT_LEAVING = 8,   /* its removal is queued or under way */
    AGENT_OWN_SPEED = 16 /* the host set its speed, so a reload leaves that alone */
};

/* While trees run in parallel an agent may change its own `facing`, `random` and `crouched`, so no other may read
 * those. Positions and velocities change only in the move phase and at safe points. */
typedef struct Agent {
    Vec3 position;
    float radius;
    Vec3 velocity;
    float facing;
    uint32_t generation;
    uint8_t flags;
    bool crouched;
    uint16_t name_size;
    pk_name team;  /* zero: a team of its own */
    uint32_t type; /* index among the definitions' types; 0 is the plain type */
    uint64_t user;
    uint64_t random;
    pk_squad_id squad; /* written by the squad module */
    float speed;
    float importance;
    HeapRef name;
    pk_name type_name;
} Agent;

typedef struct Type {
    pk_name name;
    pk_item item; /* a map with the keys of its bases merged in; none for the plain type */
    float speed, radius, crouch_height;
} Type;

typedef struct TeamRelation {
    pk_name team, other;
    pk_relation relation;
} TeamRelation;

/* The compiled assets: immutable, all in `arena`, and replaced whole by a reload. */
typedef struct Definitions {
    Arena arena;
    pk_assets *source;
    Type *types;
    uint32_t type_count;
    uint32_t *type_by_name; /* indexed by pk_name, below `named_count`; PKI_NONE if it is no type's */
    uint32_t named_count;
    TeamRelation *relations;
    uint32_t relation_count;
    struct LevelDefs *level;
    struct DataDefs *data;
    struct TorchDefs *torches;
    struct SenseDefs *senses;
    struct SquadDefs *squads;
    struct PlaceDefs *places;
    struct MoveDefs *move;
    struct DecideDefs *decide;
    struct TokenDefs *tokens;
    struct SpotDefs *spots;
    struct BarkDefs *barks;
} Definitions;

/* Where the world is, which decides what a public call may do. */
typedef enum Moment {
    MOMENT_IDLE,     /* a safe point: the host's own code */
    MOMENT_CALLBACK, /* serial work that may call the host: changes of structure are deferred */
    MOMENT_PARALLEL  /* jobs are running: only their own job contexts and agents may be written */
} Moment;

typedef struct StatePart {
    void *address; /* an Array, unless `item_size` is zero */
    size_t item_size, fixed_size;
    bool per_agent;
} StatePart;

/* What the flight recorder hears. Only `event` is called away from a safe point. */
typedef struct Observer {
    void (*event)(struct Observer *observer, const pk_event *event);
    void (*before_step)(struct Observer *observer);
    void (*after_step)(struct Observer *observer);
    void (*before_destroy)(struct Observer *observer);
} Observer;

struct pk_world {
    pk_allocator allocator;
    Axes axes;
    const pk_level *level;
    Definitions *defs; /* never null */
    Names names;

    /* State. */
    struct Clock {
        Time now;
        uint64_t step;
        uint64_t seed;
        uint64_t spawned; /* agents ever created: it seeds their random streams */
    } clock;
    ARRAY(Agent) agents; /* by index, the dead included */
    Heap agent_names;
    ARRAY(TeamRelation) relations; /* the host's, which override the definitions' */
    struct Census {
        uint32_t alive;
        uint32_t first_free;  /* no index below it is free */
        uint64_t allegiances; /* rises whenever who is hostile to whom may have changed; never saved */
    } census;

    /* The step under way. */
    Time dt;
    Moment moment;
    pk_stats stats;
    bool same_run;    /* during `restored`: a reload or a failed load, so the host still holds what it was handed */
    bool lost_memory; /* an allocation failed where no status could be returned */

    /* Hooks and queues. */
    pk_world_def def;
    pk_error error;
    uint64_t wanted_events; /* a bit for each kind that is enabled or traced */
    Observer *observer;
    uint64_t identity;     /* what its snapshots are known by; zero until the first */
    uint32_t replacements; /* of the whole state, by loads, reloads and snapshots */
    struct EventQueue *events;
    struct JobContexts *job_contexts;
    ARRAY(StatePart) state_parts;
    const struct Module *const *modules;
    uint32_t module_count;
    uint32_t generation;    /* of the definitions */
    bool stale_definitions; /* something was registered since they were compiled */

    pk_status (*recompile)(pk_world *world);

    /* The modules' own. */
    struct LevelState *level_state;
    struct Queries *queries;
    struct Torches *torches;
    struct Registry *registry;
    struct Boards *boards;
    struct Senses *senses;
    struct Decide *decide;
    struct Tokens *tokens;
    struct Spots *spots;
    struct Barks *barks;
    struct Squads *squads;
    struct Movers *movers;
    struct Tactics *tactics;
    struct HostRecords *host_records;
};

/* Sets the world's message and returns `status`. From parallel jobs it only returns it. */
pk_status pki_fail(const pk_world *world, pk_status status, const char *format, ...) PK_PRINTF(3, 4);
pk_status pki_fail_memory(const pk_world *world);
/* "unknown <what> 'x'; did you mean ...", as PK_ERROR_NOT_FOUND. */
struct Nearest;
pk_status pki_fail_unknown(const pk_world *world, const char *what, const struct Nearest *nearest);

/* The opening checks of public calls. Each accepts a null world. `call` is the function's name. */
#define PKI_TRY(expression)                                                                                            \
    do {                                                                                                               \
        pk_status tried = (expression);                                                                                \
        if (tried != PK_OK) return tried;                                                                              \
    } while (0)
/* Refuses any callback. */
pk_status pki_check_idle(const pk_world *world, const char *call);
/* Refuses a thread-safe callback. Other threads are running then, so it leaves no message. */
pk_status pki_check_serial(const pk_world *world);
pk_status pki_check_agent(const pk_world *world, pk_agent_id agent, uint32_t *index);
/* pki_check_serial, then pki_check_agent. */
pk_status pki_check_agent_to_change(const pk_world *world, pk_agent_id agent, uint32_t *index);
/* Converts a host's vector, refusing null, NaN and what is out of bounds. */
pk_status pki_check_vector(const pk_world *world, const pk_vec3 *host, const char *what, Vec3 *out);
pk_status pki_check_number(const pk_world *world, double number, double min, double max, const char *what);
pk_status pki_check_pointer(const pk_world *world, const void *pointer, const char *what);
/* Brings the definitions up to date with what was registered, if this is a safe point. */
pk_status pki_refresh_definitions(pk_world *world);
/* Interns a host's text. */
pk_status pki_intern(pk_world *world, const char *text, pk_name *out);

/* Declare state in a module's `create`; the world frees the arrays. */
bool pki_state_add(pk_world *world, Array *array, size_t item_size, bool per_agent);
bool pki_state_add_fixed(pk_world *world, void *address, size_t size);
#define STATE_ARRAY(world, array) pki_state_add(world, &(array).raw, sizeof *(array).at, false)
#define STATE_HEAP(world, heap) STATE_ARRAY(world, (heap).words)
/* An array with one item for each agent. The scene sizes it, and zeroes an item before `spawn` and after `remove`. */
#define STATE_COLUMN(world, array) pki_state_add(world, &(array).raw, sizeof *(array).at, true)
#define STATE_FIXED(world, member) pki_state_add_fixed(world, &(member), sizeof(member))

/* clang-format off */
PKI_INLINE Vec3 pki_from_host(const pk_world *world, pk_vec3 host) { return pki_axes_in(&world->axes, host); }
PKI_INLINE pk_vec3 pki_to_host(const pk_world *world, Vec3 ours) { return pki_axes_out(&world->axes, ours); }
PKI_INLINE const char *pki_text(const pk_world *world, pk_name name) { return pki_names_text(&world->names, name); }
PKI_INLINE bool pki_agent_alive(const Agent *agent) { return agent->flags & AGENT_ALIVE; }
/* clang-format on */

PKI_INLINE pk_agent_id pki_agent_id(const pk_world *world, uint32_t index) {
    return (pk_agent_id){index == PKI_NONE ? 0 : pki_id(index, world->agents.at[index].generation)};
}

/* PKI_NONE if the id is null or stale. */
PKI_INLINE uint32_t pki_agent_index(const pk_world *world, pk_agent_id id) {
    uint32_t index = pki_id_index(id.bits);
    if (index >= world->agents.count) return PKI_NONE;
    const Agent *agent = &world->agents.at[index];
    return agent->generation == (uint32_t)id.bits && pki_agent_alive(agent) ? index : PKI_NONE;
}

/* Never null. */
const char *pki_agent_name(const pk_world *world, uint32_t index);
/* PKI_NONE if there is no such type. The empty name is the plain type. */
uint32_t pki_type_find(const Definitions *defs, pk_name name);
/* For a name that the host gives: an unknown one fails with the nearest. */
pk_status pki_check_type(const pk_world *world, const char *name, uint32_t *type);

PKI_INLINE void pki_agent_join_team(pk_world *world, Agent *agent, pk_name team) {
    world->census.allegiances += agent->team != team;
    agent->team = team;
}

/* Between two teams. Team zero is a team of one's own, so it is hostile to every team and to itself. */
pk_relation pki_team_relation(const pk_world *world, pk_name team, pk_name other);

PKI_INLINE pk_relation pki_agent_relation(const pk_world *world, uint32_t index, uint32_t other) {
    if (index == other) return PK_RELATION_FRIENDLY;
    return pki_team_relation(world, world->agents.at[index].team, world->agents.at[other].team);
}

/* pk_agent_create for the core's own use, with `flags` such as AGENT_VIRTUAL. At a safe point only. */
pk_status pki_agent_spawn(pk_world *world, const pk_agent_def *def, uint32_t flags, uint32_t *index);
/* Now at a safe point, else when the phase is over. Not from parallel jobs. */
void pki_agent_remove(pk_world *world, uint32_t index);

#endif
