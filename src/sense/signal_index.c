#include "sense/signal_index.h"

#include "scene/grid_scan.h"

/* Keeps `loudest` in falling order of range. */
static void index_rank_loudness(SignalIndex *index, uint32_t emitter) {
    const Emitter *emitters = index->emitters.at;
    uint32_t place = index->loud_count;
    while (place && emitters[index->loudest[place - 1]].range < emitters[emitter].range) place--;
    if (place == LOUDEST_KEPT) return;
    index->loud_count = pki_min_u32(index->loud_count + 1, LOUDEST_KEPT);
    for (uint32_t i = index->loud_count - 1; i > place; i--) index->loudest[i] = index->loudest[i - 1];
    index->loudest[place] = emitter;
}

static bool index_is_loudest(const SignalIndex *index, uint32_t emitter) {
    for (uint32_t i = 0; i < index->loud_count; i++)
        if (index->loudest[i] == emitter) return true;
    return false;
}

bool pki_index_build(SignalIndex *index, const pk_allocator *allocator, float usual_reach) {
    Grid *grid = &index->grid;
    const Emitter *emitters = index->emitters.at;
    index->loud_count = grid->input.count = grid->columns = 0;
    index->reach = 0;
    if (!ARRAY_RESERVE(allocator, grid->input, index->emitters.count)) return false;
    if (usual_reach == 0)
        for (uint32_t i = 0; i < index->emitters.count; i++) index_rank_loudness(index, i);

    uint32_t count = 0;
    float reach = 0;
    for (uint32_t i = 0; i < index->emitters.count; i++) {
        if (index_is_loudest(index, i)) continue;
        reach = pki_max(reach, emitters[i].range);
        grid->input.at[count++] = (GridPoint){emitters[i].position.x, emitters[i].position.z, i};
    }
    grid->input.count = count;
    index->reach = reach;
    return pki_grid_build(grid, allocator, pki_max(usual_reach, reach) / 2);
}

bool pki_index_reserve(SignalIndex *index, const pk_allocator *allocator, uint32_t count) {
    if (count <= index->emitters.capacity) return true;
    /* A grid's memory goes by its count alone, so one build at full size makes room for all later ones. */
    index->grid.input.count = 0;
    return ARRAY_RESIZE(allocator, index->grid.input, count) && pki_grid_build(&index->grid, allocator, 1) &&
           ARRAY_RESERVE(allocator, index->emitters, count);
}

void pki_index_free(SignalIndex *index, const pk_allocator *allocator) {
    ARRAY_FREE(allocator, index->emitters);
    pki_grid_free(&index->grid, allocator);
}

/* Tests an even sample of the `held` points of the window. */
static uint32_t index_sample(const Grid *grid, GridWindow window, const IndexSearch *search, float reach, uint32_t held,
                             uint32_t *out) {
    uint32_t stride = (held + search->most - 1) / search->most, skip = search->turn % stride, count = 0, begin, end;
    const float *xs = grid->x.at, *zs = grid->z.at;
    const uint32_t *items = grid->item.at;
    const Vec2 centre = search->centre;
    for (uint32_t row = window.first_row; row < window.end_row; row++) {
        pki_grid_row(grid, window, row, &begin, &end);
        uint32_t i = begin + skip;
        for (; i < end; i += stride) {
            float x = xs[i] - centre.x, z = zs[i] - centre.z;
            out[count] = items[i];
            count += x * x + z * z <= reach * reach;
        }
        skip = i - end;
    }
    return count;
}

uint32_t pki_index_search(const SignalIndex *index, const IndexSearch *search, uint32_t *out) {
    const Grid *grid = &index->grid;
    uint32_t count = index->loud_count, held = 0, begin, end;
    for (uint32_t i = 0; i < count; i++) out[i] = index->loudest[i];

    /* A little wide, so that rounding here never overrules the exact test that follows. */
    Vec2 centre = search->centre;
    float reach = search->reach * 1.001f + (fabsf(centre.x) + fabsf(centre.z)) * 2e-7f;
    GridWindow window =
        pki_grid_window(grid, v2_sub(centre, (Vec2){reach, reach}), v2_add(centre, (Vec2){reach, reach}));
    for (uint32_t row = window.first_row; row < window.end_row; row++) {
        pki_grid_row(grid, window, row, &begin, &end);
        held += end - begin;
    }
    if (held > search->most)
        return count + (search->loudest_in_crowd ? 0 : index_sample(grid, window, search, reach, held, out + count));
    for (uint32_t row = window.first_row; row < window.end_row; row++) {
        pki_grid_row(grid, window, row, &begin, &end);
        do count += pki_grid_scan(grid, begin, end, centre, reach, out + count);
        while ((begin += GRID_RUN) < end);
    }
    return count;
}
