/* Choosing the transitions of a state machine. The interpreter runs its states. */
#ifndef PKI_DECIDE_STATES_H
#define PKI_DECIDE_STATES_H

#include "decide/run.h"

/* Enters the start state, in a machine that is starting. */
void pki_machine_start(Run *run, const Node *node);
/* Fires the first transition out of the present state that applies, by setting MachineRun.next; null if none does.
 * `result` is that of the state's tree if it has just ended, and otherwise PK_RUNNING. */
const Transition *pki_machine_fire(Run *run, const Node *node, pk_result result);
/* Enters MachineRun.next, once the present state's tree has ended. */
void pki_machine_enter_next(Run *run, const Node *node);
/* Keeps this tick's event for the next tick if `state`, or a machine inside it, has a transition on it. */
void pki_machine_keep_event(Run *run, const Node *node, uint32_t state);
/* The index of the state whose tree is `child`; NO_NODE if there is none. */
uint32_t pki_machine_state_of(const Node *node, uint32_t child);

#endif
