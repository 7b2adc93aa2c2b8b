/* The index of bodies, and the bodies around an agent, as they were when the step began. */
#ifndef PKI_MOVE_NEIGHBOURS_H
#define PKI_MOVE_NEIGHBOURS_H

#include "base/vec2_lanes.h"
#include "move/mover.h"

/* Metres. A walker's usual range spans three rows, and narrow cells fit a row closely to the range. */
#define BODY_CELL_WIDTH 2.5f
#define BODY_CELL_DEPTH 5.0f

/* Sizes the index for this many agents. False if out of memory. Then each is placed, and then it is sorted. */
bool pki_body_index_reserve(BodyIndex *index, const pk_allocator *allocator, uint32_t count);
void pki_body_index_sort(BodyIndex *index);
void pki_body_index_free(BodyIndex *index, const pk_allocator *allocator);

/* The number of a row or a column. It wraps round below a coordinate that is out of bounds. */
PKI_INLINE uint32_t pki_body_strip(float coordinate, float size) {
    return (uint32_t)(int32_t)(coordinate * (1 / size) + PK_MAX_COORDINATE / size);
}

/* A job may place its own agents. One that is not solid goes into a cell past the last, which no window covers. */
PKI_INLINE void pki_body_index_place(BodyIndex *index, uint32_t agent, Vec2 at, uint32_t flags) {
    uint32_t cell = pki_body_strip(at.z, BODY_CELL_DEPTH) * index->row_stride + pki_body_strip(at.x, BODY_CELL_WIDTH);
    index->points.at[agent] =
        (BodyPoint){at, flags & BODY_SOLID ? cell & index->last_cell : index->last_cell + 1, flags};
}

/* The cells that a square touches, row by row. They may hold bodies from far away too, but none twice. */
typedef struct BodyWindow {
    uint32_t cell, columns, rows;
    uint32_t wrapped; /* how many cells of the last row are at the start of the table */
} BodyWindow;

PKI_INLINE BodyWindow pki_body_window(const BodyIndex *index, Vec2 centre, float range) {
    range = pki_min(range, 4 * PK_MAX_COORDINATE);
    uint32_t column = pki_body_strip(centre.x - range, BODY_CELL_WIDTH),
             row = pki_body_strip(centre.z - range, BODY_CELL_DEPTH);
    BodyWindow window = {row * index->row_stride + column,
                         pki_body_strip(centre.x + range, BODY_CELL_WIDTH) - column + 1,
                         pki_body_strip(centre.z + range, BODY_CELL_DEPTH) - row + 1};
    bool laps_itself =
        window.columns > index->row_stride || (uint64_t)window.rows * index->row_stride > index->last_cell;
    return PKI_UNLIKELY(laps_itself) ? (BodyWindow){0, index->last_cell + 1, 1} : window;
}

/* Gives the next run of places in the index. False after the last. */
PKI_INLINE bool pki_body_window_next(const BodyIndex *index, BodyWindow *window, uint32_t *begin, uint32_t *end) {
    uint32_t first = 0, after = window->wrapped;
    if (!PKI_UNLIKELY(window->wrapped)) {
        if (!window->rows--) return false;
        first = window->cell & index->last_cell;
        after = first + window->columns;
        window->cell += index->row_stride;
    }
    window->wrapped = after - pki_min_u32(after, index->last_cell + 1);
    *begin = index->starts.at[first];
    *end = index->starts.at[after - window->wrapped];
    return true;
}

/* Bodies that are nearer than this many metres count as this far apart. */
#define NEIGHBOUR_LEAST_DISTANCE 1e-4f

enum {
    MAX_NEIGHBOURS = 10,
    NEIGHBOUR_BATCH = 8,
    NEIGHBOUR_GROUPS = (MAX_NEIGHBOURS + 3) / 4
};

typedef struct Neighbour {
    Vec2 offset;    /* from the agent; never zero */
    float distance; /* the offset's length */
    float contact;  /* the distance at which the two touch */
    const Body *body;
    uint32_t index;
} Neighbour;

/* Four neighbours and their bodies, side by side. Lanes past the last neighbour hold other bodies. */
typedef struct NeighbourGroup {
    Vec2x4 offset, velocity, heading, intent;
    Floats4 distance, contact, keep_right_for;
} NeighbourGroup;

/* Those with the smallest gaps, the smallest first. A set of them has a bit for each. */
typedef struct Neighbours {
    uint32_t count;
    Neighbour at[4 * NEIGHBOUR_GROUPS];
    /* Only pki_neighbours_find fills in the rest. */
    NeighbourGroup groups[NEIGHBOUR_GROUPS];
    uint32_t walking, standing, pressing; /* the sets with BODY_WALKS, BODY_STANDS, and BODY_INSISTS or BODY_LEADS */
} Neighbours;

/* Goes through a set, the nearest first. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH_NEIGHBOUR(i, set)                                                                                         \
    for (uint32_t i##_left = (set), i = 0; i##_left && (i = pki_lowest_bit(i##_left), true); i##_left &= i##_left - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

PKI_INLINE void pki_neighbours_clear(Neighbours *near) {
    near->count = near->walking = near->standing = near->pressing = 0;
}

PKI_INLINE uint32_t pki_neighbours_all(const Neighbours *near) {
    return (1u << near->count) - 1;
}

/* Looks at the bodies on its floor whose centres are within `range`. `widest` is the largest radius of any. */
void pki_neighbours_find(const Movers *movers, uint32_t index, float range, float widest, Neighbours *out);

typedef struct NeighbourQuery {
    uint32_t index;
    float range;
} NeighbourQuery;

/* The same for up to NEIGHBOUR_BATCH agents. That is faster, since their waits for memory overlap. */
void pki_neighbours_find_many(const Movers *movers, const NeighbourQuery *queries, uint32_t count, float widest,
                              Neighbours *out);

/* Looks only at `others`, and keeps those whose gap is at most `most_gap`. */
void pki_neighbours_among(const Movers *movers, uint32_t index, const uint32_t *others, uint32_t count, float most_gap,
                          Neighbours *out);

PKI_INLINE float pki_neighbour_gap(const Neighbour *neighbour) {
    return neighbour->distance - neighbour->contact;
}

#endif
