/* Hub labels: the distance between any two corners, with every door open and every connection two-way, without a
 * search.
 *
 * Each corner lists some others, its hubs, with the distance and the first step to each, such that the shortest path
 * between two corners passes a hub that both list. A path is then the best join of the corners that its ends see. */
#ifndef PKI_PATH_PATH_LABELS_H
#define PKI_PATH_PATH_LABELS_H

#include "path/path_search.h"

/* Sets the mesh's labels, unless they would take too much time or memory. */
void pki_labels_build(NavMesh *mesh);

/* Makes the scratch's path the shortest by way of a corner, with every door open. The goal is marked, and no straight
 * walk leads to it. False if the labels cannot tell. */
bool pki_labels_find_path(const Nav *nav, NavPoint from, NavPoint to);

#endif
