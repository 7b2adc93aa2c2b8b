#include "move/neighbours.h"

#include "base/hash.h"

/* Sorts after any body. */
#define NEIGHBOUR_NO_RANK 1e30f

enum {
    BODY_INDEX_LEAST_CELLS = 64,
    /* Points tested at once. The index has spare entries at its end for these loads. */
    NEIGHBOUR_RUN = 8,
    /* A search that has found more than this drops all but the nearest, and narrows its range. */
    NEIGHBOUR_MOST_FOUND = 20,
    NEIGHBOUR_ROOM = 32,
    /* Bodies in a cell that make it crowded, and that suggest a heap. */
    NEIGHBOUR_CROWD = 8,
    NEIGHBOUR_HEAP = 64
};

bool pki_body_index_reserve(BodyIndex *index, const pk_allocator *allocator, uint32_t count) {
    uint32_t cells = BODY_INDEX_LEAST_CELLS;
    while (cells / 2 < count) cells *= 2;
    index->last_cell = cells - 1;
    index->row_stride = (uint32_t)sqrtf(2 * (float)cells) | 1;
    return ARRAY_RESIZE(allocator, index->points, count) &&
           ARRAY_RESIZE(allocator, index->entries, (size_t)count + NEIGHBOUR_RUN + 1) &&
           ARRAY_RESIZE(allocator, index->starts, (size_t)cells + 4);
}

/* A counting sort, which fills each cell from its end. */
void pki_body_index_sort(BodyIndex *index) {
    const BodyPoint *points = index->points.at;
    const uint32_t count = index->points.count, cells = index->starts.count;
    uint32_t *starts = index->starts.at, total = 0;
    BodyEntry *entries = index->entries.at;
    memset(starts, 0, cells * sizeof *starts);
    for (uint32_t i = 0; i < count; i++) starts[points[i].cell]++;
    for (uint32_t *four = starts; four < starts + cells; four += 4) {
        PKI_UNROLLED
        for (uint32_t i = 0; i < 4; i++) four[i] = total += four[i];
    }
    for (uint32_t i = count; i-- > 0;) entries[--starts[points[i].cell]] = (BodyEntry){points[i].at, i};
}

void pki_body_index_free(BodyIndex *index, const pk_allocator *allocator) {
    ARRAY_FREE(allocator, index->points);
    ARRAY_FREE(allocator, index->entries);
    ARRAY_FREE(allocator, index->starts);
}

typedef struct NeighbourSearch {
    const Movers *movers;
    const Body *self;
    const BodyEntry *entries;
    uint32_t agent;
    float range, widest;
    uint32_t count, found[NEIGHBOUR_ROOM]; /* places in the index */
} NeighbourSearch;

/* Each sorts as the gap does, and is no less than the distance. Its lowest bits are its place in the list, so no two
 * are equal. Adds those that are neighbours at all to `*valid`. */
PKI_INLINE Floats4 neighbours_rank_keys(const NeighbourSearch *search, uint32_t first, uint32_t *valid) {
    const Body *bodies = search->movers->bodies.at, *self = search->self;
    const uint32_t *found = search->found + first;
    const uint32_t agents[4] = {search->entries[found[0]].agent, search->entries[found[1]].agent,
                                search->entries[found[2]].agent, search->entries[found[3]].agent};
    Floats4 place[4];
    f4_load_columns(&bodies[agents[0]], &bodies[agents[1]], &bodies[agents[2]], &bodies[agents[3]], place);
    Floats4 distance = v2x4_length(v2x4_sub((Vec2x4){place[0], place[2]}, v2x4_splat(v3_plan(self->position))));
    Floats4 key = f4_add(distance, f4_add(f4_sub(f4_splat(search->widest), place[3]), f4_splat(1e-4f)));
    Bits4 same_floor = f4_at_most(f4_abs(f4_sub(place[1], f4_splat(self->position.y))), f4_splat(BODY_HEIGHT));
    Bits4 counts =
        b4_unless(same_floor, b4_equal(b4_of(agents[0], agents[1], agents[2], agents[3]), b4_splat(search->agent)));
    counts = b4_and(counts, b4_from_set(pki_first_lanes(search->count - first)));
    *valid += pki_count_lanes(b4_signs(counts));
    Bits4 bits = f4_as_bits(f4_select(counts, key, f4_splat(NEIGHBOUR_NO_RANK)));
    return b4_as_floats(
        b4_or(b4_unless(bits, b4_splat(NEIGHBOUR_ROOM - 1)), b4_add(b4_splat(first), b4_of(0, 1, 2, 3))));
}

