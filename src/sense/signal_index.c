#include "sense/signal_index.h"

#include "base/lanes.h"

enum {
    MOST_TEAMS_COUNTED = 32,
    /* Steps of the binary search for the widest circle that holds only the nearest few of a crowd. */
    REACH_BISECTIONS = 7,
    EMITTERS_AHEAD = 20 /* how far ahead they are prefetched */
};

/* Moves the loudest to the front of the input, in falling order of range. The rest keep their order. */
static void index_rank_loudness(SignalIndex *index) {
    Emitter *input = index->input.at, loudest[LOUDEST_KEPT];
    uint32_t count = 0;
    for (uint32_t i = 0; i < index->input.count; i++) {
        uint32_t place = count;
        while (place && loudest[place - 1].range < input[i].range) place--;
        input[i].cell = i;
        if (place == LOUDEST_KEPT) continue;
        count = pki_min_u32(count + 1, LOUDEST_KEPT);
        memmove(loudest + place + 1, loudest + place, (count - 1 - place) * sizeof *loudest);
        loudest[place] = input[i];
    }
    for (uint32_t i = 0; i < count; i++) input[loudest[i].cell].cell = PKI_NONE;
    for (uint32_t i = index->input.count, kept = i; i--;) {
        if (input[i].cell == PKI_NONE) continue;
        index->reach = pki_max(index->reach, input[i].range);
        input[--kept] = input[i];
    }
    for (uint32_t i = 0; i < count; i++) input[i] = index->emitters.at[i] = loudest[i];
    index->loud_count = count;
}

/* Sorts a list by cell into the grid's run of `emitters`. Within a cell they keep their order. */
static bool index_fill_grid(EmitterGrid *grid, const pk_allocator *allocator, Emitter *list, uint32_t count,
                            float cell_size, Emitter *emitters) {
    grid->cells.columns = 0;
    if (!count) return true;
    if (!pki_grid_size_points(&grid->cells, allocator, count)) return false;
    Floats4 low = f4_load(list), high = low;
    for (const Emitter *emitter = list; emitter < list + count; emitter++) {
        low = f4_min(low, f4_load(emitter));
        high = f4_max(high, f4_load(emitter));
    }
    float lows[4], highs[4];
    f4_store(lows, low);
    f4_store(highs, high);
    if (!pki_grid_lay_out(&grid->cells, allocator, (Vec2){lows[0], lows[2]}, (Vec2){highs[0], highs[2]}, count,
                          cell_size))
        return false;
    const Grid cells = grid->cells; /* a local copy, so that the compiler need not reload it after each store */
    for (Emitter *emitter = list; emitter < list + count; emitter++)
        pki_grid_count(&cells, emitter->cell = pki_grid_cell_at(&cells, v3_plan(emitter->position)));
    pki_grid_sum(&grid->cells);
    /* Only the numbers are scattered. The emitters are then fetched in order, since reads can be started early. */
    uint32_t *numbers = cells.item.at;
    for (uint32_t i = 0; i < count; i++) numbers[pki_grid_take_place(&cells, list[i].cell)] = i;
    Emitter *sorted = emitters + grid->first;
    for (size_t place = 0; place < count; place++) {
        if (place + EMITTERS_AHEAD < count) PKI_PREFETCH(&list[numbers[place + EMITTERS_AHEAD]]);
        const Emitter *emitter = &list[numbers[place]];
        sorted[place] = *emitter;
        cells.x.at[place] = emitter->position.x;
        cells.z.at[place] = emitter->position.z;
        cells.item.at[place] = emitter->team;
    }
    return true;
}

/* Whether some search might find more emitters than it can test. */
static bool index_is_crowded(const SignalIndex *index, float reach, uint32_t most) {
    if (index->input.count - index->loud_count <= most) return false;
    const Grid *grid = &index->grid.cells;
    uint32_t fullest = 0;
    const uint32_t *starts = grid->starts.at, cells = grid->columns * grid->rows;
    for (uint32_t cell = 0; cell < cells; cell++) fullest = pki_max_u32(fullest, starts[cell + 1] - starts[cell]);
    float across = 2 * reach * grid->cells_per_metre + 2;
    return (float)fullest * across * across > (float)most;
}

