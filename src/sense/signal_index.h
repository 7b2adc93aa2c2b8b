/* Things that can be sensed, sorted by place. A cache, built anew in each step that needs it. */
#ifndef PKI_SENSE_SIGNAL_INDEX_H
#define PKI_SENSE_SIGNAL_INDEX_H

#include "scene/grid.h"

typedef struct Emitter {
    uint64_t key; /* a signal, or an index into a list of the user's */
    Vec3 position;
    float range; /* zero if only the sensor's range matters */
    pk_name team;
} Emitter;

enum {
    LOUDEST_KEPT = 8
};

typedef struct SignalIndex {
    ARRAY(Emitter) emitters; /* fill this, then build */
    Grid grid;
    /* The loudest stay out of the grid, so that one explosion neither widens every search nor is lost in a crowd. */
    uint32_t loudest[LOUDEST_KEPT], loud_count;
    float reach; /* the longest range in the grid */
} SignalIndex;

/* `usual_reach` is that of most searches, or zero to go by the emitters' ranges. False, and the index is empty, if out
 * of memory. */
bool pki_index_build(SignalIndex *index, const pk_allocator *allocator, float usual_reach);
bool pki_index_reserve(SignalIndex *index, const pk_allocator *allocator, uint32_t count);
void pki_index_free(SignalIndex *index, const pk_allocator *allocator);

typedef struct IndexSearch {
    Vec2 centre;
    float reach;
    uint32_t most;         /* where more than this many are near, an even sample of this many is tested */
    uint32_t turn;         /* picks the sample: successive turns cover everything */
    bool loudest_in_crowd; /* test no sample, only the loudest */
} IndexSearch;

/* Writes the indices of the emitters within reach in plan, and of the loudest, and returns how many. `out` holds
 * `most` + LOUDEST_KEPT + 1. */
uint32_t pki_index_search(const SignalIndex *index, const IndexSearch *search, uint32_t *out);

#endif
