/* The agents of the frame workload by the thousand, the ten thousand and the hundred thousand, at one density. */
#include "frame_agents.h"
#include "picket/threads.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

namespace {

constexpr double CELL = 3.25, AGENTS_PER_SQUARE_METRE = 0.02, LONGEST_TRIP = 100;
constexpr int WARM_STEPS = 20, TIMED_STEPS = 60, ROUNDS = 5;
/* A larger crowd takes its timed steps once, a part in each round. The others repeat them from a snapshot. */
constexpr size_t LARGEST_REPEATED = 10000;

struct Map {
    int columns = 0, rows = 0;
    std::string cells;

    bool is_floor(int column, int row) const {
        return column >= 0 && column < columns && row >= 0 && row < rows &&
               std::strchr(".GS", cells[row * columns + column]);
    }
};

Map read_map(const char *path) {
    std::ifstream file(path);
    Map map;
    std::string word;
    file >> word >> word >> word >> map.rows >> word >> map.columns >> word;
    while (file >> word) map.cells += word;
    map.cells.resize((size_t)map.columns * map.rows, '@');
    return map;
}

/* The unseen cells that a walk from `start` reaches, the nearest first. */
std::vector<int> flood(const Map &map, int start, std::vector<bool> &seen) {
    std::vector<int> cells;
    auto visit = [&](int column, int row) {
        if (!map.is_floor(column, row) || seen[row * map.columns + column]) return;
        seen[row * map.columns + column] = true;
        cells.push_back(row * map.columns + column);
    };
    visit(start % map.columns, start / map.columns);
    for (size_t next = 0; next < cells.size(); next++) {
        int column = cells[next] % map.columns, row = cells[next] / map.columns;
        visit(column - 1, row);
        visit(column + 1, row);
        visit(column, row - 1);
        visit(column, row + 1);
    }
    return cells;
}

/* From the cell of the largest region that is nearest to the middle of the map. */
std::vector<int> flood_largest_region(const Map &map) {
    std::vector<bool> seen(map.cells.size());
    std::vector<int> largest;
    for (int cell = 0; cell < (int)map.cells.size(); cell++) {
        std::vector<int> region = flood(map, cell, seen);
        if (region.size() > largest.size()) largest = std::move(region);
    }
    if (largest.empty()) return largest;
    auto from_middle = [&](int cell) {
        int column = cell % map.columns - map.columns / 2, row = cell / map.columns - map.rows / 2;
        return column * column + row * row;
    };
    int start = *std::min_element(largest.begin(), largest.end(),
                                  [&](int a, int b) { return from_middle(a) < from_middle(b); });
    seen.assign(seen.size(), false);
    return flood(map, start, seen);
}

size_t cells_for(size_t agents) {
    return (size_t)((double)agents / AGENTS_PER_SQUARE_METRE / (CELL * CELL));
}

/* In no order of place, as a game's agents are after they have walked for a while. */
std::vector<BenchTrip> make_trips(const Map &map, const std::vector<int> &flooded, size_t agents) {
    size_t cell_count = cells_for(agents);
    std::vector<bool> inside(map.cells.size());
    for (size_t i = 0; i < cell_count; i++) inside[flooded[i]] = true;
    uint64_t seed = agents;
    auto along = [&](int cell) { return (float)(cell * CELL + 0.5 + bench_random(&seed) * (CELL - 1)); };
    auto offset = [&] { return (int)std::lround((2 * bench_random(&seed) - 1) * LONGEST_TRIP / CELL); };
    std::vector<BenchTrip> trips(agents);
    for (BenchTrip &trip : trips) {
        int cell = flooded[(size_t)(bench_random(&seed) * (double)cell_count)], column, row;
        trip.start = {along(cell % map.columns), 0, along(cell / map.columns)};
        do {
            column = cell % map.columns + offset();
            row = cell / map.columns + offset();
            trip.goal = {along(column), 0, along(row)};
        } while (!map.is_floor(column, row) || !inside[row * map.columns + column] ||
                 std::hypot(trip.goal.x - trip.start.x, trip.goal.z - trip.start.z) > LONGEST_TRIP);
    }
    return trips;
}

/* Keeps the total of the blocks in use. Each has its size in front. */
void *counting_reallocate(void *total, void *block, size_t size) {
    constexpr size_t FRONT = alignof(std::max_align_t);
    size_t *old = block ? (size_t *)((char *)block - FRONT) : nullptr, old_size = old ? *old : 0, *moved = nullptr;
    if (size) {
        moved = (size_t *)std::realloc(old, FRONT + size);
        if (!moved) return nullptr;
        *moved = size;
    } else {
        std::free(old);
    }
    *(std::atomic<size_t> *)total += size - old_size;
    return moved ? (char *)moved + FRONT : nullptr;
}

double read_wall_clock(void * /*user*/) {
    return bench_wall_seconds();
}

struct Crowd {
    size_t agents;
    uint32_t thread_count;
    std::atomic<size_t> bytes{0};
    size_t empty_bytes = 0;
    double spawn_seconds = 0;
    double pooled_seconds = 0; /* the stepping thread's processor time inside the pool, in this round */
    std::unique_ptr<pk_threads, decltype(&pk_threads_destroy)> threads{nullptr, pk_threads_destroy};
    OwnedWorld world{nullptr, pk_world_destroy};
    std::vector<char> snapshot;
    std::array<double, ROUNDS> cpu_seconds{}, wall_seconds{}, serial_seconds{}; /* of a step */
    double sense = 0, decide = 0, move = 0, whole = 0;                          /* seconds in all */

