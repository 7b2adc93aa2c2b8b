/* The generators of a place query. */
#ifndef PKI_TACTICS_PLACE_POINTS_H
#define PKI_TACTICS_PLACE_POINTS_H

#include "tactics/place_facts.h"

enum {
    /* The most points that are generated together. It is enough for a query with the default range and spacing. */
    PLACE_BATCH = 320
};

/* The number of points that the generators may give, walkable or not. */
uint32_t pki_place_point_total(const PlaceQuery *query);
/* Gives the walkable points among those numbered from `begin` up to `end`, which is at most a batch further on, and
 * returns how many. */
uint32_t pki_place_generate(PlaceRun *run, uint32_t begin, uint32_t end, PlacePoint *out);

#endif
