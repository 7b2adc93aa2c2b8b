/* Starting and stopping a game, and looking at its state. */
#include "game.h"

static const pk_field progress_fields[] = {
    PK_FIELD(Progress, ended_at, NUMBER),   PK_FIELD(Progress, thrown_at, NUMBER),
    PK_FIELD(Progress, lands_at, NUMBER),   PK_FIELD(Progress, stone_from, POSITION),
    PK_FIELD(Progress, stone_to, POSITION), PK_FIELD(Progress, outcome, UINT32),
    PK_FIELD(Progress, has_prize, BOOL),    PK_FIELD(Progress, stone_flies, BOOL),
};
static const pk_table progress_table = PK_TABLE(Progress, progress_fields);

static pk_status declare(void *unused, pk_world *world) {
    (void)unused;
    pk_world_enable_event(world, PK_EVENT_SOUND, true);
    return pk_world_register_records(world, &progress_table);
}

static void stop(Game *game) {
    pk_recorder_destroy(game->recorder);
    pk_sandbox_destroy(game->sandbox);
    game->recorder = NULL;
    game->sandbox = NULL;
}

pk_status game_restart(Game *game, pk_error *error) {
    pk_sandbox_def def;
    pk_sandbox_def_init(&def, sizeof def);
    def.declare = declare;
    pk_sandbox *sandbox;
    pk_status status = scenario_start(&game->scenario, &def, &sandbox, error);
    if (status != PK_OK) return status;
    stop(game);
    game->sandbox = sandbox;
    game->world = pk_sandbox_get_world(sandbox);
    LIST_FETCH(game->doors, pk_level_get_doors, game->scenario.level);
    LIST_FETCH(game->lamps, pk_level_get_lights, game->scenario.level);
    game_refresh(game);

    pk_recorder_def ring;
    pk_recorder_def_init(&ring, sizeof ring);
    ring.ring_seconds = RECORDED_SECONDS;
    return pk_recorder_create(game->world, &ring, &game->recorder, error);
}

void game_close(Game *game) {
    stop(game);
    scenario_close(&game->scenario);
    pk_files_destroy(game->refused);
    buffer_free(&game->problems);
    free(game->path);
    free(game->doors.at);
    free(game->lamps.at);
    free(game->bodies.at);
    *game = (Game){0};
}

void game_refresh(Game *game) {
    void *progress;
    if (pk_world_resize_records(game->world, progress_table.name, 1, &progress) != PK_OK) abort();
    game->player = pk_sandbox_find_agent(game->sandbox, "player");
    /* A scenario may have given the player a brain, to run without a person. */
    pk_agent_set_tree(game->world, game->player, NULL);
    LIST_FETCH(game->bodies, pk_sandbox_get_bodies, game->sandbox);
}

Progress *game_progress(const Game *game) {
    void *progress = NULL;
    uint32_t count;
    pk_world_get_records(game->world, progress_table.name, &progress, &count);
    return progress;
}

bool game_get_player(const Game *game, pk_agent_info *out) {
    return pk_agent_exists(game->world, game->player) &&
           pk_agent_get_info(game->world, game->player, out, sizeof *out) == PK_OK;
}

bool game_get_squad(const Game *game, pk_squad_info *out) {
    pk_agent_info player;
    return game_get_player(game, &player) && player.squad.bits &&
           pk_squad_get_info(game->world, player.squad, out, sizeof *out) == PK_OK &&
           out->leader.bits == game->player.bits;
}

void game_post(const Game *game, const char *name, const char *text, pk_vec3 position) {
    pk_event event = {.kind = PK_EVENT_GAME, .agent = game->player, .position = position, .name = name, .text = text};
    if (!pk_agent_exists(game->world, game->player)) event.agent.bits = 0;
    pk_world_post_event(game->world, &event, sizeof event);
}
