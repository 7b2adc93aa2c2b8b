#include "geometry/cells.h"

#include "base/api.h"

#define CELLS_MISS 2.0

typedef struct CellRow {
    const char *text;
    size_t length;
} CellRow;

static bool cells_is_space(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* The row after `row`; its length is zero at the end. */
static CellRow cells_next_row(CellRow row) {
    const char *text = row.text + row.length;
    while (cells_is_space(*text)) text++;
    size_t length = strcspn(text, "\r\n");
    while (length && cells_is_space(text[length - 1])) length--;
    return (CellRow){text, length};
}

static pk_status cells_check_row(CellRow row, uint32_t number, size_t columns, pk_error *error) {
    size_t good = strspn(row.text, ".#=");
    if (good < row.length) {
        const char *bad = row.text + good;
        int bytes = 1;
        while (bytes < 4 && (bad[bytes] & 0xc0) == 0x80) bytes++;
        return pk_error_set(error, PK_ERROR_ARGUMENT,
                            "the grid has '%.*s' in row %u, column %u; a cell is '.' (floor), '#' (wall) or '=' (low "
                            "wall)%s",
                            bytes, (unsigned char)*bad < ' ' ? " " : bad, (unsigned)number, (unsigned)good + 1,
                            *bad == ' ' && number == 1 ? ", and only 'grid: |' keeps the rows apart" : "");
    }
    if (row.length > PK_MAX_GRID_SIDE || number > PK_MAX_GRID_SIDE)
        return pk_error_set(error, PK_ERROR_LIMIT, "the grid has more than %d %s", PK_MAX_GRID_SIDE,
                            number > PK_MAX_GRID_SIDE ? "rows" : "columns");
    if (row.length != columns)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "row %u of the grid has %u cells, but the first has %u",
                            (unsigned)number, (unsigned)row.length, (unsigned)columns);
    return PK_OK;
}

pk_status pki_cells_parse(Cells *cells, const char *text, Arena *arena, pk_error *error) {
    const CellRow first = cells_next_row((CellRow){text, 0});
    uint32_t rows = 0;
    for (CellRow row = first; row.length; row = cells_next_row(row)) {
        pk_status status = cells_check_row(row, ++rows, first.length, error);
        if (status != PK_OK) return status;
    }
    if (!rows) return pk_error_set(error, PK_ERROR_ARGUMENT, "the grid is empty");
    uint8_t *kinds = pki_arena_alloc(arena, rows, first.length);
    if (!kinds) return pki_out_of_memory(error);
    cells->kinds = kinds;
    cells->columns = (uint32_t)first.length;
    cells->rows = rows;
    for (CellRow row = first; row.length; row = cells_next_row(row))
        for (size_t i = 0; i < row.length; i++)
            *kinds++ = row.text[i] == '#' ? CELL_WALL : row.text[i] == '=' ? CELL_LOW_WALL : CELL_FLOOR;
    return PK_OK;
}

/* A ray's progress along one axis of the grid. */
typedef struct CellAxis {
    double from, way;
    double gap; /* from the ray's start to the next line between cells */
    int32_t cell, step;
    int32_t beside; /* the other cell, if the ray runs along the line between two */
} CellAxis;

/* Narrows [`*begin`, `*end`] to where the ray is over the grid or the cells just outside it. */
static void cells_clip(const CellAxis *axis, double size, uint32_t count, double *begin, double *end) {
    double low = -size - axis->from, high = (count + 1) * size - axis->from;
    if (low < 0 && high > 0 && axis->way > low && axis->way < high) return;
    if (axis->way == 0) {
        *end = -1;
        return;
    }
    double enter = (axis->way > 0 ? low : high) / axis->way, leave = (axis->way > 0 ? high : low) / axis->way;
    if (enter > *begin) *begin = enter;
    if (leave < *end) *end = leave;
}

PKI_INLINE void cells_start(CellAxis *axis, double size, double begin) {
    double at = (axis->from + axis->way * begin) / size;
    int32_t cell = (int32_t)at;
    cell -= cell > at;
    bool on_line = cell == at, backwards = axis->way < 0;
    axis->step = 1 - 2 * backwards;
    axis->cell = cell - (on_line & backwards);
    axis->beside = cell - (on_line & (axis->way == 0));
    axis->gap = ((axis->cell + !backwards) * size - axis->from) * axis->step;
}

