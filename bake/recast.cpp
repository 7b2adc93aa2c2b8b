#include "voxel_floors.h"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace {

constexpr float outline_error = 1.0f; // in voxels
constexpr float closer_outline_errors[] = {0.8f, 0.6f, 0};
constexpr int merged_region_area = 1600;

// Recast only logs most errors, and carries on with holes in the mesh. This notes that one happened.
struct Context : rcContext {
    bool failed = false;
    void doLog(const rcLogCategory category, const char *, const int) override {
        failed |= category != RC_LOG_PROGRESS;
    }
};

// Positive on one side of the line from `a` to `b`, and zero on it. A contour's vertex is x, y, z and a region.
int side_of(const int *a, const int *b, const int *p) {
    return (b[0] - a[0]) * (p[2] - a[2]) - (b[2] - a[2]) * (p[0] - a[0]);
}

bool lies_within(const int *a, const int *b, const int *p) {
    return side_of(a, b, p) == 0 && (p[0] - a[0]) * (p[0] - b[0]) + (p[2] - a[2]) * (p[2] - b[2]) < 0;
}

bool straddles(const int *a, const int *b, const int *from, const int *to) {
    return int64_t(side_of(a, b, from)) * side_of(a, b, to) < 0;
}

// Whether two of its edges cross or touch, other than at their ends.
bool is_pinched(const rcContour &contour) {
    for (int i = 0; i < contour.nverts; i++) {
        const int *a = &contour.verts[4 * i], *b = &contour.verts[4 * ((i + 1) % contour.nverts)];
        for (int k = 0; k < contour.nverts; k++) {
            const int *c = &contour.verts[4 * k], *d = &contour.verts[4 * ((k + 1) % contour.nverts)];
            if (lies_within(a, b, c) || (straddles(a, b, c, d) && straddles(c, d, a, b))) return true;
        }
    }
    return false;
}

// Simplifying can pinch a floor shut where it is one voxel wide. Such outlines are traced again, more closely.
bool open_pinches(rcContext &context, rcCompactHeightfield &floors, rcContourSet &contours) {
    for (const float error : closer_outline_errors) {
        if (std::none_of(contours.conts, contours.conts + contours.nconts, is_pinched)) break;
        const Owned<rcContourSet> closer(rcAllocContourSet(), rcFreeContourSet);
        if (!closer || !rcBuildContours(&context, floors, error, 0, *closer)) return false;
        for (rcContour *contour = contours.conts; contour < contours.conts + contours.nconts; contour++) {
            if (!is_pinched(*contour)) continue;
            rcContour *const end = closer->conts + closer->nconts;
            rcContour *const twin = std::find_if(closer->conts, end, [&](const rcContour &other) {
                return other.nverts && other.reg == contour->reg &&
                       std::equal(other.rverts, other.rverts + 3, contour->rverts);
            });
            if (twin != end) std::swap(*contour, *twin);
        }
    }
    return true;
}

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
               open_pinches(context, *floors, *contours) && rcBuildPolyMesh(&context, *contours, 3, *mesh) &&
               (monotone || !context.failed);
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
