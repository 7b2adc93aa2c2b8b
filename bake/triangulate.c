/* Sweeps down a region and cuts it into trapezoids, then cuts those into triangles. Unlike ear clipping, this needs no
 * special care for holes, or for outlines that touch. */
#include "triangulate.h"

#include <math.h>
#include <string.h>

/* An edge that is not horizontal. */
typedef struct Side {
    PlanPoint top, bottom;
    double middle_x; /* halfway down the band being swept */
    /* While it is the left side of an unfinished trapezoid: */
    const struct Side *right;
    double since;
} Side;

typedef struct Trapezoid {
    Point top[2], bottom[2]; /* left, then right */
} Trapezoid;

typedef struct Sweep {
    LIST(Side) sides;            /* by their tops */
    LIST(double) lines;          /* the y of every corner, in order */
    LIST(Side *) active, merged; /* the sides that cross the band being swept, from left to right */
    LIST(Trapezoid) trapezoids;
} Sweep;

static int compare(double a, double b) {
    return (a > b) - (a < b);
}

static int compare_numbers(const void *a, const void *b) {
    return compare(*(const double *)a, *(const double *)b);
}

static int compare_tops(const void *a, const void *b) {
    return compare(((const Side *)a)->top.y, ((const Side *)b)->top.y);
}

static int compare_middles(const void *a, const void *b) {
    return compare(((const Side *)a)->middle_x, ((const Side *)b)->middle_x);
}

static int compare_points(const void *first, const void *second) {
    const Point *a = first, *b = second;
    return a->z != b->z ? compare(a->z, b->z) : compare(a->x, b->x);
}

/* Exact at both ends of the side. */
static Point point_at(const Side *side, double y) {
    double share = (y - side->top.y) / (side->bottom.y - side->top.y);
    return (Point){side->top.x + (side->bottom.x - side->top.x) * share, 0, y};
}

