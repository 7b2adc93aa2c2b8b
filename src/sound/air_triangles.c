/* The air between triangles, found by splitting space as a k-d tree does.
 *
 * Each region is shrunk to the triangles inside it, and what comes off is air. What is left is solid if it is small, or
 * if it is thin and triangles cover it. Otherwise it is split, along a large axis-aligned face if it has one. */
#include "sound/air.h"

/* How thick a slab round a slanted wall, and round sloping ground, may be. Both grow for a level that would otherwise
 * need too many regions. */
#define AIR_WALL_MARGIN 0.25f
#define AIR_GROUND_MARGIN 0.75f
/* Triangles are given this much thickness, in metres, so that a sheet keeps the boxes on its two sides apart. */
#define AIR_SKIN 0.002f
/* Square metres by which triangles may miss the area of a slab and still cover it. */
#define AIR_COVER_SLACK 0.02f

enum {
    /* A level may have this many regions, and AIR_REGIONS_PER_TRIANGLE more for each triangle. */
    AIR_MOST_REGIONS = 100000,
    AIR_REGIONS_PER_TRIANGLE = 8,
    /* Below this depth regions are halved, which bounds the recursion. */
    AIR_CHOSEN_SPLIT_DEPTH = 64,
    /* A triangle that six planes have clipped has at most nine corners; the rest is room for rounding. */
    AIR_MOST_CORNERS = 16
};

/* The part of a triangle that lies in a region. */
typedef struct AirFragment {
    AirBounds bounds;
    float areas[3]; /* as seen along each axis; the sign says which way it faces */
    float centroid[3];
    uint32_t triangle;
} AirFragment;

typedef struct AirBuilder {
    Air *air;
    const pk_allocator *allocator;
    const Triangle *triangles;
    ARRAY(AirFragment) fragments; /* a stack: each region's are above those of its parent */
    float skin, margins[3];
    uint64_t regions_left;
    bool lost_memory;
} AirBuilder;

typedef struct AirPolygon {
    double corners[AIR_MOST_CORNERS][3];
    uint32_t count;
} AirPolygon;

/* Keeps the part where `side` times the distance beyond the plane is not negative. */
static void air_clip_polygon(AirPolygon *polygon, int axis, double plane, double side) {
    bool crosses = false;
    for (uint32_t i = 0; i < polygon->count; i++) crosses |= side * (polygon->corners[i][axis] - plane) < 0;
    if (!crosses) return;
    const AirPolygon whole = *polygon;
    polygon->count = 0;
    for (uint32_t i = 0; i < whole.count && polygon->count + 2 <= AIR_MOST_CORNERS; i++) {
        const double *a = whole.corners[i], *b = whole.corners[i + 1 < whole.count ? i + 1 : 0];
        double a_inside = side * (a[axis] - plane), b_inside = side * (b[axis] - plane);
        if (a_inside >= 0) memcpy(polygon->corners[polygon->count++], a, 3 * sizeof *a);
        if (!(a_inside * b_inside < 0)) continue;
        double *crossing = polygon->corners[polygon->count++], share = a_inside / (a_inside - b_inside);
        for (int n = 0; n < 3; n++) crossing[n] = n == axis ? plane : a[n] + (b[n] - a[n]) * share;
    }
}

/* Sets a fragment's bounds, areas and centroid. False if it has no area. */
static bool air_measure_polygon(const AirPolygon *polygon, AirFragment *out) {
    const double *first = polygon->corners[0];
    double areas[3] = {0}, moments[3] = {0}, weight = 0;
    for (uint32_t i = 2; i < polygon->count; i++) {
        const double *a = polygon->corners[i - 1], *b = polygon->corners[i];
        double size = 0;
        for (int axis = 0; axis < 3; axis++) {
            int u = (axis + 1) % 3, v = (axis + 2) % 3;
            double area = ((a[u] - first[u]) * (b[v] - first[v]) - (a[v] - first[v]) * (b[u] - first[u])) / 2;
            areas[axis] += area;
            size += fabs(area);
        }
        for (int axis = 0; axis < 3; axis++) moments[axis] += size * (first[axis] + a[axis] + b[axis]);
        weight += 3 * size;
    }
    if (!(weight > 0)) return false;
    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < polygon->count; i++) {
            low = pki_min(low, (float)polygon->corners[i][axis]);
            high = pki_max(high, (float)polygon->corners[i][axis]);
        }
        out->bounds.low[axis] = low;
        out->bounds.high[axis] = high;
        out->areas[axis] = (float)areas[axis];
        out->centroid[axis] = (float)(moments[axis] / weight);
    }
    return true;
}

