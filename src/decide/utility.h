/* Scoring the actions of a utility set, and choosing one. The interpreter runs the choice. */
#ifndef PKI_DECIDE_UTILITY_H
#define PKI_DECIDE_UTILITY_H

#include "decide/run.h"

typedef struct ScoredOption {
    const UtilityAction *action; /* null: none */
    ScoreRow row;
    ScoredTarget target;
} ScoredOption;

/* Scores the set. False if the running action stays. Otherwise `chosen` replaces it, and has no action if nothing is
 * worth doing. */
bool pki_utility_choose(Run *run, const Node *node, ScoredOption *chosen);
/* Makes `chosen` the set's action, once the one before has ended. */
void pki_utility_adopt(Run *run, const Node *node, const ScoredOption *chosen);
/* Sets `target` for the set's action, and returns the value to put back afterwards. */
pk_value pki_utility_bind_target(Run *run, const Node *node);
/* The set's action has failed, so it is not chosen for a while. */
void pki_utility_back_off(Run *run, const Node *node);

#endif
