/* What an agent can tell by looking at its friends, in a squad or not. Both may run in any job. */
#ifndef PKI_SQUAD_TEAMWORK_H
#define PKI_SQUAD_TEAMWORK_H

#include "scene/scene.h"

/* Whether a body is too near to the line from a shooter's feet to its target's for a shot to be safe. */
bool pki_is_in_line_of_fire(Vec3 shooter, Vec3 target, Vec3 body, float radius);
/* Whether the agent can fire at a body standing at `target` without hitting the level or a friend. */
bool pki_has_clear_shot(const pk_world *world, uint32_t agent, Vec3 target);
/* How many friends are nearer to a position than the agent, and are there or on their way to it. */
uint32_t pki_mates_ahead(const pk_world *world, uint32_t agent, Vec3 position);

#endif
