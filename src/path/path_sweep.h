/* The nodes that a point sees, with every door open. */
#ifndef PKI_PATH_PATH_SWEEP_H
#define PKI_PATH_PATH_SWEEP_H

#include "path/path_search.h"

typedef enum SweepKind {
    SWEEP_ALL,
    SWEEP_BENDS,       /* those at which a path from the point could bend */
    SWEEP_USEFUL_BENDS /* the same, but for those in unmarked dead ends */
} SweepKind;

/* Fills the scratch's `near_start`. A node may come more than once. */
void pki_sweep_nodes(const NavMesh *mesh, NavScratch *scratch, NavPoint from, SweepKind kind);

/* Moves the last sweep's nodes to `near_goal`. */
PKI_INLINE void pki_sweep_keep_for_goal(NavScratch *scratch) {
    Array nodes = scratch->near_start.raw;
    scratch->near_start.raw = scratch->near_goal.raw;
    scratch->near_goal.raw = nodes;
}

#endif