/* Gives the largest teams a grid each. The last grid is for all the rest. */
static void index_choose_teams(SignalIndex *index) {
    pk_name teams[MOST_TEAMS_COUNTED];
    uint32_t sizes[MOST_TEAMS_COUNTED] = {0}, count = 0;
    for (const Emitter *emitter = index->input.at; emitter < index->input.at + index->input.count; emitter++) {
        uint32_t i = 0;
        while (i < count && teams[i] != emitter->team) i++;
        if (!emitter->team || i == MOST_TEAMS_COUNTED) continue;
        teams[i] = emitter->team;
        sizes[i]++;
        count += i == count;
    }
    for (index->team_count = 0; index->team_count < pki_min_u32(count, MOST_TEAM_GRIDS - 1); index->team_count++) {
        uint32_t largest = 0;
        for (uint32_t i = 1; i < count; i++) largest = sizes[i] > sizes[largest] ? i : largest;
        index->teams[index->team_count].team = teams[largest];
        sizes[largest] = 0;
    }
    index->teams[index->team_count++].team = 0;
}

static bool index_build_teams(SignalIndex *index, const pk_allocator *allocator, float cell_size) {
    index_choose_teams(index);
    /* The teams' runs follow the whole grid's. Each team is first listed after them all, and sorted from there. */
    const size_t total = index->input.count;
    if (!ARRAY_RESERVE(allocator, index->emitters, 3 * total)) return false;
    Emitter *members = index->emitters.at + 2 * total, *rest = index->input.at + index->loud_count;
    uint32_t first = index->input.count, left = index->input.count - index->loud_count;
    for (EmitterGrid *team = index->teams; team < index->teams + index->team_count; team++) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < left; i++) {
            if (!team->team || rest[i].team == team->team)
                members[count++] = rest[i];
            else
                rest[i - count] = rest[i];
        }
        team->first = first;
        if (!index_fill_grid(team, allocator, members, count, cell_size, index->emitters.at)) return false;
        first += count;
        left -= count;
    }
    return true;
}

static bool index_build_grids(SignalIndex *index, const pk_allocator *allocator, IndexUse use) {
    if (!ARRAY_RESERVE(allocator, index->emitters, index->input.count)) return false;
    if (use.usual_reach == 0) index_rank_loudness(index);
    const float cell_size = pki_max(use.usual_reach, index->reach) / 2;
    index->grid.first = index->loud_count;
    if (!index_fill_grid(&index->grid, allocator, index->input.at + index->loud_count,
                         index->input.count - index->loud_count, cell_size, index->emitters.at))
        return false;
    /* A team's cells are finer, so that its nearest members can be told from the rest. */
    return !index_is_crowded(index, pki_max(use.longest_reach, index->reach), use.most) ||
           index_build_teams(index, allocator, cell_size / 32);
}

bool pki_index_build(SignalIndex *index, const pk_allocator *allocator, IndexUse use) {
    index->loud_count = index->team_count = index->grid.cells.columns = 0;
    index->reach = 0;
    if (!index->input.count || index_build_grids(index, allocator, use)) return true;
    index->loud_count = index->team_count = index->grid.cells.columns = 0;
    return false;
}

bool pki_index_reserve(SignalIndex *index, const pk_allocator *allocator, uint32_t count) {
    return ARRAY_RESERVE(allocator, index->input, count) && ARRAY_RESERVE(allocator, index->emitters, (size_t)count) &&
           pki_grid_reserve_sorted(&index->grid.cells, allocator, count);
}

void pki_index_free(SignalIndex *index, const pk_allocator *allocator) {
    ARRAY_FREE(allocator, index->input);
    ARRAY_FREE(allocator, index->emitters);
    pki_grid_free(&index->grid.cells, allocator);
    for (uint32_t i = 0; i < MOST_TEAM_GRIDS; i++) pki_grid_free(&index->teams[i].cells, allocator);
}

/* What a search keeps of the emitters that it reads. */
typedef struct IndexFilter {
    const Emitter *emitters;
    Vec2 centre;
    pk_name ignored_team; /* PKI_NONE to keep them all */
} IndexFilter;

/* The cells of a grid that a circle, or a part of it, touches. */
typedef struct IndexCircle {
    const EmitterGrid *grid;
    float reach;
    GridWindow window;
    uint32_t held; /* the emitters in those cells */
} IndexCircle;

PKI_INLINE IndexCircle index_part_of_circle(const EmitterGrid *grid, float reach, PlanBox part) {
    IndexCircle circle = {grid, reach, pki_grid_window(&grid->cells, part.low, part.high)};
    for (uint32_t row = circle.window.first_row, begin, end; row < circle.window.end_row; row++) {
        pki_grid_row(&grid->cells, circle.window, row, &begin, &end);
        circle.held += end - begin;
    }
    return circle;
}

