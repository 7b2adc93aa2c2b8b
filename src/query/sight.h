/* Rays and light, for code that needs them at once and in batches. Each call returns false if the answer would come
 * late; then ask with pki_ask or a QueryCache. All may run in any job. */
#ifndef PKI_QUERY_SIGHT_H
#define PKI_QUERY_SIGHT_H

#include "geometry/sheets.h"
#include "query/query.h"

/* Sets `clear[i]` to whether nothing lies strictly between the ends of ray i. */
bool pki_query_rays(const pk_world *world, const pk_ray *rays, uint32_t count, uint8_t *clear);
/* The same for up to MOST_FAN_RAYS rays that have one `from`. `*clear` gets a bit for each. */
bool pki_query_fan(const pk_world *world, const pk_ray *rays, uint32_t count, uint32_t *clear);
/* The first thing that a ray hits; `hit->point` is in internal space. */
bool pki_query_cast(const pk_world *world, Vec3 from, Vec3 to, pk_ray_hit *hit);
/* How lit a body is, from 0 to 1. Distances run to `position`, and shadow rays to `height` above it. */
bool pki_query_light(const pk_world *world, Vec3 position, float height, float *light);
/* Whether any area might dim sight, and the share of visibility that areas leave to a ray. Areas are the world's own,
 * so these are known at once whoever answers rays. */
bool pki_query_has_areas(const pk_world *world);
float pki_query_clarity(const pk_world *world, const pk_ray *ray);
/* True if everything is known to be fully lit, so that nobody need ask. */
bool pki_query_all_lit(const pk_world *world);

#endif
