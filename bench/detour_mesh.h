/* What the workloads that run beside Detour share: its navmesh, and the published trips. */
#ifndef BENCH_DETOUR_MESH_H
#define BENCH_DETOUR_MESH_H

#include "picket/bake.h"

#include <DetourNavMesh.h>
#include <vector>

constexpr int BENCH_DETOUR_NODES = 65535;

/* One tile of the same triangles, merged into convex polygons of up to `most_corners`, all with the flag 1. Null if it
 * cannot hold them. Free it with dtFreeNavMesh. */
dtNavMesh *bench_detour_mesh(const pk_mesh *mesh, size_t most_corners);

struct BenchTrip {
    pk_vec3 start, goal;
    double shortest;
};

/* The rows of a table of "start_x start_z goal_x goal_z shortest", after its heading. */
std::vector<BenchTrip> bench_read_trips(const char *path);

#endif
