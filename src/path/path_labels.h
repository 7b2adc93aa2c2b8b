/* Hub labels: the distance between any two corners, with every door open and every connection two-way, without a
 * search.
 *
 * Each corner lists some others, its hubs, with the distance and the first step to each, such that the shortest path
 * between two corners passes a hub that both list. A path is then the best join of the corners that its ends see. */
#ifndef PKI_LEVEL_PATH_LABELS_H
#define PKI_LEVEL_PATH_LABELS_H

#include "path/path_search.h"

typedef struct HubEntry {
    uint16_t hub;  /* by rank, the most used first */
    uint16_t next; /* the node after this one on the way there; itself at the hub */
    float distance;
} HubEntry;

typedef struct PathLabels {
    ARRAY(Vec3) places;     /* by node */
    ARRAY(uint32_t) starts; /* by node, and one more: where its entries start, in order of hub */
    ARRAY(HubEntry) entries;
    ARRAY(bool) ends_in_sight; /* by connection: then the walk is never longer */
} PathLabels;

/* Sets the mesh's labels, unless they would take too much time or memory. */
void pki_labels_build(NavMesh *mesh);
void pki_labels_destroy(const pk_allocator *allocator, PathLabels *labels);
size_t pki_labels_bytes(const PathLabels *labels);

/* Makes the scratch's path the shortest by way of a corner, with every door open. The goal is marked, and no straight
 * walk leads to it. False if the labels cannot tell. */
bool pki_labels_find_path(const Nav *nav, NavPoint from, NavPoint to);

#endif
