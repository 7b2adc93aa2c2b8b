/* Makes a tile's detail mesh. It fits the triangles to the floors by greedy insertion (Garland and Heckbert): add the
 * point of greatest error, flip edges until the triangles are Delaunay again, and repeat. */
#include "surface_edit.h"

#include <math.h>
#include <string.h>

enum {
    SPACING = 2, /* voxels between the points that may be added */
    BLOCKS = TILE_SIDE / SPACING + 1
};

/* In voxels: how far an added point keeps from the edges round it. */
static const double least_room = 0.4;

typedef struct DetailMesh {
    SurfaceEditor editor;
    double tolerance;
    /* Of the editor's region. */
    TileBox box;
    uint16_t heights[TILE_SIDE][TILE_SIDE];
    bool taken[BLOCKS][BLOCKS]; /* one added point a block, so that the work ends even at a sheer step */
} DetailMesh;

typedef struct Candidate {
    Point point;
    double error;
    int edge; /* or -1 for inside */
} Candidate;

static int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

/* `point` is on the surface as it is now. */
static void consider(const DetailMesh *detail, Point point, int edge, Candidate *best) {
    int x = clamp((int)point.x, detail->box.low_x, detail->box.high_x - 1);
    int z = clamp((int)point.z, detail->box.low_z, detail->box.high_z - 1);
    uint16_t height = detail->heights[z][x];
    double error = fabs(height - point.y);
    if (height == NO_HEIGHT || error <= best->error) return;
    if (detail->taken[(int)point.z / SPACING][(int)point.x / SPACING]) return;
    *best = (Candidate){{point.x, height, point.z}, error, edge};
}

/* A point that is nearly on another side of the quad would leave slivers, and splitting those ever thinner ones. */
static bool has_room(const Quad *quad, Point point) {
    const Point sides[5] = {quad->a, quad->d, quad->b, quad->c, quad->a};
    for (int k = 0; k < 4; k++) {
        if (pki_twice_area(sides[k], sides[k + 1], point) < least_room * pki_point_gap(sides[k], sides[k + 1]))
            return false;
    }
    return true;
}

static void search_edge(const DetailMesh *detail, uint32_t index, const Point corners[3], int edge, Candidate *best) {
    Point from = corners[edge], to = corners[(edge + 1) % 3];
    Quad quad;
    bool inner =
        pki_surface_get_quad(detail->editor.surface, index, edge, &quad) && quad.far.region == quad.near.region;
    /* Whole steps along the longer axis put the points of a tile's side on whole numbers, where both tiles agree. */
    double length = fmax(fabs(to.x - from.x), fabs(to.z - from.z));
    for (int i = SPACING; i + SPACING <= length; i++) {
        Point point = {from.x + (to.x - from.x) * i / length, from.y + (to.y - from.y) * i / length,
                       from.z + (to.z - from.z) * i / length};
        if (!inner || has_room(&quad, point)) consider(detail, point, edge, best);
    }
}

static void widen_box(TileBox *box, const Point corners[3]) {
    for (int k = 0; k < 3; k++) {
        int x = clamp((int)corners[k].x, 0, TILE_SIDE - 1), z = clamp((int)corners[k].z, 0, TILE_SIDE - 1);
        *box = (TileBox){clamp(x, 0, box->low_x), clamp(z, 0, box->low_z), clamp(x + 1, box->high_x, TILE_SIDE),
                         clamp(z + 1, box->high_z, TILE_SIDE)};
    }
}

static void search_inside(const DetailMesh *detail, const Point corners[3], Candidate *best) {
    double lengths[3], weight;
    for (int k = 0; k < 3; k++) lengths[k] = pki_point_gap(corners[k], corners[(k + 1) % 3]);
    TileBox box = {TILE_SIDE, TILE_SIDE, 0, 0};
    widen_box(&box, corners);
    for (int z = box.low_z; z < box.high_z; z += SPACING) {
        for (int x = box.low_x; x < box.high_x; x += SPACING) {
            Point point = {x + 0.5, 0, z + 0.5};
            int clear_edges = 0; /* that are at least a voxel away */
            for (int k = 0; k < 3; k++)
                clear_edges += pki_twice_area(corners[k], corners[(k + 1) % 3], point) > lengths[k];
            if (clear_edges < 3) continue;
            point.y = pki_height_on(corners, point, &weight);
            consider(detail, point, -1, best);
        }
    }
}

