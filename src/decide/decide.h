/* Trees and utility, as the rest of the core sees them. */
#ifndef PKI_DECIDE_DECIDE_H
#define PKI_DECIDE_DECIDE_H

#include "data/registry.h"
#include "picket/utility.h"

extern const Module pki_decide_module;
void pki_decide_step(pk_world *world);

/* True if it has a tree or a utility set that is not stopped. */
bool pki_brain_present(const pk_world *world, uint32_t slot);
/* True if some node of it was still running after its last tick. Not while trees run. */
bool pki_brain_busy(const pk_world *world, uint32_t slot);

/* One scoring of an action with `for_each`. */
typedef struct TargetScan TargetScan;

/* Scores one target: an agent's or a link's bits, and the agent that it is or stands for, which may be null. */
void pki_target_offer(TargetScan *scan, uint64_t id, pk_agent_id agent);
/* Offers the targets of `context->slot`, in any order. It is thread-safe. `range` is the action's key of that name,
 * for a list that nothing else bounds. */
typedef void (*TargetsFn)(Context *context, float range, TargetScan *scan);

/* A list that `for_each` can name. */
typedef struct BuiltInTargets {
    const char *name;
    pk_type type; /* PK_TYPE_AGENT or PK_TYPE_LINK */
    TargetsFn list;
    const char *description;
} BuiltInTargets;

bool pki_declare_targets(pk_world *world, const BuiltInTargets *targets, uint32_t count);

/* The keys of each built-in kind of node. Null past the last. */
const pk_schema *pki_node_schema_at(uint32_t index);

/* The def that a DECLARATION_NODE whose variant is not zero was registered with. It points into the declaration. */
void pki_node_describe(const Declaration *declaration, pk_node_def *out);

#endif
