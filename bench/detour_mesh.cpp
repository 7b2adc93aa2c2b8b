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

using Polygon = std::vector<Index>;
using Edge = std::pair<Index, Index>;

struct Polygons {
    std::vector<pk_vec3> vertices;
    std::vector<Polygon> polygons;
};

bool faces_down(pk_vec3 a, pk_vec3 b, pk_vec3 c) {
    return ((double)b.z - a.z) * ((double)c.x - a.x) < ((double)b.x - a.x) * ((double)c.z - a.z);
}

/* Equal vertices become one, and every triangle faces up. */
Polygons weld(const pk_mesh &mesh) {
    Polygons welded;
    std::map<std::array<float, 3>, Index> known;
    for (uint32_t i = 0; i < mesh.triangle_count; i++) {
        pk_vec3 a = mesh.vertices[mesh.triangles[3 * i]], b = mesh.vertices[mesh.triangles[3 * i + 1]];
        pk_vec3 c = mesh.vertices[mesh.triangles[3 * i + 2]];
        if (faces_down(a, b, c)) std::swap(b, c);
        Polygon &triangle = welded.polygons.emplace_back();
        for (pk_vec3 corner : {a, b, c}) {
            auto [place, is_new] = known.try_emplace({corner.x, corner.y, corner.z}, (Index)known.size());
            if (is_new) welded.vertices.push_back(corner);
            triangle.push_back(place->second);
        }
    }
    return welded;
}

Edge edge_of(const Polygon &polygon, size_t corner) {
    return {polygon[corner], polygon[(corner + 1) % polygon.size()]};
}

std::map<Edge, size_t> owners_of_edges(const std::vector<Polygon> &polygons) {
    std::map<Edge, size_t> owners;
    for (size_t i = 0; i < polygons.size(); i++)
        for (size_t corner = 0; corner < polygons[i].size(); corner++) owners[edge_of(polygons[i], corner)] = i;
    return owners;
}

/* Both without the edge that they share, which runs forwards in the first. */
Polygon join(Polygon first, Polygon second, Edge shared) {
    std::rotate(first.begin(), std::find(first.begin(), first.end(), shared.second), first.end());
    std::rotate(second.begin(), std::find(second.begin(), second.end(), shared.first), second.end());
    first.insert(first.end(), second.begin() + 1, second.end() - 1);
    return first;
}

bool is_convex(const std::vector<pk_vec3> &vertices, const Polygon &polygon) {
    for (size_t i = 0, size = polygon.size(); i < size; i++)
        if (faces_down(vertices[polygon[i]], vertices[polygon[(i + 1) % size]], vertices[polygon[(i + 2) % size]]))
            return false;
    return true;
}

/* As Recast does it: the longest shared edges go first. */
void merge(Polygons &mesh, size_t most_corners) {
    std::map<Edge, size_t> owners = owners_of_edges(mesh.polygons);
    std::multimap<float, Edge> by_length;
    for (auto [edge, owner] : owners) {
        pk_vec3 from = mesh.vertices[edge.first], to = mesh.vertices[edge.second];
        if (edge.first < edge.second && owners.count({edge.second, edge.first}))
            by_length.emplace(-std::hypot(to.x - from.x, to.z - from.z), edge);
    }
    for (auto [length, edge] : by_length) {
        size_t kept = owners[edge], gone = owners[{edge.second, edge.first}];
        Polygon both = join(mesh.polygons[kept], mesh.polygons[gone], edge);
        if (kept == gone || both.size() > most_corners || !is_convex(mesh.vertices, both)) continue;
        for (size_t corner = 0; corner < both.size(); corner++) owners[edge_of(both, corner)] = kept;
        mesh.polygons[kept] = both;
        mesh.polygons[gone].clear();
    }
    mesh.polygons.erase(std::remove(mesh.polygons.begin(), mesh.polygons.end(), Polygon{}), mesh.polygons.end());
}

/* For each polygon its corners, then its neighbours, both padded to `most_corners`. */
std::vector<Index> lay_out(const std::vector<Polygon> &polygons, size_t most_corners) {
    std::map<Edge, size_t> owners = owners_of_edges(polygons);
    std::vector<Index> table(2 * most_corners * polygons.size(), NO_NEIGHBOUR);
    for (size_t i = 0; i < polygons.size(); i++)
        for (size_t corner = 0; corner < polygons[i].size(); corner++) {
            auto [from, to] = edge_of(polygons[i], corner);
            auto twin = owners.find({to, from});
            table[2 * most_corners * i + corner] = from;
            if (twin != owners.end()) table[(2 * i + 1) * most_corners + corner] = (Index)twin->second;
        }
    return table;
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

dtNavMesh *bench_detour_mesh(const pk_mesh *mesh, size_t most_corners) {
    Polygons welded = weld(*mesh);
    if (welded.vertices.size() >= NO_NEIGHBOUR) return nullptr;
    merge(welded, most_corners);
    size_t count = welded.polygons.size();
    if (count >= DT_EXT_LINK) return nullptr;
    dtNavMeshCreateParams params{};
    std::vector<Index> vertices = quantise(welded.vertices, params), polygons = lay_out(welded.polygons, most_corners),
                       flags(count, 1);
    std::vector<unsigned char> areas(count, 0);
    params.verts = vertices.data();
    params.vertCount = (int)welded.vertices.size();
    params.polys = polygons.data();
    params.polyFlags = flags.data();
    params.polyAreas = areas.data();
    params.polyCount = (int)count;
    params.nvp = (int)most_corners;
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
