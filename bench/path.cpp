/* Shortest paths on a game's navmesh, beside Detour. */
#include "path_runs.h"

#include <cmath>

namespace {

constexpr int rounds = 9, door_count = 20;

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
        none_shorter &= run->lengths[i] >= (*run->trips)[i].shortest * (1 - PATH_ALLOWED_ERROR);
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
    dtNavMesh *navmesh = bench_detour_mesh(&mesh, DT_VERTS_PER_POLYGON);
    dtNavMeshQuery *query = dtAllocNavMeshQuery();
    bool ready = navmesh && query && dtStatusSucceed(query->init(navmesh, BENCH_DETOUR_NODES));
    if (bench_check(bench, ready, "Detour refused the mesh") &&
        bench_check(bench, !trips.empty(), "there are no trips"))
        compare_paths(bench, mesh, trips, query);
    dtFreeNavMeshQuery(query);
    dtFreeNavMesh(navmesh);
    pk_mesh_release(&mesh);
}
