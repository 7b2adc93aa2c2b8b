/* An agent's path: taking one, keeping it up to date without a search, and getting to its end. */
#ifndef PKI_MOVE_ROUTE_H
#define PKI_MOVE_ROUTE_H

#include "move/mover.h"

/* Makes `foothold` valid. An agent that stands off the navmesh starts to cross to it. */
void pki_route_locate(const Walker *walker);
void pki_route_clear(Mover *mover);
/* `path->connections` may be null. */
void pki_route_take(const Walker *walker, const NavPath *path);
/* Makes the path a straight walk to the goal, if that is possible. */
bool pki_route_go_straight(const Walker *walker);
/* Moves the path's end to the goal, if its last leg stays clear. */
bool pki_route_patch(const Walker *walker);
/* The agent is at its corner, or near enough: on to the next, or onto a connection, or the path is over. */
void pki_route_pass_corner(const Walker *walker);
/* For an agent that has strayed: skips corners that it need not visit, and finds its way back to one that it lost. */
void pki_route_review(const Walker *walker);
/* Where a navmesh is cracked or folded, a search may find a way past a corner that no walk does. An agent that has
 * just failed to leave its corner steps over the flaw, along its path. */
void pki_route_hop_flaw(const Walker *walker);
/* Whether a closed door lies across the path. Adds what that took to `work`. */
bool pki_route_is_cut(const Walker *walker, uint32_t *work);
/* The order is over: it has arrived, or failed if the path was partial. */
void pki_route_finish(const Walker *walker);

/* The corner is the last, and there will be no more. */
PKI_INLINE bool pki_route_on_last_leg(const Mover *mover) {
    return mover->next + 1 == mover->count && !(mover->flags & (MOVER_CUT_SHORT | MOVER_STALE));
}

#endif
