/* Giving each member a slot, so that they walk little. */
#ifndef PKI_SQUAD_MATCHING_H
#define PKI_SQUAD_MATCHING_H

#include "base/maths.h"

typedef enum MatchGoal {
    MATCH_FEW_MOVE, /* the least walking in all, which leaves most where they are */
    MATCH_EVEN      /* the least sum of squares, which keeps the order of a file and lets no two paths cross */
} MatchGoal;

/* `from[i]` holds `slots[slot_of[i]]`, and keeps it unless a change is clearly better. `scratch` has
 * pki_match_scratch_size bytes. */
void pki_match(const Vec3 *from, const Vec3 *slots, uint32_t *slot_of, uint32_t count, MatchGoal goal, void *scratch);
size_t pki_match_scratch_size(uint32_t count);

#endif
