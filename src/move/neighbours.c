#include "move/neighbours.h"

#include "base/hash.h"

/* Bodies further apart in height are on different floors. */
#define BODY_HEIGHT 1.5f
#define LEAST_DISTANCE 1e-4f
#define USUAL_RANGE 4.5f
#define SCAN_RUN 16

/* Two bodies on one spot agree on a direction in which to part. */
static Vec2 neighbours_parting(uint32_t slot, uint32_t other) {
    uint64_t pair = (uint64_t)pki_min_u32(slot, other) << 32 | pki_max_u32(slot, other);
    return v2_scale(pki_direction((float)(pki_mix(pair) % 360)), slot < other ? LEAST_DISTANCE : -LEAST_DISTANCE);
}

static void neighbours_offer(Neighbours *list, const Body *bodies, uint32_t slot, uint32_t other) {
    const Body *self = &bodies[slot], *body = &bodies[other];
    if (fabsf(body->position.y - self->position.y) > BODY_HEIGHT) return;
    Neighbour found = {body, v3_plan(v3_sub(body->position, self->position)), 0, self->radius + body->radius, other};
    found.distance = v2_length(found.offset);
    if (found.distance < LEAST_DISTANCE) {
        found.offset = neighbours_parting(slot, other);
        found.distance = LEAST_DISTANCE;
    }
    float gap = pki_neighbour_gap(&found);
    if (list->count == MAX_NEIGHBOURS && gap >= pki_neighbour_gap(&list->at[MAX_NEIGHBOURS - 1])) return;
    uint32_t place = list->count < MAX_NEIGHBOURS ? list->count++ : MAX_NEIGHBOURS - 1;
    for (; place > 0 && gap < pki_neighbour_gap(&list->at[place - 1]); place--) list->at[place] = list->at[place - 1];
    list->at[place] = found;
}

typedef struct NeighbourScan {
    const Movers *movers;
    Neighbours *list;
    uint32_t slot;
    Vec2 centre;
    float range, own_radius, widest;
} NeighbourScan;

/* The range shrinks as the list fills. False in a heap of bodies, where any ten will do. */
static bool neighbours_scan_row(NeighbourScan *scan, uint32_t row) {
    const Grid *grid = &scan->movers->grid;
    Vec2 reach = {scan->range, scan->range};
    uint32_t begin, end;
    pki_grid_row(grid, pki_grid_window(grid, v2_sub(scan->centre, reach), v2_add(scan->centre, reach)), row, &begin,
                 &end);
    for (; begin < end; begin += SCAN_RUN) {
        /* Few of a row are in range, and no branch could foretell which. */
        uint32_t inside = 0, count = pki_min_u32(end - begin, SCAN_RUN);
        for (uint32_t i = 0; i < count; i++) {
            float x = grid->x.at[begin + i] - scan->centre.x, z = grid->z.at[begin + i] - scan->centre.z;
            inside |=
                (uint32_t)((x * x + z * z <= scan->range * scan->range) & (grid->item.at[begin + i] != scan->slot))
                << i;
        }
        for (; inside; inside &= inside - 1)
            neighbours_offer(scan->list, scan->movers->bodies.at, scan->slot,
                             grid->item.at[begin + pki_lowest_bit(inside)]);
        if (scan->list->count < MAX_NEIGHBOURS) continue;
        float widest_gap = pki_neighbour_gap(&scan->list->at[MAX_NEIGHBOURS - 1]);
        if (widest_gap < -scan->own_radius / 2) return false;
        scan->range = pki_min(scan->range, widest_gap + scan->own_radius + scan->widest);
    }
    return true;
}

void pki_neighbours_find(const Movers *movers, uint32_t slot, float range, float widest, Neighbours *out) {
    const Grid *grid = &movers->grid;
    const Body *self = &movers->bodies.at[slot];
    NeighbourScan scan = {movers, out, slot, v3_plan(self->position), range, self->radius, widest};
    out->count = 0;
    if (!grid->columns) return;
    float z = scan.centre.z - grid->top;
    uint32_t own = pki_grid_cell(z, grid->cells_per_metre, grid->rows);
    if (!neighbours_scan_row(&scan, own)) return;
    for (uint32_t row = own; row > pki_grid_cell(z - scan.range, grid->cells_per_metre, grid->rows);)
        if (!neighbours_scan_row(&scan, --row)) return;
    for (uint32_t row = own; row < pki_grid_cell(z + scan.range, grid->cells_per_metre, grid->rows);)
        if (!neighbours_scan_row(&scan, ++row)) return;
}

void pki_neighbours_prefetch(const Movers *movers, uint32_t slot, bool points) {
    const Grid *grid = &movers->grid;
    Vec2 centre = v3_plan(movers->bodies.at[slot].position), reach = {USUAL_RANGE, USUAL_RANGE};
    GridWindow window = pki_grid_window(grid, v2_sub(centre, reach), v2_add(centre, reach));
    for (uint32_t row = window.first_row; row < window.end_row; row++) {
        const uint32_t *start = &grid->starts.at[(size_t)row * grid->columns + window.first_column];
        if (!points) {
            PKI_PREFETCH(start);
            continue;
        }
        PKI_PREFETCH(&grid->x.at[*start]);
        PKI_PREFETCH(&grid->z.at[*start]);
        PKI_PREFETCH(&grid->item.at[*start]);
    }
}
