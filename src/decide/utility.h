/* Scoring the actions of a utility set, and choosing one. The interpreter runs the choice. */
#ifndef PKI_DECIDE_UTILITY_H
#define PKI_DECIDE_UTILITY_H

#include "decide/set_inputs.h"

typedef struct ScoredOption {
    const UtilityAction *action; /* null: none */
    ScoreRow row;
    ScoredTarget target;
} ScoredOption;

/* The first half of a scoring: reads the set's inputs. False if they have not moved enough to change the choice, so
 * that the second half is not needed. */
PKI_INLINE bool pki_utility_review(Run *run, const Node *node, Time now) {
    UtilityRun *state = pki_node_state(run, node);
    state->due = now + node->set->interval;
    SetMemory *memory = pki_set_memory(run, node);
    memory->scored = pki_run_world(run)->clock.now + 1;
    if (state->running == NO_NODE || !state->reviewed)
        state->slack -= pki_set_inputs_read(run, node->set, memory->inputs);
    state->reviewed = false;
    return !(state->slack > 0) || state->running == NO_NODE;
}

/* Does that half for those of the thread-safe brains from `first` on, up to COHORT_MOST, whose tick would do nothing
 * before it. Returns a bit for each whose tick would do nothing after it either, and is therefore over. */
uint64_t pki_review_ahead(Run *run, uint32_t first, uint32_t count);

/* The second half: scores the actions. False if the running one stays. Otherwise `chosen` replaces it, and has no
 * action if nothing is worth doing. */
bool pki_utility_choose(Run *run, const Node *node, ScoredOption *chosen);
/* Makes `chosen` the set's action, once the one before has ended. */
void pki_utility_adopt(Run *run, const Node *node, const ScoredOption *chosen);
/* The set's action has failed, so it is not chosen for a while. */
void pki_utility_back_off(Run *run, const Node *node);

/* Sets `target` for the set's action, and returns the value to put back afterwards. An action with no list of its own
 * keeps the target of the action around it. */
PKI_INLINE pk_value pki_utility_bind_target(Run *run, const Node *node) {
    const UtilityRun *state = pki_node_state(run, node);
    const Declaration *targets = node->set->actions[state->action].targets;
    pk_value outer_target = run->context.target;
    if (targets) run->context.target = (pk_value){.type = pki_targets_type(targets), .id = state->target};
    return outer_target;
}

#endif
