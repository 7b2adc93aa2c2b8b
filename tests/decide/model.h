/* Random trees, and a plain recursive interpreter to compare the library's with. */
#ifndef TESTS_DECIDE_MODEL_H
#define TESTS_DECIDE_MODEL_H

#include "support/worlds.h"

enum {
    MODEL_NODES = 220,
    MODEL_CHILDREN = 4,
    MODEL_PREDICATES = 4,  /* those that have a callback of their own; the others are `flag(N)` */
    MODEL_BACK_OFF = 3,    /* steps */
    MODEL_TRANSITIONS = 2, /* out of each state */
    MODEL_EVENTS = 2,
    MODEL_SPOTS = 2,
    TRACE_SIZE = 8192
};

typedef enum ModelKind {
    MODEL_SEQUENCE,
    MODEL_FALLBACK,
    MODEL_SELECTOR,
    MODEL_RANDOM,
    MODEL_PARALLEL,
    MODEL_UTILITY,
    MODEL_STATES,
    MODEL_TOGETHER, /* a composite of the host's, which ends as its first child does */
    MODEL_IF,
    MODEL_FINALLY, /* its children are the body and the clean-up */
    MODEL_UNINTERRUPTIBLE,
    MODEL_WITH,
    MODEL_USE,
    MODEL_WHILE,
    MODEL_REPEAT,
    MODEL_RETRY,
    MODEL_TIMEOUT,
    MODEL_COOLDOWN,
    MODEL_INVERT,
    MODEL_SUCCEED,
    MODEL_FAIL,
    MODEL_SUBTREE,
    MODEL_LEAF,
    MODEL_SCRIPT,  /* a dynamic sequence that tries two leaves with a wait between them */
    MODEL_COMMAND, /* one that winds down */
    MODEL_WAIT,
    MODEL_WAIT_UNTIL,
    MODEL_WAIT_WHILE,
    MODEL_CHECK,
    MODEL_KIND_COUNT
} ModelKind;

/* What fires a transition. An event is ON_EVENT plus its number. */
enum {
    ON_TEST,
    ON_SUCCESS = PK_SUCCESS,
    ON_FAILURE = PK_FAILURE,
    ON_EVENT
};

typedef struct ModelTransition {
    int on, when, to; /* `when` is a predicate, or -1 */
} ModelTransition;

typedef struct ModelNode {
    ModelKind kind;
    int number; /* steps, rounds or a predicate; 1 for `until: any` */
    int when;   /* under a selector: its predicate, or -1 */
    int children[MODEL_CHILDREN], child_count;
    ModelTransition transitions[MODEL_TRANSITIONS]; /* under a state machine */
    bool resets;                                    /* of a cooldown */

    bool running, finished[MODEL_CHILDREN];
    bool dropping;                       /* it has aborted its running child, which is winding down */
    int child, count, next;              /* `next` is the state that a machine is leaving for, or -1 */
    int until, backed_off_until, ticked; /* steps */
    pk_result held;                      /* the result that it gives when its children have ended */
    pk_result answer;                    /* of a command */
    bool cancelled;
    int last; /* the last node of its subtree */
} ModelNode;

/* What the host saw, and the chance that decides its answers. */
typedef struct Trace {
    uint64_t seed;
    uint32_t entries[TRACE_SIZE], count;
} Trace;

typedef enum TraceKind {
    TRACE_START,
    TRACE_UPDATE,
    TRACE_STOP,
    TRACE_TEST,
    TRACE_NODE,
    TRACE_COMMAND
} TraceKind;

void trace_add(Trace *trace, TraceKind kind, int subject, pk_result result);
/* Each notes the call, and gives an answer that depends on the seed, the subject and the step alone. */
pk_result trace_leaf(Trace *trace, TraceKind kind, int leaf, uint64_t step);
bool trace_test(Trace *trace, int predicate, uint64_t step);
double trace_score(const Trace *trace, int action, uint64_t step);
/* What the host answers to an open command before this step; PK_RUNNING for nothing. */
pk_result trace_answer(const Trace *trace, int command, uint64_t step);

/* Nodes are in depth-first order, as the library numbers them. */
typedef struct Model {
    ModelNode nodes[MODEL_NODES];
    int count;
    Trace trace, node_trace, command_trace;
    uint64_t random; /* the agent's stream */
    int step, lag;   /* steps taken, and those spent paused */
    int token_uses;
    bool token_held;
    bool paused, host_waits;                      /* the second while the host's abort winds down */
    int spots_taken, askers[PK_MAX_SPOTS_IN_USE]; /* `askers` has the `use` node of each claim, or -1 */
    int inbox[PK_MAX_WAITING_EVENTS], inbox_count;
    int event; /* that this tick offers, or -1 */
    bool event_taken, event_kept;
} Model;

void model_generate(Model *model, uint64_t *seed);
/* Defines the tree `main`. */
void model_build(const Model *model, pk_assets *assets);
/* One tick of the whole tree, with the next event. */
void model_think(Model *model);
/* What the world does after the trees have run: it grants the token and the spots. */
void model_answer_requests(Model *model);
void model_send_event(Model *model, int event);
/* One tick of an abort; true once the node has ended. With `at_once` it always has. */
bool model_abort(Model *model, int node, bool at_once);
/* Whether some running node would make an abort wait. */
bool model_is_slow(const Model *model);

#endif
