/* The step of 1,000 agents among 200 obstacles that move every step, beside the same step with none. */
#include "frame_agents.h"

namespace {

constexpr size_t agent_count = 1000, obstacle_count = 200;
constexpr int warm_up_steps = 300, steps_a_round = 30, rounds = 15;
/* Each circles at a walking pace. */
constexpr float orbit = 3, degrees_a_step = 0.5f;

struct Scene {
    Bench *bench;
    OwnedWorld world;
    std::vector<pk_obstacle_id> obstacles;
    std::vector<pk_vec3> centres;
};

float angle_of(const Scene &scene, size_t index) {
    return degrees_a_step * static_cast<float>(pk_world_get_step_count(scene.world.get()) + 37 * index);
}

pk_vec3 place_of(const Scene &scene, size_t index) {
    pk_vec3 way = pk_math_direction(angle_of(scene, index)), centre = scene.centres[index];
    return {centre.x + orbit * way.x, centre.y, centre.z + orbit * way.z};
}

void step_scene(void *user) {
    auto *scene = static_cast<Scene *>(user);
    pk_world *world = scene->world.get();
    for (int step = 0; step < steps_a_round; step++) {
        for (size_t i = 0; i < scene->obstacles.size(); i++) {
            pk_vec3 at = place_of(*scene, i);
            pk_obstacle_place(world, scene->obstacles[i], &at, angle_of(*scene, i));
        }
        crowd_step(scene->bench, world);
    }
}

/* They are scattered over the navmesh, or else each circles a corner that somebody's path rounds. */
void add_obstacles(Scene *scene, const std::vector<BenchTrip> &trips, bool at_corners) {
    pk_world *world = scene->world.get();
    uint64_t seed = 1;
    for (size_t i = 0; i < obstacle_count; i++) {
        const BenchTrip &trip = trips[i * trips.size() / obstacle_count];
        pk_path path;
        pk_path_point points[2];
        if (at_corners)
            pk_path_find(world, &trip.start, &trip.goal, &path, sizeof path, points, 2, sizeof *points);
        else
            pk_navmesh_random_point(world, &trip.start, &seed, &points[1].position);
        scene->centres.push_back(points[1].position);
    }
    for (size_t i = 0; i < obstacle_count; i++) {
        pk_obstacle_def def;
        pk_obstacle_def_init(&def, sizeof def);
        def.at = place_of(*scene, i);
        def.width = static_cast<float>(1 + bench_random(&seed));
        def.depth = static_cast<float>(1 + bench_random(&seed));
        scene->obstacles.emplace_back();
        bench_check(scene->bench, pk_obstacle_create(world, &def, &scene->obstacles.back()) == PK_OK, "%s",
                    pk_world_get_error(world));
    }
}

double percent_walking(const Scene &scene) {
    double walking = 0;
    for (const pk_movement &movement : crowd_movements(scene.world.get()))
        walking += movement.status == PK_MOVE_WALKING;
    return 100 * walking / agent_count;
}

} // namespace

BENCH_WORKLOAD(moving_obstacles) {
    const char *path = bench_data_path(bench, "paths/iron-harvest.tsv");
    if (!path) return;
    std::vector<BenchTrip> trips = bench_read_trips(path);
    path = bench_data_path(bench, "paths/iron-harvest.obj");
    if (!path || !bench_check(bench, trips.size() >= agent_count, "there are too few trips")) return;
    trips.erase(trips.begin(), trips.end() - agent_count);
    OwnedLevel level = crowd_load_level(bench, "navmesh", path);
    if (!level) return;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level.get();
    Scene scenes[] = {{bench, crowd_create_world(bench, &def), {}, {}},
                      {bench, crowd_create_world(bench, &def), {}, {}},
                      {bench, crowd_create_world(bench, &def), {}, {}}};
    for (Scene &scene : scenes)
        if (!scene.world || !crowd_spawn(bench, scene.world.get(), trips)) return;
    add_obstacles(&scenes[0], trips, false);
    add_obstacles(&scenes[2], trips, true);
    BenchSide sides[] = {{step_scene, &scenes[0], 0}, {step_scene, &scenes[1], 0}, {step_scene, &scenes[2], 0}};
    bench_alternate(sides, PK_COUNT(sides), warm_up_steps / steps_a_round);
    bench_alternate(sides, PK_COUNT(sides), rounds);
    bench_report(bench, "ratio", sides[0].seconds / sides[1].seconds, "");
    bench_report(bench, "ratio_at_corners", sides[2].seconds / sides[1].seconds, "");
    bench_report(bench, "with_obstacles", sides[0].seconds * 1e3 / steps_a_round, "ms");
    bench_report(bench, "without", sides[1].seconds * 1e3 / steps_a_round, "ms");
    bench_report(bench, "walking_with_obstacles", percent_walking(scenes[0]), "%");
    bench_report(bench, "walking_without", percent_walking(scenes[1]), "%");
}
