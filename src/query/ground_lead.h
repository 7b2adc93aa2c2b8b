/* Where an agent can start walking before its path has been searched for. */
#ifndef PKI_QUERY_GROUND_LEAD_H
#define PKI_QUERY_GROUND_LEAD_H

#include "path/path_query.h"
#include "query/ground.h"

/* A straight walk from `from` that is likely to be the start of the path to `goal`. It is clear, and crosses no costly
 * area. `lead->least` is the least that the whole path can then measure. False if there is no such walk. */
bool pki_ground_find_lead(const Ground *ground, NavPoint from, Vec3 goal, NavLead *lead);

#endif
