/* Compiled trees and the state that runs them.
 *
 * A tree is a flat table of nodes in depth-first order, with its subtrees and utility sets expanded in place. What runs
 * is a strand: the path from a root down to one node, its tip. The tip says where every sequence and selector above it
 * stands, so they keep no state and a tick goes straight to it. A node that runs several children, or decides about
 * them on each tick, is itself a tip, and holds a strand for each. */
#ifndef PKI_DECIDE_TREE_H
#define PKI_DECIDE_TREE_H

#include "data/boards.h"
#include "data/curve.h"
#include "decide/decide.h"
#include "scene/grid.h"

enum {
    NO_NODE = 0xFFFF
};

typedef enum NodeKind {
    /* A strand passes through these. */
    NODE_SEQUENCE,
    NODE_FALLBACK,
    NODE_SELECTOR,
    NODE_RANDOM,
    NODE_IF,
    NODE_INVERT,
    NODE_SUCCEED,
    NODE_FAIL,
    NODE_TIMEOUT,
    NODE_COOLDOWN,
    NODE_SUBTREE,
    /* Loops, which are also tips between two rounds. */
    NODE_WHILE,
    NODE_REPEAT,
    NODE_RETRY,
    /* These hold strands. */
    NODE_PARALLEL,
    NODE_UTILITY,
    NODE_CUSTOM, /* a decorator or a composite of the host's */
    /* Leaves. */
    NODE_CALL, /* anything else that is registered */
    NODE_WAIT,
    NODE_WAIT_FOREVER,
    NODE_WAIT_UNTIL,
    NODE_WAIT_WHILE,
    NODE_CHECK,
    NODE_SET,
    NODE_LOG
} NodeKind;

/* The first five are a declaration's variant: zero, or its pk_node_kind. */
typedef enum CallForm {
    CALL_ACTION,
    CALL_SEQUENCE,
    CALL_DECORATOR,
    CALL_COMPOSITE,
    CALL_FOREIGN,
    CALL_WAIT,
    CALL_WAIT_FOREVER
} CallForm;

/* Something that runs in a Frame: a registered node, or a wait that one yielded. */
typedef struct Callable {
    const Declaration *declaration;
    pk_name name;
    uint32_t name_hash; /* the same in any letter case */
    CallForm form;
    bool commanded; /* it has no callbacks, so the host performs it */
    bool serial;    /* it, or the default of an argument, calls the host on the stepping thread alone */
    uint32_t args_at, state_at, size; /* from the start of its frame */
    uint32_t stack_size, stack_count; /* the stacks for its children, which follow it */
    const void *first_state;
    const Expr *const *default_args; /* for yields; null where one must be given */
} Callable;

/* Followed by a dynamic sequence's label, then by the arguments, the state and the children's frames. */
typedef struct Frame {
    uint32_t callable; /* its index plus one; zero for an empty place */
    uint8_t flags;
    uint8_t child_result; /* of a dynamic sequence's last child */
    uint8_t answer;       /* the host's, to a command */
    union {
        uint64_t ticket;
        Time deadline;
    };
} Frame;

enum {
    FRAME_STARTED = 1,
    FRAME_TRIES = 2, /* its child's failure comes back to it */
    FRAME_WARNED = 4,
    FRAME_LABEL_SIZE = PK_MAX_LABEL + 1
};

/* The `when` of a selector's branch. */
typedef struct Guard {
    pk_predicate_fn predicate; /* set if the expression is just a call of it */
    void *user;
    const Expr *expr; /* null: it always holds */
    uint32_t node;
} Guard;

/* A selector or a timeout above a node in its strand, which may interrupt it on any tick. */
typedef struct Watch {
    const Guard *guards; /* a selector's; null for a timeout */
    const Guard *own;    /* that of the branch that runs */
    uint32_t node;
} Watch;

/* Most ticks ask the host a few predicates, update an action and change nothing. Such a tick is compiled to a list of
 * probes: one for each predicate, then one with none for the action. */
typedef struct Probe {
    pk_predicate_fn predicate;
    void *user;
    union {
        struct {
            const Guard *guard;
            uint16_t selector;
            bool expected; /* the answer that changes nothing */
        };
        struct {
            pk_update_fn update;
            uint32_t args, state;
        };
    };
} Probe;

