/* Behaviour trees: building them in C, running them, the actions that the host performs, and looking inside.
 * Leaves and predicates are registered in registry.h; dynamic sequences and other nodes of your own in nodes.h. */
#ifndef PICKET_TREES_H
#define PICKET_TREES_H

#include "nodes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of one tree, with its subtrees and utility sets expanded in place. */
#define PK_MAX_TREE_DEPTH 128
#define PK_MAX_TREE_NODES 30000
#define PK_MAX_TREE_STATE 1048576 /* bytes an agent */
/* Of all the trees of a world. */
#define PK_MAX_NODES 500000
/* Of one state machine. */
#define PK_MAX_STATES 256
#define PK_MAX_TRANSITIONS 4096
/* Events that were sent to one agent and that it has not yet acted on. */
#define PK_MAX_WAITING_EVENTS 15

/* Building. Each call gives the item that a file would hold, and texts are expressions, as there. Define the root
 * with pk_assets_define(assets, "trees", name, node). */

/* {kind: argument}: ("wait", "1"), ("tree", "patrol"). The argument may be null. */
PK_API pk_item pk_node_leaf(pk_assets *assets, const char *kind, const char *argument);
/* Adds a further argument or option, and returns the node. On a `tree` node it gives a parameter. */
PK_API pk_item pk_node_with(pk_assets *assets, pk_item node, const char *key, const char *value);
/* A decorator or a loop: ("timeout", "5", child), ("invert", NULL, child). */
PK_API pk_item pk_node_wrap(pk_assets *assets, const char *kind, const char *argument, pk_item child);
/* "sequence", "fallback", "selector", "parallel", "random" or a composite of the host's. */
PK_API pk_item pk_node_group(pk_assets *assets, const char *kind, const pk_item *children, uint32_t count);
/* A branch of a selector. A null predicate always holds. */
PK_API pk_item pk_node_when(pk_assets *assets, const char *predicate, pk_item child);
/* Either branch may be no item. */
PK_API pk_item pk_node_if(pk_assets *assets, const char *predicate, pk_item then, pk_item otherwise);
/* A null value makes the key absent. */
PK_API pk_item pk_node_set(pk_assets *assets, const char *key, const char *value);
/* Runs `clean_up` however `child` ends. */
PK_API pk_item pk_node_finally(pk_assets *assets, pk_item clean_up, pk_item child);
/* Adds a state to a `states` node and returns that node. Pass no item to make a new one, which starts in this state. */
PK_API pk_item pk_node_state_add(pk_assets *assets, pk_item machine, const char *name, pk_item child);
/* Adds a transition to a `states` node and returns that node. `from` is a state that has been added, or null for any
 * state. `on` is "success", "failure" or an event, and `when` a test; either may be null. */
PK_API pk_item pk_node_transition_add(pk_assets *assets, pk_item machine, const char *from, const char *to,
                                      const char *on, const char *when);

/* For C99 and later: the two last arguments of a call that takes items. */
#define PK_ITEMS(...) (const pk_item[]){__VA_ARGS__}, (uint32_t)(sizeof((pk_item[]){__VA_ARGS__}) / sizeof(pk_item))
#define PK_SEQUENCE(assets, ...) pk_node_group(assets, "sequence", PK_ITEMS(__VA_ARGS__))
#define PK_FALLBACK(assets, ...) pk_node_group(assets, "fallback", PK_ITEMS(__VA_ARGS__))
#define PK_SELECTOR(assets, ...) pk_node_group(assets, "selector", PK_ITEMS(__VA_ARGS__))
#define PK_PARALLEL(assets, ...) pk_node_group(assets, "parallel", PK_ITEMS(__VA_ARGS__))

/* Running. An agent's brain is its type's tree or utility set, and starts when it spawns. From a callback, each of
 * these takes effect when the phase is over; none is for thread-safe callbacks. A call that aborts what runs waits,
 * over the next steps, for any `finally`, `uninterruptible` or PK_WINDS_DOWN command, and only then makes its change.
 */

