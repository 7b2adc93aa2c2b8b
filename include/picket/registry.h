/* What the host declares, so that assets can use it by name: properties, inputs, actions and boards. Register them
 * before pk_world_set_assets. A name is letters, digits and underscores, in any script. */
#ifndef PICKET_REGISTRY_H
#define PICKET_REGISTRY_H

#include "assets.h"
#include "events.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most parameters of an input, and the most bytes of an action's arguments, of its state, and of a board. */
#define PK_MAX_PARAMETERS 8
#define PK_MAX_RECORD_SIZE 16384
/* The most bytes of a registered name, and the most things that can be registered. */
#define PK_MAX_NAME_SIZE 200
#define PK_MAX_DECLARATIONS 10000
/* How many bytes an expression may have, and how deep it may nest. */
#define PK_MAX_EXPRESSION_SIZE 4096
#define PK_MAX_EXPRESSION_DEPTH 64

/* What a callback is given; read-only, valid during the call, and only ever made by Picket. */
typedef struct pk_context {
    pk_world *world;
    void *user;       /* as registered */
    const void *args; /* the node's arguments, laid out as its `args` table says */
    void *state;      /* the node's state for this agent: its defaults at the start, and saved with the world */
    pk_agent_id agent;
    uint64_t agent_user;
    double time;   /* of the world */
    double dt;     /* since this agent last thought */
    uint64_t step; /* steps taken before this one */
} pk_context;

/* The `flags` of an input, an action, a node or a list of targets. */
enum {
    /* The callbacks may run on several threads at once, for different agents. They then call only pk_context_
     * functions and those that take a const world. Without this flag they run on the stepping thread, in id order,
     * and may call anything that does not say otherwise. */
    PK_THREAD_SAFE = 1,
    /* Of an action or a node whose first argument is a name: events call it by that name, not its own. */
    PK_NAMED_BY_ARGUMENT = 2,
    /* Of a command: after PK_COMMAND_CANCEL the tree waits for pk_world_finish_command, so the host can take several
     * steps to blend out of an animation. */
    PK_WINDS_DOWN = 4,
    /* Of a foreign node: the host saves what it holds, so a load keeps its state and its channels. */
    PK_SAVED_BY_HOST = 8
};

/* The agent's own random stream, from 0 up to 1. */
PK_API double pk_context_random(pk_context *context);
/* The `target` that a utility action or a duty is about; null if there is none. */
PK_API pk_agent_id pk_context_get_target(const pk_context *context);

/* A value that the host keeps up to date for each agent, such as health. It is saved, a type may give its first
 * value, and expressions read it as `self.NAME` or `target.NAME`. */
typedef struct pk_property_def {
    uint32_t size;
    pk_type type; /* default PK_TYPE_NUMBER */
    const char *name;
    const char *description;
    const char *initial; /* an expression; null is zero or absent */
} pk_property_def;

PK_API void pk_property_def_init(pk_property_def *def, uint32_t size);
PK_API pk_status pk_world_register_property(pk_world *world, const pk_property_def *def);

typedef bool (*pk_predicate_fn)(pk_context *context);
typedef double (*pk_number_fn)(pk_context *context);
/* `result` arrives zeroed, with the declared type. Set its type to PK_TYPE_NONE if there is no value. */
typedef void (*pk_input_fn)(pk_context *context, const pk_value *args, pk_value *result);

/* A value that the host computes when an expression asks: `NAME`, or `NAME(a, b)`. One whose only parameter is an
 * agent or a link is also written `a.NAME`. Give one of the three callbacks. With none it is a stand-in, which reads
 * what pk_agent_set_value stored under its name. */
typedef struct pk_input_def {
    uint32_t size;
    uint32_t flags;
    const char *name;
    const char *description;
    pk_predicate_fn predicate; /* a bool, with no parameters */
    pk_number_fn number;       /* a number, with no parameters */
    pk_input_fn read;
    void *user;
    const pk_type *parameters;
    uint32_t parameter_count;
    pk_type type; /* of `read`, or of a stand-in; default PK_TYPE_NUMBER */
} pk_input_def;

PK_API void pk_input_def_init(pk_input_def *def, uint32_t size);
PK_API pk_status pk_world_register_input(pk_world *world, const pk_input_def *def);