/* False if no area of the triangle lies in the region. */
static bool air_clip_triangle(const AirBuilder *builder, uint32_t triangle, const AirBounds *region, AirFragment *out) {
    AirPolygon polygon;
    polygon.count = 3;
    for (int i = 0; i < 3; i++) {
        Vec3 corner = builder->triangles[triangle].corners[i];
        polygon.corners[i][0] = corner.x;
        polygon.corners[i][1] = corner.y;
        polygon.corners[i][2] = corner.z;
    }
    for (int axis = 0; axis < 3; axis++) {
        air_clip_polygon(&polygon, axis, region->low[axis], 1);
        air_clip_polygon(&polygon, axis, region->high[axis], -1);
    }
    out->triangle = triangle;
    return polygon.count >= 3 && air_measure_polygon(&polygon, out);
}

/* The fragments of one region, and what they add up to. */
typedef struct AirContents {
    const AirFragment *fragments;
    uint32_t count;
    AirBounds bounds;
    double areas[3][2]; /* as seen along each axis, of those that face each way */
    float largest[3];   /* of one fragment */
    bool is_rough;      /* some fragment is not square to an axis */
} AirContents;

static AirContents air_sum_contents(const AirFragment *fragments, uint32_t count) {
    AirContents contents = {fragments, count, fragments->bounds};
    for (const AirFragment *fragment = fragments; fragment < fragments + count; fragment++) {
        contents.bounds = pki_air_union(&contents.bounds, &fragment->bounds);
        contents.is_rough |= (fragment->areas[0] != 0) + (fragment->areas[1] != 0) + (fragment->areas[2] != 0) > 1;
        for (int axis = 0; axis < 3; axis++) {
            float area = fabsf(fragment->areas[axis]);
            contents.areas[axis][fragment->areas[axis] < 0] += area;
            contents.largest[axis] = pki_max(contents.largest[axis], area);
        }
    }
    return contents;
}

static bool air_is_thin(const AirBuilder *builder, const AirContents *contents, int axis) {
    return pki_air_extent(&contents->bounds, axis) <= builder->margins[axis];
}

/* Whether the fragments that face one way along an axis have their centroid in the middle of the slab. */
static bool air_is_balanced(const AirContents *contents, int axis, bool facing, double slack) {
    for (int turn = 1; turn < 3; turn++) {
        const int along = (axis + turn) % 3;
        const double middle = ((double)contents->bounds.low[along] + contents->bounds.high[along]) / 2;
        double moment = 0;
        for (const AirFragment *face = contents->fragments; face < contents->fragments + contents->count; face++)
            if ((face->areas[axis] < 0) == facing)
                moment += fabsf(face->areas[axis]) * (face->centroid[along] - middle);
        if (fabs(moment) > slack * pki_min(pki_air_extent(&contents->bounds, along), 4)) return false;
    }
    return true;
}

/* Triangles that tile a slab have its area and its centroid. Area alone proves nothing, since faces that overlap can
 * make up for a window. */
static bool air_is_covered(const AirContents *contents, int axis) {
    double section = pki_air_cross_section(&contents->bounds, axis),
           slack = pki_min(AIR_COVER_SLACK, (float)section / 16);
    if (!(section > 0)) return false;
    if (contents->largest[axis] >= section - slack) return true;
    for (int facing = 0; facing < 2; facing++)
        if (fabs(contents->areas[axis][facing] - section) <= slack && air_is_balanced(contents, axis, facing, slack))
            return true;
    return false;
}

/* The axis along which to split a region, or -1 if the region is solid. */
static int air_split_axis(const AirBuilder *builder, const AirContents *contents) {
    int best = -1;
    float best_score = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (air_is_thin(builder, contents, axis)) {
            if (air_is_covered(contents, axis)) return -1;
            continue;
        }
        /* Splitting a plain wall into storeys would bring no box nearer to it. */
        bool is_faced = contents->largest[axis] > 0;
        float score = pki_air_extent(&contents->bounds, axis) / builder->margins[axis] * (is_faced ? 1 : 1e-9f);
        if (score <= best_score) continue;
        best_score = score;
        best = axis;
    }
    return best;
}

