/* Whether a mate with whom a member cannot swap slots stands in its way. */
#ifndef PKI_SQUAD_BLOCKING_H
#define PKI_SQUAD_BLOCKING_H

#include "squad/point_hash.h"
#include "squad/squads.h"

/* A squad's members while it is walked for one step. It uses the squads' scratch. */
typedef struct Mates {
    pk_world *world;
    const Squad *squad;
    bool any_barred, any_newly_barred; /* of the slots */
    /* Made when they are first needed. */
    PointHash bodies;
    float widest; /* radius */
} Mates;

Mates pki_mates(pk_world *world, const Squad *squad);
/* True if the next few metres of the member's path are occupied by the leader, or by a member whose slot is barred.
 * Once it is stuck, any mate counts, except one that is queueing. */
bool pki_member_is_blocked(Mates *mates, const Member *member);

#endif
