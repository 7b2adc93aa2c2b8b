/* Measures steps. In voxels a ramp is a stair, so Recast must be allowed to climb more than the agent does. A section
 * through the real triangles tells the two apart. */
#include "exact_state.h"

/* In voxels. Sections are taken this far off the voxels' middles, since models often have edges exactly there. */
static const double section_offset = 0.0037;
/* A floor narrower than this is an error of rounding, and no foothold between two steps. */
static const double least_tread = 0.01;

typedef struct FloorEdge {
    const float *from, *to; /* in a fixed order */
    bool floor_on_left;
} FloorEdge;

static int compare_corners(const float *a, const float *b) {
    for (int k = 0; k < 3; k++) {
        if (a[k] != b[k]) return a[k] < b[k] ? -1 : 1;
    }
    return 0;
}

static int compare_edges(const void *first, const void *second) {
    const FloorEdge *a = first, *b = second;
    int order = compare_corners(a->from, b->from);
    return order ? order : compare_corners(a->to, b->to);
}

void pki_exact_list_rims(ExactTile *tile, void (*visit)(void *user, const float *from, const float *to), void *user) {
    const RecastInput *input = tile->input;
    FloorEdge *edges = calloc(3 * (size_t)input->triangle_count + 1, sizeof *edges);
    tile->out_of_memory |= !edges;
    if (!edges) return;
    size_t count = 0;
    for (uint32_t i = 0; i < input->triangle_count; i++) {
        if (input->facings[i] == FACING_STEEP) continue;
        bool up = pki_twice_area(pki_exact_corner(tile, i, 0), pki_exact_corner(tile, i, 1),
                                 pki_exact_corner(tile, i, 2)) > 0;
        for (size_t k = 0; k < 3; k++) {
            const float *a = &input->corners[9 * (size_t)i + 3 * k],
                        *b = &input->corners[9 * (size_t)i + (k + 1) % 3 * 3];
            edges[count++] = compare_corners(a, b) < 0 ? (FloorEdge){a, b, up} : (FloorEdge){b, a, !up};
        }
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t first = 0, end; first < count; first = end) {
        bool both_sides = false;
        for (end = first + 1; end < count && !compare_edges(&edges[first], &edges[end]); end++) {
            both_sides |= edges[end].floor_on_left != edges[first].floor_on_left;
        }
        if (!both_sides) visit(user, edges[first].from, edges[first].to);
    }
    free(edges);
}

/* The vertical plane through two neighbouring voxels. Their middles are at 0 and 1 along it. */
typedef struct Profile {
    bool along_x;
    Point origin;
    double reach;       /* how far past each middle the ground is followed, to take in the whole of a slanting step */
    double bottom, top; /* of the ground that matters */
} Profile;

static bool cut_triangle(const ExactTile *tile, const Profile *profile, uint32_t triangle, Section *out) {
    Point corners[3]; /* x along the plane, z across it */
    for (uint32_t k = 0; k < 3; k++) {
        Point p = pki_exact_corner(tile, triangle, k);
        double x = p.x - profile->origin.x, z = p.z - profile->origin.z;
        corners[k] = profile->along_x ? (Point){x, p.y, z} : (Point){z, p.y, x};
    }
    Point ends[3];
    int count = 0;
    for (int k = 0; k < 3; k++) {
        Point a = corners[k], b = corners[(k + 1) % 3];
        if ((a.z < 0) != (b.z < 0)) ends[count++] = pki_point_between(a, b, a.z / (a.z - b.z));
    }
    if (count != 2) return false;
    Point a = ends[ends[1].x < ends[0].x], b = ends[ends[1].x >= ends[0].x];
    double from = fmax(a.x, -profile->reach), to = fmin(b.x, 1 + profile->reach);
    if (from > to) return false;
    *out = (Section){{from, to}, {a.y, b.y}, tile->input->facings[triangle] == FACING_STEEP};
    for (int k = 0; k < 2 && a.x < b.x; k++) out->height[k] = a.y + (b.y - a.y) * (out->along[k] - a.x) / (b.x - a.x);
    return fmin(out->height[0], out->height[1]) <= profile->top &&
           fmax(out->height[0], out->height[1]) >= profile->bottom;
}

static double height_at(const Section *section, double along) {
    double share = (along - section->along[0]) / (section->along[1] - section->along[0]);
    return section->height[0] + (section->height[1] - section->height[0]) * share;
}

