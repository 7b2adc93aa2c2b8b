#ifndef PKI_BAKE_ISLANDS_H
#define PKI_BAKE_ISLANDS_H

#include "common.h"

/* Voxels know only surfaces, so the floor inside a large block is baked like any other. This removes such floors, in
 * place. */
pk_status pki_drop_walled_in_islands(pk_mesh *navmesh, const pk_mesh *geometry, const pk_navmesh_def *def,
                                     pk_error *error);

#endif
