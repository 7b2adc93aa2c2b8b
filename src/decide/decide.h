/* Running trees and utility sets, as the rest of the core sees it. */
#ifndef PKI_DECIDE_DECIDE_H
#define PKI_DECIDE_DECIDE_H

#include "picket/utility.h"
#include "tree/trees.h"

extern const Module pki_decide_module;
void pki_decide_step(pk_world *world);
/* Whether any agent's brain looks at its allies. */
bool pki_decide_scans_allies(const pk_world *world);

/* True if it has a tree or a utility set that is not stopped. */
bool pki_brain_present(const pk_world *world, uint32_t index);
bool pki_brain_paused(const pk_world *world, uint32_t index);
/* True if some node of it was still running after its last tick. Do not call it while trees run. */
bool pki_brain_busy(const pk_world *world, uint32_t index);

/* Commands that come from no tree. Each call is for the stepping thread. */

typedef struct CommandSender {
    void (*answer)(pk_world *world, uint32_t index, uint64_t ticket, pk_result result);
    void (*reissue)(pk_world *world); /* the state was loaded: send each open command again */
} CommandSender;

void pki_commands_set_sender(pk_world *world, const CommandSender *sender);
/* An agent may take one in each step. */
uint64_t pki_command_new_ticket(const pk_world *world, uint32_t index);
/* Copies `arg_size` bytes, rounded up to 8, from `command->args`. */
void pki_command_send(pk_world *world, const pk_command *command, size_t arg_size);

/* One scoring of an action with `for_each`. */
typedef struct TargetScan TargetScan;

/* Scores one target: an agent's or a link's bits, and the agent that it is or stands for, which may be null. */
void pki_target_offer(TargetScan *scan, uint64_t id, pk_agent_id agent);
/* The action's `tag`, or zero. */
pk_name pki_target_tag(const TargetScan *scan);

/* A list that can be as long as there are agents has DECLARED_LONG_LIST, and is walked within a budget. If one scoring
 * cannot reach its end, the next goes on from there, and each scores the best targets found so far again:
 *
 *     uint32_t at = pki_target_walk_begin(scan, count, own_place);
 *     for (; pki_target_walk_continues(scan); at = (at + 1) % count) offer candidate `at`, if it belongs;
 *     while ((agent = pki_target_walk_next_kept(scan)) != PKI_NONE) offer `agent`, if it still belongs;
 *
 * The first walk starts near `own_place`, so that it finds the agent's neighbours. */
uint32_t pki_target_walk_begin(TargetScan *scan, uint32_t count, uint32_t own_place);
bool pki_target_walk_continues(TargetScan *scan);
uint32_t pki_target_walk_next_kept(TargetScan *scan);

/* Offers the targets of `context->index`, in any order. It must be thread-safe. `range` is the action's `range`. */
typedef void (*TargetsFn)(Context *context, float range, TargetScan *scan);

/* A list that `for_each` can name. */
typedef struct BuiltInTargets {
    const char *name;
    pk_type type; /* PK_TYPE_AGENT or PK_TYPE_LINK */
    TargetsFn list;
    const char *description;
    uint32_t flags; /* further flags of its Declaration */
} BuiltInTargets;

bool pki_declare_targets(pk_world *world, const BuiltInTargets *targets, uint32_t count);

typedef struct FriendFilter {
    Vec2 low, high; /* the corners of a box that they stand in */
    bool (*test)(const void *data, uint32_t other);
    const void *data;
    uint32_t most; /* counting stops here */
} FriendFilter;

/* How many of an agent's friends pass a filter. An input that calls it should have DECLARED_SCANS_ALLIES, or else it
 * goes through every agent. */
uint32_t pki_count_friends(const pk_world *world, uint32_t agent, const FriendFilter *filter);

#endif
