/* Shortest paths on a game's navmesh, beside Detour. */
#include "bench.h"
#include "detour_mesh.h"

#include <DetourNavMeshQuery.h>
#include <cmath>

namespace {

constexpr int most_points = 2048, detour_nodes = 65535, rounds = 9, door_count = 20;
constexpr double allowed_error = 0.001;

struct PathRun {
    const std::vector<BenchTrip> *trips;
    pk_world *world;
    dtNavMeshQuery *query;
    std::vector<double> lengths;
};

void run_picket(void *user) {
    auto *run = static_cast<PathRun *>(user);
    std::vector<pk_path_point> points(most_points);
    run->lengths.clear();
    for (const BenchTrip &trip : *run->trips) {
        pk_path path;
        pk_status status = pk_path_find(run->world, &trip.start, &trip.goal, &path, sizeof path, points.data(),
                                        most_points, sizeof points[0]);
        run->lengths.push_back(status == PK_OK && path.result == PK_ANSWER_FOUND ? path.length : INFINITY);
    }
}

void run_detour(void *user) {
    auto *run = static_cast<PathRun *>(user);
    const dtQueryFilter filter;
    const float reach[3] = {2, 4, 2};
    std::vector<dtPolyRef> corridor(most_points);
    std::vector<pk_vec3> points(most_points);
    run->lengths.clear();
    for (const BenchTrip &trip : *run->trips) {
        dtPolyRef first = 0, last = 0;
        float start[3], goal[3];
        int polygon_count = 0, point_count = 0;
        run->query->findNearestPoly(&trip.start.x, reach, &filter, &first, start);
        run->query->findNearestPoly(&trip.goal.x, reach, &filter, &last, goal);
        run->query->findPath(first, last, start, goal, &filter, corridor.data(), &polygon_count, most_points);
        run->query->findStraightPath(start, goal, corridor.data(), polygon_count, &points[0].x, nullptr, nullptr,
                                     &point_count, most_points);
        double length = point_count ? 0 : INFINITY;
        for (int i = 1; i < point_count; i++) {
            float x = points[i].x - points[i - 1].x, z = points[i].z - points[i - 1].z;
            length += std::sqrt(x * x + z * z);
        }
        run->lengths.push_back(length);
    }
}

double percent_shortest(const PathRun &run) {
    size_t count = 0;
    for (size_t i = 0; i < run.lengths.size(); i++)
        count += std::fabs(run.lengths[i] / (*run.trips)[i].shortest - 1) <= allowed_error;
    return 100.0 * static_cast<double>(count) / static_cast<double>(run.lengths.size());
}

struct PathWorld {
    pk_level *level = nullptr;
    pk_world *world = nullptr;
    double build_seconds = 0;

