/* A thousand agents that sense, think and walk, beside DetourCrowd's, which only walk. */
#include "frame_agents.h"

#include <DetourCrowd.h>
#include <cmath>
#include <numeric>

namespace {

constexpr int AGENTS = 1000, FIRST_TRIP = 1000, STEPS = 600, ROUNDS = 3;
constexpr int MOST_POLYGONS = 255; /* what a DetourCrowd agent can hold */
constexpr float TOO_CLOSE = 0.7f;

struct Round {
    std::vector<double> step_seconds;
    std::vector<pk_vec3> ends;
    double sense = 0, decide = 0, path = 0, move = 0; /* seconds in all */
    double looks = 0, rays = 0, ticks = 0, searches = 0;

    double mean_seconds() const {
        return std::accumulate(step_seconds.begin(), step_seconds.end(), 0.0) / STEPS;
    }
};

double read_cpu_clock(void * /*user*/) {
    return bench_cpu_seconds();
}

/* With a `clock` it also times the phases. Each reading is a system call, so the rounds that are compared have none. */
bool run_ours(Bench *bench, const pk_level *level, const std::vector<BenchTrip> &trips, pk_clock_fn clock,
              Round &round) {
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    def.clock = clock;
    OwnedWorld world = crowd_create_world(bench, &def);
    if (!world || !crowd_spawn(bench, world.get(), trips)) return false;
    for (int step = 0; step < STEPS; step++) {
        double start = bench_cpu_seconds();
        if (!crowd_step(bench, world.get())) return false;
        round.step_seconds.push_back(bench_cpu_seconds() - start);
        pk_stats stats = crowd_stats(world.get());
        round.sense += stats.sense_seconds;
        round.decide += stats.decide_seconds;
        round.path += stats.path_seconds;
        round.move += stats.move_seconds;
        round.looks += stats.looks;
        round.rays += stats.rays;
        round.ticks += stats.ticks;
        round.searches += stats.path_searches;
    }
    std::vector<pk_pose> poses(AGENTS);
    uint32_t count;
    pk_world_get_poses(world.get(), poses.data(), AGENTS, sizeof(pk_pose), &count);
    for (const pk_pose &pose : poses) round.ends.push_back(pose.position);
    return bench_check(bench, round.ticks == AGENTS * STEPS, "%.0f trees ran, not one an agent a step", round.ticks) &&
           bench_check(bench, round.looks >= 0.99 * AGENTS * STEPS / 6, "only %.0f looks were taken", round.looks);
}

/* What the workload does not fix is as in Recast's own demo. */
dtCrowdAgentParams detour_agent() {
    dtCrowdAgentParams params{};
    params.radius = CROWD_RADIUS;
    params.height = 2;
    params.maxAcceleration = CROWD_ACCELERATION;
    params.maxSpeed = CROWD_SPEED;
    params.collisionQueryRange = 12 * CROWD_RADIUS;
    params.pathOptimizationRange = 30 * CROWD_RADIUS;
    params.updateFlags =
        DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
    return params;
}

/* The demo's "good" preset. */
void set_avoidance(dtCrowd &crowd) {
    dtObstacleAvoidanceParams params = *crowd.getObstacleAvoidanceParams(0);
    params.velBias = 0.5f;
    params.adaptiveDivs = 7;
    params.adaptiveRings = 2;
    params.adaptiveDepth = 3;
    crowd.setObstacleAvoidanceParams(0, &params);
}

/* DetourCrowd's own queue would take most of the run to serve everyone, so each agent is handed its path. */
bool give_path(dtCrowd &crowd, const dtNavMeshQuery &query, int index, const BenchTrip &trip) {
    dtCrowdAgent *agent = crowd.getEditableAgent(index);
    dtPolyRef corridor[MOST_POLYGONS];
    int count = 0;
    if (!agent) return false;
    query.findNearestPoly(&trip.goal.x, crowd.getQueryExtents(), crowd.getFilter(0), &agent->targetRef,
                          agent->targetPos);
    query.findPath(agent->corridor.getFirstPoly(), agent->targetRef, agent->npos, agent->targetPos, crowd.getFilter(0),
                   corridor, &count, MOST_POLYGONS);
    if (!count) return false;
    float end[3];
    query.closestPointOnPoly(corridor[count - 1], agent->targetPos, end, nullptr);
    agent->corridor.setCorridor(end, corridor, count);
    agent->targetState = DT_CROWDAGENT_TARGET_VALID;
    return true;
}

bool run_detour(Bench *bench, dtNavMesh *mesh, const std::vector<BenchTrip> &trips, Round &round) {
    std::unique_ptr<dtCrowd, decltype(&dtFreeCrowd)> crowd(dtAllocCrowd(), dtFreeCrowd);
    if (!bench_check(bench, crowd && crowd->init(AGENTS, CROWD_RADIUS, mesh), "DetourCrowd failed to start"))
        return false;
    dtCrowdAgentParams params = detour_agent();
    dtNavMeshQuery query;
    query.init(mesh, BENCH_DETOUR_NODES);
    set_avoidance(*crowd);
    for (const BenchTrip &trip : trips)
        if (!bench_check(bench, give_path(*crowd, query, crowd->addAgent(&trip.start.x, &params), trip),
                         "DetourCrowd refused a trip"))
            return false;
    for (int step = 0; step < STEPS; step++) {
        double start = bench_cpu_seconds();
        crowd->update((float)CROWD_DT, nullptr);
        round.step_seconds.push_back(bench_cpu_seconds() - start);
    }
    for (int i = 0; i < AGENTS; i++) {
        const float *at = crowd->getAgent(i)->npos;
        round.ends.push_back({at[0], at[1], at[2]});
    }
    return true;
}

/* The mean fall in the length of the shortest path to the goal. */
double made_good(pk_world *world, const std::vector<BenchTrip> &trips, const Round &round) {
    double sum = 0;
    for (int i = 0; i < AGENTS; i++) {
        float left = NAN;
        pk_path_length(world, &round.ends[i], &trips[i].goal, &left);
        sum += std::isfinite(left) ? trips[i].shortest - left : 0;
    }
    return sum / AGENTS;
}

int close_pairs(const Round &round) {
    int pairs = 0;
    for (int i = 0; i < AGENTS; i++)
        for (int other = 0; other < i; other++)
            pairs +=
                std::hypot(round.ends[i].x - round.ends[other].x, round.ends[i].z - round.ends[other].z) < TOO_CLOSE;
    return pairs;
}

template <typename Measure> double median_of(std::vector<Round> &rounds, Measure measure) {
    std::vector<double> values;
    values.reserve(rounds.size());
    for (Round &round : rounds) values.push_back(measure(round));
    return bench_median(values.data(), values.size());
}

void report_times(Bench *bench, std::vector<Round> &ours, std::vector<Round> &theirs, std::vector<Round> &profiled) {
    auto mean = [](Round &round) { return round.mean_seconds(); };
    auto percentile = [&](double share) {
        return median_of(ours, [=](Round &round) { return bench_percentile(round.step_seconds.data(), STEPS, share); });
    };
    auto phase = [&](double Round::*seconds) {
        return 1e3 * median_of(profiled, [=](Round &round) { return round.*seconds; }) / STEPS;
    };
    bench_report(bench, "ratio", median_of(ours, mean) / median_of(theirs, mean), "");
    bench_report(bench, "step", 1e3 * median_of(ours, mean), "ms");
    bench_report(bench, "detour_step", 1e3 * median_of(theirs, mean), "ms");
    bench_report(bench, "median_step", 1e3 * percentile(0.5), "ms");
    bench_report(bench, "p99_step", 1e3 * percentile(0.99), "ms");
    bench_report(bench, "p99_over_median", percentile(0.99) / percentile(0.5), "");
    bench_report(bench, "sense", phase(&Round::sense), "ms");
    bench_report(bench, "decide", phase(&Round::decide), "ms");
    bench_report(bench, "path", phase(&Round::path), "ms");
    bench_report(bench, "move", phase(&Round::move), "ms");
    bench_report(bench, "rays_per_step", ours[0].rays / STEPS, "");
    bench_report(bench, "path_searches", ours[0].searches, "");
}

void report_walks(Bench *bench, const pk_level *level, const std::vector<BenchTrip> &trips, const Round &ours,
                  const Round &theirs) {
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    OwnedWorld judge = crowd_create_world(bench, &def);
    double progress = made_good(judge.get(), trips, ours);
    bench_report(bench, "made_good", progress, "m");
    bench_report(bench, "detour_made_good", made_good(judge.get(), trips, theirs), "m");
    bench_report(bench, "close_pairs", close_pairs(ours), "");
    bench_report(bench, "detour_close_pairs", close_pairs(theirs), "");
    bench_check(bench, progress >= 28, "our agents made good only %.1f m", progress);
    bench_check(bench, close_pairs(ours) <= close_pairs(theirs), "more of our agents end too close together");
}

} // namespace

