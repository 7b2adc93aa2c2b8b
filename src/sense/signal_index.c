#include "sense/signal_index.h"

#include "scene/grid_scan.h"

enum {
    MOST_TEAMS_COUNTED = 32,
    /* Steps of the binary search for the widest circle that holds only the nearest few of a crowd. */
    REACH_BISECTIONS = 7
};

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

/* Whether some search might find more emitters than it can test. */
static bool index_is_crowded(const Grid *grid, float reach, uint32_t most) {
    if (grid->input.count <= most) return false;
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
    for (const Emitter *emitter = index->emitters.at; emitter < index->emitters.at + index->emitters.count; emitter++) {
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
    for (uint32_t i = 0; i < index->team_count; i++) index->teams[i].grid.input.count = 0;
    for (uint32_t i = 0; i < index->grid.input.count; i++) {
        const GridPoint point = index->grid.input.at[i];
        TeamGrid *team = index->teams;
        while (team->team && team->team != index->emitters.at[point.item].team) team++;
        if (!ARRAY_PUSH(allocator, team->grid.input, point)) return false;
    }
    for (uint32_t i = 0; i < index->team_count; i++)
        if (!pki_grid_build(&index->teams[i].grid, allocator, cell_size)) return false;
    return true;
}

bool pki_index_build(SignalIndex *index, const pk_allocator *allocator, IndexUse use) {
    Grid *grid = &index->grid;
    const Emitter *emitters = index->emitters.at;
    index->loud_count = index->team_count = grid->input.count = grid->columns = 0;
    index->reach = 0;
    if (!ARRAY_RESERVE(allocator, grid->input, index->emitters.count)) return false;
    if (use.usual_reach == 0)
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
    const float cell_size = pki_max(use.usual_reach, reach) / 2;
    if (!pki_grid_build(grid, allocator, cell_size)) return false;
    /* A team's cells are finer, so that its nearest members can be told from the rest. */
    if (!index_is_crowded(grid, pki_max(use.longest_reach, reach), use.most) ||
        index_build_teams(index, allocator, cell_size / 32))
        return true;
    index->loud_count = index->team_count = grid->columns = 0;
    return false;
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
    for (uint32_t i = 0; i < MOST_TEAM_GRIDS; i++) pki_grid_free(&index->teams[i].grid, allocator);
}

/* The cells of a grid that a circle touches. */
typedef struct IndexCircle {
    const Grid *grid;
    Vec2 centre;
    float reach;
    GridWindow window;
    uint32_t held; /* the points in those cells */
} IndexCircle;

PKI_INLINE IndexCircle index_circle(const Grid *grid, Vec2 centre, float reach) {
    IndexCircle circle = {
        grid, centre, reach,
        pki_grid_window(grid, v2_sub(centre, (Vec2){reach, reach}), v2_add(centre, (Vec2){reach, reach}))};
    for (uint32_t row = circle.window.first_row, begin, end; row < circle.window.end_row; row++) {
        pki_grid_row(grid, circle.window, row, &begin, &end);
        circle.held += end - begin;
    }
    return circle;
}

PKI_INLINE uint32_t index_list_all(const IndexCircle *circle, uint32_t *out) {
    uint32_t count = 0;
    for (uint32_t row = circle->window.first_row, begin, end; row < circle->window.end_row; row++) {
        pki_grid_row(circle->grid, circle->window, row, &begin, &end);
        do count += pki_grid_scan(circle->grid, begin, end, circle->centre, circle->reach, out + count);
        while ((begin += GRID_RUN) < end);
    }
    return count;
}

/* Tests an even sample of `most` points, and lists those in the circle whose squared distance is above `beyond`. */
static uint32_t index_list_sample(const IndexCircle *circle, float beyond, uint32_t most, uint32_t turn,
                                  uint32_t *out) {
    const Grid *grid = circle->grid;
    uint32_t stride = (circle->held + most - 1) / most, skip = turn % stride, count = 0;
    for (uint32_t row = circle->window.first_row, begin, end; row < circle->window.end_row; row++) {
        pki_grid_row(grid, circle->window, row, &begin, &end);
        uint32_t i = begin + skip;
        for (; i < end; i += stride) {
            float x = grid->x.at[i] - circle->centre.x, z = grid->z.at[i] - circle->centre.z, squared = x * x + z * z;
            out[count] = grid->item.at[i];
            count += (uint32_t)((squared <= circle->reach * circle->reach) & (squared > beyond));
        }
        skip = i - end;
    }
    return count;
}

/* Lists up to `most` points: all of them, or the nearest and a sample of the rest. */
static uint32_t index_list_some(const IndexCircle *circle, uint32_t most, uint32_t turn, uint32_t *out) {
    if (circle->held <= most) return index_list_all(circle, out);
    IndexCircle inner = {0};
    float too_far = circle->reach;
    for (int i = 0; i < REACH_BISECTIONS; i++) {
        const IndexCircle tried = index_circle(circle->grid, circle->centre, (inner.reach + too_far) / 2);
        if (tried.held <= most / 2)
            inner = tried;
        else
            too_far = tried.reach;
    }
    if (!inner.held) return index_list_sample(circle, -1, most, turn, out);
    uint32_t count = index_list_all(&inner, out);
    return count + index_list_sample(circle, inner.reach * inner.reach, most - inner.held, turn, out + count);
}

PKI_INLINE bool index_wants_team(const pk_world *world, const IndexSearch *search, pk_name team) {
    if (!team || search->detects == PK_DETECTS_ALL) return true;
    if (search->detects == PK_DETECTS_OTHERS) return team != search->team;
    return pki_team_relation(world, search->team, team) == PK_RELATION_FRIENDLY;
}

static PKI_NOINLINE uint32_t index_search_crowd(const pk_world *world, const SignalIndex *index,
                                                const IndexSearch *search, const IndexCircle *all, uint32_t *out) {
    if (!index->team_count) return index_list_some(all, search->most, search->turn, out);
    IndexCircle circles[MOST_TEAM_GRIDS];
    uint32_t teams = 0, count = 0;
    for (const TeamGrid *team = index->teams; team < index->teams + index->team_count; team++) {
        if (!index_wants_team(world, search, team->team)) continue;
        /* The smallest go first, and leave what they do not need to the larger. */
        const IndexCircle circle = index_circle(&team->grid, all->centre, all->reach);
        uint32_t place = teams++;
        for (; place && circles[place - 1].held > circle.held; place--) circles[place] = circles[place - 1];
        circles[place] = circle;
    }
    for (uint32_t i = 0, left = search->most; i < teams; i++) {
        uint32_t share = pki_min_u32(circles[i].held, left / (teams - i));
        if (share) count += index_list_some(&circles[i], share, search->turn, out + count);
        left -= share;
    }
    return count;
}

/* The usual filter. It reads a run of emitters before it writes any, so that the reads need not wait for each other. */
PKI_INLINE uint32_t index_drop_team(const SignalIndex *index, pk_name team, uint32_t *list, uint32_t count) {
    const Emitter *emitters = index->emitters.at;
    uint32_t kept = 0;
    for (uint32_t first = 0; first < count; first += 64) {
        uint64_t others = 0;
        for (uint32_t i = pki_min_u32(count, first + 64); i-- > first;)
            others = others << 1 | (emitters[list[i]].team != team);
        for (; others; others &= others - 1) list[kept++] = list[first + pki_lowest_bit(others)];
    }
    return kept;
}

uint32_t pki_index_search(const pk_world *world, const SignalIndex *index, const IndexSearch *search, uint32_t *out) {
    uint32_t count = index->loud_count, kept = 0;
    for (uint32_t i = 0; i < count; i++) out[i] = index->loudest[i];

    /* A little wide, so that rounding here never overrules the exact test that follows. */
    const Vec2 centre = search->centre;
    const IndexCircle circle =
        index_circle(&index->grid, centre, search->reach * 1.001f + (fabsf(centre.x) + fabsf(centre.z)) * 2e-7f);
    count += circle.held > search->most ? index_search_crowd(world, index, search, &circle, out + count)
                                        : index_list_all(&circle, out + count);
    if (search->detects == PK_DETECTS_OTHERS)
        return search->team ? index_drop_team(index, search->team, out, count) : count;
    for (uint32_t i = 0; i < count; i++)
        if (index_wants_team(world, search, index->emitters.at[out[i]].team)) out[kept++] = out[i];
    return kept;
}
