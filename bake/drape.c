/* Fits a tile's triangles to its floors by greedy insertion (Garland and Heckbert): add the point of greatest error,
 * flip edges until the triangles are Delaunay again, and repeat. */
#include "surface.h"

#include <math.h>
#include <string.h>

enum {
    SPACING = 2, /* voxels between the points that may be added */
    BLOCKS = TILE_SIDE / SPACING + 1
};

/* In voxels. Rounding to floats can turn over a triangle that is thinner than the first. */
static const double sliver_width = 0.05, least_room = 0.4;

typedef struct Draper {
    Surface *surface;
    double tolerance;
    LIST(uint32_t) queue;
    bool out_of_memory;
    /* Of the region in hand. */
    uint16_t region;
    TileBox box;
    uint16_t heights[TILE_SIDE][TILE_SIDE];
    bool taken[BLOCKS][BLOCKS]; /* one added point a block, so that the work ends even at a sheer step */
} Draper;

typedef struct Candidate {
    Point point;
    double error;
    int edge; /* or -1 for inside */
} Candidate;

static void get_corners(const Surface *surface, uint32_t face, Point corners[3]) {
    for (int k = 0; k < 3; k++) corners[k] = surface->points.at[surface->faces.at[face].corners[k]];
}

/* The face with its corners renumbered so that `edge` is the first. */
static Face turned(Face face, int edge) {
    Face result = face;
    for (int k = 0; k < 3; k++) {
        result.corners[k] = face.corners[(edge + k) % 3];
        result.neighbours[k] = face.neighbours[(edge + k) % 3];
    }
    return result;
}

static int edge_from(const Face *face, uint32_t corner) {
    return face->corners[0] == corner ? 0 : face->corners[1] == corner ? 1 : 2;
}

static void enqueue(Draper *draper, uint32_t index) {
    Face *face = &draper->surface->faces.at[index];
    if (face->queued || face->region != draper->region) return;
    face->queued = LIST_PUSH(draper->queue, index);
    draper->out_of_memory |= !face->queued;
}

/* Takes the slot after the last if `index` is that. Room has been reserved. */
static void put_face(Draper *draper, uint32_t index, Face face) {
    Surface *surface = draper->surface;
    face.queued = index < surface->faces.count && surface->faces.at[index].queued;
    surface->faces.count += index == surface->faces.count;
    surface->faces.at[index] = face;
    enqueue(draper, index);
}

/* Tells the face beyond an edge who is on this side of it now. */
static void claim_edge(Surface *surface, uint32_t index, int edge) {
    const Face *face = &surface->faces.at[index];
    if (face->neighbours[edge] == NO_FACE) return;
    Face *beyond = &surface->faces.at[face->neighbours[edge]];
    beyond->neighbours[edge_from(beyond, face->corners[(edge + 1) % 3])] = index;
}

static void split_face(Draper *draper, uint32_t index, uint32_t point) {
    Surface *surface = draper->surface;
    Face old = surface->faces.at[index];
    const uint32_t parts[3] = {index, surface->faces.count, surface->faces.count + 1};
    for (int k = 0; k < 3; k++) {
        put_face(draper, parts[k],
                 (Face){{old.corners[k], old.corners[(k + 1) % 3], point},
                        {old.neighbours[k], parts[(k + 1) % 3], parts[(k + 2) % 3]},
                        old.region});
        claim_edge(surface, parts[k], 0);
    }
}

/* Cuts `old`, which was at `index`, at a point of its first edge. Beyond the halves lie `first` and `second`. */
static void halve_face(Draper *draper, uint32_t index, Face old, uint32_t point, uint32_t first, uint32_t second) {
    uint32_t added = draper->surface->faces.count;
    const uint32_t *c = old.corners, *n = old.neighbours;
    put_face(draper, index, (Face){{c[0], point, c[2]}, {first, added, n[2]}, old.region});
    put_face(draper, added, (Face){{point, c[1], c[2]}, {second, n[1], index}, old.region});
    claim_edge(draper->surface, added, 1);
}

static void split_edge(Draper *draper, uint32_t index, int edge, uint32_t point) {
    Surface *surface = draper->surface;
    Face near = turned(surface->faces.at[index], edge);
    uint32_t beyond = near.neighbours[0], added = surface->faces.count;
    halve_face(draper, index, near, point, beyond == NO_FACE ? NO_FACE : added + 1, beyond);
    if (beyond == NO_FACE) return;
    Face far = surface->faces.at[beyond];
    halve_face(draper, beyond, turned(far, edge_from(&far, near.corners[1])), point, added, index);
}

/* The margin keeps four points on one circle from being flipped for ever. */
static bool in_circumcircle(Point a, Point b, Point c, Point p) {
    const Point corners[3] = {a, b, c};
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        double x = corners[k].x - p.x, z = corners[k].z - p.z;
        sum += (x * x + z * z) * pki_twice_area(p, corners[(k + 1) % 3], corners[(k + 2) % 3]);
    }
    return sum > 1e-3;
}