    double cost_per_agent() {
        return bench_median(cpu_seconds.data(), ROUNDS) / (double)agents;
    }

    double wall_step() {
        return bench_median(wall_seconds.data(), ROUNDS);
    }
};

void run_in_pool(void *user, pk_job_fn run, void *data, uint32_t job_count) {
    Crowd &crowd = *static_cast<Crowd *>(user);
    double start = bench_cpu_seconds();
    pk_threads_run(crowd.threads.get(), run, data, job_count);
    crowd.pooled_seconds += bench_cpu_seconds() - start;
}

/* Everybody gets a path at once, and then the usual budget holds again. */
bool get_under_way(Bench *bench, Crowd &crowd, const pk_level *level, const std::vector<BenchTrip> &trips) {
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    def.allocator = {counting_reallocate, &crowd.bytes};
    def.clock = read_wall_clock;
    pk_threads *threads = nullptr;
    pk_error error{};
    if (crowd.thread_count > 1 &&
        !bench_check(bench, pk_threads_create(crowd.thread_count, &threads, &error) == PK_OK, "%s", error.message))
        return false;
    crowd.threads.reset(threads);
    if (threads) {
        def.job_runner = run_in_pool;
        def.job_runner_user = &crowd;
        def.worker_count = crowd.thread_count;
    }
    crowd.world = crowd_create_world(bench, &def);
    crowd.empty_bytes = crowd.bytes;
    pk_world *world = crowd.world.get();
    double start = bench_cpu_seconds();
    if (!world || !crowd_spawn(bench, world, trips)) return false;
    crowd.spawn_seconds = bench_cpu_seconds() - start;
    uint32_t budget = pk_world_get_path_budget(world);
    for (int step = 0; step < WARM_STEPS; step++) {
        pk_world_set_path_budget(world, step ? budget : 0);
        if (!crowd_step(bench, world)) return false;
    }
    size_t walking = 0;
    for (const pk_movement &movement : crowd_movements(world)) walking += movement.status == PK_MOVE_WALKING;
    return bench_check(bench, walking >= crowd.agents / 100 * 99, "only %zu of %zu agents walk", walking, crowd.agents);
}

/* The first call marks the moment to go back to. */
pk_status rewind(Crowd &crowd) {
    pk_world *world = crowd.world.get();
    if (!crowd.snapshot.empty()) return pk_world_restore(world, crowd.snapshot.data(), crowd.snapshot.size());
    size_t size = 0;
    pk_world_snapshot(world, nullptr, 0, &size);
    crowd.snapshot.resize(size);
    return pk_world_snapshot(world, crowd.snapshot.data(), size, &size);
}

bool time_round(Bench *bench, Crowd &crowd, int round) {
    bool repeats = crowd.agents <= LARGEST_REPEATED;
    if (repeats && !bench_check(bench, rewind(crowd) == PK_OK, "%s", pk_world_get_error(crowd.world.get())))
        return false;
    int steps = repeats ? TIMED_STEPS : TIMED_STEPS / ROUNDS;
    crowd.pooled_seconds = 0;
    double cpu = bench_cpu_seconds(), wall = bench_wall_seconds();
    for (int step = 0; step < steps; step++) {
        if (!crowd_step(bench, crowd.world.get())) return false;
        pk_stats stats = crowd_stats(crowd.world.get());
        crowd.sense += stats.sense_seconds;
        crowd.decide += stats.decide_seconds;
        crowd.move += stats.move_seconds;
        crowd.whole += stats.step_seconds;
    }
    crowd.cpu_seconds[round] = (bench_cpu_seconds() - cpu) / steps;
    crowd.serial_seconds[round] = crowd.cpu_seconds[round] - crowd.pooled_seconds / steps;
    crowd.wall_seconds[round] = (bench_wall_seconds() - wall) / steps;
    return true;
}

using CopyOut = pk_status (*)(const pk_world *, void *, size_t, size_t *);
using CopyIn = pk_status (*)(pk_world *, const void *, size_t);

/* `names` are those of the size, and of the times out and in. */
void report_copy(Bench *bench, const Crowd &crowd, CopyOut out, CopyIn in, std::array<const char *, 3> names) {
    pk_world *world = crowd.world.get();
    uint64_t hash = pk_world_hash(world);
    size_t size = 0;
    out(world, nullptr, 0, &size);
    std::vector<char> bytes(size);
    double start = bench_cpu_seconds();
    pk_status status = out(world, bytes.data(), size, &size);
    double written = bench_cpu_seconds();
    if (status == PK_OK) status = in(world, bytes.data(), size);
    bench_report(bench, names[0], (double)size / (1 << 20), "MiB");
    bench_report(bench, names[1], 1e3 * (written - start), "ms");
    bench_report(bench, names[2], 1e3 * (bench_cpu_seconds() - written), "ms");
    bench_check(bench, status == PK_OK, "%s", pk_world_get_error(world));
    bench_check(bench, pk_world_hash(world) == hash, "the world changed on its way out and in");
}

} // namespace

