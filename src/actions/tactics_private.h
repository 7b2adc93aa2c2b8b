/* Where squads meet movement and brains. */
#ifndef PKI_ACTIONS_TACTICS_PRIVATE_H
#define PKI_ACTIONS_TACTICS_PRIVATE_H

#include "move/move.h"
#include "squad/squads.h"

/* Works out where the leader is going, and starts a layout if the slots no longer suit that. */
void pki_course_update(pk_world *world, Squad *squad);
/* Walks the members to their slots and the leader as ordered, if they have nothing of their own to do. */
void pki_march(pk_world *world, Squad *squad);

bool pki_declare_squad_actions(pk_world *world);
bool pki_declare_cover_action(pk_world *world);

PKI_INLINE bool pki_move_under_way(pk_move_status status) {
    return status == PK_MOVE_PLANNING || status == PK_MOVE_WALKING || status == PK_MOVE_DRIVEN;
}

#endif
