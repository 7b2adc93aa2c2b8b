#include "voxel_floors.h"

#include "exact_tile.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <vector>

namespace {

constexpr unsigned char downward_area = 1, bevel_area = 2;

Owned<rcHeightfield> create_field(rcContext &context, const RecastInput &input) {
    Owned<rcHeightfield> field(rcAllocHeightfield(), rcFreeHeightField);
    const int side = TILE_SIDE + 2 * input.border;
    const float low[3] = {float(-input.border), 0, float(-input.border)};
    const float high[3] = {float(TILE_SIDE + input.border), float(TILE_LAYERS), float(TILE_SIDE + input.border)};
    if (!field || !rcCreateHeightfield(&context, *field, side, side, low, high, 1, 1)) throw std::bad_alloc();
    return field;
}

// The top of the first floor within a step of height `y`, going from a column in one direction; -1 if there is none.
int next_floor(const rcHeightfield &field, const RecastInput &input, int x, int z, int y, int way) {
    for (int left = int(1.5f * input.step_depth) + 1; left > 0; left--) {
        x += rcGetDirOffsetX(way);
        z += rcGetDirOffsetY(way);
        if (x < 0 || z < 0 || x >= field.width || z >= field.height) break;
        const rcSpan *span = field.spans[x + z * field.width];
        while (span && int(span->smax) < y - input.step) span = span->next;
        if (!span || int(span->smax) > y + input.step) break;
        if (span->area == RC_WALKABLE_AREA) return int(span->smax);
    }
    return -1;
}

// A step with a slanting face can be deeper than a voxel. Its face counts as floor, until the step is measured.
void bridge_bevels(rcHeightfield &field, const RecastInput &input) {
    for (int i = 0; i < field.width * field.height; i++) {
        for (rcSpan *span = field.spans[i]; span; span = span->next) {
            for (int way = 0; way < 2 && span->area == RC_NULL_AREA; way++) {
                const int x = i % field.width, z = i / field.width, y = int(span->smax);
                const int one = next_floor(field, input, x, z, y, way);
                const int other = one < 0 ? -1 : next_floor(field, input, x, z, y, way + 2);
                if (other >= 0 && std::abs(one - other) <= input.climb) span->area = bevel_area;
            }
        }
    }
}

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

// Recast numbers the floors of a column in six bits, and silently leaves those above unconnected.
bool has_too_many_storeys(const rcHeightfield &field) {
    for (int i = 0; i < field.width * field.height; i++) {
        int count = 0;
        for (const rcSpan *span = field.spans[i]; span; span = span->next) count += span->area != RC_NULL_AREA;
        if (count > RC_NOT_CONNECTED) return true;
    }
    return false;
}

// False if there are too many storeys.
bool voxelize(rcContext &context, const RecastInput &input, rcCompactHeightfield &floors) {
    const Owned<rcHeightfield> field = create_field(context, input);
    const unsigned char areas[] = {RC_NULL_AREA, downward_area, RC_WALKABLE_AREA};
    for (uint32_t i = 0; i < input.triangle_count; i++) {
        const float *a = input.corners + 9 * size_t(i);
        if (!rcRasterizeTriangle(&context, a, a + 3, a + 6, areas[input.facings[i]], *field, input.step))
            throw std::bad_alloc();
    }
    bridge_bevels(*field, input);
    settle_downward_faces(*field);
    rcFilterLowHangingWalkableObstacles(&context, input.step, *field);
    rcFilterLedgeSpans(&context, input.height, input.climb, *field);
    rcFilterWalkableLowHeightSpans(&context, input.height, *field);
    if (has_too_many_storeys(*field)) return false;
    if (!rcBuildCompactHeightfield(&context, input.height, input.climb, *field, floors)) throw std::bad_alloc();
    std::replace(floors.areas, floors.areas + floors.spanCount, bevel_area, RC_WALKABLE_AREA);
    return true;
}

// Corrects the voxels from the triangles.
struct Refiner {
    rcContext &context;
    const RecastInput &input;
    rcCompactHeightfield &floors;
    ExactTile *exact;

    // Calls `visit` with the column and the index of each floor.
    template <class Visit> void for_each_floor(Visit visit) const {
        for (int z = 0; z < floors.height; z++) {
            for (int x = 0; x < floors.width; x++) {
                const rcCompactCell cell = floors.cells[x + z * floors.width];
                for (unsigned i = cell.index; i < unsigned(cell.index + cell.count); i++) visit(x, z, i);
            }
        }
    }

    VoxelFloor floor_at(int x, int z, unsigned span) const {
        return {x - input.border, floors.spans[span].y, z - input.border};
    }

    // The floor that one leads on to, or -1.
    int neighbour(int x, int z, unsigned span, int way) const {
        const int link = rcGetCon(floors.spans[span], way);
        if (link == RC_NOT_CONNECTED) return -1;
        return int(floors.cells[x + rcGetDirOffsetX(way) + (z + rcGetDirOffsetY(way)) * floors.width].index) + link;
    }

