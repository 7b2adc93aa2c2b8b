/* What the path workloads share: the same trips, by Picket and by Detour. */
#ifndef BENCH_PATH_RUNS_H
#define BENCH_PATH_RUNS_H

#include "bench.h"
#include "detour_mesh.h"

#include <DetourNavMeshQuery.h>

constexpr double PATH_ALLOWED_ERROR = 0.001;

struct PathRun {
    const std::vector<BenchTrip> *trips;
    pk_world *world;
    dtNavMeshQuery *query;
    std::vector<double> lengths;
};

/* Each takes a PathRun, and fills its `lengths`. */
void run_picket(void *user);
void run_detour(void *user);
double percent_shortest(const PathRun &run);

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

#endif
