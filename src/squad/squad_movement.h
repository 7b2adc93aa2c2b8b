/* Where squads meet movement and brains. */
#ifndef PKI_ACTIONS_TACTICS_PRIVATE_H
#define PKI_ACTIONS_TACTICS_PRIVATE_H

#include "move/move.h"
#include "squad/squads.h"

/* Updates the anchor and heading from the leader's movement, and starts a new layout if the slots no longer fit them.
 */
void pki_anchor_update(pk_world *world, Squad *squad);
/* The way that the leader is going, whatever the formation faces: a unit vector, or zero at rest. */
Vec2 pki_anchor_onward(const pk_world *world, const Squad *squad);
/* True if the member must make way for its leader. `goal` comes in as its slot, and is then changed to where it should
 * go. */
bool pki_yield_to_leader(pk_world *world, const Squad *squad, const Member *member, Vec3 *goal);
/* Walks the members to their slots and the leader as ordered, if they have nothing of their own to do. */
void pki_follow_formation(pk_world *world, Squad *squad);

PKI_INLINE bool pki_move_under_way(pk_move_status status) {
    return status == PK_MOVE_PLANNING || status == PK_MOVE_WALKING || status == PK_MOVE_DRIVEN;
}

#endif