enum {
    MOST_PROBES = 16
};

typedef struct Assignment {
    Place place;
    const Expr *owner, *value;
} Assignment;

typedef struct UtilityAction {
    const char *name; /* interned */
    const Consideration *considerations;
    const uint32_t *echoes;     /* for each: where an earlier Reading of the same input lies in the block, or zero */
    const Declaration *targets; /* its `for_each`, or null */
    uint32_t consideration_count;
    uint32_t node;
    uint32_t kept, row_size; /* where its ActionMemory is, and the size of each of its ScoreRows */
    float weight, range;
} UtilityAction;

typedef struct UtilitySet {
    UtilityAction *actions; /* one for each child */
    Time back_off, interval;
    float margin;
} UtilitySet;

typedef struct Node {
    pk_update_fn update; /* set for an action that needs nothing else on a tick */
    void *user;
    uint32_t probes;             /* where its list starts in the definitions; zero if it has none */
    uint32_t args, user_state;   /* offsets in the agent's block of its frame's parts */
    const uint64_t *first_frame; /* set for an action whose arguments are constants: its frame as it starts */
    const Watch *watches;        /* from the outermost in */
    uint16_t watch_count;
    uint16_t parent, end; /* `end` follows its last descendant */
    uint8_t kind;
    bool may_sleep;
    bool ends_strand;         /* its success is that of its whole strand, with nothing to do on the way up */
    bool leads_to_call;       /* it and the next node are NODE_CALLs of one sequence */
    uint32_t state;           /* offsets in the agent's block: what it holds while it runs */
    uint32_t state_end, tips; /* the end of its stacks; the tips of the strands that it holds */
    uint32_t own_tip;         /* the tip of its strand; PKI_NONE in the root's */
    uint32_t kept;            /* what outlasts a run: a cooldown's end, or when a utility set last scored */
    uint16_t child_count, depth;
    bool until_any, has_live_args;
    const Expr *expr; /* its predicate, seconds or count */
    const Callable *callable;
    union {
        const Guard *guards;
        const uint16_t *children; /* of a node that picks them by number */
        const UtilitySet *set;
    };
    const Expr *const *arguments;
    const Assignment *assignments;
    uint32_t assignment_count;

    pk_item item;
    const char *kind_name, *label, *branch; /* never null, and the first two last as long as the world */
    const Expr *when;
    const UtilityAction *action;
} Node;

/* What a save keeps of a node, to find it again after an edit. The first three are hashes. */
typedef struct NodeShape {
    uint64_t kind;    /* with the name of what it runs */
    uint64_t heading; /* its first argument, and the `when` or the branch that leads to it */
    uint64_t content; /* all that is written in it and below it */
    uint16_t parent;
} NodeShape;

typedef enum TreeSection {
    TREE_OF_TREES,
    TREE_OF_UTILITY,
    TREE_OF_TYPES
} TreeSection;

typedef struct Tree {
    const Node *nodes;
    const NodeShape *shapes;
    uint32_t node_count;
    uint32_t block_size;
    const uint16_t *keepers; /* the cooldowns and utility sets */
    uint32_t keeper_count;
    pk_name name;
    TreeSection section;
    bool serial, runnable, scans_allies, may_sleep;
} Tree;

typedef struct TypeBrain {
    uint32_t tree; /* or PKI_NONE */
    Time interval;
} TypeBrain;

typedef struct DecideDefs {
    Tree *trees;
    uint32_t tree_count;
    uint32_t (*by_name)[2]; /* for each pk_name below `name_limit`, one more than its tree's and its set's number */
    uint32_t name_limit;
    TypeBrain *types;
    const Probe *probes;
    Callable *callables;
    uint32_t callable_count;
} DecideDefs;

typedef enum BrainPass {
    PASS_NONE,
    PASS_PARALLEL,
    PASS_SERIAL
} BrainPass;

enum {
    BRAIN_HAS_INTERVAL = 1,
    BRAIN_THROTTLED = 2, /* `wake` is its next turn, rather than the end of a sleep, and Mind.last_tick is valid */
    BRAIN_PACED = BRAIN_HAS_INTERVAL | BRAIN_THROTTLED,
    BRAIN_MAY_SLEEP = 4
};

