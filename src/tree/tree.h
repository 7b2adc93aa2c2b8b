/* Compiled behaviour trees: immutable tables that all agents share. decide/ runs them.
 *
 * A tree is a flat table of nodes in depth-first order, with its subtrees and utility sets expanded in place. An active
 * branch is the path from a root down to one running node. That node alone says where every sequence and selector above
 * it stands, so they keep no state and a tick goes straight to it. A node that must act on each tick of its children,
 * such as a parallel, counts as the running node of its own branch, and owns further branches for its children. */
#ifndef PKI_TREE_TREE_H
#define PKI_TREE_TREE_H

#include "data/boards.h"
#include "data/curve.h"
#include "picket/utility.h"

enum {
    NO_NODE = 0xFFFF
};

typedef enum NodeKind {
    /* An active branch passes through these. */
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
    /* Loops, which are the running node while they wait for their next round. */
    NODE_WHILE,
    NODE_REPEAT,
    NODE_RETRY,
    /* These own one branch, in which their children take turns. */
    NODE_UTILITY,
    NODE_STATES,
    NODE_FINALLY, /* its first child is the body, and its second the clean-up */
    NODE_UNINTERRUPTIBLE,
    /* These own a branch for each child. */
    NODE_PARALLEL,
    NODE_CUSTOM, /* a registered decorator or composite */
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

/* The first five are a declaration's variant: zero, or its pk_node_kind. Saves hold these numbers. */
typedef enum CallForm {
    CALL_ACTION,
    CALL_SEQUENCE,
    CALL_DECORATOR,
    CALL_COMPOSITE,
    CALL_FOREIGN,
    CALL_WAIT,
    CALL_WAIT_FOREVER
} CallForm;

/* Something that runs in a Frame: a registered node, or a wait that a dynamic sequence yielded. */
typedef struct Callable {
    const Declaration *declaration;
    pk_name name;
    uint32_t name_hash; /* the same in any letter case */
    CallForm form;
    bool commanded;                   /* it has no callbacks, so the host performs it as a command */
    bool serial;                      /* it, or the default of an argument, calls host code that is not thread-safe */
    uint32_t args_at, state_at, size; /* in bytes from the start of its frame */
    uint32_t stack_size, stack_count; /* the stacks for its children's frames, which follow its own */
    const void *first_state;
    const Expr *const *default_args; /* for yields; an item is null if that argument must be given */
} Callable;

/* The `when` of a selector's branch. */
typedef struct Guard {
    pk_predicate_fn predicate; /* set if the expression is just a call of it */
    void *user;
    const Expr *expr; /* null: it always holds */
    uint32_t node;
} Guard;

/* A selector or a timeout above a node in the same active branch, which may interrupt the node on any tick. */
typedef struct Watch {
    const Guard *guards;    /* a selector's; null for a timeout */
    const Guard *own;       /* the guard of the branch that contains the node */
    const FlatCode *choice; /* the selector's, or null */
    uint32_t node;
} Watch;

/* Most ticks ask the host a few predicates, update an action and change nothing. Such a fast tick is compiled to a list
 * of steps: one for each predicate, then one with a null predicate for the action. */
typedef struct FastStep {
    pk_predicate_fn predicate;
    void *user;
    union {
        struct {
            const Guard *guard;
            uint16_t selector;
            bool expected; /* the answer that lets the action go on */
        };
        struct {
            pk_update_fn update;
            uint32_t args, state;
        };
    };
} FastStep;

/* An argument that is evaluated again on every tick. */
typedef struct LiveArgument {
    const Expr *expr;
    EvaluateFn evaluate; /* the quickest for it */
    const pk_field *field;
} LiveArgument;

typedef struct Assignment {
    Place place;
    const Expr *owner; /* null for the agent itself */
    const Expr *value; /* null makes the key absent */
} Assignment;

typedef struct UtilityAction {
    const char *name; /* interned */
    const Consideration *considerations;
    /* For each consideration, its index among the set's inputs; PKI_NONE if it is read for each target. */
    const uint32_t *inputs;
    const Declaration *targets; /* its `for_each`, or null */
    uint32_t consideration_count;
    uint32_t node;
    uint32_t kept, row_size; /* the offset of its ActionMemory, and the size of each ScoreRow that follows that */
    float weight, range;
    pk_name tag; /* that its targets must have, or zero */
} UtilityAction;

/* An input of the actions that have no targets. A scoring reads it once, however many considerations use it. */
typedef struct SetInput {
    const Expr *expr;
    EvaluateFn evaluate; /* the quickest for it */
    const UtilityAction *first_user;
    float from, to; /* no score depends on where it lies beyond these */
    float sway;     /* a change of one in it moves the difference of any two scores by at most this */
} SetInput;

typedef struct UtilitySet {
    UtilityAction *actions; /* one for each child */
    Time back_off, interval;
    float margin;
    uint32_t input_count;
    const SetInput *inputs;
    double rounding;    /* more than rounding can add to the difference of two scores */
    bool has_targets;   /* some action has a `for_each` */
    bool reviews_ahead; /* its inputs may be read before the tick, for many agents at once */
} UtilitySet;

typedef struct Transition {
    const Expr *when;  /* may be null */
    const char *cause; /* its `on` and `when` as written; interned */
    pk_item item;
    pk_name event;     /* zero unless `on` is an event */
    pk_result result;  /* PK_RUNNING unless `on` is success or failure */
    uint16_t from, to; /* indices of states; `from` is NO_NODE if it leaves any state */
} Transition;

typedef struct MachineState {
    const char *name; /* interned */
    uint16_t node;
    uint16_t first, end; /* the range of its own transitions */
    /* The transitions out of it that have only a `when`, in order of priority, and their tests as one choice. Null if
     * there is no such code. */
    const uint16_t *tested;
    uint16_t tested_count;
    const FlatCode *tests;
} MachineState;

typedef struct StateMachine {
    MachineState *states;    /* one for each child */
    Transition *transitions; /* those that leave any state come first */
    uint16_t shared_count, transition_count;
    uint16_t start;
} StateMachine;

/* Offsets are in bytes from the start of an agent's block, whose contents node_state.h describes. */
typedef struct Node {
    pk_update_fn update; /* set for an action whose tick is nothing but a call of this */
    void *user;
    uint32_t fast_tick;          /* where its steps start in DecideDefs.fast_steps; zero if it has none */
    uint32_t args, user_state;   /* offsets of its frame's parts */
    const uint64_t *first_frame; /* set for an action whose arguments are constants: its frame as it starts */
    const Watch *watches;        /* from the outermost in */
    uint16_t watch_count;
    uint16_t parent, end; /* `end` follows its last descendant */
    uint8_t kind;
    bool may_sleep;      /* while it runs, a tick does nothing until a deadline passes or a command is answered */
    bool ends_branch;    /* its success is that of its whole active branch, with nothing to do on the way up */
    bool leads_to_call;  /* it and the next node are NODE_CALLs of one sequence */
    bool may_settle;     /* all the tests that its tick evaluates depend only on Tree.watched */
    bool slow;           /* aborting it, as the running node, may take more than one tick; it then has a WindDown */
    bool resets;         /* a cooldown with `reset_on_leave`, or a selector, state machine or utility set above one */
    uint32_t state;      /* offset of what it holds while it runs */
    uint32_t state_end;  /* offset of the end of its frame's stacks */
    uint32_t branches;   /* offset of the running node of each branch that it owns */
    uint32_t own_branch; /* offset of the running node of the branch that it is in; PKI_NONE in the root's */
    uint32_t kept;       /* offset of what outlasts a run: a cooldown's end, or when a utility set last scored */
    uint32_t wind_down;  /* offset of its WindDown */
    uint16_t child_count, depth;
    bool until_any, has_live_args;
    const Expr *expr; /* its test, seconds or count */
    const Callable *callable;
    union {
        const Guard *guards;
        const uint16_t *children; /* of a node that picks them by number */
        UtilitySet *set;
        const StateMachine *machine;
    };
    const FlatCode *choice; /* of a selector with expressions: all its tests, giving the index of the branch to take */
    const Expr *const *arguments;
    const LiveArgument *varying; /* of a plain action: the live arguments that can change, up to a null one */
    const IdleTest *idle_test;   /* of an action whose `varying` are all positions on the agent's own boards; or null */
    const Assignment *assignments;
    uint32_t assignment_count;

    pk_item item;
    const char *kind_name, *label, *branch_name; /* never null, and the first two last as long as the world */
    const Expr *when;                            /* under a selector */
    const UtilityAction *action;                 /* under a utility set */
} Node;

/* What a save keeps of a node, to find it again after an edit. The first three are hashes. */
typedef struct NodeShape {
    uint64_t kind;    /* with the name of what it runs */
    uint64_t heading; /* its first argument, and the `when` or the branch that leads to it */
    uint64_t content; /* all that is written in it and below it */
    uint16_t parent;
} NodeShape;

/* Saves hold these numbers. */
typedef enum TreeSection {
    TREE_OF_TREES,
    TREE_OF_UTILITY,
    TREE_OF_TYPES
} TreeSection;

typedef struct Tree {
    const Node *nodes;
    const NodeShape *shapes;
    uint32_t node_count;
    uint32_t block_size;        /* bytes of state for each agent */
    const uint16_t *persistent; /* the nodes whose state outlasts a run: cooldowns and utility sets */
    uint32_t persistent_count;
    uint32_t inbox; /* offset of its EventInbox; PKI_NONE if no transition waits for an event */
    WatchedWords watched;
    uint32_t long_lists; /* utility actions whose `for_each` is a DECLARED_LONG_LIST */
    pk_name name;
    TreeSection section;
    bool serial;   /* it must run on the stepping thread */
    bool runnable; /* it needs no arguments */
    bool scans_allies, may_sleep, may_settle;
    bool reviews_ahead; /* some utility set of it does */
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
    const FastStep *fast_steps;
    Callable *callables;
    uint32_t callable_count;
    uint32_t most_watched;   /* words, in any one tree */
    bool commands_wind_down; /* some command has PK_WINDS_DOWN */
    bool reviews_ahead;      /* some tree does */
} DecideDefs;

PKI_INLINE bool pki_node_owns_branches(const Node *node) {
    return node->kind >= NODE_UTILITY && node->kind < NODE_CALL;
}

PKI_INLINE uint32_t pki_node_branch_count(const Node *node) {
    return !pki_node_owns_branches(node) ? 0 : node->kind < NODE_PARALLEL ? 1 : node->child_count;
}

/* Whether its state is one 64-bit count: a deadline, a length of time or the rounds left. */
PKI_INLINE bool pki_node_counts(const Node *node) {
    return node->kind == NODE_TIMEOUT || node->kind == NODE_COOLDOWN || node->kind == NODE_REPEAT ||
           node->kind == NODE_RETRY || node->kind == NODE_WAIT;
}

PKI_INLINE bool pki_callable_winds_down(const Callable *callable) {
    return callable->commanded && callable->declaration->flags & PK_WINDS_DOWN;
}

/* The type of `target` under a `for_each` of this list. */
PKI_INLINE pk_type pki_targets_type(const Declaration *targets) {
    return targets->variant;
}

/* PKI_NONE if there is none that can run. */
PKI_INLINE uint32_t pki_tree_find(const DecideDefs *defs, TreeSection section, pk_name name) {
    uint32_t found = name < defs->name_limit && section < TREE_OF_TYPES ? defs->by_name[name][section] : 0;
    return found && defs->trees[found - 1].runnable ? found - 1 : PKI_NONE;
}

/* In any letter case; null if there is none. */
const Callable *pki_callable_find(const DecideDefs *defs, const char *name);

#endif
