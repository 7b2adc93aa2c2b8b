/* The state of agents' brains, and the handle through which this folder's files reach one agent's tree. */
#ifndef PKI_DECIDE_RUN_H
#define PKI_DECIDE_RUN_H

#include "decide/decide.h"
#include "scene/grid.h"
#include "tree/node_state.h"

typedef enum BrainPass {
    PASS_NONE, /* it does not think: it is paused or stopped, or has no tree */
    PASS_PARALLEL,
    PASS_SERIAL
} BrainPass;

enum {
    BRAIN_HAS_INTERVAL = 1,
    BRAIN_THROTTLED = 2, /* `wake` is its next turn rather than the end of a sleep, and `last_tick` is valid */
    BRAIN_PACED = BRAIN_HAS_INTERVAL | BRAIN_THROTTLED,
    BRAIN_MAY_SLEEP = 4,
    BRAIN_HAS_EVENTS = 8, /* its EventInbox is not empty */
    /* Its TestMemo is valid: with those values on its boards, no test interrupts or ends its running node. */
    BRAIN_SETTLED = 16
};

/* Where an agent stands in its tree, and when it ticks next. Every step reads this, so it is kept small. */
typedef struct BrainCursor {
    Time wake;     /* it is not ticked before this time */
    HeapRef block; /* its nodes' state */
    uint32_t tree;
    uint32_t
        fast_tick; /* that of its running node if it is awake and not paced; zero, the general tick, is always safe */
    uint16_t running; /* the running node of the root's branch, or NO_NODE */
    uint8_t mode, pass, flags;
} BrainCursor;

/* What the host has set on an agent's brain, and the record of its last abort. Few ticks read this. */
typedef struct BrainControl {
    Time lag; /* time spent paused: waits and timeouts count world time less this */
    Time paused_at, last_tick, aborted_at;
    Time own_interval; /* negative: the type's */
    pk_agent_id forced_target;
    pk_name forced_action;
    uint32_t tickets; /* commands issued so far */
    uint16_t aborted, aborted_by, aborted_for;
    bool own_tree; /* the host chose the tree, so it does not follow the type */
} BrainControl;

/* A copy of the board words that an agent's tests read when they were last evaluated. The host may write a board
 * through a pointer, so a change can only be found by comparing. */
typedef struct TestMemo {
    Time idle_until;  /* the world time before which a tick does nothing if the words are unchanged */
    uint64_t words[]; /* DecideDefs.most_watched of them */
} TestMemo;

/* A stop, restart or swap of a brain that waits for the running nodes to wind down. */
typedef struct PendingChange {
    pk_agent_id agent;
    pk_name tree; /* to swap to; zero for no brain */
    uint8_t section;
    bool swaps, stops;
} PendingChange;

typedef struct QueuedCommand {
    pk_command command;
    uint32_t args; /* where they start in `command_args`, or PKI_NONE */
} QueuedCommand;

typedef struct Decide {
    ARRAY(BrainCursor) cursors;
    ARRAY(BrainControl) controls;
    Heap blocks;
    ARRAY(PendingChange) pending; /* sorted by agent */
    Time last_dt;
    uint32_t pass_counts[3]; /* the agents in each BrainPass */
    uint32_t ally_scanners;  /* the thinking agents whose trees look in `allies` */
    uint32_t long_lists;     /* the sum of Tree.long_lists over the thinking agents */

    /* The rest is not simulation state. */
    Grid allies;
    bool allies_are_fresh; /* trees are running, and `allies` was built for them */
    ARRAY(uint64_t) memos; /* a TestMemo for each agent; only the capacity counts */
    ARRAY(QueuedCommand) commands;
    ARRAY(uint64_t) command_args;
    uint32_t commands_taken;
    const struct CommandSender *sender; /* of commands that come from no tree */
    struct BrainLoad *load;             /* the load that is under way */
    ARRAY(uint64_t) orphans;            /* frames that a load dropped, until they are stopped */
} Decide;

/* The node whose callback is running, and may therefore yield or tick children. */
typedef struct Caller {
    const Node *node;
    Frame *frame;
    uint8_t *limit; /* the end of its stack */
    bool refused;   /* the child that it yielded could not run */
    bool lost;      /* its code no longer has the label at which it stood */
} Caller;

typedef enum AbortMode {
    ABORT_NONE,
    ABORT_WAITING, /* slow nodes take their time */
    ABORT_AT_ONCE  /* everything ends in this call: a clean-up that has not started gets one tick */
} AbortMode;