    PathWorld(Bench *bench, const pk_mesh &mesh, const std::vector<pk_door_def> &doors) {
        pk_level_def def;
        pk_level_def_init(&def, sizeof def);
        def.navmesh_vertices = mesh.vertices;
        def.navmesh_vertex_count = mesh.vertex_count;
        def.polygons = mesh.triangles;
        def.polygon_count = mesh.triangle_count;
        def.doors = doors.data();
        def.door_count = static_cast<uint32_t>(doors.size());
        def.agent_radius = 0;
        pk_error error = {};
        double before = bench_cpu_seconds();
        pk_status status = pk_level_create(&def, &level, &error);
        build_seconds = bench_cpu_seconds() - before;
        pk_world_def world_def;
        pk_world_def_init(&world_def, sizeof world_def);
        world_def.level = level;
        if (status == PK_OK) status = pk_world_create(&world_def, &world, &error);
        bench_check(bench, status == PK_OK, "%s", error.message);
    }
    PathWorld(const PathWorld &) = delete;
    PathWorld &operator=(const PathWorld &) = delete;
    ~PathWorld() {
        pk_world_destroy(world);
        pk_level_destroy(level);
    }
};

/* Closed, 6 m wide, and each across the way that a trip sets out on. */
std::vector<pk_door_def> scatter_doors(const std::vector<BenchTrip> &trips) {
    std::vector<pk_door_def> doors(door_count);
    for (size_t i = 0; i < doors.size(); i++) {
        const BenchTrip &trip = trips[(i + 1) * trips.size() / doors.size() - 1];
        float x = trip.goal.x - trip.start.x, z = trip.goal.z - trip.start.z, length = std::hypot(x, z);
        x /= length;
        z /= length;
        pk_door_def_init(&doors[i], sizeof doors[i]);
        doors[i].from = {trip.start.x + x - 3 * z, 0, trip.start.z + z + 3 * x};
        doors[i].to = {trip.start.x + x + 3 * z, 0, trip.start.z + z - 3 * x};
    }
    return doors;
}

/* The same preprocessing must serve with the doors closed and after they open. */
void check_doors(Bench *bench, PathRun *run) {
    bool none_shorter = true;
    for (size_t i = 0; i < run->lengths.size(); i++)
        none_shorter &= run->lengths[i] >= (*run->trips)[i].shortest * (1 - allowed_error);
    bench_check(bench, none_shorter && percent_shortest(*run) < 100,
                "closed doors must lengthen some paths, and shorten none");
    for (uint32_t door = 0; door < door_count; door++) pk_door_set_open(run->world, door, true);
    run_picket(run);
    bench_check(bench, percent_shortest(*run) == 100, "a path is not the shortest once the doors have opened");
}

void compare_paths(Bench *bench, const pk_mesh &mesh, const std::vector<BenchTrip> &trips, dtNavMeshQuery *query) {
    PathWorld plain(bench, mesh, {}), with_doors(bench, mesh, scatter_doors(trips));
    if (!plain.world || !with_doors.world) return;
    PathRun ours{&trips, plain.world, nullptr, {}}, theirs{&trips, nullptr, query, {}};
    PathRun among_doors{&trips, with_doors.world, nullptr, {}};
    BenchSide sides[] = {{run_picket, &ours, 0}, {run_detour, &theirs, 0}, {run_picket, &among_doors, 0}};
    bench_alternate(sides, PK_COUNT(sides), rounds);
    pk_level_info info;
    pk_level_get_info(plain.level, &info, sizeof info);
    double each = 1e6 / static_cast<double>(trips.size());
    bench_report(bench, "ratio", sides[0].seconds / sides[1].seconds, "");
    bench_report(bench, "picket", sides[0].seconds * each, "us");
    bench_report(bench, "detour", sides[1].seconds * each, "us");
    bench_report(bench, "picket_shortest", percent_shortest(ours), "%");
    bench_report(bench, "detour_shortest", percent_shortest(theirs), "%");
    bench_report(bench, "picket_20_closed_doors", sides[2].seconds * each, "us");
    bench_report(bench, "preprocessing", plain.build_seconds, "s");
    bench_report(bench, "navmesh", static_cast<double>(info.navmesh_bytes) / (1 << 20), "MiB");
    bench_check(bench, percent_shortest(ours) == 100, "a path is not within 0.1%% of the published length");
    check_doors(bench, &among_doors);
}

} // namespace

BENCH_WORKLOAD(path) {
    const char *path = bench_data_path(bench, "paths/iron-harvest.tsv");
    if (!path) return;
    std::vector<BenchTrip> trips = bench_read_trips(path);
    path = bench_data_path(bench, "paths/iron-harvest.obj");
    if (!path) return;
    pk_mesh mesh;
    pk_error error = {};
    if (!bench_check(bench, pk_mesh_load(path, nullptr, &mesh, &error) == PK_OK, "%s", error.message)) return;
    dtNavMesh *navmesh = bench_detour_mesh(&mesh);
    dtNavMeshQuery *query = dtAllocNavMeshQuery();
    bool ready = navmesh && query && dtStatusSucceed(query->init(navmesh, detour_nodes));
    if (bench_check(bench, ready, "Detour refused the mesh") &&
        bench_check(bench, !trips.empty(), "there are no trips"))
        compare_paths(bench, mesh, trips, query);
    dtFreeNavMeshQuery(query);
    dtFreeNavMesh(navmesh);
    pk_mesh_release(&mesh);
}
