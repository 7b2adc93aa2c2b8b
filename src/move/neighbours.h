/* The bodies around an agent, as they were when the step began. */
#ifndef PKI_MOVE_NEIGHBOURS_H
#define PKI_MOVE_NEIGHBOURS_H

#include "move/mover.h"

enum {
    MAX_NEIGHBOURS = 10
};

typedef struct Neighbour {
    const Body *body;
    Vec2 offset;    /* from the agent; never zero */
    float distance; /* the offset's length */
    float contact;  /* the distance at which the two touch */
    uint32_t index;
} Neighbour;

/* Those with the smallest gaps, the smallest first. */
typedef struct Neighbours {
    uint32_t count;
    Neighbour at[MAX_NEIGHBOURS];
} Neighbours;

/* Looks at the bodies on its floor whose centres are within `range`. `widest` is the largest radius of any. */
void pki_neighbours_find(const Movers *movers, uint32_t index, float range, float widest, Neighbours *out);

PKI_INLINE float pki_neighbour_gap(const Neighbour *neighbour) {
    return neighbour->distance - neighbour->contact;
}

#endif
