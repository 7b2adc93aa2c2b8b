/* Cheap tests for the many short steps that need no slide or query. */
#ifndef PKI_QUERY_GROUND_STEPS_H
#define PKI_QUERY_GROUND_STEPS_H

#include "query/ground.h"

/* Whether only a PK_QUERY_NEAREST can tell if a step off the path is possible. */
bool pki_ground_needs_footing(const Ground *ground);
/* The largest radius that walks the level's navmesh as it was made, with no wall moved in. Negative if there is none.
 */
float pki_ground_usual_radius(const Ground *ground);
bool pki_ground_has_obstacles(const Ground *ground);
/* Each is false if none can stop a walk by the agent of up to `range` from a point. */
bool pki_ground_has_obstacle_near(const Ground *ground, Vec3 point, float range);
bool pki_ground_has_closed_door_near(const Ground *ground, Vec3 point, float range);
/* Each of four points has the polygon and the height of where a step began. Returns a bit for each that surely lies in
 * that polygon, if it is level and has no door. With nothing laid over it, a slide would end at just that point. */
uint32_t pki_ground_holds_steps(const Ground *ground, const NavPoint ends[4]);
/* Starts loading what a walk from this polygon will read. */
void pki_ground_prefetch(const Ground *ground, uint32_t polygon);

#endif
