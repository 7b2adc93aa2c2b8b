#include "recast.h"

#include <Recast.h>
#include <cstdlib>
#include <memory>
#include <new>

namespace {

template <class T> using Owned = std::unique_ptr<T, void (*)(T *)>;

constexpr unsigned char downward_area = 1;
constexpr float outline_error = 1.0f; // in voxels
constexpr int merged_region_area = 1600;

// A face that looks down, with no floor above or below it, is a floor that was wound the other way.
void settle_downward_faces(rcHeightfield &field) {
    for (int i = 0; i < field.width * field.height; i++) {
        bool has_floor = false;
        for (rcSpan *span = field.spans[i]; span; span = span->next) has_floor |= span->area == RC_WALKABLE_AREA;
        for (rcSpan *span = field.spans[i]; span; span = span->next) {
            if (span->area != downward_area) continue;
            span->area = has_floor ? RC_NULL_AREA : RC_WALKABLE_AREA;
            has_floor = true;
        }
    }
}

bool voxelize(rcContext &context, const RecastInput &input, rcCompactHeightfield &floors) {
    Owned<rcHeightfield> field(rcAllocHeightfield(), rcFreeHeightField);
    const int side = TILE_SIDE + 2 * input.border;
    const float low[3] = {float(-input.border), 0, float(-input.border)};
    const float high[3] = {float(TILE_SIDE + input.border), float(TILE_LAYERS), float(TILE_SIDE + input.border)};
    if (!field || !rcCreateHeightfield(&context, *field, side, side, low, high, 1, 1)) return false;
    const unsigned char areas[] = {RC_NULL_AREA, downward_area, RC_WALKABLE_AREA};
    for (uint32_t i = 0; i < input.triangle_count; i++) {
        const float *a = input.corners + 9 * size_t(i);
        if (!rcRasterizeTriangle(&context, a, a + 3, a + 6, areas[input.facings[i]], *field, input.step)) return false;
    }
    settle_downward_faces(*field);
    rcFilterLowHangingWalkableObstacles(&context, input.step, *field);
    rcFilterLedgeSpans(&context, input.height, input.step, *field);
    rcFilterWalkableLowHeightSpans(&context, input.height, *field);
    return rcBuildCompactHeightfield(&context, input.height, input.step, *field, floors) &&
           rcErodeWalkableArea(&context, input.radius, floors);
}

// Recast goes on after most errors, and leaves holes.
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

RecastTile *pki_recast_build(const RecastInput *input, RecastOutline *outline) {
    rcContext context(false);
    std::unique_ptr<RecastTile> tile(new (std::nothrow) RecastTile);
    if (!tile || !tile->floors || !voxelize(context, *input, *tile->floors)) return nullptr;
    if (!tile->trace(*input, false) && !tile->trace(*input, true)) return nullptr;
    const rcPolyMesh &mesh = *tile->mesh;
    if (mesh.npolys >= 0x8000) return nullptr; // that bit marks a neighbour in another tile
    for (int i = 0; i < mesh.npolys; i++) {
        if (mesh.regs[i] == RC_MULTIPLE_REGS) mesh.regs[i] = tile->find_region(i);
    }
    *outline = {mesh.verts, mesh.polys, mesh.regs, uint32_t(mesh.nverts), uint32_t(mesh.npolys)};
    return tile.release();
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
