/* The worst step of loads that come all at once, since that is when a game drops a frame. Each load is run several
 * times, and a step counts with its least time, which leaves out what other programs took. The ratio is the worst step
 * of all over a frame at 60 Hz. */
#include "frame_agents.h"
#include "picket/text.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <string>

namespace {

constexpr int ROUNDS = 2, ROOMS = 30, ROOM = 10, PILLARS_SIDE = 512;

/* One run of a load. Steps before `measure` is called are not timed. */
struct Run {
    Bench *bench;
    OwnedWorld owned{nullptr, pk_world_destroy};
    pk_world *world = nullptr;
    std::vector<double> steps;
    uint64_t seed = 1;

    void check(pk_status status) const {
        if (!bench_check(bench, status == PK_OK, "%s", pk_world_get_error(world))) std::exit(1);
    }

    void open(const pk_level *level, const std::string &yaml) {
        pk_world_def def;
        pk_world_def_init(&def, sizeof def);
        def.level = level;
        check(pk_world_create(&def, &world, nullptr));
        owned.reset(world);
        std::string text = "picket: 1\n" + yaml;
        pk_assets *assets = pk_assets_create(nullptr);
        pk_text_parse(assets, "spikes.yaml", text.data(), text.size());
        check(pk_world_set_assets(world, assets));
        pk_assets_destroy(assets);
    }

    pk_agent_id spawn(const std::string &type, pk_vec3 position, const char *team = "red") const {
        pk_agent_def def;
        pk_agent_def_init(&def, sizeof def);
        def.type = type.c_str();
        def.team = team;
        def.position = position;
        pk_agent_id agent;
        check(pk_agent_create(world, &def, &agent));
        return agent;
    }

    float below(float limit) {
        return (float)bench_random(&seed) * limit;
    }

    pk_vec3 in_a_room() {
        auto along = [&] { return std::floor(below(ROOMS)) * ROOM + 2 + below(ROOM - 3); };
        return {along(), 0, along()};
    }

    void spawn_in_rooms(const char *type, int count) {
        while (count--) spawn(type, in_a_room());
    }

    void step() {
        double start = bench_cpu_seconds();
        check(pk_world_step(world, CROWD_DT));
        steps.push_back(bench_cpu_seconds() - start);
        for (pk_event events[64]; pk_world_poll_events(world, events, PK_COUNT(events), sizeof *events);) continue;
    }

    void measure(double seconds) {
        for (long left = std::lround(seconds / CROWD_DT); left > 0; left--) step();
    }

    void warm_up(double seconds) {
        measure(seconds);
        steps.clear();
    }
};

OwnedLevel make_grid(int side, const std::function<bool(int, int)> &is_wall) {
    std::string grid;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) grid += is_wall(column, row) ? '#' : '.';
        grid += '\n';
    }
    pk_level_def def;
    pk_level_def_init(&def, sizeof def);
    def.grid = grid.c_str();
    pk_level *level = nullptr;
    pk_level_create(&def, &level, nullptr);
    return {level, pk_level_destroy};
}

const pk_level *rooms() {
    static OwnedLevel level = make_grid(ROOMS * ROOM + 1, [](int column, int row) {
        auto is_doorway = [](int along) { return along % ROOM == 4 || along % ROOM == 5; };
        return (column % ROOM == 0 && !is_doorway(row)) || (row % ROOM == 0 && !is_doorway(column));
    });
    return level.get();
}

constexpr pk_vec3 MIDDLE = {155, 0, 155};
constexpr char LISTENERS[] = "sensors: {ears: {sense: hearing}}\ntypes: {guard: {sensors: [ears]}}\n";

void check_heard(const Run &run, uint32_t least) {
    uint32_t heard = 0;
    for (const pk_movement &movement : crowd_movements(run.world)) {
        pk_link threat;
        pk_agent_get_threat(run.world, movement.agent, &threat, sizeof threat);
        heard += threat.signal.bits != 0;
    }
    bench_check(run.bench, heard >= least, "only %u heard the sound", heard);
}

void explosion(Run &run) {
    run.open(rooms(), LISTENERS);
    run.spawn_in_rooms("guard", 200);
    run.warm_up(0.2);
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    sound.position = MIDDLE;
    sound.range = 200;
    run.check(pk_world_make_sound(run.world, &sound, nullptr));
    run.measure(0.9);
    check_heard(run, 150);
}

void siren(Run &run) {
    run.open(rooms(), LISTENERS);
    run.spawn_in_rooms("guard", 200);
    run.warm_up(0.2);
    pk_signal_def signal;
    pk_signal_def_init(&signal, sizeof signal);
    signal.sense = PK_SENSE_HEARING;
    signal.position = MIDDLE;
    signal.range = 200;
    pk_signal_id id;
    run.check(pk_signal_create(run.world, &signal, &id));
    run.measure(2);
    check_heard(run, 150);
}