static IndexCircle index_circle(const EmitterGrid *grid, Vec2 centre, float reach) {
    const Vec2 corner = {reach, reach};
    return index_part_of_circle(grid, reach, (PlanBox){v2_sub(centre, corner), v2_add(centre, corner)});
}

/* Which of four emitters, from `first` in a grid's order, a search keeps. */
PKI_INLINE uint32_t index_keeps_four(const Grid *cells, size_t first, Floats4 centre_x, Floats4 centre_z, Floats4 limit,
                                     Bits4 ignored) {
    const Floats4 x = f4_sub(f4_load(cells->x.at + first), centre_x),
                  z = f4_sub(f4_load(cells->z.at + first), centre_z);
    return b4_signs(b4_unless(f4_at_most(f4_add(f4_mul(x, x), f4_mul(z, z)), limit),
                              b4_equal(b4_load(cells->item.at + first), ignored)));
}

/* No branch depends on an emitter, since no predictor would guess it. */
PKI_INLINE uint32_t index_list_all(const IndexFilter *filter, const IndexCircle *circle, uint32_t *out) {
    const Floats4 x = f4_splat(filter->centre.x), z = f4_splat(filter->centre.z);
    const Floats4 limit = f4_splat(circle->reach * circle->reach);
    const Bits4 ignored = b4_splat(filter->ignored_team);
    const Grid cells = circle->grid->cells;
    const uint32_t first = circle->grid->first;
    uint32_t *next = out;
    for (uint32_t row = circle->window.first_row, begin, end; row < circle->window.end_row; row++) {
        pki_grid_row(&cells, circle->window, row, &begin, &end);
        do {
            const uint32_t kept = (index_keeps_four(&cells, begin, x, z, limit, ignored) |
                                   index_keeps_four(&cells, begin + (size_t)4, x, z, limit, ignored) << 4) &
                                  ((1u << pki_min_u32(end - begin, 8)) - 1);
            next += pki_list_lanes(kept & 15, first + begin, next);
            next += pki_list_lanes(kept >> 4, first + begin + 4, next);
        } while ((begin += 8) < end);
    }
    return (uint32_t)(next - out);
}

/* Tests an even sample of `most` emitters, and lists those in the circle whose squared distance is above `beyond`. */
static uint32_t index_list_sample(const IndexFilter *filter, const IndexCircle *circle, float beyond, uint32_t most,
                                  uint32_t turn, uint32_t *out) {
    const EmitterGrid *grid = circle->grid;
    uint32_t stride = (circle->held + most - 1) / most, skip = turn % stride, count = 0;
    for (uint32_t row = circle->window.first_row, begin, end; row < circle->window.end_row; row++) {
        pki_grid_row(&grid->cells, circle->window, row, &begin, &end);
        uint32_t i = begin + skip;
        for (; i < end; i += stride) {
            const Emitter *emitter = &filter->emitters[grid->first + i];
            const Vec2 way = v2_sub(v3_plan(emitter->position), filter->centre);
            const float squared = v2_dot(way, way);
            out[count] = grid->first + i;
            count += (uint32_t)((squared <= circle->reach * circle->reach) & (squared > beyond) &
                                (emitter->team != filter->ignored_team));
        }
        skip = i - end;
    }
    return count;
}

/* Lists up to `most` emitters: all of them, or the nearest and a sample of the rest. */
static uint32_t index_list_some(const IndexFilter *filter, const IndexCircle *circle, uint32_t most, uint32_t turn,
                                uint32_t *out) {
    if (circle->held <= most) return index_list_all(filter, circle, out);
    IndexCircle inner = {0};
    float too_far = circle->reach;
    for (int i = 0; i < REACH_BISECTIONS; i++) {
        const IndexCircle tried = index_circle(circle->grid, filter->centre, (inner.reach + too_far) / 2);
        if (tried.held <= most / 2)
            inner = tried;
        else
            too_far = tried.reach;
    }
    if (!inner.held) return index_list_sample(filter, circle, -1, most, turn, out);
    uint32_t count = index_list_all(filter, &inner, out);
    return count + index_list_sample(filter, circle, inner.reach * inner.reach, most - inner.held, turn, out + count);
}

