/* The brains' tick: which agents think in this step, and by which path. */
#ifndef PKI_DECIDE_THINK_H
#define PKI_DECIDE_THINK_H

#include "decide/run.h"

/* Ticks the agents from `begin` up to `end` that are in the BrainPass at `pass`. */
void pki_think(JobContext *job, uint32_t begin, uint32_t end, void *pass);
/* The world time before which a tick would do nothing, given the root branch's running node; zero if it may do
 * something now. */
Time pki_sleep_until(const Run *run, uint32_t running);

#endif
