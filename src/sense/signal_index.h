/* A spatial index of things that can be sensed. It is a cache, built anew in each step that needs it. */
#ifndef PKI_SENSE_SIGNAL_INDEX_H
#define PKI_SENSE_SIGNAL_INDEX_H

#include "picket/senses.h"
#include "scene/grid.h"
#include "scene/scene.h"

typedef struct Emitter {
    uint64_t key; /* a signal, or an index into a list that the index's user keeps */
    Vec3 position;
    float range;  /* zero if only the sensor's range matters */
    pk_name team; /* zero for one that every searcher must test, such as an agent in disguise */
} Emitter;

enum {
    LOUDEST_KEPT = 8,
    MOST_TEAM_GRIDS = 8
};

typedef struct TeamGrid {
    pk_name team; /* zero for the grid that holds all the rest */
    Grid grid;
} TeamGrid;

typedef struct SignalIndex {
    ARRAY(Emitter) emitters; /* fill this, then build */
    Grid grid;
    /* The loudest stay out of the grid, so that one explosion neither widens every search nor is lost in a crowd. */
    uint32_t loudest[LOUDEST_KEPT], loud_count;
    float reach; /* the longest range in the grid */
    /* Where there is a crowd, the largest teams also have a grid each, so that one team cannot hide another. */
    TeamGrid teams[MOST_TEAM_GRIDS];
    uint32_t team_count;
} SignalIndex;

/* What the searches of an index will be like. */
typedef struct IndexUse {
    float usual_reach, longest_reach; /* both zero to go by the emitters' ranges */
    uint32_t most;                    /* the least `most` of any search */
} IndexUse;

/* False, and the index is empty, if out of memory. */
bool pki_index_build(SignalIndex *index, const pk_allocator *allocator, IndexUse use);
bool pki_index_reserve(SignalIndex *index, const pk_allocator *allocator, uint32_t count);
void pki_index_free(SignalIndex *index, const pk_allocator *allocator);

typedef struct IndexSearch {
    Vec2 centre;
    float reach;
    /* Where more than `most` are near, that many are tested, shared equally among the teams. Half of a team's share
     * goes to its nearest members, and half to an even sample of the rest. */
    uint32_t most;
    uint32_t turn; /* picks the sample: successive turns cover everything */
    pk_name team;  /* the searcher's */
    pk_detects detects;
} IndexSearch;

/* Writes the indices of the loudest emitters and of those within reach in plan, and returns how many. It leaves out the
 * teams that the searcher does not detect. `out` has room for `most` + LOUDEST_KEPT + 1. */
uint32_t pki_index_search(const pk_world *world, const SignalIndex *index, const IndexSearch *search, uint32_t *out);

#endif
