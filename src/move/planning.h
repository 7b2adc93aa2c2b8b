/* What the planner does for an agent besides finding its path. A detour and a patrol each need a series of trial
 * paths. They ask for one at a time, so the planner can keep to its budget, and an answer may come late. */
#ifndef PKI_MOVE_PLANNING_H
#define PKI_MOVE_PLANNING_H

#include "move/neighbours.h"
#include "move/route.h"

typedef struct TrialPath {
    Vec3 from, to;
} TrialPath;

/* planner.c: the module's `answer` hook. */
void pki_move_answer(pk_world *world, const Query *query, const Answer *answer);
/* move_archive.c: its `archive` hook. */
void pki_move_archive(pk_world *world, Archive *archive);

/* detour.c */

/* Starts to look for a way round those of `near` that will not move. */
void pki_detour_start(const MoverRef *ref, const Neighbours *near);
/* Lists the blockers that still stand, and returns how many. */
uint32_t pki_detour_blockers(const MoverRef *ref, StandingBody out[MOST_BLOCKERS]);
/* False if no trial path is wanted. */
bool pki_detour_next(const MoverRef *ref, TrialPath *trial);
void pki_detour_take(const MoverRef *ref, const NavPath *path);

/* patrol.c. The same for an agent that is joining a route. When it has chosen, its order's goal is that point. */

bool pki_patrol_next(const MoverRef *ref, TrialPath *trial);
void pki_patrol_take(const MoverRef *ref, const NavPath *path);

#endif