/* What every tick reads. */
typedef struct Brain {
    Time wake;
    HeapRef block;
    uint32_t tree;
    uint32_t probes; /* those of its tip if it is awake and not paced, or zero, which is always safe */
    uint16_t tip;
    uint8_t mode, pass, flags;
} Brain;

/* The rest of an agent's state. */
typedef struct Mind {
    Time lag; /* spent paused: waits and timeouts count world time less this */
    Time paused_at, last_tick, aborted_at;
    Time own_interval; /* negative: the type's */
    pk_agent_id forced_target;
    pk_name forced_action;
    uint32_t tickets;
    uint16_t aborted, aborted_by, aborted_for;
    bool own_tree; /* the host chose it, so it does not follow the type */
} Mind;

/* The state of a running NODE_UTILITY. */
typedef struct UtilityRun {
    uint16_t tip;
    uint32_t action; /* while `tip` is a node */
    uint64_t target;
    pk_agent_id target_agent;
    Time due; /* of the next scoring */
} UtilityRun;

typedef struct BackOff {
    uint64_t target;
    Time until;
} BackOff;

/* Followed by PK_MAX_BACK_OFFS BackOffs if the action has targets, then by its ScoreRows. */
typedef struct ActionMemory {
    Time backed_off_until; /* from every target */
    uint16_t row_count, back_off_count;
    bool warned;
} ActionMemory;

typedef struct Reading {
    float input, value;
} Reading;

/* Followed by a Reading for each consideration, then by a ScoredTarget if the action has targets. */
typedef struct ScoreRow {
    float score;
    uint32_t flags;
} ScoreRow;

typedef struct ScoredTarget {
    uint64_t id;
    pk_agent_id agent;
} ScoredTarget;

typedef struct QueuedCommand {
    pk_command command;
    uint32_t args; /* where they start in `command_args`, or PKI_NONE */
} QueuedCommand;

typedef struct Decide {
    ARRAY(Brain) brains;
    ARRAY(Mind) minds;
    Heap blocks;
    Time last_dt;
    uint32_t pass_counts[3], ally_scanners; /* of agents */

    Grid allies;
    ARRAY(QueuedCommand) commands;
    ARRAY(uint64_t) command_args;
    uint32_t commands_taken;
    struct BrainLoad *load;  /* the load that is under way */
    ARRAY(uint64_t) orphans; /* frames that a load dropped, until they are stopped */
} Decide;

/* The callback of the host's that may now yield or tick children. */
typedef struct Caller {
    const Node *node;
    Frame *frame;
    uint8_t *limit; /* of its stack */
    bool refused, lost;
} Caller;

/* One agent's tree while it is ticked or aborted. */
typedef struct Run {
    Context context;
    const DecideDefs *defs;
    const Node *nodes;
    uint8_t *block;
    Caller *caller;
    uint32_t budget; /* of instant children */
    uint16_t aborter;
    bool traced; /* somebody wants node or action events */
    bool aborting;
} Run;

/* clang-format off */
PKI_INLINE uint32_t pki_round_to_8(uint32_t size) { return (size + 7) & ~7U; }
PKI_INLINE pk_world *pki_run_world(const Run *run) { return run->context.public.world; }
PKI_INLINE Mind *pki_run_mind(const Run *run) { return &pki_run_world(run)->decide->minds.at[run->context.slot]; }
PKI_INLINE Brain *pki_run_brain(const Run *run) { return &pki_run_world(run)->decide->brains.at[run->context.slot]; }
/* The clock of waits and timeouts. */
PKI_INLINE Time pki_run_time(const Run *run) { return pki_run_world(run)->clock.now - pki_run_mind(run)->lag; }
PKI_INLINE void *pki_node_state(const Run *run, const Node *node) { return run->block + node->state; }
PKI_INLINE Time *pki_node_kept(const Run *run, const Node *node) { return (Time *)(run->block + node->kept); }
PKI_INLINE uint16_t *pki_node_tips(const Run *run, const Node *node) { return (uint16_t *)(run->block + node->tips); }
PKI_INLINE uint32_t pki_node_index(const Run *run, const Node *node) { return (uint32_t)(node - run->nodes); }
/* The tip of the strand that the node is in. */
PKI_INLINE uint16_t *pki_strand_tip(const Run *run, const Node *node) {
    return node->own_tip == PKI_NONE ? &pki_run_brain(run)->tip : (uint16_t *)(run->block + node->own_tip);
}
PKI_INLINE bool pki_node_holds_strands(const Node *node) { return node->kind >= NODE_PARALLEL && node->kind < NODE_CALL; }
PKI_INLINE uint32_t pki_node_strand_count(const Node *node) {
    return node->kind == NODE_UTILITY ? 1 : pki_node_holds_strands(node) ? node->child_count : 0;
}
/* Whether its state is one 64-bit count: a deadline, a length of time or the rounds left. */
PKI_INLINE bool pki_node_counts(const Node *node) {
    return node->kind == NODE_TIMEOUT || node->kind == NODE_COOLDOWN || node->kind == NODE_REPEAT ||
           node->kind == NODE_RETRY || node->kind == NODE_WAIT;
}
/* Whatever a callback returns, this is running, success or failure. */
PKI_INLINE pk_result pki_result_of(pk_result returned) { return returned <= PK_FAILURE ? returned : PK_FAILURE; }
/* clang-format on */

