/* A spatial index of things that can be sensed. It is a cache, built anew in each step that needs it. */
#ifndef PKI_SENSE_SIGNAL_INDEX_H
#define PKI_SENSE_SIGNAL_INDEX_H

#include "picket/senses.h"
#include "scene/grid.h"
#include "scene/scene.h"

/* A plain signal of vision is one of an agent's type, with a single height and no disguise or light of its own. Its
 * emitter then holds all that most looks need. */
#define NOT_PLAIN (-1.0f)

typedef struct Emitter {
    Vec3 position;
    pk_name team; /* zero for one that every searcher must test, such as an agent in disguise */
    uint64_t key; /* a signal, or an index into a list that the index's user keeps */
    union {
        float range; /* of a sound or a report */
        float aim;   /* of a signal of vision: the height of its one ray if it is plain, and else NOT_PLAIN */
    };
    uint32_t cell; /* for the build's own use */
} Emitter;

enum {
    LOUDEST_KEPT = 8,
    MOST_TEAM_GRIDS = 8,
    /* From about this many agents on, what their looks read no longer stays in the cache. */
    AGENTS_BEYOND_THE_CACHE = 4096,
    /* How many words a search may write beyond those that it lists. */
    INDEX_LIST_SPARE = 8
};

/* A run of an index's emitters, in the order of their cells. */
typedef struct EmitterGrid {
    Grid cells; /* it has no input, and its items are the emitters' teams */
    uint32_t first;
    pk_name team; /* of a team's grid; zero for the one that holds all the rest */
} EmitterGrid;

typedef struct SignalIndex {
    ARRAY(Emitter) input;    /* fill this, then build */
    ARRAY(Emitter) emitters; /* what searches list: the loudest, and then those of each grid */
    /* The loudest stay out of the grid, so that one explosion neither widens every search nor is lost in a crowd. */
    uint32_t loud_count;
    EmitterGrid grid;
    float reach; /* the longest range in the grid */
    /* Where there is a crowd, the largest teams also have a grid each, so that one team cannot hide another. */
    EmitterGrid teams[MOST_TEAM_GRIDS];
    uint32_t team_count;
} SignalIndex;

/* What the searches of an index will be like. */
typedef struct IndexUse {
    float usual_reach, longest_reach; /* both zero to go by the emitters' ranges */
    uint32_t most;                    /* the least `most` of any search */
} IndexUse;

/* It may reorder the input. False, and the index is empty, if out of memory. */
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
    const PlanBox *wanted; /* null, or the only part of the circle that matters, measured from its centre */
} IndexSearch;

typedef struct IndexFinds {
    uint32_t count;
    bool is_sample; /* there were too many to test them all */
} IndexFinds;

/* Writes the indices of the loudest emitters and of those within reach in plan. It leaves out the teams that the
 * searcher does not detect. `out` has room for `most` + LOUDEST_KEPT + INDEX_LIST_SPARE. */
IndexFinds pki_index_search(const pk_world *world, const SignalIndex *index, const IndexSearch *search, uint32_t *out);

#endif
