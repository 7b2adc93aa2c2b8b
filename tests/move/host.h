/* A host that answers for its own world. A second Picket world plays the host's engine. */
#ifndef TESTS_MOVE_HOST_H
#define TESTS_MOVE_HOST_H

#include "stage.h"

enum {
    KINDS = PK_QUERY_PATH + 1,
    TICKET_PERIOD = 4, /* steps between the host's rounds of answers */
    HOST_WAYS = 5
};

typedef struct Host {
    pk_answerer rays, paths, nearest;
    bool moves;    /* the bodies */
    float lag;     /* the share of their old velocity that its bodies keep in a step */
    bool ignorant; /* it cannot answer for now */
    pk_world *engine;
    uint32_t asked[KINDS];
} Host;

/* One of HOST_WAYS to share the work, from none to all. */
Host host_way(int way);
/* `room` is the level's YAML and `cast` the rest. The world has the level only if the host leaves it something to
 * answer. */
pk_world *host_room(pk_world_def *def, Host *host, const char *room, const char *cast);
pk_agent_id host_spawn(const Host *host, pk_world *world, const char *type, float x, float z);
/* The host's part before a step. `user` is the Host. */
void host_turn(pk_world *world, void *user);
void host_run(Host *host, pk_world *world, double seconds);
/* Steps until the agent is within 0.15 m of a point, and returns the world's time. It fails the test at `limit`. */
double host_run_to(Host *host, pk_world *world, pk_agent_id agent, float x, float z, double limit);
void host_close(Host *host, pk_world *world);

#endif
