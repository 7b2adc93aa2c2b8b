/* Finds the gaps that the agent fits through. Voxels make each wall up to a voxel thicker, so eroding them by the
 * agent's radius closes a doorway that is only a little wider than the agent. Here distances are measured to the real
 * walls. */
#include "exact_state.h"

enum {
    MAX_CLIPPED_CORNERS = 12 /* a triangle gains at most one at each of a box's six sides */
};

/* In voxels. The first is for rounding. The second widens the middle line, which is found from samples of the walls. */
static const double slack = 0.01, line_margin = 0.15;
static const double half_diagonal = 0.7072;

typedef struct Polygon {
    Point corners[MAX_CLIPPED_CORNERS];
    int count;
} Polygon;

/* Keeps the part where the dot product with `normal` is at least `limit`. */
static void clip(Polygon *polygon, Point normal, double limit) {
    Polygon kept;
    kept.count = 0;
    for (int i = 0; i < polygon->count && kept.count + 2 <= MAX_CLIPPED_CORNERS; i++) {
        Point a = polygon->corners[i], b = polygon->corners[i + 1 < polygon->count ? i + 1 : 0];
        double from = a.x * normal.x + a.y * normal.y + a.z * normal.z - limit;
        double to = b.x * normal.x + b.y * normal.y + b.z * normal.z - limit;
        if (from >= 0) kept.corners[kept.count++] = a;
        if ((from < 0) != (to < 0)) kept.corners[kept.count++] = pki_point_between(a, b, from / (from - to));
    }
    for (int i = 0; i < kept.count; i++) polygon->corners[i] = kept.corners[i];
    polygon->count = kept.count;
}

static Polygon clip_triangle(const ExactTile *tile, uint32_t triangle, const Bounds *box) {
    Polygon polygon;
    polygon.count = 3;
    for (uint32_t k = 0; k < 3; k++) polygon.corners[k] = pki_exact_corner(tile, triangle, k);
    clip(&polygon, (Point){1, 0, 0}, box->plan.low_x);
    clip(&polygon, (Point){-1, 0, 0}, -box->plan.high_x);
    clip(&polygon, (Point){0, 0, 1}, box->plan.low_z);
    clip(&polygon, (Point){0, 0, -1}, -box->plan.high_z);
    clip(&polygon, (Point){0, 1, 0}, box->bottom);
    clip(&polygon, (Point){0, -1, 0}, -box->top);
    return polygon;
}

static double gap_squared(Point a, Point b) {
    return (b.x - a.x) * (b.x - a.x) + (b.z - a.z) * (b.z - a.z);
}

/* In plan. */
static Point nearest_on_edge(Point a, Point b, Point p) {
    double length = gap_squared(a, b), along = (p.x - a.x) * (b.x - a.x) + (p.z - a.z) * (b.z - a.z);
    return along <= 0 ? a : along >= length ? b : pki_point_between(a, b, along / length);
}

static Point middle_of(VoxelFloor floor) {
    return (Point){floor.x + 0.5, floor.y, floor.z + 0.5};
}

void pki_exact_add_barrier(ExactTile *tile, VoxelFloor floor, int dx, int dz) {
    const float x = (float)(floor.x + dx), z = (float)(floor.z + dz), margin = (float)slack;
    /* What is in the next voxel, between a step above the floor and the agent's head. */
    Bounds box = {{x - margin, z - margin, x + 1 + margin, z + 1 + margin},
                  (float)floor.y + tile->input->exact_step,
                  (float)(floor.y + tile->input->height)};
    pki_exact_search(tile, box);
    /* If nothing is there, the barrier is a drop or a slope, and begins at the voxel's side. */
    Point middle = middle_of(floor), nearest = {middle.x + dx / 2.0, 0, middle.z + dz / 2.0};
    double least = INFINITY;
    for (uint32_t i = 0; i < tile->found.count; i++) {
        Polygon part = clip_triangle(tile, tile->found.at[i], &box);
        for (int k = 0; k < part.count; k++) {
            Point point = nearest_on_edge(part.corners[k], part.corners[(k + 1) % part.count], middle);
            if (gap_squared(point, middle) >= least) continue;
            least = gap_squared(point, middle);
            nearest = point;
        }
    }
    nearest.y = floor.y;
    PlanBox place = {(float)nearest.x, (float)nearest.z, (float)nearest.x, (float)nearest.z};
    tile->out_of_memory = tile->out_of_memory || !LIST_PUSH(tile->barriers, nearest) ||
                          !pki_plan_index_add(&tile->barrier_index, place, tile->barriers.count - 1);
}

