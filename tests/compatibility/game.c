#include "game.h"

Game *start(void **state, pk_assets *assets, pk_level *level) {
    Game *game = *state = calloc(1, sizeof *game);
    *game = (Game){assets, level};
    pk_world_def world;
    pk_world_def_init(&world, sizeof world);
    world.level = level;
    pk_sandbox_def def;
    pk_sandbox_def_init(&def, sizeof def);
    def.world = &world;
    assert_ok(pk_sandbox_create(&def, assets, &game->sandbox, NULL));
    game->world = pk_sandbox_get_world(game->sandbox);
    return game;
}

Game *start_from_pack(void **state, const char *path) {
    size_t size;
    char *pack = test_read_file(path, &size);
    pk_assets *assets;
    pk_level *level;
    assert_ok(pk_pack_read(pack, size, NULL, NULL, &assets, &level, NULL));
    free(pack);
    return start(state, assets, level);
}

int stop(void **state) {
    Game *game = *state;
    if (!game) return 0;
    pk_sandbox_destroy(game->sandbox);
    pk_level_destroy(game->level);
    pk_assets_destroy(game->assets);
    free(game);
    return 0;
}

void assert_story_ends_as_expected(const Game *game, uint32_t expectations) {
    while (!pk_sandbox_has_reached(game->sandbox, pk_sandbox_get_duration(game->sandbox)))
        assert_ok(pk_sandbox_step(game->sandbox, NULL));
    pk_checker *checker = pk_sandbox_get_checker(game->sandbox);
    assert_int_equal(pk_checker_count(checker), expectations);
    for (uint32_t i = 0; i < pk_checker_count(checker); i++) {
        pk_verdict verdict;
        assert_ok(pk_checker_get_verdict(checker, i, &verdict, sizeof verdict));
        if (!verdict.met) fail_msg("%s: %s", verdict.claim, verdict.outcome);
    }
}

pk_agent_id named(const pk_world *world, const char *name) {
    pk_agent_info agents[16];
    uint32_t count;
    assert_ok(pk_world_get_agents(world, agents, PK_COUNT(agents), sizeof *agents, &count));
    assert_in_range(count, 1, PK_COUNT(agents));
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(agents[i].name, name)) return agents[i].id;
    fail_msg("nobody is named %s", name);
    return (pk_agent_id){0};
}

void assert_doing(const pk_world *world, const char *agent, const char *action) {
    pk_brain_info brain;
    assert_ok(pk_agent_get_brain(world, named(world, agent), &brain, sizeof brain));
    assert_string_equal(brain.action, action);
}

static void refuse_resets(void *user, const pk_event *event) {
    (void)user;
    if (event->kind == PK_EVENT_RESET) fail_msg("%s was reset: %s", event->name, event->text);
}

void load_save(const Game *game, const char *path) {
    assert_ok(pk_world_set_trace(game->world, refuse_resets, NULL));
    size_t size;
    char *save = test_read_file(path, &size);
    assert_ok(pk_sandbox_load(game->sandbox, save, size, NULL));
    free(save);
}

pk_recording *open_recording(const char *path) {
    size_t size;
    char *bytes = test_read_file(path, &size);
    pk_recording *recording;
    assert_ok(pk_recording_create(NULL, &recording, NULL));
    assert_ok(pk_recording_append(recording, bytes, size, NULL));
    free(bytes);
    return recording;
}
