/* Everything that assets can name and code provides: the built-in and the host's alike. */
#ifndef PKI_DATA_REGISTRY_H
#define PKI_DATA_REGISTRY_H

#include "base/fields.h"
#include "picket/registry.h"
#include "scene/module.h"

enum {
    DECLARED_PUBLIC_FLAGS = 0xff,
    /* Picket's own. It is left out of manifests, and a host's of the same name hides it. A built-in input takes and
     * gives positions in internal space, but every action's arguments are in the host's axes. */
    DECLARED_BUILT_IN = 0x100,
    /* The input `exists`, whose `read` is also called when its argument is absent. */
    DECLARED_EXISTS = 0x200,
    /* An input that depends on its arguments alone, so that a call with constants is a constant. */
    DECLARED_PURE = 0x400,
    /* A member of an agent that is thread-safe only when that agent is `self`. */
    DECLARED_SAFE_FOR_SELF = 0x800,
    /* An input that gives another value each time it is read. */
    DECLARED_UNREPEATABLE = 0x1000,
    /* A list or an input that looks in the grid of agents, which must then be built before the trees run. */
    DECLARED_SCANS_ALLIES = 0x2000,
    /* A `for_each` list that an action can narrow with `tag`. */
    DECLARED_TAKES_TAG = 0x4000,
    /* A list of targets that can be as long as there are agents, and so walks within the budget for `for_each`. */
    DECLARED_LONG_LIST = 0x8000,
    /* An input that has no effect: it draws no random number, asks the level nothing, and counts no work. */
    DECLARED_ONLY_READS = 0x10000,
    /* A built-in action whose `user` is an IdleTest. */
    DECLARED_MAY_IDLE = 0x20000
};

/* Each kind has its own names. */
typedef enum DeclarationKind {
    DECLARATION_PROPERTY,
    DECLARATION_INPUT, /* several may share a name if their parameters differ */
    DECLARATION_NODE,  /* actions, and the other nodes that trees.h adds */
    DECLARATION_BOARD,
    DECLARATION_HANDLER,
    DECLARATION_FORMATION,
    DECLARATION_TARGETS
} DeclarationKind;

struct Context;
typedef struct Expr Expr;

/* False if the value is absent. Otherwise it fills the member of `out` that the expression's type uses. */
typedef bool (*EvaluateFn)(const Expr *expr, struct Context *context, pk_value *out);

struct Cohort;
struct Column;
/* The same for many agents, as columns.h describes. False, with nothing done, if it has no way for these operands. */
typedef bool (*ColumnFn)(const Expr *expr, struct Context *context, const struct Cohort *cohort, struct Column *out);

typedef struct IdleTest {
    /* True only if an update with these arguments would change nothing, and leave the action running. */
    bool (*holds)(const pk_world *world, uint32_t index, const void *args);
} IdleTest;

/* A quick test of an agent. While it fails, the inputs that have it are all absent. */
typedef bool (*PreconditionFn)(const pk_world *world, uint32_t index);

/* Never moves, and lasts as long as the world. */
typedef struct Declaration {
    DeclarationKind kind;
    uint32_t flags;
    const char *name; /* interned */
    const char *description;
    void *user;
    pk_table args, state; /* of a node; `state` is also a board's table */
    uint32_t variant;     /* a node's pk_node_kind, or 0 for an action; a board's scope; a list's pk_type */
    union {
        struct {
            pk_update_fn start, update;
            pk_stop_fn stop;
            uint32_t stack_size, channel_count;
        } action;
        struct {
            pk_predicate_fn predicate;
            pk_number_fn number;
            pk_input_fn read;
            EvaluateFn evaluate; /* in place of `read`, for a built-in so common that it evaluates its own operands */
            pk_type type, parameters[PK_MAX_PARAMETERS];
            uint32_t parameter_count;
            const char *section;     /* of the assets, which must define the name that is its first argument; or null */
            EvaluateFn evaluate_own; /* optional: quicker, if its first argument is `self` or `self.position` */
            PreconditionFn precondition;
            ColumnFn column;
        } input;
        struct {
            pk_type type;
            const char *initial;
        } property;
        void (*callbacks[4])(void); /* of any other kind or variant; cast back by its owner */
    };
} Declaration;

typedef struct Registry {
    Arena arena;
    ARRAY(const Declaration *) all; /* in the order declared */
    const Declaration *link_agent;  /* the built-in `agent` member of a link */
} Registry;

/* Checks the name, copies the texts and the two tables (either may be null), and refuses a second of the same name. */
pk_status pki_declare(pk_world *world, const Declaration *declaration, const pk_table *args, const pk_table *state);
/* In any letter case; a host's before a built-in. Null if there is none. */
const Declaration *pki_declaration_find(const pk_world *world, DeclarationKind kind, const char *name);
void pki_nearest_offer_declared(Nearest *nearest, const pk_world *world, DeclarationKind kind);

/* True for a property or a stand-in input: a value that is kept for each agent. */
bool pki_declaration_is_stored(const Declaration *declaration);

/* A built-in input, which is thread-safe. It has no parameter, or one. */
typedef struct BuiltInInput {
    const char *name;
    pk_type of; /* PK_TYPE_NONE, or the parameter's type: an agent or a link makes it a member, as in `threat.age` */
    pk_type type;
    pk_input_fn read;
    const char *description;
    EvaluateFn evaluate; /* if there is no `read` */
    const char *section; /* as in Declaration */
    uint32_t flags;      /* any further DECLARED_ flags */
    EvaluateFn evaluate_own;
    PreconditionFn precondition;
    ColumnFn column;
} BuiltInInput;

/* `flags` are added to each one's own. */
bool pki_declare_inputs(pk_world *world, const BuiltInInput *inputs, uint32_t count, uint32_t flags);
/* Built-in actions. `size` need not be set, and DECLARED_BUILT_IN is added to the flags. */
bool pki_declare_actions(pk_world *world, const pk_action_def *actions, uint32_t count);

/* Every pk_context that a callback gets is the first member of one of these. */
typedef struct Context {
    pk_context public;
    JobContext *job;
    uint32_t index;  /* of the agent; PKI_NONE if there is none */
    pk_value target; /* an agent or a link, in a utility action with `for_each` or in a duty */
    pk_value point;  /* the position that a cover query is scoring */
    void *run;       /* decide/'s own */
} Context;

/* Sets up the fields that do not depend on the agent. */
void pki_context_init(Context *context, JobContext *job);

PKI_INLINE void pki_context_bind(Context *context, uint32_t index) {
    const Agent *agent = &context->public.world->agents.at[index];
    context->index = index;
    context->public.agent.bits = pki_id(index, agent->generation);
    context->public.agent_user = agent->user;
}

PKI_INLINE Context *pki_context(const pk_context *context) {
    return (Context *)context;
}

#endif
