/* Adding, moving and removing boxes in a dungeon, each with a path across it, beside DetourTileCache. */
#include "frame_agents.h"
#include "tile_cache.h"

#include <cmath>

namespace {

constexpr int box_count = 200, rounds = 7, most_points = 256;
constexpr float box_height = 2, trip_length = 10;

struct Box {
    pk_vec3 at;
    float width, depth, facing;
};

enum class Verb {
    add,
    move,
    remove
};

struct Change {
    Verb verb;
    int index;
    Box box; /* where it is afterwards, or was last */
    pk_vec3 start, goal;
};

struct Run {
    const std::vector<Change> *changes;
    pk_world *world;
    BenchTileCache *tiles;
    std::vector<std::vector<pk_vec3>> paths; /* one for each change */
    int whole;
};

/* The trip's ends are on the box's floor, 5 m to either side or as far as the walls allow. */
Change change_at(pk_world *world, Verb verb, int index, Box box, uint64_t *seed) {
    Change change{verb, index, box, {}, {}};
    pk_vec3 way = pk_math_direction(static_cast<float>(360 * bench_random(seed)));
    for (pk_vec3 *end : {&change.start, &change.goal}) {
        float reach = end == &change.start ? trip_length / 2 : -trip_length / 2;
        pk_vec3 wanted = {box.at.x + way.x * reach, box.at.y, box.at.z + way.z * reach};
        pk_navmesh_nearest(world, &wanted, &box.at, end);
    }
    return change;
}

std::vector<Change> random_changes(pk_world *world) {
    std::vector<Change> changes;
    std::vector<Box> boxes(box_count);
    uint64_t seed = 1;
    for (Verb verb : {Verb::add, Verb::move, Verb::remove}) {
        for (int i = 0; i < box_count; i++) {
            Box &box = boxes[static_cast<size_t>(i)];
            if (verb == Verb::add) {
                box.width = static_cast<float>(1 + bench_random(&seed));
                box.depth = static_cast<float>(1 + bench_random(&seed));
            }
            if (verb != Verb::remove) {
                box.facing = static_cast<float>(360 * bench_random(&seed));
                pk_navmesh_random_point(world, nullptr, &seed, &box.at);
            }
            changes.push_back(change_at(world, verb, i, box, &seed));
        }
    }
    return changes;
}

void change_ours(pk_world *world, const Change &change, pk_obstacle_id *id) {
    pk_obstacle_def def;
    pk_obstacle_def_init(&def, sizeof def);
    def.at = change.box.at;
    def.facing = change.box.facing;
    def.width = change.box.width;
    def.depth = change.box.depth;
    def.height = box_height;
    if (change.verb == Verb::add) pk_obstacle_create(world, &def, id);
    if (change.verb == Verb::move) pk_obstacle_place(world, *id, &def.at, def.facing);
    if (change.verb == Verb::remove) pk_obstacle_remove(world, *id);
}

void run_ours(void *user) {
    auto *run = static_cast<Run *>(user);
    pk_obstacle_id ids[box_count];
    pk_path_point points[most_points];
    run->whole = 0;
    for (size_t i = 0; i < run->changes->size(); i++) {
        const Change &change = (*run->changes)[i];
        change_ours(run->world, change, &ids[change.index]);
        pk_path path{};
        pk_path_find(run->world, &change.start, &change.goal, &path, sizeof path, points, most_points, sizeof *points);
        run->whole += path.result == PK_ANSWER_FOUND;
        run->paths[i].clear();
        for (uint32_t k = 0; k < path.point_count && k < most_points; k++) run->paths[i].push_back(points[k].position);
    }
}

/* Detour does not grow obstacles by the agent's radius, so its users do. */
void change_theirs(BenchTileCache *tiles, const Change &change, dtObstacleRef *id) {
    const Box &box = change.box;
    const float middle[] = {box.at.x, box.at.y + box_height / 2 - 0.5f, box.at.z};
    const float half[] = {box.width / 2 + CROWD_RADIUS, box_height / 2 + 0.5f, box.depth / 2 + CROWD_RADIUS};
    if (change.verb != Verb::add) tiles->cache.removeObstacle(*id);
    if (change.verb != Verb::remove)
        tiles->cache.addBoxObstacle(middle, half, -box.facing * static_cast<float>(M_PI) / 180, id);
    tiles->settle();
}

void run_theirs(void *user) {
    auto *run = static_cast<Run *>(user);
    dtNavMeshQuery &query = run->tiles->query;
    const dtQueryFilter filter;
    const float reach[] = {2, 2, 2};
    dtObstacleRef ids[box_count];
    run->whole = 0;
    for (const Change &change : *run->changes) {
        change_theirs(run->tiles, change, &ids[change.index]);
        dtPolyRef first = 0, last = 0, corridor[most_points];
        float start[3], goal[3], corners[3 * most_points];
        int length = 0, count = 0;
        query.findNearestPoly(&change.start.x, reach, &filter, &first, start);
        query.findNearestPoly(&change.goal.x, reach, &filter, &last, goal);
        if (!first || !last) continue;
        query.findPath(first, last, start, goal, &filter, corridor, &length, most_points);
        query.findStraightPath(start, goal, corridor, length, corners, nullptr, nullptr, &count, most_points);
        run->whole += length && corridor[length - 1] == last;
    }
}

/* The first leg is left out, since it steps out of the box if that has landed on the start. */
bool enters_box(const std::vector<pk_vec3> &path, const Box &box) {
    pk_vec3 ahead = pk_math_direction(box.facing);
    for (size_t i = 2; i < path.size(); i++) {
        for (int step = 0; step <= 50; step++) {
            float share = static_cast<float>(step) / 50;
            float x = path[i - 1].x + (path[i].x - path[i - 1].x) * share - box.at.x;
            float y = path[i - 1].y + (path[i].y - path[i - 1].y) * share - box.at.y;
            float z = path[i - 1].z + (path[i].z - path[i - 1].z) * share - box.at.z;
            if (std::fabs(y) < 0.5f && std::fabs(x * ahead.x + z * ahead.z) < box.depth / 2 + CROWD_RADIUS - 0.01f &&
                std::fabs(z * ahead.x - x * ahead.z) < box.width / 2 + CROWD_RADIUS - 0.01f)
                return true;
        }
    }
    return false;
}

void compare(Bench *bench, pk_world *world, BenchTileCache *tiles) {
    const std::vector<Change> changes = random_changes(world);
    Run ours{&changes, world, nullptr, std::vector<std::vector<pk_vec3>>(changes.size()), 0};
    Run theirs{&changes, nullptr, tiles, {}, 0};
    BenchSide sides[] = {{run_ours, &ours, 0}, {run_theirs, &theirs, 0}};
    bench_alternate(sides, PK_COUNT(sides), rounds);
    auto count = static_cast<double>(changes.size());
    bench_report(bench, "ratio", sides[0].seconds / sides[1].seconds, "");
    bench_report(bench, "picket", sides[0].seconds * 1e6 / count, "us");
    bench_report(bench, "tile_cache", sides[1].seconds * 1e6 / count, "us");
    bench_report(bench, "picket_whole_paths", 100 * ours.whole / count, "%");
    bench_report(bench, "tile_cache_whole_paths", 100 * theirs.whole / count, "%");
    for (size_t i = 0; i < changes.size(); i++)
        bench_check(bench,
                    !ours.paths[i].empty() &&
                        (changes[i].verb == Verb::remove || !enters_box(ours.paths[i], changes[i].box)),
                    "the path after change %zu is missing, or goes through the box", i);
}

} // namespace

BENCH_WORKLOAD(obstacles) {
    const char *path = bench_data_path(bench, "levels/dungeon.obj");
    if (!path) return;
    OwnedLevel level = crowd_load_level(bench, "file", path);
    if (!level) return;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level.get();
    OwnedWorld world = crowd_create_world(bench, &def);
    pk_mesh mesh;
    pk_error error{};
    if (!world || !bench_check(bench, pk_mesh_load(path, nullptr, &mesh, &error) == PK_OK, "%s", error.message)) return;
    BenchTileCache tiles;
    if (bench_check(bench, tiles.build(mesh, CROWD_RADIUS, 2 * box_count), "DetourTileCache refused the level"))
        compare(bench, world.get(), &tiles);
    pk_mesh_release(&mesh);
}
