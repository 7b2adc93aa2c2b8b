#include "surface_edit.h"

#include <math.h>

/* In voxels. */
static const double sliver_width = 0.05;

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

void pki_surface_enqueue(SurfaceEditor *editor, uint32_t index) {
    Face *face = &editor->surface->faces.at[index];
    if (face->queued || face->region != editor->region) return;
    face->queued = LIST_PUSH(editor->queue, index);
    editor->out_of_memory |= !face->queued;
}

/* Replaces a face, or appends one if `index` is the count. Room has been reserved. */
static void put_face(SurfaceEditor *editor, uint32_t index, Face face) {
    Surface *surface = editor->surface;
    face.queued = index < surface->faces.count && surface->faces.at[index].queued;
    surface->faces.count += index == surface->faces.count;
    surface->faces.at[index] = face;
    pki_surface_enqueue(editor, index);
}

/* Makes the face beyond an edge point back to this one. */
static void claim_edge(Surface *surface, uint32_t index, int edge) {
    const Face *face = &surface->faces.at[index];
    if (face->neighbours[edge] == NO_FACE) return;
    Face *beyond = &surface->faces.at[face->neighbours[edge]];
    beyond->neighbours[edge_from(beyond, face->corners[(edge + 1) % 3])] = index;
}

void pki_surface_split_face(SurfaceEditor *editor, uint32_t index, uint32_t point) {
    Surface *surface = editor->surface;
    Face old = surface->faces.at[index];
    const uint32_t parts[3] = {index, surface->faces.count, surface->faces.count + 1};
    for (int k = 0; k < 3; k++) {
        put_face(editor, parts[k],
                 (Face){{old.corners[k], old.corners[(k + 1) % 3], point},
                        {old.neighbours[k], parts[(k + 1) % 3], parts[(k + 2) % 3]},
                        old.region});
        claim_edge(surface, parts[k], 0);
    }
}

/* Cuts `old`, which was at `index`, at a point of its first edge. Beyond the halves lie `first` and `second`. */
static void halve_face(SurfaceEditor *editor, uint32_t index, Face old, uint32_t point, uint32_t first,
                       uint32_t second) {
    uint32_t added = editor->surface->faces.count;
    const uint32_t *c = old.corners, *n = old.neighbours;
    put_face(editor, index, (Face){{c[0], point, c[2]}, {first, added, n[2]}, old.region});
    put_face(editor, added, (Face){{point, c[1], c[2]}, {second, n[1], index}, old.region});
    claim_edge(editor->surface, added, 1);
}

void pki_surface_split_edge(SurfaceEditor *editor, uint32_t index, int edge, uint32_t point) {
    Surface *surface = editor->surface;
    Face near = turned(surface->faces.at[index], edge);
    uint32_t beyond = near.neighbours[0], added = surface->faces.count;
    halve_face(editor, index, near, point, beyond == NO_FACE ? NO_FACE : added + 1, beyond);
    if (beyond == NO_FACE) return;
    Face far = surface->faces.at[beyond];
    halve_face(editor, beyond, turned(far, edge_from(&far, near.corners[1])), point, added, index);
}

/* The margin keeps four points on one circle from being flipped for ever. */
static bool in_circumcircle(Point a, Point b, Point c, Point p) {
    const Point corners[3] = {a, b, c};
    double sum = 0, size = 0;
    for (int k = 0; k < 3; k++) {
        double x = corners[k].x - p.x, z = corners[k].z - p.z;
        double term = (x * x + z * z) * pki_twice_area(p, corners[(k + 1) % 3], corners[(k + 2) % 3]);
        sum += term;
        size += fabs(term);
    }
    return sum > 1e-3 + 1e-9 * size;
}

/* Across its longest side; negative if it faces down. */
static double width_of(Point a, Point b, Point c) {
    return pki_twice_area(a, b, c) /
           fmax(fmax(pki_point_gap(a, b), pki_point_gap(b, c)), fmax(pki_point_gap(c, a), 1e-9));
}