void squad(Run &run) {
    run.open(rooms(), "formations: {block: {shape: line, per_row: 25, row_spacing: 1.5, column_spacing: 1.5}}\n");
    const pk_roster_entry roster = {nullptr, 500};
    pk_squad_def def;
    pk_squad_def_init(&def, sizeof def);
    def.formation = "block";
    def.roster = &roster;
    def.roster_count = 1;
    def.position = MIDDLE;
    pk_squad_id id;
    const pk_vec3 goal = {255, 0, 205};
    run.check(pk_squad_create(run.world, &def, &id));
    run.check(pk_squad_move_to(run.world, id, &goal));
    run.measure(2);
}

void take_cover(Run &run, const std::string &where) {
    run.open(rooms(), "cover: {any: {where: " + where +
                          "}}\n"
                          "boards: {mind: {scope: agent, keys: {danger: {type: position}}}}\n"
                          "types: {soldier: {tree: [{take_cover: any, from: mind.danger}]}}\n");
    for (int i = 0; i < 200; i++) {
        pk_value danger = {PK_TYPE_POSITION, run.in_a_room()};
        pk_vec3 at = {std::floor(danger.position.x / ROOM) * ROOM + 5, 0,
                      std::floor(danger.position.z / ROOM) * ROOM + 5};
        run.check(pk_agent_set_value(run.world, run.spawn("soldier", at), "mind.danger", &danger));
    }
    run.measure(2);
}

void search(Run &run) {
    run.open(rooms(),
             "sensors: {eyes: {sense: vision, cones: [{fov: 90, range: 10, awareness: high}]}}\n"
             "types: {guard: {sensors: [eyes], tree: [{wait: 0.2}, {search: self.position}, wait_forever]}}\n");
    run.spawn_in_rooms("guard", 2000);
    run.warm_up(0.15);
    run.measure(1.5);
}

void recorder(Run &run) {
    run.open(rooms(), "include: [stock:guard]\n");
    run.spawn_in_rooms("guard", 2000);
    pk_recorder *recording;
    run.check(pk_recorder_create(run.world, nullptr, &recording, nullptr));
    run.warm_up(0.5);
    run.measure(5);
    run.check(pk_recorder_finish(recording, nullptr));
    pk_recorder_destroy(recording);
}

void pillars(Run &run) {
    auto is_pillar = [](int column, int row) {
        uint64_t seed = (uint64_t)row * PILLARS_SIDE + (uint64_t)column;
        return bench_random(&seed) < 0.1;
    };
    static OwnedLevel level = make_grid(PILLARS_SIDE, is_pillar);
    run.open(level.get(), "");
    auto free_cell = [&] {
        for (;;) {
            int column = (int)run.below(PILLARS_SIDE), row = (int)run.below(PILLARS_SIDE);
            if (!is_pillar(column, row)) return pk_vec3{(float)column + 0.5f, 0, (float)row + 0.5f};
        }
    };
    for (int i = 0; i < 500; i++) {
        pk_agent_id agent = run.spawn("", free_cell());
        pk_vec3 goal = free_cell();
        run.check(pk_agent_move_to(run.world, agent, &goal, nullptr));
    }
    run.measure(5);
}

void allies(Run &run) {
    run.open(rooms(),
             "utility:\n  help:\n    actions:\n"
             "      - {name: help, for_each: allies, do: wait_forever,\n"
             "         considerations: [{input: 'distance(self, target)', curve: {keys: [[0, 1], [400, 0]]}}]}\n"
             "types: {medic: {utility: help}}\n");
    run.spawn_in_rooms("medic", 2000);
    run.measure(0.2);
}

/* Each has a type of its own over one base, which is what a scenario makes of an agent's own `set`. */
void own_sets(Run &run, bool own) {
    constexpr int AGENTS = 5000;
    std::string yaml =
        "boards: {mind: {scope: agent, keys: {fear: 0}}}\ntypes:\n"
        "  base: {tree: {selector: [{when: mind.fear > 2, do: {wait: 1}}, {do: [{wait: 0.5}, {wait: 0.25}]}]}}\n";
    for (int i = 0; own && i < AGENTS; i++)
        yaml += "  t" + std::to_string(i) + ": {base: base, set: {mind.fear: 0." + std::to_string(i) + "}}\n";
    run.open(rooms(), yaml);
    for (int i = 0; i < AGENTS; i++) run.spawn(own ? "t" + std::to_string(i) : "base", run.in_a_room());
    run.warm_up(0.1);
    run.measure(1);
}

struct Journeys {
    double longest_wait;            /* in seconds, that anyone stood before setting off */
    double most_extra, total_extra; /* walked beyond the shortest paths, as a share: the worst agent's, and all's */
};