/* brains.c */

void pki_run_init(Run *run, Lane *lane);
/* Sets up a run of the agent in `slot` on the stepping thread. `nodes` is null if it has no brain. */
void pki_run_open(Run *run, const pk_world *world, uint32_t slot);
/* Null if the agent has none. */
const Tree *pki_brain_tree(const pk_world *world, uint32_t slot);
/* PKI_NONE if there is none that can run. */
uint32_t pki_tree_find(const DecideDefs *defs, TreeSection section, pk_name name);
/* Gives a fresh brain to an agent whose nodes are stopped. `tree` may be PKI_NONE. If out of memory it is unchanged. */
bool pki_brain_install(pk_world *world, uint32_t slot, uint32_t tree);
void pki_brain_set_mode(pk_world *world, uint32_t slot, pk_brain_mode mode);
Time pki_brain_interval(const pk_world *world, uint32_t slot);
void pki_brain_abort(pk_world *world, uint32_t slot);

/* strands.c */

/* Ticks the agents of the BrainPass at `pass`. */
void pki_think(Lane *lane, uint32_t begin, uint32_t end, void *pass);
/* Updates a strand, or starts it at `root` if it has no tip. */
pk_result pki_strand_tick(Run *run, uint32_t root, uint16_t *tip);
/* `by` is the node that does it, or NO_NODE for the host; `successor` the one that takes over, or NO_NODE. */
void pki_strand_abort(Run *run, uint16_t *tip, uint32_t by, uint32_t successor);
/* Passes on an abort that is under way, or else starts one in the name of `owner`. */
void pki_strands_abort(Run *run, const Node *owner);
void pki_strands_clear(Run *run, const Node *owner);
/* The world time before which a tick would do nothing; zero if it may do something now. */
Time pki_sleep_until(const Run *run, uint32_t tip);
typedef void (*NodeVisitFn)(Run *run, const Node *node, void *data);
/* Visits the agent's running nodes in depth-first order. */
void pki_walk_running(Run *run, NodeVisitFn visit, void *data);

/* frames.c */

/* clang-format off */
PKI_INLINE const Callable *pki_frame_callable(const Run *run, const Frame *frame) {
    return &run->defs->callables[frame->callable - 1];
}
PKI_INLINE char *pki_frame_label(Frame *frame) { return (char *)(frame + 1); }
PKI_INLINE void *pki_frame_part(Frame *frame, uint32_t at) { return (uint8_t *)frame + at; }
PKI_INLINE Frame *pki_frame_child(Frame *frame, const Callable *callable, uint32_t stack) {
    return pki_frame_part(frame, callable->size + stack * callable->stack_size);
}
/* clang-format on */

PKI_INLINE pk_context *pki_frame_context(Run *run, Frame *frame, const Callable *callable) {
    pk_context *context = &run->context.public;
    context->user = callable->declaration->user;
    context->args = pki_frame_part(frame, callable->args_at);
    context->state = pki_frame_part(frame, callable->state_at);
    return context;
}

