/* Edits of a surface that keep its faces joined: splitting, and flipping edges. */
#ifndef PKI_BAKE_SURFACE_EDIT_H
#define PKI_BAKE_SURFACE_EDIT_H

#include "surface.h"

typedef struct SurfaceEditor {
    Surface *surface;
    uint16_t region;      /* only its faces are queued */
    LIST(uint32_t) queue; /* the faces that edits have changed */
    bool out_of_memory;
} SurfaceEditor;

/* The two faces at an edge, each turned to start with it: (a, b, c) and (b, a, d). */
typedef struct Quad {
    uint32_t index, beyond;
    Face near, far;
    Point a, b, c, d;
} Quad;

/* False at a border. */
bool pki_surface_get_quad(const Surface *surface, uint32_t index, int edge, Quad *quad);
void pki_surface_enqueue(SurfaceEditor *editor, uint32_t index);
/* Each of these adds two faces at most, for which room must have been reserved. */
void pki_surface_split_face(SurfaceEditor *editor, uint32_t index, uint32_t point);
void pki_surface_split_edge(SurfaceEditor *editor, uint32_t index, int edge, uint32_t point);
/* Flips an edge within a region if that makes its two faces rounder. Returns whether it did. */
bool pki_surface_flip_to_delaunay(SurfaceEditor *editor, uint32_t index, int edge);
/* Flips or drops the faces of a tile that are so thin that rounding to floats could turn them over. */
void pki_surface_mend_slivers(SurfaceEditor *editor);

#endif
