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

/* Looks only at `others`, and keeps those whose gap is at most `most_gap`. */
void pki_neighbours_among(const Movers *movers, uint32_t index, const uint32_t *others, uint32_t count, float most_gap,
                          Neighbours *out);

PKI_INLINE float pki_neighbour_gap(const Neighbour *neighbour) {
    return neighbour->distance - neighbour->contact;
}

#endif
