/* What an agent makes of the level round it: where there is something to look at, and which doors and lamps have been
 * tampered with. Each may run in any job. */
#ifndef PKI_TASKS_SURROUNDINGS_H
#define PKI_TASKS_SURROUNDINGS_H

#include "scene/module.h"

/* The facing nearest to `wanted` in which the agent has no wall just ahead; `wanted` if there is none. */
float pki_open_facing(const pk_world *world, uint32_t agent, float wanted);

/* A disturbance is a lamp that the level has lit but that is out, or a door that the level has shut but that is open,
 * and not by a friend's hand. This gives the nearest that lies in the agent's cones with nothing in the way. */
bool pki_disturbance_in_view(JobContext *job, uint32_t agent, Vec3 *position);
/* Lights the lamp or shuts the door at `position` when the phase is over. False if there is no disturbance there, it is
 * out of the agent's reach, or somebody is in the doorway. */
bool pki_put_right(JobContext *job, uint32_t agent, Vec3 position);

#endif
