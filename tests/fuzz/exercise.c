/* What is done with an input that a reader took: it must be safe to use, and not merely to read. */
#include "fuzz.h"

#include "picket/bake.h"

enum {
    MOST_AGENTS_STEPPED = 64,
    MOST_CELLS_PROBED = 128 * 128
};

static bool worked(pk_status status) {
    return status == PK_OK || status == PK_ERROR_MEMORY;
}

void step_and_tour(pk_sandbox *sandbox, uint32_t steps) {
    pk_world *world = pk_sandbox_get_world(sandbox);
    tour_world(world);
    for (uint32_t step = 0; step < steps; step++) {
        pk_error error;
        if (pk_sandbox_step(sandbox, &error) != PK_OK) {
            REQUIRE(error.message[0]);
            break;
        }
        uint32_t count;
        const pk_event *events = pk_sandbox_get_events(sandbox, &count);
        for (uint32_t i = 0; i < count; i++) {
            char sentence[128];
            tour_event(&events[i]);
            pk_story_tell(&events[i], pk_sandbox_get_name(sandbox, events[i].agent), NULL, sentence, sizeof sentence);
        }
        full_game_serve(world);
    }
    tour_world(world);
}

static void require_verdicts(pk_checker *checker) {
    for (uint32_t i = 0; i < pk_checker_count(checker); i++) {
        pk_verdict verdict;
        REQUIRE(worked(pk_checker_get_verdict(checker, i, &verdict, sizeof verdict)));
    }
}

bool play_scenario(pk_assets *assets, const pk_level *level) {
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.allocator = fuzz_allocator;
    pk_sandbox *sandbox;
    pk_error error;
    if (full_game_start(assets, level, &def, NULL, &sandbox, &error) != PK_OK) {
        REQUIRE(error.message[0]);
        return false;
    }
    pk_world *world = pk_sandbox_get_world(sandbox);
    uint32_t agents;
    REQUIRE(pk_world_get_agents(world, NULL, 0, sizeof(pk_agent_info), &agents) == PK_OK);
    if (agents <= MOST_AGENTS_STEPPED) step_and_tour(sandbox, 8);
    require_verdicts(pk_sandbox_get_checker(sandbox));
    Buffer save = {0};
    if (save_world(world, &save))
        REQUIRE_THAT(worked(pk_sandbox_load(sandbox, save.text, save.size, &error)), error.message);
    buffer_free(&save);
    pk_sandbox_destroy(sandbox);
    return true;
}

static void require_pack_to_read_back(const pk_level *level) {
    static uint8_t pack[4 << 20];
    pk_assets *nothing = pk_assets_create(NULL), *assets = NULL;
    pk_level *copy = NULL;
    size_t size;
    pk_error error;
    if (pk_pack_write(nothing, level, NULL, pack, sizeof pack, &size, NULL) == PK_OK)
        REQUIRE_THAT(worked(pk_pack_read(pack, size, NULL, &fuzz_allocator, &assets, &copy, &error)), error.message);
    pk_level_destroy(copy);
    pk_assets_destroy(assets);
    pk_assets_destroy(nothing);
}

/* Any of these may refuse a point, since a level may reach to the limit of coordinates. */
static void probe_between(pk_world *world, pk_vec3 from, pk_vec3 to) {
    pk_path path;
    pk_path_point points[8];
    if (pk_path_find(world, &from, &to, &path, sizeof path, points, PK_COUNT(points), sizeof *points) == PK_OK)
        REQUIRE(path.length >= 0 && path.point_count);
    pk_walk walk;
    if (pk_navmesh_walk_ray(world, &from, &to, &walk, sizeof walk) == PK_OK) REQUIRE(walk.length >= 0);
    pk_ray_hit hit;
    if (pk_world_cast_ray(world, &from, &to, &hit, sizeof hit) == PK_OK)
        REQUIRE(hit.fraction >= 0 && hit.fraction <= 1);
    float light;
    if (pk_world_get_light(world, &from, 1, &light) == PK_OK) REQUIRE(light >= 0 && light <= 1);
    pk_navmesh_nearest(world, &to, &from, &to);
}

