/* Where an agent believes its enemies to be. */
#ifndef PKI_TASKS_THREATS_H
#define PKI_TASKS_THREATS_H

#include "picket/places.h"
#include "scene/scene.h"

typedef struct Threats {
    Vec3 at[PK_MAX_PLACE_THREATS]; /* the main one first */
    uint32_t count;
} Threats;

/* The main threat is `given` or, if that is null, the agent's strongest. The others are the nearest hostile agents that
 * it has links to. */
Threats pki_threats_known(const pk_world *world, uint32_t agent, const Vec3 *given);
/* Whether the main threat has moved by more than `tolerance`, or another stands that far from all the earlier ones. */
bool pki_threats_changed(const Threats *before, const Threats *now, float tolerance);

/* The rows for a member `threats`. Format 1 saved the main one alone, under the first name. */
/* clang-format off */
#define THREAT_FIELDS(record) \
    {"threat", PK_TYPE_POSITION, offsetof(record, threats.at), NULL, NULL, NULL, PK_MAX_PLACE_THREATS, 0}, \
    PK_FIELD(record, threats.count, UINT32)
/* clang-format on */

#endif