/* One agent's tree while it is ticked, aborted or inspected. */
typedef struct Run {
    Context context;
    const DecideDefs *defs;
    const Node *nodes;
    uint8_t *block;
    Caller *caller;
    uint32_t budget;  /* children that dynamic sequences may still start in this tick */
    pk_name event;    /* the game's event that this tick offers to transitions, or zero */
    bool event_taken; /* a transition fired on it */
    bool event_kept;  /* a state that is about to start wants it, so the next tick offers it again */
    bool traced;      /* somebody wants node or action events */
    bool interrupted; /* a selector or a timeout aborted something in this tick */
    bool advanced;    /* a node started or ended in this tick, other than by an action following another */
    uint8_t abort_mode;
    uint16_t aborter; /* the node that started the abort under way, or NO_NODE for the host */
} Run;

/* clang-format off */
PKI_INLINE pk_world *pki_run_world(const Run *run) { return run->context.public.world; }
PKI_INLINE BrainControl *pki_run_control(const Run *run) { return &pki_run_world(run)->decide->controls.at[run->context.index]; }
PKI_INLINE BrainCursor *pki_run_cursor(const Run *run) { return &pki_run_world(run)->decide->cursors.at[run->context.index]; }
PKI_INLINE const Tree *pki_run_tree(const Run *run) { return &run->defs->trees[pki_run_cursor(run)->tree]; }
/* The clock of waits and timeouts. */
PKI_INLINE Time pki_run_time(const Run *run) { return pki_run_world(run)->clock.now - pki_run_control(run)->lag; }
PKI_INLINE uint32_t pki_node_index(const Run *run, const Node *node) { return (uint32_t)(node - run->nodes); }
PKI_INLINE void *pki_node_state(const Run *run, const Node *node) { return run->block + node->state; }
PKI_INLINE Time *pki_node_kept(const Run *run, const Node *node) { return (Time *)(run->block + node->kept); }
PKI_INLINE WindDown *pki_node_wind_down(const Run *run, const Node *node) { return (WindDown *)(run->block + node->wind_down); }
/* The running node of each branch that the node owns. */
PKI_INLINE uint16_t *pki_node_branches(const Run *run, const Node *node) { return (uint16_t *)(run->block + node->branches); }
PKI_INLINE SetMemory *pki_set_memory(const Run *run, const Node *node) { return (SetMemory *)(run->block + node->kept); }
PKI_INLINE ActionMemory *pki_action_memory(const Run *run, const UtilityAction *action) { return (ActionMemory *)(run->block + action->kept); }
PKI_INLINE const Callable *pki_frame_callable(const Run *run, const Frame *frame) { return &run->defs->callables[frame->callable - 1]; }
/* Whatever a callback returns, this is running, success or failure. */
PKI_INLINE pk_result pki_result_of(pk_result returned) { return returned <= PK_FAILURE ? returned : PK_FAILURE; }
/* clang-format on */

/* The running node of the branch that `node` is in. */
PKI_INLINE uint16_t *pki_running_in_branch(const Run *run, const Node *node) {
    return node->own_branch == PKI_NONE ? &pki_run_cursor(run)->running : (uint16_t *)(run->block + node->own_branch);
}

/* Null if no transition of the tree waits for an event. */
PKI_INLINE EventInbox *pki_run_inbox(const Run *run) {
    uint32_t offset = pki_run_tree(run)->inbox;
    return offset == PKI_NONE ? NULL : (EventInbox *)(run->block + offset);
}

PKI_INLINE uint32_t pki_memo_words(const DecideDefs *defs) {
    return (uint32_t)(sizeof(TestMemo) / 8) + defs->most_watched;
}

/* Gives a node that is starting no running children and no abort. */
PKI_INLINE void pki_node_clear(const Run *run, const Node *node) {
    for (uint32_t i = 0; i < pki_node_branch_count(node); i++) pki_node_branches(run, node)[i] = NO_NODE;
    if (node->slow) *pki_node_wind_down(run, node) = (WindDown){0};
}

/* Sets up what does not depend on the agent. */
void pki_run_init(Run *run, JobContext *job);
/* Sets up a run of the agent in `index` on the stepping thread. `nodes` is null if it has no brain. */
void pki_run_open(Run *run, const pk_world *world, uint32_t index);
/* Null if the agent has none. */
const Tree *pki_brain_tree(const pk_world *world, uint32_t index);
/* The time between its ticks: its own, or its type's. */
Time pki_brain_interval(const pk_world *world, uint32_t index);
/* Ends a sleep, and makes the next tick a general one. An agent with a think interval still waits for its turn. */
void pki_brain_wake(BrainCursor *cursor);

typedef void (*NodeVisitFn)(Run *run, const Node *node, void *data);
/* Visits the agent's running nodes in depth-first order. */
void pki_walk_running(Run *run, NodeVisitFn visit, void *data);
typedef void (*FrameVisitFn)(Run *run, const Node *node, Frame *frame, uint32_t depth, void *data);
/* Visit the frames of all the agent's running nodes, or of one, parents first. */
void pki_walk_frames(Run *run, FrameVisitFn visit, void *data);
void pki_walk_node_frames(Run *run, const Node *node, FrameVisitFn visit, void *data);

#endif