void pki_frame_reset_state(Frame *frame, const Callable *callable);
uint32_t pki_callable_hash(const char *name);
/* In any letter case; null if there is none. */
const Callable *pki_callable_find(const DecideDefs *defs, const char *name);
/* Makes a frame that has not started, with no arguments. False if it does not fit before `limit`. */
bool pki_frame_make(const Run *run, Frame *frame, const uint8_t *limit, const Callable *callable);
/* The end of one of the frame's stacks; `limit` is that of the stack that it stands on. */
uint8_t *pki_frame_child_limit(Frame *frame, const Callable *callable, uint32_t stack, uint8_t *limit);
/* What PK_EVENT_ACTION calls it. */
const char *pki_frame_name(const Run *run, Frame *frame);
/* The frame of a NODE_CALL as it starts, in the arena; null unless that is always the same. */
const uint64_t *pki_first_frame(Compiler *compiler, const Node *node);
/* Starts or updates it, and stops it if it ends. `limit` is the end of the stack that it stands on. */
pk_result pki_frame_tick(Run *run, const Node *node, Frame *frame, uint8_t *limit);
/* Its children first. Its place is then empty. */
void pki_frame_stop(Run *run, const Node *node, Frame *frame, pk_result reason);
/* A PK_EVENT_WARNING, unless the frame has had one. */
void pki_frame_warn_once(Run *run, Frame *frame, const char *format, ...) PK_PRINTF(3, 4);
/* These three are for a NODE_CALL or a NODE_CUSTOM. The first two stop it if it ends. */
pk_result pki_call_start(Run *run, const Node *node);
pk_result pki_call_update(Run *run, const Node *node);
void pki_call_stop(Run *run, const Node *node, pk_result reason);
/* As pki_sleep_until, for a NODE_CALL. */
Time pki_call_sleep_until(const Run *run, const Node *node);
typedef void (*FrameVisitFn)(Run *run, const Node *node, Frame *frame, uint32_t depth, void *data);
/* Visits the frames of all the agent's running nodes, parents first. */
void pki_walk_frames(Run *run, FrameVisitFn visit, void *data);
void pki_walk_node_frames(Run *run, const Node *node, FrameVisitFn visit, void *data);

/* commands.c */

/* A start gives the frame a ticket if it has none. */
void pki_command_issue(Run *run, Frame *frame, pk_command_kind kind, bool reissued);
void pki_commands_tidy(Decide *decide);
/* Empties the queue and starts each open command again. */
void pki_commands_reissue(pk_world *world);

/* utility.c */

/* clang-format off */
PKI_INLINE ActionMemory *pki_action_memory(const Run *run, const UtilityAction *action) {
    return (ActionMemory *)(run->block + action->kept);
}
PKI_INLINE BackOff *pki_action_back_offs(ActionMemory *memory) { return (BackOff *)(memory + 1); }
PKI_INLINE uint32_t pki_action_back_off_limit(const UtilityAction *action) { return action->targets ? PK_MAX_BACK_OFFS : 0; }
PKI_INLINE uint32_t pki_action_row_limit(const UtilityAction *action) { return action->targets ? PK_MAX_KEPT_SCORES : 1; }
PKI_INLINE ScoreRow *pki_action_row(ActionMemory *memory, const UtilityAction *action, uint32_t row) {
    uint8_t *rows = (uint8_t *)(pki_action_back_offs(memory) + pki_action_back_off_limit(action));
    return (ScoreRow *)(rows + row * action->row_size);
}
PKI_INLINE Reading *pki_row_readings(ScoreRow *row) { return (Reading *)(row + 1); }
PKI_INLINE ScoredTarget *pki_row_target(ScoreRow *row, const UtilityAction *action) {
    return action->targets ? (ScoredTarget *)(pki_row_readings(row) + action->consideration_count) : NULL;
}
/* clang-format on */

pk_result pki_utility_tick(Run *run, const Node *node);
void pki_utility_abort(Run *run, const Node *node);

/* targets.c */

bool pki_targets_create(pk_world *world);
/* Whether listing them needs pki_targets_prepare. */
bool pki_targets_are_allies(const Declaration *targets);
void pki_targets_prepare(pk_world *world);
pk_type pki_targets_type(const Declaration *targets);
void pki_targets_list(Context *context, const UtilityAction *action, TargetScan *scan);

/* compile.c */

extern const pk_schema pki_decide_sections, pki_brain_type_keys;
void pki_decide_compile(Compiler *compiler);

/* callables.c */

void pki_callables_compile(Compiler *compiler);

#endif