BENCH_WORKLOAD(scale) {
    const char *path = bench_data_path(bench, "paths/Aurora.map");
    if (!path) return;
    OwnedLevel level = crowd_load_level(bench, "file", path, {{"cell", CELL}});
    if (!level) return;
    Map map = read_map(path);
    std::vector<int> flooded = flood_largest_region(map);
    Crowd crowds[] = {{1000, 1}, {10000, 1}, {10000, 2}, {100000, 1}};
    auto &[small, medium, threaded, large] = crowds;
    if (!bench_check(bench, flooded.size() >= cells_for(large.agents), "%s is too small", path)) return;
    for (Crowd &crowd : crowds)
        if (!get_under_way(bench, crowd, level.get(), make_trips(map, flooded, crowd.agents))) return;
    for (int round = 0; round < ROUNDS; round++)
        for (Crowd &crowd : crowds)
            if (!time_round(bench, crowd, round)) return;
    bench_check(bench, pk_world_hash(medium.world.get()) == pk_world_hash(threaded.world.get()),
                "a second thread changed the result");

    bench_report(bench, "ratio", large.cost_per_agent() / small.cost_per_agent(), "");
    bench_report(bench, "agent_1k", 1e9 * small.cost_per_agent(), "ns");
    bench_report(bench, "agent_10k", 1e9 * medium.cost_per_agent(), "ns");
    bench_report(bench, "agent_100k", 1e9 * large.cost_per_agent(), "ns");
    bench_report(bench, "step_100k", 1e3 * large.cost_per_agent() * (double)large.agents, "ms");
    bench_report(bench, "sense_share_100k", 100 * large.sense / large.whole, "%");
    bench_report(bench, "decide_share_100k", 100 * large.decide / large.whole, "%");
    bench_report(bench, "move_share_100k", 100 * large.move / large.whole, "%");
    bench_report(bench, "bytes_per_agent", (double)(large.bytes - large.empty_bytes) / (double)large.agents, "B");
    bench_report(bench, "second_thread_gain_10k", medium.wall_step() / threaded.wall_step(), "");
    double serial = bench_median(threaded.serial_seconds.data(), ROUNDS) / (double)medium.agents;
    bench_report(bench, "serial_share_10k", 100 * serial / medium.cost_per_agent(), "%");
    bench_report(bench, "spawn_agent_1k", 1e9 * small.spawn_seconds / (double)small.agents, "ns");
    bench_report(bench, "spawn_agent_100k", 1e9 * large.spawn_seconds / (double)large.agents, "ns");
    report_copy(bench, small, pk_world_snapshot, pk_world_restore,
                {"snapshot_size_1k", "snapshot_time_1k", "restore_time_1k"});
    report_copy(bench, small, pk_world_save, pk_world_load, {"save_size_1k", "save_time_1k", "load_time_1k"});
    report_copy(bench, large, pk_world_snapshot, pk_world_restore,
                {"snapshot_size_100k", "snapshot_time_100k", "restore_time_100k"});
    report_copy(bench, large, pk_world_save, pk_world_load, {"save_size_100k", "save_time_100k", "load_time_100k"});
}
