/* One agent's step: along its path exactly while the way is clear, and freely while it is not. */
#ifndef PKI_MOVE_WALK_H
#define PKI_MOVE_WALK_H

#include "move/avoid.h"

/* The stride is filled in as far as `looks`. */
void pki_walk_step(Stride *stride);

#endif
