/* The last touches to a baked surface: exact heights, and tiles that meet edge to edge. */
#include "surface.h"

#include <math.h>

/* A point, sorted by its coordinate across one axis (`line`), and then by that along it. */
typedef struct Mark {
    double line, along, height;
    uint32_t point;
} Mark;

typedef LIST(Mark) Marks;

static int compare_marks(const void *first, const void *second) {
    const Mark *a = first, *b = second;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    if (a->along != b->along) return a->along < b->along ? -1 : 1;
    if (a->height != b->height) return a->height < b->height ? -1 : 1;
    return (a->point > b->point) - (a->point < b->point);
}

static void sort_marks(Marks *marks) {
    if (marks->count) qsort(marks->at, marks->count, sizeof *marks->at, compare_marks);
}

/* The index of the first mark after that place. */
static uint32_t first_after(const Marks *marks, double line, double along) {
    Mark key = {line, along, INFINITY, 0};
    uint32_t low = 0, high = marks->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_marks(&marks->at[middle], &key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static Mark mark_of(const Surface *surface, uint32_t index, bool along_x) {
    Point p = surface->points.at[index];
    return (Mark){along_x ? p.z : p.x, along_x ? p.x : p.z, p.y, index};
}

/* Moves the points over a triangle onto it, if it is nearer their voxel height than any triangle so far. `misses` holds
 * that least distance for each mark. */
static void snap_to_triangle(Surface *surface, const Marks *marks, double *misses, const float *c) {
    const Point corners[3] = {{c[0], c[1], c[2]}, {c[3], c[4], c[5]}, {c[6], c[7], c[8]}};
    double low = fminf(c[0], fminf(c[3], c[6])), high = fmaxf(c[0], fmaxf(c[3], c[6]));
    for (uint32_t i = first_after(marks, low, -INFINITY); i < marks->count && marks->at[i].line <= high; i++) {
        Point *point = &surface->points.at[marks->at[i].point];
        double weight, height = pki_height_on(corners, *point, &weight), miss = fabs(height - marks->at[i].height);
        if (!(weight > -1e-6 && miss < misses[i])) continue;
        misses[i] = miss;
        point->y = height;
    }
}

bool pki_surface_snap(Surface *surface, const RecastInput *input, double reach) {
    Marks marks = {0};
    double *misses = calloc(surface->points.count + 1, sizeof *misses);
    bool done = misses && LIST_RESERVE(marks, surface->points.count);
    for (uint32_t i = 0; done && i < surface->points.count; i++) {
        marks.at[marks.count++] = mark_of(surface, i, false);
        misses[i] = reach;
    }
    sort_marks(&marks);
    for (uint32_t i = 0; done && i < input->triangle_count; i++) {
        if (input->facings[i] != FACING_STEEP) snap_to_triangle(surface, &marks, misses, &input->corners[9 * i]);
    }
    free(marks.at);
    free(misses);
    return done;
}

/* Lists the points on the seams of one direction, and welds those that coincide. */
static bool weld_seams(Surface *surface, Marks *marks, bool along_x, double reach) {
    uint32_t *welded = calloc(surface->points.count + 1, sizeof *welded);
    bool done = welded != NULL;
    for (uint32_t i = 0; done && i < surface->points.count; i++) {
        Mark mark = mark_of(surface, i, along_x);
        welded[i] = i;
        if (fmod(mark.line, TILE_SIDE) == 0) done = LIST_PUSH(*marks, mark);
    }
    sort_marks(marks);
    uint32_t kept = 0;
    for (uint32_t i = 0; done && i < marks->count; i++) {
        Mark mark = marks->at[i], last = marks->at[kept ? kept - 1 : 0];
        if (kept && mark.line == last.line && mark.along == last.along && mark.height - last.height <= reach) {
            welded[mark.point] = last.point;
        } else {
            marks->at[kept++] = mark;
        }
    }
    marks->count = kept;
    for (uint32_t i = 0; done && i < 3 * surface->faces.count; i++) {
        uint32_t *corner = &surface->faces.at[i / 3].corners[i % 3];
        *corner = welded[*corner];
    }
    free(welded);
    return done;
}

/* For an edge on a seam: a point of the neighbouring tile that lies between its ends, or null. */
static const Mark *mark_within(const Marks *marks, Mark from, Mark to, double reach) {
    if (from.line != to.line || fmod(from.line, TILE_SIDE) != 0) return NULL;
    for (uint32_t i = first_after(marks, from.line, fmin(from.along, to.along)); i < marks->count; i++) {
        const Mark *mark = &marks->at[i];
        if (mark->line != from.line || mark->along >= fmax(from.along, to.along)) break;
        double height = from.height + (to.height - from.height) * (mark->along - from.along) / (to.along - from.along);
        if (fabs(mark->height - height) <= reach) return mark;
    }
    return NULL;
}

static bool split_at_seams(Surface *surface, const Marks *marks, bool along_x, double reach) {
    for (uint32_t i = 0; i < surface->faces.count; i++) {
        for (int edge = 0; edge < 3;) {
            Face face = surface->faces.at[i];
            int end = (edge + 1) % 3;
            const Mark *mark = mark_within(marks, mark_of(surface, face.corners[edge], along_x),
                                           mark_of(surface, face.corners[end], along_x), reach);
            /* A face with no area that lies along the seam would be split without end. */
            if (!mark || mark_of(surface, face.corners[(edge + 2) % 3], along_x).line == mark->line) {
                edge++;
                continue;
            }
            surface->faces.at[i].corners[end] = face.corners[edge] = mark->point;
            if (!LIST_PUSH(surface->faces, face)) return false;
        }
    }
    return true;
}

bool pki_surface_stitch(Surface *surface, double reach) {
    bool done = true;
    for (int along_x = 0; done && along_x < 2; along_x++) {
        Marks marks = {0};
        done = weld_seams(surface, &marks, along_x, reach) && split_at_seams(surface, &marks, along_x, reach);
        free(marks.at);
    }
    return done;
}
