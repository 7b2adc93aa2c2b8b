/* Fitting a formation to the level, and matching members to its slots. */
#ifndef PKI_SQUAD_LAYOUT_H
#define PKI_SQUAD_LAYOUT_H

#include "squad/squads.h"

/* Notes where the leader is, for those who file behind it. */
void pki_trail_extend(Squad *squad, Vec3 position);

/* Whether the slots no longer suit the squad's course. */
bool pki_layout_due(const pk_world *world, const Squad *squad);
/* Moves every barred slot to where its member stands, for as long as the squad rests. */
void pki_layout_move_refuges(const pk_world *world, Squad *squad);
/* Starts a layout for the present course. `way` runs from the anchor back to the leader. */
void pki_layout_begin(const pk_world *world, Squad *squad, const Vec3 way[SQUAD_WAY_POINTS]);
/* Places `count` slots for bodies of that radius. The result is in slot order, and lasts until the next call; null if
 * out of memory. While the host's answers are awaited it is only a guess, and none if the anchor is unchecked. It may
 * call the host. */
const Placement *pki_layout_place(pk_world *world, Squad *squad, uint32_t count, float radius);
void pki_layout_adopt(const pk_world *world, Squad *squad, const Placement *placements);
/* Takes a layout that has begun as far as the answers and `budget` allow, and at its end matches the members to the
 * new slots. Returns the work done. */
uint32_t pki_layout_continue(pk_world *world, Squad *squad, uint32_t budget);

#endif