/* Where the ray first is as low as a wall of this kind, between two fractions. */
static double cells_meet_wall(const Cells *cells, const Ray *ray, uint32_t kind, double enter, double leave) {
    if (kind == CELL_FLOOR) return CELLS_MISS;
    double room = (double)ray->from.y - pki_cell_height(cells, kind), rise = (double)ray->to.y - ray->from.y;
    if (room + rise * enter <= 0) return enter;
    return room + rise * leave <= 0 ? -room / rise : CELLS_MISS;
}

static double cells_fraction(const CellAxis *axis, double gap) {
    return axis->way == 0 ? INFINITY : gap / fabs(axis->way);
}

/* The same for a wall in the cell that the ray has reached. */
static double cells_meet_cell(const Cells *cells, const Ray *ray, uint32_t kind, const CellAxis *x, const CellAxis *z) {
    double enter = 0, leave = 1;
    for (int i = 0; i < 2; i++) {
        const CellAxis *axis = i ? z : x;
        if (axis->way == 0) continue;
        double last_line = cells_fraction(axis, axis->gap - cells->size), next_line = cells_fraction(axis, axis->gap);
        if (last_line > enter) enter = last_line;
        if (next_line < leave) leave = next_line;
    }
    return cells_meet_wall(cells, ray, kind, enter, leave);
}

static double cells_nearer(double a, double b) {
    return a < b ? a : b;
}

/* The ray runs along a row or a column, perhaps on the line between two. */
static double cells_cast_straight(const Cells *cells, const Ray *ray, CellAxis *x, CellAxis *z, double end) {
    CellAxis *along = x->way != 0 ? x : z;
    for (;; along->cell += along->step, along->gap += cells->size) {
        int32_t column = x->way == 0 ? x->beside : x->cell, row = z->way == 0 ? z->beside : z->cell;
        const uint32_t kinds[] = {pki_cell_kind(cells, x->cell, z->cell), pki_cell_kind(cells, column, z->cell),
                                  pki_cell_kind(cells, x->cell, row), pki_cell_kind(cells, column, row)};
        double fraction = CELLS_MISS;
        for (int i = 0; i < 4; i++)
            if (kinds[i]) fraction = cells_nearer(fraction, cells_meet_cell(cells, ray, kinds[i], x, z));
        if (fraction <= 1 || along->way == 0 || along->gap > fabs(along->way) * end) return fraction;
    }
}

/* The ray leaves its cell by a corner, and so touches the two cells at its sides. */
static double cells_meet_corner(const Cells *cells, const Ray *ray, const CellAxis *x, const CellAxis *z) {
    double at = cells_fraction(x, x->gap);
    return cells_nearer(cells_meet_wall(cells, ray, pki_cell_kind(cells, x->cell + x->step, z->cell), at, at),
                        cells_meet_wall(cells, ray, pki_cell_kind(cells, x->cell, z->cell + z->step), at, at));
}

/* Lines are ordered by cross products, which doubles hold exactly for the round numbers that can tie. */
static double cells_cast_aslant(const Cells *cells, const Ray *ray, CellAxis x, CellAxis z, double end) {
    const double run_x = fabs(x.way), run_z = fabs(z.way), limit = run_x * run_z * end;
    const double strides[2] = {0, cells->size};
    for (;;) {
        uint32_t kind = pki_cell_kind(cells, x.cell, z.cell);
        double fraction = kind ? cells_meet_cell(cells, ray, kind, &x, &z) : CELLS_MISS;
        if (fraction <= 1) return fraction;
        double next_x = x.gap * run_z, next_z = z.gap * run_x;
        if (cells_nearer(next_x, next_z) > limit) return CELLS_MISS;
        fraction = PKI_UNLIKELY(next_x == next_z) ? cells_meet_corner(cells, ray, &x, &z) : CELLS_MISS;
        if (fraction <= 1) return fraction;
        int32_t cross_x = next_x <= next_z, cross_z = next_z <= next_x;
        x.cell += x.step & -cross_x;
        z.cell += z.step & -cross_z;
        x.gap += strides[cross_x];
        z.gap += strides[cross_z];
    }
}

double pki_cells_cast(const Cells *cells, const Ray *ray) {
    CellAxis x = {.from = ray->from.x, .way = (double)ray->to.x - ray->from.x};
    CellAxis z = {.from = ray->from.z, .way = (double)ray->to.z - ray->from.z};
    double begin = 0, end = 1;
    cells_clip(&x, cells->size, cells->columns, &begin, &end);
    cells_clip(&z, cells->size, cells->rows, &begin, &end);
    if (!(begin <= end) || !isfinite(x.way + z.way)) return CELLS_MISS;
    cells_start(&x, cells->size, begin);
    cells_start(&z, cells->size, begin);
    if (x.way == 0 || z.way == 0) return cells_cast_straight(cells, ray, &x, &z, end);
    return cells_cast_aslant(cells, ray, x, z, end);
}

