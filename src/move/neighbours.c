#include "move/neighbours.h"

#include "base/hash.h"
#include "scene/grid_scan.h"

#define LEAST_DISTANCE 1e-4f

enum {
    MOST_WAITING = MAX_NEIGHBOURS + GRID_RUN,
    RANK_RUN = 4 /* gaps that the compiler can compare at once */
};

/* Bodies in range are noted first and measured in batches, so that their loads overlap. */
typedef struct NeighbourScan {
    const Movers *movers;
    Neighbours *list;
    uint32_t index;
    Vec2 centre;
    float range, widest;
    uint32_t waiting_count, waiting[MOST_WAITING + 1];
} NeighbourScan;

/* Two bodies on one spot agree on a direction in which to part. */
static Vec2 neighbours_parting(uint32_t index, uint32_t other) {
    uint64_t pair = (uint64_t)pki_min_u32(index, other) << 32 | pki_max_u32(index, other);
    return v2_scale(pki_direction((float)(pki_mix(pair) % 360)), index < other ? LEAST_DISTANCE : -LEAST_DISTANCE);
}

PKI_INLINE void neighbour_measure(const Body *bodies, uint32_t index, uint32_t other, Neighbour *out) {
    const Body *self = &bodies[index], *body = &bodies[other];
    Vec2 offset = v3_plan(v3_sub(body->position, self->position));
    *out = (Neighbour){body, offset, v2_length(offset), self->radius + body->radius, other};
    if (!PKI_UNLIKELY((out->distance < LEAST_DISTANCE) & (other != index))) return;
    out->offset = neighbours_parting(index, other);
    out->distance = LEAST_DISTANCE;
}

/* Fills an empty list. Each finds its place by counting, which needs no branch. */
PKI_INLINE void neighbours_rank(Neighbours *list, const Neighbour *found, float *gaps, uint32_t count) {
    uint32_t taken = 0;
    for (uint32_t i = 0; i < RANK_RUN; i++) gaps[count + i] = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = 0;
        uint32_t nearer[RANK_RUN] = {0};
        for (const float *run = gaps; run < gaps + count; run += RANK_RUN)
            for (uint32_t k = 0; k < RANK_RUN; k++) nearer[k] += run[k] < gaps[i];
        for (uint32_t k = 0; k < RANK_RUN; k++) place += nearer[k];
        while (PKI_UNLIKELY(taken >> place & 1)) place++;
        taken |= 1u << place;
        if (place < MAX_NEIGHBOURS) list->at[place] = found[i];
    }
    list->count = pki_min_u32(count, MAX_NEIGHBOURS);
}

PKI_INLINE void neighbours_insert(Neighbours *list, const Neighbour *found, float gap) {
    if (list->count == MAX_NEIGHBOURS && gap >= pki_neighbour_gap(&list->at[MAX_NEIGHBOURS - 1])) return;
    uint32_t place = list->count < MAX_NEIGHBOURS ? list->count++ : MAX_NEIGHBOURS - 1;
    for (; place > 0 && gap < pki_neighbour_gap(&list->at[place - 1]); place--) list->at[place] = list->at[place - 1];
    list->at[place] = *found;
}

/* Moves those that wait into the list. The earlier wins a tie. */
static void neighbours_merge(NeighbourScan *scan) {
    const Body *bodies = scan->movers->bodies.at;
    Neighbours *list = scan->list;
    Neighbour found[MOST_WAITING];
    float gaps[MOST_WAITING + RANK_RUN], height = bodies[scan->index].position.y;
    float worst = list->count == MAX_NEIGHBOURS ? pki_neighbour_gap(&list->at[MAX_NEIGHBOURS - 1]) : INFINITY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < scan->waiting_count; i++) {
        uint32_t other = scan->waiting[i];
        neighbour_measure(bodies, scan->index, other, &found[count]);
        gaps[count] = pki_neighbour_gap(&found[count]);
        count +=
            (other != scan->index) & (fabsf(bodies[other].position.y - height) <= BODY_HEIGHT) & (gaps[count] < worst);
    }
    scan->waiting_count = 0;
    if (!list->count)
        neighbours_rank(list, found, gaps, count);
    else
        for (uint32_t i = 0; i < count; i++) neighbours_insert(list, &found[i], gaps[i]);
}

/* The range shrinks once the list is full. False in a heap of bodies, where any ten will do. */
static bool neighbours_narrow(NeighbourScan *scan) {
    neighbours_merge(scan);
    if (scan->list->count < MAX_NEIGHBOURS) return true;
    float widest_gap = pki_neighbour_gap(&scan->list->at[MAX_NEIGHBOURS - 1]);
    float own_radius = scan->movers->bodies.at[scan->index].radius;
    scan->range = pki_min(scan->range, widest_gap + own_radius + scan->widest);
    return widest_gap >= -own_radius / 2;
}

PKI_INLINE GridWindow neighbours_window(const NeighbourScan *scan) {
    Vec2 reach = {scan->range, scan->range};
    return pki_grid_window(&scan->movers->grid, v2_sub(scan->centre, reach), v2_add(scan->centre, reach));
}

PKI_INLINE bool neighbours_scan_row(NeighbourScan *scan, GridWindow *window, uint32_t row) {
    const Grid *grid = &scan->movers->grid;
    uint32_t begin, end;
    pki_grid_row(grid, *window, row, &begin, &end);
    do {
        scan->waiting_count +=
            pki_grid_scan(grid, begin, end, scan->centre, scan->range, scan->waiting + scan->waiting_count);
        if (scan->waiting_count <= MAX_NEIGHBOURS) continue;
        if (!neighbours_narrow(scan)) return false;
        *window = neighbours_window(scan);
    } while ((begin += GRID_RUN) < end);
    return true;
}

void pki_neighbours_find(const Movers *movers, uint32_t index, float range, float widest, Neighbours *out) {
    const Grid *grid = &movers->grid;
    NeighbourScan scan;
    scan.movers = movers;
    scan.list = out;
    scan.index = index;
    scan.centre = v3_plan(movers->bodies.at[index].position);
    scan.range = range;
    scan.widest = widest;
    scan.waiting_count = out->count = 0;
    if (!grid->columns) return;
    GridWindow window = neighbours_window(&scan);
    uint32_t own = pki_grid_cell(scan.centre.z - grid->top, grid->cells_per_metre, grid->rows);
    for (uint32_t row = own + 1; row > window.first_row;)
        if (!neighbours_scan_row(&scan, &window, --row)) return;
    for (uint32_t row = own + 1; row < window.end_row; row++)
        if (!neighbours_scan_row(&scan, &window, row)) return;
    bool alone = scan.waiting_count == 1 && scan.waiting[0] == index;
    if (!alone) neighbours_merge(&scan);
}

void pki_neighbours_among(const Movers *movers, uint32_t index, const uint32_t *others, uint32_t count, float most_gap,
                          Neighbours *out) {
    const Body *bodies = movers->bodies.at;
    out->count = 0;
    for (const uint32_t *other = others; other < others + count; other++) {
        Neighbour found;
        neighbour_measure(bodies, index, *other, &found);
        bool counts = *other != index && found.body->flags & BODY_SOLID &&
                      fabsf(found.body->position.y - bodies[index].position.y) <= BODY_HEIGHT;
        if (counts && pki_neighbour_gap(&found) <= most_gap) neighbours_insert(out, &found, pki_neighbour_gap(&found));
    }
}