/* Aborts what runs, and starts that tree with no cooldowns. Null leaves the agent with no brain. */
PK_API pk_status pk_agent_set_tree(pk_world *world, pk_agent_id agent, const char *tree);
/* Nothing is stopped or updated while it is paused, and its waits and timeouts stand still. */
PK_API pk_status pk_agent_pause_brain(pk_world *world, pk_agent_id agent);
/* Goes on after a pause, or starts from the root after a stop. */
PK_API pk_status pk_agent_resume_brain(pk_world *world, pk_agent_id agent);
/* Aborts what runs. */
PK_API pk_status pk_agent_stop_brain(pk_world *world, pk_agent_id agent);
/* The same without waiting, as for a death: a clean-up that has not started gets one tick, and is then cut short. */
PK_API pk_status pk_agent_stop_brain_now(pk_world *world, pk_agent_id agent);
/* Aborts what runs, and starts from the root on the next step. Boards, cooldowns and back-offs are kept. */
PK_API pk_status pk_agent_restart_brain(pk_world *world, pk_agent_id agent);
/* Seconds between ticks, in place of the type's `think_interval`; 0 is every step. */
PK_API pk_status pk_agent_set_think_interval(pk_world *world, pk_agent_id agent, double seconds);
/* Fires the transitions with `on: EVENT` out of the agent's present states, at its next tick. Events wait in the order
 * sent, and each tick takes one. One that no transition wants is ignored, and so is a repeat of the last one waiting.
 */
PK_API pk_status pk_agent_send_event(pk_world *world, pk_agent_id agent, const char *event);

/* Commands: actions that were registered with no callbacks, which the host performs. */

typedef uint32_t pk_command_kind;
enum {
    PK_COMMAND_START,
    PK_COMMAND_CANCEL, /* it was aborted. It needs an answer only if the action has PK_WINDS_DOWN. */
    PK_COMMAND_UPDATE  /* a PK_FIELD_LIVE argument changed */
};

typedef struct pk_command {
    pk_command_kind kind;
    uint32_t reissued; /* 1 for a start or a cancel that was under way when the state was saved */
    uint64_t ticket;
    pk_agent_id agent;
    uint64_t agent_user;
    const char *action; /* lasts as long as the world */
    const void *args;   /* as the action's table says; null for a cancel. Valid until the next step or load. */
} pk_command;

/* Takes up to `capacity` commands off the queue and returns how many. They wait until they are taken. A load or a
 * restore empties the queue and starts each open command again, so drop those in hand first. */
PK_API uint32_t pk_world_poll_commands(pk_world *world, pk_command *out, uint32_t capacity, uint32_t stride);
/* PK_SUCCESS or PK_FAILURE; the node ends at its next tick. A ticket that is no longer open is ignored. */
PK_API pk_status pk_world_finish_command(pk_world *world, uint64_t ticket, pk_result result);

/* Looking inside. Trees are numbered from 0, and their nodes from 0 in depth-first order. The numbers, and the texts
 * unless they say otherwise, last until the assets are set again. Texts are never null. Do not make
 * the calls that take an agent from a callback: a brain is inconsistent in the middle of its tick. */

typedef struct pk_tree_info {
    uint32_t node_count;
    uint32_t state_bytes; /* all that an agent keeps to run it */
    uint32_t thread_safe; /* 0: its agents think on the stepping thread */
    uint32_t runnable;    /* 0: it needs arguments, so it serves only as a subtree */
    const char *name;
    const char *section; /* "trees", "utility", or "types" for a tree that is written inside a type */
} pk_tree_info;

PK_API pk_status pk_world_get_trees(const pk_world *world, pk_tree_info *out, uint32_t capacity, uint32_t stride,
                                    uint32_t *count);

typedef struct pk_node_info {
    int32_t parent; /* -1 for the root */
    uint32_t depth;
    uint32_t child_count;
    pk_item item; /* in pk_world_get_assets */
    uint32_t line, column;
    const char *file;
    const char *kind;      /* "selector", "wait", or a registered name */
    const char *label;     /* its first argument as written, or the name of its subtree or utility set */
    const char *predicate; /* under a selector: its `when` */
    const char *branch;    /* the name of its branch, state or utility action; or "then", "else" or "finally" */
} pk_node_info;

