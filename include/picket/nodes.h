/* Nodes of the host's own that have children: dynamic sequences, decorators, composites and foreign nodes. */
#ifndef PICKET_NODES_H
#define PICKET_NODES_H

#include "registry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The longest resume label, in bytes. */
#define PK_MAX_LABEL 31
/* How many children a dynamic sequence, with those nested in it, may start in one tick. */
#define PK_MAX_INSTANT_CHILDREN 256
#define PK_MAX_STACK_SIZE 65536
#define PK_MAX_CHANNELS 64

typedef uint32_t pk_node_kind;
enum {
    /* `update` is a function that yields children; see PK_BEGIN. It is called at the start and whenever a child has
     * ended, and `stop` is its clean-up. `start` is not used. In a file it is written as an action is. */
    PK_NODE_DYNAMIC_SEQUENCE = 1,
    /* One child: `NAME: NODE` or `{NAME: FIRST_ARGUMENT, do: NODE}`. */
    PK_NODE_DECORATOR,
    /* A list of children, in the same two forms. */
    PK_NODE_COMPOSITE,
    /* A leaf that runs children of its own, such as another language's iterators, and registered actions through
     * channels. A live reload keeps it. A load starts it again and reports that, unless it has PK_SAVED_BY_HOST. */
    PK_NODE_FOREIGN
};

/* The callbacks are those of pk_action_def. Children that still run when the node ends are aborted before its `stop`.
 * With neither `start` nor `update` it is a stand-in: a decorator or a composite runs its children in turn, and the
 * other kinds come out as commands. */
typedef struct pk_node_def {
    uint32_t size;
    uint32_t flags;
    pk_node_kind kind;      /* default PK_NODE_DYNAMIC_SEQUENCE */
    uint32_t stack_size;    /* bytes for nested children, each 48 plus its arguments and state; default 512 */
    uint32_t channel_count; /* a foreign node's, each with such a stack; default 1 */
    uint32_t reserved;
    const char *name;
    const char *description;
    pk_update_fn start, update;
    pk_stop_fn stop;
    void *user;
    const pk_table *args;  /* may be null */
    const pk_table *state; /* may be null; the locals of a dynamic sequence */
} pk_node_def;

PK_API void pk_node_def_init(pk_node_def *def, uint32_t size);
PK_API pk_status pk_world_register_node(pk_world *world, const pk_node_def *def);

/* For the `start` and `update` of a decorator or a composite, whose children are numbered from 0, and of a foreign
 * node, where the number is a channel's. Anywhere else there are no children, and a tick fails. */

PK_API uint32_t pk_child_count(const pk_context *context);
/* Updates the child. One that is not running is started, except that an empty channel fails. While an aborted child
 * winds down, ticking it or starting another does nothing, and gives PK_RUNNING. */
PK_API pk_result pk_child_tick(pk_context *context, uint32_t child);
/* A child with a clean-up goes on running until that has ended. A channel stops at once. */
PK_API void pk_child_abort(pk_context *context, uint32_t child);
PK_API bool pk_child_is_running(const pk_context *context, uint32_t child);
/* Aborts what a foreign node's channel runs, and starts there what pk_sequence_yield would. */
PK_API pk_result pk_child_start(pk_context *context, uint32_t channel, const char *name, const pk_value *args,
                                uint32_t arg_count);

/* Dynamic sequences. The macros below are written over these. */

enum {
    PK_YIELD_TRY = 1 /* a failure comes back to the sequence instead of failing it */
};

/* Return what this returns. It runs the registered action, dynamic sequence or foreign node `name`, or "wait" or
 * "wait_forever"; then the function is called again, at `label`. With a null name that happens on the next tick.
 * `args` are in the order of the child's table, in the host's axes; one that is left out or has no type takes its
 * default. A child that cannot run fails, with a PK_EVENT_WARNING. */
PK_API pk_result pk_sequence_yield(pk_context *context, const char *label, uint32_t flags, const char *name,
                                   const pk_value *args, uint32_t arg_count);