/* Keeps the nearest of those found, in order. Each finds its place by counting, which needs no branch. */
static void neighbours_rank(NeighbourSearch *search) {
    const uint32_t count = search->count;
    float keys[NEIGHBOUR_ROOM];
    uint32_t unranked[NEIGHBOUR_ROOM], valid = 0;
    b4_store(search->found + count, b4_splat(search->found[0]));
    memcpy(unranked, search->found, sizeof unranked);
    for (uint32_t i = 0; i < count; i += 4) f4_store(keys + i, neighbours_rank_keys(search, i, &valid));
    for (uint32_t i = 0; i < count; i += 4) {
        const Floats4 own = f4_load(keys + i);
        Bits4 fewer = b4_splat(0); /* minus the number of smaller keys */
        for (const float *four = keys; four < keys + count; four += 4) {
            PKI_UNROLLED
            for (uint32_t k = 0; k < 4; k++) fewer = b4_add(fewer, f4_less(f4_splat(four[k]), own));
        }
        uint32_t places[4];
        b4_store(places, fewer);
        PKI_UNROLLED
        for (uint32_t k = 0; k < 4; k++) search->found[0u - places[k]] = unranked[i + k];
    }
    search->count = pki_min_u32(valid, MAX_NEIGHBOURS);
}

/* No body that is further off than this could be among those ranked. */
static float neighbours_bound(const NeighbourSearch *search) {
    if (search->count < MAX_NEIGHBOURS) return INFINITY;
    const Body *last = &search->movers->bodies.at[search->entries[search->found[MAX_NEIGHBOURS - 1]].agent];
    return v3_plan_distance(last->position, search->self->position) + (search->widest - last->radius);
}

/* False in a heap of bodies, where any ten will do. */
static PKI_NOINLINE bool neighbours_narrow(NeighbourSearch *search) {
    neighbours_rank(search);
    float bound = neighbours_bound(search);
    search->range = pki_min(search->range, bound);
    return bound - search->widest >= search->self->radius / 2;
}

/* The set of the four points from `first` on that are in range. */
PKI_INLINE uint32_t neighbours_test_four(const BodyIndex *index, uint32_t first, Vec2x4 centre, Floats4 range_squared) {
    const BodyEntry *entries = index->entries.at + first;
    Floats4 columns[4];
    f4_load_columns(&entries[0], &entries[1], &entries[2], &entries[3], columns);
    Vec2x4 offset = v2x4_sub((Vec2x4){columns[0], columns[1]}, centre);
    return b4_signs(f4_at_most(v2x4_dot(offset, offset), range_squared));
}

PKI_INLINE bool neighbours_scan(NeighbourSearch *search, const BodyIndex *index, Vec2x4 centre, uint32_t begin,
                                uint32_t end) {
    do {
        const Floats4 range_squared = f4_splat(search->range * search->range);
        uint32_t within = neighbours_test_four(index, begin, centre, range_squared) |
                          neighbours_test_four(index, begin + 4, centre, range_squared) << 4;
        within &= (1u << pki_min_u32(end - begin, NEIGHBOUR_RUN)) - 1;
        uint32_t count = search->count;
        count += pki_list_lanes(within & 15, begin, search->found + count);
        count += pki_list_lanes(within >> 4, begin + 4, search->found + count);
        search->count = count;
        if (PKI_UNLIKELY(count > NEIGHBOUR_MOST_FOUND) && !neighbours_narrow(search)) return false;
    } while ((begin += NEIGHBOUR_RUN) < end);
    return true;
}

/* Starts afresh, and lists the bodies within `range`. False in a heap, and then they are ranked. */
static bool neighbours_list(NeighbourSearch *search, float range) {
    const BodyIndex index = search->movers->index;
    const Vec2 centre = v3_plan(search->self->position);
    BodyWindow window = pki_body_window(&index, centre, range);
    search->range = range;
    search->count = 0;
    for (uint32_t begin, end; pki_body_window_next(&index, &window, &begin, &end);)
        if (!neighbours_scan(search, &index, v2x4_splat(centre), begin, end)) return false;
    return true;
}

/* In a crowd the nearest are well within range. This starts from a guess at how far off they are, and widens it until
 * the result is sure. The agent's own cell runs from `begin` to `end`. */
