/* An agent's brain as a whole: giving, stopping and swapping it. */
#ifndef PKI_DECIDE_BRAINS_H
#define PKI_DECIDE_BRAINS_H

#include "decide/run.h"

/* Gives a fresh brain to an agent whose nodes are stopped. `tree` may be PKI_NONE. If out of memory it is unchanged. */
bool pki_brain_install(pk_world *world, uint32_t index, uint32_t tree);
void pki_brain_set_mode(pk_world *world, uint32_t index, pk_brain_mode mode);
/* Stops every running node now, slow ones too. */
void pki_brain_abort(pk_world *world, uint32_t index);
/* Makes each PendingChange whose agent has finished winding down. */
void pki_brains_apply_pending(pk_world *world);
/* Forgets the stop, restart or swap that the agent is waiting for, if any. */
void pki_brain_drop_pending(Decide *decide, pk_agent_id agent);

#endif