void probe_level(const pk_level *level) {
    pk_level_info info;
    REQUIRE(pk_level_get_info(level, &info, sizeof info) == PK_OK);
    if (!level || (uint64_t)info.columns * info.rows > MOST_CELLS_PROBED) return;
    pk_world_def def;
    pk_world_def_init(&def, sizeof def);
    def.level = level;
    pk_world *world;
    REQUIRE(pk_world_create(&def, &world, NULL) == PK_OK);
    probe_between(world, info.low, info.high);
    pk_vec3 from = info.low, to = info.high;
    for (uint64_t seed = 1, i = 0; i < 4; i++, from = to)
        if (pk_navmesh_random_point(world, i % 2 ? &from : NULL, &seed, &to) == PK_OK) probe_between(world, from, to);
    pk_draw_def drawing;
    pk_draw_def_init(&drawing, sizeof drawing);
    drawing.layers = PK_DRAW_STATIC;
    uint32_t count;
    REQUIRE(pk_world_draw(world, &drawing, NULL, 0, sizeof(pk_draw_item), &count) == PK_OK);
    pk_world_destroy(world);
    require_pack_to_read_back(level);
}

bool import_level(const char *name, const char *keys, Bytes input) {
    char text[256];
    snprintf(text, sizeof text, "{picket: 1, level: {%s}}", keys);
    pk_assets *assets = pk_assets_create(NULL);
    REQUIRE(pk_text_parse(assets, "level.yaml", text, strlen(text)) == PK_OK);
    FuzzFiles source = {name, input};
    pk_bake_def def;
    pk_bake_def_init(&def, sizeof def);
    def.allocator = fuzz_allocator;
    def.files = fuzz_files_create(&source);
    pk_level *level;
    bool taken = pk_bake_level(assets, &def, &level) == PK_OK;
    REQUIRE(taken ? level != NULL : !level && pk_assets_problem_count(assets));
    probe_level(level);
    pk_level_destroy(level);
    pk_files_destroy(def.files);
    pk_assets_destroy(assets);
    return taken;
}

static bool uses_tickets(uint32_t save) {
    return save % 2;
}

Bytes full_game_save(uint32_t index) {
    static const uint32_t steps[SAVE_COUNT] = {4, 3, 9, 12, 16, 21};
    static Buffer saves[SAVE_COUNT];
    if (saves[index].size) return bytes_of_buffer(&saves[index]);
    pk_sandbox *sandbox = start_full_game(uses_tickets(index));
    pk_world *world = pk_sandbox_get_world(sandbox);
    pk_signal_def signal;
    pk_signal_def_init(&signal, sizeof signal);
    signal.position = (pk_vec3){11, 0, 4};
    REQUIRE(pk_signal_create(world, &signal, &(pk_signal_id){0}) == PK_OK);
    REQUIRE(pk_team_set_relation(world, "blue", "green", PK_RELATION_NEUTRAL) == PK_OK);
    if (index >= 2) REQUIRE(pk_world_set_path_budget(world, 8) == PK_OK && pk_world_set_ray_budget(world, 4) == PK_OK);
    step_and_tour(sandbox, steps[index]);
    REQUIRE(save_world(world, &saves[index]));
    pk_sandbox_destroy(sandbox);
    return bytes_of_buffer(&saves[index]);
}

bool load_and_step(uint32_t index, Bytes save) {
    static pk_sandbox *games[2];
    pk_sandbox **game = &games[uses_tickets(index)];
    if (!*game) *game = start_full_game(uses_tickets(index));
    pk_world *world = pk_sandbox_get_world(*game);
    uint64_t before = pk_world_hash(world);
    pk_error error;
    if (pk_sandbox_load(*game, save.at, save.size, &error) != PK_OK) {
        REQUIRE_THAT(error.message[0] && pk_world_hash(world) == before, error.message);
        return false;
    }
    step_and_tour(*game, 3);
    pk_agent_info agents[16];
    uint32_t count;
    REQUIRE(pk_world_get_agents(world, agents, PK_COUNT(agents), sizeof *agents, &count) == PK_OK);
    for (uint32_t i = 0; i < count && i < PK_COUNT(agents); i += 2) pk_agent_remove(world, agents[i].id);
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = "guard";
    def.position = (pk_vec3){10, 0, 5};
    pk_agent_create(world, &def, &(pk_agent_id){0});
    step_and_tour(*game, 1);
    /* So that no input depends on the one before. */
    pk_sandbox_destroy(*game);
    *game = NULL;
    return true;
}
