#include "detour_mesh.h"

#include <DetourNavMeshBuilder.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <string>

namespace {

using Index = unsigned short;
constexpr Index NO_NEIGHBOUR = 0xffff;
constexpr float GRID_STEPS = 65000;

struct Triangles {
    std::vector<pk_vec3> vertices;
    std::vector<Index> polygons; /* three vertices, then three neighbours */
};

/* Equal vertices become one, and every triangle faces up. */
Triangles weld(const pk_mesh &mesh) {
    Triangles welded;
    std::map<std::array<float, 3>, Index> known;
    for (uint32_t i = 0; i < mesh.triangle_count; i++) {
        pk_vec3 a = mesh.vertices[mesh.triangles[3 * i]], b = mesh.vertices[mesh.triangles[3 * i + 1]];
        pk_vec3 c = mesh.vertices[mesh.triangles[3 * i + 2]];
        if ((b.z - a.z) * (c.x - a.x) < (b.x - a.x) * (c.z - a.z)) std::swap(b, c);
        for (pk_vec3 corner : {a, b, c}) {
            auto [place, is_new] = known.try_emplace({corner.x, corner.y, corner.z}, (Index)known.size());
            if (is_new) welded.vertices.push_back(corner);
            welded.polygons.push_back(place->second);
        }
        welded.polygons.insert(welded.polygons.end(), 3, NO_NEIGHBOUR);
    }
    return welded;
}

void link_neighbours(std::vector<Index> &polygons) {
    std::map<std::pair<Index, Index>, size_t> edges;
    for (size_t first = 0; first < polygons.size(); first += 6) {
        for (size_t edge = 0; edge < 3; edge++) {
            Index from = polygons[first + edge], to = polygons[first + (edge + 1) % 3];
            edges[{from, to}] = first + 3 + edge;
            auto twin = edges.find({to, from});
            if (twin == edges.end()) continue;
            polygons[first + 3 + edge] = (Index)(twin->second / 6);
            polygons[twin->second] = (Index)(first / 6);
        }
    }
}

/* Detour takes vertices as 16-bit steps from a corner of their box. */
std::vector<Index> quantise(const std::vector<pk_vec3> &vertices, dtNavMeshCreateParams &params) {
    std::fill_n(params.bmin, 3, INFINITY);
    std::fill_n(params.bmax, 3, -INFINITY);
    for (pk_vec3 vertex : vertices) {
        const float at[] = {vertex.x, vertex.y, vertex.z};
        for (int axis = 0; axis < 3; axis++) {
            params.bmin[axis] = std::min(params.bmin[axis], at[axis]);
            params.bmax[axis] = std::max(params.bmax[axis], at[axis]);
        }
    }
    for (int axis = 0; axis < 3; axis++)
        params.cs = params.ch = std::max(params.cs, (params.bmax[axis] - params.bmin[axis]) / GRID_STEPS);
    std::vector<Index> steps;
    for (pk_vec3 vertex : vertices) {
        const float at[] = {vertex.x, vertex.y, vertex.z};
        for (int axis = 0; axis < 3; axis++)
            steps.push_back((Index)std::lround((at[axis] - params.bmin[axis]) / params.cs));
    }
    return steps;
}

} // namespace

dtNavMesh *bench_detour_mesh(const pk_mesh *mesh) {
    if (mesh->triangle_count >= NO_NEIGHBOUR / 3) return nullptr;
    Triangles triangles = weld(*mesh);
    link_neighbours(triangles.polygons);
    dtNavMeshCreateParams params{};
    std::vector<Index> vertices = quantise(triangles.vertices, params), flags(mesh->triangle_count, 1);
    std::vector<unsigned char> areas(mesh->triangle_count, 0);
    params.verts = vertices.data();
    params.vertCount = (int)triangles.vertices.size();
    params.polys = triangles.polygons.data();
    params.polyFlags = flags.data();
    params.polyAreas = areas.data();
    params.polyCount = (int)mesh->triangle_count;
    params.nvp = 3;
    params.walkableHeight = 2;
    params.walkableClimb = 0.5f;
    params.buildBvTree = true;
    unsigned char *data = nullptr;
    int size = 0;
    if (!dtCreateNavMeshData(&params, &data, &size)) return nullptr;
    dtNavMesh *navmesh = dtAllocNavMesh();
    if (navmesh && dtStatusSucceed(navmesh->init(data, size, DT_TILE_FREE_DATA))) return navmesh;
    dtFreeNavMesh(navmesh);
    dtFree(data);
    return nullptr;
}

std::vector<BenchTrip> bench_read_trips(const char *path) {
    std::ifstream file(path);
    std::string heading;
    std::getline(file, heading);
    std::vector<BenchTrip> trips;
    for (BenchTrip trip{}; file >> trip.start.x >> trip.start.z >> trip.goal.x >> trip.goal.z >> trip.shortest;)
        trips.push_back(trip);
    return trips;
}