/* Whether the last yield had this label. At the start, the label is the empty text. */
PK_API bool pk_sequence_is_at(const pk_context *context, const char *label);
/* Whether the last child succeeded. */
PK_API bool pk_sequence_succeeded(const pk_context *context);
/* Return this for a label that the code no longer has. The sequence is aborted and started again, and reported. */
PK_API pk_result pk_sequence_restart(pk_context *context);

/* Arguments. */
static inline pk_value pk_value_none(void) {
    pk_value value = {PK_TYPE_NONE, {0, 0, 0}, 0, 0};
    return value;
}

static inline pk_value pk_value_number(double number) {
    pk_value value = {PK_TYPE_NUMBER, {0, 0, 0}, number, 0};
    return value;
}

static inline pk_value pk_value_bool(bool holds) {
    pk_value value = {PK_TYPE_BOOL, {0, 0, 0}, holds ? 1.0 : 0.0, 0};
    return value;
}

static inline pk_value pk_value_position(pk_vec3 position) {
    pk_value value = {PK_TYPE_POSITION, {position.x, position.y, position.z}, 0, 0};
    return value;
}

static inline pk_value pk_value_agent(pk_agent_id agent) {
    pk_value value = {PK_TYPE_AGENT, {0, 0, 0}, 0, agent.bits};
    return value;
}

static inline pk_value pk_value_name(pk_name name) {
    pk_value value = {PK_TYPE_NAME, {0, 0, 0}, 0, name};
    return value;
}

/*     static pk_result soldier(pk_context *context) {
 *         PK_BEGIN(context);
 *         PK_WAIT(aiming, 1);
 *         fire_weapon(context);
 *         if (in_danger(context))
 *             PK_DO(fleeing, "flee");
 *         else
 *             PK_DO(advancing, "advance", pk_value_number(10));
 *         PK_END();
 *     }
 *
 * Each yield has a label of its own, which is what a save holds, so the code around it may be edited. The function
 * returns at each yield: keep what must outlast one in `context->state`. Write one yield a line, and none inside a
 * `switch`. Return PK_SUCCESS or PK_FAILURE to end early. */
/* clang-format off */
#define PK_BEGIN(context) \
    pk_context *const pk_self_ = (context); \
    int pk_point_ = pk_sequence_is_at(pk_self_, "") ? -1 : PK_POINT_; \
    pk_seek_: switch (pk_point_) { default: pk_point_++; goto pk_seek_; case -1:
#define PK_END() return PK_SUCCESS; case PK_POINT_: break; } return pk_sequence_restart(pk_self_)

/* PK_DO(label, "name", arguments...) runs a child, whose failure fails the sequence. */
#define PK_DO(label, ...) PK_EXPAND_(PK_YIELD_(#label, pk_at_##label, 0, __VA_ARGS__, pk_value_none()))
/* The same, but it goes on either way: ask pk_sequence_succeeded. */
#define PK_TRY(label, ...) PK_EXPAND_(PK_YIELD_(#label, pk_at_##label, PK_YIELD_TRY, __VA_ARGS__, pk_value_none()))
#define PK_WAIT(label, seconds) PK_DO(label, "wait", pk_value_number(seconds))
#define PK_NEXT_TICK(label) PK_DO(label, NULL)
#define PK_WAIT_UNTIL(label, condition) while (!(condition)) PK_NEXT_TICK(label)

/* To resume, PK_BEGIN tries each point in turn until one has the saved label. The C label makes a repeated name a
 * compile error. */
#define PK_YIELD_(text, c_label, flags, name, ...) \
    do { \
        goto c_label; \
        c_label: { \
            const pk_value pk_args_[] = {__VA_ARGS__}; \
            return pk_sequence_yield(pk_self_, text, flags, name, pk_args_, PK_COUNT(pk_args_) - 1); \
        } \
        case PK_POINT_: if (!pk_sequence_is_at(pk_self_, text)) { pk_point_++; goto pk_seek_; } \
    } while (0)
#define PK_EXPAND_(tokens) tokens
#ifdef _MSC_VER
#define PK_POINT_ __COUNTER__ /* its __LINE__ is no constant under edit and continue */
#else
#define PK_POINT_ __LINE__
#endif
/* clang-format on */

#ifdef __cplusplus
}
#endif
#endif