typedef struct AirSplit {
    int axis;
    float at;
} AirSplit;

/* Finds a plane just beside a large face that is square to an axis, preferring one near the middle of the region. */
static bool air_split_at_face(const AirBuilder *builder, const AirContents *contents, AirSplit *split) {
    const AirBounds *bounds = &contents->bounds;
    float best_score = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (air_is_thin(builder, contents, axis)) continue;
        float extent = pki_air_extent(bounds, axis), middle = bounds->low[axis] + extent / 2;
        float least_area = (float)pki_air_cross_section(bounds, axis) / 16;
        if (contents->largest[axis] < least_area) continue;
        for (const AirFragment *face = contents->fragments; face < contents->fragments + contents->count; face++) {
            float area = fabsf(face->areas[axis]), plane = face->bounds.low[axis];
            if (area < least_area || pki_air_extent(&face->bounds, axis) > builder->skin) continue;
            float score = area * (1 - fabsf(plane - middle) / extent);
            if (score <= best_score) continue;
            best_score = score;
            *split = (AirSplit){axis, plane < middle ? face->bounds.high[axis] + builder->skin : plane - builder->skin};
        }
    }
    return best_score > 0;
}

/* Moves a split from the middle to the nearest edge of a fragment, so that windows and doorways keep their size. */
static void air_split_at_edge(const AirBuilder *builder, const AirContents *contents, AirSplit *split) {
    const int axis = split->axis;
    const float middle = split->at, extent = pki_air_extent(&contents->bounds, axis);
    /* An uneven split of many fragments would deepen the tree. */
    float nearest = contents->count > 32 ? extent / 4 : extent / 2 - AIR_CRACK;
    for (const AirFragment *fragment = contents->fragments; fragment < contents->fragments + contents->count;
         fragment++) {
        const float edges[] = {fragment->bounds.low[axis] - builder->skin, fragment->bounds.high[axis] + builder->skin};
        for (int i = 0; i < 2; i++) {
            if (fabsf(edges[i] - middle) >= nearest) continue;
            nearest = fabsf(edges[i] - middle);
            split->at = edges[i];
        }
    }
}

static void air_keep(AirBuilder *builder, const AirBounds *bounds, bool is_rough) {
    int wide = 0;
    for (int axis = 0; axis < 3; axis++) wide += pki_air_extent(bounds, axis) >= AIR_CRACK;
    const AirBox box = {.bounds = *bounds, .first_exit = PKI_NONE, .door = PKI_NONE, .is_rough = is_rough};
    if (wide >= 2 && !ARRAY_PUSH(builder->allocator, builder->air->boxes, box)) builder->lost_memory = true;
}

/* Keeps the air round a region's contents, and returns the rest of the region. Near slanted geometry a thin slice stays
 * with the region, where it becomes part of a larger box. */
static AirBounds air_shrink_region(AirBuilder *builder, const AirBounds *region, const AirContents *contents,
                                   bool is_solid) {
    AirBounds occupied = contents->bounds, pieces[6];
    for (int axis = 0; axis < 3; axis++) {
        float least = builder->skin + (contents->is_rough && !is_solid ? 2 * builder->margins[axis] : 0);
        float *low = &occupied.low[axis], *high = &occupied.high[axis];
        *low = *low - region->low[axis] > least ? *low - builder->skin : region->low[axis];
        *high = region->high[axis] - *high > least ? *high + builder->skin : region->high[axis];
    }
    uint32_t count = pki_air_subtract(*region, &occupied, pieces);
    for (uint32_t i = 0; i < count; i++) air_keep(builder, &pieces[i], contents->is_rough);
    return occupied;
}

/* Copies the parts of the fragments from `first` to `end` that lie in `region`, which is one side of a split along
 * `axis`, to the stack from `to`. That is `first` itself or `end`. */
static void air_gather_fragments(AirBuilder *builder, uint32_t first, uint32_t end, uint32_t to,
                                 const AirBounds *region, int axis) {
    builder->lost_memory |= !ARRAY_RESERVE(builder->allocator, builder->fragments, (size_t)to + (end - first));
    AirFragment *fragments = builder->fragments.at;
    for (uint32_t i = first; i < end && !builder->lost_memory; i++) {
        float low = fragments[i].bounds.low[axis], high = fragments[i].bounds.high[axis];
        if (low >= region->low[axis] && high <= region->high[axis])
            fragments[to++] = fragments[i];
        else if (high > region->low[axis] && low < region->high[axis])
            to += air_clip_triangle(builder, fragments[i].triangle, region, &fragments[to]);
    }
    builder->fragments.count = to;
}