PK_API pk_status pk_tree_get_nodes(const pk_world *world, uint32_t tree, pk_node_info *out, uint32_t capacity,
                                   uint32_t stride, uint32_t *count);

typedef uint32_t pk_brain_mode;
enum {
    PK_BRAIN_NONE,
    PK_BRAIN_RUNNING,
    PK_BRAIN_PAUSED,
    PK_BRAIN_STOPPED
};

typedef struct pk_brain_info {
    pk_brain_mode mode;
    int32_t tree;         /* -1 if it has none */
    int32_t node;         /* the first running leaf, or -1 */
    int32_t aborted_node; /* the leaf that the last abort cut short, or -1 */
    int32_t aborted_by;   /* the node that did it, or -1 for the host */
    int32_t aborted_for;  /* the branch, state or utility action that took over, or -1 */
    double aborted_at;    /* world time */
    const char *name;     /* of the tree */
    const char *action;   /* what `node` is doing, as PK_EVENT_ACTION names it; lasts as long as the world */
} pk_brain_info;

PK_API pk_status pk_agent_get_brain(const pk_world *world, pk_agent_id agent, pk_brain_info *out, uint32_t size);

typedef uint32_t pk_node_activity;
enum {
    PK_NODE_IDLE,
    PK_NODE_RUNNING,
    PK_NODE_COOLING /* a cooldown that would fail now */
};

typedef struct pk_node_state {
    pk_node_activity activity;
    uint32_t reserved;
    double left;        /* seconds of a wait, a timeout or a cooldown; rounds of a repeat or a retry */
    uint32_t aborting;  /* 1 if it has been aborted, and is still winding down */
    int32_t aborted_by; /* the node that waits for that; -1 for the host, or if it is not aborting */
} pk_node_state;

/* One record for each node of the agent's tree. */
PK_API pk_status pk_agent_get_node_states(const pk_world *world, pk_agent_id agent, pk_node_state *out,
                                          uint32_t capacity, uint32_t stride, uint32_t *count);

/* A state is known by the number of its tree's root, whose `branch` is the state's name. */
typedef struct pk_transition_info {
    int32_t machine;   /* the `states` node */
    int32_t from, to;  /* `from` is -1 if it leaves any state */
    pk_item item;      /* in pk_world_get_assets */
    const char *cause; /* its `on` and `when`, as written */
    const char *event; /* empty unless it waits for an event */
} pk_transition_info;

PK_API pk_status pk_tree_get_transitions(const pk_world *world, uint32_t tree, pk_transition_info *out,
                                         uint32_t capacity, uint32_t stride, uint32_t *count);

typedef struct pk_state_info {
    int32_t machine;    /* the `states` node */
    int32_t node;       /* the state that it is in */
    int32_t next;       /* the state that it enters when this one has ended; -1 if no transition is under way */
    pk_item transition; /* the last to fire, in pk_world_get_assets; no item if none has */
    double since;       /* the world time at which it entered the state */
    const char *name;   /* of the state; it lasts as long as the world */
    const char *cause;  /* of that transition, or empty */
} pk_state_info;

/* One record for each of the agent's running state machines, outer ones first. */
PK_API pk_status pk_agent_get_states(const pk_world *world, pk_agent_id agent, pk_state_info *out, uint32_t capacity,
                                     uint32_t stride, uint32_t *count);

/* A running node that the host registered, or a child that one yielded. Valid until the world changes. */
typedef struct pk_frame_info {
    int32_t node;
    uint32_t depth;    /* 0 for the node itself, 1 for what it yielded, and so on */
    const char *name;  /* as registered */
    const char *label; /* where a dynamic sequence will resume */
    const pk_table *args_table, *state_table;
    const void *args, *state;
} pk_frame_info;

/* Parents come before their children. */
PK_API pk_status pk_agent_get_frames(const pk_world *world, pk_agent_id agent, pk_frame_info *out, uint32_t capacity,
                                     uint32_t stride, uint32_t *count);

#ifdef __cplusplus
}
#endif
#endif
