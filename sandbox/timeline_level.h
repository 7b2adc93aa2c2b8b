/* What the timeline needs to change the level: doors, lamps, connections, obstacles and areas. */
#ifndef SANDBOX_TIMELINE_LEVEL_H
#define SANDBOX_TIMELINE_LEVEL_H

#include "state.h"

/* What an entry names. At most one is not null. */
typedef struct LevelPart {
    const char *door, *light, *connection, *obstacle, *area;
} LevelPart;

/* Each is PK_ERROR_STALE_ID for an obstacle or an area that has been removed. */

pk_status pks_part_switch(pk_world *world, const LevelPart *part, bool on);
/* Of an obstacle or an area. A null `at` leaves it where it is, and a `facing` of NaN leaves that. */
pk_status pks_part_place(pk_world *world, const LevelPart *part, const pk_vec3 *at, float facing);
pk_status pks_part_remove(pk_world *world, const LevelPart *part);

/* Warns of each tag in a type's `area_costs` that no area of the level has. */
void pks_area_costs_check(const Script *script);

#endif
