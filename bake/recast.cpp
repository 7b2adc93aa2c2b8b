#include "voxel_floors.h"

#include <cstdlib>
#include <new>

namespace {

constexpr float outline_error = 1.0f; // in voxels
constexpr int merged_region_area = 1600;

// Recast only logs most errors, and carries on with holes in the mesh. This notes that one happened.
struct Context : rcContext {
    bool failed = false;
    void doLog(const rcLogCategory category, const char *, const int) override {
        failed |= category != RC_LOG_PROGRESS;
    }
};

} // namespace

struct RecastTile {
    Owned<rcCompactHeightfield> floors{rcAllocCompactHeightfield(), rcFreeCompactHeightfield};
    Owned<rcPolyMesh> mesh{nullptr, rcFreePolyMesh};

    // Watershed regions give the better triangles, but can overlap on stairs. Monotone ones cannot.
    bool trace(const RecastInput &input, bool monotone) {
        Context context;
        Owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
        mesh.reset(rcAllocPolyMesh());
        const auto partition = monotone ? rcBuildRegionsMonotone : rcBuildRegions;
        return contours && mesh && (monotone || rcBuildDistanceField(&context, *floors)) &&
               partition(&context, *floors, input.border, input.smallest_island, monotone ? 0 : merged_region_area) &&
               rcBuildContours(&context, *floors, outline_error, 0, *contours) &&
               rcBuildPolyMesh(&context, *contours, 3, *mesh) && (monotone || !context.failed);
    }

    const rcCompactCell &column(int x, int z) const {
        return floors->cells[x + floors->borderSize + (z + floors->borderSize) * floors->width];
    }

    // The region of the floor nearest a point, or 0 if none is within an agent's height.
    unsigned short region_at(const int point[3]) const {
        const rcCompactCell &cell = column(point[0], point[2]);
        unsigned short region = 0;
        int nearest = floors->walkableHeight;
        for (unsigned i = cell.index; i < unsigned(cell.index + cell.count); i++) {
            const rcCompactSpan &span = floors->spans[i];
            const int distance = std::abs(span.y - point[1]);
            if (!span.reg || span.reg & RC_BORDER_REG || distance >= nearest) continue;
            nearest = distance;
            region = span.reg;
        }
        return region;
    }

    // Recast leaves no region on a triangle that it made from those of several. Only its corners are sure to lie on the
    // floor: the middle may span a valley, so the search moves from there towards them.
    unsigned short find_region(int triangle) const {
        for (int weight = 1; weight <= TILE_SIDE; weight *= 2) {
            for (int favoured = 0; favoured < 3; favoured++) {
                int point[3] = {};
                for (int k = 0; k < 9; k++)
                    point[k % 3] +=
                        mesh->verts[3 * mesh->polys[6 * triangle + k / 3] + k % 3] * (k / 3 == favoured ? weight : 1);
                for (int &sum : point) sum /= weight + 2;
                if (const unsigned short region = region_at(point)) return region;
            }
        }
        return 0;
    }
};

RecastFault pki_recast_build(const RecastInput *input, RecastTile **out, RecastOutline *outline) {
    std::unique_ptr<RecastTile> tile(new (std::nothrow) RecastTile);
    if (!tile || !tile->floors) return RECAST_NO_MEMORY;
    if (const RecastFault fault = pki_find_voxel_floors(*input, *tile->floors)) return fault;
    if (!tile->trace(*input, false) && !tile->trace(*input, true)) return RECAST_TOO_INTRICATE;
    const rcPolyMesh &mesh = *tile->mesh;
    if (mesh.npolys >= 0x8000) return RECAST_TOO_INTRICATE; // that bit marks a neighbour in another tile
    for (int i = 0; i < mesh.npolys; i++) {
        if (mesh.regs[i] == RC_MULTIPLE_REGS) mesh.regs[i] = tile->find_region(i);
    }
    *outline = {mesh.verts, mesh.polys, mesh.regs, uint32_t(mesh.nverts), uint32_t(mesh.npolys)};
    *out = tile.release();
    return RECAST_OK;
}

void pki_recast_destroy(RecastTile *tile) {
    delete tile;
}

bool pki_recast_heights(const RecastTile *tile, uint16_t region, TileBox box, uint16_t heights[TILE_SIDE][TILE_SIDE]) {
    struct Visit {
        int x, z;
        unsigned span;
    };
    const rcCompactHeightfield &floors = *tile->floors;
    std::unique_ptr<Visit[]> queue(new (std::nothrow) Visit[(box.high_x - box.low_x) * (box.high_z - box.low_z)]);
    if (!queue) return false;
    size_t count = 0;
    const auto visit = [&](int x, int z, unsigned span) {
        if (heights[z][x] != NO_HEIGHT) return;
        heights[z][x] = floors.spans[span].y;
        queue[count++] = {x, z, span};
    };
    for (int z = box.low_z; z < box.high_z; z++) {
        for (int x = box.low_x; x < box.high_x; x++) {
            heights[z][x] = NO_HEIGHT;
            const rcCompactCell &cell = tile->column(x, z);
            for (unsigned i = cell.index; region && i < unsigned(cell.index + cell.count); i++) {
                if (floors.spans[i].reg == region) visit(x, z, i);
            }
        }
    }
    for (size_t next = 0; next < count; next++) {
        const Visit from = queue[next];
        for (int way = 0; way < 4; way++) {
            const int x = from.x + rcGetDirOffsetX(way), z = from.z + rcGetDirOffsetY(way);
            const int link = rcGetCon(floors.spans[from.span], way);
            const bool inside = x >= box.low_x && x < box.high_x && z >= box.low_z && z < box.high_z;
            if (inside && link != RC_NOT_CONNECTED) visit(x, z, tile->column(x, z).index + unsigned(link));
        }
    }
    return true;
}
