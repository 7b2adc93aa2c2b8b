/* A game's files: its scenario, reloaded as it is edited, and its saves and recordings. */
#include "common/files.h"
#include "game.h"

#include <string.h>

static void list_problems(Game *game, const pk_assets *assets, const pk_error *error) {
    pk_problem problem;
    uint32_t count = assets ? pk_assets_problem_count(assets) : 0;
    buffer_clear(&game->problems);
    for (uint32_t i = 0; i < count || i == 0; i++) {
        bool listed = count && pk_assets_get_problem(assets, i, &problem, sizeof problem) == PK_OK;
        buffer_add_safe(&game->problems, listed ? problem.text : error->message);
        buffer_add(&game->problems, "\n");
    }
}

/* Finds every mistake at once, on a sandbox of its own, so that a running game is never left half changed. */
static bool read_scenario(Game *game, Scenario *scenario, Rules *rules) {
    pk_error error;
    pk_sandbox *trial = NULL;
    pk_status status = scenario_open(game->path, scenario, &error);
    if (status == PK_OK) {
        rules_read(scenario->assets, scenario->level, rules);
        status = scenario_start(scenario, NULL, &trial, &error);
    }
    if (status == PK_OK && !pk_sandbox_find_agent(trial, "player").bits)
        status = pk_error_set(&error, PK_ERROR_NOT_FOUND, "%s: no agent is named 'player', so there is nobody to play",
                              game->path);
    pk_sandbox_destroy(trial);
    buffer_clear(&game->problems);
    if (status != PK_OK) list_problems(game, scenario->assets, &error);
    return status == PK_OK;
}

bool game_open(Game *game, const char *path) {
    pk_error error;
    *game = (Game){.path = allocate_or_exit(strlen(path) + 1, 1)};
    memcpy(game->path, path, strlen(path) + 1);
    if (!read_scenario(game, &game->scenario, &game->rules)) return false;
    if (game_restart(game, &error) == PK_OK) return true;
    list_problems(game, NULL, &error);
    return false;
}

/* Packing a level with empty assets gives bytes that depend on the level alone. */
static Buffer pack_level(const pk_level *level) {
    Buffer pack = {0};
    pk_assets *nothing = pk_assets_create(NULL);
    pk_pack_write(nothing, level, NULL, NULL, 0, &pack.size, NULL);
    pack.text = allocate_or_exit(pack.size + 1, 1);
    pk_pack_write(nothing, level, NULL, pack.text, pack.size, &pack.size, NULL);
    pk_assets_destroy(nothing);
    return pack;
}

static bool are_same_levels(const pk_level *a, const pk_level *b) {
    Buffer first = pack_level(a), second = pack_level(b);
    bool same = first.size == second.size && memcmp(first.text, second.text, first.size) == 0;
    buffer_free(&first);
    buffer_free(&second);
    return same;
}

/* Swaps `edited` with the game's scenario, unless it fails. */
static Reload take_up(Game *game, Scenario *edited, pk_error *error) {
    Scenario old = game->scenario;
    pk_sandbox *running = game->sandbox;
    bool live = are_same_levels(old.level, edited->level);
    if (live && pk_sandbox_reload(running, edited->assets, error) != PK_OK) return RELOAD_REFUSED;
    game->scenario = *edited;
    if (live) {
        /* The world goes on using the level that it was made with. */
        game->scenario.level = old.level;
        old.level = edited->level;
        game_refresh(game);
    } else if (game_restart(game, error) != PK_OK && game->sandbox == running) {
        game->scenario = old;
        return RELOAD_REFUSED;
    }
    *edited = old;
    return live ? RELOAD_LIVE : RELOAD_RESTARTED;
}

Reload game_reload(Game *game) {
    const pk_files *watched = game->refused ? game->refused : game->scenario.files;
    if (!watched || !pk_files_changed(watched)) return RELOAD_UNCHANGED;
    Scenario edited;
    Rules rules;
    pk_error error;
    Reload result = RELOAD_REFUSED;
    if (read_scenario(game, &edited, &rules)) {
        result = take_up(game, &edited, &error);
        if (result == RELOAD_REFUSED) list_problems(game, edited.assets, &error);
    }
    pk_files_destroy(game->refused);
    game->refused = NULL;
    if (result == RELOAD_REFUSED) {
        game->refused = edited.files;
        edited.files = NULL;
    } else {
        game->rules = rules;
    }
    scenario_close(&edited);
    return result;
}

pk_status game_save(const Game *game, const char *path, pk_error *error) {
    return scenario_save(game->sandbox, path, error);
}

pk_status game_load(Game *game, const char *path, pk_error *error) {
    pk_status status = scenario_load(game->sandbox, path, error);
    game_refresh(game);
    return status;
}

static bool collect(void *buffer, const void *bytes, size_t size) {
    buffer_add_bytes(buffer, bytes, size);
    return true;
}

pk_status game_write_recording(const Game *game, const char *path, pk_error *error) {
    Buffer bytes = {0};
    pk_status status = pk_recorder_dump(game->recorder, collect, &bytes, error);
    if (status == PK_OK) status = file_replace(path, bytes.text, bytes.size, error);
    buffer_free(&bytes);
    return status;
}