typedef pk_result (*pk_update_fn)(pk_context *context);
typedef void (*pk_stop_fn)(pk_context *context, pk_result reason);

/* A leaf. In a file it is `NAME`, `NAME: FIRST_ARGUMENT` or `{NAME: FIRST_ARGUMENT, other: ...}`. With neither
 * `start` nor `update` the host performs it: its start and its cancelling come out as commands. */
typedef struct pk_action_def {
    uint32_t size;
    uint32_t flags;
    const char *name;
    const char *description;
    pk_update_fn start;  /* null: `update` is called in its place */
    pk_update_fn update; /* on each later tick; null: it runs until it is aborted */
    pk_stop_fn stop;     /* exactly once for each start; may be null */
    void *user;
    const pk_table *args;  /* may be null */
    const pk_table *state; /* may be null */
} pk_action_def;

PK_API void pk_action_def_init(pk_action_def *def, uint32_t size);
PK_API pk_status pk_world_register_action(pk_world *world, const pk_action_def *def);

typedef uint32_t pk_scope;
enum {
    PK_SCOPE_AGENT,
    PK_SCOPE_SQUAD,
    PK_SCOPE_WORLD
};

/* A board that is one of the host's structs. */
typedef struct pk_board_def {
    uint32_t size;
    pk_scope scope; /* default PK_SCOPE_AGENT */
    const char *name;
    const pk_table *table;
} pk_board_def;

PK_API void pk_board_def_init(pk_board_def *def, uint32_t size);
PK_API pk_status pk_world_register_board(pk_world *world, const pk_board_def *def);

/* The board as its struct, valid during the callback. Null if there is no such board, if it belongs to a squad and
 * the agent has none, or if it is shared and the callback is thread-safe. */
PK_API void *pk_context_get_board(pk_context *context, const char *board);
/* The same outside a callback, valid until an agent or a squad is created or the world is loaded. The agent may be
 * null for a board of the world. */
PK_API pk_status pk_agent_get_board(pk_world *world, pk_agent_id agent, const char *board, void **out);

/* `name` is "board.key", a property or a stand-in input. The agent may be null for a board of the world. */
PK_API pk_status pk_agent_set_value(pk_world *world, pk_agent_id agent, const char *name, const pk_value *value);
PK_API pk_status pk_agent_get_value(const pk_world *world, pk_agent_id agent, const char *name, pk_value *out);
/* The same, for a number or a bool. */
PK_API pk_status pk_agent_set_number(pk_world *world, pk_agent_id agent, const char *name, double number);
PK_API pk_status pk_agent_get_number(const pk_world *world, pk_agent_id agent, const char *name, double *out);
/* What such a name holds, and for whom. Either result may be null. */
PK_API pk_status pk_world_get_value_type(pk_world *world, const char *name, pk_type *type, pk_scope *scope);

typedef struct pk_value_info {
    pk_value value;
    const char *board; /* empty for a property */
    const char *key;
    pk_scope scope;
    uint32_t reserved;
} pk_value_info;

/* Every property and board key that the agent can see. The texts last as long as the world. */
PK_API pk_status pk_agent_get_values(const pk_world *world, pk_agent_id agent, pk_value_info *out, uint32_t capacity,
                                     uint32_t stride, uint32_t *count);

/* An expression of the host's own, for tests and debuggers. Live reloads do not affect it, except that it is absent
 * once what it names is gone. */
typedef struct pk_expression pk_expression;

/* Compiles `item` against the world's present definitions. `type` is what it must give, or PK_TYPE_NONE for anything.
 * Problems are added to `assets`. Destroy it before the world. */
PK_API pk_status pk_expression_create(pk_world *world, pk_assets *assets, pk_item item, pk_type type,
                                      pk_expression **out);
PK_API void pk_expression_destroy(pk_expression *expression);
/* With `agent` as `self`. `target` may be null, and so may `agent`, which makes everything about it absent. */
PK_API pk_status pk_expression_evaluate(pk_expression *expression, pk_agent_id agent, pk_agent_id target,
                                        pk_value *out);

#ifdef __cplusplus
}
#endif
#endif
