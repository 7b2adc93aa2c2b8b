/* Random trees, and a plain recursive interpreter to compare the library's with. */
#ifndef TESTS_DECIDE_MODEL_H
#define TESTS_DECIDE_MODEL_H

#include "support/worlds.h"

enum {
    MODEL_NODES = 200,
    MODEL_CHILDREN = 4,
    MODEL_PREDICATES = 4, /* those that have a callback of their own; the others are `flag(N)` */
    MODEL_BACK_OFF = 3,   /* steps */
    TRACE_SIZE = 8192
};

typedef enum ModelKind {
    MODEL_SEQUENCE,
    MODEL_FALLBACK,
    MODEL_SELECTOR,
    MODEL_RANDOM,
    MODEL_PARALLEL,
    MODEL_UTILITY,
    MODEL_TOGETHER, /* a composite of the host's, which ends as its first child does */
    MODEL_IF,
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
    MODEL_SCRIPT, /* a dynamic sequence that tries two leaves with a wait between them */
    MODEL_WAIT,
    MODEL_WAIT_UNTIL,
    MODEL_WAIT_WHILE,
    MODEL_CHECK,
    MODEL_KIND_COUNT
} ModelKind;

typedef struct ModelNode {
    ModelKind kind;
    int number; /* steps, rounds or a predicate; 1 for `until: any` */
    int when;   /* under a selector: its predicate, or -1 */
    int children[MODEL_CHILDREN], child_count;

    bool running, finished[MODEL_CHILDREN];
    int child, count;
    int until, backed_off_until; /* steps */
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
    TRACE_NODE
} TraceKind;

void trace_add(Trace *trace, TraceKind kind, int subject, pk_result result);
/* Each notes the call, and gives an answer that depends on the seed, the subject and the step alone. */
pk_result trace_leaf(Trace *trace, TraceKind kind, int leaf, uint64_t step);
bool trace_test(Trace *trace, int predicate, uint64_t step);
double trace_score(const Trace *trace, int action, uint64_t step);

/* Nodes are in depth-first order, as the library numbers them. */
typedef struct Model {
    ModelNode nodes[MODEL_NODES];
    int count;
    Trace trace, node_trace;
    uint64_t random; /* the agent's stream */
    int step, lag;   /* steps taken, and those spent paused */
} Model;

void model_generate(Model *model, uint64_t *seed);
/* Defines the tree `main`. */
void model_build(const Model *model, pk_assets *assets);
pk_result model_tick(Model *model, int node);
void model_abort(Model *model, int node);

#endif
