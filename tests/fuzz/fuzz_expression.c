/* Expressions: compiled against the full game, and evaluated for each of its agents. */
#include "fuzz.h"

static void make_seeds(SeedFn add) {
    static const char *const seeds[] = {
        "not (memory.alarm or base.alert >= 2) and awareness != high",
        "clamp(pow(self.health, 0.5) % 3, -1e3, sqrt(abs(time))) / floor(random(1, 4)) * ceil(min(1, max(2, 3)))",
        "distance(towards(self, target, 2), ahead(well, self.facing, 3) + [1, 2, 3] * 2 - [0, 1])",
        "either(threat.position, latest_threat(medium).arrived_from).y + bearing(self, heard)",
        "exists(tagged('stone')) and link_to(target).sense == 'vision' and target.in_sight",
        "reachable(ward_for('heal')) or path_length(slot) < need_for('cover') + squad_size + path_left",
        "path_length([1e6, -1e6]) + leader.velocity.z + target.aggressor.x + threat_count + orders.wave",
        "self.team == target.type or lucky or in_cover or stuck or exists(round) or exists(fire_at)",
    };
    for (uint32_t i = 0; i < PK_COUNT(seeds); i++) add(bytes_of_text(seeds[i]));
}

static bool run(Bytes input) {
    static pk_sandbox *game;
    if (!game) step_and_tour(game = start_full_game(false), 8);
    pk_world *world = pk_sandbox_get_world(game);
    Buffer text = {0};
    buffer_add(&text, "");
    buffer_add_bytes(&text, input.at, input.size);
    pk_assets *assets = pk_assets_create(NULL);
    pk_expression *expression = NULL;
    bool taken =
        pk_expression_create(world, assets, pk_item_text(assets, text.text), PK_TYPE_NONE, &expression) == PK_OK;
    REQUIRE(taken || pk_assets_status(assets) != PK_OK);
    pk_pose agents[12] = {0};
    uint32_t count;
    REQUIRE(pk_world_get_poses(world, agents, PK_COUNT(agents), sizeof *agents, &count) == PK_OK);
    for (uint32_t i = 0; taken && i < PK_COUNT(agents); i++) {
        pk_value value;
        REQUIRE(pk_expression_evaluate(expression, agents[i].agent, agents[i * 5 % 12].agent, &value) == PK_OK);
        REQUIRE(value.type <= PK_TYPE_ROUTE);
    }
    pk_expression_destroy(expression);
    pk_assets_destroy(assets);
    buffer_free(&text);
    return taken;
}

const FuzzTarget fuzz_expression = {"expression", make_seeds, run};
