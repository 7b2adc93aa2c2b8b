/* One who is pushed into a corner can make no more way, and may still block the pusher's. It steps out. */
#ifndef PKI_MOVE_CORNERED_H
#define PKI_MOVE_CORNERED_H

#include "move/avoid.h"

/* For each step in which the agent avoids others. It may set MOVER_ESCAPES, and the `intent` to escape with. */
void pki_cornered_note(const Stride *stride);

#endif