bool pki_surface_get_quad(const Surface *surface, uint32_t index, int edge, Quad *quad) {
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

static void flip(SurfaceEditor *editor, const Quad *quad) {
    const Face *near = &quad->near, *far = &quad->far;
    uint32_t a = near->corners[0], b = near->corners[1], c = near->corners[2], d = far->corners[2];
    put_face(editor, quad->index,
             (Face){{c, a, d}, {near->neighbours[2], far->neighbours[1], quad->beyond}, far->region});
    put_face(editor, quad->beyond,
             (Face){{d, b, c}, {far->neighbours[2], near->neighbours[1], quad->index}, far->region});
    claim_edge(editor->surface, quad->index, 1);
    claim_edge(editor->surface, quad->beyond, 1);
}

bool pki_surface_flip_to_delaunay(SurfaceEditor *editor, uint32_t index, int edge) {
    Quad quad;
    if (!pki_surface_get_quad(editor->surface, index, edge, &quad) || quad.far.region != quad.near.region) return false;
    double width = fmin(width_of(quad.a, quad.b, quad.c), width_of(quad.b, quad.a, quad.d));
    if (width < 0 || flipped_width(&quad) <= fmin(width, sliver_width)) return false;
    if (!in_circumcircle(quad.c, quad.a, quad.b, quad.d)) return false;
    flip(editor, &quad);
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
static bool mend_sliver(SurfaceEditor *editor, uint32_t index) {
    Point p[3];
    pki_face_corners(editor->surface, index, p);
    double width = width_of(p[0], p[1], p[2]);
    if (fabs(width) >= sliver_width) return false;
    int longest = 0;
    for (int k = 1; k < 3; k++) {
        if (pki_point_gap(p[k], p[(k + 1) % 3]) > pki_point_gap(p[longest], p[(longest + 1) % 3])) longest = k;
    }
    Quad quad;
    if (pki_surface_get_quad(editor->surface, index, longest, &quad)) {
        if (flipped_width(&quad) <= fmin(width, width_of(quad.b, quad.a, quad.d)) + 1e-6) return false;
        flip(editor, &quad);
        return true;
    }
    Point from = p[longest], to = p[(longest + 1) % 3];
    bool on_seam = (from.x == to.x && fmod(from.x, TILE_SIDE) == 0) || (from.z == to.z && fmod(from.z, TILE_SIDE) == 0);
    if (on_seam && width > 1e-6) return false;
    drop_face(editor->surface, index);
    return true;
}

/* The loop ends, since each flip widens the thinner of its two faces. */
void pki_surface_mend_slivers(SurfaceEditor *editor) {
    editor->region = UINT16_MAX;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < editor->surface->faces.count; i++) changed |= mend_sliver(editor, i);
    }
}

/* One side of an edge. Both sides have the same key. */
typedef struct HalfEdge {
    uint64_t key;
    uint32_t face, edge;
} HalfEdge;

static int compare_half_edges(const void *first, const void *second) {
    const HalfEdge *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static bool find_neighbours(Surface *surface) {
    size_t count = 3 * (size_t)surface->faces.count;
    HalfEdge *halves = calloc(count + 1, sizeof *halves);
    if (!halves) return false;
    Face *faces = surface->faces.at;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t from = faces[i / 3].corners[i % 3], to = faces[i / 3].corners[(i + 1) % 3];
        halves[i] = (HalfEdge){from < to ? from << 32 | to : to << 32 | from, i / 3, i % 3};
        faces[i / 3].neighbours[i % 3] = NO_FACE;
    }
    qsort(halves, count, sizeof *halves, compare_half_edges);
    for (size_t i = 0; i + 1 < count; i++) {
        HalfEdge a = halves[i], b = halves[i + 1];
        if (a.key != b.key || faces[a.face].corners[a.edge] == faces[b.face].corners[b.edge]) continue;
        faces[a.face].neighbours[a.edge] = b.face;
        faces[b.face].neighbours[b.edge] = a.face;
        i++;
    }
    free(halves);
    return true;
}

bool pki_surface_make_delaunay(Surface *surface) {
    if (!find_neighbours(surface)) return false;
    SurfaceEditor editor = {surface};
    for (uint32_t i = 0; i < surface->faces.count; i++) pki_surface_enqueue(&editor, i);
    while (editor.queue.count && !editor.out_of_memory) {
        uint32_t index = editor.queue.at[--editor.queue.count];
        surface->faces.at[index].queued = false;
        for (int edge = 0; edge < 3; edge++) {
            if (pki_surface_flip_to_delaunay(&editor, index, edge)) break;
        }
    }
    free(editor.queue.at);
    return !editor.out_of_memory;
}
