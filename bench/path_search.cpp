/* Paths that need a search, since the level is too large for hub labels, beside Detour on merged polygons. The ratio is
 * the worse of the two levels'. */
#include "frame_agents.h"
#include "path_runs.h"

#include <algorithm>

namespace {

constexpr int ROUNDS = 3;
constexpr size_t MOST_TRIPS = 1000;
/* Hub labels are made for at most 6,000 corners. */
constexpr int TEETH = 3100;

using Triangles = std::vector<pk_vec3>;

/* An island far off, shaped like a comb, which adds two corners for each tooth and changes no trip. */
void add_comb(Triangles &corners) {
    auto add_square = [&](int x, int z) {
        for (auto [right, down] : {std::pair{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}})
            corners.push_back({(float)(x + right) / 8, 0, 1000 + (float)(z + down) / 8});
    };
    for (int x = 0; x <= 2 * TEETH; x++) {
        add_square(x, 0);
        if (x % 2) add_square(x, 1);
    }
}

struct Soup {
    Triangles corners;
    std::vector<uint32_t> indices;

    pk_mesh mesh() {
        while (indices.size() < corners.size()) indices.push_back((uint32_t)indices.size());
        pk_mesh out{};
        out.vertices = corners.data();
        out.triangles = indices.data();
        out.vertex_count = (uint32_t)corners.size();
        out.triangle_count = out.vertex_count / 3;
        return out;
    }
};

Triangles navmesh_triangles(pk_world *world) {
    pk_draw_def def;
    pk_draw_def_init(&def, sizeof def);
    def.layers = PK_DRAW_NAVMESH;
    uint32_t count = 0;
    pk_world_draw(world, &def, nullptr, 0, sizeof(pk_draw_item), &count);
    std::vector<pk_draw_item> items(count);
    pk_world_draw(world, &def, items.data(), count, sizeof(pk_draw_item), &count);
    Triangles corners;
    for (const pk_draw_item &item : items)
        if (item.kind == PK_DRAW_TRIANGLE) corners.insert(corners.end(), item.points, item.points + 3);
    return corners;
}

std::vector<BenchTrip> evenly_spaced(const std::vector<BenchTrip> &all) {
    std::vector<BenchTrip> trips;
    for (size_t i = 0; i < all.size(); i += all.size() / MOST_TRIPS + 1) trips.push_back(all[i]);
    return trips;
}

struct Figures {
    const char *ratio, *picket, *detour;
};

double compare(Bench *bench, pk_world *world, const pk_mesh &mesh, const char *trips_path, Figures names) {
    std::vector<BenchTrip> trips = evenly_spaced(bench_read_trips(trips_path));
    std::unique_ptr<dtNavMesh, decltype(&dtFreeNavMesh)> navmesh(bench_detour_mesh(&mesh, DT_VERTS_PER_POLYGON),
                                                                 dtFreeNavMesh);
    dtNavMeshQuery query;
    if (!bench_check(bench, world && navmesh && dtStatusSucceed(query.init(navmesh.get(), BENCH_DETOUR_NODES)),
                     "Detour refused the mesh"))
        return 0;
    PathRun ours{&trips, world, nullptr, {}}, theirs{&trips, nullptr, &query, {}};
    BenchSide sides[] = {{run_picket, &ours, 0}, {run_detour, &theirs, 0}};
    bench_alternate(sides, PK_COUNT(sides), ROUNDS);
    bench_check(bench, percent_shortest(ours) == 100, "a path is not within 0.1%% of the published length");
    bench_report(bench, names.ratio, sides[0].seconds / sides[1].seconds, "");
    bench_report(bench, names.picket, 1e6 * sides[0].seconds / (double)trips.size(), "us");
    bench_report(bench, names.detour, 1e6 * sides[1].seconds / (double)trips.size(), "us");
    return sides[0].seconds / sides[1].seconds;
}

double iron_harvest(Bench *bench) {
    pk_mesh mesh;
    pk_error error{};
    if (!bench_check(bench,
                     pk_mesh_load(bench_data_path(bench, "paths/iron-harvest.obj"), nullptr, &mesh, &error) == PK_OK,
                     "%s", error.message))
        return 0;
    Soup larger;
    for (uint32_t i = 0; i < 3 * mesh.triangle_count; i++) larger.corners.push_back(mesh.vertices[mesh.triangles[i]]);
    add_comb(larger.corners);
    PathWorld ours(bench, larger.mesh(), {});
    double ratio = compare(bench, ours.world, mesh, bench_data_path(bench, "paths/iron-harvest.tsv"),
                           {"iron_harvest_ratio", "iron_harvest", "iron_harvest_detour"});
    pk_mesh_release(&mesh);
    return ratio;
}

double aurora(Bench *bench) {
    OwnedLevel level =
        crowd_load_level(bench, "file", bench_data_path(bench, "paths/Aurora.map"), {{"agent_radius", 0}});
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level.get();
    OwnedWorld world = crowd_create_world(bench, &def);
    Soup soup{navmesh_triangles(world.get())};
    return compare(bench, world.get(), soup.mesh(), bench_data_path(bench, "paths/Aurora.tsv"),
                   {"aurora_ratio", "aurora", "aurora_detour"});
}

} // namespace

BENCH_WORKLOAD(path_search) {
    if (!bench_data_path(bench, "paths/Aurora.map")) return;
    double ratio = iron_harvest(bench);
    bench_report(bench, "ratio", std::max(ratio, aurora(bench)), "");
}
