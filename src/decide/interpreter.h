/* Ticking and aborting active branches. `running` points to where a branch keeps its running node. */
#ifndef PKI_DECIDE_INTERPRETER_H
#define PKI_DECIDE_INTERPRETER_H

#include "decide/run.h"

/* Updates a branch, or starts it at `root` if nothing runs in it. A branch that its owner has aborted goes on winding
 * down, and fails when it has. */
pk_result pki_branch_tick(Run *run, uint32_t root, uint16_t *running);
/* Starts an abort, or carries on with it: call it on each tick until it returns true. `by` is the ancestor that aborts,
 * or NO_NODE for the host; `successor` is the node that takes over, or NO_NODE. */
bool pki_branch_abort(Run *run, uint16_t *running, uint32_t by, uint32_t successor);
/* Aborts the agent's whole tree in the host's name, and waits for nothing. */
void pki_tree_abort_at_once(Run *run);
/* Marks the whole tree as aborted by the host, for the next ticks to wind down. Its running node must be slow. */
void pki_tree_begin_abort(Run *run);
/* Whether the branch is winding down because `by` aborted it. */
bool pki_branch_is_aborted_by(const Run *run, uint32_t running, uint32_t by);

/* A tick of the root's branch that leaves out the selectors' tests, which the caller knows to change nothing. */
void pki_tree_tick_untested(Run *run, uint16_t *running);

/* These two finish a fast tick of the root's branch that found a change. */

/* The step's predicate gave the answer that it did not expect. */
void pki_tree_guard_changed(Run *run, uint16_t *running, const FastStep *step);
/* The running action's update returned `result`. */
void pki_tree_action_ended(Run *run, uint16_t *running, pk_result result);

#endif
