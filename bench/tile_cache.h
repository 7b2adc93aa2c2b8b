/* A level as DetourTileCache holds it, in tiles of 48 cells. */
#ifndef BENCH_TILE_CACHE_H
#define BENCH_TILE_CACHE_H

#include "picket/bake.h"

#include <DetourNavMesh.h>
#include <DetourNavMeshQuery.h>
#include <DetourTileCache.h>
#include <DetourTileCacheBuilder.h>

/* Its layers are kept uncompressed, which is the fastest that it can be. */
class BenchTileCache : dtTileCacheCompressor, dtTileCacheMeshProcess {
  public:
    /* False if Recast or Detour refused the level. */
    bool build(const pk_mesh &geometry, float agent_radius, int most_obstacles);
    /* Rebuilds tiles until paths obey every change so far. */
    void settle();

    dtTileCache cache;
    dtNavMesh navmesh;
    dtNavMeshQuery query;

  private:
    int maxCompressedSize(int size) override;
    dtStatus compress(const unsigned char *from, int size, unsigned char *to, int room, int *written) override;
    dtStatus decompress(const unsigned char *from, int size, unsigned char *to, int room, int *written) override;
    void process(dtNavMeshCreateParams *mesh, unsigned char *areas, unsigned short *flags) override;
    bool add_tile(const pk_mesh &geometry, int column, int row, float top);

    /* Static, since the cache frees its memory through it as it is destroyed. */
    static dtTileCacheAlloc memory;
};

#endif
