/* One agent's part in a hunt: looking, so that what it sees is marked empty, and being given the next goal. */
#ifndef PKI_TACTICS_SEARCHER_H
#define PKI_TACTICS_SEARCHER_H

#include "tactics/hunt.h"

enum {
    MOST_NODES_A_LOOK = 64
};

typedef struct Searcher {
    Task task;
    Lead lead;
    uint64_t hunt; /* that it is in, or was last in */
    bool searching, is_member;

    /* The agent's node sets these. */
    bool wants_goal;
    bool is_pausing; /* it stands at its goal and looks about */

    bool has_goal;
    bool goal_is_empty, goal_is_lost; /* the second: it is no longer walkable, or the walk failed */
    bool is_exhausted;                /* no unseen node was free when it last chose */
    uint32_t goal;                    /* a node; its last if it has none */
    Vec3 goal_position;

    /* The look under way, which may wait for the host's answers. */
    bool is_looking;
    Vec3 eye;
    uint32_t look_count, look_from; /* the second is the node at which the next look starts */
    uint8_t look_nodes[MOST_NODES_A_LOOK];
    uint8_t light_needed[MOST_NODES_A_LOOK]; /* in 255ths */
} Searcher;

/* These two are for any job, and take effect when the trees have run. */
void pki_searcher_begin(JobContext *job, pk_agent_id agent, const Lead *lead);
void pki_searcher_end(JobContext *job, pk_agent_id agent);

/* A ServeTaskFn. */
void pki_searcher_serve(Inquiry *inquiry, Task *task);
void pki_searcher_remove(pk_world *world, uint32_t agent);
/* After the hunts. */
void pki_searchers_archive(pk_world *world, Archive *archive);

#endif