static bool list_sides(Sweep *sweep, const Region *region) {
    uint32_t count = region->edge_count;
    if (!LIST_RESERVE(sweep->sides, count) || !LIST_RESERVE(sweep->lines, count) ||
        !LIST_RESERVE(sweep->active, count) || !LIST_RESERVE(sweep->merged, count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        PlanPoint from = region->edges[i].from, to = region->edges[i].to;
        sweep->lines.at[sweep->lines.count++] = from.y;
        if (from.y != to.y) sweep->sides.at[sweep->sides.count++] = from.y < to.y ? (Side){from, to} : (Side){to, from};
    }
    qsort(sweep->sides.at, sweep->sides.count, sizeof *sweep->sides.at, compare_tops);
    qsort(sweep->lines.at, sweep->lines.count, sizeof *sweep->lines.at, compare_numbers);
    return true;
}

/* Ends the trapezoid on a side's right at `y`, and begins one that reaches to `right`, unless that is null. */
static bool set_right(Sweep *sweep, Side *left, const Side *right, double y) {
    const Side *old = left->right;
    if (old == right) return true;
    bool done =
        !old || LIST_PUSH(sweep->trapezoids, (Trapezoid){{point_at(left, left->since), point_at(old, left->since)},
                                                         {point_at(left, y), point_at(old, y)}});
    left->right = right;
    left->since = y;
    return done;
}

/* Insertion sort suits, as the order changes only where rounding has made two sides cross. */
static void append_in_order(Sweep *sweep, Side *side) {
    uint32_t place = sweep->merged.count++;
    for (; place && sweep->merged.at[place - 1]->middle_x > side->middle_x; place--) {
        sweep->merged.at[place] = sweep->merged.at[place - 1];
    }
    sweep->merged.at[place] = side;
}

/* Moves on to the band from `top` to `bottom`, at whose top the `new_count` sides from `new_sides` start. */
static bool sweep_band(Sweep *sweep, double top, double bottom, Side *new_sides, uint32_t new_count) {
    double middle = (top + bottom) / 2;
    for (uint32_t i = 0; i < new_count; i++) new_sides[i].middle_x = point_at(&new_sides[i], middle).x;
    qsort(new_sides, new_count, sizeof *new_sides, compare_middles);
    bool done = true;
    uint32_t added = 0;
    sweep->merged.count = 0;
    for (uint32_t i = 0; i < sweep->active.count; i++) {
        Side *side = sweep->active.at[i];
        if (side->bottom.y <= top) {
            done &= set_right(sweep, side, NULL, top);
            continue;
        }
        side->middle_x = point_at(side, middle).x;
        while (added < new_count && new_sides[added].middle_x < side->middle_x)
            append_in_order(sweep, &new_sides[added++]);
        append_in_order(sweep, side);
    }
    while (added < new_count) append_in_order(sweep, &new_sides[added++]);
    sweep->active.count = sweep->merged.count;
    for (uint32_t i = 0; i < sweep->active.count; i++) {
        sweep->active.at[i] = sweep->merged.at[i];
        bool is_left = i % 2 == 0 && i + 1 < sweep->merged.count;
        done &= set_right(sweep, sweep->merged.at[i], is_left ? sweep->merged.at[i + 1] : NULL, top);
    }
    return done;
}

static bool find_trapezoids(Sweep *sweep) {
    uint32_t first = 0;
    for (uint32_t i = 0; i < sweep->lines.count; i++) {
        double top = sweep->lines.at[i], bottom = i + 1 < sweep->lines.count ? sweep->lines.at[i + 1] : top + 1;
        if (top == bottom) continue;
        uint32_t end = first;
        while (end < sweep->sides.count && sweep->sides.at[end].top.y == top) end++;
        if (!sweep_band(sweep, top, bottom, sweep->sides.at + first, end - first)) return false;
        first = end;
    }
    return true;
}

/* Each corner once, line by line and from left to right. */
static bool list_points(const Sweep *sweep, Surface *surface) {
    size_t count = 4 * (size_t)sweep->trapezoids.count;
    if (!LIST_RESERVE(surface->points, count + 1)) return false;
    Point *points = surface->points.at;
    for (size_t i = 0; i < count; i++) {
        const Trapezoid *trapezoid = &sweep->trapezoids.at[i / 4];
        points[i] = i % 4 < 2 ? trapezoid->top[i % 2] : trapezoid->bottom[i % 2];
    }
    qsort(points, count, sizeof *points, compare_points);
    for (size_t i = 0; i < count; i++) {
        if (!i || compare_points(&points[i], &points[surface->points.count - 1]))
            points[surface->points.count++] = points[i];
    }
    return true;
}

static uint32_t index_of(const Surface *surface, Point point) {
    const Point *found = bsearch(&point, surface->points.at, surface->points.count, sizeof point, compare_points);
    return (uint32_t)(found - surface->points.at);
}

/* The top and the bottom take in every neighbour's corner that lies on them, so there are no T-junctions. */
static bool add_trapezoid(Surface *surface, const Trapezoid *trapezoid) {
    uint32_t top = index_of(surface, trapezoid->top[0]), last_top = index_of(surface, trapezoid->top[1]);
    uint32_t bottom = index_of(surface, trapezoid->bottom[0]), last_bottom = index_of(surface, trapezoid->bottom[1]);
    const Point *points = surface->points.at;
    while (top < last_top || bottom < last_bottom) {
        bool along_top = bottom >= last_bottom || (top < last_top && points[top + 1].x <= points[bottom + 1].x);
        Face face = {{top, bottom, (along_top ? top : bottom) + 1}};
        if (!LIST_PUSH(surface->faces, face)) return false;
        top += along_top;
        bottom += !along_top;
    }
    return true;
}

bool pki_triangulate(const Region *region, Surface *surface) {
    if (!region->edge_count) return true;
    Sweep sweep = {0};
    bool done = list_sides(&sweep, region) && find_trapezoids(&sweep) && list_points(&sweep, surface);
    for (uint32_t i = 0; done && i < sweep.trapezoids.count; i++)
        done = add_trapezoid(surface, &sweep.trapezoids.at[i]);
    void *blocks[] = {sweep.sides.at, sweep.lines.at, sweep.active.at, sweep.merged.at, sweep.trapezoids.at};
    for (uint32_t i = 0; i < PK_COUNT(blocks); i++) free(blocks[i]);
    return done && pki_surface_make_delaunay(surface);
}