static PKI_NOINLINE void neighbours_search_crowd(NeighbourSearch *search, float range, uint32_t begin, uint32_t end) {
    const float wanted = 1.6f * MAX_NEIGHBOURS, cell_area = BODY_CELL_WIDTH * BODY_CELL_DEPTH;
    float guess =
        pki_max(sqrtf(wanted * cell_area / (float)PKI_PI / (float)(end - begin)), 1.5f * search->self->radius);
    search->range = pki_min(guess, range);
    search->count = 0;
    if (end - begin > NEIGHBOUR_HEAP &&
        !neighbours_scan(search, &search->movers->index, v2x4_splat(v3_plan(search->self->position)), begin, end))
        return;
    while (neighbours_list(search, pki_min(guess, range))) {
        neighbours_rank(search);
        float bound = neighbours_bound(search);
        if (bound <= guess || guess >= range) return;
        guess = pki_clamp(bound, 1.01f * guess, 2 * guess);
    }
}

/* Two bodies on one spot agree on a direction in which to part. */
static PKI_NOINLINE void neighbour_set_apart(uint32_t index, Neighbour *other) {
    uint64_t pair = (uint64_t)pki_min_u32(index, other->index) << 32 | pki_max_u32(index, other->index);
    other->offset = v2_scale(pki_direction((float)(pki_mix(pair) % 360)),
                             index < other->index ? NEIGHBOUR_LEAST_DISTANCE : -NEIGHBOUR_LEAST_DISTANCE);
    other->distance = NEIGHBOUR_LEAST_DISTANCE;
}

/* Fills in the four neighbours from `first` on. */
PKI_INLINE void neighbours_describe(const NeighbourSearch *search, uint32_t first, Neighbours *out) {
    Neighbour *at = out->at + first;
    const Body *bodies[4];
    PKI_UNROLLED
    for (uint32_t i = 0; i < 4; i++) {
        at[i].index = search->entries[search->found[first + i]].agent;
        at[i].body = bodies[i] = &search->movers->bodies.at[at[i].index];
    }
    Floats4 place[4], motion[4], aims[4];
    f4_load_columns(bodies[0], bodies[1], bodies[2], bodies[3], place);
    Vec2x4 offset = v2x4_sub((Vec2x4){place[0], place[2]}, v2x4_splat(v3_plan(search->self->position)));
    Floats4 measures[4] = {offset.x, offset.z, v2x4_length(offset), f4_add(f4_splat(search->self->radius), place[3])};
    f4_store_rows(&at[0], &at[1], &at[2], &at[3], (Floats4[]){measures[0], measures[1], measures[2], measures[3]});
    const uint32_t present = pki_first_lanes(search->count - first);
    uint32_t coincident = present & b4_signs(f4_less(measures[2], f4_splat(NEIGHBOUR_LEAST_DISTANCE)));
    if (PKI_UNLIKELY(coincident)) {
        EACH_NEIGHBOUR (i, coincident) neighbour_set_apart(search->agent, &at[i]);
        f4_load_columns(&at[0], &at[1], &at[2], &at[3], measures);
    }
    f4_load_columns(&bodies[0]->velocity, &bodies[1]->velocity, &bodies[2]->velocity, &bodies[3]->velocity, motion);
    f4_load_columns(&bodies[0]->intent, &bodies[1]->intent, &bodies[2]->intent, &bodies[3]->intent, aims);
    out->groups[first / 4] = (NeighbourGroup){.offset = {measures[0], measures[1]},
                                              .velocity = {motion[0], motion[1]},
                                              .heading = {motion[2], motion[3]},
                                              .intent = {aims[0], aims[1]},
                                              .distance = f4_max(measures[2], f4_splat(NEIGHBOUR_LEAST_DISTANCE)),
                                              .contact = measures[3],
                                              .keep_right_for = aims[2]};
    const Bits4 flags = f4_as_bits(aims[3]);
    out->walking |= (b4_signs(b4_have(flags, BODY_WALKS)) & present) << first;
    out->standing |= (b4_signs(b4_have(flags, BODY_STANDS)) & present) << first;
    out->pressing |= (b4_signs(b4_have(flags, BODY_INSISTS | BODY_LEADS)) & present) << first;
}

