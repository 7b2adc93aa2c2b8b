#ifndef PKI_BAKE_TRIANGULATE_H
#define PKI_BAKE_TRIANGULATE_H

#include "polygons.h"
#include "surface.h"

/* Fills an empty surface with triangles that cover the region exactly, face up and meet edge to edge. False if out of
 * memory. The caller frees the surface's lists, whatever the result. */
bool pki_triangulate(const Region *region, Surface *surface);

#endif