/* Fills `near_barriers` with those of this storey within `reach`. Gives up, with false, at one within `too_near`. */
static bool gather_barriers(ExactTile *tile, Point at, double reach, double too_near) {
    PlanBox box = {(float)(at.x - reach), (float)(at.z - reach), (float)(at.x + reach), (float)(at.z + reach)};
    BucketRange range = pki_plan_index_range(&tile->barrier_index, box);
    Indices *near = &tile->near_barriers;
    near->count = 0;
    tile->out_of_memory |= !LIST_RESERVE(*near, tile->barriers.count);
    for (int z = range.low_z; z <= range.high_z && !tile->out_of_memory; z++) {
        for (int x = range.low_x; x <= range.high_x; x++) {
            const Indices *bucket = pki_plan_index_bucket(&tile->barrier_index, x, z);
            for (uint32_t i = 0; i < bucket->count; i++) {
                Point barrier = tile->barriers.at[bucket->at[i]];
                double squared = gap_squared(barrier, at);
                if (squared > reach * reach || fabs(barrier.y - at.y) >= tile->input->height) continue;
                if (squared < too_near * too_near) return false;
                near->at[near->count++] = bucket->at[i];
            }
        }
    }
    return near->count > 0;
}

/* Of those that were gathered. */
static Point nearest_barrier(const ExactTile *tile, Point at) {
    Point nearest = tile->barriers.at[tile->near_barriers.at[0]];
    for (uint32_t i = 1; i < tile->near_barriers.count; i++) {
        Point barrier = tile->barriers.at[tile->near_barriers.at[i]];
        if (gap_squared(barrier, at) < gap_squared(nearest, at)) nearest = barrier;
    }
    return nearest;
}

/* Whether the line midway between two barriers crosses the voxel round `middle`, at a place where the agent fits. */
static bool fits_between(const ExactTile *tile, Point middle, Point one, Point other, double radius) {
    /* On that line their distances are equal. Within a voxel, the difference changes at a steady rate. */
    double to_one = sqrt(gap_squared(middle, one)), to_other = sqrt(gap_squared(middle, other));
    double rate_x = (middle.x - one.x) / to_one - (middle.x - other.x) / to_other;
    double rate_z = (middle.z - one.z) / to_one - (middle.z - other.z) / to_other;
    double rate_squared = rate_x * rate_x + rate_z * rate_z, difference = to_other - to_one;
    if (rate_squared < slack || difference > (fabs(rate_x) + fabs(rate_z)) / 2 + line_margin) return false;
    Point on_line = {middle.x + rate_x * difference / rate_squared, 0, middle.z + rate_z * difference / rate_squared};
    return gap_squared(on_line, nearest_barrier(tile, on_line)) >= radius * radius;
}

bool pki_exact_is_in_gap(ExactTile *tile, VoxelFloor floor) {
    const double radius = fmax(tile->input->exact_radius - slack, 0);
    Point middle = middle_of(floor);
    if (!gather_barriers(tile, middle, tile->input->radius + GAP_REACH, fmax(radius - half_diagonal, slack)))
        return false;
    /* One side of a gap is the nearest barrier. The other is at least the agent's width from it, and nearly as near. */
    Point one = nearest_barrier(tile, middle);
    double farthest = sqrt(gap_squared(middle, one)) + 2 * half_diagonal + line_margin;
    for (uint32_t i = 0; i < tile->near_barriers.count; i++) {
        Point other = tile->barriers.at[tile->near_barriers.at[i]];
        if (gap_squared(middle, other) > farthest * farthest || gap_squared(one, other) < 4 * radius * radius) continue;
        if (fits_between(tile, middle, one, other, radius)) return true;
    }
    return false;
}