static void improve_face(DetailMesh *detail, uint32_t index) {
    Surface *surface = detail->editor.surface;
    for (int k = 0; k < 3; k++) {
        if (pki_surface_flip_to_delaunay(&detail->editor, index, k)) return;
    }
    Point corners[3];
    pki_face_corners(surface, index, corners);
    Candidate best = {.error = detail->tolerance};
    for (int k = 0; k < 3; k++) search_edge(detail, index, corners, k, &best);
    if (best.error == detail->tolerance) search_inside(detail, corners, &best);
    if (best.error == detail->tolerance) return;
    if (!LIST_RESERVE(surface->faces, 2) || !LIST_PUSH(surface->points, best.point)) {
        detail->editor.out_of_memory = true;
        return;
    }
    detail->taken[(int)best.point.z / SPACING][(int)best.point.x / SPACING] = true;
    if (best.edge < 0) pki_surface_split_face(&detail->editor, index, surface->points.count - 1);
    if (best.edge >= 0) pki_surface_split_edge(&detail->editor, index, best.edge, surface->points.count - 1);
}

static void fit_region(DetailMesh *detail, const RecastTile *tile) {
    Surface *surface = detail->editor.surface;
    detail->box = (TileBox){TILE_SIDE, TILE_SIDE, 0, 0};
    detail->editor.queue.count = 0;
    for (uint32_t i = 0; i < surface->faces.count; i++) {
        if (surface->faces.at[i].region != detail->editor.region) continue;
        Point corners[3];
        pki_face_corners(surface, i, corners);
        widen_box(&detail->box, corners);
        pki_surface_enqueue(&detail->editor, i);
    }
    if (!detail->editor.queue.count) return;
    detail->editor.out_of_memory |= !pki_recast_heights(tile, detail->editor.region, detail->box, detail->heights);
    memset(detail->taken, 0, sizeof detail->taken);
    for (uint32_t next = 0; next < detail->editor.queue.count && !detail->editor.out_of_memory; next++) {
        surface->faces.at[detail->editor.queue.at[next]].queued = false;
        improve_face(detail, detail->editor.queue.at[next]);
    }
}

static bool copy_outline(Surface *surface, const RecastOutline *outline) {
    surface->points.count = surface->faces.count = 0;
    if (!LIST_RESERVE(surface->points, outline->vertex_count)) return false;
    if (!LIST_RESERVE(surface->faces, outline->triangle_count)) return false;
    for (uint32_t i = 0; i < outline->vertex_count; i++) {
        const uint16_t *vertex = &outline->vertices[3 * i];
        surface->points.at[surface->points.count++] = (Point){vertex[0], vertex[1], vertex[2]};
    }
    for (uint32_t i = 0; i < outline->triangle_count; i++) {
        const uint16_t *triangle = &outline->triangles[6 * i];
        Face face = {.region = outline->regions[i]};
        for (int k = 0; k < 3; k++) {
            face.corners[k] = triangle[k];
            face.neighbours[k] = triangle[3 + k] < outline->triangle_count ? triangle[3 + k] : NO_FACE;
        }
        surface->faces.at[surface->faces.count++] = face;
    }
    return true;
}

bool pki_surface_add_detail(Surface *surface, const RecastTile *tile, const RecastOutline *outline, double tolerance) {
    DetailMesh *detail = copy_outline(surface, outline) ? calloc(1, sizeof *detail) : NULL;
    if (!detail) return false;
    detail->editor.surface = surface;
    detail->tolerance = tolerance;
    uint32_t last = 0;
    for (uint32_t i = 0; i < outline->triangle_count; i++)
        last = outline->regions[i] > last ? outline->regions[i] : last;
    pki_surface_mend_slivers(&detail->editor);
    for (uint32_t region = 1; region <= last && !detail->editor.out_of_memory; region++) {
        detail->editor.region = (uint16_t)region;
        fit_region(detail, tile);
    }
    pki_surface_mend_slivers(&detail->editor);
    bool done = !detail->editor.out_of_memory;
    free(detail->editor.queue.at);
    free(detail);
    return done;
}
