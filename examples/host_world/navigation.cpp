#include "engine.h"

#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <set>
#include <vector>

struct Navigation {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
};

namespace {

using Index = unsigned short;
using Point = std::array<float, 3>;
constexpr Index NONE = 0xffff;
constexpr int MOST_POLYGONS = 256;

/* Detour wants y up. */
Point to_detour(pk_vec3 point) {
    return {point.x, point.z, point.y};
}

pk_vec3 from_detour(const float *point) {
    return {point[0], point[2], point[1]};
}

/* The lines, along one axis, that keep a body's radius from the walls. */
std::vector<float> cut_lines(const std::vector<Box> &walls, float pk_vec3::*axis) {
    std::set<float> lines;
    for (const Box &wall : walls) lines.insert({wall.low.*axis - BODY_RADIUS, wall.high.*axis + BODY_RADIUS});
    return {lines.begin(), lines.end()};
}

bool is_free(const std::vector<Box> &walls, float x, float y) {
    return std::none_of(walls.begin(), walls.end(), [=](const Box &wall) {
        return x > wall.low.x - BODY_RADIUS && x < wall.high.x + BODY_RADIUS && y > wall.low.y - BODY_RADIUS &&
               y < wall.high.y + BODY_RADIUS;
    });
}

/* Those lines cut the floor into rectangles, and each free one is a polygon. */
bool build_mesh(const std::vector<Box> &walls, const std::vector<Jump> &jumps, dtNavMesh &mesh) {
    std::vector<float> xs = cut_lines(walls, &pk_vec3::x), ys = cut_lines(walls, &pk_vec3::y);
    size_t row = xs.size();
    std::vector<Index> vertices, polygons, polygon_at(row * ys.size(), NONE);
    Index count = 0;
    for (size_t i = 0; i < polygon_at.size(); i++) {
        size_t x = i % row, y = i / row;
        vertices.insert(vertices.end(), {(Index)(xs[x] - xs[0]), 0, (Index)(ys[y] - ys[0])});
        if (x + 1 < row && y + 1 < ys.size() && is_free(walls, xs[x] + 0.5f, ys[y] + 0.5f)) polygon_at[i] = count++;
    }
    for (size_t i = 0; i < polygon_at.size(); i++) {
        if (polygon_at[i] == NONE) continue;
        polygons.insert(polygons.end(), {(Index)i, (Index)(i + row), (Index)(i + row + 1), (Index)(i + 1)});
        for (size_t neighbour : {i - 1, i + row, i + 1, i - row})
            polygons.push_back(neighbour < polygon_at.size() ? polygon_at[neighbour] : NONE);
    }
    std::vector<Index> flags(count + jumps.size(), 1);
    std::vector<unsigned char> areas(flags.size(), 0), ways(jumps.size(), DT_OFFMESH_CON_BIDIR);
    std::vector<Point> jump_ends;
    for (const Jump &jump : jumps) jump_ends.insert(jump_ends.end(), {to_detour(jump.from), to_detour(jump.to)});
    std::vector<float> radii(jumps.size(), BODY_RADIUS);
    std::vector<unsigned> numbers(jumps.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    dtNavMeshCreateParams params{};
    params.offMeshConCount = (int)jumps.size();
    params.offMeshConVerts = jumps.empty() ? nullptr : jump_ends[0].data();
    params.offMeshConRad = radii.data();
    params.offMeshConFlags = flags.data();
    params.offMeshConAreas = areas.data();
    params.offMeshConDir = ways.data();
    params.offMeshConUserID = numbers.data();
    params.walkableClimb = BODY_RADIUS;
    params.verts = vertices.data();
    params.vertCount = (int)polygon_at.size();
    params.polys = polygons.data();
    params.polyFlags = flags.data();
    params.polyAreas = areas.data();
    params.polyCount = count;
    params.nvp = 4;
    params.cs = params.ch = 1;
    std::copy_n(to_detour({xs.front(), ys.front(), 0}).data(), 3, params.bmin);
    std::copy_n(to_detour({xs.back(), ys.back(), BODY_HEIGHT}).data(), 3, params.bmax);
    unsigned char *data = nullptr;
    int size = 0;
    return dtCreateNavMeshData(&params, &data, &size) && dtStatusSucceed(mesh.init(data, size, DT_TILE_FREE_DATA));
}

dtPolyRef locate(Navigation *navigation, pk_vec3 point, Point &nearest) {
    const float reach[] = {2 * BODY_RADIUS, BODY_HEIGHT, 2 * BODY_RADIUS};
    dtPolyRef polygon = 0;
    navigation->query.findNearestPoly(to_detour(point).data(), reach, &navigation->filter, &polygon, nearest.data());
    return polygon;
}

} // namespace

Navigation *navigation_create(const Box *walls, size_t wall_count, const Jump *jumps, size_t jump_count) {
    auto navigation = std::make_unique<Navigation>();
    bool ready = build_mesh({walls, walls + wall_count}, {jumps, jumps + jump_count}, navigation->mesh) &&
                 dtStatusSucceed(navigation->query.init(&navigation->mesh, 2048));
    return ready ? navigation.release() : nullptr;
}

void navigation_destroy(Navigation *navigation) {
    delete navigation;
}

uint32_t navigation_find_path(Navigation *navigation, pk_vec3 from, pk_vec3 to, pk_vec3 *corners, int32_t *jumps,
                              uint32_t capacity, bool *whole) {
    Point start, end;
    dtPolyRef first = locate(navigation, from, start), last = locate(navigation, to, end), polygons[MOST_POLYGONS];
    int polygon_count = 0, count = 0;
    if (!first || !last) return 0;
    navigation->query.findPath(first, last, start.data(), end.data(), &navigation->filter, polygons, &polygon_count,
                               MOST_POLYGONS);
    if (!polygon_count) return 0;
    std::vector<Point> points(capacity);
    std::vector<dtPolyRef> entered(capacity);
    dtStatus status =
        navigation->query.findStraightPath(start.data(), end.data(), polygons, polygon_count, points[0].data(), nullptr,
                                           entered.data(), &count, (int)capacity);
    *whole = polygons[polygon_count - 1] == last && !dtStatusDetail(status, DT_BUFFER_TOO_SMALL);
    for (int i = 0; i < count; i++) {
        const dtOffMeshConnection *jump = navigation->mesh.getOffMeshConnectionByRef(entered[i]);
        corners[i] = from_detour(points[i].data());
        jumps[i] = jump ? (int32_t)jump->userId : -1;
    }
    return (uint32_t)count;
}

uint32_t navigation_list_walls(Navigation *navigation, pk_vec3 middle, float range, pk_vec3 *ends, uint32_t capacity) {
    Point start;
    dtPolyRef first = locate(navigation, middle, start), near[MOST_POLYGONS];
    int near_count = 0;
    uint32_t count = 0;
    if (first)
        navigation->query.findPolysAroundCircle(first, start.data(), range, &navigation->filter, near, nullptr, nullptr,
                                                &near_count, MOST_POLYGONS);
    for (int i = 0; i < near_count; i++) {
        std::array<Point, 2> walls[DT_VERTS_PER_POLYGON];
        int wall_count = 0;
        if (navigation->mesh.getOffMeshConnectionByRef(near[i])) continue;
        navigation->query.getPolyWallSegments(near[i], &navigation->filter, walls[0][0].data(), nullptr, &wall_count,
                                              DT_VERTS_PER_POLYGON);
        for (int wall = 0; wall < wall_count && count + 2 <= capacity; wall++) {
            ends[count++] = from_detour(walls[wall][1].data());
            ends[count++] = from_detour(walls[wall][0].data());
        }
    }
    return count;
}

pk_vec3 navigation_slide(Navigation *navigation, pk_vec3 from, pk_vec3 to) {
    Point start, end = to_detour(from);
    dtPolyRef polygon = locate(navigation, from, start), visited[MOST_POLYGONS];
    int visited_count = 0;
    if (polygon)
        navigation->query.moveAlongSurface(polygon, start.data(), to_detour(to).data(), &navigation->filter, end.data(),
                                           visited, &visited_count, MOST_POLYGONS);
    return from_detour(end.data());
}