/* Starts to load the cells that a search will read or, once those have come, the points in them. */
static void neighbours_prefetch(const BodyIndex *index, NeighbourQuery query, bool points) {
    BodyWindow window = pki_body_window(index, index->points.at[query.index].at, query.range);
    for (; window.rows; window.rows--, window.cell += index->row_stride) {
        const uint32_t *start = &index->starts.at[window.cell & index->last_cell];
        if (!points) {
            PKI_PREFETCH(start);
            continue;
        }
        PKI_PREFETCH(&index->entries.at[*start]);
        PKI_PREFETCH(&index->entries.at[*start + NEIGHBOUR_RUN - 1]);
    }
}

PKI_INLINE void neighbours_prefetch_bodies(const NeighbourSearch *search) {
    PKI_UNROLLED
    for (uint32_t i = 0; i < 4; i++) {
        const Body *body =
            &search->movers->bodies.at[search->entries[search->found[pki_min_u32(i, search->count - 1)]].agent];
        PKI_PREFETCH(body);
        PKI_PREFETCH(&body->flags);
    }
}

/* True if the bodies found are yet to be ranked. */
PKI_INLINE bool neighbours_begin(NeighbourSearch *search, const Movers *movers, NeighbourQuery query, float widest) {
    search->movers = movers;
    search->self = &movers->bodies.at[query.index];
    search->entries = movers->index.entries.at;
    search->agent = query.index;
    search->widest = widest;
    const uint32_t *own_cell = &movers->index.starts.at[movers->index.points.at[query.index].cell];
    if (own_cell[1] - own_cell[0] >= NEIGHBOUR_CROWD) {
        neighbours_search_crowd(search, query.range, own_cell[0], own_cell[1]);
        return false;
    }
    if (!neighbours_list(search, query.range)) return false;
    bool alone =
        search->count == 0 || ((search->count == 1) & (search->entries[search->found[0]].agent == query.index));
    search->count &= 0u - !alone;
    return !alone;
}

void pki_neighbours_find_many(const Movers *movers, const NeighbourQuery *queries, uint32_t count, float widest,
                              Neighbours *out) {
    /* Agents are not sorted by place, so in a large crowd each stage would miss the cache. */
    const bool prefetches = count > 1 && movers->bodies.count >= MOVE_LARGE_CROWD;
    for (uint32_t i = 0; prefetches && i < count; i++) neighbours_prefetch(&movers->index, queries[i], false);
    for (uint32_t i = 0; prefetches && i < count; i++) neighbours_prefetch(&movers->index, queries[i], true);
    NeighbourSearch searches[NEIGHBOUR_BATCH];
    uint32_t unranked = 0;
    for (uint32_t i = 0; i < count; i++)
        unranked |= (uint32_t)neighbours_begin(&searches[i], movers, queries[i], widest) << i;
    for (uint32_t left = prefetches ? unranked : 0; left; left &= left - 1)
        neighbours_prefetch_bodies(&searches[pki_lowest_bit(left)]);
    for (; unranked; unranked &= unranked - 1) neighbours_rank(&searches[pki_lowest_bit(unranked)]);
    for (uint32_t i = 0; i < count; i++) {
        pki_neighbours_clear(&out[i]);
        out[i].count = searches[i].count;
        for (uint32_t first = 0; first < searches[i].count; first += 4)
            neighbours_describe(&searches[i], first, &out[i]);
    }
}

void pki_neighbours_find(const Movers *movers, uint32_t index, float range, float widest, Neighbours *out) {
    pki_neighbours_find_many(movers, &(NeighbourQuery){index, range}, 1, widest, out);
}

void pki_neighbours_among(const Movers *movers, uint32_t index, const uint32_t *others, uint32_t count, float most_gap,
                          Neighbours *out) {
    const Body *self = &movers->bodies.at[index];
    pki_neighbours_clear(out);
    for (const uint32_t *other = others; other < others + count; other++) {
        const Body *body = &movers->bodies.at[*other];
        Vec2 offset = v3_plan(v3_sub(body->position, self->position));
        Neighbour found = {offset, v2_length(offset), self->radius + body->radius, body, *other};
        if (*other == index || !(body->flags & BODY_SOLID) || fabsf(body->position.y - self->position.y) > BODY_HEIGHT)
            continue;
        if (found.distance < NEIGHBOUR_LEAST_DISTANCE) neighbour_set_apart(index, &found);
        float gap = pki_neighbour_gap(&found);
        if (gap > most_gap) continue;
        uint32_t place = out->count++;
        for (; place > 0 && gap < pki_neighbour_gap(&out->at[place - 1]); place--) out->at[place] = out->at[place - 1];
        out->at[place] = found;
    }
}
