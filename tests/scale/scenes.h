/* Large scenes: a yard full of pillars, and a battle in it that uses every module. */
#ifndef TESTS_SCALE_SCENES_H
#define TESTS_SCALE_SCENES_H

#include "picket/sandbox.h"
#include "support/worlds.h"

enum {
    YARD_SIDE = 96
};

/* Walkable, but walled in. */
#define YARD_VAULT ((pk_vec3){3.5f, 0, 3.5f})

/* The caller destroys it. */
pk_level *yard_create(void);
/* A random place outside the vault, clear of the pillars. */
pk_vec3 yard_place(uint64_t *seed);

/* Two armies of squads that march through each other, guards on their rounds, and noisy walkers: enough agents for
 * several jobs in each phase. Nobody dies unless it is `deadly`. The caller destroys it. */
pk_sandbox *battle_create(const pk_world_def *def, bool deadly);

pk_stats world_stats(const pk_world *world);
/* Each count of the last step is added to that in `total`. */
void add_work(pk_stats *total, const pk_world *world);

#endif
