#include "tile_cache.h"

#include <DetourNavMeshBuilder.h>
#include <Recast.h>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace {

/* The cells are those of Recast's demo. */
constexpr float cell = 0.3f, cell_height = 0.2f, agent_height = 1.8f, agent_step = 0.4f, steepest = 45;
constexpr int tile_cells = 48, most_layers = 8;

int in_cells(float length, float size) {
    return static_cast<int>(std::ceil(length / size));
}

bool find_walkable(const pk_mesh &geometry, int radius, rcHeightfield &solid, rcCompactHeightfield &open) {
    rcContext context(false);
    const auto *vertices = reinterpret_cast<const float *>(geometry.vertices);
    const auto *triangles = reinterpret_cast<const int *>(geometry.triangles);
    int vertex_count = static_cast<int>(geometry.vertex_count), count = static_cast<int>(geometry.triangle_count);
    int height = in_cells(agent_height, cell_height), step = in_cells(agent_step, cell_height);
    std::vector<unsigned char> areas(geometry.triangle_count);
    rcMarkWalkableTriangles(&context, steepest, vertices, vertex_count, triangles, count, areas.data());
    if (!rcRasterizeTriangles(&context, vertices, vertex_count, triangles, areas.data(), count, solid, step))
        return false;
    rcFilterLowHangingWalkableObstacles(&context, step, solid);
    rcFilterLedgeSpans(&context, height, step, solid);
    rcFilterWalkableLowHeightSpans(&context, height, solid);
    return rcBuildCompactHeightfield(&context, height, step, solid, open) &&
           rcErodeWalkableArea(&context, radius, open);
}

dtTileCacheLayerHeader header_of(const rcHeightfieldLayer &layer, int column, int row, int index) {
    dtTileCacheLayerHeader header{DT_TILECACHE_MAGIC, DT_TILECACHE_VERSION, column, row, index};
    std::copy_n(layer.bmin, 3, header.bmin);
    std::copy_n(layer.bmax, 3, header.bmax);
    header.hmin = static_cast<unsigned short>(layer.hmin);
    header.hmax = static_cast<unsigned short>(layer.hmax);
    const int sizes[] = {layer.width, layer.height, layer.minx, layer.maxx, layer.miny, layer.maxy};
    unsigned char *const places[] = {&header.width, &header.height, &header.minx,
                                     &header.maxx,  &header.miny,   &header.maxy};
    for (int i = 0; i < 6; i++) *places[i] = static_cast<unsigned char>(sizes[i]);
    return header;
}

} // namespace

dtTileCacheAlloc BenchTileCache::memory;

int BenchTileCache::maxCompressedSize(int size) {
    return size;
}

dtStatus BenchTileCache::compress(const unsigned char *from, int size, unsigned char *to, int room, int *written) {
    *written = std::min(size, room);
    std::memcpy(to, from, static_cast<size_t>(*written));
    return DT_SUCCESS;
}

dtStatus BenchTileCache::decompress(const unsigned char *from, int size, unsigned char *to, int room, int *written) {
    return compress(from, size, to, room, written);
}

void BenchTileCache::process(dtNavMeshCreateParams *mesh, unsigned char * /*areas*/, unsigned short *flags) {
    std::fill_n(flags, mesh->polyCount, 1);
}

bool BenchTileCache::add_tile(const pk_mesh &geometry, int column, int row, float top) {
    const dtTileCacheParams &tiles = *cache.getParams();
    int radius = in_cells(tiles.walkableRadius, cell), border = radius + 3, side = tile_cells + 2 * border;
    const float low[] = {tiles.orig[0] + static_cast<float>(column * tile_cells - border) * cell, tiles.orig[1],
                         tiles.orig[2] + static_cast<float>(row * tile_cells - border) * cell};
    const float high[] = {low[0] + static_cast<float>(side) * cell, top, low[2] + static_cast<float>(side) * cell};
    rcContext context(false);
    rcHeightfield solid;
    rcCompactHeightfield open;
    rcHeightfieldLayerSet layers;
    if (!rcCreateHeightfield(&context, solid, side, side, low, high, cell, cell_height) ||
        !find_walkable(geometry, radius, solid, open) ||
        !rcBuildHeightfieldLayers(&context, open, border, in_cells(agent_height, cell_height), layers))
        return false;
    for (int i = 0; i < layers.nlayers; i++) {
        const rcHeightfieldLayer &layer = layers.layers[i];
        dtTileCacheLayerHeader header = header_of(layer, column, row, i);
        unsigned char *bytes = nullptr;
        int size = 0;
        if (dtStatusFailed(
                dtBuildTileCacheLayer(this, &header, layer.heights, layer.areas, layer.cons, &bytes, &size)) ||
            dtStatusFailed(cache.addTile(bytes, size, DT_COMPRESSEDTILE_FREE_DATA, nullptr)))
            return false;
    }
    return dtStatusSucceed(cache.buildNavMeshTilesAt(column, row, &navmesh));
}

bool BenchTileCache::build(const pk_mesh &geometry, float agent_radius, int most_obstacles) {
    float low[3], high[3];
    rcCalcBounds(reinterpret_cast<const float *>(geometry.vertices), static_cast<int>(geometry.vertex_count), low,
                 high);
    const float side = tile_cells * cell;
    int columns = in_cells(high[0] - low[0], side), rows = in_cells(high[2] - low[2], side);
    int most_tiles = columns * rows * most_layers;
    const dtTileCacheParams tiles{{low[0], low[1], low[2]},
                                  cell,
                                  cell_height,
                                  tile_cells,
                                  tile_cells,
                                  agent_height,
                                  agent_radius,
                                  agent_step,
                                  1.3f,
                                  most_tiles,
                                  most_obstacles};
    const dtNavMeshParams mesh{{low[0], low[1], low[2]}, side, side, most_tiles, 1024};
    if (dtStatusFailed(cache.init(&tiles, &memory, this, this)) || dtStatusFailed(navmesh.init(&mesh))) return false;
    for (int tile = 0; tile < columns * rows; tile++)
        if (!add_tile(geometry, tile % columns, tile / columns, high[1] + agent_height)) return false;
    return dtStatusSucceed(query.init(&navmesh, 2048));
}

void BenchTileCache::settle() {
    for (bool done = false; !done;) cache.update(0, &navmesh, &done);
}