/* It goes on until the searches have died down. A journey is then what was walked and the shortest way that is left. */
void many_goals(Run &run, const pk_level *level, const std::vector<BenchTrip> &trips, Journeys &out) {
    constexpr size_t AGENTS = 2000;
    constexpr double SECONDS = 12;
    auto trip_of = [&](size_t agent) { return trips[agent * trips.size() / AGENTS]; };
    run.open(level, "types: {dot: {radius: 0.1}}\n");
    std::vector<pk_pose> poses(AGENTS), before(AGENTS);
    std::vector<double> walked(AGENTS);
    for (size_t i = 0; i < AGENTS; i++) {
        const BenchTrip trip = trip_of(i);
        poses[i].position = trip.start;
        run.check(pk_agent_move_to(run.world, run.spawn("dot", trip.start), &trip.goal, nullptr));
    }
    out = {};
    while (pk_world_get_time(run.world) < SECONDS) {
        run.step();
        uint32_t count;
        poses.swap(before);
        run.check(pk_world_get_poses(run.world, poses.data(), AGENTS, sizeof(pk_pose), &count));
        std::vector<pk_movement> movements = crowd_movements(run.world);
        for (size_t i = 0; i < AGENTS; i++) {
            const pk_vec3 from = before[i].position, to = poses[i].position;
            walked[i] += std::hypot(to.x - from.x, to.z - from.z);
            if (walked[i] == 0 && movements[i].status == PK_MOVE_PLANNING)
                out.longest_wait = pk_world_get_time(run.world);
        }
    }
    double total = 0, shortest = 0;
    for (size_t i = 0; i < AGENTS; i++) {
        const BenchTrip trip = trip_of(i);
        float left;
        run.check(pk_path_length(run.world, &poses[i].position, &trip.goal, &left));
        out.most_extra = std::max(out.most_extra, (walked[i] + left) / trip.shortest - 1);
        total += walked[i] + left;
        shortest += trip.shortest;
    }
    out.total_extra = total / shortest - 1;
}

struct Load {
    const char *mean, *worst;
    std::function<void(Run &)> play;
};

/* Returns its worst step. */
double report_load(Bench *bench, const Load &load) {
    std::vector<double> least;
    for (int round = 0; round < ROUNDS; round++) {
        Run run{bench};
        load.play(run);
        least.resize(run.steps.size(), INFINITY);
        for (size_t i = 0; i < least.size(); i++) least[i] = std::min(least[i], run.steps[i]);
    }
    double worst = *std::max_element(least.begin(), least.end());
    bench_report(bench, load.mean, 1e3 * std::accumulate(least.begin(), least.end(), 0.0) / (double)least.size(), "ms");
    bench_report(bench, load.worst, 1e3 * worst, "ms");
    return worst;
}

} // namespace

/* PICKET_SPIKE names one load to run alone, for profiling. */
BENCH_WORKLOAD(spikes) {
    const char *path = bench_data_path(bench, "paths/Aurora.tsv"), *only = std::getenv("PICKET_SPIKE");
    if (!path) return;
    std::vector<BenchTrip> trips = bench_read_trips(path);
    OwnedLevel aurora{nullptr, pk_level_destroy};
    Journeys journeys{};
    double worst = 0;
    const Load loads[] = {
        {"explosion", "explosion_worst", explosion},
        {"siren", "siren_worst", siren},
        {"squad", "squad_worst", squad},
        {"cover", "cover_worst", [](Run &run) { take_cover(run, "hidden"); }},
        {"no_cover", "no_cover_worst", [](Run &run) { take_cover(run, "hidden and walk < 0"); }},
        {"search", "search_worst", search},
        {"recorder", "recorder_worst", recorder},
        {"pillars", "pillars_worst", pillars},
        {"allies", "allies_worst", allies},
        {"own_sets", "own_sets_worst", [](Run &run) { own_sets(run, true); }},
        {"one_set", "one_set_worst", [](Run &run) { own_sets(run, false); }},
        {"goals", "goals_worst",
         [&](Run &run) {
             if (!aurora)
                 aurora =
                     crowd_load_level(bench, "file", bench_data_path(bench, "paths/Aurora.map"), {{"agent_radius", 0}});
             many_goals(run, aurora.get(), trips, journeys);
         }},
    };
    for (const Load &load : loads)
        if (!only || std::string(only) == load.mean) worst = std::max(worst, report_load(bench, load));
    bench_report(bench, "goals_longest_wait", journeys.longest_wait, "s");
    bench_report(bench, "goals_most_extra", 100 * journeys.most_extra, "%");
    bench_report(bench, "goals_total_extra", 100 * journeys.total_extra, "%");
    bench_report(bench, "ratio", worst / CROWD_DT, "");
}
