/* A hunt: what the team mates who search round one position share. It is a map of where the target could have walked
 * from there, on which they mark what they have seen to be empty and where each is going. */
#ifndef PKI_TACTICS_HUNT_H
#define PKI_TACTICS_HUNT_H

#include "tasks/walk_map.h"

/* A hunt that all have left is kept this long, for mates who come late. */
#define HUNT_MEMORY (15 * TIME_SECOND)

enum {
    MOST_HUNT_NODES = 256
};

/* The marks of a hunt's nodes. Saves hold these numbers. */
enum {
    HUNT_EMPTY = 1,   /* someone has seen that the target is not there */
    HUNT_TAKEN = 2,   /* it is a searcher's goal */
    HUNT_VISITED = 4, /* it has been one, so it is the last to get a second look */
    HUNT_LOST = 8     /* a searcher could not get there */
};

/* What one agent knows when it starts to search. */
typedef struct Lead {
    Vec3 centre;
    float radius;
    float heading; /* the way that the target probably went */
    Vec3 own_position;
} Lead;

typedef struct Hunt {
    uint64_t serial;
    Time began, left_at;
    Lead lead; /* its founder's */
    pk_name team;
    uint32_t members;
    bool is_mapped; /* the map has stopped growing */
    WalkMap map;
} Hunt;

/* Null if there is no such hunt. Valid until one begins or is swept away. */
Hunt *pki_hunt_find(const pk_world *world, uint64_t serial);
/* Adds the agent to its team's hunt for that lead, or to a new one. `last` is the serial of the hunt that it was in
 * before. Null while an answer is awaited, and if out of memory. */
Hunt *pki_hunt_join(Inquiry *inquiry, uint32_t agent, const Lead *lead, uint64_t last);
void pki_hunt_leave(const pk_world *world, Hunt *hunt);
/* Grows the map, by one searcher's share of the budget. */
void pki_hunt_map(Inquiry *inquiry, Hunt *hunt);
/* The node that the agent should check next, or PKI_NONE. It is one that is marked empty only if no other is free.
 * `near` is a node near the agent. */
uint32_t pki_hunt_choose(Inquiry *inquiry, const Hunt *hunt, uint32_t agent, uint32_t near);
/* Removes the hunts that nobody needs. */
void pki_hunts_sweep(pk_world *world);
/* A load leaves `members` at zero, for the searchers to count. */
void pki_hunts_archive(pk_world *world, Archive *archive);

#endif
