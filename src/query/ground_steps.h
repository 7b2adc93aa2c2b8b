/* Cheap tests for the many short steps that need no slide or query. */
#ifndef PKI_QUERY_GROUND_STEPS_H
#define PKI_QUERY_GROUND_STEPS_H

#include "query/ground.h"

/* Whether only a PK_QUERY_NEAREST can tell if a step off the path is possible. */
bool pki_ground_needs_footing(const Ground *ground);
/* The largest radius for which nothing is laid over ground that `is_mapped`: no obstacle, closed door or wider wall.
 * Negative if there is none. */
float pki_ground_bare_radius(const Ground *ground);
/* Each of four points has the polygon and the height of where a step began. Returns a bit for each that surely lies in
 * that polygon, if it is level and has no door. On bare ground a slide would end at just that point. */
uint32_t pki_ground_holds_steps(const Ground *ground, const NavPoint ends[4]);

#endif
