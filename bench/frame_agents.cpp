#include "frame_agents.h"

namespace {

/* Each walks to its goal, and meanwhile chooses every step what to attend to. */
constexpr char ASSETS[] = R"(picket: 1
sensors:
  eyes:
    sense: vision
    interval: 0.1
    cones:
      - {fov: 60, range: 15, awareness: high, delay: 0.3}
      - {fov: 120, range: 20, awareness: medium, delay: 0.5}
      - {fov: 360, range: 3, awareness: low}
boards:
  mind: {scope: agent, keys: {goal: [0, 0, 0], nerve: 0.5, stance: 0}}
utility:
  attend:
    actions:
      - name: march
        considerations:
          - {input: awareness, curve: {keys: [[0, 1], [3, 0.3]]}}
          - {input: path_left, curve: {keys: [[0, 0.3], [50, 1]]}}
          - {input: mind.nerve, curve: {keys: [[0, 0.6], [1, 1]]}}
        do: [{set: {mind.stance: 0}}, wait_forever]
      - name: watch
        considerations:
          - {input: awareness, curve: {keys: [[0, 0.1], [2, 1], [3, 0.6]]}}
          - {input: mind.nerve, curve: {keys: [[0, 1], [1, 0.5]]}}
          - {input: 'distance(self.position, threat.position)', curve: {keys: [[0, 0.4], [20, 1]]}}
        do: [{set: {mind.stance: 1}}, {face: threat.position}, wait_forever]
      - name: fight
        considerations:
          - {input: awareness, curve: {keys: [[0, 0.1], [3, 1]]}}
          - {input: mind.nerve, curve: {keys: [[0, 0.4], [1, 1]]}}
          - {input: 'distance(self.position, threat.position)', curve: {keys: [[3, 1], [20, 0.3]]}}
        do: [{set: {mind.stance: 2}}, wait_forever]
      - name: rest
        considerations:
          - {input: awareness, curve: {keys: [[0, 1], [3, 0.1]]}}
          - {input: 'distance(self.position, mind.goal)', curve: {keys: [[0, 1], [20, 0.1]]}}
          - {input: mind.nerve, curve: {keys: [[0, 1], [1, 0.7]]}}
        do: [{set: {mind.stance: 3}}, wait_forever]
trees:
  soldier: {parallel: [{move_to: mind.goal}, {utility: attend}], until: all}
types:
  soldier: {sensors: [eyes], tree: soldier, radius: 0.4, speed: 3.5, acceleration: 8}
)";

/* Destroys the assets. */
bool check_assets(Bench *bench, pk_assets *assets, pk_status status) {
    pk_problem problem;
    for (uint32_t i = 0; pk_assets_get_problem(assets, i, &problem, sizeof problem) == PK_OK; i++)
        bench_check(bench, false, "%s", problem.text);
    pk_assets_destroy(assets);
    return bench_check(bench, status == PK_OK, "%s", pk_status_text(status));
}

bool check_call(Bench *bench, const pk_world *world, pk_status status) {
    return status == PK_OK || bench_check(bench, false, "%s", pk_world_get_error(world));
}

} // namespace

OwnedLevel crowd_load_level(Bench *bench, const char *key, const char *path,
                            const std::map<const char *, double> &settings) {
    pk_assets *assets = pk_assets_create(nullptr);
    pk_item section = pk_item_put(assets, pk_item_map(assets), key, pk_item_text(assets, path));
    for (auto [name, value] : settings) pk_item_put(assets, section, name, pk_item_number(assets, value));
    pk_item_put(assets, pk_assets_root(assets), "level", section);
    pk_level *level = nullptr;
    check_assets(bench, assets, pk_bake_level(assets, nullptr, &level));
    return {level, pk_level_destroy};
}

OwnedWorld crowd_create_world(Bench *bench, const pk_world_def *def) {
    pk_world *created = nullptr;
    pk_error error{};
    pk_status status = pk_world_create(def, &created, &error);
    OwnedWorld world(created, pk_world_destroy);
    if (!bench_check(bench, status == PK_OK, "%s", error.message)) return world;
    pk_assets *assets = pk_assets_create(nullptr);
    pk_text_parse(assets, "soldier.yaml", ASSETS, sizeof ASSETS - 1);
    if (!check_assets(bench, assets, pk_world_set_assets(created, assets))) world.reset();
    return world;
}

bool crowd_spawn(Bench *bench, pk_world *world, const std::vector<BenchTrip> &trips) {
    uint64_t seed = 1;
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = "soldier";
    for (size_t i = 0; i < trips.size(); i++) {
        def.team = i % 2 ? "red" : "blue";
        def.position = trips[i].start;
        pk_value goal = {PK_TYPE_POSITION, trips[i].goal};
        pk_agent_id agent;
        if (!check_call(bench, world, pk_agent_create(world, &def, &agent)) ||
            !check_call(bench, world, pk_agent_set_value(world, agent, "mind.goal", &goal)) ||
            !check_call(bench, world, pk_agent_set_number(world, agent, "mind.nerve", bench_random(&seed))))
            return false;
    }
    return true;
}

bool crowd_step(Bench *bench, pk_world *world) {
    return check_call(bench, world, pk_world_step(world, CROWD_DT));
}

std::vector<pk_movement> crowd_movements(const pk_world *world) {
    std::vector<pk_movement> movements(crowd_stats(world).agents);
    uint32_t count;
    pk_world_get_movements(world, movements.data(), (uint32_t)movements.size(), sizeof(pk_movement), &count);
    return movements;
}

pk_stats crowd_stats(const pk_world *world) {
    pk_stats stats{};
    pk_world_get_stats(world, &stats, sizeof stats);
    return stats;
}