BENCH_WORKLOAD(frame) {
    const char *path = bench_data_path(bench, "paths/iron-harvest.tsv");
    if (!path) return;
    std::vector<BenchTrip> trips = bench_read_trips(path);
    if (!bench_check(bench, trips.size() >= FIRST_TRIP + AGENTS, "%s has too few trips", path)) return;
    trips = {trips.begin() + FIRST_TRIP, trips.begin() + FIRST_TRIP + AGENTS};

    path = bench_data_path(bench, "paths/iron-harvest.obj");
    if (!path) return;
    pk_mesh triangles;
    pk_error error{};
    if (!bench_check(bench, pk_mesh_load(path, nullptr, &triangles, &error) == PK_OK, "%s", error.message)) return;
    std::unique_ptr<dtNavMesh, decltype(&dtFreeNavMesh)> mesh(bench_detour_mesh(&triangles, DT_VERTS_PER_POLYGON),
                                                              dtFreeNavMesh);
    pk_mesh_release(&triangles);
    OwnedLevel level = crowd_load_level(bench, "navmesh", path);
    if (!level || !bench_check(bench, mesh != nullptr, "Detour refused the mesh")) return;

    std::vector<Round> ours(ROUNDS), theirs(ROUNDS), profiled(ROUNDS);
    for (int round = 0; round < ROUNDS; round++)
        if (!run_ours(bench, level.get(), trips, nullptr, ours[round]) ||
            !run_detour(bench, mesh.get(), trips, theirs[round]) ||
            !run_ours(bench, level.get(), trips, read_cpu_clock, profiled[round]))
            return;
    report_times(bench, ours, theirs, profiled);
    report_walks(bench, level.get(), trips, ours[0], theirs[0]);
}
