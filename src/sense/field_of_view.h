/* What an agent's eyes could see, for code that asks about places where nobody may be. */
#ifndef PKI_SENSE_FIELD_OF_VIEW_H
#define PKI_SENSE_FIELD_OF_VIEW_H

#include "scene/scene.h"

/* For each position, the least light in which the agent would see a body that stood still there with nothing in the
 * way. It is above 1 if no light would do, as outside every cone. Returns where the agent's longest sight starts. */
Vec3 pki_light_needed_to_see(const pk_world *world, uint32_t agent, const Vec3 *positions, uint32_t count,
                             float *needed);

#endif
