/* The three back ends of ground.h. */
#ifndef PKI_QUERY_GROUND_BACK_ENDS_H
#define PKI_QUERY_GROUND_BACK_ENDS_H

#include "query/ground.h"

extern const GroundBackEnd pki_navmesh_ground;
extern const GroundBackEnd pki_host_ground;
extern const GroundBackEnd pki_plane_ground;

/* The host's ground shares these with the open plane: neither knows a better point than the one given. */
NavPoint pki_plane_nearest(const Ground *ground, Vec3 point);
NavPoint pki_plane_nearest_from(const Ground *ground, NavPoint from, Vec3 to);

#endif
