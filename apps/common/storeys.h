/* The storeys of a level, so that a top-down view can show one at a time. */
#ifndef APPS_COMMON_STOREYS_H
#define APPS_COMMON_STOREYS_H

#include "common/list.h"
#include "picket/draw.h"

#define MAX_STOREYS 256

typedef struct Storeys {
    float floors[MAX_STOREYS]; /* their heights, from the lowest */
    uint32_t count;            /* at least 1 */
} Storeys;

/* A slab of the level. Each height is in exactly one. */
typedef struct Storey {
    uint32_t index;
    float floor;
    float bottom, top; /* infinite for the lowest and the highest */
} Storey;

/* A storey above the first is a wide, level floor with another floor under it. Hills and platforms make none. */
Storeys storeys_find(pk_world *world);
/* Small floors count too, for a view that lets the user look through them. */
Storeys storeys_find_with_landings(pk_world *world);
Storey storey_at_index(const Storeys *storeys, uint32_t index);
Storey storey_at_height(const Storeys *storeys, float height);

bool storey_holds(const Storey *storey, pk_vec3 point);
/* By the floor beneath the point, for what may hang just under a ceiling. */
bool storey_holds_fixture(const Storey *storey, const pk_world *world, pk_vec3 point);

typedef LIST(pk_draw_item) DrawList;

/* Keeps the items that are on the storey, from index `first` on. The navmesh is cut off at the storey's top and split
 * at its bottom, and the triangles below are kept too, to show what lies under a balcony or a roof's edge. */
void storey_filter(const Storey *storey, const pk_world *world, DrawList *list, uint32_t first);
/* Whether the item is a triangle of the navmesh that lies wholly below the storey. */
bool storey_is_over(const Storey *storey, const pk_draw_item *item);

#endif