    // The voxels of steep faces and of the floors' rims. A step can be nowhere else.
    Owned<rcHeightfield> find_rough_voxels() const {
        Owned<rcHeightfield> field = create_field(context, input);
        struct Target {
            rcContext &context;
            rcHeightfield &field;
            bool done;
        } target{context, *field, true};
        for (uint32_t i = 0; i < input.triangle_count; i++) {
            const float *a = input.corners + 9 * size_t(i);
            if (input.facings[i] == FACING_STEEP)
                target.done &= rcRasterizeTriangle(&context, a, a + 3, a + 6, 0, *field);
        }
        const auto add_rim = [](void *user, const float *from, const float *to) {
            Target &into = *static_cast<Target *>(user);
            const float beside[3] = {to[0] + 0.01f, to[1], to[2] + 0.013f}; // Recast may skip a triangle with no area
            into.done &= rcRasterizeTriangle(&into.context, from, to, beside, 0, into.field);
        };
        pki_exact_list_rims(exact, add_rim, &target);
        if (!target.done) throw std::bad_alloc();
        return field;
    }

    // The voxel that holds too high a step is taken out, as Recast does at a ledge.
    void remove_high_steps() const {
        const Owned<rcHeightfield> rough_voxels = find_rough_voxels();
        std::vector<bool> is_rough(size_t(floors.spanCount));
        for_each_floor([&](int x, int z, unsigned i) {
            const int y = floors.spans[i].y;
            for (const rcSpan *span = rough_voxels->spans[x + z * floors.width]; span; span = span->next) {
                if (int(span->smin) <= y && int(span->smax) >= y - input.climb) is_rough[i] = true;
            }
        });
        for_each_floor([&](int x, int z, unsigned i) {
            for (int way = 0; is_rough[i] && way < 4; way++) {
                const int next = neighbour(x, z, i, way), dx = rcGetDirOffsetX(way), dz = rcGetDirOffsetY(way);
                const bool forwards = dx + dz > 0;
                if (next < 0 || (!forwards && is_rough[size_t(next)])) continue;
                const VoxelFloor here = floor_at(x, z, i), there = floor_at(x + dx, z + dz, unsigned(next));
                unsigned steps =
                    forwards ? pki_exact_find_step(exact, here, there) : pki_exact_find_step(exact, there, here);
                // With no erosion to part them, the floors on either side could be welded together again.
                if (steps && !input.radius) steps = STEP_IN_FIRST | STEP_IN_SECOND;
                if (steps & (forwards ? STEP_IN_FIRST : STEP_IN_SECOND)) floors.areas[i] = RC_NULL_AREA;
                if (steps & (forwards ? STEP_IN_SECOND : STEP_IN_FIRST)) floors.areas[next] = RC_NULL_AREA;
            }
        });
    }

    // Whether a column is within `margin` voxels of the tile itself.
    bool is_near_tile(int x, int z, int margin) const {
        const int low = input.border - margin, high = input.border + TILE_SIDE + margin;
        return x >= low && x < high && z >= low && z < high;
    }

    // Erodes the floors by the agent's radius, but for a line of voxels through each gap that the agent fits.
    void erode() const {
        const std::vector<unsigned char> before(floors.areas, floors.areas + floors.spanCount);
        for_each_floor([&](int x, int z, unsigned i) {
            // Farther out, the floors end only because the field does.
            if (before[i] == RC_NULL_AREA || !is_near_tile(x, z, input.border - 2)) return;
            for (int way = 0; way < 4; way++) {
                const int next = neighbour(x, z, i, way);
                if (next >= 0 && before[size_t(next)] != RC_NULL_AREA) continue;
                pki_exact_add_barrier(exact, floor_at(x, z, i), rcGetDirOffsetX(way), rcGetDirOffsetY(way));
            }
        });
        if (!rcErodeWalkableArea(&context, input.radius, floors)) throw std::bad_alloc();
        for_each_floor([&](int x, int z, unsigned i) {
            if (floors.areas[i] == before[i] || !is_near_tile(x, z, 1)) return;
            if (pki_exact_is_in_gap(exact, floor_at(x, z, i))) floors.areas[i] = before[i];
        });
    }
};

} // namespace

RecastFault pki_find_voxel_floors(const RecastInput &input, rcCompactHeightfield &floors) {
    rcContext context(false);
    ExactTile *exact = pki_exact_create(&input);
    if (!exact) return RECAST_NO_MEMORY;
    RecastFault fault = RECAST_OK;
    try {
        if (voxelize(context, input, floors)) {
            const Refiner refiner{context, input, floors, exact};
            refiner.remove_high_steps();
            if (input.radius) refiner.erode();
        } else {
            fault = RECAST_TOO_MANY_STOREYS;
        }
    } catch (const std::bad_alloc &) {
        fault = RECAST_NO_MEMORY;
    }
    return pki_exact_destroy(exact) ? fault : RECAST_NO_MEMORY;
}