/* The region's fragments are those on the stack from `first`. */
static void air_fill_region(AirBuilder *builder, AirBounds region, uint32_t first, uint32_t depth) {
    for (; builder->regions_left && !builder->lost_memory; depth++) {
        builder->regions_left--;
        uint32_t end = builder->fragments.count;
        if (first == end) {
            air_keep(builder, &region, false);
            return;
        }
        AirContents contents = air_sum_contents(builder->fragments.at + first, end - first);
        AirSplit split = {air_split_axis(builder, &contents)};
        region = air_shrink_region(builder, &region, &contents, split.axis < 0);
        if (split.axis < 0) return;
        split.at = (contents.bounds.low[split.axis] + contents.bounds.high[split.axis]) / 2;
        if (depth < AIR_CHOSEN_SPLIT_DEPTH && !air_split_at_face(builder, &contents, &split))
            air_split_at_edge(builder, &contents, &split);

        AirBounds lower = region;
        lower.high[split.axis] = region.low[split.axis] = split.at;
        air_gather_fragments(builder, first, end, end, &lower, split.axis);
        air_fill_region(builder, lower, end, depth + 1);
        air_gather_fragments(builder, first, end, first, &region, split.axis);
    }
}

/* Roughly the fewest regions that the triangles need. A slanted one is cut until each part is thin along some axis:
 * into strips if it is parallel to an axis, and else both ways. */
static double air_least_regions(const AirBuilder *builder) {
    double regions = 0;
    for (uint32_t i = 0; i < builder->fragments.count; i++) {
        const AirFragment *fragment = &builder->fragments.at[i];
        float cuts = INFINITY, least_area = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            const float along = pki_air_extent(&fragment->bounds, axis) / builder->margins[axis];
            const float face = builder->margins[(axis + 1) % 3] * builder->margins[(axis + 2) % 3];
            if (fragment->areas[axis] != 0) cuts = pki_min(cuts, along);
            least_area = pki_min(least_area, fabsf(fragment->areas[axis]) / face);
        }
        regions += pki_max(least_area, pki_min(cuts, 1e9f) / 4);
    }
    return regions;
}

/* False if the level needs more regions than it may have. */
static bool air_try_margins(AirBuilder *builder, const AirBounds *bounds, uint32_t count) {
    builder->air->boxes.count = builder->fragments.count = 0;
    builder->regions_left = AIR_MOST_REGIONS + (uint64_t)AIR_REGIONS_PER_TRIANGLE * count;
    for (uint32_t i = 0; i < count; i++)
        builder->fragments.count +=
            air_clip_triangle(builder, i, bounds, &builder->fragments.at[builder->fragments.count]);
    if (air_least_regions(builder) > (double)builder->regions_left) return false;
    air_fill_region(builder, *bounds, 0, 0);
    return builder->regions_left != 0;
}

bool pki_air_from_triangles(Air *air, const pk_allocator *allocator, AirBounds bounds, const Triangle *triangles,
                            uint32_t count) {
    if (!pki_air_has_volume(&bounds)) return true;
    AirBuilder builder = {air, allocator, triangles, .skin = AIR_SKIN};
    /* Far from the origin, the skin must still be several steps of a float. */
    for (int axis = 0; axis < 3; axis++)
        builder.skin = pki_max(builder.skin, pki_max(fabsf(bounds.low[axis]), fabsf(bounds.high[axis])) / (1 << 22));
    builder.margins[0] = builder.margins[2] = pki_max(AIR_WALL_MARGIN, 8 * builder.skin);
    builder.margins[1] = pki_max(AIR_GROUND_MARGIN, 8 * builder.skin);
    builder.lost_memory = !ARRAY_RESERVE(allocator, builder.fragments, count);
    while (!builder.lost_memory && !air_try_margins(&builder, &bounds, count)) {
        /* The ground gives way first, since coarse walls close doorways. */
        builder.margins[1] *= 2;
        builder.margins[0] = builder.margins[2] = pki_max(builder.margins[0], builder.margins[1] / 8);
    }
    ARRAY_FREE(allocator, builder.fragments);
    air->margin = builder.margins[1];
    return !builder.lost_memory && pki_air_simplify(air, allocator);
}
