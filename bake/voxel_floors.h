// The first half of a tile's bake: from triangles to the voxels on which the agent's middle may stand.
#ifndef PKI_BAKE_VOXEL_FLOORS_H
#define PKI_BAKE_VOXEL_FLOORS_H

#include "recast.h"

#include <Recast.h>
#include <memory>

template <class T> using Owned = std::unique_ptr<T, void (*)(T *)>;

RecastFault pki_find_voxel_floors(const RecastInput &input, rcCompactHeightfield &floors);

#endif