static int compare_breaks(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Fills the tile's `sections`, and its `breaks` with the places where they begin and end. False if out of memory. */
static bool cut_triangles(ExactTile *tile, const Profile *profile) {
    float x = (float)profile->origin.x, z = (float)profile->origin.z, reach = (float)profile->reach;
    PlanBox line =
        profile->along_x ? (PlanBox){x - reach, z, x + 1 + reach, z} : (PlanBox){x, z - reach, x, z + 1 + reach};
    pki_exact_search(tile, (Bounds){line, (float)profile->bottom, (float)profile->top});
    tile->sections.count = tile->breaks.count = 0;
    if (!LIST_RESERVE(tile->sections, tile->found.count + 1) ||
        !LIST_RESERVE(tile->breaks, 2 * (size_t)tile->found.count + 1))
        return false;
    for (uint32_t i = 0; i < tile->found.count; i++) {
        Section *section = &tile->sections.at[tile->sections.count];
        if (!cut_triangle(tile, profile, tile->found.at[i], section)) continue;
        tile->sections.count++;
        for (int k = 0; k < 2; k++) tile->breaks.at[tile->breaks.count++] = section->along[k];
    }
    qsort(tile->breaks.at, tile->breaks.count, sizeof *tile->breaks.at, compare_breaks);
    return true;
}

/* The highest section there that is not above the profile's top, or null. */
static const Section *ground_at(const ExactTile *tile, const Profile *profile, double along) {
    const Section *ground = NULL;
    double highest = profile->bottom;
    for (const Section *section = tile->sections.at; section < tile->sections.at + tile->sections.count; section++) {
        if (along <= section->along[0] || along >= section->along[1]) continue;
        double height = height_at(section, along);
        if (height < highest || (height > profile->top && !section->steep)) continue;
        highest = height;
        ground = section;
    }
    return ground;
}

/* The ground between two footholds: a riser, a bevel, a thin fence or a crack. */
typedef struct Riser {
    double from, to; /* along the profile */
    double low, high;
} Riser;

static void add_height(Riser *riser, double height) {
    riser->low = fmin(riser->low, height);
    riser->high = fmax(riser->high, height);
}

/* Steep ground that lies wholly within the riser raises its top, though it may be too thin to be found as ground. */
static unsigned judge_riser(const ExactTile *tile, Riser riser) {
    if (riser.to < -least_tread || riser.from > 1 + least_tread) return 0;
    for (const Section *section = tile->sections.at; section < tile->sections.at + tile->sections.count; section++) {
        if (!section->steep || section->along[0] < riser.from - least_tread ||
            section->along[1] > riser.to + least_tread)
            continue;
        riser.high = fmax(riser.high, fmax(section->height[0], section->height[1]));
    }
    if (!(riser.high - riser.low > tile->input->exact_step)) return 0;
    return (riser.from < 0.5 ? STEP_IN_FIRST : 0) | (riser.to >= 0.5 ? STEP_IN_SECOND : 0);
}

/* Walks along the profile from foothold to foothold. If both voxels' middles are over gaps, as on a grating, only the
 * voxels' own heights are known. */
static unsigned judge_profile(const ExactTile *tile, const Profile *profile, VoxelFloor first, VoxelFloor second) {
    Riser riser = {-profile->reach, 0, INFINITY, -INFINITY};
    unsigned steps = 0;
    if (!ground_at(tile, profile, 0) && !ground_at(tile, profile, 1)) {
        return abs(first.y - second.y) > tile->input->step ? STEP_IN_FIRST | STEP_IN_SECOND : 0;
    }
    for (uint32_t i = 0; i + 1 < tile->breaks.count; i++) {
        double from = tile->breaks.at[i], to = tile->breaks.at[i + 1];
        const Section *ground = to - from >= least_tread ? ground_at(tile, profile, (from + to) / 2) : NULL;
        if (!ground) continue;
        add_height(&riser, height_at(ground, from));
        if (!ground->steep) {
            riser.to = from;
            steps |= judge_riser(tile, riser);
            riser = (Riser){to, to, INFINITY, -INFINITY};
        }
        add_height(&riser, height_at(ground, to));
    }
    riser.to = 1 + profile->reach;
    return steps | judge_riser(tile, riser);
}

static bool is_foothold(const ExactTile *tile, const Profile *profile, double along) {
    const Section *ground = ground_at(tile, profile, along);
    return ground && !ground->steep;
}

unsigned pki_exact_find_step(ExactTile *tile, VoxelFloor first, VoxelFloor second) {
    const RecastInput *input = tile->input;
    Profile profile = {.along_x = second.x != first.x,
                       .origin = {first.x + 0.5 + section_offset, 0, first.z + 0.5 - section_offset},
                       .reach = 4 * least_tread,
                       .bottom = fmin(first.y, second.y) - 2 * input->climb,
                       .top = fmax(first.y, second.y) + fmin(input->step, input->height / 2.0)};
    bool done = cut_triangles(tile, &profile);
    /* A short profile will do if it starts and ends on a foothold. */
    if (done && !(is_foothold(tile, &profile, -2 * least_tread) && is_foothold(tile, &profile, 1 + 2 * least_tread))) {
        profile.reach = input->step_depth + 1;
        done = cut_triangles(tile, &profile);
    }
    tile->out_of_memory |= !done;
    return done ? judge_profile(tile, &profile, first, second) : 0;
}
