#include "scenes.h"

#include "picket/bake.h"

enum {
    PILLAR_SPACING = 8,
    SQUADS = 16,
    GUARDS = 160,
    WALKERS = 520
};

typedef struct Text {
    char at[1 << 17];
    size_t length;
} Text;

static void append(Text *text, const char *format, ...) PK_PRINTF(2, 3);

static void append(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text->length += (size_t)vsnprintf(text->at + text->length, sizeof text->at - text->length, format, arguments);
    va_end(arguments);
    assert_true(text->length < sizeof text->at);
}

static char yard_cell(int column, int row) {
    if (column < PILLAR_SPACING && row < PILLAR_SPACING) return column == 6 || row == 6 ? '#' : '.';
    if (column % PILLAR_SPACING < 6 || row % PILLAR_SPACING < 6) return '.';
    return (column / PILLAR_SPACING + row / PILLAR_SPACING) % 3 ? '#' : '=';
}

pk_level *yard_create(void) {
    static Text text;
    text.length = 0;
    append(&text, "level:\n  ambient_light: 0.8\n  lights: [{at: [44, 44], radius: 20}]\n  grid: |\n");
    for (int row = 0; row < YARD_SIDE; row++) {
        append(&text, "    ");
        for (int column = 0; column < YARD_SIDE; column++) append(&text, "%c", yard_cell(column, row));
        append(&text, "\n");
    }
    pk_assets *assets = test_assets(text.at);
    pk_level *level;
    assert_ok(pk_bake_level(assets, NULL, &level));
    pk_assets_destroy(assets);
    return level;
}

static float yard_coordinate(uint64_t *seed) {
    uint32_t block = 1 + test_random_below(seed, YARD_SIDE / PILLAR_SPACING - 1);
    return (float)(block * PILLAR_SPACING) + test_random_between(seed, 0.5f, 5.5f);
}

pk_vec3 yard_place(uint64_t *seed) {
    float x = yard_coordinate(seed);
    return (pk_vec3){x, 0, yard_coordinate(seed)};
}

static void append_place(Text *text, const char *before, uint64_t *seed) {
    pk_vec3 place = yard_place(seed);
    append(text, "%s[%.2f, %.2f]", before, place.x, place.z);
}

static void append_agents(Text *text, uint64_t *seed) {
    append(text, "agents:\n");
    for (int i = 0; i < GUARDS + WALKERS; i++) {
        bool guard = i < GUARDS;
        append(text, "  - {name: a%d, type: %s, team: %s, ", i, guard ? "guard" : "walker", i % 2 ? "red" : "blue");
        append_place(text, "at: ", seed);
        append_place(text, guard ? ", set: {guard.route: [" : ", set: {errand.route: [", seed);
        append_place(text, ", ", seed);
        append(text, "]}}\n");
    }
}

static void append_squads(Text *text) {
    append(text, "squads:\n");
    for (int i = 0; i < SQUADS; i++) {
        int z = 11 + PILLAR_SPACING * (i / 2), near = i % 2 ? 35 : 51, far = i % 2 ? 75 : 11;
        append(text,
               "  - {name: s%d, team: %s, at: [%d, %d], members: {attacker: 2, rifleman: 2, support: 1, healer: 1},\n"
               "     patrol: [[%d, %d], [%d, %d]]}\n",
               i, i % 2 ? "red" : "blue", near, z, far, z, near, z);
    }
}

static const char BATTLE_KINDS[] =
    "include: [stock:squad, stock:guard]\n"
    "boards:\n  errand: {scope: agent, keys: {route: {type: route}}}\n"
    "cover:\n  nook: {range: 6, where: hidden, considerations: [{input: walk, curve: {keys: [[0, 1], [20, 0.2]]}}]}\n"
    "utility:\n  rifleman:\n    actions:\n"
    "      - {name: hide, considerations: [{input: exists(threat)}], do: {take_cover: nook}}\n"
    "      - {name: shoot, weight: 0.5, considerations: [{input: exists(aim)}], do: shoot}\n"
    "trees:\n  errand:\n    parallel:\n      - patrol: errand.route\n"
    "      - {while: true, do: [{wait: 'random(0.2, 3)'}, {make_sound: 5}]}\n"
    "types:\n  rifleman: {base: attacker, utility: rifleman}\n"
    "  walker: {tree: errand, signals: [{heights: [0.6, 1.5]}, {sense: hearing, range: 0, range_per_speed: 1}]}\n";

static void harden(pk_sandbox *sandbox) {
    static pk_body bodies[2048];
    uint32_t count;
    assert_ok(pk_sandbox_get_bodies(sandbox, bodies, PK_COUNT(bodies), sizeof *bodies, &count));
    for (uint32_t i = 0; i < count; i++) {
        assert_ok(pk_agent_set_number(pk_sandbox_get_world(sandbox), bodies[i].agent, "max_health", 1e6));
        assert_ok(pk_agent_set_number(pk_sandbox_get_world(sandbox), bodies[i].agent, "health", 1e6));
    }
}

pk_sandbox *battle_create(const pk_world_def *def, bool deadly) {
    static Text text;
    uint64_t seed = 7;
    text.length = 0;
    append(&text, "%s", BATTLE_KINDS);
    append_agents(&text, &seed);
    append_squads(&text);
    pk_assets *assets = test_assets(text.at);
    pk_sandbox *sandbox;
    pk_error error;
    pk_problem problem = {.text = ""};
    if (pk_sandbox_create(&(pk_sandbox_def){.size = sizeof(pk_sandbox_def), .world = def}, assets, &sandbox, &error)) {
        pk_assets_get_problem(assets, 0, &problem, sizeof problem);
        fail_msg("%s\n%s", error.message, problem.text);
    }
    pk_assets_destroy(assets);
    if (!deadly) harden(sandbox);
    return sandbox;
}

pk_stats world_stats(const pk_world *world) {
    pk_stats stats;
    assert_ok(pk_world_get_stats(world, &stats, sizeof stats));
    return stats;
}

void add_work(pk_stats *total, const pk_world *world) {
    pk_stats step = world_stats(world);
    total->looks += step.looks;
    total->candidates += step.candidates;
    total->rays += step.rays;
    total->sound_searches += step.sound_searches;
    total->ticks += step.ticks;
    total->path_searches += step.path_searches;
    total->path_work += step.path_work;
    total->movers += step.movers;
    total->jobs += step.jobs;
}
