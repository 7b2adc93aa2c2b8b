/* Searching for a lost target: walking from goal to goal, and knowing when to stop. For an agent's own job. */
#ifndef PKI_TACTICS_SEARCH_H
#define PKI_TACTICS_SEARCH_H

#include "data/registry.h"

typedef struct SearchOrder {
    Vec3 centre;
    float radius;
    float heading;  /* NaN: the way that the agent comes */
    float places;   /* the goals that it checks */
    float pause;    /* seconds at each that it walks up to */
    float at_least; /* seconds */
    float speed;    /* zero: the agent's own */
} SearchOrder;

/* The state of a node that searches. */
typedef struct SearchProgress {
    double pause_left;
    double searched; /* seconds since it came to the area */
    double leg;      /* seconds since it set off for its goal, or stopped */
    uint32_t visited;
    bool arrived; /* at its goal */
    bool in_area;
} SearchProgress;

extern const pk_table pki_search_progress_table;

pk_result pki_search_start(const Context *context, const SearchOrder *order);
pk_result pki_search_update(const Context *context, const SearchOrder *order, SearchProgress *progress);
void pki_search_stop(const Context *context);

#endif
