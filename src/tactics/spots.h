/* Spots: tagged places, such as benches and workstations, that one agent at a time claims, walks to and uses. */
#ifndef PKI_TACTICS_SPOTS_H
#define PKI_TACTICS_SPOTS_H

#include "scene/module.h"

extern const Module pki_spots_module;
/* After the trees have run: answers requests, oldest first and then in id order, within a budget. */
void pki_spots_assign(pk_world *world);

typedef struct Spot {
    uint64_t id;
    uint64_t key;     /* for a spot of the assets, a hash of its tag and position; zero for one that the game added */
    pk_agent_id user; /* null if it is free */
    Vec3 position;
    float facing;
    pk_name tag;
    bool has_facing;
    bool
        removed; /* one of the assets' stays listed when the game removes it, so that a reload does not bring it back */
} Spot;

/* Every spot, in id order; skip those that are `removed`. `user` changes while trees run, so do not read it then. */
const Spot *pki_spots(const pk_world *world, uint32_t *count);

/* The rest touch only that agent's state and its own spots, so a job may call them for its own agents. */

/* Asks for the nearest free spot within `range` that the agent can reach. Returns the number of its claim, or PKI_NONE
 * if it has too many already or there are no spots. */
uint32_t pki_spot_request(JobContext *job, uint32_t agent, pk_name tag, float range);
/* Frees the spot, if any, and the claim. */
void pki_spot_release(JobContext *job, uint32_t agent, uint32_t claim);

typedef enum SpotProgress {
    SPOT_APPROACHING, /* it waits for a spot, walks there or turns */
    SPOT_IN_USE,
    SPOT_FAILED /* none is free, or the one in use is gone */
} SpotProgress;

/* One tick of getting to the claim's spot. If that is lost or out of reach on the way, it asks for the next nearest.
 * A `speed` of zero is the agent's own. */
SpotProgress pki_spot_approach(JobContext *job, uint32_t agent, uint32_t claim, float speed);

#endif
