/* The pen that every layer of debug drawing uses. Points are in internal space. */
#ifndef PKI_INSPECT_DRAW_H
#define PKI_INSPECT_DRAW_H

#include "picket/draw.h"
#include "scene/scene.h"

typedef struct Pen {
    pk_world *world;
    Listing listing;
    pk_draw_def def;
    pk_draw_item style; /* the layer, colour, index and agent of what is drawn next */
    bool lost_memory;
} Pen;

/* Fills an array from a call that lists things; the arguments are those before (out, capacity, stride, &count). */
#define DRAW_FETCH(pen, array, call, ...)                                                                              \
    do {                                                                                                               \
        uint32_t listed = 0;                                                                                           \
        call(__VA_ARGS__, NULL, 0, sizeof *(array).at, &listed);                                                       \
        (pen)->lost_memory |= !ARRAY_RESIZE(&(pen)->world->allocator, array, listed);                                  \
        call(__VA_ARGS__, (array).at, (array).count, sizeof *(array).at, &listed);                                     \
    } while (0)

void pki_pen_line(Pen *pen, Vec3 from, Vec3 to);
void pki_pen_triangle(Pen *pen, Vec3 a, Vec3 b, Vec3 c);
/* An empty text draws nothing. */
void pki_pen_label(Pen *pen, Vec3 at, const char *text);
void pki_pen_arrow(Pen *pen, Vec3 from, Vec3 to);
/* A regular polygon with a corner towards `facing`. */
void pki_pen_polygon(Pen *pen, Vec3 centre, float radius, uint32_t sides, float facing);
void pki_pen_ring(Pen *pen, Vec3 centre, float radius);

/* What can be seen from `height` above `centre`, drawn at the height of `centre`. */
typedef struct ViewFan {
    Vec3 centre;
    float height, facing, fov, range;
    uint32_t outline; /* a colour; 0 for none */
} ViewFan;

void pki_pen_fan(Pen *pen, const ViewFan *fan);

void pki_draw_navmesh(Pen *pen);
void pki_draw_lights(Pen *pen);
void pki_draw_walls(Pen *pen);
void pki_draw_shapes(Pen *pen);
/* With the shapes beneath them. */
void pki_draw_doors(Pen *pen);
void pki_draw_connections(Pen *pen);

void pki_draw_cones(Pen *pen);
void pki_draw_sounds(Pen *pen);
void pki_draw_paths(Pen *pen);
void pki_draw_slots(Pen *pen);
void pki_draw_duties(Pen *pen);
void pki_draw_places(Pen *pen);
void pki_draw_coordination(Pen *pen);
void pki_draw_links(Pen *pen);
void pki_draw_agents(Pen *pen);

#endif