PKI_INLINE bool index_wants_team(const pk_world *world, const IndexSearch *search, pk_name team) {
    if (!team || search->detects == PK_DETECTS_ALL) return true;
    if (search->detects == PK_DETECTS_OTHERS) return team != search->team;
    return pki_team_relation(world, search->team, team) == PK_RELATION_FRIENDLY;
}

static PKI_NOINLINE uint32_t index_search_crowd(const pk_world *world, const SignalIndex *index,
                                                const IndexSearch *search, IndexFilter filter, float reach,
                                                uint32_t *out) {
    if (!index->team_count) {
        const IndexCircle all = index_circle(&index->grid, search->centre, reach);
        return index_list_some(&filter, &all, search->most, search->turn, out);
    }
    IndexCircle circles[MOST_TEAM_GRIDS];
    uint32_t teams = 0, count = 0;
    for (const EmitterGrid *team = index->teams; team < index->teams + index->team_count; team++) {
        if (!index_wants_team(world, search, team->team)) continue;
        /* The smallest go first, and leave what they do not need to the larger. */
        const IndexCircle circle = index_circle(team, search->centre, reach);
        uint32_t place = teams++;
        for (; place && circles[place - 1].held > circle.held; place--) circles[place] = circles[place - 1];
        circles[place] = circle;
    }
    for (uint32_t i = 0, left = search->most; i < teams; i++) {
        uint32_t share = pki_min_u32(circles[i].held, left / (teams - i));
        if (share) count += index_list_some(&filter, &circles[i], share, search->turn, out + count);
        left -= share;
    }
    return count;
}

/* Starts to load the emitters of each row, and what lies just beyond. In a large world, searches sweep along the rows.
 */
static void index_prefetch(const SignalIndex *index, const IndexCircle *circle) {
    const Grid *cells = &circle->grid->cells;
    const uint32_t last = index->input.count - index->loud_count - 2 * EMITTERS_AHEAD;
    for (uint32_t row = circle->window.first_row, begin, end; row < circle->window.end_row; row++) {
        pki_grid_row(cells, circle->window, row, &begin, &end);
        const Emitter *first = index->emitters.at + circle->grid->first + pki_min_u32(begin, last) + 4;
        PKI_UNROLLED
        for (size_t line = 0; line < 8; line++) PKI_PREFETCH((const char *)first + 64 * line);
        const uint32_t ahead = pki_min_u32(end, last) + EMITTERS_AHEAD;
        PKI_PREFETCH(&cells->x.at[ahead]);
        PKI_PREFETCH(&cells->z.at[ahead]);
        PKI_PREFETCH(&cells->item.at[ahead]);
    }
}

IndexFinds pki_index_search(const pk_world *world, const SignalIndex *index, const IndexSearch *search, uint32_t *out) {
    const Vec2 centre = search->centre;
    const IndexFilter filter = {index->emitters.at, centre,
                                search->detects == PK_DETECTS_OTHERS && search->team ? search->team : PKI_NONE};
    uint32_t count = 0, kept = 0;
    for (uint32_t i = 0; i < index->loud_count; i++)
        if (filter.emitters[i].team != filter.ignored_team) out[count++] = i;

    /* A little wide, so that rounding here never overrules the exact test that follows. */
    const float slack = search->reach * 0.001f + (fabsf(centre.x) + fabsf(centre.z)) * 2e-7f;
    const float reach = search->reach + slack;
    const PlanBox part =
        search->wanted ? *search->wanted : (PlanBox){{-search->reach, -search->reach}, {search->reach, search->reach}};
    const Vec2 low = v2_sub(part.low, (Vec2){slack, slack}), high = v2_add(part.high, (Vec2){slack, slack});
    const IndexCircle circle =
        index_part_of_circle(&index->grid, reach, (PlanBox){v2_add(centre, low), v2_add(centre, high)});
    if (index->input.count >= AGENTS_BEYOND_THE_CACHE) index_prefetch(index, &circle);
    const bool is_sample = circle.held > search->most;
    count += is_sample ? index_search_crowd(world, index, search, filter, reach, out + count)
                       : index_list_all(&filter, &circle, out + count);
    if (search->detects != PK_DETECTS_ALLIES) return (IndexFinds){count, is_sample};
    for (uint32_t i = 0; i < count; i++)
        if (index_wants_team(world, search, filter.emitters[out[i]].team)) out[kept++] = out[i];
    return (IndexFinds){kept, is_sample};
}
