/* A navmesh from a grid. Walls grow by the agent's radius along both axes, which cuts the floor into bands across the
 * map. Runs of floor that repeat from band to band become rectangles, and those triangles. */
#include "navmesh/nav_build.h"

#include "base/api.h"
#include "picket/paths.h"

enum {
    GRID_MOST_RUNS = 32000000
};

typedef struct FloorRun {
    float left, right;
    uint32_t first_band; /* of the rectangle that it is part of */
    bool goes_on;        /* into the next band */
} FloorRun;

typedef struct FloorBand {
    float top;
    uint32_t first_run, run_count;
} FloorBand;

typedef struct GridFloor {
    NavMesh *mesh;
    const NavGrid *grid;
    ARRAY(uint32_t) walls; /* by column: how many are within the radius of the present band */
    ARRAY(FloorRun) runs;
    ARRAY(FloorBand) bands;
    uint32_t triangle_count; /* the least that it can be, until they have been counted */
} GridFloor;

static bool floor_is_within_limits(const GridFloor *floor) {
    return floor->triangle_count <= PK_MAX_NAVMESH_TRIANGLES && floor->runs.count <= GRID_MOST_RUNS;
}

static float grid_line(const NavGrid *grid, float origin, uint32_t index, float offset) {
    return (float)(origin + (double)index * grid->cell + offset);
}

/* Anything thinner is what rounding left of a gap that is exactly as wide as the agent. */
static bool is_gap(const NavGrid *grid, float low, float high) {
    return high - low > grid->cell * 1e-4f;
}

static void add_floor_runs(GridFloor *floor) {
    const NavGrid *grid = floor->grid;
    for (uint32_t column = 0; column < grid->columns; column++) {
        uint32_t first = column;
        while (column < grid->columns && !floor->walls.at[column]) column++;
        if (column == first) continue;
        FloorRun run = {grid_line(grid, grid->origin.x, first, grid->agent_radius),
                        grid_line(grid, grid->origin.x, column, -grid->agent_radius), floor->bands.count, false};
        if (is_gap(grid, run.left, run.right)) NAV_PUSH(floor->mesh, floor->runs, run);
    }
}

static void add_floor_band(GridFloor *floor, float top, bool has_floor) {
    FloorBand band = {top, floor->runs.count, 0};
    if (has_floor) add_floor_runs(floor);
    band.run_count = floor->runs.count - band.first_run;
    floor->triangle_count += 2 * band.run_count;
    uint32_t above = floor->bands.count ? floor->bands.at[floor->bands.count - 1].first_run : 0;
    for (uint32_t i = band.first_run; i < floor->runs.count; i++) {
        FloorRun *runs = floor->runs.at;
        while (above < band.first_run && runs[above].left < runs[i].left) above++;
        if (above == band.first_run || runs[above].left != runs[i].left || runs[above].right != runs[i].right) continue;
        floor->triangle_count -= 2;
        runs[above].goes_on = true;
        runs[i].first_band = runs[above].first_band;
    }
    NAV_PUSH(floor->mesh, floor->bands, band);
}

static void count_row_walls(GridFloor *floor, uint32_t row, int change) {
    const uint8_t *blocked = floor->grid->blocked + (size_t)row * floor->grid->columns;
    for (uint32_t column = 0; column < floor->grid->columns; column++)
        if (blocked[column]) floor->walls.at[column] += (uint32_t)change;
}

/* Sweeps down the map. A band ends wherever a row comes within the radius or leaves it. */
static void find_floor_bands(GridFloor *floor) {
    const NavGrid *grid = floor->grid;
    float top = grid_line(grid, grid->origin.z, 0, grid->agent_radius);
    add_floor_band(floor, top, false);
    for (uint32_t entering = 0, leaving = 0;
         entering <= grid->rows && !floor->mesh->failed && floor_is_within_limits(floor);) {
        float enters = grid_line(grid, grid->origin.z, entering, -grid->agent_radius);
        float leaves = grid_line(grid, grid->origin.z, leaving + 1, grid->agent_radius);
        float bottom = pki_min(enters, leaves);
        if (is_gap(grid, top, bottom)) {
            add_floor_band(floor, top, true);
            top = bottom;
        }
        if (leaves < enters)
            count_row_walls(floor, leaving++, -1);
        else if (entering++ < grid->rows)
            count_row_walls(floor, entering - 1, 1);
    }
    add_floor_band(floor, top, false);
}