static double plan_distance(Point a, Point b) {
    return hypot(b.x - a.x, b.z - a.z);
}

/* Across its longest side; negative if it faces down. */
static double width_of(Point a, Point b, Point c) {
    return pki_twice_area(a, b, c) /
           fmax(fmax(plan_distance(a, b), plan_distance(b, c)), fmax(plan_distance(c, a), 1e-9));
}

/* The two faces at an edge, each turned to start with it: (a, b, c) and (b, a, d). */
typedef struct Quad {
    uint32_t index, beyond;
    Face near, far;
    Point a, b, c, d;
} Quad;

/* False at a border. */
static bool get_quad(const Surface *surface, uint32_t index, int edge, Quad *quad) {
    Face near = turned(surface->faces.at[index], edge);
    uint32_t beyond = near.neighbours[0];
    if (beyond == NO_FACE) return false;
    Face far = turned(surface->faces.at[beyond], edge_from(&surface->faces.at[beyond], near.corners[1]));
    const Point *p = surface->points.at;
    *quad =
        (Quad){index, beyond, near, far, p[near.corners[0]], p[near.corners[1]], p[near.corners[2]], p[far.corners[2]]};
    return true;
}

static double flipped_width(const Quad *quad) {
    return fmin(width_of(quad->c, quad->a, quad->d), width_of(quad->d, quad->b, quad->c));
}

static void flip(Draper *draper, const Quad *quad) {
    const Face *near = &quad->near, *far = &quad->far;
    uint32_t a = near->corners[0], b = near->corners[1], c = near->corners[2], d = far->corners[2];
    put_face(draper, quad->index,
             (Face){{c, a, d}, {near->neighbours[2], far->neighbours[1], quad->beyond}, far->region});
    put_face(draper, quad->beyond,
             (Face){{d, b, c}, {far->neighbours[2], near->neighbours[1], quad->index}, far->region});
    claim_edge(draper->surface, quad->index, 1);
    claim_edge(draper->surface, quad->beyond, 1);
}

static bool flip_to_delaunay(Draper *draper, uint32_t index, int edge) {
    Quad quad;
    if (!get_quad(draper->surface, index, edge, &quad) || quad.far.region != quad.near.region) return false;
    double width = fmin(width_of(quad.a, quad.b, quad.c), width_of(quad.b, quad.a, quad.d));
    if (width < 0 || flipped_width(&quad) <= fmin(width, sliver_width)) return false;
    if (!in_circumcircle(quad.c, quad.a, quad.b, quad.d)) return false;
    flip(draper, &quad);
    return true;
}

static void drop_face(Surface *surface, uint32_t index) {
    Face *face = &surface->faces.at[index];
    for (int k = 0; k < 3; k++) {
        Face *beyond = face->neighbours[k] == NO_FACE ? NULL : &surface->faces.at[face->neighbours[k]];
        if (beyond) beyond->neighbours[edge_from(beyond, face->corners[(k + 1) % 3])] = NO_FACE;
    }
    *face = surface->faces.at[--surface->faces.count];
    for (int k = 0; k < 3 && index < surface->faces.count; k++) claim_edge(surface, index, k);
}

/* Gives a sliver to the face beyond its longest side, of whatever region, or drops it if that side is a border. */
static bool mend_sliver(Draper *draper, uint32_t index) {
    Point p[3];
    get_corners(draper->surface, index, p);
    double width = width_of(p[0], p[1], p[2]);
    if (fabs(width) >= sliver_width) return false;
    int longest = 0;
    for (int k = 1; k < 3; k++) {
        if (plan_distance(p[k], p[(k + 1) % 3]) > plan_distance(p[longest], p[(longest + 1) % 3])) longest = k;
    }
    Quad quad;
    if (get_quad(draper->surface, index, longest, &quad)) {
        if (flipped_width(&quad) <= fmin(width, width_of(quad.b, quad.a, quad.d)) + 1e-6) return false;
        flip(draper, &quad);
        return true;
    }
    Point from = p[longest], to = p[(longest + 1) % 3];
    bool on_seam = (from.x == to.x && fmod(from.x, TILE_SIDE) == 0) || (from.z == to.z && fmod(from.z, TILE_SIDE) == 0);
    if (on_seam && width > 1e-6) return false;
    drop_face(draper->surface, index);
    return true;
}

/* It ends, since each flip widens the thinner of its two faces. */
static void mend_slivers(Draper *draper) {
    draper->region = UINT16_MAX;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < draper->surface->faces.count; i++) changed |= mend_sliver(draper, i);
    }
}

static int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

/* `point` is on the surface as it is now. */
static void consider(const Draper *draper, Point point, int edge, Candidate *best) {
    int x = clamp((int)point.x, draper->box.low_x, draper->box.high_x - 1);
    int z = clamp((int)point.z, draper->box.low_z, draper->box.high_z - 1);
    uint16_t height = draper->heights[z][x];
    double error = fabs(height - point.y);
    if (height == NO_HEIGHT || error <= best->error) return;
    if (draper->taken[(int)point.z / SPACING][(int)point.x / SPACING]) return;
    *best = (Candidate){{point.x, height, point.z}, error, edge};
}