/* The quick test works in whole numbers, with this many to a cell. */
enum {
    CELL_UNIT_BITS = 16,
    CELL_UNITS = 1 << CELL_UNIT_BITS
};

typedef enum CellsGlance {
    CELLS_BLOCKED,
    CELLS_CLEAR,
    CELLS_UNSURE
} CellsGlance;

/* One axis of a ray, in those units. */
typedef struct CellSpan {
    int64_t run, gap;    /* its length, and that from its start to the first line between cells */
    int64_t cell, lines; /* where it starts, and how many lines it crosses */
    int64_t step;
    bool is_plain; /* both ends are inside the grid, and rounding cannot have put either in the wrong cell */
} CellSpan;

/* Anything before the grid, and NaN, gives its first line. */
PKI_INLINE int64_t cells_units(float coordinate, double units_per_metre) {
    return (int64_t)(pki_clamp(coordinate, 0, 4 * PK_MAX_COORDINATE) * units_per_metre);
}

PKI_INLINE CellSpan cells_span(float from, float to, double units_per_metre, uint32_t cells) {
    const int64_t first = cells_units(from, units_per_metre), last = cells_units(to, units_per_metre);
    const int64_t backwards = -(int64_t)(last < first), cell = first >> CELL_UNIT_BITS;
    const uint64_t limit = (uint64_t)cells << CELL_UNIT_BITS;
    return (CellSpan){.run = ((last - first) ^ backwards) - backwards,
                      .gap = (first ^ ~backwards) & (CELL_UNITS - 1),
                      .cell = cell,
                      .lines = (((last >> CELL_UNIT_BITS) - cell) ^ backwards) - backwards,
                      .step = backwards | 1,
                      .is_plain = ((uint64_t)first < limit) & ((uint64_t)last < limit) &
                                  (((first + 2) & (CELL_UNITS - 4)) != 0) & (((last + 2) & (CELL_UNITS - 4)) != 0)};
}

/* Walks the ray's cells until one has a wall that is not below it. It is unsure of a ray that starts or ends on a line
 * between cells, grazes a corner, or may pass over that wall. */
PKI_INLINE CellsGlance cells_glance(const Cells *cells, const Ray *ray, double units_per_metre) {
    const CellSpan x = cells_span(ray->from.x, ray->to.x, units_per_metre, cells->columns);
    const CellSpan z = cells_span(ray->from.z, ray->to.z, units_per_metre, cells->rows);
    if (PKI_UNLIKELY(!(x.is_plain & z.is_plain))) return CELLS_UNSURE;
    /* The sign of `lead` says which axis meets its next line first. Rounding moves it by less than `doubt`. */
    const int64_t doubt = 4 * (x.run + z.run + CELL_UNITS), row = z.step * cells->columns;
    const int64_t after_x = z.run * CELL_UNITS, after_z = -x.run * CELL_UNITS;
    int64_t lead = x.gap * z.run - z.gap * x.run;
    const uint8_t *kind = cells->kinds + z.cell * cells->columns + x.cell;
    for (int64_t left = x.lines + z.lines;; left--) {
        if (*kind) {
            const float height = pki_cell_height(cells, *kind);
            if (pki_max(ray->from.y, ray->to.y) < height) return CELLS_BLOCKED;
            if (pki_min(ray->from.y, ray->to.y) <= height) return CELLS_UNSURE;
        }
        if (!left) return CELLS_CLEAR;
        if (PKI_UNLIKELY((uint64_t)(lead + doubt) <= 2 * (uint64_t)doubt)) return CELLS_UNSURE;
        const int64_t x_first = -(int64_t)(lead < 0);
        kind += row ^ ((row ^ x.step) & x_first);
        lead += after_z ^ ((after_z ^ after_x) & x_first);
    }
}

void pki_cells_test(const Cells *cells, const Ray *rays, uint32_t count, uint8_t *clear) {
    const double units_per_metre = CELL_UNITS / (double)cells->size;
    for (uint32_t i = 0; i < count; i++) {
        const CellsGlance glance = cells_glance(cells, &rays[i], units_per_metre);
        clear[i] = glance == CELLS_UNSURE ? pki_cells_cast(cells, &rays[i]) >= 1 : glance == CELLS_CLEAR;
    }
}