/* The first end of a band's runs that lies beyond `x`, or `limit` if that is nearer. */
static float next_run_end(const GridFloor *floor, const FloorBand *band, float x, float limit) {
    uint32_t low = band->first_run, end = low + band->run_count;
    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (floor->runs.at[middle].right > x)
            high = middle;
        else
            low = middle + 1;
    }
    if (low == end) return limit;
    const FloorRun *run = &floor->runs.at[low];
    return pki_min(run->left > x ? run->left : run->right, limit);
}

/* Triangulates a rectangle. Its top and bottom sides get a vertex wherever a neighbouring rectangle has one. */
static void add_floor_rectangle(GridFloor *floor, const FloorRun *run, const FloorBand *below, bool only_count) {
    const FloorBand *first = &floor->bands.at[run->first_band];
    Vec3 top = {run->left, floor->grid->origin.y, first->top}, bottom = {run->left, top.y, below->top};
    while (top.x < run->right || bottom.x < run->right) {
        Vec3 next_top = {next_run_end(floor, first - 1, top.x, run->right), top.y, top.z};
        Vec3 next_bottom = {next_run_end(floor, below, bottom.x, run->right), top.y, bottom.z};
        bool along_top = top.x < run->right && next_top.x <= next_bottom.x;
        floor->triangle_count++;
        if (!only_count) pki_nav_add_triangle(floor->mesh, top, along_top ? next_top : next_bottom, bottom);
        if (along_top)
            top = next_top;
        else
            bottom = next_bottom;
    }
}

static void add_floor_triangles(GridFloor *floor, bool only_count) {
    floor->triangle_count = 0;
    for (uint32_t b = 0; b < floor->bands.count && !floor->mesh->failed && floor_is_within_limits(floor); b++) {
        const FloorBand *band = &floor->bands.at[b];
        for (uint32_t i = band->first_run; i < band->first_run + band->run_count; i++)
            if (!floor->runs.at[i].goes_on) add_floor_rectangle(floor, &floor->runs.at[i], band + 1, only_count);
    }
}

pk_status pki_nav_from_grid(const pk_allocator *allocator, const NavGrid *grid, const NavFeatures *features,
                            NavMesh **out, pk_error *error) {
    *out = NULL;
    Vec3 far = v3_add(grid->origin, (Vec3){(float)grid->columns * grid->cell, 0, (float)grid->rows * grid->cell});
    if (!(grid->cell > 0) || !(grid->agent_radius >= 0) || !v3_in_bounds(grid->origin) || !v3_in_bounds(far))
        return pk_error_set(error, PK_ERROR_ARGUMENT, "the grid's cell, agent radius or extent is out of range");
    float extent = pki_max(pki_max(fabsf(far.x), fabsf(far.z)), pki_max(fabsf(grid->origin.x), fabsf(grid->origin.z)));
    NavMesh *mesh = pki_nav_begin(allocator, extent);
    if (!mesh) return pki_out_of_memory(error);
    GridFloor floor = {.mesh = mesh, .grid = grid};
    if (NAV_RESIZE(mesh, floor.walls, grid->columns)) find_floor_bands(&floor);
    /* A large one is counted first, so that one with too many is refused before they take the memory. */
    if (floor_is_within_limits(&floor) && floor.triangle_count > PK_MAX_NAVMESH_TRIANGLES / 4)
        add_floor_triangles(&floor, true);
    if (floor_is_within_limits(&floor)) add_floor_triangles(&floor, false);
    bool fits = floor_is_within_limits(&floor);
    ARRAY_FREE(&mesh->allocator, floor.walls);
    ARRAY_FREE(&mesh->allocator, floor.runs);
    ARRAY_FREE(&mesh->allocator, floor.bands);
    if (!fits) {
        pki_nav_destroy(mesh);
        return pk_error_set(
            error, PK_ERROR_LIMIT,
            "the grid is too intricate: the limits are %d triangles of navmesh and %d stretches of floor "
            "across its rows",
            PK_MAX_NAVMESH_TRIANGLES, GRID_MOST_RUNS);
    }
    if (!mesh->failed && !mesh->triangles.count) {
        pki_nav_destroy(mesh);
        return pk_error_set(error, PK_ERROR_ARGUMENT, "the grid has no floor with room for an agent of radius %g",
                            (double)grid->agent_radius);
    }
    pki_nav_join(mesh);
    pki_nav_round_triangles(mesh);
    return pki_nav_finish(mesh, features, out, error);
}