/* A point that is nearly on another side of the quad would leave slivers, and splitting those ever thinner ones. */
static bool has_room(const Quad *quad, Point point) {
    const Point sides[5] = {quad->a, quad->d, quad->b, quad->c, quad->a};
    for (int k = 0; k < 4; k++) {
        if (pki_twice_area(sides[k], sides[k + 1], point) < least_room * plan_distance(sides[k], sides[k + 1]))
            return false;
    }
    return true;
}

static void search_edge(const Draper *draper, uint32_t index, const Point corners[3], int edge, Candidate *best) {
    Point from = corners[edge], to = corners[(edge + 1) % 3];
    Quad quad;
    bool inner = get_quad(draper->surface, index, edge, &quad) && quad.far.region == quad.near.region;
    /* Whole steps along the longer axis put the points of a tile's side on whole numbers, where both tiles agree. */
    double length = fmax(fabs(to.x - from.x), fabs(to.z - from.z));
    for (int i = SPACING; i + SPACING <= length; i++) {
        Point point = {from.x + (to.x - from.x) * i / length, from.y + (to.y - from.y) * i / length,
                       from.z + (to.z - from.z) * i / length};
        if (!inner || has_room(&quad, point)) consider(draper, point, edge, best);
    }
}

static void widen_box(TileBox *box, const Point corners[3]) {
    for (int k = 0; k < 3; k++) {
        int x = clamp((int)corners[k].x, 0, TILE_SIDE - 1), z = clamp((int)corners[k].z, 0, TILE_SIDE - 1);
        *box = (TileBox){clamp(x, 0, box->low_x), clamp(z, 0, box->low_z), clamp(x + 1, box->high_x, TILE_SIDE),
                         clamp(z + 1, box->high_z, TILE_SIDE)};
    }
}

static void search_inside(const Draper *draper, const Point corners[3], Candidate *best) {
    double lengths[3], weight;
    for (int k = 0; k < 3; k++) lengths[k] = plan_distance(corners[k], corners[(k + 1) % 3]);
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
            consider(draper, point, -1, best);
        }
    }
}

static void improve_face(Draper *draper, uint32_t index) {
    Surface *surface = draper->surface;
    for (int k = 0; k < 3; k++) {
        if (flip_to_delaunay(draper, index, k)) return;
    }
    Point corners[3];
    get_corners(surface, index, corners);
    Candidate best = {.error = draper->tolerance};
    for (int k = 0; k < 3; k++) search_edge(draper, index, corners, k, &best);
    if (best.error == draper->tolerance) search_inside(draper, corners, &best);
    if (best.error == draper->tolerance) return;
    if (!LIST_RESERVE(surface->faces, 2) || !LIST_PUSH(surface->points, best.point)) {
        draper->out_of_memory = true;
        return;
    }
    draper->taken[(int)best.point.z / SPACING][(int)best.point.x / SPACING] = true;
    if (best.edge < 0) split_face(draper, index, surface->points.count - 1);
    if (best.edge >= 0) split_edge(draper, index, best.edge, surface->points.count - 1);
}

static void drape_region(Draper *draper, const RecastTile *tile) {
    Surface *surface = draper->surface;
    draper->box = (TileBox){TILE_SIDE, TILE_SIDE, 0, 0};
    draper->queue.count = 0;
    for (uint32_t i = 0; i < surface->faces.count; i++) {
        if (surface->faces.at[i].region != draper->region) continue;
        Point corners[3];
        get_corners(surface, i, corners);
        widen_box(&draper->box, corners);
        enqueue(draper, i);
    }
    if (!draper->queue.count) return;
    draper->out_of_memory |= !pki_recast_heights(tile, draper->region, draper->box, draper->heights);
    memset(draper->taken, 0, sizeof draper->taken);
    for (uint32_t next = 0; next < draper->queue.count && !draper->out_of_memory; next++) {
        surface->faces.at[draper->queue.at[next]].queued = false;
        improve_face(draper, draper->queue.at[next]);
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

bool pki_surface_drape(Surface *surface, const RecastTile *tile, const RecastOutline *outline, double tolerance) {
    Draper *draper = copy_outline(surface, outline) ? calloc(1, sizeof *draper) : NULL;
    if (!draper) return false;
    draper->surface = surface;
    draper->tolerance = tolerance;
    uint32_t last = 0;
    for (uint32_t i = 0; i < outline->triangle_count; i++)
        last = outline->regions[i] > last ? outline->regions[i] : last;
    mend_slivers(draper);
    for (uint32_t region = 1; region <= last && !draper->out_of_memory; region++) {
        draper->region = (uint16_t)region;
        drape_region(draper, tile);
    }
    mend_slivers(draper);
    bool done = !draper->out_of_memory;
    free(draper->queue.at);
    free(draper);
    return done;
}
